from branchline.synthesis.search.parsing import numbers_in
from branchline.synthesis.search.terms import Term


def test_a_text_with_two_signs_is_not_read_as_a_number_as_it_stands():
    found = {term.template: term.values for term in numbers_in(Term("arg0", (), 1, ["+-1", "+2"]))}
    assert "int($0)" not in found and [-1, 2] in found.values()
