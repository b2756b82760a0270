import re
from html.parser import HTMLParser

import pytest

from branchline import languages
from branchline.coverage.counts import Coverage
from branchline.coverage.layout import layout_for
from branchline.coverage.report import render_html
from branchline.coverage.report.figures import Figures
from branchline.coverage.report.overview import overview
from branchline.coverage.report.proposals import Proposals
from branchline.settings import SourceFormat

PYTHON = "def f(x):\n    for y in x:\n        print(-y, -x)\n"


def covering(text, unfold=1, depth=0, **options):
    language = languages.load("python")
    return Coverage(
        layout_for(language, unfold, depth), language.read(text, SourceFormat()).summary, **options
    )


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.tags if attribute in attributes]


@pytest.fixture(scope="module")
def report():
    return render_html({"Python": covering(PYTHON, depth=1)})


def test_the_report_refers_to_nothing_outside_itself(report):
    page = Page(report)
    assert not page.values("src") + page.values("href") + page.values("style")
    assert not re.search(r"url\(|@import|https?:", report)
    assert page.values("content")[0].startswith("default-src 'none'; style-src 'sha256-")


def test_every_link_leads_to_a_page(report):
    page = Page(report)
    assert set(page.values("data-rule")) - {""} == set(page.values("data-page"))
    assert set(page.values("data-context")) <= set(page.values("data-in"))


def test_rules_are_listed_from_the_least_covered_up(report):
    shares = [int(a) / int(b) for a, b in re.findall(r"</code><span>(\d+)/([1-9]\d*)</span>", report)]
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)


def test_a_node_shows_its_count(report):
    assert "<title>-: 2 visits</title>" in report


def test_the_same_coverage_gives_the_same_file(report):
    assert render_html({"Python": covering(PYTHON, depth=1)}) == report


def test_sections_come_first_and_names_stay_text():
    html = render_html(
        {"<before>": covering(""), "after": covering(PYTHON)},
        sections={"Sum": "<p>12 programs</p>"},
        title="<t>",
    )
    assert re.findall(r'data-sheet="\d"[^>]*>([^<]*)', html) == ["Sum", "&lt;before&gt;", "after"]
    assert "<p>12 programs</p>" in html
    assert "<t>" not in html


def test_the_command_writes_nothing_of_the_workspace(branchline, files):
    folder = files(
        {
            "zq_folder/zq_file.py": "def zq_name():\n    return 'zq_text'  # zq_comment\nzq_broken = = 1\n",
            "zq_folder/zq_member.pli": " ZQ_P: PROC; /* zq_note */ PUT LIST('zq_text'); ZQ_X = = 1; END;\n",
        }
    )
    html = branchline("coverage", folder / "zq_folder", "--format", "html", "-n", "1", "--depth", "0").stdout
    assert "PL/I grammar coverage" in html
    assert "Python grammar coverage" in html
    assert "zq_" not in html.lower()
    assert folder.name not in html


def test_a_deep_unfolding_keeps_the_visited_contexts_and_says_what_it_drops():
    html = render_html({"Python": covering(PYTHON, depth=3)})
    assert '["module", "def", "for"]' in Page(html).values("data-in")
    assert "less visited" in html
    assert len(html) < 20_000_000


@pytest.mark.parametrize("target", [1, 2])
def test_the_figures_add_up_to_the_coverage(target):
    coverage = covering(PYTHON, 2, 1, target=target)
    assert {rule: (t.covered, t.nodes) for rule, t in Figures(coverage).by_rule.items()} == coverage.by_rule()


def test_a_reference_that_leaves_no_node_still_draws():
    coverage = covering(PYTHON, depth=1, against=covering("", depth=1))
    assert "of the 0 nodes" in overview(Figures(coverage), Proposals(coverage).next_paths, None, 600)


def test_each_proposed_path_closes_a_gap_in_a_diagram_of_its_own():
    coverage = covering(PYTHON, 2, 1)
    paths = Proposals(coverage).next_paths
    assert len({(path.context, path.rule) for path in paths}) == len(paths) > 3
    assert all(map(coverage.gaps, paths))
