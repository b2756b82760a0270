"""Declarations follow the statements: each variable gets its source, and each result its destination."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.pli.writing.composer import Composer, ProgramKind
from branchline.languages.pli.writing.datatypes import BLANKS, DEFAULTS, STRUCTURE, Interval, draw_type
from branchline.languages.pli.writing.expansion import WRITERS, fill, registered
from branchline.languages.pli.writing.names import sample_value
from branchline.languages.pli.writing.sequences import say, show
from branchline.languages.pli.writing.values import EVERYDAY, Want, category_of, value
from branchline.languages.pli.writing.variables import Purpose, Variable

_CASES = 6
_MOST_INPUTS = 8
_MOST_PARAMETERS = 3
_MOST_LISTED = 8


@dataclass
class Interface:
    """What the outer procedure needs around its statements."""

    parameters: list[str] = field(default_factory=list)
    declarations: list[str] = field(default_factory=list)
    prologue: list[str] = field(default_factory=list)
    epilogue: list[str] = field(default_factory=list)
    inputs: Sequence[str] = ()


def report_results(composer: Composer, skipped: Collection[Variable] = ()) -> list[str]:
    """Statements that use each value which nothing else has used."""
    results = [
        variable
        for variable in composer.variables.leaves
        if variable.is_result and variable not in skipped and not variable.is_based
        if not (composer.prints and variable.type.category == "pointer")
    ]
    for variable in results:
        composer.note(variable, writes=False)
    names = [variable.qualified_name for variable in results]
    if composer.style.runnable or len(names) <= _MOST_PARAMETERS:
        return [show(composer, name) for name in names]
    return [say(composer, ", ".join(names[at : at + 3])) for at in range(0, len(names), 3)]


def interface(composer: Composer) -> Interface:
    found = Interface()
    roots = [root for root in composer.variables.roots if _leaves(root)]
    shared: list[Variable] = []
    if composer.kind in (ProgramKind.SUBROUTINE, ProgramKind.TRANSACTION):
        roots, shared = _shared_with_the_caller(composer, roots, found)
    found.epilogue = report_results(composer, shared)
    given = set(shared) | set(_read_from_input(composer, found))
    for root in sorted(roots, key=lambda root: not root.members):
        storage = "BASED" if root.is_based else ""
        if composer.kind is ProgramKind.TRANSACTION and root.members and given.issuperset(_leaves(root)):
            storage = f"BASED({root.name}_ADDR)"
        found.declarations.append(f"DCL {', '.join(_items(composer, root, 1, storage, given, found))};")
    return found


def _leaves(variable: Variable) -> list[Variable]:
    """Those that some statement names."""
    own = [variable] if variable.accesses else []
    return own + [leaf for member in variable.members for leaf in _leaves(member)]


def _shared_with_the_caller(
    composer: Composer, roots: list[Variable], found: Interface
) -> tuple[list[Variable], list[Variable]]:
    """The structures are the caller's. Scalars that are only read, or only set, become members of one.

    Every name is unique, so a member needs no qualification, and the statements stay as they are.
    """
    is_transaction = composer.kind is ProgramKind.TRANSACTION
    structures = [root for root in roots if root.members and not root.is_based]
    scalars = [
        root
        for root in roots
        if not (root.members or root.is_based) and root.purpose in (Purpose.DATA, Purpose.INDEX)
        if root.is_result or (root.is_input and (root.compared_with or composer.chance(0.75)))
    ]
    few = not is_transaction and len(scalars) <= _MOST_PARAMETERS
    if not few and (scalars or structures) and composer.choices.permits("level"):
        area = Variable(composer.names.new("interface"), STRUCTURE)
        area.members += scalars
        if is_transaction:
            pointer = draw_type(composer.choices, composer.rng, True, lambda each: each.category == "pointer")
            area.members += [Variable(f"{each.name}_ADDR", pointer, area) for each in structures if pointer]
            for member in area.members[len(scalars) :]:
                composer.note(member, writes=False)
            found.declarations.append(f"DCL {area.name}_ADDR POINTER;")
        roots = [area, *(root for root in roots if root not in scalars)]
        found.parameters = (
            [f"{area.name}_ADDR"] if is_transaction else [each.name for each in (area, *structures)]
        )
        return roots, [leaf for each in (area, *structures) for leaf in _leaves(each)]
    if is_transaction:
        return roots, []
    found.parameters = [each.name for each in (*structures, *scalars)]
    return roots, [leaf for each in (*structures, *scalars) for leaf in _leaves(each)]


def _read_from_input(composer: Composer, found: Interface) -> list[Variable]:
    runnable = composer.style.runnable
    reads = composer.choices.permits("get_stmt") and not (composer.style.minimal or composer.is_packaged)
    if composer.kind is not ProgramKind.MAIN or not reads:
        return []
    inputs = [
        variable
        for variable in composer.variables.leaves
        if variable.accesses and not variable.accesses[0].writes and variable.initial.high
        if variable.type.category in EVERYDAY and not (variable.rank or variable.is_based)
        if (variable.kind != "PICTURE" if runnable else variable.purpose is Purpose.DATA)
    ]
    inputs = sorted(inputs, key=lambda variable: not variable.compared_with)[:_MOST_INPUTS]
    names, group = [variable.qualified_name for variable in inputs], 1 if runnable else 4
    found.prologue += [
        f"GET LIST({', '.join(names[at : at + group])});" for at in range(0, len(names), group)
    ]
    if runnable:
        columns = [_input_values(composer, variable) for variable in inputs]
        found.inputs = list(
            dict.fromkeys("".join(f"{each} \n" for each in row) for row in zip(*columns))
        ) or [""]
    return inputs


def _input_values(composer: Composer, variable: Variable) -> list[str]:
    """An ordinary value first, then those at and around each constant that it is compared with."""
    bounds, near = variable.initial, list[str]()
    for constant in variable.compared_with:
        if constant.isdigit():
            steps = (int(constant) + step for step in (0, -1, 1))
            near += [str(each) for each in steps if bounds.low <= each <= bounds.high]
        elif re.fullmatch(r"'[\w ]*'B?", constant):
            near.append(constant)
    near += ["'0'B", "'1'B"] if variable.type.category == "flag" else []
    others = (_sample(composer, variable, bounds) for _ in range(_CASES))
    rest = [*dict.fromkeys(near), *others][: _CASES - 1]
    composer.rng.shuffle(rest)
    return [_sample(composer, variable, bounds), *rest]


def _sample(composer: Composer, variable: Variable, bounds: Interval) -> str:
    return sample_value(composer.names.subject, variable.name, variable.type, bounds, composer.rng)


def _items(
    composer: Composer,
    variable: Variable,
    level: int,
    storage: str,
    given: Collection[Variable],
    found: Interface,
) -> Iterator[str]:
    dimensions = ", ".join(str(int(max(bounds.high, 2))) for bounds in variable.bounds)
    words = [str(level)] * (level > 1 or variable.type is STRUCTURE) + [
        variable.name + f"({dimensions})" * bool(dimensions)
    ]
    if variable.type is not STRUCTURE:
        words.append(variable.type.text)
        first = variable.accesses[0]
        is_read = not all(access.writes for access in variable.accesses)
        if variable not in given and is_read and not (first.writes and first.certain):
            words.append(_initial(composer, variable, found))
    yield " ".join(filter(None, [*words, storage]))
    for member in variable.members:
        if _leaves(member):
            yield from _items(composer, member, level + 1, "", given, found)


def _initial(composer: Composer, variable: Variable, found: Interface) -> str:
    category = variable.type.category
    count = math.prod(int(max(bounds.high, 2)) for each in variable.lineage() for bounds in each.bounds)
    is_blank = not variable.initial.high and category in BLANKS
    values = [
        BLANKS[category] if is_blank else _sample(composer, variable, variable.initial)
        for _ in range(count if count <= _MOST_LISTED and not is_blank else 1)
    ]
    if not values[0] or (category == "pointer" and not composer.choices.permits("NULL")):
        return ""
    if not composer.choices.permits("initial_attribute"):
        found.prologue += [f"{variable.qualified_name} = {values[0]};"] * (not variable.is_based)
        return ""
    if len(values) < count:
        return f"INITIAL(({count}){' ' + values[0] if category == 'number' else f'({values[0]})'})"
    return f"INITIAL({', '.join(values)})"


@registered(WRITERS, "declare_stmt")
def _local_declaration(composer: Composer, _: DerivationTree) -> str:
    """For a planned sequence that holds a DECLARE. The statements after it may read the variable."""
    data_type = draw_type(composer.choices, composer.rng, False, lambda each: each.category in EVERYDAY[:2])
    if data_type is None:
        raise Unwritable("no data type suits")
    bounds = Interval(1, min(data_type.capacity.high, 99))
    variable = composer.variables.local(data_type, bounds)
    if composer.position.in_inner_block:
        composer.variables.enter(composer.position.scope, variable)
    else:
        composer.send("after", show(composer, variable.name))
    return f"DCL {variable.name} {data_type.text} INITIAL({_sample(composer, variable, bounds)});"


def planned_in_declaration(composer: Composer, holder: str, expression: DerivationTree) -> str:
    """A block that declares a variable with a planned expression as its bound or as its initial value."""
    if holder == "extent":
        found = value(composer, expression, Want("index"))
        if found.range.high < 1:
            raise Unwritable("an array has at least one element")
        size = found.text
        before, after, text = (
            "BEGIN; DCL {@labels}(",
            ") CHARACTER(8); {@labels} = {string}; {show: {@labels}} END;",
            size,
        )
    else:
        category = category_of(composer, expression) or "number"
        text = value(composer, expression, Want(category)).text
        attributes = DEFAULTS[category][-1]
        before, after = f"BEGIN; DCL {{@saved}} {attributes} INITIAL(", "); {show: {@saved}} END;"
    return fill(composer, before + "\0" + after).replace("\0", text)
