"""Examples in docstrings and comments: doctests, and lines such as `f(1, 2) -> 3`."""

import ast
import doctest
import re
from collections.abc import Iterator

from branchline.execution.literals import NotALiteral, read_literal
from branchline.languages.python.syntax.parser import ParseFailure, parse
from branchline.sources import split_lines
from branchline.synthesis.reading.assertions import read_condition, read_statement
from branchline.synthesis.reading.collector import ExampleCollector, Names, substituted
from branchline.synthesis.reading.stubs import Stub, first_line

_ARROW = re.compile(
    r"\s*(?:#\s*)?(?:-+>|=+>|==?|[→⇒➞➔]|(?:should |must )?(?:returns?|gives?|be|is|equals?)\b:?|#)\s*", re.I
)
LEAD = re.compile(r"[\s#*\-\d.)`]*(?:(?:e\.g\.|examples?:?|for example|assert)[,\s`]*)?", re.I)
_MID_SENTENCE = re.compile(r"(?i)(?:[.,:;]|\b(?:and|but|while|whereas|so|also|then|thus))\s+`*$")
_CLAUSE_END = re.compile(r"[.,;](?=\s|$)|\s(?:and|but|while|whereas|because|since)\s|\s\([a-z]|`")


def read_doctests(collector: ExampleCollector) -> None:
    for start, text in _doctest_texts(collector):
        try:
            examples = doctest.DocTestParser().get_examples(text)
        except ValueError as error:
            collector.unusable(start, f"doctest cannot read it: {error}")
            continue
        names: dict[str, ast.expr] = {}
        for example in examples:
            _read_doctest(collector, example, names, start + example.lineno)


def read_arrows(collector: ExampleCollector) -> None:
    """`# f(1) -> 2` in any comment, and `print(f(1))  # 2` in code; mid-sentence in the function's own."""
    stub, own = collector.stub, own_lines(collector.stub)
    callee = re.compile(rf"(?<![\w.])(?:[\w.]+(?:\(\))?\.)?{re.escape(stub.name)}\(")
    for number, line in enumerate(collector.module.lines):
        if stub.name not in line or ">>>" in line:
            continue
        line = own.get(number, line)
        for found in list(callee.finditer(line))[: 20 if number in own else 1]:
            before, text = line[: found.start()], line[found.start() :].strip()
            leads = (number in own or "#" in before) and LEAD.fullmatch(before[max(before.find("#"), 0) :])
            is_prose = leads or (number in own and _MID_SENTENCE.search(before))
            printed = before.strip() == "print("
            if not (is_prose or printed or not before.strip()):
                continue
            call, rest = split_call(text)
            rest = rest.removeprefix(")") if printed else rest.removeprefix("`")
            if not (call and collector.mentions(call) and (arrow := _ARROW.match(rest))):
                continue
            if not leads and is_prose and any(isinstance(part, ast.Name) for part in _operands(call)):
                continue  # a rule, such as `f(n) = 2 * f(n - 1)`
            result = leading_value(rest[arrow.end() :])
            if result and (is_prose or rest.lstrip().startswith("#")):
                collector.add_equality(number, call, result)
            elif leads and not all(isinstance(arg, ast.Name) for arg in call.args):
                collector.unusable(number, f"`{rest[arrow.end() :][:60]}` is not a Python value")


def own_lines(stub: Stub) -> dict[int, str]:
    """The function's docstring without its quotes, and the comments in it and directly above it."""
    module, start = stub.module, first_line(stub.node)
    while start and module.lines[start - 1].lstrip().startswith("#"):
        start -= 1
    rows = range(start, stub.last_line + 1)
    found = {row: module.lines[row] for row in rows if module.lines[row].lstrip().startswith("#")}
    if stub.docstring:
        first, last = module.start(stub.docstring)[0], module.end(stub.docstring)[0]
        rows_of_text = split_lines(module.source(stub.docstring))
        for row, text in zip(range(first, last + 1), rows_of_text):
            found[row] = re.sub("^[rR]?(\"\"\"|''')|(\"\"\"|''')$", "", text)
    return dict(sorted(found.items()))


def _operands(call: ast.Call) -> Iterator[ast.expr]:
    return (getattr(arg, "left", arg) for arg in call.args)


