"""What we rely on in lark's private parts. These fail first when a new lark changes them."""

import pytest
from lark.exceptions import UnexpectedInput

from branchline.grammar.lark_internals import Definitions

GRAMMAR = """
start: pair{WORD} | _sign -> signed | INDENT
?pair{item}: item "," item
_sign: SIGN
SIGN: "+" | "-"
%import common.WORD
%declare INDENT
"""


def test_imports_templates_and_literals_are_resolved():
    definitions = Definitions(GRAMMAR, "<test>")
    terminals = definitions.terminals()
    assert set(definitions.rules()) == {"start", "_sign", "pair{WORD}"}
    assert (terminals["SIGN"].pieces, terminals["SIGN"].is_choice_of_strings) == (["+", "-"], True)
    assert (terminals["COMMA"].pattern, terminals["INDENT"]) == (",", None)
    assert not terminals["WORD"].is_choice_of_strings


@pytest.mark.parametrize("algorithm", ["lalr", "earley"])
def test_the_parser_keeps_every_token_and_rule_and_allows_for_declared_terminals(algorithm):
    names = {"start": "top", "_sign": "sign", "pair{WORD}": "pair"}
    parser = Definitions(GRAMMAR, "<test>").into_parser(algorithm, "top", names)
    assert [child.type for child in parser.parse("a,b").children[0].children] == ["WORD", "COMMA", "WORD"]
    assert [tree.data for tree in parser.parse("+").iter_subtrees_topdown()] == ["top", "sign"]
    with pytest.raises(UnexpectedInput):
        parser.parse("?")
