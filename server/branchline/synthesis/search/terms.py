"""An expression together with its value on every row, and what a constant costs to write down."""

import marshal
from collections.abc import Iterator, Sequence
from typing import Any

Values = list[Any]
IF = "$1 if $0 else $2"


class Term:
    """A template of the operator table's kind, applied to smaller terms. A leaf's template is its source."""

    __slots__ = ("children", "cost", "template", "values")

    def __init__(self, template: str, children: Sequence["Term"], cost: int, values: Values) -> None:
        self.template = template
        self.children = children
        self.cost = cost
        self.values = values

    def walk(self) -> Iterator["Term"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def on_rows(self, rows: Sequence[int], surcharge: int = 0) -> "Term":
        """The same expression, seen from a scope whose rows are these of ours."""
        values = self.values
        return Term("$0", (self,), self.cost + surcharge, [values[row] for row in rows])


def combine(template: str, cost: int, *children: Term, values: Values | None = None) -> Term:
    """A term that costs `cost` on top of its children. A goal's answer needs no values."""
    return Term(template, children, cost + sum(child.cost for child in children), values or [])


def constant(value: Any, rows: int = 0, cost: int | None = None) -> Term:
    return Term(literal(value), (), literal_cost(value) if cost is None else cost, [value] * rows)


def literal(value: Any) -> str:
    """Source for a value, safe to put inside a template."""
    return repr(value).replace("$", r"\x24")


def key_of(values: Values) -> bytes:
    """Equal for equal values of the same types. Version 2 of marshal ignores object identity."""
    try:
        return marshal.dumps(values, 2)
    except ValueError:
        return repr(values).encode()


_EVERYDAY_NUMBERS = {0: 2, 1: 2, 2: 3, -1: 3, 3: 4, 4: 4, 10: 4, -2: 5, 5: 5, 100: 5, 0.5: 5}
_EVERYDAY_NUMBERS |= dict.fromkeys((12, 24, 60, 180, 360, 1000, 3600, 1024), 7)


def literal_cost(value: Any) -> int:
    """Roughly the bits that it takes to say which constant is meant."""
    if value is None or isinstance(value, bool):
        return 2
    if isinstance(value, int | float):
        if value in _EVERYDAY_NUMBERS:
            return _EVERYDAY_NUMBERS[value]
        if isinstance(value, int) and value.bit_length() > 200:
            return value.bit_length()
        digits = f"{abs(value):.12g}".replace(".", "") if isinstance(value, float) else str(abs(value))
        return 3 + 3 * len(digits.strip("0")) + (value < 0) + ("0" in digits) + (value % 1 != 0)
    if isinstance(value, str):
        return 2 + sum(3 if character.isalnum() else 1 for character in value)
    if isinstance(value, dict):
        return literal_cost([*value, *value.values()])
    if isinstance(value, list | tuple | set | frozenset):
        return 2 + sum(1 + literal_cost(item) for item in value)
    return 30
