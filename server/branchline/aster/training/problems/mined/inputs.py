"""Guesses what a mined function takes: from its doctests, its annotations and its parameters' names."""

import ast
import doctest
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from random import Random
from typing import Any

from branchline.aster.training.problems.generated.inputs import theme
from branchline.aster.training.problems.generated.texts import FIELDS
from branchline.aster.training.problems.mined.packages import MinedFunction

Arguments = tuple[Any, ...]
_Draw = Callable[[Random], Any]

# What the words of an annotation, or else of a parameter's name, suggest.
_TYPE_WORDS: dict[type, str] = {
    list: "list sequence iterable collection seq items values array arr nums numbers words lines parts",
    tuple: "tuple shape point pair",
    dict: "dict mapping d headers params options kwargs attrs config record",
    str: "str anystr string s text txt name word line char c ch sep delimiter prefix suffix key",
    int: "int n k i num number count size length width index year seconds",
    float: "float x y amount ratio rate angle",
}
# Texts for the parameters that are named after their form. Each field is one of `FIELDS`.
_LAYOUTS = {
    "url uri link href": "https://{word}.{tld}/{folders}|http://www.{word}.{tld}/{word}?{a}={n}|{word}.{tld}/{word}",
    "path filename filepath file fname dirname": "{folders}/{word}.{ext}|/{folders}/{word}|{word}.{ext}",
    "email": "{first}.{last}@{word}.{tld}|{first}@{word}.{tld}|{word}.{tld}",
    "host hostname domain netloc": "{word}.{tld}|www.{word}.{tld}|{word}.{tld}:{year}",
    "version ver": "{n}.{n}.{n}|{n}.{nn}|v{n}.{n}.{nn}",
    "name identifier attr": "{snake}|{Camel}|{kebab}|_{word}|{word}.{word}|{word}{Word}|{Words}",
    "sep separator delimiter char c ch": "{mark}|{a}|{A}",
    "color colour": "#{hex}|{hex}",
}
_THEMES = 600
_TRIES = 12
_INPUTS = 12


def guessed_inputs(function: MinedFunction, rng: Random) -> Iterator[list[Arguments]]:
    """Sets of inputs to try, those with the most evidence first."""
    if documented := _doctest_arguments(function):
        yield documented
    choices = [_draws_for(parameter) for parameter in function.parameters]
    for _ in range(_TRIES):
        draws = [rng.choice(each) for each in choices]
        # Two parameters often take the same sort of value.
        if len(draws) > 1 and draws[0] in choices[1] and rng.random() < 0.5:
            draws[1] = draws[0]
        yield [tuple(draw(rng) for draw in draws) for _ in range(_INPUTS)]


def _doctest_arguments(function: MinedFunction) -> list[Arguments]:
    name, found = function.definition.name, []
    with suppress(ValueError):
        for example in doctest.DocTestParser().get_examples(ast.get_docstring(function.definition) or ""):
            with suppress(SyntaxError, ValueError, TypeError):
                for node in ast.walk(ast.parse(example.source)):
                    match node:
                        case ast.Call(ast.Name(called) | ast.Attribute(attr=called), args, []) if (
                            called == name
                        ):
                            found.append(tuple(map(ast.literal_eval, args)))
    return [args for args in found if len(args) == len(function.parameters)]


def _draws_for(parameter: ast.arg) -> list[_Draw]:
    annotation = ast.unparse(parameter.annotation) if parameter.annotation else ""
    # The outermost type of an annotation comes first, and the telling word of a name last.
    name_words = parameter.arg.lower().split("_")[::-1]
    words = [*re.findall(r"[a-z]+", annotation.lower()), *name_words]
    kind = next(
        (kind for word in words for kind, names in _TYPE_WORDS.items() if word in names.split()), None
    )
    if kind in (str, None):
        for names, layouts in _LAYOUTS.items():
            if name_words[0] in names.split():
                return [_laid_out(layouts)]
    if not kind and not annotation and re.search("[^siu]s$", parameter.arg):
        kind = list  # a plural
    if kind:
        return _themes_by_type()[kind]
    # An annotation that names none of these types wants an object, which no example can show.
    is_open = annotation in ("", "Any", "object", "T")
    return [draw for draws in _themes_by_type().values() for draw in draws] if is_open else [lambda _: None]


@cache
def _laid_out(layouts: str) -> _Draw:
    def draw(rng: Random) -> str:
        return re.sub(r"\{(\w+)}", lambda field: FIELDS[field[1]](rng), rng.choice(layouts.split("|")))

    return draw


@cache
def _themes_by_type() -> dict[type, list[_Draw]]:
    rng, by_type = Random("themes"), dict[type, list[_Draw]]()
    for _ in range(_THEMES):
        draw = theme(rng).draw
        by_type.setdefault(type(draw(rng)), []).append(draw)
    return by_type
