"""The functions of a file whose body is missing, or a placeholder such as `pass`."""

import ast
import inspect
import itertools
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from branchline.errors import BranchlineError
from branchline.languages.python.syntax.parser import ParseFailure, parse
from branchline.processes import collector_paused
from branchline.sources import split_lines
from branchline.synthesis.reading.recovery import BrokenStatement, ErrorRecovery

_BLOCK_LINES = 400
# Any other decorator may change what a call returns, or says that the body is meant to stay empty.
_PROPERTIES = {"property", "cached_property"}
_HARMLESS_DECORATORS = {
    "staticmethod",
    "classmethod",
    "cache",
    "lru_cache",
    "final",
    "override",
    *_PROPERTIES,
}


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

    def lines_with(self, text: str) -> list[int]:
        found, at = [], self.text.find(text)
        while at >= 0:
            found.append(line := bisect_right(self._line_ends, at))
            at = self.text.find(text, self._line_ends[line])
        return found

    def lines_with_name(self, name: str) -> list[int]:
        whole = re.compile(rf"\b{re.escape(name)}\b")
        return [line for line in self.lines_with(name) if whole.search(self.lines[line])]

    @cached_property
    def _line_ends(self) -> list[int]:
        return list(itertools.accumulate(map(len, self.lines)))

    @cached_property
    def stubs(self) -> list["Stub"]:
        return list(self._stubs_in(self.tree.body, None))

    def why_no_stub(self, line: int) -> str:
        """What to tell a user who asked for a body on a line that no stub holds."""
        function = None
        for node in ast.walk(self.tree):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                function = node if first_line(node) <= line < (node.end_lineno or 0) else function
        if function is None or not is_empty(function):
            return "put the cursor in a function whose body is empty"
        if isinstance(function, ast.AsyncFunctionDef):
            return f"{function.name} is async, and only plain functions are written"
        for decorator in set(map(last_name, function.decorator_list)) - _HARMLESS_DECORATORS:
            return f"@{decorator} may change what {function.name} returns, so it is not written"
        if not signature_of(function).parameters:
            return f"{function.name} has no parameters"
        return f"{function.name} is nested, or part of a Protocol or a .pyi file, so it is not written"

    def _parse(self) -> ast.Module | ParseFailure:
        if tree := self._parse_in_blocks():
            return tree
        recovery = ErrorRecovery(self._plain)
        self._plain, self._bodiless = recovery.rows, recovery.bodiless
        if not isinstance(whole := parse("".join(self._plain)), ParseFailure):
            return whole
        recovery.replace_broken()
        self.faults = [
            each._replace(message=f"{self.location(each.line)}: {each.message}") for each in recovery.broken
        ]
        return parse("".join(self._plain))

    def _parse_in_blocks(self) -> ast.Module | None:
        """So that an edit costs less than the whole file. None if a block does not parse by itself."""
        starts = [0]
        for line in sorted(self.lines_with("\ndef ") + self.lines_with("\nclass ")):
            if line > starts[-1] + _BLOCK_LINES and not self.lines[line].strip():
                starts.append(line)
        body: list[ast.stmt] = []
        rows: list[str] = []
        bodiless: set[int] = set()
        for start, stop in itertools.pairwise([*starts, len(self.lines)]):
            tree, block_rows, block_bodiless = _parse_block(start, tuple(self._plain[start:stop]))
            if isinstance(tree, ParseFailure):
                return None
            body += tree.body
            rows += block_rows
            bodiless |= block_bodiless
        self._plain, self._bodiless = rows, bodiless
        return ast.Module(body, [])

    def _position(self, line: int, offset: int) -> tuple[int, int]:
        return line - 1, len(self._plain[line - 1].encode()[:offset].decode())

    def _stubs_in(self, body: list[ast.stmt], owner: ast.ClassDef | None) -> Iterator["Stub"]:
        for node in body:
            if (
                isinstance(node, ast.ClassDef)
                and owner is None
                and "Protocol" not in map(last_name, node.bases)
            ):
                yield from self._stubs_in(node.body, node)
            elif isinstance(node, ast.FunctionDef) and _HARMLESS_DECORATORS.issuperset(
                map(last_name, node.decorator_list)
            ):
                missing = node.body[0].lineno - 1 in self._bodiless
                stub = Stub(self, node, owner, () if missing else tuple(_after_docstring(node)))
                takes_input = is_empty(node) and (stub.parameters or (stub.has_self and stub.all_parameters))
                if takes_input and not (self.path and self.path.suffix.lower() == ".pyi"):
                    yield stub


