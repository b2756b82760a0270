from branchline.execution.examples import Example, Spec


def spec_of(*rows):
    """Each row is a call's arguments, then its result."""
    return Spec("function", tuple(Example(row[:-1], row[-1]) for row in rows))


LAST_WORD = spec_of(("ada king", "king"), ("alan m turing", "turing"), ("grace b hopper", "hopper"))
EVENS = spec_of(([1, 2, 3, 4], [2, 4]), ([7, 10, 5], [10]), ([6, 9, 12, 8, 3], [6, 12, 8]))
PRODUCT = Spec("stdio", tuple(Example((f"{a} {b}\n",), f"{a * b}\n") for a, b in [(3, 4), (5, 9), (7, 2)]))
