"""Everyday expressions: something worked out from the value at hand, and tests whose outcome is known."""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import Any, NamedTuple

from branchline.languages.python.writer.data import NUMBERS, SCALARS, familiar, literal, need, table_for
from branchline.languages.python.writer.scope import Block, Live, Role, Term, Value
from branchline.languages.python.writer.templates import fill

# For each kind of `<it>`: a template, the kind of its result, and a name for that.
_DERIVED = {
    "amount": {
        "<it> * <count>": ("amount", "total_{}"),
        "<it> * <more>": ("amount", "raised_{}"),
        "<it> + <amount>": ("amount", "combined_{}"),
        "<it> / <small>": ("amount", "{}_share"),
        "round(<it> * <less>, 2)": ("amount", "reduced_{}"),
        "min(<it>, <large>.0)": ("amount", "capped_{}"),
        "abs(<it> - <amount>)": ("amount", "{}_gap"),
        "round(<it>)": ("count", "rounded_{}"),
        "<it> * <less> if <flag> else <it>": ("amount", "adjusted_{}"),
        "<it> > <large>": ("flag", "high_{}"),
    },
    "count": {
        "<it> + 1": ("count", "next_{}"),
        "<it> * <small>": ("count", "planned_{}"),
        "<it> * <amount>": ("amount", "weighted_{}"),
        "<it> % <small>": ("count", "leftover_{}"),
        "max(<it> - <small>, 0)": ("count", "surplus_{}"),
        "min(<it>, <count>)": ("count", "usable_{}"),
        "<it> >= <small>": ("flag", "enough_{}"),
    },
    "label": {
        "<it>.upper()": ("label", "{}_code"),
        "<it>.title()": ("label", "{}_heading"),
        '<it>.replace(" ", "-").lower()': ("label", "{}_slug"),
        "<it>[:3]": ("label", "short_{}"),
        'f"{<it>}-{<count>}"': ("label", "{}_tag"),
        "len(<it>)": ("count", "{}_width"),
    },
    "flag": {
        '"yes" if <it> else "no"': ("label", "{}_answer"),
        "<amount> if <it> else 0.0": ("amount", "{}_amount"),
        "<count> if <it> else 0": ("count", "{}_count"),
    },
    "amounts": {
        "sum(<it>)": ("amount", "total_{}"),
        "max(<it>)": ("amount", "highest_{}"),
        "min(<it>)": ("amount", "lowest_{}"),
        "sum(<it>) / len(<it>)": ("amount", "mean_{}"),
        "max(<it>) - min(<it>)": ("amount", "{}_range"),
        "<it>[-1]": ("amount", "last_{}"),
        "sorted(<it>, reverse=True)": ("amounts", "ranked_{}"),
        "[round(<each> * <more>, 2) for <each> in <it>]": ("amounts", "projected_{}"),
    },
    "counts": {
        "sum(<it>)": ("count", "total_{}"),
        "max(<it>)": ("count", "most_{}"),
        "<it>[0]": ("count", "first_{}"),
        "sum(<it>) / len(<it>)": ("amount", "mean_{}"),
        "sum(<each> > <small> for <each> in <it>)": ("count", "{}_peaks"),
        "[<each> + 1 for <each> in <it>]": ("counts", "expected_{}"),
    },
    "labels": {
        '", ".join(<it>)': ("label", "{}_listing"),
        "len(<it>)": ("count", "{}_count"),
        "max(<it>, key=len)": ("label", "longest_{}"),
        "<it>[0]": ("label", "first_{}"),
        "[<each>.upper() for <each> in <it>]": ("labels", "{}_codes"),
    },
    "table": {
        "sum(<it>.values())": ("amount", "total_{}"),
        "max(<it>, key=<it>.get)": ("label", "{}_leader"),
        "sorted(<it>.values())": ("amounts", "ranked_{}"),
        "max(<it>.values()) - min(<it>.values())": ("amount", "{}_range"),
    },
}
_NUMERIC = (*NUMBERS, "amounts", "counts", "table")
_SOURCES = ("amount", "amount", "count", "amounts", "amounts", "counts", "table", "labels")


