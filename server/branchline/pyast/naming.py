"""Names for a candidate's variables, from what each holds and the part that it plays."""

import ast
import builtins
import itertools
import keyword
import re
from collections.abc import Iterable

from branchline.pyast import meanings
from branchline.pyast.bindings import rename
from branchline.pyast.meanings import UNKNOWN, Meaning
from branchline.pyast.resolution import is_variable
from branchline.pyast.scopes import Comprehension

_RESERVED = {*keyword.kwlist, *dir(builtins)}


def choose(wanted: Iterable[str], taken: set[str]) -> str:
    """The first name that is free, which becomes taken."""
    wanted = [name for name in wanted if name.isidentifier()] or ["value"]
    numbered = (f"{wanted[0]}{number}" for number in itertools.count(2))
    options = itertools.chain(wanted, [f"other_{wanted[0]}"], numbered)
    name = next(name for name in options if name not in taken and name not in _RESERVED)
    taken.add(name)
    return name


def name_variables(
    statements: list[ast.stmt], parameters: dict[str, Meaning], taken: set[str], keep: bool = False
) -> None:
    """Rename in place. `parameters` are named already; with `keep`, a variable's old name comes first."""
    program = ast.Module(statements, [])
    namer = _Namer(program, parameters, keep)
    namer.function(statements, taken | {meaning.names[0] for meaning in parameters.values()})
    rename(program, namer.chosen)


