"""The result of testing a tool, as text, JSON or HTML."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from textwrap import indent

from branchline import sources
from branchline.coverage.counts import Coverage
from branchline.coverage.layout import NodeId
from branchline.languages.base import Key
from branchline.processes.commands import gist
from branchline.testing.constructs import constructs_of_key
from branchline.testing.grouping import FailureGroup
from branchline.testing.sets import SetProgram
from branchline.wording import plural

_GROUPS_SHOWN = 10
_LINES_SHOWN = 20
_IDS_SHOWN = 3


@dataclass(frozen=True)
class ToolReport:
    programs: Sequence[SetProgram]
    failed: int
    groups: Sequence[FailureGroup]

    @property
    def headline(self) -> str:
        totals = f"{len(self.programs) - self.failed:,} passed, {self.failed:,} failed"
        return f"{totals}, in {plural(len(self.groups), 'group')}." if self.groups else f"{totals}."

    def as_text(self) -> str:
        parts = ["\n".join(_lines(group)) for group in self.groups[:_GROUPS_SHOWN]]
        if more := self.groups[_GROUPS_SHOWN:]:
            parts.append("\n".join([*map(_title, more), "--format json has their programs."]))
        text = "\n\n".join([*parts, self.headline]) + "\n"
        return "".join(each if each.isprintable() or each in "\n\t" else "?" for each in text)

    def as_json(self) -> str:
        groups = [
            {
                "construct": _name(group),
                "count": len(group.ids),
                "ids": group.ids,
                "message": group.failure.message,
                "reduced": group.example.text,
                "stdin": group.example.stdin,
                "not_reduced": group.not_reduced,
                "language": group.language.layout.language.name,
                "failing_with_construct": group.tally[0],
                "programs_with_construct": group.tally[1],
            }
            for group in self.groups
        ]
        result = {"passed": len(self.programs) - self.failed, "failed": self.failed, "groups": groups}
        return json.dumps(result, indent=2, ensure_ascii=False) + "\n"

    def as_html(self) -> str:
        from branchline.coverage.report import link, render_html

        coverages: dict[str, Coverage] = {}
        marks: dict[str, dict[NodeId, str]] = {}
        sections = []
        for language in dict.fromkeys(program.language for program in self.programs):
            layout, summary = language.layout, Counter[Key]()
            for program in self.programs:
                if program.language == language:
                    summary.update(layout.language.read(program.text, language.source_format).summary)
            title = layout.language.full_title
            coverages[title], marks[title] = Coverage(layout, summary), {}
            for group in (each for each in self.groups if each.language == language):
                nodes = [
                    node
                    for key in (summary if group.construct else ())
                    for construct, found in constructs_of_key(layout, key).items()
                    if construct == group.construct
                    for node in found
                ]
                marks[title] |= dict.fromkeys(nodes, "{:,} of {:,} programs fail".format(*group.tally))
                heading, *details = map(escape, _lines(group))
                diagram = f"<p>{link(title, nodes[0][0], 'Show the diagram')}</p>" if nodes else ""
                sections.append(f"<h2>{heading}</h2><pre>{chr(10).join(details)}</pre>{diagram}")
        failures = {"Failures": f"<h1>{self.headline}</h1>{''.join(sections)}"}
        return render_html(coverages, sections=failures, title="Test of a tool", marks=marks)


def _name(group: FailureGroup) -> str:
    return group.construct.name if group.construct else "no construct stands out"


def _title(group: FailureGroup) -> str:
    failing, programs = group.tally
    return f"{_name(group)}: {failing:,} of {programs:,} fail" if programs else _name(group)


def _lines(group: FailureGroup) -> Iterator[str]:
    yield _title(group)
    more = f" and {len(group.ids) - _IDS_SHOWN:,} more" if len(group.ids) > _IDS_SHOWN else ""
    yield f"  {', '.join(group.ids[:_IDS_SHOWN])}{more}"
    yield f"  {gist(group.failure.message)}"
    text, stdin = group.example
    if group.not_reduced:
        yield f"  Not reduced: {group.not_reduced}."
    if stdin:
        yield f"  With the input {stdin!r}:"
    lines = sources.split_lines(text)
    if not group.not_reduced or len(lines) <= _LINES_SHOWN:
        yield indent("".join(lines[:_LINES_SHOWN]).rstrip(), "    ")
        if len(lines) > _LINES_SHOWN:
            yield f"    ... and {plural(len(lines) - _LINES_SHOWN, 'line')} more"
