import ast
import asyncio
import contextlib
import io
from itertools import islice
from random import Random

import pytest

from branchline.coverage.counts import Coverage, paths_taken
from branchline.coverage.layout import layout_for
from branchline.coverage.planning import Planner
from branchline.grammar.graph import Path
from branchline.languages.base import Style
from branchline.settings import SourceFormat
from tests.python.test_writer import LANGUAGE

pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning")  # 3.14 frowns on a jump in `finally`

WRITER = LANGUAGE.writer(Style())
LAYOUT = layout_for(LANGUAGE, 2, 1)
SIMPLE = Path("block", ("if",), (), ("pass_stmt", "expression_stmt"))

USERS_FILE = '''\
#!/usr/bin/env python
"""Module text."""
from __future__ import annotations
import asyncio, math
from enum import Enum

price, quantity, error, lock, value = 1, 2, 3, 4, 5


class Colour(Enum):
    """Class text."""

    RED = 1

    @property
    def shade(self):
        """Method text."""
        return [
            self.name,
        ]


async def total(min, items):
    for item in items:
        match item:
            case 1:
                continue
            case _:
                min += math.floor(item)
    try:
        assert min
    except AssertionError:
        raise
    else:
        return min
    finally: pass


RESULT = asyncio.run(total(0, [1, 2.5])), Colour.RED.shade, list(map(str, Colour)), Colour.shade
RESULT = RESULT[:3], price, quantity, error, lock, value, __doc__, Colour.__doc__
'''


def inserted(text, insertion):
    rows = text.splitlines(keepends=True)
    return "".join([*rows[: insertion.line], insertion.text, *rows[insertion.line :]])


def result_of(text):
    names = {"__name__": "__main__"}
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(compile(text, "<branchline>", "exec"), names)
    assert not printed.getvalue()
    return names["RESULT"]


@pytest.mark.parametrize("indent", ["    ", "\t", "  "])
def test_an_example_fits_at_every_line_and_changes_nothing_of_the_users(indent):
    text, rng = USERS_FILE.replace("    ", indent), Random(indent)
    paths = list(islice(Planner(Coverage(LAYOUT, {}), rng).paths("random"), 200))
    paths = [path for path in paths if path.context != ("module",) and "STAR" not in path.symbols]
    for line in range(text.count("\n") + 1):
        # A path whose code needs `min` cannot go where the user's parameter hides it.
        offers = ((path, WRITER.insertion(path, rng, text, line)) for path in paths[line : line + 4])
        path, insertion = next(offer for offer in offers if offer[1])
        changed = inserted(text, insertion)
        assert result_of(changed) == result_of(text), changed
        assert changed.startswith("#!") and changed.count(f'def shade(self):\n{indent * 2}"""') == 1
        assert not LANGUAGE.check(changed + "print(RESULT)", SourceFormat()), changed
        assert list(paths_taken(LAYOUT, LANGUAGE.read(changed, SourceFormat()).summary, [path]))
        assert all(
            not row[: len(row) - len(row.lstrip())].replace(indent, "") for row in insertion.text.split("\n")
        )


HOSTS = {
    "top level": ("RESULT = 'done'\n", 0),
    "function": ("def work():\n    return 'done'\nRESULT = work()\n", 1),
    "coroutine": (  # it must finish without giving way to other tasks
        "async def work():\n    return 'done'\n"
        "try: work().send(None)\nexcept StopIteration as stop: RESULT = stop.value\n",
        1,
    ),
}
RISKY = ("async", "await", "raise", "return", "break", "continue", "assert", "with", "global")


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("depth", [1, 2])
def test_an_example_neither_raises_nor_leaves_nor_touches_the_event_loop(host, depth):
    async def under_a_loop(text):
        return result_of(text)

    (text, line), rng = HOSTS[host], Random(host)
    paths = Planner(Coverage(layout_for(LANGUAGE, 2, depth), {}), rng).paths("random")
    risky = (path for path in paths if any(word in str(path) for word in RISKY))
    offers = filter(None, (WRITER.insertion(path, rng, text, line) for path in risky))
    with asyncio.Runner() as runner:
        for insertion in islice(offers, 25):
            changed = inserted(text, insertion)
            assert runner.run(under_a_loop(changed)) == result_of(changed) == "done", changed
            assert asyncio.get_event_loop() is runner.get_loop()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def f():\n    a()\n    $0\n", "def f():\n    a()\n    $1\n    \n"),
        ("def f():\n    a()\n$0\n", "def f():\n    a()\n$1\n\n"),
        ("def f():\n    return 1\n    $0\n", "def f():\n    $1\n    return 1\n    \n"),
        ("def f():\n$0\n", "def f():\n    $1\n\n"),
        ("a = [\n    1,$0\n]\n", "$1\na = [\n    1,\n]\n"),
        ("if a:\n    b\n$0else:\n    c\n", "$1\nif a:\n    b\nelse:\n    c\n"),
        ("@a\n$0def f(): pass\n", "$1\n@a\ndef f(): pass\n"),
        ('$0"""Text."""\na\n', '"""Text."""\n$1\na\n'),
        ("$0# coding: latin-1\na\n", "# coding: latin-1\n$1\na\n"),
        ("$0", "$1\n"),
    ],
)
def test_it_goes_to_the_nearest_place_where_a_statement_would_run(before, after):
    text = before.replace("$0", "")
    insertion = WRITER.insertion(SIMPLE, Random(0), text, before[: before.index("$0")].count("\n"))
    indent = insertion.text[: len(insertion.text) - len(insertion.text.lstrip())]
    assert inserted(text, insertion._replace(text=f"{indent}$1\n")) == after


def test_a_built_in_that_the_user_rebinds_is_not_relied_on():
    def prints(text):
        examples = [WRITER.insertion(SIMPLE, Random(seed), text, 1) for seed in range(30)]
        return any("print(" in each.text for each in filter(None, examples))

    assert not prints("print = None\n")
    assert prints("log(print=None)\n")


def test_a_path_of_the_top_level_itself_cannot_be_inserted():
    assert WRITER.insertion(Path("block", ("module",), (), ("if_stmt",)), Random(0), "a = 1\n", 1) is None


def test_a_whole_program_is_embedded_with_its_strings_intact_and_runs_only_when_called():
    program = 'price = """a\n  b"""\nif price:\n  seen.append(price)\n'
    text = "seen, price, example = [], 1, 2\nif seen == []:\n\tpass\nRESULT = seen, price, example\n"
    changed = inserted(text, WRITER.embed(program, text, 2))
    assert result_of(changed) == ([], 1, 2)
    assert result_of(f"{changed}{ast.parse(changed).body[1].body[0].name}()") == (["a\n  b"], 1, 2)
    assert WRITER.embed("from math import *\nprint(pi)\n", text, 2) is None
