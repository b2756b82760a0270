"""Whether a command of CICS, SQL or DL/I has the options that it needs, and none that exclude each other."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence, Set

from branchline.languages.pli.semantics.commands import CommandOption, OptionChoice, options_in, recognize
from branchline.languages.pli.semantics.symbols import QualifiedName

EVERY_ROW = "has no WHERE, so it changes every row"
_HOST_VARIABLE = re.compile(r"\r:\r([\w$#@]+(?:\r\.\r[\w$#@]+)*)")
_REPEATABLE = ("ADDRESS", "ASSIGN", "FORMATTIME", "HANDLE", "IGNORE", "INQUIRE", "QUERY")
"""The table lists their options as alternatives, so that the writer takes one, but they may have several."""


def errors(words: Sequence[str]) -> Iterator[str]:
    """`words` are the tokens after EXEC. The table lacks rare options, so only what it has is judged."""
    use = recognize(words[0].lower(), words[1:])
    if use is None or words[1] in _REPEATABLE:
        return
    command, given = use.command, set(use.options) & use.command.options.keys()
    if words[0] == "SQL":
        if command.name in ("UPDATE", "DELETE") and not given:
            yield f"{command.title} {EVERY_ROW}"
    elif not _matches(command.syntax, given):
        listed = ", ".join(name for name in use.options if name in given) or "none"
        yield f"{command.title} lacks an option that it needs, or has two that conflict; it has {listed}"


def _matches(part: CommandOption | OptionChoice, given: Set[str]) -> bool:
    """Whether the given options that occur in `part` are those of one way through it."""
    if isinstance(part, CommandOption):
        return part.name in given
    mine = given & {option.name for option in options_in(part)}
    return any(
        mine <= {option.name for each in row for option in options_in(each)}
        and all(_matches(each, mine) for each in row)
        for row in part.rows
    )


def host_variables(words: Sequence[str]) -> Iterator[QualifiedName]:
    for found in _HOST_VARIABLE.findall("\r".join(words)) if words[0] == "SQL" else ():
        yield tuple(found.split("\r.\r"))
