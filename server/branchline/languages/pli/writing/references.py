"""References. The drawn shape, such as `A.B(I).C`, decides which variable is found or declared."""

from __future__ import annotations

from collections.abc import Sequence

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.pli.semantics.dialects import CLASSIC
from branchline.languages.pli.writing import procedures
from branchline.languages.pli.writing.composer import Composer
from branchline.languages.pli.writing.datatypes import DataType, Interval, draw_type
from branchline.languages.pli.writing.expansion import HOLES, WRITERS, registered
from branchline.languages.pli.writing.values import (
    ANY,
    OPERANDS,
    SUBSCRIPTS,
    TypedText,
    Want,
    category_of,
    value,
)
from branchline.languages.pli.writing.variables import Purpose, Shape, Variable

LONG_ENOUGH = 16
"""A long string holds any substring whose start and length are both small."""
_MOST_DIMENSIONS = 3
_ROOMY = Interval(-99_999, 99_999)


def suits(composer: Composer, want: Want, data_type: DataType, *, writes: bool = False) -> bool:
    if not want.accepts(data_type.category):
        return False
    attributes = data_type.attributes
    if want.kind in ("whole", "index", "small", "divisor") and attributes.has_fraction:
        return False
    if want.is_subscript and attributes.kind == "PICTURE":
        return False
    if want.kind == "varying":
        return attributes.kind == "VARYING"
    if want.kind == "long":
        return attributes.kind == "CHARACTER" and attributes.length >= LONG_ENOUGH
    if writes and composer.style.runnable and data_type.category == "number":
        return _ROOMY.within(data_type.capacity)
    like = want.like
    return (
        not like or like.type.category != "number" or like.attributes.has_fraction >= attributes.has_fraction
    )


@registered(OPERANDS, "reference")
def reference(composer: Composer, tree: DerivationTree, want: Want, *, writes: bool = False) -> TypedText:
    """To be read. If it `writes`, the caller notes the assignment once the value has been worked out."""
    if composer.position.is_external or want.kind == "digits":
        raise Unwritable("no such variable is in sight")
    components = tree.all("component")
    lists = [_subscript_list(component) for component in components]
    locator = tree.child("locator")
    if len(components) == 1 and not (locator or writes):
        if lists[0] and _is_function(composer, lists[0], want):
            return procedures.function_call(composer, lists[0], want)
        if not lists[0] and (control := _loop_control(composer, want)):
            return control
    subscripts = [
        [_subscript(composer, each) for each in found.all("argument")] if found else [] for found in lists
    ]
    shape = tuple(map(len, subscripts))
    if any(found and not each for found, each in zip(lists, subscripts)):
        raise Unwritable("an array needs subscripts")
    prefix = ""
    if locator:
        prefix, variable = _located(composer, locator, want, shape)
    else:
        variable = _variable(composer, want, shape, writes)
    composer.variables.subscripted(
        variable, [[_clamped(each.range) for each in found] for found in subscripts]
    )
    names = [
        f"{name}({', '.join(each.text for each in found)})" if found else name
        for name, found in zip(variable.path, subscripts)
    ]
    if writes:
        composer.journal.append(composer.in_statement, variable)
    else:
        composer.note(variable, writes=False)
    values = Interval() if writes else composer.variables.promise(variable)
    return TypedText(prefix + ".".join(names), variable.type.category, values, variable=variable)


def _subscript_list(component: DerivationTree) -> DerivationTree | None:
    component.expand(lambda symbols: len(symbols) <= 2)
    return component.child("arguments")


def _subscript(composer: Composer, argument: DerivationTree) -> TypedText:
    return value(composer, argument.expand(lambda symbols: symbols == ("expression",))[0], Want("index"))


def _clamped(values: Interval) -> Interval:
    return Interval(1, int(min(max(values.high, 1), SUBSCRIPTS.high)))


def _is_function(composer: Composer, arguments: DerivationTree, want: Want) -> bool:
    """Only the declaration tells `F(X)` from `A(I)`, so what cannot be a subscript makes it a function."""
    expressions = [each for argument in arguments.all("argument") for each in argument.all("expression")]
    if not 0 < len(expressions) <= _MOST_DIMENSIONS or any(
        category_of(composer, each) not in (None, "number") for each in expressions
    ):
        return True
    if arguments.route:
        return composer.chance(0.5)
    return not want.is_subscript and composer.chance(0.5 if want.kind == "flag" else 0.1)