@cache
def _options(source: str, kinds: tuple[str, ...] | None, nested_scopes: bool) -> tuple[str, ...]:
    return tuple(
        template
        for template, (kind, _) in _DERIVED[source].items()
        if (kinds is None or kind in kinds) and (nested_scopes or " for " not in template)
    )


def at_hand(at: Block, kinds: Collection[str] = _DERIVED) -> Value:
    """The value that most deserves to be used next: an unused one, else a loop's, else a recent one."""
    found = [value for value in at.visible() if value.kind in kinds]
    value = next((value for value in found if value.unread), None)
    if value is None:
        turning = [value for value in found if value.loop and value.kind != "flag"][:3]
        if at.mood and at.busy[-1] in found:
            value = at.busy[-1]
        elif turning or (found and at.script.chance(0.8)):
            value = at.rng.choice(turning or found[:3])
        else:
            value = need(at, familiar(at, [kind for kind in _SOURCES if kind in kinds] or list(kinds)))
    value.unread = False
    return value


def derive(at: Block, kinds: tuple[str, ...] | None = None, source: Value | None = None) -> Term:
    """An expression of one of `kinds`, or of any."""
    source = source or at_hand(at)
    template = at.script.odds.template(at.rng, _options(source.kind, kinds, at.scope.clause != "class"))
    kind, name = _DERIVED[source.kind][template]
    each = item_name(at, source) if "<each>" in template else ""
    return Term(fill(at, template, it=source, each=each), kind, source.word, name.format(source.word))


def operand(at: Block, kinds: tuple[str, ...] = NUMBERS) -> Term:
    """A variable as it is, or something derived from it. In a branch, its name says what the test found."""
    term = _looked_up(at) if kinds is NUMBERS else None
    if term is None:
        source = at_hand(at, _DERIVED if "label" in kinds and not at.mood else _NUMERIC)
        was_derived = not source.samples and source.text != source.word
        if source.kind not in kinds or not (was_derived or at.script.chance(0.7 if at.mood else 0.4)):
            return derive(at, kinds, source)
        term = Term(source.text, source.kind, source.word, source.text.rpartition(".")[2])
    if at.mood and (at.busy[-1].kind not in NUMBERS or at.busy[-1].word == term.word):
        return term._replace(word=f"{at.mood}_{term.word}", name=f"{at.mood}_{term.name}")
    return term


def _looked_up(at: Block) -> Term | None:
    """The number that a table gives for the label that a loop goes through, if the loop has no number."""
    turning = [value for value in at.visible() if value.loop or value.unread]
    if not turning or turning[0].kind != "label" or not turning[0].samples or not turning[0].loop:
        return None
    if any(value.kind in _NUMERIC for value in turning) or not at.script.odds.allows("subscript"):
        return None
    label = turning[0]
    label.unread = False
    tables = (
        v for v in at.visible() if v.kind == "table" and v.samples and {*label.samples} <= {*v.samples[0]}
    )
    table = next(tables, None) or table_for(at, label, label.samples)
    return Term(f"{table.text}[{label.text}]", "amount", table.word, table.word)


def item_name(at: Block, source: Value) -> str:
    return at.script.name(source.word, "value", "item")


def spend(at: Block, value: Value) -> str:
    """The text that uses a value."""
    value.unread = False
    if not value.awaited:
        return value.text
    if at.scope.clause == "async def":
        return f"await {value.text}"
    under_a_loop = at.script.is_guest or any(block.clause == "async def" for block in at.chain())
    return f"{fill(at, '<finish>' if under_a_loop else '<asyncio.run>')}({value.text})"


def pending(at: Block) -> Term | None:
    """The use of a definition that is waiting to be written."""
    for value in at.owed(Role.USE):
        if value.kind not in ("action", "method") and not value.raises and not (value.awaited and at.is_bare):
            return Term(spend(at, value), value.kind, value.word, value.word)
    return None


class Test(NamedTuple):
    text: str
    about: Value
    yes: Live | None
    no: Live | None
    moods: tuple[str, str]
    """What it says of the value if it holds, and if not."""


_Check = tuple[str, str, Callable[[Any], object]]
"""A test, its opposite, and whether it holds of a value."""

_ORDER = (
    (">", "<=", operator.gt),
    ("<", ">=", operator.lt),
    (">=", "<", operator.ge),
)


