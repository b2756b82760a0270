"""Tasks from the named idioms. Each has a description and often a name, as a programmer's request does."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from random import Random
from typing import Any

from branchline.aster.training.problems.generated import lexicon, texts
from branchline.aster.training.problems.generated.columns import ROWS
from branchline.aster.training.problems.generated.inputs import Draw
from branchline.aster.training.problems.task import TrainingTask, choose_examples
from branchline.execution.examples import Example, Spec
from branchline.idioms.kinds import SECONDARY
from branchline.idioms.library import EACH, Idiom, IdiomVariant, idioms, kind_name
from branchline.idioms.programs import FilledIdiom, Leaf, Raised, source_of

_LONGEST_VALUE = 130
# For each kind of text, the layouts that a column may have, in the notation of `texts.py`.
_LAYOUTS = {
    "text": "{prose}|{Prose}{stop}|{wOrds}|{pad}{word}{gap}{words}{pad}|{Word} {words}. {Word} {word}.|{wOrd}"
    "|{words} ({word}) #{word} {n}|{wOrd}{mark} {wOrd}{mark}{nn}",
    "word": "{word}|{Word}|{First}|{month}|{AAA}",
    "amount": "{n}|{real}|${grouped}.{d2}|{n}%|{n} {unit}|{AAA}{n}|{word} {nn} {word} {n}|{nn}-{nn},{nn}",
    "bits": "{bits}",
    "clock": "{twelve}:{sixty}|{nn}:{sixty}:{sixty}|{twelve}:{sixty} AM~{twelve}:{sixty} PM",
    "color": "#{hex}|{hex}~#{d3}",
    "csv": '{First},{nn},{city}|{word},"{word}, {word}",{n}|name,age\n{First},{nn}\n{First},{nn}',
    "datetext": "{date}",
    "digits": "{d5}~{d4}|{d4} {d4} {d4} {d4}|{d5}{d4}~{d5}{d5}",
    "duration": "{d1}h {nn}m~{nn}m~{d1}h",
    "email": "{first}@{word}.{tld}|{first}.{last}@{word}.{tld}~{word}|{First} <{first}+{a}@{word}.{tld}>",
    "html": '<b>{words}</b> {word}|<a href="/{word}">{word}</a> &amp; {word}',
    "ident": "{snake}|{kebab}|{Camel}|{word}{Camel}",
    "ip": "{byte}.{byte}.{byte}.{byte}~10.{byte}.{byte}.{n}",
    "json": '{"{a}": {n}}~[{n}, {n}]~{word}',
    "lines": "{words}\n{words}~{word}\n\n{pad}{words}\n# {word}",
    "path": "/{folders}/{word}.{ext}|{word}.{ext}~{folders}/{snake}|{folders}/{Word}.{ext}",
    "person": "{First} {Last}~{First} {First} {Last}|{first} {last}|{Last}, {First}|{title} {First} {Last}",
    "phone": "{d3}-{d3}-{d4}~({d3}) {d3} {d4}~{d3}-{d4}|{d5}{d5}",
    "ranges": "{d1}-9,{nn}~{d1}-12~{d1},{d1}",
    "roman": "XIV~IX~MCMXC~LVIII~III~XL~CD",
    "settings": "{word}={n},{word}={n}|{word}={word}&{a}={n}|{word}={n}\n{word}={word}|{Word}: {words}",
    "url": "https://www.{word}.{tld}/{folders}~http://{word}.{tld}:{d4}/{word}?{a}={n}&q={word}#{word}",
    "version": "{d1}.{nn}.{d1}",
}
_RANGES = {
    **dict.fromkeys(("n", "big"), (-20, 999)),
    **dict.fromkeys(("nat", "bound"), (0, 60)),
    **dict.fromkeys(("size", "tiny", "places"), (1, 4)),
    "factor": (2, 25),
    "seconds": (0, 99_999),
    "stamp": (10**9, 2 * 10**9),
    "year": (1890, 2030),
    "month": (1, 12),
}
_FEW: dict[str, Sequence[Any]] = {
    "sep": (",", " ", "-", "/", "=", "."),
    "glue": (", ", "-", "_", " ", ":"),
    "char": "*-0. +",
    "needle": ("a", "e", " ", "the", "q", "-"),
    "affix": ("#", "...", ".txt", "a", "/", "!"),
    "label": lexicon.STATUSES,
    "layout": ("%Y-%m-%d",),
    "layouts": (("%Y-%m-%d", "%m/%d/%Y"),),
    "format": texts.DATE_FORMATS,
    "spec": (".2f", ",.1f", ".0%"),
    "shape": (r"\d+", "[A-Z][a-z]+", r"\w+"),
    "zone": ("UTC",),
    "flag": (True, False),
    "field": ("first", "second", "total", "label"),
    "default": (None, 0, ""),
}


def _some(draw: Draw, fewest: int = 1, most: int = 5) -> Draw:
    return lambda rng: [draw(rng) for _ in range(rng.randint(fewest, most))]


def _mapping(draw: Draw) -> Draw:
    return lambda rng: {key: draw(rng) for key in rng.sample("abcde", rng.randint(1, 4))}


def _digit(rng: Random) -> int:
    return rng.randint(0, 9)


def _draws(rng: Random) -> dict[str, Draw]:
    """How to draw a value of each kind, for one function: its lists, records and keys go together."""
    word = texts.short_text_theme(rng)
    item: Draw = rng.choice((_digit, _digit, word, lambda rng: rng.choice("abcde")))
    number: Draw = rng.choice((_digit, lambda rng: rng.randint(-9, 60), lambda rng: rng.randint(1, 999) / 10))
    label, *amounts = fields = [rng.choice(("name", "city", "type")), *rng.sample(("age", "qty", "price"), 2)]
    names = rng.sample(lexicon.FIRST_NAMES, 4)

    def record(rng: Random) -> dict[str, Any]:
        return {label: rng.choice(names)} | {amount: _digit(rng) for amount in amounts}

    def nested(rng: Random, wrap: Callable[[Draw], Draw], depth: int = 0) -> Any:
        is_leaf = depth == 3 or (depth and rng.random() < 0.7)
        return _digit(rng) if is_leaf else wrap(lambda rng: nested(rng, wrap, depth + 1))(rng)

    return {
        **{kind: texts.laid_out(rng.choice(layouts.split("|"))) for kind, layouts in _LAYOUTS.items()},
        **{kind: lambda rng, ends=ends: rng.randint(*ends) for kind, ends in _RANGES.items()},
        **{kind: lambda rng, few=few: rng.choice(few) for kind, few in _FEW.items()},
        **dict.fromkeys(("seq", "items", "group", "few"), _some(item)),
        **dict.fromkeys(("value", "data"), item),
        **dict.fromkeys(("rows", "grid"), _some(_some(_digit, 3, 3), 2, 3)),
        **dict.fromkeys(("records", "table"), _some(record, 1, 3)),
        **dict.fromkeys(("date", "moment"), texts.moment),
        "delta": lambda rng: timedelta(minutes=rng.randrange(999)),
        "key": lambda rng: rng.choice([*fields, *fields, "a"]),
        "num": number,
        **dict.fromkeys(("nums", "several"), _some(number)),
        "point": lambda rng: (_digit(rng), _digit(rng)),
        "pairs": _some(lambda rng: (_digit(rng), _digit(rng))),
        "words": _some(rng.choice((word, word, texts.laid_out("{word}.{ext}"), texts.laid_out("{date}")))),
        "flags": _some(lambda rng: rng.random() < 0.5),
        "record": record,
        "mapping": _mapping(item),
        "counts": _mapping(_digit),
        "groups": _mapping(_some(_digit, 1, 3)),
        "tree": lambda rng: nested(rng, _mapping),
        "nested": lambda rng: nested(rng, lambda draw: _some(draw, 1, 3)),
    }


def filled_at_random(rng: Random, idiom: Idiom, variant: IdiomVariant) -> tuple[FilledIdiom, dict[str, Leaf]]:
    """The variant on drawn inputs, with its parameters by kind. Most secondary holes become constants."""
    draws, fillers = _draws(rng), []
    parameters: dict[str, Leaf] = {}
    for hole in variant.holes:
        kind = kind_name(hole)
        if hole in idiom.usual_values or (kind in SECONDARY and rng.random() < 0.6):
            value = rng.choice(idiom.usual_values.get(hole) or [draws[kind](rng)])
            fillers.append(Leaf(repr(value), [value] * ROWS))
        else:
            fillers.append(Leaf(f"arg{len(parameters)}", [draws[kind](rng) for _ in range(ROWS)]))
            parameters[hole.removeprefix("hole_")] = fillers[-1]
    return FilledIdiom(variant, fillers), parameters


def named_tasks(rng: Random, sizes: Sequence[int]) -> Iterator[TrainingTask]:
    library = [idiom for idiom in idioms() if EACH not in idiom.variants[0].holes]
    while True:
        idiom = rng.choice(library)
        variant = rng.choice(idiom.variants) if rng.random() < 0.5 else idiom.variants[0]
        filled, parameters = filled_at_random(rng, idiom, variant)
        rows = zip(zip(*(each.values for each in parameters.values())), filled.values)
        examples = [Example(*row) for row in rows if type(row[1]) is not Raised and _is_short_literal(row)]
        if len(examples) > 3 and any(example.output != examples[0].output for example in examples):
            spec = Spec("function", choose_examples(rng, examples, rng.choice(sizes)))
            # The first name is that of the first variant. Another variant may be its opposite.
            name = idiom.names[0] if variant is idiom.variants[0] else None
            with suppress(ValueError):  # before Python 3.12, some constants cannot stand in an f-string
                source = source_of(filled, len(parameters))
                yield TrainingTask(source, spec, idiom.description, "idiom", name, tuple(parameters))


def _is_short_literal(row: tuple[Any, Any]) -> bool:
    if max(len(repr(part)) for part in row) > _LONGEST_VALUE or re.search(
        r"\{\d+[,}]|\{'\w*'[,}]", repr(row)
    ):
        return False  # too long, or a set, whose order would differ from one process to the next
    try:
        return bool(ast.literal_eval(repr(row)) == row)
    except (ValueError, SyntaxError):
        return False
