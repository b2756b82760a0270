"""Other spellings and layouts of finished code, which mean the same.

The writer itself uses decimal numbers, double quotes and one line for each statement.
"""

from __future__ import annotations

import re
from collections.abc import Callable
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
