"""Templates of valid CICS, SQL and DL/I commands, drawn from the table in `semantics/commands.txt`.

The table says which options go together. `commands.txt` here has the text of each kind of argument.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from random import Random

from branchline.languages.derivation.choices import Choices
from branchline.languages.pli.data_files import read_data
from branchline.languages.pli.semantics import commands
from branchline.languages.pli.semantics.commands import CommandOption, EmbeddedCommand, OptionChoice

_ENDINGS = ("cics_return", "cics_xctl", "cics_abend", "dli_roll", "sql_signal")
"""Nothing runs after these."""
_DECLARATIVES = re.compile(r"sql_(declare|include|whenever|begin|end)\w*")
_WITHOUT_TEXT = {"cics": ("cics_syncpoint", "cics_return"), "sql": ("sql_commit",), "dli": ("dli_term",)}
_USUAL = {"cics": "cics_link", "sql": "sql_select", "dli": "dli_gu"}
_USUAL_OPTIONS = {"sql_select": ("WHERE",), "sql_declare_cursor": ("WHERE",), "cics_receive": ("INTO",)}
"""The table allows a command without these, but it would be of little use."""
_SEQUENCES = (
    "cics_startbr cics_readnext|cics_readprev|cics_resetbr cics_endbr",
    "cics_read:UPDATE cics_rewrite|cics_unlock",
    "cics_asktime:ABSTIME cics_formattime",
    "cics_allocate cics_connect_process cics_free",
    "cics_enq cics_deq",
    "cics_getmain cics_freemain",
    "cics_load cics_release",
    "cics_post cics_wait_event",
    "cics_push_handle cics_pop_handle",
    "cics_run_transid cics_fetch_child",
    "cics_start:REQID cics_cancel",
    "cics_send_text:ACCUM cics_send_page|cics_purge_message",
    "cics_startbrowse_container cics_getnext_container cics_endbrowse_container",
    "cics_spoolopen_output cics_spoolwrite cics_spoolclose",
    "cics_spoolopen_input cics_spoolread cics_spoolclose",
    "dli_gu dli_repl|dli_dlet|dli_gnp",
    "dli_schd dli_term",
    "sql_declare_cursor sql_open sql_fetch sql_close",
    "sql_call sql_associate sql_allocate_cursor",
    "sql_prepare sql_execute",
    "sql_savepoint sql_release_savepoint",
    "sql_begin_declare_section sql_end_declare_section",
    "sql_update sql_commit|sql_get_diagnostics",
)
"""Each command needs those before it, with the option after the colon. `|` parts the commands of one step."""
_CLOSING = re.compile(r"endbr|close|deq|freemain|pop_handle|end_declare|_free$")
"""These last steps also follow each step before them."""
_IMPLIES = {
    **dict.fromkeys(("PRIOR", "FIRST", "LAST", "ABSOLUTE"), "SCROLL"),
    "ROWSET": "WITH_ROWSET_POSITIONING",
    "CURRENT_OF": "FOR_UPDATE",
}
"""What an option asks of the cursor's declaration."""
_SHARED = frozenset({"RBA", "RRN", "REQID", "SYSID", "CHANNEL", "LENGTH"})
"""The commands of a sequence agree in these."""


