"""ASTer's candidates, best first, from a beam that starts narrow and widens for as long as there is time."""

import math
from collections.abc import Iterator
from dataclasses import replace

from branchline.aster.client import ModelClient
from branchline.aster.protocol import ModelRequest
from branchline.aster.words import TaskText
from branchline.synthesis.proposers import Candidate, Job

_WIDEST_BEAM = 2048
_MOST_EXAMPLES = 16


class ModelProposer:
    def __init__(self, client: ModelClient, beam: int | None = None) -> None:
        self._client, self._beam = client, beam

    def warm(self, wait: bool) -> None:
        self._client.start(wait)

    def propose(self, job: Job) -> Iterator[list[Candidate]]:
        spec, intent = job.request.spec, job.request.intent
        request = ModelRequest(
            replace(spec, examples=spec.examples[:_MOST_EXAMPLES]),
            self._beam or _WIDEST_BEAM,
            job.seconds_left,
            TaskText(intent.name, intent.parameters, intent.description),
            widening=not self._beam,
        )
        for found in self._client.stream(request, job.over):
            device = self._client.device
            yield [
                Candidate(each.source, "aster", device, -each.log_probability / math.log(2)) for each in found
            ]

    def close(self) -> None:
        self._client.close()
