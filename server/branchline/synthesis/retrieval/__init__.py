"""Finds functions that fit examples among the named idioms, guided by the function's name and docstring."""

from branchline.synthesis.retrieval.composition import Retrieved, load_library, retrieve

__all__ = ["Retrieved", "load_library", "retrieve"]
