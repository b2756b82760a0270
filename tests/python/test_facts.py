from collections import Counter

import pytest

from branchline import languages
from branchline.grammar.graph import Node
from branchline.languages.python import LANGUAGE
from branchline.languages.python.syntax import document
from branchline.settings import SourceFormat


def summary(text):
    reading = LANGUAGE.read(text, SourceFormat())
    assert not reading.errors
    return reading.summary


def choices(text, fact):
    return sorted(key[2][0] for key in summary(text).elements() if key[1] == fact)


@pytest.mark.parametrize(
    ("text", "kind", "context", "holder"),
    [
        ("x = a and (b or c)", "or_operation", ("assignment", "and_operation"), "and"),
        ("f(key=lambda: 0)", "lambda_expression", ("call.argument", "keyword_argument"), "keyword argument"),
        ("a[f()]", "call", ("expression_stmt", "subscript.index"), "index"),
        ("def f(a=[]): pass", "list_display", ("parameters", "parameter.default"), "default"),
        ("if not a < b: pass", "comparison", ("if_stmt", "unary_operation.not"), "not"),
    ],
)
def test_an_expression_is_counted_with_the_sites_around_it(text, kind, context, holder):
    assert summary(text)[context, "expression", (kind,)] == 1
    assert LANGUAGE.holder(context[-1]) == holder


@pytest.mark.parametrize(
    ("text", "fact", "expected"),
    [
        ("def f(a):\n def g(b): return a", "closure", "FUNCTION_CLOSURE"),
        ("def f(a):\n def g(a): return a", "closure", ""),
        ("def f(a):\n def g():\n  global a\n  a = a", "closure", ""),
        ("def f(a):\n def g():\n  nonlocal a\n  a = 1", "closure", "FUNCTION_CLOSURE"),
        ("def f(a): return lambda b: a, lambda a: a", "closure", "LAMBDA_CLOSURE"),
        ("def f(a):\n class B:\n  def g(self): return a", "closure", "METHOD_CLOSURE"),
        ("def f(a):\n for b in a: yield lambda: b", "closure", "LOOP_CLOSURE"),
        ("def f(): f()", "recursion", "RECURSIVE_FUNCTION"),
        ("class A:\n def f(self): f(), other.f()", "recursion", ""),
        ("class A:\n def f(self): self.f()", "recursion", "RECURSIVE_METHOD"),
        ("def f():\n def g(): yield\n return g", "generator", "GENERATOR"),
        ("def f():\n yield\n return 1", "generator", "RETURNING_GENERATOR"),
        ("async def f(): yield", "generator", "ASYNC_GENERATOR"),
        ("class A:\n def __enter__(s): pass\n def start(s): pass", "special_method", "METHOD_ENTER"),
        (
            "@a.setter\n@functools.lru_cache(2)\n@a\ndef f(): pass",
            "decorator_kind",
            "MEMOISED OTHER_DECORATOR SETTER",
        ),
        (
            "def f(a=-1, *, b={}, c=None): pass",
            "default_kind",
            "CONSTANT_DEFAULT MUTABLE_DEFAULT NONE_DEFAULT",
        ),
        (
            "'é', 0xF, 0B1, 1_0, 7",
            "integer_spelling",
            "CAPITAL_BASE DECIMAL_INTEGER GROUPED_DIGITS HEXADECIMAL",
        ),
        ("1e3, .5, 5., 0.5", "float_spelling", "DECIMAL_POINT EXPONENT LEADING_POINT TRAILING_POINT"),
        (
            r"""'a\'b', 'a' "b", r'\x', '\x41'""",
            "string_spelling",
            "ADJACENT_STRINGS CODE_ESCAPE PLAIN_STRING RAW_STRING",
        ),
        ("f'''{\"a\"}\n{0x1}'''", "string_quotes", "TRIPLE_SINGLE_QUOTES"),
        ("a, b = (c, d)", "tuple_spelling", "BARE_TUPLE BRACKETED_TUPLE"),
        ("if (a): b; c", "statement_layout", "AFTER_HEADER AFTER_SEMICOLON REDUNDANT_BRACKETS"),
        (
            "a = \\\n 1\nf(\n1)\nf(\n1,\n)",
            "statement_layout",
            "BACKSLASH_CONTINUATION BRACKET_CONTINUATION TRAILING_COMMA",
        ),
    ],
)
def test_a_fact_is_told_from_its_neighbours(text, fact, expected):
    assert choices(text, fact) == expected.split()


