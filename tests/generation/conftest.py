import json

import pytest

JSON_GRAMMAR = r"""
?start: value
?value: object | array | ESCAPED_STRING | SIGNED_NUMBER -> number | "true" | "null"
array: "[" [value ("," value)*] "]"
object: "{" [pair ("," pair)*] "}"
pair: ESCAPED_STRING ":" value
%import common (ESCAPED_STRING, SIGNED_NUMBER, WS)
%ignore WS
"""


@pytest.fixture
def augment(files, branchline, tmp_path):
    """Run `branchline augment`, by default on one small JSON file, and read the rows back."""
    files({"json.lark": JSON_GRAMMAR, "in/a.json": "[1]"})

    def run(*arguments, source=("in", "--grammar", "json.lark"), out="out", **how):
        done = branchline("augment", *source, "--out", out, "--jobs", 1, *arguments, **how)
        file = tmp_path / out / "programs.jsonl"
        done.data = file.read_bytes() if file.exists() else b""
        done.rows = [json.loads(line) for line in done.data.splitlines()] if done.returncode < 2 else []
        return done

    return run
