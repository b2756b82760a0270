"""Finds functions that fit examples: bottom-up from the inputs, and backward from the outputs."""

from branchline.synthesis.search.rounds import Found, NearMiss, search

__all__ = ["Found", "NearMiss", "search"]
