"""The facts that the symbol table gives, the members that it includes, and the statistics for the writer."""

from random import Random

import pytest

from branchline import languages
from branchline.grammar.expression import symbols
from branchline.languages.pli.semantics import commands
from branchline.settings import SourceFormat
from tests.pli.reading import EXAMPLES, PLI, procedure, read

NAMES = (
    "DCL C CHAR(5), V CHAR(9) VAR, Z PIC '999', X PIC 'XX9', B BIT(1);",
    "DCL N FIXED BIN(31), H FIXED BIN(15), D FIXED(5), F DEC(6), P PTR;",
    "DCL A(3) FIXED BIN(31), 1 S, 2 G, 3 M CHAR(2), 2 K(2) FIXED DEC(3);",
    "Q: PROC(W) RETURNS(CHAR(3)); DCL W FIXED BIN(31); END Q;",
)


def choices(keys, fact):
    return {children[0] for _, rule, children in keys if rule == fact}


def found(fact, *lines, **members):
    result = PLI.read(procedure(*lines), SourceFormat(), members.get)
    assert not result.errors
    return choices(result.summary, fact)


@pytest.mark.parametrize(
    ("text", "fact", "expected"),
    [
        ("C = D;", "assignment_conversion", "DECIMAL__CHARACTER"),
        ("D, N = X;", "assignment_conversion", "CHARACTER__DECIMAL CHARACTER__BINARY"),
        ("F = -1; Z = '1';", "assignment_conversion", "NUMBER__FLOAT TEXT__PICTURE"),
        ("V = C; N = V;", "assignment_conversion", "CHARACTER__VARYING CHARACTER__BINARY"),
        ("C = Z * N;", "assignment_conversion", "BINARY__CHARACTER"),
        ("D = SUBSTR(Z, 1) || C;", "assignment_conversion", "CHARACTER__DECIMAL"),
        ("SUBSTR(C, 1) = INDEX(V, C);", "assignment_conversion", "BINARY__CHARACTER"),
        ("D = Q(N);", "assignment_conversion", "CHARACTER__DECIMAL"),
        ("C = UNSEEN; UNSEEN = C; C = N + UNSEEN;", "assignment_conversion", ""),
        ("BEGIN; DCL C FIXED; C = 1; END;", "assignment_conversion", "NUMBER__DECIMAL"),
        ("DCL 1 T LIKE S; N = T.M;", "assignment_conversion", "CHARACTER__BINARY"),
        ("DCL 1 T LIKE S; N = M;", "assignment_conversion", ""),
        ("DEFINE ALIAS T FLOAT; DCL U TYPE T; U = N;", "assignment_conversion", "BINARY__FLOAT"),
        ("IF C = Z | 1 < N THEN;", "comparison_conversion", "PICTURE__CHARACTER BINARY__NUMBER"),
        ("SELECT (C); WHEN (N, 'A'); END;", "comparison_conversion", "BINARY__CHARACTER CHARACTER__TEXT"),
        ("IF N THEN DO H = 1 TO C; END;", "other_conversion", "NUMBER_AS_CONDITION STRING_AS_LIMIT"),
        (
            "DCL U CHAR(4) INIT(1), Y FIXED(5,2) INIT(1); F = Y;",
            "other_conversion",
            "NUMBER_INITIAL_OF_STRING",
        ),
        (
            "R: PROC RETURNS(FIXED); N = F; RETURN (C); END;",
            "other_conversion",
            "FRACTION_DROPPED STRING_RETURNED_AS_NUMBER",
        ),
        ("EXEC SQL SELECT Y INTO :N, :H FROM T.U A, W;", "sql_select", "OPTION_SEVERAL_TABLES"),
        ("N = C + 1 - F;", "arithmetic_conversion", "CHARACTER__NUMBER DECIMAL__FLOAT"),
        ("D += N;", "arithmetic_conversion", "BINARY__DECIMAL"),
        ("V = Z || A(D);", "operand_kind", "CONCATENATED__PICTURE CONCATENATED__BINARY SUBSCRIPT__DECIMAL"),
        (
            "DO Z = 1 TO N; PUT LIST(D / 3); END;",
            "operand_kind",
            "COUNTER__PICTURE PUT__DECIMAL DIVIDED__DECIMAL",
        ),
        ("S = ''; A = A + 1;", "aggregate_use", "SCALAR_TO_STRUCTURE ARRAY_TO_ARRAY ARRAY_OPERAND"),
        ("A(1) = SUM(K); A(*) = 0;", "aggregate_use", "ARRAY_BUILTIN_ARGUMENT CROSS_SECTION SCALAR_TO_ARRAY"),
        ("", "structure_shape", "DEPTH_3 ARRAY_IN_STRUCTURE"),
        (
            "DCL 1 T(2), 7 U(2) BIT;",
            "structure_shape",
            "DEPTH_2 DEPTH_3 ARRAY_IN_STRUCTURE ARRAY_OF_STRUCTURES ARRAY_IN_ARRAY",
        ),
        ("C = S.G.M;", "qualification", "NAMES_3"),
        ("C = S.M || M;", "qualification", "NAMES_2 PARTLY_QUALIFIED UNQUALIFIED"),
        (
            "DCL O CHAR(3) DEF Z, 1 R BASED(ADDR(A)), 2 U BIT;",
            "overlay",
            "DEFINED__CHARACTER__PICTURE BASED__STRUCTURE__ARRAY",
        ),
        ("DCL O CHAR(4) BASED(ADDR(A(1))), U CHAR(1) BASED(P);", "overlay", "BASED__CHARACTER__BINARY"),
        ("R: PROC; N = 1; END;", "name_use", "OUTER_VARIABLE"),
        ("BEGIN; N = A(1); END;", "name_use", "ARRAY_ELEMENT"),
        ("C = Q(N);", "argument_passing", "BY_REFERENCE"),
        ("C = Q(H) || Q((N));", "argument_passing", "DUMMY_SIZE DUMMY_PARENTHESES"),
        (
            "C = Q(D) || Q(1) || Q(N + 1);",
            "argument_passing",
            "DUMMY_CONVERSION DUMMY_CONSTANT DUMMY_EXPRESSION",
        ),
        ("CALL UNSEEN(S, A, SYSIN);", "argument_passing", "STRUCTURE_ARGUMENT ARRAY_ARGUMENT FILE_ARGUMENT"),
        ("DCL E ENTRY(1, 2 BIT, CHAR(*)); CALL E(S, Z);", "argument_conversion", "PICTURE__CHARACTER"),
        (
            "DCL E ENTRY; CALL E; R: PROC(U); DCL U ENTRY; CALL U; END;",
            "call_kind",
            "EXTERNAL_CALL VARIABLE_CALL",
        ),
        ("CALL R; R: PROC; BEGIN; CALL R; END; END;", "call_kind", "INTERNAL_CALL DIRECT_RECURSION"),
        (
            "R: PROC; CALL T; END; T: PROC; CALL U; END; U: PROC; CALL R; END;",
            "call_kind",
            "INTERNAL_CALL MUTUAL_RECURSION",
        ),
        ("R: PROC; CALL T; CALL U; END; T: PROC; CALL U; END; U: PROC; END;", "call_kind", "INTERNAL_CALL"),
        ("L: DO N = 1 TO 2; GO TO L; END;", "jump", "BACKWARD_JUMP OUT_OF_LOOP"),
        ("DO N = 1 TO 2; GOTO L; L: END;", "jump", "FORWARD_JUMP"),
        ("L: R: PROC; END; J: BEGIN; GOTO J; END; ON ERROR GOTO J;", "jump", "OUT_OF_BEGIN OUT_OF_ON_UNIT"),
        ("J: ; R: PROC; BEGIN; GOTO J; END; END;", "jump", "OUT_OF_PROCEDURE"),
        ("IF B THEN DO; SELECT; OTHER;", "multiple_closure", "CLOSES_DO CLOSES_SELECT"),
        ("CALL PLITDLI(N, C); CALL STORE(N, C);", "system_call", "CALL_PLITDLI"),
        (
            "EXEC CICS SEND FROM(MAP); EXEC CICS SEND ERASE MAP('M');",
            "cics_command",
            "CICS_SEND CICS_SEND_MAP",
        ),
        (
            "EXEC CICS READQ QUEUE(C); EXEC CICS READQ TD QUEUE(C);",
            "cics_command",
            "CICS_READQ_TS CICS_READQ_TD",
        ),
        ("exec cics read dataset(update) set(p) ridfld(c) resp(n);", "cics_read", "OPTION_SET"),
        ("EXEC CICS HANDLE AID PF3(L) PF12(L);", "cics_handle_aid", "OPTION_PFN"),
        ("EXEC CICS LINK PROGRAM(C) RESP(N);", "cics_response", "OPTION_RESP"),
        (
            "EXEC SQL DECLARE U CURSOR WITH HOLD FOR SELECT 1 FROM T ORDER BY 1;",
            "sql_declare_cursor",
            "OPTION_WITH_HOLD OPTION_ORDER_BY",
        ),
        (
            "EXEC SQL SELECT MAX(Y) INTO :N:H FROM T WHERE Y = :LIKE;",
            "sql_expression",
            "OPTION_AGGREGATE OPTION_INDICATOR",
        ),
        ("EXEC DLI GU USING PCB(1) SEGMENT(T) INTO(S) WHERE(Y = C);", "dli_gu", "OPTION_WHERE"),
    ],
)
def test_a_statement_has_these_facts(text, fact, expected):
    assert found(fact, *NAMES, text) == set(expected.split())


