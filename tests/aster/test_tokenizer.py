import ast
import contextlib
import io
import sys
import sysconfig
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.tokenizer import survives
from branchline.aster.tokenizer import decode, encode, pool_role
from branchline.aster.tokenizer.examples import align, sample_runs
from branchline.aster.tokenizer.schema import ATOMS, RULES
from branchline.errors import BranchlineError
from branchline.execution.examples import Example


def round_trip(source):
    subtokens = encode(source)
    return decode(subtokens.syntax, subtokens.content)


def printed(source):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(source, {"__name__": "program"})
    return output.getvalue()


def test_syntax_and_content_interleave_the_same_on_every_python():
    subtokens = encode('def f(n):\n    "doc"\n    return f"{n:>{n}}" * 2.5  # note')
    assert subtokens.syntax == [
        "Module( FunctionDef( Id",
        "arguments( arg( Id",
        ") ) Return( BinOp Mult JoinedStr( FormattedValue( Name",
        "format_spec= JoinedStr( Str",
        "FormattedValue( Name",
        ") ) ) ) Num",
        ") ) )",
    ]
    assert subtokens.content == ["func_0", "arg_0", "arg_0", ">", "arg_0", "2.5"]
    assert subtokens.names == {"func_0": "f"}


def test_the_schema_has_every_field_of_this_python():
    implied = {"ctx", "type_comment", "type_ignores", "str"}
    kinds = (ast.stmt, ast.expr, ast.pattern, ast.operator, ast.cmpop)
    for node in (node for kind in kinds for node in kind.__subclasses__()):
        if node not in (ast.Name, ast.Constant):
            written = {name for field in RULES[node.__name__].fields for name in field.names}
            assert set(node._fields) - implied <= written


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("result = []\nprint(result, file=result)", "var_0 = []\nprint(var_0, file=var_0)"),
        (
            "import numpy as np\nn = 1\nx = np.random.randint(n, size=4)",
            "import numpy as np\nvar_0 = 1\nvar_1 = np.random.randint(var_0, size=4)",
        ),
        (
            "class G:\n def randint(self, my_size): pass\ng = G()\ng.randint(my_size=4)",
            "class class_0:\n def attr_0(arg_0, arg_1): pass\nvar_0 = class_0()\nvar_0.attr_0(arg_1=4)",
        ),
        (
            "def f(a): return a\ndef g(b): return [c for c in b]",
            "def func_0(arg_0): return arg_0\ndef func_1(arg_0): return [item_0 for item_0 in arg_0]",
        ),
    ],
)
def test_only_the_users_names_come_from_the_pool(source, expected):
    assert round_trip(source) == ast.unparse(ast.parse(expected))


@pytest.mark.parametrize(
    "source",
    [
        "sum = sum([1, 2]); print(sum)",
        "from math import *\npi = pi * 2\nprint(pi)",
        "x = 1\ndef f():\n (x): int\n return x\nprint(f())",
        "x = 1\nclass A:\n x = x + 1\nprint(A.x, x)",
        "def f():\n global g\n g = 3\nf()\nprint(g)",
        "def f(a):\n def g(b):\n  nonlocal a\n  a += b\n g(2)\n return a\nprint(f(1))",
        "def f(a, b=2): return a - b\nprint(f(b=1, a=5), f(**{'a': 3}))",
        "from functools import partial\ndef f(a, b): return a - b\nprint(partial(f, b=1)(5))",
        "a, b = 1, 2\nprint(eval('a + b'), '{a}'.format(**globals()))",
        "def f(x): return [x for x in x], [y := z for z in x], y\nprint(f([1, 2]))",
        "def f(x, y=lambda x: x + 1): return (lambda z=x: y(z))()\nprint(f(1))",
        "import re\nclass A:\n def group(self): return 1\nprint(A().group(), re.match('a', 'a').group())",
        "class A:\n def __init__(self): self.size = 2\nprint(getattr(A(), 'size'), '{0.size}'.format(A()))",
        "from dataclasses import dataclass\n@dataclass\nclass P:\n x: int\nprint(P(x=1).x)",
        "from math import pi as var_0\ndef f():\n a = 1\n return a + var_0\nprint(f())",
        "try:\n import no_such_module\nexcept ImportError as e:\n no_such_module = 1\nprint(no_such_module)",
        "match {'a': 1, 'b': [2, 3]}:\n case {'b': [int(real=x), *rest], **more}: print(x, rest, more)",
        "x = 3.14159; print(x, 1e-320, 1e999, 2j, f'{x=!r:>10}{x:.{2}f}', b'\\xff', '\\udc80'.isascii())",
    ],
)
def test_a_renamed_program_behaves_as_before(source):
    assert printed(round_trip(source)) == printed(source) != ""
    assert survives(source)


