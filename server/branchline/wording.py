"""Counts and nouns in words, for messages and pages."""


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def indefinite(noun: str) -> str:
    return f"{'an' if noun.startswith(('a', 'e', 'i', 'o', 'f-')) else 'a'} {noun}"


def ordinal(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"
