import itertools
import sysconfig
from datetime import date
from pathlib import Path
from textwrap import dedent, indent

import pytest

from branchline.errors import BranchlineError
from branchline.execution.sandbox import Outcome
from branchline.synthesis.reading.request import MAX_EXAMPLES, read_request
from branchline.synthesis.reading.stubs import Module
from branchline.synthesis.without_file import typed_request

STUB = "def f(a, b=2):\n    pass\n"
TWO = [((1, 2), 3), ((4, 5), 9)]


def request_of(text, path=None, **options):
    return read_request(Module(dedent(text), path).stubs[0], **options)


def pairs(request):
    return [(example.args, example.output) for example in request.spec.examples]


def documented(*lines):
    return 'def f(a, b=2):\n    """\n' + "".join(f"    {line}\n" for line in lines) + '    """\n'


@pytest.mark.parametrize(
    "text",
    [
        documented(">>> f(1)", "3", ">>> f(4, b=5)", "9"),
        documented("Adds.", "", ">>> x = 4", ">>> print(f(1))", "3", ">>> f(x,", "...   5) == 9", "True"),
        documented("f(a, b) -> int", "Example: f(1, 2) -> 3", "* `f(4, 5)` returns 9."),
        '"""\n>>> f(1)\n3\n>>> assert f(4, 5) == 9\n"""\n' + STUB,
        "# f(1, 2) -> 3\n# f(4, 5) => 9  # the larger\n" + STUB,
        "# e.g. f(1) == 3\n# f(b=5, a=4) → 9 (both named)\n" + STUB,
        "# >>> f(1)\n# 3\n# >>> f(4, 5)\n# 9\n" + STUB,
        STUB + "print(f(1))  # 3\nf(4, 5)  # => 9\nf(7, 7)  # warm up\n",
        STUB + "assert f(1) == 3\nassert 9 == f(*[4, 5]), 'why'\n",
        STUB + "if __name__ == '__main__':\n    assert f(1) == 3 and f(4, **{'b': 5}) == 9\n",
        STUB + "def test():\n    got = f(1)\n    want = 3\n    assert got == want\n    assert f(4, 5) == 9\n",
        STUB + "for a, b, c in [(1, 2, 3), (4, 5, 9)]:\n    assert f(a, b) == c\n",
        STUB + "class T(TestCase):\n def test(self):\n  self.assertEqual(f(1), 3)\n"
        "  self.assertEqual(9, f(4, 5))\n",
        STUB + "@pytest.mark.parametrize('a, b,c', [(1, 2, 3), pytest.param(4, 5, 9, id='x')])\n"
        "def test(a, b, c):\n    assert f(a, b) == c\n",
        STUB + "ROWS = [((1, 2), 3), ((4, 5), 9)]\n@parametrize(('args', 'c'), ROWS)\n"
        "def test(args, c):\n    assert f(*args) == c\n",
        "class A:\n    def f(self, a, b=2): ...\nassert A().f(1) == 3\nit = A()\nassert it.f(4, 5) == 9\n",
        "class A:\n    @staticmethod\n    def f(a, b=2): ...\n    # f(1) -> 3\nassert A.f(4, 5) == 9\n",
        "TWO = 2\ndef f(a, *, b=TWO):\n\n# f(1) -> 3\n# f(4, b=5) -> 9\n",
        documented("Adds. For example, f(1) returns 3 and `f(4, 5)` gives 9, since f(a, b) = a + b."),
        documented("Examples:", "    1 -> 3", "  - (4, 5) => 9.", "a -> int", "1, 2, 3 -> 6"),
        documented("Input: a = 1, b = 2", "Output: 3", "Explanation: 1 + 2", "Input: 4, 5; Output: 9"),
        "# 1, 2 -> 3\ndef f(a, b=2):\n    # 2. 4, 5 -> 9\n    return None\n\n# 7, 7 -> 0\n",
        STUB + "assert round(f(1), 2) == 3\nassert abs(f(4, 5) - 9) < 1e-9\n",
        STUB + "for a, b, c in zip([1, 4], [2, 5], [3, 9]):\n    assert f(a, b) == c\n",
        STUB + "ROWS = [{'in': (1, 2), 'out': 3}, {'in': (4, 5), 'out': 9}]\n"
        "for row in ROWS:\n    assert f(row['in'][0], row['in'][1]) == row['out']\n",
    ],
    ids=itertools.count(),
)
def test_examples_are_read_as_people_write_them(text):
    request = request_of(text)
    assert (pairs(request), request.notes) == (TWO, ())


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("-1 -> -2", [((-1,), -2)]),
        ("- 1.5 -> 2, 3", [((1.5,), (2, 3))]),
        ("(1, 2) -> true", [(((1, 2),), True)]),
        ("'a -> b' -> 'b, c. d'", [(("a -> b",), "b, c. d")]),
        ("Input: [null] Output: false", [(([None],), False)]),
        ("So f(1) is 2, f(2) is 3.", [((1,), 2), ((2,), 3)]),
        ("1 -> 2 -> 3", []),
        ("1 2 -> 3", []),
        (">>> print(f([1, 2]))\n1 -> 2", [(([1, 2],), "1 -> 2")]),
        ("Check whether f(1) is 2, or 1 + f(1) = 3.", []),
        ("Input: a list. Output: 3", []),
    ],
)
def test_prose_gives_only_the_examples_that_it_states(line, expected):
    assert pairs(request_of(f'def f(a):\n    """{line}\n"""\n')) == expected


