"""Writing the import statements that a plan or the profile asks for. Each brings in a constant to use."""

from __future__ import annotations

import re
from itertools import cycle

from branchline.languages.derivation import DerivationTree
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.dispatch import usual, writes
from branchline.languages.python.writing.scope import Block, VariableSymbol

_MEMBERS = {
    "math": dict.fromkeys(("pi", "e", "tau"), v.FLOAT),
    "string": dict.fromkeys(
        ("digits", "hexdigits", "octdigits", "ascii_lowercase", "ascii_uppercase"), v.TEXT
    ),
    "datetime": dict.fromkeys(("MINYEAR", "MAXYEAR"), v.INT),
    "zlib": dict.fromkeys(("MAX_WBITS", "Z_BEST_SPEED", "Z_BEST_COMPRESSION", "DEFLATED"), v.INT),
    "csv": dict.fromkeys(("QUOTE_ALL", "QUOTE_NONE", "QUOTE_MINIMAL", "QUOTE_NONNUMERIC"), v.INT),
    "urllib.parse": {"scheme_chars": v.TEXT, "uses_query": v.OTHER, "uses_fragment": v.OTHER},
    "json.decoder": {"WHITESPACE_STR": v.TEXT, "PosInf": v.OTHER, "NegInf": v.OTHER},
    "json.encoder": {"INFINITY": v.OTHER},
}


def _module(block: Block, tree: DerivationTree, members: int = 1) -> str:
    """One that nothing else imports, if there is one, since a second import would rebind its name."""
    section = block.section
    taken = section.names.union(*(re.split(r"[ .]", line) for line in section.imports))
    modules = [name for name in _MEMBERS if ("." in name) == ("DOTTED_NAME" in tree.symbols)]
    if "STAR" in tree.symbols:
        modules = [name for name in modules if name not in ("urllib.parse", "json.decoder")]  # see `__all__`
    modules = [name for name in modules if len(_MEMBERS[name]) >= members] or modules
    unused = [name for name in modules if taken.isdisjoint((name.partition(".")[0], *_MEMBERS[name]))]
    return section.rng.choice(unused or modules)


@writes("import_stmt")
def import_stmt(block: Block, tree: DerivationTree) -> list[str]:
    section, texts = block.section, []
    for item in usual(tree, lambda children: len(children) == 2)[1::2]:
        has_alias = len(item.children) > 1
        module = _module(block, item)
        alias = block.fresh_name(v.OTHER, f"{module.rpartition('.')[2]}_lib") if has_alias else ""
        member, type_ = section.rng.choice(list(_MEMBERS[module].items()))
        section.claim(module.partition(".")[0])
        name = f"{alias or module}.{member}"
        section.add(block.variables, VariableSymbol(name, type_, is_assignable=False, is_literal=True))
        texts.append(module + f" as {alias}" * has_alias)
    return [f"import {', '.join(texts)}"]


@writes("from_import")
def from_import(block: Block, tree: DerivationTree) -> list[str]:
    section, texts = block.section, []
    usual(tree, lambda children: "STAR" not in children and len(children) < (5 if block.is_exact else 9))
    module = _module(block, tree, len(tree.all("imported_name")))
    members = cycle(_MEMBERS[module].items())
    for item, (member, type_) in zip(tree.all("imported_name", "STAR"), members):
        has_alias = item.symbol != "STAR" and len(item.children) > 1
        name = block.fresh_name(type_, f"std_{member.lower()}") if has_alias else section.claim(member)
        section.add(block.variables, VariableSymbol(name, type_, is_assignable=False, is_literal=True))
        texts.append("*" if item.symbol == "STAR" else member + f" as {name}" * has_alias)
    return [f"from {module} import {', '.join(texts)}"]
