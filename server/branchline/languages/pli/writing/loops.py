"""DO groups. Every loop ends: by its limit, or else by a count of its turns."""

from __future__ import annotations

import math

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.pli.writing.composer import Composer, Loop
from branchline.languages.pli.writing.datatypes import Interval
from branchline.languages.pli.writing.expansion import WRITERS, registered, spell
from branchline.languages.pli.writing.sequences import body
from branchline.languages.pli.writing.values import TypedText, Want, condition, value
from branchline.languages.pli.writing.variables import INDEXES, Purpose, Variable

_ONCE_ONLY = frozenset({"free_stmt", "close_stmt", "open_stmt", "release_stmt", "detach_stmt", "wait_stmt"})
_LOOP_JUMPS = frozenset({"leave_stmt", "iterate_stmt"})
_MOST_TRIPS = 2000
_COUNTER = "FIXED BINARY(31)"


@registered(WRITERS, "do_group")
def _do_group(composer: Composer, tree: DerivationTree) -> str:
    if not tree.is_goal:
        tree.fix(["do_stmt", "block", "end_stmt"])
    head, block, position = tree.children[0], tree.child("block"), composer.position
    planned = {child.symbol for child in block.children} if block and block.is_goal else set()
    if not head.route:
        # What is planned gets nothing added to it, so its loop must end by its own limit.
        is_plain = planned & _ONCE_ONLY and not planned & _LOOP_JUMPS
        if is_plain:
            head.fix(["DO", "SEMICOLON"])
        else:
            head.expand(lambda symbols: "iteration" in symbols if planned or not block else len(symbols) > 2)
    if len(head.children) == 2:
        return f"DO; {body(composer, block, 'do', in_group=True)} END;"
    loop = Loop(can_be_labelled=not position.exact and composer.choices.permits("label"))
    header, first, trips = _header(composer, head.children[1], loop)
    if (first and (planned or not block)) or position.trips * trips > _MOST_TRIPS:
        raise Unwritable("the loop needs statements of its own")
    inside = body(
        composer, block, "do", loops=(*position.loops, loop), in_group=True, trips=position.trips * trips
    )
    label, end = (f"{loop.label}: ", f"END {loop.label};") if loop.label else ("", "END;")
    return f"{label}DO {header}; {first} {inside} {end}"


def _header(composer: Composer, tree: DerivationTree, loop: Loop) -> tuple[str, str, int]:
    """What follows DO, the statements that must start the body, and the most turns that it can take."""
    limit = composer.rng.randint(3, int(INDEXES.high))
    if tree.symbol == "iteration":
        header, ends = iteration(composer, tree, loop)
        assert loop.control
        guard = "" if ends else f"IF {loop.control.name} > {limit} THEN LEAVE;"
        span = loop.values.high - loop.values.low + 1
        return header, guard, int(min(span, 100)) * len(tree.all("specification"))
    counter = composer.variables.declare(_COUNTER, purpose=Purpose.CONTROL, role="turns")
    composer.note(counter, writes=False)
    count = f"{counter.name} = {counter.name} + 1;"
    options = [] if tree.is_terminal else tree.children
    if not options or any(len(option.route) > 1 for option in options):
        header = spell(composer, tree) if options else "LOOP"
        return header, f"{count} IF {counter.name} > {limit} THEN LEAVE;", limit
    loop.control, loop.values = counter, Interval(1, limit)
    tests = {
        "while_option": f"WHILE ({counter.name} < {limit})",
        "until_option": f"UNTIL ({counter.name} >= {limit})",
    }
    ending = {options[0].symbol: tests[options[0].symbol]}
    return spell(composer, tree, **ending), count, limit


@registered(WRITERS, "while_option", "until_option")
def _test(composer: Composer, tree: DerivationTree) -> str:
    return spell(composer, tree, expression=condition(composer, tree.children[2]))


def iteration(composer: Composer, tree: DerivationTree, loop: Loop) -> tuple[str, bool]:
    """Its text, and whether it ends by itself."""
    if tree.children[0].route:
        raise Unwritable("a control variable is a plain name")
    control = loop.control = _control_variable(composer)
    composer.note(control, writes=True)
    parts = [_specification(composer, each, control) for each in tree.all("specification")]
    composer.note(control, writes=False)
    loop.values = Interval(min(part[1].low for part in parts), max(part[1].high for part in parts))
    text = spell(composer, tree, target=control.name, specification=[part[0] for part in parts])
    return text, all(part[2] for part in parts)


def _control_variable(composer: Composer) -> Variable:
    """An inner block may run in the middle of any loop, so it shares no control variable."""
    position = composer.position
    busy = [loop.control for loop in position.loops]
    spare = [each for each in composer.control_variables if each not in busy]
    if spare and not position.in_inner_block:
        return spare[0]
    variable = composer.variables.declare(
        composer.rng.choice((_COUNTER, "FIXED BINARY(15)")), purpose=Purpose.CONTROL
    )
    if not position.in_inner_block:
        composer.journal.append(composer.control_variables, variable)
    return variable


def _specification(composer: Composer, tree: DerivationTree, control: Variable) -> tuple[str, Interval, bool]:
    def bound(expression: DerivationTree, usual: int) -> TypedText:
        if not expression.route and (expression.child("number") or "range" not in tree.symbols):
            return TypedText(str(usual), "number", Interval(usual, usual))
        return value(composer, expression, Want("index", non_constant=True))

    rng, expressions = composer.rng, tree.all("expression")
    last = rng.randint(3, int(INDEXES.high))
    if not tree.child("range") and len(expressions) > 1:
        if any(expression.route for expression in expressions):
            raise Unwritable("only these bounds are sure to meet")
        if "REPEAT" in tree.symbols:
            return spell(composer, tree, expression=["1", f"{control.name} * 2"]), INDEXES, False
        ends = ["1", str(last)][:: 1 if "UPTHRU" in tree.symbols else -1]
        return spell(composer, tree, expression=ends), Interval(1, last), True
    start = bound(expressions[0], 1 if tree.child("range") else last)
    values, ranges, ends_by_itself = start.range, [], True
    for limits in tree.all("range"):
        parts = {
            word: bound(each, last if word == "TO" else 2)
            for word, each in zip(limits.symbols[::2], limits.children[1::2])
        }
        ends_by_itself = "TO" in parts
        if ends_by_itself and start.range.high > parts["TO"].range.low and not expressions[0].route:
            start = TypedText("1", "number", Interval(1, 1))
            values = start.range
        values = values.hull(parts["TO"].range if ends_by_itself else INDEXES)
        ranges.append(" ".join(f"{word} {part.text}" for word, part in parts.items()))
    if not math.isfinite(values.high - values.low):
        values = Interval(-99, 99)
    return spell(composer, tree, expression=start.text, range=ranges), values, ends_by_itself
