import pytest

from branchline import languages
from branchline.grammar.expression import symbols
from branchline.languages.pli import LANGUAGE
from branchline.languages.pli.semantics.builtins import signatures
from branchline.settings import SourceFormat

DECLARATIONS = """\
 DCL N FIXED BIN(31) INIT(1), PRICE FIXED DEC(7,2) INIT(0);
 DCL TITLE CHAR(20) VAR;
 DCL A(5) FIXED BIN(31) INIT((5) 0), P PTR INIT(NULL());
 DCL B FIXED BIN(31) BASED;
 DCL C CHAR(*) CONTROLLED, OWN FIXED BIN(31) BASED(P);
 DCL LIMIT FIXED BIN(31) VALUE(9), CARD CHAR(80);
 DCL 1 S, 2 X FIXED BIN(31) INIT(1), 2 Y CHAR(4);
 DCL INFILE FILE RECORD INPUT, LOG FILE STREAM OUTPUT, ANYFILE FILE;
"""


def findings(statements, source_format=None):
    text = f" DEMO: PROC OPTIONS(MAIN);\n{DECLARATIONS} {statements}\n END DEMO;\n".replace("; ", ";\n ")
    assert not LANGUAGE.read(text, SourceFormat()).errors
    return [problem.message for problem in LANGUAGE.check(text, source_format or SourceFormat())]


