"""Retrieval from the idiom library, in a worker of its own so that it need not wait for the search."""

from collections.abc import Iterator

from branchline.synthesis.proposers import Candidate, Job
from branchline.synthesis.proposers.searcher import SearchProposer


class RetrievalProposer(SearchProposer):
    """Ends by itself within about a second. An empty batch says that its worker has started."""

    engine = "retrieval"
    tries = (True,)

    def propose(self, job: Job) -> Iterator[list[Candidate]]:
        if job.request.spec.kind == "function":
            self.warm(wait=True)
            yield []
            yield from super().propose(job)
