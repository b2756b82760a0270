"""What the reader's tests share."""

from collections import Counter
from functools import cache
from pathlib import Path

from branchline import languages
from branchline.grammar.graph import Graph
from branchline.languages.base import STATISTIC
from branchline.settings import SourceFormat

PLI = languages.load("pli")
EXAMPLES = {
    path.name: path.read_text(encoding="utf-8")
    for path in sorted((Path(__file__).parents[2] / "examples" / "pli").iterdir())
}


@cache
def graph(rule):
    return Graph(PLI.grammar.rules[rule], 1)


def read(text, **source_format):
    """Every key of every text that a test reads is held to the grammar."""
    reading = PLI.read(text, SourceFormat(**source_format))
    for context, rule, children in reading.summary:
        assert rule.startswith(STATISTIC) or graph(rule).trace(children) is not None, (rule, children)
        assert context or rule != PLI.sequence_rule
    return reading


def summary(text, **source_format):
    reading = read(text, **source_format)
    assert reading.errors == []
    assert reading.summary
    return counted(reading.summary)


def counted(keys):
    """Without the statistics, which are no nodes."""
    return Counter({key: times for key, times in keys.items() if not key[1].startswith(STATISTIC)})


def errors(text, **source_format):
    """Each error as (line from 1, message)."""
    return [(error.span.line + 1, error.message) for error in read(text, **source_format).errors]


def procedure(*lines):
    return "\n".join([" P: PROC;", *(f" {line}" for line in lines), " END P;", ""])


def children(text, rule):
    """The children of each occurrence of a rule, as words."""
    found = Counter()
    for (_, name, symbols), count in summary(text).items():
        if name == rule:
            found[" ".join(symbols)] += count
    return sorted(found.elements())


def blocks(text):
    found = Counter()
    for (context, rule, symbols), count in read(text).summary.items():
        if rule == "block":
            found[f"{'/'.join(context)}: {' '.join(symbols)}".replace("_stmt", "")] += count
    return sorted(found.elements())
