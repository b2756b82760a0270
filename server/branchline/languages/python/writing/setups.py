"""Set-ups for the facts of meaning, each of which needs several statements that fit together.

The templates are in `setups.txt`. `$f` and `$g` are functions, `$C` is a class, `$x`, `$y` and `$r` are names
of integers, `$k` is a literal and `$n` an input. `$e` is an expression that is derived from `$x` and `$y`.
The lines after `---` go into the file's main block.
"""

from __future__ import annotations

import re
from pathlib import Path as FilePath
from string import Template

from branchline.grammar.graph import Path
from branchline.languages.derivation.productions import Productions
from branchline.languages.python.syntax.facts import SPECIAL_METHODS
from branchline.languages.python.syntax.spelling import SPELLINGS
from branchline.languages.python.writing import special_methods
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.dispatch import varying
from branchline.languages.python.writing.references import section_input
from branchline.languages.python.writing.scope import Block, FunctionSymbol, ProgramSection, VariableSymbol
from branchline.languages.python.writing.uses import shown

_FILE = FilePath(__file__).with_suffix(".txt").read_text(encoding="utf-8")
TEMPLATES = dict(part.strip().split("\n", 1) for part in _FILE.split("=== ")[1:])
_SPECIAL = {symbol: name for name, symbol in SPECIAL_METHODS.items()}
BY_STATEMENT = {
    "METHOD_ENTER": "with_stmt",
    "METHOD_EXIT": "with_stmt",
    "METHOD_AENTER": "async_with_stmt",
    "METHOD_AEXIT": "async_with_stmt",
    "METHOD_AITER": "async_for_stmt",
}
"""The special methods that a statement declares by itself."""


def bearers(path: Path, productions: Productions) -> list[Path]:
    """Ordinary paths whose code shows a fact, or can be spelled so that it does. Others have templates."""
    if statement := BY_STATEMENT.get(path.symbols[0]):
        return [Path(statement, (), (), children) for children in productions.basis(statement)[:1]]
    if path.rule not in SPELLINGS:
        return []
    rule, *terminals = SPELLINGS[path.rule].requires or ("call",)
    listed = [tuple(terminals)] if terminals else productions.basis(rule)
    return [Path(rule, (), (), children) for children in listed]


def set_up(section: ProgramSection, choice: str) -> list[str]:
    """Writes the definitions that show a fact, and returns the statements that use them."""
    module, words = section.module, section.words
    if choice not in TEMPLATES:
        made = section.class_of(section.pick_type(v.OBJECTS))
        special_methods.declare(module, made, _SPECIAL[choice])
        name = module.fresh_name(made.type)
        uses = special_methods.usage(module, made, _SPECIAL[choice], name)
        report = [f"print({shown(module, name, made.type)})"] * (not uses[-1].startswith("print"))
        return [f"{name} = {section_input(module, made.type)}", *uses, *report]
    text = TEMPLATES[choice]
    for name in re.findall(r"(abc|asyncio|contextlib|dataclasses|functools|typing)\.", text):
        section.require(name)
    body = Block(section, section.top, "def", FunctionSymbol("", [], v.INT, 0))
    body.is_exact = True
    x, y, r = (body.fresh_name(v.INT) for _ in range(3))
    body.variables += [VariableSymbol(x, v.INT), VariableSymbol(y, v.INT)]
    tree = section.tree("expression", "return_stmt")
    tree.fix(["binary_operation"])
    value = varying(body, tree, v.INT).at()
    f, g = (section.claim(words.function(v.INT, section.is_taken)) for _ in range(2))
    made_name = section.claim(words.class_name(section.is_taken)[0])
    g = g if "def $g" in text else module.fresh_name(v.OTHER)
    k, n = section.rng.randint(2, 4), section_input(module, v.INT)
    filled = Template(text).substitute(x=x, y=y, r=r, f=f, g=g, C=made_name, e=value, k=k, n=n)
    definitions, _, use = filled.partition("\n---\n")
    module.lines += definitions.split("\n")
    return re.split(r"\n(?! )", use)
