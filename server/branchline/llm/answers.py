"""What a model answered, without its reasoning, and the code in that."""

from __future__ import annotations

import re
from dataclasses import dataclass
from textwrap import dedent
from typing import Any

_BLOCK = re.compile(r"(?ms)^([ \t]*)(`{3,})[ \t]*(\w*)[^\n]*\n(.*?)(?:^[ \t]*\2|\Z)")
_NOT_CODE = ("text", "txt", "plaintext", "output", "console", "pycon", "bash", "sh", "shell")
_DEFINITION = re.compile(r"(?im)^\s*(?:\w+ +)*(?:def|class|fn|func|function) +(?!test)|: *PROC|\bmain *\(.*{")


@dataclass(frozen=True)
class ChatAnswer:
    text: str
    truncated: bool

    @property
    def code(self) -> str:
        """The fenced block, closed or not, that is most like a program; else the whole answer."""
        return self._best_block(_DEFINITION)

    def code_defining(self, name: str) -> str:
        """Like `code`, but a block that defines this Python function comes first."""
        return self._best_block(re.compile(rf"\bdef +{re.escape(name)}\b"))

    def _best_block(self, wanted: re.Pattern[str]) -> str:
        """An example of use, or of output, may be longer than the code itself."""
        ranked = [
            (
                bool(wanted.search(code)),
                tag.lower() not in _NOT_CODE,
                len(code),
                dedent(code) if indent else code,
            )
            for indent, _, tag, code in _BLOCK.findall(self.text)
        ]
        code: str = max(ranked)[-1] if ranked else self.text
        return code.strip("\n").rstrip() + "\n" if code.strip() else ""


def read_completion(body: Any) -> tuple[ChatAnswer, bool]:
    """The answer in a chat completion, and whether the model reasoned first."""
    choice = body["choices"][0]
    message = choice["message"]
    content = message.get("content") or ""
    parts = content if isinstance(content, list) else [content]
    whole = "".join(
        part if isinstance(part, str) else part["text"]
        for part in parts
        if isinstance(part, str) or part.get("type", "text") in ("text", "output_text")
    )
    text = without_reasoning(whole)
    details = (body.get("usage") or {}).get("completion_tokens_details") or {}
    hidden = message.get("reasoning_content") or message.get("reasoning") or details.get("reasoning_tokens")
    reasoned = bool(hidden) or "think>" in whole or not text.strip()
    return ChatAnswer(text, choice.get("finish_reason") == "length"), reasoned


def without_reasoning(text: str) -> str:
    """Some servers put the opening `<think>` in the prompt, so that only the closing one is answered."""
    text = text.replace("\r\n", "\n")
    reasoning, closed, answer = text.partition("</think>")
    in_code = reasoning.count("```") % 2
    return answer if text.lstrip().startswith("<think>") or (closed and not in_code) else text
