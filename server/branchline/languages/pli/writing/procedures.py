"""Procedures. A call comes first, and the procedure is then written to take its arguments."""

from __future__ import annotations

from collections.abc import Sequence

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.pli.semantics.feasibility import BLOCKS
from branchline.languages.pli.writing.composer import Composer, Routine
from branchline.languages.pli.writing.datatypes import DEFAULTS, DataType, classify
from branchline.languages.pli.writing.expansion import WRITERS, fill, registered
from branchline.languages.pli.writing.names import role_of
from branchline.languages.pli.writing.scope import Variable
from branchline.languages.pli.writing.sequences import body
from branchline.languages.pli.writing.values import ANY, EVERYDAY, OPERANDS, Value, Want, category_of, value

_DEEPEST = 3


def _arguments(composer: Composer, listed: DerivationTree | None) -> list[Value]:
    trees = listed.all("argument") if listed else []
    return [value(composer, tree.expand(lambda symbols: symbols == ("expression",))[0]) for tree in trees]


def _type_of(found: Value) -> DataType:
    """A variable is passed by reference only if its parameter has the same attributes."""
    if found.variable and found.variable.type:
        return found.variable.type
    return classify(DEFAULTS[found.category][found.category == "number" and not found.text.isdigit()])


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
    name = _callee(composer, arguments, None)
    return f"CALL {name}{_listed([each.text for each in arguments]) if listed else ''};"


def function_call(composer: Composer, listed: DerivationTree, want: Want) -> Value:
    if want.kind in ("index", "small", "long") and not (listed.route and composer.lenient):
        raise Unwritable("its result could be anything")
    category = "number" if want.kind == "any" else want.category
    if category not in EVERYDAY:
        raise Unwritable(category)
    arguments = _arguments(composer, listed)
    results: list[Value] = []
    name = _callee(composer, arguments, classify(DEFAULTS[category][category == "number"]), results)
    found = Value(name + _listed([each.text for each in arguments]), category)
    return found._replace(range=results[0].range) if results else found


def _callee(
    composer: Composer,
    arguments: Sequence[Value],
    returns: DataType | None,
    results: list[Value] | None = None,
) -> str:
    """A procedure that suits these arguments: one that is already there, another program, or a new one."""
    types = [_type_of(argument) for argument in arguments]
    known = [each for each in composer.routines if (each.parameters, each.returns) == (types, returns)]
    if known and composer.chance(len(known) / (len(known) + 2)):
        return composer.rng.choice(known).name
    position = composer.position
    is_too_deep = position.clauses.count("procedure") >= _DEEPEST
    can_be_external = not composer.is_self_contained and composer.choices.permits("entry_attribute")
    if can_be_external and (is_too_deep or position.room < 2 or composer.chance(0.4)):
        routine = Routine(composer.names.new("module"), types, returns)
        descriptors = _listed([each.attributes for each in types]) if types else ""
        result = f" RETURNS({returns.attributes})" if returns else ""
        composer.send("declare", f"DCL {routine.name} ENTRY{descriptors}{result};")
        composer.journal.append(composer.routines, routine)
        return routine.name
    if is_too_deep:
        raise Unwritable("the calls are nested too deeply")
    routine = Routine(composer.names.new("function" if returns else "procedure"), types, returns)
    set_up = len(composer.parts["before"]) + len(composer.live)
    composer.send("procedure", _definition(composer, routine, arguments, composer.tree("procedure"), results))
    needs_nothing = set_up == len(composer.parts["before"]) + len(composer.live) and not routine.jumps_out
    if needs_nothing and not composer.style.runnable:
        composer.journal.append(composer.routines, routine)
    return routine.name


def _definition(
    composer: Composer,
    routine: Routine,
    arguments: Sequence[Value],
    tree: DerivationTree,
    results: list[Value] | None = None,
    result: DerivationTree | None = None,
) -> str:
    scope, in_statement = composer.scope, composer.in_statement
    parameters = [
        Variable(composer.names.new(role_of(each, False)), each, initial=argument.range, promised=True)
        for each, argument in zip(routine.parameters, arguments)
    ]
    outer, scope.locals = scope.locals, parameters
    try:
        if not tree.is_goal:
            tree.fix(["procedure_stmt", "block", "end_stmt"])
        has_body = not routine.returns or (composer.chance(0.4) and not composer.style.minimal)
        block = tree.child("block") if has_body else None
        statements = [body(composer, block, "procedure", routine=routine, in_on_unit=False)]
        with composer.at(
            sequence=composer.new_sequence(),
            clauses=(*composer.position.clauses, "procedure"),
            loops=(),
            in_inner_block=True,
        ):
            if routine.returns:
                composer.in_statement = []
                expression = result or composer.tree("expression", "return_stmt")
                found = value(composer, expression, Want(routine.returns.category, non_constant=True))
                statements.append(f"RETURN ({found.text});")
                (results if results is not None else []).append(found)
            statements[:0] = [_kept(composer, each) for each in parameters if not each.accesses]
    finally:
        scope.locals, composer.in_statement = outer, in_statement
    head = _listed([each.name for each in parameters]) if parameters else ""
    head += f" RETURNS({routine.returns.attributes})" if routine.returns else ""
    declared = [
        f"DCL {each.name} {data_type.attributes};" for each, data_type in zip(parameters, routine.parameters)
    ]
    label = f"{routine.exit_label}: " if routine.exit_label else ""
    return " ".join(
        [f"{routine.name}: PROCEDURE{head};", *declared, *statements, f"{label}END {routine.name};"]
    )


def _kept(composer: Composer, parameter: Variable) -> str:
    """A parameter that the body did not need becomes a result."""
    assert parameter.type
    copy = composer.scope.declare(parameter.type)
    composer.scope.store(copy, parameter.range if parameter.type.category == "number" else copy.range)
    composer.note(copy, writes=True)
    return f"{copy.name} = {parameter.name};"


def planned_function(composer: Composer, expression: DerivationTree) -> str:
    """A function that returns a planned expression, and a use of it."""
    category = category_of(composer, expression) or "number"
    if category not in EVERYDAY:
        raise Unwritable(category)
    returns = classify(DEFAULTS[category][category == "number"])
    routine = Routine(composer.names.new("function"), [], returns)
    composer.send(
        "procedure", _definition(composer, routine, [], composer.tree("procedure"), result=expression)
    )
    return f"{fill(composer, f'{{set: {returns.attributes}}}')} = {routine.name}();"


@registered(WRITERS, "procedure")
def _procedure(composer: Composer, tree: DerivationTree) -> str:
    """One that stands in a planned sequence, or holds one. It is called if it is in sight."""
    routine = Routine(composer.names.new("procedure"), [], None)
    text = _definition(composer, routine, [], tree)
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