class _Namer:
    def __init__(self, program: ast.Module, parameters: dict[str, Meaning], keep: bool) -> None:
        self.chosen = {variable: meaning.names[0] for variable, meaning in parameters.items()}
        self._known = dict(parameters)
        self._keep = keep
        self._nodes = list(ast.walk(program))
        self._read = {
            node.id for node in self._nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
        }
        self._read |= {ast.unparse(node.target) for node in self._nodes if isinstance(node, ast.AugAssign)}
        self._helpers: list[ast.FunctionDef] = []

    def function(self, statements: list[ast.stmt], taken: set[str]) -> None:
        for statement in statements:
            self._visit(statement, taken)
        # Helpers come last: by then the variables that they share, and what they are called with, are known.
        helpers, self._helpers = self._helpers, []
        for helper in helpers:
            calls = [
                node
                for node in self._nodes
                if isinstance(node, ast.Call) and ast.unparse(node.func) == helper.name
            ]
            given = [self._meaning(arg) for arg in calls[0].args] if calls else []
            inner = set(taken)
            self._parameters(helper.args, given, inner)
            self.function(helper.body, inner)

    def _visit(self, node: ast.AST, taken: set[str]) -> None:
        match node:
            case ast.FunctionDef(name) | ast.ClassDef(name):
                self._name(
                    name,
                    Meaning(("helper", "step") if isinstance(node, ast.FunctionDef) else ("Node",)),
                    taken,
                )
                self._helpers += [each for each in [node, *node.body] if isinstance(each, ast.FunctionDef)][
                    : 1 if isinstance(node, ast.FunctionDef) else None
                ]
            case ast.Assign(targets, value):
                self._visit(value, taken)
                for target in targets:
                    self._bind(target, self._meaning(value), taken, value)
            case ast.For(target, items, body, otherwise):
                self._visit(items, taken)
                self._bind(target, self._meaning(items).each, taken)
                for statement in body + otherwise:
                    self._visit(statement, taken)
            case ast.NamedExpr(target, value):
                self._visit(value, taken)
                self._bind(target, self._meaning(value), taken)
            case ast.ExceptHandler(name=str(name), body=body):
                self._name(name, Meaning(("error",)), taken)
                for statement in body:
                    self._visit(statement, taken)
            case ast.Call(function, args, options):
                self._visit_call(function, [*args, *(option.value for option in options)], taken)
            case ast.Lambda():
                self._visit_call(node, [node], taken)
            case ast.Name(name, ast.Store()):
                self._name(name, UNKNOWN, taken)
            case _ if isinstance(node, Comprehension):
                self._visit(node.generators[0].iter, taken)
                inner = set(taken)
                for clause in node.generators:
                    self._bind(clause.target, self._meaning(clause.iter).each, inner)
                for child in ast.iter_child_nodes(node):
                    self._visit(child, inner)
            case _:
                for child in ast.iter_child_nodes(node):
                    self._visit(child, taken)

    def _visit_call(self, function: ast.expr, args: list[ast.expr], taken: set[str]) -> None:
        """A lambda among the arguments is taken to be given the items of the first that is not one."""
        plain = [arg for arg in args if not isinstance(arg, ast.Lambda)]
        for arg in plain if function in args else [function, *plain]:
            self._visit(arg, taken)
        source = plain[0] if plain else getattr(function, "value", None)
        item = self._meaning(source).each if source else UNKNOWN
        for arg in args:
            if isinstance(arg, ast.Lambda):
                inner = set(taken)
                folds = len(arg.args.args) == 2
                self._parameters(arg.args, [item.called("so_far"), item] if folds else [item], inner)
                self._visit(arg.body, inner)

    def _parameters(self, args: ast.arguments, given: list[Meaning], taken: set[str]) -> None:
        listed = [node for node in ast.walk(args) if isinstance(node, ast.arg)]
        for arg, meaning in zip(listed, itertools.chain(given, itertools.repeat(UNKNOWN))):
            self._name(arg.arg, meaning.called(*meaning.names, "current", "part"), taken)

    def _bind(
        self, target: ast.expr, meaning: Meaning, taken: set[str], value: ast.expr | None = None
    ) -> None:
        match target:
            case ast.Name(variable) if variable not in self._read:
                self.chosen.setdefault(variable, "_")
            case ast.Name(variable) if variable not in self.chosen:
                roles = self._roles(variable, value) if value else ()
                self._name(variable, meaning.called(*roles, *meaning.names), taken)
            case ast.Tuple(targets) | ast.List(targets):
                values = value.elts if isinstance(value, ast.Tuple) else []
                orders = [meaning.each.called(order) for order in ("first", "second", "third")]
                parts = itertools.chain(meaning.parts or orders, itertools.repeat(meaning.each))
                for each, part, given in zip(targets, parts, itertools.chain(values, itertools.repeat(None))):
                    self._bind(each, part, taken, given)
            case ast.Starred(inner):
                self._bind(inner, meanings.many(meaning).called("rest"), taken)
            case _:
                self._visit(target, taken)

    def _roles(self, variable: str, start: ast.expr) -> tuple[str, ...]:
        """Names from what later statements do with a variable."""
        own = re.escape(variable)
        lines = ast.unparse(self._nodes[0])
        is_empty = ast.unparse(start) in (
            "[]",
            "''",
            "{}",
            "set()",
            "dict()",
            "list()",
            "collections.deque()",
        )
        is_flag = isinstance(start, ast.Constant) and isinstance(start.value, bool)
        patterns = [
            (rf"{own} = max\(.*{own}\b(?! [-+])", ("best", "largest")),
            (rf"{own} = min\(.*{own}\b(?! [-+])", ("smallest", "lowest")),
            (rf"{own} = {own} \+ 1 if .* else 0", ("streak", "run")),
            (rf"{own} = max\({own} \+|{own} = max\(.*, {own} \+", ("running",)),
            (rf"if (.* > {own}|{own} < .*):\s+{own} = ", ("best", "largest")),
            (rf"if (.* < {own}|{own} > .*):\s+{own} = ", ("smallest", "lowest")),
            (rf"{own}, (\w+#\d+) = \(?\1,", ("current",)),
            (rf"(\w+#\d+), {own} = \(?{own},", ("following",)),
            (rf"{own}\[.*\] (\+= 1|= {own}\.get\(.*\+ 1)", ("counts",)),
            (rf"{own}\.setdefault\(|{own}\[.*\]\.append", ("groups",)),
            (rf"{own}\.popleft\(|{own}\.pop\(0\)", ("queue",)),
            (rf"{own}\.pop\(\)", ("stack",)),
            (rf"return ('.*'\.join\()?{own}\)?$" if is_empty else "(?!)", ("result",)),
            (rf"in {own}\b(.|\n)*{own}\.(add|append)\(", ("seen",)),
            (rf"\[{own}\b(.|\n)*{own} [-+]= 1$", ("i", "j", "k")),
            (rf"{own} \+= 1$", ("count", "steps")),
            (
                rf"{own} [-+]= " if isinstance(getattr(start, "value", ""), int) else "(?!)",
                ("total", "running"),
            ),
            (rf"{own} \*= ", ("product",)),
            (rf"{own} = " if is_flag else "(?!)", ("found", "done")),
            (rf"return {own}$", ("result",)),
            (rf"{own}\.append\(", ("collected", "gathered")),
            (rf"{own} = .*{own}\b", ("running", "current")),
            (rf"{own}\[.*\] = " if isinstance(start, ast.BinOp | ast.ListComp) else "(?!)", ("table",)),
        ]
        return next((names for pattern, names in patterns if re.search(pattern, lines, re.MULTILINE)), ())

    def _name(self, variable: str, meaning: Meaning, taken: set[str]) -> None:
        if variable not in self.chosen and is_variable(variable):
            old = variable.partition("#")[0]
            self.chosen[variable] = choose([old] * (self._keep and old != "var") + list(meaning.names), taken)
            self._known[variable] = meaning

    def _meaning(self, node: ast.expr) -> Meaning:
        return meanings.of_expression(node, self._known)
