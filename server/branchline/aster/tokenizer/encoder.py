"""Source to subtokens, in one walk of the syntax tree."""

import ast
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, get_args

from branchline.aster.tokenizer.names import NamePool, NameScope
from branchline.aster.tokenizer.schema import ABSENT, CLOSE, FLAG_DEFAULTS, RULES, Field
from branchline.errors import BranchlineError
from branchline.pyast.scopes import NAME_FIELDS, Comprehension, Definition

FILE_NAME = "<aster>"
warnings.filterwarnings("ignore", module=FILE_NAME)  # what Python says of the user's style is not our message
CONTENT = "\0"  # marks where a content subtoken stands among the atoms
_NAME, _ID, _STR = (f"{leaf} {CONTENT}" for leaf in ("Name", "Id", "Str"))


class Extent(NamedTuple):
    """Where a statement lies among the atoms and among the content subtokens."""

    node: ast.stmt
    first_atom: int
    end_atom: int
    first_content: int


@dataclass(frozen=True)
class Subtokens:
    """A program as n+1 syntax subtokens around n content subtokens."""

    syntax: list[str]
    content: list[str]
    originals: list[str]  # `content` before names came from the pool
    names: dict[str, str]  # pool name to original, for module-level names and members
    nodes: list[ast.AST]  # the node that each content subtoken came from
    atoms: list[str]  # the syntax before it was grouped; an entry that ends in CONTENT has a content
    statements: list[Extent]  # inner ones first


