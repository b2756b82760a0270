"""Doctests, in docstrings and in comments. One that doctest would fail whatever the body is, is named."""

import ast
import builtins
import doctest
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from branchline.execution.literals import NotALiteral
from branchline.pyast.bindings import bound_names, free_names
from branchline.pyast.imports import imported_by
from branchline.synthesis.reading.assertions import read_condition, read_statement
from branchline.synthesis.reading.collector import ExampleCollector, substituted
from branchline.synthesis.reading.prose import parsed
from branchline.synthesis.reading.stubs import Module
from branchline.synthesis.reading.written_example import Raises

ENUM_REPR = re.compile(r"<(\w+\.\w+): [^<>]*>")


def read_doctests(collector: ExampleCollector) -> None:
    stub, module = collector.stub, collector.module
    for node in (module.tree, stub.owner, stub.node):
        if node and stub.mention in (text := ast.get_docstring(node, clean=False) or ""):
            _Session(collector, is_run=True).read(text, node.body[0].lineno - 1)
    for start, text in _commented(module):
        if stub.mention in text:
            _Session(collector, is_run=False).read(text, start)


@lru_cache(maxsize=8)
def _commented(module: Module) -> list[tuple[int, str]]:
    """Each run of comment lines that starts with a prompt, with its first line."""
    runs, end = [], 0
    for start in module.lines_with(">>>"):
        if start >= end:
            end = start
            while end < len(module.lines) and module.lines[end].lstrip().startswith("#"):
                end += 1
            if end > start:
                runs.append((start, "\n".join(line.strip()[1:] for line in module.lines[start:end])))
    return runs


class _Session:
    """The doctests of one text, which share their variables. Those in a comment are never run by doctest."""

    def __init__(self, collector: ExampleCollector, is_run: bool) -> None:
        self._collector, self._is_run = collector, is_run
        self._variables: dict[str, ast.expr] = {}
        self._bound = set(dir(builtins))

    def read(self, text: str, start: int) -> None:
        try:
            examples = doctest.DocTestParser().get_examples(text)
        except ValueError as error:
            self._collector.unusable(start, f"doctest cannot read it: {error}")
            self._fails(start)
            return
        for example in examples:
            line = start + example.lineno
            if (statements := parsed(example.source)) is not None:
                self._read_example(example, statements, line)
            elif self._collector.stub.mention in example.source:
                self._collector.unusable(line, "it is not valid Python")
                self._fails(line)

    def _read_example(self, example: doctest.Example, statements: list[ast.stmt], line: int) -> None:
        collector, tree = self._collector, ast.Module(statements, [])
        self._bound |= bound_names(tree) | {name for node in statements for name, _ in imported_by(node)}
        flags = sum(flag for flag, on in example.options.items() if on)
        for statement in statements:
            if not (
                isinstance(statement, ast.Expr)
                and collector.mentions(call := substituted(statement.value, self._variables))
            ):
                read_statement(collector, statement, self._variables, line)
                continue
            if flags & doctest.SKIP:
                collector.unusable(line, "doctest is told to skip it")
                continue
            for name in self._undefined(call):
                self._fails(line, f"`{name}` is not defined there")
            if example.exc_msg:
                name, _, message = example.exc_msg.rstrip("\n").partition(": ")
                is_open = flags & doctest.IGNORE_EXCEPTION_DETAIL
                raises = Raises(name.rpartition(".")[2], None if is_open else message)
                collector.add_raising(line, call, raises, judge="doctest", doctest_flags=flags)
            elif isinstance(call, ast.Compare) and example.want.strip() == "True":
                read_condition(collector, call, line)
            else:
                self._read_shown(call, example.want, flags, line)

    def _undefined(self, call: ast.expr) -> Iterator[str]:
        scope = self._collector.scope
        if not self._collector.module.lines_with("import *"):
            yield from (name for name in sorted(free_names(call) - self._bound) if not scope.binds(name))

    def _read_shown(self, call: ast.expr, written: str, flags: int, line: int) -> None:
        collector, want = self._collector, written.rstrip(" \n")
        judge = "doctest"
        match call:
            case ast.Call(ast.Name("print"), [inner], []):
                call, judge, value = inner, "print", self._printed(want)
                shown = f"{value}\n"
            case _:
                try:
                    value = collector.literal(ENUM_REPR.sub(r"\1", want)) if want else None
                except NotALiteral as error:
                    collector.unusable(
                        line, f"its result is {error}" if str(error)[:3] == "not" else str(error)
                    )
                    return
                shown = "" if value is None else f"{value!r}\n"
        # The sandbox has pure paths alone, which print under another name.
        as_real = re.sub(r"\bPure(?=(Posix|Windows)Path\()", "", shown)
        checker = doctest.OutputChecker()
        if (
            isinstance(value, set | frozenset)
            and len(value) > 1
            and any(type(each) is not int for each in value)
        ):
            collector.add(line, call, value)
            self._fails(line, "the order in which a set prints changes from run to run")
        elif checker.check_output(written, shown, flags):
            collector.add(line, call, value, judge=judge, shown=written, doctest_flags=flags)
        else:
            collector.add(line, call, value)
            if not checker.check_output(written, as_real, flags):
                has_blanks = shown.strip() == written.strip()
                printed = f"it prints {shown.strip()[:60] or 'nothing'}"
                self._fails(line, "the result ends in spaces" if has_blanks else printed)

    def _printed(self, want: str) -> Any:
        try:
            if str(value := self._collector.literal(want)) == want:
                return value
        except NotALiteral:
            pass
        return want.replace("<BLANKLINE>", "")

    def _fails(self, line: int, reason: str | None = None) -> None:
        if self._is_run:
            self._collector.failing_doctests.append(self._collector.module.location(line))
            if reason:
                self._collector.note(line, f"used, but doctest will fail it as written: {reason}")
