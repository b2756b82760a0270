import ast
from random import Random

import pytest

from branchline.aster.tokenizer.automaton import INITIAL, Automaton
from branchline.aster.tokenizer.vocabulary import Vocabulary, content_type, count_pairs
from branchline.errors import BranchlineError

SWEPT = ["def f(a):\n    return a.split(' ')[0]", "def f(a, b):\n    return len(a) + b * 0.5"]
VOCABULARY = Vocabulary.from_sweep(count_pairs(SWEPT), 1024)


def accepts(source):
    state, automaton = INITIAL, Automaton(VOCABULARY)
    for token in VOCABULARY.tokens(source):
        state = state and automaton.advance(state, token)
    return bool(state and state.finished)


def test_a_swept_program_takes_one_token_for_each_leaf():
    assert len(VOCABULARY.tokens(SWEPT[0])) == 7


def test_a_program_unlike_any_swept_is_spelled():
    source = "while unseen.größe[1:] < 12345.678 not in {'\\ud800é': b'x'}:\n    continue\n"
    assert VOCABULARY.source(VOCABULARY.tokens(source)) == source
    assert accepts(source)


def test_imports_are_implied_by_the_names_used():
    body = "print(re.I, Counter(), datetime.date, dt)\n"
    source = "import re\nfrom collections import Counter\nimport datetime\nimport math as dt\n" + body
    assert VOCABULARY.source(VOCABULARY.tokens(source)) == source
    assert VOCABULARY.tokens("import re\nre.I") == VOCABULARY.tokens("re.I")


def test_contents_have_the_papers_types():
    pairs = [("Name", "len"), ("Num", "7"), ("Str", "!"), ("Num", "0.5"), ("Id", "numpy"), ("Name", "var_0")]
    assert [content_type(*pair) for pair in pairs] == ["built-in", "digit", "ASCII", "float", "wild", "pool"]


@pytest.mark.parametrize(
    "source", ["break", "return 1", "for a in b:\n def f(): continue", "for a in b: pass\nelse: break"]
)
def test_a_jump_needs_something_to_leave(source):
    assert not accepts(source)
    assert accepts("def f():\n for a, *b in c:\n  if a: break\n  return")


def test_every_walk_that_the_automaton_allows_has_the_shape_of_a_program():
    rng, automaton = Random(0), Automaton(VOCABULARY)
    syntax = [
        token
        for token in range(len(VOCABULARY))
        if (piece := VOCABULARY.piece(token)) and piece.content is None
    ]
    closers = [token for token in syntax if VOCABULARY.piece(token).syntax in (")", "Name")]
    parsed = 0
    for _ in range(150):
        state, tokens = INITIAL, []
        while not state.finished and len(tokens) < 200:
            if automaton.advance(state, ord("a")):
                text = b"1" if VOCABULARY.piece(tokens[-1]).syntax.endswith(("Num", "Flag")) else b"a"
                chosen = [*text, 256]
            else:
                options = closers * (len(tokens) > 6) + rng.sample(syntax, len(syntax))
                chosen = [next(token for token in options if automaton.advance(state, token))]
            for token in chosen:
                state = automaton.advance(state, token)
            tokens += chosen
        try:
            parsed += state.finished and bool(ast.parse(VOCABULARY.source(tokens)).body)
        except BranchlineError as error:  # about a content or a version, never about the structure
            assert not any(word in str(error) for word in ("expected", "missing", "closed", "follow"))
        except SyntaxError:
            pass  # such as a slice outside brackets, which the beam drops when it compiles its candidates
    assert parsed > 60
