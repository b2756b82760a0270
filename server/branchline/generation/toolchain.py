"""The user's own compiler or interpreter, which judges a program and gives its expected outputs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypedDict

from branchline import cache
from branchline.generation.checking import suffix
from branchline.processes.commands import Command


class ProgramCase(TypedDict):
    stdin: str
    stdout: str


class Refusal(NamedTuple):
    message: str
    stdin: str = ""
    """The input on which the program failed."""


def file_name(language: str) -> str:
    """What a program's file is called when a command gets it."""
    return "program" + suffix(language)


@dataclass(frozen=True)
class Toolchain:
    check: Command | None = None
    accepted_codes: tuple[int, ...] = (0,)
    run: Command | None = None

    def judge(self, text: str, language: str, inputs: Sequence[str]) -> list[ProgramCase] | Refusal:
        """The program's cases, which are none without a command to run it; or why it is refused."""
        name = file_name(language)
        if self.check and (checked := self.check.run(text, name)).status not in self.accepted_codes:
            return Refusal(checked.message)
        if not self.run:
            return []
        cases: list[ProgramCase] = []
        for stdin in dict.fromkeys(inputs or [""]):
            result = self.run.run(text, name, stdin)
            if result.status == 0:
                cases.append(ProgramCase(stdin=stdin, stdout=result.stdout))
            elif not cases or result.status is None:
                return Refusal(result.message, stdin)
        again = self.run.run(text, name, cases[0]["stdin"])
        if (again.status, again.stdout) != (0, cases[0]["stdout"]):
            return Refusal("two runs on the same input gave different results", cases[0]["stdin"])
        return cases

    def identity(self) -> dict[str, object]:
        """Digests, since a command may name the user's files."""
        return {
            "check_with": self.check and cache.digest(repr((self.check.typed, self.accepted_codes))),
            "run_with": self.run and cache.digest(self.run.typed),
        }
