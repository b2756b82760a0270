"""Dates, times and numbers inside text: which formats read every row."""

import re
import warnings
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache, reduce
from itertools import islice, product

from branchline.synthesis.search.bank import Seed
from branchline.synthesis.search.terms import Term, combine, constant

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_WORDS = {name[:3]: ("%b",) for name in _MONTHS} | dict.fromkeys(_MONTHS, ("%B",)) | {"may": ("%b", "%B")}
_WORDS |= {name[:3]: ("%a",) for name in _DAYS} | dict.fromkeys(_DAYS, ("%A",))
_WORDS |= {"am": ("%p",), "pm": ("%p",)}
_CONNECTING = ("T", "Z", "UTC", "GMT", "at", "of", "h", "年", "月", "日")
_RUNS = {
    4: ("%Y", "%H%M"),
    6: ("%y%m%d", "%H%M%S", "%d%m%y", "%m%d%y", "%Y%m", "%f"),
    8: ("%Y%m%d", "%m%d%Y", "%d%m%Y"),
    12: ("%Y%m%d%H%M",),
    14: ("%Y%m%d%H%M%S",),
    3: ("%f",),
}
# The orders in which people write the fields, with what each costs.
_DATE_ORDERS = {"Ymd": 0, "mdY": 0, "dmY": 0, "mY": 1, "Ym": 1, "md": 2, "dm": 2, "m": 2, "Ydm": 5, "": 0}
_TIME_ORDERS = {"": 0, "HM": 0, "HMS": 0, "HMSf": 1, "H": 2}
_FAMILY = str.maketrans("ybBI", "YmmH", "aAp")
_UNAMBIGUOUS = ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y")
_CLOCKS = ("%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M%p", "%I %p", "%I%p")
_ORDINAL_ENDING = r"(?<=\d)(st|nd|rd|th)\b"
_FIRST_THAT_READS = """for $x in $1:
    try:
        $r = datetime.strptime($0, $x)
        break
    except ValueError:
        pass
else:
    raise ValueError($0)"""
NUMBER = r"-?\d+(?:\.\d+)?"


@lru_cache(maxsize=4096)
def formats_of(text: str) -> dict[str, int]:
    """The formats that could read this text, with their costs."""
    tokens = re.findall(r"\d+|[^\W\d_]+|.", text, re.DOTALL)
    options: list[tuple[str, ...]] = []
    for place, token in enumerate(tokens):
        if not token.isdecimal():
            plain = not token.isalpha() or token in _CONNECTING
            options.append(_WORDS.get(token.lower(), (token.replace("%", "%%"),) if plain else ()))
        elif len(token) > 2:
            options.append(_RUNS.get(len(token), ()))
        else:
            hour = "%I" if re.search(r"(?<![a-z])[ap]m\b", text.lower()) else "%H"
            if tokens[place - 1 : place] == [":"]:
                options.append(("%M", "%S"))
            elif tokens[place + 1 : place + 2] == [":"]:
                options.append((hour,))
            else:
                options.append(("%m", "%d", "%y", hour, "%M")[int(token) > 12 :])
    formats = {}
    for parts in islice(product(*options), 700) if len(tokens) <= 20 else ():
        layout = "".join(parts)
        fields = "".join(re.findall("%([^%])", layout)).translate(_FAMILY)
        day, time = re.sub("[HMSf]", "", fields), re.sub("[Ymd]", "", fields)
        if "%p" in layout and "%I" not in layout:
            continue
        if day in _DATE_ORDERS and time in _TIME_ORDERS and (day + time == fields or "%b" in layout):
            named = re.search("%[bBp]", layout)
            if time and day and ((len(day) < 3 and not named) or re.search("[/.]%[HI]", layout)):
                continue
            if named or len(fields) > 2 or ":" in layout or (len(fields) == 2 and "%Y" in layout):
                odd = 3 * ("%y" in layout[:2]) + 3 * bool(time and not named and ":" not in layout)
                odd += 3 * bool(re.fullmatch("(%.)+", layout) and len(fields) < 3)
                formats[layout] = _DATE_ORDERS[day] + _TIME_ORDERS[time] + odd
    return formats


def dates_in(term: Term) -> Iterator[Term]:
    """The term read as a date, in each likely format that reads every row."""
    if not all(isinstance(text, str) and 2 < len(text) < 50 for text in term.values):
        return
    plain = [re.sub(_ORDINAL_ENDING, "", text) for text in term.values]
    if plain != term.values:
        term = combine(f"re.sub({_ORDINAL_ENDING!r}, '', $0)", 1, term, values=plain)
    formats = formats_of(plain[0])
    for text in plain[1:]:
        formats = {layout: cost for layout, cost in formats.items() if layout in formats_of(text)}
    for layout, cost in sorted(formats.items(), key=lambda item: item[1])[:4]:
        if None not in (values := [_read(text, layout) for text in plain]):
            yield combine("datetime.strptime($0, $1)", 2, term, constant(layout, cost=cost), values=values)


