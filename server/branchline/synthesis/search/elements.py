"""The scope inside a loop: one row for each element of a sequence, over all the rows outside."""

from collections.abc import Sequence
from itertools import accumulate, chain, count, pairwise
from typing import Any

from branchline.synthesis.search.bank import Bank, Seed, kind_of
from branchline.synthesis.search.parsing import parsed_seeds
from branchline.synthesis.search.terms import Term, Values, combine, literal

MOST_ELEMENTS = 700
_WHOLES = ("sorted($0)", "sorted($0, reverse=True)", "$0.lower()")  # what a body looks an element up in
_serial = count()


def fresh_name() -> str:
    return f"v{next(_serial)}"


def shape_of(values: Sequence[Any]) -> list[int]:
    return list(map(len, values))


def flatten(values: Sequence[Any]) -> Values:
    return list(chain.from_iterable(values))


def is_map(term: Term) -> bool:
    """Whether the term only transforms another's elements, which a loop over that one can do itself."""
    return term.template.endswith(" for $x in $0]") or term.template in ("list($0)", "tuple($0)")


class Elements:
    """A body may use the element, its index, sequences that run alongside, and the variables outside."""

    def __init__(self, outer: Bank, source: Term) -> None:
        self.outer, self.source = outer, source
        self.shape = shape_of(source.values)
        self.spans = [slice(*ends) for ends in pairwise(accumulate(self.shape, initial=0))]
        self._owners = [row for row, size in enumerate(self.shape) for _ in range(size)]
        self.element = Term(fresh_name(), (), 1, flatten(source.values))
        self.index = Term(fresh_name(), (), 4, flatten([range(size) for size in self.shape]))
        self._columns: dict[Term, Term] = {}
        self._lent: set[Term] = set()
        outer.grow(30_000, 10)
        seeds = [Seed(self.element), Seed(self.index), *self._parts(), *self._alongside(), *self._outside()]
        seeds.append(
            Seed(combine("$0 + 1", 2, self.index, values=[index + 1 for index in self.index.values]))
        )
        seeds += parsed_seeds(self.element)
        self.bank = Bank(outer.setting, len(self._owners), seeds, in_loop=True)

    @staticmethod
    def of(outer: Bank, source: Term) -> "Elements | None":
        if not 0 < sum(map(len, source.values)) <= MOST_ELEMENTS:
            return None
        return outer.keep(source, lambda: Elements(outer, source))

    def _parts(self) -> list[Seed]:
        """The fields of records and short tuples, which are as handy as variables."""
        items = self.element.values
        if all(type(item) is dict for item in items):
            keys = [key for key in items[0] if all(key in item for item in items)]
            return [
                Seed(Term(f"$0[{literal(key)}]", (self.element,), 2, [item[key] for item in items]))
                for key in keys[:8]
            ]
        if not all(type(item) is tuple for item in items) or len(set(sizes := shape_of(items))) > 1:
            return []
        return [
            Seed(Term(f"$0[{field}]", (self.element,), 2, [item[field] for item in items]))
            for field in range(min(sizes[0], 3))
        ]

    def _column(self, sequence: Term) -> Term:
        values = flatten([value[:size] for value, size in zip(sequence.values, self.shape)])
        column = Term(fresh_name(), (), max(2, sequence.cost + 2 - self.source.cost // 2), values)
        self._columns[column] = sequence
        return column

    def _alongside(self) -> list[Seed]:
        found = [
            term
            for term in self.outer.sequences(150)
            if term is not self.source
            and not is_map(term)
            and term.cost <= self.source.cost + 7
            and "zip($0, $1)" not in term.template
            and (
                shape_of(term.values) == self.shape
                or (term.cost <= 2 and all(len(v) >= size for v, size in zip(term.values, self.shape)))
            )
            and (term.cost <= 2 or isinstance(term.values[0], str) == isinstance(self.source.values[0], str))
        ]
        return [Seed(self._column(term)) for term in found[:8]]

    def _outside(self) -> list[Seed]:
        terms = [term for term in self.outer.variables if term.cost <= 4]
        for kind, most in (("int", 10), ("float", 4)):
            summaries = [term for term in self.outer.cheapest(kind, 60) if term.children and term.cost <= 10]
            terms += summaries[:most]
        terms += [term for term in self.outer.sequences(40) if term.template in _WHOLES and term.cost <= 6][
            :3
        ]
        if self.source not in terms:
            terms.append(self.source)
        self._lent.update(terms)
        return [
            Seed(term.on_rows(self._owners, 1), fixed=term.cost > 2 or not isinstance(term.values[0], str))
            for term in terms
        ]

    def borrow(self, effort: int) -> None:
        """Let lookups in the loop's bank see what the bank outside has found since."""
        most, terms = effort // (40 * self.bank.weight), []
        for kind in ("int", "float"):
            for term in self.outer.cheapest(kind, most // 2):
                if term not in self._lent and term.children:
                    self._lent.add(term)
                    terms.append((kind, term.on_rows(self._owners, 1)))
        for term in self.outer.cheapest(("list[int]", "tuple[int]"), 4 * most):
            if term not in self._lent and not is_map(term) and shape_of(term.values) == self.shape:
                self._lent.add(term)
                terms.append(("int", self._column(term)))
        self.bank.borrow(terms)

    def uses_only_the_element(self, body: Term) -> bool:
        return not any(term is self.index or term in self._columns for term in body.walk())

    def loop(self, cost: int, body: Term, test: Term | None = None) -> Term:
        """The list comprehension, over just the sequences that its parts use."""
        parts = [body, test] if test else [body]
        used = dict.fromkeys(term for part in parts for term in part.walk())
        columns = {column: self._columns[column] for column in used if column in self._columns}
        if self.element in used or not any(shape_of(t.values) == self.shape for t in columns.values()):
            columns = {self.element: self.source, **columns}
        names = ", ".join(column.template for column in columns)
        holes = ", ".join(f"${len(parts) + place}" for place in range(len(columns)))
        over = f"zip({holes})" if len(columns) > 1 else holes
        if self.index in used and len(columns) == 1 and self.element not in used and self.element in columns:
            names, over = self.index.template, f"range(len({over}))"
        elif self.index in used:
            names, over = f"{self.index.template}, ({names})", f"enumerate({over})"
        template = f"[$0 for {names} in {over}{' if $1' if test else ''}]"
        term = combine(template, cost + self.source.cost + (len(columns) > 1), *parts)
        term.children = (*parts, *columns.values())
        return term

    @property
    def kind(self) -> str:
        return kind_of(self.element.values)