def template(rule: str, symbols: Sequence[str], rng: Random, choices: Choices) -> str | None:
    """Statements along a path of `exec_stmt`, of a rule of verbs, or of a command's fact; else None."""
    table, wanted = commands.table(), symbols[0].removeprefix("OPTION_") if symbols else ""
    if rule == "system_call":
        return _system_call(wanted.removeprefix("CALL_"))
    if rule == "exec_stmt":
        system = symbols[1].lower()
        has_text = "COMMAND_TEXT" in symbols
        candidates = [table[each] for each in _WITHOUT_TEXT[system]]
        if not has_text:
            return _fragment(
                next((each for each in candidates if _permits(choices, each)), candidates[0]),
                {},
                rng,
                choices,
            )
        candidates, wanted = (
            [each for each in table.values() if each.system == system and not each.syntax.is_optional],
            "",
        )
    elif rule.endswith("_verb"):
        candidates, wanted = commands.of_verb(rule.removesuffix("_verb"), wanted), ""
    elif rule in commands.SYSTEMS.values():
        candidates, wanted = [table[wanted.lower()]], ""
    elif rule == "cics_response":
        candidates = [
            table[each] for each in ("cics_link", "cics_read", "cics_receive_map", "cics_writeq_ts")
        ]
    elif rule == "sql_expression":
        candidates = [table["sql_select"]]
    elif rule in table:
        candidates = [table[rule]]
    else:
        return None
    rules = {each.rule for each in candidates}
    wanted = re.sub(r"^(P[AF])N$", r"\1n", wanted)
    seen = choices.observed(
        (), "#command", rng, lambda use: use[0] in rules and (not wanted or wanted in use)
    )
    command = table[seen[0]] if seen and seen[0] in table else rng.choice(candidates)
    weights = dict.fromkeys(seen[1:] if seen else (), 1) | ({wanted: 100} if wanted else {})
    return _fragment(command, weights, rng, choices)


def everyday(rng: Random, choices: Choices, system: str, ending: bool = False) -> str:
    """One executable command as the profile has it. What it needs goes before and after its fragment."""
    table = commands.table()

    def fits(use: Sequence[str]) -> bool:
        is_known = use[0] in table and table[use[0]].system == system
        return is_known and not _DECLARATIVES.fullmatch(use[0]) and (ending or use[0] not in _ENDINGS)

    rule, *options = choices.observed((), "#command", rng, fits) or (_USUAL[system],)
    before, text, after = _in_sequence(table[rule], dict.fromkeys(options, 1), rng, choices)
    return f"{{before: {before}}}" * bool(before) + text + f"{{after: {after}}}" * bool(after)


def _fragment(command: EmbeddedCommand, weights: Mapping[str, int], rng: Random, choices: Choices) -> str:
    before, text, after = _in_sequence(command, weights, rng, choices)
    if command.rule in _ENDINGS:
        text = f"IF {{test}} THEN {text}"
    elif " RESP(" in text:
        text += " IF {read: FIXED BINARY(31) \\ response} ^= DFHRESP(NORMAL) THEN {complain}"
    elif command.system == "sql" and not _DECLARATIVES.fullmatch(command.rule) and rng.random() < 0.5:
        text += " IF SQLCODE < 0 THEN {complain}"
    return f"{before} {text} {after}".strip()


def _permits(choices: Choices, command: EmbeddedCommand) -> bool:
    return not choices.style.strict or bool(
        choices.uses(commands.SYSTEMS[command.system])[command.rule.upper()]
    )


def _in_sequence(
    command: EmbeddedCommand, weights: Mapping[str, int], rng: Random, choices: Choices
) -> tuple[str, str, str]:
    """The text of the commands before it, its own, and that of the commands after it."""
    usual = dict.fromkeys(() if choices.style.strict else _USUAL_OPTIONS.get(command.rule, ()), 1)
    options = _best(command.syntax, {**usual, **weights}, rng)[1]
    names = {option.name for option in options} | (weights.keys() - command.options.keys())
    before, after = _neighbours("sql_fetch" if "CURRENT_OF" in names else command.rule)
    if "CURRENT_OF" in names:
        before = [*before, "sql_fetch"]
    elif "TO_SAVEPOINT" in names:
        before = ["sql_savepoint"]
    shared = (names & _SHARED) | {_IMPLIES[name] for name in names if name in _IMPLIES}

    def spelled(steps: Sequence[str]) -> str:
        texts = []
        for step in steps:
            rule, _, option = step.partition(":")
            other = commands.table()[rule]
            if _permits(choices, other):
                wanted = dict.fromkeys((*(() if choices.style.strict else shared), option), 1)
                texts.append(_spelled(other, _best(other.syntax, wanted, rng)[1], names - {"RESP", "RESP2"}))
        return " ".join(texts)

    limit = f"{_arguments()['cics']['length_variable']} = STORAGE({{record}}); "
    has_limit = any(option.argument == "length_variable" for option in options)
    return (limit * has_limit + spelled(before)).strip(), _spelled(command, options, names), spelled(after)


