"""The statements that use what a block has defined, and show its results."""

from __future__ import annotations

from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.references import section_input
from branchline.languages.python.writing.scope import Block, ClassSymbol, FunctionSymbol
from branchline.languages.python.writing.special_methods import usage

_COLLECT = "async def $(stream):\n    return [item async for item in stream]"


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
    fields = section.class_of(type_).fields if type_ & v.OBJECTS else []
    fields = [each for each in fields if each.type & v.PRINTABLE]
    if fields and text.isidentifier():
        return ", ".join(f"{text}.{each.name}" for each in fields[: 8 if section.style.runnable else 2])
    return f"{text}.{fields[0].name}" if fields else f"type({text}).__name__"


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
    is_silent = made.fields or not lines[1:] or section.is_bare
    return [*lines, f"print({shown(block, name, made.type)})"] if is_silent else lines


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
