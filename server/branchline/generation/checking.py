"""Whoever wrote a program, it is parsed again, checked, and counted for what it really covers."""

from __future__ import annotations

import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path as FilePath
from typing import NamedTuple

from branchline import languages, sources
from branchline.coverage.counts import describe, paths_taken
from branchline.coverage.layout import Layout
from branchline.errors import BranchlineError
from branchline.grammar.graph import Path
from branchline.languages.base import Style, Summary

_NOT_FOUND = 9009 if sys.platform == "win32" else 127
_MESSAGE_CHARACTERS = 4000


class Verdict(NamedTuple):
    summary: Summary
    taken: Sequence[Path]
    findings: Sequence[str]
    """Empty if the program is good."""


def examine(layout: Layout, text: str, paths: Sequence[Path], style: Style) -> Verdict:
    """A good program has no error, uses nothing that the user excluded, and takes the first of `paths`."""
    language = layout.language
    reading = language.read(text, style.source_format)
    problems = reading.errors or language.check(text, style.source_format)
    findings = [f"line {problem.span.line + 1}: {problem.message}" for problem in problems]
    if layout.unwanted:
        used = layout.unwanted & {symbol for _, _, children in reading.summary for symbol in children}
        findings += [f"it must not use {language.grammar.label(symbol)}" for symbol in sorted(used)]
    (fewest, most), lines = style.lines, sources.count_lines(text)
    if language.sequence_rule and not fewest <= lines <= most:  # a user's grammar need not have lines
        findings.append(f"it has {lines} lines, and should have {fewest} to {most}")
    taken = list(paths_taken(layout, reading.summary, paths))
    if not reading.errors and paths[0] not in taken:
        findings.append(f"it does not follow the format ({describe(layout, paths[0])})")
    return Verdict(reading.summary, taken, findings)


def suffix(language: str) -> str:
    return languages.SUFFIXES.get(language, (".txt",))[0]


@dataclass(frozen=True)
class Compiler:
    """The user's own check: a shell command in which `{}` stands for a file that holds the program."""

    command: str
    seconds: float = 30
    accepted_codes: tuple[int, ...] = (0,)

    def __post_init__(self) -> None:
        if "{}" not in self.command:
            raise BranchlineError("--check-with needs {} where the program's file goes")

    def objection(self, text: str, language: str) -> str | None:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            file, log = FilePath(folder, "program" + suffix(language)), FilePath(folder, "log")
            file.write_bytes(text.encode())
            code = self._run(file, log)
            with log.open("rb") as output:
                said = sources.decode(output.read(_MESSAGE_CHARACTERS)).replace(folder + os.sep, "").strip()
        if code in self.accepted_codes:
            return None
        if code == _NOT_FOUND:
            raise BranchlineError(f"--check-with cannot run its command: {' '.join(said.split())}")
        verdict = f"no result in {self.seconds:g} s" if code is None else f"exit status {code}"
        return f"{verdict}: {said}" if said else verdict

    def _run(self, file: FilePath, log: FilePath) -> int | None:
        quoted = f'"{file}"' if sys.platform == "win32" else shlex.quote(str(file))
        command = self.command.replace('"{}"', "{}").replace("'{}'", "{}").replace("{}", quoted)
        with log.open("wb") as output:
            process = subprocess.Popen(
                command,
                shell=True,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            return process.wait(self.seconds)
        except subprocess.TimeoutExpired:
            return None
        finally:
            if process.returncode is None:
                _end_with_children(process)


def _end_with_children(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
