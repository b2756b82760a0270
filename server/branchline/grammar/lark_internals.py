"""All that reading a `.lark` file needs of lark's private parts.

Lark's public interface gives a grammar only as plain productions, in which the choices, options and
repetitions that a diagram shows are gone. So this module loads the definitions as lark itself does.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from lark import Lark, Tree
from lark import load_grammar as loader
from lark.exceptions import LarkError
from lark.lexer import PatternRE, TerminalDef

LOADING_ERRORS = (LarkError, OSError, AssertionError, RecursionError)
_NEVER = r"(?!)."


class TerminalDefinition(NamedTuple):
    pattern: str
    pieces: list[str]
    """The strings and regular expressions that it is made of, as they are written."""
    is_choice_of_strings: bool


class Definitions:
    """A grammar with its imports and templates resolved, and a named terminal for every literal."""

    def __init__(self, text: str, source: str) -> None:
        self._loaded: Any = loader.load_grammar(text, source, [], True)[0]
        to_pattern = loader.PrepareLiterals() * loader.TerminalTreeToPattern()
        terminals = [
            TerminalDef(name, to_pattern.transform(loader.nr_deepcopy_tree(tree)), priority)
            for name, (tree, priority) in self._loaded.term_defs
            if tree
        ]
        named = len(terminals)
        resolve = loader.PrepareLiterals() * loader.ValidateSymbols() * loader.PrepareAnonTerminals(terminals)
        resolve *= loader.ApplyTemplates(self._loaded.rule_defs)
        # Templates add to the list while it is read.
        self._loaded.rule_defs = [
            (str(name), (), resolve.transform(tree), options)
            for name, parameters, tree, options in self._loaded.rule_defs
            if not parameters
        ]
        self._loaded.term_defs += [(t.name, (_tree_of(t.pattern), t.priority)) for t in terminals[named:]]

    def rules(self) -> dict[str, Tree[Any]]:
        """Trees of `expansions`, `expansion`, `maybe`, `expr` and wrappers, whose leaves have a `name`."""
        return {name: tree for name, _, tree, _ in self._loaded.rule_defs}

    def terminals(self) -> dict[str, TerminalDefinition | None]:
        """None for one that is only `%declare`d."""
        return {str(name): tree and _terminal(tree) for name, (tree, _) in self._loaded.term_defs}

    def into_parser(self, algorithm: str, start: str, names: Mapping[str, str]) -> Lark:
        """A parser whose trees keep every token and name rules by `names`. This uses up the definitions."""
        loaded = self._loaded
        for _, _, tree, options in loaded.rule_defs:
            options.expand1, options.keep_all_tokens, options.template_source = False, True, None
            for node in tree.iter_subtrees():
                node.children = [_renamed(child, names) for child in node.children]
        loaded.rule_defs = [(names.get(name, name), *rest) for name, *rest in loaded.rule_defs]
        # The Earley parser looks up a pattern for each terminal that it expects.
        loaded.term_defs = [
            (name, (tree or _tree_of(PatternRE(_NEVER)), priority))
            for name, (tree, priority) in loaded.term_defs
        ]
        return Lark(loaded, parser=algorithm, start=start, keep_all_tokens=True, maybe_placeholders=False)


def _tree_of(pattern: object) -> Tree[Any]:
    return Tree("expansions", [Tree("expansion", [Tree("pattern", [pattern])])])


def _terminal(tree: Tree[Any]) -> TerminalDefinition:
    tree = loader.PrepareLiterals().transform(loader.nr_deepcopy_tree(tree))
    pieces: list[Any] = [node.children[0] for node in tree.iter_subtrees_topdown() if node.data == "pattern"]
    is_choice_of_strings = all(piece.type == "str" for piece in pieces) and not any(
        node.data == "expr" or (node.data == "expansion" and len(node.children) > 1)
        for node in tree.iter_subtrees()
    )
    pattern = loader.TerminalTreeToPattern().transform(tree).to_regexp()
    return TerminalDefinition(pattern, [piece.value for piece in pieces], is_choice_of_strings)


def _renamed(child: Any, names: Mapping[str, str]) -> Any:
    if isinstance(child, Tree) and child.data == "alias":
        return child.children[0]
    return type(child)(names[child.name]) if getattr(child, "name", None) in names else child
