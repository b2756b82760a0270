"""Assignments, branches, jumps and ON-units."""

from __future__ import annotations

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.pli.semantics.feasibility import DECLARATIVES, JUMPS
from branchline.languages.pli.writing.builtins import builtin_call, usage_of
from branchline.languages.pli.writing.composer import Composer, ProgramKind
from branchline.languages.pli.writing.datatypes import DEFAULTS, Interval, draw_type
from branchline.languages.pli.writing.expansion import HOLES, WRITERS, registered, spell, write
from branchline.languages.pli.writing.references import assign, reference
from branchline.languages.pli.writing.sequences import COMPOUND, CONDITIONAL, body
from branchline.languages.pli.writing.values import EVERYDAY, TypedText, Want, category_of, condition, value

_COMPOUND_OPERANDS = {
    **dict.fromkeys(("ADD_TO", "SUBTRACT_FROM", "MULTIPLY_BY"), "number"),
    **dict.fromkeys(("DIVIDE_BY", "RAISE_TO"), "small"),
    **dict.fromkeys(("AND_WITH", "OR_WITH", "NOT_EQUAL"), "flag"),
    "APPEND": "text",
}
_MOST_WHENS = 6


def target(composer: Composer, tree: DerivationTree, want: Want) -> TypedText:
    if tree.child("reference"):
        return reference(composer, tree.children[0], want, writes=True)
    if not want.accepts(usage_of(composer, tree).category):
        raise Unwritable(want.kind)
    return builtin_call(composer, tree, Want())


@registered(WRITERS, "target")
def _any_target(composer: Composer, tree: DerivationTree) -> str:
    found = target(composer, tree, Want())
    assign(composer, found, Interval())
    return found.text


@registered(WRITERS, "assignment_stmt")
def _assignment(composer: Composer, tree: DerivationTree) -> str:
    tree.expand(lambda symbols: "BY" not in symbols and (bool(tree.route) or symbols.count("target") <= 3))
    trees, (source,), operator = tree.all("target"), tree.all("expression"), tree.child("compound_operator")
    sign = operator.children[0].symbol if operator else "EQUAL"
    kind = _COMPOUND_OPERANDS.get(sign) or _assigned_category(composer, trees[0], source)
    targets = [
        target(composer, each, Want("varying" if sign == "APPEND" else Want(kind).category)) for each in trees
    ]
    first = targets[0]
    if operator and not first.variable:
        raise Unwritable("a pseudovariable is only assigned")
    if not (operator or targets[1:]) and (added := _addition(composer, first, source)):
        return f"{first.text} = {first.text} {added};"
    is_whole = first.variable and not first.variable.attributes.has_fraction
    if kind == "number" and is_whole and not source.route and composer.chance(0.9):
        kind = "whole"
    non_constant = composer.style.runnable and composer.chance(0.8)
    found = value(composer, source, Want(kind, first.variable, non_constant))
    involved = [each.variable for each in targets if each.variable] + list(composer.in_statement)
    bases = {"BINARY" in each.attributes for each in involved if each.type.category == "number"}
    if composer.style.runnable and "/" in found.text and len(bases) > 1:
        raise Unwritable("a decimal quotient has more fractional digits than a binary number can hold")
    additions = composer.position.trips if sign in ("ADD_TO", "SUBTRACT_FROM") else 0
    values = found.range.negated() if sign == "SUBTRACT_FROM" else found.range
    for each in targets:
        if operator and each.variable:
            composer.note(each.variable, writes=False)
        assign(
            composer,
            each,
            values if additions or not operator else Interval(),
            additions,
            is_constant=found.is_constant and not operator,
        )
    return spell(composer, tree, target=[each.text for each in targets], expression=found.text)


def _assigned_category(composer: Composer, first: DerivationTree, source: DerivationTree) -> str:
    """That which the shapes demand, or else that of a type from the profile."""
    if first.child("pseudovariable"):
        return usage_of(composer, first).category
    category = category_of(composer, source)
    if category is None:
        drawn = draw_type(composer.choices, composer.rng, True, lambda each: each.category in EVERYDAY)
        category = drawn.category if drawn else "number"
    if category not in DEFAULTS or (category == "pointer" and composer.style.runnable):
        raise Unwritable(category)
    return category


