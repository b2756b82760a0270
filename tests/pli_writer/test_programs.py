import hashlib
import os
import re
import subprocess
import sys
from collections import Counter
from itertools import islice
from random import Random

import pytest

from branchline.coverage.counts import Coverage
from branchline.coverage.layout import layout_for
from branchline.coverage.planning import Planner
from branchline.generation.checking import examine
from branchline.grammar.graph import Node, Path
from branchline.languages.base import Style
from branchline.languages.pli import LANGUAGE
from branchline.settings import SourceFormat

ASSIGNMENT = Path("assignment_stmt", (), (), ("target", "EQUAL", "expression", "SEMICOLON"))


def planned(layout, strategy="deficit"):
    return Planner(Coverage(layout, {}), Random(0)).paths(strategy)


def checked(layout, paths, style, seed=0):
    """At the first attempt: the loop's retries must not hide a phrase that is wrong."""
    draft = LANGUAGE.writer(style).program(paths, Random(seed))
    assert draft, paths[0]
    verdict = examine(layout, draft.text, paths, style)
    assert not verdict.findings, draft.text
    return draft, verdict


def block(*kinds, context=("then",)):
    graph = layout_for(LANGUAGE, 2, 1).graphs["block"]
    return Path("block", context, tuple(graph.trace(kinds)), kinds)


def test_valid_programs_reach_every_countable_node_in_well_under_a_thousand():
    layout = layout_for(LANGUAGE, 2, 1)
    coverage, programs = Coverage(layout, {}), 0
    pending = list(islice(planned(layout), 3000))
    while pending := [path for path in pending if coverage.gaps(path)]:
        _, verdict = checked(layout, pending[:8], Style(), programs)
        coverage.add(verdict.summary.items())
        programs += 1
    assert coverage.percent == 100
    assert programs < 900


@pytest.mark.parametrize(("unfold", "depth"), [(1, 0), (4, 2), (1, 3)])
def test_sequences_are_written_in_any_chain_of_clauses(unfold, depth):
    layout = layout_for(LANGUAGE, unfold, depth)
    planner = Planner(Coverage(layout, {}), Random(1))
    contexts = Random(2).sample(layout.contexts, min(40, len(layout.contexts)))
    outermost = [context for context in layout.contexts if len(context) < depth]
    for seed, context in enumerate([*outermost, *contexts]):
        for path in islice(planner.paths(within=(context, "block")), 2):
            checked(layout, [path], Style(lines=(10, 90), depth=depth), seed)


def test_long_repetitions_are_written():
    layout = layout_for(LANGUAGE, 16, 0)
    planner = Planner(Coverage(layout, {}), Random(0))
    for rule, graph in layout.graphs.items():
        if any(node.length for node in graph.nodes):
            checked(layout, [next(planner.paths(within=((), rule)))], Style(lines=(10, 250), depth=0))


@pytest.mark.parametrize("lines", [(10, 20), (80, 120)])
def test_programs_have_the_length_asked_for(lines):
    for seed in range(5):
        checked(layout_for(LANGUAGE, 2, 1), [block("put_stmt", "call_stmt")], Style(lines=lines), seed)


def test_a_path_that_cannot_fit_gives_no_program():
    path = block("attach_stmt", "read_stmt", "procedure")
    assert LANGUAGE.writer(Style(lines=(5, 10))).program([path], Random(0)) is None


def test_the_snippet_is_the_planned_statements_and_part_of_the_program():
    draft, _ = checked(layout_for(LANGUAGE, 2, 1), [block("allocate_stmt", "delay_stmt")], Style())
    assert [line.split()[0].upper() for line in draft.snippet.splitlines()] == ["ALLOCATE", "DELAY"]
    assert all(line in draft.text for line in draft.snippet.splitlines())


def test_the_dialect_sets_the_signs_and_margins():
    source_format, layout = SourceFormat((5, 60), "!", "¬"), layout_for(LANGUAGE, 2, 1)
    paths = Planner(Coverage(layout, {}), Random(0)).paths(within=((), "operator"))
    text = "".join(
        checked(layout, [path], Style(source_format=source_format))[0].text for path in islice(paths, 17)
    )
    assert "!!" in text and "¬=" in text and not re.search(r"[|^]", text)
    assert all(line.startswith("    ") and len(line) <= 60 for line in text.splitlines() if line)


@pytest.mark.parametrize(
    "rules", [("put_stmt",), ("if_stmt", "picture_attribute", "do_group"), ("MOD", "LIST")]
)
def test_nothing_excluded_is_written(rules):
    layout = layout_for(LANGUAGE, 2, 1, rules)
    for seed in range(10):
        checked(
            layout, [block("assignment_stmt", context=("begin",))], Style((30, 60), {}, layout.unwanted), seed
        )


