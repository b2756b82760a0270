"""The engines. Each runs in a thread of its own and reports candidates; none is believed."""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from branchline.synthesis.reading.request import Request


@dataclass(frozen=True)
class Candidate:
    source: str
    engine: str
    device: str
    bits: float | None = None
    """How improbable its own engine finds it: the search's cost, or the model's likelihood."""
    match: float = 0.0
    """For a retrieved idiom, how well its words match the function's name and description, from 0 to 1."""


@dataclass(frozen=True)
class Job:
    request: Request
    deadline: float
    """On `time.monotonic`."""
    over: threading.Event
    """Set once no more candidates are wanted."""

    @property
    def seconds_left(self) -> float:
        return 0 if self.over.is_set() else max(0, self.deadline - time.monotonic())


class Proposer(Protocol):
    def warm(self, wait: bool) -> None:
        """Start loading whatever takes time to load."""

    def propose(self, job: Job) -> Iterator[list[Candidate]]:
        """Batches, until there is nothing more to try. A `BranchlineError` says why it cannot work."""

    def close(self) -> None: ...
