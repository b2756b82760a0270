"""Writing functions and classes: those that the profile or a plan asks for, and those declared on demand."""

from __future__ import annotations

import re
from contextlib import suppress

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.python.syntax.facts import SPECIAL_METHODS
from branchline.languages.python.writing import special_methods
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.annotations import annotation, type_parameters
from branchline.languages.python.writing.blocks import fill, nested
from branchline.languages.python.writing.dispatch import expression, kind_of, usual, usual_kind, writes
from branchline.languages.python.writing.scope import (
    DOCSTRING,
    Block,
    ClassSymbol,
    FunctionSymbol,
    ProgramSection,
    VariableSymbol,
    indented,
)

CONSTRUCTOR, MORE_METHODS = "\0constructor ", "\0methods "
"""Each starts a line that stands for members of a class, which may gain more until its section is done."""
_SPECIAL = {symbol: name for name, symbol in SPECIAL_METHODS.items()}
_REGISTER = "def $(definition):\n    definition.is_registered = True\n    return definition"
_TAG = """def $(tag):
    def attach(definition):
        definition.tag = tag
        return definition

    return attach"""
_STARRED = {"star_parameter": ("*", v.TUPLE, "values"), "double_star_parameter": ("**", v.DICT, "options")}
_DEFAULTS = v.SCALARS | v.NONE
_RETURNED = re.compile(r"return (?:self\.)?([a-z][a-z_]*)")
_METHOD_KINDS = {"PROPERTY": "property", "STATIC_METHOD": "staticmethod", "CLASS_METHOD": "classmethod"}


def _decorators(block: Block, tree: DerivationTree, may_cache: bool = False) -> list[str]:
    """Those that a plan asks for. Otherwise a function whose result can be cached may have that done."""
    section, trees, lines = block.section, tree.all("decorator"), []
    if not (tree.is_goal or any(each.route for each in trees)):
        if not (trees and may_cache):
            return []
        return [f"@{section.require('functools')}.{block.rng.choice(('cache', 'lru_cache(maxsize=128)'))}"]
    for at, each in enumerate(trees):
        kind = "call" if at and not each.route else kind_of(each.children[1])
        if kind == "attribute":
            lines.append(f"@{section.require('typing')}.final")
        elif kind == "call":
            lines.append(f'@{section.template("tag", "tagged", _TAG)}("{section.words.text()}")')
        else:
            lines.append(f"@{section.template('register', 'registered', _REGISTER)}")
    return lines


def _documented(lines: list[str], sentence: str) -> list[str]:
    return [f'"""{sentence[0].upper()}{sentence[1:]}."""', *lines[1:]] if lines[:1] == [DOCSTRING] else lines


def _purpose(name: str) -> str:
    verb, _, rest = name.strip("_").replace("_", " ").partition(" ")
    if verb in ("is", "can", "should", "needs"):
        return f"return whether it {verb} {'a ' * (verb == 'needs')}{rest}"
    if verb in ("next", "recent", "total", "average"):
        return f"return the {verb} {rest}"
    return f"{verb} the {rest}" if rest else f"return the {verb}"


class _Signature:
    """The parameters that a tree asks for. The first use of each decides its name and type."""

    def __init__(self, body: Block, function: FunctionSymbol, tree: DerivationTree, skip_first: bool) -> None:
        self._body, self._function, self._is_planned = body, function, bool(tree.route)
        self._slots: list[tuple[str, VariableSymbol, DerivationTree]] = []
        for group in usual(tree, lambda children: len(children) < 10):
            is_list = group.symbol.endswith("only_parameters")
            for item in group.all("parameter") if is_list else [group] * (not group.is_terminal):
                if skip_first and not self._is_planned and item.symbol == "parameter":
                    skip_first = False
                else:
                    self._add(group.symbol, item)
        function.is_open = not tree.route and "positional_only_parameters" not in tree.symbols

    def _add(self, group: str, tree: DerivationTree) -> None:
        body, section = self._body, self._body.section
        variable = VariableSymbol("", 0)
        if tree.symbol != "parameter":
            stars, type_, name = _STARRED[group]
            variable = VariableSymbol(stars + (name := body.fresh_name(type_, name)), type_)
            body.variables.append(VariableSymbol(name, type_))
        else:
            follows_default = group != "keyword_only_parameters" and any(x[1].initial for x in self._slots)
            parts = tree.expand(lambda children: "EQUAL" in children or not follows_default)
            if "EQUAL" in tree.symbols:
                value = expression(section.top, parts[-1], v.ANYTHING if parts[-1].route else _DEFAULTS)
                variable = body.declare(v.stored(value.type))
                variable.initial = value.at()
            elif parts[2:] and not parts[2].route and kind_of(parts[2]) == "binary_operation":
                variable = body.declare(v.OPTIONAL)
        self._function.parameters.append(variable)
        self._slots.append((group, variable, tree))

    def render(self, first: str) -> str:
        """A parameter that the body never used is left out, unless it is planned."""
        body, function = self._body, self._function
        while self._is_planned and body.parameter(v.INT, may_add=False):
            pass
        added = [("parameter", each, None) for each in function.parameters[len(self._slots) :]]
        slots = [slot for slot in (*self._slots, *added) if slot[1].type]
        if added:  # they go before the first default or star
            slots.sort(key=lambda slot: slot[0] != "parameter" or bool(slot[1].initial))
        function.parameters = [variable for _, variable, _ in slots]
        function.positional = sum(slot[0] in ("parameter", "positional_only_parameters") for slot in slots)
        texts, before = [first] * bool(first), ""
        for group, variable, tree in slots:
            texts += ["/"] * (before == "positional_only_parameters" != group)
            texts += ["*"] * (group == "keyword_only_parameters" and before not in (group, "star_parameter"))
            text, before = variable.name, group
            if tree and "COLON" in tree.symbols:
                hint = tree.children[tree.symbols.index("COLON") + 1]
                text += f": {annotation(body, hint, v.INT if '*' in text else variable.type)}"
            texts.append(text + ((" = " if ":" in text else "=") + variable.initial) * bool(variable.initial))
        return ", ".join(texts + ["/"] * (before == "positional_only_parameters"))


