"""Bottom-up enumeration by cost, keeping one expression for each vector of values (Udupa et al., 2013)."""

import heapq
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations_with_replacement, islice, product
from operator import attrgetter
from typing import Any, TypeVar

from branchline.execution.operators import CHOICES, type_of
from branchline.synthesis.intent import Intent
from branchline.synthesis.search.productions import (
    FIXED,
    Production,
    on_every_row,
    productions_for,
)
from branchline.synthesis.search.stated import Stated
from branchline.synthesis.search.terms import Term, Values, constant, key_of

by_cost = attrgetter("cost")
Kept = TypeVar("Kept")
Grammar = Callable[[str], Sequence[Production]]

_BATCH = 200  # work between two chances to stop
INEXACT = 3  # for a float that is right to seven digits only


class OutOfTime(Exception):
    """The deadline has passed."""


def reraise(error: Exception) -> None:
    raise error


@dataclass
class Setting:
    """What all the banks of one task share."""

    deadline: float
    clock: Callable[[], float]
    constants: list[tuple[Any, int]]
    patterns: list[tuple[str, int]]  # regular expressions that describe the outputs
    familiar: str  # the types that occur in the examples; making any other costs extra
    numeric: bool = True  # whether an input holds a number; if none does, remainders and bits are far-fetched
    largest: int = 400  # bytes that a value may take

    stated: Stated = field(default_factory=lambda: Stated(Intent()))
    on_bug: Callable[[Exception], None] = reraise  # called with what a strategy raised

    banks: list["Bank"] = field(default_factory=list)

    _priced: dict[tuple[Grammar, str], list[tuple[Production, int]]] = field(default_factory=dict)

    def release(self) -> None:
        """Free the terms now. Left to the cycle collector, that takes three times as long."""
        while self.banks:
            vars(self.banks.pop()).clear()

    def check_time(self) -> None:
        if self.clock() > self.deadline:
            raise OutOfTime

    def priced(self, grammar: Grammar, kind: str) -> list[tuple[Production, int]]:
        """The productions for a type, each with what it costs in this task."""
        if (grammar, kind) not in self._priced:
            stated = self.stated.productions(kind) if grammar is productions_for else ()
            self._priced[grammar, kind] = [
                (each, each.cost + self._surcharge(each)) for each in (*stated, *grammar(kind))
            ]
        return self._priced[grammar, kind]

    def _surcharge(self, production: Production) -> int:
        made, taken = production.result, " ".join(production.pools)
        far_fetched = not self.numeric and re.search(
            r" (%|&|\^|<<|>>) |bit_|math\.", production.operator.template
        )
        return (3 if far_fetched else 0) + sum(
            extra
            for name, extra in (("str", 2), ("float", 2), ("tuple", 2), ("dict", 1), ("list[list", 2))
            if name in made and name not in taken and name not in self.familiar
        )


@dataclass(frozen=True)
class Seed:
    term: Term
    fixed: bool = False  # it is worth combining only with something that is not fixed


