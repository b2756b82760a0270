"""Finding what a program has taken from single examples, in whatever form it holds it.

Each constant is spoiled in turn. If just one example then fails, the constant serves that example alone.
That finds a table, and as well reversed texts, outputs cut in pieces, and one special case.
"""

import ast
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from branchline.execution.examples import Spec
from branchline.execution.sandbox import Sandbox
from branchline.synthesis.information import ConstantPrices, output_bits

_MOST_EXAMPLES = 64
_MOST_CONSTANTS = 48
_SHORT, _PIECE = 8, re.compile(r"\w{1,4}")
"""A longer text is spoiled a piece at a time, since it may hold several outputs."""


@dataclass(frozen=True)
class Memorised:
    bits: float = 0.0
    """Of the constants that serve one example each."""
    is_table: bool = False
    """Whether most outputs are spelled out, and the program knows no case that the examples do not show."""


def memorised(
    tree: ast.Module, spec: Spec, prices: ConstantPrices, sandbox: Sandbox, prelude: str
) -> Memorised:
    examples = spec.examples
    if not 2 <= len(examples) <= _MOST_EXAMPLES:
        return Memorised()
    sources: list[str] = []
    worth: list[float] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and len(sources) < _MOST_CONSTANTS:
            value = node.value
            if (bits := prices.bits(value)) >= 3:
                spoiled = _spoiled(value)
                for node.value in spoiled:
                    sources.append(prelude + ast.unparse(tree))
                    worth.append(bits / len(spoiled))
                node.value = value
    verdicts = sandbox.check(sources, spec, patience=1) if sources else []
    private: dict[int, float] = defaultdict(float)
    for bits, verdict in zip(worth, verdicts):
        if len(verdict.failed) == 1:
            private[verdict.failed[0]] += bits
    listed = sum(bits >= 0.5 * output_bits(examples[index]) for index, bits in private.items())
    idle = sum(bits for bits, verdict in zip(worth, verdicts) if verdict.fits)
    is_table = listed >= max(2, 0.75 * len(examples)) and 2 * idle < sum(private.values())
    return Memorised(sum(private.values()), is_table)


def used_arguments(tree: ast.Module, spec: Spec) -> list[bool]:
    """Whether the program reads each argument. A script has one: standard input."""
    if spec.kind == "stdio":
        return [any(word in ast.dump(tree) for word in ("'input'", "'stdin'", "'open'"))]
    entry = [node for node in tree.body if isinstance(node, ast.FunctionDef)][-1]
    names = {node.id for node in ast.walk(entry) if isinstance(node, ast.Name)}
    return [arg.arg in names for arg in ast.walk(entry.args) if isinstance(arg, ast.arg)]


def _spoiled(value: object) -> list[Any]:
    if isinstance(value, int | float):
        return [value + 1]
    if not isinstance(value, str):
        return []
    pieces = [found.span() for found in _PIECE.finditer(value)] if len(value) > _SHORT else []
    return [value[:start] + "§" * (end - start) + value[end:] for start, end in pieces or [(0, len(value))]]
