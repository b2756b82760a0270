"""The output folder of a run. Rows are only ever appended, so a killed run loses at most half a line."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO, Self

from filelock import FileLock, Timeout

from branchline import sources
from branchline.errors import BranchlineError

FORMAT = 1
MANIFEST = "manifest.json"


class OtherRunError(BranchlineError):
    """The folder holds another run, or files that are not ours."""


class RunFolder:
    """It is locked while it is open, and its manifest says which run it holds."""

    rows_file: str
    other_files: Sequence[str]
    """What else a run may write, and so must not find there unless it wrote it."""

    def __init__(self, folder: Path, run: Mapping[str, Any]) -> None:
        """`run` is all that decides the rows."""
        self.folder = folder
        self.manifest: dict[str, Any] = {"format": FORMAT, "run": json.loads(json.dumps(run))}
        self._files = ExitStack()
        self._open: dict[str, BinaryIO] = {}

    def __enter__(self) -> Self:
        stored = self._stored_manifest()
        self.folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as unless_refused:
            unless_refused.push(self)
            try:
                self._files.enter_context(FileLock(self.folder / ".lock", blocking=False))
            except Timeout:
                raise BranchlineError(f"another run is writing to {self.folder}") from None
            if stored and next(self.rows(), None) is not None:
                self.take_over(stored)
            else:  # nothing is lost, so a mistyped option can be mended
                self.start(stored)
            self._file(self.rows_file)
            unless_refused.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._files.close()

    def _stored_manifest(self) -> dict[str, Any] | None:
        if not any((self.folder / name).exists() for name in (MANIFEST, self.rows_file, *self.other_files)):
            return None
        try:
            stored: dict[str, Any] = json.loads(sources.read_text(self.folder / MANIFEST))
            version, same_command = stored["format"], dict(stored["run"]).get("command")
        except (BranchlineError, ValueError, LookupError, TypeError):
            raise OtherRunError(
                f"{self.folder} holds files that this would overwrite; choose another --out"
            ) from None
        if version != FORMAT:
            raise OtherRunError(f"{self.folder} has format {version}; this release continues format {FORMAT}")
        if same_command != self.manifest["run"].get("command"):
            raise OtherRunError(f"{self.folder} holds another command's output; choose another --out")
        return stored

    def start(self, stored: dict[str, Any] | None) -> None:
        """Begin in a folder that has no rows. `stored` is the manifest of a run that wrote none."""
        if stored and stored["run"] != self.manifest["run"]:
            for name in self.other_files:
                if name.endswith(".jsonl"):
                    (self.folder / name).unlink(missing_ok=True)
        self.write_manifest({})

    def take_over(self, stored: dict[str, Any]) -> None:
        """Go on from a run that left rows, or refuse to."""
        self.require_same(stored["run"])

    def require_same(self, run: Mapping[str, Any]) -> None:
        if changed := [key for key, value in self.manifest["run"].items() if run.get(key) != value]:
            raise OtherRunError(
                f"{self.folder} holds a run with another {', '.join(changed)}; choose another --out"
            )

    def write_manifest(self, results: Mapping[str, Any]) -> None:
        text = json.dumps(self.manifest | dict(results), indent=2) + "\n"
        sources.write_atomically(self.folder / MANIFEST, text.encode())

    def rows(self, name: str | None = None) -> Iterator[Any]:
        path = self.folder / (name or self.rows_file)
        if path.exists():
            if path.name not in self._open:
                _drop_half_line(path)
            for number, row in sources.json_rows(path):
                if isinstance(row, sources.BadRow):
                    raise BranchlineError(f"{path}:{number} is damaged; cut the file there to go on")
                yield row

    def append(self, row: Mapping[str, Any], name: str | None = None) -> None:
        file = self._file(name or self.rows_file)
        file.write(json.dumps(row, ensure_ascii=False).encode("utf-8", "replace") + b"\n")
        file.flush()

    def _file(self, name: str) -> BinaryIO:
        if name not in self._open:
            _drop_half_line(self.folder / name)
            self._open[name] = self._files.enter_context((self.folder / name).open("ab"))
        return self._open[name]


def _drop_half_line(path: Path) -> None:
    """A last row with no line end was cut off by a kill, unless it is whole."""
    with path.open("a+b") as file:
        file.seek(0)
        start, last = 0, b""
        for line in file:
            start, last = start + len(last), line
        if last and not last.endswith(b"\n"):
            try:
                json.loads(last)
                file.write(b"\n")
            except ValueError:
                file.truncate(start)
