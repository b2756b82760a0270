"""The features of the command line, each as a whole command with its start-up."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.inputs import Case
from benchmarks.measuring import Cost, Figure, bare_parse, lines_written, programs_in, run

PARSE, ROUND_TRIP, WARM = "`ast.parse`", "`ast.parse` and `unparse`", "warm coverage"


def _figure(feature: str, cost: Cost, limit: float, against: str) -> Figure:
    return Figure(feature, "command", cost.wall, cost.megabytes, cost.cpu / limit, against)


def coverage(case: Case) -> Iterator[Figure]:
    yield _figure("coverage, cold", case.cold, case.parsing, PARSE)
    yield _figure("coverage, warm", case.warm, case.cold.cpu, "cold coverage")
    files = sorted(case.workspace.glob("*/*"))
    named = run("coverage", *files, cache=case.cache)
    yield _figure("coverage, files as arguments", named, case.cold.cpu, "cold coverage")
    for state, limit, against in (("cold", case.cold.cpu, "cold coverage"), ("warm", case.warm.cpu, WARM)):
        cost = run("coverage", files[0], "--against", case.workspace, cache=case.cache)
        yield _figure(f"coverage --against, {state}", cost, limit, against)


def report(case: Case) -> Iterator[Figure]:
    limit = case.warm.cpu
    cost = run("coverage", case.workspace, "--format", "html", cache=case.cache)
    yield _figure("HTML report", cost, limit, WARM)


def paths(case: Case) -> Iterator[Figure]:
    limit = case.warm.cpu
    yield _figure("paths", run("paths", case.workspace, cache=case.cache), limit, WARM)


def writing_limit(case: Case, out: Path) -> float:
    """The least that a writer does which checks its programs, for as many lines as `out` holds."""
    assert len(list(programs_in(out))) == case.size.programs
    return bare_parse(case.python.take(lines_written(out)), unparse=True)


def augment(case: Case) -> Iterator[Figure]:
    assert case.cold.output
    out = case.scratch / "by-command"
    cost = run("augment", case.workspace, "--out", out, "--count", case.size.programs, cache=case.cache)
    yield _figure("augment", cost, writing_limit(case, out), ROUND_TRIP)


def tokens(case: Case) -> Iterator[Figure]:
    assert case.cold.output
    cost = run("tokens", *sorted(case.workspace.glob("*/*")), cache=case.cache)
    yield _figure("tokens", cost, case.parsing, PARSE)


FEATURES = {each.__name__: each for each in (coverage, report, paths, augment, tokens)}
