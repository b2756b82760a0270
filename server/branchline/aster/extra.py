"""Whether the `[aster]` extra is installed, found out without loading it."""

from importlib.util import find_spec

from branchline.errors import BranchlineError

TRAINING = ("torch", "numpy", "safetensors")
SERVING = (*TRAINING, "fastapi", "uvicorn")


class MissingExtra(BranchlineError):
    """The model's libraries are not installed."""


def require(modules: tuple[str, ...]) -> None:
    if missing := [module for module in modules if not find_spec(module)]:
        raise MissingExtra(
            f'the ASTer model needs {", ".join(missing)}: run pip install ".[aster]" in a clone of Branchline'
        )
