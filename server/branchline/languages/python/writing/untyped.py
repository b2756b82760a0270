"""Writing a tree just as the grammar spells it, with no thought for types.

This serves a rule that has no writer of its own. At a high temperature it also fills functions that nothing
calls, which can hold any syntax at all and still leave the program valid.
"""

from __future__ import annotations

import ast
from itertools import count
from random import Random
from textwrap import indent

from branchline.grammar.expression import symbols
from branchline.languages.base import Language
from branchline.languages.derivation import DerivationTree, Engine, Unwritable
from branchline.languages.python.semantics.checker import check
from branchline.languages.python.syntax.parser import parse
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.blocks import fill, nested
from branchline.languages.python.writing.dispatch import EXPRESSIONS, STATEMENTS, gives, varying, writes
from branchline.languages.python.writing.scope import STEP, Block

_SAMPLES = {
    "STRING": ('"a"', '""', '"it\'s"', '"two words"', r'"\n\\"', '"{}"', '"é"'),
    "INTEGER": ("0", "1", "42", "10_000", "0xFF", "18446744073709551616"),
    "FLOAT": ("0.5", "1e3", "2.", "1e999"),
    "IMAGINARY": ("2j", "0j"),
    "BYTES": ('b"a"', r'b"\x00"'),
    "TEXT": ("x", ">4", " ", "."),
    "DOTTED_NAME": ("json.decoder",),
}
_READ = ("a", "b", "c", "d")
"""The parameters of the function around the code. Every other name is only bound."""
_FIRST_NAMES = {"imported_module": "math", "from_import": "math", "imported_name": "pi"}
_ATOMS = ("NAME", "constant", "attribute", "subscript", "call", "_display", "_comprehension", "_string")
_UNBRACKETED = (*_ATOMS, "generator_expression", "starred_expression")
_GLUED = ("f_string", "t_string", "replacement_field", "format_spec")
_SIMPLE = ("expression_stmt", "assignment", "augmented_assignment", "pass_stmt", "return_stmt", "del_stmt")
_DEEPEST_VALUE, _DEEPEST_BLOCK, _WIDEST = 3, 2, 11


class _Speller:
    def __init__(self, language: Language, rng: Random) -> None:
        self.language, self.rng, self._fresh = language, rng, count(1)
        self._values = self._blocks = 0
        self._rules: list[str] = []

    def name(self, is_read: bool) -> str:
        return self.rng.choice(_READ) if is_read else f"name{next(self._fresh)}"

    def expression(self, tree: DerivationTree) -> str:
        self._values += 1
        is_deep = not tree.route and self._values > self.rng.randint(1, _DEEPEST_VALUE)
        (child,) = tree.expand((lambda each: each[0] in _ATOMS[:2]) if is_deep else None)
        text = self.name(is_read=True) if child.symbol == "NAME" else self.text(child)
        self._values -= 1
        return text if child.symbol.endswith(_UNBRACKETED) and child.symbol != "constant" else f"({text})"

    def block(self, tree: DerivationTree) -> str:
        self._blocks += 1
        is_deep = self._blocks > _DEEPEST_BLOCK

        def fits(kinds: tuple[str, ...]) -> bool:
            return len(kinds) <= 2 - is_deep and not (is_deep and set(kinds).difference(_SIMPLE))

        statements = [self.text(each).rstrip("\n") for each in tree.expand(None if tree.route else fits)]
        self._blocks -= 1
        return "\n".join(statements)

    def text(self, tree: DerivationTree) -> str:
        rule = tree.symbol
        if tree.is_terminal:
            text = self.rng.choice(_SAMPLES.get(rule, (self.language.grammar.label(rule),)))
            return text.replace('"', "'") if "replacement_field" in self._rules else text
        if rule == "expression":
            return self.expression(tree)
        if rule == "block":
            return f"\n{indent(self.block(tree), STEP)}\n"
        in_lambda = "lambda_expression" in self._rules and rule.endswith("parameter")
        if not tree.route:
            tree.expand(lambda each: len(each) <= _WIDEST and not (in_lambda and "COLON" in each))
        self._rules.append(rule)
        texts = [self._child(tree, at) for at in range(len(tree.children))]
        self._rules.pop()
        return _joined(rule, tree.symbols, texts)

    def _child(self, parent: DerivationTree, at: int) -> str:
        rule, child = parent.symbol, parent.children[at]
        if child.symbol == "NAME":
            if at < 2 and rule in _FIRST_NAMES:
                return _FIRST_NAMES[rule]
            is_changed = not {"del_stmt", "augmented_assignment"}.isdisjoint(self._rules)
            return self.name(is_read=rule == "target" and is_changed)
        if rule.endswith("_pattern") and child.symbol in ("expression", "DOTTED_NAME"):
            literals = ("1", "-1", '"a"', "1 + 2j", "-0.5")
            return {"class_pattern": "a", "value_pattern": "a.b"}.get(rule) or self.rng.choice(literals)
        return self.text(child)


