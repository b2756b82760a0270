"""What a writer asks of the engine: trees along a planned path, and trees that the profile decides."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from random import Random

from branchline.grammar.graph import Context, Path
from branchline.languages.base import Language, Style
from branchline.languages.derivation.choices import Choices
from branchline.languages.derivation.routes import Routes, RouteStep
from branchline.languages.derivation.tree import DerivationTree, StatementState

ATTEMPTS = 30


class Engine:
    def __init__(self, language: Language, style: Style) -> None:
        self.language, self.style = language, style
        self.choices = Choices(language, style)
        self._routes = Routes(self.choices)

    def tree(self, symbol: str, rng: Random, context: Context = ()) -> DerivationTree:
        """An unplanned tree. `context` holds its sites, or for the sequence rule its clauses."""
        return DerivationTree(StatementState(self.choices, rng), symbol, context)

    def goal(self, path: Path, rng: Random) -> DerivationTree:
        """The tree of a planned path alone, for a language that sets up what goes around it."""
        return DerivationTree(
            StatementState(self.choices, rng), path.rule, (), (RouteStep(path.rule, path.symbols),)
        )

    def trees(
        self,
        path: Path,
        rng: Random,
        *,
        through: Sequence[str] = (),
        within: Context = (),
        avoid: Collection[str] = (),
    ) -> Iterator[DerivationTree]:
        """Trees that hold `path`, each by a route drawn anew, to be tried until one can be written.

        Each is a statement sequence, or else the start rule. `Routes.find` explains the arguments.
        """
        for _ in range(ATTEMPTS):
            if route := self._routes.find(path, rng, through, within, avoid):
                yield DerivationTree(StatementState(self.choices, rng), route[0].rule, (), route)
