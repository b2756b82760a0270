"""Data sets as input: the text and the language of each row."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from branchline import languages, sources
from branchline.coverage import records
from branchline.coverage.reading import FileError, Rows
from branchline.errors import BranchlineError
from branchline.settings import SourceFormat, language_named
from branchline.sources import BadRow

_LANGUAGE_FIELD = "language"
_ROWS_AT_ONCE = 256
_CHARACTERS_AT_ONCE = 2_000_000
_KEYS_SHOWN = 20
_LABELS_SHOWN = 12
_SAMPLES, _SAMPLE_CHARACTERS = 8, 20_000
_NO_PROGRAMMING_LANGUAGE = re.compile(
    r"(?:ar|da|de|en|eng|es|fi|fr|it|ja|ko|nb|nl|no|pt|ru|sv|tr|zh)(?:[-_]\w+)?"
    r"|english|unknown|none|null|nan|n/a|code|",
    re.IGNORECASE,
)
"""Many data sets keep the language of their comments in the field `language`."""


class _Row(NamedTuple):
    number: int
    text: str = ""
    label: str = ""
    """What the row says that its language is."""
    error: str = ""
    has_field: bool = True


def holds_text(path: Path, field: str) -> bool:
    """Whether a file starts as a data set with this field does."""
    try:
        return any(row.has_field for row in next(_batches(path, field), []))
    except BranchlineError:
        return False


def read_rows(
    path: Path,
    field: str,
    language: str | None,
    source_format: SourceFormat,
    skipped: Counter[str] | None = None,
) -> Iterator[Rows]:
    """A row is in the language that it names, else in `language`, else in the one that fits best.

    Rows in another language are counted in `skipped`.
    """
    skipped = Counter() if skipped is None else skipped
    batches = _batches(path, field)
    opening = _up_to_a_text(path, batches)
    samples = [row.text[:_SAMPLE_CHARACTERS] for row in opening[-1] if not row.error][:_SAMPLES]
    default = cache(lambda: language or _fittest(samples, source_format))
    errors: list[FileError] = []
    name = None
    for number, batch in enumerate(chain(opening, batches)):
        texts: dict[str, list[tuple[str, str]]] = {}
        for row in batch:
            if row.error:
                errors.append(FileError(str(path), row.number, f"this row {row.error}"))
                continue
            named = _language_of(row.label) if language in (None, *languages.SUFFIXES) else ""
            if named is not None and (not named or language in (None, named)):
                texts.setdefault(named or default(), []).append((f"{path}:{row.number}", row.text))
            else:
                skipped[_skip_reason(row.label, skipped)] += 1
        for name, rows in texts.items():
            yield Rows(f"{path}#{number}#{name}", name, source_format, rows, tuple(errors))
            errors.clear()
    if errors:
        yield Rows(f"{path}#errors", name or default(), source_format, [], tuple(errors))


@lru_cache(maxsize=256)
def _language_of(label: str) -> str | None:
    """Empty if the label names no programming language, and None if it names one that we do not read."""
    return "" if _NO_PROGRAMMING_LANGUAGE.fullmatch(label) else language_named(label)


def _skip_reason(label: str, skipped: Counter[str]) -> str:
    reason = f"rows whose language is {label[:30]!r}"
    return reason if reason in skipped or len(skipped) < _LABELS_SHOWN else "rows in yet other languages"


def _up_to_a_text(path: Path, batches: Iterator[list[_Row]]) -> list[list[_Row]]:
    """The batches up to the first that holds a text. A data set with none is an error."""
    opening = []
    for batch in batches:
        opening.append(batch)
        if not all(row.error for row in batch):
            return opening
        if not any(row.has_field for row in opening[0]):
            break
    if not opening:
        raise BranchlineError(f"{path} holds no row")
    raise BranchlineError(f"{path}:{opening[0][0].number}: this row {opening[0][0].error}")


def _fittest(samples: list[str], source_format: SourceFormat) -> str:
    def failure_rate(name: str) -> float:
        results = [languages.load(name).read(text, source_format) for text in samples]
        errors = sum(len(result.errors) for result in results)
        return (errors + 1) / (sum(result.statements for result in results) + 1)

    return min(languages.SUFFIXES, key=failure_rate)


def _batches(path: Path, field: str) -> Iterator[list[_Row]]:
    """Bounded in size too, so that memory does not grow with the data set."""
    batch: list[_Row] = []
    size = 0
    for number, record in records.read(path, (field, _LANGUAGE_FIELD)):
        batch.append(row := _row(number, record, field))
        size += len(row.text)
        if len(batch) == _ROWS_AT_ONCE or size >= _CHARACTERS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _row(number: int, record: Any, field: str) -> _Row:
    if not isinstance(record, dict):
        error = record.reason if isinstance(record, BadRow) else "is not a JSON object"
        return _Row(number, error=error, has_field=False)
    column = _column(record, field)
    if column is None:
        keys = ", ".join(islice(record, _KEYS_SHOWN)) or "none"
        error = f"has no text in {field!r}; name the field with --field (it has: {keys})"
        return _Row(number, error=error, has_field=False)
    text = sources.decode(record[column]) if isinstance(record[column], bytes) else record[column]
    if not isinstance(text, str):
        return _Row(number, error=f"has no text in {field!r}")
    if len(text) > sources.MAX_FILE_BYTES:
        return _Row(number, error=f"is {sources.TOO_LARGE}")
    label = record.get(_column(record, _LANGUAGE_FIELD))
    return _Row(number, text.removeprefix("\ufeff"), label.strip() if isinstance(label, str) else "")


def _column(record: dict[str, Any], field: str) -> str | None:
    return field if field in record else next((key for key in record if key.lower() == field.lower()), None)
