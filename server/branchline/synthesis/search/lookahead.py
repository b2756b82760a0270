"""One operator beyond the bank: each application is tried on a single row, and few get further."""

import math
from collections.abc import Iterator, Sequence

from branchline.execution.compare import same_value
from branchline.synthesis.search.bank import INEXACT, Bank, kind_of
from branchline.synthesis.search.productions import FIXED, Production, on_every_row, on_one_row
from branchline.synthesis.search.terms import Term, Values

_LEVELS_AHEAD = 12

Application = tuple[int, Production, list[list[Term]]]  # the work that it takes, and what to apply to what


def look_ahead(bank: Bank, target: Values, work: int, limit: int, using: Sequence[Term] = ()) -> Term | None:
    """The cheapest term for `target` whose arguments are in the bank.

    With `using`, one that needs all of those terms, even if a cheaper one without them is known.
    """
    kind, best = kind_of(target), None
    row = max(range(bank.rows), key=lambda row: _telling(target[row], target))
    columns: dict[int, list[tuple[object, Term]]] = {}
    # The bank may hold a float that is only close, in place of the exact one.
    for level in range(3 if kind == "float" or using else bank.level, min(limit, bank.level + _LEVELS_AHEAD)):
        if work < 100 or (best and best.cost <= level):
            break
        bank.setting.check_time()
        for spent, production, pools in _applications(bank, kind, level):
            if spent > work:
                work //= 3
                break
            if spent > 2000:
                bank.setting.check_time()
            for pool in pools:
                if id(pool) not in columns:
                    columns[id(pool)] = [(term.values[row], term) for term in pool]
            probe = on_one_row(production.operator, kind == "float")
            hits = probe(target[row], *[columns[id(pool)] for pool in pools])[: work // bank.weight + 20]
            work -= spent + len(hits) * bank.weight
            for children, values in _confirmed(production, hits, target) if hits else ():
                if not using or _all_matter(using, production, children, values):
                    if values == target:
                        return Term(production.operator.template, children, level, target)
                    best = best or Term(production.operator.template, children, level + INEXACT, target)
    return best


def _applications(bank: Bank, kind: str, level: int) -> list[Application]:
    """Quickest first. Goals on the same bank share the list until the bank grows."""

    def listed() -> list[Application]:
        found = []
        for production, pools in bank.applications(level, fitting):
            size = math.prod(map(len, pools))
            plain = production.pools[0].removeprefix(FIXED) in ("int", "float")
            found.append((2 + (size // 14 if plain else size * bank.weight // 6), production, pools))
        return sorted(found, key=lambda application: application[0])

    fitting = bank.keep(
        ("gives", kind, len(bank.productions)),
        lambda: [
            (production, cost)
            for production, cost in bank.productions
            if _may_give(production.result, kind) and not production.operator.is_loop
        ],
    )
    return bank.keep(("applications", kind, level, bank.level), listed)


def _confirmed(
    production: Production, hits: list[tuple[Term, ...]], target: Values
) -> Iterator[tuple[tuple[Term, ...], Values]]:
    run, rough = on_every_row(production.operator), "float" in production.result
    for children in hits:
        try:
            values = run(*children)
        except Exception:
            continue
        if (rough or values == target) and same_value(values, target):
            yield children, values


def _all_matter(
    using: Sequence[Term], production: Production, children: Sequence[Term], values: Values
) -> bool:
    idle = len(set(children)) < len(children) or any(child.values == values for child in children)
    idle &= not production.operator.template.startswith(("min(", "max("))
    return not idle and {*using} <= {term for child in children for term in child.walk()}


def _may_give(result: str, kind: str) -> bool:
    return result == kind or (("any" in result or "any" in kind) and result[:3] in (kind[:3], "any"))


def _telling(value: object, target: Values) -> tuple[bool, int, int]:
    """Greater if fewer wrong terms will give this value by chance."""
    return bool(value), -target.count(value), min(len(repr(value)), 12)
