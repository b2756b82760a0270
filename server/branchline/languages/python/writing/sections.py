"""Writing one section: a definition or a run of statements, what it needs, and the statements that use it."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

from branchline.grammar.graph import Context, Path
from branchline.languages.derivation import DerivationTree, Engine, Unwritable
from branchline.languages.python.semantics.feasibility import can_stand, is_possible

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
    trial,
)
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.blocks import fill, statement
from branchline.languages.python.writing.dispatch import expression, kind_of
from branchline.languages.python.writing.scope import ProgramSection, indented
from branchline.languages.python.writing.uses import use_definitions
from branchline.languages.python.writing.vocabulary import PythonNamer

_SURROUNDINGS: tuple[Context, ...] = tuple(
    (*outer, *inner)
    for outer in (("def",), ("async def",), ("def", "def"), ("def", "async def"))
    for inner in ((), ("for",))
)
_TEMPLATED = frozenset(
    str.split(
        "function_def async_function_def class_def type_alias raise_stmt with_item async_for_stmt try_stmt "
        "try_star_stmt del_stmt format_spec t_string literal_pattern class_pattern key_pattern"
    )
)
"""Rules whose expressions come from templates. A route to an ordinary expression does not pass them."""
_ONLY_INSIDE = {
    "starred_target": ("tuple_target",),
    "starred_expression": ("list_display",),
    "star_pattern": ("sequence_pattern",),
}
_WITH_METHODS = ("constant", "binary_operation", "f_string", "list_display", "dict_display")
WORD = re.compile(r"\w+")
_ASYNC = re.compile(r"async|ASYNC|await")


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
        single = (*self.imports, *self.readers, *self.constants, *self.uses)
        return sum(text.count("\n") + 1 for text in single) + sum(
            text.count("\n") + 3 for text in self.paragraphs
        )


def is_in_function(path: Path) -> bool:
    """Whether the path lies inside one function, which could as well be a method."""
    clauses = (*_needed_around(path), *(path.context if path.rule == "block" else ()))
    return clauses[:1] in (("def",), ("async def",))


def _needed_around(path: Path) -> Context:
    """The clauses that make a path valid. Almost everything goes into a function."""
    if path.context[:1] == ("module",) or ("STAR" in path.symbols and path.rule == "from_import"):
        return ()
    if path.rule == "block":
        for outer in ((),) * (path.context[:1] in (("def",), ("class",), ("async def",))) + _SURROUNDINGS:
            whole = ("module", *outer, *path.context)
            if is_possible(whole) and all(can_stand(kind, whole) for kind in path.symbols):
                return outer
    words = " ".join((path.rule, *path.context, *path.symbols))
    if path.rule.endswith(("_def", "parameter", "parameters", "decorator")) or path.context in (
        ("default",),
        ("base",),
        ("decorator",),
    ):
        return ()
    if _ASYNC.search(words):
        return ("async def",)
    special: dict[str, Context] = {
        "nonlocal_stmt": ("def", "def"),
        "raise_stmt": ("def", "except" if len(path.symbols) != 2 else "if"),
    }
    special |= dict.fromkeys(("break_stmt", "continue_stmt"), ("def", "for", "if"))
    special["return_stmt"] = ("def", "if") if len(path.symbols) == 1 else ("def",)
    return special.get(path.rule, ("def",))


def planned_trees(engine: Engine, path: Path, rng: Random, outer: Context = ()) -> Iterator[DerivationTree]:
    is_receiver = path.context == ("attribute",) and path.symbols[0] in _WITH_METHODS
    is_argument = path.rule.endswith("argument") or path.context in (
        ("keyword argument",),
        ("star",),
        ("double star",),
    )
    through = ("call",) if is_receiver or is_argument else _ONLY_INSIDE.get(path.rule, ())
    clauses = (*outer, *_needed_around(path))
    within = tuple(each for each in clauses if engine.choices.permits(engine.language.clauses[each].rule))
    trees = engine.trees(path, rng, through=through, within=within)
    is_ordinary = path.rule != "block" and not path.context
    for tree in trees:
        rules = [step.rule for step in tree.route]
        own = rules[len(rules) - rules[::-1].index("block") : -1]
        if not (
            is_ordinary and "expression" in own and _TEMPLATED.intersection(own[: own.index("expression")])
        ):
            yield tree


def write(
    engine: Engine,
    words: PythonNamer,
    taken: Container[str],
    size: int,
    plan: DerivationTree | Path | str,
    most_lines: int,
    padding: int,
    foreign_signs: re.Pattern[str] | None,
    further: Sequence[Path] = (),
) -> WrittenSection | None:
    """`plan` is a tree with a route, the path of a fact, or a kind of program.

    The `further` paths get functions beside that of the tree, so that they share a class and helpers.
    """
    section = ProgramSection(engine, words, words.rng, taken, size)
    section.foreign_signs = foreign_signs if isinstance(plan, str) else None
    module, uses = section.module, []
    try:
        if isinstance(plan, DerivationTree):
            section.is_bare = module.is_exact = plan.is_goal
            section.padding, section.spare = padding, len(further)
            section.further = [islice(planned_trees(engine, each, words.rng), 4) for each in further]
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
                section.room = min(size // 3, 8)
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
    def members(found: re.Match[str]) -> str:
        made = section.classes[int(found[3])]
        lines = (
            definitions.constructor if found[2] == definitions.CONSTRUCTOR else definitions.more_methods
        )(section, made)
        return "".join(f"{line and found[1] + line}\n" for line in lines)

    texts = [text for _, text in section.templates]
    for made in filter(lambda each: each.is_helper, reversed(section.classes)):
        texts.append(
            "\n".join(
                indented(
                    f"class {made.name}:",
                    definitions.constructor(section, made) + definitions.more_methods(section, made),
                )
            )
        )
    texts += [
        "\n".join(definitions.rendered(section, each)) for each in reversed(section.helpers) if not each.owner
    ]
    texts += ["\n".join(section.instances), "\n".join(section.module.lines) + "\n"]
    texts[-1] = re.sub(
        rf"(?m)^( *)({definitions.CONSTRUCTOR}|{definitions.MORE_METHODS})(\d+)\n", members, texts[-1]
    )
    texts[-1] = re.sub(r"\n\n+(?=\S)", "\n\n\n", texts[-1])
    return [
        re.sub(r"\n{3,}(?= )", "\n\n", text).replace(":\n\n", ":\n").strip("\n")
        for text in texts
        if text.strip()
    ]


def _guarded(section: ProgramSection, uses: list[str]) -> list[str]:
    errors = sorted(set(section.raised))
    caught = errors[0] if len(errors) == 1 else f"({', '.join(errors)})"
    lines = indented("try:", "\n".join(uses).split("\n")) + indented(
        f"except {caught} as error:", ['print("failed:", error)']
    )
    return ["\n".join(lines)]


def _tried(section: ProgramSection, uses: list[str], most_lines: int) -> WrittenSection | None:
    """Runs the section. What it raises on purpose is caught in the main block, or that use is left out."""
    paragraphs = _paragraphs(section)
    constants, needed = list[str](), set(WORD.findall(" ".join([*paragraphs, *uses])))
    for line in reversed(section.constants):
        if line.partition(" ")[0] in needed:
            constants.insert(0, line)
            needed.update(WORD.findall(line))
    readers = [f"{each.name} = {inputs.READERS[each.type]}" for each in section.inputs]
    head = "\n".join([*section.imports, *readers, *constants, *paragraphs])

    def source(statements: list[str]) -> str:
        return trial.instrumented(f"\n{trial.PASSED}\n".join([head, *statements, ""]))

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
    if cases is None:
        return None
    return WrittenSection(
        section.imports,
        readers,
        constants,
        paragraphs,
        uses,
        section.names,
        section.exits,
        cases,
    )
