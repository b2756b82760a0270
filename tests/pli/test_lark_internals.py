"""What the reader needs of lark's private parts, so that a new lark fails here and not in a parse."""

from branchline.languages.pli.syntax.lark_internals import BnfRule, expand, lalr_table

GRAMMAR = """
start.2: DECLARE NAME? ";"
DECLARE: "DECLARE"i | "DCL"i
NAME: /[A-Z]+/
"""


def test_a_grammar_is_expanded_to_plain_productions():
    bnf = expand(GRAMMAR, "start")
    assert set(bnf.rules) == {
        BnfRule("start", ("DECLARE", "NAME", "SEMICOLON"), 2),
        BnfRule("start", ("DECLARE", "SEMICOLON"), 2),
    }
    assert {name: sorted(words) for name, words in bnf.literals.items()} == {
        "DECLARE": ["DCL", "DECLARE"],
        "SEMICOLON": [";"],
    }
    assert bnf.patterns == {"NAME": "[A-Z]+"}


def test_the_table_shifts_to_a_state_and_reduces_by_a_rule_s_index():
    actions, state = lalr_table([BnfRule("start", ("A",)), BnfRule("start", ("A", "B"))], "start")
    for terminal in ("A", "B"):
        state = actions[state][terminal]
    assert actions[state] == {"$END": ~1}