def test_other_names_values_and_sizes_have_the_same_nodes():
    first = procedure("DCL 1 R, 2 I CHAR(5), 2 N FIXED(5);", "I = N + 1;", "EXEC CICS HANDLE AID PF1(L);")
    second = procedure("dcl 1 u, 5 x char(9), 5 y fixed(7);", "x = y + 25;", "exec cics handle aid pf9(m);")
    keys = [{key for key in read(text).summary if not key[1].startswith("#")} for text in (first, second)]
    assert keys[0] == keys[1]


@pytest.mark.parametrize(
    ("include", "member"),
    [
        ("%INCLUDE ROW;", " DCL TOTAL FIXED;"),
        ("%include syslib(row);", " %INCLUDE ROW; %INCLUDE INNER; %INCLUDE ROW;"),
        ("%INCLUDE 'copy/row.inc';", " DCL 1 R, 2 TOTAL FIXED;"),
        ("EXEC SQL INCLUDE ROW;", " DCL TOTAL FIXED;"),
        ("DCL 1 R BASED, %INCLUDE ROW;", " 2 KEY CHAR(2), 2 TOTAL FIXED;"),
        ("DCL 1 R, 2 G, %INCLUDE ROW;, 2 KEY BIT;", " 3 TOTAL FIXED"),
    ],
)
def test_a_member_gives_its_names_their_types(include, member):
    lines = (include, "TOTAL = 'A';")
    assert found("assignment_conversion", *lines, ROW=member, INNER=" DCL TOTAL FIXED;") == {"TEXT__DECIMAL"}
    assert found("assignment_conversion", *lines) == set()


