"""Rewrites a generated function as a script that reads standard input and prints."""

from random import Random
from typing import Any

from branchline.aster.training.problems.generated.functions import Function
from branchline.execution.examples import Example

_READERS = {int: "int(input())", float: "float(input())", str: "input()"}
_LIST_READERS = {int: "list(map(int, input().split()))", str: "input().split()"}
_VERDICTS = (("YES", "NO"), ("YES", "NO"), ("Yes", "No"), ("yes", "no"), ("1", "0"))


def _shape(values: list[Any]) -> tuple[type, ...] | None:
    """(int,), (list, int) and so on, if every value has that shape and fits on its line."""
    types = set(map(type, values))
    if len(types) != 1:
        return None
    if types == {list}:
        items = [item for value in values for item in value]
        inner = _shape(items) if all(values) else None
        spaced = inner == (str,) and any(item.split() != [item] for item in items)
        return (list, *inner) if inner and not spaced else None
    if types == {str} and not all(value and value == value.strip() and "\n" not in value for value in values):
        return None
    return tuple(types) if types <= {int, float, str, bool} else None


def _line(value: Any) -> str:
    return " ".join(map(str, value)) if type(value) is list else str(value)


def _reading(rng: Random, function: Function) -> tuple[list[str], list[list[str]]] | None:
    """The statements that read the arguments, and each example's lines. Numbers come first."""
    columns = {name: [e.args[at] for e in function.examples] for at, name in enumerate(function.parameters)}
    shapes = {name: _shape(values) or () for name, values in columns.items()}
    header = {name: values for name, values in columns.items() if shapes[name] == (int,)}
    rest = [name for name in columns if name not in header]
    if rest and shapes[rest[0]] in ((list, int), (list, list, int), (list, str), (str,)):
        counted = rng.random() < (0.4 if shapes[rest[0]] == (str,) else 0.85) or len(shapes[rest[0]]) == 3
        header = {"size": list(map(len, columns[rest[0]]))} | header if counted else header
    statements: list[str] = []
    lines: list[list[str]] = [[] for _ in function.examples]

    def read(statement: str, rows: list[list[Any]]) -> None:
        statements.append(statement)
        for written, row in zip(lines, rows):
            written += map(_line, row)

    if len(header) > 1 and rng.random() < 0.85:
        read(
            f"{', '.join(header)} = map(int, input().split())", [[list(row)] for row in zip(*header.values())]
        )
    else:
        for name, values in header.items():
            read(f"{name} = int(input())", [[value] for value in values])
    for name in rest:
        shape, values = shapes[name], columns[name]
        tall = name == rest[0] and "size" in header and shape[:1] == (list,)
        if tall and shape == (list, list, int):
            read(f"{name} = [{_LIST_READERS[int]} for _ in range(size)]", values)
        elif tall and shape[1] in _READERS and rng.random() < (0.7 if shape[1] is str else 0.12):
            read(f"{name} = [{_READERS[shape[1]]} for _ in range(size)]", values)
        elif len(shape) == 2 and shape[1] in _LIST_READERS:
            read(f"{name} = {_LIST_READERS[shape[1]]}", [[value] for value in values])
        elif len(shape) == 1 and shape[0] in _READERS:
            read(f"{name} = {_READERS[shape[0]]}", [[value] for value in values])
        else:
            return None
    return statements, lines


def script(rng: Random, function: Function) -> tuple[str, list[Example]] | None:
    """The script and its examples, or None if the function's values do not suit lines of text."""
    outputs = [example.output for example in function.examples]
    shape = _shape(outputs)
    if not shape or len(shape) > 2 or not function.single_exit or not (reading := _reading(rng, function)):
        return None
    statements, inputs = reading
    result = f"*({function.result})" if len(shape) == 2 else function.result
    if shape == (bool,):
        yes, no = rng.choice(_VERDICTS)
        result, outputs = f"{yes!r} if ({result}) else {no!r}", [yes if output else no for output in outputs]
    statements += [*function.statements, f"print({result})"]
    cases = list(zip(inputs, map(_line, outputs)))
    if rng.random() < 0.25:
        statements = ["for _ in range(int(input())):", *(f"    {line}" for line in statements)]
        batches = [rng.sample(cases, rng.randint(1, 3 if len(inputs[0]) == 1 else 2)) for _ in cases]
        cases = [
            (
                [str(len(batch)), *(line for lines, _ in batch for line in lines)],
                "\n".join(out for _, out in batch),
            )
            for batch in batches
        ]
    examples = [Example(("\n".join(lines) + "\n",), output + "\n") for lines, output in cases]
    return "\n".join([*function.imports, *statements, ""]), examples
