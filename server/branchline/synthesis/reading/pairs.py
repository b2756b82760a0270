"""Examples that do not name the function: `"a b" -> "b"`, or `Input: n = 2` and then `Output: 4`."""

import ast
import re
from typing import cast

from branchline.execution.literals import NotALiteral
from branchline.synthesis.reading.collector import ExampleCollector, substituted
from branchline.synthesis.reading.prose import LEAD, leading_value, own_lines, parsed

_ARROW = re.compile(r"-+>|=+>|[→⇒➞➔]")
_LABEL = re.compile(r"(?i)\b(?:(input)|(?:expected )?output|expected)\**:\**")
_AS_IN_JSON = {"true": ast.Constant(True), "false": ast.Constant(False), "null": ast.Constant(None)}


def read_pairs(collector: ExampleCollector) -> None:
    """What does not fit the parameters is taken for prose, and passed over in silence."""
    given, in_doctest = None, False
    for number, line in own_lines(collector.stub).items():
        text = line.strip().lstrip("#").strip()
        if in_doctest := text.startswith(">>>") or (in_doctest and bool(text)):
            continue
        labels = list(_LABEL.finditer(text))
        for label, following in zip(labels, [*labels[1:], None]):
            value = text[label.end() : following and following.start()]
            if label[1]:
                given = value
            elif given:
                _add(collector, number, given, value)
                given = None
        if not labels:
            for arrow in list(_ARROW.finditer(text))[:20]:
                left, right = text[: arrow.start()], text[arrow.end() :]
                # The lead may not take the sign or the digits of a number.
                starts = (n for n in range(min(len(left), 24)) if _is_lead(left[:n]))
                if any(
                    _add(collector, number, left[start:], right) for start in sorted(starts, reverse=True)
                ):
                    break


def _is_lead(text: str) -> bool:
    return not text or bool(
        text[-1].isspace() and LEAD.fullmatch(text) and text.strip()[-1] not in "0123456789"
    )


def _add(collector: ExampleCollector, line: int, arguments: str, result: str) -> bool:
    stub = collector.stub
    arguments, value = arguments.strip(" \t`,;"), leading_value(result, _AS_IN_JSON)
    # `(1, 2) -> 3` is two arguments, unless the function takes one.
    for text in [f"({arguments})", arguments][: 1 + (len(stub.parameters) > 1)][::-1]:
        match value, parsed(f"{stub.name}{text}" if text.startswith("(") else ""):
            case ast.expr(), [ast.Expr(ast.Call(ast.Name()) as call)] if call.args or call.keywords:
                try:
                    written = cast(ast.Call, substituted(call, _AS_IN_JSON))
                    collector.add_call(line, written, collector.literal(value), judge="prose")
                except (NotALiteral, TypeError):
                    continue
                return True
    return False
