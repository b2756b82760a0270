"""The built-in functions, methods and library functions that generated programs call, with their types.

None of them can fail on these types, reach outside the program, or make a value much larger.
"""

from __future__ import annotations

import re
from collections import defaultdict
from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

from branchline.languages.python.writing import values as v

_TABLE = """
hasattr(OBJECTS, ="remarks") BOOL; getattr(OBJECTS, ="remarks", =None) OTHER
isinstance(TEXT|KEY|OTHER, =str) BOOL
isinstance(OTHER|OPTIONAL, =(int, float)) BOOL; repr(OTHER) OTHER; list(KEYS|DICTS) WORDS; sorted(KEYS) KEYS
TEXTS.split(=" ") WORDS words; TEXTS.split() WORDS words; TEXTS.partition(=" ") OTHER parts
TEXT.rstrip(=".") TEXT; TEXT.splitlines() WORDS lines; sorted(WORDS|DICT) WORDS; WORDS.append(TEXTS) ACTION
WORDS.extend(SMALL|WORDS|KEYS) ACTION; WORDS.insert(INDEX, TEXTS) ACTION; WORDS.count(TEXTS) INT
TEXTS.split(=" ", SMALL|INT) WORDS words; TEXT.encode(="utf-8") OTHER; DICTS.get(TEXTS, =None) OPTIONAL
DICT.pop(TEXTS, =None) OPTIONAL; DICT.update(total=INTS) ACTION; dict(total=INTS) DICT; KEYS.count(TEXTS) INT
len(SIZED) INT size; len(SIZED) INT length; sum(ITERABLES|SET) INT total; max(ROW|PAIR) INT highest
min(ROW|PAIR) INT lowest; max(INTS, INTS) INT; min(INTS, INTS) INT; max(FLOAT, FLOAT) FLOAT
max(INTS, INTS, INTS) INT largest; abs(INT) INT distance; int(FLOAT|BOOL) INT; round(FLOAT) INT
round(FLOAT, SMALL|INT) FLOAT; float(INTS) FLOAT; str(NUMBERS) TEXT; hex(INT) TEXT code
repr(NUMBERS|KEY) TEXT; bool(INT|TEXT|LIST) BOOL; any(ITERABLES) BOOL; all(ITERABLES) BOOL
isinstance(OPTIONAL, =int) BOOL; isinstance(INT|FLOAT, =float) BOOL
isinstance(LIST|TUPLE, =tuple) BOOL; list(TUPLES|STREAM) LIST; sorted(ITERABLES|SET) LIST ordered
sorted(ROW) ROW ordered; sorted(TABLE) KEYS; tuple(LISTS|STREAM) TUPLE
sorted(ITERABLES, key=FUNCTION) LIST ranked; sorted(LISTS, reverse=BOOL) LIST ordered
set(ITERABLES) SET distinct; max(ITERABLES, default=INTS) INT highest; dict(TABLE) TABLE
dict(ITEMS) DICT; set() SET; reversed(LISTS) STREAM; range(SMALL|INT) STREAM
range(=1, SMALL|INT) STREAM; map(FUNCTION, SEQUENCES) STREAM; iter(SEQUENCES) STREAM
enumerate(SEQUENCES) PAIRS; zip(SEQUENCES, SEQUENCES) PAIRS; zip(KEYS, SEQUENCES) ITEMS
next(STREAM, INTS) INT first; divmod(INTS, SMALL|INT) PAIR; print(PRINTABLE) ACTION
print(TEXTS, PRINTABLE) ACTION; print(TEXTS, PRINTABLE, PRINTABLE) ACTION
TEXTS.upper() TEXT; TEXTS.lower() TEXT; TEXTS.title() TEXT title; TEXT.strip() TEXT
TEXTS.isdigit() BOOL; TEXT.startswith(TEXTS) BOOL; TEXT.endswith(TEXTS) BOOL
TEXT.count(KEY) INT mentions; TEXT.find(KEY) INT offset; TEXTS.replace(=" ", ="_") TEXT slug
TEXTS.ljust(=12) TEXT column; TEXT.removeprefix(KEY) TEXT; TEXT.encode() OTHER
INTS.bit_length() INT width; FLOAT.is_integer() BOOL; LISTS.count(INTS) INT repeats; ROW.copy() ROW
LIST.append(INTS) ACTION; LISTS.append(INTS) ACTION; LISTS.extend(SMALL|SEQUENCES) ACTION
LISTS.sort() ACTION; LISTS.insert(INDEX, INTS) ACTION; LISTS.reverse() ACTION
LISTS.sort(key=FUNCTION) ACTION; LIST.clear() ACTION; DICTS.get(KEY) OPTIONAL
DICTS.get(KEY, INTS) INT; TABLE.items() ITEMS; DICTS.values() STREAM; TABLE.copy() TABLE
DICT.pop(KEY, INTS) INT; DICT.setdefault(KEY, INTS) INT; DICT.update(DICTS) ACTION
SET.add(INTS) ACTION; SET.discard(INTS) ACTION; SET.union(SEQUENCES) SET
SET.isdisjoint(SEQUENCES) BOOL
math.floor(FLOAT) INT; math.ceil(FLOAT) INT; math.gcd(INTS, INTS) INT divisor
math.fabs(NUMBERS) FLOAT; math.isclose(FLOAT, FLOAT) BOOL; statistics.fmean(ROW) FLOAT average
statistics.median_low(ROW) INT median; itertools.accumulate(SEQUENCES) STREAM running_totals
itertools.chain(SEQUENCES, SMALL|SEQUENCES) STREAM; heapq.nlargest(SMALL|INT, SEQUENCES) LIST top
bisect.insort(LISTS, INTS) ACTION; string.capwords(TEXTS) TEXT title; operator.neg(INT) INT
operator.sub(INTS, INTS) INT difference; math.trunc(FLOAT) INT; math.hypot(NUMBERS, NUMBERS) FLOAT
html.escape(KEY) TEXT; urllib.parse.quote(KEY) TEXT address; urllib.parse.urlencode(TABLE) TEXT query
json.dumps(ROW|TABLE) TEXT payload; copy.copy(ROW) ROW; copy.deepcopy(TABLE) TABLE
heapq.heapify(LISTS) ACTION; heapq.heappush(LISTS, INTS) ACTION
bisect.bisect(LISTS, INTS) INT position; keyword.iskeyword(TEXTS) BOOL
fnmatch.fnmatchcase(TEXTS, TEXTS) BOOL; calendar.isleap(INT) BOOL
operator.setitem(TABLE, KEY, INTS) ACTION; textwrap.shorten(TEXT, width==20) TEXT summary
re.findall(="[a-z]+", TEXTS) WORDS words; textwrap.wrap(TEXT) WORDS lines
re.sub(="[aeiou]", ="", TEXTS) TEXT code
"""
"""`Receiver.name(parameters) result hint`. A parameter is a union of types, or `=` and a fixed argument."""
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
    """The types of its first parameter that is not fixed."""


