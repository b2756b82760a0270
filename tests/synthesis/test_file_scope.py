"""What a body takes from its file, and the examples that give no plain value."""

import doctest
import sys
import types
from textwrap import dedent

import pytest

from branchline.synthesis.reading.request import read_request
from branchline.synthesis.reading.stubs import Module
from branchline.synthesis.writing.edits import with_body
from tests.synthesis.conftest import lines

CLASSES = """
from collections import namedtuple
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

Point = namedtuple("Point", "x y")

class Size(Enum):
    SMALL = auto()
    LARGE = auto()

@dataclass
class Item:
    name: str
    price: int
    size: Size = Size.SMALL
    tags: list = field(default_factory=list)

class BadInputError(ValueError):
    pass

FEES = {Size.SMALL: 3, Size.LARGE: 8}
"""


def documented(header, *shown):
    return f'{CLASSES}\ndef {header}:\n    """\n' + "".join(f"    {line}\n" for line in shown) + '    """\n'


def assert_doctests_pass(result, monkeypatch):
    module = types.ModuleType("written")
    monkeypatch.setitem(sys.modules, "written", module)
    exec(with_body(result.request.stub, result.answer.body), vars(module))
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed and result.passes


def raising(call, exception):
    return f">>> {call}", "Traceback (most recent call last):", exception


@pytest.mark.parametrize(
    ("text", "candidate", "expected"),
    [
        (
            documented("f(p, n)", ">>> f(Point(1, 2), 5)", "Point(x=6, y=2)"),
            "return (a + c, b)",
            "Point(p.x + n, p.y)",
        ),
        (
            documented("f(items)", ">>> f([Item('a', 5), Item('b', 2, Size.LARGE)])", "['b']"),
            "return [x['name'] for x in a if x['size'] == 'LARGE']",
            "item.size == Size.LARGE",
        ),
        (
            documented(
                "f(ps)",
                ">>> f([Point(5, 1), Point(7, 0), Point(8, 3), Point(2, 9), Point(4, 4), Point(3, 3)])",
                "Point(x=2, y=9)",
            ),
            "return min(a, key=lambda p: p['x'])",
            ".x)",
        ),
        (documented("f(ns)", ">>> f([1])", "[Point(x=1, y=-1)]"), "return [(n, -n) for n in a]", "[Point("),
        (
            documented("f(text)", ">>> f('large')", "<Size.LARGE: 2>"),
            "return a.upper()",
            "Size[text.upper()]",
        ),
        (
            documented("f(size)", ">>> f(Size.LARGE)", "8", ">>> f(Size.SMALL)", "3"),
            "return FEES[a]",
            "FEES[size]",
        ),
        (documented("f(path)", ">>> f(Path('abc.md'))", "'md'"), "return a.split('.')[-1]", "str(path)"),
    ],
    ids=["built", "nested", "chosen", "list", "member", "table", "path"],
)
def test_the_files_classes_are_values(judge, monkeypatch, text, candidate, expected):
    result = judge(text, candidate)
    assert expected in "".join(lines(result.answer))
    assert_doctests_pass(result, monkeypatch)


def test_a_method_uses_self_and_its_private_fields(judge, monkeypatch):
    text = '''
    class Account:
        def __init__(self, opening, fee=2):
            self._balance = opening
            self.fee = fee

        @property
        def net(self):
            """
            >>> Account(100).net
            98
            >>> other = Account(50, fee=7)
            >>> other.net
            43
            """
    '''
    result = judge(text, "return a - b")
    assert lines(result.answer) == ["return self._balance - self.fee"]
    assert_doctests_pass(result, monkeypatch)


HELPERS = """
import os, re
from time import time
STOP = frozenset("a the".split())
SEEN = set()
RETRIES = 3
_GAPS = re.compile(r"\\W+")
def slug(text: Unknown) -> str: return _GAPS.sub("-", text.lower())
def remember(text): SEEN.add(text)
def stamp(text): return text + str(time())
def shout(text): print(text)
def sly(text): return text.__class__
def outer(text): return stamp(text)
# f("the Big Day") -> "big-day"
# f("a New Hope, Again") -> "new-hope-again"
def f(title): ...
"""