def _neighbours(rule: str) -> tuple[list[str], list[str]]:
    for sequence in _SEQUENCES:
        steps = sequence.split()
        for index, step in enumerate(steps):
            if rule in re.split("[|:]", step):
                closing = steps[-1:] if index + 1 < len(steps) and _CLOSING.search(steps[-1]) else []
                opening = steps[1:2] if closing and rule == "sql_declare_cursor" else []
                return [each.partition("|")[0] for each in steps[:index]], opening + closing
    return [], []


def _best(
    part: CommandOption | OptionChoice, weights: Mapping[str, int], rng: Random
) -> tuple[float, list[CommandOption]]:
    """The way through a command's syntax that has the most of the wanted options, and few others."""
    if isinstance(part, CommandOption):
        return weights.get(part.name) or -0.01 * (1 + rng.random()), [part]
    ways = [[_best(each, weights, rng) for each in row] for row in part.rows]
    best = max(ways, key=lambda way: sum(score for score, _ in way))
    return sum(score for score, _ in best), [option for _, options in best for option in options]


def _spelled(command: EmbeddedCommand, options: Sequence[CommandOption], names: Collection[str]) -> str:
    """`names` are the options of the command that is wanted, on which some arguments depend."""
    arguments = _arguments()["sql" if command.system == "sql" else "cics"]

    def argument(kind: str) -> str:
        variant = next((each for name in sorted(names) if (each := f"{kind}/{name}") in arguments), kind)
        return _argument(variant, arguments)

    if command.system == "sql":
        if command.rule == "sql_include":
            return f"{{{options[0].name.lower()}}}"
        words = [arguments.get(command.rule, command.name)]
        for name, kind in options:
            keyword = name.replace("_", " ")
            text = argument(name) if name.islower() else argument(kind) if kind else ""
            words.append(
                text if name.islower() or keyword in text or text[:1] == "," else f"{keyword} {text}"
            )
        return f"{{sqlca}}EXEC SQL {' '.join(' '.join(words).split())};"
    is_checked = "RESP" in names or "RESP2" in names
    shared = [CommandOption("RESP", "response")] * is_checked
    shared += [CommandOption("RESP2", "out_full")] * ("RESP2" in names)
    is_spool = command.name.startswith("SPOOL") and not is_checked  # These need NOHANDLE or RESP.
    shared += [CommandOption("NOHANDLE", "")] * (
        command.system == "cics" and ("NOHANDLE" in names or is_spool)
    )
    words = [
        name.replace("n", "{1-3}") + (f"({argument(kind)})" if kind else "")
        for name, kind in (*command.words, *options, *shared)
    ]
    return f"EXEC {command.system.upper()} {' '.join(words)};"


def _argument(kind: str, arguments: Mapping[str, str]) -> str:
    """`in8` is a CHARACTER(8) that is read, and `out8` one that is set."""
    if sized := re.fullmatch(r"(in|out)(\d+)", kind):
        return f"{{{'read' if sized[1] == 'in' else 'set'}: CHARACTER({sized[2]})}}"
    return arguments[kind]


def _system_call(name: str) -> str:
    arguments = ", ".join(_argument(kind, _arguments()["cics"]) for kind in commands.system_entries()[name])
    options = "" if name.startswith(("CEE", "PLI")) else " OPTIONS(ASSEMBLER)"
    call = f"{{declare: DCL {{named: {name}}} ENTRY{options};}} CALL {name}({arguments});"
    return f"IF {{test}} THEN {call}" if name == "CEE3ABD" else call


@cache
def _arguments() -> dict[str, dict[str, str]]:
    text = read_data(__file__, "commands.txt")
    parts = re.split(r"(?m)^\[(\w+)\]$", text)
    return {
        section: dict(re.findall(r"(?m)^([\w/]+) = ?(.*)", body))
        for section, body in zip(parts[1::2], parts[2::2])
    }
