"""Subtokens back to source. The tree is built node by node; no text is evaluated."""

import ast
import keyword
from collections.abc import Sequence
from typing import Any

from branchline.aster.tokenizer.schema import ABSENT, CLOSE, FLAG_DEFAULTS, LEAVES, OPENED_BY, STARTERS, Field
from branchline.errors import BranchlineError

_CONSTANTS = {"None": None, "True": True, "False": False, "Ellipsis": ...}
_LOAD = ast.Load()


def decode(syntax: Sequence[str], content: Sequence[str]) -> str:
    if len(syntax) != len(content) + 1:
        raise BranchlineError("there must be one more syntax subtoken than content subtokens")
    return write(" ".join(syntax).split(), content)


def write(atoms: Sequence[str], content: Sequence[str]) -> str:
    """The source for atoms whose leaves take their texts from `content`, in order."""
    reader = _Reader(atoms, content)
    try:
        tree = reader.value("module")
        if reader.atoms != [""] or reader.content:
            raise ValueError("subtokens follow the end of the program")
        return ast.unparse(tree)
    except (ValueError, LookupError, OverflowError, RecursionError) as error:
        raise BranchlineError(f"the subtokens are not a program: {error}") from None


class _Reader:
    def __init__(self, atoms: Sequence[str], content: Sequence[str]) -> None:
        # Both are reversed, to be read from the end.
        self.atoms = ["", *reversed(atoms)]
        self.content = list(reversed(content))

    def value(self, sort: str) -> Any:
        atom = self.atoms.pop()
        if atom not in STARTERS[sort]:
            raise ValueError(f"{atom or 'the end'} where {sort} is expected")
        if atom in LEAVES:
            leaf = _leaf(atom, self.content.pop())
            return leaf.value if sort == "singleton" else leaf
        if atom == ABSENT:
            return None
        rule = OPENED_BY[atom]
        if not hasattr(ast, rule.node):
            raise ValueError(f"{rule.node} needs a newer Python")
        fields: dict[str, Any] = {}
        for field in rule.fields:
            self.read_field(field, fields)
        if rule.closed and self.atoms.pop() != CLOSE:
            raise ValueError(f"{rule.node} is not closed")
        if rule.node == "Interpolation":
            fields["str"] = ast.unparse(fields["value"])
        elif rule.node == "Module":
            fields["type_ignores"] = []
        node = getattr(ast, rule.node)(**fields)
        node.lineno = 0  # `ast.unparse` looks it up
        return node

    def read_field(self, field: Field, fields: dict[str, Any]) -> None:
        atoms, name, sort = self.atoms, field.names[0], field.sorts[0]
        present = atoms[-1] == field.label if field.label else atoms[-1] in STARTERS[sort]
        if field.required and not present:
            raise ValueError(f"{name} is missing")
        if present and field.label:
            atoms.pop()
        if not field.repeated:
            absent = FLAG_DEFAULTS.get(name, 0) if sort == "flag" else None
            fields[name] = self.value(sort) if present else absent
            return
        fields.update((name, []) for name in field.names)
        while present:
            for member, member_sort in zip(field.names, field.sorts):
                fields[member].append(self.value(member_sort))
            present = atoms[-1] in STARTERS[sort]


def _leaf(atom: str, text: str) -> Any:
    match atom:
        case "Name" if _is_name(text):
            return ast.Name(text, _LOAD)
        case "Id" if text == "*" or all(map(_is_name, text.split("."))):
            return text
        case "Str":
            return ast.Constant(text, None)
        case "UStr":
            return ast.Constant(text, "u")
        case "Bytes":
            return ast.Constant(text.encode("latin-1"), None)
        case "Constant":
            return ast.Constant(_CONSTANTS[text], None)
        case "Flag" if text.isdigit() and len(text) <= 3:
            return int(text)
        case "Num" if text[:1].isdigit() or text in ("inf", "infj"):
            if text.startswith("0x"):  # too long for `ast.unparse` to write in decimal
                return ast.Name(hex(int(text, 16)), _LOAD)
            if text.isdigit():
                return ast.Constant(int(text), None)
            return ast.Constant(complex(text) if text.endswith("j") else float(text), None)
    raise ValueError(f"{text!r} is no {atom}")


def _is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)
