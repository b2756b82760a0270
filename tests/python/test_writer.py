import ast
import contextlib
import io
import os
import re
import subprocess
import sys
from collections import Counter
from itertools import islice, takewhile
from random import Random
from unittest import mock

import pytest
from pyflakes import messages
from pyflakes.checker import Checker

from branchline import languages
from branchline.coverage.counts import Coverage, paths_taken
from branchline.coverage.layout import layout_for
from branchline.coverage.planning import Planner
from branchline.generation.writing import write_program
from branchline.grammar.graph import Node, Path
from branchline.languages.base import Style
from branchline.languages.python.semantics.dialects import DIALECTS, RUNNING
from branchline.languages.python.writing import dispatch, library, trial
from branchline.languages.python.writing.layout import wrapped
from branchline.languages.subjects import SUBJECTS
from branchline.settings import SourceFormat

pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning")  # 3.14 frowns on a jump in `finally`

LANGUAGE = languages.load("python", RUNNING if RUNNING in DIALECTS else None)


def planned(layout, seed=0):
    """Paths that together visit every countable node."""
    planner = Planner(Coverage(layout, {}), Random(seed))
    paths = list(takewhile(lambda _: planner.target == 1, planner.paths()))
    Random(seed).shuffle(paths)
    return paths


def summary_of(text):
    return LANGUAGE.read(text, SourceFormat()).summary


def output_of(source, stdin=""):
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed), mock.patch("sys.stdin", io.StringIO(stdin)):
        try:
            exec(compile(source, "<branchline>", "exec"), {"__name__": "__main__"})
        except SystemExit as stop:
            assert not stop.code
    return printed.getvalue()


def sound(layout, writer, paths, rng):
    """A program that follows the first path, passes the checks and runs, and its summary."""
    draft = next(filter(None, (writer.program(paths, rng) for _ in range(4))), None)
    assert draft, paths[0]
    summary = summary_of(draft.text)
    assert not paths or list(paths_taken(layout, summary, paths[:1])), draft.text
    assert not LANGUAGE.check(draft.text, SourceFormat()), draft.text
    assert draft.snippet and draft.snippet in draft.text
    output = output_of(draft.text)
    assert output and " at 0x" not in output, draft.text
    return draft.text, summary


def test_programs_reach_every_countable_node_and_each_runs_and_prints():
    layout = layout_for(LANGUAGE, 2, 1)
    coverage, writer, rng = Coverage(layout, {}), LANGUAGE.writer(Style(lines=(10, 100))), Random(0)
    waiting = planned(layout)
    while waiting:
        if paths := [path for path in waiting[:6] if coverage.gaps(path)]:
            text, summary = sound(layout, writer, paths, rng)
            coverage.add(summary.items())
            assert 10 <= text.count("\n") <= 100, text
        waiting[:6] = [path for path in paths if coverage.gaps(path)]
    assert coverage.percent == 100


@pytest.mark.parametrize(("unfold", "depth"), [(1, 0), (7, 0), (2, 2)])
def test_it_follows_paths_at_any_unfold_and_depth(unfold, depth):
    layout = layout_for(LANGUAGE, unfold, depth)
    writer = LANGUAGE.writer(Style(lines=(5, 200), depth=depth, minimal=True))
    planner = Planner(Coverage(layout, {}), Random(1))
    diagrams = [diagram for diagram, reasons in layout.reasons.items() if None in reasons]
    for index, diagram in enumerate(Random(2).sample(diagrams, 100)):
        sound(layout, writer, [next(planner.paths(within=diagram))], Random(index))


@pytest.mark.parametrize("temperature", [0, 0.5, 1])
def test_programs_without_a_path_are_sound_at_any_temperature(temperature):
    writer = LANGUAGE.writer(Style(lines=(20, 80), temperature=temperature))
    total = sum((sound(None, writer, [], Random(seed))[1] for seed in range(20)), Counter())
    odd = {"OCTAL", "BINARY", "CAPITAL_BASE", "U_PREFIX", "CAPITAL_PREFIX", "AFTER_SEMICOLON", "CODE_ESCAPE"}
    assert any(odd.intersection(key[2]) for key in total) == bool(temperature)


