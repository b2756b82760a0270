import contextlib
import io
import json
import sys
from random import Random
from unittest import mock

import pytest

PYTHON = f'"{sys.executable}" -S'
PARTS = [
    "total = a * 3\ntotal += b\nprint(total)",
    "for step in range(a):\n    if step % 2:\n        print(step, b)",
    "def scale(value, by=2):\n    return value * by\nprint(scale(a), scale(b, by=a))",
    "names = {'a': a, 'b': b}\nprint(sorted(names.values()))",
    "limit = b * 2\nif a and a * 2 <= limit:\n    print('within')\nelse:\n    print('over')",
    "rows = [a, b, 4]\nrows.sort(key=lambda row: -row)\nprint(rows)",
    "left = a\nwhile left > 0:\n    left -= 2\nprint(f'{left} left')",
]


def printed(text, stdin):
    with mock.patch("sys.stdin", io.StringIO(stdin)), contextlib.redirect_stdout(io.StringIO()) as output:
        exec(text, {})
    return output.getvalue()


@pytest.fixture
def write_set(tmp_path):
    """A set in the test's folder, by default of Python programs made of three parts each."""

    def write(count=24, texts=None, language="python", with_cases=True):
        parts = (Random(seed).sample(PARTS, 3) for seed in range(count))
        texts = texts or ["\n".join(["a = int(input())\nb = int(input())", *each, ""]) for each in parts]
        rows = [{"id": f"p{at}", "language": language, "text": text} for at, text in enumerate(texts)]
        for row in rows if with_cases else ():
            row["cases"] = [{"stdin": s, "stdout": printed(row["text"], s)} for s in ("3\n7\n", "5\n5\n")]
        (tmp_path / "set").mkdir(exist_ok=True)
        (tmp_path / "set/programs.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return rows

    return write