def threshold(samples: Sequence[Any]) -> int:
    """A round number that divides the samples, or lies near the only one."""
    middle = (min(samples) + max(samples)) / 2 if len(set(samples)) > 1 else samples[0] * 0.7
    return max(round(middle / 5) * 5 if middle > 20 else round(middle), 1)


def _checks(at: Block, value: Value) -> list[_Check]:
    samples, it = at.samples(value), value.text
    one = at.rng.choice(samples)
    if value.kind in NUMBERS:
        limit = threshold(samples)
        if not at.script.odds.allows("comparison"):
            return [(f"{it} // {limit}", f"not {it} // {limit}", lambda x: x >= limit)]
        sign, opposite, holds = at.rng.choice(_ORDER)
        found: list[_Check] = [
            (f"{it} {sign} {limit}", f"{it} {opposite} {limit}", lambda x: holds(x, limit))
        ]
        if value.kind == "count" and at.script.chance(0.2) and at.script.odds.allows("binary_operation"):
            found.append((f"{it} % 2 == 0", f"{it} % 2 == 1", lambda x: x % 2 == 0))
        return found
    if value.kind == "label":
        other = one if value.loop else at.rng.choice(at.script.subject.samples.get(value.word, samples))
        found = [(f"{it} == {literal(other)}", f"{it} != {literal(other)}", lambda x: x == other)]
        starts = f"{it}.startswith({literal(one[0])})"
        return found * 2 + [(starts, f"not {starts}", lambda x: x[0] == one[0])] * one[0].isalpha()
    if value.kind == "flag":
        return [(it, f"not {it}", bool)]
    if value.kind == "entry":
        return [(f"{it}.isdigit()", f"not {it}.isdigit()", str.isdigit)]
    size = at.rng.choice((2, 5))
    return [(it, f"not {it}", bool), (f"len({it}) > {size}", f"len({it}) <= {size}", lambda x: len(x) > size)]


def tested(at: Block, kinds: Collection[str], steady: bool) -> Value:
    """A value to branch on, whose contents are known. A `steady` one is the same on every turn."""
    known = [v for v in at.visible() if v.kind in kinds and v.samples and v not in at.busy]
    turning = [] if steady else [v for v in known if v.loop and len(set(at.samples(v))) > 1]
    fixed = [value for value in known if not value.loop]
    if turning or (fixed and at.script.chance(0.8)):
        value = at.rng.choice(turning[:3] or fixed[:3])
        value.unread = False
        return value
    if at.is_bare:
        return Value("__name__", "label", "module", samples=("__main__",))
    return need(at, familiar(at, [kind for kind in SCALARS if kind in kinds]), at.busy, known=True)


def test(at: Block, holds: bool = True, steady: bool = False) -> Test:
    """A test that comes out as `holds` on some turn, or on every turn if it is `steady`."""
    kinds = (*SCALARS, "entry", "amounts", "counts", "labels", "table")
    value = tested(at, kinds if at.script.odds.allows("comparison") else (*NUMBERS, "flag"), steady)
    text, opposite, check = at.rng.choice(_checks(at, value))
    yes, no = at.narrowed(value, check), at.narrowed(value, lambda sample: not check(sample))
    if (yes if holds else no) is None:
        text, yes, no = opposite, no, yes
    return Test(text, value, yes, no, _moods(value, text))


def slug(sample: object) -> str:
    word = str(sample).lower().replace(" ", "_").strip("_")
    return word if word.isidentifier() else ""


def _moods(value: Value, text: str) -> tuple[str, str]:
    if value.kind in NUMBERS and "%" not in text:
        return (
            ("high", "low")
            if " >" in text or ("//" in text and not text.startswith("not "))
            else ("low", "high")
        )
    if value.kind == "flag":
        found = value.word, ""
    else:
        found = (slug(text.split('"')[1]), "other") if '= "' in text else ("", "")
    return found[::-1] if text.startswith("not ") or "!=" in text else found


def truths(at: Block, count: int) -> list[str]:
    """Tests of different values that hold on every turn."""
    before, texts = at.busy, []
    for _ in range(count):
        found = test(at, steady=True)
        at.busy += (found.about,)
        texts.append(found.text)
    at.busy = before
    return texts
