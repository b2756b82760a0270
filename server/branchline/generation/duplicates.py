"""Telling exact and near duplicates, in constant time a program.

Two programs are duplicates if they have the same summary, so differ only in names, literals and layout,
or if about four fifths of their four-token runs are the same, by one-permutation MinHash.
"""

from __future__ import annotations

import re
import zlib
from array import array
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from branchline import cache, languages
from branchline.coverage.reading import Entry, Rows, Source
from branchline.errors import BranchlineError
from branchline.languages.base import Key

_TOKEN = re.compile(rb"\w+|\S")
_BINS = 64
_BAND_BYTES = 16
_BANDS = 8
_EMPTY = 0xFFFFFFFF
_SAME_SHARE = 0.8


class Marks(NamedTuple):
    structure: str
    sketch: bytes


def digest_of(summary: Mapping[Key, int]) -> str:
    return cache.digest(repr(sorted(summary.items())))


def marks_of(text: str, summary: Mapping[Key, int]) -> Marks:
    tokens = _TOKEN.findall(text.lower().encode("utf-8", "replace"))
    runs = map(b" ".join, zip(tokens, tokens[1:], tokens[2:], tokens[3:]))
    least = {value % _BINS: value for value in sorted(map(zlib.crc32, runs), reverse=True)}
    return Marks(
        digest_of(summary), array("I", [least.get(place, _EMPTY) for place in range(_BINS)]).tobytes()
    )


def marks_in(job: tuple[Source, Entry, int]) -> list[Marks]:
    """The marks of a source's texts. A row is left out if it is longer than a program could resemble."""
    source, entry, longest = job
    if isinstance(source, Rows):  # their entry has only the sum of their summaries
        read = languages.load(source.language).read
        texts = (text for _, text in source.texts if len(text) <= longest)
        return [marks_of(text, read(text, source.source_format).summary) for text in texts]
    try:
        return [marks_of(source.text(), entry.summary)]
    except BranchlineError:
        return []


class Seen:
    def __init__(self) -> None:
        self._structures: set[str] = set()
        self._sketches: dict[int, bytes] = {}

    def holds(self, marks: Marks) -> bool:
        others = filter(None, map(self._sketches.get, _bands(marks.sketch)))
        return marks.structure in self._structures or any(_alike(marks.sketch, other) for other in others)

    def add(self, marks: Marks) -> None:
        self._structures.add(marks.structure)
        self._sketches.update(dict.fromkeys(_bands(marks.sketch), marks.sketch))


def _bands(sketch: bytes) -> Iterator[int]:
    for band in range(_BANDS):
        yield int.from_bytes(sketch[band * _BAND_BYTES : (band + 1) * _BAND_BYTES]) * _BANDS + band


def _alike(first: bytes, second: bytes) -> bool:
    same = [a == b for a, b in zip(array("I", first), array("I", second)) if a != _EMPTY or b != _EMPTY]
    return bool(same) and sum(same) >= _SAME_SHARE * len(same)