def _doctest_texts(collector: ExampleCollector) -> Iterator[tuple[int, str]]:
    """The docstrings that may show the function, and runs of comment lines, each with its first line."""
    stub, module = collector.stub, collector.module
    for node in (module.tree, stub.owner, stub.node):
        text = node and ast.get_docstring(node, clean=False)
        if node and text and f"{stub.name}(" in text:
            yield node.body[0].lineno - 1, text
    run: list[str] = []
    for number, line in enumerate([*module.lines, ""]):
        if line.lstrip().startswith("#") and (run or ">>>" in line):
            run.append(line.strip()[1:])
        elif run:
            if any(f"{stub.name}(" in text for text in run):
                yield number - len(run), "\n".join(run)
            run = []


def _read_doctest(
    collector: ExampleCollector, example: doctest.Example, names: dict[str, ast.expr], line: int
) -> None:
    statements = parsed(example.source)
    if statements is None:
        if f"{collector.stub.name}(" in example.source:
            collector.unusable(line, "it is not valid Python")
        return
    for statement in statements:
        if not (
            isinstance(statement, ast.Expr)
            and collector.mentions(call := substituted(statement.value, names))
        ):
            read_statement(collector, statement, names, line)
        elif example.exc_msg:
            collector.unusable(line, "it expects an exception")
        elif example.options.get(doctest.SKIP):
            collector.unusable(line, "doctest is told to skip it")
        elif isinstance(call, ast.Compare) and example.want.strip() == "True":
            read_condition(collector, call, line)
        else:
            _read_shown(collector, call, example, line)


def _read_shown(collector: ExampleCollector, call: ast.expr, example: doctest.Example, line: int) -> None:
    want = example.want.rstrip(" \n")
    flags = sum(flag for flag, on in example.options.items() if on)
    judging = {"shown": f"{want}\n" if want else "", "doctest_flags": flags}
    match call:
        case ast.Call(ast.Name("print"), [inner], []):
            try:
                value = read_literal(want)
            except NotALiteral:
                value = None
            text = want.replace("<BLANKLINE>", "")
            collector.add(line, inner, value if str(value) == want else text, judge="print", **judging)
            return
    try:
        value = read_literal(want) if want else None
    except NotALiteral as error:
        collector.unusable(line, f"its result is {error}" if str(error).startswith("not") else str(error))
        return
    shown = "" if value is None else f"{value!r}\n"
    if isinstance(value, set | frozenset):
        collector.add(line, call, value)  # a set's order differs from run to run
    elif doctest.OutputChecker().check_output(f"{want}\n" if want else "", shown, flags):
        collector.add(line, call, value, judge="doctest", **judging)
    else:
        collector.add(line, call, value)
        collector.note(
            line, f"used, but doctest will fail it as written: it prints {shown.strip()[:60] or 'nothing'}"
        )


def split_call(text: str) -> tuple[ast.Call | None, str]:
    """The call that `text` starts with, and what follows it."""
    for closing in list(re.finditer(r"\)(?!\s*[.,\]}])", text))[:200]:
        match parsed(text[: closing.end()]):
            case [ast.Expr(ast.Call() as call)]:
                return call, text[closing.end() :]
    return None, ""


def leading_value(text: str, names: Names | None = None) -> ast.expr | None:
    """The value that `text` starts with, up to the end of its clause."""
    text = text.strip().lstrip("`")
    ends = [found.start() for found in list(_CLAUSE_END.finditer(text))[:200]]
    # `1, 2` is one value, and `1, f(2) -> 3` is not.
    longest = None
    for end in [*ends, len(text)]:
        match parsed(text[:end].rstrip(",.")):
            case [ast.Expr(written)]:
                value = substituted(written, names) if names else written
                if longest is None or _is_literal(value):
                    longest = value
    return None if isinstance(longest, ast.Name) else longest


def _is_literal(node: ast.expr) -> bool:
    try:
        read_literal(node)
    except NotALiteral:
        return False
    return True


def parsed(source: str) -> list[ast.stmt] | None:
    tree = parse(source)
    return None if isinstance(tree, ParseFailure) else tree.body
