"""The data set that `augment` writes: its rows, and its folder."""

from __future__ import annotations

from itertools import chain, islice
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from branchline import __version__, sources
from branchline.coverage.records import require_pyarrow
from branchline.generation.checking import suffix
from branchline.generation.folders import FORMAT, MANIFEST, OtherRunError, RunFolder
from branchline.generation.toolchain import ProgramCase

__all__ = ["FORMAT", "MANIFEST", "OtherRunError"]

PROGRAMS, REJECTED, REPORT = "programs.jsonl", "rejected.jsonl", "report.html"
PARQUET, FILES, ANSWERS = "programs.parquet", "programs", "answers"
GENERATOR = f"{__version__}/2"
"""Changes whenever the same input and options may give other summaries, plans or programs."""
_FORMER_DEFAULT_LINES = [10, 60]
_ROWS_A_GROUP = 4096


class PathRow(TypedDict):
    rule: str
    context: str
    symbols: str


class ProgramRow(TypedDict):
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
    cases: NotRequired[list[ProgramCase]]
    """In every row of a set that was written with `--run-with`."""


class DataSetFolder(RunFolder):
    rows_file = PROGRAMS
    other_files = (REJECTED, REPORT, PARQUET, FILES)

    @property
    def first_slot(self) -> int:
        """The slots before this one belong to an earlier generator."""
        return int(self.manifest["first_slot"])

    def start(self, stored: dict[str, Any] | None) -> None:
        self.manifest |= {"generator": GENERATOR, "first_slot": 0}
        super().start(stored and (stored if stored.get("generator") == GENERATOR else {"run": None}))

    def take_over(self, stored: dict[str, Any]) -> None:
        if stored.get("generator") == GENERATOR:
            self.require_same(stored["run"])
            self.manifest |= {"generator": GENERATOR, "first_slot": stored["first_slot"]}
            return
        # Another release counts the same code differently, so of the input only its languages are compared.
        theirs, ours = dict(stored["run"]), self.manifest["run"]
        for key in ("input", "against"):
            if theirs.get(key) and ours[key] and set(theirs[key]) <= set(ours[key]):
                theirs[key] = ours[key]
        if "generator" not in stored and theirs.get("lines") == _FORMER_DEFAULT_LINES and not ours["lines"]:
            theirs["lines"] = None
        self.require_same({"language_dialect": ours["language_dialect"], **theirs})
        last = max(row["slot"] for row in chain(self.rows(), self.rows(REJECTED)))
        self.manifest |= {"generator": GENERATOR, "first_slot": last + 1}
        self.write_manifest({})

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
