"""ASTer's training data: public problems on guessed inputs, and generated functions."""

from branchline.aster.training.problems.public.pool import Pool
from branchline.aster.training.problems.public.preparation import prepare
from branchline.aster.training.problems.streams import stream, validation
from branchline.aster.training.problems.task import TrainingTask

__all__ = ["Pool", "TrainingTask", "prepare", "stream", "validation"]
