"""Static checks of a whole program, whoever wrote it. Nothing is run, and this is no sandbox."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from pyflakes import messages

from branchline.languages.base import Diagnostic, Span
from branchline.languages.python.semantics.undefined_names import NameChecker
from branchline.languages.python.syntax.clauses import COMPOUND, bodies
from branchline.languages.python.syntax.parser import FILE_NAME, ParseFailure, normalize, parse_file
from branchline.languages.python.syntax.walking import blocks

GUIDANCE = (
    "Bind every name before it is used.",
    "Write no statement that can never run, and no loop that can never end.",
    "Print a result that the program computed.",
    "Use no files, input, network, processes, eval or exec.",
    "Import only computing modules of the standard library, such as math, itertools or collections.",
)

_MODULES = frozenset(
    str.split(
        "__future__ abc array base64 binascii bisect calendar cmath collections colorsys contextlib "
        "contextvars copy csv dataclasses datetime decimal difflib enum fnmatch fractions functools "
        "graphlib hashlib heapq html itertools json keyword math numbers operator pprint queue random re "
        "reprlib statistics string struct textwrap threading time types typing unicodedata urllib.parse "
        "warnings weakref zlib json.decoder json.encoder"
    )
)
_PARTLY = {
    "asyncio": re.compile(
        r"[A-Z]\w*|run|sleep|gather|wait|wait_for|timeout|create_task|as_completed|shield|current_task"
    ),
    "io": re.compile(r"StringIO|BytesIO"),
    "logging": re.compile(r"debug|info"),
    "sys": re.compile(r"stdout|stderr|exit|maxsize|float_info|version_info|exc_info|exception|getsizeof"),
    "urllib": re.compile(r"parse"),
}
"""Modules that reach outside, and the members that do not."""
_OUTSIDE_NAMES = frozenset(str.split("open input eval exec compile breakpoint help __import__ __builtins__"))
_OUTSIDE_ATTRIBUTES = frozenset(
    str.split("chdir __globals__ __builtins__ __subclasses__ __loader__ _os _sys sys os")
)
_UNDEFINED = (messages.UndefinedName, messages.UndefinedLocal, messages.UndefinedExport)
_JUMPS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_LOOPS = (ast.For, ast.AsyncFor, ast.While)

_Finding = tuple[int, str]
"""A line, from 1, and what is wrong on it."""


def check(text: str, *, may_read_input: bool = False, only_validity: bool = False) -> list[Diagnostic]:
    """With `only_validity`, just that it compiles and that its names are defined."""
    text = normalize(text)
    try:
        findings = sorted(set(_findings(text, may_read_input, only_validity)))
    except RecursionError:
        findings = [(1, "nested too deeply to check")]
    rows = text.split("\n") if findings else []
    lines = [(min(line, len(rows)) - 1, message) for line, message in findings]
    return [Diagnostic(Span(line, 0, line, len(rows[line])), message) for line, message in lines]


def _findings(text: str, may_read_input: bool, only_validity: bool) -> Iterator[_Finding]:
    tree = parse_file(text)
    if isinstance(tree, ParseFailure):
        yield tree.line + 1, tree.message
        return
    try:
        compile(tree, FILE_NAME, "exec", dont_inherit=True)
    except SyntaxError as error:
        yield error.lineno or 1, error.msg
        return
    names = NameChecker(
        tree, text, (_OUTSIDE_NAMES - {"input"} if may_read_input else _OUTSIDE_NAMES) | {"print"}
    )
    yield from ((m.lineno, m.message % m.message_args) for m in names.messages if isinstance(m, _UNDEFINED))
    if only_validity:
        return
    imports = []
    for context, block in blocks(tree.body, ()):
        yield from _dead_code(block, is_guarded="try" in context or "with" in context)
        imports += [node for node in block if isinstance(node, ast.Import | ast.ImportFrom)]
    yield from _outside(imports, names)
    yield from _star_imported(imports, names)
    if not _prints(names):
        yield 1, "the program prints nothing that it computed"


def _star_imported(imports: list[ast.Import | ast.ImportFrom], names: NameChecker) -> Iterator[_Finding]:
    """After `import *` pyflakes only suspects a name. The modules are known, so they can be asked."""
    starred = [getattr(node, "module", None) for node in imports if node.names[0].name == "*"]
    modules = [__import__(name, fromlist=["*"]) for name in starred if name in _MODULES]
    for message in names.messages if starred else ():
        if isinstance(message, messages.ImportStarUsage):
            name = message.message_args[0]
            if not any(name in getattr(module, "__all__", vars(module)) for module in modules):
                yield message.lineno, f"undefined name {name!r}"


def _outside(imports: list[ast.Import | ast.ImportFrom], names: NameChecker) -> Iterator[_Finding]:
    used: list[tuple[int, str]] = []
    modules = {}
    for node in imports:
        for alias in node.names:
            if isinstance(node, ast.Import):
                package = alias.name.partition(".")[0]
                modules[alias.asname or package] = alias.name if alias.asname else package
                used.append((node.lineno, alias.name))
            elif node.level:
                yield node.lineno, "a relative import cannot run alone"
            else:
                used.append((node.lineno, f"{node.module}.{alias.name}"))
    for attribute in names.attributes:
        if attribute.attr in _OUTSIDE_ATTRIBUTES and getattr(attribute.value, "id", None) != "self":
            yield attribute.lineno, f"{attribute.attr} reaches outside the program"
        elif isinstance(attribute.value, ast.Name) and attribute.value.id in modules:
            used.append((attribute.lineno, f"{modules[attribute.value.id]}.{attribute.attr}"))
    for line, dotted in used:
        module, member, *_ = *dotted.split("."), None
        if module in _PARTLY:
            is_inside = member is None or bool(_PARTLY[module].fullmatch(member))
        else:
            is_inside = module in _MODULES and member not in _OUTSIDE_ATTRIBUTES
        if not is_inside:
            yield line, f"{dotted} reaches outside the program"
    yield from (
        (n.lineno, f"{n.id} reaches outside the program") for n, _ in names.builtins_read if n.id != "print"
    )


def _prints(names: NameChecker) -> bool:
    for name, call in names.builtins_read:
        if name.id == "print" and any(type(part) is not ast.Constant for part in getattr(call, "args", ())):
            return True
    return any(attribute.attr in ("stdout", "pprint") for attribute in names.attributes)


def _dead_code(block: list[ast.stmt], is_guarded: bool) -> Iterator[_Finding]:
    """A loop in a block that `is_guarded` may be meant to end by an exception."""
    for node, following in zip(block, [*block[1:], None]):
        if following and _never_completes(node):
            yield following.lineno, "this can never run"
        if isinstance(node, ast.If | ast.While) and isinstance(node.test, ast.Constant):
            skipped = node.orelse if node.test.value else node.body
            if skipped:
                yield skipped[0].lineno, "this can never run"
            if isinstance(node, ast.While) and node.test.value and not (is_guarded or _may_leave(node)):
                yield node.lineno, "this loop never ends"
        elif isinstance(node, ast.Try | ast.TryStar) and node.orelse and _never_completes(node.body[-1]):
            yield node.orelse[0].lineno, "this can never run"


def _never_completes(node: ast.stmt) -> bool:
    if type(node) not in COMPOUND:
        return isinstance(node, _JUMPS)
    if isinstance(node, _DEFINITIONS):
        return False
    if isinstance(node, _LOOPS):
        endless = (
            isinstance(node, ast.While) and isinstance(node.test, ast.Constant) and bool(node.test.value)
        )
        stops = bool(node.orelse) and _never_completes(node.orelse[-1])
        return (stops or endless) and not _breaks(node.body)
    if isinstance(node, ast.With | ast.AsyncWith):  # which may swallow an exception
        return isinstance(node.body[-1], ast.Return | ast.Break | ast.Continue) and len(node.body) == 1
    ends = [(clause, _never_completes(body[-1])) for clause, body in bodies(node)]
    if isinstance(node, ast.Try | ast.TryStar):
        handled = all(end for clause, end in ends if clause.startswith("except"))
        return ("finally", True) in ends or (handled and (ends[0][1] or ("try else", True) in ends))
    if isinstance(node, ast.Match):
        last = node.cases[-1]
        is_total = isinstance(last.pattern, ast.MatchAs) and not last.pattern.pattern and not last.guard
    else:
        is_total = ends[-1][0] in ("else", "class")
    return is_total and all(end for _, end in ends)


def _breaks(block: list[ast.stmt]) -> bool:
    """Whether a `break` in the block leaves the loop around it."""
    for node in block:
        inner = bodies(node) if type(node) in COMPOUND else []
        own = [body for clause, body in inner if clause not in ("for", "async for", "while")]
        if isinstance(node, ast.Break) or any(map(_breaks, own)):
            return True
    return False


def _may_leave(loop: ast.While) -> bool:
    """By a jump, or because whoever drives a generator or a task stops doing so."""
    ways = (ast.Return, ast.Raise, ast.Yield, ast.YieldFrom, ast.Await)
    return _breaks(loop.body) or any(isinstance(node, ways) for node in ast.walk(loop))
