"""Python's reader against bare `ast.parse`, and its writer against pysource-codegen, in CPU time.

python benchmarks/python_writer.py [--read FOLDER] [--start FOLDER] [--programs 1000] [--peer FOLDER]
"""

import argparse
import ast
import contextlib
import gc
import io
import statistics
import sys
import sysconfig
import time
import warnings
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

from pyflakes.checker import Checker
from pyflakes.messages import UndefinedName

from branchline import languages, sources
from branchline.coverage.counts import Coverage
from branchline.coverage.layout import layout_for
from branchline.coverage.planning import Planner
from branchline.languages.base import Style
from branchline.settings import Dialect

PYTHON = languages.load("python")
LIBRARY = Path(sysconfig.get_path("stdlib"))
TYPED = ("x", " ", "\n", "(", "[", '"', '"""', ":", "\nif ", "def f(", "#", "😀")


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def texts_in(folder: Path) -> Iterator[tuple[Path, str]]:
    for file in sorted(folder.rglob("*.py")):
        if "site-packages" not in file.relative_to(folder).parts:
            yield file, PYTHON.decode(file.read_bytes(), None)


def bare_parse(text: str) -> bool:
    try:
        ast.parse(text)
    except (SyntaxError, ValueError):
        return False
    return True


def reading(folder: Path) -> None:
    files = lines = refused = disputed = 0
    bare = without_collector = ours = 0.0
    for file, text in texts_in(folder):
        seconds, is_valid = timed(bare_parse, text)
        bare += seconds
        gc.disable()
        without_collector += timed(bare_parse, text)[0]
        gc.enable()
        seconds, found = timed(PYTHON.read, text, Dialect())
        ours += seconds
        files, lines, refused = files + 1, lines + sources.count_lines(text), refused + bool(found.errors)
        disputed += is_valid and bool(found.errors)
        if found.errors:
            print(f"  {file.relative_to(folder)}: {found.errors[0].message}")
    print(f"read {files} files, {lines:,} lines: {refused} with errors, of which ast.parse takes {disputed}")
    print(f"  {ours / bare:.2f} times ast.parse; {ours / without_collector:.2f} with its collector off too")


def editing(title: str, text: str) -> None:
    rng, document, writer = Random(0), PYTHON.open(Dialect()), PYTHON.writer(Style())
    paths = Planner(Coverage(layout_for(PYTHON, 2, 1), {}), rng).paths()
    document.update(text)
    times: dict[str, list[float]] = {"update": [], "uses": [], "insertion": []}
    for key in TYPED * 20:
        at = rng.randrange(len(text))
        edited, line = text[:at] + key + text[at:], text.count("\n", 0, at)
        times["update"].append(timed(document.update, edited)[0])
        times["uses"].append(timed(list, document.uses(line))[0])
        times["insertion"].append(timed(writer.insertion, next(paths), rng, edited, line)[0])
        document.update(text)
    figures = (f"{name} {1000 * statistics.quantiles(each, n=20)[-1]:.1f}" for name, each in times.items())
    print(f"{title}, {sources.count_lines(text):,} lines, ms at the 95th percentile: {', '.join(figures)}")


def is_clean(text: str) -> bool:
    return not any(isinstance(found, UndefinedName) for found in Checker(ast.parse(text)).messages)


def share_that_runs(text: str) -> float | None:
    """The share of the statements that run, or None unless the program prints and ends well."""
    visited = set()

    def trace(frame: Any, event: str, argument: Any) -> Any:
        if frame.f_code.co_filename != "<program>":
            return None
        visited.add(frame.f_lineno)
        return trace

    with contextlib.redirect_stdout(io.StringIO()) as printed:
        sys.settrace(trace)
        try:
            exec(compile(text, "<program>", "exec"), {"__name__": "__main__"})
        except (Exception, SystemExit) as error:
            if not isinstance(error, SystemExit) or error.code:
                return None
        finally:
            sys.settrace(None)
    nodes = (node for node in ast.walk(ast.parse(text)) if not isinstance(node, ast.Global | ast.Nonlocal))
    statements = {node.lineno for node in nodes if isinstance(node, ast.stmt)}
    return len(statements & visited) / len(statements) if printed.getvalue() else None


def writing(start: Path, programs: int) -> float:
    coverage = Coverage(layout_for(PYTHON, 2, 1), {})
    for _, text in texts_in(start):
        coverage.add(PYTHON.read(text, Dialect()).summary.items())
    writer, paths = PYTHON.writer(Style(usage=coverage.usage())), Planner(coverage, Random(0)).paths()
    batches = [list(islice(paths, 8)) for _ in range(programs)]

    def write() -> list[tuple[str, bool]]:
        drafts = filter(None, (writer.program(batch, Random(seed)) for seed, batch in enumerate(batches)))
        return [
            (text, not PYTHON.read(text, Dialect()).errors and not PYTHON.check(text, Dialect()))
            for text, _ in drafts
        ]

    seconds, written = timed(write)
    texts = [text for text, _ in written]
    speed = sum(sources.count_lines(text) for text, passes in written if passes) / seconds
    shares = [share for share in map(share_that_runs, texts) if share is not None]
    print(
        f"wrote {len(texts)} of {programs} programs; {sum(passes for _, passes in written)} pass the checker"
    )
    print(f"  {sum(map(is_clean, texts))} have no undefined name; {len(shares)} print and run to the end")
    print(f"  {statistics.mean(shares):.0%} of their statements run; {speed:,.0f} checked lines a second")
    return speed


def peer(folder: Path, ours: float) -> None:
    sys.path.append(str(folder))
    from pysource_codegen import generate

    seconds, texts = timed(lambda: [generate(seed, node_limit=100, depth_limit=5) for seed in range(200)])
    speed = sum(map(sources.count_lines, texts)) / seconds
    print(
        f"pysource-codegen: {speed:,.0f} unchecked lines a second; ours is {ours / speed:.1f} times as fast"
    )
    print(f"  {sum(map(is_clean, texts))} of {len(texts)} have no undefined name")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--read", type=Path, default=LIBRARY, help="code to read")
    parser.add_argument("--start", type=Path, default=Path("examples/python"), help="code to augment")
    parser.add_argument("--programs", type=int, default=1000)
    parser.add_argument("--peer", type=Path, help="from: pip install --target FOLDER pysource-codegen")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    reading(arguments.read)
    editing("_pydecimal.py", (LIBRARY / "_pydecimal.py").read_text(encoding="utf-8"))
    method = '    def m{0}(self, a):\n        """Number {0}."""\n        b = a + {0}\n        return b\n\n'
    editing("one class", "class Giant:\n" + "".join(map(method.format, range(1000))))
    speed = writing(arguments.start, arguments.programs)
    if arguments.peer:
        peer(arguments.peer, speed)


if __name__ == "__main__":
    main()
