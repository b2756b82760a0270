"""The engines side by side under one time limit. The first answer that is good enough ends the run."""

import contextlib
import math
import queue
import threading
import time
from collections.abc import Collection
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, Self

from branchline.aster.client import MissingExtra, ModelClient
from branchline.errors import BranchlineError
from branchline.execution.sandbox import Sandbox
from branchline.processes import cores
from branchline.settings import Settings
from branchline.synthesis.pool import CandidatePool
from branchline.synthesis.proposers import Candidate, Job, Proposer
from branchline.synthesis.proposers.chat import ChatProposer
from branchline.synthesis.proposers.model import ModelProposer
from branchline.synthesis.proposers.searcher import SearchProposer
from branchline.synthesis.ranking import SURE, least_confidence
from branchline.synthesis.reading.request import Request
from branchline.synthesis.results import Notice, Result

ENGINES = ("aster", "search", "llm")
_FINISHING_SECONDS = 0.15
"""Kept back from the time limit for writing the answer out and verifying it."""
_GRACE_SECONDS = 0.15
"""How long a sure answer waits for a plainer one, and for alternatives."""
_IMPATIENCE = 0.2
_POLL_SECONDS = 0.02

_Report = tuple[str, list[Candidate] | Exception | None]
"""An engine's name with a batch, with the fault that ended it, or with None when it is done."""


class Synthesizer:
    """Keeps its workers and the model between requests, and takes one request at a time."""

    def __init__(
        self, settings: Settings, engines: Collection[str] = ENGINES, beam: int | None = None
    ) -> None:
        self._proposers: dict[str, Proposer] = {}
        self._search = SearchProposer()
        self._lock = threading.Lock()
        if "llm" in engines and (settings.llm_url or settings.llm_model):
            self._proposers["llm"] = ChatProposer(settings)
        if "search" in engines:
            self._proposers["search"] = self._search
            self._search.warm(wait=False)
        if "aster" in engines:
            weights = Path(settings.model_file) if settings.model_file else None
            threads = max(1, cores() - 1) if "search" in engines else None
            client = ModelClient(settings.model_url, settings.model_token, weights=weights, threads=threads)
            self._proposers["aster"] = ModelProposer(client, beam)
        self._sandbox, self._verifier = Sandbox(), Sandbox(hash_seed=1)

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
            threading.Thread(
                target=_report, args=(name, self._proposers[name], job, reports), daemon=True
            ).start()
        running, notices = set(engines), []
        start, sure_since = time.monotonic(), math.inf
        while (running or pool.waiting) and job.seconds_left and not cancel.is_set():
            if not (pool.waiting and reports.empty()):
                try:
                    name, report = reports.get(timeout=_POLL_SECONDS)
                except queue.Empty:
                    pool.leader()  # so that little is left to do when time is up
                else:
                    if isinstance(report, list):
                        pool.enter(report)
                        continue
                    running.remove(name)
                    if isinstance(report, BranchlineError):
                        notices.append(Notice(str(report), _missing_extra(name, report), name))
                    elif report:
                        raise report
            if pool.waiting:
                self._search.hint(pool.check_some())
            now = time.monotonic()
            # Once the search has nothing to add, a wider beam is worth less with every second.
            enough = SURE if running & {"search", "llm"} else SURE - _IMPATIENCE * (now - start)
            if (
                pool.confidence >= max(enough, least_confidence(job.request.spec))
                and pool.leader()
                and pool.confidence >= enough
            ):
                sure_since = min(sure_since, now)
                if now > sure_since + _GRACE_SECONDS or not (pool.waiting or "search" in running):
                    break
        return notices


def _missing_extra(engine: str, error: BranchlineError) -> Literal["model", "llm"] | None:
    if isinstance(error, MissingExtra):
        return "model"
    return "llm" if engine == "llm" and not find_spec("openai") else None


def _report(name: str, proposer: Proposer, job: Job, reports: queue.SimpleQueue[_Report]) -> None:
    try:
        for batch in proposer.propose(job):
            reports.put((name, batch))
        reports.put((name, None))
    except Exception as error:
        reports.put((name, error))
