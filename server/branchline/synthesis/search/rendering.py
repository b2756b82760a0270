"""A term as statements: loops come first, a repeated part gets a name, and an outer `if` returns early."""

import ast
import copy
import re
from itertools import count
from typing import Any

from branchline.pyast.bindings import names_in
from branchline.pyast.simplification import load
from branchline.pyast.subexpressions import replaced, without_repeats
from branchline.synthesis.search.terms import IF, Term

_HOLE = re.compile(r"\$(\d+|[xyr])")
_SHORT = 50  # characters of a conditional expression that still reads well on one line


def expression(term: Term) -> str:
    return _render(term, [])[0]


def statements(term: Term) -> list[str]:
    """The lines of a function body that returns the term's value."""
    while term.template == "$0":
        term = term.children[0]
    lines: list[str] = []
    value = _tidy(_render(term, lines)[0])
    if term.template == IF and (lines or len(ast.unparse(value)) > _SHORT):
        test, then, otherwise = term.children
        lines = []
        condition = ast.unparse(_tidy(_render(test, lines)[0]))
        return [
            *lines,
            f"if {condition}:",
            *(f"    {line}" for line in statements(then)),
            *statements(otherwise),
        ]
    steps, value = without_repeats(value, map("part{}".format, count()).__next__)
    return [*lines, *map(ast.unparse, steps), f"return {ast.unparse(value)}"]


def _render(term: Term, lines: list[str]) -> tuple[str, int]:
    """The source and the height. Variables are named by height, so that an inner loop never hides one."""
    parts = [_render(child, lines) for child in term.children]
    height = 1 + max((part[1] for part in parts), default=0)
    holes = {str(place): f"({part[0]})" for place, part in enumerate(parts)}
    holes |= {"x": f"x{height}", "y": f"y{height}", "r": f"result{len(lines)}"}
    source = _HOLE.sub(lambda hole: holes[hole[1]], term.template)
    if "\n" not in term.template:
        return source, height
    lines += ast.unparse(ast.parse(source)).splitlines()
    return holes["r"], height


def _tidy(source: str) -> ast.expr:
    tidied: ast.expr = _Tidy().visit(ast.parse(source, mode="eval").body)
    return tidied


_OPPOSITE = {ast.Lt: ast.GtE, ast.LtE: ast.Gt, ast.Gt: ast.LtE, ast.GtE: ast.Lt}


class _Tidy(ast.NodeTransformer):
    """Undoes the marks that building from small parts leaves."""

    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        match node:
            case ast.UnaryOp(ast.Not(), ast.Compare(left, [op], right)) if type(op) in _OPPOSITE:
                return ast.Compare(left, [_OPPOSITE[type(op)]()], right)
            case ast.UnaryOp(ast.Not(), ast.UnaryOp(ast.Not(), inner)):
                return ast.Call(ast.Name("bool", ast.Load()), [inner], [])
            case ast.IfExp(ast.UnaryOp(ast.Not(), test), then, otherwise):
                return ast.IfExp(test, otherwise, then)
            case ast.Call(ast.Name("dict"), [ast.ListComp(ast.Tuple([key, value]), clauses)]):
                return ast.DictComp(key, value, clauses)
            case ast.Call(ast.Name("len"), [ast.ListComp(_, [ast.comprehension(ifs=[_, *_])] as clauses)]):
                return ast.Call(ast.Name("sum", ast.Load()), [ast.GeneratorExp(ast.Constant(1), clauses)], [])
            case ast.Call(
                ast.Name("next"), [ast.Call(ast.Name("iter"), [ast.ListComp(item, clauses)]), default]
            ):
                return ast.Call(node.func, [ast.GeneratorExp(item, clauses), default], [])
            case ast.Call(ast.Attribute(new, "join"), [ast.Call(ast.Attribute(text, "split"), [old])]):
                return ast.Call(ast.Attribute(text, "replace", ast.Load()), [old, new], [])
            case ast.BinOp(
                ast.BinOp(left, ast.Add(), ast.Constant(str(one))), ast.Add(), ast.Constant(str(other))
            ):
                return ast.BinOp(left, ast.Add(), ast.Constant(one + other))
            case ast.Call(ast.Attribute(ast.Constant(str(text)), "lower"), []):
                return ast.Constant(text.lower())
            case ast.ListComp(body, [clause]):
                return _fused(body, clause) or _unpacked(node, clause) or node
        return node


def _fused(body: ast.expr, clause: ast.comprehension) -> ast.expr | None:
    """One comprehension for a map of a map."""
    match clause:
        case ast.comprehension(ast.Name(name), ast.ListComp(inner, clauses), []):
            used = names_in(body)
            if used.count(name) == 1 and set(used).isdisjoint(names_in(clauses[0].target)):
                return ast.ListComp(replaced(body, load(name), inner), clauses)
    return None


def _unpacked(node: ast.ListComp, clause: ast.comprehension) -> ast.expr | None:
    """Two names for the pairs of a `zip` or of a dictionary's items."""
    pairs = re.fullmatch(r"list\((zip\([^*].*|.*\.items\(\))\)", ast.unparse(clause.iter))
    if not pairs or not isinstance(clause.target, ast.Name):
        return None
    name, changed = clause.target.id, copy.deepcopy(node)
    for index, field in (("0", "a"), ("1", "b"), ("-1", "b")):
        replaced(changed, ast.parse(f"{name}[{index}]", mode="eval").body, load(name + field))
    if names_in(changed).count(name) > 1:
        return None
    changed.generators[0].target = ast.Tuple(
        [ast.Name(name + field, ast.Store()) for field in "ab"], ast.Store()
    )
    return changed
