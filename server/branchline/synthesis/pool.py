"""One request's candidates, from whichever engine: checked, ranked, and turned into a result."""

import contextlib
from collections import deque
from dataclasses import replace
from typing import Any

from branchline.execution.sandbox import Sandbox
from branchline.pyast.mutation import variants
from branchline.synthesis.distinguishing import distinguishing_inputs
from branchline.synthesis.proposers import Candidate
from branchline.synthesis.ranking import BehaviourCluster, Fit, differences, least_confidence, rank
from branchline.synthesis.reading.request import Request
from branchline.synthesis.results import Alternative, Answer, ClosestMiss, ExampleChoice, Result
from branchline.synthesis.tables import is_table
from branchline.synthesis.verification import CALL_SECONDS, PROBE_SECONDS, final_body, written
from branchline.synthesis.writing.bodies import Body, style_of
from branchline.synthesis.writing.printer import literal

_BATCH = 32
_MODEL_CALL_SECONDS = 0.008
_FITS_A_BATCH = 4
"""A fit is also run on the nearby inputs, which may take long enough to matter to the time limit."""
_MOST_FITS = 32
_MOST_VARIANTS = 10
_MOST_ALTERNATIVES = 2
_PLAUSIBLE = 0.1
"""An alternative is at least this likely, next to the answer."""
_FORMS_TRIED = 3
_MISSES_RECOUNTED = 8


