"""Writing type annotations and type parameters."""

from __future__ import annotations

import re

from branchline.languages.derivation import DerivationTree
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.dispatch import planned_kind
from branchline.languages.python.writing.scope import Block


def annotation(block: Block, tree: DerivationTree, type_: int) -> str:
    """The type's own annotation, unless a route asks for another kind of expression."""
    hint = v.type_hint(type_)
    if block.section.is_bare and "." in hint:
        hint = "object"
    simple = hint.partition("[")[0] if "." not in hint and hint != "None" else "object"
    text = {
        "NAME": simple,
        "constant": f'"{simple}"',
        "attribute": "numbers.Real" if type_ & v.NUMBERS else "typing.Any",
        "subscript": hint if "[" in hint else f"typing.Optional[{simple}]",
        "binary_operation": f"{simple} | None",
    }.get(planned_kind(tree), hint)
    if module := re.match(r"([a-z.]+)\.[A-Z]", text):
        block.section.require(module[1])
    return text


def type_parameters(block: Block, tree: DerivationTree) -> str:
    """Those of a definition or an alias, if it has any."""
    listed, texts, has_default = tree.child("type_parameters"), list[str](), False
    for at, item in enumerate(listed.all("type_parameter") if listed else ()):
        if not item.route:
            item.fix(("NAME", "type_default") if has_default else ("NAME",))
        stars = {"STAR": "*", "DOUBLE_STAR": "**"}.get(item.symbols[0], "")
        text = f"{stars}{'TUVW'[at % 4]}{at // 4 or ''}"
        if bound := item.child("expression"):
            text += f": {annotation(block, bound, v.INT)}"
        if default := item.child("type_default"):
            has_default = True
            text += " = " + (
                {"*": "*tuple[int, ...]", "**": "..."}.get(stars)
                or annotation(block, default.children[1], v.INT)
            )
        texts.append(text)
    return f"[{', '.join(texts)}]" if texts else ""
