"""Rewrites toward the way people write Python: f-strings, comprehensions, no needless steps."""

import ast
import re
import string

from branchline.pyast.bindings import names_in, rename
from branchline.pyast.folding import folded
from branchline.pyast.resolution import fresh
from branchline.pyast.scopes import Comprehension

_CONSUMERS = {"sum", "min", "max", "any", "all", "sorted", "tuple", "set", "math.prod", "collections.Counter"}
_EFFECTS = re.compile(r"\b(?:pop\w*|append|add|remove|next|input|read\w*|heap\w+|setdefault|yield)\b|:=")
_OPPOSITE: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
}
_MIRRORED: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.Lt: ast.Gt,
    ast.LtE: ast.GtE,
    ast.Gt: ast.Lt,
    ast.GtE: ast.LtE,
    ast.Eq: ast.Eq,
    ast.NotEq: ast.NotEq,
}


def load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def call(name: str, *args: ast.expr) -> ast.Call:
    return ast.Call(load(name), list(args), [])


def assign(name: str, value: ast.expr) -> ast.Assign:
    return ast.Assign([ast.Name(name, ast.Store())], value, lineno=0)


def has_effects(node: ast.expr) -> bool:
    return bool(_EFFECTS.search(ast.unparse(node)))


def simplified(statements: list[ast.stmt]) -> list[ast.stmt]:
    """The statements must come from `resolved`. They are changed in place."""
    module = ast.Module(statements, [])
    _Simplifier(module).visit(module)
    return module.body


class _Simplifier(ast.NodeTransformer):
    def __init__(self, program: ast.AST) -> None:
        self._program = program

    def visit(self, node: ast.AST) -> ast.AST:
        self.generic_visit(node)
        for field in ("body", "orelse"):
            if isinstance(block := getattr(node, field, None), list):
                while self._tidy(block):
                    pass
        if isinstance(node, ast.expr):
            better = folded(node) or _as_f_string(node) or _as_comprehension(node) or _plainer(node)
            return self.visit(better) if better else node
        return node

    def _tidy(self, block: list[ast.stmt]) -> bool:
        """Make one improvement to a list of statements, if there is one."""
        for index in range(len(block)):
            for width in (1, 2):
                better = self._rewritten(block[index : index + width])
                if better or (better == [] and len(block) > width):
                    block[index : index + width] = better
                    return True
        return False

    def _rewritten(self, statements: list[ast.stmt]) -> list[ast.stmt] | None:
        match statements:
            case [ast.Return() as last, _]:
                return [last]
            case [ast.Assign([ast.Name(name)], value)] if self._is_unused(name) and not has_effects(value):
                return []
            case [ast.If(test, [ast.Raise() | ast.Return()], []) as guard, ast.Return(ast.IfExp() as choice)]:
                if ast.dump(test) == ast.dump(ast.UnaryOp(ast.Not(), choice.test)):
                    return [guard, ast.Return(choice.body)]
            case [ast.If(test, [*_, ast.Return()] as body, [_, *_] as otherwise)]:
                return [ast.If(test, body, []), *otherwise]
            case [ast.If(test, [ast.Return(ast.Constant(bool(a)))], []), ast.Return(ast.Constant(bool(b)))]:
                return [ast.Return(self._expression(ast.IfExp(test, ast.Constant(a), ast.Constant(b))))]
            case [ast.Assign([ast.Name(name)], value), ast.Return(ast.Name(returned))] if name == returned:
                return [ast.Return(value)]
            case [ast.Assign([ast.Name(name)], ast.Name(same)), ast.Return(ast.expr() as value) as last]:
                is_last_use = names_in(self._program).count(name) == names_in(*statements).count(name)
                if is_last_use and not has_effects(value):
                    rename(last, {name: same})
                    return [last]
            case [ast.Assign([ast.Name(name)], ast.BinOp(ast.Name(left), op, right))] if name == left:
                if not isinstance(right, ast.List | ast.ListComp):  # `+=` would change a list in place
                    return [ast.AugAssign(ast.Name(name, ast.Store()), op, right)]
            case [ast.Assign([ast.Name(name)], start), ast.For(orelse=[]) as loop]:
                if gathered := self._gathered(name, start, loop):
                    return [assign(name, gathered)]
        return None

    def _expression(self, node: ast.expr) -> ast.expr:
        better = self.visit(node)
        assert isinstance(better, ast.expr)
        return better

    def _is_unused(self, name: str) -> bool:
        return names_in(self._program).count(name) == 1

    def _gathered(self, name: str, start: ast.expr, loop: ast.For) -> ast.expr | None:
        """The comprehension for a loop that does nothing but add to `name`."""
        clauses: list[ast.comprehension] = []
        step: ast.stmt = loop
        while isinstance(step, ast.For | ast.If) and len(step.body) == 1 and not step.orelse:
            if isinstance(step, ast.For):
                clauses.append(ast.comprehension(step.target, step.iter, [], 0))
            else:
                clauses[-1].ifs.append(step.test)
            step = step.body[0]
        inside, everywhere = names_in(loop), names_in(self._program)
        targets = names_in(*(clause.target for clause in clauses))
        if inside.count(name) != 1 or any(inside.count(each) != everywhere.count(each) for each in targets):
            return None
        match start, step:
            case ast.List([]), ast.Expr(ast.Call(ast.Attribute(ast.Name(added), "append"), [item])) if (
                added == name
            ):
                return ast.ListComp(item, clauses)
            case ast.Constant(0), ast.AugAssign(ast.Name(added), ast.Add(), item) if added == name:
                return call("sum", ast.GeneratorExp(item, clauses))
            case ast.Constant(""), ast.AugAssign(ast.Name(added), ast.Add(), item) if added == name:
                return ast.Call(
                    ast.Attribute(start, "join", ast.Load()), [ast.GeneratorExp(item, clauses)], []
                )
        return None


