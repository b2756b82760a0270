"""How far to trust a program that fits: its description length against that of the outputs it explains."""

import ast
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from branchline.execution.examples import Example, Spec
from branchline.synthesis.search.constants import atoms
from branchline.synthesis.search.terms import literal_cost

CONFIDENT = 0.3
"""Below this, an answer is likelier to mislead than to help."""

UNUSED_PARAMETER = 7
_TWO_LABELS = 14  # what turns a test into one of two results; it risks nothing


@dataclass(frozen=True)
class Found:
    source: str
    cost: float  # bits; lower is likelier
    confidence: float  # the estimated chance that it is right on other inputs


def evidence(examples: Sequence[Example]) -> float:
    """The bits that it takes to give the outputs to someone who has the inputs and no program."""
    distinct = list({repr(example.args): example for example in examples}.values())[:40]
    tally = Counter(repr(example.output) for example in distinct)
    texts = [example.output for example in distinct if isinstance(example.output, str)]
    few_valued = len(tally) <= 2 and len(distinct) > len(tally)
    seen: Counter[str] = Counter()
    bits = 0.0
    for example in distinct:
        key = repr(example.output)
        if seen[key] or few_valued:
            bits += math.log2(len(distinct) / tally[key]) + (0.3 if few_valued else 0)
        elif example.output in example.args:
            bits += 2
        elif isinstance(example.output, str):
            given = " ".join(map(str, atoms(example.args))).lower()
            bits += _text_bits(example.output[:300], given, texts if len(texts) > 1 else [])
        else:
            bits += _bits(example.output, example.args)
        seen[key] += 1
    return bits


def _bits(value: Any, args: tuple[Any, ...]) -> float:
    if value is None or isinstance(value, bool):
        return 1
    if isinstance(value, str):
        return _text_bits(value[:300], " ".join(map(str, atoms(args))).lower(), [])
    if isinstance(value, int | float):
        given = list(atoms(args))
        digits = len(f"{abs(value):.9g}".replace(".", "").strip("0")) if isinstance(value, float) else 0
        plain = 2 + 3 * digits if digits else 1.5 + int(abs(value)).bit_length() if abs(value) < 1e30 else 100
        return min(plain, 1 + math.log2(len(given))) if value in given else plain
    if isinstance(value, dict):
        return _bits(list(value.items()), args)
    if isinstance(value, list | tuple | set | frozenset):
        items = list(value)[:40]
        distinct = {repr(item): item for item in items}.values()
        return (
            1 + math.log2(1 + len(items)) + len(items) - len(distinct) + sum(_bits(i, args) for i in distinct)
        )
    return 12


def _text_bits(text: str, given: str, others: list[str]) -> float:
    """A stretch of the inputs costs a place and a length, and one that all outputs share next to nothing."""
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
            bits += min(4 * copied, 2 + 1.5 * math.log2(1 + len(given))) if copied else 4
        at += max(copied, shared, 1)
    return bits


def memorised(source: str, examples: Sequence[Example]) -> int:
    """What it costs a program with branches to spell out several outputs that occur only once."""
    if not re.search(r"\bif\b", source):
        return 0
    words = set(re.findall(r"\w+", " ".join(re.findall(r"'.*?'|\b\d{2,}\b", source))))
    tally = Counter(repr(example.output) for example in examples)
    listed = []
    for example in examples[:40]:
        text = "".join(re.findall(r"\w+", str(example.output)))
        own = [word for word in words if word in text and sum(word in other for other in tally) == 1]
        if tally[repr(example.output)] == 1 and 2 * sum(map(len, own)) > len(text):
            listed.append(example)
    # Twice what they are worth as evidence: once to cancel that, and once for having fitted by listing.
    return int(2 * evidence(listed)) if len(listed) > 1 else 0


def confidence(cost: float, examples: Sequence[Example]) -> float:
    bits = evidence(examples)
    outputs = {repr(example.output) for example in examples}
    if len(outputs) == 2 < len(examples) and not isinstance(examples[0].output, bool):
        cost = max(cost - _TWO_LABELS, min(cost, 5))
    score = 2.2 * math.log2((bits + 3) / (cost + 1)) + 0.5
    if isinstance(examples[0].output, str):
        score += 0.5
    return 1 / (1 + math.exp(-score))


_NODE_COSTS: dict[type, int] = {
    **dict.fromkeys((ast.BinOp, ast.Compare, ast.AugAssign, ast.comprehension), 3),
    **dict.fromkeys((ast.Subscript, ast.UnaryOp, ast.Tuple, ast.List, ast.Dict, ast.Set), 2),
    **dict.fromkeys((ast.IfExp, ast.If, ast.While, ast.BoolOp), 5),
    ast.Call: 3,
    ast.For: 3,
    ast.Name: 1,
}


def code_cost(tree: ast.AST) -> int:
    """What any code costs, on about the scale of the operator table."""
    cost = 0
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant):
            is_format = isinstance(node.value, str) and any(mark in node.value for mark in "%\\[")
            cost += min(literal_cost(node.value), 8) if is_format else literal_cost(node.value) - 1
        elif not (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)):
            cost += _NODE_COSTS.get(type(node), 0)
    return cost


def appraise(source: str, spec: Spec) -> Found:
    """The cost and confidence of a program from elsewhere that is known to fit. Nothing is run."""
    tree = ast.parse(source)
    cost = code_cost(tree) * 0.85
    if spec.kind == "function" and isinstance(entry := tree.body[-1], ast.FunctionDef):
        used = {node.id for node in ast.walk(entry) if isinstance(node, ast.Name)}
        cost += UNUSED_PARAMETER * sum(arg.arg not in used for arg in entry.args.args)
    return Found(source, cost, confidence(cost, spec.examples))
