"""An output text as an input with a few replacements and deletions, each bringing it closer."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from branchline.synthesis.search.bank import by_cost
from branchline.synthesis.search.constants import differences
from branchline.synthesis.search.goals import Goal
from branchline.synthesis.search.terms import Term, combine, constant, literal_cost

_MOST_STEPS = 6
_TIDYING: dict[str, tuple[int, Callable[[str], str]]] = {
    "$0.lower()": (3, str.lower),
    "$0.upper()": (3, str.upper),
    "$0.title()": (4, str.title),
    "$0.strip()": (3, str.strip),
    "' '.join($0.split())": (5, lambda text: " ".join(text.split())),
}
_CLASSES = (r"\d", r"[^\w\s]", r"[^A-Za-z0-9]+", r"\s+", r"\s*\(.*?\)", "<.*?>", r"\s*\[.*?\]", r"[^\d.]")


def edit(goal: Goal) -> Iterator[Term]:
    target = goal.target
    if goal.kind != "str" or goal.effort < 3000 or sum(map(len, target)) > 1500:
        return
    done: list[bool] = goal.bank.keep(("edited", *target), list)
    if done:
        return
    done.append(True)
    wanted = [_pairs(text) for text in target]

    def distance(term: Term) -> int:
        return sum(
            ((have - want) + (want - have)).total() for have, want in zip(map(_pairs, term.values), wanted)
        )

    texts = [term for term in goal.bank.variables[:3] if all(isinstance(text, str) for text in term.values)]
    beam = [(distance(term), term) for term in texts if sum(map(len, term.values)) <= 1500]
    for _ in range(_MOST_STEPS):
        closer: dict[tuple[str, ...], tuple[int, Term]] = {}
        for gap, term in beam:
            goal.bank.setting.check_time()
            for edited in sorted(_edits(term, target), key=by_cost):
                key = tuple(edited.values)
                if edited.values == target:
                    yield edited
                elif (
                    edited.cost < goal.limit and key not in closer and (left := distance(edited)) < gap * 0.93
                ):
                    closer[key] = left, edited
        beam = sorted(closer.values(), key=lambda entry: entry[0] + entry[1].cost / 2)[:2]


def _pairs(text: str) -> Counter[tuple[str, str]]:
    """Neighbouring characters. Comparing these is a quick stand-in for the edit distance."""
    return Counter(zip("\0" + text, text + "\0"))


def _edits(term: Term, target: list[str]) -> Iterator[Term]:
    texts: list[str] = term.values
    for template, (cost, change) in _TIDYING.items():
        yield combine(template, cost, term, values=list(map(change, texts)))
    changes: Counter[tuple[str, str]] = Counter()
    for text, wanted in list(zip(texts, target))[:6]:
        changes.update(differences(text, wanted))
        words = re.findall(r"[^\W_]+", text), re.findall(r"[^\W_]+", wanted)
        if len(words[0]) == len(words[1]):
            changes.update((old, new) for old, new in zip(*words) if old.lower() != new.lower())
    lost = sorted({*"".join(texts)} - {*"".join(target)})
    marks = [mark for mark in lost if not mark.isalnum()]
    gained = Counter(new for _, new in changes if len(new) <= 2 and not new.isalnum()).most_common(2)
    options = [change for change, _ in changes.most_common(12) if change[0] and change[0] not in texts]
    options += [(mark, new) for mark in marks[:8] for new in dict.fromkeys(("", *dict(gained)))]
    for old, new in options:
        cost = 1 + literal_cost(old) + literal_cost(new) - 2
        # A word that is replaced in several rows is no accident.
        cost -= (cost - 6) // 2 if cost > 6 and sum(old in text for text in texts) > 1 else 0
        cost += 5 * sum(map(str.isalnum, (old + new)[:2])) if sum(old in text for text in texts) == 1 else 0
        replaced = [text.replace(old, new) for text in texts]
        yield combine(
            "$0.replace($1, $2)", cost, term, constant(old, cost=0), constant(new, cost=0), values=replaced
        )
    patterns = dict.fromkeys(_CLASSES, 5)
    for group in (marks, lost):
        if 1 < len(group) <= 10:
            listed = "".join("\\" + mark if mark in "\\]^-[&~|" else mark for mark in group)
            patterns[f"[{listed}]"] = sum(4 if mark.isalnum() else 2 for mark in group)
    for pattern, cost in patterns.items():
        for new in dict.fromkeys(("", *(mark for mark, _ in gained if "\\" not in mark))):
            values = [re.sub(pattern, new, text) for text in texts]
            yield combine(
                "re.sub($1, $2, $0)", 2, term, constant(pattern, cost=cost), constant(new), values=values
            )
    for mark in sorted({mark for text in texts for mark in re.findall(r"(\W)\1", text)} - {"\\"}):
        run = constant(re.escape(mark).replace("\\ ", " ") + "+", cost=3)
        values = [re.sub(re.escape(mark) + "+", mark, text) for text in texts]
        yield combine("re.sub($1, $2, $0)", 2, term, run, constant(mark), values=values)
    for mark in sorted(
        {text[end] for text in texts if text for end in (0, -1) if not text[end].isalnum()} - {" "}
    ):
        yield combine("$0.strip($1)", 4, term, constant(mark), values=[text.strip(mark) for text in texts])
