"""Procedures. A call comes first, and the procedure is then written to take its arguments."""

from __future__ import annotations

import re
from collections.abc import Sequence

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.pli.semantics.feasibility import BLOCKS
from branchline.languages.pli.semantics.symbols import BlockScope
from branchline.languages.pli.writing.composer import Composer, Routine
from branchline.languages.pli.writing.datatypes import BLANKS, DEFAULTS, DataType, Interval, data_type_of
from branchline.languages.pli.writing.expansion import WRITERS, fill, registered
from branchline.languages.pli.writing.sequences import body
from branchline.languages.pli.writing.values import (
    ANY,
    EVERYDAY,
    OPERANDS,
    TypedText,
    Want,
    category_of,
    value,
)
from branchline.languages.pli.writing.variables import Variable

_DEEPEST = 3


def _arguments(composer: Composer, listed: DerivationTree | None) -> list[TypedText]:
    trees = listed.all("argument") if listed else []
    return [value(composer, tree.expand(lambda symbols: symbols == ("expression",))[0]) for tree in trees]


def _type_of(found: TypedText) -> DataType:
    """A variable is passed by reference only if its parameter has the same attributes."""
    if found.variable:
        return found.variable.type
    return data_type_of(DEFAULTS[found.category][found.category == "number" and not found.text.isdigit()])


def _listed(texts: Sequence[str]) -> str:
    return f"({', '.join(texts)})"


@registered(WRITERS, "call_stmt")
def _call(composer: Composer, tree: DerivationTree) -> str:
    if tree.child("builtin_subroutine"):
        return f"CALL {OPERANDS['builtin_call'](composer, tree, ANY).text};"
    if tree.children[1].route:
        raise Unwritable("a procedure has a plain name")
    listed = tree.child("call_arguments")
    arguments = _arguments(composer, listed)
    name = _callee(composer, arguments, None).name
    return f"CALL {name}{_listed([each.text for each in arguments]) if listed else ''};"


def function_call(composer: Composer, listed: DerivationTree, want: Want) -> TypedText:
    if want.kind in ("index", "small", "long") and not (listed.route and composer.lenient):
        raise Unwritable("its result could be anything")
    category = "number" if want.kind == "any" else want.category
    arguments = _arguments(composer, listed)
    routine = _callee(composer, arguments, _result_type(category))
    return TypedText(routine.name + _listed([each.text for each in arguments]), category, routine.results)


def _result_type(category: str) -> DataType:
    if category not in EVERYDAY:
        raise Unwritable(category)
    return data_type_of(DEFAULTS[category][category == "number"])


def _callee(composer: Composer, arguments: Sequence[TypedText], returns: DataType | None) -> Routine:
    """A procedure that suits these arguments: one that is already there, another program, or a new one."""
    types = [_type_of(argument) for argument in arguments]
    known = [each for each in composer.routines if (each.parameters, each.returns) == (types, returns)]
    if known and composer.chance(len(known) / (len(known) + 2)):
        return composer.rng.choice(known)
    position = composer.position
    is_too_deep = position.clauses.count("procedure") >= _DEEPEST
    can_be_external = not composer.is_self_contained and composer.choices.permits("entry_attribute")
    if can_be_external and (is_too_deep or position.room < 2 or composer.chance(0.4)):
        routine = Routine(composer.names.new("module"), types, returns)
        descriptors = _listed([each.text for each in types]) if types else ""
        composer.send("declare", f"DCL {routine.name} ENTRY{descriptors}{_returns(routine)};")
        composer.journal.append(composer.routines, routine)
        return routine
    if is_too_deep:
        raise Unwritable("the calls are nested too deeply")
    routine = Routine(composer.names.new("function" if returns else "procedure"), types, returns)
    set_up = len(composer.parts["before"]) + len(composer.live)
    inside = composer.tree("expression", "return_stmt") if returns else composer.tree("block")
    composer.send("procedure", _definition(composer, routine, arguments, inside))
    needs_nothing = set_up == len(composer.parts["before"]) + len(composer.live) and not routine.jumps_out
    if needs_nothing and not composer.style.runnable:
        composer.journal.append(composer.routines, routine)
    return routine


def _returns(routine: Routine) -> str:
    return f" RETURNS({routine.returns.text})" if routine.returns else ""


