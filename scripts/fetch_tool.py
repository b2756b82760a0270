"""Install a program that the build or the tests need into `.tools/`, from conda-forge.

python scripts/fetch_tool.py node
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler

TOOLS = Path(__file__).resolve().parents[1] / ".tools"
PACKAGES = {
    "node": ["nodejs=22"],
    "code-server": ["code-server=4.114.0"],  # a real VS Code, for the extension's tests
    "llama": ["llama.cpp * cpu*"],  # a real LLM server
    "jdk": ["openjdk=21"],  # runs the Java that the translation tests check
    "windows": ["python=3.12"],  # the Windows build, to run under Wine
}


async def fetch(name: str) -> None:
    for_windows = name == "windows"
    platform = rattler.Subdir("win-64") if for_windows else rattler.Subdir.current()
    records = await rattler.solve(
        ["conda-forge"],
        PACKAGES[name],
        platforms=[platform, "noarch"],
        virtual_packages=[] if for_windows else rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, TOOLS / name, platform=platform, show_progress=False)
    (TOOLS / name / "fetched").touch()  # tells make that the installation is complete


if __name__ == "__main__":
    asyncio.run(fetch(sys.argv[1]))
    os._exit(0)  # rattler's threads sometimes crash the interpreter while it shuts down
