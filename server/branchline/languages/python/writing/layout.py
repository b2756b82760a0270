"""Laying out written sections as a file: imports, constants, definitions, the main block, and long lines."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from random import Random

from branchline.languages.python.writing.dispatch import IS_MAIN
from branchline.languages.python.writing.scope import indented
from branchline.languages.python.writing.sections import WrittenSection

_NARROWEST, _WIDEST = 72, 100
"""A line is broken if it is wider than the second, and may be if it is wider than the first."""
_PUNCTUATION = re.compile(r""""[^"]*"|'[^']*'|[][(){},]""")
_SHORTEST_WRAPPED = 20


def _imports(parts: Sequence[WrittenSection], code: str) -> str:
    """One line a module. An import is left out if it served only a use that is not shown."""
    lines: dict[str, list[str]] = {}
    for line in sorted({line for part in parts for line in part.imports}, key=lambda x: (x[0] == "f", x)):
        head, _, name = line.rpartition(" ")
        follower = r"\." if head == "import" else r"\b"
        if re.search(rf"{name}(?<![\w.]{name}){follower}", code):
            lines.setdefault(line if head == "import" else head, [head]).append(name)
    return "\n".join(f"{head} {', '.join(names)}" for head, *names in lines.values())


def joined(parts: Sequence[WrittenSection], has_main: bool = False, has_uses: bool = True) -> str:
    """A section that ends the program comes last."""
    readers = "\n".join(line for part in parts for line in part.readers)
    constants = "\n".join(line for part in parts for line in part.constants)
    main = "\n".join(line for part in parts for line in part.uses if has_uses)
    paragraphs = [text for part in parts if not part.exits for text in part.paragraphs]
    paragraphs.append("\n".join(indented(f"if {IS_MAIN}:", main.split("\n"))) if has_main and main else main)
    paragraphs += [text for part in parts if part.exits for text in part.paragraphs]
    imports = _imports(parts, "\n".join([constants, *paragraphs]))
    head = "\n\n".join(filter(None, (imports, readers, constants)))
    return "\n\n\n".join(filter(None, [head, *paragraphs])) + "\n"


def line_breaks(lines: list[str], most: int, layouts: Counter[str], rng: Random) -> dict[str, str]:
    """The longest lines, broken. They are as large a share as the profile's statements that go on."""
    commas, plain = layouts["TRAILING_COMMA"], layouts["BRACKET_CONTINUATION"]
    share, room = (commas + plain) / (layouts.total() or 1), most - len(lines)
    found: dict[str, str] = {}
    for line in sorted((line for line in lines if len(line) > _NARROWEST), key=len, reverse=True):
        if len(line) <= _WIDEST and len(found) >= share * len(lines):
            break
        broken = wrapped(line, rng.random() * (commas + plain) < commas)
        if line not in found and 0 < (growth := broken.count("\n") * lines.count(line)) <= room:
            found[line], room = broken, room - growth
    return found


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
