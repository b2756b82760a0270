"""The two formats of a hover. In both, the user's text stays text."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from lsprotocol import types


class Markup(NamedTuple):
    kind: types.MarkupKind
    text: Callable[[str], str]
    code: Callable[[str], str]
    bold: Callable[[str], str]
    """Takes what `text` or `code` gave."""
    line_break: str


def _inline_code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    pad = " " * ("`" in text)
    return f"{fence}{pad}{' '.join(text.splitlines())}{pad}{fence}"


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>&|~#!$])", r"\\\1", text)


MARKDOWN = Markup(types.MarkupKind.Markdown, _escaped, _inline_code, "**{}**".format, "  \n")
PLAIN_TEXT = Markup(types.MarkupKind.PlainText, str, "⟨{}⟩".format, str, "\n")
