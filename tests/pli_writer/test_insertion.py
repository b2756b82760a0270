import re
from itertools import islice
from random import Random

import pytest

from branchline.coverage.counts import Coverage, paths_taken
from branchline.coverage.layout import layout_for
from branchline.coverage.planning import Planner
from branchline.grammar.graph import Path
from branchline.languages.base import Style
from branchline.languages.pli import LANGUAGE
from branchline.languages.subjects import SUBJECTS
from branchline.settings import SourceFormat

HOST = """\
 HOST: PROC OPTIONS(MAIN);
   DCL (I, N, MAX, SUM) FIXED BIN(31) INIT(0);
   /* A comment
      on two lines */
   IF N = 0 THEN
     N = 1;
   ELSE DO;
     N = N +
       2;
   END;
   SELECT (N);
     WHEN (1) N = 2;
     OTHERWISE;
   END;
   AGAIN:
   DO I = 1 TO 3; N = I;
   END AGAIN;
   ON ERROR BEGIN;
     STOP;
   END;
   %IF 1 %THEN %PAGE;
   %ELSE %SKIP;
   RETURN;
 END HOST;
"""
ACTS = r"\b(PUT(?! STRING)|GET|DISPLAY|DELAY|STOP|EXEC|FILE)\b"
LAYOUT = layout_for(LANGUAGE, 2, 1)


def path(rule, *symbols, context=()):
    return Path(rule, context, tuple(LAYOUT.graphs[rule].trace(symbols)), symbols)


ASSIGNMENT = path("block", "assignment_stmt", context=("then",))


def insert(text, line, wanted=ASSIGNMENT, seed=0):
    found = LANGUAGE.writer(Style(minimal=True)).insertion(wanted, Random(seed), text, line)
    lines = text.splitlines(keepends=True)
    return found, found and "".join([*lines[: found.line], found.text, *lines[found.line :]])


def test_the_block_goes_at_the_nearest_place_where_a_reachable_statement_can_start():
    places = {line: insert(HOST, line)[0].line for line in range(HOST.count("\n") + 1)}
    assert all(places[line] == line for line in (1, 2, 4, 7, 9, 10, 14, 16, 17, 18, 20, 22))
    assert set(places.values()) == {1, 2, 4, 7, 9, 10, 14, 16, 17, 18, 20, 22}


def test_any_path_at_any_line_leaves_a_valid_program_that_takes_it():
    paths = Planner(Coverage(LAYOUT, {}), Random(0)).paths("random")
    inserted = 0
    for seed, wanted in enumerate(islice(paths, 150)):
        found, text = insert(HOST, seed % 24, wanted, seed)
        if found:
            inserted += 1
            assert not LANGUAGE.check(text, SourceFormat()), text
            assert wanted in paths_taken(LAYOUT, LANGUAGE.read(text, SourceFormat()).summary, [wanted])
            assert not re.search(r"\b[IN]\b", re.sub("'[^']*'", "", found.text), re.I), found.text
            assert not re.search(ACTS, found.text, re.I), found.text
    assert inserted > 40


def test_a_cursor_ahead_of_the_procedure_gets_its_first_statement():
    assert insert(" %PAGE;\n" * 5 + HOST, 0)[0].line == 6


def test_its_names_are_none_of_the_users():
    words = {word.upper() for subject in SUBJECTS for word in (*subject.counts, *subject.amounts)}
    theirs = "".join(f" DCL {word} FIXED;\n" for word in sorted(words))
    for seed in range(10):
        found, _ = insert(f" P: PROC;\n{theirs} END P;\n", 3, seed=seed)
        declared = re.findall(r"DCL (\w+)\b(?! BUILTIN)", found.text)
        assert declared and words.isdisjoint(declared)


def test_a_builtin_whose_name_the_user_has_taken_is_declared_as_one():
    assert "DCL SUM BUILTIN;" in insert(HOST, 4, path("array_builtin", "SUM"))[0].text


@pytest.mark.parametrize(
    "wanted",
    [
        path("exports", "EXPORTS", "LPAR", "ASTERISK", "RPAR"),
        path("close_stmt", "CLOSE", "every_file", "SEMICOLON"),
        path("block", "stop_stmt", context=("begin",)),
        path("block", "display_stmt", context=("do",)),
        path("storage_builtin", "ALLOCATE"),
    ],
)
def test_what_needs_a_file_of_its_own_or_would_wait_or_act_is_refused(wanted):
    assert insert(HOST, 4, wanted)[0] is None


@pytest.mark.parametrize(
    "wanted",
    [
        path("qualification", "UNQUALIFIED"),
        path("qualification", "INNER_SUBSCRIPT"),
        path("storage_builtin", "ADDR"),
        path("string_builtin", "LOW"),
    ],
)
def test_what_a_program_would_print_or_only_reads_from_the_system_can_be_inserted(wanted):
    _, text = insert(HOST, 4, wanted)
    assert not LANGUAGE.check(text, SourceFormat())
    assert wanted in paths_taken(LAYOUT, LANGUAGE.read(text, SourceFormat()).summary, [wanted])


def test_it_takes_the_files_margins_indentation_case_and_signs():
    rows = [" p: proc;", "       dcl s char(9);", "       if s ¬= '' then s = s !! 'a';", " end p;"]
    text = "".join(f"{row:72}{number:08}\n" for number, row in enumerate(rows))
    found, _ = insert(text, 2, path("concatenation", "expression", "CONCATENATE", "expression"))
    assert found.text.startswith("       begin;\n") and "!!" in found.text
    assert "¬=" in insert(text, 2, path("relation", "expression", "NOT_EQUAL", "expression"))[0].text
    assert all(len(line) <= 72 for line in found.text.splitlines())


@pytest.mark.parametrize(
    "text", ["", " N = 1;\n N = 2;", " P: PROC;\n END P;\n", " P: PROC;\n N = ;\n END P;\n"]
)
def test_empty_files_fragments_and_files_with_errors_take_a_block(text):
    _, after = insert(text, 1)
    before = LANGUAGE.read(text, SourceFormat()).errors
    assert len(LANGUAGE.read(after, SourceFormat()).errors) == len(before)


def test_a_whole_program_is_embedded_as_a_procedure_unless_it_would_stop_the_users():
    program = " demo: proc options(main);\n /* it's ours */ dcl n fixed;\n"
    program += " n = 1; put list('a;  b', n);\n {}\n end demo;\n"
    writer = LANGUAGE.writer(Style(minimal=True))
    found = writer.embed(program.format("return;"), HOST, 4)
    lines = HOST.splitlines(keepends=True)
    assert "CALL DEMO;" in found.text and "'a;  b'" in found.text
    assert not LANGUAGE.check("".join([*lines[:4], found.text, *lines[4:]]), SourceFormat())
    assert writer.embed(program.format("stop;"), HOST, 4) is None