def _joined(rule: str, kinds: tuple[str, ...], texts: list[str]) -> str:
    """With the commas, brackets and line breaks that the grammar leaves out."""
    if rule in _GLUED:
        return "".join(texts).replace("{{", "{ {")
    if rule == "parameters":
        if "keyword_only_parameters" in kinds and "star_parameter" not in kinds:
            texts.insert(kinds.index("keyword_only_parameters"), "*")
        return ", ".join(text for text in texts if text != ",")
    if rule == "match_stmt":
        return f"{' '.join(texts[:3])}\n{indent(''.join(texts[3:]), STEP)}"
    for at in range(2, len(kinds)):
        follows_item = kinds[at - 1] in ("pattern", "key_pattern", "parameter")
        if follows_item and kinds[at] in ("keyword_pattern", "DOUBLE_STAR", "SLASH"):
            texts[at - 1] += ","
    if (rule.startswith("tuple_") and len(kinds) == 3) or kinds == ("parameter", "SLASH"):
        texts[-2] += ","
    text = "".join(x if x.endswith("\n") else x + " " for x in texts).replace(" \n", "\n").rstrip(" ")
    return {"decorator": "{}\n", "or_pattern": "({})", "as_pattern": "({})"}.get(rule, "{}").format(text)


def uncalled(engine: Engine, rng: Random, name: str, plan: DerivationTree | None) -> str | None:
    """A valid function around a planned tree, or around a few statements. Some keep their spare brackets."""
    try:
        body = _Speller(engine.language, rng).block(plan or engine.tree("block", rng, ("async def",)))
    except Unwritable:
        return None
    is_async = "await" in body or "async" in body
    text = f"{'async ' * is_async}def {name}({', '.join(_READ)}):\n{indent(body, STEP)}"
    if rng.random() < 0.8 and isinstance(tree := parse(text), ast.Module):
        try:
            text = ast.unparse(tree)
        except ValueError:  # before Python 3.12, some f-strings cannot be written again
            return None
    return None if check(f"{text}\nprint({name})") else text


class _TypedParts(_Speller):
    """Spells one rule, and leaves its expressions and blocks to their own writers."""

    def __init__(self, block: Block) -> None:
        super().__init__(block.section.engine.language, block.rng)
        self._block = block

    def name(self, is_read: bool) -> str:
        return self._block.fresh_name(v.OTHER)

    def expression(self, tree: DerivationTree) -> str:
        return varying(self._block, tree, v.ANYTHING if tree.route else v.INTS).at(v.Precedence.ATOM)

    def block(self, tree: DerivationTree) -> str:
        return "\n".join(fill(nested(self._block, tree.context[-1], tree), tree))


def register(language: Language) -> None:
    """Gives a writer to each kind of statement or expression that has none. The trial judges the result."""
    statements, expressions = (set(symbols(language.grammar.rules[rule])) for rule in ("block", "expression"))
    writes(*statements - STATEMENTS.keys())(lambda block, tree: _TypedParts(block).text(tree).splitlines())
    gives(v.OPAQUE, *expressions - EXPRESSIONS.keys())(
        lambda block, tree, _: v.Value(_TypedParts(block).text(tree), v.OPAQUE, v.Precedence.YIELD)
    )