@pytest.mark.parametrize(
    ("wrong", "right", "message"),
    [
        ("N = M;", "N = LIMIT;", "M is not declared"),
        ("N = S.Z;", "N = S.X;", "S.Z is not declared"),
        ("BEGIN; DCL K FIXED; END; K = 1;", "BEGIN; DCL K FIXED; K = 1; END;", "K is not declared"),
        ("DCL N FLOAT;", "BEGIN; DCL N FLOAT; END;", "N is declared twice"),
        ("DCL 1 T LIKE S; X = 1;", "DCL 1 T LIKE S; T.X = 1;", "X is ambiguous"),
        ("DCL 1 T LIKE N;", "DCL 1 T LIKE S;", "N is no structure"),
        ("DCL T TYPE MONEY;", "DEFINE ALIAS MONEY FIXED; DCL T TYPE MONEY;", "no defined type"),
        ("N = SIZE(:T:);", "DEFINE ALIAS T FIXED; N = SIZE(:T:);", "no defined type"),
        ("DCL K FIXED FLOAT;", "DCL K FIXED BIN;", "both FIXED and FLOAT"),
        ("DCL K FIXED CHAR(3);", "DCL K CHAR(3);", "both FIXED and CHARACTER"),
        ("DCL (J, K PTR) CHAR(3);", "DCL (J, K VAR) CHAR(3);", "both CHARACTER and POINTER"),
        ("DCL K FIXED STATIC BASED;", "DCL K FIXED STATIC EXT;", "both STATIC and BASED"),
        ("DCL F FILE PRINT INPUT;", "DCL F FILE PRINT OUTPUT;", "both PRINT and INPUT"),
        ("DCL K;", "DEFAULT RANGE(K) FIXED; DCL K;", "no data type"),
        ("DCL K FIXED VARYING;", "DCL K BIT(3) VARYING;", "is no string"),
        ("DCL 1 T FIXED, 2 K FIXED;", "DCL 1 T STATIC, 2 K FIXED;", "is a structure"),
        ("DCL 1 T, 2 K FIXED STATIC;", "DCL 1 T, 2 K FIXED ALIGNED;", "is a member"),
        ("DCL 2 K FIXED;", "DCL 1 K FIXED;", "in no structure"),
        ("DCL K FIXED DEC(40);", "DCL K FIXED BIN(40);", "1 to 31 digits"),
        ("DCL K FLOAT DEC(9,2);", "DCL K FLOAT DEC(9);", "no scale factor"),
        ("DCL K(2) FIXED INIT(1, 2, 3);", "DCL K(0:2) FIXED INIT(1, 2, 3);", "more initial values"),
        ("DCL K PIC '9V9V9';", "DCL K PIC '(3)9V9CR';", "no valid picture"),
        ("N = A(1, 2);", "N = A(N);", "1 dimensions, but 2 subscripts"),
        ("N = PRICE(1);", "N = PRICE;", "0 dimensions"),
        ("N = A(6);", "N = A(5);", "no element 6"),
        ("N = A;", "A = N;", "an array cannot be assigned"),
        ("N = S;", "S = N;", "a structure cannot be assigned"),
        ("N = P;", "P = ADDR(N);", "cannot be assigned to N"),
        ("P = 0;", "P = P + 4;", "cannot be assigned to P"),
        ("PRICE = 'cheap';", "PRICE = '12.50';", "no number cannot be assigned"),
        ("LIMIT = 1;", "N = LIMIT;", "is a constant"),
        ("N = N * LOG;", "N = N * PRICE;", "no arithmetic on a file"),
        ("IF P = N THEN N = 0;", "IF P = NULL() THEN N = 0;", "cannot be compared"),
        ("IF P THEN N = 0;", "IF N > 0 THEN N = 0;", "what follows IF"),
        ("N = B;", "N = P->B + STORAGE(B);", "needs one with ->"),
        ("N = P->PRICE;", "N = P->OWN;", "is not BASED"),
        ("N = N->B;", "N = ADDR(N)->B;", "before ->"),
        (
            "DEFINE STRUCTURE 1 T, 2 K FIXED; DCL H HANDLE T; N = H=>J;",
            "DEFINE STRUCTURE 1 T, 2 K FIXED; DCL H HANDLE T; N = H=>K;",
            "no member J",
        ),
        ("ALLOCATE N;", "ALLOCATE C;", "ALLOCATE needs a CONTROLLED or BASED"),
        ("FREE A;", "FREE OWN;", "FREE needs a CONTROLLED or BASED"),
        ("ALLOCATE B;", "ALLOCATE B SET(P);", "needs SET"),
        ("ALLOCATE C SET(P);", "ALLOCATE C CHAR(9);", "neither SET nor IN"),
        ("ALLOCATE OWN(3);", "ALLOCATE OWN;", "cannot give it bounds"),
        ("ALLOCATE B SET(N);", "ALLOCATE B SET(P);", "what follows SET"),
        ("GET FILE(INFILE) LIST(N);", "GET FILE(SYSIN) LIST(N);", "needs a STREAM file"),
        ("WRITE FILE(INFILE) FROM(CARD);", "READ FILE(INFILE) INTO(CARD);", "OUTPUT or UPDATE"),
        (
            "OPEN FILE(ANYFILE) INPUT; PUT FILE(ANYFILE) LIST(N);",
            "OPEN FILE(ANYFILE) OUTPUT; PUT FILE(ANYFILE) LIST(N);",
            "a file for OUTPUT",
        ),
        ("OPEN FILE(LOG) INPUT;", "OPEN FILE(LOG) PRINT;", "both OUTPUT and INPUT"),
        ("READ FILE(INFILE) INTO(CARD) KEY(N);", "READ FILE(INFILE) INTO(CARD);", "not KEYED"),
        ("DCL F FILE DIRECT; READ FILE(F);", "DCL F FILE DIRECT; READ FILE(F) KEY(N);", "needs a key"),
        ("READ FILE(INFILE) INTO(CARD) SET(P);", "READ FILE(INFILE) SET(P);", "both INTO and SET"),
        ("WRITE FILE(ANYFILE);", "WRITE FILE(ANYFILE) FROM(S);", "WRITE needs FROM"),
        ("LOCATE N FILE(ANYFILE);", "LOCATE OWN FILE(ANYFILE);", "LOCATE needs a BASED"),
        ("PUT FILE(LOG) PAGE;", "PUT PAGE;", "not a PRINT file"),
        ("CLOSE FILE(N);", "CLOSE FILE(LOG);", "must be a file"),
        ("ON ENDFILE(N) STOP;", "ON ENDFILE(INFILE) STOP;", "must be a file"),
        ("PUT EDIT(N) (X(2));", "PUT EDIT(N) (X(2), F(4));", "no format for data"),
        ("F: N = 1; PUT EDIT(N) (R(F));", "F: FORMAT(A); PUT EDIT(N) (R(F));", "label of a FORMAT"),
        ("SIGNAL CONDITION(N);", "SIGNAL CONDITION(OOPS);", "is no CONDITION"),
        ("GOTO DONE;", "GOTO DONE; DONE: N = 0;", "DONE is not declared"),
        ("GOTO N;", "DCL L LABEL; GOTO L;", "must be a label"),
        ("GOTO L; M: DO N = 1 TO 2; L: END;", "DO N = 1 TO 2; GOTO L; L: END;", "cannot enter"),
        ("IF N = 1 THEN LEAVE;", "IF N = 1 THEN DO; LEAVE; END;", "in no DO group"),
        ("DO N = 1 TO 2; BEGIN; LEAVE; END; END;", "DO N = 1 TO 2; LEAVE; END;", "its own block"),
        ("DO N = 1 TO 2; ITERATE L; END;", "L: DO N = 1 TO 2; ITERATE L; END;", "labelled L"),
        ("DO; ITERATE; END;", "DO; LEAVE; END;", "that repeats"),
        ("STOP; N = 1;", "STOP; Q: PROC; END Q;", "never reached"),
        ("ON ERROR BEGIN; RETURN; END;", "BEGIN; RETURN; END;", "cannot RETURN"),
        ("RETURN (1);", "RETURN;", "has no RETURNS"),
        ("F: PROC RETURNS(FIXED); RETURN; END;", "F: PROC; RETURN; END;", "must return a value"),
        ("BEGIN; E: ENTRY; END;", "E: ENTRY;", "directly in a procedure"),
        ("CALL N;", "DCL E ENTRY; CALL E(N);", "CALL needs a procedure"),
        ("CALL Q(1); Q: PROC; END;", "CALL Q; Q: PROC; END;", "takes 0 arguments, not 1"),
        ("DCL E ENTRY(PTR); CALL E(N);", "DCL E ENTRY(PTR); CALL E(P);", "argument 1 of E"),
        ("N = Q(); Q: PROC; END;", "CALL Q(); Q: PROC; END;", "has no RETURNS"),
        ("DCL E ENTRY RETURNS(FIXED); CALL E;", "DCL E ENTRY RETURNS(FIXED); N = E;", "is a function"),
        ("Q: PROC(K); END;", "Q: PROC(K); DCL K FIXED; END;", "parameter K is not declared"),
        ("Q: PROC(K); DCL K FIXED INIT(1); END;", "Q: PROC; DCL K FIXED INIT(1); END;", "initial value"),
        ("FETCH N;", "DCL E ENTRY; FETCH E;", "no external ENTRY"),
        ("ATTACH N;", "DCL E ENTRY; ATTACH E;", "must be an entry"),
        ("N = MOD(N);", "N = MOD(N, 2);", "MOD takes 2 arguments, not 1"),
        ("N = SQRT('four');", "N = SQRT(4);", "argument 1 of SQRT"),
        ("N = SUM(N);", "N = SUM(A);", "must be an array"),
        ("P = ADDR(N + 1);", "P = ADDR(A(1));", "must be a variable"),
        ("CALL PLIFREE(N);", "CALL PLIFREE(P);", "argument 1 of PLIFREE"),
        ("SUBSTR(TITLE) = 'A';", "SUBSTR(TITLE, 1, 1) = 'A';", "SUBSTR takes"),
        ("DO LOOP; N = 1; END;", "DO LOOP; IF N = 1 THEN LEAVE; END;", "never ends"),
        ("DO WHILE (N < 5); PRICE = 1; END;", "DO WHILE (N < 5); N += 1; END;", "never ends"),
        ("DO N = 1 BY 2; END;", "DO N = 1 BY 2 WHILE (N < 9); END;", "never ends"),
        ("DO N = 1 TO 9 BY 0; END;", "DO N = 9 TO 1 BY -1; END;", "never ends"),
        ("EXEC SQL FETCH C INTO :M;", "EXEC SQL FETCH C INTO :N; N = SQLCODE;", "M is not declared"),
        ("N = DFH;", "IF EIBRESP = DFHRESP(NORMAL) THEN N = 1;", "DFH is not declared"),
        ("%M = 1;", "%DCL M FIXED; %M = 1; N = M;", "%DECLARE"),
        ("DCL K FIXED; N = K;", "DCL K FIXED; GET LIST(K); N = K;", "never given a value"),
        ("CARD = S.Y;", "S = ''; CARD = S.Y;", "never given a value"),
        (
            "DCL K FIXED; K = K + 1;",
            "DCL K FIXED; DO N = 1 TO 2; IF N = 2 THEN PUT LIST(K); K = N; END;",
            "read before",
        ),
        (
            "DCL Q PTR, K FIXED BASED(Q); N = K;",
            "DCL Q PTR, K FIXED BASED(Q); ALLOCATE K; N = K;",
            "Q is read",
        ),
        ("L: DO N = 1 TO 2; DO; END L;", "L: DO N = 1 TO 2; DO; END; END L;", "IBM1480"),
        ("IF N THEN STOP;", "IF N > 0 & INLIST(N, 1, 2) THEN STOP;", "IBM1274"),
        ("N = N = 1;", "N = (N = 1);", "IBM2451"),
        ("CARD ||= 'A';", "TITLE ||= 'A';", "IBM1673"),
        ("N = PRICE, BY NAME;", "DCL 1 T LIKE S; T = S, BY NAME;", "IBM1682"),
        ("DCL 1 T, 2 K FIXED; T = S;", "DCL 1 T, 2 (J, K) FIXED; T = S;", "IBM1637"),
        ("DCL O OFFSET; O = P;", "DCL R AREA, O OFFSET(R); O = P;", "IBM1679"),
        ("DCL K FIXED BYVALUE;", "Q: PROC(K); DCL K FIXED BYVALUE; END;", "IBM2413"),
        ("DCL K FIXED DEC(5,7);", "DCL K FIXED DEC(7,5);", "IBM2436"),
        ("DCL K(N) FIXED STATIC;", "DCL K(LIMIT) FIXED STATIC;", "IBM1629"),
        ("DCL K(3:1) FIXED;", "DCL K(-3:1) FIXED;", "IBM1338"),
        ("DCL K CHAR(4) DEF N;", "DCL K PIC '99' DEF CARD;", "IBM1385"),
        ("DCL K FIXED BIN(31) DEF OWN;", "DCL K FIXED BIN(31) DEF N;", "IBM1899"),
        ("DCL K CHAR(1) POS(2);", "DCL K CHAR(1) DEF CARD POS(2);", "IBM1901"),
        ("DCL 1 T INIT(0), 2 K FIXED;", "DCL 1 T, 2 K FIXED INIT(0);", "IBM1836"),
        ("DCL K CHAR(8) CTL; ALLOCATE K CHAR(9);", "DCL K CHAR(8) CTL; ALLOCATE K;", "IBM2063"),
        ("CARD = 'ABC'X;", "CARD = 'AB CD'X;", "IBM1428"),
        ("SIGNAL ANYCONDITION;", "ON ANYCONDITION STOP;", "IBM1780"),
        ("PUT STRING(CARD) SKIP LIST(N);", "PUT STRING(CARD) LIST(N);", "IBM1818"),
        ("DCL E ENTRY(FIXED); CALL E(A);", "DCL E ENTRY((*) FIXED); CALL E(A);", "IBM1511"),
        ("N = PLACES(PRICE);", "DCL R FLOAT; N = PLACES(R);", "IBM1535"),
        ("DCL R FLOAT INIT(1); IF ISNAN(R) THEN STOP;", "IF VALID(PRICE) THEN STOP;", "IBM2185"),
        ("DCL 1 V, 2 E(24) ENTRY LIMITED; CALL PLISAXA(V, P, P, 1);", "CALL PLIRETC(1);", "IBM2144"),
        ("L(1): N = 1; L(2): GOTO L(1, 2);", "GOTO L(N); L(1): N = 1; L(2): N = 2;", "subscripts"),
        (
            "EXEC CICS READ FILE('F') INTO(S);",
            "EXEC CICS READ FILE('F') INTO(S) RIDFLD(N);",
            "lacks an option",
        ),
        ("EXEC CICS SEND MAP('M') MAPONLY DATAONLY;", "EXEC CICS SEND MAP('M') DATAONLY;", "conflict"),
        ("EXEC SQL DELETE FROM T;", "EXEC SQL DELETE FROM T WHERE K = :N;", "no WHERE"),
        (f"TITLE = '{'x' * 63}';", f"TITLE = '{'x' * 60}';", "outside columns 2 to 72"),
    ],
)
def test_each_rule_rejects_a_fault_and_accepts_its_repair(wrong, right, message):
    assert any(message in finding for finding in findings(wrong)), findings(wrong)
    assert findings(right) == []


