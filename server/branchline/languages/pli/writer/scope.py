"""The names and variables of one program, and what is known of each variable so far."""

from __future__ import annotations

from collections.abc import Collection, Container
from copy import copy
from dataclasses import dataclass, field
from random import Random

from branchline.languages.pli.writer.phrasebook import phrasebook
from branchline.languages.subjects import Subject


@dataclass(eq=False)
class Variable:
    kind: str
    name: str
    fields: dict[str, str]
    """What each hole of its declaration stood for: its members, its pointer, its initial value."""


@dataclass
class Scope:
    subject: Subject
    keywords: Container[str]
    theirs: Container[str]
    """The words of the user's file that the code is to go into."""
    names: dict[str, None] = field(default_factory=dict)
    variables: list[Variable] = field(default_factory=list)
    changed: set[Variable] = field(default_factory=set)
    pinned: set[Variable] = field(default_factory=set)
    """Code relies on their initial values, so nothing may change them."""
    unread: dict[Variable, None] = field(default_factory=dict)
    """Results that nothing has used yet. The program ends by printing them."""
    live: list[Variable] = field(default_factory=list)
    """What the present passage has opened, allocated or started, and must still put away."""
    spent: set[Variable] = field(default_factory=set)
    told: set[int] = field(default_factory=set)
    """The identities of the templates that its ordinary code has come from."""
    faults: int = 0

    def copy(self) -> Scope:
        other = copy(self)
        for name, value in vars(self).items():
            if isinstance(value, dict | list | set):
                setattr(other, name, value.copy())
        return other

    def new_name(self, role: str, rng: Random, verb: str = "") -> str:
        name = ""
        for patterns in phrasebook().names[role]:
            for _ in range(6):
                name = rng.choice(patterns).format_map(_Words(self.subject, rng, verb)).upper()
                if self.claim(name):
                    return name
        return next(f"{name}{number}" for number in range(2, 10**6) if self.claim(f"{name}{number}"))

    def sample(self, name: str, rng: Random) -> str:
        """A string that suits a variable of that name."""
        suited = (values for label, values in self.subject.samples.items() if label.upper() in name)
        return rng.choice(
            [value for value in next(suited, ()) if 3 <= len(value) <= 16] or self.subject.texts
        )

    def next_fault(self) -> str:
        """In turn, so that neighbouring messages differ."""
        self.faults += 1
        return self.subject.faults[self.faults % len(self.subject.faults)].capitalize()

    def claim(self, name: str) -> bool:
        if name in self.names or name in self.keywords or name in self.theirs or len(name) > 31:
            return False
        self.names[name] = None
        return True

    def reuse(self, kind: str, mode: str, taken: Collection[Variable], rng: Random) -> Variable | None:
        """A variable that is already declared and can serve, or None where a new one is better."""
        found = [v for v in self.variables if v.kind == kind and v not in self.spent]
        if found and not found[0].name:
            return found[0]
        found = [variable for variable in found if variable not in taken]
        found = [v for v in found if v in self.live or "single" not in v.fields]
        match mode:
            case "?":
                found = [v for v in found if v not in self.changed]
            case "=":
                found = [v for v in found if v not in self.pinned and v not in self.unread]
            case "&":
                found = [v for v in found if v not in self.pinned]
            case "+":
                found = [v for v in found if v not in self.live]
            case _:
                found = [v for v in found if v in self.live or v in self.unread] or found
        return rng.choice(found) if found else None

    def note(self, variable: Variable, mode: str) -> None:
        if mode in ("=", "&"):
            self.changed.add(variable)
            if variable.kind in phrasebook().printed:
                self.unread[variable] = None
        elif mode == "?":
            self.pinned.add(variable)
        else:
            self.unread.pop(variable, None)


class _Words:
    """Gives `str.format_map` a word of the subject for each role."""

    def __init__(self, subject: Subject, rng: Random, verb: str) -> None:
        self._subject, self._rng, self._verb = subject, rng, verb

    def __getitem__(self, role: str) -> str:
        if role == "number":
            return str(self._rng.randrange(10, 100))
        fixed = {"subject": self._subject.name, "verb": self._verb}.get(role)
        return fixed or self._rng.choice(getattr(self._subject, f"{role}s"))
