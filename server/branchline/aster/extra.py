"""Whether the model's libraries are installed, found out without loading them."""

from importlib.util import find_spec

from branchline.errors import MissingExtraError

# "model" is part of every pip install. Only the VS Code extension starts without it.
_MODULES = {"model": ("numpy",), "serve": ("fastapi", "uvicorn"), "aster": ("torch", "safetensors")}


def require(extra: str, purpose: str) -> None:
    if not all(map(find_spec, _MODULES[extra])):
        target = "." if extra == "model" else f'".[{extra}]"'
        advice = f"run pip install {target} in a clone of Branchline"
        raise MissingExtraError(f"{purpose} needs {' and '.join(_MODULES[extra])}: {advice}", extra)
