"""What a function's words say about its body: `largest` is likelier `max(xs)` than `xs[-1]`."""

import ast
import re
from dataclasses import dataclass

from branchline.synthesis.intent import Intent, split_words

# Words or phrases, and under them a pattern for what code that does so usually holds.
_TABLE = r"""
max|maximum|largest|biggest|greatest|highest|longest|oldest|latest|most(?! \d)|best|top
    "max\(|most_common|nlargest|sorted\(.*(reverse|-)"
min|minimum|smallest|lowest|shortest|youngest|earliest|cheapest|closest|nearest
    "min\(|nsmallest|sorted\(|round\("
longest|shortest|length|lengths|long|short|longer|shorter
    "\blen\b"
sum|sums|total|totals|add|plus
    "\bsum\b| \+=? |accumulate|Counter"
product|multiply|scale|times
    "\bprod\(| \*=? |\bmul\b"
difference|differences|subtract|minus|gap|gaps|delta|deltas
    " - |difference|not in"
mean|average|averages
    " / |mean\("
count|counts|how many|number of|frequency|frequencies|tally|histogram
    "\b(count|len|sum|Counter)\b| \+=? 1"
sort|sorted|ascending|descending|alphabetical|alphabetically|rank
    "\bsort(ed)?\(|<=|>="
descending|largest first|highest first
    "reverse|::-1|: -|most_common|nlargest"
reverse|reversed|backwards|palindrome|mirror|flip
    "::-1|reverse"
unique|distinct|duplicate|duplicates|dedupe|repeated
    "\b(set|fromkeys|count|Counter|index|groupby)\(|not in|\{.* for "
first|head|initial|initials|leading
    "\[0\]|\[:|next\(|return .*\n *return|find\(|index\(|search\(|partition|, 1\)|capitalize|lstrip|fromkeys"
second
    "\[1\]|\[-2\]|seconds"
last|final|surname|trailing|tail
    "\[-|rsplit|rpartition|rfind|rindex|rstrip|reversed|::-1|\[1:\]"
even|evens
    "% 2 == 0|not \w+ % 2|::2"
odd|odds
    "% 2(?! == 0)|1::2|& 1"
divisible|multiple|multiples|divisors|factors|remainder|modulo
    " % | // |divmod|ceil|round|lcm|gcd"
positive|positives
    ">=? 0|\b0 <"
negative|negatives
    "<=? 0|\b0 >|>= 0|max\("
square|squares|squared
    "\*\* 2|\b(\w+) \* \1\b|sqrt|\*\* 0.5"
cube|cubes|cubed
    "\*\* 3"
double|doubled|twice
    "\* 2\b|\b2 \*|\b(\w+) \+ \1\b"
half|halve|middle|midpoint
    "/ 2|0\.5|median"
abs|absolute|distance|magnitude
    "\babs\b|hypot|dist\(|sqrt|\*\* 0.5|!="
upper|uppercase|capitals|shout
    "upper\b"
lower|lowercase
    "lower\b"
ignoring case|case insensitive|case insensitively|regardless of case
    "lower\b|upper\b|casefold|re\.I"
capitalize|capitalized|title case|camel|pascal
    "title\b|capitalize|capwords|upper"
round|rounded|decimals|decimal places
    "round\(|ceil|floor|\.\w+f|quantize| // "
percent|percentage
    "\b100\b|%['\"}]|0\.01"
vowel|vowels|consonant|consonants
    "(?i)aeiou"
digit|digits|numeric
    "isdigit|isdecimal|isnumeric|\\d|0-9|str\(|% 10|\\D|zfill|:0|\[-"
letter|letters|alphabetic
    "isalpha|a-z|\[0\]|\[:1\]|ascii_|lower|upper|ord\("
word|words
    "split\(|\\w|a-z|\\b|title|capwords|for \w+ in"
line|lines
    "splitlines|\\n|for \w+ in"
whitespace|trim|trimmed|strip|stripped|blank
    "strip|split\(\)|\\s|isspace|sub\(|replace|remove"
prime|primes
    " % "
all|every|only
    "\ball\(|not any|for |set\(|\bis\w+\(|match|sub\(|findall|replace"
any|contains|has|includes
    "\bany\(| in |search\(|&|isdisjoint|!= len|< len"
starts with|start with|starting with|begins with|prefix
    "startswith|prefix|\[:|\^| \+ |f['\"]"
ends with|end with|ending with|ending in|suffix|extension
    "endswith|suffix|splitext|\[-|rsplit|rpartition|rfind| \+ |f['\"]"
replace|replaced|substitute
    "replace\(|sub\(|translate| else |join"
remove|without|drop|delete|except|exclude|filter|keep
    " if |filter|replace\(|sub\(|strip|remove|translate|\[:|:\]|split|fromkeys|findall"
index|indices|indexes|position|positions
    "index\(|find\(|enumerate|range\(|bisect|\["
pad|padded|padding|align|aligned
    "just\(|zfill|center|:[^}]*[0<>^]| \* "
join|joined|concatenate
    "join\(| \+ |f['\"]"
common|both|shared|intersection
    " & |intersection| in |common|mode|count"
cumulative|running
    "accumulate|\+=|\[:"
consecutive|adjacent|neighbours|neighbors|successive|runs
    "\[1:\]|pairwise|groupby|[-+] 1\]|\[-1\]|\\1"
default|missing|fallback|absent
    "get\(|default| or | else |not in|is None|except| \| |\*\*"
at least|or more|or older|or above|no less|from \d+ on|or higher|or over
    ">=|<=|max\("
at most|or less|or fewer|no more|up to|inclusive
    "<=|>=|min\(|\[:|\+ 1|accumulate"
more than|greater than|above|exceeds|exceeding|longer than|older than|larger than
    " [<>] "
less than|below|under|fewer than|shorter than|younger than|smaller than
    " [<>] "
binary|bits
    "bin\(|b['\"}]|, 2\)|bit_|<<|>>|&"
hex|hexadecimal
    "hex|[xX]['\"}]|, 16\)"
group|grouped|per
    "setdefault|defaultdict|groupby|Counter|get\(|\{.* for | / |for "
empty
    "\bnot\b|None| if |default|filter| or |len\("
none
    "None|\.get\(|\n {8,}return"
"""
_SIGNS = dict(re.findall(r'(?m)^(.+)\n +"(.+)"$', _TABLE))
_STEM = 5
_UNTELLING = {"int", "str", "list", "dict", "len", "range", "get", "append", "tuple", "set", "key", "items"}