def _read(text: str, layout: str) -> datetime | None:
    with warnings.catch_warnings(action="ignore"):  # from 3.13, of a day without a year
        try:
            day = datetime.strptime(text, layout)
        except (ValueError, re.error):
            return None
    return day if 1500 <= day.year <= 2200 else None


def mixed_dates_in(term: Term) -> Iterator[Term]:
    """The term read as a date by the first of a few formats that works, if no single one does."""
    if not all(isinstance(text, str) and 5 < len(text) < 50 for text in term.values):
        return
    for day_first in (False, True):
        layouts = layouts_for(term.values, day_first)
        values = [
            next(filter(None, (_read(text, layout) for layout in layouts)), None) for text in term.values
        ]
        if len(layouts) > 1 and all(values):
            yield combine(_FIRST_THAT_READS, 3 + day_first, term, constant(layouts, cost=2), values=values)


def layouts_for(texts: list[str], day_first: bool) -> tuple[str, ...]:
    """Formats that read the dates among these texts. If it takes several, other common ones follow."""
    options = [{f: cost for f, cost in formats_of(text).items() if _read(text, f)} for text in texts]
    layouts: list[str] = []
    for formats in sorted(filter(None, options), key=len):
        if not any(layout in formats for layout in layouts):
            layouts.append(min(formats, key=lambda f: (formats[f], f.startswith("%d") != day_first)))
    if len(layouts) > 1 and all("%d" in layout and ":" not in layout for layout in layouts):
        layouts += [layout for layout in _UNAMBIGUOUS if layout not in layouts]
    elif len(layouts) > 1 and not any("%d" in layout or "%Y" in layout for layout in layouts):
        layouts += [layout for layout in _CLOCKS if layout not in layouts]
    return tuple(layouts)


def numbers_in(term: Term) -> Iterator[Term]:
    """The numbers that every row's text holds."""
    texts = term.values
    if not all(isinstance(text, str) and len(text) < 300 and re.search(r"\d", text) for text in texts):
        return
    plain = ("$0", 0), ("$0.replace(',', '')", 3), (r"re.sub(r'[^\d.-]', '', $0)", 5)
    cleaned = texts, [text.replace(",", "") for text in texts], [re.sub(r"[^\d.-]", "", t) for t in texts]
    for (template, cost), rows in zip(plain, cleaned):
        if all(re.fullmatch(rf"\s*(\+(?!-))?{NUMBER}\s*", text) for text in rows):
            kind = float if any("." in text for text in rows) else int
            yield combine(
                f"{kind.__name__}({template})", 2 + cost, term, values=[kind(text) for text in rows]
            )
            if not cost:
                return
            break
    decimals = any(re.search(r"\d\.\d", text) for text in texts)
    pattern, kind = (NUMBER, float) if decimals else (r"\d+", int)
    found = [[kind(number) for number in re.findall(pattern, text)] for text in texts]
    every = combine(f"[{kind.__name__}($x) for $x in re.findall({pattern!r}, $0)]", 7, term, values=found)
    yield every
    if len(set(map(len, found))) == 1:
        for place in range(min(len(found[0]), 3)):
            yield combine(f"$0[{place}]", 2, every, values=[numbers[place] for numbers in found])
        if len(found[0]) in (2, 3) and all(number < 60 for numbers in found for number in numbers[1:]):
            template = "$0[0] * 60 + $0[1]" if len(found[0]) == 2 else "$0[0] * 3600 + $0[1] * 60 + $0[2]"
            totals = [reduce(lambda total, number: total * 60 + number, numbers) for numbers in found]
            yield combine(template, 5, every, values=totals)


def parsed_seeds(term: Term) -> list[Seed]:
    return [Seed(parsed) for parsed in (*dates_in(term), *numbers_in(term))]


@lru_cache(maxsize=256)
def number_formats(text: str, whole: bool) -> list[tuple[str, int]]:
    """Format specifications that could have written a number in this text."""
    specs = {"": 3} if whole else {"": 4, "g": 6}
    for number in re.findall(r"\d[\d,]*(?:\.\d+)?%?", text):
        digits, _, decimals = number.removesuffix("%").rstrip(",").partition(".")
        kind = f".{len(decimals)}f" if decimals or not whole else "d"
        width = len(digits) + (len(decimals) + 1 if decimals else 0)
        specs.setdefault(kind, 3)
        specs.setdefault("," + kind.removesuffix("d"), 4)
        specs.setdefault(f"0{width}{kind}", 4 if digits.startswith("0") else 5)
        specs.setdefault(f"+{kind}", 6)
        if number.endswith("%"):
            specs[f".{len(decimals)}%"] = 3
    return list(specs.items())
