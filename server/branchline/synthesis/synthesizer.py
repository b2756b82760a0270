"""The engines side by side under one time limit. The run ends once more waiting would change little."""

import contextlib
import queue
import threading
import time
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Self

from branchline.aster.client import ModelClient
from branchline.errors import BranchlineError, MissingExtraError
from branchline.execution.sandbox import Sandbox
from branchline.processes import cores
from branchline.settings import Settings
from branchline.synthesis.pool import CandidatePool
from branchline.synthesis.proposers import Candidate, Job, Proposer
from branchline.synthesis.proposers.chat import ChatProposer
from branchline.synthesis.proposers.model import ModelProposer
from branchline.synthesis.proposers.retrieval import RetrievalProposer
from branchline.synthesis.proposers.searcher import SearchProposer
from branchline.synthesis.ranking import SURE
from branchline.synthesis.reading.request import Request
from branchline.synthesis.results import Notice, Result
from branchline.wording import plural

ENGINES = ("aster", "search", "llm")
_FINISHING_SECONDS = 0.15
"""Kept back from the time limit for writing the answer out and verifying it."""
_POLL_SECONDS = 0.02
_MODEL_START_SECONDS = 1.0
"""For this long, only a nearly certain answer ends the run before the model has been heard."""
_RETRIEVAL_SECONDS, _LONGER_RETRIEVAL_SECONDS = 0.1, 0.4
"""Retrieval gives its likeliest idioms first. It gets longer if there are words and no sure answer."""
_PATIENT_SECONDS = 0.3
"""While an LLM is at work, the bar for ending the run falls no further than it does in this time."""
_SECOND_TIME_ZONE = "ODD-5:45"

_Report = tuple[str, list[Candidate] | Exception | None]
"""An engine's name with a batch, with the fault that ended it, or with None when it is done."""


def is_settled(confidence: float, seconds: float) -> bool:
    """Whether more candidates are unlikely to change the answer. Each second makes a better one rarer."""
    early, late = min(0.9, 1 - seconds), 0.8 - 0.15 * seconds
    return confidence >= max(early, late, SURE)


