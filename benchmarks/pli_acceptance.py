"""How much real PL/I is read without an error, how many planted mistakes are reported, and how fast.

python benchmarks/pli_acceptance.py FOLDER... [--mutations 2000] [--skip messages]
"""

import argparse
import ast
import statistics
import sysconfig
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

from branchline import languages, sources
from branchline.languages.base import Word
from branchline.settings import Dialect

PLI = languages.load("pli")
STATEMENT_WORDS = ("DCL", "DECLARE", "CALL", "IF", "GOTO", "OPEN", "READ", "WRITE", "PUT", "EXEC", "ALLOCATE")
TYPED = "  TOTAL = TOTAL + 1;"
ATTRIBUTES = ("FIXED", "CHAR", "BIN", "DEC", "BIT", "INIT", "BASED", "STATIC", "POINTER", "PIC")


def is_word(*texts: str) -> Callable[[Word], bool]:
    return lambda word: word.kind in ("keyword", "operator") and word.text.upper() in texts


def misspelt(text: str) -> str:
    return text[0] + "Q" + text[2:]


# Each keeps the line's length, so nothing crosses a margin.
MISTAKES: dict[str, tuple[Callable[[Word], bool], Callable[[str], str]]] = {
    "lost )": (is_word(")"), lambda text: ""),
    "lost (": (is_word("("), lambda text: ""),
    "lost ;": (is_word(";"), lambda text: ""),
    "lost THEN": (is_word("THEN"), lambda text: ""),
    "lost =": (is_word("="), lambda text: ""),
    "lost quote": (lambda word: word.kind == "string" and word.text.endswith("'"), lambda text: text[:-1]),
    "operator for an operand": (lambda word: word.kind == "number", lambda text: "/"),
    "split name": (lambda w: w.kind == "variable" and len(w.text) > 4, lambda text: f"{text[:-2]} 7"),
    "misspelt statement": (is_word(*STATEMENT_WORDS), misspelt),
    "misspelt attribute": (is_word(*ATTRIBUTES), misspelt),
    "stray character": (lambda word: word.kind == "variable", lambda text: "?" + text[1:]),
}


def texts_in(folder: Path, skip: list[str]) -> Iterator[str]:
    for path in sorted(folder.rglob("*")):
        if languages.name_for(path.name) == "pli" and not set(skip) & set(path.parts):
            text = sources.read_text(path)
            if PLI.recognises(text) or not path.name.lower().endswith(languages.SHARED_SUFFIXES):
                yield text


def seconds_a_line_of_ast() -> float:
    texts = list(map(sources.read_text, Path(sysconfig.get_path("stdlib")).glob("*.py")))
    start = time.process_time()
    for text in texts:
        ast.parse(text)
    return (time.process_time() - start) / sum(map(sources.count_lines, texts))


def accept(texts: list[str]) -> list[str]:
    before = seconds_a_line_of_ast()
    start = time.process_time()
    clean = [text for text in texts if not PLI.read(text, Dialect()).errors]
    lines = sum(map(sources.count_lines, texts))
    a_line = (time.process_time() - start) / lines
    ratio = a_line / statistics.mean([before, seconds_a_line_of_ast()])
    print(f"  no error in {len(clean)} of {len(texts)} files ({len(clean) / len(texts):.1%})")
    print(f"  {lines:,} lines at {1 / a_line:,.0f} a CPU second: {ratio:.2f} times ast.parse's time a line")
    return clean


def mutate(texts: list[str], count: int, show: bool) -> None:
    """The text of an EXEC command belongs to another language, so no mistake is planted there."""
    rng = Random(0)
    planted, reported, alone = Counter[str](), Counter[str](), Counter[str]()
    while planted.total() < count:
        text = rng.choice(texts)
        document = PLI.open(Dialect())
        document.update(text)
        words = list(document.words())
        for kind, (fits, change) in MISTAKES.items():
            candidates = list(filter(fits, words))
            if not candidates:
                continue
            word = rng.choice(candidates)
            line, column, _, end = word.span
            statement = document.statement_words(line, column)
            if any(map(is_word("EXEC"), statement)) and word.text.upper() != "EXEC":
                continue
            lines = sources.split_lines(text)
            lines[line] = lines[line][:column] + change(word.text).ljust(end - column) + lines[line][end:]
            errors = PLI.read("".join(lines), Dialect()).errors
            planted[kind] += 1
            reported[kind] += bool(errors)
            within = range(statement[0].span.line, statement[-1].span.line + 1)
            if len(errors) == 1 and errors[0].span.line in within:
                alone[kind] += 1
            elif show:
                told = [(error.span.line - line, error.message) for error in errors[:3]]
                print(f"    {kind}: {lines[line].strip()[:70]!a} {told}")
    for kind in MISTAKES:
        print(f"    {kind:24} {planted[kind]:5} planted {reported[kind]:5} reported {alone[kind]:5} in place")
    shares = (f"{counter.total() / planted.total():.1%}" for counter in (reported, alone))
    print(
        "  {} planted mistakes: {} reported, {} as one error in that statement".format(
            planted.total(), *shares
        )
    )


def edit(texts: list[str]) -> None:
    """In the file nearest to 5,000 lines, move a half-typed line far away and then type one more key."""
    text = min(texts, key=lambda text: abs(sources.count_lines(text) - 5000))
    document = PLI.open(Dialect())
    document.update(text)
    lines, rng = sources.split_lines(text), Random(0)
    times: dict[str, list[float]] = {"far edit": [], "next key": [], "uses": [], "words": []}
    for _ in range(200):
        line = rng.randrange(len(lines))
        length = rng.randint(4, 19)
        marks = []
        edits = ["".join([*lines[:line], TYPED[:n] + "\n", *lines[line:]]) for n in (length, length + 1)]
        for edited in edits:
            marks.append(time.process_time())
            document.update(edited)
        marks.append(time.process_time())
        list(document.uses(line + 1))
        marks.append(time.process_time())
        document.statement_words(line + 1, 20)
        marks.append(time.process_time())
        for series, start, end in zip(times.values(), marks, marks[1:]):
            series.append(1000 * (end - start))
    figures = ", ".join(
        f"{name} {statistics.quantiles(series, n=20)[-1]:.1f}" for name, series in times.items()
    )
    print(f"  in {len(lines):,} lines, CPU ms at the 95th percentile: {figures}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--mutations", type=int, default=2000)
    parser.add_argument("--skip", action="append", default=[], help="a subfolder to leave out")
    parser.add_argument("--show", action="store_true", help="print each mistake that is not one error there")
    arguments = parser.parse_args()
    PLI.read("", Dialect())  # loads the tables
    for folder in arguments.folders:
        print(folder)
        clean = accept(list(texts_in(folder, arguments.skip)))
        if arguments.mutations:
            mutate(clean, arguments.mutations, arguments.show)
        edit(clean)


if __name__ == "__main__":
    main()
