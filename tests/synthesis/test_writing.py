import ast
import doctest
from textwrap import dedent

import pytest

from branchline.execution.examples import Example
from branchline.synthesis.reading.request import read_request
from branchline.synthesis.reading.stubs import Module
from branchline.synthesis.writing.bodies import write_body, write_script
from branchline.synthesis.writing.edits import applied, example_edit, with_body

DIGITS = "import re\ndef g(a): return re.findall('\\\\d', a)"


def filled(text, source, *args):
    stub = Module(text).stubs[0]
    return with_body(stub, write_body(source, stub, [Example(args or ("a b",), None)]))


def body(parameters, source, *args):
    """The body as it is written, once it is known to give what the candidate gives."""
    text = filled(f"def f({parameters}): ...\n", source, *args)
    before, after = {}, {}
    exec(source, before)
    exec(text, after)
    assert after["f"](*args) == before["g"](*args)
    return dedent(text.partition(f"def f({parameters}):\n")[2]).rstrip()


@pytest.mark.parametrize(
    ("expression", "argument", "expected"),
    [
        ("a[0] + '{' + str(len(a))", "ab", 'f"{text[0]}{{{len(text)}"'),
        ("'{:>3}-{}'.format(a, a.split(',')[0])", "a,b", "f\"{text:>3}-{text.split(',')[0]}\""),
        ("'$' + format(a, ',.2f')", 1.5, 'f"${text:,.2f}"'),
        ("f\"<{f'{a}.'}>\"", "x", 'f"<{text}.>"'),
        ("a.split('\\n')[0] + '!'", "a", 'text.split("\\n")[0] + "!"'),
        (
            "list(map(lambda x: x[0], filter(lambda y: y != 'a', a.split())))",
            "a b",
            '[word[0] for word in text.split() if word != "a"]',
        ),
        ("sum([int(x) for x in list(str(a))])", 12, "sum(int(digit) for digit in str(text))"),
        ("True if not 'a' == a else False", "a", 'text != "a"'),
        (
            "[y - x for x, y in zip(a, a[1:])]",
            [1, 3],
            "[current - previous for previous, current in zip(text, text[1:])]",
        ),
        ("[x for x, y in enumerate(a)]", "ab", "[i for i, _ in enumerate(text)]"),
    ],
)
def test_an_expression_is_written_the_usual_way(expression, argument, expected):
    assert body("text", f"def g(a): return {expression}", argument) == f"return {expected}"


def test_a_loop_that_only_collects_becomes_a_comprehension_named_after_the_parameter():
    source = "def g(a):\n r = []\n for x in a:\n  if x > 0:\n   r.append(x * 2)\n return r"
    assert body("prices", source, [1]) == "return [price * 2 for price in prices if price > 0]"


def test_locals_are_named_for_the_part_that_they_play():
    source = "def g(a):\n r = y = 0\n for x in a:\n  y = y + 1 if x else 0\n  r = max(r, y)\n return r"
    assert body("entries", source, [1]) == dedent("""\
        best = streak = 0
        for entry in entries:
            streak = streak + 1 if entry else 0
            best = max(best, streak)
        return best""")


def test_a_repeated_expression_is_computed_once_but_not_out_of_its_guard():
    repeated = "def g(a): return a.split()[-1] + ', ' + a.split()[0]"
    guarded = "def g(a): return max(a.split()) + max(a.split()) if a else ''"
    assert body("name", repeated, "a b") == 'words = name.split()\nreturn f"{words[-1]}, {words[0]}"'
    assert body("name", guarded, "").startswith("return")


def test_a_piece_that_no_f_string_can_hold_gets_a_line_of_its_own():
    source = "def g(a): return '<' + a.split('\\n')[0] + '>'"
    assert body("text", source, "a") == 'first_part = text.split("\\n")[0]\nreturn f"<{first_part}>"'


def test_a_long_line_is_wrapped():
    source = "def g(a): return [x.strip().lower().replace('-', '_') for x in a"
    source += " if x.strip().startswith(('ab', 'cd'))]"
    assert body("column_names", source, ["ab-c"]).splitlines() == [
        "return [",
        '    column_name.strip().lower().replace("-", "_")',
        "    for column_name in column_names",
        '    if column_name.strip().startswith(("ab", "cd"))',
        "]",
    ]


def test_helpers_go_inside_and_recursion_calls_the_users_name():
    helped = "def h(x): return x * 2\ndef unused(x): return x\ndef g(a): return h(a) + 1"
    assert body("n", helped, 2) == "def helper(current):\n    return current * 2\n\nreturn helper(n) + 1"
    assert body("n", "def g(a): return a and a + g(a - 1)", 3) == "return n and n + f(n - 1)"


def test_a_mere_second_name_for_a_value_is_dropped():
    text = filled("def f(text): ...\n", "def g(a):\n    b = a\n    return b.upper() + b", "x")
    assert text == "def f(text):\n    return text.upper() + text\n"


