"""A Python file on disk, read so that writing it back changes no byte that was not edited."""

import codecs
import io
import os
import tokenize
from dataclasses import dataclass
from pathlib import Path

from branchline import sources
from branchline.errors import BranchlineError

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


@dataclass(frozen=True)
class EditableFile:
    path: Path
    data: bytes
    mark: bytes
    encoding: str

    @classmethod
    def read(cls, path: Path) -> "EditableFile":
        data = sources.read_bytes(path)
        mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
        try:
            declaration = io.BytesIO(
                b"\n".join(data[:2000].decode("ascii", "ignore").encode().splitlines()[:2])
            )
            return cls(
                path, data, mark, _MARKS.get(mark) or tokenize.detect_encoding(declaration.readline)[0]
            )
        except SyntaxError as error:
            raise BranchlineError(f"{path}: {error.msg}") from None

    @property
    def identity(self) -> tuple[int, int]:
        """The same for every name of one file."""
        status = self.path.stat()
        return status.st_dev, status.st_ino

    @property
    def text(self) -> str:
        try:
            return sources.decode(self.data, self.encoding)
        except UnicodeError as error:
            raise sources.unreadable(self.path, error) from None

    def replace_text(self, text: str) -> None:
        if self._encoded(self.text) != self.data:
            raise BranchlineError(
                f"{self.path} cannot be written back in {self.encoding} without other changes"
            )
        if sources.read_bytes(self.path) != self.data:
            raise BranchlineError(f"{self.path} changed in the meantime, so nothing was written")
        if not os.access(self.path, os.W_OK):
            raise BranchlineError(f"{self.path} is read-only")
        try:
            sources.write_atomically(self.path, self._encoded(text))
        except OSError as error:
            raise BranchlineError(f"cannot write {self.path}: {error.strerror}") from None

    def _encoded(self, text: str) -> bytes:
        try:
            return self.mark + text.encode(self.encoding, "surrogateescape")
        except UnicodeError:
            raise BranchlineError(
                f"{self.path}: its encoding, {self.encoding}, cannot hold the new text"
            ) from None
