"""The table in `commands.txt`, and recognizing a CICS, SQL or DL/I command by its name and options."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from branchline.languages.base import Fact
from branchline.languages.pli.data_files import read_data

SYSTEMS = {"cics": "cics_command", "sql": "sql_statement", "dli": "dli_command"}
"""The fact whose choices are each system's commands."""
RESPONSES = ("RESP", "RESP2", "NOHANDLE")
"""The options that every CICS command takes."""
SQL_EXPRESSIONS = {
    word: word for word in ("LIKE", "IN", "BETWEEN", "NULL", "EXISTS", "CASE", "AND", "OR", "COALESCE")
}
SQL_EXPRESSIONS |= {
    "SUBQUERY": "a subquery",
    "INDICATOR": "an indicator variable",
    "AGGREGATE": "an aggregate function",
}
"""What the conditions and columns of any query can hold."""
_QUERIES = ("SELECT", "DECLARE CURSOR", "UPDATE", "DELETE", "INSERT", "WITH", "MERGE")
_SYNONYMS = {"DATASET": "FILE", "DSIDERR": "FILENOTFOUND", "POSITION": "POS"}
_SQL_SYNONYMS = {"GO": "GOTO", "RIGHT": "LEFT", "FULL": "LEFT"}
_SQL_SYNONYMS |= dict.fromkeys(("COUNT", "SUM", "AVG", "MIN", "MAX"), "AGGREGATE")
_KEY_OF_KEYBOARD = re.compile(r"(P[AF])\d+")
_WORD = re.compile(r"[\[\]{}|]|(\w+)(\?)?(?:\((\w+)\))?")
_SEVERAL_TABLES = re.compile(r"\bFROM [\w$#@]+(?: \. )?(?: AS)?(?: [\w$#@]+)? ,")
_INDICATOR = re.compile(r": [^ ]+ (?:\. [^ ]+ )*: ")


class CommandOption(NamedTuple):
    name: str
    argument: str
    """The kind of its argument; empty if it has none."""


class OptionChoice(NamedTuple):
    """Rows of which a command has exactly one. An optional part has an empty row, last."""

    rows: tuple[tuple[CommandOption | OptionChoice, ...], ...]

    @property
    def is_optional(self) -> bool:
        return any(
            all(isinstance(part, OptionChoice) and part.is_optional for part in row) for row in self.rows
        )


def options_in(part: CommandOption | OptionChoice) -> Iterator[CommandOption]:
    if isinstance(part, CommandOption):
        yield part
    else:
        yield from (option for row in part.rows for each in row for option in options_in(each))


@dataclass(frozen=True, eq=False)
class EmbeddedCommand:
    system: str
    words: tuple[CommandOption, ...]
    """Its full name, whose words may have arguments too."""
    implied: str
    """A word of the name that may be left out."""
    syntax: OptionChoice

    @cached_property
    def name(self) -> str:
        return " ".join(word.name for word in self.words)

    @property
    def title(self) -> str:
        return f"EXEC {self.system.upper()} {self.name}"

    @cached_property
    def rule(self) -> str:
        """The fact whose choices are its options. In capitals, it is the command's own choice."""
        return f"{self.system} {self.name}".lower().replace(" ", "_")

    @cached_property
    def options(self) -> dict[str, CommandOption]:
        return {option.name: option for option in options_in(self.syntax) if option.name[0].isupper()}

    @cached_property
    def optional(self) -> list[str]:
        """The options that it does not always have."""
        always = [{each.name for each in row if isinstance(each, CommandOption)} for row in self.syntax.rows]
        return [name for name in self.options if not all(name in row for row in always)]


def option_symbol(name: str) -> str:
    return f"OPTION_{name.upper()}"


@cache
def _sections() -> dict[str, list[tuple[str, str]]]:
    text = read_data(__file__, "commands.txt")
    parts = re.split(r"(?m)^\[(\w+)\]$", text)
    return {
        name: re.findall(r"(?m)^([A-Z][^:\n]*):(.*)", body) for name, body in zip(parts[1::2], parts[2::2])
    }


def _choice(tokens: Iterator[re.Match[str]]) -> OptionChoice:
    """Read as far as the closing bracket."""
    rows: list[list[CommandOption | OptionChoice]] = [[]]
    for token in tokens:
        if token[0] in "]}":
            rows += [[]] * (token[0] == "]")
            break
        if token[0] == "|":
            rows.append([])
        else:
            rows[-1].append(CommandOption(token[1], token[3] or "") if token[1] else _choice(tokens))
    return OptionChoice(tuple(map(tuple, rows)))


