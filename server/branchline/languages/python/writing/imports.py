"""Writing the import statements that a plan or the profile asks for. Each brings in a constant to use."""

from __future__ import annotations

from itertools import cycle

from branchline.languages.derivation import DerivationTree
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.dispatch import writes
from branchline.languages.python.writing.scope import Block, VariableSymbol

_MEMBERS = {
    "math": {"pi": v.FLOAT, "e": v.FLOAT, "tau": v.FLOAT},
    "string": dict.fromkeys(
        ("digits", "hexdigits", "octdigits", "ascii_lowercase", "ascii_uppercase"), v.TEXT
    ),
    "calendar": {"MONDAY": v.OTHER, "FRIDAY": v.OTHER, "SUNDAY": v.OTHER},
    "zlib": {"MAX_WBITS": v.INT, "Z_BEST_SPEED": v.INT},
    "csv": {"QUOTE_ALL": v.INT, "QUOTE_NONE": v.INT},
    "urllib.parse": {"scheme_chars": v.TEXT},
    "json.decoder": {"WHITESPACE_STR": v.TEXT},
    "json.encoder": {"INFINITY": v.OTHER},
}


def _module(block: Block, tree: DerivationTree) -> str:
    section = block.section
    modules = [name for name in _MEMBERS if ("." in name) == ("DOTTED_NAME" in tree.symbols)]
    return section.rng.choice(
        [name for name in modules if name.partition(".")[0] not in section.names] or modules
    )


@writes("import_stmt")
def import_stmt(block: Block, tree: DerivationTree) -> list[str]:
    section, texts = block.section, []
    for item in tree.all("imported_module"):
        has_alias = len(item.children) > 1
        module = _module(block, item)
        alias = block.fresh_name(v.OTHER, f"{module.rpartition('.')[2]}_lib") if has_alias else ""
        member, type_ = section.rng.choice(list(_MEMBERS[module].items()))
        section.claim(module.partition(".")[0])
        section.add(
            block.variables, VariableSymbol(f"{alias or module}.{member}", type_, is_assignable=False)
        )
        texts.append(module + f" as {alias}" * has_alias)
    return [f"import {', '.join(texts)}"]


@writes("from_import")
def from_import(block: Block, tree: DerivationTree) -> list[str]:
    section, texts = block.section, []
    tree.expand(lambda children: bool(tree.route) or "STAR" not in children)
    module = _module(block, tree)
    members = cycle(_MEMBERS[module].items())
    for item, (member, type_) in zip(tree.all("imported_name", "STAR"), members):
        has_alias = item.symbol != "STAR" and len(item.children) > 1
        name = block.fresh_name(type_, f"std_{member.lower()}") if has_alias else section.claim(member)
        section.add(block.variables, VariableSymbol(name, type_, is_assignable=False))
        texts.append("*" if item.symbol == "STAR" else member + f" as {name}" * has_alias)
    return [f"from {module} import {', '.join(texts)}"]
