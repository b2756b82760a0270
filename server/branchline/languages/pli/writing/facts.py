"""A template for each choice of the facts in `semantics/facts.py`, in the notation of `template.py`.

Choices that are made of kinds are put together here, and the others are in `facts.txt`.
Whatever is converted holds a value that converts, so each template runs without raising a condition.
"""

from __future__ import annotations

import re
from functools import cache
from random import Random
from string import Template

from branchline.languages.pli.data_files import read_data
from branchline.languages.pli.semantics.facts import SEPARATOR

_TARGETS = {
    "BINARY": ("FIXED BINARY(31)",),
    "DECIMAL": ("FIXED DECIMAL(9,2)", "FIXED DECIMAL(7)"),
    "FLOAT": ("FLOAT BINARY(53)", "FLOAT DECIMAL(15)"),
    "PICTURE": ("PICTURE '9999999'", "PICTURE 'ZZZZZZ9'", "PICTURE '99999V99'"),
    "CHARACTER": ("CHARACTER(24)",),
    "VARYING": ("CHARACTER(30) VARYING",),
    "BIT": ("BIT(32)",),
    "WIDECHAR": ("WIDECHAR(24)",),
}
_NUMBERS = {"BINARY": "FIXED BINARY(15)", "DECIMAL": "FIXED DECIMAL(5)", "FLOAT": "FLOAT BINARY(53)"}
_NUMBERS |= {"PICTURE": "PICTURE '999'"}
_STRINGS = {
    "CHARACTER": ("code", "CHAR(4) INIT('{digits}')"),
    "VARYING": ("code", "CHAR(8) VAR INIT('{digits}')"),
    "WIDECHAR": ("wide", "WIDECHAR(4) INIT('{digits}')"),
    "BIT": ("mask", "BIT(4) INIT('{~ 0011 ~ 0101 ~ 0110}'B)"),
}
"""The role of the name, and the attributes, of a string that is also a number."""
_OVERLAYS = {
    "CHARACTER": "{@code#} CHAR(4) @",
    "PICTURE": "{@key#} PIC '9999' @",
    "STRUCTURE": "1 {@record#} @, 2 {@code#} CHAR(2), 2 {@key#} CHAR(2)",
    "ARRAY": "{@labels#}(2) CHAR(2) @",
    "BINARY": "{@count#} FIXED BIN(31) @",
    "DECIMAL": "{@amount#} FIXED DEC(7) @",
    "BIT": "{@mask#} BIT(32) ALIGNED @",
}
"""Four bytes of each kind. `@` is the place of the storage attribute, and `#` tells the two names apart."""
_OVERLAY_VALUES = {
    "CHARACTER": "'{1000-9999}'",
    "STRUCTURE": "'{10-99}'",
    "ARRAY": "'{10-99}'",
    "BIT": "'{~ 0011 ~ 0101 ~ 1001}'B",
}

_MODIFIED = {
    "BY_REFERENCE": ("FIXED BIN(31)", "{@count}"),
    "DUMMY_PARENTHESES": ("FIXED BIN(31)", "({@count})"),
    "DUMMY_CONVERSION": ("FIXED DEC(7)", "{@count}"),
    "DUMMY_SIZE": ("FIXED BIN(15)", "{@count}"),
}
"""The attributes of a variable, and the argument made of it. The caller sees a change only by reference."""
_CLOSED = {
    "CLOSES_DO": "DO {@index2} = 1 TO 2; {show: {@index} * {@index2}}",
    "CLOSES_SELECT": "SELECT ({@index}); WHEN (1) {@index2} = {2-9}; OTHERWISE {show: {@index2}}",
    "CLOSES_BLOCK": "{@index2} = {@index} * 2; BEGIN; {show: {@index2}}",
}


def template(fact: str, choice: str, rng: Random) -> str:
    parts = choice.split(SEPARATOR)
    if choice in _named():
        return _named()[choice]
    if choice in _MODIFIED:
        attributes, argument = _MODIFIED[choice]
        return (
            f"{{declare: DCL {{@count}} {attributes} INIT({{1-40}});}} "
            "{procedure: {@procedure}: PROC({@count2}); DCL {@count2} FIXED BIN(31);"
            " {@count2} = {@count2} + {1-9}; END {@procedure};}"
            f" CALL {{@procedure}}({argument}); {{show: {{@count}}}}"
        )
    if choice in _CLOSED:
        return (
            "{process: RULES(MULTICLOSE)} {declare: DCL ({@index}, {@index2}) FIXED BIN(31);}"
            f" {{@loop}}: DO {{@index}} = 1 TO {{2-3}}; {_CLOSED[choice]} END{{closes_another}} {{@loop}};"
        )
    if fact == "overlay":
        return _overlay(*parts)
    if fact == "operand_kind":
        return _operand(parts[0], parts[1], rng)
    left, right = parts
    source, target = _source(left, 1, for_bits=right == "BIT"), rng.choice(_TARGETS.get(right, ("",)))
    match fact:
        case "assignment_conversion":
            return f"{{set: {target} \\ a}} = {source}; {{show: {{read: {target} \\ a}}}}"
        case "argument_conversion":
            name = f"{{@{_STRINGS[right][0] if right in _STRINGS else 'amount'}3}}"
            body = f"PROC({name}); DCL {name} {target}; {{show: {name}}} END {{@printer}};"
            return f"{{procedure: {{@printer}}: {body}}} CALL {{@printer}}({source});"
        case "comparison_conversion":
            return f"IF {source} {{~ = ~ ^= ~ < ~ >=}} {_source(right, 2)} THEN {{act}}"
    return _shown(f"{source} {{~ + ~ - ~ *}} {_source(right, 2)}", "FIXED DECIMAL(9,2)")