@pytest.mark.parametrize(
    "member",
    [
        " %PAGE;\n F: PROC(K) RETURNS(BIT);\n DCL K CHAR(2);\n G: PROC(K); DCL K BIT; END;\n L: END F;",
        " E: PROC(K); DCL K BIT; END E; %SKIP;\n F: PROC(K) RETURNS(BIT); DCL K CHAR(2); END F;",
        " E: PROC; END E;\n F: PROC(K) RETURNS(BIT); DCL K CHAR(2); END;",
        " E: PROC; DCL K CHAR(2); F: ENTRY(K) RETURNS(BIT); END E;",
    ],
)
def test_a_member_gives_its_procedures_but_not_their_variables(member):
    lines = ("%INCLUDE M;", "DCL N FIXED;", "N = F(N);", "N = K;")
    assert found("assignment_conversion", *lines, M=member) == {"BIT__DECIMAL"}
    assert found("argument_conversion", *lines, M=member) == {"DECIMAL__CHARACTER"}


def test_an_open_document_follows_its_members():
    members = {"A": " %INCLUDE B;"}
    document, text = PLI.open(SourceFormat(), members.get), procedure("%INCLUDE A;", "X = 1;")
    assert document.update(text).includes == {"A": True, "B": False}
    for declaration, choice in ((" DCL X BIT;", "NUMBER__BIT"), (" DCL X FLOAT;", "NUMBER__FLOAT")):
        members["B"] = declaration
        result = document.update(text)
        assert result == PLI.read(text, SourceFormat(), members.get)
        assert choices(result.summary, "assignment_conversion") == {choice}
    key = ((), "assignment_conversion", (choice,))
    assert [tuple(use.span) for use in document.uses_of({key})] == [(2, 1, 2, 2)]


