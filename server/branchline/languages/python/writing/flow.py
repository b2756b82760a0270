"""Letting values flow on: what becomes of a variable that nothing has read when its block ends.

It outlives an inner block. At the end of a function it is stored in a field, yielded or tested, and it is
printed only if there is nothing else to do with it.
"""

from __future__ import annotations

import re
from itertools import takewhile

from branchline.languages.derivation import Unwritable
from branchline.languages.python.syntax.clauses import LOOPS
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.references import MOST_FIELDS, receiver_of
from branchline.languages.python.writing.scope import DOCSTRING, Block, VariableSymbol, indented
from branchline.languages.python.writing.uses import shown, use_definitions

_ACCUMULATIONS = (
    (v.INTS | v.BOOL, v.INT, "{} += {}"),
    (v.INTS, v.LIST, "{}.append({})"),
    (v.FLOAT, v.FLOAT, "{} += {}"),
    (v.TEXTS, v.WORDS, "{}.append({})"),
    (v.SEQUENCES, v.INT, "{} += sum({})"),
    (v.WORDS | v.DICTS, v.INT, "{} += len({})"),
)
"""The types of a value, the type of the variable that gathers such values, and the statement."""
_MAY_READ = re.compile(r"(?!import |from |global |nonlocal |pass|break|continue|del )\w")
_GUARDS = {
    v.NUMBERS: ("{} < 0", "{} == 0", "{} > 100"),
    v.BOOL: ("{}", "not {}"),
    v.KEY | v.TEXT: ("not {}", '{} == "unknown"', '{}.startswith("#")'),
    v.LIST | v.WORDS | v.DICT | v.TUPLE | v.SET: ("not {}", "not {}", "len({}) > 100"),
    v.SIZED: ("not {}",),
    v.OPTIONAL | v.OTHER | v.OPAQUE | v.MIXED | v.OBJECTS: ("{} is None",),
}


def settle(block: Block) -> None:
    """The planned blocks around this one can take no statement for their own values, so it takes those."""
    section, host = block.section, block.outer_host()
    is_shown = section.style.runnable or section.style.minimal or not block.function
    is_handler = block.clause.startswith("except")  # which deletes the name of its exception
    leaves = block.has_ended and block.lines[-1].startswith(("return", "raise"))
    for variable in block.unread if host and not leaves and (block.is_exact or not is_shown) else ():
        assert host
        if block.clause in LOOPS and not block.is_exact:
            _add(block, variable, _accumulated(host, variable))
        elif block.home.clause != "class" and not (is_handler and variable.type == v.OTHER):
            _hoist(block, host, variable)
    if block.is_exact:
        _mark_unused_imports(block)
        return
    if block is not section.module:
        _add(block, None, use_definitions(block))
    around = takewhile(lambda each: each is block or (each.is_exact and each.parent), block.outward)
    unread = [each for owner in around for each in owner.unread]
    for variable in () if is_shown else unread:
        _add(block, variable, _stored(block, variable) or _yielded(block, variable))
        if variable.is_unread and block.home is block and block.lines not in ([], [DOCSTRING]):
            _guard(block, variable)
    values = [block.read(each) for each in unread if each.is_unread]
    texts = [shown(block, each.text, each.type) for each in values]
    if len(texts) == 1 and block.function and not is_shown:
        texts.insert(0, f'"{section.words.caption(values[0])}:"')
    _add(block, None, [f"print({', '.join(texts[at : at + 3])})" for at in range(0, len(texts), 3)])


def _mark_unused_imports(block: Block) -> None:
    """An import can go unused only if a plan leaves no room for its use. Then it tests for the module."""
    names = {each.name.partition(".")[0] for each in block.unread} if block.home.clause != "class" else set()
    for at, line in enumerate(block.lines if names else ()):
        if line.startswith(("import ", "from ")) and not names.isdisjoint(re.split(r"[ ,.]", line)):
            if _MAY_READ.match("\n".join(block.lines[at + 1 :])) and block.rng.random() < 0.8:
                raise Unwritable("a later statement could use the import")
            block.lines[at] += "  # noqa: F401 (fails here if it is missing)"


