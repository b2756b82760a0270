import hashlib
import os
import re
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from functools import cached_property
from itertools import islice, takewhile
from random import Random

import pytest

from branchline import languages
from branchline.coverage.counts import Coverage, describe
from branchline.coverage.layout import layout_for
from branchline.coverage.planning import Planner
from branchline.generation.checking import examine, symbols_in
from branchline.generation.writing import write_program
from branchline.grammar.expression import Series, Symbol, choice, repeat
from branchline.grammar.graph import Node, Path
from branchline.grammar.rules import Terminal
from branchline.languages.base import Style
from branchline.languages.pli import LANGUAGE, Pli
from branchline.settings import SourceFormat

LAYOUT = layout_for(LANGUAGE, 2, 1)
SHORT = Style(lines=None, minimal=True)
PRODUCTION = """\
 FEES: PROC(CASE);
   DCL 1 CASE, 2 KIND CHAR(3), 2 PART, 3 FEE PIC 'S999V99', 3 RATE PIC 'S999V99';
   DCL TOTAL PIC 'S999V99' INIT(0);
   SELECT (CASE.KIND);
     WHEN ('A') CASE.PART.FEE = CASE.PART.RATE * 2;
     OTHERWISE CASE.PART.FEE = TOTAL;
   END;
   CASE.PART.RATE = CASE.PART.FEE;
 END FEES;
""".replace(", 3 RATE", ",\n 3 RATE")


def summary_of(text):
    return LANGUAGE.read(text, SourceFormat()).summary


def planned(layout, strategy="deficit"):
    return Planner(Coverage(layout, {}), Random(0)).paths(strategy)


def checked(paths, style=SHORT, seed=0, layout=LAYOUT):
    """At the first attempt: the loop's retries must not hide a fault of the writer."""
    draft = layout.language.writer(style).program(paths, Random(seed))
    assert draft, describe(layout, paths[0])
    result = examine(layout, draft.text, paths, style)
    assert not result.findings, draft.text
    return draft, result


def everyday(style, count=12):
    return [checked([], style, seed)[0].text for seed in range(count)]


def block(*kinds, context=("then",)):
    return Path("block", context, tuple(LAYOUT.graphs["block"].trace(kinds)), kinds)


@pytest.mark.parametrize("dialect", ["enterprise", "classic"])
def test_valid_programs_reach_every_countable_node(dialect):
    layout = layout_for(languages.load("pli", dialect), 2, 1)
    coverage, writer = Coverage(layout, {}), layout.language.writer(SHORT)
    for turn in range(3):
        planner = Planner(coverage, Random(turn))
        pending = list(takewhile(lambda _, planner=planner: planner.target == 1, planner.paths()))
        while pending := [path for path in pending if coverage.gaps(path)]:
            program = write_program(layout, writer, pending[:12], SHORT, f"{turn}/{len(pending)}")
            coverage.add(() if isinstance(program, str) else program.summary.items())
            del pending[0]
    assert coverage.percent == 100


@pytest.mark.parametrize(("unfold", "depth"), [(1, 0), (4, 2), (1, 3)])
def test_sequences_are_written_in_any_chain_of_clauses(unfold, depth):
    layout = layout_for(LANGUAGE, unfold, depth)
    planner = Planner(Coverage(layout, {}), Random(1))
    contexts = Random(2).sample(layout.contexts, min(30, len(layout.contexts)))
    outermost = [context for context in layout.contexts if len(context) < depth]
    for seed, context in enumerate([*outermost, *contexts]):
        for path in islice(planner.paths(within=(context, "block")), 2):
            checked([path], replace(SHORT, depth=depth), seed, layout)


def test_long_repetitions_are_written():
    layout = layout_for(LANGUAGE, 16, 0)
    planner, writer = Planner(Coverage(layout, {}), Random(0)), LANGUAGE.writer(replace(SHORT, depth=0))
    paths = [
        next(planner.paths(within=((), rule)))
        for rule, graph in layout.graphs.items()
        if any(node.length for node in graph.nodes) and None in layout.reasons[(), rule]
    ]
    failed = [
        path.rule for path in paths if isinstance(write_program(layout, writer, [path], SHORT, "0"), str)
    ]
    assert failed == []


def test_a_new_rule_is_written_without_a_template():
    class WithTrace(Pli):
        @cached_property
        def syntax(self):
            syntax = LANGUAGE.syntax
            trace = Series(tuple(map(Symbol, ("TRACE", "LPAR", "expression", "RPAR", "SEMICOLON"))))
            statements = repeat(choice([syntax.rules["block"].body, Symbol("trace_stmt")]))
            rules = {**syntax.rules, "block": statements, "trace_stmt": trace}
            return replace(
                syntax, rules=rules, terminals={**syntax.terminals, "TRACE": Terminal("TRACE", "", True)}
            )

    path = Path("trace_stmt", (), (), ("TRACE", "LPAR", "expression", "RPAR", "SEMICOLON"))
    for seed in range(5):
        text = WithTrace().writer(SHORT).program([path], Random(seed)).text
        assert re.search(r"(?i)\bTRACE\(.+\);", " ".join(text.split()))
        assert not LANGUAGE.check(re.sub(r"(?i)\bTRACE\(", "DISPLAY(", text), SourceFormat())


