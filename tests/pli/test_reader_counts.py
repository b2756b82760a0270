"""What valid PL/I is counted as."""

import pytest

from tests.pli.reading import EXAMPLES, blocks, children, errors, procedure, read, summary


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_examples_have_no_error(name):
    assert summary(EXAMPLES[name])


@pytest.mark.parametrize(
    ("tricky", "plain"),
    [
        ("IF THEN = ELSE THEN IF = THEN; ELSE ELSE = IF;", "IF X1 = X2 THEN X3 = X1; ELSE X2 = X3;"),
        ("IF (IF) = 1 THEN IF(1) = 2;", "IF (X1) = 1 THEN X1(1) = 2;"),
        ("DO WHILE = TO TO BY BY WHILE WHILE(DO); END;", "DO X1 = X2 TO X3 BY X1 WHILE(X4); END;"),
        ("DO I = GO TO 9; END;", "DO I = X1 TO 9; END;"),
        ("END = 1; PUT(2), GET.SKIP = 3; RETURN(1) = 4;", "X1 = 1; X2(2), X3.X4 = 3; X5(1) = 4;"),
        ("END: BEGIN: CALL CALL(CALL); GO TO GO;", "L1: L2: CALL X1(X1); GOTO L3;"),
        ("DCL DCL FIXED, (FIXED, INIT) BIT INIT(VALUE);", "DCL X1 FIXED, (X2, X3) BIT INIT(X4);"),
        ("ON ERROR SYSTEM = SNAP;", "ON ERROR X1 = X2;"),
        ("PUT EDIT(A) ((A) A(A));", "PUT EDIT(X1) ((X1) A(X1));"),
        ("DCL N PIC'(4)9'INIT(0), P PTR AUTO;", "DECLARE N PICTURE '9999' INITIAL(0), P POINTER AUTOMATIC;"),
        ("IF A=1THEN GO /* far */ TO L;", "IF A = 1 THEN GOTO L;"),
        ("EXEC SQL DELETE -- it's gone;\n FROM T WHERE C = ';';", "EXEC SQL DELETE FROM T WHERE C = 1;"),
    ],
)
def test_no_word_is_reserved_and_synonyms_are_one(tricky, plain):
    assert summary(procedure(tricky)) == summary(procedure(plain))


def test_a_sequence_is_counted_with_its_innermost_clauses():
    text = procedure(
        "L: DO I = 1 TO 2;",
        "  IF A THEN DO; X = 1; CALL Q; END;",
        "  ELSE SELECT; WHEN (B) ON ERROR BEGIN; STOP; END; OTHERWISE; END;",
        "END;",
    )
    assert blocks(text) == [
        "do/else/otherwise: null",
        "do/else/when: on",
        "else/when/on: stop",
        "procedure/do/else: select_group",
        "procedure/do/then: assignment call",
        "procedure/do: if",
        "procedure: prefix do_group",
    ]


def test_only_a_plain_do_gives_its_statements_to_the_clause():
    assert blocks("IF A THEN DO WHILE(B); STOP; END; ELSE L: DO; EXIT; END;") == [
        "procedure/else/do: exit",
        "procedure/else: prefix do_group",
        "procedure/then/do: stop",
        "procedure/then: do_group",
        "procedure: if",
    ]


def test_else_belongs_to_the_nearest_if():
    assert "procedure/then/else: exit" in blocks("IF A THEN IF B THEN STOP; ELSE EXIT;")
    assert "procedure/else: exit" in blocks("IF A THEN IF B THEN STOP; ELSE; ELSE EXIT;")


def test_an_end_with_a_label_closes_the_groups_inside():
    text = procedure("OUTER: DO I = 1 TO 2; DO J = 1 TO 2; IF A THEN DO; STOP; END OUTER;", "EXIT;")
    assert children(text, "do_group") == ["do_stmt block end_stmt"] * 2
    assert "procedure: prefix do_group exit" in blocks(text)


