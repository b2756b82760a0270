"""The grammar file and the reader agree, and no text breaks the reader."""

from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from branchline.grammar.expression import Choice, Longest, Repeat, Series, Symbol
from branchline.grammar.graph import Graph
from branchline.settings import SourceFormat
from tests.pli.reading import EXAMPLES, PLI, counted, read

GRAMMAR = PLI.syntax
SAMPLES = {
    "NAME": "N1",
    "ISUB": "1SUB",
    "INTEGER": "2",
    "FIXED_NUMBER": "1.5",
    "FLOAT_NUMBER": "1E-3",
    "BINARY_NUMBER": "10.1B",
    "BINARY_FLOAT_NUMBER": "1E2B",
    "IMAGINARY_NUMBER": "2.5I",
    "HEX_NUMBER": "'FF'XN",
    "UNSIGNED_HEX_NUMBER": "'FF'XU",
    "COMMAND_TEXT": "QUEUE(Q)",
    "CHARACTER_STRING": "'a'",
    **{
        name: "'01'" + GRAMMAR.terminals[name].pattern.rpartition("'")[2].strip("()?").split("|")[0]
        for name in GRAMMAR.terminals
        if name.endswith("_STRING") and name != "CHARACTER_STRING"
    },
    **{name: "'9'" for name in GRAMMAR.terminals if name.endswith("_PICTURE")},
}
COMPOUND = ("if_stmt", "on_stmt", "macro_stmt", "answer_stmt")
PARTS = ("package", "procedure", "begin", "qualify", "select", "do", "end", "macro_procedure")
STATEMENTS = [
    rule
    for rule in GRAMMAR.rules
    if rule.endswith("_stmt") and rule not in COMPOUND and rule.removesuffix("_stmt") not in PARTS
]
OPTION_RULES = ("is given twice", "already has", "needs a FILE")


def derive(expression, rng, depth):
    """Random words along the grammar, which take the first way of each choice once they are deep."""
    match expression:
        case Symbol(name) if name in GRAMMAR.rules:
            return derive(GRAMMAR.rules[name], rng, depth + 1)
        case Symbol(name):
            return [SAMPLES.get(name) or GRAMMAR.label(name)]
        case Series(items):
            return [word for item in items for word in derive(item, rng, depth)]
        case Choice(options) | Longest(options):
            return derive(rng.choice(options) if depth < 8 else options[0], rng, depth)
        case Repeat(body, separator):
            again = depth < 5 and rng.random() < 0.3
            more = [GRAMMAR.label(separator)] * bool(separator) + derive(body, rng, depth) if again else []
            return derive(body, rng, depth) + more


@pytest.mark.parametrize("rule", STATEMENTS)
def test_whatever_the_grammar_derives_is_read_as_that_statement(rule):
    rng = Random(rule)
    for _ in range(150 if rule == "declare_stmt" else 25):
        text = " " + " ".join(derive(Symbol(rule), rng, 0))
        reading = read(text)
        refusals = [e.message for e in reading.errors if not any(why in e.message for why in OPTION_RULES)]
        assert refusals == [], text
        assert reading.errors or any(key[1] == rule for key in reading.summary), text


@pytest.mark.parametrize("n", [1, 2, 3])
def test_every_node_can_be_visited(n):
    assert [rule for rule, expression in GRAMMAR.rules.items() if Graph(expression, n).shadowed()] == []


def assert_sound(text):
    """Nothing fails, places lie in the text, and the open document agrees with the summary."""
    reading = read(text)
    document = PLI.open(SourceFormat())
    assert document.update(text) == reading
    uses = list(document.uses())
    assert Counter(use.key for use in uses) == counted(reading.summary)
    assert all(len(list(use.children)) == len(use.key[2]) for use in uses)
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for word in document.words():
        assert lines[word.span.line][word.span.column : word.span.end_column] == word.text
    for error in reading.errors:
        assert error.message.encode()
        assert error.span.column < error.span.end_column <= len(lines[error.span.line])
    document.sections()


WORDS = """
    ; ; ; ; , ( ) : = * % ' " /* */ // . -> 1 2 X L: P:PROC; END END; DO DO; IF THEN ELSE
    SELECT; WHEN(1) OTHER BEGIN; ON ERROR DCL GO TO EXEC SQL CICS PIC '9' LENGTH( BUILTIN
    %DO; %END; %IF %THEN %PAGE; %M:PROC; K:PACKAGE; Q:QUALIFY; *PROCESS X=1; ANSWER; \x1a \udcaa 😀 ²
"""
PIECES = st.sampled_from([*WORDS.split(), "%INCLUDE M;", "END L;", "IF X THEN", "DCL 1 X,", *"\n\r\t\f"])


@given(st.lists(PIECES, max_size=25).map(" ".join))
def test_no_run_of_words_breaks_the_reader(text):
    assert_sound(text)


@given(st.lists(PIECES, max_size=20), st.lists(st.tuples(st.integers(0, 20), st.lists(PIECES, max_size=2))))
def test_no_series_of_edits_leaves_a_trace(words, edits):
    document = PLI.open(SourceFormat())
    for at, typed in [(0, words[:1]), *edits]:
        words[at : at + 1] = typed
        assert document.update("".join(words)) == read("".join(words))


@given(st.text(max_size=60))
def test_no_text_breaks_the_reader(text):
    assert_sound(text)


@pytest.mark.parametrize("name", EXAMPLES)
def test_no_damage_to_a_program_breaks_the_reader(name):
    rng, text = Random(name), EXAMPLES[name]
    assert_sound(text)
    for _ in range(12):
        start, other = rng.randrange(len(text)), rng.randrange(len(text))
        assert_sound(
            text[:start] + text[other : other + rng.randrange(30)] + text[start + rng.randrange(30) :]
        )
