"""The types of values, written as text, and the patterns that an operator's arguments match them with.

A type is `int`, `float`, `bool`, `str`, `date`, `any`, or `list[X]`, `tuple[X]`, `set[X]`, `dict[K,V]`.
A pattern may also use:

    T U K V   any type, the same wherever the letter recurs
    N         int or float, the same wherever it recurs;  num: either
    S         a str, list or tuple, whose elements are T;  L: the same without str
    seq[X]    a str, list or tuple of X;  iter[X]: also a set or a dict;  list[X] accepts a tuple too
    sep       a str that is usually a short constant;  index: an int that is usually a small constant
"""

from datetime import date
from functools import cache
from typing import Any

Bindings = dict[str, str]

_ATOMS: dict[type, str] = {int: "int", float: "float", bool: "bool", str: "str"}
_CONTAINERS: dict[type, str] = {list: "list", tuple: "tuple", set: "set", frozenset: "set"}
_ACCEPTS = {
    "list": ("list", "tuple"),
    "seq": ("list", "tuple", "str"),
    "iter": ("list", "tuple", "str", "set", "dict"),
}
_HINTS = {"sep": "str", "index": "int"}
UNKNOWN = "?"  # the elements of an empty container


def type_of(*values: Any) -> str:
    """The narrowest type that holds all of `values`."""
    classes = set(map(type, values))
    if len(classes) != 1:
        return UNKNOWN if not classes else "float" if classes == {int, float} else "any"
    kind = classes.pop()
    if kind in _ATOMS:
        return _ATOMS[kind]
    if kind in _CONTAINERS:
        return f"{_CONTAINERS[kind]}[{type_of(*[item for value in values for item in value])}]"
    if issubclass(kind, dict):
        keys = type_of(*[key for value in values for key in value])
        return f"dict[{keys},{type_of(*[item for value in values for item in value.values()])}]"
    return "date" if issubclass(kind, date) else "any"


@cache
def _parse(text: str) -> tuple[str, tuple[str, ...]]:
    head, _, rest = text.partition("[")
    parts, depth, start = [], 0, 0
    for position, character in enumerate(rest):
        depth += (character == "[") - (character == "]")
        if depth < 0 or (depth == 0 and character == ","):
            parts.append(rest[start:position])
            start = position + 1
    return head, tuple(parts)


def element_type(container: str) -> str | None:
    """What a loop over a value of this type yields."""
    parts = _parse(container)[1]
    return "str" if container == "str" else parts[0] if parts else None


def bind(pattern: str, actual: str, bindings: Bindings) -> Bindings | None:
    """`bindings` extended so that `pattern` stands for `actual`, or None if it cannot."""
    pattern = _HINTS.get(pattern, pattern)
    head, parts = _parse(pattern)
    actual_head, actual_parts = _parse(actual)
    if pattern in bindings:
        return bindings if bindings[pattern] == actual else None
    if pattern in ("S", "L"):
        inner = bind("seq[T]" if pattern == "S" else "list[T]", actual, bindings)
        return None if inner is None else {**inner, pattern: actual}
    if pattern in ("N", "num") and actual not in ("int", "float"):
        return None
    if len(pattern) == 1:
        return {**bindings, pattern: actual}
    if pattern in ("any", "num"):
        return bindings
    if actual_head not in _ACCEPTS.get(head, (head,)):
        return None
    result: Bindings | None = bindings
    for part, actual_part in zip(parts, actual_parts or ("str",)):
        result = None if result is None else bind(part, actual_part, result)
    return result


def substitute(pattern: str, bindings: Bindings) -> str:
    """`pattern` with its bound letters replaced."""
    head, parts = _parse(pattern)
    if not parts:
        return bindings.get(pattern) or _HINTS.get(pattern, pattern)
    return f"{head}[{','.join(substitute(part, bindings) for part in parts)}]"
