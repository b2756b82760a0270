from pathlib import Path

from branchline import settings
from branchline.coverage.survey import Survey
from branchline.processes import Workers

PYTHON = "def f(x):\n    if x:\n        return 'é'\n"
PLI = " T: PROC OPTIONS(MAIN);\n   DCL A FIXED BIN;\n   IF A ^= 1 | A > 2 THEN A = 2;\n END T;\n"


def index_of(*roots, cached=False, **how):
    survey = Survey(roots, settings.for_folder, **how)
    index = survey.index(Workers(1), cached=cached)
    index.skipped, index.survey = survey.skipped, survey
    return index


def names(index, root):
    return sorted(
        Path(name).relative_to(root).as_posix() for name, entry in index.entries.items() if entry.files
    )
