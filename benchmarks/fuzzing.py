"""Damaged files and random bytes through everything that the editor asks of a language.

python -m benchmarks.fuzzing LANGUAGE FOLDER... [--seconds 60] [--seed 0] [--keep FOLDER]
"""

import argparse
import re
import signal
import time
import traceback
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from random import Random

from branchline import languages, sources
from branchline.coverage.counts import Coverage
from branchline.coverage.layout import layout_for
from branchline.generation.examples import next_paths
from branchline.grammar.graph import Path as GrammarPath
from branchline.languages.base import STATISTIC, Document, Language, Style, Writer
from branchline.languages.python.syntax import parser as python_parser
from branchline.settings import SourceFormat

LIMIT = 5
"""CPU-seconds for one input."""
EDITS = 6
"""Of one open document."""
PIECE = re.compile(r"\w+|[ \t]+|.", re.S)
ODD = [*"\n\r\t\f\0\x1a\\'\"()[]{};:,%#@*😀é\u2028\udcaa\ufeff", "/*", "*/", '"""', "\\\n", "\n ", "\n\n"]


def damaged(text: str, other: str, rng: Random) -> str:
    pieces, donor = PIECE.findall(text), PIECE.findall(other) or [" "]
    at, source = rng.randint(0, len(pieces)), rng.randrange(len(donor))
    typed = rng.choice([[], [rng.choice(ODD)], donor[source : source + rng.choice((1, 3, 30))]])
    pieces[at : at + rng.choice((0, 1, 1, 4, 50))] = typed * rng.choice((1, 1, 1, 1, 2, 40))
    return "".join(pieces)


def versions(language: Language, files: Sequence[Path], rng: Random) -> Iterator[str]:
    """The texts of one document: random bytes, or a file, whole or in part, that is damaged more and more."""
    text, other = (language.decode(rng.choice(files).read_bytes(), None) for _ in range(2))
    if rng.random() < 0.1:
        text = language.decode(rng.randbytes(rng.randrange(400)), None)
    elif len(text) > 6000 or rng.random() < 0.3:
        lines = sources.split_lines(text)
        text = "".join(lines[rng.choice((0, rng.randint(0, len(lines)))) :][: rng.choice((5, 20, 100))])
    for _ in range(EDITS):
        yield text
        text = damaged(text, other[:6000], rng)


def examine(language: Language, document: Document, text: str, line: int) -> None:
    reading = document.update(text)
    assert reading == language.read(text, SourceFormat()), "the open document differs from a fresh reading"
    uses = list(document.uses())
    counted = {key: times for key, times in reading.summary.items() if not key[1].startswith(STATISTIC)}
    assert Counter(use.key for use in uses if not use.key[1].startswith(STATISTIC)) == counted, (
        "the uses differ from the counts"
    )
    assert all(len(list(use.children)) == len(use.key[2]) for use in uses), "a child has no place"
    for error in reading.errors:
        assert error.message.encode()
        assert error.span.line <= sources.count_lines(text), "an error lies outside the text"
    if language.name == "python":
        refused = isinstance(python_parser.parse(python_parser.normalize(text)), python_parser.ParseFailure)
        assert refused or not reading.errors, "valid Python has an error"
        assert reading.errors or not refused, "invalid Python has no error"
    list(document.uses(line))
    list(document.uses_of({use.key for use in uses[line::40]}))
    list(document.words())
    list(document.names())
    document.statement_words(line, 12)
    document.sections()
    language.recognises(text)
    if not reading.errors:
        language.check(text, SourceFormat())


def insert(language: Language, writer: Writer, path: GrammarPath, text: str, line: int, rng: Random) -> None:
    if found := writer.insertion(path, rng, text, line):
        lines = sources.split_lines(text + "\n")
        lines.insert(found.line, found.text)
        language.read("".join(lines), SourceFormat())


def too_slow(*_: object) -> None:
    raise TimeoutError(f"more than {LIMIT} CPU-seconds")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=languages.SUFFIXES)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--seconds", type=float, default=60, help="of CPU time")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the shortest input of each kind of fault")
    arguments = parser.parse_args()
    language = languages.load(arguments.language)
    found = (path for folder in arguments.folders for path in sorted(folder.rglob("*")))
    files = [path for path in found if languages.name_for(path.name) == language.name and path.is_file()]
    writer = language.writer(Style())
    paths = list(next_paths(Coverage(layout_for(language, 2, 1), Counter()), Random(arguments.seed)))
    faults: dict[str, list[str]] = {}
    inputs = 0
    signal.signal(signal.SIGPROF, too_slow)
    for number in count():
        if time.process_time() > arguments.seconds:
            break
        rng, document = Random(f"{arguments.seed} {number}"), language.open(SourceFormat())
        for text in versions(language, files, rng):
            inputs += 1
            line = rng.randint(0, sources.count_lines(text))
            signal.setitimer(signal.ITIMER_PROF, LIMIT)
            try:
                examine(language, document, text, line)
                insert(language, writer, rng.choice(paths), text, line, rng)
            except Exception as error:
                frame = traceback.extract_tb(error.__traceback__)[-1]
                kind = f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}: {frame.line}"
                faults.setdefault(kind, []).append(text)
                break
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
    print(f"{inputs:,} inputs, {sum(map(len, faults.values()))} faults")
    for number, (kind, texts) in enumerate(faults.items()):
        print(f"{number}: {len(texts)} x {kind}")
        if arguments.keep:
            (arguments.keep / f"{number}.txt").write_bytes(
                min(texts, key=len).encode(errors="surrogateescape")
            )


if __name__ == "__main__":
    main()
