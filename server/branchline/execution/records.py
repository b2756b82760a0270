"""Stand-ins for the user's dataclasses, named tuples and enums, built from a description of each class.

The user's own class is never run. A description is plain data, so its values can cross to a worker.
"""

import collections
import copy
import dataclasses
import enum
from functools import partial
from typing import Any

_ENUM_BASES: dict[str, Any] = {"Enum": enum.Enum, "IntEnum": enum.IntEnum, "StrEnum": enum.StrEnum}
_named_tuple: Any = collections.namedtuple
_by_description: dict[str, type] = {}
DESCRIPTIONS: dict[type, tuple[Any, ...]] = {}
"""The arguments with which `define` made each class."""


def define(
    kind: str, name: str, fields: tuple[str, ...], values: dict[str, Any], options: tuple[str, ...] = ()
) -> type:
    """The same class for the same description.

    `kind` is "dataclass", "NamedTuple" or an enum's base. `values` holds defaults, or an enum's members.
    `options` are those of `dataclass` that are on.
    """
    description = (kind, name, fields, values, options)
    if (key := repr(description)) not in _by_description:
        made: Any
        if kind == "dataclass":
            listed = [(field, Any, _default(values, field)) for field in fields]
            switches: dict[str, Any] = dict.fromkeys(options, True)
            made = dataclasses.make_dataclass(name, listed, **switches)
        elif kind == "NamedTuple":
            made = _named_tuple(name, fields, defaults=values.values())
        else:
            made = _ENUM_BASES[kind](name, values)
        _by_description[key], DESCRIPTIONS[made] = made, description
    return _by_description[key]


def build(made: Any, state: Any) -> Any:
    """The value of a defined class that has these fields, or for an enum this name."""
    if made not in DESCRIPTIONS:
        raise TypeError("not a defined class")
    return made[state] if issubclass(made, enum.Enum) else made(**state)


def is_record(value: object) -> bool:
    """Whether it is a value of a defined class that has fields, which an enum has not."""
    return type(value) in DESCRIPTIONS and not isinstance(value, enum.Enum)


def fields_of(record: object) -> dict[str, Any]:
    return {field: getattr(record, field) for field in DESCRIPTIONS[type(record)][2]}


def _default(values: dict[str, Any], field: str) -> Any:
    if field not in values:
        return dataclasses.field()
    return dataclasses.field(default_factory=partial(copy.deepcopy, values[field]))
