async def test_a_line_is_marked_until_the_workspace_uses_its_construct_three_times(editor, files):
    files({"common.py": "x = -x\n" * 3})
    await editor.start()
    editor.open("a.py", "x = -x\nx = ~x\n")
    marks = await editor.request("branchline/rareLines", uri=editor.uri("a.py"))
    assert [mark["line"] for mark in marks] == [1]
    assert "~" in marks[0]["message"] and marks[0]["message"].endswith(": once in the workspace")
    editor.open("b.py", "x = ~x\n" * 2)
    assert await editor.request("branchline/rareLines", uri=editor.uri("a.py")) == []
    assert await editor.request("branchline/rareLines", uri=editor.uri("closed.py")) == []
