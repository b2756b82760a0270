"""Bytes to text, text to lines and rows, and text back to a file."""

from __future__ import annotations

import codecs
import json
import os
import re
import stat
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from gzip import GzipFile
from io import BufferedReader, FileIO, TextIOWrapper
from pathlib import Path
from typing import Any, NamedTuple

from branchline.errors import BranchlineError

MAX_FILE_BYTES = 16 * 2**20
TOO_LARGE = f"past the limit of {MAX_FILE_BYTES >> 20} MiB"

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class BadRow(NamedTuple):
    reason: str
    """It completes "this row"."""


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
        raise unreadable(path, error) from None


def read_text(path: Path, encoding: str | None = None) -> str:
    """The file's text with its own line ends."""
    try:
        return decode(read_bytes(path), encoding)
    except UnicodeError as error:
        raise unreadable(path, error) from None


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, a form feed or U+2028 ends none."""
    return _LINE.findall(text)


def stream_lines(file: BufferedReader | GzipFile, errors: str = "surrogateescape") -> Iterator[str]:
    """The lines of a JSON Lines file of any size. One past the size limit comes cut off, just past it."""
    text = TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4]), errors)
    try:
        while line := text.readline(MAX_FILE_BYTES + 2):
            yield line
            while line and not line.endswith("\n"):
                line = text.readline(2**20)
    finally:
        if not file.closed:
            text.detach()


def json_rows(path: Path, errors: str = "surrogateescape") -> Iterator[tuple[int, Any]]:
    """Each line's number and value, from a plain or gzipped file. A bad line's value is a `BadRow`."""
    try:
        with GzipFile(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            for number, line in enumerate(stream_lines(file, errors), 1):
                if len(line) - line.endswith("\n") > MAX_FILE_BYTES:
                    yield number, BadRow(f"is {TOO_LARGE}")
                # Joined files have a byte order mark at each seam, and DOS ends a file with Ctrl-Z.
                elif line := line.strip().strip("\ufeff\x1a"):
                    try:
                        yield number, json.loads(line, strict=False)
                    except (ValueError, RecursionError) as error:
                        yield number, BadRow(f"is not JSON ({getattr(error, 'msg', 'too deep or too long')})")
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise unreadable(path, error) from None


def unreadable(path: Path, error: Exception) -> BranchlineError:
    return BranchlineError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}")


def count_lines(text: str) -> int:
    ends = text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)
    return ends + (text[-1:] not in ("", "\r", "\n"))


def line_end(text: str) -> str:
    """The line end that `text` starts with using; LF if it has none."""
    found = re.search(r"\r\n?|\n", text)
    return found[0] if found else "\n"


def real(path: Path | str) -> Path:
    """`Path.resolve`, which before Python 3.13 raises on a loop of links."""
    return Path(os.path.realpath(path))


def refuse_to_overwrite(output: Path, inputs: Iterable[Path | str]) -> None:
    """Raise if `output` is one of the files that a command reads, under whatever name or link."""
    try:
        written = os.stat(output)
    except OSError:
        return
    for path in inputs if stat.S_ISREG(written.st_mode) else ():
        with suppress(OSError):
            if os.path.samestat(written, os.stat(path)):
                raise BranchlineError(f"{output} is read by this command; choose another file to write")


def write_atomically(path: Path, data: bytes) -> None:
    """Give a file new content and change nothing else: not its owner, permissions, attributes or links.

    A new file takes the place of the old one if it can be made its equal. Otherwise the old one is written
    over. Either way a full disk leaves the old content.
    """
    target = real(path)
    with _draft(path, target) as draft:
        if not target.exists():
            draft.write_bytes(data)
            draft.replace(target)
            return
        with target.open("r+b", buffering=0) as old:
            if not _make_equal(draft, target):
                _write_in_place(old, data)
                return
        with draft.open("r+b") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # a network share may tell of a full disk only now
        draft.replace(target)


def replace_file(path: Path, data: bytes) -> None:
    """For a file of our own that other processes may be reading: they see the old one or the new one."""
    with _draft(path, path) as draft:
        draft.write_bytes(data)
        draft.replace(path)


@contextmanager
def _draft(path: Path, target: Path) -> Iterator[Path]:
    """A free name beside `target`, which is free again afterwards. Errors name `path` instead of it."""
    draft = target.parent / f".branchline-{os.urandom(8).hex()}"
    try:
        yield draft
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _make_equal(draft: Path, original: Path) -> bool:
    """Create `draft` with the original's owner, permissions and attributes. Only Linux can list them all."""
    status = original.stat()
    if sys.platform != "linux" or status.st_nlink > 1:
        return False
    try:
        draft.touch(0o600, exist_ok=False)
        os.chown(draft, status.st_uid, status.st_gid)
        for name in os.listxattr(draft):
            os.removexattr(draft, name)
        for name in os.listxattr(original):
            os.setxattr(draft, name, os.getxattr(original, name))
        draft.chmod(stat.S_IMODE(status.st_mode))
    except OSError:
        return False
    return True


def _write_in_place(file: FileIO, data: bytes) -> None:
    def write(content: bytes) -> None:
        file.seek(0)
        rest = memoryview(content)
        while rest:
            rest = rest[file.write(rest) :]
        file.truncate()
        os.fsync(file.fileno())

    before = file.readall()
    try:
        write(data)
    except BaseException:
        write(before)  # this needs no more room than the file already had
        raise
