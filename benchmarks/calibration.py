"""Fits the weights in `synthesis/weights.py` on development tasks, and says how well they hold.

    python -m benchmarks.calibration record DATA/train recording.jsonl
    python -m benchmarks.calibration fit recording.jsonl

`record` runs the engines once and keeps each candidate that fits, with when it came. `fit` replays those,
so a change to the features or the weights needs no new search. Its figures are cross-validated.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import psutil

from benchmarks import calibration_tasks
from branchline.execution.sandbox import Sandbox
from branchline.execution.tasks import task_from_row
from branchline.settings import Settings
from branchline.synthesis import synthesizer, weights
from branchline.synthesis.information import evidence
from branchline.synthesis.pool import CandidatePool
from branchline.synthesis.proposers import Candidate
from branchline.synthesis.ranking import SURE, BehaviourCluster, Fit, best_of_each_engine, rank
from branchline.synthesis.reading.request import Request

SAMPLES = {"helper": 300, "terse": 200, "text": 110, "list": 60, "public": 170, "held-out": 200}
SECONDS, SURE_SECONDS = 2.0, 0.3
FOLDS = 5
_AT_MOST = {
    "memorised": -0.7,
    "branches": -0.1,
    "structure": -0.1,
    "variant": 0.0,
    "failing": -0.3,
    "idle names": -2.0,
    "other names": 0.5,
    "unasked length": -0.1,
    "texts": -0.7,
    "numbers": -0.2,
    "fixed positions": -1.05,
    "model leads": 0.6,  # the model knows some of these tasks by heart
}
_AT_LEAST = {"name hits": 0.0, "text hits": 0.0, "stated used": 0.0, "suits the name": 2.6}
SCORE_PULL, CONFIDENCE_PULL = 1.5, 1.5
"""How strongly each weight is drawn to its present value. One that no task bears on keeps that value."""
PRIORS: dict[str, dict[str, float]] = {"score": dict(weights.SCORE), "confidence": dict(weights.CONFIDENCE)}


class Recorder(synthesizer.Synthesizer):
    """Time is half the CPU time of all its processes: what two free cores would take."""

    def record(self, row: dict[str, Any]) -> list[dict[str, Any]]:
        self.warm(wait=True)
        self._processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        self._start = {each: self._cpu(each) for each in self._processes}
        found: list[dict[str, Any]] = []
        admit = CandidatePool._admit

        def recording(pool: CandidatePool, candidate: Candidate, original: Fit | None = None) -> None:
            if not original:
                found.append({"seconds": round(self._seconds(), 3), **asdict(candidate)})
            admit(pool, candidate, original)

        with mock.patch.object(CandidatePool, "_admit", recording):
            self.solve(calibration_tasks.request_of(row), 12 * SECONDS)
        return found

    def _may_stop(self, job: object, pool: CandidatePool, running: set[str], *_: Any) -> bool:
        is_sure = pool.confidence > 0.9 and "retrieval" not in running
        return self._seconds() > (SURE_SECONDS if is_sure else SECONDS)

    def _seconds(self) -> float:
        return sum(max(0, self._cpu(each) - start) for each, start in self._start.items()) / 2

    @staticmethod
    def _cpu(process: psutil.Process) -> float:
        with suppress(psutil.Error):
            return float(sum(process.cpu_times()[:2]))
        return 0


def record(problems: Path, path: Path) -> None:
    """Goes on from what the file already holds."""
    by_kind = defaultdict(list)
    for row in (
        *calibration_tasks.helpers(),
        *calibration_tasks.unnamed(),
        *calibration_tasks.public(problems),
    ):
        by_kind[row["id"].split()[0]].append(row)
    rng = random.Random(0)
    rows = [
        row for kind, listed in by_kind.items() for row in rng.sample(listed, min(SAMPLES[kind], len(listed)))
    ]
    done = (
        {json.loads(line)["id"] for line in path.read_text("utf-8").splitlines()} if path.exists() else set()
    )
    with Recorder(Settings()) as recorder, path.open("a", encoding="utf-8") as file:
        for row in rows:
            if row["id"] not in done:
                print(json.dumps({**row, "found": recorder.record(row)}), file=file, flush=True)


@dataclass
class Replay:
    kind: str
    request: Request
    fits: list[Fit]
    right: list[bool]
    seconds: list[float]

    def clusters(self, until: float = SECONDS * 9) -> tuple[list[BehaviourCluster], dict[Fit, bool]]:
        """Ranked with the weights as they are now, and whether each fit is right."""
        fits = {
            replace(fit): right for fit, right, at in zip(self.fits, self.right, self.seconds) if at <= until
        }
        return rank(list(fits), self.request, evidence(self.request.spec.examples)), fits

    def without_idioms(self) -> "Replay":
        """As if the library lacked what the words ask for: it covers these tasks better than others."""
        kept = [at for at, fit in enumerate(self.fits) if fit.candidate.match < 0.5]
        fits, right, seconds = (
            [listed[at] for at in kept] for listed in (self.fits, self.right, self.seconds)
        )
        return Replay(f"{self.kind}, no idiom", self.request, fits, right, seconds)


def replay(row: dict[str, Any], sandbox: Sandbox, second_sandbox: Sandbox) -> Replay:
    request = calibration_tasks.request_of(row)
    pool, seconds = CandidatePool(request, sandbox, second_sandbox), {}
    for found in row["found"]:
        pool.enter([Candidate(**{key: value for key, value in found.items() if key != "seconds"})])
        while pool.waiting:
            pool.check_some()
        if found is row["found"][-1] or pool.confidence > 0.8:
            pool.leader()
        seconds |= {fit: found["seconds"] for fit in pool.fits if fit not in seconds}
    hidden = task_from_row(row, field="hidden").spec
    sources = [request.prelude + fit.source for fit in pool.fits]
    right = [verdict.fits for verdict in sandbox.check(sources, hidden, 0.1)]
    return Replay(row["id"].split()[0], request, pool.fits, right, [seconds[fit] for fit in pool.fits])


def fit_score(replays: Sequence[Replay]) -> None:
    """Maximises the probability that the softmax over a task's programs gives to the right ones."""
    names, tasks = list(PRIORS["score"]), []
    for each in replays:
        clusters, right = each.clusters()
        fits = [fit for cluster in clusters for fit in best_of_each_engine(cluster.fits)]
        if len({right[fit] for fit in fits}) == 2:
            tasks.append(
                (_matrix([fit.features for fit in fits], names), np.array([right[fit] for fit in fits]))
            )
    prior = np.array([PRIORS["score"][name] for name in names])
    fitted = prior.copy()
    for _ in range(25):
        gradient, curvature = SCORE_PULL * (prior - fitted), SCORE_PULL * np.eye(len(names))
        for features, is_right in tasks:
            scores = features @ fitted
            shares, wanted = _softmax(scores), _softmax(np.where(is_right, scores, -np.inf))
            centred = features - shares @ features
            gradient += wanted @ centred
            curvature += centred.T @ (centred * shares[:, None])
        fitted = _newton_step(fitted, gradient, curvature, names)
    weights.SCORE.update(zip(names, map(float, fitted.round(2))))


