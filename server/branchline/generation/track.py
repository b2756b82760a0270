"""Former names."""

from branchline.generation.language_run import LanguageRun as Track
from branchline.generation.options import AugmentOptions as Options

__all__ = ["Options", "Track"]
