"""The engines side by side under one time limit. The first answer that is good enough ends the run."""

import contextlib
import os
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
from branchline.settings import Settings
from branchline.synthesis.contest import Contest
from branchline.synthesis.proposers import Candidate, Job, Proposer
from branchline.synthesis.proposers.chat import ChatProposer
from branchline.synthesis.proposers.model import ModelProposer
from branchline.synthesis.proposers.searcher import SearchProposer
from branchline.synthesis.ranking import SURE
from branchline.synthesis.reading.request import Request
from branchline.synthesis.results import Notice, Result

ENGINES = ("aster", "search", "llm")
_FINISHING_SECONDS = 0.15
"""Kept back from the time limit for writing the answer out and verifying it."""
_GRACE_SECONDS = 0.15
"""How long a sure answer waits for a plainer one, and for alternatives."""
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
        if "aster" in engines:
            weights = Path(settings.model_file) if settings.model_file else None
            threads = max(1, (os.cpu_count() or 1) - 1) if "search" in engines else None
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
            contest = Contest(request, self._sandbox, self._verifier)
            engines = [name for name in self._proposers if use_llm or name != "llm"]
            try:
                notices = self._race(job, engines, contest, cancel)
            finally:
                job.over.set()
                self._search.stop()
            result = Result(request) if cancel.is_set() else contest.result(guess)
            return replace(result, seconds=time.monotonic() - start, notices=tuple(notices))

    def _race(self, job: Job, engines: list[str], contest: Contest, cancel: threading.Event) -> list[Notice]:
        reports: queue.SimpleQueue[_Report] = queue.SimpleQueue()
        for name in engines:
            threading.Thread(
                target=_report, args=(name, self._proposers[name], job, reports), daemon=True
            ).start()
        running, notices = set(engines), []
        sure_since = None
        while (running or contest.waiting) and job.seconds_left and not cancel.is_set():
            with contextlib.suppress(queue.Empty):
                while True:
                    name, report = reports.get(bool(running) and not contest.waiting, _POLL_SECONDS)
                    if isinstance(report, list):
                        contest.enter(report)
                        continue
                    running.remove(name)
                    if isinstance(report, BranchlineError):
                        notices.append(Notice(str(report), _missing_extra(name, report)))
                    elif report:
                        raise report
                    break
            if contest.waiting and (fragments := contest.check_some()):
                self._search.hint(fragments)
            if contest.readings and contest.readings[0].confidence >= SURE and (leader := contest.leader()):
                sure_since = sure_since or time.monotonic()
                is_settled = not contest.waiting and "search" not in running
                if leader.confidence >= SURE and (
                    is_settled or time.monotonic() > sure_since + _GRACE_SECONDS
                ):
                    break
        return notices


def _missing_extra(engine: str, error: BranchlineError) -> Literal["aster", "llm"] | None:
    if isinstance(error, MissingExtra):
        return "aster"
    return "llm" if engine == "llm" and not find_spec("openai") else None


def _report(name: str, proposer: Proposer, job: Job, reports: queue.SimpleQueue[_Report]) -> None:
    try:
        for batch in proposer.propose(job):
            reports.put((name, batch))
        reports.put((name, None))
    except Exception as error:
        reports.put((name, error))
