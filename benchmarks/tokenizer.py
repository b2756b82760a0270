"""The tokenizer: round trip and speed on the standard library; round trip and lengths on solved problems.

python -m benchmarks.tokenizer [--every N] [--solutions DATA/train | --lengths APPS.jsonl.gz]
"""

import argparse
import ast
import dis
import gc
import hashlib
import statistics
import sys
import sysconfig
import time
import tokenize
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import CodeType

from branchline.aster.tokenizer import decode, encode, pool_role
from branchline.aster.training.problems.public.cleaning import clean
from branchline.errors import BranchlineError
from branchline.execution.sandbox import Sandbox
from branchline.execution.tasks import read_rows, task_from_row


def without_docstrings(source: str) -> ast.Module:
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            while ast.get_docstring(node, clean=False) is not None:
                del node.body[0]
            node.body = node.body or ([] if node is tree else [ast.Pass()])
        elif isinstance(node, ast.JoinedStr):
            node.values = [part for part in node.values if getattr(part, "value", None) != ""]
    return tree


def same_tree(old: object, new: object) -> bool:
    """Whether two trees are equal, but for identifiers that the new one takes from the pool."""
    if type(old) is not type(new):
        return False
    if isinstance(old, ast.Constant):
        return type(old.value) is type(new.value) and old.value == new.value
    if isinstance(old, ast.AST):
        fields = [field for field in old._fields if field != "str"]  # a template's copy of its source
        return all(same_tree(getattr(old, field, None), getattr(new, field, None)) for field in fields)
    if isinstance(old, list):
        return len(old) == len(new) and all(map(same_tree, old, new))
    return old == new or (isinstance(new, str) and pool_role(new) is not None)


def variables(code: CodeType) -> list[dis.Instruction]:
    kinds = ("_FAST", "_DEREF", "_GLOBAL", "LOAD_NAME", "STORE_NAME", "DELETE_NAME")
    return [each for each in dis.get_instructions(code) if each.opname.endswith(kinds)]


def same_bindings(old: CodeType, new: CodeType, module_names: dict[str, str]) -> bool:
    """Whether the compiler finds each variable in the same scope, and no two have come to share a name."""
    local_names: dict[str, str] = {}
    for before, after in zip(variables(old), variables(new), strict=True):
        names = (
            module_names if before.opname.endswith("_GLOBAL") or old.co_name == "<module>" else local_names
        )
        if before.opname != after.opname or names.setdefault(after.argval, before.argval) != before.argval:
            return False
    inner = ([each for each in code.co_consts if isinstance(each, CodeType)] for code in (old, new))
    return all(same_bindings(*pair, module_names) for pair in zip(*inner))


def survives(source: str) -> bool:
    subtokens = encode(source)
    decoded = decode(subtokens.syntax, subtokens.content)
    original = without_docstrings(source)
    if not same_tree(original, without_docstrings(decoded)):
        return False
    if sys.version_info >= (3, 12):  # whose compiler merges a comprehension's scope with its function's
        return True
    try:
        code = compile(ast.unparse(original), "", "exec")
    except (SyntaxError, ValueError):  # it parses but does not compile, or cannot be written
        return True
    return same_bindings(code, compile(decoded, "", "exec"), {})


def library(folder: Path, every: int) -> Iterator[tuple[Path, str]]:
    for path in sorted(path for path in folder.rglob("*.py") if "site-packages" not in path.parts)[::every]:
        try:
            with tokenize.open(path) as file:
                source = file.read()
            ast.parse(source)
        except (SyntaxError, ValueError):
            continue
        yield path, source


def measure_library(folder: Path, every: int, round_trip: bool) -> None:
    files = lines = failed = 0
    parsing = encoding = 0.0
    digest = hashlib.sha256()
    gc.disable()  # its pauses fall on either side by chance
    for path, source in library(folder, every):
        start = time.process_time()
        ast.parse(source)
        middle = time.process_time()
        subtokens = encode(source)
        parsing, encoding = parsing + middle - start, encoding + time.process_time() - middle
        files, lines = files + 1, lines + source.count("\n")
        digest.update(ascii((subtokens.syntax, subtokens.content)).encode())
        try:
            intact = not round_trip or survives(source)
        except (BranchlineError, SyntaxError):
            intact = False
        if not intact:
            failed += 1
            print("changed:", path)
        gc.collect(1)
    print(
        f"{files - failed} of {files} files survive; " * round_trip
        + f"tokens' digest {digest.hexdigest()[:12]}"
    )
    print(f"{lines / encoding:,.0f} lines a CPU-second, {encoding / parsing:.2f} times ast.parse")


def measure_solutions(folder: Path, every: int) -> None:
    """Of the solutions that pass their examples, how many still do after a round trip."""
    with Sandbox() as sandbox:
        for path in sorted(folder.glob("*.jsonl*")):
            passed = kept = 0
            for _, row in list(read_rows(path))[::every]:
                spec = task_from_row(row).spec
                for solution in row["solutions"]:
                    source = clean(solution, spec.kind, row.get("entry"))
                    if source and spec.examples and sandbox.check([source], spec, seconds=0.05)[0].fits:
                        subtokens = encode(source)
                        passed += 1
                        decoded = decode(subtokens.syntax, subtokens.content)
                        kept += sandbox.check([decoded], spec, seconds=1)[0].fits
            print(f"{path.name}: {kept} of {passed} solutions still pass")


def measure_lengths(path: Path, bert: str, every: int) -> None:
    from transformers import AutoTokenizer

    from branchline.aster.weights import SHIPPED, load_model

    tokenizer, vocabulary = AutoTokenizer.from_pretrained(bert), load_model(SHIPPED).vocabulary
    lengths = []
    for source in [source for _, row in read_rows(path) for source in row["solutions"]][::every]:
        try:
            syntax = len(encode(source).syntax)
        except BranchlineError:
            continue
        lengths.append((syntax, len(vocabulary.tokens(source)), len(tokenizer.tokenize(source)), len(source)))
    print(f"| {len(lengths):,} solutions | syntax subtokens | the model's tokens | BERT | characters |")
    for measure in (statistics.mean, statistics.median, statistics.stdev):
        print(
            f"| {measure.__name__} |", " | ".join(f"{measure(column):.1f}" for column in zip(*lengths)), "|"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--library", type=Path, default=Path(sysconfig.get_path("stdlib")))
    parser.add_argument("--every", type=int, default=1, help="take every Nth file, problem or solution")
    parser.add_argument("--no-round-trip", action="store_true", help="only the speed and the digest")
    parser.add_argument("--solutions", type=Path, help="a folder of solved problems, in place of the library")
    parser.add_argument("--lengths", type=Path, help="a file of solved problems, in place of the library")
    parser.add_argument("--bert", default="google-bert/bert-base-uncased")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    if options.solutions:
        measure_solutions(options.solutions, options.every)
    elif options.lengths:
        measure_lengths(options.lengths, options.bert, options.every)
    else:
        measure_library(options.library, options.every, not options.no_round_trip)
