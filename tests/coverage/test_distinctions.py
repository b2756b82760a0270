"""Pairs of programs that a translator or formatter could treat differently, and pairs that none could."""

import pytest

from branchline import languages
from branchline.coverage.counts import Coverage
from branchline.coverage.gaps import ranked_gaps
from branchline.coverage.layout import layout_for
from branchline.settings import SourceFormat

DATA = """ DCL (CITY, TOWN) CHAR(9), (SUM, TAX) FIXED DEC(9,2), (I, J) FIXED BIN(31), (P, Q, R) BIT(1);
 DCL RATE(4) FIXED DEC(9,2), 1 ORDER, 2 KEY CHAR(9), 2 LINE, 3 CODE CHAR(9), SHOWN PIC'99999';"""

DIFFERENT_PLI = {
    "CICS options": ("EXEC CICS READ FILE('F') INTO(CITY);", "EXEC CICS READ FILE('F') INTO(CITY) UPDATE;"),
    "CICS commands": (
        "EXEC CICS WRITEQ TS QUEUE(CITY) FROM(TOWN);",
        "EXEC CICS WRITEQ TD QUEUE(CITY) FROM(TOWN);",
    ),
    "SQL clauses": ("EXEC SQL DELETE FROM T;", "EXEC SQL DELETE FROM T WHERE CURRENT OF C;"),
    "a system entry": ("CALL ORDERS(CITY);", "CALL PLIRETC(CITY);"),
    "an assignment's conversion": ("SUM = TAX; I = J;", "SUM = J; I = TAX;"),
    "a comparison's conversion": ("P = (CITY = TOWN); P = (I = J);", "P = (CITY = J); P = (I = TOWN);"),
    "an operand's conversion": ("SUM = SUM + TAX;", "SUM = SUM + SHOWN;"),
    "an array as the target": ("SUM = 0;", "RATE = 0;"),
    "a structure as the target": ("CITY = '';", "ORDER = '';"),
    "deeper qualification": ("CITY = ORDER.KEY;", "CITY = ORDER.LINE.CODE;"),
    "a deeper structure": ("DCL 1 A, 2 B BIT, 2 C BIT;", "DCL 1 A, 2 B, 3 C, 4 D BIT;"),
    "what DEFINED overlays": ("DCL V CHAR(5) DEF CITY;", "DCL V CHAR(5) DEF SHOWN;"),
    "what BASED overlays": ("DCL V CHAR(9) BASED(ADDR(CITY));", "DCL V CHAR(9) BASED(ADDR(ORDER));"),
    "an edited picture": ("DCL V PIC'999V9';", "DCL V PIC'ZZ9V.9';"),
    "a jump out of a block": ("L: BEGIN; M: GOTO M; END;", "L: BEGIN; M: GOTO L; END;"),
    "recursion": (
        "A: PROC; CALL B; END; B: PROC; CALL C; END;",
        "A: PROC; CALL A; END; B: PROC; CALL C; END;",
    ),
    "a dummy argument": (
        "CALL S(I); S: PROC(N); DCL N FIXED BIN(31); END;",
        "CALL S(TAX); S: PROC(N); DCL N FIXED BIN(31); END;",
    ),
    "AND inside OR": ("P = P & Q; P = Q | R;", "P = P & Q | R; P = Q | R;"),
    "a built-in inside another": (
        "CITY = TRIM(TOWN); I = LENGTH(CITY);",
        "CITY = TRIM(TOWN); I = LENGTH(TRIM(CITY));",
    ),
    "a sum as a subscript": ("SUM = RATE(I); I = I + J;", "SUM = RATE(I + J); I = I + J;"),
}
SAME_PLI = {
    "names and values": ("CITY = 'OSLO'; I = J + 7;", "TOWN = 'BERGEN'; J = I + 12;"),
    "synonyms and case": (
        "DECLARE V CHARACTER(3) INITIAL('A'); L: GO TO L;",
        "dcl w char(4) init('b'); m: goto m;",
    ),
}
DIFFERENT_PYTHON = {
    "and inside or": ("a = p and q\nb = q or r", "a = p and q or r\nb = q or r"),
    "nested comprehensions": ("f([c for c in row])", "f([[c for c in row] for row in grid])"),
    "a lambda as a keyword argument": ("f(lambda: 1, key=g)", "f(g, key=lambda: 1)"),
    "a special method": ("class A:\n def size(self): return 1", "class A:\n def __len__(self): return 1"),
    "a closure": ("def f(n):\n def g(): return m\n return g", "def f(n):\n def g(): return n\n return g"),
    "recursion": ("def f(n): return g(n)", "def f(n): return f(n)"),
    "a mutable default": ("def f(a=()): return []", "def f(a=[]): return ()"),
    "a kind of decorator": (
        "class A:\n @logged\n def f(self): pass",
        "class A:\n @property\n def f(self): pass",
    ),
    "a number's spelling": ("print(4096)", "print(0o10000)"),
    "a string's spelling": ("print('a')", "print(r'a')"),
    "a semicolon": ("f()\ng()", "f(); g()"),
    "a continuation line": ("print(1)\nx = a + b", "print(1)\nx = a + \\\n b"),
}
SAME_PYTHON = {
    "names and values": (
        "def area(w):\n return w * 3\nprint('a')",
        "def cost(n):\n return n * 70\nshow('total')",
    ),
    "comments and spaces": ("f(a, b)", "# why\nf( a,b )  # so\n"),
}


def gaps(name, train, production):
    language = languages.load(name)
    frame = f" T: PROC;\n{DATA}\n {{}}\n END T;\n" if name == "pli" else "{}\n"
    results = [language.read(frame.format(text), SourceFormat()) for text in (train, production)]
    assert not any(result.errors for result in results)
    layout = layout_for(language, 2, 1)
    coverage = Coverage(layout, results[0].summary, Coverage(layout, results[1].summary))
    found = ranked_gaps(coverage)
    assert bool(found) == (coverage.percent < 100)
    return [gap.construct for gap in found if not gap.is_sequence]


def cases(**by_language):
    pairs = [(name, kind, pair) for name, table in by_language.items() for kind, pair in table.items()]
    given = [pytest.param(name, *pair, id=f"{name}: {kind}") for name, kind, pair in pairs]
    return pytest.mark.parametrize(("name", "train", "production"), given)


@cases(pli=DIFFERENT_PLI, python=DIFFERENT_PYTHON)
def test_a_difference_that_tools_get_wrong_is_a_gap(name, train, production):
    assert gaps(name, train, production)


@cases(pli=SAME_PLI, python=SAME_PYTHON)
def test_other_names_values_and_spacing_are_none(name, train, production):
    assert gaps(name, train, production) == gaps(name, production, train) == []
