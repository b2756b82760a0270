"""Strings as people keep them. A theme fixes a layout, as a spreadsheet's column does, and draws its rows."""

import re
import string
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from random import Random

from branchline.aster.training.problems.generated import lexicon

Draw = Callable[[Random], str]


def _one_of(options: Sequence[str]) -> Draw:
    return lambda rng: options[int(rng.random() * len(options))]


def _run(alphabet: Sequence[str], shortest: int, longest: int, glue: str = "") -> Draw:
    span = longest - shortest + 1
    return lambda rng: glue.join(rng.choices(alphabet, k=shortest + int(rng.random() * span)))


def _number(rng: Random) -> str:
    return str(int(10 ** (rng.random() * 3.3)))


def moment(rng: Random) -> datetime:
    year = rng.randint(2000, 2030) if rng.random() < 0.7 else rng.randint(1950, 1999)
    return datetime(year, 1, 1) + timedelta(seconds=rng.randrange(365 * 86400))


_PROSE = lexicon.WORDS + lexicon.FILLERS * 25
_CAPITALISED = [word.title() for word in lexicon.WORDS]
_ANY_CASE = lexicon.WORDS * 2 + _CAPITALISED + [word.upper() for word in lexicon.WORDS[::2]]
_prose = _run(_PROSE, 2, 6, " ")

FIELDS: dict[str, Draw] = {
    "First": _one_of(lexicon.FIRST_NAMES),
    "Last": _one_of(lexicon.LAST_NAMES),
    "first": _one_of([name.lower() for name in lexicon.FIRST_NAMES]),
    "last": _one_of([name.lower() for name in lexicon.LAST_NAMES]),
    "word": _one_of(lexicon.WORDS),
    "Word": _one_of(_CAPITALISED),
    "WORD": _one_of([word.upper() for word in lexicon.WORDS]),
    "wOrd": _one_of(_ANY_CASE),
    "words": _run(lexicon.WORDS, 1, 3, " "),
    "Words": _run(_CAPITALISED, 1, 4, " "),
    "wOrds": _run(_ANY_CASE, 2, 5, " "),
    "prose": _prose,
    "Prose": lambda rng: _prose(rng).capitalize(),
    "Camel": _run(_CAPITALISED, 1, 3),
    "snake": _run(lexicon.WORDS, 1, 4, "_"),
    "kebab": _run(lexicon.WORDS, 2, 4, "-"),
    "folders": _run(lexicon.WORDS, 1, 3, "/"),
    "city": _one_of(lexicon.CITIES),
    "country": _one_of(lexicon.COUNTRIES),
    "state": _one_of(lexicon.STATES),
    "street": _one_of(lexicon.STREETS),
    "company": _one_of(lexicon.COMPANY_FORMS),
    "title": _one_of(lexicon.TITLES),
    "tld": _one_of(lexicon.TOP_DOMAINS),
    "ext": _one_of(lexicon.EXTENSIONS),
    "unit": _one_of(lexicon.UNITS),
    "currency": _one_of(lexicon.CURRENCIES),
    "month": _one_of(lexicon.MONTHS),
    "weekday": _one_of(lexicon.WEEKDAYS),
    "status": _one_of(lexicon.STATUSES),
    "a": _one_of(string.ascii_lowercase),
    "A": _one_of(string.ascii_uppercase),
    "AAA": _run(string.ascii_uppercase, 2, 4),
    "code": _run(string.ascii_uppercase + string.digits * 2, 3, 8),
    "hex": _run("0123456789abcdef", 6, 6),
    "bits": _run("01", 2, 10),
    "digits": _run(string.digits, 1, 9),
    "n": _number,
    "nn": lambda rng: str(rng.randint(1, 99)),
    "byte": lambda rng: str(rng.randrange(256)),
    "year": lambda rng: str(rng.randint(1950, 2030)),
    "day": lambda rng: str(rng.randint(1, 28)),
    "twelve": lambda rng: str(rng.randint(1, 12)),
    "sixty": lambda rng: f"{rng.randrange(60):02d}",
    "price": lambda rng: f"{10 ** (rng.random() * 3):.2f}",
    "real": lambda rng: str(round(10 ** (rng.random() * 4 - 1), rng.randint(1, 4))),
    "grouped": lambda rng: f"{int(10 ** (2.5 + rng.random() * 5)):,}",
    "date": lambda rng: moment(rng).date().isoformat(),
    "gap": _run(" ", 1, 3),
    "pad": _run(" ", 0, 3),
    "zeros": _run("0", 0, 3),
    "stop": _one_of("...!?"),
    "mark": _one_of("!@#$%&*?+-_.,;:"),
    **{f"d{count}": _run(string.digits, count, count) for count in range(1, 7)},
}

