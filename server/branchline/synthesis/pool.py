"""One request's candidates, from whichever engine: checked, ranked, and turned into a result."""

import contextlib
import difflib
from collections import Counter, deque
from dataclasses import replace

from branchline.execution.sandbox import Outcome, Sandbox, Verdict
from branchline.pyast.mutation import reductions, variants
from branchline.synthesis.distinguishing import distinguishing_inputs
from branchline.synthesis.features import FeatureExtractor, of_variant, signature
from branchline.synthesis.guards import Guards
from branchline.synthesis.proposers import Candidate
from branchline.synthesis.questions import Questions
from branchline.synthesis.ranking import SURE, BehaviourCluster, Fit, differences, rank
from branchline.synthesis.reading.request import Request
from branchline.synthesis.reading.written_example import Raises, WrittenExample
from branchline.synthesis.results import Alternative, Answer, ClosestMiss, Result
from branchline.synthesis.verification import CALL_SECONDS, PROBE_SECONDS, Verifier
from branchline.synthesis.writing.bodies import Body

_BATCH = 32
_QUICK_CALL_SECONDS = 0.008
_FITS_A_BATCH = 4
"""A fit is also run on the distinguishing inputs, which may take long enough to matter to the time limit."""
_MOST_MODEL_FITS = 24
_MOST_VARIANTS = 10
_MOST_CHALLENGES = 6
_MOST_ALTERNATIVES = 2
_PLAUSIBLE = 0.1
"""An alternative to a sure answer is at least this likely, next to it."""
_FORMS_TRIED = 3
_MISSES_RECOUNTED = 8
_CANNOT_RUN = ("timeout", "refused", "too much", "Memory", "Syntax", "Indentation")


