"""Nesting: where a child stands in its parent, and the keys of a parse tree with those sites as contexts.

In `X = A * (B + 1);` the sum has the context `("assignment_stmt.value", "product.other")`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any

from branchline.grammar.graph import Context
from branchline.languages.base import ELSEWHERE, Key, Summary
from branchline.languages.pli.syntax.parse_nodes import ParseNode, positioned
from branchline.languages.pli.syntax.priorities import PRIORITY

ANCESTORS = 4
ARGUMENT_LISTS = ("arguments", "builtin_arguments", "call_arguments")
_SHARED_HOLDERS = {
    "while_option": "loop_condition",
    "until_option": "loop_condition",
    "specification": "iteration",
    "range": "iteration",
    "select_stmt": "select_group",
    "when_clause": "select_group",
}
HOLDERS = (
    *PRIORITY,
    *ARGUMENT_LISTS,
    *("assignment_stmt", "if_stmt", *dict.fromkeys(_SHARED_HOLDERS.values()), "return_stmt"),
    *("output_item", "initial_item", "extent", ELSEWHERE),
)
"""The constructs for which coverage counts `expression` apart."""

_WRAPPERS = frozenset({
    "expression", "parenthesized", "argument", "component", "attributes", "attribute", "declare_stmt",
    "declaration", "factored", "program", "external", "package", "package_item", "procedure", "begin_block",
    "qualify_block", "qualify_item", "block", "then_clause", "else_clause", "select_group",
    "otherwise_clause", "do_group", "on_unit", "macro_stmt", "macro_procedure",
})  # fmt: skip
_HEADS = {"if_phrase": "if_stmt", "when_phrase": "when_clause", "on_phrase": "on_stmt"}
"""The phrases whose children have a site, with the compound rule that each begins."""
_COMPOUND = frozenset(_HEADS.values())
_MAX_REMEMBERED = 200_000
_MAX_RECURSION = 50


def site(rule: str, children: Sequence[str], index: int) -> str | None:
    """See `Language.site`. By default a site is the parent's name."""
    child = children[index]
    if rule in _WRAPPERS or rule.startswith("foreign_"):
        return None
    if rule in _COMPOUND:
        return rule if child in ("expression", "condition") else None
    match rule:
        case "target":
            return None if child == "reference" else "target.pseudovariable"
        case "reference" if len(children) == 1:
            return None
        case "reference":
            role = "locator" if child == "locator" else "qualifier" if children[index + 1 :] else "member"
        case "arguments" | "builtin_arguments" | "call_arguments":
            role = str(min((index + 1) // 2, 3))
        case "builtin_call":
            role = children[0].removesuffix("_builtin")
        case "assignment_stmt":
            role = "target" if child == "target" else "value"
        case "prefix_operation":
            role = "not" if children[0] == "NOT" else "sign"
        case "relation" | "power":
            role = "right" if index else "left"
        case "range":
            role = children[index - 1].lower()
        case "specification" if child == "expression":
            role = "next" if index else "start"
        case _ if rule in PRIORITY:
            role = "other" if index else "first"
        case _:
            return rule
    return f"{rule}.{role}"


def holder(site: str | None) -> str:
    rule = (site or "").partition(".")[0]
    return _SHARED_HOLDERS.get(rule) or (rule if rule in HOLDERS else ELSEWHERE)


class InternedKey:
    """One object for all equal keys. Counting these is several times as quick as hashing the tuples."""

    __slots__ = ("key",)

    def __init__(self, key: Key) -> None:
        self.key = key


class _InternedKeys(dict[Key, InternedKey]):
    def __missing__(self, key: Key) -> InternedKey:
        if len(self) > _MAX_REMEMBERED:
            self.clear()
        return self.setdefault(key, InternedKey(key))


interned = _InternedKeys().__getitem__


def counted(keys: Iterable[InternedKey]) -> Summary:
    counts = Counter(keys)
    summary = Counter(dict(zip(map(attrgetter("key"), counts), counts.values())))
    if len(summary) < len(counts):  # The table was emptied meanwhile, so two objects have one key.
        return Counter(each.key for each in counts.elements())
    return summary


_Step = tuple[tuple[InternedKey, ...], list[Context]]
"""A node's own key, if it has one, and the context of each child."""
_steps: dict[Key, _Step] = {}
_trees: dict[tuple[ParseNode, Context], tuple[InternedKey, ...]] = {}


def _step(node: ParseNode, context: Context) -> _Step:
    key = (context, node.symbol, node.symbols)
    found = _steps.get(key)
    if found is None:
        is_phrase = node.symbol.endswith("_phrase")
        rule = _HEADS.get(node.symbol, "block") if is_phrase else node.symbol
        sites = [
            site(rule, node.symbols, at) if child.children else None for at, child in enumerate(node.children)
        ]
        found = (
            () if is_phrase or node.is_foreign else (interned(key),),
            [(*context[1 - ANCESTORS :], each) if each else context for each in sites],
        )
        _remember(_steps, key, found, node)
    return found


def _remember(memo: dict[Any, Any], key: object, value: object, node: ParseNode) -> None:
    if len(memo) > _MAX_REMEMBERED:
        memo.clear()
    if node.size < 100:
        memo[key] = value


def keys_of(node: ParseNode, context: Context = ()) -> tuple[InternedKey, ...]:
    """The keys of all the nodes in a tree."""
    if node.depth > _MAX_RECURSION:
        return tuple(key for key, _, _ in located_keys(node, 0, context))
    own, contexts = _step(node, context)
    keys = list(own)
    for each in zip(node.children, contexts):
        if each[0].children:
            keys += _trees.get(each) or keys_of(*each)
    found = tuple(keys)
    _remember(_trees, (node, context), found, node)
    return found


def located_keys(
    root: ParseNode, first: int, context: Context = ()
) -> Iterator[tuple[InternedKey, ParseNode, int]]:
    """The same keys, each with its node and the position of the node's first terminal."""
    pending = [((root, first), context)]
    while pending:
        (node, first), context = pending.pop()
        if node.children:
            own, contexts = _step(node, context)
            yield from ((key, node, first) for key in own)
            pending += zip(positioned(node.children, first), contexts)
