import ast
from random import Random

import pytest

from branchline.pyast.bindings import free_names
from branchline.pyast.folding import folded
from branchline.pyast.imports import drop_implied_imports, import_lines, imports_for
from branchline.pyast.mutation import Mutator, reductions, variants
from branchline.pyast.regex import item_matcher, parse_regex
from branchline.pyast.subexpressions import without_repeats


@pytest.mark.parametrize(
    ("source", "free"),
    [
        ("[x + y for x in x]", {"x", "y"}),
        ("def f(a, b=a):\n    c = a + b\n    return f(c) + d", {"a", "d"}),
        ("def f(n):\n    return n\ndef g():\n    return n", {"n"}),
        ("key = lambda row: len(row)", {"len"}),
    ],
)
def test_a_name_is_free_unless_its_own_scope_binds_it(source, free):
    assert free_names(ast.parse(source)) == free


def test_imports_are_grouped_and_ordered():
    imports = {"re": "re", "math.floor": "floor", "math.ceil": "up", "os.path": "os.path", "json": "j"}
    assert import_lines(imports) == [
        "import json as j",
        "import os.path",
        "import re",
        "from math import ceil as up, floor",
    ]


def test_only_imports_that_can_be_put_back_are_dropped():
    tree = ast.parse("import re\nfrom collections import Counter\nfrom math import pow\nimport math as m")
    drop_implied_imports(tree)
    assert ast.unparse(tree) == "from math import pow\nimport math as m"
    assert imports_for(["Counter", "re", "pow", "text"]) == ["import re", "from collections import Counter"]


def test_a_repeated_part_is_named_only_if_it_is_always_evaluated():
    def steps(source):
        assignments, value = without_repeats(ast.parse(source, mode="eval").body, lambda: "part")
        return [*map(ast.unparse, assignments), ast.unparse(value)]

    assert steps("text.split()[0] + text.split()[1]") == ["part = text.split()", "part[0] + part[1]"]
    assert steps("text and text.split() * text.split()") == ["text and text.split() * text.split()"]


def test_variants_make_one_subtle_edit():
    found = variants("a[1] < b + c")
    assert {"a[-1] < b + c\n", "a[1] <= b + c\n", "a[1] < b\n"} <= set(found)
    assert "a[1] < b - c\n" not in found


def test_reductions_leave_out_a_call_a_filter_or_a_statement():
    found = reductions("def f(a):\n    a.sort()\n    return list(tuple([x for x in a if x]))")
    assert "def f(a):\n    a.sort()\n    return [x for x in a if x]\n" in found
    assert "def f(a):\n    a.sort()\n    return list(tuple([x for x in a]))\n" in found
    assert "def f(a):\n    return list(tuple([x for x in a if x]))\n" in found


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("n * 1", "n"),
        ("n + 3 - 1", "n + 2"),
        ("len('...')", "3"),
        ("60 * 60", None),
        ("n + True", None),
        ("a if n else b if n else c", "a if n else c"),
    ],
)
def test_constants_are_folded_unless_they_say_more_apart(source, expected):
    simpler = folded(ast.parse(source, mode="eval").body)
    assert (simpler and ast.unparse(simpler)) == expected


def test_mutants_compile_and_repeat_for_a_seed():
    mutator = Mutator("def f(xs):\n    return sum(x * 2 for x in xs if x > 0 and f'{x}!')", int)
    first, again = ([mutator.mutant(rng) for _ in range(200)] for rng in (Random(0), Random(0)))
    assert first == again
    assert len({ast.dump(ast.parse(source)) for source in first}) > 50


def test_a_regular_expression_has_the_tree_that_its_users_expect():
    literal, repeat, group = parse_regex(r"a[0-4]{2,3}(bc|d)")
    assert (literal[0].name, literal[1]) == ("LITERAL", ord("a"))
    assert (repeat[0].name, *repeat[1][:2]) == ("MAX_REPEAT", 2, 3)
    assert (group[0].name, group[1][0], group[1][3][0][0].name) == ("SUBPATTERN", 1, "BRANCH")
    assert list(filter(item_matcher(*repeat[1][2][0]), "a347")) == ["3", "4"]
