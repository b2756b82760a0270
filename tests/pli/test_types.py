"""What attributes say about a type, which coverage, the checker and the writer all learn in one place."""

import pytest

from branchline.languages.pli.semantics.builtins import signatures
from branchline.languages.pli.semantics.declarations import parse_attributes
from branchline.languages.pli.writing.builtins import usages
from branchline.languages.pli.writing.datatypes import category_of_kind, data_type_of


@pytest.mark.parametrize(
    ("text", "kind", "precision", "length", "picture", "has_fraction"),
    [
        ("FIXED", "DECIMAL", None, 0, "", False),
        ("dec fixed(7,+2)", "DECIMAL", (7, 2), 0, "", True),
        ("FIXED BIN(31,0)", "BINARY", (31, 0), 0, "", False),
        ("BINARY(21)", "FLOAT", (21, None), 0, "", True),
        ("BIT", "BIT", None, 1, "", False),
        ("CHAR(20) VAR", "VARYING", None, 20, "", False),
        ("CHAR(N)", "CHARACTER", None, 0, "", False),
        ("PIC '(3)Z 9V(2)9'", "PICTURE", None, 0, "ZZZ9V99", True),
        ("PIC '(999999999)X'", "CHARACTER", None, 0, "X" * 255, False),
        ("FIXED (", "", None, 0, "", False),
    ],
)
def test_attributes_give_the_kind_and_the_size(text, kind, precision, length, picture, has_fraction):
    found = parse_attributes(text)
    assert (found.kind, found.precision, found.length) == (kind, precision, length)
    assert (found.picture, found.has_fraction) == (picture, has_fraction)


@pytest.mark.parametrize(
    ("text", "capacity"),
    [
        ("FIXED", (-99_999, 99_999)),
        ("FIXED DEC(5,2)", (-999, 999)),
        ("FIXED BIN(8) UNSIGNED", (0, 255)),
        ("PIC '(3)9V99'", (0, 999)),
        ("PIC 'Z9CR'", (-99, 99)),
    ],
)
def test_the_writer_knows_which_values_a_number_can_hold(text, capacity):
    assert data_type_of(text).capacity == capacity


def test_the_writers_calls_agree_with_the_signatures_of_the_built_ins():
    for name, usage in usages().items():
        signature = signatures()[name.removeprefix("=")]
        assert signature.takes(usage.required), name
        assert signature.takes(len(usage.arguments)), name
        if signature.kind.isupper():
            category = "bits" if usage.category == "flag" else usage.category
            assert category == category_of_kind(signature.kind), name
