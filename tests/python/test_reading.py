import ast
import subprocess
import sys
import sysconfig
from collections import Counter
from pathlib import Path

import pytest

from branchline.grammar.graph import Graph
from branchline.languages.python import LANGUAGE
from branchline.languages.python.syntax.productions import RULES
from branchline.settings import SourceFormat

GRAMMAR = LANGUAGE.grammar
GRAPHS = {rule: Graph(expression, 2) for rule, expression in GRAMMAR.rules.items()}
LIBRARY = Path(sysconfig.get_path("stdlib"))


def read(text):
    return LANGUAGE.read(text, SourceFormat())


def counted(reading):
    return {key: times for key, times in reading.summary.items() if key[1][0] != "#"}


def spellings(text, rule):
    found = Counter()
    for (_, name, children), times in read(text).summary.items():
        if name == rule:
            found[" ".join(map(GRAMMAR.label, children))] += times
    return found


def test_every_rule_has_a_reader_and_no_node_is_shadowed():
    assert set(RULES) | {"block"} == set(LANGUAGE.syntax.rules)
    assert not any(graph.shadowed() for graph in GRAPHS.values())


@pytest.mark.parametrize(
    "name", ["dataclasses.py", "typing.py", "asyncio/tasks.py", "traceback.py", "ast.py"]
)
def test_real_code_gives_only_keys_of_the_grammar_and_counts_each_statement(name):
    text = LANGUAGE.decode((LIBRARY / name).read_bytes(), None)
    reading = read(text)
    assert not reading.errors
    assert [key for key in counted(reading) if GRAPHS[key[1]].trace(key[2]) is None] == []
    statements = sum(isinstance(node, ast.stmt) for node in ast.walk(ast.parse(text)))
    assert reading.statements == statements - spellings(text, "elif_clause").total()


def test_a_block_is_counted_with_its_innermost_three_clauses():
    text = "class A:\n def f():\n  for x in y:\n   pass\n  else:\n   try: a\n   except* E: b; del c\n"
    blocks = {context: children for context, rule, children in read(text).summary if rule == "block"}
    assert blocks == {
        ("module",): ("class_def",),
        ("module", "class"): ("function_def",),
        ("module", "class", "def"): ("for_stmt",),
        ("class", "def", "for"): ("pass_stmt",),
        ("class", "def", "loop else"): ("try_star_stmt",),
        ("def", "loop else", "try"): ("expression_stmt",),
        ("def", "loop else", "except*"): ("expression_stmt", "del_stmt"),
    }


@pytest.mark.parametrize(
    ("text", "rule", "expected"),
    [
        ("if a: b\nelif c: d\nelse: e", "if_stmt", ["if expression : block elif_clause else_clause"]),
        (
            "if a: b\nelse:\n if c: d",
            "if_stmt",
            ["if expression : block else_clause", "if expression : block"],
        ),
        (
            "f(a, k=1, *b, **c)",
            "argument",
            ["expression", "keyword_argument", "star_argument", "double_star_argument"],
        ),
        ("a[::2]; a[1:]", "slice", [": : expression", "expression :"]),
        ("1, 1.0, 1j, b'', True, ...", "constant", ["INTEGER", "FLOAT", "IMAGINARY", "BYTES", "True", "..."]),
        ("a not in b is c", "comparator", ["not in", "is"]),
        ("from ..a import *", "from_import", ["from RELATIVE_NAME import *"]),
        ("lambda a, /, *, b=1: 0", "parameters", ["positional_only_parameters keyword_only_parameters"]),
        ("match a:\n case b.c | None: d", "pattern", ["or_pattern", "value_pattern", "literal_pattern"]),
        # Releases build these trees differently, so this holds them to the same counts.
        ("f'a' 'b' f'{{{c}' ''", "f_string", ['f" TEXT replacement_field "']),
        (
            "f'{a:{b}}{a:>{b}}{a:}{a:\\x3e9}'",
            "format_spec",
            [": replacement_field", ": TEXT replacement_field", ": TEXT"],
        ),
        ("f'{a=}'", "replacement_field", ["{ expression !r }"]),
    ],
)
def test_a_construct_is_told_from_its_neighbours(text, rule, expected):
    assert spellings(text, rule) == Counter(expected)


