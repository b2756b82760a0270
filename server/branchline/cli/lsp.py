"""`branchline lsp`"""

from typing import Annotated

from typer import Option


def command(
    stdio: Annotated[
        bool, Option("--stdio", help="The only transport; some clients pass it anyway.")
    ] = False,
) -> None:
    """Run the language server on standard input and output."""
    from branchline.lsp.main import serve

    serve()
