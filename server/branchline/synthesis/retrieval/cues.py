"""Phrases of a description that call for particular code, even where the examples do not show the need."""

import re
from typing import Any, NamedTuple


class Cue(NamedTuple):
    phrase: str
    code: str
    bits: float
    """What code that matches is let off. Above the cost of a step, the step is added unasked."""
    is_last: bool = False
    """Whether it is about the result, so that only the last step of a chain can meet it."""


_ANY_CASE = r"case.?insensitiv|(ignor|regardless|disregard|irrespective)\w* (\w+,? ){0,4}?case|any case"
_CUES = (
    Cue(_ANY_CASE, r"lower\(|casefold|re\.I\b|upper\(", 5),
    Cue(r"(?<!not )case.sensitiv", r"lower\(|casefold|re\.I\b", -4),
    Cue(r"lower.?case", r"lower\(", 3),
    Cue(r"upper.?case|capitals", r"upper\(", 3),
    Cue(r"descending|(largest|highest|newest|longest|most \w+) first", r"reverse=True|most_common|\(-", 3),
    Cue(r"sorted|alphabetical|ascending", r"sorted\(", 2.5),
    Cue(r"\bties?\b.*(alphabet|smallest|name)", r"\(-|sorted\(|min\(", 3),
    Cue(r"\b(stripp|trimm|trim\b|strip\b|surrounding|extra (white)?space)", r"strip\(\)|split\(\)", 3),
    Cue(
        r"rounded|to (the nearest )?cents?\b|decimal (place|digit)|\bdecimals\b",
        r"round\(|quantize|:,?\.",
        6,
        True,
    ),
    Cue(r"half.?(way)?s? (\w+ ){0,2}up|halves (\w+ ){0,2}up|away from zero", r"HALF_UP|\+ 0\.5|// 2\)", 4),
    Cue(r"inclusive|at (least|most)|or (more|less|equal|above|over|older)|from \d+", r"[<>]=|\+ 1\b", 2),
    Cue(r"strictly|exclusive|\w+er than|(more|less) than|exceed|above|below|under", r" [<>] ", 2),
    Cue(r"(skip|ignor|drop|without|remov|non)\w*.{0,12}(blank|empty)", r" if \w+(\.strip\(\))?[\])]", 3),
    Cue(r"punctuation|alphanumeric", r"punctuation|isalnum|\\w|a-z", 2),
    Cue(r"missing|absent|lack|if any|if present", r"\.get\(|if \w+ in \w+|is not None", 2),
    Cue(r"unique|distinct|(no|without) (duplicate|repeat)", r"set\(|fromkeys|\{\w+ for", 2),
    Cue(r"negative|absolute|either order|any order", r"abs\(", 2),
    Cue(r"recursive|any depth|arbitrar|deep", r"def ", 3),
)
_RESULTS: dict[str, Any] = {
    r"\bNone\b": None,
    r"(?<![\d.])0\.0(?!\d)": 0.0,
    r"(?<![\d.-])0(?![.,]?\d)|\bzero\b": 0,
    r"-1\b": -1,
    r"empty (string|text)|''|\"\"": "",
}


def cues_in(description: str) -> list[Cue]:
    return [cue for cue in _CUES if re.search(cue.phrase, description, re.IGNORECASE)]


def fallbacks_in(description: str) -> list[Any]:
    """The values that it names of those that functions return when they have no answer."""
    return [value for phrase, value in _RESULTS.items() if re.search(phrase, description)]
