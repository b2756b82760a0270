"""Other spellings and layouts of finished code, which mean the same.

The writer itself uses decimal numbers, double quotes and one line for each statement.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import pairwise
from random import Random

_TOKEN = re.compile(r'""".*?"""|#.*|\w*"[^"\n]*"|[A-Za-z_]\w*|\d+\.\d+|\d+\w*')
_INTEGER, _FLOAT, _STRING = r"\d+", r"\d+\.\d+", r'"[\w ,:]+"'
_LITERALS: dict[str, tuple[str, Callable[[str], str]]] = {
    "HEXADECIMAL": (_INTEGER, lambda text: hex(int(text))),
    "OCTAL": (_INTEGER, lambda text: oct(int(text))),
    "BINARY": (_INTEGER, lambda text: bin(int(text))),
    "CAPITAL_BASE": (_INTEGER, lambda text: hex(int(text)).upper()),
    "GROUPED_DIGITS": (r"\d\d+", lambda text: f"{text[0]}_{text[1:]}"),
    "EXPONENT": (_FLOAT, lambda text: f"{text.replace('.', '').lstrip('0')}e-{len(text.partition('.')[2])}"),
    "LEADING_POINT": (r"0\.\d+", lambda text: text[1:]),
    "TRAILING_POINT": (r"\d+\.0", lambda text: text[:-1]),
    "SINGLE_QUOTES": (_STRING, lambda text: f"'{text[1:-1]}'"),
    "TRIPLE_DOUBLE_QUOTES": (_STRING, lambda text: f'""{text}""'),
    "TRIPLE_SINGLE_QUOTES": (_STRING, lambda text: f"'''{text[1:-1]}'''"),
    "RAW_STRING": (_STRING, lambda text: f"r{text}"),
    "U_PREFIX": (_STRING, lambda text: f"u{text}"),
    "CAPITAL_PREFIX": (_STRING, lambda text: f"R{text}"),
    "ADJACENT_STRINGS": (r'"\w+ [\w ]+"', lambda text: text.replace(" ", ' " "', 1)),
    "CODE_ESCAPE": (_STRING, lambda text: f'"\\x{ord(text[1]):02x}{text[2:]}'),
    "MULTILINE_STRING": (_STRING, lambda text: f'"""\\\n{text[1:]}""'),
}
_SIMPLE = r"(?:print\(|return |[\w.]+ [-+]?= )[^\n#]*(?<![(\[,:\\])"
_CALL = r"^( *)((?:return |[\w.]+ = )?[\w.]+\()((?:[^()\n#]|\([^()\n]*\))+)\)$"
_LAYOUTS = {
    "AFTER_SEMICOLON": (rf"^( *)(?!return)({_SIMPLE})\n\1({_SIMPLE})$", r"\1\2; \3"),
    "AFTER_HEADER": (rf"^( *)((?:if|for|def) .*:)\n\1    ({_SIMPLE})$(?!\n+\1 )", r"\1\2 \3"),
    "BACKSLASH_CONTINUATION": (r"^( *)(return|[\w.]+ =) ([^\n#]*(?<![(\[,\\]))$", r"\1\2 \\\n\1    \3"),
    "BRACKET_CONTINUATION": (_CALL, r"\1\2\n\1    \3\n\1)"),
    "TRAILING_COMMA": (
        _CALL.replace("^( *)", "^(?!.* for )( *)"),
        r"\1\2\n\1    \3,\n\1)",
    ),
    "REDUNDANT_BRACKETS": (r"^( *)(return|[\w.]+ =) ([^\n#,]*(?<![(\[\\]))$", r"\1\2 (\3)"),
    "BARE_TUPLE": (r"^( *)(return|[\w.]+ =) \(([^\n#()*:]+, [^\n#()*:]+)\)$", r"\1\2 \3"),
}
CHOICES = (*_LITERALS, *_LAYOUTS)
_PUNCTUATION = re.compile(r""""[^"]*"|'[^']*'|[][(){},]""")
_SHORTEST_WRAPPED = 20


def respell(text: str, choice: str, rng: Random) -> str:
    """The text with one place spelled as `choice` says, if there is a place for it."""
    if choice in _LITERALS:
        pattern, spell = _LITERALS[choice]
        places = [found for found in _TOKEN.finditer(text) if re.fullmatch(pattern, found[0])]
    elif choice in _LAYOUTS:
        places = list(re.finditer(_LAYOUTS[choice][0], text, re.MULTILINE))
    else:
        return text
    if not places:
        return text
    place = rng.choice(places)
    new = spell(place[0]) if choice in _LITERALS else place.expand(_LAYOUTS[choice][1])
    return text[: place.start()] + new + text[place.end() :]


def with_single_quotes(text: str) -> str:
    return text.translate({ord('"'): "'", ord("'"): '"'}).replace("'''", '"""')


def wrapped(line: str, has_trailing_comma: bool) -> str:
    """A statement broken inside its longest bracket: after it alone, or also after each comma in it."""
    opened: list[list[int]] = []
    longest: list[int] = []
    for found in _PUNCTUATION.finditer(line):
        if found[0] in "([{":
            opened.append([found.start()])
        elif found[0] in ",)]}" and opened:
            opened[-1].append(found.start())
            if found[0] != "," and (marks := opened.pop()) and not opened:
                longest = max(longest, marks, key=lambda marks: marks[-1] - marks[0] if marks else 0)
    if opened or not longest or longest[-1] - longest[0] < _SHORTEST_WRAPPED or "#" in line or '"""' in line:
        return line
    margin, inside = line[: len(line) - len(line.lstrip())], line[longest[0] + 1 : longest[-1]]
    items = [line[start + 1 : end].strip() + "," for start, end in pairwise(longest)]
    if not has_trailing_comma or len(items) < 2 or re.search(r"\bfor |\blambda |,$", inside):
        items = [inside]
    rows = [line[: longest[0] + 1], *(f"{margin}    {item}" for item in items), margin + line[longest[-1] :]]
    return "\n".join(rows)
