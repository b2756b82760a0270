"""The inputs of `python -m benchmarks`: for each language and size, a workspace and a file to have open."""

import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.measuring import Cost, bare_parse, run
from branchline import languages, sources
from branchline.generation.checking import suffix
from branchline.languages.base import Language
from branchline.settings import SourceFormat


class Size(NamedTuple):
    share: float
    """Of the largest workspace."""
    open_lines: int
    programs: int
    examples: int


SIZES = {
    "small": Size(0.01, 100, 20, 3),
    "usual": Size(0.1, 1000, 200, 5),
    "ten-times": Size(1, 10_000, 2000, 50),
}
MOST_LINES = 1_000_000
GENERATED_PROGRAMS = 2500

_STATEMENT = re.compile(r"\s+(if .*:$|return \S+$|(?i:if .* then\b|call .*;|put .*;))")


def generated_pli(scratch: Path, programs: int) -> Path:
    """Programs by Branchline's own writer, from an empty procedure."""
    seed, out = scratch / "empty.pli", scratch / "generated"
    seed.write_text(" EMPTY: PROC OPTIONS(MAIN);\n END EMPTY;\n")
    run("augment", seed, "--out", out, "--count", programs, "--files")
    return out / "programs"


def statement_lines(text: str) -> list[int]:
    """Lines before which a statement can be typed."""
    return [number for number, line in enumerate(sources.split_lines(text)) if _STATEMENT.match(line)]


class Corpus:
    """The distinct sources of one language under some folders, in a seeded random order."""

    def __init__(self, name: str, folders: Sequence[Path]) -> None:
        self.name = name
        files = sorted(
            path
            for folder in folders
            for path in folder.rglob("*")
            if path.suffix.lower() in (".pli", ".pl1", ".py") and languages.name_for(path.name) == name
        )
        Random(0).shuffle(files)
        distinct = {
            hash(text := sources.read_text(path)): (path, sources.count_lines(text)) for path in files
        }
        self.lines = dict(distinct.values())
        if not any(self.lines.values()):
            raise SystemExit(f"there is no {name} source under {', '.join(map(str, folders))}")

    @cached_property
    def language(self) -> Language:
        return languages.load(self.name)

    def take(self, lines: float) -> Iterator[Path]:
        """Files of so many lines in all, or a few more."""
        for path, length in self.lines.items():
            if lines > 0 and 0 < length < lines + 50:
                lines -= length
                yield path

    def document(self, lines: int) -> str:
        """The longest faultless file of at most so many lines. If it is far too short, more are joined on."""
        texts, left = [], lines
        for path in sorted(self.lines, key=self.lines.__getitem__, reverse=True):
            if left > lines / 5 and self.lines[path] <= left:
                text = sources.read_text(path)
                is_code = len(statement_lines(text)) > self.lines[path] / 50
                if is_code and not self.language.read("".join([*texts[:1], text]), SourceFormat()).errors:
                    texts.append(text.rstrip("\x1a\r\n") + "\n")
                    left -= self.lines[path]
        if not texts:
            raise SystemExit(f"no faultless {self.name} file of at most {lines} lines was found to open")
        return "".join(texts)


@dataclass
class Case:
    """One language at one size."""

    corpus: Corpus
    python: Corpus
    """What the limits are measured on."""
    size: Size
    scratch: Path
    once: bool
    """Whether to take one sample where many are usual."""

    @property
    def cache(self) -> Path:
        return self.scratch / "cache"

    @cached_property
    def _originals(self) -> list[Path]:
        return list(self.corpus.take(self.size.share * min(sum(self.corpus.lines.values()), MOST_LINES)))

    @cached_property
    def lines(self) -> int:
        return sum(self.corpus.lines[path] for path in self._originals)

    @cached_property
    def workspace(self) -> Path:
        """Twenty files to a folder, with their own dates: the cache trusts no file that has just changed."""
        for number, path in enumerate(self._originals):
            copy = self.scratch / "workspace" / f"d{number // 20}" / f"f{number}{suffix(self.corpus.name)}"
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, copy)
        return self.scratch / "workspace"

    @cached_property
    def document(self) -> str:
        return self.corpus.document(self.size.open_lines)

    @cached_property
    def parsing(self) -> float:
        return bare_parse(self.python.take(self.lines))

    @cached_property
    def cold(self) -> Cost:
        return run("coverage", self.workspace, "--format", "json", cache=self.cache)

    @cached_property
    def warm(self) -> Cost:
        assert self.cold.output
        return run("coverage", self.workspace, "--format", "json", cache=self.cache)