def test_constants_and_pure_functions_are_offered_and_functions_only_with_trust():
    stub = Module(HELPERS).stubs[0]
    trusted, untrusted = (read_request(stub, trusted=each).intent for each in (True, False))
    assert trusted.file_constants == untrusted.file_constants == {"STOP": {"a", "the"}}
    assert (trusted.file_functions, untrusted.file_functions) == ({"slug": 1}, {})
    assert "def " not in untrusted.prelude


def test_a_body_that_uses_the_file_beats_one_that_spells_it_out(judge):
    own = "return slug(' '.join(w for w in a.split() if w not in STOP))"
    spelled = "return '-'.join(w for w in a.lower().replace(',', '').split() if w not in ('a', 'the'))"
    assert "STOP" in "".join(lines(judge(HELPERS, spelled, own).answer))
    assert "slug" not in "".join(lines(judge(HELPERS, spelled, own, trusted=False).answer))


def test_a_function_of_the_file_takes_records_and_test_data_is_not_offered(judge):
    text = f"{CLASSES}\ndef taxed(item): return item.price * 2\ndef f(items): ...\n"
    text += "ITEMS = [Item('a', 5), Item('b', 30)]\nassert f(ITEMS) == 70\n"
    result = judge(text, "return sum(taxed(x) for x in a)")
    assert lines(result.answer) == ["return sum(taxed(item) for item in items)"]
    assert "ITEMS" not in result.request.intent.file_constants


def test_a_call_that_no_example_needs_is_left_out(judge):
    text = "def tidy(text): return text.strip()\ndef f(text): ...\nassert f('ab') == 'AB'\n"
    assert lines(judge(text, "return tidy(a).upper()", "return a.upper()").answer) == ["return text.upper()"]


def test_a_function_of_the_file_that_changes_nothing_is_not_woven_in(judge):
    text = "def clamp(x, low, high): return max(low, min(x, high))\ndef twice(n): ...\n"
    text += "assert twice(3) == 6\nassert twice(10) == 20\n"
    assert lines(judge(text, "return clamp(a * 2, a, a * a)").answer) == ["return n * 2"]


@pytest.mark.parametrize(("name", "offered"), [("may_retry", {"MAX_RETRIES"}), ("is_short", set())])
def test_a_commonplace_constant_is_offered_only_to_a_function_with_like_words(name, offered):
    text = f"MAX_RETRIES = 3\ndef {name}(n): ...\nassert {name}(2)\nassert not {name}(3)\n"
    assert read_request(Module(text).stubs[0]).intent.file_constants.keys() == offered


@pytest.mark.parametrize(
    ("shown", "candidate", "expected"),
    [
        (
            raising("f(-4)", "ValueError: got -4"),
            "return a * 2",
            ["if n < 0:", 'raise ValueError(f"got {n}")'],
        ),
        (raising("f('x')", "TypeError"), "return a * 2", ["if not isinstance(n, int):", "raise TypeError"]),
        (raising("f(0)", "ZeroDivisionError: division by zero"), "return a * a * 2 / a", None),
        (
            (*raising("f(-1)", "ValueError: range"), *raising("f(101)", "ValueError: range")),
            "return a * 2",
            ["if not 0 <= n <= 100:", 'raise ValueError("range")'],
        ),
    ],
)
def test_an_example_that_raises_gets_a_guard(judge, monkeypatch, shown, candidate, expected):
    result = judge(
        documented("f(n)", ">>> f(3) == 6", "True", ">>> f(100) == 200", "True", *shown), candidate
    )
    assert lines(result.answer)[:-1] == (expected or [])
    assert_doctests_pass(result, monkeypatch)