@lru_cache(maxsize=64)
def _parse_block(
    start: int, rows: Sequence[str]
) -> tuple[ast.Module | ParseFailure, Sequence[str], set[int]]:
    """Its tree, its rows with `...` after each `def` that has no body, and the lines of those."""
    tree = parse("\n" * start + "".join(rows))
    if not isinstance(tree, ParseFailure):
        return tree, rows, set()
    recovery = ErrorRecovery(list(rows))
    return (
        parse("\n" * start + "".join(recovery.rows)),
        recovery.rows,
        {start + row for row in recovery.bodiless},
    )


@dataclass(frozen=True)
class Stub:
    module: Module
    node: ast.FunctionDef
    owner: ast.ClassDef | None
    placeholders: tuple[ast.stmt, ...]
    uses_self: bool = field(default=False, compare=False)
    """Whether the examples give an object with fields, which then counts as the first argument."""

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
        return self.owner is not None and "staticmethod" not in map(last_name, self.node.decorator_list)

    @property
    def has_self(self) -> bool:
        return self.takes_receiver and "classmethod" not in map(last_name, self.node.decorator_list)

    @cached_property
    def is_property(self) -> bool:
        return not _PROPERTIES.isdisjoint(map(last_name, self.node.decorator_list))

    @property
    def mention(self) -> str:
        """Text that every use of the function by its own name holds."""
        return f".{self.name}" if self.is_property else f"{self.name}("

    @cached_property
    def iterable_parameters(self) -> set[str]:
        """Those whose annotation allows an iterator, which has no length and can be read only once."""
        args = self.node.args
        listed = [*args.posonlyargs, *args.args, *args.kwonlyargs]
        return {arg.arg for arg in listed if last_name(arg.annotation) in ("Iterable", "Iterator")}

    @property
    def all_parameters(self) -> list[str]:
        args = self.node.args
        listed = [*args.posonlyargs, *args.args, args.vararg, *args.kwonlyargs, args.kwarg]
        return [arg.arg for arg in listed if arg]

    @property
    def parameters(self) -> list[str]:
        """Without `cls`, and without `self` unless it is used."""
        return self.all_parameters[self.takes_receiver and not self.uses_self :]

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


def is_empty(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    return all(map(_is_placeholder, _after_docstring(function)))


def signature_of(function: ast.FunctionDef, skipped: int = 0) -> inspect.Signature:
    """Without the first `skipped` parameters. A default is left as its expression."""
    args, parameter = function.args, inspect.Parameter
    positional = [*args.posonlyargs, *args.args]
    defaults = dict(
        [*zip(reversed(positional), reversed(args.defaults)), *zip(args.kwonlyargs, args.kw_defaults)]
    )
    groups = [
        (args.posonlyargs, parameter.POSITIONAL_ONLY),
        (args.args, parameter.POSITIONAL_OR_KEYWORD),
        ([args.vararg] if args.vararg else [], parameter.VAR_POSITIONAL),
        (args.kwonlyargs, parameter.KEYWORD_ONLY),
        ([args.kwarg] if args.kwarg else [], parameter.VAR_KEYWORD),
    ]
    parameters = [
        parameter(arg.arg, kind, default=defaults.get(arg) or parameter.empty)
        for listed, kind in groups
        for arg in listed
    ]
    return inspect.Signature(parameters[skipped:], __validate_parameters__=False)


def _after_docstring(function: ast.FunctionDef | ast.AsyncFunctionDef) -> list[ast.stmt]:
    return function.body[ast.get_docstring(function, clean=False) is not None :]


def last_name(node: ast.expr | None) -> str:
    """`Iterator` of `typing.Iterator[int]`, quoted or not, and `cache` of `functools.cache()`."""
    match node:
        case ast.Constant(str(quoted)):
            return quoted.partition("[")[0].rpartition(".")[2]
        case ast.Name(name) | ast.Attribute(attr=name):
            return name
        case ast.Call(inner) | ast.Subscript(inner):
            return last_name(inner)
    return ""


def _is_placeholder(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(ast.Constant(value)):
            return value is ...
        case ast.Raise(ast.expr() as raised):
            return last_name(raised) == "NotImplementedError"
        case ast.Return(None | ast.Constant(None) | ast.Name("NotImplemented")):
            return True
    return isinstance(node, ast.Pass)
