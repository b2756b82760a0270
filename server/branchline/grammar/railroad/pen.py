"""The former place of `abbreviate`."""

from branchline.grammar.railroad.svg import abbreviate

__all__ = ["abbreviate"]
