"""Whether a file suits what is done with it."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from branchline.languages.pli.semantics.checker.declarations import conflict
from branchline.languages.pli.semantics.symbols import SymbolEntry
from branchline.languages.pli.semantics.types import FILE_ATTRIBUTES
from branchline.languages.pli.syntax.tree import SyntaxNode

_NEEDS = {
    "get_stmt": ("STREAM", ("INPUT",)),
    "put_stmt": ("STREAM", ("OUTPUT",)),
    "read_stmt": ("RECORD", ("INPUT", "UPDATE")),
    "write_stmt": ("RECORD", ("OUTPUT", "UPDATE")),
    "locate_stmt": ("RECORD", ("OUTPUT",)),
    "rewrite_stmt": ("RECORD", ("UPDATE",)),
    "delete_stmt": ("RECORD", ("UPDATE",)),
}
"""How each statement moves data, and in which directions the file may go."""
STATEMENTS = frozenset(_NEEDS)
_KEYS = frozenset({"key_option", "keyfrom_option", "keyto_option"})
_APART = (("into_option", "set_option"), ("key_option", "keyto_option"), ("keyfrom_option", "keyto_option"))


def options_of(statement: SyntaxNode) -> dict[str, SyntaxNode]:
    """Each option by its first symbol: `file_option`, `key_option`, PAGE."""
    options = {}
    for child in statement.children:
        inner = child.children[0] if child.children else child
        if child.symbol.endswith("_option"):
            wrapped = inner.symbol.endswith("_option")
            options[child.symbol if statement.symbol == "delete_stmt" else inner.symbol] = (
                inner if wrapped else child
            )
    return options


def opening_error(declared: Collection[str], options: Collection[str]) -> str | None:
    """The two attributes that conflict, if an OPEN statement adds `options` to those `declared`."""
    return conflict(dict.fromkeys(filter(FILE_ATTRIBUTES.__contains__, [*declared, *options])))


def errors(
    statement: str,
    options: Collection[str],
    file: SymbolEntry,
    opened_as: Collection[str],
    *,
    is_variable: bool,
) -> Iterator[str]:
    """A file that is opened more than once need only suit the statement under one of its openings."""
    verb, (transmission, directions) = statement.removesuffix("_stmt").upper(), _NEEDS[statement]
    declared = [name for name in file.attributes if name in FILE_ATTRIBUTES]
    known = {*declared, *opened_as}
    if "PRINT" in known:
        known.add("OUTPUT")
    if conflict([*declared, transmission]) or (known & {"STREAM", "RECORD"} and transmission not in known):
        yield f"{verb} needs a {transmission} file, which {file.name} is not"
    if known & {"INPUT", "OUTPUT", "UPDATE"} and known.isdisjoint(directions):
        yield f"{verb} needs a file for {' or '.join(directions)}, which {file.name} is not"
    if not (is_variable or "VARIABLE" in file.attributes or file.parent or file.rank):
        if not _KEYS.isdisjoint(options) and known.isdisjoint({"KEYED", "DIRECT"}):
            yield f"{file.name} is not KEYED, so {verb} cannot use a key"
        if "DIRECT" in declared and _KEYS.isdisjoint(options):
            yield f"{file.name} is DIRECT, so {verb} needs a key"
        if ("PAGE" in options or "LINE" in options) and "PRINT" not in known and file.name != "SYSPRINT":
            yield f"{file.name} is not a PRINT file, so it has no pages"
    if statement == "write_stmt" and "from_option" not in options:
        yield "WRITE needs FROM"
    for pair in _APART:
        if all(option in options for option in pair):
            yield f"{verb} cannot have both {' and '.join(o.removesuffix('_option').upper() for o in pair)}"