def _adopt_attributes(body: Block, owner: ClassSymbol) -> None:
    """What the body of a class has assigned so far, its methods can read as fields."""
    for each in body.variables:
        is_plain = each.type & v.PRINTABLE and each.name.isidentifier() and not each.initial
        if is_plain and each.name not in body.section.members(owner):
            field = VariableSymbol(each.name, each.type, is_constant=True, initial="in the class")
            body.section.add(owner.fields, field)


@writes("function_def", "async_function_def")
def function_def(block: Block, tree: DerivationTree) -> list[str]:
    section, owner = block.section, block.home.owner
    is_async = tree.symbol == "async_function_def"
    if owner:
        _adopt_attributes(block.home, owner)
    if owner and not (tree.route or block.is_exact or is_async) and section.rng.random() < 0.15:
        name = _SPECIAL[kind_of(section.tree("special_method"))]
        if special_methods.is_harmless(name):
            special_methods.declare(block, owner, name)
            return []
    kind = ""
    if owner and not tree.route and tree.child("decorator"):
        kind = _METHOD_KINDS[kind_of(section.tree("decorator_kind"), *_METHOD_KINDS)]
    section.ranks += 1
    rank = block.function.rank if block.function else -section.ranks
    function = FunctionSymbol("", [], 0, rank, owner, is_async)
    function.is_property = kind == "property"
    body = nested(block, "async def" if is_async else "def", tree.children[-1], function)
    first = "" if not owner or kind == "staticmethod" else "cls" if kind == "classmethod" else "self"
    if owner and first == "self":
        body.variables.append(VariableSymbol("self", owner.type, False, False))
    listed = tree.all("parameters")[0]
    if function.is_property:
        listed.fix(())
        function.result = section.pick_type(v.INT | v.TEXT | v.BOOL | v.FLOAT)
    signature = _Signature(body, function, listed, bool(first))
    function.is_open &= not function.is_property and (first != "self" or bool(function.parameters))
    lines = fill(body, tree.children[-1])
    if function.result & ~v.ACTION and not body.has_ended:
        function.result = v.common(function.result, v.NONE)
    function.result = function.result or v.ACTION
    parameters, function.is_open = signature.render(first), False
    result = v.STREAM if function.yields else function.result
    found = _RETURNED.fullmatch(lines[-1])
    returned = found[1] if found and found[1] not in [each.name for each in function.parameters] else ""
    is_taken = section.members(owner).__contains__ if owner else section.is_taken
    name = section.words.variable(result, is_taken) if function.is_property else ""
    name = name or section.words.function(result, is_taken, returned)
    function.name = name if owner else section.claim(name)
    is_pure = not (owner or is_async or section.is_bare or "print(" in "".join(lines))
    may_cache = is_pure and all(x & v.SCALARS for x in (result, *(each.type for each in function.parameters)))
    decorators = [f"@{kind}"] if kind else _decorators(block, tree, may_cache)
    if function.yields:
        function.result = v.STREAM if not function.yields & ~v.INTS else v.OPAQUE
    if block.home is block or not owner:
        section.add(owner.methods if owner else block.functions, function)
    returns = tree.child("expression")
    arrow = f" -> {annotation(block, returns, function.result)}" if returns else ""
    header = f"{'async ' * is_async}def {function.name}{type_parameters(block, tree)}({parameters}){arrow}:"
    return decorators + indented(header, _documented(lines, _purpose(function.name)))