PAPER = """\
 SAMPLE: PROC OPTIONS(MAIN);
   DECLARE A FIXED BINARY INITIAL(1);
   DECLARE B FIXED BINARY INITIAL(2);
   DECLARE C FIXED BINARY;
   DECLARE X(100) FIXED BINARY;
   {}
   ALLOCATE X(100);
   FREE X;
 END SAMPLE;
"""


def test_the_papers_sample_is_rejected_for_its_select_and_then_for_its_storage():
    problems = LANGUAGE.check(PAPER.format("SELECT (A > B) THEN C = A; ELSE C = B;"), SourceFormat())
    assert 5 in [problem.span.line for problem in problems]
    problems = LANGUAGE.check(PAPER.format("IF A > B THEN C = A; ELSE C = B;"), SourceFormat())
    assert [(problem.span.line, problem.message.split()[0]) for problem in problems] == [
        (6, "ALLOCATE"),
        (7, "FREE"),
    ]


def test_statements_outside_any_procedure_are_no_program():
    assert "not a whole program" in LANGUAGE.check(" DCL N FIXED;\n N = 1;\n", SourceFormat())[0].message


def test_column_one_is_free_only_under_other_margins():
    text = "P: PROC OPTIONS(MAIN);\nEND P;\n"
    assert "outside columns" in LANGUAGE.check(text, SourceFormat())[0].message
    assert not LANGUAGE.check(text, SourceFormat(margins=(1, 100)))


