"""Programs that differ from another by small edits: `[-1]` for `[1]`, `<=` for `<`, a call dropped.

Synthesis tries each *subtle* edit on its answer: one that still fits the examples shows what they leave open.
It also tries each *reduction*, which leaves a part out: if that changes nothing, the part was padding.
Training draws edits of any kind, to turn one published solution into many problems.
"""

import ast
import copy
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from random import Random
from typing import Any, NamedTuple

from branchline.pyast.bindings import names_in

_SUBTLE_NAMES = (
    "min max sum len, any all, int round, floor ceil, find rfind, strip lstrip rstrip, title capitalize, "
    "partition rpartition, isalpha isalnum islower"
)
_OTHER_NAMES = (
    "upper lower title, startswith endswith, isdigit isalpha isupper islower, ljust rjust center, "
    "keys values, bin hex oct, bisect_left bisect_right, nlargest nsmallest, index count, "
    "union intersection difference"
)
_SUBTLE_OPERATORS = "Lt LtE NotEq, LtE Lt NotEq, Gt GtE NotEq, GtE Gt NotEq, Eq LtE GtE"
_OTHER_OPERATORS = (
    "Add Sub Mult, Sub Add Mult, Mult Add FloorDiv, FloorDiv Mod Mult Div, Div FloorDiv Mult, Mod FloorDiv, "
    "Pow Mult, BitAnd BitOr BitXor, BitOr BitAnd BitXor, BitXor BitAnd BitOr, LShift RShift, RShift LShift, "
    "Lt Gt GtE, LtE Gt GtE, Gt Lt LtE, GtE Lt LtE, Eq NotEq Gt, NotEq Eq Lt, In NotIn, NotIn In, "
    "And Or, Or And"
)
# What a further step might do with a result of each type.
_SEQUELS: dict[type | None, str] = {
    list: "len(_); sum(_); max(_); min(_); sorted(_); _[::-1]; _[0]; _[-1]; tuple(_)",
    tuple: "list(_); _[0]; _[-1]; sum(_)",
    str: "len(_); _.upper(); _.lower(); _[::-1]; _.split(); _.title()",
    int: "_ + 1; _ - 1; _ * 2; _ // 2; _ % 2 == 0; _ > 0; str(_); abs(_)",
    float: "round(_, 2); int(_); round(_)",
    bool: "not _; 'Yes' if _ else 'No'; int(_)",
    dict: "len(_); sorted(_); list(_.values())",
}
_VALUES = (
    ast.Name | ast.Call | ast.Subscript | ast.Attribute | ast.BinOp | ast.Compare | ast.IfExp | ast.ListComp
)
_LONGEST = 600  # characters of a program whose variants are worth trying


class _Slot(NamedTuple):
    """A position in a tree, and what could stand there instead."""

    parent: ast.AST
    field: str
    position: int | None  # in a field that holds a list
    options: list[ast.AST]

    def swap(self, node: ast.AST) -> ast.AST:
        """Put a node here, and return the one that it replaces."""
        holder, key = (vars(self.parent), self.field)
        if self.position is not None:
            holder, key = holder[key], self.position  # type: ignore[assignment]
        old: ast.AST = holder[key]
        holder[key] = node
        return old


def variants(source: str, most: int = 96) -> list[str]:
    """The programs that are one subtle edit away."""
    if len(source) > _LONGEST:
        return []
    tree = ast.parse(source)
    edits = ((slot, option) for slot in _slots(tree, _subtle_edits) for option in slot.options)
    return [_edited(tree, [edit]) for edit in islice(edits, most)]


def reductions(source: str, most: int = 96) -> list[str]:
    """The programs that lack one part of this one, shortest first."""
    if len(source) > _LONGEST:
        return []
    tree = ast.parse(source)
    edits = ((slot, option) for slot in _slots(tree, _parts) for option in slot.options)
    return sorted(dict.fromkeys(_edited(tree, [edit]) for edit in islice(edits, most)), key=len)


class Mutator:
    """Draws mutants of one program. Given the type of its result, it may also add a step to that."""

    def __init__(self, source: str, result_type: type | None = None) -> None:
        self._tree = ast.parse(source)
        self._slots = list(_slots(self._tree, _subtle_edits, _other_edits))
        returns = [node for node in ast.walk(self._tree) if isinstance(node, ast.Return)]
        if len(returns) == 1 and returns[0].value and result_type in _SEQUELS:
            result = f"({ast.unparse(returns[0].value)})"
            sequels = [_parsed(step.replace("_", result)) for step in _SEQUELS[result_type].split("; ")]
            self._slots += [_Slot(returns[0], "value", None, [*sequels])] * 2

    def mutant(self, rng: Random) -> str:
        slots = rng.sample(self._slots, min(len(self._slots), rng.choice((1, 1, 2, 2, 3))))
        return _edited(self._tree, [(slot, rng.choice(slot.options)) for slot in slots])


def _edited(tree: ast.AST, edits: Sequence[tuple[_Slot, ast.AST]]) -> str:
    """The source with these edits. The tree is left as it was."""
    originals = [(slot, slot.swap(node)) for slot, node in edits]
    source = ast.unparse(tree).replace("\n\n", "\n") + "\n"
    for slot, node in reversed(originals):
        slot.swap(node)
    return source


