"""A shell command from the user, such as `java {}`, run on one program under a time limit."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from branchline.errors import BranchlineError
from branchline.processes.child import Child

MAX_OUTPUT_BYTES = 8 << 20
_MESSAGE_CHARACTERS = 4000
_GIST_CHARACTERS = 200
_TROUBLE = re.compile(r"(?i)error|exception|\berr|fatal|panic|fail|raised|undefined")
_EXCEPTION = re.compile(r"[ |]*[\w.]*[A-Z]\w*(?::|$)")
_WINDOWS = sys.platform == "win32"
_WORD = re.compile(r"""'[^']*'|"[^"]*"|[^\s'";&|<>()]+|>""")


class CommandResult(NamedTuple):
    status: int | None
    """None if it was killed, for the reason in `ending`."""
    ending: str
    """Such as "exit status 1" or "no result in 30 s"."""
    stdout: str
    """With LF for each line end."""
    stderr: str
    seconds: float

    @property
    def message(self) -> str:
        """How it ended and what it said. Of a long text the start and the end are kept."""
        said, half = (self.stderr.strip() or self.stdout.strip()), _MESSAGE_CHARACTERS // 2
        if len(said) > 2 * half:
            said = f"{said[:half]}\n...\n{said[-half:]}"
        return f"{self.ending}: {said}" if said else self.ending


def gist(message: str) -> str:
    """One line of a tool's message: the last of a Python traceback, else the first to speak of an error."""
    ending, _, said = message.partition(": ")
    lines = [line for line in said.splitlines() if line.strip()]
    if len(lines) > 1:
        telling = (line for line in lines if _TROUBLE.search(line))
        if "Traceback (most recent call last)" in said:
            telling = (line for line in reversed(lines) if _EXCEPTION.match(line))
        message = f"{ending}: {next(telling, lines[0])}"
    line = "".join(filter(str.isprintable, " ".join(message.split())))
    return line if len(line) <= _GIST_CHARACTERS else line[: _GIST_CHARACTERS - 3] + "..."


@dataclass(frozen=True)
class Command:
    template: str
    """`{}` stands for a file that holds the program."""
    option: str
    """The option that gave it, for messages."""
    seconds: float = 30
    in_temporary_folder: bool = True
    typed: str = ""
    """The command as the user gave it."""

    @staticmethod
    def given(typed: str, option: str, seconds: float, in_temporary_folder: bool = True) -> Command:
        """A command as it was typed. Files that it names are found from the current folder."""
        if "{}" not in typed:
            raise BranchlineError(f"{option} needs {{}} where the program's file goes")
        template = typed.replace('"{}"', "{}").replace("'{}'", "{}")
        anchored = _with_absolute_paths(template) if in_temporary_folder else template
        return Command(anchored, option, seconds, in_temporary_folder, typed)

    @property
    def words(self) -> list[str]:
        return [word.strip("'\"") for word in _WORD.findall(self.template)]

    def within(self, seconds: float) -> Command:
        return replace(self, seconds=min(seconds, self.seconds))

    def run(self, text: str, file_name: str, stdin: str = "") -> CommandResult:
        with tempfile.TemporaryDirectory(prefix=_prefix(os.getpid()), ignore_cleanup_errors=True) as name:
            root = Path(os.path.realpath(name))
            folder = root / "work"
            folder.mkdir()
            (folder / file_name).write_bytes(text.encode("utf-8", "replace"))
            (root / "in").write_bytes(stdin.encode("utf-8", "replace"))
            started = time.monotonic()
            status, ending = self._execute(folder / file_name, root)
            seconds = time.monotonic() - started
            stdout, stderr = (_read(root / stream, folder) for stream in ("out", "err"))
        if status and self._is_missing(status, stderr + stdout):
            raise BranchlineError(
                f"{self.option} cannot run its command: {' '.join((stderr or stdout).split())}"
            )
        return CommandResult(status, ending, stdout, stderr, seconds)

    def _execute(self, file: Path, root: Path) -> tuple[int | None, str]:
        """The streams are files, since a pipe would keep us waiting for any daemon that inherits it."""
        with (
            (root / "in").open("rb") as stdin,
            (root / "out").open("wb") as stdout,
            (root / "err").open("wb") as stderr,
            Child(
                self.template.replace("{}", _quoted(file)),
                shell=True,
                cwd=file.parent if self.in_temporary_folder else None,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
            ) as child,
        ):
            ended = threading.Event()

            def flooded() -> bool:
                return max(os.fstat(each.fileno()).st_size for each in (stdout, stderr)) > MAX_OUTPUT_BYTES

            def guard_the_disk() -> None:
                while not ended.wait(0.1):
                    if flooded():
                        child.kill()

            guard = threading.Thread(target=guard_the_disk, daemon=True)
            guard.start()
            try:
                with child.deadline(self.seconds):
                    status = child.process.wait()
            finally:
                ended.set()
                guard.join()
            if flooded():
                return None, f"more than {MAX_OUTPUT_BYTES >> 20} MiB of output"
            return (
                (None, f"no result in {self.seconds:g} s")
                if child.late
                else (status, f"exit status {status}")
            )

    def _is_missing(self, status: int, said: str) -> bool:
        """Whether the shell complained of one of the command's own words, in whatever human language.

        A program under test may give these statuses too, and `cmd /c` gives a plain 1.
        """
        suspects = self.words if status in (126, 127, 9009) else self.words[:_WINDOWS]
        return any(
            re.search(rf"""(?:^|[\s'"]){re.escape(word)}[:'" ]""", said) and not shutil.which(word)
            for word in suspects
        )


def remove_folders_of(pid: int) -> None:
    """The temporary folders of a worker that was killed in the middle of a command."""
    with suppress(OSError):
        for folder in Path(tempfile.gettempdir()).glob(_prefix(pid) + "*"):
            shutil.rmtree(folder, ignore_errors=True)


def _prefix(pid: int) -> str:
    return f"branchline-command-{pid}-"


def _with_absolute_paths(template: str) -> str:
    """`python3 tool.py {}` still finds `tool.py` from a temporary folder. What it writes stays there."""
    words = _WORD.findall(template)
    written = {os.path.normpath(word) for before, word in pairwise(words) if before in ("-o", ">")}

    def anchored(found: re.Match[str]) -> str:
        word = found[0].strip("'\"")
        before = template[: found.start()].rstrip()
        on_the_path = before[-1:] in ("", ";", "&", "|", "(") and not _WINDOWS
        if os.path.isabs(word) or os.path.normpath(word) in written:
            return found[0]
        if os.path.dirname(word) and word != "./":
            exists = os.path.exists(word)
        else:
            exists = os.path.isfile(word) and not on_the_path
        return _quoted(os.path.abspath(word)) if exists else found[0]

    return _WORD.sub(anchored, template)


def _quoted(path: Path | str) -> str:
    return f'"{path}"' if _WINDOWS else shlex.quote(str(path))


def unify_line_ends(text: str) -> str:
    """A program that prints CRLF itself gives CR CR LF on Windows."""
    return "\n".join([*(line.rstrip("\r") for line in text.split("\n")[:-1]), text.rpartition("\n")[2]])


def _read(file: Path, folder: Path) -> str:
    with file.open("rb") as stream:
        text = stream.read(MAX_OUTPUT_BYTES).decode("utf-8", "replace")
    return unify_line_ends(text).replace(f"{folder}{os.sep}", "").replace(str(folder), ".")
