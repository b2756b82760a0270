"""Showing what a program worked out, so that no value is left unused."""

from __future__ import annotations

from collections.abc import Sequence

from branchline.languages.python.writer.data import NUMBERS, bracketed, loop_over
from branchline.languages.python.writer.expressions import spend
from branchline.languages.python.writer.scope import STEP, Block, Role, Term, Value
from branchline.languages.python.writer.templates import spoken

_ON_A_LINE = 2


def term_of(at: Block, value: Value) -> Term:
    is_variable = value.role is not Role.USE and value.text.isidentifier()
    return Term(spend(at, value), value.kind, value.word, value.text if is_variable else value.word)


def fits_a_field(text: str) -> bool:
    return len(text) < 44 and not any(sign in text for sign in '"\n:!{')


def printing(at: Block, terms: Sequence[Term]) -> str:
    """One call of `print`."""
    titles = [spoken(term.name) for term in terms]
    titles[0] = titles[0].capitalize()
    odds = at.script.odds
    if odds.allows("f_string replacement_field") and all(fits_a_field(term.text) for term in terms):
        spec = ":.2f" if odds.allows("format_spec") else ""
        fields = [f"{t}: {{{term.text}{spec * (term.kind == 'amount')}}}" for t, term in zip(titles, terms)]
        if len(line := ", ".join(fields)) + len(at.indent) < 90:
            return f'print(f"{line}")'
    arguments = [part for title, term in zip(titles, terms) for part in (f'"{title}:"', term.text)]
    return bracketed("print(", arguments, ")", 90 - len(at.indent))


def show(at: Block, values: Sequence[Value]) -> None:
    """Definitions are put to work first, since that may change the rest."""
    plain: list[Term] = []
    for value in sorted(values, key=lambda value: (value.role is not Role.USE, value.kind != "steps")):
        if value.kind in ("steps", "jobs"):
            value.unread = False
            step = at.script.name(value.kind[:-1])
            call = spend(at, Value(f"{step}()", "other", "", awaited=value.kind == "jobs"))
            at.emit(loop_over(at, step, value.text, [f"print({step}.__name__, {call})"]))
        elif value.kind == "models":
            value.unread = False
            model = at.script.name("model")
            at.emit(loop_over(at, model, value.text, [f'print("Registered:", {model}.__name__)']))
        elif value.role is Role.USE:
            _put_to_work(at, value)
        else:
            plain.append(term_of(at, value))
    while plain:
        size = 1 if "\n" in printing(at, plain[:_ON_A_LINE]) else _ON_A_LINE
        at.emit(printing(at, plain[:size]))
        del plain[:size]


def _put_to_work(at: Block, value: Value) -> None:
    term = term_of(at, value)
    is_kept = at is at.script.body and value.kind in NUMBERS and not value.raises
    can_name = term.name.isidentifier() and at.script.odds.allows("assignment")
    if value.kind == "action":
        statement = term.text
    elif can_name and (is_kept or len(term.text) > 50):
        if at is at.script.body and all(other.text != term.name for other in at.values):
            at.script.variables.discard(term.name)  # it was local to the function
        name = at.script.name(term.name, f"final_{term.name}")
        statement = f"{name} = {term.text}\n{printing(at, [term._replace(text=name)])}"
        if is_kept:
            at.bind(Value(name, value.kind, term.name.rpartition("total_")[2]))
    else:
        statement = printing(at, [term])
    if value.raises:
        error = at.script.name("error", "problem", "failure")
        handler = "except" if at.script.odds.allows("try_stmt") else "except*"
        complaint = printing(at, [Term(error, "other", "", "stopped")])
        statement = statement.replace("\n", "\n" + STEP)
        statement = f"try:\n{STEP}{statement}\n{handler} {value.raises} as {error}:\n{STEP}{complaint}"
    at.emit(statement)