@pytest.mark.parametrize(
    ("version", "statement", "rule"),
    [
        ((3, 12), "type Pair = tuple[int, int]", "type_alias"),
        ((3, 12), "def first[T: int](): pass", "type_parameter"),
        ((3, 12), 'x = f"{a["k"]}"', "f_string"),
        ((3, 12), "if a: type Pair = int", "type_alias"),
        ((3, 12), 'x = f"{f"{a}"}"', "f_string"),
        ((3, 12), 'x = f"""{a  # why\n}"""', "f_string"),
        ((3, 13), "class Box[T = int]: pass", "type_default"),
        ((3, 14), 'x = t"{a}"', "t_string"),
        ((3, 14), "try: a\nexcept A, B: b", "except_clause"),
    ],
)
def test_newer_syntax_is_read_or_costs_its_statement_with_the_release_named(version, statement, rule):
    text = f"import a\n{statement}\nimport b\n"
    assert spellings(text, "import_stmt").total() == 2
    if sys.version_info >= version:
        assert spellings(text, rule) and not read(text).errors
    else:
        (error,) = read(text).errors
        assert "needs Python {}.{}".format(*version) in error.message


AROUND = "def f():\n    a = 1\n    {}\n    b = 2\n\n"
AROUND += 'def g():\n    """\n    Some more words.\n    """\n    return 3\n'


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ("x =", "not finished"),
        ("x = call(1,", "'(' was never closed"),
        ("x = [1,\n         2", "'[' was never closed"),
        ("x = 'text", "string was never closed"),
        ('x = """text', "string was never closed"),
        ("x = f'{a", "never closed"),
        ("x = 1 $ 2", "'$'"),
        ("if x", "expected ':'"),
        ("for x in y:", "indented block"),
        ("else:", "follows no statement"),
        ("@decorator", "needs a function or class"),
        ("x = \0", "null bytes"),
        ("x = " + "(" * 500, "too many nested"),
        ("x = " + "-" * 100_000 + "1", "too"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_broken_statement_costs_only_itself(broken, cause):
    reading = read(AROUND.format(broken))
    (error,) = reading.errors
    assert error.span.line == 2 and cause in error.message
    assert counted(reading) == counted(read(AROUND.format("")))


def test_the_body_of_a_broken_header_still_counts_in_its_clause():
    reading = read("def f(a,\n    while a\n        return 1\n")
    assert len(reading.errors) == 2
    assert reading.summary[("module", "def", "while"), "block", ("return_stmt",)] == 1


def test_wrong_indentation_is_reported_once_and_loses_nothing():
    reading = read("a = 1\n    b = 2\n    c = 3\nd = 4\n")
    assert [(error.span.line, error.message) for error in reading.errors] == [(1, "unexpected indent")]
    assert reading.statements == 4


def test_blocks_nested_past_the_limit_give_an_error():
    reading = read("".join(" " * depth + "if a:\n" for depth in range(2000)))
    assert [error.message for error in reading.errors] == ["too many levels of indentation"]


CLEAN = "# -*- coding: {} -*-\ncafé = 'é'\nif café:\n    print(café)\n"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.format("latin-1").encode("latin-1"),
        CLEAN.format("utf-8").encode("latin-1"),
        CLEAN.format("no-such-thing").encode(),
        CLEAN.format("utf-16").encode(),
        CLEAN.format("utf-8").encode("utf-16"),
        CLEAN.format("utf-8").replace("\n", "\r").encode("utf-8-sig"),
        CLEAN.format("utf-8").replace("\n", "\r\n").encode(),
    ],
)
def test_any_way_of_saving_a_file_gives_the_same_counts(data):
    assert read(LANGUAGE.decode(data, None)) == read(CLEAN.format("utf-8"))


def test_a_coding_comment_wins_over_the_setting():
    assert "Я" in LANGUAGE.decode("#!/bin/python\n# coding: koi8-r\n'Я'".encode("koi8-r"), "cp1252")


def test_dubious_code_prints_no_warning():
    program = (
        "from branchline.languages.python import LANGUAGE\n"
        r"""text = "print('\\d', 1 is 1, 1if 1else 2)" """
        "\nassert not LANGUAGE.read(text, None).errors and not LANGUAGE.check(text, None)"
    )
    done = subprocess.run(
        [sys.executable, "-P", "-W", "always", "-c", program], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
