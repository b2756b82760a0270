"""Writing a rule that has no writer of its own, as the grammar spells it."""

from __future__ import annotations

from branchline.grammar.expression import symbols
from branchline.languages.base import Language
from branchline.languages.derivation import DerivationTree
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.blocks import fill, nested
from branchline.languages.python.writing.dispatch import EXPRESSIONS, STATEMENTS, gives, varying, writes
from branchline.languages.python.writing.scope import Block, indented


def register(language: Language) -> None:
    """Nothing is known of the types that such a rule takes, so the trial decides whether it is kept."""
    rules = language.grammar.rules
    writes(*set(symbols(rules["block"])) - STATEMENTS.keys())(_statement)
    gives(v.OPAQUE, *set(symbols(rules["expression"])) - EXPRESSIONS.keys())(_expression)


def _expression(block: Block, tree: DerivationTree, want: int) -> v.Value:
    return v.Value(" ".join(_statement(block, tree)), v.OPAQUE, v.Precedence.YIELD)


def _statement(block: Block, tree: DerivationTree) -> list[str]:
    language = block.section.engine.language
    lines: list[str] = []
    words: list[str] = []

    def spell(parent: DerivationTree) -> None:
        for child in parent.children:
            if child.symbol == "block":
                clause = next(name for name, each in language.clauses.items() if each.rule == parent.symbol)
                header = " ".join(words).replace(" :", ":")
                lines.extend(indented(header, fill(nested(block, clause, child), child)))
                words.clear()
            elif child.symbol == "expression":
                words.append(
                    varying(block, child, v.ANYTHING if child.route else v.INTS).at(v.Precedence.ATOM)
                )
            elif child.symbol == "NAME":
                words.append(block.fresh_name(v.OTHER))
            elif child.is_terminal:
                words.append(language.grammar.label(child.symbol))
            else:
                spell(child)

    spell(tree)
    return lines + [" ".join(words).replace(" ,", ",")] * bool(words)
