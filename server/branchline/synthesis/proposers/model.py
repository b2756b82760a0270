"""ASTer's beam, narrow first so that an easy task is answered early, then as wide as time allows."""

import math
import time
from collections.abc import Iterator
from dataclasses import replace

from branchline.aster.client import ModelClient
from branchline.synthesis.proposers import Candidate, Job

_FIRST_BEAM, _WIDEST_BEAM, _GROWTH = 16, 2048, 8
_MOST_EXAMPLES = 16


class ModelProposer:
    def __init__(self, client: ModelClient, beam: int | None = None) -> None:
        self._client, self._beam = client, beam

    def warm(self, wait: bool) -> None:
        self._client.start()
        if wait:
            self._client.device()

    def propose(self, job: Job) -> Iterator[list[Candidate]]:
        spec = replace(job.request.spec, examples=job.request.spec.examples[:_MOST_EXAMPLES])
        beam = self._beam or _FIRST_BEAM
        while job.seconds_left:
            start = time.monotonic()
            # What comes back still has to be run, so the last tenth of the time is left for that.
            found = self._client.propose(
                spec, beam, job.seconds_left * 0.9, job.over, job.request.description
            )
            if found:
                device = self._client.device()
                yield [
                    Candidate(each.source, "aster", device, -each.log_probability / math.log(2))
                    for each in found
                ]
            affordable = int(beam * 0.85 * job.seconds_left / (time.monotonic() - start + 1e-3))
            # The first call's time is mostly loading and reading the examples, and says little.
            wider = min(_WIDEST_BEAM, beam * _GROWTH, affordable if beam > _FIRST_BEAM else _WIDEST_BEAM)
            if self._beam or wider < 1.5 * beam:
                return
            beam = wider

    def close(self) -> None:
        self._client.close()
