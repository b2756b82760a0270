"""Names and constants that suit a program's subject."""

from __future__ import annotations

from collections.abc import Container
from random import Random

from branchline.languages.pli.writing.datatypes import DataType, Interval
from branchline.languages.pli.writing.journal import Journal
from branchline.languages.pli.writing.library import library
from branchline.languages.subjects import Subject

_LONGEST = 31
_TRIES = 6
_ROLES = {"text": "label", "bits": "mask", "other": "saved"}
_ARRAY_ROLES = {"count": "counts", "amount": "amounts", "label": "labels", "code": "labels", "flag": "flags"}
_SHORT_TEXT = 4


def role_of(data_type: DataType, is_array: bool) -> str:
    """The section of `names.txt` that has names for such a variable."""
    role = _ROLES.get(data_type.category, data_type.category)
    if role == "number":
        role = "amount" if data_type.attributes.has_fraction else "count"
    elif role == "label" and data_type.attributes.length <= _SHORT_TEXT:
        role = "code"
    return _ARRAY_ROLES.get(role, role) if is_array else role


class PliNamer:
    def __init__(self, subject: Subject, rng: Random, journal: Journal, *reserved: Container[str]) -> None:
        """No name is a word in one of `reserved`: a keyword, or a word of the user's file."""
        self.subject, self._rng, self._journal, self._reserved = subject, rng, journal, reserved
        self._taken: set[str] = set()

    def new(self, role: str) -> str:
        name = ""
        for patterns in library().names[role]:
            for _ in range(_TRIES):
                words = self._rng.choice(patterns).format_map(self).upper().split("_")
                name = "_".join(dict.fromkeys(words))  # no GRADE_CODE_CODE
                if self.claim(name):
                    return name
        numbered = (f"{name[: _LONGEST - 4]}{number}" for number in range(2, 10**4))
        return next(filter(self.claim, numbered))

    def claim(self, name: str) -> bool:
        if len(name) > _LONGEST or name in self._taken or any(name in words for words in self._reserved):
            return False
        self._journal.add(self._taken, name)
        return True

    def __getitem__(self, role: str) -> str:
        """A word of the subject, for a pattern of `names.txt`."""
        if role == "number":
            return str(self._rng.randrange(10, 100))
        return self.subject.name if role == "subject" else self._rng.choice(getattr(self.subject, f"{role}s"))


def sample_text(subject: Subject, name: str, length: int, rng: Random) -> str:
    """A string constant that suits a variable of that name, and fits it."""
    suited = (values for label, values in subject.samples.items() if label.upper() in name)
    text = rng.choice(next(suited, subject.texts))
    return f"'{text if len(text) <= length else text.replace(' ', '').upper()[:length]}'"


def sample_value(subject: Subject, name: str, data_type: DataType, bounds: Interval, rng: Random) -> str:
    """A constant for such a variable. A number lies within `bounds`."""
    match data_type.category:
        case "number":
            whole = rng.randint(int(bounds.low), int(bounds.high))
            has_cents = data_type.attributes.has_fraction and whole < bounds.high
            return f"{whole}.{rng.choice(('25', '50', '75', '95'))}" if has_cents else str(whole)
        case "text" | "wide" | "utf":
            return sample_text(subject, name, data_type.attributes.length, rng)
        case "flag" | "bits":
            return f"'{''.join(rng.choices('01', k=min(data_type.attributes.length, 8)))}'B"
        case "complex":
            return f"{rng.randint(2, 9)} + {rng.randint(2, 9)}I"
        case "graphic":
            return "'42C1'GX"
        case "pointer":
            return "NULL()"
    return ""
