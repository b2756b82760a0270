"""Expressions are grouped by priority, and each construct is counted by what holds it."""

import pytest

from branchline.languages.pli.syntax.tree import parse
from branchline.settings import SourceFormat
from tests.pli.reading import EXAMPLES, PLI, children, procedure, summary


def bracketed(node):
    inner = " ".join(map(bracketed, node.children)) or node.text
    return f"[{inner}]" if node.symbol == "expression" and len(node.children[0].children) > 1 else inner


@pytest.mark.parametrize(
    ("text", "grouped"),
    [
        ("A + B * C - D", "[A + [B * C] - D]"),
        ("-A ** 2", "[- [A ** 2]]"),
        ("A ** -B ** C * D", "[[A ** [- [B ** C]]] * D]"),
        ("A - - B", "[A - [- B]]"),
        ("^A = B & C | D ^ E", "[[[[^ A] = B] & C] | D ^ E]"),
        ("A < B < C", "[[A < B] < C]"),
        ("A || B + 1 ^ = C", "[[A || [B + 1]] ^ = C]"),
    ],
)
def test_operators_group_by_priority(text, grouped):
    root = parse(f" X = {text};", SourceFormat()).root
    assert bracketed(root.children[0].child("expression")) == grouped


def held(text):
    keys = summary(procedure(text))
    return {(PLI.holder(sites[-1]), symbols[0]) for sites, rule, symbols in keys if rule == "expression"}


@pytest.mark.parametrize(
    ("text", "holder", "symbol"),
    [
        ("IF A & (B | C) THEN;", "and_operation", "or_operation"),
        ("X = SUBSTR(K, INDEX(K, ' '));", "builtin_arguments", "builtin_call"),
        ("X = SUBSTR(K(I + 1), 2);", "arguments", "sum"),
        ("CALL P(A || B);", "call_arguments", "concatenation"),
        ("DO I = 1 TO N * 2; END;", "iteration", "product"),
        ("SELECT; WHEN (A > 1); END;", "select_group", "relation"),
        ("DISPLAY (A || B);", "elsewhere", "concatenation"),
    ],
)
def test_an_expression_is_counted_by_its_holder(text, holder, symbol):
    assert (holder, symbol) in held(text)


def test_the_arguments_of_a_call_are_no_subscripts():
    text = procedure("CALL T(I)(X, Y);")
    assert children(text, "component").count("NAME arguments") == 1
    assert children(text, "call_arguments") == ["LPAR argument COMMA argument RPAR"]


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_reader_s_contexts_are_those_that_the_sites_give(name):
    """A writer follows `Language.site` down the grammar, and must find the reader's keys."""
    keys, pending = set(), [(parse(EXAMPLES[name], SourceFormat()).root, ())]
    while pending:
        node, context = pending.pop()
        symbols = tuple(child.symbol for child in node.children)
        if symbols and node.symbol != "block":
            keys.add((context, node.symbol, symbols))
        for index, child in enumerate(node.children):
            site = PLI.site(node.symbol, symbols, index)
            pending.append((child, (*context, site)[-PLI.ancestors :] if site else context))
    assert keys <= summary(EXAMPLES[name]).keys()


def test_a_chain_of_any_length_is_read():
    assert summary("X = " + "-" * 3000 + "A" + " = A" * 3000 + ";")
