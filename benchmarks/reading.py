"""`branchline coverage`, cold and warm, against bare `ast.parse`.

python -m benchmarks.reading [FOLDER...]      the standard library is always measured
"""

import json
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.measuring import STDLIB, bare_parse, python_files, run, table

HEAD = (
    "input",
    "lines",
    "files with no error",
    "cold, CPU",
    "x ast.parse",
    "cold, all cores",
    "warm",
    "warm / cold",
    "peak",
)


def rows(folders: Sequence[Path]) -> Iterator[tuple[object, ...]]:
    for folder in folders:
        limit = bare_parse(python_files(STDLIB)[::3])
        with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as many:
            arguments = ("coverage", folder, "--format", "json")
            cold = run(*arguments, "--jobs", 1, cache=Path(one))
            parallel, warm = (run(*arguments, cache=Path(many)) for _ in range(2))
        results = json.loads(cold.output)["languages"].values()
        lines, files = (sum(result[key] for result in results) for key in ("lines", "files"))
        faulty = len({error["file"] for result in results for error in result["errors"]})
        yield (
            folder.name,
            f"{lines:,}",
            f"{files - faulty:,} of {files:,}",
            f"{cold.cpu:.1f} s",
            f"{cold.cpu / lines / limit:.2f}",
            f"{parallel.wall:.1f} s",
            f"{warm.wall:.2f} s",
            f"{warm.wall / parallel.wall:.2f}",
            f"{cold.megabytes:.0f} MB",
        )


if __name__ == "__main__":
    table(HEAD, rows([STDLIB, *map(Path, sys.argv[1:])]))