@pytest.mark.parametrize("lines", [(3, 16), (80, 120)])
def test_it_keeps_to_the_lines_asked_for(lines):
    writer = LANGUAGE.writer(Style(lines=lines))
    paths = [path for path in planned(layout_for(LANGUAGE, 1, 0)) if path.rule.endswith("_operation")]
    for seed, path in enumerate(paths):
        assert lines[0] <= writer.program([path, *paths], Random(seed)).text.count("\n") <= lines[1]


@pytest.mark.parametrize(
    "rules", ["f_string while_stmt lambda_expression", "for_stmt list_display", "class_def"]
)
def test_what_the_user_excludes_is_not_written(rules):
    layout = layout_for(LANGUAGE, 2, 1, tuple(rules.split()))
    writer = LANGUAGE.writer(Style(lines=(10, 60), excluded=layout.unwanted))
    drafts = [writer.program([path], Random(seed)) for seed, path in enumerate(planned(layout)[:40])]
    assert drafts.count(None) < 20
    for draft in filter(None, drafts):
        assert not any(layout.unwanted.intersection(key[2]) for key in summary_of(draft.text))


def test_choices_kinds_and_lengths_follow_the_profile_and_a_strict_style_adds_nothing():
    def written(loop, repeats):
        text = f"def f(a, b):\n c = a + 1\n {loop}:\n  c -= b - 2\n  print(c, [a, 'x'])\n return c\n"
        writer = LANGUAGE.writer(Style(lines=None, profile=summary_of(text * repeats), strict=True))
        texts = [writer.program([], Random(seed)).text for seed in range(8)]
        return {key[1] for text in texts for key in summary_of(text)}, sum(
            text.count("\n") for text in texts
        ) / 8

    (first, short), (second, long) = written("while c > 0", 5), written("for d in b", 30)
    assert first - second >= {"while_stmt"} and second - first >= {"for_stmt"}
    assert not {"class_def", "f_string", "try_stmt"} & (first | second)
    assert 20 < short < 60 and 150 < long < 300


def test_an_older_dialect_gets_nothing_newer():
    writer = languages.load("python", "3.9").writer(Style(lines=(10, 60), temperature=1))
    for seed in range(30):
        ast.parse(writer.program([], Random(seed)).text, feature_version=(3, 9))


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="this Python has all the syntax")
def test_syntax_that_this_python_cannot_check_is_refused_with_the_reason():
    writer, path = (
        languages.load("python", "3.14").writer(Style()),
        Path("t_string", (), (), ("T_QUOTE", "DBLQUOTE")),
    )
    assert writer.program([path], Random(0)) is None
    assert f"needs Python 3.14, and Branchline is running on {RUNNING}" in writer.obstacle(path)


def test_a_runnable_program_reads_its_inputs_and_they_expose_changed_operators():
    writer, varying, exposed = LANGUAGE.writer(Style(lines=(10, 60), runnable=True)), 0, []
    swaps = {" + ": " - ", " < ": " <= ", " > ": " >= ", " and ": " or "}
    for seed in range(40):
        text, _, inputs = writer.program([], Random(seed))
        assert not LANGUAGE.check_runnable(text, SourceFormat()) and 1 <= len(inputs) <= 8
        outputs = [output_of(text, each) for each in inputs]
        varying += len(set(outputs)) > 1
        for old, new in swaps.items():
            if old in text:
                code = trial.compiled(
                    trial.instrumented(
                        text.replace(old, new, 1).replace('== "__main__"', "").replace("== '__main__'", "")
                    )
                )
                results = [trial.run(code, each.split("\n")) for each in inputs]
                exposed.append(
                    [("".join(f"{line}\n" for line in each.output)) for each in results] != outputs
                )
    assert varying >= 32 and sum(exposed) >= 0.8 * len(exposed) > 5


def test_a_trial_stops_a_loop_that_never_ends_even_if_it_catches_everything():
    text = "while True:\n    try:\n        for n in [1]:\n            print(n)\n    except:\n        pass\n"
    assert trial.run(trial.compiled(trial.instrumented(text))).error