def _add(block: Block, variable: VariableSymbol | None, lines: list[str], at: int | None = None) -> None:
    """Unless told where, the lines go last, but before a jump."""
    if at is None:
        at = block.last_start if block.has_ended else len(block.lines)
    block.lines[at:at] = lines
    block.last_start += len(lines)
    if variable and lines:
        block.read(variable)


def _accumulated(host: Block, variable: VariableSymbol) -> list[str]:
    """A statement that adds the value of one turn of a loop to a variable outside it."""
    forms = [(type_, form) for types, type_, form in _ACCUMULATIONS if types & variable.type]
    for type_, form in forms:
        if known := [each for each in host.assignable(type_) if each.is_unread]:
            return [form.format(host.assign(known[0]), variable.name)]
    if not forms:
        return []
    type_, form = host.rng.choice(forms)
    total = host.set_up(type_, v.EMPTY[type_], f"total_{variable.name}" * (type_ & v.NUMBERS > 0))
    return [form.format(total.name, variable.name)]


def _hoist(block: Block, host: Block, variable: VariableSymbol) -> None:
    """Gives it a value before the block, so that what follows the block can read it."""
    name, type_ = variable.name.partition(".")[0], v.widened(variable.type)
    if name != variable.name:
        type_ = v.MIXED  # a module that may not have been imported
    elif not (variable.is_assignable and type_ in (*v.EMPTY, v.OPTIONAL)):
        type_ = v.OTHER if type_ & v.PRINTABLE else v.MIXED
    block.forget(variable)
    line = block.section.add(host.lines, f"{name} = {v.EMPTY.get(type_, 'None')}")
    if line in block.lines[:-1] and not block.is_exact and host.clause not in LOOPS:
        block.lines.remove(line)  # it came from a block further in
        block.last_start -= 1
    block.section.add(host.variables, VariableSymbol(name, type_, is_assignable=bool(type_ & v.PRINTABLE)))


def _stored(block: Block, variable: VariableSymbol) -> list[str]:
    """A method that gives a result does not keep its arguments."""
    own, function, name = receiver_of(block), block.function, variable.name
    if not (own and function and variable.type & v.DATA) or variable.is_literal or variable.is_alias:
        return []
    if variable in function.parameters and function.result & ~v.ACTION:
        return []
    owner, text = block.section.class_of(own.type), "\n".join(block.lines)
    fields = [each for each in owner.fields if each.type == variable.type and not each.is_constant]
    fields = sorted((x for x in fields if f"self.{x.name}" not in text), key=lambda x: x.name != name)
    if not fields and (owner.is_sealed or len(owner.fields) >= MOST_FIELDS):
        return []
    field = fields[0] if fields else block.section.new_field(owner, variable.type, hint=name)
    return [f"self.{field.name} = {name}"]


def _yielded(block: Block, variable: VariableSymbol) -> list[str]:
    is_like = block.function and block.function.yields & variable.type and block.home.clause != "class"
    return [f"yield {variable.name}"] if is_like else []


def _guard(body: Block, variable: VariableSymbol) -> None:
    """Returns early, or raises, if it has no useful value. A parameter is tested before all else."""
    section, function = body.section, body.function
    assert function
    is_given = variable in function.parameters and f"{variable.name} = " not in "\n".join(body.lines)
    tests = next((forms for types, forms in _GUARDS.items() if types & variable.type), ())
    may_be_none = variable.type == v.OPTIONAL or f"{variable.name} = None" in body.lines
    is_open = tests and not variable.is_literal and (may_be_none or "None" not in tests[0])
    if not (tests if is_given else is_open and function.result & ~v.ACTION):
        return
    empty = "None" if function.result == v.OPTIONAL else v.EMPTY.get(function.result)
    leaving = f"return {empty}" if empty else "return" * (not function.result & ~v.ACTION)
    if not leaving or (variable.type != v.BOOL and section.permits("raise_stmt") and body.rng.random() < 0.3):
        section.add(section.raised, "ValueError")
        leaving = f'raise ValueError("{body.rng.choice(section.words.subject.faults)}")'
    lines = indented(f"if {body.rng.choice(tests).format(variable.name)}:", [leaving])
    if not section.is_foreign("\n".join(lines)):
        _add(body, variable, lines, int(body.lines[0] == DOCSTRING) if is_given else None)
