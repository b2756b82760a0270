"""Examples in the text of docstrings and comments, such as `f(1, 2) -> 3`."""

import ast
import re
from collections.abc import Iterator

from branchline.execution.literals import NotALiteral, read_literal
from branchline.languages.python.syntax.parser import ParseFailure, parse
from branchline.sources import split_lines
from branchline.synthesis.reading.collector import ExampleCollector, Variables, substituted
from branchline.synthesis.reading.stubs import Stub, first_line
from branchline.synthesis.reading.written_example import Raises

_ARROW = re.compile(
    r"\s*(?:#\s*)?(?:-+>|=+>|==?|[→⇒➞➔]|(?:should |must )?(?:returns?|gives?|be|is|equals?)\b:?|#)\s*", re.I
)
_RAISES = re.compile(
    r"[\s#]*(?:(?:-+>|=+>|→)\s*)?(?:(?:should |must )?raises?\s+)?`?(\w*(?:Error|Exception))\b"
)
_PAIR = re.compile(r"['\"\d\])}]\s*(-+>|=+>|[→⇒➞➔])|(In|Out)put\W*:")
LEAD = re.compile(r"[\s#*\-\d.)`]*(?:(?:e\.g\.|examples?:?|for example|assert)[,\s`]*)?", re.I)
_MID_SENTENCE = re.compile(r"(?i)(?:[.,:;]|\b(?:and|but|while|whereas|so|also|then|thus))\s+`*$")
_CLAUSE_END = re.compile(r"[.,;](?=\s|$)|\s(?:and|but|while|whereas|because|since)\s|\s\([a-z]|`")


def read_arrows(collector: ExampleCollector) -> None:
    """`# f(1) -> 2` in any comment, and `print(f(1))  # 2` in code; mid-sentence in the function's own."""
    stub, own = collector.stub, own_lines(collector.stub)
    callee = re.compile(rf"(?<![\w.])(?:[\w.]+(?:\([^()]*\))?\.)?{re.escape(stub.name)}\(")
    for number in collector.module.lines_with(f"{stub.name}("):
        line = own.get(number, collector.module.lines[number])
        if ">>>" in line:
            continue
        for found in list(callee.finditer(line))[: 20 if number in own else 1]:
            before, text = line[: found.start()], line[found.start() :].strip()
            leads = (number in own or "#" in before) and LEAD.fullmatch(before[max(before.find("#"), 0) :])
            is_prose = leads or (number in own and _MID_SENTENCE.search(before))
            printed = before.strip() == "print("
            if not (is_prose or printed or not before.strip()):
                continue
            call, rest = split_call(text)
            rest = rest.removeprefix(")") if printed else rest.removeprefix("`")
            if call and collector.as_call(call) and (raising := _RAISES.match(rest)):
                is_rule = any(isinstance(part, ast.Name) for part in _operands(call))
                if not is_rule and (is_prose or rest.lstrip().startswith("#")):
                    collector.add_raising(number, call, Raises(raising[1]))
                continue
            if not (call and collector.mentions(call) and (arrow := _ARROW.match(rest))):
                continue
            if not leads and is_prose and any(isinstance(part, ast.Name) for part in _operands(call)):
                continue  # a rule, such as `f(n) = 2 * f(n - 1)`
            result = leading_value(rest[arrow.end() :])
            if result and (is_prose or rest.lstrip().startswith("#")):
                collector.add_equality(number, call, result, judge="prose")
            elif leads and not all(isinstance(arg, ast.Name) for arg in call.args):
                collector.unusable(number, f"`{rest[arrow.end() :][:60]}` is not a Python value")


def is_example(line: str, stub: Stub) -> bool:
    """Whether a line of the docstring looks like an example, and so is no part of the description."""
    return bool(_PAIR.search(line) or re.search(rf"\b{re.escape(stub.name)}\((?![a-z_])", line))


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


def split_call(text: str) -> tuple[ast.Call | None, str]:
    """The call that `text` starts with, and what follows it."""
    for closing in list(re.finditer(r"\)(?!\s*[.,\]}])", text))[:200]:
        match parsed(text[: closing.end()]):
            case [ast.Expr(ast.Call() as call)]:
                return call, text[closing.end() :]
    return None, ""


def leading_value(text: str, names: Variables | None = None) -> ast.expr | None:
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
