"""Before 3.11.5 (Debian 12) `(?:X)*+` ends in the wrong place if X fails halfway; `(?>X)*+` does not."""

import re
import sys
from re import _parser

from branchline import languages
from branchline.settings import SourceFormat


def unsafe(node):
    if not isinstance(node, tuple | list | _parser.SubPattern):
        return False
    if len(node) == 2 and node[0] is _parser.POSSESSIVE_REPEAT:
        kinds = [str(kind) for kind, _ in node[1][2]]
        if kinds not in (["ATOMIC_GROUP"], ["IN"], ["LITERAL"], ["NOT_LITERAL"], ["ANY"]):
            return True
    return any(map(unsafe, node))


def test_a_group_that_is_repeated_possessively_is_atomic():
    assert unsafe(_parser.parse("a|(?:bc)*+"))
    for name in languages.SUFFIXES:
        languages.load(name).open(SourceFormat())
    import branchline.languages.pli.writing  # noqa: F401

    values = [
        v for name, m in list(sys.modules.items()) if name.startswith("branchline") for v in vars(m).values()
    ]
    values += [inner for value in values if isinstance(value, dict) for inner in value.values()]
    patterns = [value for value in values if isinstance(value, re.Pattern)]
    assert len(patterns) > 20
    assert [each.pattern for each in patterns if unsafe(_parser.parse(each.pattern, each.flags))] == []
