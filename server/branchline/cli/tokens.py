"""`branchline tokens`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from branchline.cli import options
from branchline.cli.output import emit
from branchline.errors import BranchlineError

_FILES_FOR_WORKERS = 100  # fewer are done before the processes have warmed up


def command(
    files: Annotated[list[Path], Argument(metavar="FILE...", readable=False, help="Python or PL/I files.")],
    form: options.Format = "text",
) -> None:
    """Print the ASTer syntax and content subtokens of source files."""
    import sys
    from functools import partial

    from branchline.processes import Workers

    unreadable = False
    with Workers(1 if len(files) < _FILES_FOR_WORKERS else None) as workers:
        for path, result in zip(files, workers.map(partial(_printed, form), files)):
            if isinstance(result, str):
                emit(result)
            else:
                print(f"branchline: {path}: {result}", file=sys.stderr)
                unreadable = True
    if unreadable:
        sys.exit(2)


def _printed(form: str, path: Path) -> str | BranchlineError:
    from branchline import settings
    from branchline.aster.listing import listing
    from branchline.coverage.discovery import Finder
    from branchline.processes import collector_paused
    from branchline.sources import real

    try:
        whole = real(path)
        source = Finder(whole, settings.for_folder(whole.parent)).source(whole, "python")
        assert source
        with collector_paused():
            result = listing(source.language, source.text(), source.source_format)
            return result.to_json(str(path)) if form == "json" else result.to_text(str(path))
    except BranchlineError as error:
        return error
