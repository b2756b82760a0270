"""`branchline paths`"""

from __future__ import annotations

import json
from itertools import islice
from typing import Annotated, Any, Literal

from typer import Option

from branchline.cli import options


def command(
    paths: options.Paths,
    k: Annotated[int, Option("-k", min=1, metavar="K", help="Paths for each language.")] = 10,
    strategy: Literal["deficit", "shortest", "random"] = "deficit",
    form: Annotated[Literal["text", "json"], Option("--format")] = "text",
    language: options.Language = None,
    grammar: options.Grammar = None,
    unfold: options.Unfold = None,
    depth: options.Depth = None,
    against: options.Against = None,
    exclude_rule: options.ExcludeRule = None,
    field: options.Field = "text",
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
) -> None:
    """List the under-covered paths that should be written next."""
    from random import Random

    from branchline.coverage.counts import describe
    from branchline.coverage.planning import Planner
    from branchline.processes import Workers

    with Workers(jobs) as workers:
        corpus = options.read_input(
            paths,
            workers,
            language=language,
            grammar=grammar,
            unfold=unfold,
            depth=depth,
            against=against,
            field=field,
            exclude_rules=exclude_rule,
            cached=not no_cache,
        )
    listed: dict[str, Any] = {}
    for name in corpus.languages:
        coverage = corpus.coverage(name).copy()
        rows = []
        for path in islice(Planner(coverage, Random(seed)).paths(strategy), k):
            rows.append(
                {
                    "rule": path.rule,
                    "context": path.context,
                    "symbols": list(map(coverage.language.grammar.label, path.symbols)),
                    "nodes": path.nodes,
                    "new_nodes": len(coverage.gaps(path)),
                    "text": describe(coverage.layout, path),
                }
            )
            coverage.visit((path.context, path.rule), path.nodes)
        listed[coverage.language.name] = {"paths": rows}
        if form == "text":
            print(f"{coverage.language.title} (new nodes, rule: path)")
            print(*(f"{row['new_nodes']:>+4}  {row['text']}" for row in rows), sep="\n")
    if form == "json":
        print(json.dumps({"strategy": strategy, "languages": listed}))