@pytest.mark.parametrize("lines", [(10, 20), (80, 120)])
def test_programs_have_the_length_asked_for(lines):
    for seed in range(5):
        checked([block("put_stmt", "call_stmt")], Style(lines=lines), seed)


def test_a_path_that_cannot_fit_gives_no_program():
    path = block("attach_stmt", "read_stmt", "procedure")
    assert LANGUAGE.writer(Style(lines=(5, 10))).program([path], Random(0)) is None


def test_the_snippet_is_the_planned_statements_and_part_of_the_program():
    draft, _ = checked([block("allocate_stmt", "delay_stmt")], Style(lines=(20, 60)))
    assert [line.split()[0].upper() for line in draft.snippet.splitlines()] == ["ALLOCATE", "DELAY"]
    assert all(line in draft.text for line in draft.snippet.splitlines())


def test_the_source_format_sets_the_signs_and_margins():
    style = Style(lines=(60, 90), source_format=SourceFormat((5, 60), "!", "¬"))
    text = re.sub("'[^']*'", "", "".join(everyday(style)))
    assert " !" in text and "¬=" in text and not re.search(r"[|^]", text)
    assert all(line.startswith("    ") and len(line) <= 60 for line in text.splitlines() if line)


@pytest.mark.parametrize(
    "rules",
    [("put_stmt",), ("if_stmt", "picture_attribute", "do_group"), ("MOD", "LIST"), ("initial_attribute",)],
)
def test_nothing_excluded_is_written(rules):
    layout = layout_for(LANGUAGE, 2, 1, rules)
    style, path = Style((30, 60), excluded=layout.unwanted), block("assignment_stmt", context=("begin",))
    for seed in range(10):
        program = write_program(layout, LANGUAGE.writer(style), [path], style, str(seed))
        assert layout.unwanted.isdisjoint(symbols_in(program.summary))


def test_kinds_of_program_statements_shapes_and_pictures_follow_the_profile():
    texts = everyday(Style(lines=(20, 50), profile=summary_of(PRODUCTION), strict=True))
    code = " ".join("".join(texts).upper().split())
    assert "MAIN" not in code and code.count("SELECT") > len(texts)
    assert set(re.findall(r"PIC(?:TURE)? ('.*?')", code)) == {"'S999V99'"}
    assert len(re.findall(r"\w+\.\w+\.\w+", code)) > 5 * len(texts)


def test_a_strict_style_writes_no_statement_that_the_profile_lacks():
    profile = summary_of(PRODUCTION)
    texts = everyday(Style(lines=(20, 50), profile=profile, strict=True))
    used = set().union(*(symbols_in(summary_of(text)) for text in texts))
    assert {symbol for symbol in used - symbols_in(profile) if symbol.endswith(("_stmt", "_group"))} == set()


def test_a_higher_temperature_gives_more_kinds_of_construct():
    def constructs(temperature):
        writer = LANGUAGE.writer(Style(lines=(30, 80), temperature=temperature))
        programs = (write_program(LAYOUT, writer, [], Style(lines=None), str(seed)) for seed in range(15))
        return set().union(*(symbols_in(program.summary) for program in programs))

    assert len(constructs(1)) > 1.3 * len(constructs(0))


def test_every_label_is_used_and_no_jump_goes_to_the_next_statement():
    code = re.sub(r"GO TO", "GOTO", " ".join("".join(everyday(Style(lines=(100, 200)), 20)).upper().split()))
    labels = Counter(re.findall(r"(\w+): (?!PROC)", re.sub("'[^']*'", "", code)))
    assert len(labels) > 5
    assert all(re.search(rf"(GOTO|LEAVE|ITERATE|\() ?{label}\b", code) for label in labels)
    assert not re.search(r"GOTO (\w+); (END; )*\1:", code)


def test_a_runnable_program_needs_only_its_input_and_has_inputs_around_its_comparisons():
    boundaries = 0
    for seed in range(20):
        draft, _ = checked([], Style(lines=(20, 60), runnable=True), seed)
        code = re.sub("'[^']*'", "''", draft.text.upper())
        assert "OPTIONS(MAIN)" in code and "PUT SKIP LIST" in code
        assert not re.search(r"\b(FILE|EXEC|ENTRY|DATE|TIME)\b|%", code)
        names = re.findall(r"GET LIST\((.*)\);", code)
        assert draft.inputs and all(text.count("\n") == len(names) for text in draft.inputs)
        for at, name in enumerate(names):
            if found := re.search(rf"IF {re.escape(name)} [<>]=? ([1-7]|[1-9]\d) THEN", code):
                boundaries += f"{found[1]} " in [text.splitlines()[at] for text in draft.inputs]
    assert boundaries > 0


def test_descriptors_get_no_default_dimensions():
    assert not LANGUAGE.allows(Path("default_rule", (), (), ("DESCRIPTORS", "dimensions")))
    assert LANGUAGE.allows(Path("default_rule", (), (), ("DESCRIPTORS", "default_attribute")))


def digest():
    writer, paths = LANGUAGE.writer(Style(lines=(10, 80))), planned(LAYOUT)
    drafts = [writer.program(list(islice(paths, 8)), Random(seed)) for seed in range(25)]
    return hashlib.sha256("".join(draft.text for draft in drafts if draft).encode()).hexdigest()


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