class Synthesizer:
    """Keeps its workers and the model between requests, and takes one request at a time."""

    def __init__(
        self, settings: Settings, engines: Collection[str] = ENGINES, beam: int | None = None
    ) -> None:
        self._proposers: dict[str, Proposer] = {}
        self._search, self._retrieval = SearchProposer(), RetrievalProposer()
        self._lock = threading.Lock()
        if "llm" in engines and (settings.llm_url or settings.llm_model):
            self._proposers["llm"] = ChatProposer(settings)
        if "search" in engines:
            self._proposers["search"] = self._search
            self._proposers["retrieval"] = self._retrieval
            self.warm()
        if "aster" in engines:
            weights = Path(settings.model_file) if settings.model_file else None
            threads = max(1, cores() - 1) if "search" in engines else None
            client = ModelClient(settings.model_url, settings.model_token, weights=weights, threads=threads)
            self._proposers["aster"] = ModelProposer(client, beam)
        self._sandbox, self._verifier = Sandbox(), Sandbox(hash_seed=1, time_zone=_SECOND_TIME_ZONE)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for proposer in self._proposers.values():
            proposer.close()
        self._sandbox.close()
        self._verifier.close()

    def warm(self, wait: bool = False) -> None:
        """Start the workers and load the model. An engine that cannot start says so at the next request."""
        for proposer in self._proposers.values():
            with contextlib.suppress(BranchlineError):
                proposer.warm(wait)

    def solve(
        self,
        request: Request,
        seconds: float,
        *,
        cancel: threading.Event | None = None,
        use_llm: bool = True,
        guess: bool = False,
    ) -> Result:
        """With `guess`, a fit is returned however unlikely."""
        if request.obstacles:
            return Result(request)
        cancel = cancel or threading.Event()
        with self._lock:
            start = time.monotonic()
            job = Job(request, start + max(seconds - _FINISHING_SECONDS, seconds / 2), threading.Event())
            pool = CandidatePool(request, self._sandbox, self._verifier)
            engines = [name for name in self._proposers if use_llm or name != "llm"]
            try:
                notices = self._race(job, engines, pool, cancel)
            finally:
                job.over.set()
                self._search.stop()
                self._retrieval.stop()
            result = Result(request) if cancel.is_set() else pool.result(guess)
            result = replace(result, seconds=time.monotonic() - start, notices=tuple(notices))
            if "search" in engines:
                self._search.warm(wait=False)
            return result

    def _race(
        self, job: Job, engines: list[str], pool: CandidatePool, cancel: threading.Event
    ) -> list[Notice]:
        reports: queue.SimpleQueue[_Report] = queue.SimpleQueue()
        for name in engines:
            arguments = (name, self._proposers[name], job, reports)
            threading.Thread(target=_report, args=arguments, daemon=True).start()
        running, notices, start = set(engines), [], time.monotonic()
        heard: dict[str, list[float]] = {name: [] for name in ("retrieval", *ENGINES)}
        while (running or pool.waiting) and job.seconds_left and not cancel.is_set():
            if not (pool.waiting and reports.empty()):
                try:
                    name, report = reports.get(timeout=_POLL_SECONDS)
                except queue.Empty:
                    pool.leader()  # so that little is left to do when time is up
                else:
                    if isinstance(report, list):
                        heard[name].append(time.monotonic() - start)
                        pool.enter(report)
                        continue
                    running.remove(name)
                    if isinstance(report, BranchlineError):
                        extra = report.extra if isinstance(report, MissingExtraError) else None
                        notices.append(Notice(str(report), extra, name))
                    elif report:
                        raise report
            if pool.waiting:
                self._search.hint(pool.check_some())
            if self._may_stop(job, pool, running, heard, time.monotonic() - start):
                return notices
        if "llm" in engines and not (pool.fitted["llm"] or any(each.engine == "llm" for each in notices)):
            notices.append(Notice(_llm_failure(len(heard["llm"]), time.monotonic() - start), engine="llm"))
        return notices

    def _may_stop(
        self, job: Job, pool: CandidatePool, running: set[str], heard: dict[str, list[float]], seconds: float
    ) -> bool:
        """A quick coincidence must not end the run before the best idioms and candidates have been tried.

        `heard` has the seconds after which each batch of each engine came.
        """
        is_open = job.request.intent.words and not is_settled(pool.confidence, 0)
        least = _LONGER_RETRIEVAL_SECONDS if is_open else _RETRIEVAL_SECONDS
        retrieved_for = seconds - next(iter(heard["retrieval"]), seconds)
        if "retrieval" in running and retrieved_for < least:
            return False
        if pool.waiting and pool.waiting[0].engine != "aster":
            return False
        if "aster" in running and not heard["aster"] and seconds < _MODEL_START_SECONDS:
            seconds = 0
        if "llm" in running and not pool.fitted["llm"]:
            seconds = min(seconds, _PATIENT_SECONDS)
        # Finding the leader lets its variants in, which may lower the confidence.
        return (
            is_settled(pool.confidence, seconds)
            and bool(pool.leader())
            and is_settled(pool.confidence, seconds)
        )


def _llm_failure(answers: int, seconds: float) -> str:
    if answers:
        return f"the LLM gave {plural(answers, 'answer')}, and none is a function that passes the examples"
    return f"the LLM did not answer within {seconds:.1f} s; a longer time limit may help"


def _report(name: str, proposer: Proposer, job: Job, reports: queue.SimpleQueue[_Report]) -> None:
    try:
        for batch in proposer.propose(job):
            reports.put((name, batch))
        reports.put((name, None))
    except Exception as error:
        reports.put((name, error))
