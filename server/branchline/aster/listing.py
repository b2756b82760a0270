"""A whole file's subtokens, as `branchline tokens` prints them."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from branchline import languages
from branchline.aster.tokenizer import decode, encode
from branchline.aster.tokenizer.statements import Statement, python_statements
from branchline.aster.tokenizer.words import interleave, name_pool, split_statements
from branchline.settings import SourceFormat


@dataclass(frozen=True)
class Listing:
    syntax: list[str]
    content: list[str]
    names: dict[str, str]
    # Each format needs only one of these two.
    decoded: Callable[[], str]
    statements: Iterable[Statement]

    def to_json(self, file: str) -> str:
        fields = {"file": file, "syntax": self.syntax, "content": self.content, "names": self.names}
        return json.dumps(fields | {"decoded": self.decoded()}) + "\n"

    def to_text(self, file: str) -> str:
        lines = [f"{file}: {len(self.syntax):,} syntax and {len(self.content):,} content subtokens"]
        for statement in self.statements:
            texts = (f"⟨{text}⟩" if at % 2 else text for at, text in enumerate(statement.texts()) if text)
            lines.append(f"{statement.line + 1:>5}  {' '.join(texts)}")
        return "\n".join(lines) + "\n"


def listing(language: str, text: str, source_format: SourceFormat) -> Listing:
    if language == "python":
        subtokens = encode(text)
        syntax, content = subtokens.syntax, subtokens.content
        return Listing(
            syntax, content, subtokens.names, lambda: decode(syntax, content), python_statements(subtokens)
        )
    document = languages.load(language).open(source_format)
    document.update(text)
    words = [word for word in document.words() if word.kind != "comment"]
    pool = name_pool(words)
    whole = interleave(words, pool)
    statements = [interleave(statement, pool) for statement in split_statements(words)]
    names = {pooled: name for name, pooled in pool.items()}
    return Listing(whole.syntax, whole.content, names, lambda: "".join(map(_written, statements)), statements)


def _written(statement: Statement) -> str:
    texts = (text for pair in zip(statement.syntax, [*statement.content, ""]) for text in pair if text)
    return f" {' '.join(texts)}\n"