def _source(kind: str, tag: int, *, for_bits: bool = False, digits: str = "{1000-9999}") -> str:
    """A constant or a variable, to be written once. A string that becomes bits holds only 0 and 1."""
    digits = "{~ 0110 ~ 1001 ~ 1100}" if for_bits else digits
    if kind in _NUMBERS:
        return f"{{read: {_NUMBERS[kind]}}}"
    if kind in _STRINGS:
        role, attributes = _STRINGS[kind]
        return f"{{declare: DCL {{@{role}{tag}}} {attributes.replace('{digits}', digits)};}}{{@{role}{tag}}}"
    return f"'{digits}'" if kind == "TEXT" else "{2-40}"


def _shown(value: str, attributes: str) -> str:
    return f"{{set: {attributes} \\ r}} = {value}; {{show: {{read: {attributes} \\ r}}}}"


def _operand(role: str, kind: str, rng: Random) -> str:
    value = _source(kind, 1, for_bits=role == "LOGICAL")
    match role:
        case "CONCATENATED":
            return _shown(f"'{{~ NO. ~ REF ~ ID}} ' || {value}", "CHARACTER(30) VARYING")
        case "LOGICAL":
            return _shown(f"{value} {{~ & ~ |}} '{{~ 0110 ~ 1100}}'B", "BIT(32)")
        case "DIVIDED":
            return _shown(f"{value} / {{3-9}}", "FIXED DECIMAL(9,2)")
        case "STRING_ARGUMENT":
            return _shown(f"INDEX({value}, '1')", "FIXED BINARY(31)")
        case "NUMERIC_ARGUMENT":
            return _shown(f"{{~ MOD ~ MAX ~ MIN}}({value}, {{3-20}})", "FIXED DECIMAL(9,2)")
        case "PUT":
            return f"PUT SKIP LIST({{string}}, {value});"
        case "GET":
            target = rng.choice(_TARGETS[kind])
            item, layout = (
                ("1011", "B(4)")
                if kind == "BIT"
                else ("{1000-9999}", "A(4)" if kind == "CHARACTER" else "F(4)")
            )
            return (
                f"{{declare: DCL {{@buffer}} CHAR(8) INIT('{item}');}} GET STRING({{@buffer}})"
                f" EDIT({{set: {target} \\ a}}) ({layout}); {{show: {{read: {target} \\ a}}}}"
            )
    declared = f"{{declare: DCL {{@index}} {_NUMBERS.get(kind, 'CHAR(1)')};}}"
    if role == "COUNTER":
        return f"{declared} DO {{@index}} = 1 TO {{2-4}}; {{show: {{@index}}}} END;"
    index = "'{1-3}'" if kind == "CHARACTER" else "{1-3}"
    return f"{_named()['table']} {declared} {{@index}} = {index}; {{show: {{@counts}}({{@index}})}}"


def _overlay(how: str, kind: str, base_kind: str) -> str:
    """The base is set and the overlay is read, unless that would show how the machine stores numbers."""
    base, overlay = (
        _OVERLAYS[each].replace("#", tag).replace(" ALIGNED", " ALIGNED" * (how == "BASED"))
        for each, tag in ((base_kind, "1"), (kind, "2"))
    )
    base_name, name = (text[text.index("{") : text.index("}") + 1] for text in (base, overlay))
    storage = f"DEFINED {base_name}" if how == "DEFINED" else f"BASED(ADDR({base_name}))"
    is_portable = kind == base_kind or {kind, base_kind}.isdisjoint({"BINARY", "DECIMAL", "BIT"})
    target, assigned = (base_name, base_kind) if is_portable else (name, kind)
    shown = {"STRUCTURE": "{@key2}", "ARRAY": f"{name}(2)"}.get(kind, name)
    return (
        f"{{declare: DCL {base.replace(' @', '')}; DCL {overlay.replace(' @', f' {storage}')};}}"
        f" {target} = {_OVERLAY_VALUES.get(assigned, '{1000-9999}')}; {{show: {shown}}}"
    )


@cache
def _named() -> dict[str, str]:
    text = read_data(__file__, "facts.txt")
    rows = {
        name: body for names, body in re.findall(r"(?m)^([\w ]+?) = (.*)", text) for name in names.split()
    }
    return {name: Template(body).substitute(rows) for name, body in rows.items()}
