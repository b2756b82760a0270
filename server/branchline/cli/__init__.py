"""The command line. Each command is the function `command` in the module of its name."""

import atexit
import gc
import io
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from branchline import __version__
from branchline.errors import BranchlineError

COMMANDS = (
    "coverage",
    "paths",
    "augment",
    "test",
    "translate",
    "tokens",
    "synthesize",
    "serve",
    "train",
    "lsp",
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"branchline {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Grammar coverage, program generation and synthesis from examples, for PL/I and Python."""


def application(names: Iterable[str] = COMMANDS) -> typer.Typer:
    # Plain help text: rich's takes longer to import than everything else together.
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in names:
        module = import_module(f"{__name__}.{name}")
        app.command(name, context_settings=getattr(module, "CONTEXT", None))(module.command)
    return app


def main() -> None:
    gc.set_threshold(10_000)  # trees and summaries are many objects and few cycles
    atexit.register(gc.freeze)  # the last collection would walk every table, only to end the process
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        application([name for name in sys.argv[1:2] if name in COMMANDS] or COMMANDS)(prog_name="branchline")
    except (BranchlineError, OSError) as error:
        parts = (error.filename, error.strerror or error) if isinstance(error, OSError) else (error,)
        print("branchline", *filter(None, parts), sep=": ", file=sys.stderr)
        sys.exit(2)
