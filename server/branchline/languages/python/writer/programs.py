"""A whole program: as many episodes as fit."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from random import Random

from branchline.grammar.graph import Path
from branchline.languages.base import Draft
from branchline.languages.python.semantics.feasibility import CARRIERS, NEED_A_VARIABLE
from branchline.languages.python.writer.blocks import STATEMENTS
from branchline.languages.python.writer.data import bracketed, declare, invent, literal
from branchline.languages.python.writer.episodes import ends_the_program, is_rooted, write_episode
from branchline.languages.python.writer.expressions import derive, pending
from branchline.languages.python.writer.odds import Odds
from branchline.languages.python.writer.scope import STEP, Block, Goal, Stuck, Value
from branchline.languages.python.writer.script import Script
from branchline.languages.python.writer.templates import spoken

_SHORTEST_EPISODE, _USUAL_EPISODE = 7, 22
_FIRST_CLAUSE = {"class_def": "class", "match_stmt": "case", "try_star_stmt": "try"}


class Program:
    def __init__(self, odds: Odds, lines: tuple[int, int], rng: Random, lean: bool) -> None:
        self.script = Script(rng, odds)
        self.fewest, self.most = lines
        self.lean = lean

    def write(self, paths: Sequence[Path]) -> Draft:
        script, first = self.script, paths[0]
        if first.context == ("module",):
            self._whole_module(first.symbols)
            text = "\n".join(self._lines())
            return Draft(text + "\n", text)
        others = [path for path in paths[1:] if path.context != ("module",) and not ends_the_program(path)]
        has_main = not self.lean and self.most >= 30 and not any(map(is_rooted, (first, *others)))
        if has_main and script.odds.allows("function_def if_stmt comparison ==") and script.chance(0.3):
            script.body = Block(script, script.top, "def")
            script.name("main", lasting=True)
        if ends_the_program(first):
            write_episode(script.body, None, self.lean)
            self._pad(script.body)
            write_episode(script.body, first, self.lean)
        else:
            write_episode(script.body, first, self.lean)
            misses = 0
            for path in others:
                room = self.most - len(self._lines())
                if room < _SHORTEST_EPISODE or misses == 2:
                    break
                misses += not self._add(script.body, path, lean=room < _USUAL_EPISODE)
            self._pad(script.body)
        return Draft("\n".join(self._lines()) + "\n", "\n".join(script.snippet))

    def _lines(self) -> list[str]:
        top, body = self.script.top, self.script.body
        lines = top.render()
        if body is not top:
            guard = ["", "", 'if __name__ == "__main__":', f"{STEP}main()"]
            lines += ["", ""] * bool(lines) + ["def main():", *body.render(), *guard]
        return lines

    def _add(self, at: Block, path: Path | None, lean: bool = False) -> bool:
        """Write one more episode, and take it back if it makes the program too long."""
        script, top = self.script, self.script.top
        saved = [(block, block.items[:], block.values[:]) for block in (top, at)]
        given = top.imports.copy(), top.helpers.copy(), script.variables.copy(), script.definitions.copy()
        planned_imports, is_stuck = top.planned_imports, True
        with suppress(Stuck):
            write_episode(at, path, self.lean or lean)
            is_stuck = False
            if len(self._lines()) <= self.most:
                return True
        for block, items, values in saved:
            block.items, block.values, block.arriving = items, values, []
        top.imports, top.helpers, script.variables, script.definitions = given
        top.planned_imports = planned_imports
        script.wanted.clear()
        return is_stuck and path is not None

    def _pad(self, at: Block) -> None:
        """Add everyday code until the program is long enough, and sure to print."""
        misses = 0
        while misses < 6 and (len(self._lines()) < self.fewest or not _prints(at)):
            misses += not self._add(at, None, lean=misses > 2)
        if not _prints(at):
            write_episode(at, None, lean=True)

    def _whole_module(self, kinds: Sequence[str]) -> None:
        """The top level holds exactly `kinds`, so the program lives inside one of them."""
        top = self.script.top
        top.exact = True
        carriers = [index for index, kind in enumerate(kinds) if kind in CARRIERS]
        if not carriers:
            raise Stuck
        compound = [index for index in carriers if kinds[index] != "expression_stmt"]
        main = (compound or carriers)[-1]
        for index, kind in enumerate(kinds):
            top.rest = kinds[index + 1 :]
            feeds = kind in CARRIERS and not NEED_A_VARIABLE.isdisjoint(top.rest[:1])
            if index != main and not feeds:
                STATEMENTS[kind](top, None)
            elif kind == "expression_stmt":
                self._long_print(top)
            else:
                clause = _FIRST_CLAUSE.get(kind, kind.removesuffix("_stmt"))
                STATEMENTS[kind](top, Goal((clause,), self._inside_carrier))

    def _inside_carrier(self, at: Block) -> None:
        names, word, held = invent(self.script, "amount")
        declare(at, names, Value("", "amount", word, unread=True, samples=(held,)), literal(held))
        write_episode(at, None, self.lean)
        while len(self._lines()) + len(at.render()) + 1 < self.fewest:
            write_episode(at, None, self.lean)

    def _long_print(self, top: Block) -> None:
        rows = []
        for _ in range(max(self.fewest - len(self._lines()) - 3, 1)):
            term = pending(top) or derive(top)
            rows.append(f'"{spoken(term.name).capitalize()}: {{}}".format({term.text})')
        top.emit(bracketed("print(", [*rows, r'sep="\n"'], ")", 0))


def _prints(at: Block) -> bool:
    """Whether the block itself prints a value, as opposed to a block in it that may not run."""
    return any(line.startswith(f"{at.indent}print(") for lines, _ in at.items for line in lines)
