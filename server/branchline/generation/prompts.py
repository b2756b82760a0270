"""What an LLM is asked. Prompts are made from the grammar alone, and hold nothing of the workspace.

The first follows Figure 7 of the coverage paper, and the second its step to a compilation unit.
"""

from __future__ import annotations

from collections.abc import Sequence

from branchline.generation.writing import SHORT
from branchline.grammar.graph import Path
from branchline.languages.base import Language, Style
from branchline.wording import plural

INPUTS = ("7 \n12 \n3 \n", "0 \n1 \n1 \n", "100 \n5 \n100 \n", "-4 \n2 \n50 \n")
"""What a runnable program is run on. Some PL/I libraries need the blank after a line's last item."""
_RUNNABLE = (
    "It reads three whole numbers from standard input, one a line, and prints what it computes from them. "
    "It uses no file, clock or random number."
)


def snippet(language: Language, path: Path, subject: str) -> str:
    grammar = language.grammar
    parts = [
        f"<{language.describe(symbol)}>"
        if symbol in grammar.rules or not grammar.terminals[symbol].literal
        else grammar.label(symbol)
        for symbol in path.symbols
    ]
    if path.rule == language.sequence_rule:
        task = f"consisting of {plural(len(parts), 'statement')}"
        layout = "\n".join(parts)
        place = ["Write exactly these statements, in this order."]
    else:
        task = f"that contains one {language.describe(path.rule)}"
        layout = " ".join(parts) or "(none of its optional parts)"
        place = ["Keep everything outside <...> as it is written, and add no part to it."]
    instructions = [
        f"Replace each placeholder (<...>) with valid {language.title} of that kind.",
        *place,
        f"Make it realistic code about {subject}, with compound expressions where they are natural.",
        "Answer with one fenced code block and nothing else.",
    ]
    return (
        f"Generate a {language.title} snippet {task} in the following format.\n\n"
        f"# Format\n\n{layout}\n\n# Instructions\n\n{_bullets(instructions)}"
    )


def completion(language: Language, path: Path, style: Style) -> str:
    fewest, most = style.lines or SHORT
    instructions = [
        f"It is {fewest} to {most} lines long, and declares or defines all that it uses.",
        *language.guidance(),
        *[_RUNNABLE] * style.runnable,
        *(f"It does not use {language.grammar.label(symbol)}." for symbol in sorted(style.excluded)),
        "Answer with one fenced code block and nothing else.",
    ]
    if path.rule == language.sequence_rule:
        inside = ", which is directly inside ".join(f"a `{clause}` part" for clause in reversed(path.context))
        instructions.insert(0, f"The snippet's statements are the whole body of {inside or 'one block'}.")
    return f"Complete that snippet to a whole {language.title} program.\n\n{_bullets(instructions)}"


def critique(language: Language) -> str:
    return (
        f"Review that program as an experienced {language.title} programmer. If it is correct and natural, "
        "answer with the one word OK. Otherwise list at most three faults, without code."
    )


def repair(findings: Sequence[str]) -> str:
    return (
        f"That program is not accepted:\n\n{_bullets(findings[:10])}\n\n"
        "Mend it, keeping to the format. Answer with the whole program in one fenced code block."
    )


def _bullets(items: Sequence[str]) -> str:
    return "\n".join(f"- {item}" for item in items)
