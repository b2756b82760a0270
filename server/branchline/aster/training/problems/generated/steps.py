"""The steps that random functions grow by: rows of the operator table, and the patterns in `idioms/steps/`.

[ints -> num] 6 1      a section for lists of ints. Its patterns share weight 6 as a step of a function,
                       and weight 1 as the inner function of another pattern.
3* sum($x)             an expression, three times as likely as its neighbours. A paragraph with
                       `return` in it is one pattern of several statements.
$x                     the subject: the value so far
$sep  $sep1  $Sep      a constant that suits the subject (`constants.py`), sometimes made a parameter.
                       With a digit it is drawn once; with a capital it is pasted without quotes.
$test(x)  $num1(x)     an inner function, grown from other patterns and applied to `x`
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate

from branchline.execution.operators import CHOICES, OPERATORS, Operator
from branchline.idioms import notation
from branchline.idioms.library import texts_in
from branchline.idioms.notation import Pattern, read_macros, without_definitions

# Placeholders are single letters that no constant holds, so plain replacement is safe.
SUBJECT = "ξ"
PARAMETERS = "βγ"
RECURSION = re.compile(r"\bf\(")
_SECTION = re.compile(r"^\[(\w+) -> (\w+)\] ([\d.]+) ?([\d.]*)$", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class StepPattern:
    text: str
    template: Pattern
    takes: str
    gives: str
    weight: float
    inner_weight: float
    guard: Pattern | None = None
    """A condition without which the step could be huge or slow."""

    @cached_property
    def recursive(self) -> bool:
        return bool(RECURSION.search(self.text))


def parse(text: str, macros: dict[str, str]) -> Pattern:
    return notation.parse(re.sub(r"\$x\b", SUBJECT, text), macros)


def _read_patterns(text: str, macros: dict[str, str]) -> Iterator[StepPattern]:
    _, *fields = _SECTION.split(without_definitions(text))
    for takes, gives, weight, inner_weight, body in zip(*[iter(fields)] * 5):
        entries = []
        for paragraph in body.strip().split("\n\n"):
            for entry in [paragraph] if "return " in paragraph else paragraph.splitlines():
                share = re.match(r"([\d.]+)\* ", entry)
                entries.append((float(share[1]), entry[share.end() :]) if share else (1.0, entry))
        total = sum(share for share, _ in entries)
        for portion, entry in entries:
            # An inner function stands inside an expression, so it cannot have statements.
            inner = 0 if "\n" in entry else float(inner_weight or 0) * portion / total
            yield StepPattern(
                entry, parse(entry, macros), takes, gives, float(weight) * portion / total, inner
            )


_TAKES = {
    "N": "num",
    "num": "num",
    "int": "int",
    "float": "float",
    "str": "str",
    "date": "date",
    "S": "seq",
    "seq[T]": "seq",
    "iter[T]": "seq",
    "L": "list",
    "list[T]": "list",
    "list[N]": "nums",
    "list[str]": "strs",
    "seq[str]": "strs",
    "list[S]": "strs",
    "list[bool]": "bools",
    "list[list[T]]": "rows",
    "list[tuple[T]]": "pairs",
    "dict[K,V]": "dict",
    "dict[K,N]": "counts",
}
_LOOP_EMPHASIS = 2.2  # The search covers expressions, so the model is needed most for statements.
_GIVES = {"bool": "test", "N": "num", "int": "num", "float": "num", "str": "str", "S": "same"}

# What fills a further argument: the first rule whose pattern matches "argument type, template".
_FILLERS = (
    (r"index .*(zfill|just)", "$width"),
    (r"index .*(\*|days|range)", "$two"),
    (r"index ", "$k"),
    (r"sep .*(startswith|prefix|lstrip)", "$prefix"),
    (r"sep .*(endswith|suffix|rstrip)", "$suffix"),
    (r"sep .*(split|partition|strip)", "$sep"),
    (r"sep .*(join|re\.sub)", "$glue"),
    (r"sep ", "$needle"),
    (r"(int|N|num) .*range", "$upper"),
    (r"(int|N|num) .*(\*\*|<<|>>|comb)", "$two"),
    (r"(int|N|num) .*(<|min|max)", "$bound"),
    (r"(int|N|num) .*(%|/)", "$mod"),
    (r"(int|N|num) .*(&|\||\^|gcd|lcm|hypot)", "$peer"),
    (r"(int|N|num) ", "$add"),
    (r"(T|K) ", "$item"),
    (r"(S|L|str|seq|list|dict).* .*zip", "$twin"),
    (r"(S|L|str|seq|list|dict).* ", "$peer"),
)


def _filler(operator: Operator, position: int) -> str | None:
    pattern = operator.args[position]
    if pattern.startswith("@"):
        options = [repr(option) for option in CHOICES[pattern[1:]]]
        return "$(" + ";".join(option for option in options if not re.search(r"[;$]", option)) + ")"
    if pattern == "sep" and position == 2:
        return "$fill2" if "just" in operator.template else "$glue2"
    key = f"{pattern} {operator.template}"
    return next((f"{hole}{position}" for rule, hole in _FILLERS if re.match(rule, key)), None)


def _with_holes(template: str, holes: dict[str, str]) -> str:
    return re.sub(r"\$(\d|[xy])", lambda slot: holes[slot[1]], template)


def _table_patterns() -> Iterator[StepPattern]:
    """Rows with loops or inner functions are left to the idiom files, which give them in more forms."""
    for operator in OPERATORS:
        takes = _TAKES.get(operator.args[0])
        fillers = [_filler(operator, position) for position in range(1, len(operator.args))]
        if operator.bodies or operator.is_loop or not takes or None in fillers:
            continue
        if takes == "str" and re.match(r"(int|float|ord|datetime\.strptime)\(\$0", operator.template):
            continue  # It parses one layout, and the idiom files know which columns have it.
        if takes in ("int", "num") and "$0" in operator.guard:
            takes = "small"
        holes = {"x": "x", "y": "y", "0": "$x"} | {str(at): str(hole) for at, hole in enumerate(fillers, 1)}
        text, guard = _with_holes(operator.template, holes), _with_holes(operator.guard, holes)
        gives = _GIVES.get(operator.result, "item" if len(operator.result) == 1 else "list")
        rarity = operator.cost - 3 + 2 * ("math.pi" in text)
        # A guard is checked on the values at hand, of which an inner function sees only a sample.
        inner_weight = 0 if guard else 1.2 * 0.5**rarity
        yield StepPattern(
            text, parse(text, {}), takes, gives, 0.45 * 0.7**rarity, inner_weight, parse(guard, {})
        )


@cache
def patterns() -> tuple[StepPattern, ...]:
    sources = texts_in("steps")
    macros = read_macros("\n".join(sources))
    return (*_table_patterns(), *(idiom for source in sources for idiom in _read_patterns(source, macros)))


def _weight(idiom: StepPattern, inner: float) -> float:
    # People follow one elaborate step with simple ones, not with another.
    brevity = min(1, 60 / len(idiom.text)) ** 1.5 if inner else 1
    emphasis = _LOOP_EMPHASIS if "\n    " in idiom.text else 1
    return (1 - inner) * idiom.weight * brevity * emphasis + inner * idiom.inner_weight


@cache
def menu(kinds: frozenset[str], gives: frozenset[str], inner: float) -> tuple[list[StepPattern], list[float]]:
    """The idioms that apply, and their cumulative weights. `inner` blends in the taste for simple ones."""
    weighted = [
        (idiom, weight)
        for idiom in patterns()
        if idiom.takes in kinds and idiom.gives in gives and (weight := _weight(idiom, inner))
    ]
    return [idiom for idiom, _ in weighted], list(accumulate(weight for _, weight in weighted))
