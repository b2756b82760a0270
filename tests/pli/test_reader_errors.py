"""An error is reported where it is, in words, and costs one statement."""

import pytest

from branchline.settings import SourceFormat
from tests.pli.reading import PLI, blocks, counted, errors, procedure, read, summary


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("A = (1 + ;", "expected an expression but found ';'"),
        ("A = (1 + 2;", "expected an operator or ')' but found ';'"),
        ("A = 3 3;", "expected an operator, ',' or ';' but found 3"),
        ("A = 1 B = 2;", "';' is missing after 1"),
        ("A = ? 1;", "the character '?' cannot stand outside a string or comment"),
        ("A = \udcaa\x01;", "the character '\\x01' cannot stand outside a string or comment"),
        ("A = 'open;", "this string has no closing quote"),
        ("A = 'one || 'two';", "this string has no closing quote"),
        ("A = '102'B;", "'102'B has a digit that its kind of constant does not allow"),
        ("REPORT(A);", "REPORT does not start a statement; a procedure is invoked with CALL"),
        ("RETURN (A, B);", "expected an operator or ')' but found ','"),
        ("DCL (I, J.K) FIXED;", "expected an attribute, ')' or ',' but found '.'"),
        (
            "%INCLUDE M; DCL A CHRA(8), B BIT;",
            "expected an attribute, ',' or ';' but found CHRA; did you mean CHAR?",
        ),
        ("%INCLUDE M; DCL A PRT;", "expected an attribute, ',' or ';' but found PRT; did you mean PTR?"),
        ("%INCLUDE M; DCL (A ROWS) BIT; ROWS = 1;", "expected an attribute, ')' or ',' but found ROWS"),
        ("DCL A SIZE_T; %INCLUDE M;", "expected an attribute, ',' or ';' but found SIZE_T"),
        ("S\udcd8K A;", "S\\xD8K does not start a statement"),
        ("S\udcd8K(A);", "S\\xD8K does not start a statement; a procedure is invoked with CALL"),
        ("DO; END S\udcd8K;", "END S\\xD8K names no open procedure, block or group"),
        ("DLC A FIXED;", "DLC does not start a statement; did you mean DCL?"),
        ("DCL A CHAR VARYNG;", "expected an attribute, ',' or ';' but found VARYNG; did you mean VARYING?"),
        ("DCL A PIC '9Q';", "expected a valid picture but found '9Q'"),
        ("IF A > 1 B = 2;", "expected an operator or THEN but found B"),
        ("IF A THEN DCL B BIT;", "DCL cannot stand here, as the only statement of a clause"),
        ("SELECT (A > B) THEN C = A;", "expected ';' but found THEN"),
        ("ON ZERODIVID STOP;", "ZERODIVID is not a condition; did you mean ZERODIVIDE?"),
        ("SIGNAL MINE;", "MINE is not a condition; write CONDITION(MINE)"),
        ("SIGNAL ENDFILE;", "the condition ENDFILE needs its file in parentheses"),
        ("READ INTO(R);", "READ needs a FILE(name) option"),
        ("PUT SKIP LIST(A) SKIP;", "SKIP is given twice"),
        ("PUT LIST(A) DATA(B);", "this statement already has a data list"),
        ("PUT EDIT(A) (Q(3));", "expected a format item but found Q"),
        ("EXEC CICS SNED MAP('M');", "expected a CICS command but found SNED; did you mean SEND?"),
        ("EXEC CICS SEND MAP('M';", "this '(' is never closed"),
        ("EXEC CICS RETURN A = 1;", "'=' cannot stand in this command; is its ';' missing?"),
        ("2 KEY CHAR(8);", "2 cannot start a statement; should the ';' before it be ','?"),
        ("ELSE A = 1;", "this ELSE has no IF; a THEN with several statements needs DO; ... END;"),
        ("WHEN (1) STOP;", "WHEN stands outside a SELECT"),
        ("ANSWER('A');", "ANSWER can stand only in a preprocessor procedure"),
        ("%END;", "this %END has no %DO, %SELECT or preprocessor procedure to close"),
        ("%DO;", "this preprocessor group has no %END"),
        ("%DCL M CHAR; M = / 2;", "expected an expression but found '/'"),
    ],
)
def test_the_message_names_the_cause(statement, message):
    assert errors(procedure("CALL Q('before');", statement, "CALL Q('after');")) == [(3, message)]