def _definition(
    composer: Composer, routine: Routine, arguments: Sequence[TypedText], inside: DerivationTree | None
) -> str:
    """`inside` is the block of a subroutine, or the expression that a function returns."""
    scope, in_statement = BlockScope(composer.variables.outer, "procedure"), composer.in_statement
    parameters = [
        composer.variables.local(data_type, argument.range)
        for data_type, argument in zip(routine.parameters, arguments)
    ]
    for parameter in parameters:
        composer.variables.enter(scope, parameter)
    composer.in_statement = []
    try:
        if routine.returns and inside:
            with composer.at(scope=scope, clauses=(*composer.position.clauses, "procedure"), loops=()):
                statements = _function_body(composer, routine, parameters, inside)
        else:
            text = body(composer, inside, "procedure", scope=scope, routine=routine, in_on_unit=False)
            with composer.at(scope=scope, sequence=composer.new_sequence(), loops=()):
                if re.search(rf"GOTO {routine.exit_label};(?:\s*END;)*\s*$", text):
                    if inside and inside.is_goal:
                        raise Unwritable("the GOTO would skip nothing")
                    text += " " + fill(composer, "{act}")
                statements = [*(_kept(composer, each) for each in parameters if not each.accesses), text]
    finally:
        composer.in_statement = in_statement
    listed = _listed([each.name for each in parameters]) if parameters else ""
    declared = [f"DCL {each.name} {each.type.text};" for each in parameters]
    label = f"{routine.exit_label}: " if routine.exit_label else ""
    heading = f"{routine.name}: PROCEDURE{listed}{_returns(routine)};"
    return " ".join([heading, *declared, *statements, f"{label}END {routine.name};"])


def _function_body(
    composer: Composer, routine: Routine, parameters: Sequence[Variable], result: DerivationTree
) -> list[str]:
    """A function changes nothing, since PL/I leaves open in which order operands are evaluated.

    Each parameter that its result does not need gives an early way out.
    """
    assert routine.returns
    found = value(composer, result, Want(routine.returns.category, non_constant=True))
    unused = [each for each in parameters if not each.accesses]
    routine.results = found.range.hull(Interval(0, 0)) if unused else found.range
    blank = BLANKS[routine.returns.category]
    tests = [f"{each.name} = {BLANKS[each.type.category]}" for each in unused]
    return [*(f"IF {test} THEN RETURN ({blank});" for test in tests), f"RETURN ({found.text});"]


def _kept(composer: Composer, parameter: Variable) -> str:
    """A parameter that the body did not need becomes a result."""
    copy = composer.variables.declare(parameter.type)
    composer.variables.store(copy, parameter.range if parameter.type.category == "number" else copy.range)
    composer.note(copy, writes=True)
    return f"{copy.name} = {parameter.name};"


def planned_function(composer: Composer, expression: DerivationTree) -> str:
    """A function that returns a planned expression, and a use of it."""
    returns = _result_type(category_of(composer, expression) or "number")
    routine = Routine(composer.names.new("function"), [], returns)
    composer.send("procedure", _definition(composer, routine, [], expression))
    return f"{fill(composer, f'{{set: {returns.text}}}')} = {routine.name}();"


@registered(WRITERS, "procedure")
def _procedure(composer: Composer, tree: DerivationTree) -> str:
    """One that stands in a planned sequence, or holds one. It is called if it is in sight."""
    routine = Routine(composer.names.new("procedure"), [], None)
    if not tree.is_goal:
        tree.fix(["procedure_stmt", "block", "end_stmt"])
    text = _definition(composer, routine, [], tree.child("block"))
    call = f"CALL {routine.name};"
    if routine.jumps_out:
        call = fill(composer, "IF {test} THEN ") + call
    if len(composer.position.clauses) == 1:
        composer.send("procedure", text)
        return call
    if sum(clause in BLOCKS for clause in composer.position.clauses) == 1:
        composer.send("after", call)
    return text


@registered(WRITERS, "entry_stmt")
def _entry(composer: Composer, _: DerivationTree) -> str:
    name = composer.names.new("procedure")
    if composer.position.clauses == ("procedure", "procedure") and not composer.style.runnable:
        composer.send("after", f"CALL {name};")
    return f"{name}: ENTRY;"
