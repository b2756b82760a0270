"""The changes to a file's text that put a body or an example in it, and touch nothing else."""

import ast
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from branchline.pyast.imports import import_lines, imported_by
from branchline.sources import line_end, split_lines
from branchline.synthesis.reading.stubs import Module, Stub, first_line
from branchline.synthesis.writing.bodies import Body, body_margin, style_of

Position = tuple[int, int]
"""A line from 0, and a column in characters."""


@dataclass(frozen=True)
class Edit:
    start: Position
    end: Position
    text: str


def applied(text: str, edits: Iterable[Edit]) -> str:
    lines = split_lines(text)
    offsets = [0]
    for line in lines:
        offsets.append(offsets[-1] + len(line))
    # Of two insertions at one place, the one listed first comes first in the text.
    pieces, done = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        start, end = (offsets[line] + column for line, column in (edit.start, edit.end))
        pieces += [text[done:start], edit.text]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def with_body(stub: Stub, body: Body, *others: Edit, at: Edit | None = None) -> str:
    """The file with the body and its imports in place of the placeholders. Comments among those stay.

    The body goes at the end of the function, unless `at` is the edit that inserts it.
    """
    imports = _import_edits(stub.module, body.new_imports)
    return applied(stub.module.text, [*imports, *others, *_body_edits(stub, body, at)])


def with_bodies(module: Module, written: Sequence[tuple[Stub, Body]]) -> str:
    """The file with several bodies in place, and one import statement for each module."""
    statements = {statement for _, body in written for statement in body.new_imports}
    whole = {statement for statement in statements if statement.startswith("import")}
    members = ast.parse("\n".join(statements - whole)).body
    merged = import_lines({full: name for node in members for name, full in imported_by(node)})
    edits = [edit for stub, body in written for edit in _body_edits(stub, body)]
    return applied(module.text, [*_import_edits(module, [*whole, *merged]), *edits])


def _body_edits(stub: Stub, body: Body, at: Edit | None = None) -> list[Edit]:
    module, newline = stub.module, line_end(stub.module.text)
    lines = list(body.lines)
    removals = [_removal(module, node) for node in stub.placeholders]
    if stub.is_inline and (stub.docstring or stub.placeholders):
        line, column = module.start(stub.node.body[0])
        removals = [Edit((line, len(module.lines[line][:column].rstrip())), module.end(stub.node), "")]
        if stub.docstring:
            lines.insert(0, body_margin(stub, style_of(stub)) + module.source(stub.docstring))
    insertion = at or _after_line(module, stub.last_line, newline.join(lines))
    return [*removals, insertion]


def ghost_edits(stub: Stub, body: Body, line: int, insert_only: bool) -> tuple[Edit, str]:
    """One edit of the cursor's line that gives a working function, and the file once that is tidied.

    Ghost text can change no other line, so the edit has the imports inside the body. It replaces a
    placeholder on that line, unless the editor shows insertions only.
    """
    module, newline = stub.module, line_end(stub.module.text)
    current = module.lines[line].rstrip("\r\n") if line < len(module.lines) else ""

    def replacing(kept: str, lines: Iterable[str]) -> Edit:
        # Editors hide what would stand before the cursor, so the body starts below a line that has text.
        rows = [kept if kept.strip() else "", *lines] if current.strip() else lines
        return Edit((line, 0), (line, len(current)), newline.join(rows))

    margin = body_margin(stub, style_of(stub))
    here = [node for node in stub.placeholders if module.start(node)[0] == module.end(node)[0] == line]
    kept = current
    if here and not insert_only:
        before, after = current[: module.start(here[0])[1]], current[module.end(here[-1])[1] :].lstrip(";")
        kept = before.rstrip() + after if before.strip() else before + after.lstrip()
    shown = replacing(kept, [*(margin + statement for statement in body.new_imports), *body.lines])
    plain = (
        _after_line(module, line, newline.join(body.lines)) if current.strip() else replacing("", body.lines)
    )
    return shown, with_body(stub, body, at=plain)


