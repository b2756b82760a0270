"""Writing type annotations and type parameters.

An annotation tells the value's type. Its drawn shape chooses the spelling: `list`, `list[int]` or
`typing.List[int]`. Only a planned union or subscript makes a type optional that is not.
"""

from __future__ import annotations

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.python.semantics.dialects import is_newer
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.dispatch import kind_of
from branchline.languages.python.writing.scope import Block

_TYPES = {
    v.INTS | v.OPTIONAL: ("int", "numbers.Integral", ""),
    v.FLOAT: ("float", "numbers.Real", ""),
    v.BOOL: ("bool", "typing.Any", ""),
    v.TEXTS: ("str", "typing.Text", ""),
    v.LISTS: ("list", "typing.List", "[int]"),
    v.WORDS: ("list", "typing.List", "[str]"),
    v.KEYS: ("collections.abc.Sequence", "typing.Sequence", "[str]"),
    v.PAIR: ("tuple", "typing.Tuple", "[int, int]"),
    v.TUPLES: ("tuple", "typing.Tuple", "[int, ...]"),
    v.DICTS: ("dict", "typing.Dict", "[str, int]"),
    v.SET: ("set", "typing.Set", "[int]"),
    v.STREAM: ("collections.abc.Iterable", "typing.Iterable", "[int]"),
    v.PAIRS: ("collections.abc.Iterable", "typing.Iterable", "[tuple[int, int]]"),
    v.FUNCTION: ("collections.abc.Callable", "typing.Callable", "[[int], int]"),
    -1: ("object", "typing.Any", ""),
}
"""For each type, its name, its name after a dot, and its arguments."""


def annotation(block: Block, tree: DerivationTree, type_: int) -> str:
    section, kind = block.section, kind_of(tree)
    name, dotted, arguments = next(row for types, row in _TYPES.items() if types & type_)
    if tree.route[2:]:
        raise Unwritable("an annotation holds only types")
    if type_ & (v.ACTION | v.NONE) and not tree.route:
        return "None"
    if section.is_bare:  # which can import nothing
        return name if "." not in name else "object"
    if type_ & v.OBJECTS and not tree.route:
        made = section.class_of(type_)
        return made.name if made.is_helper and section.module in block.outward else f'"{made.name}"'
    is_dotted = (kind_of(tree.children[0].children[0]) if kind == "subscript" else kind) == "attribute"
    if (is_dotted and (arguments or (tree.route and kind == "attribute"))) or name == "object":
        name = dotted
    text = _imported(block, name, is_dotted) + arguments * (kind in ("subscript", "binary_operation"))
    if tree.route and kind == "constant":
        return f'"{text}"'
    is_optional = kind == "binary_operation" or (kind == "subscript" and not arguments)
    if not (is_optional if tree.route else type_ == v.OPTIONAL):
        return text
    has_unions = not is_newer("3.10", section.engine.language.dialect or "3.10")
    if has_unions and not (tree.route and kind == "subscript"):
        return f"{text} | None"
    return f"{_imported(block, 'typing.Optional', is_dotted)}[{text}]"


def _imported(block: Block, name: str, is_dotted: bool) -> str:
    module, _, member = name.rpartition(".")
    if module and (is_dotted or not block.section.permits("from_import")):
        return f"{block.section.require(module)}.{member}"
    if module:
        block.section.require(module, member)
    return member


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
            has_default, fixed = True, {"*": "*tuple[int, ...]", "**": "..."}.get(stars)
            text += f" = {fixed or annotation(block, default.children[1], v.INT)}"
        texts.append(text)
    return f"[{', '.join(texts)}]" if texts else ""
