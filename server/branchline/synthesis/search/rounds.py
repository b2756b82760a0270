"""The search from the top: rounds of growing effort, until time is up or the caller stops it."""

import ast
import operator
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from branchline.execution.compare import same_value
from branchline.execution.examples import Example, Spec
from branchline.processes import collector_paused
from branchline.pyast.bindings import free_names
from branchline.pyast.imports import imports_for
from branchline.synthesis.information import ConstantPrices, evidence
from branchline.synthesis.intent import Intent
from branchline.synthesis.search import aggregates, arithmetic, conditions, folds, loops, structure
from branchline.synthesis.search.bank import Bank, OutOfTime, Seed, Setting, kind_of, reraise
from branchline.synthesis.search.concatenation import concatenate
from branchline.synthesis.search.constants import atoms, constants_for, patterns_for
from branchline.synthesis.search.edits import edit
from branchline.synthesis.search.fragments import Fragments
from branchline.synthesis.search.goals import Goal, Strategy, one_step_further
from branchline.synthesis.search.memorising import memorised_bits
from branchline.synthesis.search.metering import metered
from branchline.synthesis.search.parsing import mixed_dates_in, parsed_seeds
from branchline.synthesis.search.rendering import statements
from branchline.synthesis.search.stated import Stated
from branchline.synthesis.search.stdio import frame
from branchline.synthesis.search.terms import Term, key_of

# Quick and decisive ones first: each answer lowers the limit for those after it.
STRATEGIES: tuple[Strategy, ...] = (
    one_step_further,
    conditions.combine_tests,
    conditions.name_two_outcomes,
    arithmetic.meet_in_the_middle,
    arithmetic.divide,
    arithmetic.fit_line,
    edit,
    concatenate,
    structure.solve_each_part,
    loops.map_elements,
    loops.filter_elements,
    loops.take_while,
    loops.running_state,
    structure.convert,
    aggregates.aggregate,
    folds.fold,
    folds.recur,
    conditions.choose_by_condition,
    structure.repeat,
)

_FIRST_EFFORT = 1200
_GROWTH = 2.6
_MOST_EFFORT = 4_000_000  # bounds the memory, however late the deadline
_MOST_ROWS = 12
_STEPS = 100_000
_POLL_SECONDS = 0.1
_UNUSED_PARAMETER = 7
_MOST_HINTS = 200
_RIVAL_BITS = 5  # a program this much dearer than the best is still worth reporting
_MOST_RIVALS = 12


@dataclass(frozen=True)
class Found:
    source: str
    cost: float  # bits; lower is likelier
    term: Term = field(repr=False, compare=False)


@dataclass(frozen=True)
class NearMiss:
    source: str
    passed: int


def search(
    spec: Spec,
    deadline: float,
    hints: Callable[[], Iterable[str]] = tuple,
    clock: Callable[[], float] = time.monotonic,
    intent: Intent | None = None,
    on_bug: Callable[[Exception], None] = reraise,
) -> Iterator[Found | NearMiss]:
    """Programs that fit, as they are found, until the deadline; or else the one that comes closest.

    `hints` is polled for new candidates of the model, which must have passed the allow-list. If a strategy
    raises, `on_bug` is told, and the search goes on with the next one.
    """
    if len({len(example.args) for example in spec.examples}) != 1:
        return
    with collector_paused():
        searching = _Rounds(spec, deadline, hints, clock, intent or Intent(), on_bug)
        try:
            yield from searching.run()
        finally:
            searching.setting.release()


