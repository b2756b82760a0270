"""The signatures in `builtins.txt`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple


class BuiltinSignature(NamedTuple):
    parameters: tuple[str, ...]
    required: int
    repeats: bool
    """Whether the last parameter takes any number of arguments."""
    result: str

    def takes(self, count: int) -> bool:
        return self.required <= count and (self.repeats or count <= len(self.parameters))

    def describe(self) -> str:
        most = len(self.parameters)
        number = f"{most}" if most == self.required else f"{self.required} to {most}"
        return (
            f"at least {self.required} arguments"
            if self.repeats
            else f"{number} argument{'s' * (number != '1')}"
        )


@cache
def signatures() -> Mapping[str, BuiltinSignature]:
    text = (files(__package__) / "builtins.txt").read_text(encoding="utf-8").replace("\n  ", " ")
    table: dict[str, BuiltinSignature] = {}
    for given, result, names in re.findall(r"(?m)^([^#\n]*)-> (\w+): (.*)", text):
        parameters = given.split()
        required = sum(not parameter.endswith("?") for parameter in parameters)
        kinds = tuple(parameter.rstrip("?.") for parameter in parameters)
        table |= dict.fromkeys(names.split(), BuiltinSignature(kinds, required, "..." in given, result))
    return table