@cache
def table() -> Mapping[str, EmbeddedCommand]:
    """Every command, by its `rule`."""
    found = []
    for system in SYSTEMS:
        for name, syntax in _sections()[system]:
            words = list(_WORD.finditer(name))
            named = tuple(CommandOption(word[1], word[3] or "") for word in words)
            implied = next((word[1] for word in words if word[2]), "")
            found.append(EmbeddedCommand(system, named, implied, _choice(_WORD.finditer(syntax))))
    return {command.rule: command for command in found}


@cache
def system_entries() -> Mapping[str, Sequence[str]]:
    """The kinds of each entry's arguments."""
    return {name: arguments.split() for name, arguments in _sections()["entries"]}


@cache
def of_verb(system: str, verb: str) -> list[EmbeddedCommand]:
    verb = _SYNONYMS.get(verb, "ALLOCATE" if verb == "ALLOC" else verb)
    return [each for each in table().values() if each.system == system and each.words[0].name == verb]


def facts() -> dict[str, Fact]:
    found = {}
    for system, rule in SYSTEMS.items():
        listed = [command for command in table().values() if command.system == system]
        needs = (f"{system}_verb",)
        found[rule] = Fact(
            rule.replace("_", " ").replace(system, system.upper()),
            {c.rule.upper(): c.title for c in listed},
            needs,
        )
        for command in listed:
            choices = {
                option_symbol(name): f"{command.title} with {name.replace('_', ' ')}"
                for name in command.optional
            }
            if choices:
                found[command.rule] = Fact(
                    f"options of {command.title}", choices, (*needs, command.rule.upper())
                )
    responses = {option_symbol(name): f"an EXEC CICS command with {name}" for name in RESPONSES}
    expressions = {
        option_symbol(name): f"an SQL query with {words}" for name, words in SQL_EXPRESSIONS.items()
    }
    entries = {f"CALL_{name}": f"CALL {name}" for name in system_entries()}
    return found | {
        "cics_response": Fact("response of a CICS command", responses, ("cics_verb",)),
        "sql_expression": Fact("expression in an SQL query", expressions, ("sql_verb",)),
        "system_call": Fact("call of a system's entry", entries, ("call_arguments",)),
    }


class CommandUse(NamedTuple):
    command: EmbeddedCommand
    options: Sequence[str]
    """Those that the table knows, in its order, and then those that all the system's commands share."""

    def choices(self) -> Iterator[tuple[str, str]]:
        """Each fact with its choice."""
        command = self.command
        yield SYSTEMS[command.system], command.rule.upper()
        for name in self.options:
            if name in command.optional:
                yield command.rule, option_symbol(name)
            elif name not in command.options:
                yield "sql_expression" if command.system == "sql" else "cics_response", option_symbol(name)


def recognize(system: str, words: Sequence[str]) -> CommandUse | None:
    """`words` are the tokens from the verb on, in capitals. None for a command that the table lacks."""
    keywords = _sql_keywords(words) if system == "sql" else _outside_parentheses(words)
    named = [
        (-len(command.words) + (command.implied not in ("", *keywords)), _position(command, keywords), number)
        for number, command in enumerate(of_verb(system, words[0]))
        if all(word.name in keywords or word.name == command.implied for word in command.words[1:])
    ]
    if not named:
        return None
    command = of_verb(system, words[0])[min(named)[2]]
    shared: Collection[str] = (
        RESPONSES
        if system == "cics"
        else SQL_EXPRESSIONS
        if command.name in _QUERIES and system == "sql"
        else ()
    )
    return CommandUse(command, [name for name in (*command.options, *shared) if name in keywords])


def _position(command: EmbeddedCommand, keywords: Mapping[str, int]) -> int:
    return keywords.get(command.words[-1].name, 0)


def _outside_parentheses(words: Sequence[str]) -> dict[str, int]:
    """Each option of a CICS or DL/I command, with its first position."""
    found: dict[str, int] = {}
    depth = 0
    for position, word in enumerate(words):
        depth += (word == "(") - (word == ")")
        if position and not depth:
            key = _KEY_OF_KEYBOARD.fullmatch(word)
            found.setdefault(f"{key[1]}n" if key else _SYNONYMS.get(word, word), position)
    return found


def _sql_keywords(words: Sequence[str]) -> dict[str, int]:
    """Each run of up to three words that are no host variables, with its first position."""
    plain = [
        "" if before in (":", ".") else _SQL_SYNONYMS.get(word, word)
        for before, word in zip(["", *words], words)
    ]
    found: dict[str, int] = {}
    for position in range(1, len(plain)):
        for length in (1, 2, 3):
            found.setdefault("_".join(plain[position : position + length]), position)
    if "(_SELECT" in found:
        found["SUBQUERY"] = 0
    if _INDICATOR.search(" ".join(words)):
        found["INDICATOR"] = 0
    if _SEVERAL_TABLES.search(" ".join(plain)):
        found["SEVERAL_TABLES"] = 0
    if "CURRENT_OF" in found:
        found.pop("WHERE", None)
    return found
