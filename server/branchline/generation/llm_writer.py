"""The LLM as a writer, in the evaluator-optimizer loop that the coverage paper proposes."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from branchline.coverage.layout import Layout
from branchline.generation import prompts
from branchline.generation.checking import examine
from branchline.generation.writing import Program
from branchline.grammar.graph import Path
from branchline.languages.base import Style
from branchline.languages.subjects import SUBJECTS
from branchline.llm import Chat, ChatAnswer, Message, NoAnswerError

REPAIRS = 2
FEWEST_CALLS = 3
"""A snippet, its program and a critique. Each repair is one more."""


def opening_prompts(layout: Layout, style: Style, path: Path, seed: str) -> tuple[str, str]:
    subject = Random(seed).choice(SUBJECTS).name
    return prompts.snippet(layout.language, path, subject), prompts.completion(layout.language, path, style)


@dataclass(frozen=True)
class LlmWriter:
    chat: Chat
    layout: Layout
    style: Style
    repairs: int = REPAIRS
    objection: Callable[[Program], str | None] = lambda program: None
    """The user's own compiler."""

    def write(self, path: Path, seed: str) -> Program | str:
        """A program that passed every check, or why there is none. Raises if the endpoint fails."""
        messages: list[Message] = []
        number = Random(seed).randrange(2**31)

        def ask(prompt: str) -> ChatAnswer:
            messages.append({"role": "user", "content": prompt})
            answer = self.chat.ask(messages, seed=number)
            messages.append({"role": "assistant", "content": answer.text or "(nothing)"})
            return answer

        first, prompt = opening_prompts(self.layout, self.style, path, seed)
        accepted: Program | None = None
        try:
            snippet = ask(first).code
            for attempt in range(self.repairs + 1):
                result = self._judge(ask(prompt), snippet, path, attempt)
                if isinstance(result, list):
                    findings = result
                elif accepted or attempt == self.repairs:
                    return result
                else:
                    accepted = result
                    opinion = ask(prompts.critique(self.layout.language)).text.strip()
                    if not opinion or re.match(r"(?i)\W*ok\b", opinion):
                        return accepted
                    findings = [opinion]
                prompt = prompts.repair(findings)
        except NoAnswerError:
            if not accepted:
                raise
        return accepted or f"rejected after {self.repairs} repairs: {findings[0]}"

    def _judge(self, answer: ChatAnswer, snippet: str, path: Path, attempt: int) -> Program | list[str]:
        text = answer.code
        if answer.truncated or not text:
            return [
                "the answer was cut off; write a shorter one" if answer.truncated else "the answer was empty"
            ]
        verdict = examine(self.layout, text, [path], self.style)
        if verdict.findings:
            return list(verdict.findings)
        # A repair may have rewritten the snippet, and then only the whole program is known to hold the path.
        kept = snippet and "".join(snippet.split()) in "".join(text.split())
        inputs = prompts.INPUTS if self.style.runnable else ()
        program = Program(
            text, snippet if kept else text, verdict.taken, verdict.summary, "llm", attempt, inputs=inputs
        )
        objection = self.objection(program)
        return [f"the compiler says: {objection}"] if objection else program
