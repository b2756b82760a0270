"""`python -m branchline.aster.training`, which is also what `torchrun` starts."""

import sys

from branchline.aster.training.launch import launch
from branchline.errors import BranchlineError

if __name__ == "__main__":
    try:
        launch(sys.argv[1:])
    except BranchlineError as error:
        print(f"branchline: {error}", file=sys.stderr)
        sys.exit(2)
