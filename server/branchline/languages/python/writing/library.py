"""The built-in functions, methods and library functions that generated programs call, with their types.

None of them can fail on these types, reach outside the program, or make a value much larger.
"""

from __future__ import annotations

import re
from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

from branchline.languages.python.writing import values as v

_TABLE = """
hasattr(PLACE|OTHER, ="items") BOOL; getattr(PLACE|OTHER, ="name", =None) OTHER; repr(PLACE|OTHER) OTHER
isinstance(PLACE|OTHER, =str) BOOL; isinstance(PLACE|OTHER, =(list, tuple)) BOOL
isinstance(PLACE|OPTIONAL, =int) BOOL; list(KEYS|DICTS) WORDS; sorted(WORDS|DICT) WORDS; sorted(TABLE) KEYS
len(SIZED) INT size; len(SIZED) INT length; sum(ITERABLES|SET) INT total; max(ROW|PAIR) INT highest
min(ROW|PAIR) INT lowest; max(INTS, INTS) INT; min(INTS, INTS) INT; max(FLOAT, FLOAT) FLOAT
max(INTS, INTS, INTS) INT largest; abs(INT) INT distance; int(FLOAT) INT; round(FLOAT) INT
round(FLOAT, =2) FLOAT; float(INTS) FLOAT; str(NUMBERS) TEXT; repr(NUMBERS|KEY) TEXT; any(ITERABLES) BOOL
all(ITERABLES) BOOL; list(TUPLES|STREAM) LIST; sorted(ITERABLES|SET) LIST ordered; sorted(ROW) ROW ordered
tuple(LISTS|STREAM) TUPLE; sorted(ITERABLES, key=FUNCTION) LIST ranked; set(ITERABLES) SET distinct
sorted(LISTS, reverse=BOOL) LIST ordered; max(ITERABLES, default=INTS) INT highest; dict(TABLE) TABLE
dict(ITEMS) DICT; reversed(LISTS) STREAM; range(SMALL|INT) STREAM
range(=1, SMALL|INT) STREAM; map(FUNCTION, SEQUENCES) STREAM; enumerate(SEQUENCES) PAIRS
zip(SEQUENCES, SEQUENCES) PAIRS; zip(KEYS, SEQUENCES) ITEMS
divmod(INTS, SMALL|INT) PAIR; print(PRINTABLE) ACTION; print(=$, PRINTABLE) ACTION
print(=$, PRINTABLE, PRINTABLE) ACTION
TEXTS.split(=" ") WORDS words; TEXT.split() WORDS words; DICT.copy() DICT
TEXT.rstrip(=".") TEXT; TEXT.splitlines() WORDS lines; TEXT.split(=" ", SMALL|INT) WORDS words
TEXT.encode(="utf-8") OTHER data; TEXTS.upper() TEXT; TEXTS.lower() TEXT; TEXTS.title() TEXT title
TEXT.strip() TEXT; TEXT.isdigit() BOOL; TEXT.startswith(TEXTS) BOOL; TEXT.endswith(TEXTS) BOOL
TEXT.count(KEY) INT mentions; TEXT.find(KEY) INT offset; TEXTS.replace(=" ", ="_") TEXT slug
TEXT.removeprefix(KEY) TEXT; FLOAT.is_integer() BOOL
WORDS.append(TEXTS) ACTION; WORDS.extend(SMALL|WORDS|KEYS) ACTION; WORDS.insert(=0, TEXTS) ACTION
WORDS.count(TEXTS) INT; LISTS.count(INTS) INT repeats; ROW.copy() ROW; LIST.append(INTS) ACTION
LISTS.append(INTS) ACTION; LISTS.extend(SMALL|SEQUENCES) ACTION; LISTS.sort() ACTION; LIST.clear() ACTION
LISTS.insert(=0, INTS) ACTION; LISTS.reverse() ACTION; LISTS.sort(key=FUNCTION) ACTION
DICTS.get(TEXTS) OPTIONAL; DICTS.get(TEXTS, INTS) INT; DICT.pop(TEXTS, =None) OPTIONAL; TABLE.items() ITEMS
DICTS.values() STREAM; TABLE.copy() TABLE; DICT.setdefault(KEY, INTS) INT; DICT.update(DICTS) ACTION
SET.add(INTS) ACTION; SET.discard(INTS) ACTION; SET.union(SEQUENCES) SET
SET.isdisjoint(SEQUENCES) BOOL
math.floor(FLOAT) INT; math.ceil(FLOAT) INT; math.isclose(FLOAT, FLOAT) BOOL; math.gcd(INT, INT) INT divisor
math.hypot(NUMBERS, NUMBERS) FLOAT distance; statistics.fmean(ROW) FLOAT average; copy.copy(ROW) ROW
statistics.median_low(ROW) INT median; itertools.accumulate(SEQUENCES) STREAM running_totals
itertools.chain(SEQUENCES, SMALL|SEQUENCES) STREAM; heapq.nlargest(SMALL|INT, SEQUENCES) LIST top
heapq.heappush(PLACE|LISTS, INTS) ACTION; bisect.insort(PLACE|LISTS, INTS) ACTION
bisect.bisect(LISTS, INTS) INT position; string.capwords(TEXTS) TEXT title; html.escape(KEY) TEXT
urllib.parse.quote(KEY) TEXT address; urllib.parse.urlencode(TABLE) TEXT query; copy.deepcopy(TABLE) TABLE
json.dumps(ROW|TABLE) TEXT payload; fnmatch.fnmatchcase(TEXT, TEXTS) BOOL; textwrap.wrap(TEXT) WORDS lines
textwrap.shorten(TEXT, width==20) TEXT summary; re.findall(="[a-z]+", TEXTS) WORDS words
re.sub(="[^a-z]+", ="-", TEXTS) TEXT slug; logging.info(=$) ACTION; logging.debug(=$, PRINTABLE) ACTION
logging.debug(=$, PRINTABLE, PRINTABLE) ACTION
"""
"""`Receiver.name(parameters) result hint`. A parameter is a union of types, or `=` and a fixed argument.

`$` is a message about the other arguments.
"""
_ENTRY = re.compile(r"(?:([\w.]+)\.)?(\w+)\((.*)\) (\w+) ?(\w*)")


