"""The constants and regular expressions that a task's examples suggest, each with its cost."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import Any

from branchline.execution.examples import Example
from branchline.synthesis.search.terms import literal_cost

_MOST_TEXTS = 22
_READ_UP_TO = 200  # characters of each text


def atoms(value: Any) -> Iterator[Any]:
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple | set | frozenset):
        for item in sorted(value, key=repr) if isinstance(value, set | frozenset) else value:
            yield from atoms(item)
    else:
        yield value


def shared_start(texts: list[str]) -> str:
    first, last = min(texts), max(texts)
    return next((first[:at] for at, mark in enumerate(first) if mark != last[at]), first)


def texts_in(value: Any) -> list[str]:
    return [atom[:_READ_UP_TO] for atom in atoms(value) if isinstance(atom, str)]


def constants_for(examples: Sequence[Example]) -> list[tuple[Any, int]]:
    costs: dict[Any, int] = {number: literal_cost(number) for number in (0, 1, 2, -1, 3, 4, 10, 5, -2)}
    costs |= {100: 6, 6: 7, 7: 7, 8: 7, 9: 7, -3: 7}
    sizes = {len(example.output) if isinstance(example.output, str | list) else 0 for example in examples}
    if len(sizes) == 1 < len(examples) and max(sizes) > 4:
        costs[max(sizes)] = 5
    texts: dict[str, int] = {}
    for text, cost in _text_constants(examples):
        if text and cost < texts.get(text, 99):
            texts[text] = cost
    return [*costs.items(), *sorted(texts.items(), key=lambda item: (item[1], item[0]))[:_MOST_TEXTS]]


def _text_constants(examples: Sequence[Example]) -> Iterator[tuple[str, int]]:
    inputs = ["\0".join(texts_in(example.args)) for example in examples]
    outputs = ["\0".join(texts_in(example.output)) for example in examples]
    count = len(examples)

    def shared(pattern: str, texts: list[str]) -> list[tuple[str, int]]:
        found = Counter(part for text in texts for part in sorted(set(re.findall(pattern, text))))
        return found.most_common(12)

    for mark, times in shared(r"[^\w\0]|_", inputs):
        yield mark, 2 if 2 * times >= count else 3
    for mark, times in shared(r"[^\w\0]|_", outputs):
        yield mark, 3 if 2 * times >= count else 6
    for texts in (inputs, outputs):
        for marks, times in shared(r"[^\w\0]{2,4}", texts):
            if 2 * times > count:
                yield marks, 3 if times == count else 5
    if any(re.search(r"\d", text) for text in inputs + outputs):
        yield from (("0", 4), ("1", 6))
    if count > 1:
        for pattern in (r"[^\W\d_]{2,}", r"[^\W\d_]+[^\w\0]+", r"[^\w\0]+[^\W\d_]+[^\w\0]*"):
            for word, times in shared(pattern, inputs)[:3]:
                if times == count or (times >= 2 and 3 * times >= count):
                    yield word, 5 if times == count else 8
    yield from _neighbours(inputs, outputs)
    yield from _changes(inputs, outputs)
    yield from ((key, 2) for example in examples for key in _keys(example.args))
    if not all(re.search(r"[^\d\0]", text) for text in outputs) or len(set(outputs)) < count:
        yield from _marks_of_groups(examples, inputs)
        yield from ((letter, 6) for letter, times in shared(r"[^\W_]", inputs)[:6] if times > 1)


def _keys(value: Any) -> Iterator[str]:
    """The field names of records."""
    if isinstance(value, dict):
        yield from (key for key in list(value)[:8] if isinstance(key, str))
        value = list(value.values())
    for item in value[:3] if isinstance(value, list | tuple) else ():
        yield from _keys(item)


def _neighbours(inputs: list[str], outputs: list[str]) -> Iterator[tuple[str, int]]:
    """What always comes just before or after the output, where that is a part of the input."""
    cuts = [text.partition(output) for text, output in zip(inputs, outputs) if output and output in text]
    if cuts:
        before = shared_start([cut[0][::-1] for cut in cuts])[::-1]
        after = shared_start([cut[2] for cut in cuts])
        cost = 5 if len(cuts) > 1 else 8
        for match in (re.search(r"[^\W_]+[\W_]*$", before), re.match(r"[\W_]*[^\W_]+", after)):
            if match:
                yield match[0], cost


def _changes(inputs: list[str], outputs: list[str]) -> Iterator[tuple[str, int]]:
    """Text that goes or comes in most examples."""
    changed = Counter(
        part
        for before, after in zip(inputs, outputs)
        for part in dict.fromkeys(part for change in differences(before, after) for part in change)
        if len(part) <= 20 and "\0" not in part
    )
    for part, times in changed.most_common(5):
        if times > 1:
            yield part, 5 + len(part) // 3


def differences(before: str, after: str) -> list[tuple[str, str]]:
    """The (old, new) stretches that turn one text into the other."""
    matcher = SequenceMatcher(None, before[:_READ_UP_TO], after[:_READ_UP_TO], autojunk=False)
    return [(before[a:b], after[c:d]) for tag, a, b, c, d in matcher.get_opcodes() if tag != "equal"]


def _marks_of_groups(examples: Sequence[Example], inputs: list[str]) -> Iterator[tuple[str, int]]:
    """What the inputs that share an output have in common: words that no other has, or any longest text."""
    groups = defaultdict(list)
    for example, text in zip(examples, inputs):
        groups[repr(example.output)].append(text)
    for group in groups.values():
        for texts in (group, [text.lower() for text in group]):
            if len(texts) > 1 and (common := _longest_common(texts)):
                yield common.strip(), 6 + (len(common) < 3)
        others = "\0".join(text for text in inputs if text not in group).lower()
        for word in dict.fromkeys(
            re.findall(r"[^\W\d_]{2,}", group[0]) if others and len(groups) <= 3 else ()
        ):
            if word.lower() not in others and all(word.lower() in text.lower() for text in group):
                yield word, 4 if len(group) > 1 else 7


def _longest_common(texts: list[str]) -> str:
    first, best = min(texts, key=len), ""
    for start in range(len(first)):
        while start + len(best) < len(first):
            longer = first[start : start + len(best) + 1]
            if "\0" in longer or not all(longer in text for text in texts):
                break
            best = longer
    return best


def patterns_for(examples: Sequence[Example]) -> list[tuple[str, int]]:
    """Regular expressions for the shape that the outputs, or words in them, have in common."""
    outputs = [texts_in(example.output) for example in examples]
    copied = [
        [text for text in texts if text and any(text in source for source in texts_in(example.args))]
        for example, texts in zip(examples, outputs)
    ]
    patterns = {}
    for exact in (False, True):
        shapes = {shape_of_text(text, exact) for texts in copied for text in texts}
        if len(shapes) == 1 and 2 * sum(map(bool, copied)) > len(examples):
            shape = shapes.pop()
            patterns["".join(shape)] = 3 + min(len(shape), 5) + 2 * exact
    numbers = [{len(run) for text in texts for run in re.findall(r"\d{2,}", text)} for texts in outputs]
    for width in sorted(set.intersection(*numbers))[:2]:
        patterns.setdefault(rf"\d{{{width}}}", 6)
    marks = sorted({mark for texts in copied for text in texts for mark in re.findall(r"\W", text)})
    if 0 < len(marks) <= 3:
        numeric = not any(re.search(r"[^\W\d]", text) for texts in copied for text in texts)
        kind = r"\d" if numeric else r"\w"
        patterns.setdefault(f"{kind}[{kind}{re.escape(''.join(marks))}]*{kind}", 8)
    return list(patterns.items())


def shape_of_text(text: str, exact: bool) -> tuple[str, ...]:
    """A regular expression for each run of digits or letters, and each mark. `exact` keeps the lengths."""

    def kind(character: str) -> str:
        if character.isdigit():
            return r"\d"
        if character.isalpha():
            return "[A-Z]" if character.isupper() else "[a-z]"
        return re.escape(character) if character in r".^$*+?{}[]\|()" else character

    runs = [(name, len(list(run))) for name, run in groupby(text, kind)]
    return tuple(
        name * size if name not in (r"\d", "[A-Z]", "[a-z]")
        else f"{name}+" if not exact
        else f"{name}{{{size}}}" if size > 1
        else name
        for name, size in runs
    )  # fmt: skip
