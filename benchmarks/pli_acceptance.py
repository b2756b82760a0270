"""How much real PL/I is read without an error, and how many planted mistakes are reported.

python -m benchmarks.pli_acceptance FOLDER... [--mutations 2000] [--skip messages]
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

from branchline import languages, sources
from branchline.languages.base import Word
from branchline.settings import SourceFormat

PLI = languages.load("pli")
STATEMENT_WORDS = ("DCL", "DECLARE", "CALL", "IF", "GOTO", "OPEN", "READ", "WRITE", "PUT", "EXEC", "ALLOCATE")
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


def accept(texts: list[str]) -> list[str]:
    clean = [text for text in texts if not PLI.read(text, SourceFormat()).errors]
    print(f"  no error in {len(clean)} of {len(texts)} files ({len(clean) / len(texts):.1%})")
    return clean


def mutate(texts: list[str], count: int, show: bool) -> None:
    """The text of an EXEC command belongs to another language, so no mistake is planted there."""
    rng = Random(0)
    planted, reported, alone = Counter[str](), Counter[str](), Counter[str]()
    while planted.total() < count:
        text = rng.choice(texts)
        document = PLI.open(SourceFormat())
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
            errors = PLI.read("".join(lines), SourceFormat()).errors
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--mutations", type=int, default=2000)
    parser.add_argument("--skip", action="append", default=[], help="a subfolder to leave out")
    parser.add_argument("--show", action="store_true", help="print each mistake that is not one error there")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        print(folder)
        clean = accept(list(texts_in(folder, arguments.skip)))
        if arguments.mutations:
            mutate(clean, arguments.mutations, arguments.show)


if __name__ == "__main__":
    main()
