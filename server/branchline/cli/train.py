"""`branchline train`. It shares its options, and their parser, with `python -m branchline.aster.training`."""

import typer

# Everything after the command's name is handed on, `--help` too.
CONTEXT = {"allow_extra_args": True, "ignore_unknown_options": True, "help_option_names": []}


def command(context: typer.Context) -> None:
    """Train the ASTer model, or fine-tune it on your own problems."""
    from branchline.aster.training.launch import launch

    launch(context.args)
