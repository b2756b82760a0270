"""Inputs that parse, for any grammar: the derivation engine with nothing overridden."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random
from typing import TYPE_CHECKING

from branchline.grammar.graph import Path
from branchline.languages.base import Draft, Style, Writer
from branchline.languages.custom.samples import sample
from branchline.languages.derivation import DerivationTree, Engine, Unwritable

if TYPE_CHECKING:
    from branchline.languages.custom import CustomLanguage

_LONGEST_DETOUR = 6


class GrammarWriter(Writer):
    def __init__(self, language: CustomLanguage, style: Style) -> None:
        self._engine, self._grammar = Engine(language, style), language.grammar
        self._gap = " " if language.ignores(" ") else ""
        self._keywords = {each.label.lower() for each in self._grammar.terminals.values() if each.literal}

    def program(self, paths: Sequence[Path], rng: Random) -> Draft | None:
        for tree in self._trees(paths[0], rng) if paths else [self._engine.tree(self._grammar.start, rng)]:
            snippet: list[str] = []
            try:
                tokens = list(self._tokens(tree, rng, list(paths[1:]), snippet))
            except Unwritable:
                continue
            return Draft(self._join(tokens), self._join(snippet or tokens))
        return None

    def _trees(self, path: Path, rng: Random) -> Iterator[DerivationTree]:
        """The shortest route alone would give one input for each path, so most take a detour."""
        grammar, detour = self._grammar, [path.rule]
        for _ in range(0 if self._engine.style.minimal else rng.randrange(_LONGEST_DETOUR + 1)):
            users = grammar.users.get(detour[-1], ())
            parents = [rule for rule in users if self._engine.choices.permits(rule) and rule in grammar.users]
            detour += [rng.choice(parents)] if parents else []
        yield from self._engine.trees(path, rng, through=detour)
        yield from self._engine.trees(path, rng)

    def _tokens(
        self, tree: DerivationTree, rng: Random, spare: list[Path], snippet: list[str]
    ) -> Iterator[str]:
        """Each `spare` path is taken where its rule first turns up."""
        if tree.is_terminal:
            yield self._spell(tree.symbol, rng)
            return
        if not tree.route and (path := next((path for path in spare if path.rule == tree.symbol), None)):
            spare.remove(path)
            tree.fix(path.symbols)
        for child in tree.children:
            for token in self._tokens(child, rng, spare, snippet):
                snippet += [token] * tree.is_goal
                yield token

    def _spell(self, name: str, rng: Random) -> str:
        terminal = self._grammar.terminals[name]
        if terminal.literal:
            return terminal.label
        texts = [sample(terminal.pattern or "", rng) or "" for _ in range(3)]
        return next((text for text in texts if text.lower() not in self._keywords), texts[0])

    def _join(self, tokens: Sequence[str]) -> str:
        return self._gap.join(tokens).replace(f"\n{self._gap}", "\n")
