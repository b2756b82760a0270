"""Examples in code: `assert f(1) == 2`, `self.assertEqual(f(1), 2)`, rows of `parametrize` or a loop."""

import ast
import itertools
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from branchline.execution.literals import NotALiteral, read_arguments
from branchline.synthesis.reading.collector import ExampleCollector, Variables, substituted
from branchline.synthesis.reading.file_scope import scope_of
from branchline.synthesis.reading.stubs import Module, last_name
from branchline.synthesis.reading.written_example import Raises

_MAX_ROWS = 2000
_EQUALITIES = {f"assert{kind}Equal" for kind in ("", "List", "Tuple", "Dict", "Set", "MultiLine", "Sequence")}
_CONSTANTS = {"assertTrue": True, "assertFalse": False, "assertIsNone": None}
_COMPARISONS: dict[str, type[ast.cmpop]] = {
    "assertIs": ast.Is,
    "assertIsNot": ast.IsNot,
    "assertIn": ast.In,
    "assertNotIn": ast.NotIn,
    "assertLess": ast.Lt,
    "assertLessEqual": ast.LtE,
    "assertNotEqual": ast.NotEq,
    "assertGreater": ast.Gt,
    "assertGreaterEqual": ast.GtE,
}
_RAISING = ("raises", "assertRaises", "assertRaisesRegex")


def read_assertions(collector: ExampleCollector) -> None:
    module = collector.module
    names_used = {callee.rpartition(".")[2] for callee in collector.callees}
    mentions = sorted({line + 1 for name in names_used for line in module.lines_with_name(name)})
    own = (
        range(collector.stub.line + 1, collector.stub.last_line + 2)
        if module is collector.stub.module
        else ()
    )
    mentions = [number for number in mentions if number not in own]
    if not mentions:
        return
    # If every mention is a header, an `assert` or a comment, no variable holds a result of the function.
    is_ever_assigned = not all(
        module.lines[n - 1].lstrip().startswith(("def ", "assert", "#")) for n in mentions
    )
    fixtures = _fixtures(module)

    def is_spelled_in(node: ast.stmt) -> bool:
        return bisect_left(mentions, node.lineno) < bisect_right(mentions, node.end_lineno or node.lineno)

    def block(statements: list[ast.stmt], names: dict[str, ast.expr], line: int | None = None) -> None:
        for statement in statements:
            match statement:
                case ast.FunctionDef() | ast.ClassDef():
                    if is_spelled_in(statement):
                        definition(statement, names)
                case ast.Assert() if not (is_spelled_in(statement) or is_ever_assigned):
                    continue
                case ast.For(target, rows, body) if bindings := _rows(target, substituted(rows, names)):
                    for row_line, row in bindings:
                        block(body, {**names, **row}, row_line)
                case ast.With([ast.withitem(ast.Call() as manager)], body) if last_name(manager) in _RAISING:
                    for part in body:
                        value = getattr(part, "value", None)
                        if value and collector.mentions(call := substituted(value, names)):
                            at = part.lineno - 1 if line is None else line
                            _read_raising(collector, substituted(manager, names), call, at)
                        else:
                            block([part], names, line)
                case ast.With(body=body) | ast.Try(body) | ast.If(body=body) | ast.For(body=body):
                    if isinstance(statement, ast.For):
                        _forget(statement.target, names)
                    block(body, names, line)
                case _:
                    read_statement(
                        collector, statement, names, statement.lineno - 1 if line is None else line
                    )

    def definition(node: ast.FunctionDef | ast.ClassDef, outer: dict[str, ast.expr]) -> None:
        names = dict(outer)
        if isinstance(node, ast.FunctionDef):
            for arg in node.args.args:
                if arg.arg not in fixtures:
                    names.pop(arg.arg, None)
        tables = [rows for decorator in node.decorator_list if (rows := _parametrized(decorator, outer))]
        for case in itertools.islice(itertools.product(*tables), _MAX_ROWS):
            given = {name: value for _, row in case for name, value in row.items()}
            block(node.body, names | given, case[-1][0] if case else None)

    block(module.tree.body, {**scope_of(module).variables, **fixtures})
    for fault in module.faults:
        if bisect_right(mentions, fault.rows.start) < bisect_right(mentions, fault.rows.stop):
            collector.note(fault.line, "the examples around this syntax error are not used")