def test_other_names_and_values_make_no_difference():
    assert summary("def f(a):\n    return a + 1, 'x'\n") == summary(
        "def total(n):\n    return n + 20, 'a\\n'\n"
    )


def test_a_function_too_long_for_one_chunk_keeps_its_facts_in_an_open_document():
    text = "class A:\n def f(self, a):\n" + "  a += 1\n" * 60 + "  def g(): yield a\n  return self.f(g)\n"
    opened = LANGUAGE.open(SourceFormat())
    assert opened.update(text).summary == summary(text)
    assert choices(text, "recursion") + choices(text, "closure") == ["RECURSIVE_METHOD", "FUNCTION_CLOSURE"]
    (use,) = opened.uses_of({((), "closure", ("FUNCTION_CLOSURE",))})
    assert use.span.line == 62


def test_a_long_file_read_in_segments_counts_the_same(monkeypatch):
    text = 'if a:\n  b\nelse:\n  c\n@d\ndef f():\n  """\nWords here\n"""\nx = [\ny,\n]\n' * 20
    whole = summary(text)
    for size in range(1, 70, 3):
        monkeypatch.setattr(document, "_SEGMENT", size)
        assert summary(text) == whole


def test_each_statement_holds_its_own_keys_and_not_those_inside_it():
    found = LANGUAGE.statement_keys("if a:\n    b = 0x1\n    c = 0x2\n", SourceFormat())
    rules = Counter({frozenset(key[1] for key in keys): times for keys, times in found.items()})
    assert rules == {
        frozenset({"if_stmt", "expression", "statement_layout"}): 1,
        frozenset(
            {"assignment", "target", "expression", "constant", "integer_spelling", "statement_layout"}
        ): 2,
    }


@pytest.mark.parametrize(
    ("name", "text", "dialect"),
    [
        ("pyproject.toml", '[project]\nrequires-python = ">=3.10,<3.13"  # was >=3.9', "3.10"),
        ("pyproject.toml", "[project]\nrequires-python = '!=3.9.*, ~=3.12.1'", "3.12"),
        ("pyproject.toml", '[tool.poetry.dependencies]\npython = "^3.13"', "3.13"),
        ("pyproject.toml", "[tool.ruff]\nline-length = 3.12", "3.11"),
        ("setup.cfg", "[options]\npython_requires = >=3.6", "3.9"),
        ("setup.py", 'setup(name="a", python_requires=">=3.12")', "3.12"),
        (".python-version", "cpython-3.13.1\n3.12\n", "3.12"),
    ],
)
def test_the_default_dialect_is_the_projects_or_else_what_the_code_needs(tmp_path, name, text, dialect):
    (tmp_path / ".git").mkdir()
    (tmp_path / name).write_text(text)
    needs = summary("try: a\nexcept* E: b")
    assert LANGUAGE.default_dialect(needs, tmp_path / "src" / "a.py") == dialect
    assert LANGUAGE.default_dialect({}, None) == "3.9"


def test_a_dialect_leaves_out_what_came_later():
    old, new = (languages.load("python", dialect) for dialect in ("3.9", "3.10"))
    assert old.excluded(("def",), "block", Node("match_stmt", 1, 1)) == "newer than Python 3.9"
    assert new.excluded(("def",), "block", Node("match_stmt", 1, 1)) is None
