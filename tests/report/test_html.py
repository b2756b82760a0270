import re
from html import unescape
from html.parser import HTMLParser

import pytest

from branchline import languages
from branchline.coverage.counts import Coverage
from branchline.coverage.gaps import ranked_gaps
from branchline.coverage.layout import layout_for
from branchline.coverage.report import link, render_html
from branchline.coverage.report.analysis import GapAnalysis
from branchline.coverage.report.figures import Figures
from branchline.coverage.report.overview import overview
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
    assert re.findall(r'data-sheet="[^"]*">([^<]*)', html) == ["Sum", "&lt;before&gt;", "after"]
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
    assert re.search(r"PL/I \(\w+\) grammar coverage", html)
    assert re.search(r"Python 3\.\d+ grammar coverage", html)
    assert "zq_" not in html.lower()
    assert folder.name not in html


def test_a_deep_unfolding_keeps_the_visited_contexts_and_says_what_it_drops():
    html = render_html({"Python": covering(PYTHON, depth=3)})
    assert '["module","def","for"]' in Page(html).values("data-in")
    assert "less visited" in html
    assert len(html) < 20_000_000


@pytest.mark.parametrize("target", [1, 2])
def test_the_figures_add_up_to_the_coverage(target):
    coverage = covering(PYTHON, 2, 1, target=target)
    assert {rule: (t.covered, t.nodes) for rule, t in Figures(coverage).by_rule.items()} == coverage.by_rule()


def test_a_reference_that_leaves_no_node_still_draws():
    coverage = covering(PYTHON, depth=1, against=covering("", depth=1))
    assert "of the 0 choices" in overview(Figures(coverage), GapAnalysis(coverage), None, 600)


def test_the_ranked_gaps_come_before_any_picture_and_with_their_uses():
    coverage = covering(PYTHON, against=covering(PYTHON + "while 1:\n    del x\n" * 3 + "assert x\n"))
    html = overview(Figures(coverage), GapAnalysis(coverage), None, 600)
    rows = re.findall(r'class="name">(.*?)</span><small>(\d+) use', html[: html.index('class="squares')])
    listed = [(unescape(re.sub("</?code>", "`", name)), int(uses)) for name, uses in rows]
    gaps = sorted(ranked_gaps(coverage), key=lambda gap: gap.is_sequence)
    assert listed == [(gap.construct, gap.uses) for gap in gaps] and listed[0][1] >= 3


def test_an_analysis_holds_until_a_gap_opens_or_closes():
    analysis = GapAnalysis(covering("x = 1\n" * 5))
    assert analysis.holds_for(covering("y = 2\n" * 6)) and not analysis.holds_for(covering("x = -1\n" * 5))


def test_a_marked_node_says_why_and_a_section_links_to_it():
    diagram = ((), "unary_operation")
    html = render_html(
        {"Set": covering(PYTHON)},
        sections={"Failures": link("Set", diagram, "<minus>")},
        marks={"Set": {(diagram, 0): "4 of <4> fail"}},
    )
    assert Page(html).values("data-marked").count("[0]") == 1 and "; 4 of &lt;4&gt; fail</title>" in html
    assert 'data-sheet="Set" data-rule="unary_operation" data-context="[]">&lt;minus&gt;<' in html