def test_deep_nesting_is_a_finding_and_no_crash():
    assert findings("DO; " * 900 + "END; " * 899 + "END;") == ["this program is nested too deeply to check"]


def test_every_builtin_of_the_grammar_has_a_signature():
    rules = LANGUAGE.syntax.rules
    families = [rule for rule in rules if rule.endswith(("_builtin", "_subroutine", "pseudovariable"))]
    assert {name for rule in families for name in symbols(rules[rule])} == set(signatures())


def test_an_e_format_needs_its_fractional_digits():
    assert findings("PUT EDIT(PRICE) (E(16));")
    assert not findings("PUT EDIT(PRICE) (E(16,4));")


def test_a_remote_format_must_be_in_the_block_that_uses_it():
    layout, use = "ROW: FORMAT(F(9,2));", "PUT EDIT(PRICE) (R(ROW));"
    assert findings(f"{layout} BEGIN; {use} END;") == ["R needs a FORMAT statement of its own block"]
    assert not findings(f"BEGIN; {layout} {use} END;")


def test_options_and_the_dialect_decide_what_is_refused():
    lax = " P: PROC OPTIONS(MAIN);\n DCL N FIXED INIT(1);\n IF N THEN DO; N = 2;\n END P;\n"
    classic = languages.load("pli", "classic")
    assert len(LANGUAGE.check(lax, SourceFormat())) == 2
    assert not LANGUAGE.check("*PROCESS RULES(LAXIF, MULTICLOSE);\n" + lax, SourceFormat())
    assert not classic.check(lax, SourceFormat())
    assert "not in classic" in classic.check(lax.replace("N = 2", "N += 2"), SourceFormat())[0].message


def test_dead_code_is_pointless_but_valid():
    text = " P: PROC OPTIONS(MAIN);\n STOP;\n PUT LIST(1);\n END P;\n"
    assert LANGUAGE.check(text, SourceFormat())
    assert not LANGUAGE.check_validity(text, SourceFormat())
