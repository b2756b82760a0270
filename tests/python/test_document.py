import sysconfig
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from branchline.languages.python import LANGUAGE
from branchline.languages.python.syntax import chunks
from branchline.settings import SourceFormat

LIBRARY = Path(sysconfig.get_path("stdlib"))
KEYS = [
    *"([{)]}\"'\n:\\# \t@;\f\0😀",
    '"""',
    "'''",
    "\r\n",
    "\nx",
    "if ",
    "def f(",
    'f"{',
    "\nelse:\n",
    "case ",
]


def opened(text):
    document = LANGUAGE.open(SourceFormat())
    return document, document.update(text)


@pytest.mark.parametrize("name", ["dataclasses.py", "ftplib.py", "tokenize.py", "_strptime.py"])
def test_an_open_file_reads_as_the_whole_file_does(name):
    text = (LIBRARY / name).read_text(encoding="utf-8")
    assert opened(text)[1] == LANGUAGE.read(text, SourceFormat())


@pytest.mark.filterwarnings("ignore:.*invalid")  # pytest drops the reader's own filter
@pytest.mark.parametrize("seed", range(3))
def test_after_any_edits_it_equals_a_fresh_reading(seed):
    rng = Random(seed)
    text = (LIBRARY / "contextlib.py").read_text(encoding="utf-8")[:7000]
    document, _ = opened(text)
    for step in range(60):
        at = rng.randrange(len(text))
        text = text[:at] + rng.choice([*KEYS, "", "", ""]) + text[at + rng.choice([0, 0, 1, 3, 50]) :]
        reading = document.update(text)
        assert reading == LANGUAGE.read(text, SourceFormat())
        if step % 15 == 0:
            nodes = {key: times for key, times in reading.summary.items() if key[1][0] != "#"}
            assert Counter(use.key for use in document.uses()) == nodes


@pytest.mark.parametrize("typed", ["1 + ", "(", "'", '"""', "\nstray\n", "\nif "])
def test_an_edit_in_one_giant_class_parses_little(typed, monkeypatch):
    method = '    def m{0}(self):\n        """Method number {0}."""\n        return {0}\n\n'
    text = "class Giant:\n" + "".join(map(method.format, range(300)))
    document, _ = opened(text)
    parsed = []
    parse = chunks.parse
    monkeypatch.setattr(
        chunks, "parse", lambda source: parsed.append("".join(source.split())) or parse(source)
    )
    reading = document.update(text.replace("return 150", f"return {typed}150"))
    assert 0 < sum(map(len, parsed)) < 300
    assert reading.statements >= 900


def test_a_lone_backslash_is_no_statement():
    document, reading = opened("\\\n\n")
    assert not reading.summary
    assert list(document.uses()) == []


def test_rows_of_open_brackets_are_read_once_not_once_for_each_bracket():
    assert len(opened("[1,\n" * 2010)[1].errors) == 10


def test_an_earlier_reading_is_not_changed_by_an_edit():
    document, first = opened("a = 1\n")
    document.update("del a\n")
    assert first == LANGUAGE.read("a = 1\n", SourceFormat())


def test_uses_give_each_child_its_place_in_code_points():
    rows = ["def f():", "    for é in '😀😀' * n:", "        pass", "    else:", "        ok = é not in b"]
    document, _ = opened("\n".join(rows))

    def shown(line, rule):
        (use,) = (use for use in document.uses(line) if use.key[1] == rule)
        return [span and rows[span.line][span.column : span.end_column] for span in use.children]

    assert shown(1, "binary_operation") == ["'😀😀'", "*", "n"]
    assert shown(4, "comparison") == ["é", "not in", "b"]
    assert shown(3, "loop_else_clause") == ["else", ":", "ok = é not in b"]


def test_the_uses_of_a_line_are_all_those_that_touch_it():
    document, _ = opened((LIBRARY / "bisect.py").read_text(encoding="utf-8") + "\nif a:\n" + "    b\n" * 50)
    everything = list(document.uses())
    for key in {use.key for use in everything}:
        assert list(document.uses_of({key})) == [use for use in everything if use.key == key]
    for line in range(0, 160, 7):
        touching = Counter(use.key for use in everything if use.span.line <= line <= use.span.end_line)
        assert touching <= Counter(use.key for use in document.uses(line))
