"""`branchline tokens`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from branchline.cli import options
from branchline.cli.output import emit
from branchline.errors import BranchlineError


def command(
    files: Annotated[list[Path], Argument(metavar="FILE...", readable=False, help="Python or PL/I files.")],
    form: options.Format = "text",
) -> None:
    """Print the ASTer syntax and content subtokens of source files."""
    import sys

    from branchline import settings
    from branchline.aster.listing import listing
    from branchline.coverage.discovery import Finder
    from branchline.sources import real

    unreadable = False
    for path in files:
        try:
            whole = real(path)
            source = Finder(whole, settings.for_folder(whole.parent)).source(whole, "python")
            assert source
            result = listing(source.language, source.text(), source.dialect)
        except BranchlineError as error:
            print(f"branchline: {path}: {error}", file=sys.stderr)
            unreadable = True
            continue
        emit(result.to_json(str(path)) if form == "json" else result.to_text(str(path)))
    if unreadable:
        sys.exit(2)