class CandidatePool:
    def __init__(self, request: Request, sandbox: Sandbox, verifier: Sandbox) -> None:
        self._request, self._spec = request, request.spec
        self._sandbox, self._verifier = sandbox, verifier
        self._probes = distinguishing_inputs(self._spec)
        self._seen: set[tuple[str, str]] = set()
        self._misses: list[tuple[int, Candidate, bool]] = []
        """How many examples each passed, and whether it then raised."""
        self._bodies: dict[Candidate, Body | None] = {}
        self._challenged: set[Candidate] = set()
        self._syntax_errors = 0
        self.waiting: deque[Candidate] = deque()
        self.fits: list[Fit] = []
        self.clusters: list[BehaviourCluster] = []

    @property
    def confidence(self) -> float:
        return self.clusters[0].confidence if self.clusters else 0

    def enter(self, candidates: list[Candidate]) -> None:
        for candidate in candidates:
            if (candidate.engine, candidate.source) not in self._seen:
                self._seen.add((candidate.engine, candidate.source))
                # The model's come by the hundred and few fit, so the others go first.
                (self.waiting.append if candidate.engine == "aster" else self.waiting.appendleft)(candidate)

    def check_some(self) -> list[str]:
        """Check a batch of those that wait. Returns the model's candidates that are safe to take apart."""
        from_model = self.waiting[0].engine == "aster"
        batch = [self.waiting.popleft() for _ in range(min(len(self.waiting), _BATCH if from_model else 1))]
        seconds = _MODEL_CALL_SECONDS if from_model else CALL_SECONDS
        verdicts = self._sandbox.check([candidate.source for candidate in batch], self._spec, seconds)
        runnable, known = [], len(self.fits)
        for index, (candidate, verdict) in enumerate(zip(batch, verdicts)):
            if len(self.fits) >= known + _FITS_A_BATCH:
                self.waiting.extendleft(reversed(batch[index:]))
                break
            error = (verdict.failure and verdict.failure.error) or ""
            self._syntax_errors += error.startswith(("SyntaxError", "IndentationError"))
            if error.startswith(("timeout", "refused", "too much", "Memory", "Syntax", "Indentation")):
                continue
            runnable.append(candidate.source)
            if not verdict.fits:
                self._misses.append((verdict.passed, candidate, bool(error)))
            elif len(self.fits) < _MOST_FITS or not from_model:
                self._admit(candidate)
        if len(self.fits) > known:
            self.clusters = rank(self.fits, self._spec)
        return runnable if from_model else []

    def leader(self) -> Answer | None:
        """The likeliest reading whose final text passes. Those that do not pass leave the pool."""
        while self.clusters:
            if (first := self.clusters[0].fits[0]).candidate not in self._challenged and len(
                self._challenged
            ) < 4:
                self._challenge(first)
                continue
            if answer := self._answer(self.clusters[0]):
                return answer
            tried = self.clusters[0].fits[:_FORMS_TRIED]
            self.fits = [fit for fit in self.fits if not any(fit is each for each in tried)]
            self.clusters = rank(self.fits, self._spec)
        return None

    def result(self, guess: bool) -> Result:
        result = Result(self._request, candidates=len(self._seen), syntax_errors=self._syntax_errors)
        leader = self.leader()
        if leader is None:
            return replace(result, miss=self._closest_miss())
        alternatives = tuple(self._alternatives(leader))
        choices = [
            ExampleChoice(other.call, value, answer)
            for other in alternatives
            for answer, value in ((leader, other.result_of_answer), (other.answer, other.result))
        ]
        result = replace(result, alternatives=alternatives, choices=tuple(choices))
        is_sure = guess or leader.confidence >= least_confidence(self._spec)
        return replace(result, answer=leader) if is_sure else replace(result, guess=leader)

    def _answer(self, reading: BehaviourCluster) -> Answer | None:
        for fit in reading.fits[:_FORMS_TRIED]:
            if fit.candidate not in self._bodies:
                self._bodies[fit.candidate] = final_body(fit, self._request, self._probes, self._verifier)
            if body := self._bodies[fit.candidate]:
                return Answer(body, fit.candidate.engine, fit.candidate.device, reading.confidence)
        return None

    def _admit(self, candidate: Candidate, original: Fit | None = None) -> None:
        if not is_table(candidate.source, self._spec):
            outcomes = self._sandbox.run(
                candidate.source, self._spec.kind, self._probes, PROBE_SECONDS, timeouts=1
            )
            self.fits.append(Fit.of(candidate, self._request, outcomes, original))

    def _challenge(self, fit: Fit) -> None:
        """Let in the variants of a fit that fit too."""
        self._challenged.add(fit.candidate)
        known = {each.candidate.source for each in self.fits}
        sources = [source for source in dict.fromkeys(variants(fit.candidate.source)) if source not in known]
        verdicts = self._sandbox.check(sources, self._spec, _MODEL_CALL_SECONDS)
        for source in [source for source, verdict in zip(sources, verdicts) if verdict.fits][:_MOST_VARIANTS]:
            self._admit(replace(fit.candidate, source=source), fit)
        self.clusters = rank(self.fits, self._spec)

    def _alternatives(self, leader: Answer) -> list[Alternative]:
        found: list[Alternative] = []
        first, *others = self.clusters
        shown = [first.behaviour]
        for reading in others[:5] if self._request.stub else ():
            if len(found) == _MOST_ALTERNATIVES or reading.share < first.share * _PLAUSIBLE:
                break
            if all(differences(reading.behaviour, each) for each in shown) and (
                answer := self._answer(reading)
            ):
                inputs = [self._probes[index] for index in differences(reading.behaviour, first.behaviour)]
                args = min(inputs, key=lambda args: len(repr(args)))
                # The final texts may convert their results, so the question quotes them and not the fits.
                theirs, ours = (
                    self._verifier.run(each.body.program, "function", [args], CALL_SECONDS)[0]
                    for each in (answer, leader)
                )
                if not (theirs.error or ours.error) and theirs.value != ours.value:
                    shown.append(reading.behaviour)
                    found.append(Alternative(answer, self._call_text(args), theirs.value, ours.value))
        return found

    def _call_text(self, args: tuple[Any, ...]) -> str:
        stub = self._request.stub
        assert stub
        signature, style = stub.node.args, style_of(stub)
        prefixes = {arg.arg: f"{arg.arg}=" for arg in signature.kwonlyargs}
        prefixes |= {
            arg.arg: stars for arg, stars in ((signature.vararg, "*"), (signature.kwarg, "**")) if arg
        }
        listed = ", ".join(
            prefixes.get(name, "") + literal(arg, style) for name, arg in zip(stub.parameters, args)
        )
        owner = f"{stub.owner.name}{'()' * stub.takes_receiver}." if stub.owner else ""
        return f"{owner}{stub.name}({listed})"

    def _closest_miss(self) -> ClosestMiss | None:
        """Checking stopped at each candidate's first failure, so the most promising are run in full."""
        promising = sorted(self._misses, key=lambda miss: (miss[1].engine == "aster", -miss[0], miss[2]))
        examples, best = self._request.examples, None
        for _, candidate, _ in promising[:_MISSES_RECOUNTED]:
            inputs = [stated.example.args for stated in examples]
            outcomes = self._sandbox.run(
                candidate.source, self._spec.kind, inputs, PROBE_SECONDS, shown=True, timeouts=0
            )
            failed = [
                (stated, outcome)
                for stated, outcome in zip(examples, outcomes)
                if not stated.accepts(outcome)
            ]
            passed = len(self._spec.examples) - len({repr(stated.example.args) for stated, _ in failed})
            if (
                failed
                and (best is None or passed > best.passed)
                and not is_table(candidate.source, self._spec)
            ):
                with contextlib.suppress(RecursionError, LookupError, ValueError):
                    best = ClosestMiss(written(candidate.source, self._request), passed, *failed[0])
        return best