def _addition(composer: Composer, total: TypedText, source: DerivationTree) -> str | None:
    """Most sums that start with a variable add to the target itself, as in `N = N + 1`."""
    terms = source.child("sum")
    if not (terms and total.variable) or source.route or len(terms.children) != 3 or not composer.chance(0.7):
        return None
    first, sign, second = terms.children
    if not first.child("reference") or (sign.symbol == "MINUS" and not _has_sign(total)):
        return None
    step = value(composer, second, Want("small" if second.child("number") else "number", total.variable))
    composer.note(total.variable, writes=False)
    values = step.range.negated() if sign.symbol == "MINUS" else step.range
    assign(composer, total, values, composer.position.trips)
    return f"{write(composer, sign)} {step.text if step.priority > 4 else f'({step.text})'}"


def _has_sign(found: TypedText) -> bool:
    return bool(found.variable and found.variable.type.capacity.low < 0)


@registered(WRITERS, "if_stmt")
def _if(composer: Composer, tree: DerivationTree) -> str:
    test, otherwise = condition(composer, tree.children[1]), tree.child("else_clause")
    then = _unit(composer, tree.children[2], "then")
    return f"IF {test} THEN {then}" + (f" ELSE {_unit(composer, otherwise, 'else')}" if otherwise else "")


def _unit(composer: Composer, tree: DerivationTree, clause: str) -> str:
    """One statement, or a DO group. After THEN an IF gets the group, or it could take the ELSE."""

    def can_be_bare(kind: str) -> bool:
        return kind not in ("prefix", *DECLARATIVES) and (
            clause != "then" or kind not in ("if_stmt", "on_stmt")
        )

    block, is_group = _block_of(tree), "DO" in tree.symbols
    if block and block.route:
        kinds = [child.symbol for child in block.children]
        is_group |= len(kinds) > 1 or not can_be_bare(kinds[0]) or kinds[0] == "do_group"
    if is_group and composer.choices.permits("DO"):
        text = body(composer, block, clause, in_group=True)
        is_simple = text.count(";") == 1 and not (tree.route or text.startswith(("IF ", "ON ", "LEAVE")))
        return text if is_simple else f"DO; {text} END;"
    return body(composer, block, clause, can_be_bare)


def _block_of(tree: DerivationTree) -> DerivationTree | None:
    """Only a planned path leaves a clause empty."""
    if not tree.route:
        tree.expand(lambda symbols: "block" in symbols and len(symbols) < 16)
    elif not tree.is_goal and not tree.child("block"):
        tree.fix([*tree.symbols[:-1], "block", "end_stmt"])
    return tree.child("block")


@registered(WRITERS, "select_group")
def _select(composer: Composer, tree: DerivationTree) -> str:
    """A value that matches no WHEN raises ERROR, so a program that is run always has an OTHERWISE."""
    needs_otherwise = composer.style.runnable
    if not tree.is_goal:
        count = min(max(len(tree.all("when_clause")), 2), _MOST_WHENS, max(composer.position.room, 2))
        has_otherwise = needs_otherwise or "otherwise_clause" in tree.symbols
        tree.fix(["select_stmt", *["when_clause"] * count, *["otherwise_clause"] * has_otherwise, "end_stmt"])
    elif needs_otherwise and not tree.child("otherwise_clause"):
        raise Unwritable("it may raise ERROR")
    whens, head = tree.all("when_clause"), tree.children[0]
    for when in whens:
        _block_of(when)
    cases = [case for when in whens for case in when.all("expression")]
    leading = next(
        (case for case in cases if case.route and not case.child("reference")), cases[0] if cases else None
    )
    category = category_of(composer, leading) if leading else None
    if not head.route:
        head.expand(lambda symbols: ("expression" in symbols) == (category != "flag"))
    subject = None
    if expression := head.child("expression"):
        category = (expression.route and category_of(composer, expression)) or category
        subject = value(
            composer, expression, Want(category if category in EVERYDAY else "whole", non_constant=True)
        )
    texts, seen = [f"SELECT ({subject.text});" if subject else "SELECT;"], set[str]()
    for when in whens:
        listed = ", ".join(_case(composer, case, subject, seen) for case in when.all("expression"))
        texts.append(f"WHEN ({listed}) {_unit(composer, when, 'when')}")
    texts += [f"OTHERWISE {_unit(composer, each, 'otherwise')}" for each in tree.all("otherwise_clause")]
    return " ".join([*texts, "END;"])


