import json
import re
from html import unescape

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

ORDERS = "def total(orders):\n    amount = 0\n    $0\n    return amount\n"
LEDGER = " LEDGER: PROC;\n   DCL TOTAL FIXED BIN(31);\n   TOTAL = 1;\n   $0\n   PUT LIST(TOTAL);\n END;\n"


async def diagram(editor, rule, language="python", **more):
    """The number of each node of a rule's diagram, by its tooltip."""
    view = await editor.request("branchline/view", language=language, rule=rule, **more)
    nodes = re.findall(r'data-node="(\d+)"[^>]*><title>(.*?)</title>', view["html"])
    return {title: int(node) for node, title in nodes}


async def test_the_view_follows_edits_and_counts_one_file_on_request(editor, files):
    files({"a.py": "x = -1\n"})
    await editor.start()
    at = editor.open("b.py", "y = -2\n$0")
    assert {"-: 2 visits", "~: never visited"} <= set(await diagram(editor, "unary_operation"))
    editor.edit("b.py", types.Range(at, at), "y = ~y\n")
    assert {"-: 2 visits", "~: 1 visit"} <= set(await diagram(editor, "unary_operation"))
    assert "-: 1 visit" in await diagram(editor, "unary_operation", only=editor.uri("b.py"))

    report = await editor.request("branchline/report")
    assert "<title>-: 2 visits</title>" in report
    assert "<title>-: 1 visit</title>" in await editor.request("branchline/report", only=editor.uri("b.py"))


async def test_the_nearest_context_takes_over_when_d_changes(editor, files):
    files({"a.py": "def f(x):\n    for y in x:\n        pass\n"})
    await editor.start()
    for depth, asked, shown in [(2, ["for"], ["def", "for"]), (1, ["def", "for"], ["for"]), (0, ["for"], [])]:
        editor.configure(depth=depth)
        view = await editor.request("branchline/view", language="python", rule="block", context=asked)
        assert view["context"] == shown


async def test_a_path_is_drawn_if_it_is_one_and_replaced_if_not(editor, files):
    files({"a.py": "x = [1, 2]\n"})
    await editor.start()

    async def route(path):
        view = await editor.request("branchline/view", language="python", rule="list_display", path=path)
        drawn = [int(node) for node in re.findall(r'routed" data-node="(\d+)"', view["html"])]
        assert drawn == json.loads(re.search(r'data-example="(.*?)"', view["html"])[1])
        return drawn

    proposed = await route(None)
    assert await route([0, 3, 4, 8]) == [0, 3, 4, 8] != proposed
    for wrong in ([0, 3, 8], [0, 3, 4], [999], [-1]):
        assert await route(wrong) == proposed


async def test_locations_come_from_open_and_closed_files_in_the_clients_units(editor, files):
    files({"a.py": "x = '😀' + ~1\n", "b.py": "z = ~0\n", "c.py": "w = -1\n"})
    await editor.start()
    editor.open("b.py", "\nz = ~2\n")
    node = (await diagram(editor, "unary_operation"))["~: 2 visits"]
    asked = {"language": "python", "rule": "unary_operation", "node": node}
    found = (await editor.request("branchline/locations", **asked))["locations"]
    assert [(place["uri"], place["range"]["start"]["line"], place["text"]) for place in found] == [
        (editor.uri("b.py"), 1, "z = ~2"),
        (editor.uri("a.py"), 0, "x = '😀' + ~1"),
    ]
    assert found[1]["range"]["start"]["character"] == len("x = '..' + ")
    assert len((await editor.request("branchline/locations", **asked, limit=1))["locations"]) == 1
    assert (
        len((await editor.request("branchline/locations", **asked, only=editor.uri("b.py")))["locations"])
        == 1
    )


async def test_a_location_is_one_position_of_a_sequence_and_shows_no_sequence_number(editor, files):
    lines = [" P: PROC;", "   CALL ONE;", "   CALL TWO;", " END;"]
    files({"p.pli": "".join(f"{line:72}{number:08}\n" for number, line in enumerate(lines, 1))})
    await editor.start()
    where = {"language": "pli", "rule": "block", "context": ["procedure"]}
    node = (await diagram(editor, **where))["call_stmt: 1 visit; item 2 of 2"]
    found = await editor.request("branchline/locations", **where, node=node)
    assert "CALL" in found["title"].upper() and found["title"].endswith("as the 2nd of 2")
    assert [place["text"] for place in found["locations"]] == ["CALL TWO;"]


@pytest.mark.parametrize(
    ("name", "text", "language", "rule", "label"),
    [("a.py", ORDERS, "python", "unary_operation", "not"), ("a.pli", LEDGER, "pli", "math_builtin", "SQRT")],
    ids=["python", "pli"],
)
async def test_an_example_repeats_by_its_seed_and_covers_its_node(editor, name, text, language, rule, label):
    await editor.start()
    at = editor.open(f"untitled:{name}", text)
    node = (await diagram(editor, rule, language))[f"{label}: never visited"]
    asked = {"language": language, "rule": rule, "node": node}
    alone = await editor.request("branchline/example", **asked)
    assert not alone.get("edit")
    assert label in alone["preview"].split("\n")[alone["focus"]]
    assert label in alone["keywords"]

    asked |= {"uri": f"untitled:{name}", "line": at.line}
    example = await editor.request("branchline/example", **asked)
    assert example == await editor.request("branchline/example", **asked)
    assert example["program"] != (await editor.request("branchline/example", **asked, seed=1))["program"]
    assert example["edit"]["newText"].split() == example["preview"].split()
    start = types.Position(**example["edit"]["range"]["start"])
    editor.edit(f"untitled:{name}", types.Range(start, start), example["edit"]["newText"])
    assert f"{label}: never visited" not in await diagram(editor, rule, language)


async def test_the_first_locations_come_from_the_shortest_file_and_errors_have_theirs(editor, files):
    files({"a.py": "x = ~1\ny = ~2\nz = = 3\n", "b.py": "z = ~0\n"})
    await editor.start()
    node = (await diagram(editor, "unary_operation"))["~: 3 visits"]
    asked = {"language": "python", "rule": "unary_operation", "node": node}
    first, whole = [
        await editor.request("branchline/locations", **asked, first=each) for each in (True, False)
    ]
    assert [each["text"] for each in whole["locations"]] == ["z = ~0", "x = ~1", "y = ~2"]
    assert first["locations"] == whole["locations"][:1] and first["total"] == 3
    [error] = (await editor.request("branchline/errors", language="python"))["locations"]
    assert (error["uri"], error["range"]["start"]["line"]) == (editor.uri("a.py"), 2)


async def test_the_first_gap_of_the_overview_has_an_example_that_fills_it(editor):
    async def first_gap():
        html = (await editor.request("branchline/view", language="pli"))["html"]
        return json.loads(unescape(re.search(r'data-gap="(.*?)"', html)[1]))

    await editor.start()
    editor.open("untitled:a", LEDGER)
    gap = await first_gap()
    example = await editor.request("branchline/example", language="pli", **gap)
    editor.open("untitled:b", example["program"])
    assert await first_gap() != gap


async def test_a_wrong_request_gets_a_reason(editor):
    await editor.start()
    for method, params, reason in [
        ("view", {"language": "cobol"}, "no language"),
        ("locations", {"language": "python", "rule": "call", "node": 999}, "not in the diagram"),
        ("example", {"language": "python", "rule": "none"}, "not in the diagram"),
        ("report", {}, "no PL/I or Python"),
    ]:
        with pytest.raises(JsonRpcException, match=reason):
            await editor.request(f"branchline/{method}", **params)
