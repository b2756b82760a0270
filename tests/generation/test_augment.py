import json
import re
import shutil
import sys
from random import Random

import pytest
from filelock import FileLock

from branchline import languages
from branchline.generation.duplicates import DuplicateFilter, fingerprint
from branchline.languages.custom.samples import sample
from branchline.settings import SourceFormat
from tests.conftest import EXAMPLES

BOTH = (EXAMPLES / "pli", EXAMPLES / "python")


def test_a_users_grammar_is_covered_whole_by_inputs_that_parse(augment, branchline):
    done = augment("--until", 100, "-n", 3)
    assert (
        len({json.dumps(json.loads(re.sub(r"[-+.\d][-+.\deE]*", "0", row["text"]))) for row in done.rows}) > 3
    )
    measure = ("--grammar", "json.lark", "-n", 3, "--fail-under", 100)
    assert "100.0%" in branchline("coverage", "in", "out/programs.jsonl", *measure).stdout


@pytest.mark.parametrize(
    "pattern", [r"[A-Z]\w*", r"(['\"]).*?\1", r"0x[\da-f]{2,4}", r"(?!0)\d+", r"[^\x00-\x7f]"]
)
def test_terminals_are_spelled_from_their_patterns(pattern):
    assert all(re.fullmatch(pattern, sample(pattern, Random(seed))) for seed in range(20))


def test_the_same_seed_gives_the_same_bytes_on_any_number_of_processes(augment):
    alone = augment("--count", 40, source=BOTH, env={"PYTHONHASHSEED": "1"})
    assert augment("--count", 40, "--jobs", 2, source=BOTH, out="two").data == alone.data
    assert [row["language"] for row in alone.rows].count("pli") == 20
    assert all(row["paths"] and row["snippet"].strip() and row["new_nodes"] for row in alone.rows)
    assert (
        augment("--count", 2, "--seed", 1, source=BOTH, out="other").rows[0]["text"] != alone.rows[0]["text"]
    )


def test_a_killed_run_resumes_to_the_same_bytes_and_a_higher_count_extends_it(augment, tmp_path):
    whole = augment("--count", 90, out="whole")
    part = augment("--count", 50)
    (tmp_path / "out/programs.jsonl").write_bytes(part.data[:-40])
    assert augment("--count", 90).data == whole.data
    assert (tmp_path / "out/manifest.json").read_bytes() == (tmp_path / "whole/manifest.json").read_bytes()
    assert augment("--count", 10).data == whole.data


def test_another_runs_folder_is_never_overwritten(augment, files, tmp_path):
    first = augment("--count", 3)
    refused = augment("--count", 3, "--seed", 1, status=2)
    assert "another seed" in refused.stderr
    assert refused.data == first.data
    files({"mine/programs.jsonl": "mine"})
    assert augment(out="mine", status=2).data == b"mine"
    with FileLock(tmp_path / "out/.lock"):
        assert "another run is writing" in augment("--count", 9, status=2).stderr


def test_the_output_is_never_read_as_input(augment):
    first = augment("--count", 4, "--files", out="in/new")
    assert augment("--count", 4, out="in/new").data == first.data
    assert "never read as input" in augment(out=".", status=2).stderr


def test_hugging_face_datasets_loads_both_formats_with_one_schema(augment, tmp_path):
    Dataset = pytest.importorskip("datasets").Dataset

    rows = augment("--count", 5, "--parquet", "--files").rows
    loaded = [
        read(str(tmp_path / "out" / name), cache_dir=str(tmp_path / "cache"))
        for read, name in [(Dataset.from_json, "programs.jsonl"), (Dataset.from_parquet, "programs.parquet")]
    ]
    assert loaded[0].to_list() == loaded[1].to_list() == rows
    assert (tmp_path / f"out/programs/{rows[0]['id']}.txt").read_text() == rows[0]["text"]


def test_nothing_of_the_workspace_reaches_the_output_or_a_prompt(augment, files, tmp_path):
    files(
        {
            "zqx_dir/zqx_file.py": "# zqx comment\ndef zqx_name():\n    return 'zqx text'\nzqx zqx",
            "zqx_dir/ZQX.pli": " ZQX: PROC; /* ZQX */ PUT LIST('ZQX'); ZQX ZQX; END;",
        }
    )
    source = (tmp_path / "zqx_dir", "--against", tmp_path / "zqx_dir", "--target", 3)
    augment("--count", 4, "--check-with", f"{checker('')} {tmp_path}", source=source)
    written = "".join(file.read_text() for file in (tmp_path / "out").iterdir())
    prompts = augment("--count", 4, "--dry-run", source=source, out="dry").stdout
    assert "# Format" in prompts
    assert not re.search(f"(?i)zqx|{tmp_path.name}", written + prompts)
    assert not (tmp_path / "dry").exists()


def test_excluded_rules_are_never_written_and_a_target_sets_the_visits(augment, branchline):
    rows = augment("--exclude-rule", "object", "--target", 4).rows
    assert not any("{" in row["text"] for row in rows)
    done = branchline("coverage", "in", "out/programs.jsonl", "--grammar", "json.lark", "--format", "json")
    assert min(node["count"] for node in done.json()["languages"]["json"]["rules"]["array"]) >= 4