@dataclass(frozen=True)
class WordAgreement:
    name_hits: int = 0
    text_hits: int = 0
    """Of the description and the parameters."""
    misses: int = 0
    """Words that promise something that the program does not do."""


class WordHints:
    def __init__(self, intent: Intent) -> None:
        self._name = split_words(intent.name)
        summary = intent.description.partition("\n\n")[0]
        self._text = split_words(f"{summary} {' '.join(intent.parameters)}")
        name, summary = " ".join(self._name), " ".join(split_words(summary))
        self._signs = [
            (in_name, sign)
            for words, sign in _SIGNS.items()
            if (name or summary)
            and (
                (in_name := bool(re.search(rf"\b({words})\b", name))) or re.search(rf"\b({words})\b", summary)
            )
        ]

    def agreement(self, tree: ast.AST) -> WordAgreement:
        if not (self._name or self._text):
            return WordAgreement()
        code = ast.unparse(tree).partition("):\n")[2]
        met = [in_name for in_name, sign in self._signs if re.search(sign, code)]
        # A call that is named like a word, such as `median` or `urlparse`, needs no entry in the table.
        called = {name.lower() for name in re.findall(r"(\w+)\(", code)} - _UNTELLING
        by_name, by_text = (
            any(len(word) > 2 and word[:_STEM] == name[:_STEM] for word in words for name in called)
            for words in (self._name, self._text)
        )
        hits = min(2, sum(met) + by_name), min(3, met.count(False) + by_text)
        return WordAgreement(*hits, min(3, len(self._signs) - len(met)))
