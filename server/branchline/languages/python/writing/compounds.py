"""Writing branches, loops, `with` and `try`."""

from __future__ import annotations

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.assignments import integer_target, unpacking
from branchline.languages.python.writing.blocks import fill, nested
from branchline.languages.python.writing.dispatch import (
    atom,
    condition,
    expression,
    kind_of,
    planned_kind,
    usual,
    usual_kind,
    writes,
)
from branchline.languages.python.writing.displays import iteration
from branchline.languages.python.writing.references import field_of, special_method
from branchline.languages.python.writing.scope import STEP, Block, indented
from branchline.languages.python.writing.values import Precedence

_TEST = Precedence.LAMBDA, Precedence.WALRUS


def _clause(block: Block, name: str, header: str, tree: DerivationTree) -> tuple[list[str], bool]:
    """The lines of a clause whose last child is its block, and whether that block ends in a jump."""
    inner = nested(block, name, tree.children[-1])
    return indented(header, fill(inner, tree.children[-1])), inner.has_ended


@writes("if_stmt")
def if_stmt(block: Block, tree: DerivationTree) -> list[str]:
    usual(tree, lambda children: len(children) < 8)
    lines, ends = list[str](), []
    for clause in (tree, *tree.all("elif_clause", "else_clause")):
        name, body = clause.symbol.partition("_")[0], clause.child("block")
        assert body
        test = "" if name == "else" else " " + condition(block, clause.children[1], *_TEST)
        if not tree.is_goal and any(line.endswith(f"if{test}:") for line in lines):
            raise Unwritable("the same test twice")
        inner = nested(block, name, body)
        lines += indented(f"{name}{test}:", fill(inner, body))
        ends.append(inner.has_ended)
    block.has_ended = name == "else" and all(ends)
    return lines


def _loop(block: Block, inner: Block, header: str, tree: DerivationTree, tail: str = "") -> list[str]:
    """A loop with `else` gets a `break`, without which the clause would have no point."""
    otherwise, section = tree.child("loop_else_clause"), block.section
    if otherwise and not inner.is_exact and not tail:
        inner.lines += [f"if {condition(inner, section.tree('expression', 'if_stmt'))}:", STEP + "break"]
    lines = indented(header, fill(inner, tree.child("block")) + [tail] * bool(tail and not inner.has_ended))
    if otherwise:
        more, block.has_ended = _clause(block, "loop else", "else:", otherwise)
        lines += more
    return lines


@writes("for_stmt", "async_for_stmt")
def for_stmt(block: Block, tree: DerivationTree) -> list[str]:
    is_async = tree.symbol == "async_for_stmt"
    inner = nested(block, "async for" if is_async else "for", tree.all("block")[0])
    if block.section.is_bare:
        header = f"for {inner.declare(v.INT).name} in {block.section.literal(v.ROW)}"
    else:
        header = iteration(block, inner, tree, is_async)
    return _loop(block, inner, header + ":", tree)


@writes("while_stmt")
def while_stmt(block: Block, tree: DerivationTree) -> list[str]:
    """A loop has to end, so its test and its first statement are a set-up, in the form that was drawn."""
    section, test, body = block.section, tree.children[1], tree.children[3]
    if planned_kind(test) not in ("", "constant"):
        raise Unwritable("this test might never fail")
    host = block.host()
    if not host or (body.is_goal and body.symbols[-1] in ("break_stmt", "return_stmt")):
        header = f"while {condition(block, test)}:"
        return _loop(block, nested(block, "while", body), header, tree, "break" * (not body.is_goal))
    inner = nested(block, "while", body)
    kind = kind_of(test)
    if kind == "NAME" and not inner.is_exact:
        pending = block.set_up(v.LIST, f"list({atom(host, v.SEQUENCES)})", "pending")
        block.forget(pending)
        inner.lines.append(f"{inner.declare(v.INT).name} = {pending.name}.pop()")
        return _loop(block, inner, f"while {pending.name}:", tree)
    start = ("{} % 5" if section.style.runnable else "min({}, 5)").format(atom(host, v.INT))
    counter = block.set_up(v.INT, start, section.rng.choice(("remaining", "attempts_left", "rounds")))
    section.set(counter, is_assignable=False, is_unread=False)
    name = counter.name
    if inner.is_exact:
        return _loop(block, inner, f"while ({name} := {name} - 1) >= 0:", tree)
    inner.lines.append(f"{name} -= 1")
    if kind == "constant" and not tree.child("loop_else_clause"):
        inner.lines += [f"if {name} < 0:", STEP + "break"]
        return _loop(block, inner, "while True:", tree)
    return _loop(block, inner, f"while {name} > 0:", tree)


