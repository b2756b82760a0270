"""`branchline serve`."""

from pathlib import Path
from typing import Annotated

from typer import Option


def command(
    weights: Annotated[
        Path | None, Option(metavar="FILE", help="A file from `branchline train`; else the shipped one.")
    ] = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="PORT", help="0 takes a free one.")] = 8471,
    no_token: Annotated[bool, Option("--no-token", help="Let anyone who can connect ask.")] = False,
    device: Annotated[
        str | None, Option(metavar="cuda|mps|cpu", help="Else cuda if torch can use it, or cpu.")
    ] = None,
    threads: Annotated[
        int | None, Option(min=1, metavar="N", help="CPU threads; else one for each core, up to 4.")
    ] = None,
    idle_minutes: Annotated[
        float | None, Option(min=0, metavar="M", help="End after this long without a request.")
    ] = None,
    end_with_stdin: Annotated[
        bool, Option("--end-with-stdin", help="End when standard input closes.")
    ] = False,
) -> None:
    """Serve the ASTer model: examples in, candidate programs out.

    Requests need the token in BRANCHLINE_MODEL_TOKEN. If that is not set, one is made and printed.
    """
    import os
    import secrets
    import sys
    import threading

    from branchline.aster.backends import limit_threads
    from branchline.aster.extra import require
    from branchline.aster.protocol import TOKEN_VARIABLE

    def end_at_eof() -> None:
        while os.read(0, 4096):
            pass
        os._exit(0)

    require("serve", "the model server")
    limit_threads(threads)
    token = None if no_token else os.environ.get(TOKEN_VARIABLE)
    if not token and not no_token:
        token = secrets.token_urlsafe()
        print(f"token: {token}", file=sys.stderr)

    from branchline.aster.server import serve

    # After the import: on Windows, loading a library hangs while another thread reads standard input.
    if end_with_stdin:
        threading.Thread(target=end_at_eof, daemon=True).start()
    serve(weights, host, port, token, device, idle_minutes)