@pytest.mark.parametrize("header", ["def f(self, n)", "def f(self, *, n)"])
def test_a_recursive_method_works_without_self(header):
    scope = {}
    exec(filled(f"class A:\n    {header}: ...\n", "def g(a): return a and a + g(a - 1)", 3), scope)
    assert scope["A"]().f(n=3) == 6


@pytest.mark.parametrize(
    ("before", "source", "expected"),
    [
        ("import re\n", DIGITS, 'import re\ndef f(a):\n    return re.findall(r"\\d", a)\n'),
        ("from re import findall as find\n", DIGITS, "return find("),
        ("re = 1\n", DIGITS, "from re import findall\n\nre = 1\n"),
        ("re = findall = 1\n", DIGITS, "from re import findall as re_findall\n"),
        (
            "import datetime\n",
            "from datetime import *\ndef g(a): return date.min",
            "return datetime.date.min",
        ),
        ("def len(x): return 0\n", "def g(a): return len(a)", "return builtins.len(a)"),
        ("word = 1\n", "def g(a): return [x for x in a.split()]", "[part for part in a.split()]"),
        ("import os\nimport sys\n", DIGITS, "import os\nimport re\nimport sys\n"),
        ("from __future__ import annotations\n", DIGITS, "annotations\nimport re\n"),
        ("#!/bin/python\n# About f.\n", DIGITS, "#!/bin/python\nimport re\n\n\n# About f.\n"),
        ('"""Doc."""\n\n\n', DIGITS, '"""Doc."""\n\nimport re\n\n\ndef f'),
        ("x = 'a'\n", "def g(a): return a.split('-')", "a.split('-')"),
    ],
)
def test_the_body_uses_the_files_imports_and_collides_with_none_of_its_names(before, source, expected):
    text = filled(f"{before}def f(a):\n    pass\n", source)
    scope, original = {}, {}
    exec(text, scope)
    exec(source, original)
    assert expected in text
    assert scope["f"]("a1 b") == original["g"]("a1 b")


def test_a_function_named_like_the_built_in_that_it_needs_does_not_call_itself():
    assert "return builtins.sum(a)" in filled("def sum(a): ...\n", "def g(a): return sum(a)", [1])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def f(a):", "def f(a):\n    return a"),
        ("def f(a):  # é\n\nx = 1\n", "def f(a):  # é\n    return a\n\nx = 1\n"),
        ("def f(é): ...  # later\n", "def f(é):  # later\n    return é\n"),
        ("def f(a): 'Doc.'\n", "def f(a):\n    'Doc.'\n    return a\n"),
        ("def f(a):\r\n\tpass\r\n\x0c\r\n", "def f(a):\r\n\treturn a\r\n\x0c\r\n"),
        ("def f(a):\r  'Doc.'; pass\r", "def f(a):\r  'Doc.'\r  return a\r"),
        (
            "def f(a):\n    # one\n    pass  # two\n    # three\n",
            "def f(a):\n    # one\n    # two\n    # three\n    return a\n",
        ),
        (
            "def f(\n    a,\n):\n    raise NotImplementedError(\n  'x')\n",
            "def f(\n    a,\n):\n    return a\n",
        ),
        (
            "class A:\n  def f(self, a):\n  def g(self): pass\n",
            "class A:\n  def f(self, a):\n    return a\n  def g(self): pass\n",
        ),
    ],
)
def test_only_the_placeholder_is_replaced_in_the_files_own_layout(before, after):
    assert filled(before, "def g(a): return a") == after


def test_a_legacy_encoding_gets_escapes():
    assert '"\\u2192"' in filled("# coding: latin-1\ndef f(a): ...\n", "def g(a): return a.split('→')")


def test_a_script_gets_names_too():
    source = "import math\nvar_0 = input().split()\nprint(math.prod([int(item_0) for item_0 in var_0]))"
    expected = "import math\n\n\nwords = input().split()\nprint(math.prod(int(word) for word in words))\n"
    assert write_script(source).program == expected


@pytest.mark.parametrize(
    "docstring",
    [
        '"""\n    >>> f(1)\n    2\n    """',
        '"""A.\n\n    >>> f(1)\n    2\n\n    B."""',
        '"""\n    >>> f(1)\n    2"""',
        "# f(1) -> 2",
    ],
)
def test_an_added_example_is_read_back_beside_the_others(docstring):
    text = f"def f(a):\n    {docstring}\n    pass\n"
    module = Module(applied(text, [example_edit(Module(text).stubs[0], r'f("\n")', r"'\\'")]))
    request = read_request(module.stubs[0])
    assert {(each.args, each.output) for each in request.spec.examples} == {((1,), 2), (("\n",), "\\")}
    doctests = doctest.DocTestParser().get_examples(ast.get_docstring(module.tree.body[0]) or "")
    assert len(doctests) == 2 * (">>>" in docstring)
