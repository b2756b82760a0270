"""Whoever wrote a program, it is parsed again, checked, and counted for what it really covers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from branchline import languages, sources
from branchline.coverage.counts import describe, paths_taken
from branchline.coverage.layout import Layout
from branchline.grammar.graph import Path
from branchline.languages.base import STATISTIC, Style, Summary


class CheckResult(NamedTuple):
    summary: Summary
    taken: Sequence[Path]
    findings: Sequence[str]
    """Empty if the program is good."""


def examine(layout: Layout, text: str, paths: Sequence[Path], style: Style) -> CheckResult:
    """A good program has no error, uses nothing that the user excluded, and takes the first of `paths`."""
    language = layout.language
    parsed = language.read(text, style.source_format)
    check = language.check_runnable if style.runnable else language.check
    diagnostics = parsed.errors or check(text, style.source_format)
    findings = [f"line {each.span.line + 1}: {each.message}" for each in diagnostics]
    if layout.unwanted:
        used = layout.unwanted & symbols_in(parsed.summary)
        findings += [f"it must not use {language.grammar.label(symbol)}" for symbol in sorted(used)]
    if style.lines and language.sequence_rule:  # a user's grammar need not have lines
        (fewest, most), lines = style.lines, sources.count_lines(text)
        if not fewest <= lines <= most:
            findings.append(f"it has {lines} lines, and should have {fewest} to {most}")
    taken = list(paths_taken(layout, parsed.summary, paths))
    if not parsed.errors and paths and paths[0] not in taken:
        findings.append(f"it does not follow the format ({describe(layout, paths[0])})")
    return CheckResult(parsed.summary, taken, findings)


def symbols_in(summary: Summary) -> set[str]:
    """The rules and terminals that a program uses."""
    return {symbol for _, rule, children in summary if rule[0] != STATISTIC for symbol in children}


def suffix(language: str) -> str:
    return languages.SUFFIXES.get(language, (".txt",))[0]
