from random import Random

import pytest
from lsprotocol import types

from branchline.errors import BranchlineError
from branchline.lsp.comments import edits
from tests.conftest import EXAMPLES
from tests.lsp.conftest import buffer_of


def numbered(*lines):
    return "".join(f"{line:72}{number:08}\r\n" for number, line in enumerate(lines, 1))


def toggle(buffer, first, last=None):
    selection = types.Range(types.Position(first, 0), types.Position(first if last is None else last, 1))
    for edit in reversed(edits(buffer, [selection])):
        buffer.apply(types.TextDocumentContentChangePartial(edit.range, edit.new_text))
    return buffer.text


@pytest.mark.parametrize("form", [numbered, lambda *lines: "\n".join(lines)])
def test_a_line_is_commented_out_inside_its_margins_and_back(form):
    lines = [" P: PROC;", "0  A = 1; /* note */", "   B = 2;", " END;"]
    buffer, _ = buffer_of(form(*lines), "pli")
    assert toggle(buffer, 1) == form(lines[0], "0  /* A = 1; \\* note *\\ */", *lines[2:])
    assert toggle(buffer, 1) == form(*lines)


def test_a_full_line_gets_the_delimiters_on_lines_of_their_own():
    text = numbered(" P: PROC;", "   A = " + "1" * 64 + ";", "   B = 2;", " END;")
    buffer, _ = buffer_of(text, "pli")
    first, full, *rest = buffer.lines
    assert toggle(buffer, 1) == "".join([first, " /*\r\n", full, " */\r\n", *rest])
    assert toggle(buffer, 2) == text


def test_text_that_could_not_be_restored_is_refused():
    with pytest.raises(BranchlineError, match="unchanged"):
        toggle(buffer_of(" A = '*\\';", "pli")[0], 0)


def test_commenting_out_any_lines_of_a_card_deck_hides_just_those_and_can_be_undone():
    text, rng = (EXAMPLES / "pli/account.pli").read_text(), Random(0)
    buffer, _ = buffer_of(text, "pli")

    def words():
        return [
            (buffer.lines[word.span.line][72:], word.text)
            for word in buffer.document.words()
            if word.kind != "comment"
        ]

    before, lines = words(), buffer.lines.copy()
    code = sorted({word.span.line for word in buffer.document.words() if word.text == ";"})[2:]
    for first in code:
        last = rng.choice([line for line in code if first <= line < first + 4])
        toggle(buffer, first, last)
        hidden = {line[72:] for line in lines[first : last + 1]}
        assert [tag for tag, _ in words()] == [tag for tag, _ in before if tag not in hidden]
        assert toggle(buffer, first, last + len(buffer.lines) - len(lines)) == text