class _Rounds:
    def __init__(
        self,
        spec: Spec,
        deadline: float,
        hints: Callable[[], Iterable[str]],
        clock: Callable[[], float],
        intent: Intent,
        on_bug: Callable[[Exception], None],
    ) -> None:
        framing = frame(spec.examples) if spec.kind == "stdio" else None
        self._script = framing.script if framing else None
        self._examples = framing.examples if framing else spec.examples
        self._deadline, self._hints, self._clock = deadline, hints, clock
        self._polled = clock()
        self._unread: list[str] = []
        self._given: set[str] = set()
        self._parameters = [f"arg{place}" for place in range(len(self._examples[0].args))]
        self._stated, self._on_bug = Stated(intent), on_bug
        self._prices = ConstantPrices(self._examples, intent)
        self._fragments = Fragments(self._parameters, self._prices)
        self._discounts: dict[Term, int] = {}
        self._best: Found | None = None
        self._miss: NearMiss | None = None
        # Beyond this, a program is never believed. Text may need many pieces and constants.
        bits = min(evidence(self._examples), 120)
        self._limit = int(60 + bits if isinstance(self._examples[0].output, str) else 40 + bits / 3)
        self._start_over(_working_set(self._examples))

    def _start_over(self, rows: list[Example]) -> None:
        self._rows = rows
        self._target = [example.output for example in rows]
        columns = [list(column) for column in zip(*(example.args for example in rows))]
        self._variables = [Term(name, (), 1, values) for name, values in zip(self._parameters, columns)]
        familiar = " ".join(kind_of(values) for values in (*columns, self._target))
        numeric = any(not isinstance(atom, str) or atom.isdigit() for atom in atoms(columns))
        largest = 400 + 3 * max(len(key_of([*example.args, example.output])) for example in rows)
        self.setting = Setting(
            self._deadline,
            self._now,
            constants_for(rows),
            patterns_for(rows),
            familiar,
            numeric,
            largest,
            self._stated,
            self._on_bug,
        )
        self._seeds = [seed for term in self._variables for seed in (Seed(term), *parsed_seeds(term))]
        self._seeds += [Seed(dates) for term in self._variables for dates in mixed_dates_in(term)]
        self._bank = Bank(self.setting, len(rows), self._seeds, parameters=self._needed_parameters())
        self._seeded: Bank | None = None
        self._fragments_used = 0

    def _now(self) -> float:
        now = self._clock()
        if now > self._polled + _POLL_SECONDS:
            self._polled = now
            self._unread += self._hints()
        return now

    def run(self) -> Iterator[Found | NearMiss]:
        effort = _FIRST_EFFORT
        try:
            # Once the bank holds every term under the limit, there is nothing more to find.
            while effort <= _MOST_EFFORT and self._bank.level < self._limit:
                bank = self._bank
                yield from self._round(bank, effort)
                if effort > 5000 and bank is self._bank and (seeded := self._seeded_bank()):
                    yield from self._round(seeded, effort // 2)
                effort = int(effort * _GROWTH) if bank is self._bank else max(_FIRST_EFFORT, effort // 4)
        except (OutOfTime, MemoryError):
            pass
        if not self._best and (miss := self._closest()):
            yield miss

    def _seeded_bank(self) -> Bank | None:
        self._unread += self._hints()
        sources, self._unread = self._unread[:_MOST_HINTS], []
        for source in () if self._script else sources:
            self.setting.check_time()
            self._fragments.add(source)
        if len(self._fragments) > 1.5 * self._fragments_used:
            self._fragments_used = len(self._fragments)
            terms = self._fragments.terms(self._rows, 250)
            self._discounts |= terms
            self._seeded = Bank(self.setting, len(self._rows), [*self._seeds, *map(Seed, terms)])
        return self._seeded

    def _round(self, bank: Bank, effort: int) -> Iterator[Found]:
        goal = Goal(bank, self._target, effort, self._limit, STRATEGIES)
        for term in goal.answers():
            lines = statements(term)
            used = list(term.walk())
            cost = term.cost + sum(self._discounts.get(part, 0) for part in set(used)) * 2 // 3
            text = "\n".join(lines)
            read = set(re.findall(r"\barg\d+\b", text))
            cost += _UNUSED_PARAMETER * sum(term.template not in read for term in self._bank.parameters)
            cost += memorised_bits(ast.parse(text), self._examples, self._prices)
            if cost >= self._limit or text in self._given or not read:
                continue
            failing = self._failing(lines)
            if not failing:
                found = Found(self._module(lines), cost, term)
                self._given.add(text)
                if not self._best or cost < self._best.cost:
                    self._best = found
                slack = _RIVAL_BITS if len(self._given) < _MOST_RIVALS else 0
                self._limit = goal.limit = int(self._best.cost) + slack
                yield found
                continue
            unseen = [example for example in failing if not any(example is row for row in self._rows)]
            # Starting over loses the banks, which only a believable answer is worth.
            if unseen and cost < 2.2 * evidence(self._rows) + 15:
                self.setting.release()
                self._start_over([*self._rows, min(unseen, key=_size)])
                return

    def _needed_parameters(self) -> list[Term]:
        """A parameter that only gives another's length need not be used."""
        lengths = [
            [len(v) if isinstance(v, list | tuple | str) else None for v in t.values] for t in self._variables
        ]
        return [term for term in self._variables if term.values not in lengths]

    def _failing(self, lines: list[str]) -> list[Example]:
        run, failing = metered(self._parameters, lines, _STEPS, self._stated.names), []
        for example in self._examples:
            try:
                fits = same_value(run(*example.args), example.output)
            except Exception:
                fits = False
            if not fits:
                failing.append(example)
        passed = len(self._examples) - len(failing)
        if passed > (self._miss.passed if self._miss else 0):
            self._miss = NearMiss(self._module(lines), passed)
        return failing

    def _closest(self) -> NearMiss | None:
        """Of the bank's terms and the answers that failed a held-back example, the one that passes most."""
        terms = self._bank.cheapest(kind_of(self._target), 3000)
        terms = [term for term in terms if term.children or term in self._variables]
        scores: list[int] = [sum(map(operator.eq, term.values, self._target)) for term in terms]
        if any(scores):
            self._failing(statements(terms[scores.index(max(scores))]))
        return self._miss

    def _module(self, lines: list[str]) -> str:
        function = "\n    ".join([f"def f({', '.join(self._parameters)}):", *lines])
        blocks = [
            "\n".join(imports_for(free_names(ast.parse(function)) - self._stated.names.keys())),
            function,
            self._script,
        ]
        return "\n\n\n".join(block for block in blocks if block) + "\n"


def _size(example: Example) -> int:
    """Long inputs slow every operator, and big numbers put ranges out of reach."""
    numbers = [abs(arg) for arg in example.args if isinstance(arg, int)]
    length = sum(1 + len(atom) // 5 if isinstance(atom, str) else 1 for atom in atoms(example.args))
    return length + 60 * (max(numbers, default=0) > 300)


def _working_set(examples: Sequence[Example]) -> list[Example]:
    """The examples to search on. The others join when an answer fails on them."""
    distinct = sorted({repr(example): example for example in examples}.values(), key=_size)
    light = [example for example in distinct if _size(example) <= 55]
    pool = light if len(light) >= 5 else distinct[:6]
    firsts = list({repr(example.output): example for example in reversed(pool)}.values())
    varied = firsts[:: -(1 + len(firsts) // _MOST_ROWS)]
    others = [example for example in pool if not any(example is chosen for chosen in varied)]
    return [*varied, *others[:: 1 + len(others) // _MOST_ROWS]][:_MOST_ROWS]
