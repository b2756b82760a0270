import json


def test_the_command_prints_a_line_a_statement(files, branchline):
    files({"a.py": "total = 1\r\nif total:\r\n    pass\r\n"})
    assert branchline("tokens", "a.py").stdout.splitlines()[1:] == [
        "    1  Assign( Name ⟨var_0=total⟩ value= Num ⟨1⟩ )",
        "    2  If( Name ⟨var_0=total⟩ … )",
        "    3  Pass",
    ]


def test_many_files_are_printed_in_order_around_a_broken_one(files, branchline):
    sources = {f"f{number}.py": f"x = {number}" for number in range(150)} | {"f70.py": "x = ("}
    files(sources)
    done = branchline("tokens", *sources, "--format", "json", status=2)
    numbers = [int(json.loads(line)["content"][1]) for line in done.stdout.splitlines()]
    assert numbers == [*range(70), *range(71, 150)] and "f70.py: line 1" in done.stderr


def test_the_command_gives_json_for_both_languages_and_names_a_broken_file(files, branchline):
    files({"a.py": "def go(): 'é'".encode("utf-16"), "bad.py": "x = (", "b.pli": " p: proc; x = 1; end;"})
    done = branchline("tokens", "bad.py", "a.py", "b.pli", "--format", "json", status=2)
    python, pli = map(json.loads, done.stdout.splitlines())
    assert "bad.py: line 1" in done.stderr
    assert (python["names"], python["decoded"]) == ({"func_0": "go"}, "def func_0():\n    pass")
    assert (pli["syntax"], pli["content"]) == (["", ": PROC ;", "=", "; END ;"], ["func_0", "var_0", "1"])
