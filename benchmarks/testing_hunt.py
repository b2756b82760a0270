"""Faults of real Python tools that each generator of programs finds in equal CPU time.

    pip install --no-binary black black libcst python-minifier cython pscript coverage \\
        pysource-codegen hypothesmith
    python benchmarks/testing_hunt.py BRANCHLINE SCRATCH [--seconds 10]

Run it in an environment of its own, on POSIX. BRANCHLINE is the command. Each pair of a generator and a tool
gets the same CPU time, to which every program is charged for being generated and for being processed. No
program is run. SCRATCH keeps the programs, and the shortest one for each distinct failure.
"""

import argparse
import contextlib
import io
import json
import multiprocessing
import re
import resource
import subprocess
import tempfile
import time
import traceback
import warnings
from importlib import import_module
from itertools import count
from pathlib import Path


class WrongResult(Exception):
    pass


def black(text, **mode):
    import black

    with contextlib.suppress(black.NothingChanged):
        black.format_file_contents(text, fast=False, mode=black.Mode(**mode))


def libcst(text):
    import libcst

    if libcst.parse_module(text).code != text:
        raise WrongResult("the tree does not give its source back")


def minifier(text):
    import python_minifier

    compile(python_minifier.minify(text), "minified", "exec")


def cython(text):
    from Cython.Compiler import Main

    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stderr(io.StringIO()) as said:
        Path(folder, "program.py").write_text(text, "utf-8")
        failed = Main.compile(str(Path(folder, "program.py")), language_level=3).num_errors
    # It refuses much that is sure to fail when run. Only its crashes count.
    if failed and (crash := re.search(r"Compiler crash in \w+", said.getvalue())):
        raise WrongResult(crash[0])


def pscript(text):
    import pscript

    with contextlib.suppress(pscript.JSError):  # how it declines a construct
        pscript.py2js(text)


TOOLS = {
    "Black": ("black", black),
    "Black, unstable, 25 columns": ("black", lambda text: black(text, unstable=True, line_length=25)),
    "LibCST": ("libcst", libcst),
    "python-minifier": ("python_minifier", minifier),
    "Cython": ("Cython", cython),
    "PScript": ("pscript", pscript),
}


def from_branchline(command, seconds, scratch):
    """One run, whose whole CPU time is shared among its programs."""
    options = f"--language python --temperature 1 --lines 8:30 --jobs 1 --count {int(20 * seconds)}"
    subprocess.run([command, "augment", *options.split(), "--out", scratch / "set"], check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    texts = [json.loads(line)["text"] for line in (scratch / "set/programs.jsonl").read_bytes().splitlines()]
    return [(text, (usage.ru_utime + usage.ru_stime) / len(texts)) for text in texts]


def from_pysource(command, seconds, scratch):
    from pysource_codegen import generate

    found, last = [], time.process_time()
    seeds = count()
    while sum(cost for _, cost in found) < seconds:
        with contextlib.suppress(Exception):
            text = generate(next(seeds), node_limit=100, depth_limit=5) + "\n"
            found.append((text, time.process_time() - last))
            last = time.process_time()
    return found


def from_hypothesmith(command, seconds, scratch):
    import hypothesis
    import hypothesmith

    found, times = [], [time.process_time()]

    @hypothesis.settings(
        max_examples=20, database=None, deadline=None, suppress_health_check=list(hypothesis.HealthCheck)
    )
    @hypothesis.given(hypothesmith.from_node() | hypothesmith.from_grammar())
    def collect(text):
        times.append(time.process_time())
        found.append((text, times[-1] - times[-2]))

    seeds = count()
    while times[-1] - times[0] < seconds:
        with contextlib.suppress(Exception):
            hypothesis.seed(next(seeds))(collect)()
    return found


GENERATORS = {
    "Branchline": from_branchline,
    "pysource-codegen": from_pysource,
    "hypothesmith": from_hypothesmith,
}


def signature(error):
    """The exception's type, the function that raised it, and the first words of its message."""
    message = re.sub(r"""'[^']*'|"[^"]*"|\S*[\d/<]\S*""", "", str(error).partition("\n")[0])
    words = " ".join(re.findall(r"[A-Za-z]+", message)[: 2 if "annot parse" in message else 7])
    return f"{type(error).__name__} in {traceback.extract_tb(error.__traceback__)[-1].name}: {words}"


def hunt(tool, programs, seconds):
    """In a process of its own, so that no cache carries over."""
    import coverage

    package, process = TOOLS[tool]
    process("x = 1\n")
    measured = coverage.Coverage(None, branch=True, include=f"{import_module(package).__path__[0]}/*")
    failures, tried = {}, 0
    measured.start()
    for text, cost in programs:
        started = time.process_time()
        try:
            compile(text, "program", "exec")
        except (SyntaxError, ValueError):
            pass
        else:
            tried += 1
            try:
                process(text)
            except Exception as error:
                failures[signature(error)] = min(text, failures.get(signature(error), text), key=len)
        if (seconds := seconds - cost - time.process_time() + started) < 0:
            break
    measured.stop()
    data = measured.get_data()
    return tried, failures, sum(len(data.arcs(file)) for file in data.measured_files())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("branchline")
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--seconds", type=float, default=10)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    arguments.scratch.mkdir(parents=True, exist_ok=True)
    found, processes = {}, multiprocessing.get_context("fork")
    print("| tool | generator | programs | distinct failures | arcs |\n|---|---|--:|--:|--:|")
    for name, generate in GENERATORS.items():
        kept = arguments.scratch / f"{name}.json"
        if not kept.exists():
            kept.write_text(json.dumps(generate(arguments.branchline, arguments.seconds, arguments.scratch)))
        for tool in TOOLS:
            with processes.Pool(1) as pool:
                tried, failures, arcs = pool.apply(
                    hunt, (tool, json.loads(kept.read_text()), arguments.seconds)
                )
            found[f"{tool}, by {name}"] = failures
            print(f"| {tool} | {name} | {tried:,} | {len(failures)} | {arcs:,} |", flush=True)
    (arguments.scratch / "failures.json").write_text(json.dumps(found, indent=2))


if __name__ == "__main__":
    main()
