"""Finds functions that fit examples: bottom-up from the inputs, and backward from the outputs."""

from branchline.synthesis.search.confidence import CONFIDENT, Found, appraise
from branchline.synthesis.search.rounds import Miss, search

__all__ = ["CONFIDENT", "Found", "Miss", "appraise", "search"]