def test_members_that_multiply_are_cut_off():
    members = {f"M{n}": f" %INCLUDE M{n + 1}; %INCLUDE M{n + 1};" for n in range(60)}
    assert PLI.read(" %INCLUDE M0;", SourceFormat(), members.get).includes["M0"]


def test_statistics_hold_types_and_rounded_sizes_but_no_name_or_literal():
    text = procedure(
        "DCL SECRET CHAR(31337) VAR INIT('HIDDEN'), L CHAR(SECRET), W PIC '<HIDDEN>9';",
        "DCL 1 R(4711), 2 U DEC FIXED(7,2), 2 Z PIC 'ZZ9';",
        "EXEC CICS LINK PROGRAM('HIDDEN') SECRET COMMAREA(R) NOHANDLE;",
        "U = MOD(U, 31337);",
    )
    assert {key[1:] for key in read(text).summary if key[1].startswith("#")} == {
        ("#program", ("cics", "6")),
        ("#attributes", ("scalar", "CHARACTER(30000)", "VARYING", "INITIAL")),
        ("#attributes", ("member", "DECIMAL", "FIXED(7,2)")),
        ("#attributes", ("member", "PICTURE 'ZZ9'")),
        ("#structure", ("1", "2")),
        ("#command", ("cics_link", "PROGRAM", "COMMAREA", "NOHANDLE")),
        ("#builtin", ("MOD", "2")),
    }


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_statement_has_its_set_of_keys(name):
    result, sets = read(EXAMPLES[name]), PLI.statement_keys(EXAMPLES[name], SourceFormat())
    assert sets.total() == result.statements
    assert set().union(*sets) <= result.summary.keys()
    assert {key for key in result.summary if key[1] in PLI.facts} <= set().union(*sets)


@pytest.mark.parametrize("system", commands.SYSTEMS)
def test_every_verb_has_a_command(system):
    assert [
        verb for verb in symbols(PLI.syntax.rules[f"{system}_verb"]) if not commands.of_verb(system, verb)
    ] == []


def test_the_tables_of_names_speak_of_symbols_that_exist():
    from branchline.languages.pli import constructs
    from branchline.languages.pli.semantics import dialects

    known = {*PLI.grammar.rules, *PLI.grammar.terminals, "", "*", "-", "any"}
    named = {name for pair in constructs._table() for name in pair if not name.startswith("in.")}
    listed = {name for (rule, _), each in dialects._table().items() for name in (rule, *each)}
    assert (named | listed) - known == set()
    assert languages.load("pli", "classic").spellings("DECLARE") == ["DCL"]


def test_after_any_edits_the_facts_are_those_of_a_fresh_reading():
    pool = [
        *NAMES,
        *(
            "C = N;",
            "L: D = Q(C);",
            "GOTO L;",
            "CALL R(H);",
            "R: PROC(H);",
            "DO N = 1 TO 2;",
            "BEGIN;",
            "END;",
        ),
        *("DCL C FLOAT;", "DCL O CHAR(1) DEF C;", "%INCLUDE M;", "ON ERROR BEGIN;", "M = ;", "END R;"),
    ]
    rng, lines, members = Random(0), list(NAMES), {"M": " DCL H BIT;"}
    document = PLI.open(SourceFormat(), members.get)
    for _ in range(400):
        at = rng.randint(0, len(lines))
        lines[at : at + (rng.random() < len(lines) / 30)] = rng.sample(pool, rng.randint(0, 1))
        members["M"] = rng.choice([members["M"]] * 9 + [" DCL N PTR;", " DCL H BIT;"])
        text = procedure(*lines)
        assert document.update(text) == PLI.read(text, SourceFormat(), members.get), text
