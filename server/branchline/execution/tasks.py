"""Task files: JSON Lines, plain or gzipped, one problem a line."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from branchline.errors import BranchlineError
from branchline.execution.examples import Example, Kind, Spec
from branchline.execution.literals import NotALiteral, read_literal
from branchline.sources import BadRow, json_rows


@dataclass(frozen=True)
class Task:
    id: Any
    spec: Spec
    unusable: tuple[str, ...]
    """Why each example that is not in `spec` could not be read."""
    row: dict[str, Any]
    """The whole line, for `solutions`, `hidden`, `description` and the like."""


def read_tasks(path: Path) -> Iterator[Task]:
    """Each task of a file, in order. A line that is not a task raises, with its number."""
    for number, row in read_rows(path):
        try:
            yield task_from_row(row, default_id=number)
        except BranchlineError as error:
            raise BranchlineError(f"{path}:{number}: {error}") from None


def read_rows(path: Path) -> Iterator[tuple[int, Any]]:
    """Each line's number and JSON value. Quicker than `read_tasks`, as no example is read."""
    for number, row in json_rows(path, "strict"):
        if isinstance(row, BadRow):
            raise BranchlineError(f"{path}:{number}: this row {row.reason}")
        yield number, row


def task_from_row(row: Any, default_id: Any = None, field: str = "examples") -> Task:
    """The task whose examples are the row's `field`."""
    if not isinstance(row, dict) or not isinstance(row.get(field), list):
        raise BranchlineError(f'a task is an object with a list of "{field}"')
    kind = row.get("kind", "function")
    if kind not in ("function", "stdio"):
        raise BranchlineError(f'"kind" is "function" or "stdio", not {kind!r}')
    examples, unusable = [], []
    for number, pair in enumerate(row[field], 1):
        try:
            examples.append(_example(kind, pair))
        except NotALiteral as error:
            unusable.append(f"example {number}: {error}")
    return Task(row.get("id", default_id), Spec(kind, tuple(examples)), tuple(unusable), row)


def _example(kind: Kind, pair: Any) -> Example:
    if not isinstance(pair, dict) or not all(isinstance(pair.get(key), str) for key in ("input", "output")):
        raise NotALiteral('"input" and "output" must both be strings')
    if kind == "stdio":
        return Example((pair["input"],), pair["output"])
    args = read_literal(pair["input"])
    if not isinstance(args, tuple):
        raise NotALiteral('"input" must be a tuple of arguments, such as `(1,)`')
    return Example(args, read_literal(pair["output"]))
