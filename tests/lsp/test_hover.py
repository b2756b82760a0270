from lsprotocol import types

from branchline.lsp.markup import MARKDOWN
from branchline.lsp.token_hover import describe, statement_at
from tests.lsp.conftest import buffer_of, plain

HOVER = types.TextDocumentClientCapabilities(
    hover=types.HoverClientCapabilities(content_format=[types.MarkupKind.Markdown])
)


def tokens(text, language="python"):
    buffer, at = buffer_of(text, language)
    uses = [use for use in buffer.document.uses(at.line) if use.span.holds(at.line, at.character)]
    statement = statement_at(buffer, uses, at.line, at.character)
    return statement and describe(statement, MARKDOWN).splitlines()[1]


def test_a_name_is_marked_and_shown_beside_its_pool_name():
    assert (
        tokens("def f(row):\n    total = len($0row)")
        == "Assign( Name `var_0=total` value= Call( Name `len` Name ▸ **`arg_0=row`** ) )"
    )


def test_an_operator_marks_the_syntax_subtoken_that_holds_it():
    assert (
        tokens("print('é😀', a $0+ 1)")
        == "Expr Call( Name `print` Str `'é😀'` ▸ **BinOp Add Name** `a` Num `1` )"
    )


def test_a_compound_statement_shows_only_its_own_part():
    assert tokens("$0if a:\n    b\n    c\nelse:\n    d") == "▸ **If( Name** `a` … orelse= … )"
    assert tokens("while a:\n    $0break") == "▸ **Break**"
    assert "▸ **`func_0=go`**" in tokens("@cache\ndef $0go(): return 1")


def test_a_long_statement_is_cut_down_to_the_cursor():
    text = tokens("x = [" + "1, " * 500 + "$0777, " + "1, " * 500 + "]")
    assert len(text) < 700 and "▸ **`777`**" in text and text[0] == text[-1] == "…"


def test_markup_in_a_string_stays_text():
    assert "**`` '`[x](command:y)' ``**" in tokens("$0'`[x](command:y)'.strip()")


def test_there_are_no_tokens_on_comments_docstrings_or_broken_code():
    texts = ["a = 1  # $0note", "def f():\n    '$0doc'\n    return 1", "$0a = ("]
    assert [tokens(text) for text in texts] == [None] * 3


def test_a_syntax_error_elsewhere_or_a_long_class_leaves_the_tokens_as_they_are():
    method = "class A:\n    def f(self, row):\n        total = len($0row)\n"
    others = "    def g(self): return 1\n"
    assert "row`**" in tokens(method)
    for rest in (others + "x = (\n", others + "    x = = 1\n", others * 500):
        assert "`var_0=total` value= Call( Name `len` Name ▸ **`arg_" in tokens(method + rest)


def test_pli_keywords_are_syntax_and_names_are_pooled_whatever_their_case():
    text = " main: proc;\n dcl total fixed;\n $0Total = abs(total) + 1; /* note */\n end;"
    assert tokens(text, "pli") == "▸ **`var_0=Total`** = `abs` ( `var_0=total` ) + `1` ;"


async def test_the_tokens_are_labelled_offer_to_hide_and_obey_the_setting(editor):
    experimental = {"commands": ["branchline.hideTokenHover"]}
    await editor.start(capabilities=types.ClientCapabilities(text_document=HOVER, experimental=experimental))
    position = editor.open("a.py", "$0total = 1\n")
    heading = "ASTer's syntax tokens and `content tokens` · [Hide](command:branchline.hideTokenHover)"
    assert (await editor.hover("a.py", position)).startswith(heading)
    editor.configure(tokenHover=False)
    assert await editor.hover("a.py", position) is None


async def test_a_keyword_says_how_often_its_construct_occurs_and_a_passing_mouse_finds_nothing_else(
    editor, files
):
    files({"other.py": "while a:\n    pass\nwhile b:\n    pass\n"})
    await editor.start()
    editor.open("a.py", "while name: f('while')\n")

    async def passing(column):
        where = {"textDocument": {"uri": editor.uri("a.py")}, "position": {"line": 0, "character": column}}
        return plain(await editor.request("branchline/passingHover", **where))

    first, *_ = (await passing(2))["contents"]["value"].splitlines()
    assert "while" in first and first.strip().endswith("**: 3 times in the workspace")
    assert [await passing(column) for column in (5, 7, 10, 12, 13, 16)] == [None] * 6


async def test_a_cursor_at_the_end_of_a_word_gets_the_hover_of_that_word(editor):
    await editor.start()
    editor.open("a.py", "while  name: pass\n")
    inside, at_the_end, apart = [await editor.hover("a.py", types.Position(0, at)) for at in (4, 5, 6)]
    assert "while" in inside and at_the_end == inside and apart is None


async def test_a_client_without_markdown_gets_plain_text(editor):
    await editor.start(capabilities=types.ClientCapabilities())
    position = editor.open("a.pli", " T: PROC;\n   D$0CL A_B FIXED;\n END T;\n")
    hover = await editor.client.text_document_hover_async(
        types.HoverParams(editor.identifier("a.pli"), position)
    )
    assert hover.contents.kind == types.MarkupKind.PlainText
    assert ": once in the workspace" in hover.contents.value and "⟨var_0=A_B⟩" in hover.contents.value
    assert not set("*`\\") & set(hover.contents.value)
