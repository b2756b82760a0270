"""Names and literals that suit their type, from the words of one subject."""

from __future__ import annotations

import builtins
from collections.abc import Callable
from itertools import chain
from random import Random

from branchline.languages.python.writing import values as v
from branchline.languages.subjects import Subject

_VARIABLES = {
    v.INDEX: "index position slot {record}_index",
    v.INT: "{count} {count} {count} {count} {record}_count",
    v.FLOAT: "{amount}",
    v.BOOL: "{flag} {flag} is_{flag}",
    v.KEY: "{key} {key} key",
    v.TEXT: "{label} {label} message title note",
    v.LISTS: "{count}_history {count}_per_{record} {record}_ids counts values",
    v.KEYS: "{key}_names known_{key}_names",
    v.WORDS: "{label}_list {record}_names words lines",
    v.PAIR: "bounds span {count}_range",
    v.TUPLES: "sizes limits {record}_sizes",
    v.DICTS: "{count}_by_{key} totals {record}_counts",
    v.SET: "seen {record}_codes",
    v.STREAM: "stream {count}_stream",
    v.FUNCTION: "adjust convert scale weigh_{record}",
    v.OPTIONAL | v.NONE: "limit cap max_{count} cached_{count}",
    v.OTHER | v.OPAQUE | v.MIXED | v.ITEMS | v.PAIRS: "entry details record {record}_info",
}
_FUNCTIONS = {
    v.INTS: "count_{count} total_{count} estimate_{count} adjust_{count} next_{count} get_{count}",
    v.FLOAT: "compute_{amount} estimate_{amount} average_{amount} get_{amount}",
    v.BOOL: "is_{flag} can_{verb} should_{verb} needs_{record}",
    v.TEXTS: "describe_{record} format_{label} get_{label} label_{record}",
    v.SEQUENCES | v.KEYS | v.SET | v.STREAM: "collect_{count} list_{record}s split_{count} recent_{count}",
    v.WORDS: "list_{record}_names split_{label} describe_{record}s",
    v.DICTS: "tally_{count} group_{count} summarize_{record}s",
    v.OPTIONAL: "find_{count} lookup_{count}",
    v.OBJECTS: "load_{record} make_{record} find_{record}",
    -1: "{verb}_{record} {verb}_{record} {verb}_{record}s update_{count} check_{amount} record_{count}",
}
_CLASS_ROLES = ("", "", "", "Log", "Plan", "Report", "Policy", "Summary", "Batch", "Tracker")
_QUALIFIERS = ("new", "extra", "base", "last", "expected", "current", "net", "next", "spare", "prior")
_CONSTANTS = ("default", "max", "min", "standard", "initial")
_INTEGERS = (0, 0, 1, 1, 2, 3, 4, 5, 7, 10, 12, 30, 100)
_MODEST = (0, 1, 1, 2, 2, 3, 4, 5, 6, 8)


