"""The ways to make a program simpler, along its parse tree. They know no language: some give invalid text.

The passes follow Perses (Sun and others, 2018), which deletes nodes and replaces them with their descendants.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, combinations
from typing import NamedTuple

from branchline import sources
from branchline.errors import BranchlineError
from branchline.languages.base import Key, Span
from branchline.testing.sets import SetLanguage

_NAME = re.compile(r"[^\W\d]\w*")
_LITERAL = re.compile(r"""-?\d[\d.]*|'[^']*'\w?|"[^"]*\"""")
_TOKEN = re.compile(r"\w+|\S")
_PLAIN_VALUES = ("1", "0", "2", "'a'")
_MOST_DESCENDANTS = 6
_MOST_INPUT_VALUES = 8
_MOST_TOKENS_PAIRED = 60
_MOST_STATEMENTS_LIFTED = 12
_MOST_FRAMES = 3


class Range(NamedTuple):
    start: int
    end: int

    def holds(self, other: Range) -> bool:
        return self.start <= other.start and other.end <= self.end


class TreeNode(NamedTuple):
    key: Key
    at: Range
    children: Sequence[Range | None]


class ProgramVariant(NamedTuple):
    """A program and its input."""

    text: str
    stdin: str


class Simplification(NamedTuple):
    ranges: Sequence[Range]
    """In order. Each is replaced by the same text."""
    replacement: str = ""
    stdin: str | None = None
    filler: str = ""
    """If given, it takes the place of whatever this edit makes invalid."""


