import re
from itertools import combinations, pairwise
from random import Random
from xml.etree import ElementTree

import pytest

from branchline import languages
from branchline.grammar import railroad
from branchline.grammar.graph import Graph
from branchline.grammar.railroad import abbreviate
from branchline.grammar.rules import read_grammar

PAPER = 'start: "a" "b"* "c"? "d"+'


def drawn(graph, grammar, counts=(), route=(), width=900):
    counts = [*counts, *[0] * (len(graph.nodes) - len(counts))]
    stops = [
        railroad.NodeView(
            grammar.label(node.symbol) if node.symbol else "ε",
            count,
            min(count, 5),
            node.symbol if node.symbol in grammar.rules else None,
        )
        for node, count in zip(graph.nodes, counts)
    ]
    return ElementTree.fromstring(railroad.draw(graph, stops, grammar.label, route, width))


def rule_of(text, n=2):
    grammar = read_grammar(text)
    return Graph(grammar.rules["start"], n), grammar


def boxes(svg):
    """Each node's left, top, right and bottom, by its number."""
    found = {}
    for node in svg.findall("g"):
        x, y = map(int, re.findall(r"-?\d+", node.get("transform")))
        width, height = (int(node.find("rect").get(name)) for name in ("width", "height"))
        found[int(node.get("data-node"))] = (x, y - height // 2, x + width, y + height // 2)
    return found


def route_pieces(svg):
    """The stretches of the proposed path as boxes, with their corners squared."""
    for track in svg.find("path[@class='route']").get("d").split("M")[1:]:
        numbers = list(map(int, re.findall(r"-?\d+", track)))
        points = list(zip(numbers[::2], numbers[1::2]))
        for (x, y), (u, v) in pairwise(points):
            yield min(x, u), min(y, v), max(x, u), max(y, v)


def touch(a, b):
    return a[0] <= b[2] and b[0] <= a[2] and a[1] <= b[3] and b[1] <= a[3]


def test_the_papers_figure_3_has_five_visited_nodes_of_sixteen():
    graph, grammar = rule_of(PAPER)
    visited = graph.trace(["A", "B", "D", "D"])
    svg = drawn(graph, grammar, [visited.count(node) for node in range(16)])
    titles = [node.findtext("title") for node in svg.findall("g") if "heat0" not in node.get("class")]
    assert len(svg.findall("g")) == 16
    assert titles == ["a: 1 visit", "b: 1 visit", "ε: 1 visit", "d: 1 visit", "d: 1 visit"]


@pytest.mark.parametrize("name", ["pli", "python"])
@pytest.mark.parametrize(("n", "width"), [(2, 480), (4, 1040)])
def test_every_rule_draws_each_node_once_apart_and_a_path_as_one_unbroken_track(name, n, width):
    grammar, rng = languages.load(name).grammar, Random(0)
    for rule, expression in grammar.rules.items():
        graph = Graph(expression, n)
        way = [graph.start]
        while way[-1] != graph.end:
            way.append(rng.choice(list(graph.digraph[way[-1]])))
        route = graph.spell(rule, (), way).nodes
        svg = drawn(graph, grammar, route=route, width=width)
        nodes, right, bottom = boxes(svg), int(svg.get("width")), int(svg.get("height"))
        assert sorted(nodes) == list(range(len(graph.nodes))), rule
        assert right <= width * 1.15, rule
        assert all(box[0] > 0 < box[1] and box[2] < right and box[3] < bottom for box in nodes.values()), rule
        assert not any(touch(a, b) for a, b in combinations(nodes.values(), 2)), rule

        pieces = list(route_pieces(svg))
        assert {node for node, box in nodes.items() if any(touch(box, p) for p in pieces)} == set(route), rule
        signs = [[int(sign.get(side)) for side in ("x", "y", "width")] for sign in svg.findall("rect")]
        pieces += [nodes[node] for node in route]
        bridges = [(x, y, x + across, y + 16) for x, y, across in signs]
        reached, left = [pieces[0]], pieces[1:] + bridges
        for piece in reached:
            reached += [other for other in left if touch(piece, other)]
            left = [other for other in left if not touch(piece, other)]
        assert set(left) <= set(bridges), rule


def test_a_long_statement_sequence_takes_a_row_for_each_kind_at_n_4():
    grammar = languages.load("pli").grammar
    graph = Graph(grammar.rules["block"], 4)
    rows = {top for _, top, _, _ in boxes(drawn(graph, grammar, width=1040)).values()}
    assert len(rows) == len(graph.nodes) // 15 > 40


def test_four_hundred_options_fill_columns():
    graph, grammar = rule_of("start: " + " | ".join(f'"WORD{number}"' for number in range(400)))
    svg = drawn(graph, grammar, width=1000)
    assert int(svg.get("width")) <= 1000
    assert len({left for left, *_ in boxes(svg).values()}) >= 6


def test_counts_move_no_node():
    graph, grammar = rule_of(PAPER)
    assert boxes(drawn(graph, grammar)) == boxes(drawn(graph, grammar, [987_654_321] * 16))


def test_markup_in_a_label_stays_text():
    graph, grammar = rule_of('start: "<script>" ("&" ("</g>" "&")*)')
    svg = drawn(graph, grammar)
    assert {"<script>", "&", "</g>"} <= {text.text for text in svg.iter("text")}


@pytest.mark.parametrize(
    ("count", "shown"),
    [(999, "999"), (1000, "1k"), (1299, "1.2k"), (9999, "9.9k"), (999_999, "999k"), (25_000_000, "25M")],
)
def test_a_count_takes_four_characters_and_is_never_rounded_up(count, shown):
    assert abbreviate(count) == shown