class PythonNamer:
    def __init__(self, subject: Subject, rng: Random, is_modest: bool) -> None:
        """With `is_modest`, integers stay near those of the inputs, so that conditions go both ways."""
        self.subject, self.rng, self._is_modest = subject, rng, is_modest
        self.key = rng.choice(subject.labels)
        self.keys = subject.samples[self.key][:3]
        self._roles = {
            "record": subject.records,
            "count": subject.counts,
            "amount": subject.amounts,
            "label": [label for label in subject.labels if label != self.key],
            "flag": subject.flags,
            "verb": subject.verbs,
            "key": [self.key],
        }

    def __getitem__(self, role: str) -> str:
        return self.rng.choice(self._roles[role])

    def _word(self, table: dict[int, str], type_: int) -> str:
        for types, patterns in table.items():
            if types & type_:
                return self.rng.choice(patterns.split()).format_map(self)
        return self["record"]

    def fresh(self, draw: Callable[[], str], is_taken: Callable[[str], bool], hint: str = "") -> str:
        name, attempts = hint or draw(), 0
        while is_taken(name):
            attempts += 1
            name = draw()
            if attempts > 3:
                qualifier = self.rng.choice(_QUALIFIERS) + "_"
                name = qualifier.upper() + name if name.isupper() else qualifier + name
            if attempts > 20:
                name += str(attempts)
        return name

    def variable(self, type_: int, is_taken: Callable[[str], bool], hint: str = "") -> str:
        return self.fresh(lambda: self._word(_VARIABLES, type_), is_taken, hint)

    def constant(self, type_: int, is_taken: Callable[[str], bool]) -> str:
        def draw() -> str:
            word = self._word(_VARIABLES, type_)
            prefix = self.rng.choice(_CONSTANTS) if type_ & v.NUMBERS else "default"
            return (word if "_" in word else f"{prefix}_{word}").upper()

        return self.fresh(draw, is_taken)

    def function(self, result: int, is_taken: Callable[[str], bool], returned: str = "") -> str:
        """It is named after the variable that it returns, if there is one."""
        verbs = ("get", "compute", "estimate") if result & v.NUMBERS else ("get", "build", "find")
        hint = f"{self.rng.choice(verbs)}_{returned}" if returned and result != v.BOOL else ""
        return self.fresh(lambda: self._word(_FUNCTIONS, result or v.ACTION), is_taken, hint)

    def activity(self) -> str:
        return f"{self['verb']} {self['record']}".replace("_", " ")

    def caption(self, value: v.Value) -> str:
        """The words that go before a value in a message."""
        name = value.hint or value.text.rpartition(".")[2]
        name = name if name.isidentifier() else self._word(_VARIABLES, value.type)
        return name.lower().replace("_", " ").strip()

    def class_name(self, is_taken: Callable[[str], bool], role: str | None = None) -> tuple[str, str]:
        """With the word for one of its instances."""
        for attempt in range(1000):
            record, suffix = self["record"], self.rng.choice(_CLASS_ROLES) if role is None else role
            name = self.rng.choice(_QUALIFIERS).title() * (attempt > 8) + record.title() + suffix
            name = name.replace("_", "") + str(attempt) * (attempt > 40)
            if not (is_taken(name) or hasattr(builtins, name)):
                break
        return name, f"{record}_{suffix.lower()}".strip("_")

    def text(self, name: str = "") -> str:
        """A string that suits a variable of this name."""
        return self.rng.choice(self.subject.samples.get(name, self.subject.texts))

    def strings(self, type_: int) -> list[str]:
        """Different literals of a type, the keys first."""
        more = chain(self.subject.texts, *self.subject.samples.values()) if type_ == v.TEXT else ()
        return [f'"{text}"' for text in dict.fromkeys((*self.keys, *more))]

    def integer(self) -> int:
        return self.rng.choice(_MODEST if self._is_modest else _INTEGERS)

    def literal(self, type_: int, name: str = "") -> str:
        """A plain value of any type but a class. No integer in it is zero."""
        rng = self.rng
        if type_ & (v.INT | v.OPTIONAL):
            return str(max(self.integer(), self.integer(), 2))
        if type_ & v.FLOAT:
            return rng.choice(("0.25", "0.5", "1.5", "2.0", "4.75", "12.5"))
        if type_ & (v.TEXTS | v.OTHER | v.OPAQUE):
            return f'"{rng.choice(self.keys) if type_ == v.KEY else self.text(name)}"'
        if type_ & (v.INDEX | v.BOOL | v.MIXED):
            return "1" if type_ == v.INDEX else rng.choice(("True", "False"))
        if type_ & (v.NONE | v.ACTION):
            return "None"
        if type_ == v.WORDS:
            return '["' + '", "'.join(rng.sample(self.subject.texts, rng.randint(2, 5))) + '"]'
        numbers = rng.sample(range(1, 10), 2 if type_ == v.PAIR else rng.randint(3, 3 + (type_ == v.ROW)))
        row = ", ".join(map(str, numbers))
        table = "{" + ", ".join(f'"{key}": {number}' for key, number in zip(self.keys, numbers)) + "}"
        forms = {
            v.LISTS: f"[{row}]",
            v.TUPLES: f"({row})",
            v.SET: f"{{{row}}}",
            v.STREAM: f"iter([{row}])",
            v.PAIRS: f"list(enumerate([{row}]))",
            v.KEYS: '("' + '", "'.join(self.keys) + '")',
            v.DICTS: table,
            v.ITEMS: f"{table}.items()",
            v.FUNCTION: "abs",
        }
        return next(form for types, form in forms.items() if types & type_)
