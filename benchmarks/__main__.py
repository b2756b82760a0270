"""Each feature through each interface, on three sizes of input, beside its peer or limit.

python -m benchmarks [FEATURE...] [--pli FOLDER...] [--python FOLDER...]
"""

import argparse
import asyncio
import compileall
import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

import branchline
from benchmarks import commands, editing, starting
from benchmarks.inputs import GENERATED_PROGRAMS, SIZES, Case, Corpus, generated_pli
from benchmarks.measuring import Figure, table
from branchline import languages, sources

FEATURES = ("start-up", *dict.fromkeys([*commands.FEATURES, *editing.FEATURES]), "synthesis")
_INTERFACES = ("command", "LSP", "panel")

Rows = dict[tuple[str, str, str], list[Figure]]
"""From a feature, an interface and a language to a figure for each size."""


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__.partition("\n")[0])
    parser.add_argument("features", nargs="*", metavar="FEATURE", help=f"any of {', '.join(FEATURES)} [all]")
    folders = {"nargs": "+", "type": Path, "metavar": "FOLDER"}
    parser.add_argument("--pli", **folders, help="real PL/I [programs that `augment` writes]")
    parser.add_argument("--python", **folders, help="[the installed torch]")
    parser.add_argument("--languages", nargs="+", choices=languages.SUFFIXES, default=["python", "pli"])
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--once", action="store_true", help="one sample of everything, to see that it runs")
    chosen = parser.parse_args()
    if unknown := set(chosen.features) - set(FEATURES):
        parser.error(f"there is no feature {min(unknown)!r}; choose from {', '.join(FEATURES)}")
    chosen.features = chosen.features or FEATURES
    return chosen


def cases(chosen: argparse.Namespace, scratch: Path) -> Iterator[tuple[str, Case]]:
    """With the name of the language, which says if its code is generated."""
    python = Corpus("python", chosen.python or [Path(find_spec("torch").origin).parent])
    for name in chosen.languages:
        if name == "python" and set(chosen.features) - {"start-up"}:
            title, corpus = "Python", python
        elif not set(chosen.features) - {"start-up", "synthesis"}:
            continue
        elif chosen.pli:
            title, corpus = "PL/I", Corpus(name, chosen.pli)
        else:
            programs = 20 if chosen.once else GENERATED_PROGRAMS
            title, corpus = "generated PL/I", Corpus(name, [generated_pli(scratch, programs)])
        for size in chosen.sizes:
            print(f"{title}, {size}", file=sys.stderr)
            (folder := scratch / f"{name}-{size}").mkdir()
            yield title, Case(corpus, python, SIZES[size], folder, chosen.once)


def measure(case: Case, features: Sequence[str]) -> Iterator[Figure]:
    for name, feature in commands.FEATURES.items():
        yield from feature(case) if name in features else ()
    if set(features) & set(editing.FEATURES):
        yield from asyncio.run(editing.measure(case, features))
    if "synthesis" in features and case.corpus is case.python:
        yield from asyncio.run(starting.synthesis(case))


def _number(value: float) -> str:
    return f"{value:,.{(value < 10) + (value < 2)}f}"


def _time(figure: Figure) -> str:
    milliseconds = 1000 * figure.seconds
    time = f"{milliseconds:.{milliseconds < 10:d}f} ms" if milliseconds < 995 else f"{figure.seconds:.1f} s"
    return f"{time} ({figure.remark})" if figure.remark else time


def row(language: str, figures: Sequence[Figure], sizes: int) -> tuple[str, ...]:
    return (
        figures[0].feature,
        figures[0].through,
        language,
        *map(_time, figures),
        *[""] * (sizes - len(figures)),
        " / ".join(f"{figure.megabytes:,.0f}" for figure in figures),
        " / ".join(_number(figure.ratio) for figure in figures),
        figures[0].against,
    )


def show(rows: Rows, inputs: dict[str, list[str]], sizes: Sequence[str]) -> None:
    features = list(dict.fromkeys(feature for feature, _, _ in rows))
    order = sorted(rows, key=lambda key: (features.index(key[0]), _INTERFACES.index(key[1])))
    if inputs:
        head = ("lines of the workspace and of the open file", *sizes)
        table(head, ((title, *lines) for title, lines in inputs.items()))
    head = ("feature", "through", "language", *sizes, "peak MB", "ratio", "to")
    table(head, (row(key[2], rows[key], len(sizes)) for key in order))


def main() -> None:
    chosen = options()
    compileall.compile_dir(branchline.__path__[0], quiet=2)  # as pip does, but not for a clone
    rows: Rows = defaultdict(list)
    inputs: dict[str, list[str]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary).resolve()
        os.environ["BRANCHLINE_CACHE"] = str(scratch / "cache")
        try:
            if "start-up" in chosen.features:
                for figure in asyncio.run(starting.start_up(scratch, chosen.once)):
                    rows[figure.feature, figure.through, ""].append(figure)
            for title, case in cases(chosen, scratch):
                inputs[title].append(f"{case.lines:,} and {sources.count_lines(case.document):,}")
                for figure in measure(case, chosen.features):
                    rows[figure.feature, figure.through, title].append(figure)
        finally:
            if rows:  # a run that is interrupted still shows what it has
                show(rows, inputs, chosen.sizes)


if __name__ == "__main__":
    main()