def _as_f_string(node: ast.expr) -> ast.expr | None:
    pieces: list[ast.expr] = []
    match node:
        case ast.BinOp(op=ast.Add()):
            operands = operands_of(node)
            if not any(map(is_text, operands)):
                return None
            for operand in operands:
                match operand:
                    case ast.JoinedStr(values):
                        pieces += values
                    case ast.Constant(str()):
                        pieces.append(operand)
                    case _:
                        pieces.append(_field(operand))
        case ast.JoinedStr(values):
            for at, piece in enumerate(values):
                match piece:
                    case ast.FormattedValue(ast.JoinedStr(inner), -1, None):
                        return ast.JoinedStr([*values[:at], *inner, *values[at + 1 :]])
        case ast.Call(ast.Name("format"), [value, ast.Constant(str(spec))], []):
            pieces = [_field(value, spec)]
        case ast.Call(ast.Attribute(ast.Constant(str(template)), "format"), args, []):
            unused = iter(args)
            for text, name, field_spec, conversion in string.Formatter().parse(template):
                pieces.append(ast.Constant(text))
                if name is not None:
                    given = (
                        args[int(name)] if name.isdigit() and int(name) < len(args) else next(unused, None)
                    )
                    if (
                        given is None
                        or conversion
                        or "{" in (field_spec or "")
                        or not (name.isdigit() or not name)
                    ):
                        return None
                    pieces.append(_field(given, field_spec or ""))
    fields = [piece.value for piece in pieces if isinstance(piece, ast.FormattedValue)]
    return ast.JoinedStr(pieces) if fields and all(map(fits_in_f_string, fields)) else None


def fits_in_f_string(node: ast.expr) -> bool:
    """Whether it reads well between braces, and is valid there before Python 3.12."""
    for part in ast.walk(node):
        if isinstance(
            part, Comprehension | ast.Lambda | ast.IfExp | ast.JoinedStr | ast.Dict | ast.Set | ast.Starred
        ):
            return False
        if isinstance(part, ast.Constant) and set(repr(part.value)[1:-1]) & set("\\\"'"):
            return False
    return True


