"""How well each named idiom's words match those of a function: TF-IDF over stems, with synonyms merged."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from branchline.idioms.library import Idiom, idioms

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_STOP = """
a an the of to in into for from by with as and or is are be it its that this which given return returns get
gets compute calculate calc find make create build produce give gives function whether if true false on at
e g such like using use check checks determine convert converts turn value values s x should else otherwise
when their them they has have do does input result new
"""
_SYNONYMS = """
string str text txt; list array arr lst sequence seq iterable; dict dictionary mapping hashmap;
number num numeric; integer int; character char; item element elem entry; record row;
field column col attribute; remove delete drop discard exclude omit eliminate; average mean avg; sum total;
maximum max largest biggest greatest highest; minimum min smallest lowest; count tally;
duplicate dup dupe; unique distinct uniq; length len; index position idx pos;
reverse backwards reversed; upper uppercase; lower lowercase; directory dir folder; extension ext;
parameter param; percent percentage pct; valid validate; url uri link; second sec secs; hour hr hrs;
difference diff; separator delimiter sep; separated delimited; join concatenate concat; merge combine;
group bucket; per each every; chunk batch; frequency freq occurrence; begin start; whitespace space;
filename file; product multiply; replace substitute; contain include; color colour; normalize normalise;
capitalize capitalise; center centre; hyphen dash; bracket parenthesis parentheses paren;
consecutive adjacent successive neighbouring neighboring; kilometer kilometre km; meter metre; matrix grid;
format fmt; previous prev; last final; extract pull; mask hide redact censor; hex hexadecimal; binary bin;
tax vat gst; oldest eldest; latest newest recent; missing absent; nested deep; phone telephone; price cost
"""
_COMMONPLACE = "string list dict number integer item maximum minimum default all"
_DESCRIPTION_WEIGHT = 0.6
_PARAMETER_WEIGHT = 0.4


def _stem(word: str) -> str:
    word = re.sub(r"(?<=\w\w)ies$", "y", word)
    word = re.sub(r"(?<=\w\w[^sui])s$", "", word)
    word = re.sub(r"(?<=\w{3})(?<!str)(ing|ed|ly)$", "", word)
    return re.sub(r"(?<=\w{3})e$|(?<=(\w))\1$", "", word)


@cache
def _canonical() -> dict[str, str]:
    families = [family.split() for family in _SYNONYMS.split(";")]
    return {_stem(word): _stem(family[0]) for family in families for word in family}


@cache
def _term(word: str) -> str:
    return "" if word in _STOP.split() else _canonical().get(stem := _stem(word), stem)


def terms_of(text: str) -> list[str]:
    """The stems that say something: `maxOfLists` and "largest in the array" have the same."""
    return [term for word in _WORD.findall(text) if (term := _term(word.lower()))]


@lru_cache(maxsize=20_000)  # each name of a large file is compared with each of its stubs
def _telling_terms(text: str) -> frozenset[str]:
    return frozenset(terms_of(text)).difference(terms_of(_COMMONPLACE))


def shared_terms(name: str, text: str) -> float:
    """The share of a name's terms that the text has. A long term may be part of another: slug, slugify."""
    own, others = _telling_terms(name), _telling_terms(text)
    shared = sum(
        any(
            term == other or (min(len(term), len(other)) > 3 and (term in other or other in term))
            for other in others
        )
        for term in own
    )
    return shared and shared / len(own)


class _WordIndex:
    def __init__(self, library: Sequence[Idiom]) -> None:
        self._names = {idiom: [set(terms_of(name)) for name in idiom.names] for idiom in library}
        bags = {
            idiom: _bag(set().union(*names), terms_of(idiom.description))
            for idiom, names in self._names.items()
        }
        frequency = Counter(term for bag in bags.values() for term in bag)
        self._rarity = {term: math.log(1 + len(library) / count) for term, count in frequency.items()}
        self._postings: dict[str, list[tuple[Idiom, float]]] = defaultdict(list)
        for idiom, bag in bags.items():
            for term, weight in self._unit_vector(bag).items():
                self._postings[term].append((idiom, weight))

    def _weight(self, term: str) -> float:
        """A word that no idiom has is usually the user's own subject, which matters less than a rare verb."""
        return self._rarity.get(term, 2)

    def _unit_vector(self, bag: dict[str, float]) -> dict[str, float]:
        vector = {term: weight * self._weight(term) for term, weight in bag.items()}
        length = math.hypot(*vector.values())
        return {term: weight / length for term, weight in vector.items()}

    def _overlap(self, one: set[str], other: set[str]) -> float:
        """Dice's coefficient, weighted."""
        shared = sum(map(self._weight, sorted(one & other)))
        return shared and 2 * shared / sum(map(self._weight, sorted([*one, *other])))

    def matches(
        self, name: str, description: str, parameters: Iterable[str], fields: Iterable[str]
    ) -> dict[Idiom, float]:
        # In `total_by_city`, the word that names a field of the data says little about what to do.
        data = set(terms_of(" ".join(fields)))
        named = set(terms_of(name)) - {"f", "fn", "func", "solv", "solution"}
        bag = dict.fromkeys((t for t in terms_of(" ".join(parameters)) if len(t) > 2), _PARAMETER_WEIGHT)
        bag |= _bag(named, terms_of(description))
        if mentioned := sorted(data & bag.keys()):
            bag |= dict.fromkeys([*mentioned, "field"], _PARAMETER_WEIGHT)
            named -= data
        cosines: dict[Idiom, float] = defaultdict(float)
        for term, weight in self._unit_vector(bag).items():
            for idiom, other in self._postings.get(term, ()):
                cosines[idiom] += weight * other
        # Parameter names alone say what the data is, not what to do with it.
        most = 1 if named or description else 0.4
        return {
            idiom: most * (1 - (1 - cosine) * (1 - 0.8 * overlap**2))
            for idiom, cosine in cosines.items()
            for overlap in [max(self._overlap(named, names) for names in self._names[idiom])]
        }


def _bag(named: set[str], described: list[str]) -> dict[str, float]:
    return dict.fromkeys(described, _DESCRIPTION_WEIGHT) | dict.fromkeys(sorted(named), 1.0)


@cache
def _index() -> _WordIndex:
    return _WordIndex(idioms())


def matches(
    name: str, description: str = "", parameters: Iterable[str] = (), fields: Iterable[str] = ()
) -> dict[Idiom, float]:
    """The idioms that share a word with a function, each with a score from 0 to 1."""
    return _index().matches(name, description[:1000], parameters, fields)