def _import_edits(module: Module, statements: Iterable[str]) -> list[Edit]:
    """Add import statements among those at the top of the file, or where those would be."""
    statements = sorted(set(statements), key=_order)
    if not statements:
        return []
    newline = line_end(module.text)
    text = "".join(statement + newline for statement in statements)
    body = module.tree.body[ast.get_docstring(module.tree, clean=False) is not None :]
    futures = [node for node in body if isinstance(node, ast.ImportFrom) and node.module == "__future__"]
    first = body[len(futures)]
    line = first_line(first)
    if isinstance(first, ast.Import | ast.ImportFrom):
        present = list(_leading(body[len(futures) :]))
        edits = []
        for statement in statements:
            earlier = [node for node in present if _order(ast.unparse(node)) < _order(statement)]
            at = (module.end(earlier[-1])[0] + 1 if earlier else line, 0)
            edits.append(Edit(at, at, statement + newline))
        return edits
    # Comments directly above the first statement are about it, but for a shebang or an encoding line.
    while line and _is_remark(module.lines[line - 1], line - 1):
        line -= 1
    gap = newline * (2 if isinstance(first, ast.FunctionDef | ast.ClassDef) else 1)
    # Two blank lines that stood before a definition become one before the imports.
    is_spaced = line >= 2 and not "".join(module.lines[line - 2 : line]).strip()
    return [Edit((line - is_spaced, 0), (line, 0), text + gap)]


def example_edit(stub: Stub, call: str, result: str) -> Edit:
    """Add an example to the docstring's doctests if it has room, and else as a comment above the function."""
    module, newline = stub.module, line_end(stub.module.text)
    if stub.docstring and not stub.is_inline:
        (first, _), (last, column) = module.start(stub.docstring), module.end(stub.docstring)
        written = module.source(stub.docstring)
        prompts = [
            line for line in range(first + 1, last + 1) if module.lines[line].lstrip().startswith(">>>")
        ]
        if prompts and written[-3:] in ('"""', "'''") and written[-3:] not in call + result:
            margin = module.indent(prompts[-1])
            text = f">>> {call}{newline}{margin}{result}"
            text = text if written[0] in "rR" else text.replace("\\", "\\\\")
            # A doctest's expected text runs to the next blank line, or to the closing quotes.
            ends = (line for line in range(prompts[-1], last) if not module.lines[line].strip())
            line = next(ends, last)
            if line < last or not module.lines[last][: column - 3].strip():
                return Edit((line, 0), (line, 0), margin + text + newline)
            return Edit((last, column - 3), (last, column - 3), newline + margin + text + newline + margin)
    line = first_line(stub.node)
    return Edit((line, 0), (line, 0), f"{module.indent(stub.line)}# {call} -> {result}{newline}")


def _order(statement: str) -> tuple[bool, bool, str]:
    """Ours are all of the standard library, which comes first."""
    package = statement.split()[1].partition(".")[0]
    return package not in sys.stdlib_module_names, statement.startswith("from"), statement


def _leading(statements: list[ast.stmt]) -> Iterable[ast.stmt]:
    """The imports that a file starts with, up to the first gap."""
    for previous, node in zip([None, *statements], statements):
        if not isinstance(node, ast.Import | ast.ImportFrom) or (
            previous and node.lineno > (previous.end_lineno or 0) + 1
        ):
            return
        yield node


def _is_remark(text: str, line: int) -> bool:
    return text.startswith("#") and not (line < 2 and (text.startswith("#!") or "coding" in text))


def _after_line(module: Module, line: int, text: str) -> Edit:
    end = (line, len(module.lines[line].rstrip("\r\n")))
    return Edit(end, end, line_end(module.text) + text)


def _removal(module: Module, node: ast.stmt) -> Edit:
    """Remove a statement, and its line if nothing else is on it."""
    (line, column), (last, end) = module.start(node), module.end(node)
    rest = module.lines[last][end:].rstrip("\r\n")
    if before := module.lines[line][:column].rstrip(" \t;"):
        return Edit((line, len(before)), (last, end), "")
    if rest.strip():
        return Edit((line, column), (last, end + len(rest) - len(rest.lstrip(" \t;"))), "")
    return Edit((line - 1, len(module.lines[line - 1].rstrip("\r\n"))), (last, end + len(rest)), "")
