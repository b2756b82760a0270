"""Requests that come with no file: a task, or examples typed on the command line."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace

from branchline.errors import BranchlineError
from branchline.execution.tasks import Task
from branchline.synthesis.reading.assertions import read_condition
from branchline.synthesis.reading.claims import Claim, Collector
from branchline.synthesis.reading.prose import parsed, read_arrows, split_call
from branchline.synthesis.reading.request import Request
from branchline.synthesis.reading.stubs import Module
from branchline.synthesis.writing import meanings
from branchline.synthesis.writing.naming import choose


def task_request(task: Task, most_examples: int | None = None) -> Request:
    kind, examples, notes = task.spec.kind, task.spec.examples[:most_examples], list(task.unusable)
    claims = []
    for number, example in enumerate(examples, 1):
        if len(example.args) == len(examples[0].args):
            call = (
                f"f({repr(list(example.args))[1:-1]})"
                if kind == "function"
                else f"the input {example.args[0]!r}"
            )
            claims.append(Claim(example, f"example {number}", call, kind))
        else:
            notes.append(f"example {number}: it has another number of arguments than the first")
    description = str(task.row.get("description") or "")
    if kind == "stdio" or not examples:
        return Request(None, tuple(claims), tuple(notes), description)
    module = Module(f"def f({', '.join(_parameter_names('f', examples[0].args))}):\n    ...\n")
    if not module.stubs:
        return Request(None, (), (*notes, "a function needs at least one argument"))
    return Request(module.stubs[0], tuple(claims), tuple(notes), description)


def typed_request(texts: Sequence[str]) -> Request:
    """From examples such as `f('a b') == 'b'` or `f(1, 2) -> 3`, all of one function."""
    texts = [text.strip().removeprefix("assert ").removeprefix(">>> ") for text in texts]
    call, _ = split_call(texts[0].removeprefix("not "))
    name = re.match(r"(?:not )?(\w+)\(", texts[0])
    if not (call and name and (call.args or call.keywords)):
        raise BranchlineError(f"an example looks like \"f('a b') == 'b'\", not {texts[0]!r}")
    keywords = [str(keyword.arg) for keyword in call.keywords]
    unnamed = [f"_{position}" for position in range(len(call.args))]
    claims = []
    for number, text in enumerate(texts, 1):
        stub = Module(f"def {name[1]}({', '.join(unnamed + keywords)}): ...\n# {text}\n").stubs[0]
        collector = Collector(stub, stub.module, {stub.name})
        match parsed(text):
            case [ast.Expr(ast.Compare() | ast.UnaryOp() as condition)]:
                read_condition(collector, condition, 0)
            case _:
                read_arrows(collector)
        if not collector.claims:
            reason = (
                collector.notes[0].rpartition("not used: ")[2]
                if collector.notes
                else f"it is no example of `{stub.name}`"
            )
            raise BranchlineError(f"cannot use {text!r}: {reason}")
        claims += [replace(claim, place=f"example {number}") for claim in collector.claims]
    names = _parameter_names(name[1], claims[0].example.args[: len(unnamed)], keywords) + keywords
    return Request(Module(f"def {name[1]}({', '.join(names)}):\n    ...\n").stubs[0], tuple(claims), ())


def _parameter_names(function: str, args: Sequence[object], taken: Sequence[str] = ()) -> list[str]:
    if len(args) > 1 and all(type(arg) in (int, float) for arg in args):
        wanted = [tuple("abcde")] * len(args)
    else:
        wanted = [("n", "k", "m") if type(arg) is int else meanings.of_value(arg).names for arg in args]
    names = {function, *taken}
    return [choose(options, names) for options in wanted]
