"""Learns the operators' costs from how often the training stream uses each.

python -m benchmarks.search_costs --pool pool.jsonl.gz --out costs.json
python -m benchmarks.search text lists --costs costs.json
"""

import argparse
import ast
import json
import math
import statistics
from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path

from branchline.aster.training.problems import Pool, stream
from branchline.execution.operators import OPERATORS

LEAST_USES = 3
"""A template that is seen less often is mostly one that people spell in other ways, and keeps its cost."""


def head(node: ast.AST) -> tuple:
    function = getattr(node, "func", None)
    return type(node), getattr(function, "id", None) or getattr(function, "attr", None)


def matches(pattern: object, node: object, holes: dict[str, str]) -> bool:
    if isinstance(pattern, ast.Name) and pattern.id.startswith("hole_"):
        return isinstance(node, ast.expr) and holes.setdefault(pattern.id, ast.unparse(node)) == ast.unparse(
            node
        )
    if type(pattern) is not type(node):
        return False
    if isinstance(pattern, list):
        return len(pattern) == len(node) and all(matches(*pair, holes) for pair in zip(pattern, node))
    if isinstance(pattern, ast.AST):
        return all(matches(value, getattr(node, name), holes) for name, value in ast.iter_fields(pattern))
    return pattern == node


def uses(sources: set[str]) -> Counter[str]:
    """In how many programs each template occurs. An expression counts for the longest that matches it."""
    templates = {each.template for each in OPERATORS if not each.is_loop and not each.bodies}
    by_head = defaultdict(list)
    for template in sorted(
        templates, key=lambda text: (-len(text.replace("$", "")) + text.count("$") / 2, text)
    ):
        pattern = ast.parse(template.replace("$", "hole_"), mode="eval").body
        by_head[head(pattern)].append((template, pattern))
    counts = Counter()
    for source in sources:
        found = (
            next((template for template, pattern in by_head[head(node)] if matches(pattern, node, {})), None)
            for node in ast.walk(ast.parse(source))
        )
        counts.update(set(filter(None, found)))
    return counts


def learned(counts: Counter[str], weight: float) -> dict[str, int]:
    """By how much each template's cost changes: -log2 of its use, on the scale of the table."""
    bits = {template: -math.log2(count) for template, count in counts.items() if count >= LEAST_USES}
    old = {template: min(each.cost for each in OPERATORS if each.template == template) for template in bits}
    scale = statistics.stdev(old.values()) / statistics.stdev(bits.values())
    offset = statistics.mean(old.values()) - scale * statistics.mean(bits.values())
    correlation = statistics.correlation([*bits.values()], [*old.values()])
    print(f"{len(bits)} templates; correlation with the table {correlation:.2f}")
    return {each: round(weight * (max(2, offset + scale * bits[each]) - old[each])) for each in sorted(bits)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pool", type=Path)
    parser.add_argument("--tasks", type=int, default=20_000)
    parser.add_argument("--weight", type=float, default=1, help="how far to move from the table's costs")
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    tasks = stream(0, Pool.load(options.pool) if options.pool else None)
    sources = {task.source for task in islice(tasks, options.tasks)}
    options.out.write_text(json.dumps(learned(uses(sources), options.weight), indent=0))


if __name__ == "__main__":
    main()
