"""When the examples allow several functions, the examples that would decide, as lenses and a message.

# f([3, 1, 70]) -> 70             Add example: f([9, 2]) → 9 | Add example: f([9, 2]) → 2
def f(xs): return max(xs)
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from branchline.synthesis.reading.stubs import Stub
from branchline.synthesis.results import Answer, ExampleChoice, Result, brief
from branchline.synthesis.writing.edits import example_edit, with_body


@dataclass(frozen=True)
class Question:
    text: str
    """It holds for as long as the document has this text."""
    stub: Stub
    choices: dict[str, ExampleChoice | Answer]
    """By title. A bare answer is a guess, which the user may take without an example."""

    @staticmethod
    def about(result: Result, text: str) -> Question:
        assert result.request.stub
        choices: dict[str, ExampleChoice | Answer] = {
            f"Add example: {brief(each.call, 60)} → {brief(repr(each.value), 40)}": each
            for each in result.choices
        }
        if result.guess and not result.answer:
            body = " ".join(" ".join(result.guess.body.lines).split())
            choices[f"Use the guess: {brief(body, 60)}"] = result.guess
        return Question(text, result.request.stub, choices)

    def answered(self, title: str) -> str:
        """The document's text once that choice is made."""
        choice = self.choices[title]
        if isinstance(choice, Answer):
            return with_body(self.stub, choice.body)
        example = example_edit(self.stub, choice.call, repr(choice.value))
        return with_body(self.stub, choice.answer.body, example)

    def header(self, lines: Sequence[str]) -> int:
        """The function's line in `text`, where imports may have moved it and others may share its name."""
        is_header = re.compile(rf"\s*(async\s+)?def\s+{re.escape(self.stub.name)}\b").match
        earlier = sum(1 for line in self.stub.module.lines[: self.stub.line] if is_header(line))
        headers = [number for number, line in enumerate(lines) if is_header(line)]
        return headers[earlier] if earlier < len(headers) else self.stub.line
