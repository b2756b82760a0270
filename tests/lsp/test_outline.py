from lsprotocol import types

PROGRAM = """\
 OUTER: PROC;
   DO I = 1 TO 3;
     CALL INNER;
   END;
   INNER: PROC;
     X = 1;
   END INNER;
 END OUTER;
"""


async def sections(editor, name):
    document, client = editor.identifier(name), editor.client
    return (
        await client.text_document_document_symbol_async(types.DocumentSymbolParams(document)),
        await client.text_document_folding_range_async(types.FoldingRangeParams(document)),
    )


async def test_procedures_nest_in_the_outline_and_groups_fold_up_to_their_end(editor):
    await editor.start()
    editor.open("a.pli", PROGRAM)
    (outer,), folds = await sections(editor, "a.pli")
    assert (outer.name, [inner.name for inner in outer.children]) == ("OUTER", ["INNER"])
    assert [(fold.start_line, fold.end_line) for fold in folds] == [(0, 6), (1, 2), (4, 5)]

    editor.open("a.py", "def f():\n    pass\n")
    assert await sections(editor, "a.py") == (None, None)


async def test_a_client_without_nested_symbols_gets_a_flat_list(editor):
    await editor.start(capabilities=types.ClientCapabilities())
    editor.open("a.pli", PROGRAM)
    symbols, _ = await sections(editor, "a.pli")
    found = [(each.name, each.container_name, each.location.range.start.line) for each in symbols]
    assert found == [("OUTER", None, 0), ("INNER", "OUTER", 4)]
