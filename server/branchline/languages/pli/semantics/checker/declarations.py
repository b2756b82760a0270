"""Whether each name is declared once, with attributes that agree."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterator
from itertools import combinations

from branchline.languages.pli.semantics.attributes import Attributes, extents, name_of, names_in
from branchline.languages.pli.semantics.checker.program import CheckedProgram
from branchline.languages.pli.semantics.declarations import SymbolGroup
from branchline.languages.pli.semantics.symbols import BlockScope, LabelEntry, SymbolEntry
from branchline.languages.pli.semantics.types import (
    ARITHMETIC_ATTRIBUTES,
    CATEGORY_OF,
    STRING_ATTRIBUTES,
)

_LENGTHS = ("VARYING", "VARYING4", "VARYINGZ", "NONVARYING")
_STORAGE = ("AUTOMATIC", "STATIC", "CONTROLLED", "BASED", "DEFINED", "VALUE")
_ONE_OF = (
    *(
        group.split()
        for group in (
            "FIXED FLOAT",
            "BINARY DECIMAL",
            "REAL COMPLEX",
            "SIGNED UNSIGNED",
            "POINTER OFFSET",
            "ALIGNED UNALIGNED",
            "INTERNAL external_name",
            "ASSIGNABLE NONASSIGNABLE",
            "BYADDR BYVALUE",
            "INONLY INOUT OUTONLY",
            "INITIAL VALUE DEFINED",
            "PARAMETER AUTOMATIC STATIC BASED DEFINED VALUE",
            "AUTOMATIC BASED DEFINED external_name",
            "STREAM RECORD",
            "INPUT OUTPUT UPDATE",
            "SEQUENTIAL DIRECT",
            "BUFFERED UNBUFFERED",
            "PRINT INPUT UPDATE",
            "PRINT RECORD",
        )
    ),
    *(
        (stream, record)
        for stream in ("STREAM", "PRINT")
        for record in ("UPDATE", "KEYED", "DIRECT", "SEQUENTIAL")
    ),
    *((number, *STRING_ATTRIBUTES, "PICTURE") for number in ARITHMETIC_ATTRIBUTES - {"REAL", "COMPLEX"}),
    _LENGTHS,
    _STORAGE,
)
_CONFLICTS = frozenset(frozenset(pair) for group in _ONE_OF for pair in combinations(group, 2))
_MOST_DIGITS = {
    ("FIXED", "DECIMAL"): 31,
    ("FIXED", "BINARY"): 64,
    ("FLOAT", "DECIMAL"): 34,
    ("FLOAT", "BINARY"): 109,
}
_NUMERIC_PICTURE = re.compile(r"(?:[9Z*YV,./B$S+\-TIREK]|CR|DB|<[^>]*>)+(?:F\([+-]?\d+\))?")
_WORDS = {"external_name": "EXTERNAL", "returns": "RETURNS", "environment": "ENVIRONMENT"}
_OF_PARAMETERS = frozenset({"BYADDR", "BYVALUE", "INONLY", "INOUT", "OUTONLY", "OPTIONAL", "PARAMETER"})
_OVERLAID_STRINGS = frozenset({"CHARACTER", "PICTURE", "STRUCTURE", ""})


def check(program: CheckedProgram) -> None:
    table = program.table
    for index, (meaning, scope) in enumerate(zip(table.meanings, table.scopes)):
        if scope.procedure.rule == "macro_procedure":
            continue
        if meaning.group:
            for position, slot in enumerate(meaning.pattern.slots):
                _note_locator(program, meaning.group.symbols[position], index)
                for message in _errors(program, scope, meaning.group, position):
                    program.report(program.span(index, slot.first, slot.size), message)
        for label in meaning.labels:
            if len(scope.locate((label.name,))[1].names.get(label.name, ())) > 1:
                for message in _twice(next(iter(scope.find((label.name,)))), scope):
                    program.report(program.span(index, label.first), message)
    for entry, label, _ in table.entry_points:
        where = program.span(entry.statement or 0, label.first)
        for name, parameter in zip(label.parameters, entry.parameters):
            if not parameter:
                program.report(where, f"the parameter {name} is not declared")
            elif label.parameters.count(name) > 1:
                program.report(where, f"the parameter {name} is listed twice (IBM1949)")


def _note_locator(program: CheckedProgram, symbol: SymbolEntry, index: int) -> None:
    based = symbol.major.attributes.get("BASED")
    if based and based.words[3:4] and based.words[3] == ")":
        program.based_on[based.words[2]].append(symbol.name)
        program.locates[based.words[2]] += [index] * (not symbol.parent)


def conflict(attributes: Collection[str]) -> str | None:
    for first, second in combinations(attributes, 2):
        kinds = {CATEGORY_OF.get(first), CATEGORY_OF.get(second)}
        if frozenset((first, second)) in _CONFLICTS or (len(kinds) == 2 and None not in kinds):
            return f"{_WORDS.get(first, first)} and {_WORDS.get(second, second)}"
    return None


def _errors(program: CheckedProgram, scope: BlockScope, group: SymbolGroup, position: int) -> Iterator[str]:
    symbol, level = group.symbols[position], group.declared[position][0]
    attributes, name = symbol.attributes, symbol.name or "*"
    is_parameter = symbol.path[0] in scope.parameters
    typed = [each for each in attributes if each in CATEGORY_OF]
    yield from _twice(symbol, scope)
    if pair := conflict([*attributes, *["PARAMETER"] * (is_parameter and "PARAMETER" not in attributes)]):
        yield f"{name} cannot be both {pair}"
    if symbol.members and typed and not {"LIKE", "INDFOR", "TYPE"} & set(typed):
        yield f"{name} is a structure, so it cannot be {typed[0]}"
    if symbol.category == "any" and not (
        typed or program.has_defaults or symbol.constant or "VALUE" in attributes
    ):
        yield f"{name} is declared with no data type"
    if not symbol.parent and level > 1:
        yield f"{name} is at level {level}, but in no structure"
    if symbol.parent and (storage := [each for each in _STORAGE[:-1] if each in attributes]):
        yield f"{name} is a member, so only its structure can be {storage[0]}"
    if typed and attributes.keys() & _LENGTHS and attributes.keys().isdisjoint({*STRING_ATTRIBUTES, "TYPE"}):
        yield f"{name} is no string, so it cannot be VARYING"
    if is_parameter and "INITIAL" in attributes and "CONTROLLED" not in symbol.major.attributes:
        yield f"the parameter {name} cannot have an initial value"
    if not is_parameter and (passing := sorted(_OF_PARAMETERS & attributes.keys())):
        yield f"{name} is no parameter, so it cannot be {passing[0]} (IBM2413)"
    if "PICTURE" in attributes and not _is_picture(attributes.picture):
        yield f"{attributes['PICTURE'].words[1]} is no valid picture"
    yield from _precision(symbol)
    yield from () if program.has_defaults else _initial_values(symbol)
    yield from _models(attributes, scope)
    yield from (f"{name} {message}" for message in _storage(symbol, scope))
    yield from (f"{name} {message}" for message in _overlay(program, symbol, scope))


def _twice(symbol: SymbolEntry, scope: BlockScope) -> Iterator[str]:
    named = scope.locate(symbol.path)[1].names.get(symbol.name, ())
    if symbol.name and sum(other.path == symbol.path for other in named) > 1:
        yield f"{symbol.name} is declared twice in one block"


def _models(attributes: Attributes, scope: BlockScope) -> Iterator[str]:
    for attribute in ("LIKE", "INDFOR", "TYPE", "HANDLE", "ORDINAL"):
        if attribute in attributes:
            names = names_in(attributes[attribute])
            model = next(iter(scope.find(names)), None)
            wanted = "structure" if attribute in ("LIKE", "INDFOR") else "defined type"
            if model is None or (wanted == "structure" and model.category != wanted):
                yield f"{'.'.join(names)} is no {wanted}"


def _storage(symbol: SymbolEntry, scope: BlockScope) -> Iterator[str]:
    attributes, major = symbol.attributes, symbol.major.attributes
    initial = attributes["INITIAL"].words if "INITIAL" in attributes else ("", "")
    sized = [*attributes.bounds, *(node for name, node in attributes.items() if name in STRING_ATTRIBUTES)]
    is_static = "STATIC" in major or ("external_name" in major and "CONTROLLED" not in major)
    if not symbol.name and not (symbol.parent or symbol.members):
        yield "has no name, so it must be a member or a structure (IBM1326)"
    if symbol.members and initial[0]:
        yield "is a structure, so only its members can have INITIAL (IBM1836)"
    if "UNION" in attributes and symbol.kind != "STRUCTURE":
        yield "is a UNION with no members (IBM1368)"
    if "AREA" in attributes and "UNALIGNED" in attributes:
        yield "is an AREA, so it cannot be UNALIGNED (IBM1423)"
    if "POSITION" in attributes and "DEFINED" not in attributes:
        yield "has POSITION without DEFINED (IBM1901)"
    if "DATE" in attributes and symbol.kind not in ("CHARACTER", "DECIMAL", "PICTURE"):
        yield "has DATE, so it must be CHARACTER, FIXED DECIMAL or a PICTURE (IBM2081)"
    if "VALUE" in attributes and attributes.bounds:
        yield "is an array, so it cannot have VALUE (IBM2206)"
    if any(limits and limits[0] > limits[1] for limits in map(extents, attributes.bounds)):
        yield "has an upper bound below its lower bound (IBM1338)"
    if initial[1] == ("CALL" if is_static else "TO"):
        yield (
            "is STATIC, so it cannot have INITIAL CALL (IBM1952)"
            if is_static
            else "must be STATIC to have INITIAL TO (IBM2018)"
        )
    if is_static and initial[0] and symbol.kind == "ENTRY" and "LIMITED" not in attributes:
        yield "is a STATIC ENTRY, so it must be LIMITED to have INITIAL (IBM1751)"
    if any("REFER" in node.words for node in sized) and not (symbol.parent and "BASED" in major):
        yield "has REFER, so it must be a member of a BASED structure (IBM1891)"
    if is_static:
        constants = [*sized, *([attributes["INITIAL"]] if initial[0] and symbol.category == "data" else [])]
        used = (each for node in constants if not node.node.has("builtin_call") for each in node.walk())
        found = (
            other for each in used if each.symbol == "component" for other in scope.find((name_of(each),))
        )
        if any(not other.constant and "VALUE" not in other.attributes for other in found):
            yield "is STATIC, so its extents and initial values must be constant (IBM1629, IBM1746)"


def _overlay(program: CheckedProgram, symbol: SymbolEntry, scope: BlockScope) -> Iterator[str]:
    how, reference = symbol.attributes.base or ("", None)
    for base in (
        scope.find(tuple(map(name_of, reference.all("component")))) if reference and how == "DEFINED" else ()
    ):
        if not base.major.attributes.keys().isdisjoint({"BASED", "DEFINED"}) or isinstance(base, LabelEntry):
            yield "cannot be DEFINED on what is itself BASED or DEFINED (IBM1899)"
        kinds = {symbol.kind, base.kind}
        if (
            len(kinds - {"STRUCTURE", ""}) > 1
            and not kinds <= _OVERLAID_STRINGS
            and not program.has_option("LAXDEF")
        ):
            yield f"is DEFINED on {base.name}, which is of another type (IBM1385)"


def _precision(symbol: SymbolEntry) -> Iterator[str]:
    attributes = symbol.attributes
    form = ("FLOAT" if "FLOAT" in attributes else "FIXED", "BINARY" if "BINARY" in attributes else "DECIMAL")
    if attributes.precision and ("FIXED" in attributes or "FLOAT" in attributes):
        digits, scale = attributes.precision
        if not 1 <= digits <= _MOST_DIGITS[form]:
            yield f"{' '.join(form)} has 1 to {_MOST_DIGITS[form]} digits"
        if form[0] == "FLOAT" and scale is not None:
            yield f"{symbol.name} is FLOAT, so it has no scale factor"
        elif not 0 <= (scale or 0) <= digits:
            yield f"{symbol.name} has a scale factor outside 0 to its precision (IBM2435, IBM2436)"


def _initial_values(symbol: SymbolEntry) -> Iterator[str]:
    values = symbol.attributes["INITIAL"].child("initial_list") if "INITIAL" in symbol.attributes else None
    ranges = [extents(bounds) for each in symbol.lineage() for bounds in each.attributes.bounds]
    room = math.prod(limits[1] - limits[0] + 1 for limits in ranges if limits)
    if values and all(ranges) and len(values.all("initial_item")) > room:
        yield f"{symbol.name} has more initial values than elements"


def _is_picture(picture: str) -> bool:
    return bool(
        re.fullmatch("[AX9]+", picture) or (_NUMERIC_PICTURE.fullmatch(picture) and picture.count("V") < 2)
    )
