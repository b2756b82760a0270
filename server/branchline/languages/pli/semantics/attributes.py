"""The dimensions and attributes of a declared name. Names that are declared alike share one object."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

from branchline.languages.pli.semantics import types
from branchline.languages.pli.syntax.parse_nodes import ParseNode, positioned
from branchline.languages.pli.syntax.tree import DetachedNode, Subtree

_SIZED = types.ARITHMETIC_ATTRIBUTES | types.STRING_ATTRIBUTES | {"PICTURE", "WIDEPIC"}
_REPETITION = re.compile(r"(?<!F)\((\d{1,9})\)(.)")
_LONGEST_RUN = 255
"""Of one character in a picture. No number has more digits, and a larger factor would only fill memory."""


class Attributes(dict[str, DetachedNode]):
    """Each attribute's node, by its first symbol, such as FIXED or `returns`."""

    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__

    def __init__(self, row: Sequence[ParseNode] = (), words: Sequence[str] = ()) -> None:
        """`row` holds `dimensions`, `attributes` or `*_option` nodes, and `words` their tokens."""
        dimensions = None
        for node, first in positioned(row, 0):
            if node.symbol == "dimensions":
                dimensions = dimensions or DetachedNode(node, first, words)
            elif node.symbol == "attributes":
                for attribute, start in positioned(node.children, first):
                    family = attribute.children[0]
                    self[family.symbols[0]] = DetachedNode(family, start, words)
            elif node.symbol.endswith("_option"):
                self[node.symbols[0]] = DetachedNode(node, first, words)
        for name in ("DIMENSION", "DIMACROSS"):
            if name in self:
                dimensions = dimensions or self[name].child("dimensions")
        self.bounds = dimensions.all("bounds") if dimensions else ()
        picture = self.get("PICTURE")
        is_text = picture is not None and picture.node.children[1].symbols == ("CHARACTER_PICTURE",)
        self.kind = types.declared_kind(self, has_character_picture=is_text)

    @cached_property
    def category(self) -> str:
        found = (types.CATEGORY_OF[name] for name in self if name in types.CATEGORY_OF)
        return next(found, "entry" if "options" in self else "any")

    @cached_property
    def size(self) -> str:
        """The precision, length or picture as written, such as `(7,2)`; empty if there is none."""
        return "".join("".join(node.words[1:]) for name, node in self.items() if name in _SIZED)

    @cached_property
    def precision(self) -> tuple[int, int | None] | None:
        """The number of digits and the scale factor, as far as they are written."""
        numeric = (node for name, node in self.items() if name in types.ARITHMETIC_ATTRIBUTES)
        written = next(filter(None, (node.child("precision") for node in numeric)), None)
        if written is None:
            return None
        scale = written.child("signed_integer")
        return integer(written.children[1]) or 0, scale and (integer(scale) or 0)

    @cached_property
    def length(self) -> int:
        """That of a string; 0 for other data, and where it is no constant."""
        string = next((node for name, node in self.items() if name in types.STRING_ATTRIBUTES), None)
        if string is None:
            return 0
        extent = string.child("extent")
        return integer(extent) or 0 if extent else 1

    @cached_property
    def picture(self) -> str:
        """Without quotes and blanks, and with its repetitions written out; empty if there is none."""
        quoted = next((self[name].words[1] for name in ("PICTURE", "WIDEPIC") if name in self), "")
        picture = "".join(quoted[1:-1].split())
        return _REPETITION.sub(lambda run: run[2] * min(int(run[1]), _LONGEST_RUN), picture)

    @cached_property
    def has_fraction(self) -> bool:
        if self.kind == "PICTURE":
            return bool(re.search(r"V.*[9Z*]", self.picture))
        return self.kind == "FLOAT" or bool(self.precision and (self.precision[1] or 0) > 0)

    @cached_property
    def initial_kind(self) -> str:
        """That of the first initial value, if it is a plain constant."""
        values = self["INITIAL"].node.children[1:2] if "INITIAL" in self else ()
        node = values[0].children[1] if values and values[0].symbol == "initial_list" else None
        while node and len(node.children) == 1:
            node = node.children[0]
        return types.constant_kind(node.symbol) if node else types.UNKNOWN

    @cached_property
    def result(self) -> Attributes | None:
        """What a function returns."""
        returns = self["returns"].children[0].child("descriptor") if "returns" in self else None
        return returns and of_descriptor(returns)

    @cached_property
    def descriptors(self) -> list[Attributes] | None:
        """One for each parameter of an ENTRY, or None if it does not describe them."""
        listed = self["ENTRY"].child("descriptors") if "ENTRY" in self else None
        if listed is None or listed.node.is_foreign:
            return None
        levels = ((each, each.child("level")) for each in listed.all("descriptor"))
        return [of_descriptor(each) for each, level in levels if not level or integer(level) == 1]

    @cached_property
    def base(self) -> tuple[str, DetachedNode] | None:
        """DEFINED or BASED, with the reference whose storage the name lies on: the X of `BASED(ADDR(X))`."""
        if "DEFINED" in self:
            return "DEFINED", self["DEFINED"].all("reference")[0]
        if "BASED" in self and self["BASED"].words[2:4] == ("ADDR", "("):
            reference = next((each for each in self["BASED"].walk() if each.symbol == "reference"), None)
            return reference and ("BASED", reference)
        return None


describe = lru_cache(maxsize=20_000)(Attributes)
NO_ATTRIBUTES = Attributes()


def of_descriptor(descriptor: DetachedNode) -> Attributes:
    return describe(tuple(descriptor.node.children), tuple(descriptor.words))


def name_of(node: Subtree) -> str:
    """The first name directly in `node`, in capitals."""
    token = node.child("NAME")
    return token.text.upper() if token else ""


def names_in(node: Subtree) -> tuple[str, ...]:
    return tuple(token.text.upper() for token in node.tokens() if token.symbol == "NAME")


def integer(node: Subtree) -> int | None:
    """The value of an expression that is just a whole number."""
    digits = "".join(token.text for token in node.tokens())
    return int(digits) if re.fullmatch(r"[+-]?\d{1,19}", digits) else None


def extents(bounds: Subtree) -> tuple[int, int] | None:
    """The first and last subscript of a dimension, if they are constants."""
    *lower, upper = [integer(extent) for extent in bounds.all("extent")] or [None]
    first = lower[0] if lower else 1
    return None if first is None or upper is None else (first, upper)
