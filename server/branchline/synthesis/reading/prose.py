"""Examples in docstrings and comments: doctests, and lines such as `f(1, 2) -> 3`."""

import ast
import doctest
import re
import warnings
from collections.abc import Iterator

from branchline.execution.literals import NotALiteral, read_literal
from branchline.synthesis.reading.assertions import read_condition, read_statement
from branchline.synthesis.reading.claims import Collector, substituted

_ARROW = re.compile(
    r"\s*(?:#\s*)?(?:-+>|=+>|==?|[→⇒➞➔]|(?:should |must )?(?:returns?|gives?|be|is|equals?)\b:?|#)\s*", re.I
)
_LEAD = re.compile(r"[\s#*\-\d.)`]*(?:(?:e\.g\.|examples?:?|for example|assert)[,\s`]*)?", re.I)


def read_doctests(collector: Collector) -> None:
    for first_line, text in _passages(collector):
        try:
            examples = doctest.DocTestParser().get_examples(text)
        except ValueError as error:
            collector.unusable(first_line, f"doctest cannot read it: {error}")
            continue
        names: dict[str, ast.expr] = {}
        for example in examples:
            _read_doctest(collector, example, names, first_line + example.lineno)


def read_arrows(collector: Collector) -> None:
    """`# f(1) -> 2` in any comment, `f(1) -> 2` in the docstring, and `print(f(1))  # 2` in code."""
    stub, module = collector.stub, collector.module
    docstring = range(stub.docstring.lineno - 1, module.end(stub.docstring)[0] + 1) if stub.docstring else ()
    callee = re.compile(rf"(?<![\w.])(?:[\w.]+(?:\(\))?\.)?{re.escape(stub.name)}\(")
    for number, line in enumerate(module.lines):
        if stub.name not in line or ">>>" in line or not (found := callee.search(line)):
            continue
        before, text = line[: found.start()], line[found.start() :].strip()
        in_docstring = number in docstring
        if in_docstring:
            before, text = re.sub("[rR]?(\"\"\"|''')", "", before), re.sub("(\"\"\"|''')$", "", text)
        is_prose = (in_docstring or "#" in before) and _LEAD.fullmatch(before[max(before.find("#"), 0) :])
        printed = before.strip() == "print("
        if not (is_prose or printed or not before.strip()):
            continue
        call, rest = split_call(text)
        rest = rest.removeprefix(")") if printed else rest.removeprefix("`")
        if not (call and collector.mentions(call) and (arrow := _ARROW.match(rest))):
            continue
        result = _leading_value(rest[arrow.end() :])
        if result and (is_prose or rest.lstrip().startswith("#")):
            collector.add_equality(number, call, result)
        elif is_prose and not all(isinstance(arg, ast.Name) for arg in call.args):
            collector.unusable(number, f"`{rest[arrow.end() :][:60]}` is not a Python value")


def _passages(collector: Collector) -> Iterator[tuple[int, str]]:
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
    collector: Collector, example: doctest.Example, names: dict[str, ast.expr], line: int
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


def _read_shown(collector: Collector, call: ast.expr, example: doctest.Example, line: int) -> None:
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


def _leading_value(text: str) -> ast.expr | None:
    """The value that `text` starts with, less a full stop or a remark in brackets after it."""
    text = text.strip().strip("`")
    for attempt in (re.sub(r"\s+\([a-z][^()]*\)$|[.,;]$", "", text), text):
        match parsed(attempt.strip("`")):
            case [ast.Expr(value)] if not isinstance(value, ast.Name):
                return value
    return None


def parsed(source: str) -> list[ast.stmt] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
