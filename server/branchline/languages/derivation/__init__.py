"""The one derivation engine, on which the writer of every language is built.

A program is derived from the top down. A planned path fixes the productions on one *route* from a statement
down to its rule, and every other production is drawn from the profile, given its rule and its ancestors. A
language walks the `DerivationTree`, which grows as it is looked at, and declares whatever the shape needs.
"""

from branchline.languages.derivation.engine import Engine
from branchline.languages.derivation.tree import DerivationTree, Unwritable

__all__ = ["DerivationTree", "Engine", "Unwritable"]
