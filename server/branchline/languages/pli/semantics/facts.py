"""The facts of meaning that coverage counts, each with its choices in a programmer's words.

They are the places where PL/I does something that its text does not show, and where a translator therefore
goes wrong. A choice that is made of parts has them joined by `__`, as in `CHARACTER__DECIMAL`.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from itertools import combinations_with_replacement, permutations, product

from branchline.languages.base import Fact, Key
from branchline.languages.pli.semantics import commands
from branchline.languages.pli.semantics.types import ARITHMETIC, COMPUTATIONAL
from branchline.languages.pli.syntax.sites import InternedKey, interned

SEPARATOR = "__"
_WORDS = {
    "BINARY": "FIXED BINARY",
    "DECIMAL": "FIXED DECIMAL",
    "PICTURE": "numeric PICTURE",
    "VARYING": "CHARACTER VARYING",
    "NUMBER": "a number constant",
    "TEXT": "a string constant",
    "STRUCTURE": "a structure",
    "ARRAY": "an array",
}
_CONSTANTS = ("NUMBER", "TEXT")
_STRINGS = ("CHARACTER", "PICTURE", "STRUCTURE", "ARRAY")
_OVERLAID = (*_STRINGS, "BINARY", "DECIMAL", "BIT")
_ROLES = {
    "CONCATENATED": ("{} as an operand of ||", (*COMPUTATIONAL, "VARYING", "NUMBER")),
    "LOGICAL": ("{} as an operand of AND, OR or NOT", ("BIT", "BINARY", "DECIMAL", "CHARACTER")),
    "DIVIDED": ("a division in {}", ("BINARY", "DECIMAL", "FLOAT")),
    "SUBSCRIPT": ("{} as a subscript", (*ARITHMETIC, "CHARACTER")),
    "STRING_ARGUMENT": ("{} as the string of a built-in", (*COMPUTATIONAL, "VARYING")),
    "NUMERIC_ARGUMENT": ("{} as a number for a built-in", (*ARITHMETIC, "CHARACTER")),
    "COUNTER": ("{} as the variable of a DO loop", (*ARITHMETIC, "CHARACTER", "POINTER")),
    "PUT": ("PUT of {}", COMPUTATIONAL),
    "GET": ("GET of {}", COMPUTATIONAL),
}


def _choices(words: str, rows: Iterable[tuple[str, ...]], prefix: str = "") -> dict[str, str]:
    return {
        SEPARATOR.join(filter(None, (prefix, *row))): words.format(*(_WORDS.get(kind, kind) for kind in row))
        for row in rows
    }


def _both_ways(*pairs: tuple[str, str]) -> list[tuple[str, str]]:
    return [each for pair in pairs for each in (pair, pair[::-1])]


_ASSIGNED = [
    *product((*COMPUTATIONAL, *_CONSTANTS), COMPUTATIONAL),
    *_both_ways(
        *(("CHARACTER", other) for other in ("VARYING", "WIDECHAR", "GRAPHIC")), ("POINTER", "OFFSET")
    ),
    *((kind, kind) for kind in ("VARYING", "POINTER", "ENTRY", "LABEL", "FILE")),
    ("TEXT", "VARYING"),
]
_COMPARED = [
    *combinations_with_replacement(COMPUTATIONAL, 2),
    *product(COMPUTATIONAL, _CONSTANTS),
    ("CHARACTER", "VARYING"),
    ("POINTER", "POINTER"),
]
_COMPUTED = [
    *combinations_with_replacement(ARITHMETIC, 2),
    *product(ARITHMETIC, ("CHARACTER", "BIT", "NUMBER")),
    *product(("CHARACTER", "BIT", "POINTER"), ["NUMBER"]),
]
_DEFINED = [*product(_STRINGS, _STRINGS), *((kind, kind) for kind in ("BINARY", "DECIMAL", "BIT"))]

_OF_THE_LANGUAGE = {
    "assignment_conversion": Fact(
        "conversion in an assignment", _choices("{} assigned to {}", _ASSIGNED), ("assignment_stmt",)
    ),
    "comparison_conversion": Fact(
        "conversion in a comparison", _choices("{} compared with {}", _COMPARED), ("relation",)
    ),
    "arithmetic_conversion": Fact(
        "conversion in arithmetic", _choices("arithmetic on {} and {}", _COMPUTED), ("sum",)
    ),
    "argument_conversion": Fact(
        "conversion of an argument",
        _choices("{} passed to a {} parameter", permutations(COMPUTATIONAL, 2)),
        ("call_arguments",),
    ),
    "other_conversion": Fact(
        "conversion elsewhere",
        {
            "NUMBER_RETURNED_AS_STRING": "a number returned as a string",
            "STRING_RETURNED_AS_NUMBER": "a string returned as a number",
            "NUMBER_INITIAL_OF_STRING": "a number as the initial value of a string",
            "STRING_INITIAL_OF_NUMBER": "a string as the initial value of a number",
            "NUMBER_AS_CONDITION": "a number as a condition",
            "STRING_AS_CONDITION": "a character string as a condition",
            "STRING_AS_LIMIT": "a string as the limit or step of DO",
            "FRACTION_DROPPED": "a variable with a fraction assigned to one without",
        },
    ),
    "operand_kind": Fact(
        "kind of an operand",
        {
            symbol: name
            for role, (words, kinds) in _ROLES.items()
            for symbol, name in _choices(words, zip(kinds), role).items()
        },
    ),
    "overlay": Fact(
        "what an overlay lies on",
        _choices("{} DEFINED on {}", _DEFINED, "DEFINED")
        | _choices("{} BASED on the address of {}", product(_OVERLAID, _OVERLAID), "BASED"),
        ("storage_attribute",),
    ),
    "aggregate_use": Fact(
        "use of an array or structure",
        {
            "SCALAR_TO_ARRAY": "one value assigned to a whole array",
            "ARRAY_TO_ARRAY": "an array assigned to an array",
            "SCALAR_TO_STRUCTURE": "one value assigned to a whole structure",
            "STRUCTURE_TO_STRUCTURE": "a structure assigned to a structure",
            "SCALAR_TO_STRUCTURE_ARRAY": "one value assigned to an array of structures",
            "STRUCTURE_ARRAY_TO_STRUCTURE_ARRAY": "an array of structures assigned to another",
            "STRUCTURE_RECORD": "a structure as the record of READ or WRITE",
            "CROSS_SECTION": "a cross-section of an array",
            **{
                f"{shape}_{use}": f"{_WORDS[shape]} {words}"
                for use, words in (
                    ("OPERAND", "as an operand"),
                    ("BUILTIN_ARGUMENT", "as the argument of a built-in"),
                    ("PUT", "in a PUT"),
                    ("GET", "in a GET"),
                )
                for shape in ("ARRAY", "STRUCTURE")
            },
        },
    ),
    "structure_shape": Fact(
        "shape of a structure",
        {
            **{f"DEPTH_{depth}": f"a structure of {depth} levels" for depth in (2, 3, 4)},
            "DEPTH_5": "a structure of 5 or more levels",
            "ARRAY_OF_STRUCTURES": "an array of structures",
            "ARRAY_IN_STRUCTURE": "an array in a structure",
            "ARRAY_IN_ARRAY": "an array in an array of structures",
        },
        ("level",),
    ),
    "qualification": Fact(
        "qualification of a member",
        {
            "NAMES_2": "a qualified name A.B",
            "NAMES_3": "a qualified name A.B.C",
            "NAMES_4": "a qualified name A.B.C.D, or longer",
            "UNQUALIFIED": "a member without its structure's name",
            "PARTLY_QUALIFIED": "a qualified name that skips a level",
            "INNER_SUBSCRIPT": "a subscript inside a qualified name, A(I).B",
        },
        ("level",),
    ),
    "name_use": Fact(
        "what a name refers to",
        {
            "ARRAY_ELEMENT": "an element of an array",
            "FUNCTION_REFERENCE": "a call of a function",
            "OUTER_VARIABLE": "a variable of an enclosing procedure",
        },
    ),
    "argument_passing": Fact(
        "how an argument is passed",
        {
            "BY_REFERENCE": "a variable passed by reference",
            "BY_VALUE": "an argument passed BYVALUE",
            "DUMMY_CONSTANT": "a constant passed by a dummy",
            "DUMMY_EXPRESSION": "an expression passed by a dummy",
            "DUMMY_PARENTHESES": "a variable passed by a dummy, in parentheses",
            "DUMMY_CONVERSION": "a variable passed by a dummy, as its kind differs",
            "DUMMY_SIZE": "a variable passed by a dummy, as its precision or length differs",
            "ARRAY_ARGUMENT": "an array as an argument",
            "STRUCTURE_ARGUMENT": "a structure as an argument",
            "ENTRY_ARGUMENT": "a procedure as an argument",
            "LABEL_ARGUMENT": "a label as an argument",
            "FILE_ARGUMENT": "a file as an argument",
        },
        ("call_arguments",),
    ),
    "call_kind": Fact(
        "what is called",
        {
            "INTERNAL_CALL": "a call of a procedure in the same program",
            "EXTERNAL_CALL": "a call of an external entry",
            "VARIABLE_CALL": "a call through an ENTRY variable",
            "DIRECT_RECURSION": "a procedure that calls itself",
            "MUTUAL_RECURSION": "procedures that call each other",
        },
        ("call_stmt",),
    ),
    "jump": Fact(
        "how far a GOTO goes",
        {
            "FORWARD_JUMP": "GOTO a later statement",
            "BACKWARD_JUMP": "GOTO an earlier statement",
            "OUT_OF_LOOP": "GOTO out of a loop",
            "OUT_OF_BEGIN": "GOTO out of a BEGIN block",
            "OUT_OF_PROCEDURE": "GOTO out of a procedure",
            "OUT_OF_ON_UNIT": "GOTO out of an ON-unit",
            "TO_LABEL_VARIABLE": "GOTO a LABEL variable",
        },
        ("goto_stmt",),
    ),
    "multiple_closure": Fact(
        "one END for several groups",
        {
            "CLOSES_DO": "an END that also closes an inner DO",
            "CLOSES_SELECT": "an END that also closes an inner SELECT",
            "CLOSES_BLOCK": "an END that also closes an inner block",
        },
        ("do_group",),
    ),
}


_NEEDS = {
    "CONCATENATED": "concatenation",
    "DIVIDED": "product",
    "RETURNED": "returns",
    "INITIAL": "initial_attribute",
    "RECORD": "write_stmt",
    "LIMIT": "range",
    "COUNTER": "iteration",
    "PUT": "put_stmt",
    "GET": "get_stmt",
    "ARRAY": "dimensions",
    "SUBSCRIPT": "dimensions",
    "STRUCTURE": "level",
    "BEGIN": "begin_block",
    "UNIT": "on_stmt",
    "SELECT": "select_group",
    "BASED": "BASED",
    "DEFINED": "DEFINED",
    **{
        kind: kind
        for kind in ("FLOAT", "PICTURE", "BIT", "VARYING", "WIDECHAR", "GRAPHIC", "POINTER", "OFFSET")
    },
}
"""The symbol that a program must have for a choice with each of these words."""


def needs(choice: str) -> list[str]:
    is_command = choice.startswith(("OPTION_", "CICS_", "SQL_", "DLI_"))
    return [] if is_command else [_NEEDS[word] for word in choice.split("_") if word in _NEEDS]


@cache
def catalogue() -> dict[str, Fact]:
    return _OF_THE_LANGUAGE | commands.facts()


class Finding:
    """One occurrence of a fact or a statistic, on `size` terminals of its statement from `first` on."""

    __slots__ = ("first", "key", "size")

    def __init__(self, key: InternedKey, first: int = 0, size: int = 1) -> None:
        self.key, self.first, self.size = key, first, size


@cache
def fact_key(fact: str, *parts: str) -> InternedKey | None:
    """None if the fact has no such choice. VARYING counts as CHARACTER where it has no choice of its own."""
    fixed = tuple("CHARACTER" if part == "VARYING" else part for part in parts)
    is_symmetric = fact in ("comparison_conversion", "arithmetic_conversion")
    for row in (parts, parts[::-1], fixed, fixed[::-1]) if is_symmetric else (parts, fixed):
        if (symbol := SEPARATOR.join(row)) in catalogue()[fact].choices:
            return interned(((), fact, (symbol,)))
    return None


def found(first: int, size: int, fact: str, *parts: str) -> list[Finding]:
    """A finding, or none if the fact has no such choice."""
    key = fact_key(fact, *parts)
    return [Finding(key, first, size)] if key else []


def statistic(name: str, *values: str) -> Finding:
    key: Key = ((), name, values)
    return Finding(interned(key))


def rounded(number: int) -> str:
    """To one significant digit, so that a statistic holds no number of the user's."""
    return str(round(number, 1 - len(str(abs(number)))))
