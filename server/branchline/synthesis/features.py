"""What is measured of a program that fits. `ranking.py` weighs these figures."""

import ast
import re
from collections import Counter
from collections.abc import Sequence

from branchline.execution.sandbox import Outcome, Sandbox
from branchline.synthesis.information import ConstantPrices, evidence
from branchline.synthesis.memorisation import Memorised, memorised, used_arguments
from branchline.synthesis.proposers import Candidate
from branchline.synthesis.reading.request import Request
from branchline.synthesis.word_hints import WordHints

Features = dict[str, float]

_LLM_SHARE = 0.2
"""An LLM's answer is weighed as an idiom. If it had words to go by, this share of its length is charged."""
_STEP, _WORD = 0.3, 2.0
"""The length of the least step, and the length that it is worth to do what a word promises."""
_LONGEST = 12.0
"""Lengths are in tens of bits, and count for no more than this."""


class FeatureExtractor:
    """For the programs of one request."""

    def __init__(self, request: Request, sandbox: Sandbox) -> None:
        self._request, self._sandbox = request, sandbox
        spec, intent = request.spec, request.intent
        self._prices, self._hints = ConstantPrices(spec.examples, intent), WordHints(intent)
        self.evidence = evidence(spec.examples)
        self._varying = {
            each.position
            for each, column in zip(request.view.arguments, zip(*(each.args for each in spec.examples)))
            if len(set(map(repr, column))) > 1
        }
        self._types = {type(example.output).__name__ for example in request.values}
        self._types |= {"NoneType"} if re.search("None|Optional", intent.returns) else set()
        self._types |= {"float"} if any(each.margin for each in request.values) else set()
        self._types |= {"int"} if "float" in self._types else set()
        self._types |= {"dict"} if self._types & {"Counter", "OrderedDict"} else set()
        tally = Counter(repr(example.output) for example in request.values)
        self._single_outputs = {text for text, count in tally.items() if count == 1 and len(tally) > 2}
        self._states_numbers = bool(re.search(r"\d", intent.description))
        mentioned = set(re.findall(r"\w+", intent.description))
        self._file_names = {*intent.file_constants, *intent.file_functions}
        self._expected: list[object] = [
            *(value for value in intent.constants if type(value) in (int, float) and abs(value) > 2),
            *(field for field in self._prices.fields if self._prices.is_stated(field)),
            *(mentioned & self._file_names),
            *(label for label in self._prices.labels if self._prices.is_stated(label)),
        ]

    def of_text(self, candidate: Candidate) -> Features | None:
        """None if the program ignores its input or only lists the examples."""
        spec, tree = self._request.spec, ast.parse(candidate.source)
        is_plain = candidate.engine != "llm" or not self._request.view.changes_arguments
        used = used_arguments(tree, spec)
        taken = Memorised()
        if candidate.engine != "retrieval" and is_plain:
            taken = memorised(tree, spec, self._prices, self._sandbox, self._request.intent.prelude)
        if taken.is_table or not any(used):
            return None
        arguments = self._request.view.arguments
        read = (
            {each.position for each, is_used in zip(arguments, used) if is_used}
            if is_plain
            else self._varying
        )
        length, words = self._prices.length(tree), self._hints.agreement(tree)
        names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} & self._file_names
        held = [*names, *(node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))]
        met = sum(value in held for value in self._expected)
        engine, bits = candidate.engine, candidate.bits or 0
        if engine == "llm":
            engine, bits = "retrieval", (_LLM_SHARE if candidate.match else 1) * length.total
        features: Features = {
            engine: 1,
            f"{engine} bits": min(bits / 10, _LONGEST),
            "match": candidate.match,
            "length": min(length.total / 10, _LONGEST),
            "memorised": min(taken.bits / 10, _LONGEST),
            "unused arguments": min(2, len(self._varying - read)),
            "name hits": words.name_hits,
            "text hits": words.text_hits,
            "word misses": words.misses,
            "stated used": min(2, met),
            "stated unused": 1 - met / len(self._expected) if self._expected else 0,
            "other numbers": self._states_numbers * min(length.numbers / 10, 2),
            **self._of_file_names(names, candidate),
        }
        # An idiom or an LLM's answer was not chosen for being short, so its length says less.
        if engine == "retrieval":
            unasked = features["length"] * (1 - candidate.match)
            return features | {"written length": features["length"], "unasked length": unasked}
        return features | {
            "structure": min(length.structure / 10, _LONGEST),
            "numbers": min(length.numbers / 10, _LONGEST),
            "texts": min(length.texts / 10, _LONGEST),
            "branches": min(length.branches, 4),
            "fixed positions": min(length.fixed_positions, 3),
        }

    def listed(self, candidate: Candidate) -> int:
        """How many results that only one example has stand in the program as constants."""
        constants = (node for node in ast.walk(ast.parse(candidate.source)) if isinstance(node, ast.Constant))
        return len(self._single_outputs & {repr(node.value) for node in constants})

    def _of_file_names(self, names: set[str], candidate: Candidate) -> Features:
        """A name from the file speaks for a program if words point to it, and against it if it is idle."""
        relevance = {name: self._request.intent.relevance(name) for name in names}
        idle = {name for name in names if relevance[name] < 1 and self._is_idle(name, candidate)}
        return {
            "related names": min(2, sum(relevance[name] ** 2 for name in names - idle)),
            "other names": min(2, sum(1 - relevance[name] ** 2 for name in names - idle)),
            "idle names": len(idle),
        }

    def _is_idle(self, name: str, candidate: Candidate) -> bool:
        """Whether the program still fits with a constant spoiled, or with an argument in place of a call."""
        intent = self._request.intent
        if name in intent.file_functions:
            stand_ins = [f"lambda *args: args[{place}]" for place in range(intent.file_functions[name])]
        else:
            stand_ins = ["..." if isinstance(intent.file_constants[name], int | float | str) else "()"]
        sources = [f"{intent.prelude}{name} = {each}\n{candidate.source}" for each in stand_ins]
        return any(verdict.fits for verdict in self._sandbox.check(sources, self._request.spec))

    def of_behaviour(self, outcomes: Sequence[Outcome]) -> Features:
        """From what the program does on the distinguishing inputs."""
        values = [outcome.value for outcome in outcomes if not outcome.error]
        errors = [outcome.error.partition(":")[0] for outcome in outcomes if outcome.error]
        count = max(1, len(outcomes))
        return {
            "failing": sum(error not in self._request.exceptions for error in errors) / count,
            "mistyped": sum(type(value).__name__ not in self._types for value in values) / count,
            "repeating": sum(signature(value) in self._single_outputs for value in values) / count,
        }


