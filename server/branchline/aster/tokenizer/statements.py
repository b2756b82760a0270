"""One statement's subtokens, for showing to a person."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from branchline.aster.tokenizer.encoder import CONTENT, Extent, Subtokens

ELIDED = "…"


@dataclass(frozen=True)
class Statement:
    line: int  # from 0
    syntax: list[str]
    content: list[str]
    originals: list[str]
    marked: int | None = None  # counts syntax and content subtokens together, so an odd one is content

    def texts(self) -> list[str]:
        """Syntax and content in turn, with the real name beside each pool name."""
        pairs = zip(self.syntax, map(self._shown, range(len(self.content))))
        return [*(text for pair in pairs for text in pair), self.syntax[-1]]

    def _shown(self, index: int) -> str:
        text, original = self.content[index], self.originals[index]
        if self.syntax[index].endswith(("Str", "Bytes")):
            return repr(text)
        return text if text == original else f"{text}={original}"


def python_statements(subtokens: Subtokens) -> Iterator[Statement]:
    """In order. A block inside a statement is elided, since its statements follow."""
    for at, _ in sorted(enumerate(subtokens.statements), key=lambda each: each[1].first_atom):
        yield _statement(subtokens, at)[0]


def python_statement_at(subtokens: Subtokens, line: int, offset: int) -> Statement | None:
    """The innermost statement at a place, with the subtoken there marked. `offset` counts UTF-8 bytes."""
    place = (line + 1, offset)
    at = next((at for at, extent in enumerate(subtokens.statements) if _holds(extent.node, place)), None)
    if at is None:
        return None
    statement, positions = _statement(subtokens, at)
    node: ast.AST = subtokens.statements[at].node
    while inner := next((child for child in _placed_children(node) if _holds(child, place)), None):
        node = inner
    if _is_docstring(node, subtokens.statements[at].node):
        return None
    inside = set(ast.walk(node))
    index = next(
        (index for index, position in enumerate(positions) if subtokens.nodes[position] in inside), 0
    )
    marked = 2 * index
    if positions and subtokens.nodes[positions[index]] is node:
        marked += _is_on_content(node, statement.originals[index], place)
    return Statement(statement.line, statement.syntax, statement.content, statement.originals, marked)


def _statement(subtokens: Subtokens, at: int) -> tuple[Statement, list[int]]:
    """Also returns the positions of its contents in the file's."""
    extent = subtokens.statements[at]
    atoms: list[str] = []
    positions: list[int] = []
    start, position = extent.first_atom, extent.first_content
    for child in [*_children(subtokens.statements, at), None]:
        own = subtokens.atoms[start : child.first_atom if child else extent.end_atom]
        atoms += own
        count = "".join(own).count(CONTENT)
        positions += range(position, position + count)
        if child:
            atoms += [ELIDED] * bool(own)
            skipped = subtokens.atoms[child.first_atom : child.end_atom]
            start = child.end_atom
            position = child.first_content + "".join(skipped).count(CONTENT)
    syntax = [part.strip() for part in " ".join(atoms).split(CONTENT)]
    content, originals = (
        [texts[at] for at in positions] for texts in (subtokens.content, subtokens.originals)
    )
    return Statement(extent.node.lineno - 1, syntax, content, originals), positions


def _children(statements: list[Extent], at: int) -> list[Extent]:
    children: list[Extent] = []
    for before in range(at - 1, -1, -1):
        extent = statements[before]
        if extent.first_atom < statements[at].first_atom:
            break
        if not children or extent.end_atom <= children[-1].first_atom:
            children.append(extent)
    return children[::-1]


def _is_docstring(node: ast.AST, statement: ast.stmt) -> bool:
    """Any other statement in a body would be the innermost one itself."""
    return any(
        isinstance(inner, ast.Expr) and inner.value is node for inner in getattr(statement, "body", ())
    )


def _placed_children(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        yield from [child] if hasattr(child, "lineno") else _placed_children(child)


def _holds(node: ast.AST, place: tuple[int, int]) -> bool:
    fields = vars(node)
    if place >= (fields["end_lineno"], fields["end_col_offset"]):
        return False
    first = min([node, *fields.get("decorator_list", ())], key=lambda each: vars(each)["lineno"])
    return (vars(first)["lineno"], vars(first)["col_offset"]) <= place


def _is_on_content(node: ast.AST, text: str, place: tuple[int, int]) -> bool:
    """False on the keyword that introduces a name."""
    if isinstance(node, ast.stmt):
        keyword = {ast.FunctionDef: "def", ast.AsyncFunctionDef: "async def", ast.ClassDef: "class"}
        start = node.col_offset + len(keyword.get(type(node), "from")) + 1
        return place[0] == node.lineno and start <= place[1] < start + len(text.encode())
    return not isinstance(node, ast.ExceptHandler)
