"""The process that runs the model for one parent. `client.py` has the other end."""

import os
import threading
from functools import partial
from pathlib import Path

from branchline.aster.backends import MOST_THREADS, limit_threads
from branchline.aster.protocol import Report
from branchline.errors import BranchlineError
from branchline.processes.channel import Channel


def main(weights: str, threads: str, idle_seconds: str) -> None:
    """Each message is a request's number, with the request or None to cancel it. Number 0 is the loading."""
    channel = Channel.to_parent()
    limit_threads(min(int(threads), MOST_THREADS))
    from branchline.aster.batcher import Batcher, Submission

    submissions: dict[int, Submission] = {}

    def report(number: int, news: Report) -> None:
        if isinstance(news, Exception):
            news = BranchlineError(f"the model failed: {news!r}")
        try:
            channel.send((number, news))
        except OSError:
            os._exit(0)

    def end_when_idle() -> None:
        batcher.wait_until_idle(float(idle_seconds))
        os._exit(0)

    try:
        batcher = Batcher.load(Path(weights) if weights else None, None)
    except BranchlineError as error:
        channel.send((0, BranchlineError(str(error))))
        return
    channel.send((0, batcher.about))
    threading.Thread(target=end_when_idle, daemon=True).start()
    try:
        while True:
            number, request = channel.receive()
            if request:
                submissions[number] = batcher.submit(request, partial(report, number))
            else:
                submissions.pop(number).cancelled = True
    except EOFError:
        os._exit(0)
