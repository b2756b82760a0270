"""The model server: examples in, candidates out. It executes nothing."""

import asyncio
import json
import os
import secrets
import socket
import threading
from collections.abc import AsyncIterator
from pathlib import Path

import uvicorn
from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse

from branchline.aster.batcher import Batcher
from branchline.aster.protocol import MAX_REQUEST_BYTES, READY, ModelCandidate, ModelRequest, Report
from branchline.errors import BranchlineError


def serve(
    weights: Path | None,
    host: str,
    port: int,
    token: str | None,
    device: str | None,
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
    batcher = Batcher.load(weights, device)
    if idle_minutes:
        threading.Thread(target=_end_when_idle, args=(batcher, idle_minutes * 60), daemon=True).start()
    app = _app(batcher, token)
    print(f"{READY}http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning", limit_concurrency=256)).run([listener])


def _end_when_idle(batcher: Batcher, seconds: float) -> None:
    batcher.wait_until_idle(seconds)
    os._exit(0)


def _app(batcher: Batcher, token: str | None) -> FastAPI:
    async def authorize(http: Request) -> None:
        given = http.headers.get("authorization", "").encode("latin-1")
        if token and not secrets.compare_digest(given, f"Bearer {token}".encode()):
            raise HTTPException(401, "the token is missing or wrong")

    app = FastAPI(dependencies=[Depends(authorize)], openapi_url=None)

    @app.get("/device")
    async def describe() -> Response:
        return JSONResponse(batcher.about)

    @app.post("/propose")
    async def propose(http: Request) -> Response:
        request = await _read(http)
        media_type = "application/x-ndjson" if request.stream else "application/json"
        # Also a whole answer goes out this way, because then a client that hangs up cancels it.
        return StreamingResponse(_answer(batcher, request), media_type=media_type)

    return app


async def _answer(batcher: Batcher, request: ModelRequest) -> AsyncIterator[str]:
    loop, reports = asyncio.get_running_loop(), asyncio.Queue[Report]()
    submission = batcher.submit(request, lambda news: loop.call_soon_threadsafe(reports.put_nowait, news))
    kept: list[ModelCandidate] = []
    try:
        while isinstance(news := await reports.get(), list):
            if request.stream:
                yield _line(news)
            else:
                kept += news
        if news:
            yield json.dumps({"detail": f"the model failed: {news!r}"}) + "\n"
        elif not request.stream:
            yield _line(sorted(kept, key=lambda each: -each.log_probability))
    finally:
        submission.cancelled = True


def _line(candidates: list[ModelCandidate]) -> str:
    return json.dumps({"candidates": [vars(each) for each in candidates]}) + "\n"


async def _read(http: Request) -> ModelRequest:
    body = bytearray()
    async for chunk in http.stream():
        body += chunk
        if len(body) > MAX_REQUEST_BYTES:
            raise HTTPException(413, f"a request may have {MAX_REQUEST_BYTES >> 20} MiB")
    try:
        return ModelRequest.from_json(bytes(body))
    except BranchlineError as error:
        raise HTTPException(422, str(error)) from None