def parse(source: str) -> ast.Module:
    try:
        return ast.parse(source, FILE_NAME)
    except SyntaxError as error:
        raise BranchlineError(f"line {error.lineno or 1}: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise BranchlineError(f"Python cannot parse it: {error}") from None


def encode(program: str | ast.Module) -> Subtokens:
    tree = parse(program) if isinstance(program, str) else program
    walk = _Walk(tree)
    try:
        walk.fields(tree)
    except RecursionError:
        raise BranchlineError("the code is nested too deeply to tokenize") from None
    except KeyError as error:
        raise BranchlineError(f"the tokenizer does not know the syntax {error}") from None
    content = walk.content.copy()
    names = walk.names.rename(content, walk.nodes)
    syntax = " ".join(walk.atoms).split(f" {CONTENT} ")
    return Subtokens(syntax, content, walk.content, names, walk.nodes, walk.atoms, walk.statements)


class _Walk:
    def __init__(self, tree: ast.Module) -> None:
        self.atoms: list[str] = []
        self.content: list[str] = []
        self.nodes: list[ast.AST] = []
        self.statements: list[Extent] = []
        self.names = NamePool(tree)
        self.scope = self.names.module
        self.defining = self.scope  # the def, class or lambda whose header is being walked

    def leaf(self, atom: str, text: str, node: ast.AST) -> None:
        self.atoms.append(atom)
        self.content.append(text)
        self.nodes.append(node)

    def fields(self, node: Any) -> None:
        opener, plan, closed = _PLANS[type(node)]
        atoms = self.atoms
        atoms.append(opener)
        for name, label, write in plan:
            value = getattr(node, name, None)
            if write is None:  # one child, the usual case
                if value is not None:
                    if label:
                        atoms.append(label)
                    _VISITORS[type(value)](self, value)
            elif value or value == 0:
                write(self, node, label, value)
        if closed:
            atoms.append(CLOSE)

    # Nodes that are leaves, or that matter to names.

    def name(self, node: ast.Name) -> None:
        scope = self.scope
        scope.mentions[node.id].append(len(self.content))
        if type(node.ctx) is not ast.Load:
            scope.bind(node.id, node)
        self.leaf(_NAME, node.id, node)

    def constant(self, node: ast.Constant) -> None:
        value = node.value
        if isinstance(value, str):
            self.names.strings.append(value)
            self.leaf(f"UStr {CONTENT}" if node.kind else _STR, value, node)
        elif isinstance(value, bytes):
            self.leaf(f"Bytes {CONTENT}", value.decode("latin-1"), node)
        elif value is None or value is ... or isinstance(value, bool):
            self.leaf(f"Constant {CONTENT}", repr(value), node)
        else:
            # Python refuses to write very long integers in decimal.
            huge = isinstance(value, int) and value.bit_length() > 2000
            self.leaf(f"Num {CONTENT}", f"{value:#x}" if huge else repr(value), node)

    def attribute(self, node: ast.Attribute) -> None:
        self.names.attributes[node.attr].append((len(self.content), node, self.scope))
        self.leaf(f"Attribute {_ID}", node.attr, node)
        _VISITORS[type(node.value)](self, node.value)

    def assignment(self, node: ast.Assign) -> None:
        if type(target := node.targets[0]) is ast.Name:
            self.scope.meanings[target.id] = node.value
        self.fields(node)

    def augmented_assignment(self, node: ast.AugAssign) -> None:
        if type(node.target) is ast.Name:
            self.scope.rebound.add(node.target.id)
        self.fields(node)

    def annotated_assignment(self, node: ast.AnnAssign) -> None:
        if type(node.target) is ast.Name and not node.simple:
            self.names.kept.add(node.target.id)  # `(name): int` binds nothing
        self.fields(node)

    def named_expression(self, node: ast.NamedExpr) -> None:
        self.scope.outside_comprehensions.bind(node.target.id, node.target)
        self.scope.mentions[node.target.id].append(len(self.content))
        self.leaf(f"NamedExpr {_NAME}", node.target.id, node.target)
        _VISITORS[type(node.value)](self, node.value)

    def definition(self, node: Any) -> None:
        previous = self.defining
        self.defining = self.open_scope(node)
        self.fields(node)
        self.defining = previous

    def comprehension(self, node: ast.AST) -> None:
        outer = self.scope
        self.scope = self.open_scope(node)
        self.fields(node)
        self.scope = outer

    def open_scope(self, node: ast.AST) -> NameScope:
        scope = NameScope(node, self.scope)
        self.names.scopes.append(scope)
        return scope

    # Fields.

    def children(self, node: ast.AST, label: str, children: list[ast.AST]) -> None:
        if label:
            self.atoms.append(label)
        for child in children:
            _VISITORS[type(child)](self, child)

    def block(self, node: ast.AST, label: str, statements: list[ast.stmt]) -> None:
        if label:
            self.atoms.append(label)
        for statement in statements:
            first_atom, first_content = len(self.atoms), len(self.content)
            _VISITORS[type(statement)](self, statement)
            self.statements.append(Extent(statement, first_atom, len(self.atoms), first_content))

    def body(self, node: ast.AST, label: str, body: Any) -> None:
        """The part of a definition that runs in its own scope, without the docstring."""
        outer, self.scope = self.scope, self.defining
        if type(node) is ast.Lambda:
            _VISITORS[type(body)](self, body)
        else:
            start = next((at for at, statement in enumerate(body) if not _is_text(statement)), len(body))
            self.block(node, label, body[start:])
            if start == len(body) and type(node) is not ast.Module:
                self.atoms.append("Pass")
        self.scope = outer

    def iterable(self, node: ast.AST, label: str, iterable: ast.expr) -> None:
        """A comprehension's first iterable is evaluated outside it."""
        inner = self.scope
        if inner.parent and isinstance(inner.node, Comprehension) and inner.node.generators[0] is node:
            self.scope = inner.parent
        _VISITORS[type(iterable)](self, iterable)
        self.scope = inner

    def keywords(self, node: ast.AST, label: str, keywords: list[ast.keyword]) -> None:
        self.atoms.append(label)
        for keyword in keywords:
            self.names.keywords.append((len(self.content), keyword.arg, node, self.scope))
            self.fields(keyword)

    def parts(self, node: ast.AST, label: str, parts: list[ast.expr]) -> None:
        """Versions of Python differ in where they cut an f-string's text, and in leaving empty pieces."""
        follows_text = False
        for part in parts:
            if not isinstance(part, ast.Constant):
                self.fields(part)
                follows_text = False
            elif follows_text:
                self.content[-1] += str(part.value)
            elif part.value:
                self.names.strings.append(str(part.value))
                self.leaf(_STR, str(part.value), part)
                follows_text = True

    def identifiers(self, node: Any, label: str, value: str | list[str]) -> None:
        if label:
            self.atoms.append(label)
        for name in [value] if isinstance(value, str) else value:
            self.note_identifier(node, name)
            self.leaf(_ID, name, node)

    def note_identifier(self, node: Any, name: str) -> None:
        kind, scope = type(node), self.scope
        if kind is ast.arg:
            scope = self.defining
            scope.parameters.append(name)
        elif isinstance(node, Definition):
            scope.meanings[name] = self.defining
        if kind in NAME_FIELDS:
            scope.bind(name, node)
        elif kind in (ast.Global, ast.Nonlocal):
            scope.declared[name] = kind
        else:
            if kind is ast.alias:
                self.names.star_import |= name == "*"
                scope.bind_import(node)
            elif kind not in (ast.keyword, ast.ImportFrom):
                self.names.kept.add(name)  # a type parameter, or an attribute in a class pattern
            return
        scope.mentions[name].append(len(self.content))


def _is_text(statement: ast.stmt) -> bool:
    return (
        type(statement) is ast.Expr
        and type(statement.value) is ast.Constant
        and type(statement.value.value) is str
    )


_Writer = Callable[[_Walk, Any, str, Any], None]


def _interleaver(field: Field) -> _Writer:
    def write(walk: _Walk, node: ast.AST, label: str, firsts: list[Any]) -> None:
        if label:
            walk.atoms.append(label)
        for pair in zip(firsts, getattr(node, field.names[1])):
            for member in pair:
                if member is None:
                    walk.atoms.append(ABSENT)
                elif type(member) is str:
                    walk.identifiers(node, "", member)
                else:
                    _VISITORS[type(member)](walk, member)

    return write


def _flag_writer(default: int) -> _Writer:
    def write(walk: _Walk, node: ast.AST, label: str, value: int) -> None:
        if value != default:
            walk.leaf(f"{label} Flag {CONTENT}", str(value), node)

    return write


def _writer(node: str, field: Field) -> _Writer | None:
    name, sort = field.names[0], field.sorts[0]
    if len(field.names) == 2:
        return _interleaver(field)
    if sort == "flag":
        return _flag_writer(FLAG_DEFAULTS.get(name, 0))
    if name == "body" and node in ("Module", "FunctionDef", "AsyncFunctionDef", "ClassDef", "Lambda"):
        return _Walk.body
    if (node, name) == ("comprehension", "iter"):
        return _Walk.iterable
    by_sort: dict[str, _Writer] = {
        "id": _Walk.identifiers,
        "stmt": _Walk.block,
        "part": _Walk.parts,
        "keyword": _Walk.keywords,
    }
    return by_sort.get(sort, _Walk.children if field.repeated else None)


_PLANS = {
    getattr(ast, node): (
        rule.opener,
        [(field.names[0], field.label, _writer(node, field)) for field in rule.fields],
        rule.closed,
    )
    for node, rule in RULES.items()
    if hasattr(ast, node)
}
_VISITORS: dict[type, Callable[[_Walk, Any], None]] = {
    **dict.fromkeys(_PLANS, _Walk.fields),
    **dict.fromkeys(get_args(Definition), _Walk.definition),
    **dict.fromkeys(get_args(Comprehension), _Walk.comprehension),
    ast.Name: _Walk.name,
    ast.Constant: _Walk.constant,
    ast.Attribute: _Walk.attribute,
    ast.Assign: _Walk.assignment,
    ast.AugAssign: _Walk.augmented_assignment,
    ast.AnnAssign: _Walk.annotated_assignment,
    ast.NamedExpr: _Walk.named_expression,
    ast.MatchSingleton: lambda walk, node: walk.leaf(
        f"MatchSingleton Constant {CONTENT}", repr(node.value), node
    ),
}