def read_statement(
    collector: ExampleCollector, statement: ast.stmt, names: dict[str, ast.expr], line: int
) -> None:
    """Take a simple statement's example, or what it does to the variables that later ones use."""
    match statement:
        case ast.Assert(test):
            read_condition(collector, substituted(test, names), line)
        case ast.Expr(ast.Call(args=[_, _, *_]) as call) if last_name(call) in _RAISING:
            # The older form, which is given the function and its arguments.
            at = 1 + (last_name(call) == "assertRaisesRegex")
            for function in call.args[at : at + 1]:
                inner = substituted(ast.Call(function, call.args[at + 1 :], call.keywords), names)
                if collector.as_call(inner):
                    _read_raising(
                        collector, substituted(ast.Call(call.func, call.args[:at], []), names), inner, line
                    )
        case ast.Expr(ast.Call(ast.Attribute(attr=method)) as call) if method.startswith("assert"):
            _read_unittest(collector, method, call, names, line)
        case ast.Assign([target], value) | ast.AnnAssign(target, value=ast.expr() as value):
            value = substituted(value, names)
            _forget(target, names)
            names |= _bind(target, value) or {}
        case ast.Expr(ast.Call(ast.Attribute(ast.Name() as changed))) | ast.AugAssign(changed):
            if not collector.mentions(substituted(statement.value, names)):
                _forget(changed, names)


def read_condition(collector: ExampleCollector, test: ast.expr, line: int) -> None:
    """Take the example in an expression that is said to be true."""
    if not collector.mentions(test):
        return
    match test:
        case ast.BoolOp(ast.And(), conditions):
            for condition in conditions:
                read_condition(collector, condition, line)
        case ast.Compare(left, [ast.Eq()], [right]):
            collector.add_equality(line, left, right)
        case ast.Compare(left, [ast.Is()], [ast.Constant(None | bool()) | ast.Attribute() as right]):
            collector.add_equality(line, left, right, judge="is")
        case ast.Call(ast.Name("isclose") | ast.Attribute(attr="isclose"), [left, right], options):
            if read := _options(collector, [], options, line):
                tolerance = (read[1].get("rel_tol", 1e-9), read[1].get("abs_tol", 0))
                collector.add_equality(line, left, right, judge="close", tolerance=tolerance)
        case ast.Compare(
            ast.Call(ast.Name("abs"), [ast.BinOp(left, ast.Sub(), right)]),
            [ast.Lt() | ast.LtE()],
            [ast.Constant(float(margin))],
        ):
            collector.add_equality(line, left, right, judge="close", tolerance=(0, margin))
        case ast.UnaryOp(ast.Not(), call):
            collector.add(line, call, False)
        case _:
            collector.add(line, test, True)


def _read_unittest(
    collector: ExampleCollector, method: str, call: ast.Call, names: Variables, line: int
) -> None:
    args = [substituted(arg, names) for arg in call.args]
    if not any(map(collector.mentions, args)):
        return
    if method in _CONSTANTS:
        collector.add(line, args[0], _CONSTANTS[method])
    elif method in _EQUALITIES and len(args) > 1:
        collector.add_equality(line, args[0], args[1])
    elif method == "assertCountEqual" and len(args) > 1:
        collector.add_equality(line, args[0], args[1], is_converted=True, is_unordered=True)
    elif method in _COMPARISONS and len(args) > 1:
        read_condition(collector, ast.Compare(args[0], [_COMPARISONS[method]()], [args[1]]), line)
    elif method == "assertAlmostEqual" and len(args) > 1:
        options = [option for option in call.keywords if option.arg != "msg"]
        if read := _options(collector, args[2:3], options, line):
            places = read[0][0] if read[0] else read[1].get("places", 7)
            margin = read[1].get("delta") or 0.5 * 10.0 ** -min(max(places, -300), 300)
            collector.add_equality(line, args[0], args[1], judge="close", tolerance=(0, margin))
    else:
        collector.unusable(line, f"`{method}` does not give one result")


def _options(
    collector: ExampleCollector, args: list[ast.expr], options: list[ast.keyword], line: int
) -> tuple[list[Any], dict[str, Any]] | None:
    """The numbers that say how close a result must be. None, with a note, if they cannot be read."""
    try:
        values, named = read_arguments(ast.Call(ast.Name(""), args, options), collector.scope.known)
        if all(isinstance(each, int | float) and each >= 0 for each in [*values, *named.values()]):
            return values, named
    except (NotALiteral, TypeError):
        pass
    collector.unusable(line, "its tolerance cannot be read as a number")
    return None