def _slots(tree: ast.AST, *editors: Callable[[ast.AST], Iterator[ast.AST]]) -> Iterator[_Slot]:
    for parent in ast.walk(tree):
        for field, value in ast.iter_fields(parent) if not isinstance(parent, ast.JoinedStr) else ():
            for position, node in enumerate(value) if isinstance(value, list) else [(None, value)]:
                is_read = isinstance(node, ast.AST) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
                if is_read and (options := [option for editor in editors for option in editor(node)]):
                    yield _Slot(parent, field, position, options)


def _parts(node: ast.AST) -> Iterator[ast.AST]:
    """What may be left of a node: an expression inside it, or the node with one clause or statement less."""
    if isinstance(node, ast.expr) and not isinstance(node, ast.Slice | ast.Lambda | ast.Starred):
        called = [part.func for part in ast.walk(node) if isinstance(part, ast.Call)]
        for part in islice(ast.walk(node), 1, None):
            if isinstance(part, _VALUES) and part not in called and names_in(part):
                yield part
    for field in ("ifs", "body", "orelse"):
        block = getattr(node, field, [])
        for at, each in enumerate(block) if isinstance(block, list) else ():
            inside = each.body if isinstance(each, ast.If | ast.Try) else []
            for kept in ([], inside) if inside else ([],):
                if (rest := [*block[:at], *kept, *block[at + 1 :]]) or field != "body":
                    smaller = copy.copy(node)
                    setattr(smaller, field, rest)
                    yield smaller


def _subtle_edits(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Subscript(whole, ast.Constant(int()) | ast.UnaryOp(ast.USub(), ast.Constant())):
            yield from (each for each in _ways_to_pick(whole) if ast.unparse(each) != ast.unparse(node))
        case ast.Call(ast.Name("min" | "max"), [whole]):
            yield from _ways_to_pick(whole)
        case ast.Call(ast.Name("sorted"), [inner]) | ast.Subscript(
            inner, ast.Slice(None, None, ast.UnaryOp())
        ):
            yield inner
            yield ast.Subscript(inner, ast.Slice(step=ast.Constant(-1)))
            yield ast.Call(ast.Name("sorted"), [inner], [])
        case ast.Call(ast.Attribute(inner), _) | ast.Call(ast.Name(), [inner]) | ast.Subscript(inner):
            yield inner
        case ast.ListComp(item, [clause]) | ast.GeneratorExp(item, [clause]):
            if clause.ifs:
                yield type(node)(item, [ast.comprehension(clause.target, clause.iter, [], 0)])
            if ast.unparse(item) == ast.unparse(clause.target):
                yield clause.iter
        case ast.Constant(value) if type(value) is int:
            yield from (ast.Constant(other) for other in (value - 1, value + 1) if other >= 0)
        case ast.BinOp(left, _, right) | ast.BoolOp(_, [left, right]) | ast.IfExp(_, left, right):
            yield from (left, right)
    yield from _siblings(node, _SUBTLE_NAMES, _SUBTLE_OPERATORS)


def _other_edits(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Constant(value):
            yield from map(ast.Constant, _other_constants(value))
        case ast.UnaryOp(ast.Not(), operand):
            yield operand
        case ast.Call(ast.Name("sorted") as function, [items], []):
            yield ast.Call(function, [items], [ast.keyword("reverse", ast.Constant(True))])
    yield from _siblings(node, _OTHER_NAMES, _OTHER_OPERATORS)


def _siblings(node: ast.AST, names: str, operators: str) -> Iterator[ast.AST]:
    """The other names of the node's family, or the operators that are listed after its own."""
    match node:
        case ast.Name(name) | ast.Attribute(attr=name):
            for family in map(str.split, names.split(", ")):
                for other in family if name in family else ():
                    if other != name:
                        renamed = copy.copy(node)
                        setattr(renamed, "id" if isinstance(node, ast.Name) else "attr", other)
                        yield renamed
        case ast.operator() | ast.cmpop() | ast.boolop():
            for first, *others in map(str.split, operators.split(", ")):
                if first == type(node).__name__:
                    yield from (getattr(ast, other)() for other in others)


def _ways_to_pick(whole: ast.expr) -> Iterator[ast.expr]:
    for index in ("0", "1", "2", "-1", "-2"):
        yield ast.Subscript(whole, _parsed(index))
    for name in ("min", "max") if isinstance(whole, ast.Name) else ():
        yield ast.Call(ast.Name(name), [whole], [])


def _other_constants(value: Any) -> list[Any]:
    if type(value) is bool:
        return [not value]
    if type(value) is int:
        return [other for other in (value + 2, value * 2, 2) if other != value]
    if type(value) is float:
        return [value * 2, round(value + 0.5, 4)]
    if type(value) is str and len(value) <= 2 and not value.isalnum():
        return [other for other in ("", " ", "-", ",", ", ", "_", ".", "*") if other != value]
    if type(value) is str and value.isalpha():
        return [chr(ord(value) + 1)] if len(value) == 1 else [value.swapcase(), value.title(), value[:-1]]
    return []


def _parsed(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body