def define(section: ProgramSection, function: FunctionSymbol) -> None:
    """Writes the body of a function that was declared on demand."""
    body = Block(section, section.top, "async def" if function.is_async else "def", function)
    if function.owner:
        body.variables.append(VariableSymbol("self", function.owner.type, False, False))
    body.names.update(each.name.lstrip("*") for each in function.parameters)
    for parameter in function.parameters:
        parameter.name = parameter.name or body.fresh_name(parameter.type)
        parameter.is_assignable = bool(parameter.type & v.DATA & ~v.INDEX)
        name = parameter.name.lstrip("*")
        body.variables.append(parameter if name == parameter.name else VariableSymbol(name, parameter.type))
    lines = fill(body)
    if function.name.startswith("__") and lines[0] == DOCSTRING:
        del lines[0]
    function.lines = _documented(lines, _purpose(function.name))


def _header(section: ProgramSection, function: FunctionSymbol) -> str:
    """Of a function that was declared on demand. It is annotated throughout if the profile's would be."""
    texts, arrow = [each.name for each in function.parameters], ""
    if not (section.style.minimal or section.is_bare) and section.tree("function_def").child("expression"):

        def hint(type_: int, site: str) -> str:
            return annotation(section.top, section.tree("expression", site), type_)

        with suppress(Unwritable):
            texts = [
                f"{each.name}: {hint(v.OTHER if '*' in each.name else each.type, 'parameter.annotation')}"
                for each in function.parameters
            ]
            arrow = f" -> {hint(function.result or v.ACTION, 'function_def')}"
    if function.owner:
        texts.insert(0, "cls" if function.name in special_methods.TAKES_CLASS else "self")
    return f"{'async ' * function.is_async}def {function.name}({', '.join(texts)}){arrow}:"


def rendered(section: ProgramSection, function: FunctionSymbol) -> list[str]:
    return indented(_header(section, function), function.lines)


def constructor(section: ProgramSection, made: ClassSymbol) -> list[str]:
    function = FunctionSymbol("__init__", made.parameters, v.ACTION, 0, made)
    own = (each for each in made.fields if not each.is_constant)
    function.lines = [f"self.{each.name} = {each.initial or each.name}" for each in own]
    return [*rendered(section, function), ""] if function.lines else []


def more_methods(section: ProgramSection, made: ClassSymbol) -> list[str]:
    return [line for method in made.methods if method.lines for line in (*rendered(section, method), "")]


def _base(block: Block, tree: DerivationTree, at: int, is_alone: bool) -> str:
    section = block.section
    is_plain = kind_of(tree) == "expression" and (tree.route or (is_alone and not section.is_bare))
    kind = usual_kind(tree.children[0], "NAME", "attribute") if is_plain else "NAME"
    if kind == "attribute":
        return f"{section.require('abc')}.ABC"
    if kind == "subscript":
        return f'{section.require("typing")}.Generic[typing.TypeVar("T")]'
    if kind == "NAME" and is_alone and (section.is_bare or block.rng.random() < 0.4):
        return "object"
    name = section.words.class_name(section.is_taken, ("Base", "Mixin")[bool(at)])[0]
    if kind == "call":
        return f'{section.require("types")}.new_class("{name}")'
    text = f"class $:\n    {section.words.key} = {section.literal(v.KEY)}"
    return section.template(f"base{at}", name, text)


@writes("class_def")
def class_def(block: Block, tree: DerivationTree) -> list[str]:
    section = block.section
    usual(tree, lambda children: children.count("argument") < 2)
    made = section.new_class(is_helper=False)
    decorators = _decorators(block, tree)
    listed = tree.all("argument")
    bases = ", ".join(_base(block, each, at, not listed[1:]) for at, each in enumerate(listed))
    body = nested(block, "class", tree.children[-1])
    body.owner, made.is_sealed, made.is_open = made, body.is_exact, True
    purpose = f"the {made.word} of one {section.words.key}".replace("_", " ")
    lines = _documented(fill(body, tree.children[-1]), purpose)
    _adopt_attributes(body, made)
    if not made.is_sealed:
        at = next((at for at, x in enumerate(lines) if x.startswith(("def ", "async def ", "@"))), len(lines))
        number = section.classes.index(made)
        if at > 1 and lines[0].startswith(DOCSTRING):
            lines[0] += "\n"
        lines = [*lines[:at], "", f"{CONSTRUCTOR}{number}", *lines[at:], "", f"{MORE_METHODS}{number}"]
    if block.home.clause == "class" and section.is_bare:
        raise Unwritable(tree.symbol)
    section.add(block.classes, made)
    header = f"class {made.name}{type_parameters(block, tree)}{f'({bases})' * bool(bases)}:"
    return decorators + indented(header, lines)
