"""Writing Python along planned paths, without a model.

`scope` and `script` hold the state. `blocks` fills a block through the writers of statements (`simple`,
`branches`, `exceptions`, `loops`, `definitions`, `imports`), and `shapes` writes the paths of other rules
(`operators`, `displays`, `patterns`, `signatures`). `episodes` puts clauses around one path; `programs` joins
episodes, and `insertion` fits one into a user's file.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from random import Random

from branchline.grammar.graph import Path
from branchline.languages.base import Draft, Insertion, Style, Writer
from branchline.languages.python.syntax.document import read
from branchline.languages.python.syntax.productions import RULES
from branchline.languages.python.writer.insertion import site_at
from branchline.languages.python.writer.odds import Odds
from branchline.languages.python.writer.programs import Program
from branchline.languages.python.writer.scope import Stuck

_ATTEMPTS = 8


class PythonWriter(Writer):
    def __init__(self, style: Style) -> None:
        self._style, self._odds = style, Odds(style)

    def program(self, paths: Sequence[Path], rng: Random) -> Draft | None:
        """If the first path alone takes more lines than the style allows, it gets as close as it can."""
        paths = [path for path in paths if path.rule == "block" or (path.rule in RULES and not path.context)]
        if not paths:
            return None
        long: list[Draft] = []
        for attempt in range(_ATTEMPTS):
            try:
                program = Program(self._odds, self._style.lines, rng, lean=len(long) > 1)
                draft = program.write(paths[: max(len(paths) >> attempt // 2, 1)])
            except Stuck:
                continue
            if self._uses_excluded(draft.text):
                continue
            if draft.text.count("\n") <= self._style.lines[1]:
                return draft
            long.append(draft)
        packed = (Draft(*(re.sub(r"\n\n+", "\n", text) for text in draft)) for draft in long)
        return min(packed, key=lambda draft: draft.text.count("\n"), default=None)

    def insertion(self, path: Path, rng: Random, text: str, line: int) -> Insertion | None:
        if path.rule != "block" and (path.context or path.rule not in RULES):
            return None
        site = site_at(text, line)
        for _ in range(_ATTEMPTS if site.can_take(path) else 0):
            try:
                code = site.write(path, rng, self._odds)
            except Stuck:
                continue
            if not self._uses_excluded(code) and not site.shadows_something_in(code):
                return site.place(code)
        return None

    def embed(self, program: str, text: str, line: int) -> Insertion | None:
        return site_at(text, line).embed(program)

    def _uses_excluded(self, text: str) -> bool:
        excluded = self._style.excluded
        return bool(excluded) and any(not excluded.isdisjoint(key[2]) for key in read(text).summary)