@pytest.mark.parametrize("step", ["n *= n", "xs.extend(xs)", "box.text += box.text", "Box.all += Box.all"])
def test_a_trial_stops_a_value_that_keeps_doubling(step):
    text = "class Box:\n    all = [1]\nn, xs, box = 3, [1], Box()\nbox.text = 'a'\n"
    result = trial.run(
        trial.compiled(trial.instrumented(f"{text}for _ in range(16):\n    {step}\n    print()\n"))
    )
    assert result.error and len(result.output) < 12


def test_no_name_from_a_subject_hides_a_function_that_programs_call():
    called = {each.name for each in library.SIGNATURES if not each.receiver}
    called |= {each.module for each in library.SIGNATURES}
    assert not called & {word for subject in SUBJECTS for role in subject[1:6] for word in role}


def test_the_same_seed_gives_the_same_program_whatever_the_hash_seed():
    program = (
        "from tests.python.test_writer import *\n"
        "paths, writer = planned(layout_for(LANGUAGE, 1, 0)), LANGUAGE.writer(Style(lines=(10, 60)))\n"
        "for i in range(0, 200, 4): print(writer.program(paths[i : i + 4], Random(i)))"
    )
    root = os.path.join(os.path.dirname(__file__), "..", "..")
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", program], cwd=root, env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second and first.count(b"print(") > 50


@pytest.mark.parametrize(
    ("context", "node", "reason"),
    [
        (("def",), Node("break_stmt", 1, 1), "invalid there"),
        (("if",), Node("break_stmt", 1, 1), None),
        (("for", "except*"), Node("continue_stmt", 1, 1), "invalid there"),
        (("module", "def"), Node("nonlocal_stmt", 1, 1), "invalid there"),
        (("def",), Node("return_stmt", 1, 2), "dead code after a jump"),
        (("module",), Node("pass_stmt", 1, 1), "cannot run alone"),
        (("module",), Node("pass_stmt", 1, 2), None),
    ],
)
def test_a_node_is_left_out_only_for_a_stated_reason(context, node, reason):
    assert LANGUAGE.excluded(context, "block", node) == reason


def test_the_planner_is_kept_from_dead_code():
    layout = layout_for(LANGUAGE, 2, 1)
    for path in islice(Planner(Coverage(layout, {}), Random(0)).paths("random"), 300):
        assert "return_stmt" not in path.symbols[:-1]


@pytest.mark.parametrize(
    ("table", "path"),
    [
        ("STATEMENTS", Path("if_stmt", (), (), ("IF", "expression", "COLON", "block", "else_clause"))),
        ("STATEMENTS", Path("assert_stmt", (), (), ("ASSERT", "expression"))),
        ("EXPRESSIONS", Path("unary_operation", (), (), ("TILDE", "expression"))),
    ],
)
def test_a_rule_with_no_writer_of_its_own_is_written_as_the_grammar_spells_it(table, path):
    with mock.patch.dict(getattr(dispatch, table)), mock.patch.dict(dispatch.GIVES):
        del getattr(dispatch, table)[path.rule]
        style = Style(lines=(10, 60))
        for seed in "abc":
            program = write_program(layout_for(LANGUAGE, 2, 1), LANGUAGE.writer(style), [path], style, seed)
            assert program.paths == [path] and output_of(program.text)


@pytest.fixture(scope="module")
def ordinary():
    """Programs that follow no path, so that nothing odd is asked of them."""
    writer = LANGUAGE.writer(Style(lines=(60, 200)))
    return [writer.program([], Random(seed)).text for seed in range(60)]


def nodes_in(texts, *kinds):
    found = [node for text in texts for node in ast.walk(ast.parse(text)) if isinstance(node, kinds)]
    assert found
    return found


def names_read(tree):
    return {node.id for node in ast.walk(tree) if type(node) is ast.Name and type(node.ctx) is ast.Load}


def test_no_import_or_local_variable_goes_unused(ordinary):
    unused = (messages.UnusedImport, messages.UnusedVariable)
    found = [m for text in ordinary for m in Checker(ast.parse(text)).messages if isinstance(m, unused)]
    assert not list(map(str, found))


def test_every_condition_depends_on_a_variable(ordinary):
    for node in nodes_in(ordinary, ast.If, ast.IfExp, ast.Assert):
        assert names_read(node.test), ast.unparse(node)


def test_a_run_of_assignments_overwrites_no_unread_value():
    path = Path("block", ("if",), (), ("assignment",) * 3)
    writer = LANGUAGE.writer(Style(lines=(20, 60)))
    for node in nodes_in([writer.program([path], Random(seed)).text for seed in range(40)], ast.If):
        for first, second in zip(node.body, node.body[1:]):
            match first, second:
                case ast.Assign([ast.Name(name)]), ast.Assign([ast.Name(again)], value) if name == again:
                    assert name in names_read(value), ast.unparse(node)


def test_a_function_reads_its_parameters(ordinary):
    for node in nodes_in(ordinary, ast.FunctionDef, ast.Lambda):
        changed = {
            x.target.id for x in ast.walk(node) if type(x) is ast.AugAssign and type(x.target) is ast.Name
        }
        if not getattr(node, "name", "").startswith("__"):
            assert {x.arg for x in node.args.args} - {"self", "cls"} <= names_read(node) | changed, (
                ast.unparse(node)
            )


def test_an_import_that_a_path_leaves_no_room_to_use_is_marked():
    path = Path("block", ("def",), (), ("import_stmt",))
    snippet = LANGUAGE.writer(Style(minimal=True)).program([path], Random(0)).snippet
    assert re.search(r"import [\w. ]+  # noqa: F401", snippet)


def test_the_keys_of_a_dict_are_numbers_if_those_of_the_profile_are():
    source = "A = {1: 2, 3: 4, 5: 6, 7: 8}\ndef f(a):\n  b = {1: 2, 3: 4}\n  return b\n"
    profile = Counter({key: 500 * times for key, times in summary_of(source).items()})
    writer = LANGUAGE.writer(Style(profile=profile, lines=(40, 80)))
    assert re.search(r"\{\s*1: \d+,\s+2: ", "".join(writer.program([], Random(n)).text for n in range(20)))


def test_annotations_and_line_breaks_follow_the_profile():
    source = "def f(a: int | None, b: dict[str, int]) -> int | None:\n  return max(\n a,\n b,\n)\n"
    profile = Counter({key: 500 * times for key, times in summary_of(source).items()})
    writer = LANGUAGE.writer(Style(profile=profile, lines=(20, 80)))
    text = "".join(writer.program([], Random(seed)).text for seed in range(10))
    assert " | None" in text and re.search(r",\n *\)", text)


@pytest.mark.parametrize(
    "line",
    [
        'total = max(first_value, second_value, key=lambda a, b: "),(")',
        "print(sum(count for count, other in pairs_of_values))",
        "return [first_value + second_value + third_value][0]",
        "def f(first: dict[str, int], /, *values, **options) -> None: pass",
        "bounds = (first_value + second_value + third_value,)",
    ],
)
def test_a_broken_line_means_the_same(line):
    broken = wrapped(line, has_trailing_comma=True)
    assert "\n" in broken and ast.dump(ast.parse(broken)) == ast.dump(ast.parse(line))


def test_a_fact_whose_statement_the_profile_lacks_gives_no_program():
    profile = summary_of("class A:\n    def __aiter__(self):\n        return self\n")
    writer = LANGUAGE.writer(Style(profile=profile, strict=True))
    assert writer.program([Path("special_method", (), (), ("METHOD_AITER",))], Random(0)) is None


def test_the_highest_temperature_nests_what_no_type_allows():
    writer = LANGUAGE.writer(Style(temperature=1, lines=(40, 80)))
    texts = [sound(layout_for(LANGUAGE, 2, 1), writer, [], Random(seed))[0] for seed in range(20)]
    owners = [
        node.value for text in texts for node in ast.walk(ast.parse(text)) if type(node) is ast.Attribute
    ]
    assert any(type(each) is ast.Constant and type(each.value) is not str for each in owners)