def test_a_fragment_counts_as_a_procedure_and_members_as_a_declaration():
    assert blocks(" X = 1; CALL Q;") == blocks(procedure("X = 1; CALL Q;"))
    whole = summary(" DCL 2 KEY CHAR(8), 2 * FIXED;")
    for end in (";", ",", ""):
        assert summary(f"  2 KEY CHAR(8),\n  2 * FIXED{end}\n") == whole
    assert summary(" DCL 2 KEY CHAR(8), 2 * FIXED,\n") == whole


def test_a_package_holds_items_and_no_block():
    text = "*PROCESS X;\n K: PACKAGE; DCL N FIXED; P: PROC; STOP; END P; END K;"
    assert children(text, "program") == ["PROCESS_LINE external"]
    assert children(text, "package_item") == ["declare_stmt", "procedure"]
    assert blocks(text) == ["procedure: stop"]


@pytest.mark.parametrize(
    ("text", "builtins"),
    [
        ("X = LENGTH(S);", ["LENGTH"]),
        ("X = LENGTH;", []),
        ("X = R.LENGTH(1) + P->LENGTH(1) + LENGTH(1).MEMBER;", []),
        ("LENGTH(1) = 0;", []),
        ("X = LENGTH(1); DCL LENGTH(9) FIXED;", []),
        ("X = LENGTH(1); DCL 1 R, 2 (LENGTH, N)(9) FIXED;", []),
        ("X = LENGTH(1); LENGTH: PROC(N); END;", []),
        ("X = COLLATE; DCL (COLLATE, ADDR) BUILTIN;", ["COLLATE"]),
        ("X = LENGTH(S); DCL LENGTH BUILTIN, 1 R, 2 LENGTH FIXED;", ["LENGTH"]),
        ("X = CHAR(N); DCL S CHAR(8), CHARACTER FIXED;", ["CHARACTER"]),
    ],
)
def test_a_word_is_a_built_in_unless_the_file_declares_it(text, builtins):
    assert children(procedure(text), "string_builtin") == builtins


def test_pseudovariables_subroutines_and_preprocessor_built_ins_are_told_apart():
    text = procedure("SUBSTR(S, 1) = SUBSTR(T, 2); CALL PLIDUMP; N = COUNTER(1); %M = COUNTER;")
    assert children(text, "pseudovariable") == children(text, "string_builtin") == ["SUBSTR"]
    assert children(text, "builtin_subroutine") == ["PLIDUMP"]
    assert children(text, "macro_builtin") == ["COUNTER"]


@pytest.mark.parametrize(
    ("picture", "kind"),
    [
        ("(3)A9X", "CHARACTER"),
        ("(5)9", "INTEGER"),
        ("99v9", "FRACTION"),
        ("99/99", "INSERTION"),
        ("(4)Z9", "SUPPRESSION"),
        ("S99", "SIGNED"),
        ("$$9V.99", "CURRENCY"),
        ("<EUR>999", "CURRENCY"),
        ("99T", "OVERPUNCH"),
        ("ZZ9CR", "CREDIT"),
        ("YY9", "BLANK_ZERO"),
        ("999F(-2)", "SCALED"),
        ("9V9ES99", "FLOAT"),
    ],
)
def test_a_picture_is_of_the_kind_of_its_rarest_character(picture, kind):
    assert (
        children(f" DCL N PIC '{picture}'; PUT EDIT(N) (P'{picture}');", "picture") == [f"{kind}_PICTURE"] * 2
    )