def _loop_control(composer: Composer, want: Want) -> TypedText | None:
    loops = [
        loop
        for loop in composer.position.loops
        if loop.control and (want.is_subscript or loop.control not in composer.in_statement)
    ]
    if not (loops and want.accepts("number") and composer.chance(0.9 if want.is_subscript else 0.3)):
        return None
    loop = composer.rng.choice([loops[-1], *loops])
    assert loop.control
    composer.note(loop.control, writes=False)
    return TypedText(loop.control.name, "number", loop.values)


def _variable(composer: Composer, want: Want, shape: Shape, writes: bool) -> Variable:
    is_index = want.is_subscript or (want.kind == "divisor" and composer.style.runnable)
    settled = [each for each in composer.variables.leaves if each.is_settled] if want.non_constant else []
    # Not every compiler can initialise an array of pictures.
    shuns_pictures = composer.style.runnable and any(shape)
    return composer.variables.find(
        composer.position.scope,
        lambda each: (
            suits(composer, want, each, writes=writes) and not (shuns_pictures and each.attributes.picture)
        ),
        shape,
        Purpose.INDEX if is_index else Purpose.DATA,
        composer.in_statement[-1:] if is_index else [*composer.in_statement, *settled],
        composer.position.sequence if writes else None,
    )


def _located(composer: Composer, locator: DerivationTree, want: Want, shape: Shape) -> tuple[str, Variable]:
    """A based variable of its own, and the pointer that leads to its storage."""
    pointer, _ = locator.expand(
        lambda symbols: symbols[1] == "POINTS_TO" and (symbols[0] == "reference" or shape == (0,))
    )

    def fits(data_type: DataType) -> bool:
        """Iron Spring's programs crash where ALLOCATE gives a picture its initial value."""
        is_risky = data_type.attributes.picture and composer.choices.language.dialect == CLASSIC
        return suits(composer, want, data_type) and not is_risky

    data_type = draw_type(composer.choices, composer.rng, True, fits)
    if data_type is None or len(locator.route) > 1 or want.kind in ("index", "small", "divisor"):
        raise Unwritable("it needs its set-up")
    pool = composer.variables
    variable = pool.declare(data_type, shape, is_read=True, is_based=True)
    if pointer.symbol == "builtin_call":
        if composer.style.runnable:
            raise Unwritable("the range of its values is not followed")
        base = pool.declare(data_type, purpose=Purpose.FIXTURE, is_read=True)
        composer.note(base, writes=False)
        return f"ADDR({base.name})->", variable
    depth = len(pointer.all("component"))
    address = pool.declare("POINTER", (0,) * depth, Purpose.FIXTURE)
    composer.note(address, writes=True, certain=False)
    composer.note(address, writes=False)
    composer.send("before", f"ALLOCATE {variable.major.name} SET({address.qualified_name});")
    return f"{address.qualified_name}->", variable


def assign(
    composer: Composer, target: TypedText, values: Interval, additions: int = 0, *, is_constant: bool = False
) -> None:
    """Note that a value has been given to a target."""
    if target.variable:
        if target.category == "number":
            composer.variables.store(target.variable, values, additions)
        composer.note(target.variable, writes=True, certain=not target.variable.rank)
        composer.journal.set(
            target.variable, "is_settled", is_constant and target.variable.accesses[-1].certain
        )


def plain(composer: Composer, want: Want, *, writes: bool = False, context: Sequence[str] = ()) -> TypedText:
    """A reference that is no more than a name."""
    tree = composer.tree("reference", *context)
    tree.fix(["component"])[0].fix(["NAME"])
    return reference(composer, tree, want, writes=writes)


@registered(WRITERS, "reference")
def _any_reference(composer: Composer, tree: DerivationTree) -> str:
    return reference(composer, tree, ANY).text


@registered(HOLES, "name")
def _any_name(composer: Composer) -> str:
    return plain(composer, ANY).text


@registered(HOLES, "position")
def _position(composer: Composer) -> str:
    return plain(composer, Want("small")).text
