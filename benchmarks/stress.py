"""The language server under long use, and files at the limits. Exits with 1 if a result is wrong.

python -m benchmarks.stress FOLDER... [--only edits|branch|limits]    the folders hold PL/I and Python
"""

import argparse
import asyncio
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from random import Random

import psutil
from lsprotocol import types

from benchmarks.editor import Editor, started
from benchmarks.inputs import Corpus
from benchmarks.measuring import PYTHON, run, table
from branchline import sources
from branchline.generation.checking import suffix
from branchline.settings import SourceFormat

EDITS, EDITED_LINES, CHECKS = 10_000, 500, 5
CHANGED_FILES, SWITCHES = 5000, 4
PIECES = [*"😀é\f\r\n\t\u2028 ()[]'\";:=,#x\\", "\r\n", "'''", "/*", "*/", " END;", " DO;", "if x:\n  "]
UNITS = {"utf-16": ("utf-16-le", 2), "utf-8": ("utf-8", 1)}
IN_2_GB = (
    *PYTHON,
    "-c",
    "import resource; resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))\n"
    "from branchline.cli import main; main()",
)

Row = tuple[object, ...]


def require(holds: object, what: str) -> None:
    if not holds:
        sys.exit(f"wrong: {what}")


def megabytes(editor: Editor) -> int:
    return psutil.Process(editor.client._server.pid).memory_info().rss >> 20


async def state(editor: Editor) -> object:
    """The totals, and the report, which shows the count of every node."""
    await editor.indexed()
    return [tuple(each) for each in (await editor.request("status")).languages], await editor.request(
        "report"
    )


async def fresh_state(root: Path, language: str | None = None, text: str = "") -> object:
    """Of a new server with an empty cache."""
    with tempfile.TemporaryDirectory() as cache:
        async with started(root, Path(cache)) as editor:
            if language:
                editor.open(language, text)
            return await state(editor)


def random_edits(original: str, rng: Random) -> Iterator[tuple[str, int, int, str]]:
    """The text before, a range and what replaces it. Most junk is undone, so the text stays mostly code."""
    text, lines = original, sources.split_lines(original)
    undo: list[tuple[int, int, str]] = []
    while True:
        if undo and rng.random() < len(undo) / 10:
            start, end, new = undo.pop()
        else:
            start = rng.randrange(len(text))
            end = min(start + rng.choice((0, 0, 1, 3, 80)), len(text))
            new = rng.choice((rng.choice(PIECES), rng.choice(lines), f"n{rng.getrandbits(32)}", ""))
            after = text[:start] + new + text[end:]
            ends = ((text, start), (text, end), (after, start), (after, start + len(new)))
            if any(each[at - 1 : at + 1] == "\r\n" for each, at in ends):
                continue  # no position lies between a CR and its LF
            if undo or rng.random() < 0.5:
                undo.append((start, start + len(new), text[start:end]))
        yield text, start, end, new
        text = text[:start] + new + text[end:]