@pytest.mark.parametrize(
    ("version", "source"),
    [
        (
            (3, 11),
            "async def f(a, /, b=1, *c, d, e=2, **g) -> int:\n"
            " async with a as (b, *c): yield [x async for x in b]",
        ),
        (
            (3, 11),
            "from .. import a\n(x): int = {**a, 1: u'b'}[::2, ...]\ntry: del x\nexcept* E: raise A from B",
        ),
        ((3, 11), f"x = {2**20000:#x}"),
        ((3, 11), "\n".join(f"name{number} = {number}" for number in range(3000))),
        ((3, 11), ""),
        ((3, 12), "type Pair[T: int, *U, **V] = tuple[T, T]\nclass A[T]: pass"),
        ((3, 13), "def f[T = int](x: T): pass"),
        ((3, 14), "x = 1\ny = t'a{x!r:>3}'"),
    ],
    ids=range(8),
)
def test_rare_syntax_survives(version, source):
    if sys.version_info < version:
        with pytest.raises(BranchlineError, match="line"):
            encode(source)
    else:
        assert survives(source)


@pytest.mark.parametrize("name", ["dataclasses.py", "asyncio/timeouts.py", "fractions.py", "contextlib.py"])
def test_a_file_of_the_standard_library_survives(name):
    assert survives(Path(sysconfig.get_path("stdlib"), name).read_text(encoding="utf-8"))


def test_deep_nesting_is_refused_with_a_message():
    with pytest.raises(BranchlineError, match=r"deep|recursion"):
        encode("x = " + "1 + " * 2000 + "1")


def test_content_cannot_smuggle_in_code():
    for leaf in ("Name", "Num", "Constant"):
        with pytest.raises(BranchlineError):
            decode([f"Module( Expr {leaf}", ")"], ["print(1)"])


@settings(max_examples=300)
@given(st.data())
def test_damaged_subtokens_give_source_or_a_message(data):
    subtokens = encode("for a in f'{b:3}':\n if a < 1 or not a: c = {a: [*b]}.get(a, k=lambda x: x[1:])")
    atoms, content = " ".join(subtokens.syntax).split(), subtokens.content
    atoms[data.draw(st.integers(0, len(atoms) - 1))] = data.draw(st.sampled_from(["", *ATOMS]))
    content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.text(max_size=3))
    with contextlib.suppress(BranchlineError):
        assert isinstance(decode([" ".join(atoms)] + [""] * len(content), content), str)


def test_pool_names_tell_their_role():
    assert [pool_role(name) for name in ("arg_0", "item_12", "total_1", "var_")] == [
        "arg",
        "item",
        None,
        None,
    ]


def test_the_papers_table_4_is_aligned_by_role():
    examples = [
        (([0, 2, 3], 0), [12, "abcd"]),
        (([0, 2, 3, 5, 1], 2), [43, "m"]),
        (([4, 5, 6, 7], 532), [9908, "ss"]),
    ]
    samples = [sample_runs("function", Example(*example)) for example in examples]
    align(samples)
    grid = [["·"] * 14 for _ in samples]
    for row, runs in zip(grid, samples):
        for run in runs:
            row[run.column : run.column + len(run)] = [run.head] * bool(run.head) + list(map(str, run.items))
    assert [" ".join(row) for row in grid] == [
        "List 0 2 3 · · 0 List 12 Str a b c d",
        "List 0 2 3 5 1 2 List 43 Str m · · ·",
        "List 4 5 6 7 · 532 List 9908 Str s s · ·",
    ]
