import ast
import re

import pytest

from branchline.pyast.bindings import free_names
from branchline.pyast.resolution import resolved


@pytest.mark.parametrize(
    ("source", "free"),
    [
        ("def f(a, b=a, *, c=b): return a + b + c", "a b"),
        ("[x for x in x if y]", "x y"),
        ("[y for x in xs for y in x]", "xs"),
        ("def f(xs): return [last := x for x in xs], last", ""),
        ("class A:\n n = 1\n m = n\n def f(self): return n", "n"),
        ("def f():\n x = 1\n def g():\n  global x\n  return x", "x"),
        ("def f():\n global x\n x = 1\nprint(x)", "print"),
        ("def f(v):\n match v:\n  case [a, *b] | {1: a, **b}: return a, b", ""),
        ("@wrap\ndef f(wrap: Kind, Kind): pass", "Kind wrap"),
        ("import math\nmath.pi", "math"),
    ],
)
def test_free_names_follow_the_rules_of_scope(source, free):
    assert sorted(free_names(ast.parse(source))) == free.split()


def test_resolution_gives_each_variable_one_name_of_its_own():
    source = "def f(x):\n match [y := x for x in x]:\n  case [*rest]: return rest, x, y"
    names = re.findall(r"\w+#\d+", ast.unparse(ast.Module(resolved(source), [])))
    assert [names.index(name) for name in names] == [0, 1, 2, 3, 3, 1, 6, 6, 1, 2]
