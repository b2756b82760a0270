"""What a function's name and summary say about its body: `largest` is likelier `max(xs)` than `xs[-1]`."""

import ast
import re

from branchline.synthesis.reading.stubs import Stub

_BITS_A_WORD = 6
_SIGNS = {
    "max maximum largest biggest greatest highest longest": r"\bmax\(",
    "min minimum smallest lowest least shortest": r"\bmin\(",
    "sum total add plus": r"\bsum\(| \+ ",
    "product multiply times": r"\bprod\(| \* ",
    "mean average": r"/ len\(|mean\(",
    "count length size": r"\b(count|len)\(|sum\(\(?1 for",
    "sort sorted order ascending descending": r"\bsort(ed)?\(",
    "reverse reversed backwards palindrome": r"::-1|reverse",
    "unique distinct duplicate duplicates": r"\b(set|fromkeys)\(",
    "first head initial initials": r"\[0\]",
    "second": r"\[1\]",
    "last final surname extension": r"\[-1\]",
    "even evens": r"% 2 == 0",
    "odd odds": r"% 2(?! == 0)",
    "positive positives": r"> 0|\b0 <",
    "negative negatives": r"< 0|\b0 >",
    "square squares squared": r"\*\* 2|\b(\w+) \* \1\b",
    "double doubled twice": r"\* 2\b|\b(\w+) \+ \1\b",
    "abs absolute distance": r"\babs\(",
    "upper uppercase": r"upper\(",
    "lower lowercase": r"lower\(",
    "title": r"\btitle\(",
    "capitalize": r"\bcapitalize\(",
    "round rounded": r"\bround\(",
    "vowel vowels": r"aeiou",
    "prime primes": r"all\(.* % ",
}


def hinted_bits(source: str, stub: Stub | None) -> int:
    """How much shorter the program is to describe for someone who has read the name and the summary."""
    if stub is None:
        return 0
    summary = (ast.get_docstring(stub.node) or "").partition(">>>")[0].partition("\n\n")[0]
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+", f"{stub.name} {summary}")}
    signs = [sign for listed, sign in _SIGNS.items() if not words.isdisjoint(listed.split())]
    code = ast.unparse(ast.parse(source)) if signs else ""
    return _BITS_A_WORD * min(2, sum(bool(re.search(sign, code)) for sign in signs))
