"""Retrieval from the idiom library, in a worker of its own so that it need not wait for the search."""

from collections.abc import Iterator

from branchline.synthesis.proposers import Candidate, Job
from branchline.synthesis.proposers.searcher import SearchProposer


class RetrievalProposer(SearchProposer):
    """Ends by itself within a few tenths of a second, so its worker is seldom killed."""

    engine = "retrieval"
    tries = (True,)

    def propose(self, job: Job) -> Iterator[list[Candidate]]:
        if job.request.spec.kind == "function":
            yield from super().propose(job)
