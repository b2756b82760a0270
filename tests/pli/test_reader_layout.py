"""A file as people keep it gives the same result as a clean one."""

import pytest

from branchline import sources
from branchline.settings import SourceFormat
from tests.pli.reading import EXAMPLES, PLI, errors, read, summary

LINES = [
    " TALLY: PROC OPTIONS(MAIN);",
    "   DCL (LOW_MARK, N) FIXED BIN INIT(0), TAG CHAR(9) VAR;",
    "   /* A comment that",
    "      takes two lines. */",
    "   IF N ^= LOW_MARK | N > 9 THEN",
    "         TAG = 'a' || 'b';",
    " END TALLY;",
]
CLEAN = "\n".join(LINES) + "\n"


def each_line(change):
    return "".join(change(line, number) + "\n" for number, line in enumerate(LINES, 1))


NUMBERED = each_line(lambda line, n: f"{line:72}{n * 10:08}")
FORMS = {
    "sequence numbers": NUMBERED,
    "sequence numbers on some lines": each_line(lambda line, n: f"{line:72}{n:08}" if n == 5 else line),
    "sequence numbers with a name": each_line(lambda line, n: f"{line:72}TAL{n:05}"),
    "a name for sequence numbers": each_line(lambda line, n: f"{line:72}TALLY"),
    "sequence numbers after tabs": each_line(
        lambda line, n: line + "\t" * ((79 - len(line)) // 8) + f"{n:08}"
    ),
    "sequence numbers in front": each_line(lambda line, n: f"{n * 100:08}{line}"),
    "carriage control": each_line(lambda line, n: "10 +-0 "[n - 1] + line[1:]),
    "carriage control and sequence numbers": "1" + NUMBERED[1:],
    "carriage control and a comment in column 1": "/* Notes\nin column 1 */\n1"
    + CLEAN[1:].replace("\n ", "\n0"),
    "column 1": each_line(lambda line, n: line[1:]),
    "long lines": " ".join(LINES),
    "indented past column 72": each_line(lambda line, n: " " * 60 + line),
    "tabs": CLEAN.replace("   ", "\t"),
    "lower case": CLEAN.lower(),
    "CRLF and an end-of-file mark": CLEAN.replace("\n", "\r\n") + "\x1a",
    "leftovers after an end-of-file mark": CLEAN + "\x1a\x1a\x1a  free p;\n e",
    "no-break spaces": CLEAN.replace("   ", " \udca0\udcff").replace("IF ", "IF\xa0"),
    "Multics' conditional compilation": CLEAN.replace("   IF", " %if %target(a)\n %then IF").replace(
        " END", " %elseif b %then %else %endif END"
    ),
    "Stratus' conditional compilation": CLEAN.replace("   IF", "$if defined(a)\n IF").replace(
        " END", "$endif\n END"
    ),
    "CR": CLEAN.replace("\n", "\r"),
    "form feeds": CLEAN.replace("\n END", "\n\f\n END"),
    "no last line end": CLEAN.rstrip(),
    "double quotes": CLEAN.replace("'", '"'),
    "line comments": CLEAN.replace("THEN", "THEN // it's so;"),
    "control bytes in a literal": CLEAN.replace("'a'", "'\x00;/*\x0e'"),
    "a literal over two lines": CLEAN.replace("'a'", "'a;\n b'"),
    "national letters": CLEAN.replace("TAG", "ÆRØ#$@"),
    "<> for not equal": CLEAN.replace("^=", "<>"),
    "listing directives inside a statement": CLEAN.replace(", TAG", ",\n %SKIP(2);\n %PAGE; TAG"),
    **{f"{sign} for OR": CLEAN.replace("|", sign) for sign in "!]¦"},
    **{f"{sign} for NOT": CLEAN.replace("^", sign) for sign in "¬~\ufffd"},
    "job control": (
        "//TALLY JOB (1),'A N OTHER'\n//* it's a comment\n//GO EXEC IBMZCBG\n//PLI.SYSIN DD *\n"
        f"{NUMBERED}/*\n//GO.SYSIN DD *\n1 2 'three\n/*\n//\n"
    ),
    "job control with its own delimiter": (
        f"//GO EXEC IBMZCBG\n//PLI.SYSIN DD DATA,\n//  DLM='$$'\n/*\n Notes */\n{CLEAN}$$\n"
    ),
    "job control that fills a library": (
        "//GO EXEC PGM=IEBUPDTE\n//SYSIN DD *\n./ ADD NAME=ASM\n  USING A,12  declare a base\n"
        f"./ ADD NAME=TALLY\n{' /* Ruler */':72}*/------\n{CLEAN}./ ENDUP\n"
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_form_of_a_file_changes_nothing(form):
    assert summary(FORMS[form]) == summary(CLEAN)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1", "cp850"])
def test_a_legacy_encoding_needs_no_setting(encoding):
    data = NUMBERED.replace("^", "¬").replace("TAG", "TÅG").encode(encoding)
    assert summary(sources.decode(data)) == summary(CLEAN)


@pytest.mark.parametrize(
    "text",
    [
        "*PROCESS MARGINS(5,40);\n" + "xxxx A = 1;".ljust(40) + "not code\n",
        "%PROCESS SOURCE;\r\n*PROCESS XREF,\r\n MAR(3,20);\r\nxx A = 1;           not code\r\n",
        "*PROCESS OR('\\') NOT('?');\n A = ?B \\ C;\n",
        "*PROCESS NOLIST\n A = 1;\n",
    ],
)
def test_process_lines_decide_margins_and_signs(text):
    assert read(text).statements == 1
    assert errors(text) == []


def test_settings_override_process_lines():
    text = "*PROCESS MARGINS(2,72) OR('!');\nA = B \\ C;\n"
    assert errors(text)
    assert summary(text, margins=(1, 80), or_signs="\\") == summary(" A = B | C;")


def test_the_reading_tells_what_was_worked_out():
    assert read(EXAMPLES["account.pli"]).source_format == SourceFormat((2, 72), "!", "^")
    assert read("A = ~B;" + " " * 80 + "C = D;").source_format == SourceFormat((1, 93), "|", "~")


def test_a_level_number_in_column_1_is_not_carriage_control():
    assert summary("1 ROW,\n  2 KEY CHAR(8);\n") == summary(" DCL 1 ROW, 2 KEY CHAR(8);")


def test_a_file_of_digits_has_one_sequence_field_at_most():
    assert len(errors("0" * 9000)) == 1


def test_only_line_ends_count_as_lines():
    assert [line for line, _ in errors(" A = 1;\f\u2028\n B = ;\r C = ;\r\n D = ;")] == [2, 3, 4]


def test_a_mistake_past_column_72_is_not_taken_for_a_sequence_field():
    assert errors(" A = 1;".ljust(72) + "B = ;\n")


@pytest.mark.parametrize(
    ("text", "is_pli"),
    [
        (EXAMPLES["timecard.inc"], True),
        (" DCL BROKEN FIXED(;\n", True),
        (" declare limit fixed value(9);\n", True),
        (" TOTAL = 0;\n COUNT = 0;\n", True),
        (" call report(total);\n", True),
        (" EXEC SQL DECLARE T TABLE (A INTEGER);\n", True),
        ("<?php\n$total = 0;\ndeclare(strict_types=1);\nfunction f($a) { return $a; }\n", False),
        ("procedure Swap(var A, B: Integer);\nbegin\n  A := B;\nend;\n", False),
        ("{$IFDEF WIN}\nconst Limit = 9;\n{$ENDIF}\n", False),
        ('%include "io.inc" ; macros\nsection .text ; code\n  mov eax, 1 ; one\n', False),
        ("      INTEGER N\n      COMMON /SIZES/ N\n", False),
        ("total = 0;\nlimit = 9;\n", False),
        ("       01 ROW.\n          05 KEY-FIELD PIC X(8) VALUE 'A;B'.\n", False),
        ("", False),
    ],
)
def test_other_languages_include_files_are_not_taken_for_pli(text, is_pli):
    assert PLI.recognises(text) == is_pli


@pytest.mark.parametrize("card", ["       ++INCLUDE PAYREC", "-INC PAYREC", f"{'-INC PAYREC':72}00000020"])
@pytest.mark.parametrize("before", [" DCL N FIXED;", " DCL 1 ROW,"])
def test_panvalet_and_librarian_cards_are_includes(before, card):
    text = f" P: PROC;\n{before}\n{{}}\n N = 1;\n END P;\n"
    assert summary(text.format(card)) == summary(text.format(" %INCLUDE PAYREC;"))


def test_a_variable_named_inc_after_carriage_control_is_no_card():
    assert summary("1P: PROC;\n-INC = 1;\n END P;\n") == summary(" P: PROC;\n INC = 1;\n END P;\n")