def test_constructors_truth_and_variadic_parameters_are_read():
    request = request_of("def f(*days, **more): ...\nassert f(date(2020, 1, 2), n=1)\nassert not f()\n")
    assert pairs(request) == [(((date(2020, 1, 2),), {"n": 1}), True), (((), {}), False)]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (STUB + "assert f(load()) == 1", "line 3: this example is not used: `load()` is not a literal"),
        (STUB + "assert f(1) > 1", "does not give the result of `f` itself"),
        (STUB + "self.assertCountEqual(f(1), [{}, {}])", "no collection that can be sorted"),
        (STUB + "assert sorted(f(1)) == [2, 1]", "does not give the result of `f` itself"),
        (STUB + "assert len(f(1)) == 1", "does not give the result of `f` itself"),
        (STUB + "assert list(f(1))", "does not give the result of `f` itself"),
        (STUB + "def test():\n    assert f(1) == 3\n    assert f(2) ==", "line 5: the examples around this"),
        (STUB + "assert f(1, 2, 3) == 1", "too many positional arguments"),
        (STUB + "xs = [1]\nxs.append(2)\nassert f(xs) == 1", "`xs` is not a literal"),
        (STUB + "with pytest.raises(Unknown):\n    f(-1)", "no simple way to raise `Unknown`"),
        (STUB + "# f(1) -> about three", "is not a Python value"),
        (STUB + "assert math.isclose(f(1), 2, rel_tol=loose())", "its tolerance cannot be read"),
        (
            documented(">>> f(0)", "<Thing>"),
            "line 3: this example is not used: its result is not a Python value",
        ),
        (documented(">>>f(0)", "1"), "doctest cannot read it"),
        ("class A(B):\n    def f(self, a): ...\nassert A(3).f(1) == 4", "`A` is no plain dataclass"),
    ],
)
def test_an_example_that_cannot_be_used_is_named(text, reason):
    request = request_of(text)
    assert not request.examples
    assert len(request.notes) == 1 and reason in request.notes[0]


def test_a_doctest_that_can_never_pass_is_used_and_named():
    request = request_of(documented(">>> f(1)", '"a"'))
    assert pairs(request) == [((1, 2), "a")]
    assert "it prints 'a'" in request.notes[0]


def test_a_contradiction_names_both_places():
    request = request_of("# f(1) -> 3\n" + STUB + "assert f(1, 2) == 4\n")
    assert request.obstacles == ["line 4: f(1, 2) is 4 here, but 3 at line 1"]


def test_too_many_examples_are_refused():
    request = request_of(STUB + "".join(f"assert f({n}) == {n}\n" for n in range(MAX_EXAMPLES + 1)))
    assert "the limit is 1,000" in request.obstacles[0]


@pytest.mark.parametrize(
    ("text", "accepted", "rejected"),
    [
        (documented(">>> f(1)", "2.0"), 2.0, 2),
        (STUB + "assert f(1) == 0.3", 0.3, 0.1 + 0.2),
        (STUB + "assert f(1) == pytest.approx(0.3)", 0.1 + 0.2, 0.31),
        (STUB + "assert f(1) is True", True, 1),
        (STUB + "assert sorted(f(1)) == [1, 2]", (2, 1), [2, 1, 1]),
        (STUB + "assert sorted(f(1)) == sorted([2, 1])", {1, 2}, 3),
        (STUB + "self.assertCountEqual(f(1), 'bab')", ["b", "b", "a"], ["a", "b"]),
        (STUB + "assert round(f(1), 2) == 0.33", 1 / 3, 0.336),
        (STUB + "assert round(f(1), -1) == 20", 24, "20"),
        (documented(">>> round(f(1), 1)", "2.0"), 2.04, 2),
        (STUB + "assert f(1) == pytest.approx([0.33, 1], abs=0.01)", [1 / 3, 1.0], [0.35, 1.0]),
    ],
)
def test_a_result_is_judged_as_the_users_own_tool_would(text, accepted, rejected):
    (stated,) = request_of(text).examples
    assert [stated.accepts(Outcome(value, None, repr(value))) for value in (accepted, rejected)] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("name", "header", "call"),
    [
        ("tests/test_sums.py", "from pkg.sums import f", "f"),
        ("tests/unit/sums_test.py", "from pkg.sums import f as add", "add"),
        ("src/pkg/test_sums.py", "from . import sums", "sums.f"),
        ("test_all.py", "import pkg.sums as s", "s.f"),
    ],
)
def test_examples_come_from_test_files_that_import_the_function(files, name, header, call):
    root = files(
        {
            "pyproject.toml": "",
            "src/pkg/sums.py": STUB,
            name: f"{header}\ndef test():\n    assert {call}(1) == 3\n    assert {call}(4, 5) == 9\n",
            "tests/test_other.py": "from other.sums import f\nassert f(1) == 0\n",
            "tests/test_half_typed.py": "from pkg.sums import f\nassert f(",
        }
    )
    assert pairs(request_of(STUB, root / "src/pkg/sums.py")) == TWO


