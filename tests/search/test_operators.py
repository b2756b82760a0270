import ast
from datetime import datetime
from itertools import product

import pytest

from branchline.execution.allowlist import inspect_tree
from branchline.execution.operators import CHOICES, OPERATORS, bind, substitute, type_of
from branchline.pyast.bindings import free_names
from branchline.pyast.imports import imports_for

SAMPLES = [
    *(6, 2, 65, 2.5, True, "10", "a", "2020-01-02", "0", datetime(2020, 1, 2), [2, 6, 2], [True], ["a", "b"]),
    *([[1, 2]], [(1, 2)], {2, 6}, {2: 6}),
]
PLAIN = [operator for operator in OPERATORS if not operator.bodies]


def applications(operator):
    options = [CHOICES[arg[1:]][:1] if arg[0] == "@" else SAMPLES for arg in operator.args]
    for args in product(*options):
        bindings = {}
        for pattern, arg in zip(operator.args, args):
            if bindings is not None and pattern[0] != "@":
                bindings = bind(pattern, type_of(arg), bindings)
        if bindings is not None:
            try:
                yield args, operator.function(*args), substitute(operator.result, bindings)
            except (ValueError, LookupError, ArithmeticError, TypeError):
                continue


def test_every_row_runs_and_gives_what_its_source_gives():
    for operator in PLAIN:
        args, value, _ = next(applications(operator), (None, None, None))
        assert args, operator.template
        code = operator.render([f"args[{place}]" for place in range(len(args))])
        code = code if operator.is_loop else f"result = {code}"
        scope = {"args": args}
        exec("\n".join([*imports_for(free_names(ast.parse(code))), code]), scope)
        assert scope["result"] == value, operator.template


def test_every_row_gives_the_type_that_it_declares():
    for operator in PLAIN:
        for args, value, declared in applications(operator):
            if "?" not in type_of(value):
                actual = type_of(value).replace("int", "float") if "float" in declared else type_of(value)
                assert bind(declared, actual, {}) is not None, (operator.template, args)


def test_the_sandbox_allows_every_row():
    for operator in OPERATORS:
        code = operator.render(["a"] * len(operator.args))
        assert inspect_tree(ast.parse("\n".join([*imports_for(free_names(ast.parse(code))), code]))) is False


@pytest.mark.parametrize(
    ("template", "args"),
    [("$0 ** $1", (9, 10**9)), ("list(range($0))", (10**12,)), ("$0.zfill($1)", ("a", 10**10))],
)
def test_guards_refuse_huge_results(template, args):
    operator = next(operator for operator in OPERATORS if operator.template == template)
    with pytest.raises(OverflowError):
        operator.function(*args)


def test_a_body_is_passed_as_a_function():
    operator = next(operator for operator in OPERATORS if operator.template == "[$2 for $x in $0 if $1]")
    assert operator.function([1, 2, 3], lambda x: x != 2, str) == ["1", "3"]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ((1, 2.5), "float"),
        (([], ["a"]), "list[str]"),
        (({"a": [1]},), "dict[str,list[int]]"),
        ((1, True), "any"),
    ],
)
def test_a_type_holds_all_the_values(values, expected):
    assert type_of(*values) == expected