def ordinary_statements(usage):
    writer, kinds = LANGUAGE.writer(Style((40, 60), usage)), Counter()
    for seed in range(15):
        summary = LANGUAGE.read(writer.program([ASSIGNMENT], Random(seed)).text, SourceFormat()).summary
        kinds.update(
            kind for context, _, children in summary if context == ("procedure",) for kind in children
        )
    return kinds


def test_unplanned_statements_follow_the_workspace_but_for_macro_exec_and_define():
    rare = dict.fromkeys(("macro_stmt", "exec_stmt", "define_stmt"), 5000)
    selects = ordinary_statements({"block": {"select_group": 900, "do_group": 10, **rare}})
    loops = ordinary_statements({"block": {"select_group": 10, "do_group": 900, **rare}})
    assert selects["select_group"] > 5 * selects["do_group"]
    assert loops["do_group"] > 5 * loops["select_group"]
    assert not rare.keys() & (selects + loops).keys()


def test_every_program_prints_something():
    layout = layout_for(LANGUAGE, 2, 1)
    for seed, path in enumerate(islice(planned(layout, "random"), 40)):
        assert re.search(r"(?i)\bPUT\b", checked(layout, [path], Style(), seed)[0].text)


@pytest.mark.parametrize(
    ("first", "kept"),
    [
        ("delay_stmt", {"delay_stmt"}),
        ("assert_stmt", {"assert_stmt", "reinit_stmt"}),
        ("exec_stmt", {"exec_stmt"}),
    ],
)
def test_a_program_takes_only_paths_that_belong_together(first, kept):
    offered = ("delay_stmt", "assert_stmt", "reinit_stmt", "exec_stmt")
    paths = [block(kind) for kind in (first, *offered)]
    _, verdict = checked(layout_for(LANGUAGE, 2, 1), paths, Style(lines=(10, 90)))
    assert {path.symbols[0] for path in verdict.taken} == kept


def test_ordinary_code_is_classic_whatever_the_workspace_uses():
    usage = {"string_builtin": {"TRIM": 9000}, "block": {"assert_stmt": 9000, "assignment_stmt": 9000}}
    writer = LANGUAGE.writer(Style((50, 60), usage))
    text = "".join(writer.program([ASSIGNMENT], Random(seed)).text for seed in range(15))
    assert not re.search(r"(?i)\b(TRIM|ASSERT|PACKAGE|DEFINE|EXEC)\b|[-+]=|%", text)


def test_an_output_file_is_not_opened_again_and_an_on_unit_is_not_repeated():
    paths = [
        block(kind, context=(clause,)) for kind in ("write_stmt", "delete_stmt") for clause in ("then", "do")
    ]
    draft, verdict = checked(layout_for(LANGUAGE, 2, 1), paths, Style(lines=(10, 90)))
    written = re.findall(r"WRITE FILE\((\w+)", draft.text.upper())
    assert len(verdict.taken) == 4
    assert len(set(written)) == len(written) >= 2
    assert draft.text.upper().count("ON KEY") == 1


def test_a_format_is_not_used_from_an_inner_block():
    checked(layout_for(LANGUAGE, 2, 1), [block("format_stmt", "begin_block")], Style())


def test_descriptors_get_no_default_dimensions():
    assert not LANGUAGE.allows(Path("default_rule", (), (), ("DESCRIPTORS", "dimensions")))
    assert LANGUAGE.allows(Path("default_rule", (), (), ("DESCRIPTORS", "default_attribute")))


def digest():
    writer, paths = LANGUAGE.writer(Style()), planned(layout_for(LANGUAGE, 2, 1))
    texts = [writer.program(list(islice(paths, 8)), Random(seed)).text for seed in range(25)]
    return hashlib.sha256("".join(texts).encode()).hexdigest()


def test_programs_do_not_depend_on_the_process_or_its_hash_seed():
    code = f"import runpy; print(runpy.run_path({__file__!r})['digest']())"
    other = subprocess.run(
        [sys.executable, "-P", "-c", code],
        env=os.environ | {"PYTHONHASHSEED": "1"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert other.stdout.strip() == digest()


@pytest.mark.parametrize(
    ("context", "symbol", "counts"),
    [
        (("then",), "leave_stmt", True),
        (("do", "begin"), "leave_stmt", False),
        (("begin", "do", "else"), "iterate_stmt", True),
        (("procedure", "then"), "iterate_stmt", False),
        (("on", "then"), "return_stmt", False),
        (("on", "procedure"), "return_stmt", True),
        (("procedure",), "resignal_stmt", True),
        (("do",), "entry_stmt", False),
    ],
)
def test_a_statement_counts_where_some_outer_clauses_make_it_valid(context, symbol, counts):
    assert (LANGUAGE.excluded(context, "block", Node(symbol, 1, 1)) is None) == counts


def test_a_jump_counts_only_at_the_end_of_a_sequence():
    assert "dead code" in LANGUAGE.excluded(("then",), "block", Node("goto_stmt", 1, 2))
    assert LANGUAGE.excluded(("then",), "block", Node("goto_stmt", 2, 2)) is None
