"""Values as bytes, for a worker that is not trusted. Only the listed types can be decoded."""

import enum
import io
import pickle
from importlib import import_module
from typing import Any

from branchline.execution import records

_DATA = {
    "builtins": "complex dict range tuple",
    "collections": "deque",
    "datetime": "date datetime time timedelta timezone",
    "decimal": "Decimal",
    "fractions": "Fraction",
    "pathlib": "PurePosixPath PureWindowsPath",
    "zoneinfo": "ZoneInfo",
    records.__name__: "build define",
}


def _is_listed(module: str, name: str) -> bool:
    return name in _DATA.get(module.removesuffix("._local"), "").split()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Pickle asks this about anything but the basic built-in types."""
        kind = type(value)
        if kind in records.DESCRIPTIONS:
            state = value.name if isinstance(value, enum.Enum) else records.fields_of(value)
            return records.build, (kind, state)
        if isinstance(value, type) and value in records.DESCRIPTIONS:
            return records.define, records.DESCRIPTIONS[value]
        named = value if isinstance(value, type) or value in (records.build, records.define) else kind
        if _is_listed(named.__module__, named.__name__):
            return (kind, (value.key,)) if kind.__name__ == "ZoneInfo" else NotImplemented
        if isinstance(value, dict):
            return dict, (list(value.items()),)
        if isinstance(value, tuple):
            return tuple, (list(value),)
        raise TypeError(f"a {kind.__name__} is not plain data")


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if not _is_listed(module, name):
            raise pickle.UnpicklingError(f"{module}.{name} is not plain data")
        return getattr(import_module(module), name)


def encode(value: Any) -> bytes:
    """A `Counter` travels as a dict and a library's named tuple as a tuple. Other objects raise TypeError."""
    buffer = io.BytesIO()
    _Pickler(buffer, protocol=5).dump(value)
    return buffer.getvalue()


def decode(data: bytes) -> Any:
    return _Unpickler(io.BytesIO(data)).load()