def checker(code):
    return f'"{sys.executable}" -Sc "import sys; text = open(sys.argv[1]).read(); {code}" {{}}'


def test_the_users_compiler_rejects_and_a_run_that_stops_gaining_says_why(augment, tmp_path):
    command = checker("sys.exit('no null in ' + sys.argv[1] if 'null' in text else 4)")
    done = augment("--check-with", command, "--check-codes", "0,4", status=1)
    assert done.rows
    assert not any("null" in row["text"] for row in done.rows)
    assert "no program was accepted for the last 1 node" in done.stderr
    assert re.search(r"null.*: .*exit status 1: no null in program.txt", done.stderr)
    rejected = [json.loads(line) for line in (tmp_path / "out/rejected.jsonl").read_text().splitlines()]
    assert {row["message"] for row in rejected} == {"exit status 1: no null in program.txt"}


def test_a_compiler_that_hangs_is_ended(augment, tmp_path):
    hangs_once = checker("import os, time; os.path.exists('ran') or (os.mkdir('ran'), time.sleep(600))")
    augment("--count", 1, "--check-with", hangs_once, "--check-timeout", 3)
    assert "no result in 3 s" in (tmp_path / "out/rejected.jsonl").read_text()


def test_a_missing_compiler_is_named_and_its_folder_takes_the_mended_command(augment):
    assert "cannot run" in augment("--check-with", "no-such-compiler {}", status=2).stderr
    assert "accepts no program" in augment("--count", 1, "--check-with", checker("1 / 0"), status=1).stderr
    assert augment("--count", 1, "--check-with", checker("")).rows


def test_a_construct_that_is_always_refused_is_given_up_and_a_resumed_run_knows_it(augment, tmp_path):
    command = ("--check-with", checker("sys.exit('no objects' if '{' in text else 0)"))
    whole = augment("--count", 30, *command, out="whole")
    assert re.search(r"Given up.*\n +object: exit status 1: no objects\n", whole.stderr)
    rejected = (tmp_path / "whole/rejected.jsonl").read_text().splitlines()
    assert json.loads(rejected[-1])["slot"] < whole.rows[-8]["slot"]
    augment("--count", 25, *command)
    assert augment("--count", 30, *command).data == whole.data


def test_run_with_stores_the_outputs_and_refuses_those_that_vary(augment, tmp_path):
    varies = "import os; print(text.strip(), os.urandom(8).hex() if 'true' in text else '')"
    rows = augment("--count", 6, "--run-with", checker(varies)).rows
    assert [row["cases"] for row in rows] == [
        [{"stdin": "", "stdout": f"{r['text'].strip()} \n"}] for r in rows
    ]
    assert "different results" in (tmp_path / "out/rejected.jsonl").read_text()


def test_past_the_gaps_a_set_moves_toward_the_proportions_of_production(augment, files):
    files({"prod/a.json": json.dumps([[1, None, None, None], {"a": None, "b": [None, 2]}, [None] * 9, True])})
    done = augment("--count", 40, "--against", "prod")
    text = "".join(row["text"] for row in done.rows)
    assert text.count("null") > 3 * text.count("true") > 0


def test_a_set_of_an_earlier_release_is_kept_whole_and_extended(augment, tmp_path):
    old = augment("--count", 9).data
    manifest = json.loads((tmp_path / "out/manifest.json").read_text())
    new_keys = ("temperature", "language_dialect", "run_with")
    run = {key: value for key, value in manifest["run"].items() if key not in new_keys}
    released = {"format": 1, "run": run | {"input": {"json": "another digest"}, "lines": [10, 60]}}
    (tmp_path / "out/manifest.json").write_text(json.dumps(released))
    assert "another seed" in augment("--count", 12, "--seed", 1, status=2).stderr
    shutil.copytree(tmp_path / "out", tmp_path / "at_once")
    augment("--count", 12)
    done = augment("--count", 30)
    assert done.data.startswith(old)
    assert len({row["id"] for row in done.rows}) == 30
    assert done.data == augment("--count", 30, out="at_once").data


def test_a_row_never_repeats_the_input_or_another_row(augment, files):
    files({"g.lark": 'start: "a" | "b" | "c"', "one.txt": "a"})
    done = augment("--count", 9, source=("one.txt", "--grammar", "g.lark"), status=1)
    assert sorted(row["text"] for row in done.rows) == ["b", "c"]
    assert "mostly as duplicates" in done.stderr


def test_renamed_and_slightly_changed_programs_are_near_duplicates():
    def marks(text):
        return fingerprint(text, languages.load("python").read(text, SourceFormat()).summary)

    first, second = [
        path.read_text() for path in sorted(BOTH[1].rglob("*.py"), key=lambda p: -p.stat().st_size)[:2]
    ]
    seen = DuplicateFilter()
    seen.add(marks(first))
    seen.add(marks("total = price * 3"))
    assert seen.holds(marks("mass=volume*7  # kg"))
    assert seen.holds(marks(first + "print(1)\n"))
    assert not seen.holds(marks(second))
