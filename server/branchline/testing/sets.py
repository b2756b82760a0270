"""Reading a set that `augment` wrote, in any release."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from branchline import languages, sources
from branchline.coverage.layout import Layout, layout_for
from branchline.errors import BranchlineError
from branchline.generation.dataset import MANIFEST, PROGRAMS
from branchline.generation.toolchain import ProgramCase
from branchline.settings import Settings, SourceFormat


@dataclass(frozen=True)
class SetLanguage:
    """How to read a set's programs in one language. It is small enough to send to workers."""

    name: str
    """As `languages.load` takes it."""
    dialect: str | None
    source_format: SourceFormat

    @property
    def layout(self) -> Layout:
        return layout_for(languages.load(self.name, self.dialect), Settings.unfold, Settings.depth)


class SetProgram(NamedTuple):
    id: str
    language: SetLanguage
    text: str
    cases: Sequence[ProgramCase]
    stdin: str = ""
    """The input of a program without cases. A row of `rejected.jsonl` has the one on which it failed."""


def rows_file(path: Path) -> Path:
    return path / PROGRAMS if path.is_dir() else path


def read_set(path: Path, grammar: Path | None = None) -> list[SetProgram]:
    """`path` is the folder or its `programs.jsonl`. The manifest gives only the dialect and signs."""
    file, programs = rows_file(path), []
    run = _stored_run(file.with_name(MANIFEST))
    known: dict[str, SetLanguage] = {}
    for number, row in sources.json_rows(file):
        match row:
            case sources.BadRow(fault):
                raise BranchlineError(f"{file}:{number} {fault}")
            case {"language": str(name), "text": str(text)} if _are_cases(cases := row.get("cases") or []):
                if name not in known:
                    known[name] = _language(name, run, grammar)
                stdin = str(row.get("stdin") or "")
                programs.append(SetProgram(str(row.get("id", number)), known[name], text, cases, stdin))
            case _:
                raise BranchlineError(
                    f"{file}:{number} needs `language` and `text`, and in any `cases`, `stdin` and `stdout`"
                )
    if not programs:
        raise BranchlineError(f"{file} holds no program")
    return programs


def _are_cases(cases: Any) -> bool:
    return isinstance(cases, list) and all(
        isinstance(case, dict) and isinstance(case.get("stdin"), str) and isinstance(case.get("stdout"), str)
        for case in cases
    )


def _stored_run(manifest: Path) -> dict[str, Any]:
    with suppress(BranchlineError, ValueError, LookupError, TypeError):
        return dict(json.loads(sources.read_text(manifest))["run"])
    return {}


def _language(name: str, run: dict[str, Any], grammar: Path | None) -> SetLanguage:
    if name not in languages.SUFFIXES:
        if not grammar:
            raise BranchlineError(f"the set has programs in {name!r}; give that language's --grammar")
        return SetLanguage(str(sources.real(grammar)), None, SourceFormat())
    dialect, signs = (run.get("language_dialect") or {}).get(name), run.get("dialect") or {}
    return SetLanguage(
        name,
        dialect if dialect in languages.load(name).dialects else None,
        SourceFormat(None, signs.get("or_signs"), signs.get("not_signs")),
    )
