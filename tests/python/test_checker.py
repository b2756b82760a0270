import ast
import re
from itertools import islice
from random import Random

import pytest
from pyflakes.checker import Checker
from pyflakes.messages import UndefinedName

from branchline.coverage.counts import Coverage
from branchline.coverage.layout import layout_for
from branchline.coverage.planning import Planner
from branchline.languages.base import Style
from branchline.settings import SourceFormat
from tests.python.test_writer import LANGUAGE

START = "values = [1, 2]\nprint(sum(values))\n"


def findings(text):
    return [(problem.span.line, problem.message) for problem in LANGUAGE.check(text, SourceFormat())]


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("print(missing)  #!", "undefined name 'missing'"),
        ("def f():\n    print(values)  #!\n    values = 1", "referenced before assignment"),
        ("from math import *\nprint(pi, missing)  #!", "undefined name 'missing'"),
        (
            "from json.decoder import *\nprint(JSONDecoder, WHITESPACE_STR)  #!",
            "undefined name 'WHITESPACE_STR'",
        ),
        ("print({1: later, (later := 2): 3})  #!", "undefined name 'later'"),
        ("def f(a: 'Missing' | None): pass  #!", "undefined name 'Missing'"),
        ("from typing import cast\nprint(cast('Missing', 1))  #!", "undefined name 'Missing'"),
        ("break  #!", "outside loop"),
        ("x = (  #!", "never closed"),
        ("def f():\n    return 1\n    print(2)  #!", "never run"),
        ("for v in values:\n    if v: break\n    else: continue\n    print(v)  #!", "never run"),
        ("def f():\n    try: return 1\n    finally: pass\n    print(2)  #!", "never run"),
        ("def f(v):\n    match v:\n        case _: return 1\n    print(2)  #!", "never run"),
        ("try: raise KeyError\nexcept KeyError: pass\nelse:\n    print(2)  #!", "never run"),
        ("if False:\n    print(2)  #!", "never run"),
        ("while True:  #!\n    for v in values: break", "never ends"),
        ("import os  #!", "outside"),
        ("from urllib import request  #!", "outside"),
        ("from . import sibling  #!", "cannot run alone"),
        ("print(open('notes.txt').read())  #!", "outside"),
        ("name = input()  #!", "outside"),
        ("import asyncio as aio\naio.open_connection  #!", "outside"),
        ("from io import FileIO  #!", "outside"),
        ("import sys\nsys.stdin.read()  #!", "outside"),
    ],
)
def test_a_fault_is_found_on_its_line(code, cause):
    text = START + code + "\n"
    ((line, message),) = findings(text)
    assert text.split("\n")[line].endswith("#!") and cause in message


@pytest.mark.parametrize(
    "code",
    [
        "def double(input):\n    return input * 2",
        "while True:\n    if values.pop(): break\nprint(values)",
        "try:\n    while True: values.pop()\nexcept IndexError: pass",
        "def count():\n    while True: yield 1",
        "import contextlib\nwith contextlib.suppress(KeyError):\n    raise KeyError\nprint(values)",
        "for v in values:\n    break\nelse:\n    raise ValueError\nprint(v)",
        "import re, urllib.parse\nprint(re.compile('a'), urllib.parse.quote('a'))",
    ],
)
def test_sound_code_is_left_alone(code):
    assert findings(START + code + "\n") == []


def test_it_finds_the_same_undefined_names_as_plain_pyflakes():
    rng, writer, total = Random(0), LANGUAGE.writer(Style(lines=(10, 40))), 0
    for path in islice(Planner(Coverage(layout_for(LANGUAGE, 2, 0), {}), rng).paths("random"), 100):
        text = (writer.program([path], rng) or writer.program([], rng)).text
        names = [node.id for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)]
        for name in rng.choices(names, k=2):
            text = re.sub(rf"\b{name}\b", f"{name}_misspelt", text, count=1)
        if "import *" not in text and "nonlocal" not in text:  # which have other messages
            expected = [m for m in Checker(ast.parse(text)).messages if isinstance(m, UndefinedName)]
            found = {finding for finding in findings(text) if "undefined name" in finding[1]}
            assert found == {(m.lineno - 1, m.message % m.message_args) for m in expected}, text
            total += len(found)
    assert total > 100


def test_a_program_must_print_something_that_it_computed():
    assert findings("total = 1 + 2\nprint('done')\n") == [(0, "the program prints nothing that it computed")]


def test_a_runnable_program_may_read_input_and_a_reduced_one_need_only_be_valid():
    assert not LANGUAGE.check_runnable("print(input())\n", SourceFormat())
    assert not LANGUAGE.check_validity("lambda: 3\n", SourceFormat())
    assert LANGUAGE.check_validity("lambda: missing\n", SourceFormat())