@dataclass(eq=False)
class Bank:
    """The terms over some variables. It grows on demand; a unit of work is about a microsecond."""

    setting: Setting
    rows: int
    seeds: list[Seed]
    grammar: Grammar = productions_for
    in_loop: bool = False
    parameters: Sequence[
        Term
    ] = ()  # those that an answer is expected to use; only the outermost bank has any
    level: int = 0  # every cheaper term is here
    work: int = 0
    terms: dict[str, list[Term]] = field(default_factory=lambda: defaultdict(list))

    def __post_init__(self) -> None:
        self._pools: dict[str, dict[int, list[Term]]] = defaultdict(dict)
        self._seen: dict[bytes, Term] = {}
        self._nearly: dict[bytes, Term] = {}
        self._borrowed: dict[str, list[Term]] = defaultdict(list)
        self._borrowed_by_key: dict[bytes, Term] = {}
        self.productions: list[tuple[Production, int]] = []
        self._kept: dict[Any, Any] = {}
        self._steps = self._enumerate()
        self.setting.banks.append(self)
        self.variables = [seed.term for seed in self.seeds if not seed.fixed]
        size = sum(len(key_of(term.values)) for term in self.variables[:3] if term.cost <= 2)
        self.weight = 1 + self.rows // 6 + size // 250  # the work that it takes to make one term

    def keep(self, key: Any, make: Callable[[], Kept]) -> Kept:
        """What a strategy derives from this bank once and uses in later rounds."""
        if key not in self._kept:
            self._kept[key] = make()
        kept: Kept = self._kept[key]
        return kept

    def grow(self, work: int, level: int = 99) -> None:
        """Enumerate until this much work has been done in all, or every term below `level` is here."""
        checked = self.work
        while self.level < level and (self.work < work or self.level < 7):
            self.work += next(self._steps)
            if self.work > checked + 500:
                checked = self.work
                self.setting.check_time()

    def select(self, rows: Sequence[int], *extra: Seed) -> "Bank":
        """A new bank over the same variables, on some of the rows."""
        seeds = [Seed(seed.term.on_rows(rows), seed.fixed) for seed in self.seeds]
        return Bank(self.setting, len(rows), [*extra, *seeds], self.grammar, self.in_loop)

    def borrow(self, terms: Sequence[tuple[str, Term]]) -> None:
        """Make terms known to lookups and strategies, without building on them."""
        for kind, term in terms:
            if self._borrowed_by_key.setdefault(key_of(term.values), term) is term:
                self._borrowed[kind].append(term)
        for borrowed in self._borrowed.values():
            borrowed.sort(key=by_cost)

    def cheapest(self, kinds: str | Sequence[str], count: int) -> list[Term]:
        names = [kinds] if isinstance(kinds, str) else kinds
        lists = [terms[:count] for name in names for table in (self.terms, self._borrowed)
                 if (terms := table.get(name))]  # fmt: skip
        if len(lists) == 1:
            return lists[0]
        return sorted((term for terms in lists for term in terms), key=by_cost)[:count]

    def sequences(self, count: int) -> list[Term]:
        """The cheapest lists, tuples and strings that are not constants."""
        kinds = [kind for kind in self.terms if kind.startswith(("list", "tuple", "str"))]
        merged = heapq.merge(*(self.terms[kind] for kind in kinds), key=by_cost)
        return list(islice((term for term in merged if term.children or term in self.variables), count))

    def find(self, values: Values) -> Term | None:
        key = key_of(values)
        exact = [term for table in (self._seen, self._borrowed_by_key) if (term := table.get(key))]
        if exact:
            return min(exact, key=by_cost)
        if type_of(*values) == "float" and (near := self._nearly.get(_rough_key(values))):
            return Term("$0", (near,), near.cost + INEXACT, values)
        return None

    def applications(
        self, level: int, productions: Sequence[tuple[Production, int]]
    ) -> Iterator[tuple[Production, list[list[Term]]]]:
        """Each production with each choice of argument pools that makes terms of this cost."""
        known: dict[tuple[tuple[str, ...], bool, int], list[list[list[Term]]]] = {}
        for production, cost in productions:
            if cost < level:
                key = production.pools, production.symmetric, level - cost
                if key not in known:
                    known[key] = list(self._splits(production, level - cost))
                for pools in known[key]:
                    yield production, pools

    def _enumerate(self) -> Iterator[int]:
        waiting = defaultdict(list)
        for seed in self.seeds:
            waiting[seed.term.cost].append(seed)
        for source, value, cost in self.setting.stated.constants:
            waiting[cost].append(Seed(Term(source, (), cost, [value] * self.rows), fixed=True))
        for value, cost in self.setting.constants:
            waiting[cost].append(Seed(constant(value, self.rows, cost), fixed=True))
        for name, choices in CHOICES.items():
            costs = [(choice, 1 + (place + 1).bit_length()) for place, choice in enumerate(choices)]
            for choice, cost in costs + (self.setting.patterns if name == "pattern" else []):
                self._pools[f"@{name}"].setdefault(cost, []).append(constant(choice, self.rows, cost))
        while True:
            self.level += 1
            for seed in waiting.pop(self.level, ()):
                self._add_seed(seed)
            for production, pools in self.applications(self.level, self.productions[:]):
                yield from self._apply(production, pools)
            yield 20 + len(self.productions) // 2

    def _splits(self, production: Production, total: int) -> Iterator[list[list[Term]]]:
        """Each way to draw the arguments so that their costs add up to `total`."""
        names = production.pools
        if total < len(names):
            return
        first = self._pools[names[0]]
        if len(names) == 1:
            if total in first:
                yield [first[total]]
            return
        second = self._pools[names[1]]
        for cost, terms in first.items():
            if len(names) == 2:
                if total - cost in second and not (production.symmetric and 2 * cost < total):
                    yield [terms, second[total - cost]]
            elif cost < total:
                third = self._pools[names[2]]
                for other, others in second.items():
                    if total - cost - other in third:
                        yield [terms, others, third[total - cost - other]]

    def _apply(self, production: Production, pools: list[list[Term]]) -> Iterator[int]:
        kind, template, level = production.result, production.operator.template, self.level
        if kind == "bool" and self.rows < 12 and len(self.terms["bool"]) >= 2**self.rows:
            return
        run, seen, unsure = on_every_row(production.operator), self._seen, "any" in kind
        largest = self.rows * (24 if kind == "int" else self.setting.largest)
        mirrored = production.symmetric and pools[0] is pools[1]
        arguments = combinations_with_replacement(pools[0], 2) if mirrored else product(*pools)
        while batch := list(islice(arguments, 1 + _BATCH // self.weight)):
            fresh, size = [], 0
            for children in batch:
                try:
                    values = run(*children)
                except Exception:
                    continue
                key = key_of(values)
                size += len(key)
                if key not in seen and len(key) <= largest:
                    seen[key] = term = Term(template, children, level, values)
                    fresh.append(term)
            if unsure:
                for term in fresh:
                    self._file(kind_of(term.values), [term])
            elif fresh:
                self._file(kind, fresh)
            yield 5 + len(batch) * self.weight + len(fresh) + size // 100

    def _add_seed(self, seed: Seed) -> None:
        term = seed.term
        if self._seen.setdefault(key_of(term.values), term) is term:
            self._file(kind_of(term.values), [term], seed.fixed)

    def _file(self, kind: str, terms: list[Term], fixed: bool = False) -> None:
        level = self.level
        if not self.terms[kind]:
            self.productions += [
                (production, cost)
                for production, cost in self.setting.priced(self.grammar, kind)
                if not (self.in_loop and production.operator.is_loop)
            ]
        self.terms[kind] += terms
        self._pools[FIXED + kind if fixed else kind].setdefault(level, []).extend(terms)
        if kind == "float":
            for term in terms:
                self._nearly.setdefault(_rough_key(term.values), term)
        elif kind == "int" and level <= 12:
            if small := [term for term in terms if level <= 2 or max(map(abs, term.values)) <= 200]:
                self._pools["index"].setdefault(level, []).extend(small)
        elif kind == "str" and (fixed or level <= 7):
            self._pools["sep"].setdefault(level + (0 if fixed or level == 1 else 2), []).extend(terms)


def kind_of(values: Values) -> str:
    """The type of a vector. Containers that are always empty may as well hold ints."""
    return type_of(*values).replace("?", "int")


def _rough_key(values: Values) -> bytes:
    try:
        return array("f", values).tobytes()
    except (OverflowError, TypeError):
        return b""
