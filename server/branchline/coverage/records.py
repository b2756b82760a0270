"""The rows of a data set, in the file formats that Hugging Face and pandas write."""

from __future__ import annotations

import json
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from gzip import GzipFile
from io import BytesIO
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from branchline import sources
from branchline.errors import BranchlineError, MissingExtraError

_JSON = (".json", ".json.gz")
_JSON_LINES = (".jsonl", ".jsonl.gz", ".ndjson", ".ndjson.gz")
_ARROW = (".parquet", ".pq", ".arrow", ".feather")
_OTHER_FORMATS = (".csv", ".tsv", ".xlsx", ".pkl", ".gz", ".zst", ".bz2", ".xz", ".zip", ".tar")
_MAX_DOCUMENT_BYTES = 512 * 2**20
_ARROW_ROWS_AT_ONCE = 32
_PANDAS_SPLIT = {"columns", "data"}


def has_data_suffix(path: Path) -> bool:
    return path.name.lower().endswith(_JSON + _JSON_LINES + _ARROW)


def is_plain_json(path: Path) -> bool:
    """Whether the suffix is one that much besides data sets has."""
    return path.name.lower().endswith(_JSON)


def starts_as_json(path: Path) -> bool:
    with suppress(OSError), path.open("rb") if path.is_file() else BytesIO() as file:
        return sources.decode(file.read(64)).lstrip().startswith(("{", "["))
    return False


def refuse_other_formats(path: Path) -> None:
    """A table or an archive would otherwise be parsed as source code, and give a wrong figure."""
    if path.suffix.lower() in _OTHER_FORMATS:
        raise BranchlineError(f"{path}: {path.suffix} files are not read; use JSON Lines, JSON or Parquet")


def read(path: Path, wanted: Collection[str]) -> Iterator[tuple[int, Any]]:
    """Each row's number, from 1, and its value. Columns other than the `wanted` may come without values."""
    wanted = {name.lower() for name in wanted}
    if path.suffix.lower() in _ARROW:
        return enumerate(_arrow_rows(path, wanted), 1)
    lines = sources.json_rows(path)
    head = list(islice(lines, 2))
    is_lines = len(head) == 2 and not isinstance(head[0][1], sources.BadRow)
    if head and not is_lines and (rows := _document_rows(path, wanted)) is not None:
        return enumerate(rows, 1)
    return chain(head, lines)


def _document_rows(path: Path, wanted: Collection[str]) -> list[Any] | None:
    """The rows of a file that is one JSON value, or None if it is JSON Lines after all."""
    try:
        with GzipFile(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(2**16)
            start = data.decode(json.detect_encoding(data), "replace").lstrip()
            is_array = start.startswith("[")
            if not (is_array or is_plain_json(path) or len(data) < 2**16):
                return None
            data += b"".join(islice(iter(lambda: file.read(2**20), b""), _MAX_DOCUMENT_BYTES >> 20))
            if file.read(1):
                raise BranchlineError(f"{path} is past the limit for one JSON value; save it as JSON Lines")
    except (OSError, EOFError, zlib.error) as error:
        raise sources.unreadable(path, error) from None
    try:
        text = data.decode(json.detect_encoding(data), "surrogateescape")
        return _rows_of(json.loads(text.rstrip().rstrip("\x1a"), strict=False), wanted)
    except (ValueError, RecursionError) as error:
        if is_array:
            raise BranchlineError(f"{path} is not JSON: {error}") from None
        return None


def _rows_of(document: Any, wanted: Collection[str]) -> list[Any]:
    """An array of rows, any orientation of pandas's `to_json`, or a single row."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    columns = {name: value for name, value in document.items() if name.lower() in wanted}
    with suppress(TypeError):
        if columns and all(isinstance(column, dict) for column in columns.values()):
            labels = dict.fromkeys(chain(*columns.values()))
            return [{name: column.get(label) for name, column in columns.items()} for label in labels]
        if columns and all(isinstance(column, list) for column in columns.values()):
            return [dict(zip(columns, values)) for values in zip_longest(*columns.values())]
        if document.keys() >= _PANDAS_SPLIT:
            return [dict(zip(map(str, document["columns"]), values)) for values in document["data"]]
    if not columns and isinstance(document.get("data"), list):
        return list(document["data"])
    if document and all(isinstance(row, dict) for row in document.values()):
        return list(document.values())
    return [document]


def _arrow_rows(path: Path, wanted: Collection[str]) -> Iterator[dict[str, Any]]:
    """Only the wanted columns become Python values, so the others may be of any type."""
    pyarrow = require_pyarrow()
    try:
        with path.open("rb") as data:
            names, batches = _arrow_batches(pyarrow, data, wanted)
            others = dict.fromkeys(names)
            for batch in batches:
                kept = batch.select([name for name in names if name.lower() in wanted])
                yield from (others | row for row in kept.to_pylist() or [{}] * batch.num_rows)
    except (OSError, ValueError, pyarrow.ArrowException) as error:
        raise sources.unreadable(path, error) from None


def _arrow_batches(pyarrow: Any, data: Any, wanted: Collection[str]) -> tuple[list[str], Iterator[Any]]:
    magic = data.peek(6)
    if magic.startswith(b"ARROW1"):
        file = pyarrow.ipc.open_file(data)
        return file.schema.names, map(file.get_batch, range(file.num_record_batches))
    if magic.startswith(b"\xff\xff\xff\xff"):
        stream = pyarrow.ipc.open_stream(data)
        return stream.schema.names, iter(stream)
    file = pyarrow.parquet.ParquetFile(data)
    names = file.schema_arrow.names
    columns = [name for name in names if name.lower() in wanted]
    return names, file.iter_batches(_ARROW_ROWS_AT_ONCE, columns=columns)


def require_pyarrow() -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        raise MissingExtraError('Parquet needs pyarrow: pip install ".[parquet]"', "parquet") from None
    return pyarrow
