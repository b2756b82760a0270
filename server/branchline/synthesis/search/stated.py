"""What the programmer's words and file add to the grammar: constants, thresholds and functions."""

import copy
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

from branchline.execution.environment import load
from branchline.execution.operators import Operator, type_of
from branchline.synthesis.intent import Intent, split_words
from branchline.synthesis.search.productions import FIXED, Production
from branchline.synthesis.search.terms import literal

_MOST = 8  # of each sort, since every one slows the enumeration


class Stated:
    def __init__(self, intent: Intent) -> None:
        def costs(names: list[str]) -> dict[str, int]:
            """The names that share most words with the function come first, and cost less."""
            likeliest = sorted(names, key=intent.relevance, reverse=True)[:_MOST]
            return {name: round(4 - 2 * intent.relevance(name)) for name in likeliest}

        values = {name: v for name, v in intent.file_constants.items() if len(repr(v)) < 3000}
        self.constants = [(name, values[name], cost) for name, cost in costs(list(values)).items()]
        self.constants += [(literal(value), value, 2) for value in intent.constants[:_MOST]]
        """Each with its source and its cost."""
        self.words = set(intent.words)
        self._arities = {name: arity for name, arity in intent.file_functions.items() if 0 < arity <= 3}
        self._functions = costs(list(self._arities))
        self.names: dict[str, Any] = {**values, **file_functions(intent)}
        """What the names from the file stand for."""

    def mentions(self, text: str) -> bool:
        words = split_words(text)
        return self.words.issuperset(words) if words else any(text == each[1] for each in self.constants)

    def productions(self, kind: str) -> Iterator[Production]:
        # These cost less than any other operator, since one that agrees on the examples would hide them.
        for source, value, _ in self.constants:
            for template, result in _uses(source, value, kind):
                operator = Operator(template, (kind,), result, 2, "stated", names=self.names)
                yield Production(operator, (kind,), result, 2)
        for name, cost in self._functions.items():
            arity = self._arities[name]
            template = f"{name}({', '.join(f'${place}' for place in range(arity))})"
            operator = Operator(template, ("any",) * arity, "any", cost, "stated", names=self.names)
            others = dict.fromkeys((kind, "int", "str", f"{FIXED}int", f"{FIXED}str"))
            for rest in product(others, repeat=arity - 1):
                yield Production(operator, (kind, *rest), "any", cost)


def _uses(source: str, value: Any, kind: str) -> Iterator[tuple[str, str]]:
    """A number is a threshold and a collection is looked in. Each use comes with the type of its result."""
    if type(value) in (int, float) and abs(value) > 2 and kind in ("int", "float"):
        yield from ((f"$0 {sign} {source}", "bool") for sign in (">=", ">", "<=", "<"))
    elif isinstance(value, list | tuple | set | frozenset | dict) and type_of(*value) == kind:
        yield f"$0 in {source}", "bool"
        if isinstance(value, dict):
            yield from ((f"{source}[$0]", "any"), (f"{source}.get($0)", "any"))


def file_functions(intent: Intent) -> dict[str, Callable[..., Any]]:
    """The file's pure functions, each working on copies of its arguments. Call this in a confined worker."""
    namespace = load(intent.prelude) if intent.file_functions else {}

    def on_copies(function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *args: function(*copy.deepcopy(args))

    return {name: on_copies(namespace[name]) for name in intent.file_functions}
