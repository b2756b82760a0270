import pytest

from branchline import settings
from branchline.errors import BranchlineError


@pytest.mark.parametrize(
    "saved",
    [
        {"branchline.toml": "format = 1\nunfold = 4\nexclude-rules = ['x']"},
        {"branchline.toml": "Unfold = 4\rexcludeRules = ['x']\r".encode("utf-16")},
        {"pyproject.toml": "[Tool.Branchline]\nFORMAT = '1'\nunfold = 4\nexclude_rules = ['x']\n\x1a"},
        {"branchline.toml": "[branchline]\nunfold = 4\nexclude_rules = ['x']"},
        {"pyproject.toml": "\ufeff[tool.branchline]\r\nunfold = 4\r\nexclude_rules = ['x']"},
    ],
)
def test_settings_are_found_above_a_folder_however_they_are_saved(files, saved):
    root = files({**saved, "src/pyproject.toml": "[project]"})
    assert settings.for_folder(root / "src") == settings.Settings(unfold=4, exclude_rules=("x",))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("llm_url = 'http://127.0.0.1:1'", "a workspace cannot set llm_url"),
        ("model_file = 'weights'", "a workspace cannot set model_file"),
        ("unfold = 99", "unfold must be a number from 1 to 16"),
        ("unfol = 2", "did you mean unfold"),
        ("encoding = 'rot13'", "there is no encoding 'rot13'"),
        ("[[files]]\npattern = '*'\nmargins = [72, 2]", "margins must be two columns"),
        pytest.param("x = " + "[" * 5000, "recursion|nested", id="deep"),
        ("[[files]]\nlanguage = 'pli'", "each with a pattern"),
        ("format = 2", "format 1"),
        ("unfold =", "line 1|end of document"),
    ],
)
def test_a_wrong_setting_is_named_with_its_file(files, text, message):
    with pytest.raises(BranchlineError, match=f"branchline.toml.*({message})"):
        settings.for_folder(files({"branchline.toml": text}))


def test_a_file_rule_may_be_written_in_any_case_and_spelling(files):
    root = files({"branchline.toml": "[[Files]]\nPattern = 'host/*'\nLanguage = 'PL/I'"})
    assert settings.for_folder(root).files == (settings.FileRule("host/*", "pli"),)


def test_another_tools_odd_table_is_none_of_our_business(files):
    assert settings.find_file(files({"pyproject.toml": "tool = 'branchline'"})) is None
