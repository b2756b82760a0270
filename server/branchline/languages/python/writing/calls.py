"""Writing calls. The callee is a built-in that takes such arguments, a known function, or a new one."""

from __future__ import annotations

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.dispatch import (
    expression,
    gives,
    is_planned,
    kind_of,
    possible,
    varying,
)
from branchline.languages.python.writing.library import Signature, signatures
from branchline.languages.python.writing.operators import caption
from branchline.languages.python.writing.references import LITERALS, changed, instance, receiver_of
from branchline.languages.python.writing.scope import Block, ClassSymbol, FunctionSymbol, VariableSymbol
from branchline.languages.python.writing.values import Precedence, Value

_USEFUL = {
    v.INTS: v.INTS | v.TEXTS | v.LISTS | v.TABLE | v.OBJECTS,
    v.FLOAT: v.NUMBERS | v.OBJECTS,
    v.TEXTS | v.WORDS: v.NUMBERS | v.TEXTS | v.WORDS | v.OBJECTS,
    v.SEQUENCES | v.SET | v.STREAM: v.INTS | v.SEQUENCES | v.OBJECTS,
    -1: v.VALUES | v.OTHER | v.FUNCTION,
}
"""For each result of a new function, the arguments that it could be computed from."""
_ORDER = {"expression": 0, "star_argument": 0, "keyword_argument": 1, "double_star_argument": 1}
_NOT_PLACES = (*LITERALS, "call", "binary_operation", "subscript")


@gives(v.STORED & ~v.NONE | v.ACTION, "call")
def call(block: Block, tree: DerivationTree, want: int) -> Value:
    callee = (tree.children if tree.route else tree.select(_is_short))[0]
    form = kind_of(callee) if callee.route else kind_of(callee, "NAME", "attribute")
    if form == "NAME":
        return _Call(block, tree, want).of_function()
    if form == "attribute":
        return _Call(block, tree, want).of_method(callee.children[0].children[0])
    function = expression(block, callee, v.FUNCTION).at(Precedence.ATOM)
    argument = varying(block, block.section.tree("expression", "call.argument"), v.INTS)
    return Value(f"{function}({argument.at()})", v.INT)


def _is_short(children: tuple[str, ...]) -> bool:
    return len(children) < 12


