"""Joining sections into a program of the kind and the length that the profile suggests."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, repeat
from random import Random

from branchline.grammar.graph import Path
from branchline.languages.base import Draft, Insertion, Key, Language, Style, Writer
from branchline.languages.derivation import DerivationTree, Engine
from branchline.languages.python.semantics import dialects
from branchline.languages.python.semantics.checker import check
from branchline.languages.python.syntax import document, nesting
from branchline.languages.python.syntax.counting import PROGRAM
from branchline.languages.python.syntax.spelling import SPELLINGS
from branchline.languages.python.writing import layout, respelling, sections, setups, untyped
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.inputs import Cases
from branchline.languages.python.writing.insertion import point_at
from branchline.languages.python.writing.plans import is_in_function, planned_trees
from branchline.languages.python.writing.scope import ProgramSection
from branchline.languages.python.writing.sections import WrittenSection
from branchline.languages.python.writing.vocabulary import PythonNamer
from branchline.languages.subjects import SUBJECTS
from branchline.processes import collector_paused

_SHORTEST, _LONGEST = 10, 600
_PLANNED_LINES = 60
"""A program takes no further path once paths fill this many lines and a third of its length."""
_MOST_SHARING = 4
"""How many paths can join another in its section."""
_TRIES = 30
_WELL_EXPOSED, _POORLY_EXPOSED = 0.9, 0.7
_BRIEF = 7
"""An example of this many lines, blank ones included, is short enough to stop looking for a shorter one."""
_RIVALS = 4
"""How many runnable sections are compared, at most, to find one whose inputs expose its mutants."""
_ESSENTIAL = frozenset(
    str.split(
        "expression_stmt call argument assignment target constant NAME INTEGER STRING LPAR RPAR COMMA EQUAL"
    )
)
_UNBINDS = re.compile(r"^ *del ", re.MULTILINE)
"""After this, a name may be unbound in a place that the trial did not reach."""
_SHOWN_BY = {"FLOAT": r"\bFLOAT\b", "subscript": r"[\w)]\[", "list_display": r"[ (]\["}


class PythonWriter(Writer):
    def __init__(self, language: Language, style: Style) -> None:
        self._language, self._too_new = language, dialects.lacking(dialects.RUNNING)
        untyped.register(language)
        self.engine = Engine(language, replace(style, excluded=style.excluded | self._too_new))
        symbols, choices = (*language.syntax.rules, *language.syntax.terminals), self.engine.choices
        self.banned = frozenset(filter(choices.excludes, symbols))
        """What no program may hold. A template might, so each section is checked."""
        self.unseen = frozenset(each for each in symbols if not choices.permits(each)) - _ESSENTIAL
        """What the code to resemble never uses. It is written only if a path cannot be set up without it."""
        is_restricted = style.strict or bool(style.excluded)
        self.foreign_signs = _pattern_for(language, self.unseen - self._too_new) if is_restricted else None
        common = (symbol for key in language.shipped_profile for symbol in key[2])
        self.checks_everything = bool(style.excluded) or (style.strict and not self.unseen.isdisjoint(common))
        """Templates hold only common symbols, so a large profile lacks none of them."""

    def obstacle(self, path: Path) -> str | None:
        """A program has to be parsed and tried here, whatever release it is for."""
        rule = "type_parameters" if path.rule == "type_parameter" else path.rule
        if needed := sorted(self._too_new & {rule, *path.symbols}):
            words, release = self._language.describe(needed[0]), dialects.SINCE[needed[0]]
            running = f"Branchline is running on {dialects.RUNNING}"
            return f"checking a {words} needs Python {release}, and {running}"
        return None

    def program(self, paths: Sequence[Path], rng: Random) -> Draft | None:
        if paths and self.obstacle(paths[0]):
            return None
        with collector_paused():
            return _Program(self, self.engine, rng, ()).write([x for x in paths if not self.obstacle(x)])

    @cached_property
    def _brief(self) -> Engine:
        return Engine(self._language, replace(self.engine.style, minimal=True, runnable=False))

    def insertion(self, path: Path, rng: Random, text: str, line: int) -> Insertion | None:
        """The example only defines things, and nothing calls them, so the user's program does what it did."""
        if self.obstacle(path) or path.context[:1] == ("module",):
            return None
        point = point_at(text, line)
        for _ in range(4):
            part = _Program(self, self._brief, rng, point.file.words).planned(path, 0, _LONGEST)
            if part is None:
                return None
            code = layout.joined([part], has_uses=not part.paragraphs)
            is_inert = len(part.paragraphs) == 1 and re.match(r"(async )?def \w+\([^=:\n]*:\n", code)
            if is_inert and point.scope != "class" and not point.shadows_something_in(code):
                return point.place(code)
            if found := point.embed(code.replace("\n\n\n", "\n\n")):
                return found
        return None

    def embed(self, program: str, text: str, line: int) -> Insertion | None:
        return point_at(text, line).embed(program)


