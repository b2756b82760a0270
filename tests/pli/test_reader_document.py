"""An open text: edits, places, colours and the outline."""

import os
import subprocess
import sys
from collections import Counter
from random import Random

import pytest

from branchline.languages.pli.syntax import reader
from branchline.languages.pli.syntax.tree import parse
from branchline.settings import SourceFormat
from tests.pli.reading import EXAMPLES, PLI, read


def opened(text):
    document = PLI.open(SourceFormat())
    document.update(text)
    return document


def covered(text, span):
    lines = text.split("\n")[span.line : span.end_line + 1]
    lines[-1] = lines[-1][: span.end_column]
    return "\n".join(lines)[span.column :]


def test_any_series_of_edits_equals_a_fresh_reading():
    rng, text = Random(0), EXAMPLES["payroll.pli"]
    document = opened(text)
    for _ in range(150):
        at = rng.randrange(len(text))
        typed = rng.choice(["'", "/*", "*/", ";", "\n", "DO;", "END;", "X", " DCL MAX FIXED;", ""])
        edited = text[:at] + typed + text[at + rng.randrange(3) :]
        assert document.update(edited) == read(edited)
        text = edited if rng.random() < 0.2 else text


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_uses_of_a_line_are_all_that_touch_it(name):
    document = opened(EXAMPLES[name])
    everything = [(use.key, use.span) for use in document.uses()]
    for key in {key for key, _ in everything}:
        spans = sorted(span for other, span in everything if other == key)
        assert sorted(use.span for use in document.uses_of({key})) == spans
    names = [word for word in document.words() if word.kind in ("label", "variable")]
    assert list(document.names()) == sorted({word[1:]: word for word in reversed(names)}.values())
    for line in range(EXAMPLES[name].count("\n") + 3):
        touching = Counter(use for use in everything if use[1].line <= line <= use[1].end_line)
        assert touching <= Counter((use.key, use.span) for use in document.uses(line))


def test_a_use_has_the_place_of_each_child():
    text = " L: IF A THEN DO;\n GO TO L; EXEC SQL COMMIT WORK NOW; END;\n ELSE X = 1;"
    places = {use.key[1]: [covered(text, span) for span in use.children] for use in opened(text).uses()}
    assert places["goto_stmt"] == ["GO TO", "L", ";"]
    assert places["exec_stmt"] == ["EXEC", "SQL", "COMMIT", "WORK NOW", ";"]
    assert places["then_clause"] == ["THEN", "DO", ";", "GO TO L; EXEC SQL COMMIT WORK NOW;", "END;"]
    assert places["else_clause"] == ["ELSE", "X = 1;"]
    assert places["if_stmt"][:2] == ["IF", "A"]


def test_words_are_coloured_as_they_were_parsed():
    text = " IF: IF IF = 1 THEN /* a\n b */ THEN = SUBSTR('x', LENGTH); %PAGE; GO TO L;"
    assert " ".join(
        f"{word.text}:{word.kind}" for word in opened(text).words() if word.kind != "operator"
    ) == (
        "IF:label IF:keyword IF:variable 1:number THEN:keyword /* a:comment b */:comment THEN:variable "
        "SUBSTR:function 'x':string LENGTH:variable %:macro PAGE:macro GO:keyword TO:keyword L:variable"
    )


def test_the_words_of_a_statement_leave_out_its_comments_and_neighbours():
    document = opened(" A = 1; CALL /* c */\n   Q(B);  /* d */  C = 2;")
    assert [word.text for word in document.statement_words(1, 5)] == ["CALL", "Q", "(", "B", ")", ";"]
    assert not document.statement_words(1, 13)
    assert not document.statement_words(7, 0)


def test_the_outline_nests_procedures_and_structures():
    def named(sections):
        for section in sections:
            inner = list(named(section.children))
            yield from [(section.name, section.kind, inner)] if section.name else inner

    sections = opened(EXAMPLES["account.pli"]).sections()
    assert list(named(sections)) == [
        ("ACCOUNT", "function", [("COMM", "struct", []), ("LIST_POSTINGS", "function", [])])
    ]
    assert [(section.kind, section.span.line, section.span.end_line) for section in sections] == [
        ("comment", 0, 2),
        ("function", 3, 60),
    ]


@pytest.mark.parametrize("name", ["wordcount.pli", "statistics.pli"])
def test_the_tree_has_every_counted_rule_and_every_token(name):
    text = EXAMPLES[name]
    root = parse(text, SourceFormat()).root
    rules = [node for node in root.walk() if node.children]
    keys = Counter((node.symbol, tuple(child.symbol for child in node.children)) for node in rules)
    assert keys == Counter(key[1:] for key in read(text).summary.elements() if key[1] in PLI.syntax.rules)
    words = [word.text for word in opened(text).words() if word.kind != "comment"]
    assert [token.text for token in root.tokens()] == words


def test_the_tree_of_an_open_text_is_not_read_again(monkeypatch):
    text = " OPENED: PROC;\n N = 1;\n END OPENED;\n"
    document = PLI.open(SourceFormat())
    source_format = document.update(text).source_format
    monkeypatch.setattr(reader, "read", None)
    assert [token.text for token in parse(text, source_format).root.tokens()][:3] == ["OPENED", ":", "PROC"]


def test_threads_that_read_their_first_text_at_once_share_one_parser(tmp_path):
    """Tables that are built apart number their states differently, so a mix of two misreads errors."""
    script = """
import sys
from concurrent.futures import ThreadPoolExecutor
from branchline.languages.pli.syntax import lalr, lexer, statement_parser, tables
sys.setswitchinterval(0.0001)
def parts(_):
    parser = lalr.lalr_parser()
    return statement_parser.statement_parser(), parser, parser.tables, tables.load(), lexer.token_kinds()
first, second = ThreadPoolExecutor(2).map(parts, range(2))
assert all(a is b for a, b in zip(first, second))
"""
    subprocess.run(
        [sys.executable, "-c", script], check=True, env={**os.environ, "BRANCHLINE_CACHE": str(tmp_path)}
    )


@pytest.mark.parametrize(
    ("line", "margins"),
    [
        (" X = 1;".ljust(72) + "00000010", (1, 72)),
        ("X = 1;", (0, None)),
        ("\tX = 1;".ljust(65) + "00000010", (1, 65)),
    ],
)
def test_a_document_knows_which_columns_of_a_line_are_code(line, margins):
    document = PLI.open(SourceFormat())
    document.update(f"{line}\r\n" * 4)
    assert document.margins(2) == margins
