"""Data sets as input: JSON Lines, plain or gzipped, and Parquet."""

from __future__ import annotations

import gzip
import json
import zlib
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from branchline import languages, sources
from branchline.coverage.reading import FileError, Rows
from branchline.errors import BranchlineError
from branchline.settings import Dialect

SUFFIXES = (".jsonl", ".jsonl.gz", ".ndjson", ".parquet")
_ROWS_AT_ONCE = 256
_ALIASES = {
    "pli": "pli",
    "pl/i": "pli",
    "pl1": "pli",
    "pl/1": "pli",
    "python": "python",
    "python3": "python",
    "py": "python",
}


def is_data_set(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES) and not path.is_dir()


def read_rows(path: Path, field: str, language: str | None, dialect: Dialect) -> Iterator[Rows]:
    """A row is in the language that it names, else in `language`, else in the one that fits best."""
    records = _records(path)
    first = list(islice(records, _ROWS_AT_ONCE))
    samples = [text for _, record in first if isinstance(text := _value(record, field), str)]
    if not samples:
        keys = ", ".join(next((record for _, record in first if isinstance(record, dict)), {})) or "none"
        raise BranchlineError(
            f"{path} has no text in a field {field!r}; name one with --field (it has: {keys})"
        )
    default = language
    batches = chain([first], iter(lambda: list(islice(records, _ROWS_AT_ONCE)), []))
    for number, batch in enumerate(batches):
        texts: dict[str, list[tuple[str, str]]] = {}
        errors = []
        for row, record in batch:
            text, named = _value(record, field), _value(record, "language")
            if not isinstance(text, str):
                cause = f"has no text in {field!r}" if isinstance(record, dict) else "is not a JSON object"
                errors.append(FileError(str(path), row, f"this row {cause}"))
            elif len(text) > sources.MAX_FILE_BYTES:
                errors.append(FileError(str(path), row, f"this row is {sources.TOO_LARGE}"))
            elif named and language in (None, *languages.SUFFIXES):
                name = _ALIASES.get(str(named).strip().lower())
                if name and language in (None, name):
                    texts.setdefault(name, []).append((f"{path}:{row}", text.removeprefix("\ufeff")))
            else:
                default = default or _fittest(samples[:8], dialect)
                texts.setdefault(default, []).append((f"{path}:{row}", text.removeprefix("\ufeff")))
        if errors and not texts:
            texts[default or _fittest(samples[:8], dialect)] = []
        for name, rows in texts.items():
            yield Rows(f"{path}#{number}#{name}", name, dialect, rows, tuple(errors))
            errors.clear()


def _value(record: Any, field: str) -> Any:
    if not isinstance(record, dict):
        return None
    return record.get(field, next((v for key, v in record.items() if key.lower() == field.lower()), None))


def _fittest(samples: list[str], dialect: Dialect) -> str:
    def failure_rate(name: str) -> float:
        readings = [languages.load(name).read(text, dialect) for text in samples]
        errors = sum(len(reading.errors) for reading in readings)
        return (errors + 1) / (sum(reading.statements for reading in readings) + 1)

    return min(languages.SUFFIXES, key=failure_rate)


def _records(path: Path) -> Iterator[tuple[int, Any]]:
    """Each row's number, from 1, and its value; None where it cannot be parsed."""
    try:
        yield from _parquet(path) if path.suffix.lower() == ".parquet" else _json_lines(path)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise BranchlineError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def _json_lines(path: Path) -> Iterator[tuple[int, Any]]:
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        for number, line in enumerate(sources.stream_lines(file), 1):
            if line.strip():
                try:
                    yield number, json.loads(line, strict=False)
                except (ValueError, RecursionError):
                    yield number, None


def _parquet(path: Path) -> Iterator[tuple[int, Any]]:
    with require_pyarrow().parquet.ParquetFile(path) as file:
        batches = file.iter_batches(_ROWS_AT_ONCE)
        yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)


def require_pyarrow() -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        raise BranchlineError('Parquet needs pyarrow: pip install ".[parquet]"') from None
    return pyarrow
