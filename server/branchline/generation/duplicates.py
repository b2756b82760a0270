"""Telling exact and near duplicates, in constant time a program.

Two programs are duplicates if they have the same summary, so differ only in names, literals and layout,
or if about four fifths of their four-token runs are the same, by one-permutation MinHash.
"""

from __future__ import annotations

import hashlib
import re
import zlib
from array import array
from collections.abc import Iterator, Mapping
from functools import lru_cache
from operator import mul
from typing import NamedTuple

from branchline import cache, languages
from branchline.coverage.reading import Entry, Rows, Source, SourceFile
from branchline.errors import BranchlineError
from branchline.languages.base import Key

_TOKEN = re.compile(rb"\w+|\S")
_BINS = 64
_BAND_BYTES = 16
_BANDS = 8
_EMPTY = 0xFFFFFFFF
_SAME_SHARE = 0.8


class Fingerprint(NamedTuple):
    structure: int
    sketch: bytes


def digest_of(summary: Mapping[Key, int]) -> str:
    return cache.digest(repr(sorted(summary.items())))


@lru_cache(maxsize=50_000)
def _key_hash(key: Key) -> int:
    """The same in every process, which `hash` is not."""
    return int.from_bytes(hashlib.blake2b(repr(key).encode(), digest_size=16).digest())


def fingerprint(text: str, summary: Mapping[Key, int]) -> Fingerprint:
    tokens = _TOKEN.findall(text.lower().encode("utf-8", "replace"))
    runs = map(b" ".join, zip(tokens, tokens[1:], tokens[2:], tokens[3:]))
    least = {value % _BINS: value for value in sorted(map(zlib.crc32, runs), reverse=True)}
    structure = sum(map(mul, map(_key_hash, summary), summary.values()))
    return Fingerprint(structure, array("I", [least.get(place, _EMPTY) for place in range(_BINS)]).tobytes())


def fingerprints_in(job: tuple[Source, Entry, int]) -> list[Fingerprint]:
    """Those of a source's texts. A row is left out if it is longer than a program could resemble."""
    source, entry, longest = job
    if isinstance(source, Rows):  # their entry has only the sum of their summaries
        read = languages.load(source.language).read
        texts = (text for _, text in source.texts if len(text) <= longest)
        return [fingerprint(text, read(text, source.source_format).summary) for text in texts]
    try:
        return [fingerprint(source.text(), entry.summary)] if isinstance(source, SourceFile) else []
    except BranchlineError:
        return []


class DuplicateFilter:
    def __init__(self) -> None:
        self._structures: set[int] = set()
        self._sketches: dict[int, bytes] = {}

    def holds(self, program: Fingerprint) -> bool:
        others = filter(None, map(self._sketches.get, _bands(program.sketch)))
        return program.structure in self._structures or any(_alike(program.sketch, other) for other in others)

    def add(self, program: Fingerprint) -> None:
        self._structures.add(program.structure)
        self._sketches.update(dict.fromkeys(_bands(program.sketch), program.sketch))


def _bands(sketch: bytes) -> Iterator[int]:
    for band in range(_BANDS):
        yield int.from_bytes(sketch[band * _BAND_BYTES : (band + 1) * _BAND_BYTES]) * _BANDS + band


def _alike(first: bytes, second: bytes) -> bool:
    same = [a == b for a, b in zip(array("I", first), array("I", second)) if a != _EMPTY or b != _EMPTY]
    return bool(same) and sum(same) >= _SAME_SHARE * len(same)