class Signature(NamedTuple):
    module: str
    receiver: int
    name: str
    parameters: tuple[tuple[str, int | str], ...]
    """For each, `keyword=` or nothing, and the types that it takes or else the text of its argument."""
    result: int
    hint: str
    subject: int
    """The types of its receiver, or of its first parameter that is not fixed."""


def _types(names: str) -> int:
    masks: list[int] = [getattr(v, name) for name in names.split("|")]
    return reduce(or_, masks)


def _parameter(text: str) -> tuple[str, int | str]:
    keyword = found[0] if (found := re.match(r"[a-z]+=", text)) else ""
    text = text.removeprefix(keyword)
    return keyword, text[1:] if text.startswith("=") else _types(text)


def _signature(entry: str) -> Signature:
    found = _ENTRY.fullmatch(entry)
    assert found, entry
    owner, name, listed, result, hint = found.groups("")
    parameters = tuple(_parameter(each) for each in re.split(r", (?![^(]*\))", listed) if each)
    module, receiver = ("", _types(owner)) if owner.isupper() else (owner, 0)
    subject = receiver or next((types for _, types in parameters if isinstance(types, int)), 0)
    return Signature(module, receiver, name, parameters, _types(result), hint, subject)


SIGNATURES = [_signature(entry) for entry in re.split(r"; |\n", _TABLE.strip())]


@lru_cache(maxsize=10_000)
def signatures(form: str, keywords: tuple[bool, ...] | None, results: int) -> list[Signature]:
    """`form` is `function`, `method` or `module`. `keywords` tells which arguments are, if that matters."""
    return [
        each
        for each in SIGNATURES
        if each.result & results
        and form == ("method" if each.receiver else "module" if each.module else "function")
        and keywords in (None, tuple(bool(keyword) for keyword, _ in each.parameters))
    ]
