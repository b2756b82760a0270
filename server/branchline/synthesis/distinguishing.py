"""Inputs one small step away from the examples' own. Programs that fit are told apart on these."""

import random
import re
from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any

from branchline.execution.records import fields_of, is_record
from branchline.synthesis.reading.request import Request

_TOKEN = re.compile(r"[^\W\d_]+|\d+|.", re.DOTALL)
_WORDS = ("oak", "river", "is", "mountain", "blue", "ivy")
_LARGEST = 2000


def distinguishing_inputs(request: Request, count: int = 32) -> list[tuple[Any, ...]]:
    """The same for the same examples, and none of them among those."""
    rng = random.Random(0)
    known = [example.args for example in request.values]
    stated = [value for value in request.header.constants if type(value) in (int, float) and value > 2]
    small = [args for args in known if len(repr(args)) <= _LARGEST]
    seen = set(map(repr, known))
    found = (
        [args for args in _edge_cases(small[0]) if repr(args) not in seen] if small and request.stub else []
    )
    seen.update(map(repr, found))
    for _ in range(4 * count if small else 0):
        args = list(rng.choice(small))
        position = rng.randrange(len(args))
        column = [other[position] for other in small]
        if request.kind == "stdio":
            args[0] = _other_numbers(args[0], rng)
        elif stated and type(args[position]) in (int, float) and rng.random() < 0.3:
            args[position] = type(args[position])(rng.choice(stated) + rng.choice((-1, 0, 0, 1)))
        elif len(args) > 1 and rng.random() < 0.2:
            args[position] = rng.choice(column)
        else:
            for _ in range(rng.choice((1, 1, 2))):
                args[position] = _changed(args[position], column, rng)
        if repr(tuple(args)) not in seen:
            seen.add(repr(tuple(args)))
            found.append(tuple(args))
        if len(found) >= count:
            break
    return found


def _edge_cases(args: tuple[Any, ...]) -> list[tuple[Any, ...]]:
    """With the first argument empty, or cut down to one item or word."""
    first, *rest = args
    if type(first) is list:
        return [(first[:length], *rest) for length in range(min(2, len(first) + 1))]
    if type(first) is str:
        return [(text, *rest) for text in ("", _WORDS[0])]
    return [({}, *rest)] if type(first) is dict else []


def _changed(value: Any, peers: Sequence[Any], rng: random.Random) -> Any:
    """A value like `value`, which may borrow from `peers`: those seen in the same role."""
    peers = [peer for peer in peers if type(peer) is type(value)]
    if isinstance(value, bool):
        return not value
    if isinstance(value, Enum):
        return rng.choice(list(type(value)))
    if is_record(value) and (fields := fields_of(value)):
        name = rng.choice(list(fields))
        fields[name] = _changed(fields[name], [getattr(peer, name) for peer in peers], rng)
        return type(value)(**fields)
    if isinstance(value, PurePath):
        return type(value)(_changed_text(str(value), [*map(str, peers), str(value)], rng))
    if isinstance(value, int | float | Decimal):
        other: Any = value
        other += rng.choice((-3, -2, -1, 1, 2, 3, 5, 10, value))
        other = round(other, 6) if isinstance(other, float) else other
        return other if other > 0 or any(peer <= 0 for peer in peers if peer == peer) else value + 4
    if isinstance(value, date):
        return value + timedelta(rng.choice((1, 9, 45, 400)) * (1 if value.year < 9000 else -1))
    if isinstance(value, str):
        return _changed_text(value, peers, rng)
    if isinstance(value, dict) and value:
        key = rng.choice(list(value))
        # In a record the same key holds like values; in a table all keys do.
        alike = [peer[key] for peer in peers if key in peer]
        alike = alike if len(alike) > 1 else [item for peer in peers for item in peer.values()]
        return {**value, key: _changed(value[key], alike, rng)}
    if type(value) in (list, tuple, set):
        listed = [sorted(each, key=repr) if isinstance(each, set) else list(each) for each in (value, *peers)]
        items = _changed_items(listed[0], listed[1:], rng)
        return set(items) if isinstance(value, set) else tuple(items) if isinstance(value, tuple) else items
    return value


def _changed_items(items: list[Any], peers: list[list[Any]], rng: random.Random) -> list[Any]:
    pool = [item for peer in peers for item in peer]
    if not items:
        return rng.sample(pool, min(2, len(pool)))
    index, other, choice = rng.randrange(len(items)), rng.randrange(len(items)), rng.random()
    is_fixed = len(set(map(type, items))) > 1 or (len(peers) > 2 and len(set(map(len, peers))) == 1)
    if is_fixed or choice < 0.4:
        items[index] = _changed(items[index], pool, rng)
    elif choice < 0.6:
        items[index], items[other] = items[other], items[index]
    elif choice < 0.8 and len(items) > 2:
        del items[index]
    else:
        items.insert(index, rng.choice(pool))
    return items


def _changed_text(text: str, peers: Sequence[str], rng: random.Random) -> str:
    tokens = _TOKEN.findall(text)
    positions = [index for index, token in enumerate(tokens) if token.isalnum()]
    if not positions:
        return text + rng.choice(peers)[:1]
    index = rng.choice(positions)
    token, choice = tokens[index], rng.random()
    if token.isdecimal():
        digits = "01" if set("".join(peers)) <= set("01") else "0123456789"
        tokens[index] = token[:-1] + rng.choice(digits) if choice < 0.7 else rng.choice(digits[1:]) + token
    elif choice < 0.25 and " " in tokens:
        tokens[index] = f"{token} {_in_case_of(token, rng.choice(_WORDS))}"
    else:
        # The word in the same place of another example keeps a month a month.
        others = [
            each[index] for each in map(_TOKEN.findall, peers) if each[index:] and each[index].isalpha()
        ]
        others = [word for word in others if word != token]
        tokens[index] = (
            rng.choice(others) if others and choice < 0.7 else _in_case_of(token, rng.choice(_WORDS))
        )
    return "".join(tokens)


def _in_case_of(model: str, word: str) -> str:
    return word.title() if model.istitle() else word.upper() if model.isupper() else word


def _other_numbers(text: str, rng: random.Random) -> str:
    """Only the last line changes, as an earlier number may say how much follows."""
    head, separator, last = text.rstrip().rpartition("\n")
    words = last.split(" ")
    index = rng.randrange(len(words))
    word = words[index]
    words[index] = str(int(word) + rng.choice((1, 2, 3))) if word.isdecimal() else word[1:] + word[:1]
    return f"{head}{separator}{' '.join(words)}\n"
