async def test_a_line_is_marked_until_the_workspace_uses_its_construct_three_times(editor, files):
    files({"common.py": "x = -x\n" * 3})
    await editor.start()
    editor.open("a.py", "x = -x\nx = ~x\n")
    marks = await editor.request("branchline/rareLines", uri=editor.uri("a.py"))
    assert marks == [{"line": 1, "message": "~ in unary_operation occurs once in the workspace"}]
    editor.open("b.py", "x = ~x\n" * 2)
    assert await editor.request("branchline/rareLines", uri=editor.uri("a.py")) == []
    assert await editor.request("branchline/rareLines", uri=editor.uri("closed.py")) == []