# "~" separates layouts that one column mixes. {sep} is one separator for the whole column.
_LAYOUTS = {
    "people": """{First} {Last}|{First} {Last}|{first} {last}|{Last}, {First}|{First} {A}. {Last}
    |{First} {First} {Last}|{First} {Last}~{First} {First} {Last}|{title} {First} {Last}
    |{title} {First} {Last}~{First} {Last}|{First}|{first}{sep}{last}|{Last}, {First} {A}.
    |{First} {Last} ({nn})|{First} {Last}, {city}|{First}{sep}{nn}
    |{First} {Last}~{first} {last}~{WORD} {Last}|{First} {Last}-{Last}~{First} {Last}|{First}{Last}""",
    "addresses": """{d3}-{d3}-{d4}|({d3}) {d3}-{d4}|+{nn} {d3}-{d3}-{d3}|{d3}{sep}{d3}{sep}{d4}|{d5}{d5}
    |+{nn} ({d3}) {d3} {d4}|{d3}-{d3}-{d4}~({d3}) {d3} {d4}~{d3}.{d3}.{d4}|{d3}-{d4}~{d3}-{d3}-{d4}
    |{d4} {d4} {d4} {d4}|{d3}-{d2}-{d4}|{first}@{word}.{tld}|{first}.{last}@{word}.{tld}
    |{first}{nn}@{word}.{tld}~{first}_{last}@{word}.{tld}|{First} {Last} <{first}@{word}.{tld}>
    |@{first}{nn}|{byte}.{byte}.{byte}.{byte}|{word}.{tld}:{d4}|https://www.{word}.{tld}/{folders}
    |http://{word}.{tld}~https://{word}.{tld}/{word}|www.{word}.{tld}|https://{word}.{tld}/{word}?{a}={n}
    |{word}={n}&{word}={word}|/{folders}/{word}.{ext}|{word}.{ext}|{snake}.{ext}|C:\\{Word}\\{word}.{ext}
    |{folders}/{snake}|{word}_{date}.{ext}|{word}_v{d1}.{ext}~{word}.{ext}
    |{n} {Word} {street}, {city}, {state} {d5}|{n} {Word} {street}|{city}, {state}|{city}, {country}
    |{city}|{city}, {state}, {country}~{city}, {country}|{Words} {company}~{Words}|{city} ({AAA})
    |{d5}-{d4}~{d5}""",
    "codes": """{AAA}-{n}|{AAA}{d4}|{AAA}-{d3}-{A}|{A}{nn}|{code}|{code}{sep}{code}|#{hex}
    |v{d1}.{nn}.{d1}|{d1}.{nn}.{nn}|{word}{n}|{n}{word}|{word}{nn}{word}{nn}|{Word} {n}|{n} {words}
    |{Words} {n} {word}|{word}={n}|{Word}: {words}|{Word}: {n}|{words} ({n})|{Words} ({year})
    |[{status}] {prose}|{word} [{word}] {word}|<{a}>{words}</{a}>|"{words}" {word}
    |{date} {status} {words}|{prose} {n} {word}|{word} {nn} {word} {nn} {word} {n}|{n}x{n}|{nn}-{nn}
    |{nn}/{nn}|{nn} + {nn}|({nn}, {nn})|{word} #{word} {word}~#{word} {words} #{word}|ID{sep}{d5}
    |{Words} - {Words}|{word}:{nn},{word}:{nn}|{First},{nn},{city}|{words} ({words})~{words}|Q{d1} {year}""",
    "numbers": """{n}|{n}~-{n}|{digits}|{digits}|{zeros}{n}|{real}|{real}~-{real}~{n}|{price}|${price}
    |${grouped}.{d2}|{grouped}|{n}%~{real}%|{n} {unit}|{real}{unit}|{price} {currency}
    |{currency} {grouped}|{bits}|{bits}|{hex}|{pad}{n}{pad}|{n}~{word}|{twelve}:{sixty}
    |{nn}:{sixty}:{sixty}|{twelve}:{sixty} AM~{twelve}:{sixty} PM|{twelve}/{day}/{year}
    |{day}.{twelve}.{year}|{month} {day}, {year}|{day} {month} {year}|{d1}h {nn}m""",
    "sentences": """{prose}|{prose}|{prose}|{Prose}|{Prose}{stop}|{Words}|{wOrds}|{wOrds}
    |{Prose}, {words}{stop}|{Word} {words}. {Word} {word}.|{pad}{word}{gap}{words}{gap}{word}{pad}
    |{pad}{Words}{pad}|{word}~{prose}|{words}\n{words}~{word}\n{words}\n{word}
    |{wOrd}{mark} {wOrd}{mark}{nn}""",
    "words": """{word}|{word}|{word}|{word}{word}|{Word}|{wOrd}|{wOrd}{wOrd}|{Camel}|{word}{Camel}
    |{snake}|{snake}|{kebab}|{WORD}_{WORD}|{wOrd}{nn}{mark}~{word}~{Word}{n}|{a}~{A}~{d1}|{a}
    |{mark}{word}{mark}{mark}{word}""",
}
_FAMILIES = [re.split(r"(?:\n +)?\|", layouts) for layouts in _LAYOUTS.values()]
_FAMILY_WEIGHTS = (11, 13, 12, 10, 17, 13)
SEPARATORS = (*"   ,,--__..//::;|#@=+*&", ", ", ", ", " - ", "; ", ": ", " | ", "::", " / ")
_CELLS = (
    "First",
    "Last",
    "word",
    "word",
    "Word",
    "WORD",
    "words",
    "Words",
    "AAA",
    "code",
    "A",
    "n",
    "n",
    "nn",
)
_ALPHABETS = (
    *("ab", "abc", "abc", "abcd", "abcde", "aabbcxyz", "aeioubcdlst", "01", "ACGT", "()", "()[]{}", "()ab"),
    *(string.ascii_lowercase, string.ascii_letters, "abcABC", "abcxyzABC0123", "ab c1 2D!", "xo", "UDLR"),
    string.ascii_letters + string.digits * 2 + "!@#$%&*_-. ",
)
DATE_FORMATS = (
    *("%Y-%m-%d", "%Y-%m-%d", "%Y-%m-%d", "%m/%d/%Y", "%m/%d/%Y", "%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y"),
    *("%Y/%m/%d", "%Y%m%d", "%m-%d-%Y", "%m/%d/%y", "%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y"),
    *("%d-%b-%Y", "%d-%b-%y", "%b %d %Y", "%A, %B %d, %Y", "%a %d %b %Y", "%B %Y", "%Y-%m", "%Y.%m.%d"),
)
TIME_FORMATS = ("%H:%M", "%H:%M", "%H:%M:%S", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p", "%I:%M%p", "%H%M")


def date_format(rng: Random) -> str:
    roll = rng.random()
    if roll < 0.7:
        return rng.choice(DATE_FORMATS)
    if roll < 0.85:
        return rng.choice(TIME_FORMATS)
    return rng.choice(DATE_FORMATS[:9]) + rng.choice("    T") + rng.choice(TIME_FORMATS[:5])


def laid_out(layout: str) -> Draw:
    variants = []
    for variant in layout.split("~"):
        pieces = re.split(r"\{(\w+)\}", variant)
        literal = [piece.replace("{", "{{").replace("}", "}}") for piece in pieces[::2]]
        variants.append(("{}".join(literal).format, [FIELDS[name] for name in pieces[1::2]]))

    def draw(rng: Random) -> str:
        fill, fields = variants[int(rng.random() * len(variants))]
        return fill(*[field(rng) for field in fields])

    return draw


def _invented_layout(rng: Random) -> str:
    cells = ["{" + rng.choice(_CELLS if rng.random() < 0.7 else list(FIELDS)) + "}" for _ in range(4)]
    if rng.random() < 0.3:
        return "~".join("{sep}".join(cells[:1] * count) for count in (2, 3, 4, 5))
    if rng.random() < 0.25:
        index = rng.randrange(3)
        left, right = rng.choice(("()", "()", "[]", "<>", '""', "''", "**"))
        cells[index] = left + cells[index] + right
    if rng.random() < 0.2:
        cells[rng.randrange(2)] = FIELDS["wOrd"](rng)
    glues = ["{sep}" if rng.random() < 0.55 else rng.choice((*SEPARATORS, "", "")) for _ in cells]
    return "".join([glue + cell for glue, cell in zip(["", *glues], cells[: rng.choice((2, 2, 3, 3, 4))])])


def _with_shapes(draw: Draw) -> Draw:
    """Palindromes, runs and repeats, which chance alone would hardly show a predicate."""

    def shaped(rng: Random) -> str:
        text, roll = draw(rng), rng.random()
        if roll < 0.2:
            return text[:4] + text[:4][-rng.randint(1, 2) :: -1]
        if roll < 0.35:
            return "".join([char * rng.randint(1, 3) for char in text[:5]])
        if roll < 0.42:
            return text[:3] * rng.randint(2, 3)
        return "".join(sorted(text)) if roll < 0.5 else text

    return shaped


def text_theme(rng: Random) -> Draw:
    roll = rng.random()
    if roll < 0.17:
        draw = _run(rng.choice(_ALPHABETS), rng.randint(1, 4), rng.randint(6, 12))
        return _with_shapes(draw) if rng.random() < 0.5 else draw
    if roll < 0.18:
        return _with_shapes(_run(rng.sample(string.printable[:95], 14), 0, 14))
    if roll < 0.2:
        return _with_shapes(FIELDS["word"])
    if roll < 0.24:
        return _run(rng.sample(_PROSE, 6), 3, 7, " ")
    layout = _invented_layout(rng) if roll < 0.38 else rng.choice(rng.choices(_FAMILIES, _FAMILY_WEIGHTS)[0])
    return laid_out(layout.replace("{sep}", rng.choice(SEPARATORS)))


def short_text_theme(rng: Random) -> Draw:
    """Strings brief enough to be the items of a list."""
    roll = rng.random()
    if roll < 0.15:
        return _one_of([FIELDS["word"](rng) for _ in range(6)])
    if roll < 0.3:
        return _run(rng.choice(_ALPHABETS[:7]), 1, rng.choice((1, 1, 4)))
    layouts = """{word} {word} {word} {word} {word} {Word} {wOrd} {wOrd} {First} {First} {city} {a} {n}
        {code} {A}{nn} {word}.{ext} {word}~{n} {word}~{word}~ {First}+{Last} {word}:{nn} {pad}{word}{pad}
        {word}+{word}"""
    return laid_out(rng.choice(layouts.split()).replace("+", " "))
