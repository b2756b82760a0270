import asyncio
import json
import threading

from branchline import sources
from tests.lsp.conftest import SECONDS, until


async def test_a_run_says_what_it_added_and_leaves_another_runs_folder_alone(editor, files):
    async def run(count):
        result = await editor.request("branchline/augment", out="set", count=count)
        return result["outcome"], result["programs"], result["added"]

    root = files({"a.py": "x = 1"})
    await editor.start()
    result = await editor.request("branchline/augment", out="set", count=5)
    rows = [json.loads(line) for line in (root / "set/programs.jsonl").read_text().splitlines()]
    assert result["programs"] == result["added"] == len(rows) == 5
    assert result["languages"][0]["after"] > result["languages"][0]["before"]
    assert result["report"] == (root / "set/report.html").read_text(encoding="utf-8")
    assert await run(2) == ("done", 5, 0)
    files({"a.py": "x = -1"})
    assert await run(9) == ("occupied", 0, 0)
    assert len((root / "set/programs.jsonl").read_text().splitlines()) == 5


async def test_the_report_of_a_pli_run_is_returned_though_it_is_larger_than_a_source_may_be(editor, files):
    root = files({"a.pli": " P: PROC OPTIONS(MAIN);\n   PUT LIST(1);\n END P;\n"})
    await editor.start({"unfold": 4})
    result = await editor.request("branchline/augment", out="set", count=1)
    assert (root / "set/report.html").stat().st_size > sources.MAX_FILE_BYTES
    assert result["report"].endswith("</html>\n")


async def test_cancel_ends_a_run_on_a_hanging_llm_and_frees_the_folder(editor, files, mock_llm):
    released = threading.Event()
    mock_llm.reply = lambda messages: released.wait(SECONDS) and 500
    files({"a.py": "x = 1"})
    await editor.start({"llmUrl": mock_llm.url, "llmModel": "hanging"})
    for _ in range(2):
        mock_llm.requests.clear()
        running = asyncio.ensure_future(editor.request("branchline/augment", out="set", count=1))
        await until(lambda: mock_llm.requests)
        await editor.cancel_progress("Writing programs")
        assert (await running)["outcome"] == "cancelled"
    released.set()
