"""What `branchline coverage` prints, in each of its formats."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from typing import Any

from branchline.coverage.counts import Coverage, Share
from branchline.coverage.gaps import Gap, left_out_gaps, ranked_gaps
from branchline.coverage.index import Index, Totals
from branchline.coverage.locations import ExampleLocation, examples
from branchline.coverage.reading import FileError
from branchline.coverage.survey import Corpus
from branchline.languages import profiles
from branchline.wording import plural

_CONSTRUCTS_SHOWN, _SEQUENCES_SHOWN, _ERRORS_SHOWN, _MEMBERS_SHOWN = 20, 5, 20, 5
_LEFT_OUT_SHOWN = 5
_EXAMPLES_IN_JSON = 200


def as_profile(corpus: Corpus) -> str:
    saved = {corpus.coverage(name).language.name: corpus.profile(name) for name in corpus.index.languages()}
    return profiles.dumps(saved)


def as_html(corpus: Corpus) -> str:
    from branchline.coverage.report import render_html

    names = {corpus.coverage(name).language.title: name for name in corpus.languages}
    totals = {title: corpus.index.totals(name) for title, name in names.items()}
    return render_html({title: corpus.coverage(name) for title, name in names.items()}, totals=totals)


def as_json(corpus: Corpus) -> str:
    settings, skipped = corpus.settings, dict(sorted(corpus.survey.skipped.items()))
    results = {corpus.coverage(name).language.name: _language_json(corpus, name) for name in corpus.languages}
    document = {"n": settings.unfold, "depth": settings.depth, "skipped": skipped, "languages": results}
    return json.dumps(document) + "\n"


def _language_json(corpus: Corpus, name: str) -> dict[str, Any]:
    coverage = corpus.coverage(name)
    gaps, familiar = ranked_gaps(coverage), coverage.familiar_statements
    found = _examples(corpus, coverage, gaps[:_EXAMPLES_IN_JSON])
    return {
        "gaps": [_gap_json(gap, found.get(gap)) for gap in gaps],
        "dialect": coverage.language.dialect,
        **_share_json(Share(coverage.covered, coverage.nodes)),
        "constructs": _share_json(coverage.constructs),
        "sequences": _share_json(coverage.sequences),
        "familiar_statements": familiar and _share_json(familiar, "statements", "familiar"),
        **_totals_json(corpus.index, name),
        "against": corpus.against and _totals_json(corpus.against, name),
        "excluded": coverage.excluded(),
        "excluded_gaps": left_out_gaps(coverage),
        "rules": {
            rule: [
                {"label": coverage.layout.label(rule, node), "count": count}
                for node, count in enumerate(coverage.summed(rule))
            ]
            for rule in coverage.layout.graphs
        },
    }


def _gap_json(gap: Gap, example: ExampleLocation | None) -> dict[str, Any]:
    return {
        "construct": gap.construct,
        "rule": gap.rule,
        "kind": "sequence" if gap.is_sequence else "construct",
        "uses": gap.uses,
        "files": gap.files,
        "example": example and {"file": _short(example.file), "line": example.line},
    }


def _share_json(share: Share, whole: str = "nodes", part: str = "covered") -> dict[str, Any]:
    return {whole: share.whole, part: share.part, "percent": share.percent}


def _totals_json(index: Index, name: str) -> dict[str, Any]:
    totals = index.totals(name)
    errors = [error._replace(file=_short(error.file))._asdict() for error in totals.errors]
    sizes = {"files": totals.files, "lines": totals.lines, "statements": totals.statements}
    return sizes | {"errors": errors, "members": totals.members, "missing_members": totals.missing_members}


def as_text(corpus: Corpus) -> str:
    lines = (line for name in corpus.languages for line in _language_text(corpus, name))
    return "".join(_printable(line) + "\n" for line in lines)


def _language_text(corpus: Corpus, name: str) -> Iterator[str]:
    coverage, totals = corpus.coverage(name), corpus.index.totals(name)
    layout = coverage.layout
    yield (
        f"{coverage.language.full_title}: {coverage.percent}% covered, {coverage.covered:,} of "
        f"{plural(coverage.nodes, 'node')} (N={layout.unfold}, D={layout.depth})"
    )
    yield from _gaps_text(corpus, coverage)
    yield ""
    shares = {"Constructs": coverage.constructs, "Statement sequences": coverage.sequences}
    if familiar := coverage.familiar_statements:
        shares["Statements compared against that hold nothing unseen"] = familiar
    for title, share in shares.items():
        if share.whole:
            yield f"{title}: {share.percent}% ({share.part:,} of {share.whole:,})"
    yield from _totals_text("Input", totals)
    if corpus.against:
        yield from _totals_text("Compared against", corpus.against.totals(name))
    if excluded := coverage.excluded():
        yield from ("", "Nodes left out:", *(f"{n:>9,}  {reason}" for reason, n in excluded.items()))
    if left_out := left_out_gaps(coverage):
        yield from ("", "Left out, though the input lacks them and the code compared against uses them:")
        yield from (f"{uses:>9,}  {name}" for name, uses in list(left_out.items())[:_LEFT_OUT_SHOWN])
    yield from _errors_text("Errors", totals.errors)
    if corpus.against:
        yield from _errors_text("Errors in the code compared against", corpus.against.totals(name).errors)
    yield ""


def _gaps_text(corpus: Corpus, coverage: Coverage) -> Iterator[str]:
    gaps = ranked_gaps(coverage)
    constructs, sequences = ([gap for gap in gaps if gap.is_sequence == wanted] for wanted in (False, True))
    tables = {
        "Missing constructs": (constructs[:_CONSTRUCTS_SHOWN], len(constructs)),
        "Missing in statement sequences": (sequences[:_SEQUENCES_SHOWN], len(sequences)),
    }
    found = _examples(corpus, coverage, [gap for shown, _ in tables.values() for gap in shown])
    for title, (shown, count) in tables.items():
        if not shown:
            continue
        order = ", the most used first" if coverage.against else ", the most common in public code first"
        yield from ("", f"{title}{order * bool(shown[0].uses or shown[0].common)}:")
        if coverage.against:
            yield f"{'uses':>9}{'files':>7}"
        width = max(len(gap.construct) for gap in shown)
        for gap in shown:
            figures = f"{gap.uses:>9,}{gap.files:>7,}" if coverage.against else ""
            where = f"{_short(found[gap].file)}:{found[gap].line}" if gap in found else ""
            yield f"{figures}  {gap.construct:{width}}  {where}".rstrip()
        if count > len(shown):
            yield f"{' ' * len(figures)}  and {count - len(shown):,} more; --format json lists them all"


def _totals_text(title: str, totals: Totals) -> Iterator[str]:
    yield f"{title}: {', '.join(map(plural, totals[:3], ('file', 'line', 'statement')))}"
    if missing := totals.missing_members:
        names = ", ".join([*missing[:_MEMBERS_SHOWN], *["..."] * (len(missing) > _MEMBERS_SHOWN)])
        yield f"  {len(missing):,} of {plural(totals.members, 'included member')} not found: {names}"
        yield "  Their names are of unknown type. --include DIR says where else to look."


def _errors_text(title: str, errors: Sequence[FileError]) -> Iterator[str]:
    if errors:
        yield from ("", f"{title}:")
    for error in errors[:_ERRORS_SHOWN]:
        yield f"{_short(error.file)}:{error.line}: {error.message}"
    if len(errors) > _ERRORS_SHOWN:
        yield f"and {len(errors) - _ERRORS_SHOWN:,} more; --format json lists them all"


def _examples(corpus: Corpus, coverage: Coverage, gaps: Sequence[Gap]) -> dict[Gap, ExampleLocation]:
    survey, index = corpus.against_survey, corpus.against
    return examples(gaps, coverage, survey, index) if survey and index else {}


def _short(file: str) -> str:
    return file.removeprefix(os.getcwd().rstrip(os.sep) + os.sep)


def _printable(text: str) -> str:
    """A file's name or text must not steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)


FORMATS = {"text": as_text, "json": as_json, "html": as_html, "profile": as_profile}
