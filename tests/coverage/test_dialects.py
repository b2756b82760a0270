"""Which version of a language is measured."""

import pytest

from branchline import languages, settings
from branchline.coverage.reading import Entry
from branchline.errors import BranchlineError
from tests.coverage.indexing import PLI, index_of

PROJECT = {"pyproject.toml": '[project]\nrequires-python = ">=3.11"\n', "a.py": "x = 1"}
MATCH = "match x:\n    case 1:\n        pass\n"


def dialect(index, name="python", against=None, **given):
    return index.coverage(name, settings.Settings().updated(given, "the test"), against).language.dialect


def test_a_setting_wins_over_the_project_and_touches_only_its_own_language(files):
    index = index_of(files({**PROJECT, "b.pli": PLI}))
    assert dialect(index) == dialect(index, dialect="classic") == "3.11"
    both = ["Classic", "3.13"]
    assert (dialect(index, dialect=both), dialect(index, "pli", dialect=both)) == ("3.13", "classic")


def test_the_default_follows_edits_in_both_directions(files):
    index = index_of(files({"a.py": "x = 1"}))
    before = dialect(index)
    index.put(
        "b", Entry.of("b", "python", MATCH, languages.load("python").read(MATCH, settings.SourceFormat()))
    )
    assert (before, dialect(index)) == ("3.9", "3.10")
    index.put("b", None)
    assert dialect(index) == before


def test_an_older_input_hides_nothing_that_production_uses(files):
    root = files({"train/.python-version": "3.9", "train/a.py": "x = 1", "prod/a.py": MATCH})
    assert dialect(index_of(root / "train"), against=index_of(root / "prod")) == "3.10"


def test_a_version_given_as_a_number_is_refused_because_it_may_have_lost_a_zero(files):
    with pytest.raises(BranchlineError, match="dialect must be"):
        settings.for_folder(files({"branchline.toml": "dialect = 3.10"}))


def test_every_view_names_the_version(files, branchline):
    files(PROJECT)
    assert branchline("coverage", ".").stdout.startswith("Python 3.11: ")
    assert branchline("paths", ".", "--dialect", "3.12").stdout.startswith("Python 3.12 ")
    assert branchline("coverage", ".", "--format", "json").json()["languages"]["python"]["dialect"] == "3.11"
