"""The ways to write a planned path: by its set-up if it needs one, and else along a route of the engine."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from branchline.grammar.graph import Context, Path
from branchline.languages.base import ELSEWHERE
from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.derivation.engine import ATTEMPTS
from branchline.languages.pli.semantics.feasibility import JUMPS
from branchline.languages.pli.syntax.priorities import PRIORITY
from branchline.languages.pli.syntax.sites import ARGUMENT_LISTS
from branchline.languages.pli.writing import commands, facts
from branchline.languages.pli.writing.composer import Composer, ProgramKind
from branchline.languages.pli.writing.declarations import planned_in_declaration
from branchline.languages.pli.writing.expansion import WRITERS, fill, registered
from branchline.languages.pli.writing.formatting import MARK, UNMARK
from branchline.languages.pli.writing.library import library
from branchline.languages.pli.writing.procedures import planned_function
from branchline.languages.pli.writing.sequences import CONDITIONAL, sequence

_THROUGH = {
    "condition_prefix": ("prefix",),
    "prefix_condition": ("prefix",),
    "begin_stmt": ("begin_block",),
    "skip_option": ("put_stmt",),
    "title_option": ("open_stmt",),
    "builtin_arguments": ("builtin_call", "expression"),
    "argument": ("call_stmt",),
    "condition": ("on_stmt",),
    "target": ("assignment_stmt",),
    "pseudovariable": ("assignment_stmt",),
    "compound_operator": ("assignment_stmt",),
    "iteration": ("do_stmt",),
    "loop_condition": ("do_stmt",),
    **dict.fromkeys(("reference", "locator", "component", "arguments", "builtin_call"), ("expression",)),
}
"""Where a rule that has several parents is at home."""
_VALUES = {
    *("expression", "reference", "locator", "component", "argument", "number", "string", "repeated_string"),
    *("parenthesized", "builtin_call", *ARGUMENT_LISTS, *PRIORITY),
}
_WITHOUT_VALUES = ["assert_stmt", "attach_stmt", "goto_stmt", "reinit_stmt", "return_stmt"]
_RARELY_WITH_VALUES = ["delay_stmt", "display_stmt"]
"""A planned expression does not go through these statements, unless it can stand nowhere else."""


def ways(composer: Composer, path: Path) -> Iterator[Callable[[], str]]:
    """Each is a new attempt at a fragment that takes the path."""
    language, rng = composer.engine.language, composer.rng
    for _ in range(ATTEMPTS):
        text = commands.template(path.rule, path.symbols, rng, composer.choices)
        if text is not None:
            yield partial(_marked, composer, partial(_command, composer, text))
        elif path.rule in language.facts:
            yield partial(
                _marked, composer, partial(fill, composer, facts.template(path.rule, path.symbols[0], rng))
            )
        elif setup := library().setups.find(path.rule, path.symbols):
            yield partial(fill, composer, setup, composer.engine.goal(path, rng), marks=composer.marking)
        elif path.context in (("extent",), ("initial_item",)):
            goal = composer.engine.goal(path, rng)
            yield partial(_marked, composer, partial(planned_in_declaration, composer, path.context[0], goal))
        elif path.context == ("return_stmt",):
            yield partial(planned_function, composer, composer.engine.goal(path, rng))
        else:
            break
    else:
        return
    avoid = [rule for rule, rows in library().setups.items() if rule not in WRITERS and rows[-1].suits(())]
    if path.rule in _VALUES or path.rule.endswith("_builtin"):
        avoid += _WITHOUT_VALUES if path.context == (ELSEWHERE,) else _WITHOUT_VALUES + _RARELY_WITH_VALUES
    through = _THROUGH.get(path.context[0] if path.rule == "expression" and path.context else path.rule, ())
    for stops in dict.fromkeys((through, ())):
        for tree in composer.engine.trees(
            path, rng, through=stops, within=_clauses_around(path), avoid=avoid
        ):
            yield partial(_routed, composer, tree)


def _clauses_around(path: Path) -> Context:
    """A jump stands in a branch, so that what follows can be reached, and in the loop or ON-unit it needs."""
    kinds = set(path.symbols) if path.rule == "block" else {path.rule}
    inner = path.context if path.rule == "block" else ()
    clauses: list[str] = []
    if "resignal_stmt" in kinds and "on" not in inner:
        clauses.append("on")
    if kinds & {"leave_stmt", "iterate_stmt"} and "do" not in inner:
        clauses.append("do")
    if "entry_stmt" in kinds and not inner:
        return ("procedure",)
    is_branch = not CONDITIONAL.isdisjoint(inner) or "procedure" in inner
    if (kinds & JUMPS and not is_branch) or (not inner and (path.rule == "block" or "null_stmt" in kinds)):
        clauses.append("then")
    return tuple(clauses)


def _routed(composer: Composer, tree: DerivationTree) -> str:
    if tree.symbol != "block":
        raise Unwritable("only a set-up can change the frame of a program")
    return sequence(composer, tree)


def _marked(composer: Composer, write: Callable[[], str]) -> str:
    return MARK + write() + UNMARK if composer.marking else write()


def _command(composer: Composer, text: str) -> str:
    composer.require_outside()
    if "EXEC CICS" in text and composer.kind is not ProgramKind.TRANSACTION and not composer.lenient:
        raise Unwritable("only a transaction can call CICS")
    return fill(composer, text)


@registered(WRITERS, "exec_stmt")
def _everyday_command(composer: Composer, tree: DerivationTree) -> str:
    is_transaction = composer.kind is ProgramKind.TRANSACTION
    if not (is_transaction or composer.position.exact):
        tree.expand(lambda symbols: symbols[1] != "CICS")
    system = tree.symbols[1].lower()
    if (
        not is_transaction
        and not composer.position.exact
        and not composer.choices.uses("exec_stmt")[tree.symbols[1]]
    ):
        raise Unwritable("the profile has no such commands")
    ending = composer.position.ends_a_branch
    return _command(composer, commands.everyday(composer.rng, composer.choices, system, ending=ending))