class EditableProgram:
    def __init__(
        self, language: SetLanguage, variant: ProgramVariant, frames: Sequence[tuple[str, str]] = ()
    ):
        """`frames` are the `usual_frames` of the program that this one was reduced from."""
        self.frames = frames
        self.variant, self.text, self.layout = variant, variant.text, language.layout
        self._starts = [0, *accumulate(map(len, sources.split_lines(self.text))), len(self.text)]
        try:
            document = self.layout.language.open(language.source_format)
        except BranchlineError:  # a user's grammar gives no locations
            self.occurrences = []
            return
        document.update(self.text)
        found = (
            TreeNode(use.key, self._range(use.span), [span and self._range(span) for span in use.children])
            for use in document.uses()
        )
        self.occurrences = sorted(found, key=lambda node: (node.at.start - node.at.end, -node.at.start))
        """The nodes and the facts, the longest first and then the last first."""

    def _range(self, span: Span) -> Range:
        return Range(self._starts[span.line] + span.column, self._starts[span.end_line] + span.end_column)

    def apply(self, edit: Simplification) -> ProgramVariant:
        """A line that is left blank goes too."""
        text = self.text
        for start, end in reversed(edit.ranges):
            before, after = text[:start].rstrip(" \t"), text[end:].lstrip(" \t")
            if edit.replacement or before[-1:] not in ("", "\n") or after[:1] not in ("", "\n"):
                gap = before if not edit.replacement and after[:1] in tuple(" ,;)\n") else text[:start]
                text = gap + edit.replacement + text[end:]
            else:
                text = before + after[1:]
        return ProgramVariant(text, self.variant.stdin if edit.stdin is None else edit.stdin)

    def gist(self, edit: Simplification) -> object:
        """Equal for the same edit of the same line, whatever has changed elsewhere in the program."""
        places = tuple((self._line_of(at).strip(), self._text(at)) for at in edit.ranges)
        return places, *edit[1:]

    def passes(self) -> list[list[Callable[[], Iterator[Simplification]]]]:
        """In stages. A later stage costs more runs for less gain, so it waits until the earlier are stuck."""
        return [
            [self.delete_statements, self.unwrap_statements, self.lift_bodies],
            [self.use_descendants, self.delete_parts, self.equal_operands],
            [self.replace_names, self.lift_values],
            [self.use_literals, self.delete_reads, self.delete_text, self.lift_and_repair],
        ]

    @cached_property
    def _nodes(self) -> list[TreeNode]:
        facts = self.layout.language.facts
        return [node for node in self.occurrences if node.key[1] not in facts]

    @cached_property
    def _blocks(self) -> list[list[Range]]:
        """The statements of each sequence."""
        rule = self.layout.language.sequence_rule
        return [list(filter(None, node.children)) for node in self._nodes if node.key[1] == rule]

    @cached_property
    def _values(self) -> list[TreeNode]:
        """The expressions, which are what coverage counts by the construct that holds them."""
        return [node for node in self._nodes if node.key[1] in self.layout.language.holders]

    def _text(self, at: Range) -> str:
        return self.text[at.start : at.end]

    def delete_statements(self) -> Iterator[Simplification]:
        """Halves, then quarters and so on. The last go first, since earlier ones define what they use."""
        for block in self._blocks:
            size = len(block)
            while size:
                for end in range(len(block), 0, -size):
                    yield Simplification([Range(block[max(end - size, 0)].start, block[end - 1].end)])
                size = (size + 1) // 2 if size > 1 else 0

    def unwrap_statements(self) -> Iterator[Simplification]:
        """A compound statement gives way to one of its bodies."""
        for statement in (each for block in self._blocks for each in block):
            for body in (Range(block[0].start, block[-1].end) for block in self._blocks if block):
                if statement.holds(body) and body != statement:
                    yield self._moved(body, statement)

    def lift_bodies(self) -> Iterator[Simplification]:
        """A body replaces a whole sequence around it, so that a function and its call go together."""
        sequences = [Range(block[0].start, block[-1].end) for block in self._blocks if block]
        for outer, inner in combinations(sequences, 2):
            if outer.holds(inner):
                yield self._moved(inner, outer)

    def lift_and_repair(self) -> Iterator[Simplification]:
        """A body that cannot stand alone as it is, because it reads a parameter or holds a `return`."""
        return (edit._replace(filler=value) for edit in self.lift_bodies() for value in _PLAIN_VALUES)

    def lift_values(self) -> Iterator[Simplification]:
        """One statement is left, around one value: `if count < 0: break` becomes `print(1 < 1)`."""
        if not 1 < sum(map(len, self._blocks)) <= _MOST_STATEMENTS_LIFTED:
            return
        whole = Range(self._blocks[0][0].start, self._blocks[0][-1].end)
        values = list(dict.fromkeys(node.at for node in self._values if not self._is_called(node.at)))
        names = sorted(at for at in values if _NAME.fullmatch(self._text(at)))
        atoms = sorted(at for at in values if _complexity(self._text(at)) <= 1)
        for value in (at for at in reversed(values) if at not in atoms):
            for replaced in (names, atoms):
                text = self._text(value)
                for start, end in (at for at in reversed(replaced) if value.holds(at)):
                    text = f"{text[: start - value.start]}1{text[end - value.start :]}"
                yield from (Simplification([whole], before + text + after) for before, after in self.frames)

    def usual_frames(self) -> list[tuple[str, str]]:
        """The text that statements most often have before and after a value, such as `print(` and `)`."""
        statements = [at for block in self._blocks for at in block if "\n" not in self._text(at)]
        frames = Counter(
            (self.text[statement.start : at.start], self.text[at.end : statement.end])
            for statement in statements
            for at in dict.fromkeys(node.at for node in self._values)
            if statement.holds(at) and at != statement and not self._is_called(at)
        )
        return sorted(frames, key=lambda frame: (-frames[frame], len("".join(frame))))[:_MOST_FRAMES]

    def _moved(self, body: Range, onto: Range) -> Simplification:
        shift = max(self._column(body.start) - self._column(onto.start), 0)
        return Simplification([onto], re.sub(rf"\n {{0,{shift}}}", "\n", self._text(body)))

    def _column(self, offset: int) -> int:
        return offset - self.text.rfind("\n", 0, offset) - 1

    def use_descendants(self) -> Iterator[Simplification]:
        """`f(a + b)` becomes `a + b`, or `a`."""
        by_rule: dict[str, list[Range]] = {}
        for node in self._nodes:
            by_rule.setdefault(node.key[1], []).append(node.at)
        for node in self._nodes:
            if node.key[1] != self.layout.language.sequence_rule:
                inside = (at for at in by_rule[node.key[1]] if node.at.holds(at) and at != node.at)
                for text in list(dict.fromkeys(map(self._text, inside)))[:_MOST_DESCENDANTS]:
                    yield Simplification([node.at], text)

    def delete_parts(self) -> Iterator[Simplification]:
        """Runs of children that the grammar lets go: an ELSE, an option, an argument and its comma."""
        for (_, rule, symbols), _, children in self._nodes:
            for size in (4, 3, 2, 1) if rule != self.layout.language.sequence_rule else ():
                for first in reversed(range(len(children) - size + 1)):
                    start, end = children[first], children[first + size - 1]
                    rest = symbols[:first] + symbols[first + size :]
                    if start and end and self.layout.graphs[rule].trace(rest) is not None:
                        yield Simplification([Range(start.start, end.end)])

    def equal_operands(self) -> Iterator[Simplification]:
        """`total < 20` becomes `20 < 20`, which keeps a boundary that the input had to reach."""
        values = {node.at for node in self._values}
        for node in self._nodes:
            operands = [at for at in node.children if at and at in values]
            for at, other in (operands, operands[::-1]) if len(operands) == 2 else ():
                if _complexity(self._text(other)) < _complexity(self._text(at)):
                    yield Simplification([at], self._text(other))

    def replace_names(self) -> Iterator[Simplification]:
        """Each reading of a variable becomes a literal, or what it was computed from."""
        readings: dict[str, list[Range]] = {}
        for at in sorted({node.at for node in self._values if _NAME.fullmatch(self._text(node.at))}):
            if not self._is_called(at):
                readings.setdefault(self._text(at), []).append(at)
        for name, ranges in reversed(readings.items()):
            mentions = (Range(*found.span()) for found in re.finditer(rf"\b{name}\b", self.text))
            lines = [self._line_of(at) for at in mentions if at not in ranges]
            origins = [word for line in lines for word in _NAME.findall(line) if word in readings]
            if len(ranges) == 1:
                origins += [self._text(n.at) for n in self._values if self._line_of(n.at) in lines][1:3]
            for value in dict.fromkeys([*origins, *self._input_values, *_PLAIN_VALUES]) if lines else ():
                if value != name:
                    yield Simplification(ranges, value)

    def _is_called(self, at: Range) -> bool:
        return self.text[at.end : at.end + 1] == "("

    def _line_of(self, at: Range) -> str:
        return self.text[at.start - self._column(at.start) :].partition("\n")[0]

    @cached_property
    def _input_values(self) -> list[str]:
        words = dict.fromkeys(re.findall(r"-?[\w.]+", self.variant.stdin))
        values = [word if _LITERAL.fullmatch(word) else f"'{word}'" for word in words if word.strip(".")]
        return values[:_MOST_INPUT_VALUES]

    def use_literals(self) -> Iterator[Simplification]:
        for at in dict.fromkeys(node.at for node in self._values):
            if not _LITERAL.fullmatch(self._text(at)) and not self._is_called(at):
                yield from (Simplification([at], value) for value in _PLAIN_VALUES)

    def delete_reads(self) -> Iterator[Simplification]:
        """A statement together with a line of the input, since it may be the one that reads it."""
        lines = sources.split_lines(self.variant.stdin)
        for kept in range(len(lines)):
            yield Simplification([], stdin="".join(lines[:kept]))
        for statement in (each for block in self._blocks for each in block):
            for at in range(min(len(lines) - 1, _MOST_INPUT_VALUES)):
                yield Simplification([statement], stdin="".join(lines[:at] + lines[at + 1 :]))

    def delete_text(self) -> Iterator[Simplification]:
        """What no tree holds: comments, blank lines and breaks in a statement. Without a tree, any tokens."""
        for start, end in reversed(list(zip(self._starts, self._starts[1:-1]))):
            yield Simplification([Range(start, end)])
        bodies = [block[0] for block in self._blocks if block]
        for statement in (each for block in self._blocks for each in block):
            inner = (body.start for body in bodies if statement.holds(body) and body != statement)
            head = self.text[statement.start : min(inner, default=statement.end)].rstrip()
            if "\n" in head:
                joined = re.sub(r"(?<=[(\[{])\s+|,?\s+(?=[)\]}])", "", " ".join(head.split()))
                yield Simplification([Range(statement.start, statement.start + len(head))], joined)
        tokens = [] if self.occurrences else [Range(*found.span()) for found in _TOKEN.finditer(self.text)]
        for opening, closing in combinations(tokens[:_MOST_TOKENS_PAIRED], 2):
            if self._text(opening) + self._text(closing) in ("()", "[]", "{}"):
                yield Simplification([opening, closing])
        for size in (32, 16, 8, 6, 5, 4, 3, 2, 1):
            for at in reversed(range(0, len(tokens) - size + 1, max(size // 4, 1))):
                yield Simplification([Range(tokens[at].start, tokens[at + size - 1].end)])

    def repairs(self, line: int, value: str) -> Iterator[Simplification]:
        """The edits that may make a line valid, the smallest first: a literal for a value or a statement."""
        places = {node.at for node in self._values} | {each for block in self._blocks for each in block}
        on_line = (at for at in places if self._starts[line] <= at.start < self._starts[line + 1])
        return (Simplification([at], value) for at in sorted(on_line, key=lambda at: (at.end - at.start, at)))

    def removing(self, place: Range) -> Iterator[Simplification]:
        """The edits that may take away the construct at `place`, those that take least else first."""
        edits = (
            *self.use_descendants(),
            *self.delete_parts(),
            *self.use_literals(),
            *self.unwrap_statements(),
        )
        edits += tuple(Simplification([each]) for block in self._blocks for each in block)
        near = [each for each in edits if each.ranges[0].holds(place) or place.holds(each.ranges[0])]
        return iter(sorted(near, key=lambda each: len(self._text(each.ranges[0])) - len(each.replacement)))


def _complexity(text: str) -> int:
    """0 for a literal, 1 for a name, and more for anything longer."""
    return 0 if _LITERAL.fullmatch(text) else len(_TOKEN.findall(text))