def fit_confidence(replays: Sequence[Replay]) -> None:
    """A logistic regression on each task's leader, early in the run and at its end."""
    names, rows, labels, counts = list(PRIORS["confidence"]), [], [], []
    for each in replays:
        for until, count in ((SURE_SECONDS, 0.3), (SECONDS * 9, 1)):
            clusters, right = each.clusters(until)
            if clusters:
                rows.append(clusters[0].features)
                labels.append(right[clusters[0].fits[0]])
                counts.append(count * (0.5 if "no idiom" in each.kind else 1))
    features, prior = _matrix(rows, names), np.array([PRIORS["confidence"][name] for name in names])
    fitted, pull = prior.copy(), np.diag([0.01 if name == "constant" else CONFIDENCE_PULL for name in names])
    for _ in range(40):
        chances = 1 / (1 + np.exp(-features @ fitted))
        gradient = features.T @ (counts * (np.array(labels) - chances)) + pull @ (prior - fitted)
        curvature = features.T @ (features * (counts * chances * (1 - chances))[:, None]) + pull
        fitted = _newton_step(fitted, gradient, curvature, names)
    weights.CONFIDENCE.update(zip(names, map(float, fitted.round(2))))


def _newton_step(fitted: Any, gradient: Any, curvature: Any, names: Sequence[str]) -> Any:
    """Within bounds: junk counts against a program and the user's words for it, however rare they are here.

    A weight that presses on its bound stays out of the step, so that the others do not make room for it.
    """
    least = np.array([_AT_LEAST.get(name, -np.inf) for name in names])
    most = np.array([_AT_MOST.get(name, np.inf) for name in names])
    free = np.where(gradient > 0, fitted < most, fitted > least)
    step = np.zeros_like(fitted)
    step[free] = np.linalg.solve(curvature[np.ix_(free, free)], gradient[free])
    return np.clip(fitted + 0.5 * step, least, most)


