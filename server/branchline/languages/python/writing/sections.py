"""Writing one section: a definition or a run of statements, what it needs, and the statements that use it."""

from __future__ import annotations

import re
from dataclasses import dataclass

from branchline.grammar.graph import Path
from branchline.languages.derivation import DerivationTree, Unwritable

# These register their writers.
from branchline.languages.python.writing import (  # noqa: F401
    calls,
    compounds,
    definitions,
    imports,
    inputs,
    patterns,
    respelling,
    setups,
    statements,
    trial,
)
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.blocks import fill, statement
from branchline.languages.python.writing.dispatch import expression, kind_of
from branchline.languages.python.writing.scope import ClassSymbol, ProgramSection, indented
from branchline.languages.python.writing.uses import use_definitions

_WORD = re.compile(r"\w+")
_MEMBERS = re.compile(rf"(?m)^( *)({definitions.CONSTRUCTOR}|{definitions.MORE_METHODS})(\d+)\n")


@dataclass(eq=False)
class WrittenSection:
    imports: list[str]
    readers: list[str]
    """The statements that read its inputs."""
    constants: list[str]
    paragraphs: list[str]
    uses: list[str]
    """The statements for the file's main block."""
    names: set[str]
    exits: bool
    cases: inputs.Cases
    unseen: int = 0
    """How many of its symbols the code to resemble never uses."""
    is_spelled: bool = False
    """Whether its spellings were chosen, and must be kept."""

    @property
    def lines(self) -> int:
        texts = (*self.imports, *self.readers, *self.constants, *self.uses, *self.paragraphs)
        return "".join(texts).count("\n") + len(texts) + 2 * len(self.paragraphs)


def write(
    section: ProgramSection, plan: DerivationTree | Path | str, most_lines: int
) -> WrittenSection | None:
    """`plan` is a tree with a route, the path of a fact, or a kind of program."""
    module, uses = section.module, []
    try:
        if isinstance(plan, DerivationTree):
            section.is_bare = module.is_exact = plan.is_goal
            section.spare = len(section.further)
            fill(module, plan)
            if section.padding > len(module.lines):
                raise Unwritable("the file is too short")
        elif isinstance(plan, Path):
            uses = setups.set_up(section, plan.symbols[0])
        elif plan == "script":
            fill(module)
        else:
            _definitions(section, plan)
        for function in section.helpers:
            if not function.lines:
                section.room = min(section.size // 3, 8)
                definitions.define(section, function)
        if not section.is_bare:
            uses += use_definitions(module)
        return _tried(section, [] if section.exits else uses, most_lines)
    except Unwritable:
        return None


def _definitions(section: ProgramSection, kind: str) -> None:
    """Functions, and in a program of the kind `classes` those too, for as long as there is room."""
    wanted = ("function_def", "async_function_def", *["class_def"] * (kind == "classes"))
    choices, module = section.engine.choices, section.module
    while section.room >= 4 or not module.lines:
        kinds = choices.statements(("module",), section.rng, (*wanted, "assignment").__contains__, 6)
        if not kinds or (section.room < -20 and not module.lines):
            raise Unwritable(kind)
        for each in kinds:
            if each == "assignment":
                _constant(section)
            elif section.room >= 4 or not module.lines:
                statement(module, section.tree(each))


def _constant(section: ProgramSection) -> None:
    """A constant for the functions that follow. It is left out if none reads it."""
    section.room -= 1
    if section.style.runnable or section.room < 8 or len(section.constants) > 4:
        return
    tree = section.tree("expression", "assignment")
    kind_of(tree, "constant", "list_display", "tuple_display", "dict_display")
    value = expression(section.top, tree, v.DATA & ~v.NONE | v.OTHER, ("NAME",))
    if not value.text.isidentifier():
        section.new_constant(value.type, value.at())


def _paragraphs(section: ProgramSection) -> list[str]:
    def members(made: ClassSymbol, marker: str) -> list[str]:
        write = definitions.constructor if marker == definitions.CONSTRUCTOR else definitions.more_methods
        return write(section, made)

    def filled(found: re.Match[str]) -> str:
        return "".join(f"{x and found[1] + x}\n" for x in members(section.classes[int(found[3])], found[2]))

    texts = [text for _, text in section.templates]
    for made in filter(lambda each: each.is_helper, reversed(section.classes)):
        body = members(made, definitions.CONSTRUCTOR) + members(made, definitions.MORE_METHODS)
        texts.append("\n".join(indented(f"class {made.name}:", body)))
    texts += ["\n".join(definitions.rendered(section, x)) for x in reversed(section.helpers) if not x.owner]
    own = _MEMBERS.sub(filled, "\n".join(section.module.lines) + "\n")
    texts += ["\n".join(section.instances), re.sub(r"\n\n+(?=\S)", "\n\n\n", own)]
    texts = [re.sub(r"\n\n\n+(?= )", "\n\n", text).replace(":\n\n", ":\n").strip("\n") for text in texts]
    return list(filter(None, texts))


def _guarded(section: ProgramSection, uses: list[str]) -> list[str]:
    errors = sorted(set(section.raised))
    caught = errors[0] if len(errors) == 1 else f"({', '.join(errors)})"
    handler = indented(f"except {caught} as error:", ['print("failed:", error)'])
    return ["\n".join(indented("try:", "\n".join(uses).split("\n")) + handler)]


def _tried(section: ProgramSection, uses: list[str], most_lines: int) -> WrittenSection | None:
    """Runs the section. What it raises on purpose is caught in the main block, or that use is left out."""
    paragraphs = _paragraphs(section)
    constants, needed = list[str](), set(_WORD.findall(" ".join([*paragraphs, *uses])))
    for line in reversed(section.constants):
        if line.partition(" ")[0] in needed:
            constants.insert(0, line)
            needed.update(_WORD.findall(line))
    readers = [f"{each.name} = {inputs.READERS[each.type]}" for each in section.inputs]
    head = "\n".join([*section.imports, *readers, *constants, *paragraphs])

    def source(lines: list[str]) -> str:
        return trial.instrumented(f"\n{trial.PASSED}\n".join([head, *lines, ""]))

    if section.style.runnable:
        uses = _guarded(section, uses) if section.raised and uses else uses
        cases = inputs.choose(section, source(uses), is_thorough=head.count("\n") + len(uses) < most_lines)
    else:
        code = trial.compiled(source(uses))
        if code is None:
            return None
        result = trial.run(code)
        shown = next((at for at, count in enumerate(result.printed) if count and at > 1), None)
        if result.error:
            names = {kind.__name__ for kind in type(result.error).__mro__}
            if not result.printed or names.isdisjoint(section.raised):
                return None
        if shown is not None:
            uses = uses[:shown]  # everything has been tried, and a few uses are enough to show
        elif result.error:
            uses = _guarded(section, uses[: len(result.printed)])
        cases = inputs.Cases([[]], 0, bool(result.output or result.error))
    texts = section.imports, readers, constants, paragraphs, uses
    return cases and WrittenSection(*texts, section.names, section.exits, cases)
