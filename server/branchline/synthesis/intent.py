"""What the programmer told us besides the examples. Plain data, so that it can be sent to a worker."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from branchline.idioms.words import shared_terms

_MOST_CONSTANTS = 24
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_NUMBER = re.compile(r"(?<![\d.])(?:(?<!\w)-)?\d{1,15}(?:[,_]\d{3})*(\.\d+)?(\s?%|\s?per ?cent)?")
_QUOTED = re.compile(r"(?<!\w)(['\"`])(.{1,40}?)\1(?!\w)")
_NUMERALS = "zero one two three four five six seven eight nine ten eleven twelve"
_NAMED: dict[str, Any] = {
    **{word: number for number, word in enumerate(_NUMERALS.split())},
    "half": 2,
    "twice": 2,
    "double": 2,
    "triple": 3,
    "third": 3,
    "dozen": 12,
    "twenty": 20,
    "hundred": 100,
    "thousand": 1000,
    "million": 1_000_000,
    "comma": ",",
    "space": " ",
    "hyphen": "-",
    "dash": "-",
    "underscore": "_",
    "slash": "/",
    "colon": ":",
    "semicolon": ";",
    "dot": ".",
    "asterisk": "*",
    "star": "*",
    "pipe": "|",
    "newline": "\n",
    "tab": "\t",
    "ellipsis": "...",
    "backslash": "\\",
}


@dataclass(frozen=True)
class Intent:
    name: str = ""
    parameters: tuple[str, ...] = ()
    """One for each argument of the examples, or "" where the programmer gave no name."""
    annotations: tuple[str, ...] = ()
    """Likewise, as source."""
    returns: str = ""
    description: str = ""
    file_constants: Mapping[str, Any] = field(default_factory=dict)
    """The file's constants by name. A candidate may use these names."""
    file_functions: Mapping[str, int] = field(default_factory=dict)
    """The file's pure functions, each with the number of arguments that it needs."""
    prelude: str = ""
    """Source that defines those constants and functions, and has passed the allow-list."""
    members: tuple[str, ...] = ()
    """The names of the enum members that the examples could hold. In plain examples they are texts."""

    @property
    def words(self) -> list[str]:
        """Those of the name and the description, in lower case."""
        return split_words(f"{self.name} {self.description}")

    def relevance(self, name: str) -> float:
        """The share of the words of a name from the file that the function's own words have too."""
        if name in self.description and name in re.findall(r"\w+", self.description):
            return 1
        return shared_terms(name, " ".join([self.name, self.description, *self.parameters]))

    @property
    def constants(self) -> tuple[Any, ...]:
        """The numbers, quoted texts and marks that are mentioned: 18 in "True from 18 on"."""
        text = f"{self.name.replace('_', ' ')} {self.description}"
        found: list[Any] = []
        for number in _NUMBER.finditer(text):
            digits = re.sub(r"[^\d.-]", "", number[0])
            found.append(float(digits) if number[1] else int(digits))
            if number[2]:
                found += [
                    round(base + sign * found[-1] / 100, 10) for base, sign in ((0, 1), (1, 1), (1, -1))
                ]
        found += [quoted for _, quoted in _QUOTED.findall(text)]
        for word in self.words:
            found += [_NAMED[form] for form in (word, word[:-1], word[:-2]) if _is_form(form, word)]
        return tuple({repr(value): value for value in [*found, *self.members]}.values())[:_MOST_CONSTANTS]


def split_words(text: str) -> list[str]:
    """`parseURL_list` is parse, url, list."""
    return [word.lower() for word in _WORD.findall(text)]


def _is_form(named: str, word: str) -> bool:
    return named in _NAMED and word in (named, f"{named}s", f"{named}es")
