"""Whether the model's libraries are installed, found out without loading them."""

from importlib.util import find_spec

from branchline.errors import MissingExtraError

# "model" is part of every pip install. Only the VS Code extension starts without it.
_MODULES = {"model": ("numpy", "safetensors"), "serve": ("fastapi", "uvicorn"), "aster": ("torch",)}


class MissingExtra(MissingExtraError):
    def __init__(self, extra: str, purpose: str) -> None:
        target = "." if extra == "model" else f'".[{extra}]"'
        modules = " and ".join(_MODULES[extra])
        super().__init__(
            f"{purpose} needs {modules}: run pip install {target} in a clone of Branchline", extra
        )


def require(extra: str, purpose: str) -> None:
    if not all(map(find_spec, _MODULES[extra])):
        raise MissingExtra(extra, purpose)
