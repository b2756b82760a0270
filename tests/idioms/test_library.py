import ast
import copy
import re
from random import Random

import pytest

from branchline.aster.training.problems.generated.named import filled_at_random
from branchline.execution.allowlist import BUILTINS, inspect_tree
from branchline.execution.examples import Example
from branchline.idioms.kinds import TESTS
from branchline.idioms.library import EACH, Idiom, homes, idioms, kind_name, texts_in
from branchline.idioms.programs import Raised, source_of
from branchline.idioms.words import matches
from branchline.pyast.bindings import free_names
from branchline.synthesis.reading.stubs import Module
from branchline.synthesis.writing.bodies import write_body


def test_every_entry_of_the_files_is_read():
    headers = re.findall(r"^(?!define)[+\w].*", "\n".join(texts_in("named")), re.MULTILINE)
    assert len(headers) == len(idioms())


def test_every_variant_passes_the_allow_list_and_uses_only_known_names():
    known = {*homes(), *BUILTINS.split(), EACH}
    for idiom in idioms():
        for variant in idiom.variants:
            tree = ast.parse(variant.code)
            inspect_tree(tree)
            assert all(name in known or kind_name(name) in TESTS for name in free_names(tree)), variant


def test_the_source_computes_what_the_idiom_does_and_changes_no_argument():
    rng, ran = Random(0), 0
    for idiom in idioms():
        for variant in idiom.variants[:4] if EACH not in idiom.variants[0].holes else ():
            filled, parameters = filled_at_random(rng, idiom, variant)
            inputs = list(zip(*(each.values for each in parameters.values())))
            before = copy.deepcopy(inputs)
            scope = {}
            exec(source_of(filled, len(parameters)), scope)
            for args, value in list(zip(inputs, filled.values))[:3]:
                if type(value) is not Raised:
                    assert repr(scope["f"](*args)) == repr(value), variant
                    ran += 1
                else:
                    assert value.error is not NameError, variant
            assert inputs == before, variant
    assert ran > 4000


def test_an_idiom_written_as_a_users_function_still_gives_the_same():
    rng = Random(1)
    for idiom in [idiom for idiom in idioms() if EACH not in idiom.variants[0].holes][::4]:
        filled, parameters = filled_at_random(rng, idiom, idiom.variants[0])
        rows = zip(zip(*(each.values for each in parameters.values())), filled.values)
        if parameters and (examples := [Example(*row) for row in rows if type(row[1]) is not Raised][:3]):
            (stub,) = Module(f"def mine({', '.join(parameters)}): ...\n").stubs
            body, scope = write_body(source_of(filled, len(parameters)), stub, examples, keep_names=True), {}
            exec(body.program, scope)
            assert [scope["mine"](*each.args) for each in examples] == [each.output for each in examples], (
                body
            )


def test_linked_choices_fall_alike_and_the_first_options_are_cheapest():
    idiom = Idiom(("example",), "", "$1(min;max)($nums) $(+;-) $1(0;1)")
    assert [variant.code for variant in sorted(idiom.variants, key=lambda v: (v.bits, v.code))] == [
        "return min(hole_nums) + 0",
        "return max(hole_nums) + 1",
        "return min(hole_nums) - 0",
        "return max(hole_nums) - 1",
    ]


@pytest.mark.parametrize(
    ("name", "description", "expected"),
    [
        ("toKebabCase", "", "to_kebab_case"),
        ("helper", "Merge the intervals that overlap.", "merge_intervals"),
        ("delete_dupes", "From an array, keeping the order.", "unique"),
    ],
)
def test_words_find_an_idiom_through_case_styles_stems_and_synonyms(name, description, expected):
    scores = matches(name, description)
    assert max(scores, key=scores.get).names[0] == expected
