"""The model server: examples in, candidates out. It executes nothing."""

import asyncio
import gc
import os
import secrets
import socket
import threading
import time
from pathlib import Path
from typing import Any

import torch
import uvicorn
from fastapi import Depends, FastAPI, HTTPException, Response
from fastapi import Request as HttpRequest
from fastapi.responses import JSONResponse

from branchline.aster.batcher import Batcher
from branchline.aster.beam import Proposer
from branchline.aster.protocol import MAX_REQUEST_BYTES, READY, Request
from branchline.aster.weights import SHIPPED, best_device, load_model
from branchline.errors import BranchlineError
from branchline.execution.examples import Example, Spec


class _Activity:
    def __init__(self) -> None:
        self.requests = 0
        self.last = time.monotonic()

    def idle_seconds(self) -> float:
        return 0 if self.requests else time.monotonic() - self.last


def serve(
    weights: Path | None,
    host: str,
    port: int,
    token: str | None,
    device: str | None,
    threads: int | None,
    idle_minutes: float | None,
) -> None:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise BranchlineError(f"cannot listen on {host} port {port}: {error.strerror}") from None
    # Else each reply's body waits 40 ms for its header to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if threads:
        torch.set_num_threads(threads)
    saved = load_model(weights or SHIPPED)
    proposer = Proposer(saved.model.to(best_device(device)), saved.vocabulary)
    proposer.propose(Spec("function", (Example(([1],), 1),)), 1)  # the first run loads the kernels
    gc.freeze()  # torch's million objects would make each full collection a visible pause

    activity = _Activity()
    if idle_minutes:
        threading.Thread(target=_end_when_idle, args=(activity, idle_minutes * 60), daemon=True).start()
    about = {"device": proposer.model.device.type, "descriptions": bool(saved.model.config.description_model)}
    app = _app(Batcher(proposer), about, token, activity)
    print(f"{READY}http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning", limit_concurrency=256)).run([listener])


def _end_when_idle(activity: _Activity, seconds: float) -> None:
    while (left := seconds - activity.idle_seconds()) > 0:
        time.sleep(left)
    os._exit(0)


def _app(batcher: Batcher, about: dict[str, object], token: str | None, activity: _Activity) -> FastAPI:
    async def authorize(http: HttpRequest) -> None:
        given = http.headers.get("authorization", "").encode("latin-1")
        if token and not secrets.compare_digest(given, f"Bearer {token}".encode()):
            raise HTTPException(401, "the token is missing or wrong")
        activity.last = time.monotonic()

    app = FastAPI(dependencies=[Depends(authorize)], openapi_url=None)

    @app.get("/device")
    async def describe() -> Response:
        return JSONResponse(about)

    @app.post("/propose")
    async def propose(http: HttpRequest) -> Response:
        result = asyncio.wrap_future(batcher.submit(await _read(http)))
        hung_up: asyncio.Future[Any] = asyncio.ensure_future(http.receive())
        activity.requests += 1
        try:
            await asyncio.wait([result, hung_up], return_when=asyncio.FIRST_COMPLETED)
            return JSONResponse(
                {"candidates": [vars(each) for each in result.result()] if result.done() else []}
            )
        finally:
            result.cancel()
            hung_up.cancel()
            activity.requests -= 1
            activity.last = time.monotonic()

    return app


async def _read(http: HttpRequest) -> Request:
    body = bytearray()
    async for chunk in http.stream():
        body += chunk
        if len(body) > MAX_REQUEST_BYTES:
            raise HTTPException(413, f"a request may have {MAX_REQUEST_BYTES >> 20} MiB")
    try:
        return Request.from_json(bytes(body))
    except BranchlineError as error:
        raise HTTPException(422, str(error)) from None
