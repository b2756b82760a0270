"""How good the sets with known outputs are, and how well `branchline test` finds a planted fault.

python -m benchmarks.testing cases SET      programs that ran, and those whose output depends on the input
python -m benchmarks.testing mutants SET    Python programs with one operator changed that the cases expose
python -m benchmarks.testing planted SET    a fault planted in a Python tool: its group, construct and lines

SET is a folder that `augment --run-with` wrote.
"""

import argparse
import ast
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random

from benchmarks.measuring import run, table
from branchline import sources
from branchline.processes.commands import Command
from branchline.testing.sets import read_set
from branchline.testing.verdicts import Tool

PYTHON = f'"{sys.executable}" -S'
MUTATIONS = {ast.Add: ast.Sub, ast.Lt: ast.LtE, ast.And: ast.Or}
TOOL = """import ast, sys
tree = ast.parse(open(sys.argv[1], encoding="utf-8").read())
for n in list(ast.walk(tree)):
    kind, op = type(n).__name__, type(getattr(n, "op", None)).__name__
    {}
exec(compile(ast.fix_missing_locations(tree), "program.py", "exec"), {{"__name__": "__main__"}})
"""
FAULTS = [
    # What the tool does wrong, words that the blamed construct must have, and the fault.
    ("`+` subtracts", "`+`", "if (kind, op) == ('BinOp', 'Add'): n.op = ast.Sub()"),
    ("`//` divides", "`//`", "if (kind, op) == ('BinOp', 'FloorDiv'): n.op = ast.Div()"),
    (
        "`<` is `<=`",
        "`<`",
        "if kind == 'Compare': n.ops = [ast.LtE() if type(o) is ast.Lt else o for o in n.ops]",
    ),
    ("`and` is `or`", "and", "if op == 'And': n.op = ast.Or()"),
    ("`x if c else y` is swapped", "conditional", "if kind == 'IfExp': n.body, n.orelse = n.orelse, n.body"),
    ("a slice loses its step", "slice", "if kind == 'Slice': n.step = None"),
    ("a comprehension loses its `if`", "comprehension", "if kind == 'comprehension': n.ifs = []"),
    (
        "`not` is dropped",
        "not",
        "if (kind, op) == ('UnaryOp', 'Not'): n.operand = ast.UnaryOp(ast.Not(), n.operand)",
    ),
    ("`-=` adds", "-=", "if (kind, op) == ('AugAssign', 'Sub'): n.op = ast.Add()"),
    ("a loop loses its `else`", "else", "if kind in ('For', 'While'): n.orelse = []"),
    ("a field loses its format", "format", "if kind == 'FormattedValue': n.format_spec = None"),
    ("a keyword argument crashes", "keyword", "if kind == 'keyword' and n.arg: sys.exit('internal error')"),
    ("`lambda` crashes", "lambda", "if kind == 'Lambda': sys.exit('internal error')"),
    ("`finally` crashes", "finally", "if getattr(n, 'finalbody', 0): sys.exit('internal error')"),
    ("`while` crashes", "while", "if kind == 'While': sys.exit('internal error')"),
]


def share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / max(whole, 1):.0%})"


def cases(folder: Path) -> None:
    programs, rejected = read_set(folder), folder / "rejected.jsonl"
    refused = sum(1 for _ in sources.json_rows(rejected)) if rejected.exists() else 0
    varying = sum(len({case["stdout"] for case in program.cases}) > 1 for program in programs)
    row = share(len(programs), len(programs) + refused), share(varying, len(programs))
    table(("ran, of all that were tried", "output depends on the input"), [row])


def mutants(folder: Path) -> None:
    """One mutant of each kind for each program that has the operator, at a random place."""
    tool, rng = Tool(Command.given(PYTHON + " {}", "", 2)), Random(0)
    exposed: dict[type, list[bool]] = {operator: [] for operator in MUTATIONS}
    for program in read_set(folder):
        for operator, other in MUTATIONS.items():
            tree = ast.parse(program.text)
            places = [
                (node, at)
                for node in ast.walk(tree)
                for at, each in enumerate(getattr(node, "ops", None) or [getattr(node, "op", None)])
                if type(each) is operator
            ]
            if places:
                node, at = rng.choice(places)
                if isinstance(node, ast.Compare):
                    node.ops[at] = other()
                else:
                    node.op = other()
                exposed[operator].append(bool(tool(program._replace(text=ast.unparse(tree))).failure))
    rows = {operator.__name__: found for operator, found in exposed.items()}
    rows["all"] = [each for found in exposed.values() for each in found]
    table(("operator", "exposed"), ((name, share(sum(found), len(found))) for name, found in rows.items()))


def planted(folder: Path) -> None:
    def rows(tool: Path) -> Iterator[tuple[object, ...]]:
        for name, words, fault in FAULTS:
            tool.write_text(TOOL.format(fault))
            commands = ("--with", f'{PYTHON} "{tool}" {{}}', "--run-with", PYTHON + " {}", "--timeout", 5)
            cost = run("test", folder, *commands, "--format", "json")
            result = json.loads(cost.output)
            first = next(iter(result["groups"]), {"construct": "", "reduced": ""})
            found = first["construct"], "yes" if words in first["construct"] else "no"
            lines = sources.count_lines(first["reduced"])
            yield name, result["failed"], len(result["groups"]), *found, lines, f"{cost.cpu:.0f} s"

    with tempfile.TemporaryDirectory() as scratch:
        table(
            ("fault", "failed", "groups", "blamed", "right", "lines", "CPU"), rows(Path(scratch, "tool.py"))
        )


def main() -> None:
    benchmarks = {each.__name__: each for each in (cases, mutants, planted)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("set", type=Path)
    arguments = parser.parse_args()
    benchmarks[arguments.benchmark](arguments.set)


if __name__ == "__main__":
    main()
