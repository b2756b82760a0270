"""`branchline paths`"""

from __future__ import annotations

import json
from itertools import islice
from typing import Annotated, Any

from typer import Option

from branchline.cli import options
from branchline.cli.reading import Input, takes_input


@takes_input
def command(
    source: Input,
    k: Annotated[int, Option("-k", min=1, metavar="K", help="Paths for each language.")] = 10,
    strategy: options.Strategy = "deficit",
    form: options.Format = "text",
    seed: options.Seed = 0,
) -> None:
    """List the under-covered paths that should be written next."""
    from random import Random

    from branchline.coverage.counts import describe, labels
    from branchline.coverage.planning import Planner
    from branchline.processes import Workers

    with Workers(source.jobs) as workers:
        corpus = source.read(workers)
    listed: dict[str, Any] = {}
    for name in corpus.languages:
        coverage = corpus.coverage(name).copy()
        rows = []
        for path in islice(Planner(coverage, Random(seed)).paths(strategy), k):
            rows.append(
                {
                    "rule": path.rule,
                    "context": path.context,
                    "symbols": labels(coverage.layout, path),
                    "nodes": path.nodes,
                    "new_nodes": len(coverage.gaps(path)),
                    "text": describe(coverage.layout, path),
                }
            )
            coverage.visit((path.context, path.rule), path.nodes)
        listed[coverage.language.name] = {"dialect": coverage.language.dialect, "paths": rows}
        if form == "text":
            print(f"{coverage.language.full_title} (new nodes, rule: path)")
            print(*(f"{row['new_nodes']:>+4}  {row['text']}" for row in rows), sep="\n")
    if form == "json":
        print(json.dumps({"strategy": strategy, "languages": listed}))