@pytest.mark.parametrize(
    "text",
    [
        "DCL 1 R BASED(P), %INCLUDE NONE;; X = 1;",
        "DCL 1 R BASED(P), %INCLUDE NONE; X = 1;",
        "DCL 1 R, 2 A BIT, %INCLUDE NONE;, 2 B BIT; X = 1;",
        "DCL 1 R, %INCLUDE NONE; 2 B BIT, %INCLUDE MORE; 2 C BIT; X = 1;",
        "DCL 1 R, %IF BIG %THEN %DO; 2 B BIT(32), %END; 2 C BIT; X = 1;",
        "DCL T(9) FIXED INIT(%INCLUDE NONE;); X = 1;",
        "IF A THEN %INCLUDE NONE; ELSE STOP; X = 1;",
        "%INCLUDE NONE; ELSE STOP; X = 1;",
        "SELECT; %INCLUDE NONE; OTHERWISE; END; X = 1;",
        "IF A THEN STOP; %PAGE; %SKIP; ELSE EXIT; X = 1;",
        "%IF A %THEN %DO; DO I = 1; %END; %ELSE %DO; DO I = 2; %END; END; X = 1;",
        "%DCL LOG ENTRY; LOG(all done) TO(4); X = 1;",
        "%DCL KIND CHAR; DCL N KIND; X = 1;",
    ],
)
def test_what_a_member_or_the_preprocessor_may_supply_is_no_error(text):
    assert children(procedure(text), "assignment_stmt") == ["target EQUAL expression SEMICOLON"]


@pytest.mark.parametrize(
    "text",
    [
        " %INCLUDE HEADER;\n X = 1;\n END MAIN;\n",
        " P: PROC;\n %INCLUDE HEADER;\n END INNER;\n END P;\n",
        " X = 1;\n DONE:\n",
        " DCL 1 ROW,\n %INCLUDE FIELDS;\n SPARE FIXED;\n",
        " %INCLUDE TYPES;\n P: PROC(A) RETURNS(SIZE_T);\n DCL A PORT_T, B BOOLEAN INIT(0);\n END P;\n",
    ],
)
def test_a_member_may_hold_the_rest_of_a_procedure_a_statement_or_a_type(text):
    assert errors(text) == []


def test_a_preprocessor_procedure_is_one_statement():
    text = " %TWICE: PROC(S) RETURNS(CHAR); IF S = '' THEN ANSWER(QUOTE(S)); RETURN(S); %END TWICE; X = 1;"
    assert blocks(text) == ["procedure/then: macro", "procedure: if return", "procedure: macro assignment"]
    assert children(text, "macro_builtin") == ["QUOTE"]


@pytest.mark.parametrize(
    "text",
    [
        "dcl cleanup condition; on cleanup call tidy; revert cleanup;",
        "dcl n fixed bin(18) uns, e entry(, fixed,) options(variable); n = 1f6;",
        "CALL Q(1) EVENT(DONE) PRIORITY(2); WAIT(DONE); UNLOCK FILE(F) KEY(K);",
        "DCL C SQL TYPE IS CLOB(1K); EXEC CICS PERFORM SHUTDOWN; EXEC DLI GET UNIQUE SEGMENT(S);",
        "IF A ^ = B THEN PUT EDIT(A, B) ((B4(8), X(1)), 10B(1)); FREE (A, B);",
        "%DCL (D CHAR, F ENTRY(CHAR) RETURNS(CHAR)); %IF D %THEN DO; %INCLUDE a.inc; %END;",
        "DEFAULT (FIXED & ^DEFINED & ^PRECISION) PRECISION(21);",
        "(SIZE): (NOFOFL): X = 1; (CHECK(X)): BEGIN; END;",
        "DCL F FILE EXCLUSIVE ENV(F(80) BUFFERS(2) TOTAL); OPEN FILE(F) BACKWARDS;",
        "on cleanup; revert sub_err_; dcl g generic(f when(fixed precision(1:35))), e entry returns();",
        "%replace yes by '1'b, no by '0'b; on error(1) stop; signal overflow(2); open file(f) env(b(512));",
        "on error (size): x = 1; q: proc(a, (b), c) options(stack(200)); end;",
        "dcl s fixed globalref value, e entry(any value) external; on vaxcondition(s) stop; %nolist;",
        "open file(f) env(shared_read, block_size(9)); close file(f) env(delete); put edit(a) (tab, a);",
        "read file(f) into(r) options(nolock) sizeto(n); get list(a) options(prompt('?'));",
        "DCL T(2, 2) FIXED VALUE(1, 2, 3, 4);",
    ],
)
def test_forms_of_other_dialects_are_read_but_are_no_nodes(text):
    assert errors(procedure(text)) == []
    assert "foreign" not in repr(read(procedure(text)).summary)