@writes("with_stmt", "async_with_stmt")
def with_stmt(block: Block, tree: DerivationTree) -> list[str]:
    section, body, a = block.section, tree.children[-1], "a" * (tree.symbol == "async_with_stmt")
    inner, items = nested(block, "async with" if a else "with", body), []
    for item in tree.all("with_item"):
        if section.is_bare:
            items.append(f'memoryview(b"{section.words.text()}")')
            continue
        manager, target = expression(block, item.children[0], v.OBJECTS), item.child("target")
        kind = target and usual_kind(target, "NAME")
        count = f"self.{field_of(block, section.class_of(manager.type), v.INT).name}"
        result, entering = (v.PAIR if kind == "tuple_target" else v.INT), [f"return {count}"] * (not target)
        special_method(block, manager.type, f"__{a}enter__", [], result, entering)
        leaving = [f'print("released", {count})' if section.style.runnable else f"{count} += 1"]
        leave = special_method(block, manager.type, f"__{a}exit__", [v.OPAQUE], v.ACTION, leaving)
        leave.parameters[0].name = "*exc_info"
        text = manager.at(Precedence.CONDITIONAL)
        if target and kind == "tuple_target":
            target.children[0].fix(("LPAR", "target", "COMMA", "target", "RPAR"))
            text += f" as {unpacking(inner, target.children[0])[0]}"
        elif target:
            text += f" as {integer_target(block, inner, target)}"
        items.append(text)
    lines = indented(f"{'async ' * bool(a)}with {', '.join(items)}:", fill(inner, body))
    block.has_ended = inner.has_ended
    return lines


_RISKS = {
    "KeyError": ("{}[{}]", v.DICT, v.TEXTS),
    "IndexError": ("{}[{}]", v.LISTS, v.INT),
    "ValueError": ("{}.index({})", v.LISTS, v.INT),
    "ZeroDivisionError": ("{1} // {0}", v.INT, v.INT),
}
"""For each exception, an expression that may raise it, and the types of its operands."""


@writes("try_stmt", "try_star_stmt")
def try_stmt(block: Block, tree: DerivationTree) -> list[str]:
    section, body = block.section, usual(tree, lambda children: len(children) < 6)[2]
    handlers = tree.all("except_clause", "except_star_clause")
    errors = [*section.rng.sample(list(_RISKS), len(_RISKS)), "RuntimeError", "OverflowError", "TypeError"]
    inner = nested(block, "try", body)
    if handlers and not inner.is_exact and not section.is_bare:
        form, first, second = _RISKS[errors[0]]
        whole, part = atom(block, first), atom(block, second)
        part = section.literal(v.INT) if part == whole else part
        inner.lines.append(f"{inner.declare(v.INT).name} = {form.format(whole, part)}")
    lines = indented("try:", fill(inner, body))
    handled = []
    for at, handler in enumerate(handlers):
        handler.expand(lambda children: "expression" in children or handler is handlers[-1])  # noqa: B023
        word = "except*" if handler.symbol == "except_star_clause" else "except"
        caught, error = handler.child("expression"), errors[at % len(errors)]
        kind = caught and usual_kind(caught, "NAME", "tuple_display")
        if kind == "attribute":
            error = f"{section.require('statistics')}.StatisticsError"
        header = f"{word} ({error}, {errors[-1]})" if kind == "tuple_display" else f"{word} {error}"
        header, clause = header if caught else word, handler.children[-1]
        inside = nested(block, word, clause)
        if "AS" in handler.symbols and not clause.route:
            header += f" as {inside.declare(v.OTHER, 'error').name}"
        lines += indented(f"{header}:", fill(inside, clause))
        inside.names.discard("error")
        handled.append(inside.has_ended)
    has_ended = inner.has_ended
    if otherwise := tree.child("try_else_clause"):
        if has_ended:
            raise Unwritable("the else clause could never run")
        more, has_ended = _clause(block, "try else", "else:", otherwise)
        lines += more
    has_ended = has_ended and all(handled)
    if final := tree.child("finally_clause"):
        more, always_ends = _clause(block, "finally", "finally:", final)
        lines, has_ended = lines + more, has_ended or always_ends
    block.has_ended = has_ended
    return lines
