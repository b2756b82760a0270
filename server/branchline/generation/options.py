"""What a user asks of an augmentation run."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from branchline.coverage.planning import Strategy
from branchline.generation.toolchain import Toolchain
from branchline.llm import Endpoint
from branchline.settings import SourceFormat


@dataclass(frozen=True)
class AugmentOptions:
    count: int | None = None
    until: float | None = None
    """The run ends at whichever of the two comes first; with neither, at 100%."""
    seed: int = 0
    lines: tuple[int, int] | None = None
    target: int = 1
    strategy: Strategy = "deficit"
    weights: Mapping[str, float] = field(default_factory=dict)
    temperature: float = 0
    source_format: SourceFormat = field(default_factory=SourceFormat)
    toolchain: Toolchain = field(default_factory=Toolchain)
    endpoint: Endpoint | None = None
    repairs: int = 2
    concurrency: int = 4
    timeout: float = 120
    max_requests: float = math.inf
    parquet: bool = False
    files: bool = False

    @property
    def goal(self) -> float | None:
        """The percentage at which the run ends."""
        return 100 if self.until is None and self.count is None else self.until
