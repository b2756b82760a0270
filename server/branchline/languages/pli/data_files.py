"""The tables and templates that lie beside the modules, as text files."""

from __future__ import annotations

import re
from pathlib import Path


def read_data(beside: str, name: str) -> str:
    """A file in the folder of the module `beside`, without comments and with continued lines joined."""
    text = (Path(beside).parent / name).read_text(encoding="utf-8")
    return re.sub(r"\n +", " ", re.sub(r"(?m)^#.*", "", text))