def operands_of(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return operands_of(node.left) + operands_of(node.right)
    return [node]


def is_text(node: ast.expr) -> bool:
    match node:
        case ast.Constant(str()) | ast.JoinedStr() | ast.Call(ast.Name("str")):
            return True
    return False


def _field(value: ast.expr, spec: str = "") -> ast.FormattedValue:
    match value:
        case ast.Call(ast.Name("str"), [inner], []) if not spec:
            value = inner
    return ast.FormattedValue(value, -1, ast.JoinedStr([ast.Constant(spec)]) if spec else None)


def _as_comprehension(node: ast.expr) -> ast.expr | None:
    match node:
        case ast.Call(ast.Name("map" | "filter" as kind), [ast.Lambda(args, body), items], []) if (
            len(args.args) == 1
        ):
            name = args.args[0].arg
            clause = ast.comprehension(
                ast.Name(name, ast.Store()), items, [body] if kind == "filter" else [], 0
            )
            return ast.GeneratorExp(body if kind == "map" else load(name), [clause])
        case ast.Call(ast.Name("list"), [ast.Call(ast.Name("map"), [ast.Name(function), items], [])], []):
            name = fresh()
            return ast.ListComp(
                call(function, load(name)), [ast.comprehension(ast.Name(name, ast.Store()), items, [], 0)]
            )
        case ast.Call(
            ast.Name("list" | "set" as kind), [ast.GeneratorExp(item, clauses) | ast.ListComp(item, clauses)]
        ):
            return (ast.ListComp if kind == "list" else ast.SetComp)(item, clauses)
        case ast.Call(ast.Name(name) | ast.Attribute(attr="join" as name), [first, *rest], options):
            if name in _CONSUMERS or name == "join":
                match first:
                    case ast.ListComp(item, clauses) if not (rest or options):
                        return ast.Call(node.func, [ast.GeneratorExp(item, clauses)], [])
                    case ast.Call(ast.Name("list"), [inner], []) if not rest:
                        return ast.Call(node.func, [inner], options)
    return _without_copies(node)


def _without_copies(node: ast.expr) -> ast.expr | None:
    """A comprehension that goes straight over its items, not over a list or a filtered list of them."""
    if isinstance(node, Comprehension):
        clause = node.generators[0]
        match clause.target, clause.iter:
            case _, ast.Call(ast.Name("list"), [items], []):
                clause.iter = items
                return node
            case ast.Name(name), ast.ListComp(ast.Name(item), [inner]) | ast.GeneratorExp(
                ast.Name(item), [inner]
            ):
                if item in names_in(inner.target):
                    node.generators[0] = ast.comprehension(
                        inner.target, inner.iter, inner.ifs + clause.ifs, 0
                    )
                    rename(node, {name: item})
                    return node
    return None


def _plainer(node: ast.expr) -> ast.expr | None:
    match node:
        case ast.IfExp(test, ast.Constant(True), ast.Constant(False)):
            return test if _is_condition(test) else call("bool", test)
        case ast.IfExp(test, ast.Constant(False), ast.Constant(True)):
            return ast.UnaryOp(ast.Not(), test)
        case ast.UnaryOp(ast.Not(), ast.Compare(left, [op], right)) if type(op) in _OPPOSITE:
            return ast.Compare(left, [_OPPOSITE[type(op)]()], right)
        case ast.Compare(left, [op], [right]) if (
            type(op) in _MIRRORED and not names_in(left) and names_in(right)
        ):
            return ast.Compare(right, [_MIRRORED[type(op)]()], [left])
        case ast.BinOp(left, ast.Add() | ast.Sub() as op, ast.UnaryOp(ast.USub(), right)):
            return ast.BinOp(left, ast.Sub() if isinstance(op, ast.Add) else ast.Add(), right)
        case ast.Call(ast.Name("dict"), [ast.ListComp(ast.Tuple([key, value]), clauses)], []):
            return ast.DictComp(key, value, clauses)
        case ast.Slice(ast.Constant(0), upper, None):
            return ast.Slice(None, upper, None)
        case ast.Call(ast.Name("range"), [ast.Constant(0), stop]):
            return call("range", stop)
        case ast.Call(
            ast.Name("list"), [ast.Call(ast.Name("sorted" | "list") | ast.Attribute(attr="split")) as inner]
        ):
            return inner
    return None


def _is_condition(node: ast.expr) -> bool:
    match node:
        case ast.BoolOp(values=values):
            return all(map(_is_condition, values))
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name in ("all", "any", "bool", "startswith", "endswith") or name.startswith("is")
    return isinstance(node, ast.Compare) or (isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not))