def _read_raising(collector: ExampleCollector, manager: ast.expr, call: ast.expr, line: int) -> None:
    """`manager` is `pytest.raises(E, match=pattern)` or `self.assertRaisesRegex(E, pattern)`."""
    assert isinstance(manager, ast.Call)
    patterns = manager.args[1:2] + [option.value for option in manager.keywords if option.arg == "match"]
    match manager.args[:1], patterns:
        case [ast.Tuple([exception, *_]) | exception], []:
            collector.add_raising(line, call, Raises(last_name(exception)))
        case [ast.Tuple([exception, *_]) | exception], [ast.Constant(str(pattern))]:
            collector.add_raising(line, call, Raises(last_name(exception), pattern=pattern))
        case [exception], [ast.Call(ast.Attribute(attr="escape"), [ast.Constant(str(text))])]:
            collector.add_raising(line, call, Raises(last_name(exception), pattern=re.escape(text)))
        case _:
            collector.unusable(line, "the exception that it expects is not written out")


@lru_cache(maxsize=8)
def _fixtures(module: Module) -> dict[str, ast.expr]:
    return dict(_objects(module.tree))


def _objects(tree: ast.Module) -> Iterator[tuple[str, ast.expr]]:
    """What pytest fixtures return, and what `setUp` puts on `self`."""
    for node in tree.body:
        match node:
            case ast.FunctionDef(
                name, body=[*_, ast.Return(ast.expr() as value)], decorator_list=[decorator]
            ):
                if "fixture" in ast.unparse(decorator):
                    yield name, value
            case ast.ClassDef(body=members):
                for member in members:
                    if isinstance(member, ast.FunctionDef) and member.name in ("setUp", "setup_method"):
                        for statement in member.body:
                            if isinstance(statement, ast.Assign):
                                yield ast.unparse(statement.targets[0]), statement.value


def _parametrized(decorator: ast.expr, names: Variables) -> list[tuple[int, Variables]] | None:
    match decorator:
        case ast.Call(ast.Attribute(attr="parametrize") | ast.Name("parametrize"), args, options):
            given = dict(zip(("argnames", "argvalues"), args)) | {
                option.arg: option.value for option in options
            }
            match given.get("argnames"), given.get("argvalues"):
                case ast.Constant(str(listed)), ast.expr() as rows:
                    columns = listed.replace(",", " ").split()
                    whole = len(columns) == 1
                case ast.List(items) | ast.Tuple(items), ast.expr() as rows:
                    columns, whole = [str(getattr(item, "value", "")) for item in items], False
                case _:
                    return None
            targets: list[ast.expr] = [ast.Name(column) for column in columns]
            return _rows(targets[0] if whole else ast.Tuple(targets), substituted(rows, names))
    return None


def _rows(target: ast.expr, table: ast.expr) -> list[tuple[int, Variables]] | None:
    """For each row of a written table, its line and what it gives to the variables of `target`."""
    rows: list[tuple[int, ast.expr]]
    match table:
        case ast.List(items) | ast.Tuple(items):
            rows = [(item.lineno - 1, item) for item in items]
        case ast.Call(ast.Attribute(ast.Dict(keys, values), "items")):
            rows = [(key.lineno - 1, ast.Tuple([key, value])) for key, value in zip(keys, values) if key]
        case ast.Call(ast.Name("zip"), parts) if all(
            columns := [getattr(part, "elts", ()) for part in parts]
        ):
            rows = [(cells[0].lineno - 1, ast.Tuple(list(cells))) for cells in zip(*columns)]
        case _:
            return None
    bindings: list[tuple[int, Variables]] = []
    for line, row in rows[:_MAX_ROWS]:
        match row:
            case ast.Call(ast.Attribute(attr="param") | ast.Name("param"), args, options):
                marks = " ".join(ast.unparse(option) for option in options if option.arg == "marks")
                # Left unbound, a row that is expected to fail is named as unusable rather than believed.
                row = ast.Tuple(args) if isinstance(target, ast.Tuple) or not args else args[0]
                if "xfail" in marks or "skip" in marks:
                    bindings.append((line, {}))
                    continue
        bindings.append((line, _bind(target, row) or {}))
    return bindings


def _bind(target: ast.expr, value: ast.expr) -> dict[str, ast.expr] | None:
    match target, value:
        case ast.Name(name), _:
            return {name: value}
        case ast.Tuple(targets), ast.Tuple(values) | ast.List(values) if len(targets) == len(values):
            return {
                name: part for pair in zip(targets, values) for name, part in (_bind(*pair) or {}).items()
            }
    return None


def _forget(target: ast.expr, names: dict[str, ast.expr]) -> None:
    for node in ast.walk(target):
        if isinstance(node, ast.Name):
            names.pop(node.id, None)
