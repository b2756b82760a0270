"""The functions of a file whose body is missing, or a placeholder such as `pass`."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from branchline.errors import BranchlineError
from branchline.languages.python.syntax.parser import ParseFailure, parse
from branchline.processes import collector_paused
from branchline.sources import split_lines
from branchline.synthesis.reading.recovery import BrokenStatement, ErrorRecovery

# Any other decorator may change what a call returns, or says that the body is meant to stay empty.
_HARMLESS_DECORATORS = {"staticmethod", "classmethod", "cache", "lru_cache", "final", "override"}


class Module:
    """A file's text and syntax tree. Lines count from 0 and columns are in characters."""

    def __init__(self, text: str, path: Path | None = None) -> None:
        self.text, self.path = text, path
        self.lines = split_lines(text)
        # Same lines and columns, but with one kind of line end and nothing that UTF-8 cannot hold.
        self._plain = [line.rstrip("\r\n").encode("utf-8", "replace").decode() + "\n" for line in self.lines]
        self._bodiless: set[int] = set()
        self.faults: list[BrokenStatement] = []
        """The statements that do not parse. The tree has a stand-in for each."""
        with collector_paused():
            tree = self._parse()
        if isinstance(tree, ParseFailure):
            raise BranchlineError(f"{self.location(tree.line)}: {tree.message}")
        self.tree = tree

    def location(self, line: int) -> str:
        return f"{self.path.name}:{line + 1}" if self.path else f"line {line + 1}"

    def start(self, node: ast.stmt | ast.expr) -> tuple[int, int]:
        return self._position(node.lineno, node.col_offset)

    def end(self, node: ast.stmt | ast.expr) -> tuple[int, int]:
        return self._position(node.end_lineno or node.lineno, node.end_col_offset or 0)

    def source(self, node: ast.stmt) -> str:
        (first, start), (last, end) = self.start(node), self.end(node)
        return ("".join(self.lines[first:last]) + self.lines[last][:end])[start:]

    def indent(self, line: int) -> str:
        text = self.lines[line].lstrip("\f")
        return text[: len(text) - len(text.lstrip(" \t"))]

    @cached_property
    def stubs(self) -> list["Stub"]:
        return list(self._stubs_in(self.tree.body, None))

    def _parse(self) -> ast.Module | ParseFailure:
        tree = parse("".join(self._plain))
        if not isinstance(tree, ParseFailure):
            return tree
        recovery = ErrorRecovery(self._plain)
        self._plain, self._bodiless = recovery.rows, recovery.bodiless
        if self._bodiless and not isinstance(tree := parse("".join(self._plain)), ParseFailure):
            return tree
        recovery.replace_broken()
        self.faults = [
            each._replace(message=f"{self.location(each.line)}: {each.message}") for each in recovery.broken
        ]
        return parse("".join(self._plain))

    def _position(self, line: int, offset: int) -> tuple[int, int]:
        return line - 1, len(self._plain[line - 1].encode()[:offset].decode())

    def _stubs_in(self, body: list[ast.stmt], owner: ast.ClassDef | None) -> Iterator["Stub"]:
        for node in body:
            if (
                isinstance(node, ast.ClassDef)
                and owner is None
                and "Protocol" not in map(_last_name, node.bases)
            ):
                yield from self._stubs_in(node.body, node)
            elif isinstance(node, ast.FunctionDef) and _HARMLESS_DECORATORS.issuperset(
                map(_last_name, node.decorator_list)
            ):
                statements = node.body[ast.get_docstring(node, clean=False) is not None :]
                if all(map(_is_placeholder, statements)):
                    missing = node.body[0].lineno - 1 in self._bodiless
                    stub = Stub(self, node, owner, () if missing else tuple(statements))
                    if stub.parameters and not (self.path and self.path.suffix.lower() == ".pyi"):
                        yield stub


@dataclass(frozen=True)
class Stub:
    module: Module
    node: ast.FunctionDef
    owner: ast.ClassDef | None
    placeholders: tuple[ast.stmt, ...]

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def line(self) -> int:
        return self.node.lineno - 1

    @property
    def docstring(self) -> ast.stmt | None:
        return None if ast.get_docstring(self.node, clean=False) is None else self.node.body[0]

    @property
    def takes_receiver(self) -> bool:
        return self.owner is not None and "staticmethod" not in map(_last_name, self.node.decorator_list)

    @property
    def all_parameters(self) -> list[str]:
        args = self.node.args
        listed = [*args.posonlyargs, *args.args, args.vararg, *args.kwonlyargs, args.kwarg]
        return [arg.arg for arg in listed if arg]

    @property
    def parameters(self) -> list[str]:
        """Without `self` or `cls`."""
        return self.all_parameters[self.takes_receiver :]

    @property
    def is_inline(self) -> bool:
        """Whether the body shares the header's line, as in `def f(x): ...`, or is missing."""
        line, column = self.module.start(self.node.body[0])
        return bool(self.module.lines[line][:column].strip())

    @cached_property
    def last_line(self) -> int:
        """The last line that belongs to the function, counting indented comments after its body."""
        last = self.module.end(self.node)[0]
        depth = len(self.module.indent(self.line))
        for line in range(last + 1, len(self.module.lines)):
            text = self.module.lines[line].strip()
            if text.startswith("#") and len(self.module.indent(line)) > depth:
                last = line
            elif text:
                break
        return last

    def holds(self, line: int) -> bool:
        """Whether the line is in the function, or among the blank lines after it."""
        if line <= self.last_line:
            return line >= first_line(self.node)
        return not "".join(self.module.lines[self.last_line + 1 : line + 1]).strip()

    def is_cursor_in_body(self, line: int, column: int) -> bool:
        """Whether the cursor is on a placeholder's line, or on a blank line where the body would go."""
        lines = self.module.lines
        if not self.holds(line) or (self.is_inline and self.docstring):
            return False
        if line < len(lines) and lines[line].strip():
            return any(line == self.module.end(node)[0] for node in self.placeholders)
        if self.is_inline and self.placeholders:
            return False
        start = self.module.end(self.docstring)[0] + 1 if self.docstring else self._header_end + 1
        return start <= line and (line <= self.last_line + 1 or column > len(self.module.indent(self.line)))

    @property
    def _header_end(self) -> int:
        line = self.node.body[0].lineno - 1
        if self.is_inline:
            return line
        return next(n for n in range(line - 1, -1, -1) if self.module.lines[n].partition("#")[0].strip())


def first_line(node: ast.stmt) -> int:
    """Counting its decorators."""
    return min([node.lineno, *(decorator.lineno for decorator in getattr(node, "decorator_list", ()))]) - 1


def _last_name(node: ast.expr) -> str:
    match node:
        case ast.Name(name) | ast.Attribute(attr=name):
            return name
        case ast.Call(inner) | ast.Subscript(inner):
            return _last_name(inner)
    return ""


def _is_placeholder(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(ast.Constant(value)):
            return value is ...
        case ast.Raise(ast.expr() as raised):
            return _last_name(raised) == "NotImplementedError"
        case ast.Return(None | ast.Constant(None) | ast.Name("NotImplemented")):
            return True
    return isinstance(node, ast.Pass)
