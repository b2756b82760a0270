"""Joining sections into a program of the kind and the length that the profile suggests."""

from __future__ import annotations

import re
from collections import Counter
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
from branchline.languages.python.writing import respelling, sections, setups, untyped
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.inputs import Cases
from branchline.languages.python.writing.insertion import point_at
from branchline.languages.python.writing.scope import indented
from branchline.languages.python.writing.sections import WrittenSection
from branchline.languages.python.writing.vocabulary import PythonNamer
from branchline.languages.subjects import SUBJECTS
from branchline.processes import collector_paused

_SHORTEST, _LONGEST = 10, 600
_PLANNED_LINES = 60
"""A program takes no further path once paths fill this many lines and a third of its length."""
_MOST_SHARING = 4
"""How many paths can join another in its section."""
_WIDTH = 100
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
_MAIN = 'if __name__ == "__main__":'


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
        self.checks_everything = bool(style.excluded) or (
            style.strict and any(not self.unseen.isdisjoint(key[2]) for key in language.shipped_profile)
        )
        """Templates hold only common symbols, so a large profile lacks none of them."""

    def obstacle(self, path: Path) -> str | None:
        """A program has to be parsed and tried here, whatever release it is for."""
        rule = "type_parameters" if path.rule == "type_parameter" else path.rule
        if needed := sorted(self._too_new & {rule, *path.symbols}):
            words, release = self._language.describe(needed[0]), dialects.SINCE[needed[0]]
            return (
                f"checking a {words} needs Python {release}, and Branchline is running on {dialects.RUNNING}"
            )
        return None

    def program(self, paths: Sequence[Path], rng: Random) -> Draft | None:
        if paths and self.obstacle(paths[0]):
            return None
        with collector_paused():
            return _Program(self, self.engine, rng, ()).write(
                [path for path in paths if not self.obstacle(path)]
            )

    @cached_property
    def _brief(self) -> Engine:
        style = self.engine.style
        return (
            self.engine
            if style.minimal
            else Engine(self._language, replace(style, minimal=True, runnable=False))
        )

    def insertion(self, path: Path, rng: Random, text: str, line: int) -> Insertion | None:
        """The example only defines things, and nothing calls them, so the user's program does what it did."""
        if self.obstacle(path) or path.context[:1] == ("module",):
            return None
        point = point_at(text, line)
        for _ in range(4):
            part = _Program(self, self._brief, rng, point.file.words).planned(path, 0, _LONGEST)
            if part is None:
                return None
            is_one_function = len(part.paragraphs) == 1 and re.match(
                r"(async )?def \w+\(", part.paragraphs[0]
            )
            is_inert = is_one_function and not (
                part.imports or part.constants or re.match(r".*[=:].", part.paragraphs[0])
            )
            code = _text([part], has_main=False)
            if is_inert and point.scope != "class" and not point.shadows_something_in(code):
                return point.place(code)
            code = code if part.paragraphs else _text([part], has_main=False, uses=True)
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
            patterns.append(
                rf"\b{terminal.label}\b" if terminal.label.isalpha() else re.escape(terminal.label)
            )
    return re.compile("|".join(patterns)) if patterns else None


def _is_along(key: Key, path: Path) -> bool:
    context, rule, children = key
    if rule != path.rule or children != path.symbols:
        return False
    if rule in nesting.HOLDERS:
        return (nesting.holder(context[-1]),) == path.context
    return context[len(context) - len(path.context) :] == path.context


def _is_used(import_line: str, code: str) -> bool:
    name, follower = import_line.split()[-1], r"\b" if import_line.startswith("from") else r"\."
    return bool(re.search(rf"{name}(?<![\w.]{name}){follower}", code))


def _text(parts: Sequence[WrittenSection], has_main: bool, uses: bool = False) -> str:
    """A section that ends the program comes last."""
    readers = "\n".join(line for part in parts for line in part.readers)
    constants = "\n".join(line for part in parts for line in part.constants)
    main = "\n".join(line for part in parts for line in part.uses if has_main or uses)
    paragraphs = [text for part in parts if not part.exits for text in part.paragraphs]
    paragraphs.append("\n".join(indented(_MAIN, main.split("\n"))) if has_main and main else main)
    paragraphs += [text for part in parts if part.exits for text in part.paragraphs]
    code = "\n".join([constants, *paragraphs])
    # An import may have served only a use that is not shown.
    used = {line for part in parts for line in part.imports if _is_used(line, code)}
    imports = "\n".join(sorted(used, key=lambda line: (line.startswith("from"), line)))
    head = "\n\n".join(filter(None, (imports, readers, constants)))
    return "\n\n\n".join(filter(None, [head, *paragraphs])) + "\n"