@pytest.mark.parametrize(
    "test",
    [
        "with pytest.raises(BadInputError, match='^not a number$'):\n    f('1x')",
        "self.assertRaisesRegex(BadInputError, 'not a number', f, '1x')",
    ],
)
def test_the_programs_own_exception_is_turned_into_the_one_expected(judge, test):
    text = f"{CLASSES}\ndef f(text): ...\nassert f('-12') == -12\nassert f(' 7') == 7\n{test}\n"
    body = lines(judge(text, "return int(a)").answer)
    assert body[-2:] == ["except ValueError:", "raise BadInputError('not a number') from None"]


def test_a_program_that_cannot_be_made_to_raise_is_only_the_closest(judge):
    result = judge("# f(3) -> 6\n# f(9) -> 18\n# f(5) raises KeyError\ndef f(n): ...", "return a * 2")
    assert result.leader is None
    assert "for f(5) at line 3 it gives 10 where it should raise KeyError" in result.summary


def test_a_condition_on_the_result_binds(judge):
    text = "def f(xs): ...\nassert f([3, 1, 7]) == 7\nassert f([9, 2]) < 5\n"
    assert lines(judge(text, "return max(a)", "return a[-1]").answer) == ["return xs[-1]"]


@pytest.mark.parametrize(
    ("header", "shown", "candidate"),
    [
        (
            "f(xs) -> Iterator[int]",
            (">>> list(f([1, 5]))", "[2, 6]", ">>> next(f([3]))", "4"),
            "return [x + 1 for x in a]",
        ),
        (
            "f(xs) -> Generator[int, None, None]",
            (">>> list(f([5, 1]))", "[1, 5]", ">>> next(f([3]))", "3"),
            "return sorted(a)",
        ),
        (
            "f(xs: Iterable[int])",
            (">>> f([1, 5])", "3.0", ">>> f(iter([2]))", "2.0"),
            "return sum(a) / len(a)",
        ),
        (
            "f(xs) -> Iterator[int]",
            (">>> list(f([1, [2, [3]]]))", "[1, 2, 3]", ">>> next(f([[4]]))", "4"),
            "return [y for x in a for y in (g(x) + [] if type(x) is list else [x])]",
        ),
    ],
)
def test_annotations_that_speak_of_iterators_bind(judge, monkeypatch, header, shown, candidate):
    assert_doctests_pass(judge(documented(header, *shown), candidate), monkeypatch)


@pytest.mark.parametrize(
    ("shown", "candidate"),
    [
        ((">>> f('a')", '"A"'), "return a.upper()"),
        ((">>> f('a')", "'A'  "), "return a.upper()"),
        ((">>> f('ab')", "{'a', 'b'}"), "return set(a)"),
        ((">>> f(date(2020, 1, 2))", "2020"), "return a.year"),
        ((">>> f('a')", "'A'", ">>> f('b'"), "return a.upper()"),
    ],
)
def test_a_doctest_that_doctest_would_fail_does_not_read_fits(judge, shown, candidate):
    result = judge(documented("f(x)", *shown), candidate)
    assert result.answer and not result.passes
    assert "doctest will fail" in result.summary and "fits" not in result.summary


def test_a_printed_counter_does_not_pass_for_a_dict(judge, monkeypatch):
    text = documented("f(x)", ">>> print(f('aab'))", "{'a': 2, 'b': 1}")
    assert_doctests_pass(judge(text, "from collections import Counter\n return Counter(a)"), monkeypatch)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot set a process's time zone")
def test_a_program_that_depends_on_the_local_time_zone_is_no_answer(judge):
    local = "from datetime import datetime\n return datetime.fromtimestamp(a).hour"
    assert judge(["f(7200) == 2", "f(36000) == 10"], local).answer is None


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("async def f(a): ...", "f is async"),
        ("@route\ndef f(a): ...", "@route may change"),
        ("def f(): ...", "has no parameters"),
        ("def f(a): return a", "whose body is empty"),
    ],
)
def test_a_function_that_is_no_stub_is_told_why(text, reason):
    assert reason in Module(dedent(text)).why_no_stub(text.count("\n"))