def position(text: str, offset: int, encoding: str) -> types.Position:
    """Worked out here, apart from the server's code."""
    lines, (codec, unit) = re.split(r"\r\n|\r|\n", text[:offset]), UNITS[encoding]
    return types.Position(len(lines) - 1, len(lines[-1].encode(codec)) // unit)


async def edits(corpus: Corpus, encoding: str, root: Path) -> Row:
    file = min(corpus.lines, key=lambda path: abs(corpus.lines[path] - EDITED_LINES))
    rng, memory = Random(encoding), []
    lines = file.read_bytes().decode("utf-8", "ignore").splitlines()
    original = "".join(line + rng.choice(("\n", "\r\n", " \r")) for line in lines)
    async with started(root, root / "cache", encoding=encoding) as editor:
        await editor.indexed()
        editor.open(corpus.name, original)
        for number, (text, start, end, new) in enumerate(islice(random_edits(original, rng), EDITS), 1):
            await editor.edit(position(text, start, encoding), position(text, end, encoding), new)
            if number % (EDITS // CHECKS) == 0:
                fresh = await fresh_state(root, corpus.name, text[:start] + new + text[end:])
                require(await state(editor) == fresh, f"{corpus.name} after {number} edits")
                memory.append(megabytes(editor))
    shown = " ".join(map(str, memory))
    return f"{corpus.language.title}, {len(lines):,} lines", encoding.upper(), "yes", shown


def git(root: Path, *arguments: str) -> str:
    someone = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "gc.auto=0")
    return subprocess.check_output(["git", *someone, *arguments], cwd=root, text=True)


def two_branches(corpora: Sequence[Corpus], root: Path) -> list[str]:
    """The files that differ: a tenth are only on one branch, a tenth only on the other."""
    git(root, "init", "-q", "-b", "one")
    texts = [cycle(path for path, lines in each.lines.items() if 10 < lines < 300) for each in corpora]
    for branch, absent in (("one", 0), ("two", 1)):
        for number in range(CHANGED_FILES):
            turn = number // 10 % len(corpora)
            path = root / f"part{number % 100}" / f"file{number}{suffix(corpora[turn].name)}"
            path.parent.mkdir(exist_ok=True)
            path.unlink(missing_ok=True)
            if number % 10 != absent:
                path.write_bytes(next(texts[turn]).read_bytes() + b"\n" * absent)
        git(root, "checkout", "-q", "-B", branch)
        git(root, "add", ".")
        git(root, "commit", "-q", "-m", branch)
    return git(root, "diff", "--name-only", "--no-renames", "one", "two").split()


async def switches(corpora: Sequence[Corpus], root: Path, cache: Path) -> list[Row]:
    changed, rows, fresh = two_branches(corpora, root), [], {}
    require(len(changed) == CHANGED_FILES, "the branches differ in too few files")
    events = [types.FileEvent((root / name).as_uri(), types.FileChangeType.Changed) for name in changed]
    async with started(root, cache) as editor:
        await editor.indexed()
        for branch in islice(cycle(("one", "two")), SWITCHES):
            git(root, "checkout", "-q", branch)
            cpu, began = editor.tree.cpu(), time.perf_counter()
            for at in range(0, len(events), 500):  # an editor reports a large change in parts
                params = types.DidChangeWatchedFilesParams(events[at : at + 500])
                editor.client.workspace_did_change_watched_files(params)
            await editor.indexed()
            wall, cpu = time.perf_counter() - began, editor.tree.cpu() - cpu
            fresh[branch] = fresh.get(branch) or await fresh_state(root)
            require(await state(editor) == fresh[branch], f"the index after a switch to {branch}")
            lines = sum(each.lines for each in (await editor.request("status")).languages)
            rows.append((branch, f"{lines:,}", "yes", f"{wall:.1f}", f"{cpu:.1f}", megabytes(editor)))
    return rows


def real_code(corpus: Corpus) -> Callable[[int], bytes]:
    """Whole files that have no error, joined and padded to a size."""

    def of_size(size: int) -> bytes:
        parts, left = [], size
        for path in cycle(corpus.lines):
            data = path.read_bytes() + b"\n"
            if left < 100_000:
                break
            if (
                len(data) < left
                and data.isascii()
                and not corpus.language.read(data.decode(), SourceFormat()).errors
            ):
                parts.append(data)
                left -= len(data)
        return b"".join(parts) + b"\n" * left

    return of_size


def limits(corpora: Sequence[Corpus], root: Path) -> Iterator[Row]:
    def read(name: str, data: bytes, refused: bool) -> str:
        for old in root.iterdir():
            old.unlink()
        (root / name).write_bytes(data)
        (root / "good.py").write_text("x = 1\n")
        paths = [root / name, root / "good.py"] if name.endswith(".jsonl") else [root]
        cost = run("coverage", *paths, "--format", "json", "--no-cache", command=IN_2_GB)
        found = json.loads(cost.output)["languages"]
        errors = [error for each in found.values() for error in each["errors"]]
        refusals = [e for e in errors if re.search("limit|too many|too deep|memory", e["message"])]
        require(bool(refusals) == refused and all(name in e["file"] for e in errors), f"{name}: {errors[:3]}")
        require(found["python"]["statements"], f"{name} cost the other file its count")
        return f"{cost.cpu:.1f} s, {cost.megabytes:,.0f} MB"

    def row(size: int) -> bytes:
        return b'{"text": "x = 1"}\n' + b'{"text": "#%b"}\n' % (b"x" * (size - 13))

    most = sources.MAX_FILE_BYTES
    cases: list[tuple[str, str, Callable[[int], bytes], int]] = [
        *((f"{c.language.title} source", f"a{suffix(c.name)}", real_code(c), most) for c in corpora),
        ("a row of a data set", "a.jsonl", row, most),
        ("PL/I groups", "a.pli", lambda n: b" DO;\n" * (n - 2) + b" A = 1;\n" + b" END;\n" * (n - 2), 1000),
        (
            "PL/I parentheses",
            "a.pli",
            lambda n: b" A =\n" + b" (\n" * n + b" 1\n" + b" )\n" * n + b" ;",
            1000,
        ),
        ("Python brackets", "a.py", lambda n: b"x = " + b"[" * n + b"]" * n, 200),
    ]
    for title, name, make, limit in cases:
        sizes = (limit // 4, limit, limit + (1 if limit == most else 3))
        yield title, *(read(name, make(size), size > limit) for size in sizes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--only", choices=("edits", "branch", "limits"))
    arguments = parser.parse_args()
    corpora = [Corpus(name, arguments.folders) for name in ("pli", "python")]
    with tempfile.TemporaryDirectory() as scratch:

        def folder() -> Path:
            return Path(tempfile.mkdtemp(dir=scratch)).resolve()

        if arguments.only in (None, "edits"):
            head = (
                "open file",
                "positions",
                "equals a fresh index",
                f"MB after each {EDITS // CHECKS:,} edits",
            )
            table(head, (asyncio.run(edits(*pair, folder())) for pair in zip(corpora, UNITS)))
        if arguments.only in (None, "branch"):
            head = ("switch to", "lines", "equals a fresh index", "seconds", "CPU seconds", "MB")
            table(head, asyncio.run(switches(corpora, folder(), folder())))
        if arguments.only in (None, "limits"):
            table(("", "a quarter of the limit", "at the limit", "past it"), limits(corpora, folder()))


if __name__ == "__main__":
    main()