class CandidatePool:
    def __init__(self, request: Request, sandbox: Sandbox, second_sandbox: Sandbox) -> None:
        """The second sandbox checks the final text, and should have another hash seed and time zone."""
        self._request, self._sandbox = request, sandbox
        self._runner, self._verifier = Verifier(request, sandbox), Verifier(request, second_sandbox)
        self._features, self._guards = FeatureExtractor(request, sandbox), Guards(request, sandbox)
        self._probes = distinguishing_inputs(request)
        self._seen: set[tuple[str, str]] = set()
        self._misses: list[tuple[int, Candidate, bool]] = []
        """How many examples each passed, and whether it then raised."""
        self._bodies: dict[Fit, Body | None] = {}
        self._challenged: set[Fit] = set()
        self._syntax_errors = self._tables = 0
        self.waiting: deque[Candidate] = deque()
        self.fits: list[Fit] = []
        self.clusters: list[BehaviourCluster] = []
        self.fitted: Counter[str] = Counter()
        """How many candidates of each engine passed every example."""

    @property
    def confidence(self) -> float:
        return self.clusters[0].confidence if self.clusters else 0

    def enter(self, candidates: list[Candidate]) -> None:
        new = [each for each in candidates if (each.engine, each.source) not in self._seen]
        self._seen.update((each.engine, each.source) for each in new)
        # The model's come by the hundred and few fit, so the others go first.
        self.waiting.extend(each for each in new if each.engine == "aster")
        self.waiting.extendleft(each for each in reversed(new) if each.engine != "aster")

    def check_some(self) -> list[str]:
        """Check a batch of those that wait. Returns the model's candidates that are safe to take apart."""
        from_model = self.waiting[0].engine == "aster"
        batch = [self.waiting.popleft() for _ in range(min(len(self.waiting), _BATCH if from_model else 1))]
        verdicts = self._check(batch, _QUICK_CALL_SECONDS if from_model else CALL_SECONDS)
        runnable, known = [], len(self.fits)
        for index, (candidate, verdict) in enumerate(zip(batch, verdicts)):
            if len(self.fits) >= known + _FITS_A_BATCH:
                self.waiting.extendleft(reversed(batch[index:]))
                break
            error = (verdict.failure and verdict.failure.error) or ""
            self._syntax_errors += error.startswith(("SyntaxError", "IndentationError"))
            if error.startswith(_CANNOT_RUN):
                continue
            runnable.append(candidate.source)
            if not verdict.fits:
                self._misses.append((verdict.passed, candidate, bool(error)))
            elif not from_model or self.fitted["aster"] < _MOST_MODEL_FITS:
                self._admit(candidate)
        if len(self.fits) > known:
            self._rank()
        return runnable if from_model else []

    def leader(self) -> Answer | None:
        """The likeliest cluster whose final text passes. Those that do not pass leave the pool."""
        while self.clusters:
            first = self.clusters[0].forms[0]
            if first not in self._challenged and len(self._challenged) < _MOST_CHALLENGES:
                self._challenge(first)
            elif answer := self._answer(self.clusters[0]):
                return answer
            else:
                self.fits = [fit for fit in self.fits if fit not in self.clusters[0].forms[:_FORMS_TRIED]]
                self._rank()
        return None

    def result(self, accept_guess: bool) -> Result:
        result = Result(self._request, candidates=len(self._seen), syntax_errors=self._syntax_errors)
        leader = self.leader()
        if leader is None:
            return replace(result, miss=self._closest_miss(), only_tables=self._tables > 0)
        is_sure = leader.confidence >= SURE
        questions = Questions(self._request, self._runner)
        alternatives = tuple(self._alternatives(leader, questions, _PLAUSIBLE if is_sure else 0))
        choices = questions.choices(leader, alternatives)
        if not (is_sure or choices):
            choices = questions.confirming(leader, self.clusters[0].fits[0], self._probes)
        result = replace(result, alternatives=alternatives, choices=choices)
        return replace(result, answer=leader) if is_sure or accept_guess else replace(result, guess=leader)

    def _check(self, batch: list[Candidate], seconds: float) -> list[Verdict]:
        request = self._request
        if batch and batch[0].engine == "llm":  # it was shown the user's own values
            spec = replace(request.spec, examples=request.values)
            sources = [request.prelude + each.source for each in batch]
            return self._sandbox.check(sources, spec, seconds, given=request.classes)
        intent = request.intent
        names = [*intent.file_constants, *intent.file_functions]
        sources = [
            intent.prelude * any(name in each.source for name in names) + each.source for each in batch
        ]
        return self._sandbox.check(sources, request.spec, seconds)

    def _rank(self) -> None:
        self.clusters = rank(self.fits, self._request, self._features.evidence)

    def _answer(self, cluster: BehaviourCluster) -> Answer | None:
        for fit in cluster.forms[:_FORMS_TRIED]:
            if fit not in self._bodies:
                self._bodies[fit] = self._verifier.final_body(fit, self._probes)
            if body := self._bodies[fit]:
                return Answer(body, fit.candidate.engine, fit.candidate.device, cluster.confidence)
        return None

    def _admit(self, candidate: Candidate, original: Fit | None = None) -> None:
        """Take in a candidate that gives the examples' values, if it can be made to pass the others too.

        `original` is the fit of which it is a variant.
        """
        features = self._features.of_text(candidate)
        if features is None:
            self._tables += not original
            return
        source, guard_bits, failed = self._completed(candidate)
        if failed:
            self._misses.append((len(self._request.values), candidate, False))
            return
        outcomes = self._runner.run(source, self._probes, PROBE_SECONDS, timeouts=1)
        behaviour = tuple(None if outcome.error else signature(outcome.value) for outcome in outcomes)
        features |= self._features.of_behaviour(outcomes) | {"guards": guard_bits / 10}
        if original:
            features |= of_variant(features, original.features)
        self.fits.append(Fit(candidate, source, behaviour, features))
        self.fitted[candidate.engine] += not original

    def _completed(self, candidate: Candidate) -> tuple[str, float, list[WrittenExample]]:
        """The source in the user's terms and with guards, their cost, and the examples that still fail."""
        request, is_plain = self._request, candidate.engine != "llm"
        others = [each for each in request.examples if each.is_unordered or not each.gives_value]

        def failed(source: str) -> list[WrittenExample]:
            judged = self._runner.judged(source, others, 5 * PROBE_SECONDS) if others else []
            return [each for each, outcome in judged if not each.accepts(outcome)]

        source = request.view.restored(candidate.source) if is_plain else candidate.source
        failing = failed(source)
        raising = [each.example for each in failing if isinstance(each.example.output, Raises)]
        if not (is_plain and raising):
            return source, 0, failing
        guarded, bits = self._guards.added(candidate.source, raising)
        source = request.view.restored(guarded)
        return source, bits, failed(source)

    def _challenge(self, fit: Fit) -> None:
        """Let in the variants of a fit that fit too."""
        self._challenged.add(fit)
        known = {each.candidate.source for each in self.fits}
        edited = [*reductions(fit.candidate.source), *variants(fit.candidate.source)]
        sources = [source for source in dict.fromkeys(edited) if source not in known]
        batch = [replace(fit.candidate, source=source) for source in sources]
        fitting = [
            each for each, verdict in zip(batch, self._check(batch, _QUICK_CALL_SECONDS)) if verdict.fits
        ]
        for candidate in fitting[:_MOST_VARIANTS]:
            self._admit(candidate, fit)
        self._rank()

    def _alternatives(self, leader: Answer, questions: Questions, least_share: float) -> list[Alternative]:
        found: list[Alternative] = []
        first, *others = self.clusters
        shown = [first.behaviour]
        for cluster in others[:5] if self._request.stub else ():
            if len(found) == _MOST_ALTERNATIVES or cluster.share < first.share * least_share:
                break
            if all(differences(cluster.behaviour, each) for each in shown) and (
                other := self._answer(cluster)
            ):
                inputs = [self._probes[index] for index in differences(cluster.behaviour, first.behaviour)]
                if alternative := questions.telling_apart(leader, other, inputs):
                    shown.append(cluster.behaviour)
                    found.append(alternative)
        return found

    def _closest_miss(self) -> ClosestMiss | None:
        """Checking stopped at each candidate's first failure, so the most promising are run in full."""
        promising = sorted(
            self._misses, key=lambda miss: (-miss[1].match, miss[1].engine == "aster", -miss[0], miss[2])
        )[:_MISSES_RECOUNTED]
        promising += sorted(self._misses, key=lambda miss: (-miss[0], miss[2]))[:_MISSES_RECOUNTED]
        best, closeness = None, -1.0
        for candidate in dict.fromkeys(candidate for _, candidate, _ in promising):
            source = self._completed(candidate)[0]
            judged = self._runner.judged(source, self._request.examples, PROBE_SECONDS)
            failed = [(each, outcome) for each, outcome in judged if not each.accepts(outcome)]
            passed = self._request.count - len({repr(each.example.args) for each, _ in failed})
            here = passed + candidate.match + (_likeness(*failed[0]) if failed else 0)
            is_table = candidate.engine != "retrieval" and 0 < passed <= self._features.listed(candidate)
            if failed and here > closeness and not is_table and self._features.of_text(candidate):
                with contextlib.suppress(RecursionError, LookupError, ValueError):
                    body = self._runner.written(source, keep_names=candidate.engine in ("llm", "retrieval"))
                    best, closeness = ClosestMiss(body, max(passed, 0), *failed[0]), here
        return best


def _likeness(written: WrittenExample, outcome: Outcome) -> float:
    """How near a wrong result is to the expected one, below 1."""
    got, wanted = (signature(outcome.value) or "")[:200], repr(written.example.output)[:200]
    return 0 if outcome.error else 0.9 * difflib.SequenceMatcher(None, got, wanted).ratio()
