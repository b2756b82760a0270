"""Statement sequences: a planned one exactly, and any other as the profile has it in that clause."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.pli.semantics.dialects import CLASSIC
from branchline.languages.pli.semantics.feasibility import DECLARATIVES, JUMPS
from branchline.languages.pli.semantics.symbols import BlockScope
from branchline.languages.pli.writing.composer import Composer, ProgramKind
from branchline.languages.pli.writing.expansion import HOLES, WRITERS, fill, registered, write
from branchline.languages.pli.writing.formatting import MARK, UNMARK

COMPOUND = frozenset({"if_stmt", "do_group", "select_group", "begin_block", "on_stmt"})
CONDITIONAL = frozenset({"then", "else", "when", "otherwise", "on"})
_BLOCK_RULES = {"procedure": "procedure", "begin": "begin_block", "on": "on_unit"}
_MAY_JUMP = ("then", "when", "on")
_DEEPEST = 6
_TRIES = 3
_FAULTS = re.compile(r"\bDO \w+ = (?:(?! TO | BY | REPEAT )[^,;])*;|\): ALLOCATE")
"""A DO with a single value never ends, and a condition prefix on ALLOCATE crashes the compiler."""
_LABELS_OF_THEIR_OWN = frozenset({"prefix", *DECLARATIVES})
"""Labels, declarations and procedures are written when another statement needs them."""


def statement(composer: Composer, tree: DerivationTree) -> str:
    """Exactly one statement. Whatever else it needs goes before or after the fragment."""
    for _ in range(1 if tree.route else _TRIES):
        with composer.journal:
            composer.in_statement = []
            text = write(composer, tree)
            holds_the_goal = tree.route and all(step.rule != "block" for step in tree.route)
            return MARK + text + UNMARK if holds_the_goal and composer.marking else text
        tree = tree.fresh()
    raise Unwritable(tree.symbol)


def body(
    composer: Composer,
    block: DerivationTree | None,
    clause: str,
    only: Callable[[str], bool] | None = None,
    **changes: Any,
) -> str:
    """The statements of a clause. With `only`, there is a single one, of a kind that it accepts."""
    if block is None:
        return ""
    outer = composer.position
    if clause in _BLOCK_RULES:
        scope = BlockScope(outer.scope, _BLOCK_RULES[clause])
        changes = {"loops": (), "in_group": False, "scope": scope, **changes}
    with composer.at(
        sequence=composer.new_sequence(),
        clauses=(*outer.clauses, clause),
        room=max(outer.room * 2 // 3, 1),
        exact=block.is_goal,
        ends_a_branch=False,
        **changes,
    ):
        return sequence(composer, block, only)


def sequence(composer: Composer, block: DerivationTree, only: Callable[[str], bool] | None = None) -> str:
    if not block.route:
        return " ".join(_everyday(composer, 1 if only else composer.position.room, only))
    if not block.is_goal and block.child("prefix"):
        block.fix(["prefix", "assignment_stmt"])
    text = " ".join([statement(composer, child) for child in block.children])
    if composer.style.runnable and composer.choices.language.dialect == CLASSIC and _FAULTS.search(text):
        raise Unwritable("Iron Spring's compiler gets it wrong")
    return MARK + text + UNMARK if block.is_goal and composer.marking else text


def unplanned(composer: Composer, kind: str) -> str:
    return statement(composer, composer.tree(kind))


def everyday_kinds(composer: Composer, most: int, only: Callable[[str], bool] | None = None) -> list[str]:
    """Kinds of statement as the profile has them in this clause, less those that make no sense here."""
    position = composer.position
    can_nest = len(position.clauses) < _DEEPEST and position.room > 1

    def keep(kind: str) -> bool:
        if kind == "macro_stmt":
            return not (only or composer.is_self_contained)
        if kind in JUMPS and position.clauses[-1] not in _MAY_JUMP:
            return False
        is_idle = kind == "null_stmt" and position.clauses[-1] not in ("when", "otherwise")
        return (
            not (kind in _LABELS_OF_THEIR_OWN or is_idle)
            and (can_nest or kind not in COMPOUND)
            and (only is None or only(kind))
        )

    return composer.choices.statements(position.clauses, composer.rng, keep, most)


def _everyday(composer: Composer, most: int, only: Callable[[str], bool] | None = None) -> list[str]:
    """At least one statement. A jump is kept only where it ends a branch that may not be taken."""
    for _ in range(_TRIES + 1):
        kinds = everyday_kinds(composer, most, only)
        texts: list[str] = []
        for at, kind in enumerate(kinds, 1):
            ends_a_branch = at == len(kinds) and composer.position.clauses[-1] in _MAY_JUMP
            if ends_a_branch or kind not in JUMPS:
                with composer.journal, composer.at(ends_a_branch=ends_a_branch):
                    text = unplanned(composer, kind)
                    if text in texts:
                        raise Unwritable("it is repeated")
                    texts.append(text)
        if any(not text.startswith("%") for text in texts):
            return texts
    return [unplanned(composer, "assignment_stmt")]


@registered(HOLES, "act")
def _act(composer: Composer) -> str:
    if composer.position.is_external:
        return fill(composer, "{say: {fault}}")
    with composer.at(sequence=composer.new_sequence()):
        return unplanned(composer, "assignment_stmt")


@registered(WRITERS, "prefix")
def _prefix(composer: Composer, tree: DerivationTree) -> str:
    """A label, if a GOTO ahead of the fragment can lead there, and else a condition prefix."""
    position, permits = composer.position, composer.choices.permits
    in_select = "when" in position.clauses or "otherwise" in position.clauses
    can_be_reached = not (position.loops or position.in_inner_block or in_select) and permits("goto_stmt")
    if tree.route or (permits("condition_prefix") and not (can_be_reached and composer.chance(0.7))):
        return write(composer, tree.fix(["condition_prefix"])[0])
    label = composer.names.new("landing")
    if can_be_reached:
        composer.journal.set(composer, "has_jumps", True)
        with composer.at(sequence=composer.new_sequence()):
            composer.send("before", fill(composer, "IF {test} THEN GOTO ") + f"{label}; {_act(composer)}")
    return f"{label}:"


@registered(HOLES, "show")
def _use(composer: Composer, text: str) -> str:
    """An insertion prints nothing, but the expression may be the very construct that was asked for."""
    if composer.kind is not ProgramKind.INSERTION or text.isidentifier():
        return show(composer, text)
    buffer = composer.names.new("buffer")
    composer.send("declare", f"DCL {buffer} CHAR(2000) VAR;")
    return f"PUT STRING({buffer}) LIST({text});"


def show(composer: Composer, text: str) -> str:
    caption = HOLES["caption"](composer, text)
    return say(composer, f"'{caption}:', {text}" if composer.prints else text)


@registered(HOLES, "say")
def say(composer: Composer, text: str) -> str:
    """A main program prints its results, and any other hands them to another program."""
    if composer.prints:
        return f"PUT SKIP LIST({text});"
    if composer.is_self_contained or composer.position.is_external:
        if re.search(r"\w\(", text):
            raise Unwritable("the call would be lost with the statement")
        return NOTHING
    return f"CALL {fill(composer, '{recorder}')}({text});"


NOTHING = "\x04;"
"""A null statement that is taken out again wherever the syntax does not need it."""