class _Call:
    def __init__(self, block: Block, tree: DerivationTree, want: int) -> None:
        self.block, self.section, self.rng, self.want = block, block.section, block.section.rng, want
        arguments = (each.children[0] for each in tree.all("argument"))
        self.arguments = sorted(arguments, key=lambda each: _ORDER[each.symbol])
        self.keywords = tuple([each.symbol == "keyword_argument" for each in self.arguments])
        self.is_plain = not want & v.AWAITED and all("star" not in each.symbol for each in self.arguments)
        self.is_routed = bool(tree.route)
        self.may_declare = is_planned(block, tree) or self.section.spare > -2 * bool(want & v.AWAITED)

    def of_function(self) -> Value:
        block, rng, want = self.block, self.rng, self.want
        known = self._fitting([each for scope in block.outward() for each in scope.functions])
        if known and (known[-1].is_unread or rng.random() < 0.7):
            return self._known("", known[-1] if known[-1].is_unread else rng.choice(known))
        built_in, imported = self._library("function"), self._library("module")
        imported = [each for each in imported if each.name != each.module]
        if imported and self.section.permits("from_import") and rng.random() < 0.1:
            signature = self._favourite(imported)
            self.section.require(signature.module, signature.name)
            return self._built_in("", signature)
        if built_in and (not self.may_declare or self.section.is_bare or rng.random() < 0.8):
            return self._built_in("", self._favourite(built_in))
        is_first_class = want < 0 and not any(each.is_helper for each in self.section.classes)
        if (
            self.may_declare
            and is_first_class
            and self.is_plain
            and 0 < len(self.arguments) < 4
            and rng.random() < 0.4
        ):
            return self._construction()
        return self._new("", None)

    def of_method(self, base: DerivationTree) -> Value:
        block, rng, want = self.block, self.rng, self.want
        kind = "" if base.route else kind_of(base)
        if (
            kind == "constant"
            and want & v.TEXT
            and self.is_plain
            and self.arguments
            and not any(self.keywords)
        ):
            if self.arguments[1:] or rng.random() < 0.4:
                fields = [varying(block, each, v.NUMBERS | v.KEY) for each in self.arguments]
                text = ", ".join(f"{caption(block, each)} {{}}" for each in fields)
                return Value(
                    f'"{text}".format({", ".join(each.at() for each in fields)})', v.TEXT, hint="message"
                )
            return Value(
                f'", ".join({varying(block, self.arguments[0], v.KEYS | v.WORDS).at()})',
                v.TEXT,
                hint="listing",
            )
        own = receiver_of(block)
        is_own = kind == "NAME" and own is not None and rng.random() < 0.6
        modules = [each for each in self._library("module") if ("." in each.module) == (kind == "attribute")]
        if own and is_own and not self.may_declare:
            is_own = bool(self._fitting(self.section.class_of(own.type).methods, any_count=True))
        if kind and not is_own and modules and self.section.permits("import_stmt") and rng.random() < 0.3:
            signature = self._favourite(modules)
            return self._built_in(self.section.require(signature.module) + ".", signature)
        options = (
            [] if is_own else [each for each in self._library("method") if each.receiver & possible(base)]
        )
        if options and (not self.may_declare or not possible(base) & v.OBJECTS or rng.random() < 0.85):
            receivers = 0
            for option in options:
                receivers |= option.receiver
            never = () if base.route else _NOT_PLACES if want == v.ACTION else LITERALS
            receiver = expression(block, base, receivers, never)
            signature = rng.choice([each for each in options if each.receiver & receiver.type])
            value = self._built_in(receiver.at(Precedence.ATOM) + ".", signature)
            if signature.result == v.ACTION:
                changed(block, receiver.text)
            return value
        text, owner = instance(block, base, self.may_declare)
        known = self._fitting(owner.methods)
        if known and (not self.may_declare or rng.random() < 0.75):
            return self._known(text + ".", rng.choice(known))
        return self._new(text + ".", owner)

    def _library(self, form: str) -> list[Signature]:
        found = signatures(form, self.keywords, self.want) if self.is_plain else []
        if self.is_routed:
            return [each for each in found if all(map(_accepts, each.parameters, self.arguments))]
        return found

    def _favourite(self, options: list[Signature]) -> Signature:
        """Mostly one whose first argument can be a variable that is already there, or better, unread."""
        have = unread = 0
        for variable in self.block.visible(v.STORED):
            have |= variable.type
            unread |= variable.type * (variable.is_unread and not variable.is_constant)
        handy = [each for each in options if each.subject & unread]
        handy = handy or [each for each in options if each.subject & have]
        return self.rng.choice(handy if handy and self.rng.random() < 0.9 else options)

    def _fitting(self, functions: list[FunctionSymbol], any_count: bool = False) -> list[FunctionSymbol]:
        return [
            each
            for each in (functions if self.is_plain else ())
            if each.result & self.want
            and len(each.parameters) == each.positional
            and (any_count or each.positional == len(self.arguments))
            and not (each.is_async or each.is_property or each.name.startswith("__"))
            and self.block.can_call(each)
        ]

    def _built_in(self, prefix: str, signature: Signature) -> Value:
        """Its main argument depends on data: the first, or for `print` the last."""
        texts: list[tuple[str, Value]] = []
        main = (
            None if signature.receiver or not self.arguments else self.arguments[-(signature.name == "print")]
        )
        for (keyword, types), argument in zip(signature.parameters, self.arguments):
            if isinstance(types, str):
                texts.append((keyword, Value(types, v.OTHER)))
            else:
                write = varying if argument is main and not types & v.SMALL else expression
                texts.append((keyword, write(self.block, _value_of(argument), types)))
        if len(texts) > 1 and texts[0][1].text == texts[1][1].text:
            raise Unwritable("the same argument twice")
        if signature.result == v.ACTION and signature.module:
            changed(self.block, texts[0][1].text)
        return Value(f"{prefix}{signature.name}({_listed(texts)})", signature.result, hint=signature.hint)

    def _known(self, prefix: str, function: FunctionSymbol) -> Value:
        texts = []
        for parameter, argument in zip(function.parameters, self.arguments):
            value = expression(self.block, _value_of(argument), v.accepted_by(parameter.type))
            texts.append((f"{parameter.name}=" * (argument.symbol != "expression"), value))
        self.section.set(function, is_unread=False)
        return Value(
            f"{prefix}{function.name}({_listed(texts)})", function.result, hint=_result_name(function)
        )

    def _new(self, prefix: str, owner: ClassSymbol | None) -> Value:
        section, want = self.section, self.want
        if not self.may_declare:
            return self._reused(prefix, owner)
        result = v.ACTION if want & v.ACTION else section.pick_type(want & v.STORED)
        text, parameters, positional = self._any(
            next(types for results, types in _USEFUL.items() if results & result)
        )
        function = section.new_helper(parameters, result, owner)
        function.positional, function.is_async, function.is_unread = positional, bool(want & v.AWAITED), False
        return Value(f"{prefix}{function.name}({text})", result, hint=_result_name(function))

    def _reused(self, prefix: str, owner: ClassSymbol | None) -> Value:
        """With no room for another function, arguments are added or dropped to suit a known one."""
        functions = (
            owner.methods if owner else [each for scope in self.block.outward() for each in scope.functions]
        )
        known = self._fitting(functions, any_count=True)
        if not known:
            raise Unwritable("no room for a function")
        function = self.rng.choice(known)
        missing = function.parameters[len(self.arguments) :]
        self.arguments[:0] = [self.section.tree("expression", "call.argument") for _ in missing]
        return self._known(prefix, function)

    def _construction(self) -> Value:
        text, parameters, _ = self._any(v.DATA)
        if any(not each.type & v.DATA for each in parameters):
            raise Unwritable("a field must have literals")
        made = self.section.new_class(is_helper=True)
        made.fields += parameters
        return Value(f"{made.name}({text})", made.type)

    def _any(self, want: int) -> tuple[str, list[VariableSymbol], int]:
        """Any arguments, and the parameters that would take them, with the number of those before a star."""
        block, section = self.block, self.section
        texts: list[tuple[str, Value]] = []
        named: dict[str, VariableSymbol] = {}
        values: list[VariableSymbol] = []
        options: list[VariableSymbol] = []
        positional = 0
        for argument in self.arguments:
            tree, is_star = _value_of(argument), argument.symbol == "star_argument"
            if argument.symbol == "double_star_argument":
                texts.append(("**", expression(block, tree, v.DICTS)))
                options = [VariableSymbol("**options", v.DICT)]
            elif is_star or (argument.symbol == "expression" and values):
                texts.append(("*" * is_star, expression(block, tree, v.ITERABLES if is_star else v.INTS)))
                values = [VariableSymbol("*extra", v.TUPLE)]
            else:
                value = expression(block, tree, v.ANYTHING if tree.route else want)
                hint = section.word_for(value.type) or value.name
                name = section.words.variable(
                    value.type, lambda name: section.is_global(name) or name in named, hint
                )
                named[name] = VariableSymbol(name, v.stored(value.type))
                positional += not (values or options)
                texts.append((f"{name}=" * (argument.symbol != "expression"), value))
        listed = list(named.values())
        return _listed(texts), listed[:positional] + values + listed[positional:] + options, positional


def _value_of(argument: DerivationTree) -> DerivationTree:
    return argument if argument.symbol == "expression" else argument.children[-1]


def _accepts(parameter: tuple[str, int | str], argument: DerivationTree) -> bool:
    types = parameter[1]
    return not argument.route or (
        isinstance(types, int) and not types & v.SMALL and bool(possible(argument) & types)
    )


def _listed(texts: list[tuple[str, Value]]) -> str:
    if len(texts) == 1 and not texts[0][0]:
        return texts[0][1].at(Precedence.LAMBDA, Precedence.GENERATOR)
    return ", ".join(
        prefix + value.at(Precedence.BIT_OR if "*" in prefix else Precedence.LAMBDA)
        for prefix, value in texts
    )


def _result_name(function: FunctionSymbol) -> str:
    """`estimate_price` gives a `price`."""
    return function.name.partition("_")[2] if function.result & v.NUMBERS else ""
