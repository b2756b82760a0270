import pytest
from lsprotocol import types


async def colours(editor, name, codec):
    legend = editor.initialized.capabilities.semantic_tokens_provider.legend.token_types
    params = types.SemanticTokensParams(editor.identifier(name))
    tokens = await editor.client.text_document_semantic_tokens_full_async(params)
    if tokens is None:
        return None
    lines, unit = editor.text(name).split("\n"), len("a".encode(codec))
    found, line, start = [], 0, 0
    for down, along, length, kind, _ in zip(*[iter(tokens.data)] * 5):
        line, start = line + down, along + (0 if down else start)
        found.append((lines[line].encode(codec)[start * unit :][: length * unit].decode(codec), legend[kind]))
    return found


@pytest.mark.parametrize(("encoding", "codec"), [("utf-16", "utf-16-le"), ("utf-8", "utf-8")])
async def test_a_word_is_coloured_by_its_use_in_the_clients_units(editor, encoding, codec):
    await editor.start(encoding=encoding)
    editor.open("a.pli", " /* å\n b */ IF IF = '😀' THEN THEN = ABS(2);\n")
    found = [
        (text.strip(), kind) for text, kind in await colours(editor, "a.pli", codec) if kind != "operator"
    ]
    assert found == [
        ("/* å", "comment"),
        ("b */", "comment"),
        ("IF", "keyword"),
        ("IF", "variable"),
        ("'😀'", "string"),
        ("THEN", "keyword"),
        ("THEN", "variable"),
        ("ABS", "function"),
        ("2", "number"),
    ]
    editor.open("a.py", "x = 1\n")
    assert await colours(editor, "a.py", codec) is None


async def test_the_index_says_which_files_with_a_shared_suffix_are_pli(editor, files):
    files({"rates.inc": " DCL RATE FIXED DEC(5,2);\n", "page.inc": "<?php echo 1; ?>\n"})
    await editor.start()
    assert await editor.request("branchline/language", uri=editor.uri("rates.inc")) == "pli"
    assert await editor.request("branchline/language", uri=editor.uri("page.inc")) is None
