"""Requests that come with no file: a task, or examples typed on the command line."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace
from keyword import iskeyword

from branchline.errors import BranchlineError
from branchline.execution.tasks import Task
from branchline.pyast import meanings
from branchline.pyast.naming import choose
from branchline.synthesis.intent import Intent
from branchline.synthesis.reading.assertions import read_condition
from branchline.synthesis.reading.collector import ExampleCollector
from branchline.synthesis.reading.prose import parsed, read_arrows, split_call
from branchline.synthesis.reading.request import Request, header_of
from branchline.synthesis.reading.stubs import Module, Stub
from branchline.synthesis.reading.written_example import WrittenExample
from branchline.wording import plural


def task_request(task: Task, most_examples: int | None = None) -> Request:
    kind, given, notes = task.spec.kind, task.spec.examples[:most_examples], list(task.unusable)
    name, description = _task_name(task, notes), str(task.row.get("description") or "")
    examples = []
    for number, example in enumerate(given, 1):
        if len(example.args) != len(given[0].args):
            notes.append(f"example {number}: it has another number of arguments than the first")
            continue
        listed = repr(list(example.args))[1:-1]
        call = f"{name or 'f'}({listed})" if kind == "function" else f"the input {listed}"
        examples.append(WrittenExample(example, f"example {number}", call, kind))
    if kind == "stdio" or not given:
        return Request(None, tuple(examples), tuple(notes), Intent(name, description=description))
    if not (args := given[0].args):
        return Request(None, (), (*notes, "a function needs at least one argument"))
    named = _task_parameters(task, len(args), notes)
    stub = _stub(name or "f", named or _parameter_names(name or "f", args))
    blanks = ("",) * len(args)
    intent = replace(header_of(stub), name=name, description=description)
    return Request(
        stub, tuple(examples), tuple(notes), intent if named else replace(intent, parameters=blanks)
    )


def _task_name(task: Task, notes: list[str]) -> str:
    name = task.row.get("name") or ""
    if name and not _is_name(name):
        notes.append(f'"name" is not used: {name!r} is not a Python name')
        return ""
    return str(name)


def _task_parameters(task: Task, count: int, notes: list[str]) -> list[str]:
    """Each is a name, which may have an annotation: "size" or "size: int"."""
    given = task.row.get("parameters") or []
    text = ", ".join(map(str, given)) if isinstance(given, list) else str(given)
    match parsed(f"def f({text}): ..."):
        case [ast.FunctionDef(args=ast.arguments(args=args))] if (
            len({arg.arg for arg in args}) == len(args) == count
        ):
            return [ast.unparse(arg) for arg in args]
    if given:
        notes.append(f'"parameters" is not used: it must list {plural(count, "different name")}')
    return []


def _is_name(name: object) -> bool:
    return isinstance(name, str) and name.isidentifier() and not iskeyword(name) and name[:2] != "__"


def _stub(name: str, parameters: Sequence[str]) -> Stub:
    return Module(f"def {name}({', '.join(parameters)}):\n    ...\n").stubs[0]


def typed_request(texts: Sequence[str]) -> Request:
    """From examples such as `f('a b') == 'b'` or `f(1, 2) -> 3`, all of one function."""
    texts = [text.strip().removeprefix("assert ").removeprefix(">>> ") for text in texts]
    call, _ = split_call(texts[0].removeprefix("not "))
    name = re.match(r"(?:not )?(\w+)\(", texts[0])
    if not (call and name and (call.args or call.keywords)):
        raise BranchlineError(f"an example looks like \"f('a b') == 'b'\", not {texts[0]!r}")
    keywords = [str(keyword.arg) for keyword in call.keywords]
    unnamed = [f"_{position}" for position in range(len(call.args))]
    examples = []
    for number, text in enumerate(texts, 1):
        stub = Module(f"def {name[1]}({', '.join(unnamed + keywords)}): ...\n# {text}\n").stubs[0]
        collector = ExampleCollector(stub, stub.module, {stub.name})
        match parsed(text):
            case [ast.Expr(ast.Compare() | ast.UnaryOp() as condition)]:
                read_condition(collector, condition, 0)
            case _:
                read_arrows(collector)
        if not collector.examples:
            reason = (
                collector.notes[0].rpartition("not used: ")[2]
                if collector.notes
                else f"it is no example of `{stub.name}`"
            )
            raise BranchlineError(f"cannot use {text!r}: {reason}")
        examples += [replace(stated, location=f"example {number}") for stated in collector.examples]
    names = _parameter_names(name[1], examples[0].example.args[: len(unnamed)], keywords) + keywords
    intent = Intent(
        name[1] if len(name[1]) > 1 else "", (*[""] * len(unnamed), *keywords), ("",) * len(names)
    )
    return Request(_stub(name[1], names), tuple(examples), (), intent)


def _parameter_names(function: str, args: Sequence[object], taken: Sequence[str] = ()) -> list[str]:
    if len(args) > 1 and all(type(arg) in (int, float) for arg in args):
        wanted = [tuple("abcde")] * len(args)
    else:
        wanted = [("n", "k", "m") if type(arg) is int else meanings.of_value(arg).names for arg in args]
    names = {function, *taken}
    return [choose(options, names) for options in wanted]