def _pattern_for(language: Language, symbols: frozenset[str]) -> re.Pattern[str] | None:
    """Finds the keywords and signs among them, so that a statement from a template can be dropped early."""
    patterns = [_SHOWN_BY[symbol] for symbol in sorted(symbols & _SHOWN_BY.keys())]
    for terminal in (language.syntax.terminals.get(symbol) for symbol in sorted(symbols)):
        if terminal and terminal.literal and terminal.label != "_":
            word = terminal.label
            patterns.append(rf"\b{word}\b" if word.isalpha() else re.escape(word))
    return re.compile("|".join(patterns)) if patterns else None


def _is_along(key: Key, path: Path) -> bool:
    context, rule, children = key
    if rule != path.rule or children != path.symbols:
        return False
    if rule in nesting.HOLDERS:
        return (nesting.holder(context[-1]),) == path.context
    return context[len(context) - len(path.context) :] == path.context


class _Program:
    def __init__(self, writer: PythonWriter, engine: Engine, rng: Random, foreign: Container[str]) -> None:
        self.writer, self.engine, self.rng, self.style = writer, engine, rng, engine.style
        self.subject = rng.choice(SUBJECTS)
        self.parts: list[WrittenSection] = []
        self._foreign, self._names, self._lines = foreign, set[str](), 0

    def __contains__(self, name: object) -> bool:
        return name in self._names or name in self._foreign

    def write(self, paths: Sequence[Path]) -> Draft | None:
        choices, rng, style = self.engine.choices, self.rng, self.style
        kind, length = choices.observed((), PROGRAM, rng) or ("functions", "40")
        fewest, most = style.lines or (_SHORTEST, _LONGEST)
        aim = int(length) if fewest <= int(length) <= most else rng.randint(fewest, most)
        margin = 5 if most > 30 else 2  # for the blank lines and the header of the main block
        if style.minimal:
            fewest = aim = 0 if style.lines is None else fewest
        waiting = [path for at, path in enumerate(paths) if not (at and path.context[:1] == ("module",))]
        while waiting:
            path, is_first, room = waiting.pop(0), not self.parts, most - margin - self._lines
            if not is_first and (room < 15 or self._lines > max(aim // 3, _PLANNED_LINES)):
                break
            further = []
            if not (is_first or style.runnable or style.tests_parsers) and self._can_share(path):
                further = list(filter(self._can_share, waiting))[: min(room // _PLANNED_LINES, _MOST_SHARING)]
                waiting = [each for each in waiting if each not in further]
            size, is_whole = min(room // 6, max(aim // 6, 3), 8), path.context == ("module",)
            part = self.planned(path, size, room, fewest * is_whole, further)
            if part is None and is_first:
                return None
            if part and not is_first and part.lines > room:
                break
            if part and (is_first or self._is_telling(part)):
                self._accept(part)
            if is_whole:
                return self._draft(most)
        self._pad(kind if choices.permits("function_def") else "script", aim, fewest, most - margin)
        return self._draft(most) if self.parts else None

    def _pad(self, kind: str, aim: int, fewest: int, most: int) -> None:
        """Adds sections that the profile alone decides. A long script goes on with functions."""
        largest, misses = 7 if self.style.runnable else 120, 0
        while misses < _TRIES:
            is_enough = self._lines >= fewest + 4 * bool(fewest) and any(x.cases.prints for x in self.parts)
            room, size = most - self._lines, min(max(aim - self._lines, 12) // 3, largest)
            if is_enough and (self._lines >= aim * 0.85 or misses > 3 or room < _SHORTEST):
                break
            part = self._best(repeat(kind, 2 * _RIVALS), min(size, 12) if kind == "script" else size, room)
            if not part or part.lines > room or (is_enough and (part.unseen or not self._is_telling(part))):
                largest, misses = max(min(largest, size) // 2, 1), misses + 1
                continue
            self._accept(part)
            if kind == "script" and self.engine.choices.permits("function_def") and not self.style.runnable:
                kind = "functions"
            misses = 0

    def _can_share(self, path: Path) -> bool:
        return path.rule not in self.engine.language.facts and is_in_function(path)

    def _is_telling(self, part: WrittenSection, share: float = _POORLY_EXPOSED) -> bool:
        return not self.style.runnable or part.cases.exposed >= share

    def _accept(self, part: WrittenSection) -> None:
        self.parts.append(part)
        self._names |= part.names
        self._lines += part.lines

    def planned(
        self, path: Path, size: int, room: int, padding: int = 0, further: Sequence[Path] = ()
    ) -> WrittenSection | None:
        """A section that takes the path, in at most `room` lines if it can.

        With `further` paths it is a class as often as the profile's functions are methods.
        """
        engine, rng, choices = self.engine, self.rng, self.engine.choices
        plans: Iterator[DerivationTree | Path]
        if path.rule not in engine.language.facts:
            methods, functions = (choices.occurrences(each, "block") for each in (("class", "def"), ("def",)))
            outer = ("class",) if further and rng.random() * functions < methods else ()
            plans = planned_trees(engine, path, rng, outer)
        elif bearers := setups.bearers(path, choices.productions):
            trees = (next(planned_trees(engine, rng.choice(bearers), rng), None) for _ in range(_TRIES))
            plans = filter(None, trees)
        else:
            plans = repeat(path, _TRIES * (path.symbols[0] not in setups.BY_STATEMENT))
        plans = islice(plans, _RIVALS if self.parts else _TRIES)
        return self._best(plans, size, room, path, padding, further)

    def _best(
        self,
        plans: Iterator[DerivationTree | Path | str],
        size: int,
        room: int,
        path: Path | None = None,
        padding: int = 0,
        further: Sequence[Path] = (),
    ) -> WrittenSection | None:
        found, is_minimal = list[WrittenSection](), self.style.minimal
        for plan in plans:
            words = PythonNamer(self.subject, self.rng, self.style.runnable)
            if not isinstance(plan, Path) and (part := self._untyped(plan, words, room, path)):
                return part
            section = ProgramSection(self.engine, words, self, size)
            section.padding, section.foreign_signs = padding, None if path else self.writer.foreign_signs
            section.further = [islice(planned_trees(self.engine, x, self.rng), _RIVALS) for x in further]
            part = sections.write(section, plan, room)
            must_print = path is None or path.context == ("module",)
            if part is None or (must_print and not part.cases.prints) or not self._holds(part, path):
                continue
            found.append(part)
            if part.lines > room or (part.unseen and len(found) < _RIVALS):
                size //= 2
                continue
            is_enough = part.lines <= _BRIEF if is_minimal else self._is_telling(part, _WELL_EXPOSED)
            if is_enough or len(found) >= 2 * _RIVALS:
                break

        def merit(part: WrittenSection) -> tuple[float, ...]:
            return min(room - part.lines, 0), -part.unseen, part.cases.exposed, -part.lines * is_minimal

        return max(found, key=merit, default=None)

    def _untyped(
        self, plan: DerivationTree | str, words: PythonNamer, room: int, path: Path | None
    ) -> WrittenSection | None:
        """A function that nothing calls. The hotter the style, the more of them there are."""
        style, rng = self.style, self.rng
        may_be_odd = style.tests_parsers and not (style.runnable or style.minimal)
        if not may_be_odd or rng.random() > 2 * style.temperature - 1:
            return None
        for _ in range(_RIVALS):
            name = words.function(v.ACTION, self.__contains__)
            tree = None if isinstance(plan, str) else plan.fresh()
            if text := untyped.uncalled(self.engine, rng, name, tree):
                uses = [f"print({name}.__name__)"]
                part = WrittenSection([], [], [], [text], uses, {name}, False, Cases([[]], 0, True))
                if part.lines <= room and self._holds(part, path):
                    part.is_spelled = True
                    return part
        return None

    def _holds(self, part: WrittenSection, path: Path | None) -> bool:
        """Whether a section takes its path and has nothing that is banned. It is respelled first."""
        is_spelled = path is not None and path.rule in SPELLINGS
        choices = [*path.symbols] if path and is_spelled else []
        while self.rng.random() < 0.8 * self.style.temperature:
            choices.append(self.rng.choice(respelling.CHOICES))
        for choice in choices if part.paragraphs else ():
            part.paragraphs[-1] = respelling.respell(part.paragraphs[-1], choice, self.rng)
        part.is_spelled = bool(choices)
        text = layout.joined([part])
        if path and path.context == ("module",) and check(text):
            return False  # such a section uses variables across branches, and is the whole program
        if path and _UNBINDS.search(text) and check(text, only_validity=True):
            return False
        # A later path may be missed, since the whole program is counted for what it really covers.
        must_follow = path and (self.style.strict or self.style.runnable or not self.parts)
        if not (must_follow or choices or self.writer.checks_everything):
            return True
        reading = document.read(text)
        used = {symbol for _, _, children in reading.summary for symbol in children}
        if reading.errors or not self.writer.banned.isdisjoint(used):
            return False
        part.unseen = len(used & self.writer.unseen)
        return path is None or any(_is_along(key, path) for key in reading.summary)

    def _draft(self, most: int) -> Draft:
        parts, choices = self.parts, self.engine.choices
        if not self.style.runnable:
            # Every section has been tried. A library shows how to use a few of them.
            shown = [part for part in parts if part.cases.prints][: 1 + len(parts) // 8]
            for part in (part for part in parts[1:] if part not in shown):
                part.uses = []
        has_main = all(map(choices.permits, ("if_stmt", "comparison", "DOUBLE_EQUAL")))
        text = layout.joined(parts, has_main and not self.style.minimal)
        snippet, is_spelled = (parts[0].paragraphs or parts[0].uses)[-1], any(x.is_spelled for x in parts)
        if text.count("\n") > most:
            text, snippet = (re.sub(r"\n\n+", "\n", each) for each in (text, snippet))
        elif not is_spelled:
            broken = layout.line_breaks(text.split("\n"), most, choices.uses("statement_layout"), self.rng)
            text, snippet = ("\n".join([broken.get(x, x) for x in y.split("\n")]) for y in (text, snippet))
        quotes = choices.observed((), "string_quotes", self.rng, lambda each: "TRIPLE" not in each[0])
        if quotes == ("SINGLE_QUOTES",) and not is_spelled:
            text, snippet = map(respelling.with_single_quotes, (text, snippet))
        cases = range(max(len(part.cases.inputs) for part in parts) if self.style.runnable else 0)
        inputs = [
            "".join(f"{line}\n" for part in parts for line in part.cases.inputs[at % len(part.cases.inputs)])
            for at in cases
        ]
        return Draft(text, snippet, inputs)
