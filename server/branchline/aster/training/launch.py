"""What both commands for training do. torch loads only once the options are known to be right."""

from collections.abc import Sequence

from branchline.aster.extra import require
from branchline.aster.training.options import parse_options


def launch(arguments: Sequence[str]) -> None:
    options = parse_options(arguments)
    require("aster", "training")
    from branchline.aster.training.trainer import train

    train(options)
