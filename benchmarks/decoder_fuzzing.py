"""Damaged subtokens and tokens through the decoder, which must give source or a message, and soon.

python -m benchmarks.decoder_fuzzing [--seconds 30] [--seed 0]
"""

import argparse
import ast
import sysconfig
import time
import traceback
from collections import Counter
from pathlib import Path
from random import Random

from branchline.aster.tokenizer.decoder import write
from branchline.aster.tokenizer.encoder import encode
from branchline.aster.tokenizer.schema import ATOMS
from branchline.aster.tokenizer.vocabulary import Vocabulary, count_pairs
from branchline.errors import BranchlineError

ODD = [*"0²١\ud800\0*{}\\'\né", "", "0x", "1e999", "a.b", "None", "inf", "1j", "999", '"""', "114", "1_0"]
ODD += ["9" * 5000, "0x" + "f" * 9000]


def statements(rng: Random) -> list[str]:
    """Short ones, from the standard library."""
    found = []
    for path in rng.sample(sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")), 20):
        nodes = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.stmt)]
        found += [ast.unparse(node) for node in nodes if node.end_lineno - node.lineno < 8]
    return rng.sample(found, min(len(found), 3000))


def decode_damaged(source: str, vocabulary: Vocabulary, rng: Random) -> None:
    if rng.random() < 0.3:
        tokens = vocabulary.tokens(source)
        for _ in range(rng.randint(1, 3)):
            tokens[rng.randrange(len(tokens))] = rng.randrange(len(vocabulary))
        vocabulary.source(tokens)
        return
    subtokens = encode(source)
    atoms, content = " ".join(subtokens.syntax).split(), list(subtokens.content)
    for _ in range(rng.randint(1, 2)):
        at, roll = rng.randint(0, len(atoms)), rng.random()
        if roll < 0.4 and content:
            content[rng.randrange(len(content))] = rng.choice(ODD)
        elif roll > 0.999:
            atoms[at:at] = atoms[at : at + 2] * 3000
        else:
            atoms[at : at + rng.choice((0, 1, 1, 3))] = rng.sample(list(ATOMS), rng.choice((0, 1, 1)))
    write(atoms, content)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30, help="of CPU time")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = Random(options.seed)
    sources = statements(rng)
    vocabulary = Vocabulary.from_sweep(count_pairs(sources[:1000]), 1024)
    outcomes, slowest, end = Counter(), 0.0, time.process_time() + options.seconds
    while (start := time.process_time()) < end:
        try:
            decode_damaged(rng.choice(sources), vocabulary, rng)
            outcomes["source"] += 1
        except BranchlineError:
            outcomes["message"] += 1
        except Exception as error:
            outcomes[f"{type(error).__name__} in {traceback.extract_tb(error.__traceback__)[-1].name}"] += 1
        slowest = max(slowest, time.process_time() - start)
    print(f"{outcomes.total():,} inputs, the slowest in {slowest:.2f} s: {dict(outcomes)}")


if __name__ == "__main__":
    main()