def test_a_fixture_and_an_unsaved_test_file_are_followed(files):
    root = files({"test_a.py": ""})
    test = "from a import A\n@pytest.fixture\ndef it(): return A()\ndef test(it): assert it.f(1) == 3\n"
    request = request_of(
        "class A:\n def f(self, a): ...\n", root / "a.py", unsaved={root / "test_a.py": test}
    )
    assert pairs(request) == [((1,), 3)]


@pytest.mark.parametrize(
    "body", ["", " ...", " pass", "\n    raise NotImplementedError('later')", "\n    'Doc.'"]
)
def test_an_empty_body_makes_a_stub(body):
    assert [stub.name for stub in Module(f"def f(a):{body}\n\ndef g(a):\n    return 1\n").stubs] == ["f"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", "class A(ABC):\n    @abc.abstractmethod\n    def f(self, a): ..."),
        ("a.py", "@overload\ndef f(a): ..."),
        ("a.py", "class A(Protocol[T]):\n    def f(self, a): ..."),
        ("a.py", "def f(): ..."),
        ("a.py", "def f(a):\n    raise ValueError"),
        ("a.pyi", "def f(a): ..."),
    ],
)
def test_a_function_that_is_meant_to_stay_empty_is_no_stub(name, text):
    assert Module(text, Path(name)).stubs == []


def test_a_base_method_does_not_take_the_examples_of_a_subclass():
    text = (
        "class A:\n def f(self, a): raise NotImplementedError\nassert B().f(1) == 2\nassert other.f(2) == 3\n"
    )
    request = request_of(text)
    assert not request.examples and not request.notes


@pytest.mark.parametrize(
    "broken",
    [
        "x = (",
        "print 'old'",
        "@cache\ndef g(:\n    pass",
        "def g(a):\n    if a\n        pass\n    else:\n        pass",
        'def g(a):\n    """Not closed\n    return 1',
        "try:\n    pass",
        "class B:",
        "def if(a):",
        "import",
    ],
)
@pytest.mark.parametrize(
    "text", ["{0}\n{1}", "{1}\n{0}", "class A:\n{2}\n{3}", "class A:\n{3}\n{2}"], ids=itertools.count()
)
def test_a_syntax_error_costs_only_its_own_statement(text, broken):
    stub = "# f(1) -> 3\n# f(4, 5) -> 9\n@staticmethod\ndef f(a, b=2):\n"
    module = Module(text.format(broken, stub, indent(broken, "  "), indent(stub, "  ")), Path("a.py"))
    (found,), (fault,) = module.stubs, module.faults
    assert pairs(read_request(found)) == TWO
    assert fault.message.startswith(f"a.py:{fault.line + 1}: ")
    assert module.lines[fault.rows.start].strip() == broken.splitlines()[0]


def test_the_standard_library_asks_for_nothing():
    names = ["doctest.py", "numbers.py", "_collections_abc.py", "cmd.py", "codecs.py", "html/parser.py"]
    paths = [Path(sysconfig.get_path("stdlib"), name) for name in names]
    stubs = [stub for path in paths for stub in Module(path.read_text("utf-8"), path).stubs]
    assert len(stubs) > 10
    assert [stub.name for stub in stubs if read_request(stub).count] == []


def test_typed_examples_name_the_function_and_its_parameters():
    request = typed_request(["pad('a', width=2) == 'a '", "pad('b', 3) -> 'b  '"])
    assert (request.stub.name, request.stub.parameters) == ("pad", ["text", "width"])
    assert pairs(request) == [(("a", 2), "a "), (("b", 3), "b  ")]


@pytest.mark.parametrize(
    "texts", [["nonsense"], ["f(1)"], ["f(x) == 1"], ["f(1) == 1", "g(1) == 1"], ["f(1) ==\n("]]
)
def test_a_typed_example_that_cannot_be_used_is_an_error(texts):
    with pytest.raises(BranchlineError):
        typed_request(texts)
