"""Constants for a hole: its usual ones, and those of the docstring, the file and the examples."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import Any

from branchline.execution.examples import Example
from branchline.idioms.kinds import TESTS, kinds_of
from branchline.idioms.library import Idiom, kind_name
from branchline.idioms.programs import Expression, Leaf
from branchline.synthesis.intent import Intent, split_words
from branchline.synthesis.retrieval.cues import fallbacks_in
from branchline.synthesis.search.constants import (
    atoms,
    constants_for,
    patterns_for,
    shape_of_text,
    shared_start,
    texts_in,
)
from branchline.synthesis.search.parsing import formats_of, layouts_for, number_formats
from branchline.synthesis.search.terms import literal_cost

Priced = Iterable[tuple[Any, float]]
Options = list[tuple[float, Expression]]

_MOST_OPTIONS = 24
_MENTIONED = 1.5  # bits for a constant that the programmer wrote down
_UNRELATED = 2.5  # further bits for a constant of the file that no word points to
_SCALARS = "needle affix label sep glue char zone num bound factor n nat size tiny places year value key"
_COLLECTIONS = ("group", "words", "mapping", "counts")


class Constants:
    def __init__(self, examples: Sequence[Example], intent: Intent) -> None:
        self._examples, self._intent = examples, intent
        self._inputs = [texts_in(example.args) for example in examples]
        self._outputs = [texts_in(example.output) for example in examples]
        self._mentioned = intent.constants
        self._in_file = {name: kinds_of([value]) for name, value in intent.file_constants.items()}
        self._by_kind: dict[str, dict[str, tuple[float, Any]]] = {}
        self._options: dict[tuple[str, str], Options] = {}

    def options(self, idiom: Idiom, hole: str) -> Options:
        """Cheapest first."""
        kind, usual = kind_name(hole), idiom.usual_values.get(hole, [])
        key = kind, repr(usual)
        if key not in self._options:
            found = dict(self._of_kind(kind))
            for place, value in enumerate(usual):
                # What the programmer mentions comes before what is usual, and both together before either.
                bits = (_MENTIONED + 0.5) * any(cost <= _MENTIONED for cost, _ in found.values())
                bits = 0 if found.get(repr(value), (9,))[0] <= _MENTIONED else bits + math.log2(1 + 2 * place)
                found[repr(value)] = min(bits, found.get(repr(value), (bits,))[0]), value
            for name, kinds in self._in_file.items():
                if kind in kinds and (usual or found or kind in _COLLECTIONS):
                    value = self._intent.file_constants[name]
                    bits = _MENTIONED + _UNRELATED * (1 - self._intent.relevance(name))
                    found[name] = min(bits, found.pop(repr(value), (9,))[0]), value
            best = sorted(found.items(), key=lambda item: item[1][0])[:_MOST_OPTIONS]
            rows = len(self._examples)
            self._options[key] = [(bits, Leaf(source, [value] * rows)) for source, (bits, value) in best]
        return self._options[key]

    def _of_kind(self, kind: str) -> dict[str, tuple[float, Any]]:
        if kind not in self._by_kind:
            priced = list(_FROM_EXAMPLES[kind](self)) if kind in _FROM_EXAMPLES else []
            if kind in _SCALARS.split():
                # A number such as 18 is mentioned because it is needed, so a program gains by using it.
                priced += [
                    (each, -1 if TESTS["num"](each) and abs(each) > 2 else _MENTIONED)
                    for each in self._mentioned
                ]
            found = self._by_kind[kind] = {}
            for value, bits in sorted(priced, key=lambda pair: pair[1]):
                if TESTS[kind](value):
                    found.setdefault(repr(value), (bits, value))
        return self._by_kind[kind]

    def _shared(self, pattern: str, rows: list[list[str]], bits: float) -> Priced:
        """What the pattern finds in these rows; cheaper if it is found in more of them."""
        counts = Counter(
            part for texts in rows for part in dict.fromkeys(re.findall(pattern, "\0".join(texts)))
        )
        return [(part, bits + 2 * math.log2(len(rows) / times)) for part, times in counts.most_common(6)]

    def _separators(self) -> Priced:
        return [*self._shared(r"[^\w\0]|_", self._inputs, 2), *self._shared(r"[^\w\0]{2,3}", self._inputs, 3)]

    def _glues(self) -> Priced:
        marks = self._shared(r"[^\w\0]|_", self._outputs, 2.5)
        return [*marks, *self._shared(r"[^\w\0]{2,4}", self._outputs, 3), ("", 3)]

    def _characters(self) -> Priced:
        return [*self._glues(), *self._separators(), *self._shared(r"([0xX])\1", self._outputs, 3)]

    def _needles(self) -> Priced:
        return [*self._separators(), *self._suggested_texts, *self._words_in_examples]

    @cached_property
    def _suggested_texts(self) -> Priced:
        """Words that the inputs share, and text that the outputs gain or lose."""
        return [
            (value, bits)
            for value, bits in constants_for(self._examples[:6])
            if type(value) is str and bits > 3
        ]

    @cached_property
    def _words_in_examples(self) -> Priced:
        """Words of the name and the description that the examples hold too, such as `.pdf`."""
        shown = "\0".join(text for row in (*self._inputs, *self._outputs) for text in row).lower()
        said = re.findall(r"(?<!\w)\.?\w{2,}", self._intent.description)
        said += [form for word in split_words(self._intent.name) for form in (word, f".{word}")]
        words = [word for word in dict.fromkeys(said) if len(word) > 2 and word not in ("the", "and")]
        return [
            (word, 2 if word[0] == "." else 2.5)
            for word in words
            if re.search(rf"{re.escape(word.lower())}\b", shown)
        ]

    def _shapes(self) -> Iterator[tuple[Any, float]]:
        """Regular expressions for the texts that a test accepts, or else for those that are extracted."""
        accepted = [row[0] for row, each in zip(self._inputs, self._examples) if row and each.output is True]
        for is_exact in (True, False):
            shapes = {shape_of_text(text, is_exact) for text in accepted}
            if len(shapes) == 1 and 0 < len(shape := shapes.pop()) <= 9:
                bits = len(shape) / 2 + 2 * (not is_exact) + 3 / len(accepted)
                yield "".join(shape), bits
                start = re.match(r"[A-Za-z]{2,}", shared_start(accepted))
                if start and start[0] in self._intent.description:
                    yield start[0] + "".join(shape_of_text(accepted[0][start.end() :], is_exact)), bits - 2
        yield from patterns_for(self._examples)

    def _affixes(self) -> Iterator[tuple[Any, float]]:
        """What the outputs, or else the inputs, start or end with."""
        for rows in (self._outputs, self._inputs):
            texts = sorted({text for row in rows for text in row if text})
            for step in (1, -1) if len(texts) > 1 else ():
                if common := shared_start([text[::step] for text in texts])[::step]:
                    whole = re.sub(r"\d+$" if step == 1 else r"^[.\d]*\d", "", common)
                    yield from ((each, 2 + literal_cost(each) / 2) for each in (whole, common) if each)
        yield from self._suggested_texts
        yield from self._words_in_examples
        yield from self._shared(r"[^\w\0\s]+(?=\0|$)", self._outputs, 4)

    def _labels(self) -> Iterator[tuple[Any, float]]:
        """Outputs as they stand. One that occurs once, and that no word hints at, is dear."""
        said = f"{self._intent.name} {self._intent.description}".lower()
        for text, times in Counter(text for row in self._outputs for text in row).most_common(8):
            is_said = re.search(rf"(?<![a-z]){re.escape(text.lower())}(?![a-z])", said) and text
            yield text, _MENTIONED if is_said else 4 if times > 1 else 3 + literal_cost(text)

    def _sizes(self) -> Iterator[tuple[Any, float]]:
        yield from ((size, 2.5 + math.log2(size)) for size in range(1, 11))
        outputs = [example.output for example in self._examples]
        for values in (outputs, [part for value in outputs if type(value) is list for part in value]):
            if lengths := [len(value) for value in values if isinstance(value, str | list | tuple)]:
                yield from (
                    (max(lengths), 3),
                    (min(lengths), 4),
                    (max(lengths) - 3, 5),
                    (max(lengths) - 1, 5),
                )

    def _bounds(self) -> Iterator[tuple[Any, float]]:
        yield from ((0, 3), (1, 5), (10, 6), (100, 6))
        numbers = [atom for example in self._examples for atom in atoms(example.output) if TESTS["num"](atom)]
        for number in (min(numbers), max(numbers)) if numbers else ():
            yield number, 2 + literal_cost(number)

    def _factors(self) -> Priced:
        return [
            (number, literal_cost(number)) for number in (2, 5, 10, 100, 1000, 15, 25, 50, 0.5, 0.25, 0.05)
        ]

    def _keys(self) -> Iterator[tuple[Any, float]]:
        """The fields of records, cheaper if the programmer names them, and the positions in rows."""
        words = set(self._intent.words)
        for key in self.fields:
            yield key, 0.5 if words & {*key.lower().split("_"), f"{key.lower()}s"} else 2
        if any(TESTS["rows"](arg) and arg for example in self._examples for arg in example.args):
            yield from ((0, 2), (1, 2), (2, 3.5), (-1, 3.5))

    @cached_property
    def fields(self) -> list[str]:
        """The keys that recur in the dictionaries among the inputs."""
        return self._fields([example.args for example in self._examples])

    def _new_fields(self) -> Priced:
        return [(key, 2) for key in self._fields([example.output for example in self._examples])]

    def _fields(self, rows: list[Any]) -> list[str]:
        counts = Counter(key for row in rows for key in dict.fromkeys(_keys_in(row)))
        return [key for key, times in counts.most_common(10) if times > 1 or len(rows) == 1]

    def _values(self) -> Iterator[tuple[Any, float]]:
        yield from ((value, 4) for value in (None, 0, "", True, False))
        words = set(self._intent.words)
        for text, bits in self._shared(r"[^\0]+", self._inputs, 5):
            yield text, _MENTIONED if text.lower() in words else bits

    def _defaults(self) -> Iterator[tuple[Any, float]]:
        yield from ((value, _MENTIONED if type(value) is str else 5) for value in self._mentioned)
        yield from ((value, 1) for value in fallbacks_in(self._intent.description))
        for example in self._examples:
            if not example.output or example.output == -1:
                yield example.output, 2
        yield from ((text, bits + 1) for text, bits in self._labels() if bits <= 4 or is_placeholder(text))

    def _layouts(self) -> Iterator[tuple[Any, float]]:
        """Formats that read the dates among the inputs: most of them, as some may be invalid on purpose."""
        for column in self._text_columns:
            counts = Counter(layout for text in column for layout in formats_of(text))
            for layout, times in counts.most_common(6):
                cost = next(formats_of(text)[layout] for text in column if layout in formats_of(text))
                yield layout, cost + 4 * (1 - times / len(column)) + 0.1 * layout.startswith("%d/")

    def _mixed_layouts(self) -> Priced:
        return [
            (layouts, 1 + day_first)
            for column in self._text_columns
            for day_first in (False, True)
            if len(layouts := layouts_for(column, day_first)) > 1
        ]

    @cached_property
    def _text_columns(self) -> list[list[str]]:
        columns = zip(*(example.args for example in self._examples))
        return [[text.strip() for text in texts_in(column)[:12] if len(text) < 50] for column in columns]

    def _formats(self) -> Priced:
        texts = [text for row in self._outputs for text in row if 0 < len(text) < 50]
        return [(layout, 1 + cost) for text in texts[:3] for layout, cost in formats_of(text).items()]

    def _specs(self) -> Priced:
        texts = [text for row in self._outputs for text in row][:3]
        return [(spec, cost - 1) for text in texts for spec, cost in number_formats(text[:50], False) if spec]

    def _zones(self) -> Iterator[tuple[Any, float]]:
        words = " ".join(self._intent.words)
        yield from ((zone, 1) for zone in re.findall(r"\b[A-Z]\w+/[\w/]+", self._intent.description))
        for names, zone in _ZONES.items():
            city = zone.partition("/")[2].replace("_", " ").lower()
            yield zone, _MENTIONED if re.search(rf"\b({city}|{names})\b", words) else 7


_ZONES = {
    "eastern|est|et|nyc": "America/New_York",
    "pacific|pst|pt": "America/Los_Angeles",
    "cst": "America/Chicago",
    "uk|bst": "Europe/London",
    "cet|german": "Europe/Berlin",
    "french": "Europe/Paris",
    "japan|jst": "Asia/Tokyo",
    "india|ist": "Asia/Kolkata",
    "china|beijing": "Asia/Shanghai",
    "aest": "Australia/Sydney",
}
_FROM_EXAMPLES: dict[str, Callable[[Constants], Priced]] = {
    "sep": Constants._separators,
    "glue": Constants._glues,
    "char": Constants._characters,
    "needle": Constants._needles,
    "affix": Constants._affixes,
    "label": Constants._labels,
    "size": Constants._sizes,
    "places": lambda _: ((2, 2), (1, 2.5), (3, 3), (4, 3.5), (0, 4), (6, 5), (5, 5)),
    "bound": Constants._bounds,
    "factor": Constants._factors,
    "key": Constants._keys,
    "field": Constants._new_fields,
    "value": Constants._values,
    "default": Constants._defaults,
    "layout": Constants._layouts,
    "layouts": Constants._mixed_layouts,
    "format": Constants._formats,
    "spec": Constants._specs,
    "shape": Constants._shapes,
    "zone": Constants._zones,
}


def is_placeholder(value: Any) -> bool:
    """Whether this is a value that functions commonly return when they have no answer."""
    if isinstance(value, str):
        return value.lower() in ("", "n/a", "unknown", "invalid", "none", "-", "error", "anonymous", "other")
    return not isinstance(value, date) and (not value or value == -1)


def _keys_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from (key for key in list(value)[:12] if isinstance(key, str))
        value = list(value.values())
    for item in value[:6] if isinstance(value, list | tuple) else ():
        yield from _keys_in(item)
