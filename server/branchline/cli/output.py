"""Where a command's progress and results go."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from branchline.errors import BranchlineError


@contextmanager
def progress(title: str, total: float | None = None) -> Iterator[Callable[..., Any]]:
    """A bar on a terminal's stderr, moved by rich's `update` keywords."""
    if not sys.stderr.isatty():
        yield lambda **_: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=total)
        yield lambda **changes: bar.update(task, **changes)


def emit(text: str, file: Path | None = None) -> None:
    """JSON and HTML are UTF-8 wherever they go."""
    from branchline.sources import write_atomically

    data = text.encode("utf-8", "replace")
    if file is None:
        sys.stdout.buffer.write(data)
        return
    try:
        if file.exists() and not file.is_file():
            file.write_bytes(data)
        else:
            file.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(file, data)
    except OSError as error:
        raise BranchlineError(f"cannot write {file}: {error.strerror}") from None
