"""Near relatives of a solution. Each has its own outputs, so recalling the solution is no use."""

import ast
from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

_FAMILIES = (
    *(
        "min max sum",
        "any all",
        "upper lower title",
        "startswith endswith",
        "find rfind",
        "lstrip rstrip strip",
    ),
    *(
        "isdigit isalpha isupper islower isalnum",
        "ljust rjust center",
        "floor ceil",
        "keys values",
        "bin hex oct",
    ),
    *(
        "bisect_left bisect_right",
        "nlargest nsmallest",
        "union intersection difference",
        "sum len",
        "index count",
    ),
)
_SIBLINGS: dict[str, list[str]] = {}
for _family in map(str.split, _FAMILIES):
    for _name in _family:
        _SIBLINGS.setdefault(_name, []).extend(other for other in _family if other != _name)

_OPERATORS: dict[type, str] = {
    ast.Add: "-,*",
    ast.Sub: "+,*",
    ast.Mult: "+,//",
    ast.FloorDiv: "%,*,/",
    ast.Div: "//,*",
    ast.Mod: "//",
    ast.Pow: "*",
    ast.BitAnd: "|,^",
    ast.BitOr: "&,^",
    ast.BitXor: "&,|",
    ast.LShift: ">>",
    ast.RShift: "<<",
    ast.Lt: "<=,>,>=",
    ast.LtE: "<,>,>=",
    ast.Gt: ">=,<,<=",
    ast.GtE: ">,<,<=",
    ast.Eq: "!=,!=,>,<",
    ast.NotEq: "==,<",
    ast.In: "not in",
    ast.NotIn: "in",
    ast.And: "or",
    ast.Or: "and",
}
# What a further step might do with a result of each type.
_SEQUELS: dict[type, tuple[str, ...]] = {
    list: (
        "len({})",
        "sum({})",
        "max({})",
        "min({})",
        "sorted({})",
        "{}[::-1]",
        "{}[0]",
        "{}[-1]",
        "tuple({})",
    ),
    tuple: ("list({})", "{}[0]", "{}[-1]", "sum({})"),
    str: ("len({})", "{}.upper()", "{}.lower()", "{}[::-1]", "{}.split()", "{}.title()"),
    int: ("{} + 1", "{} - 1", "{} * 2", "{} // 2", "{} % 2 == 0", "{} > 0", "str({})", "abs({})"),
    float: ("round({}, 2)", "int({})", "round({})"),
    bool: ("not {}", "'Yes' if {} else 'No'", "int({})"),
    dict: ("len({})", "sorted({})", "list({}.values())"),
}


class _Edit(NamedTuple):
    start: int
    end: int
    options: list[str]


def _constants(value: Any) -> list[Any]:
    if type(value) is bool:
        return [not value]
    if type(value) is int:
        return [other for other in (value + 1, value - 1, value + 2, value * 2, 2) if 0 <= other != value]
    if type(value) is float:
        return [value * 2, round(value + 0.5, 4)]
    if type(value) is str and len(value) <= 2 and not value.isalnum():
        return [other for other in ("", " ", "-", ",", ", ", "_", ".", "*") if other != value]
    if type(value) is str and value.isalpha():
        return [chr(ord(value) + 1)] if len(value) == 1 else [value.swapcase(), value.title(), value[:-1]]
    return []


class Mutator:
    """Edits are splices of the text: the source is parsed once, however many mutants are drawn."""

    def __init__(self, source: str, result_type: type | None) -> None:
        self._source = source.encode()  # columns count bytes
        self._lines = [0]
        for line in self._source.split(b"\n"):
            self._lines.append(self._lines[-1] + len(line) + 1)
        tree = ast.parse(source)
        self._edits = [edit for edit in self._edits_under(tree) if edit.options]
        returns = [node for node in ast.walk(tree) if isinstance(node, ast.Return)]
        if len(returns) == 1 and returns[0].value and result_type in _SEQUELS:
            result = f"({self._text(returns[0].value)})"
            sequels = [sequel.format(result) for sequel in _SEQUELS[result_type]]
            self._edits += [_Edit(*self._span(returns[0].value), sequels)] * 2

    def mutant(self, rng: Random) -> str:
        source, limit = self._source, len(self._source)
        edits = rng.sample(self._edits, min(len(self._edits), rng.choice((1, 1, 2, 2, 3))))
        for start, end, options in sorted(edits, reverse=True):
            if end <= limit:
                source, limit = source[:start] + rng.choice(options).encode() + source[end:], start
        return source.decode()

    def _span(self, node: ast.expr | ast.stmt) -> tuple[int, int]:
        end = self._lines[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)
        return self._lines[node.lineno - 1] + node.col_offset, end

    def _text(self, node: ast.expr) -> str:
        return self._source[slice(*self._span(node))].decode()

    def _operator(self, left: ast.expr, right: ast.expr, operator: ast.AST, suffix: str = "") -> _Edit:
        start, end = self._span(left)[1], self._span(right)[0]
        between = self._source[start:end]
        closing, opening = ")" * between.count(b")"), "(" * between.count(b"(")
        symbols = _OPERATORS[type(operator)].split(",") if type(operator) in _OPERATORS else []
        return _Edit(start, end, [f"{closing} {symbol}{suffix} {opening}" for symbol in symbols])

    def _edits_under(self, parent: ast.AST) -> Iterator[_Edit]:
        for node in ast.iter_child_nodes(parent):
            # Positions inside an f-string are unreliable before Python 3.12.
            if not isinstance(node, ast.JoinedStr):
                yield from self._edits_of(node)
                yield from self._edits_under(node)

    def _edits_of(self, node: ast.AST) -> Iterator[_Edit]:
        match node:
            case ast.Constant(value):
                yield _Edit(*self._span(node), list(map(repr, _constants(value))))
            case ast.BinOp(left, operator, right):
                yield self._operator(left, right, operator)
                if isinstance(right, ast.Constant):
                    yield _Edit(*self._span(node), [f"({self._text(left)})"])
            case ast.AugAssign(target, operator, value):
                yield self._operator(target, value, operator, "=")
            case ast.Compare(left, [comparison, *_], [right, *_]):
                yield self._operator(left, right, comparison)
            case ast.BoolOp(connective, [left, right, *_]):
                yield self._operator(left, right, connective)
                yield _Edit(*self._span(node), [f"({self._text(left)})", f"({self._text(right)})"])
            case ast.UnaryOp(ast.Not(), operand):
                yield _Edit(*self._span(node), [f"({self._text(operand)})"])
            case ast.Call(ast.Name("sorted"), [_], []):
                end = self._span(node)[1]
                if " for " not in self._text(node):
                    yield _Edit(end - 1, end, [", reverse=True)"])
            case ast.Call(ast.Name("abs" | "set" | "reversed"), [argument], []):
                yield _Edit(*self._span(node), [f"({self._text(argument)})"])
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name) as callee):
                end = self._span(callee)[1]
                yield _Edit(end - len(name.encode()), end, _SIBLINGS.get(name, []))
