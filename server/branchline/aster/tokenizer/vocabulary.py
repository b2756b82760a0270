"""The model's vocabulary: the subtokens that a sweep found often, and the means to spell all others.

A token is a run of syntax atoms, a content subtoken, or a frequent pair of the two, which saves the decoder a
step. Every atom and every byte is a token too, so no program is out of vocabulary.
"""

import builtins
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from branchline.aster.tokenizer.decoder import write
from branchline.aster.tokenizer.encoder import encode, parse
from branchline.aster.tokenizer.names import pool_role
from branchline.aster.tokenizer.schema import ATOMS, LEAVES
from branchline.errors import BranchlineError
from branchline.pyast.imports import drop_implied_imports, imports_for

# Tokens 0 to 255 are the bytes of a content subtoken that is spelled out.
END_OF_SPELLING = 256
START = 257
_FIRST_PIECE = 258
_METHODS = frozenset(name for kind in (str, list, dict, set, int, float) for name in dir(kind))

Pairs = Counter[tuple[str, str | None]]
"""How often each syntax subtoken came before each content subtoken; None is the end of a program."""


class Piece(NamedTuple):
    syntax: str
    content: str | None


def content_type(syntax: str, content: str) -> str:
    """The type, as in the paper's Table 3, of the content subtoken that follows `syntax`."""
    leaf = syntax.rpartition(" ")[2]
    if leaf in ("Name", "Id", "Constant"):
        if pool_role(content):
            return "pool"
        return "built-in" if hasattr(builtins, content) or content in _METHODS else "wild"
    if len(content) == 1 and content.isascii():
        return "digit" if leaf == "Num" else "ASCII"
    return "float" if leaf == "Num" and not content.isdigit() else "wild"


def _pairs(source: str) -> Iterable[tuple[str, str | None]]:
    """A program as the model writes it."""
    tree = parse(source)
    drop_implied_imports(tree)
    subtokens = encode(tree)
    return zip(subtokens.syntax, [*subtokens.content, None])


def count_pairs(sources: Iterable[str]) -> Pairs:
    pairs: Pairs = Counter()
    for source in sources:
        with suppress(BranchlineError):
            pairs.update(_pairs(source))
    return pairs


class Vocabulary:
    def __init__(self, pieces: Iterable[Sequence[str | None]]) -> None:
        self.pieces = [Piece(syntax or "", content) for syntax, content in pieces]
        self._tokens = {piece: token for token, piece in enumerate(self.pieces, _FIRST_PIECE)}
        self._atoms = [piece.syntax.split() for piece in self.pieces]
        self._spell = lru_cache(maxsize=1 << 16)(self._spell_pair)

    def __len__(self) -> int:
        return _FIRST_PIECE + len(self.pieces)

    @classmethod
    def from_sweep(cls, pairs: Pairs, size: int) -> "Vocabulary":
        """Up to `size` tokens: about a quarter each for syntax and contents, and the rest for pairs."""
        syntaxes: Counter[str] = Counter()
        contents: Counter[str] = Counter()
        for (syntax, content), times in pairs.items():
            syntaxes[syntax] += times
            if content is not None:
                # Text is better spelled: the model then copies it from the examples letter by letter.
                is_text = syntax.endswith("Str") and content_type(syntax, content) == "wild"
                contents[content] += times // 3 if is_text else times
        room = max(size - _FIRST_PIECE - len(ATOMS), 0)
        runs = dict.fromkeys(ATOMS) | dict.fromkeys(_most_common(syntaxes, room // 5))
        # A rare syntax subtoken is mostly a common way to end one thing, then a common way to begin the next.
        ends: Counter[str] = Counter()
        for syntax, times in syntaxes.items():
            atoms = syntax.split() if syntax not in runs else []
            for cut in range(1, len(atoms)):
                ends[" ".join(atoms[:cut])] += times
                ends[" ".join(atoms[cut:])] += times
        runs |= dict.fromkeys(_most_common(ends - Counter(dict.fromkeys(runs, ends.total())), room // 10))
        pieces = [Piece(run, None) for run in runs]
        pieces += [Piece("", content) for content in _most_common(contents, room // 5)]
        plain = cls(pieces)
        joined: Counter[Piece] = Counter()
        for (syntax, content), times in pairs.items():
            if content is not None and Piece("", content) in plain._tokens:
                joined[Piece(plain._split(syntax)[-1], content)] += times
        return cls(pieces + [piece for piece, _ in joined.most_common(max(size - len(plain), 0))])

    def piece(self, token: int) -> Piece | None:
        """None for a byte or a marker."""
        return self.pieces[token - _FIRST_PIECE] if token >= _FIRST_PIECE else None

    def tokens(self, source: str) -> list[int]:
        return [token for syntax, content in _pairs(source) for token in self._spell(syntax, content)]

    def source(self, tokens: Iterable[int]) -> str:
        """The inverse of `tokens`, up to renaming."""
        atoms: list[str] = []
        content: list[str] = []
        spelled = bytearray()
        for token in tokens:
            if token >= _FIRST_PIECE:
                atoms += self._atoms[token - _FIRST_PIECE]
                if (text := self.pieces[token - _FIRST_PIECE].content) is not None:
                    content.append(text)
            elif token < END_OF_SPELLING:
                spelled.append(token)
            else:
                try:
                    content.append(spelled.decode(errors="surrogatepass"))
                except UnicodeDecodeError:
                    raise BranchlineError("the subtokens spell no text") from None
                spelled.clear()
        body = write(atoms, content)
        leaves = [(atom, atoms[at - 1]) for at, atom in enumerate(atoms) if atom in LEAVES]
        used = {text for text, (leaf, _) in zip(content, leaves) if leaf == "Name"}
        imported = {text for text, (_, before) in zip(content, leaves) if before in ("alias(", "asname=")}
        return "\n".join([*imports_for(used - imported), body, ""])

    def _split(self, syntax: str) -> list[str]:
        """Known runs that make up `syntax`, longest first from the right, where one may pair with content."""
        atoms, runs = syntax.split(), []
        while atoms:
            cut = next(at for at in range(len(atoms)) if Piece(" ".join(atoms[at:]), None) in self._tokens)
            runs.append(" ".join(atoms[cut:]))
            del atoms[cut:]
        return runs[::-1]

    def _spell_pair(self, syntax: str, content: str | None) -> list[int]:
        *runs, last = self._split(syntax)
        tokens = [self._tokens[Piece(run, None)] for run in runs]
        if content is None or Piece(last, content) in self._tokens:
            return [*tokens, self._tokens[Piece(last, content)]]
        tokens.append(self._tokens[Piece(last, None)])
        if Piece("", content) in self._tokens:
            return [*tokens, self._tokens[Piece("", content)]]
        return [*tokens, *content.encode(errors="surrogatepass"), END_OF_SPELLING]


def _most_common(counts: Counter[str], size: int) -> list[str]:
    return [item for item, _ in counts.most_common(size)]
