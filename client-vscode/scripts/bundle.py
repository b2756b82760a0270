"""Fill `bundled/` with the server and all that it needs on any platform, and `dist/` with the pages."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

CLIENT = Path(__file__).resolve().parents[1]
ROOT = CLIENT.parent
BUNDLED = CLIENT / "bundled"
DIST = CLIENT / "dist"
LIBRARIES = CLIENT / "build" / "libraries"
NATIVE = "numpy"  # the extension offers to install it
NO_BYTECODE = shutil.ignore_patterns("__pycache__")


def fetch_libraries(requirements: list[str]) -> None:
    """pip refuses any wheel with a native part, as it is asked for those that suit any platform."""
    record = LIBRARIES.with_suffix(".json")
    if record.exists() and json.loads(record.read_text()) == requirements:
        return
    shutil.rmtree(LIBRARIES, ignore_errors=True)
    anywhere = ["--platform=any", "--implementation=py", "--python-version=3.11", "--only-binary=:all:"]
    quiet = ["--quiet", "--disable-pip-version-check", "--no-compile", "--no-warn-conflicts"]
    pip = [sys.executable, "-m", "pip", "install", f"--target={LIBRARIES}"]
    subprocess.run([*pip, *anywhere, *quiet, *requirements], check=True)
    shutil.rmtree(LIBRARIES / "bin", ignore_errors=True)
    record.write_text(json.dumps(requirements))


def copy_pages() -> None:
    shutil.rmtree(DIST, ignore_errors=True)
    shutil.copytree(ROOT / "docs" / "images", DIST / "images")
    shutil.copy(ROOT / "LICENSE", DIST / "LICENSE.txt")
    shutil.copy(ROOT / "examples" / "synthesis" / "initials.py", DIST / "sample.py")
    readme = (CLIENT / "README.md").read_text(encoding="utf-8")
    # On an extension's page VS Code loads pictures from the web alone. The walkthrough has them regardless.
    if url := os.environ.get("IMAGES_URL"):
        readme = readme.replace("](../docs/images/", f"]({url.rstrip('/')}/")
    else:
        readme = re.sub(r"(?m)^!\[.*\n\n", "", readme)
    (DIST / "README.md").write_text(readme, encoding="utf-8")


def main() -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    manifest = json.loads((CLIENT / "package.json").read_text(encoding="utf-8"))
    if manifest["version"] != project["version"]:
        sys.exit("client-vscode/package.json and pyproject.toml give different versions")
    extras = project["optional-dependencies"]
    native = [each for each in project["dependencies"] if each.startswith(NATIVE)]
    portable = [each.partition(";")[0] for each in project["dependencies"] if each not in native]
    # pip reads markers for the machine that it runs on, and so would leave out what Windows needs.
    fetch_libraries([*portable, *extras["llm"], "colorama"])
    shutil.rmtree(BUNDLED, ignore_errors=True)
    shutil.copytree(LIBRARIES, BUNDLED, ignore=shutil.ignore_patterns("tests"))
    shutil.copytree(ROOT / "server" / "branchline", BUNDLED / "branchline", ignore=NO_BYTECODE)
    shutil.copytree(ROOT / "grammars", BUNDLED / "branchline" / "grammars")
    offered = {
        "model": native,
        "gpu": [each for each in extras["aster"] if not each.startswith("branchline")],
    }
    (BUNDLED / "extras.json").write_text(json.dumps(offered))
    copy_pages()


if __name__ == "__main__":
    main()
