"""The signatures in `builtins.txt`."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from branchline.languages.pli.data_files import read_data
from branchline.languages.pli.semantics import types

STRING_FUNCTIONS = frozenset({
    "SUBSTR", "INDEX", "INDEXR", "LENGTH", "VERIFY", "VERIFYR", "SEARCH", "SEARCHR", "TRANSLATE", "TRIM",
    "REPEAT", "COPY", "REVERSE", "LEFT", "RIGHT", "UPPERCASE", "LOWERCASE", "TALLY",
})  # fmt: skip
"""These convert their first argument to a string."""
DECIMAL_FLOAT_FUNCTIONS = frozenset({"ISFINITE", "ISINF", "ISNAN", "ISNORMAL", "ISZERO"})
"""IBM's compiler takes these only under the option FLOAT(DFP)."""


class BuiltinSignature(NamedTuple):
    parameters: tuple[str, ...]
    required: int
    repeats: bool
    """Whether the last parameter takes any number of arguments."""
    result: str
    kind: str = types.UNKNOWN
    """The result's kind of data, or `arithmetic` or `string` if that follows the arguments."""

    def result_kind(self, arguments: Sequence[str]) -> str:
        if self.kind == "arithmetic":
            return types.arithmetic_kind(arguments[:2] if self.required > 1 else arguments[:1])
        return types.string_kind(arguments[:1]) if self.kind == "string" else self.kind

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
    text = read_data(__file__, "builtins.txt")
    table: dict[str, BuiltinSignature] = {}
    for given, result, names in re.findall(r"(?m)^([^#\n]*)-> (\w+): (.*)", text):
        parameters = given.split()
        required = sum(not parameter.endswith("?") for parameter in parameters)
        kinds = tuple(parameter.rstrip("?.") for parameter in parameters)
        table |= dict.fromkeys(names.split(), BuiltinSignature(kinds, required, "..." in given, result))
    for kind, names in re.findall(r"(?m)^(\w+) = (.*)", text):
        table |= {name: table[name]._replace(kind=kind) for name in names.split()}
    return table
