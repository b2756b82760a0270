"""Filling in code with slots, and the helpers that such code calls.

`<amount>` is a variable of that kind and `<amount2>` another one. `<math.pi>` comes from a library, and
`<stream>` is a helper. The same slot is the same text throughout a template.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from branchline.languages.python.writer.data import TYPES, need
from branchline.languages.python.writer.odds import SLOT
from branchline.languages.python.writer.scope import Block, Value
from branchline.languages.python.writer.script import Script, preamble

_LITERALS: dict[str, Callable[[Script], str]] = {
    "small": lambda script: str(script.rng.randint(2, 5)),
    "large": lambda script: script.rng.choice(("10", "20", "25", "50", "100")),
    "less": lambda script: script.rng.choice(("0.5", "0.75", "0.8", "0.9", "0.95")),
    "more": lambda script: script.rng.choice(("1.05", "1.1", "1.2", "1.25", "1.5")),
    "fault": lambda script: script.rng.choice(script.subject.faults),
    "record": lambda script: script.record,
    "subject": lambda script: script.subject.name,
    "verb": lambda script: script.rng.choice(script.subject.verbs),
    "state": lambda script: script.rng.choice(script.subject.flags).replace("_", " "),
}

_HELPERS = {
    "stream": """\
async def <name>(values):
    for value in values:
        await <asyncio.sleep>(0)
        yield value""",
    "drain": """\
async def <name>(values):
    waiting = list(values)
    while waiting:
        await <asyncio.sleep>(0)
        yield waiting.pop(0)""",
    "fetch": """\
async def <name>(value):
    await <asyncio.sleep>(0)
    return value""",
    "finish": '''\
def <name>(coroutine):
    """Run a coroutine by hand, whether or not an event loop is running."""
    try:
        while True:
            coroutine.send(None)
    except StopIteration as stop:
        return stop.value''',
    "section": """\
@<contextlib.contextmanager>
def <name>(title):
    print("==", title, "==")
    yield""",
    "announced": """\
def <name>(message):
    def decorate(definition):
        print(definition.__name__, message)
        return definition

    return decorate""",
    "Scale": """\
class <name>:
    def __init__(self, factor, offset):
        self.factor = factor
        self.offset = offset

    def __matmul__(self, inner):
        return <name>(self.factor * inner.factor, self.factor * inner.offset + self.offset)""",
    "Configurable": """\
class <name>:
    def __init_subclass__(cls, **options):
        cls.options = options""",
}


def fill(at: Block, template: str, **given: str | Value) -> str:
    taken = [value for value in given.values() if isinstance(value, Value)]
    slots = {slot: value if isinstance(value, str) else value.text for slot, value in given.items()}

    def text_of(match: re.Match[str]) -> str:
        slot = match[1]
        if slot not in slots:
            kind = slot.rstrip("0123456789")
            if kind in TYPES:
                taken.append(need(at, kind, taken))
                slots[slot] = taken[-1].text
            elif kind in _LITERALS:
                slots[slot] = _LITERALS[kind](at.script)
            else:
                slots[slot] = at.script.library(at, slot) if "." in slot else _helper(at, slot)
        return slots[slot]

    return SLOT.sub(text_of, template)


def _helper(at: Block, key: str) -> str:
    home = preamble(at)
    if key == "stream" and not at.script.odds.allows("for_stmt"):
        key = "drain"
    if key not in home.helpers:
        name = at.script.name(key, lasting=True)
        home.helpers[key] = name, home.indented(fill(at, _HELPERS[key], name=name))
    return home.helpers[key][0]


def spoken(word: str) -> str:
    return word.replace("_", " ")