def of_variant(own: Features, original: Features) -> Features:
    """No engine proposed a variant, so it needs a reason: it drops a step, or suits the name better."""
    return {
        "variant": 1,
        "dropped step": is_plainer(own | {"variant": 1}, original),
        "suits the name": own["name hits"] > original["name hits"],
    }


def is_plainer(own: Features, other: Features) -> bool:
    """Whether a program is shorter than another by more than what it loses of the function's words.

    The better they match an idiom, the likelier a step of it that no example needs is meant for other inputs.
    """
    lost_match = other["match"] - (0 if own.get("variant") else min(own["match"], other["match"]))
    lost_words = max(0, own["word misses"] - other["word misses"])
    saved = other["length"] * (1 - lost_match) - own["length"]
    return saved > _STEP + _WORD * lost_words and all(
        own[name] >= other[name] for name in ("stated used", "related names")
    )


def signature(value: object) -> str | None:
    """Equal for results that a user would call the same. None for an integer too long to be shown."""
    if type(value) is float:
        return repr(int(value)) if value.is_integer() else f"{value:.9g}"
    try:
        if isinstance(value, set | frozenset | dict):
            return repr(sorted(map(repr, value.items() if isinstance(value, dict) else value)))
        return repr(value)
    except ValueError:
        return None
