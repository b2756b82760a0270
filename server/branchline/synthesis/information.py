"""Two sides of one account, in bits: what the outputs tell, and what a program takes to write down.

A program is believable when it is much shorter than the outputs that it explains. So an output that only
copies its input tells little, and a constant that nobody mentioned costs all of its digits or letters.
"""

import ast
import math
import re
import string
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from branchline.execution.examples import Example
from branchline.synthesis.intent import Intent, split_words

_MOST_EXAMPLES = 40
_MOST_ITEMS = 40
_MOST_CHARACTERS = 300
_ALPHABETS = (string.ascii_lowercase, string.hexdigits.lower(), string.punctuation, "aeiouaeiou")
_FREE_NUMBERS = {0, 1, -1}
_EVERYDAY_NUMBERS = {2: 1.5, -2: 3, 3: 4, 10: 3, 100: 3, 0.5: 4, 4: 5, 5: 5}
_EVERYDAY_NUMBERS |= dict.fromkeys((7, 8, 12, 16, 24, 60, 180, 255, 360, 1000, 1024, 3600, 86400), 5)
_NODE_BITS: dict[type, float] = {
    **dict.fromkeys((ast.Call, ast.BinOp, ast.Compare, ast.AugAssign, ast.comprehension, ast.For), 3),
    **dict.fromkeys((ast.Subscript, ast.UnaryOp, ast.Tuple, ast.List, ast.Dict, ast.Set, ast.Lambda), 1.5),
    **dict.fromkeys((ast.IfExp, ast.If, ast.While, ast.BoolOp), 3),
    **dict.fromkeys((ast.Constant, ast.FormattedValue), 0.5),
    ast.Name: 0.5,
}


def evidence(examples: Sequence[Example]) -> float:
    """What it takes to give the outputs to someone who has the inputs and no program."""
    examples = examples[:_MOST_EXAMPLES]
    tally = Counter(repr(example.output) for example in examples)
    texts = [example.output for example in examples if isinstance(example.output, str)]
    is_label = len(tally) <= 2 and len(examples) > len(tally)
    bits, seen = 0.0, set()
    for example in examples:
        key = repr(example.output)
        if key in seen or is_label:
            bits += math.log2(len(examples) / tally[key]) + 0.3 * is_label
        else:
            bits += output_bits(example, texts if len(texts) > 1 else ())
        seen.add(key)
    return bits


def output_bits(example: Example, all_outputs: Sequence[str] = ()) -> float:
    parts = list(parts_of(example.args))[1:200]
    given = " ".join(str(part) for part in parts if not isinstance(part, list | tuple | set | dict))
    positions = {repr(part) for part in parts}
    sequences = [list(map(repr, part)) for part in parts if isinstance(part, list | tuple)]

    def bits(value: Any) -> float:
        plain = written_out(value)
        return min(plain, 1 + math.log2(len(positions))) if repr(value) in positions else plain

    def written_out(value: Any) -> float:
        if value is None or isinstance(value, bool):
            return 1
        if isinstance(value, str):
            return _text_bits(value[:_MOST_CHARACTERS], given.lower(), all_outputs)
        if isinstance(value, float):
            return 2 + 3 * len(f"{abs(value):.9g}".replace(".", "").strip("0"))
        if isinstance(value, int):
            return 1.5 + min(value.bit_length(), 100)
        if not isinstance(value, list | tuple | set | frozenset | dict):
            return 12
        items = list(value.items() if isinstance(value, dict) else value)[:_MOST_ITEMS]
        distinct = {repr(item): item for item in items}
        listed = (
            1 + math.log2(1 + len(items)) + len(items) - len(distinct) + sum(map(bits, distinct.values()))
        )
        return min([listed, *(_selection_bits(list(map(repr, items)), each) for each in sequences)])

    return bits(example.output)


def parts_of(value: Any) -> Iterator[Any]:
    """The value and all that it holds."""
    yield value
    if isinstance(value, list | tuple | set | frozenset | dict):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from parts_of(item)


def _selection_bits(items: list[str], source: list[str]) -> float:
    """To say which items of the source these are: a stretch costs its ends, and a subset a bit an item."""
    if items in (source[: len(items)], source[len(source) - len(items) :]):
        return 1 + math.log2(1 + len(source))
    remaining = iter(source)
    return 1 + len(source) if all(item in remaining for item in items) else math.inf