def _matrix(rows: Sequence[dict[str, float]], names: Sequence[str]) -> Any:
    return np.array([[row.get(name, 0) for name in names] for row in rows], dtype=float)


def _softmax(scores: Any) -> Any:
    powers = np.exp(scores - scores.max())
    return powers / powers.sum()


def raced(each: Replay) -> tuple[float, bool, float]:
    """The confidence, the verdict and the time with which the real stopping rule would have ended."""
    for seconds in (0.15, 0.2, 0.3, 0.5, 0.8, 1.2, 1.6, SECONDS * 9):
        clusters, right = each.clusters(seconds)
        if clusters and synthesizer.is_settled(clusters[0].confidence, seconds):
            break
    return (clusters[0].confidence, right[clusters[0].fits[0]], seconds) if clusters else (0, False, seconds)


def fit(replays: Sequence[Replay]) -> None:
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for fold in range(FOLDS):
        _fit_both([each for index, each in enumerate(replays) if index % FOLDS != fold])
        for each in _with_harder(replays[fold::FOLDS]):
            (clusters, right), (confidence, is_right, _) = each.clusters(), raced(each)
            for kind in (each.kind, "all")[: 1 + ("no idiom" not in each.kind)]:
                tallies[kind].update(
                    {
                        "tasks": 1,
                        "some fit is right": any(each.right),
                        "the last leader is right": bool(clusters) and right[clusters[0].fits[0]],
                        "the race's leader is right": is_right,
                        "offered": confidence >= SURE,
                        "offered and right": confidence >= SURE and is_right,
                        "0.9 or more": confidence >= 0.9,
                        "0.9 or more and right": confidence >= 0.9 and is_right,
                    }
                )
    print(f"| kind | {' | '.join(tallies['all'])} |\n|---|{'--:|' * len(tallies['all'])}")
    for kind, tally in sorted(tallies.items()):
        print(f"| {kind} | {' | '.join(str(int(count)) for count in tally.values())} |")
    _fit_both(replays)
    print(f"SCORE = {weights.SCORE}\nCONFIDENCE = {weights.CONFIDENCE}")


def _with_harder(replays: Sequence[Replay]) -> list[Replay]:
    harder = [
        each.without_idioms() for each in replays if any(fit.candidate.match >= 0.5 for fit in each.fits)
    ]
    return [*replays, *harder]


def _fit_both(replays: Sequence[Replay]) -> None:
    replays = _with_harder(replays)
    weights.SCORE.update(PRIORS["score"])
    for _ in range(2):  # which program stands for a cluster depends on the weights
        fit_score(replays)
    fit_confidence(replays)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("step", choices=["record", "fit"])
    parser.add_argument("files", nargs="+", type=Path)
    options = parser.parse_args()
    if options.step == "record":
        record(*options.files)
        return
    rows = [json.loads(line) for path in options.files for line in path.read_text("utf-8").splitlines()]
    with Sandbox() as sandbox, Sandbox(hash_seed=1) as second_sandbox:
        fit([replay(row, sandbox, second_sandbox) for row in rows])


if __name__ == "__main__":
    main()