def _types(names: str) -> int:
    masks: list[int] = [getattr(v, name) for name in names.split("|")]
    return reduce(or_, masks)


def _parameter(text: str) -> tuple[str, int | str]:
    keyword = found[0] if (found := re.match(r"[a-z]+=", text)) else ""
    text = text.removeprefix(keyword)
    return keyword, text[1:] if text.startswith("=") else _types(text)


def _read() -> dict[tuple[str, tuple[bool, ...]], list[Signature]]:
    table = defaultdict(list)
    for entry in re.split(r"; |\n", _TABLE.strip()):
        found = _ENTRY.fullmatch(entry)
        assert found, entry
        owner, name, listed, result, hint = found.groups("")
        parameters = tuple(_parameter(each) for each in re.split(r", (?![^(]*\))", listed) if each)
        form = "method" if owner.isupper() else "module" if owner else "function"
        module, receiver = ("", _types(owner)) if form == "method" else (owner, 0)
        keywords = tuple(bool(keyword) for keyword, _ in parameters)
        subject = next((types for _, types in parameters if isinstance(types, int)), 0)
        table[form, keywords].append(
            Signature(module, receiver, name, parameters, _types(result), hint, subject)
        )
    return dict(table)


SIGNATURES = _read()
"""By form, which is `function`, `method` or `module`, and by which of the arguments are keywords."""


@lru_cache(maxsize=10_000)
def signatures(form: str, keywords: tuple[bool, ...], results: int) -> list[Signature]:
    return [each for each in SIGNATURES.get((form, keywords), ()) if each.result & results]
