"""Writing type annotations and type parameters.

An annotation's shape is drawn like any other expression's. It is filled in so that it holds for the value,
though it may allow more: an integer can be an `int`, an `int | None` or a `typing.Optional[int]`.
"""

from __future__ import annotations

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.python.semantics.dialects import is_newer
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.dispatch import kind_of
from branchline.languages.python.writing.scope import Block

_ABSTRACT = "collections.abc"
_TYPES: dict[int, tuple[str, str, tuple[int | str, ...]]] = {
    v.INTS: ("int", "numbers.Integral", ()),
    v.FLOAT: ("float", "numbers.Real", ()),
    v.BOOL: ("bool", "typing.Any", ()),
    v.TEXTS: ("str", "typing.Text", ()),
    v.LISTS: ("list", "typing.List", (v.INT,)),
    v.WORDS: ("list", "typing.List", (v.TEXT,)),
    v.KEYS: (f"{_ABSTRACT}.Sequence", "typing.Sequence", (v.TEXT,)),
    v.PAIR: ("tuple", "typing.Tuple", (v.INT, v.INT)),
    v.TRIPLE: ("tuple", "typing.Tuple", (v.INT, v.INT, v.INT)),
    v.TUPLE: ("tuple", "typing.Tuple", (v.INT, "...")),
    v.DICTS: ("dict", "typing.Dict", (v.TEXT, v.INT)),
    v.SET: ("set", "typing.Set", (v.INT,)),
    v.STREAM: (f"{_ABSTRACT}.Iterable", "typing.Iterable", (v.INT,)),
    v.PAIRS: (f"{_ABSTRACT}.Iterable", "typing.Iterable", (v.PAIR,)),
    v.FUNCTION: (f"{_ABSTRACT}.Callable", "typing.Callable", ("[int]", v.INT)),
    -1: ("object", "typing.Any", ()),
}
"""For each type, its name, its name after a dot, and its arguments."""
_ALTERNATIVES = (v.TEXT, v.INT, v.FLOAT, v.LIST, v.DICT, v.TUPLE, v.FUNCTION)
_NOTHING = v.ACTION | v.NONE
_DEEPEST = 3


def annotation(block: Block, tree: DerivationTree, type_: int, depth: int = 0) -> str:
    section = block.section
    name, dotted, _ = _names_and_arguments(type_)
    if type_ & _NOTHING and not tree.route:
        return "None"
    if section.is_bare:  # which can import nothing
        return name if "." not in name else "object"
    has_unions = not is_newer("3.10", section.engine.language.dialect or "3.10")
    kinds = ["NAME", "attribute"] * (type_ != v.OPTIONAL)
    if depth < _DEEPEST or not kinds:
        kinds += ["subscript", *["binary_operation"] * has_unions]
    kind = kind_of(tree) if tree.route else kind_of(tree, *kinds, *["constant"] * (not depth))
    if kind == "binary_operation":
        return _union(block, tree.children[0], type_, depth)
    if kind == "subscript":
        return _generic(block, tree.children[0], type_, depth)
    if type_ & v.OBJECTS and kind != "attribute":
        made = section.class_of(type_)
        is_defined = made.is_helper and section.module in block.outward()
        if kind == "NAME" and is_defined:
            return made.name
        return "object" if depth or (tree.route and kind == "NAME") else f'"{made.name}"'
    if kind == "constant" and (tree.route or type_ == v.OPTIONAL or section.rng.random() < 0.1):
        return f'"{"int | None" if type_ == v.OPTIONAL else name if "." not in name else "object"}"'
    if kind == "attribute":
        return _imported(block, "typing.Any" if type_ == v.OPTIONAL else dotted, is_dotted=True)
    is_any = name == "object" and not tree.route
    return _imported(block, dotted if is_any else name, is_dotted=False)


def _names_and_arguments(type_: int) -> tuple[str, str, tuple[int | str, ...]]:
    return next(row for types, row in _TYPES.items() if types & type_)


def _imported(block: Block, name: str, is_dotted: bool) -> str:
    module, _, member = name.rpartition(".")
    if not module:
        return name
    if is_dotted or not block.section.permits("from_import"):
        return f"{block.section.require(module)}.{member}"
    block.section.require(module, member)
    return member


def _operand(block: Block, site: str, type_: int, depth: int) -> str:
    """Its shape is drawn as that of a whole annotation, since a profile knows only two ancestors."""
    return annotation(block, block.section.tree("expression", "parameter.annotation", site), type_, depth + 1)


def _alternative(block: Block, type_: int, site: str, depth: int) -> str:
    others = [each for each in _ALTERNATIVES if not v.accepted_by(each) & type_]
    return _operand(block, site, block.section.rng.choice(others), depth + 1)


def _union(block: Block, tree: DerivationTree, type_: int, depth: int) -> str:
    if any(child.route for child in tree.children):
        raise Unwritable("an annotation holds only types")
    own = _operand(block, "binary_operation", v.INT if type_ & (v.OPTIONAL | _NOTHING) else type_, depth)
    right = block.section.tree("expression", "parameter.annotation", "binary_operation.right")
    is_optional = type_ & (v.OPTIONAL | _NOTHING) or kind_of(right) == "constant"
    other = "None" if is_optional else _alternative(block, type_, "binary_operation.right", depth)
    return (
        " | ".join(dict.fromkeys(f"{own} | {other}".split(" | ")))
        if "[" not in own + other
        else f"{own} | {other}"
    )


def _generic(block: Block, tree: DerivationTree, type_: int, depth: int) -> str:
    if any(child.route for child in tree.children):
        raise Unwritable("an annotation holds only types")
    name, dotted, arguments = _names_and_arguments(type_)
    base, *indexes = tree.all("expression", "index")
    is_dotted = kind_of(base) == "attribute"
    if arguments and (len(arguments) == len(indexes) or block.section.rng.random() < 0.7):
        texts = [
            each if isinstance(each, str) else _operand(block, "subscript.index", each, depth + 1)
            for each in arguments
        ]
        return f"{_imported(block, dotted if is_dotted else name, is_dotted)}[{', '.join(texts)}]"
    is_optional = bool(type_ & (v.OPTIONAL | _NOTHING))
    texts = [_operand(block, "subscript.index", v.INT if is_optional else type_, depth + 1)]
    if indexes[1:]:
        texts.append("None" if is_optional else _alternative(block, type_, "subscript.index", depth))
    generic = _imported(block, "typing.Union" if texts[1:] else "typing.Optional", is_dotted)
    return f"{generic}[{', '.join(texts)}]"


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
