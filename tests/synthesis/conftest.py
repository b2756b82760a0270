from textwrap import dedent

import pytest

from branchline.execution.sandbox import Sandbox
from branchline.synthesis.pool import CandidatePool
from branchline.synthesis.proposers import Candidate
from branchline.synthesis.reading.request import read_request
from branchline.synthesis.reading.stubs import Module
from branchline.synthesis.without_file import typed_request


@pytest.fixture(scope="module")
def judge():
    """The result for a file's first stub, or for typed examples, when these bodies are the candidates.

    A body's parameters are a, b and so on: one for each argument that a proposer is shown.
    """

    def run(examples, *bodies, guess=True, trusted=True):
        if isinstance(examples, str):
            request = read_request(Module(dedent(examples)).stubs[0], trusted=trusted)
        else:
            request = typed_request(examples)
        header = f"def g({', '.join('abcdefg'[: len(request.spec.examples[0].args)])}):"
        pool = CandidatePool(request, sandbox, second_sandbox)
        pool.enter([Candidate(f"{header}\n {body}", "aster", "cpu", 12.0) for body in bodies])
        while pool.waiting:
            pool.check_some()
        return pool.result(guess)

    with Sandbox() as sandbox, Sandbox(hash_seed=1, time_zone="ODD-5:45") as second_sandbox:
        yield run


def lines(answer):
    return [line.strip() for line in answer.body.lines]
