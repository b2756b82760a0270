"""Data sets as input: JSON Lines, plain or gzipped, and Parquet."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from branchline import languages, sources
from branchline.coverage.reading import FileError, Rows
from branchline.errors import BranchlineError
from branchline.settings import SourceFormat, language_named
from branchline.sources import BadRow

SUFFIXES = (".jsonl", ".jsonl.gz", ".ndjson", ".parquet")
_ROWS_AT_ONCE = 256
_CHARACTERS_AT_ONCE = 2_000_000
_PARQUET_ROWS_AT_ONCE = 32
_KEYS_SHOWN = 20
_SAMPLES, _SAMPLE_CHARACTERS = 8, 20_000


class _Row(NamedTuple):
    number: int
    text: str = ""
    language: str = ""
    fault: str = ""


def is_data_set(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES) and not path.is_dir()


def read_rows(path: Path, field: str, language: str | None, source_format: SourceFormat) -> Iterator[Rows]:
    """A row is in the language that it names, else in `language`, else in the one that fits best."""
    batches = _batches(path, field)
    first = next(batches, [])
    samples = [row.text[:_SAMPLE_CHARACTERS] for row in first if not row.fault][:_SAMPLES]
    if not samples:
        raise BranchlineError(
            f"{path}:{first[0].number}: this row {first[0].fault}" if first else f"{path} holds no row"
        )
    default = cache(lambda: language or _fittest(samples, source_format))
    for number, batch in enumerate(chain([first], batches)):
        texts: dict[str, list[tuple[str, str]]] = {}
        errors = []
        for row in batch:
            if row.fault:
                errors.append(FileError(str(path), row.number, f"this row {row.fault}"))
                continue
            named = row.language and language in (None, *languages.SUFFIXES)
            name = language_named(row.language) if named else default()
            if name and language in (None, name):
                texts.setdefault(name, []).append((f"{path}:{row.number}", row.text))
        if errors and not texts:
            texts[default()] = []
        for name, rows in texts.items():
            yield Rows(f"{path}#{number}#{name}", name, source_format, rows, tuple(errors))
            errors.clear()


def _fittest(samples: list[str], source_format: SourceFormat) -> str:
    def failure_rate(name: str) -> float:
        readings = [languages.load(name).read(text, source_format) for text in samples]
        errors = sum(len(reading.errors) for reading in readings)
        return (errors + 1) / (sum(reading.statements for reading in readings) + 1)

    return min(languages.SUFFIXES, key=failure_rate)


def _batches(path: Path, field: str) -> Iterator[list[_Row]]:
    """Bounded in size too, so that memory does not grow with the data set."""
    batch: list[_Row] = []
    size = 0
    for number, record in _parquet(path) if path.suffix.lower() == ".parquet" else sources.json_rows(path):
        batch.append(row := _row(number, record, field))
        size += len(row.text)
        if len(batch) == _ROWS_AT_ONCE or size >= _CHARACTERS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _row(number: int, record: Any, field: str) -> _Row:
    if not isinstance(record, dict):
        return _Row(number, fault=record.fault if isinstance(record, BadRow) else "is not a JSON object")
    text = _value(record, field)
    if not isinstance(text, str):
        keys = ", ".join(islice(record, _KEYS_SHOWN)) or "none"
        return _Row(number, fault=f"has no text in {field!r}; name the field with --field (it has: {keys})")
    if len(text) > sources.MAX_FILE_BYTES:
        return _Row(number, fault=f"is {sources.TOO_LARGE}")
    return _Row(number, text.removeprefix("\ufeff"), str(_value(record, "language") or ""))


def _value(record: dict[str, Any], field: str) -> Any:
    return record.get(field, next((v for key, v in record.items() if key.lower() == field.lower()), None))


def _parquet(path: Path) -> Iterator[tuple[int, Any]]:
    try:
        with path.open("rb") as data, require_pyarrow().parquet.ParquetFile(data) as file:
            batches = file.iter_batches(_PARQUET_ROWS_AT_ONCE)
            yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)
    except (OSError, ValueError) as error:
        raise sources.unreadable(path, error) from None


def require_pyarrow() -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        raise BranchlineError('Parquet needs pyarrow: pip install ".[parquet]"') from None
    return pyarrow
