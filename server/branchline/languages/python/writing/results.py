"""The statements that use what a block has computed or defined, and nothing has used yet."""

from __future__ import annotations

from itertools import takewhile

from branchline.languages.python.syntax.clauses import LOOPS
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.references import receiver_of, section_input
from branchline.languages.python.writing.scope import Block, ClassSymbol, FunctionSymbol, VariableSymbol
from branchline.languages.python.writing.special_methods import usage

_COLLECT = "async def $(stream):\n    return [item async for item in stream]"
_ACCUMULATIONS = (
    (v.INTS | v.BOOL, v.INT, "{} += {}"),
    (v.INTS, v.LIST, "{}.append({})"),
    (v.FLOAT, v.FLOAT, "{} += {}"),
    (v.TEXTS, v.WORDS, "{}.append({})"),
    (v.SEQUENCES, v.INT, "{} += sum({})"),
    (v.WORDS | v.DICTS, v.INT, "{} += len({})"),
)
"""The types of a value, the type of the variable that gathers such values, and the statement."""


def shown(block: Block, text: str, type_: int) -> str:
    """An expression whose printed form tells about a value, and holds no address or hash order."""
    section = block.section
    if type_ & v.PRINTABLE:
        return text
    if type_ & (v.STREAM | v.ITEMS | v.PAIRS | v.SET):
        return f"{'sorted' if type_ == v.SET else 'list'}({text})"
    if type_ == v.MIXED:
        return f"bool({text})"
    if type_ == v.FUNCTION:
        return f"{text}({section_input(block, v.INT)})"
    fields = (
        [each for each in section.class_of(type_).fields if each.type & v.PRINTABLE]
        if type_ & v.OBJECTS
        else []
    )
    if fields and text.isidentifier():
        return ", ".join(f"{text}.{each.name}" for each in fields[: 8 if section.style.runnable else 2])
    return f"{text}.{fields[0].name}" if fields else f"type({text}).__name__"


def _stored_in_field(block: Block, variable: VariableSymbol) -> str:
    own = receiver_of(block)
    for field in block.section.class_of(own.type).fields if own else ():
        is_assigned = any(line.startswith(f"self.{field.name} ") for line in block.lines)
        is_source = f"{variable.name} = self.{field.name}" in block.lines
        if field.type == variable.type and not (field.is_constant or is_assigned or is_source):
            return f"self.{field.name} = {variable.name}"
    return ""


def _accumulated(host: Block, variable: VariableSymbol) -> str:
    """A statement that adds the value of one turn of a loop to a variable outside it."""
    forms = [(type_, form) for types, type_, form in _ACCUMULATIONS if types & variable.type]
    for type_, form in forms:
        if known := [each for each in host.assignable(type_) if each.is_unread]:
            return form.format(host.assign(known[0]), variable.name)
    if not forms:
        return ""
    type_, form = host.section.rng.choice(forms)
    return form.format(host.set_up(type_, v.EMPTY[type_]).name, variable.name)


def _hoist(block: Block, host: Block, variable: VariableSymbol) -> None:
    """Gives it a value before the block, so that what follows the block can read it."""
    name, type_ = variable.name.partition(".")[0], v.widened(variable.type)
    if name != variable.name:
        type_ = v.MIXED  # a module that may not have been imported
    elif not (variable.is_assignable and type_ in (*v.EMPTY, v.OPTIONAL)):
        type_ = v.OTHER if type_ & v.PRINTABLE else v.MIXED
    block.forget(variable)
    block.section.add(host.lines, f"{name} = {v.EMPTY.get(type_, 'None')}")
    block.section.add(host.variables, VariableSymbol(name, type_, is_assignable=bool(type_ & v.PRINTABLE)))


def pass_on(block: Block) -> None:
    """Lets the values that nothing has read outlive the block, where there is a way."""
    section, host = block.section, block.outer_host()
    is_printed = section.style.runnable or section.style.minimal or not block.function
    if (is_printed and not block.is_exact) or block.home.clause == "class":
        return
    leaves = block.has_ended and block.lines[-1].startswith(("return", "raise"))
    for variable in [each for each in block.variables if each.is_unread]:
        line = ""
        if block.is_exact or (host and block.clause not in LOOPS and not leaves):
            if host and not (block.clause.startswith("except") and variable.type == v.OTHER) and not leaves:
                _hoist(block, host, variable)
        elif host and not leaves:
            line = _accumulated(host, variable)
        elif block.function and variable not in block.function.parameters:
            line = _stored_in_field(block, variable)
        if line:
            block.lines.insert(block.last_start if block.has_ended else len(block.lines), line)
            block.read(variable)


def use_results(block: Block) -> list[str]:
    """Definitions at the top of the file are left for its main block.

    The planned blocks around this one can take no statement for their own results, so those are shown too.
    """
    lines = [] if block is block.section.module else use_definitions(block)
    planned = takewhile(lambda each: each is block or (each.is_exact and each.parent), block.outward())
    unread = [each for owner in planned for each in owner.variables if each.is_unread]
    texts = [shown(block, block.read(each).text, each.type) for each in unread]
    return lines + [f"print({', '.join(texts[at : at + 3])})" for at in range(0, len(texts), 3)]


def use_definitions(block: Block) -> list[str]:
    lines = [line for made in block.classes for line in _exercise(block, made)]
    return lines + [_call(block, "", each) for each in block.functions if each.is_unread]


def _argument(block: Block, type_: int) -> str:
    if block.function and (known := block.visible(type_)):
        return block.read(next((each for each in known if each.is_unread), known[0])).text
    return section_input(block, type_)


def _exercise(block: Block, made: ClassSymbol) -> list[str]:
    section = block.section
    made.is_open = False
    name = block.fresh_name(made.type)
    lines = [f"{name} = {made.name}({', '.join(_argument(block, each.type) for each in made.parameters)})"]
    for method in made.methods:
        if method.is_unread:
            lines += usage(block, made, method.name, name) or [_call(block, f"{name}.", method)]
    return (
        [*lines, f"print({shown(block, name, made.type)})"]
        if made.fields or not lines[1:] or section.is_bare
        else lines
    )


def _call(block: Block, prefix: str, function: FunctionSymbol) -> str:
    section, arguments = block.section, list[str]()
    for at, parameter in enumerate(function.parameters):
        is_default = parameter.initial and not (section.style.runnable and parameter.type & v.NUMBERS)
        if "*" in parameter.name or is_default:
            continue
        keyword = f"{parameter.name}=" * (at >= function.positional or len(arguments) < at)
        arguments.append(keyword + _argument(block, parameter.type))
    text = prefix + function.name + f"({', '.join(arguments)})" * (not function.is_property)
    result = function.result or v.ACTION
    if function.yields:
        text = f"{section.template('collect', 'collect', _COLLECT) if function.is_async else 'list'}({text})"
        result = v.LIST
    if function.is_async:
        is_awaited = block.home.clause == "async def"
        text = f"await {text}" if is_awaited else f"{section.require('asyncio')}.run({text})"
        text = f"({text})" if is_awaited and not result & (v.PRINTABLE | v.ACTION) else text
    return text if result == v.ACTION else f"print({shown(block, text, result)})"