@pytest.mark.parametrize(
    ("lines", "line", "message"),
    [
        (["DO", "CALL Q(1);", "END;"], 2, "';' is missing after DO"),
        (["DO;", "END", "A = 1;"], 3, "';' is missing after END"),
        (["IF A THEN DO;", "END", "ELSE", "STOP;"], 3, "';' is missing after END"),
        (["A = 1", "%INCLUDE M;"], 2, "';' is missing after 1"),
        (["DO;", "END Q;"], 3, "END Q names no open procedure, block or group"),
        (["END;"], 3, "this END has no DO, SELECT, BEGIN or PROCEDURE to close"),
        (["SELECT;", "A = 1;", "END;"], 3, "expected WHEN, OTHERWISE or END in this SELECT"),
        (["SELECT;", "OTHER;", "WHEN (A);", "END;"], 4, "WHEN cannot follow OTHERWISE"),
        (["ON ERROR DO;", "END;"], 2, "an ON-unit cannot start with DO; use BEGIN; ... END;"),
        (["/* open", "A = 1;"], 2, "this comment has no closing */"),
    ],
)
def test_a_fault_in_the_nesting_is_one_error(lines, line, message):
    assert errors(procedure(*lines)) == [(line, message)]


def test_a_group_without_an_end_is_reported_at_its_start():
    assert errors(" P: PROC;\n DO;\n END;\n") == [(1, "this PROCEDURE has no END")]


@pytest.mark.parametrize(
    "broken", ["A = ;", "CALL 'x;", "PUT LIST('a,\n 'b');", "L: A B;", "IF A THEN B = ;"]
)
def test_a_broken_statement_costs_only_itself(broken):
    lines = ["DO WHILE(A);", "CALL Q('a');", "CALL Q('b', 1);", "END;"]
    reading = read(procedure(*lines[:2], broken, *lines[2:]))
    assert [error.span.line for error in reading.errors] == [3]
    assert counted(reading.summary) == summary(procedure(*lines))


@pytest.mark.parametrize(
    "head",
    ["DO I = 1 TO;", "IF A = THEN DO;", "IF A = 'x THEN DO;", "BEGIN X;", "Q: PROC(;", "ON ERROR( BEGIN;"],
)
def test_a_broken_head_still_pairs_with_its_end(head):
    text = procedure("CALL Q;", head, "STOP;", "END;", "EXIT;")
    assert [line for line, _ in errors(text)] == [3]
    assert "procedure: call exit" in blocks(text)


def test_else_still_follows_a_broken_then():
    text = procedure("IF A THEN B = ;", "ELSE STOP;", "C = = 1;")
    assert [line for line, _ in errors(text)] == [2, 4]
    assert "procedure/else: stop" in blocks(text)


@pytest.mark.parametrize(
    "text",
    [
        "A = " + "(" * 5000 + "1" + ")" * 5000 + ";",
        "DO;\n" * 5000 + "END;\n" * 5000,
        "IF A THEN " * 5000 + "STOP;",
    ],
    ids=["parentheses", "groups", "clauses"],
)
def test_nesting_past_the_limit_is_refused_in_one_line(text):
    [(_, message)] = errors(text)
    assert "past the limit of 1000 levels" in message


@pytest.mark.parametrize("start", ["*PROCESS ", " %PAGE; A = %"])
def test_comments_that_never_close_are_scanned_once(start):
    assert len(errors(start + "/* " * 100_000)) <= 1


def test_nesting_below_the_limit_is_read():
    assert summary("A = " + "(" * 900 + "-" * 5000 + "1" + ")" * 900 + ";\n" + "DO;\n" * 900 + "END;\n" * 900)


LOST_ENDS = [
    ("DO", ["DO I = 1 TO 2;", "X = I;"]),
    ("DO", ["IF X THEN DO;", "X = 1;"]),
    ("SELECT", ["SELECT (X);", "WHEN (1) X = 2;"]),
    ("BEGIN", ["ON ERROR BEGIN;", "X = 2;"]),
    ("PROCEDURE", ["Q: PROC;", "X = 2;"]),
]


@pytest.mark.parametrize(("word", "lines"), LOST_ENDS)
def test_a_lost_end_is_a_warning_unless_the_options_forbid_or_allow_it(word, lines):
    def found(options):
        document = PLI.open(SourceFormat())
        result = document.update(f"*PROCESS {options};\n" + procedure(*lines))
        return [
            [(each.span.line, each.message) for each in kind] for kind in (result.errors, document.warnings())
        ]

    message = f"this {word}, or a group inside it, has no END: END P on line 5 closes it too"
    assert found("SOURCE") == [[], [(2, message)]]
    assert found("RULES(LAXIF, NOMULTICLOSE)") == [[(2, message + ", which RULES(NOMULTICLOSE) forbids")], []]
    assert found("RULES(MULTICLOSE)") == [[], []]
