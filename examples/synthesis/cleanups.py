"""Examples in each form that Branchline reads. Try `branchline synthesize examples/synthesis/cleanups.py`."""


def last_name_first(name):
    """
    >>> last_name_first("Ada Lovelace")
    'Lovelace, A.'
    >>> last_name_first("Grace Brewster Hopper")
    'Hopper, G.'
    """


# iso_date("March 5, 2021") -> "2021-03-05"
# iso_date("December 25, 1999") -> "1999-12-25"
def iso_date(text):
    pass


def even_squares(numbers):
    raise NotImplementedError


def test_even_squares():
    assert even_squares([1, 2, 3, 4]) == [4, 16]
    assert even_squares([10, 7, 6]) == [100, 36]
    assert even_squares(numbers=[5]) == []
