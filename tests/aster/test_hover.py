import json

from lsprotocol import types

from branchline.lsp.buffers import Buffer
from branchline.lsp.token_hover import describe, statement_at
from branchline.settings import SourceFormat
from tests.lsp.conftest import client, editor  # noqa: F401


def hover(text, language="python"):
    before = text.partition("$0")[0].split("\n")
    buffer = Buffer(types.TextDocumentItem("untitled:a", language, 1, text.replace("$0", "")), "utf-32")
    buffer.assign(language, SourceFormat(), counted=False)
    statement = statement_at(buffer, len(before) - 1, len(before[-1]))
    return statement and describe(statement).removeprefix("ASTer: ")


def test_a_name_is_marked_and_shown_beside_its_pool_name():
    assert (
        hover("def f(row):\n    total = len($0row)")
        == "Assign( Name `var_0=total` value= Call( Name `len` Name ▸ **`arg_0=row`** ) )"
    )


def test_an_operator_marks_the_syntax_subtoken_that_holds_it():
    assert (
        hover("print('é😀', a $0+ 1)")
        == "Expr Call( Name `print` Str `'é😀'` ▸ **BinOp Add Name** `a` Num `1` )"
    )


def test_a_compound_statement_shows_only_its_own_part():
    assert hover("$0if a:\n    b\n    c\nelse:\n    d") == "▸ **If( Name** `a` … orelse= … )"
    assert hover("while a:\n    $0break") == "▸ **Break**"
    assert "▸ **`func_0=go`**" in hover("@cache\ndef $0go(): return 1")


def test_a_long_statement_is_cut_down_to_the_cursor():
    text = hover("x = [" + "1, " * 500 + "$0777, " + "1, " * 500 + "]")
    assert len(text) < 700 and "▸ **`777`**" in text and text[0] == text[-1] == "…"


def test_markup_in_a_string_stays_text():
    assert "**`` '`[x](command:y)' ``**" in hover("$0'`[x](command:y)'.strip()")


def test_there_is_none_on_comments_docstrings_blanks_or_broken_code():
    texts = ["a = 1  # $0note", "def f():\n    '$0doc'\n    return 1", "a =$0 1", "$0a = (", "a = 1\n$0"]
    assert [hover(text) for text in texts] == [None] * 5


def test_pli_keywords_are_syntax_and_names_are_pooled_whatever_their_case():
    text = " main: proc;\n dcl total fixed;\n $0Total = abs(total) + 1; /* note */\n end;"
    assert hover(text, "pli") == "▸ **`var_0=Total`** = `abs` ( `var_0=total` ) + `1` ;"


async def test_the_hover_offers_to_hide_itself_and_obeys_the_setting(editor):  # noqa: F811
    await editor.start(
        capabilities=types.ClientCapabilities(experimental={"commands": ["branchline.hideTokenHover"]})
    )
    position = editor.open("a.py", "$0total = 1\n")
    assert "[Hide](command:branchline.hideTokenHover)" in await editor.hover("a.py", position)
    editor.configure(tokenHover=False)
    assert "ASTer" not in (await editor.hover("a.py", position) or "")


def test_the_command_prints_a_line_a_statement(files, branchline):
    files({"a.py": "total = 1\r\nif total:\r\n    pass\r\n"})
    assert branchline("tokens", "a.py").stdout.splitlines()[1:] == [
        "    1  Assign( Name ⟨var_0=total⟩ value= Num ⟨1⟩ )",
        "    2  If( Name ⟨var_0=total⟩ … )",
        "    3  Pass",
    ]


def test_many_files_are_printed_in_order_around_a_broken_one(files, branchline):
    sources = {f"f{number}.py": f"x = {number}" for number in range(150)} | {"f70.py": "x = ("}
    files(sources)
    done = branchline("tokens", *sources, "--format", "json", status=2)
    numbers = [int(json.loads(line)["content"][1]) for line in done.stdout.splitlines()]
    assert numbers == [*range(70), *range(71, 150)] and "f70.py: line 1" in done.stderr


def test_the_command_gives_json_for_both_languages_and_names_a_broken_file(files, branchline):
    files({"a.py": "def go(): 'é'".encode("utf-16"), "bad.py": "x = (", "b.pli": " p: proc; x = 1; end;"})
    done = branchline("tokens", "bad.py", "a.py", "b.pli", "--format", "json", status=2)
    python, pli = map(json.loads, done.stdout.splitlines())
    assert "bad.py: line 1" in done.stderr
    assert (python["names"], python["decoded"]) == ({"func_0": "go"}, "def func_0():\n    pass")
    assert (pli["syntax"], pli["content"]) == (["", ": PROC ;", "=", "; END ;"], ["func_0", "var_0", "1"])
