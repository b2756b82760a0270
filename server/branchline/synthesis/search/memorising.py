"""What a program pays for holding parts of single examples, in whatever order or pieces."""

import ast
import re
from collections.abc import Sequence

from branchline.execution.examples import Example
from branchline.synthesis.information import ConstantPrices, output_bits

_SPECIAL_CASE_BITS = 8


def memorised_bits(tree: ast.AST, examples: Sequence[Example], prices: ConstantPrices) -> int:
    """The ranking has a more thorough test. This one keeps such programs from hiding better ones."""
    distinct = list({repr(example.output): example for example in examples[:40]}.values())
    outputs = [_letters(example.output) for example in distinct]
    constants = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    pieces = [_letters(value) for value in constants if prices.bits(value) > 5]
    spelled = [0] * len(outputs)
    for piece in filter(None, pieces) if len(outputs) > 1 else ():
        holders = [row for row, output in enumerate(outputs) if piece in output or piece[::-1] in output]
        if len(holders) == 1:
            spelled[holders[0]] += len(piece)
    listed = [
        example
        for example, output, size in zip(distinct, outputs, spelled)
        if 2 * size > len(output) and sum(other.output == example.output for other in examples) == 1
    ]
    # One such output may be a label. Several are a table, which pays twice: once to cancel their worth as
    # evidence, and once for having fitted by listing.
    bits = 2 * sum(map(output_bits, listed)) if len(listed) > 1 else 0
    inputs = [repr(example.args) for example in examples[:40]]
    for node in ast.walk(tree) if len(inputs) > 1 else ():
        match node:
            case ast.Compare(left, [ast.Eq() | ast.NotEq() | ast.In()], [right]):
                for value in (side.value for side in (left, right) if isinstance(side, ast.Constant)):
                    if prices.bits(value) > 5 and sum(str(value) in each for each in inputs) == 1:
                        bits += _SPECIAL_CASE_BITS
    return int(bits)


def _letters(value: object) -> str:
    return "".join(re.findall(r"[^\W_]+", str(value))).lower()
