"""Bytes to text, text to lines, and text back to a file."""

from __future__ import annotations

import codecs
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedIOBase
from pathlib import Path

from branchline.errors import BranchlineError

MAX_FILE_BYTES = 16 * 2**20
TOO_LARGE = f"past the limit of {MAX_FILE_BYTES >> 20} MiB a file"

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def codec(name: str) -> codecs.CodecInfo:
    import ebcdic  # noqa: F401 - importing it registers the host code pages that Python lacks, such as cp1047

    try:
        b"a".decode(name, "replace")
    except LookupError:
        raise BranchlineError(f"there is no encoding {name!r}; try utf-8, cp1252 or cp1047") from None
    return codecs.lookup(name)


def decode(data: bytes, encoding: str | None = None) -> str:
    """A byte order mark wins. A byte that is not valid stays one character, so columns hold."""
    import webencodings  # late, as are the others: training runs without them

    fallback = webencodings.Encoding(encoding, codec(encoding)) if encoding else webencodings.UTF8
    text: str = webencodings.decode(data, fallback, "surrogateescape")[0]
    return text


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
                raise BranchlineError(f"{path} is {TOO_LARGE}")
            return file.read()
    except OSError as error:
        raise BranchlineError(f"cannot read {path}: {error.strerror}") from None


def read_text(path: Path, encoding: str | None = None) -> str:
    """The file's text with its own line ends."""
    try:
        return decode(read_bytes(path), encoding)
    except UnicodeError as error:
        raise BranchlineError(f"cannot read {path}: {error}") from None


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, a form feed or U+2028 ends none."""
    return _LINE.findall(text)


def stream_lines(file: BufferedIOBase) -> Iterator[str]:
    """The lines of a file of any size, decoded as by `decode`."""
    import webencodings

    chunks, _ = webencodings.iter_decode(iter(lambda: file.read(2**20), b""), "utf-8", "surrogateescape")
    rest = ""
    for chunk in chunks:
        *lines, rest = split_lines(rest + chunk)
        yield from lines
    yield rest


def count_lines(text: str) -> int:
    ends = text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)
    return ends + (text[-1:] not in ("", "\r", "\n"))


def line_end(text: str) -> str:
    """The line end that `text` starts with using; LF if it has none."""
    found = re.search(r"\r\n?|\n", text)
    return found[0] if found else "\n"


def write_atomically(path: Path, data: bytes) -> None:
    """Leave either the old file or the whole new one, with the old one's permissions and links to it."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        draft.write_bytes(data)
        with suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
