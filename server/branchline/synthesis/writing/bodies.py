"""A candidate as the body of the user's function, or as a tidy script."""

import ast
import copy
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from branchline.execution.examples import Example
from branchline.pyast import meanings
from branchline.pyast.bindings import names_in, own_nodes
from branchline.pyast.imports import import_lines
from branchline.pyast.naming import name_variables
from branchline.pyast.resolution import fresh, resolved
from branchline.pyast.simplification import assign, call, load, simplified
from branchline.pyast.subexpressions import in_steps
from branchline.synthesis.reading.stubs import Module, Stub
from branchline.synthesis.writing.imports import Imports
from branchline.synthesis.writing.printer import CodeStyle, lines_of

Repair = Callable[[list[ast.stmt], list[str]], None]
"""Changes a body's statements in place, given the variables of its parameters."""


@dataclass(frozen=True)
class Body:
    lines: tuple[str, ...]
    """Indented as they go in the file, without line ends."""
    new_imports: tuple[str, ...]
    program: str
    """A module that stands alone: these very lines, under a plain header and the imports that they use."""


def style_of(stub: Stub) -> CodeStyle:
    module = stub.module
    blocks = (
        (module.indent(node.lineno - 1), module.indent(node.body[0].lineno - 1))
        for node in (stub.node, *module.tree.body)
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
    )
    indent = next((inner[len(outer) :] for outer, inner in blocks if len(inner) > len(outer)), "    ")
    return CodeStyle(indent, *_spelling_of(module))


@lru_cache(maxsize=2)
def _spelling_of(module: Module) -> tuple[str, bool]:
    """The file's usual quote, and whether text beyond ASCII must be escaped."""
    code = re.sub(r"(?s)\"\"\".*?\"\"\"|'''.*?'''|#[^\n]*", "", module.text[:50_000])
    quotes = Counter(found[0] for found in re.findall(r"\"[^\"\n]*\"|'[^'\n]*'", code))
    is_legacy = re.search(r"coding[:=]\s*(?!utf)\w", "".join(module.lines[:2]), re.IGNORECASE)
    has_raw_bytes = re.search("[\udc80-\udcff]", module.text)
    return "'" if quotes["'"] > quotes['"'] else '"', bool(is_legacy or has_raw_bytes)


def write_body(
    source: str,
    stub: Stub,
    examples: Sequence[Example],
    *,
    polish: bool = True,
    keep_names: bool = False,
    repairs: Sequence[Repair] = (),
) -> Body:
    statements, variables, itself = _as_body(resolved(source), stub)
    for repair in repairs:
        repair(statements, variables)
    if polish:
        statements = _polished(statements)
    imports = Imports.of(stub.module.tree, (stub.owner or stub.node).lineno, stub.all_parameters)
    imports.taken.add(stub.name)
    imports.spell(statements)
    samples = [max(column, key=lambda value: len(repr(value))) for column in zip(*(e.args for e in examples))]
    parameters = dict(zip(variables, map(meanings.of_value, samples, stub.parameters)))
    name_variables(
        statements, parameters | {itself: meanings.Meaning((stub.name,))}, imports.taken, keep_names
    )
    style = style_of(stub)
    lines = lines_of(statements, style, body_margin(stub, style))
    # A method's own name hides nothing in its body, and is not callable there.
    header = f"def {'method_' if stub.owner else ''}{stub.name}({', '.join(stub.parameters)}):"
    return Body(tuple(lines), tuple(import_lines(imports.added)), _module(imports, [header, *lines]))


def write_script(source: str, *, polish: bool = True, keep_names: bool = False) -> Body:
    statements = _polished(resolved(source)) if polish else resolved(source)
    imports = Imports(set())
    imports.spell(statements)
    name_variables(statements, {}, imports.taken, keep_names)
    lines = lines_of(statements, CodeStyle())
    return Body(tuple(lines), tuple(import_lines(imports.added)), _module(imports, lines))


def body_margin(stub: Stub, style: CodeStyle) -> str:
    if stub.is_inline:
        return stub.module.indent(stub.line) + style.indent
    return stub.module.indent(stub.node.body[0].lineno - 1)


def returning(wrap: Callable[[ast.expr], ast.expr]) -> Repair:
    """A repair that passes each returned value through `wrap`."""

    def repair(statements: list[ast.stmt], _: list[str]) -> None:
        for node in list(own_nodes(ast.Module(statements, []))):
            if isinstance(node, ast.Return) and node.value:
                node.value = wrap(node.value)

    return repair


def copying(positions: Sequence[int], function: str) -> Repair:
    """A repair that makes the body work on copies of some arguments."""

    def repair(statements: list[ast.stmt], variables: list[str]) -> None:
        for variable in reversed([variables[position] for position in positions]):
            match statements[0]:
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "sort"), [], options)) if (
                    name == variable
                ):
                    statements[0] = assign(name, ast.Call(load("sorted"), [load(name)], options))
                case _:
                    statements.insert(0, assign(variable, call(function, load(variable))))

    return repair


def _polished(statements: list[ast.stmt]) -> list[ast.stmt]:
    return simplified(in_steps(copy.deepcopy(simplified(statements))))


def _module(imports: Imports, lines: list[str]) -> str:
    needed = import_lines(imports.used)
    return "\n".join([*needed, *["", ""] * bool(needed), *lines, ""])


def _as_body(program: list[ast.stmt], stub: Stub) -> tuple[list[ast.stmt], list[str], str]:
    """One body that holds the helpers too; the variables of its parameters; and that of the function."""
    entry = [node for node in program if isinstance(node, ast.FunctionDef)][-1]
    shared = list(_needed_by(entry, program))
    variables = [arg.arg for arg in entry.args.args]
    signature = stub.node.args
    can_call_itself = not (stub.owner or signature.vararg or signature.kwonlyargs or signature.kwarg)
    is_recursive = entry.name in names_in(entry, *shared)
    is_plain = len(variables) == len(stub.parameters) and not (entry.args.kwonlyargs or entry.args.vararg)
    needs_own_def = shared or entry.decorator_list or entry.args.defaults or not can_call_itself
    if is_plain and not (is_recursive and needs_own_def):
        body = shared + [node for node in entry.body if not isinstance(node, ast.Global)]
        itself = entry.name
    else:
        variables, itself = [fresh() for _ in stub.parameters], fresh()
        body = [*shared, entry, ast.Return(call(entry.name, *map(load, variables)))]
    for node in ast.walk(ast.Module(body, [])):
        if isinstance(node, ast.FunctionDef):
            node.body = [
                ast.Nonlocal(each.names) if isinstance(each, ast.Global) else each for each in node.body
            ]
    return body, variables, itself


def _needed_by(entry: ast.FunctionDef, program: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The other top-level statements, but for unused helpers and the trial calls that an LLM likes to add."""
    others = [node for node in program if node is not entry]
    for node in others:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            if node.name in names_in(entry, *(other for other in others if other is not node)):
                yield node
        elif entry.name not in names_in(node):
            yield node