def _text_bits(text: str, given: str, others: Sequence[str]) -> float:
    """A stretch of the inputs costs a position and a length, and one that all outputs share little."""
    bits, at = 1.0, 0
    while at < len(text):
        copied = shared = 0
        while at + copied < len(text) and text[at : at + copied + 1].lower() in given:
            copied += 1
        while others and at + shared < len(text) and all(text[at : at + shared + 1] in o for o in others):
            shared += 1
        if shared > max(copied, 1):
            bits += 2
        else:
            piece = text[at : at + copied].lower()
            ends = 1 if given.startswith(piece) or given.endswith(piece) else 1.5
            bits += min(4 * copied, 1 + ends * math.log2(1 + len(given))) if copied else 4
        at += max(copied, shared, 1)
    return bits


@dataclass(frozen=True)
class ProgramLength:
    structure: float
    numbers: float
    texts: float
    branches: int
    fixed_positions: int
    """How often it counts on a position other than the first two and the last."""

    @property
    def total(self) -> float:
        return self.structure + self.numbers + self.texts


class ConstantPrices:
    """What a constant costs, to someone who has read the request."""

    def __init__(self, examples: Sequence[Example], intent: Intent) -> None:
        examples = examples[:_MOST_EXAMPLES]
        self._stated = {repr(value) for value in intent.constants if value not in intent.members}
        self._words = {*intent.words, *split_words(" ".join(intent.parameters))}
        self._description = intent.description
        self._inputs = [repr(example.args) for example in examples]
        self._outputs = [
            each.output if isinstance(each.output, str) else repr(each.output) for each in examples
        ]
        outputs = {each.output for each in examples if isinstance(each.output, str)}
        self._outcomes = outputs if len(outputs) == 2 < len(examples) else set()
        """Two texts that name the outcomes of a test. They are free, and are no evidence either."""
        tables = [part for each in examples for part in parts_of(each.args) if isinstance(part, dict)]
        keys = Counter(key for table in tables for key in table if isinstance(key, str))
        self.fields = {key for key, count in keys.items() if 2 * count > len(tables) > 1}
        """The keys that most dicts of the inputs have."""
        held = Counter(value for table in tables for value in table.values() if isinstance(value, str))
        self.labels = {*intent.members, *(value for value, count in held.items() if count > 1)}
        """The members of enums, and the texts that recur in those dicts, such as "active"."""

    def is_stated(self, value: Any) -> bool:
        if isinstance(value, str) and (words := split_words(value)):
            return self._words.issuperset(words) or (len(value) > 2 and value in self._description)
        return repr(value) in self._stated or (
            type(value) is float and value % 1 == 0 and repr(int(value)) in self._stated
        )

    def bits(self, value: Any) -> float:
        if value is None or isinstance(value, bool) or value in ("", *_FREE_NUMBERS) or self.is_stated(value):
            return 0
        if isinstance(value, str):
            return self._text_bits(value)
        if not isinstance(value, int | float):
            return 4 * len(repr(value))
        if abs(value) > 1e30 or value != value:
            return 100
        digits = f"{abs(value):.12g}".replace(".", "").strip("0")
        return _EVERYDAY_NUMBERS.get(value, 3.5 + 3.3 * len(digits))

    def _text_bits(self, text: str) -> float:
        if text in self._outcomes:
            return 0
        if (
            text in self.fields
            or text in self.labels
            or (len(text) >= 5 and any(text.lower() in each for each in _ALPHABETS))
        ):
            return 2
        spelled = sum(4.5 if character.isalnum() else 2 for character in text)
        if len(self._inputs) > 1 and any(
            all(text in each for each in side) for side in (self._inputs, self._outputs)
        ):
            return min(spelled, 1 + math.log2(len(text)))
        # The letters of a pattern or a format are operators, but for the words in it.
        if re.search(r"%[a-zA-Z]|\\[a-zA-Z]|\[.+\]|^[<>^+,0-9.]*[dfbxo%]$", text):
            words = re.findall(r"(?<![\\%])[A-Za-z]{3,}", re.sub(r"\[.*?\]", "", text))
            return min(spelled, 2 + 0.5 * len(text) + 4 * sum(map(len, words)))
        return spelled

    def length(self, tree: ast.AST) -> ProgramLength:
        structure = numbers = texts = branches = positions = 0.0
        for node in ast.walk(tree):
            structure += _NODE_BITS.get(type(node), 0)
            match node:
                case ast.Constant(str() | bytes() as value):
                    texts += self.bits(value)
                case ast.Constant(value):
                    numbers += self.bits(value)
                case ast.IfExp() | ast.If():
                    branches += 1
                case ast.Subscript(slice=index):
                    bounds = (index.lower, index.upper) if isinstance(index, ast.Slice) else (index,)
                    given = [getattr(getattr(each, "operand", each), "value", None) for each in bounds]
                    positions += any(type(each) is int and self.bits(each) > 0 for each in given)
        return ProgramLength(structure, numbers, texts, int(branches), int(positions))
