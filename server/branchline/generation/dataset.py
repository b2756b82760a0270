"""The output folder of a run. Rows are only ever appended, so a killed run loses at most half a line."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, Self, TypedDict

from filelock import FileLock, Timeout

from branchline import sources
from branchline.coverage.datasets import require_pyarrow
from branchline.errors import BranchlineError
from branchline.generation.checking import suffix

FORMAT = 1
PROGRAMS, REJECTED, MANIFEST, REPORT = "programs.jsonl", "rejected.jsonl", "manifest.json", "report.html"
PARQUET, FILES, ANSWERS = "programs.parquet", "programs", "answers"
_ROWS_A_GROUP = 4096


class PathRow(TypedDict):
    rule: str
    context: str
    symbols: str


class Row(TypedDict):
    """No field is ever null or an empty list, so that loaders infer the same schema from any rows."""

    id: str
    format: int
    language: str
    text: str
    snippet: str
    paths: list[PathRow]
    writer: str
    model: str
    fallback: str
    seed: int
    slot: int
    attempt: int
    new_nodes: int


class Output:
    def __init__(self, folder: Path, run: Mapping[str, Any]) -> None:
        """`run` is all that decides the rows. A folder that holds another run's is refused."""
        self.folder, self.run = folder, json.loads(json.dumps(run))
        self._files = ExitStack()
        self._open: dict[str, BinaryIO] = {}

    def __enter__(self) -> Self:
        manifest = self.folder / MANIFEST
        if any(
            (self.folder / name).exists() for name in (PROGRAMS, REJECTED, MANIFEST, REPORT, PARQUET, FILES)
        ):
            self._require_same_run(manifest)
        else:
            self.folder.mkdir(parents=True, exist_ok=True)
            self.write_manifest({})
        try:
            self._files.enter_context(FileLock(self.folder / ".lock", blocking=False))
        except Timeout:
            raise BranchlineError(f"another run is writing to {self.folder}") from None
        self._file(PROGRAMS)
        return self

    def __exit__(self, *_: object) -> None:
        self._files.close()

    def _require_same_run(self, manifest: Path) -> None:
        try:
            stored = json.loads(sources.read_text(manifest))
            version, run = stored["format"], dict(stored["run"])
        except (BranchlineError, ValueError, LookupError, TypeError):
            raise BranchlineError(
                f"{self.folder} holds files that this would overwrite; choose another --out"
            ) from None
        if version != FORMAT:
            raise BranchlineError(
                f"{self.folder} has format {version}; this release continues format {FORMAT}"
            )
        if changed := [key for key, value in self.run.items() if run.get(key) != value]:
            raise BranchlineError(
                f"{self.folder} holds a run with another {', '.join(changed)}; choose another --out"
            )

    def write_manifest(self, results: Mapping[str, Any]) -> None:
        manifest = {"format": FORMAT, "run": self.run, **results}
        sources.write_atomically(self.folder / MANIFEST, (json.dumps(manifest, indent=2) + "\n").encode())

    def rows(self, name: str = PROGRAMS) -> Iterator[Any]:
        path = self.folder / name
        for number, row in sources.json_rows(path) if path.exists() else ():
            if isinstance(row, sources.BadRow):
                raise BranchlineError(f"{path}:{number} is damaged; cut the file there to go on")
            yield row

    def rejected(self) -> set[str]:
        """The ids of the rejects that are kept already."""
        if (self.folder / REJECTED).exists():
            self._file(REJECTED)
        return {row["id"] for row in self.rows(REJECTED)}

    def append(self, row: Mapping[str, Any], name: str = PROGRAMS) -> None:
        file = self._file(name)
        file.write(json.dumps(row, ensure_ascii=False).encode("utf-8", "replace") + b"\n")
        file.flush()

    def _file(self, name: str) -> BinaryIO:
        if name not in self._open:
            self._open[name] = self._files.enter_context((self.folder / name).open("a+b"))
            _drop_half_line(self._open[name])
        return self._open[name]

    def write_files(self) -> None:
        """A file that is there stays: its user may have changed it."""
        (self.folder / FILES).mkdir(exist_ok=True)
        for row in self.rows():
            file = self.folder / FILES / Path(row["id"] + suffix(row["language"])).name
            if not file.exists():
                sources.write_atomically(file, row["text"].encode())

    def write_parquet(self) -> None:
        pyarrow = require_pyarrow()
        rows, draft = self.rows(), self.folder / f".{PARQUET}"
        groups = map(pyarrow.Table.from_pylist, iter(lambda: list(islice(rows, _ROWS_A_GROUP)), []))
        if first := next(groups, None):
            with pyarrow.parquet.ParquetWriter(draft, first.schema) as writer:
                writer.write_table(first)
                for group in groups:
                    writer.write_table(group)
            draft.replace(self.folder / PARQUET)


def _drop_half_line(file: BinaryIO) -> None:
    """A last row with no line end was cut off by a kill, unless it is whole."""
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
        file.flush()