def _case(composer: Composer, tree: DerivationTree, subject: TypedText | None, seen: set[str]) -> str:
    for attempt in range(12):
        composer.in_statement = [subject.variable] if subject and subject.variable else []
        if subject is None:
            text = condition(composer, tree)
        elif attempt > 6 and not tree.route:
            text = str(len(seen)) if subject.category == "number" else f"'{chr(ord('A') + len(seen) % 26)}'"
        else:
            text = value(composer, tree, Want(subject.category, subject.variable)).text
        if text not in seen:
            seen.add(text)
            if subject and subject.variable:
                composer.journal.append(subject.variable.compared_with, text)
            return text
        tree = tree.fresh()
    raise Unwritable("the cases would repeat")


@registered(WRITERS, "begin_block")
def _begin(composer: Composer, tree: DerivationTree) -> str:
    block = _block_of(tree)
    return f"{write(composer, tree.children[0])} {body(composer, block, 'begin')} END;"


@registered(WRITERS, "on_unit")
def _on_unit(composer: Composer, tree: DerivationTree) -> str:
    def can_be_bare(kind: str) -> bool:
        return kind not in {"prefix", "return_stmt", *COMPOUND, *DECLARATIVES}

    if composer.kind is ProgramKind.INSERTION and composer.position.routine:
        raise Unwritable("it would end with its procedure")
    block, begin = _block_of(tree), tree.child("begin_stmt")
    is_bare = not begin and not (
        block and block.route and not (len(block.children) == 1 and can_be_bare(block.symbols[0]))
    )
    text = body(composer, block, "on", can_be_bare if is_bare else None, in_on_unit=True, routine=None)
    return text if is_bare else f"{write(composer, begin) if begin else 'BEGIN;'} {text} END;"


@registered(HOLES, "landing")
def landing(composer: Composer) -> str:
    """A label further down the outer procedure. Nearby jumps share one."""
    if composer.is_packaged and composer.position.clauses.count("procedure") > 1:
        raise Unwritable("the other procedures of a package cannot see that label")
    composer.journal.set(composer, "has_jumps", True)
    here = len(composer.fragments)
    if composer.landings and here - composer.landings[-1][1] < 3 and composer.chance(0.6):
        label = composer.landings[-1][0]
    else:
        label = composer.names.new("landing")
    composer.journal.append(composer.landings, (label, here))
    return label


@registered(WRITERS, *JUMPS)
def _jump(composer: Composer, tree: DerivationTree) -> str:
    position, rule = composer.position, tree.symbol
    routine = position.routine
    if rule in ("leave_stmt", "iterate_stmt"):
        return _loop_jump(composer, tree)
    if rule == "resignal_stmt" and not (position.in_on_unit or tree.route or position.exact):
        raise Unwritable("no condition is being handled")
    if rule == "return_stmt":
        return _return(composer, tree)
    if rule == "goto_stmt" and routine and (composer.is_packaged or position.clauses[-1] in CONDITIONAL):
        if not routine.exit_label:
            composer.journal.set(routine, "exit_label", composer.names.new("way_out"))
        return f"GOTO {routine.exit_label};"
    if routine:
        composer.journal.set(routine, "jumps_out", True)
    if rule == "goto_stmt":
        return f"GOTO {landing(composer)};"
    if composer.kind is ProgramKind.INSERTION:
        raise Unwritable("it would end the user's program")
    return spell(composer, tree)


def _loop_jump(composer: Composer, tree: DerivationTree) -> str:
    position = composer.position
    if not position.loops:
        if (
            tree.symbol == "iterate_stmt"
            or not (position.in_group and composer.lenient)
            or tree.child("NAME")
        ):
            raise Unwritable("it is in no loop")
        return "LEAVE;"
    loop = position.loops[-1]
    # A plain LEAVE would only leave the DO group of its own branch.
    needs_label = tree.symbol == "leave_stmt" and position.in_group and position.clauses[-1] != "do"
    if not tree.route:
        tree.expand(lambda symbols: ("NAME" in symbols) == (needs_label and loop.can_be_labelled))
    if tree.child("NAME") and not loop.label:
        if not loop.can_be_labelled:
            raise Unwritable("the loop cannot take a label")
        composer.journal.set(loop, "label", composer.names.new("loop"))
    return spell(composer, tree, NAME=loop.label)


def _return(composer: Composer, tree: DerivationTree) -> str:
    """A function has no statements but its own RETURNs, so this one is a subroutine's."""
    position = composer.position
    if not position.routine and (position.in_on_unit or composer.kind is ProgramKind.INSERTION):
        raise Unwritable("there is nothing to return from")
    tree.expand(lambda symbols: "expression" not in symbols)
    return "RETURN;"