class _Program:
    def __init__(self, writer: PythonWriter, engine: Engine, rng: Random, foreign: Container[str]) -> None:
        self.writer, self.engine, self.rng, self.style = writer, engine, rng, engine.style
        self.subject = rng.choice(SUBJECTS)
        self.parts: list[WrittenSection] = []
        self._foreign, self._names = foreign, set[str]()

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
                return self._draft(fewest, most)
        kind = kind if choices.permits("function_def") else "script"
        largest, misses = 7 if style.runnable else 12 if kind == "script" else 120, 0
        while misses < _TRIES:
            is_enough = self._lines >= fewest + 4 * bool(fewest) and any(
                part.cases.prints for part in self.parts
            )
            room = most - margin - self._lines
            if is_enough and (self._lines >= aim * 0.85 or misses > 3 or room < _SHORTEST):
                break
            part = self._best(repeat(kind, 2 * _RIVALS), min(max(aim - self._lines, 12) // 3, largest), room)
            if (
                part
                and part.lines <= room
                and not (is_enough and (part.unseen or not self._is_telling(part)))
            ):
                self._accept(part)
                misses = 0
            else:
                largest, misses = max(largest // 2, 1), misses + 1
        return self._draft(fewest, most) if self.parts else None

    def _can_share(self, path: Path) -> bool:
        return path.rule not in self.engine.language.facts and sections.is_in_function(path)

    def _is_telling(self, part: WrittenSection) -> bool:
        return not self.style.runnable or part.cases.exposed >= _POORLY_EXPOSED

    @property
    def _lines(self) -> int:
        return sum(part.lines for part in self.parts)

    def _accept(self, part: WrittenSection) -> None:
        self.parts.append(part)
        self._names |= part.names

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
            plans = sections.planned_trees(engine, path, rng, outer)
        elif bearers := setups.bearers(path, choices.productions):
            trees = (
                next(sections.planned_trees(engine, rng.choice(bearers), rng), None) for _ in range(_TRIES)
            )
            plans = filter(None, trees)
        else:
            plans = repeat(path, _TRIES * (path.symbols[0] not in setups.BY_STATEMENT))
        return self._best(
            islice(plans, _RIVALS if self.parts else _TRIES), size, room, path, padding, further
        )

    def _best(
        self,
        plans: Iterator[DerivationTree | Path | str],
        size: int,
        room: int,
        path: Path | None = None,
        padding: int = 0,
        further: Sequence[Path] = (),
    ) -> WrittenSection | None:
        found: list[WrittenSection] = []
        for plan in plans:
            words = PythonNamer(self.subject, self.rng, self.style.runnable)
            if not isinstance(plan, Path) and (part := self._untyped(plan, words, room, path)):
                return part
            part = sections.write(
                self.engine, words, self, size, plan, room, padding, self.writer.foreign_signs, further
            )
            must_print = path is None or path.context == ("module",)
            if part is None or (must_print and not part.cases.prints) or not self._holds(part, path):
                continue
            found.append(part)
            if part.lines > room or (part.unseen and len(found) < _RIVALS):
                size //= 2
            elif self.style.minimal:
                if part.lines <= _BRIEF or len(found) >= 2 * _RIVALS:
                    break
            elif not self.style.runnable or part.cases.exposed >= _WELL_EXPOSED or len(found) >= 2 * _RIVALS:
                break
        return max(
            found,
            key=lambda part: (
                min(room - part.lines, 0),
                -part.unseen,
                part.cases.exposed,
                -part.lines * self.style.minimal,
            ),
            default=None,
        )

    def _untyped(
        self, plan: DerivationTree | str, words: PythonNamer, room: int, path: Path | None
    ) -> WrittenSection | None:
        """A function that nothing calls. The hotter the style, the more of them there are."""
        style, rng = self.style, self.rng
        if (
            not style.tests_parsers
            or style.runnable
            or style.minimal
            or rng.random() > 2 * style.temperature - 1
        ):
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
        text = _text([part], has_main=False, uses=True)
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

    def _wrapped(self, lines: list[str], most: int) -> dict[str, str]:
        """The longest lines, broken. They are as large a share as the profile's statements that go on."""
        layouts = self.engine.choices.uses("statement_layout")
        commas, plain = layouts["TRAILING_COMMA"], layouts["BRACKET_CONTINUATION"]
        share, room = (commas + plain) / (layouts.total() or 1), most - len(lines)
        found: dict[str, str] = {}
        for line, times in sorted(Counter(lines).items(), key=lambda item: -len(item[0])):
            if len(line) <= _WIDTH and (len(found) >= share * len(lines) or len(line) < _WIDTH / 2):
                break
            broken = respelling.wrapped(line, self.rng.random() * (commas + plain) < commas)
            if 0 < (growth := broken.count("\n") * times) <= room:
                found[line], room = broken, room - growth
        return found

    def _draft(self, fewest: int, most: int) -> Draft:
        parts, choices = self.parts, self.engine.choices
        if not self.style.runnable:
            # Every section has been tried. A library shows how to use a few of them.
            shown = [part for part in parts if part.cases.prints][: 1 + len(parts) // 8]
            for part in (part for part in parts[1:] if part not in shown):
                part.uses = []
        has_main = not self.style.minimal and all(
            map(choices.permits, ("if_stmt", "comparison", "DOUBLE_EQUAL"))
        )
        text, snippet = _text(parts, has_main, uses=True), (parts[0].paragraphs or parts[0].uses)[-1]
        if text.count("\n") > most:
            text, snippet = (re.sub(r"\n\n+", "\n", each) for each in (text, snippet))
        elif not any(part.is_spelled for part in parts):
            wrapped = self._wrapped(text.split("\n"), most)
            text, snippet = (
                "\n".join(wrapped.get(line, line) for line in each.split("\n")) for each in (text, snippet)
            )
        quotes = choices.observed((), "string_quotes", self.rng, lambda each: "TRIPLE" not in each[0])
        if quotes == ("SINGLE_QUOTES",) and not any(part.is_spelled for part in parts):
            text, snippet = map(respelling.with_single_quotes, (text, snippet))
        cases = range(max(len(part.cases.inputs) for part in parts) if self.style.runnable else 0)
        inputs = [
            "".join(f"{line}\n" for part in parts for line in part.cases.inputs[at % len(part.cases.inputs)])
            for at in cases
        ]
        return Draft(text, snippet, inputs)
