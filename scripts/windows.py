"""Run the Windows build of Python on this checkout, under Wine.

    python scripts/windows.py -m pytest -q tests/coverage

`make test-windows` fetches that Python first. The first run installs Branchline's dependencies into it.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from itertools import chain
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = (ROOT / ".tools" / "windows").resolve()
PACKAGES = PYTHON / "Lib" / "site-packages"


def windows_path(path: Path) -> str:
    """Wine shows the whole file system as drive Z."""
    return "Z:" + str(path).replace("/", "\\")


ENVIRONMENT = os.environ | {
    "WINEPREFIX": str(PYTHON / "wine"),
    "WINEDEBUG": "-all",
    # Offer to install neither Mono nor Gecko, open no debugger, and prefer Microsoft's C library, as
    # Wine's lacks functions that NumPy calls.
    "WINEDLLOVERRIDES": "mscoree=;mshtml=;winedbg.exe=;ucrtbase=n,b",
    "WINEPATH": f"{windows_path(PYTHON)};{windows_path(PYTHON / 'Library' / 'bin')}",
    "BRANCHLINE_CHECKOUT": windows_path(ROOT / "server"),
    "BRANCHLINE_UNDER_WINE": "1",
}


def install() -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    # Not Dask: on Windows it waits for the clock to stand still between two ticks, and Wine's never does.
    extras = [project["optional-dependencies"][name] for name in ("test", "llm", "parquet")]
    # pip reads markers for the machine that it runs on, and so would leave out what only Windows needs.
    wanted = [
        each.partition(";")[0] for each in chain(project["dependencies"], *extras, ["colorama", "tzdata"])
    ]
    record = PYTHON / "requirements.txt"
    if record.exists() and record.read_text().splitlines() == wanted:
        return
    target = ["--platform=win_amd64", "--python-version=3.12", "--only-binary=:all:", f"--target={PACKAGES}"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", "--no-compile"]
    subprocess.run([*pip, "--no-warn-conflicts", *target, *wanted], check=True)
    (PACKAGES / "branchline.pth").write_text(
        "import os, sys; sys.path.append(os.environ.get('BRANCHLINE_CHECKOUT', ''))\n"
        "import _winapi; vars(_winapi).pop('CopyFile2', None)\n"  # Wine 8 lacks it, and shutil can do without
    )
    (PYTHON / "DLLs" / "_wmi.pyd").unlink(missing_ok=True)  # Wine 8 aborts in it
    subprocess.run(["wine", "winecfg", "-v", "win10"], env=ENVIRONMENT, check=True, capture_output=True)
    record.write_text("\n".join(wanted))


def run(arguments: list[str]) -> int:
    """Python under Wine cannot start with a terminal or a file for a standard stream, so it gets pipes."""
    command = ["wine", str(PYTHON / "python.exe"), "-u", *arguments]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=ENVIRONMENT, bufsize=0, **pipes) as python:
        # Wine's own services inherit the pipe and may outlive Python, so its end is not waited for.
        copier = subprocess.Popen(["cat"], stdin=python.stdout)
        status = python.wait()
        try:
            copier.wait(1)
        except subprocess.TimeoutExpired:
            copier.kill()
    return status


if __name__ == "__main__":
    if not shutil.which("wine"):
        sys.exit(
            "This needs Wine on PATH. On Debian: sudo apt-get install --no-install-recommends wine wine64"
        )
    install()
    sys.exit(run(sys.argv[1:]))
