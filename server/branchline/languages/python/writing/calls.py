"""Writing calls. The callee is a built-in that takes such arguments, a known function, or a new one.

If there is none and no room for a new one, arguments are added or dropped to suit a callee that exists.
"""

from __future__ import annotations

from collections.abc import Iterable

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.dispatch import (
    expression,
    gives,
    is_planned,
    kind_of,
    parts,
    possible,
    usual_kind,
    varying,
)
from branchline.languages.python.writing.library import Signature, signatures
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
_BY_NAME = ("keyword_argument", "double_star_argument")
_Arguments = list[tuple[str, Value]]
"""Each with what goes before it: stars, `keyword=` or nothing."""


@gives(v.STORED & ~v.NONE | v.ACTION, "call")
def call(block: Block, tree: DerivationTree, want: int) -> Value:
    callee = (tree.children if tree.route else tree.select(_is_short))[0]
    if want & v.MIXED and not is_planned(block, tree):
        want &= v.BOOL | v.OPTIONAL | v.AWAITED  # what most other calls give is always true
    form = usual_kind(callee, "NAME", "attribute")
    if form == "NAME":
        return _Call(block, tree, want).of_function()
    if form == "attribute":
        return _Call(block, tree, want).of_method(parts(callee.children[0])[0])
    function = expression(block, callee, v.FUNCTION).at(Precedence.ATOM)
    argument = varying(block, block.section.tree("expression", "call.argument"), v.INTS)
    return Value(f"{function}({argument.at()})", v.INT)


def _is_short(children: tuple[str, ...]) -> bool:
    return len(children) < 12


class _Call:
    def __init__(self, block: Block, tree: DerivationTree, want: int) -> None:
        self.block, self.section, self.rng, self.want = block, block.section, block.rng, want
        self.arguments = [parts(each)[0] for each in tree.children[2:-1:2]]
        self.arguments.sort(key=lambda each: each.symbol in _BY_NAME)
        self.keywords = tuple([each.symbol == "keyword_argument" for each in self.arguments])
        self.is_plain = not want & v.AWAITED and all("star" not in each.symbol for each in self.arguments)
        self.is_routed = bool(tree.route)
        self.may_declare = is_planned(block, tree) or self.section.spare > -2 * bool(want & v.AWAITED)

    def of_function(self) -> Value:
        section, rng, want = self.section, self.rng, self.want
        functions = self._callable(each for scope in self.block.outward for each in scope.functions)
        known = self._fitting(functions)
        if known and (known[-1].is_unread or rng.random() < 0.7):
            return self._known("", known[-1] if known[-1].is_unread else rng.choice(known))
        imported = self._library("module") if rng.random() < 0.1 and section.permits("from_import") else []
        if imported := [each for each in imported if each.module not in (each.name, "logging")]:
            signature = self._favourite(imported)
            section.require(signature.module, signature.name)
            return self._built_in("", signature)
        built_in = self._library("function")
        if built_in and (not self.may_declare or section.is_bare or rng.random() < 0.7):
            return self._built_in("", self._favourite(built_in))
        may_construct = want & v.OBJECTS and self.is_plain and not self.is_routed
        if may_construct and (not want & v.DATA or rng.random() < 0.4):
            return self._construction()
        if self.may_declare or want & v.AWAITED:
            return self._new("", None)
        if functions:
            return self._known("", rng.choice(functions))
        return self._built_in("", self._favourite(signatures("function", None, want)))

    def of_method(self, base: DerivationTree) -> Value:
        block, rng, want = self.block, self.rng, self.want
        kind, own = "" if base.route else kind_of(base), receiver_of(block)
        if kind == "constant" and want & v.TEXT and self.is_plain and set(self.keywords) == {False}:
            return self._of_string()
        methods = self._callable(self.section.class_of(own.type).methods) if own else []
        is_own = kind == "NAME" and own and (self.may_declare or methods) and rng.random() < 0.6
        if kind and not is_own:
            modules = [x for x in self._library("module") if ("." in x.module) == (kind == "attribute")]
            if modules and self.section.permits("import_stmt") and rng.random() < 0.3:
                signature = self._favourite(modules)
                return self._built_in(self.section.require(signature.module) + ".", signature)
        library = [] if is_own else self._library("method")
        options = [each for each in library if each.receiver & possible(base)]
        if not (options or is_own or self.may_declare or want & v.AWAITED):
            options = signatures("method", None, want)
        if options and (not self.may_declare or not possible(base) & v.OBJECTS or rng.random() < 0.8):
            signature = self._favourite(options)
            is_changed = signature.result == v.ACTION
            flags = v.PLACE * (is_changed and not base.route)
            receiver = expression(block, base, signature.receiver | flags, LITERALS)
            value = self._built_in(receiver.at(Precedence.ATOM) + ".", signature, receiver.text)
            if is_changed:
                changed(block, receiver.text)
            return value
        text, owner = instance(block, base, self.may_declare)
        methods = self._callable(owner.methods)
        known = self._fitting(methods) or methods * (not self.may_declare)
        if known and (not self.may_declare or rng.random() < 0.75):
            return self._known(text + ".", rng.choice(known))
        return self._new(text + ".", owner)

    def _of_string(self) -> Value:
        if not self.arguments[1:] and self.rng.random() < 0.6:
            words = varying(self.block, self.arguments[0], v.KEYS | v.WORDS)
            return Value(f'", ".join({words.at()})', v.TEXT, hint="listing")
        fields = [varying(self.block, each, v.NUMBERS | v.KEY) for each in self.arguments]
        text = ", ".join(f"{self.section.words.caption(each)} {{}}" for each in fields)
        return Value(f'"{text}".format({", ".join(each.at() for each in fields)})', v.TEXT, hint="message")

    def _library(self, form: str) -> list[Signature]:
        found = signatures(form, self.keywords, self.want) if self.is_plain else []
        if form == "module" and (self.section.style.runnable or self.section.style.minimal):
            found = [each for each in found if each.module != "logging"]
        if self.is_routed:
            return [each for each in found if all(map(_accepts, each.parameters, self.arguments))]
        return found

    def _favourite(self, options: list[Signature]) -> Signature:
        """Mostly one whose subject can be a variable that is already there, or better, one that is unread."""
        if not options:
            raise Unwritable("no room for a function")
        have = unread = 0
        for variable in self.block.visible(v.STORED):
            have |= variable.type
            unread |= variable.type * (variable.is_unread and not variable.is_constant)
        handy = [each for each in options if each.subject & unread]
        handy = handy or [each for each in options if each.subject & have or not each.subject]
        return self.rng.choice(handy if handy and self.rng.random() < 0.85 else options)

    def _callable(self, functions: Iterable[FunctionSymbol]) -> list[FunctionSymbol]:
        if self.want & v.AWAITED:
            return []
        ordinary = (each for each in functions if each.result & self.want and each.is_ordinary)
        return [each for each in ordinary if self.block.can_call(each)]

    def _fitting(self, functions: list[FunctionSymbol]) -> list[FunctionSymbol]:
        return [each for each in functions if each.positional == len(self.arguments) and self.is_plain]

    def _resized(self, count: int) -> list[DerivationTree]:
        kept = [each for each in self.arguments if "star" not in each.symbol][:count]
        return [self.section.tree("expression", "call.argument") for _ in range(count - len(kept))] + kept

    def _built_in(self, prefix: str, signature: Signature, receiver: str = "") -> Value:
        """The first argument that is not fixed depends on data, unless a receiver does."""
        words, found, values = self.section.words, _Arguments(), list[Value]()
        for (keyword, types), argument in zip(signature.parameters, self._resized(len(signature.parameters))):
            if isinstance(types, int):
                write = expression if values or receiver or types & v.SMALL else varying
                values.append(write(self.block, _value_of(argument), types))
            found.append((keyword, values[-1] if isinstance(types, int) else Value(types, v.OTHER)))
        if len({receiver, *(each.text for each in values)}) <= len(values):
            raise Unwritable("the same argument twice")
        subject = receiver or (values[0].text if values else "")
        if not self.is_routed and (f"{signature.name}(" in subject or subject.endswith(".copy()")):
            raise Unwritable("the second call changes nothing")
        if signature.subject & v.OTHER and signature.subject & v.PLACE and self._is_local(subject):
            raise Unwritable("its type is plain to see")
        if found and found[0][1].text == "$":
            captions = [words.caption(each) + " %s" * bool(signature.module) for each in values]
            message = ", ".join(captions) + ":" * (not signature.module) or words.activity()
            found[0] = "", Value(f'"{message}"', v.TEXT)
        elif signature.result == v.ACTION and signature.module:
            changed(self.block, values[0].text)
        return Value(f"{prefix}{signature.name}({_listed(found)})", signature.result, hint=signature.hint)

    def _is_local(self, name: str) -> bool:
        given = self.block.function.parameters if self.block.function else []
        return not name.startswith("self.") and all(each.name != name for each in given)

    def _known(self, prefix: str, function: FunctionSymbol) -> Value:
        found = _Arguments()
        for parameter, argument in zip(function.parameters, self._resized(len(function.parameters))):
            value = expression(self.block, _value_of(argument), v.accepted_by(parameter.type))
            found.append((f"{parameter.name}=" * (argument.symbol != "expression"), value))
        self.section.set(function, is_unread=False)
        return _result(prefix, function, found)

    def _construction(self) -> Value:
        """The first class that is declared on demand takes whatever arguments were drawn."""
        section = self.section
        has_class = any(each.is_helper for each in section.classes)
        if not (has_class or self.may_declare):
            raise Unwritable("no room for a class")
        if has_class or self.want > 0 or not self.arguments:
            made = section.class_of(section.pick_type(self.want & v.OBJECTS))
            return self._known("", FunctionSymbol(made.name, made.parameters, made.type, 0))
        found, parameters, _ = self._any(v.DATA)
        made = section.new_class(is_helper=True)
        made.fields += parameters
        return Value(f"{made.name}({_listed(found)})", made.type)

    def _new(self, prefix: str, owner: ClassSymbol | None) -> Value:
        section, want = self.section, self.want
        if not self.may_declare:
            raise Unwritable("no room for a function")
        result = v.ACTION if want & v.ACTION else section.pick_type(want & v.STORED)
        found, parameters, positional = self._any(next(_USEFUL[each] for each in _USEFUL if each & result))
        function = section.new_helper(parameters, result, owner)
        function.positional, function.is_async, function.is_unread = positional, bool(want & v.AWAITED), False
        return _result(prefix, function, found)

    def _any(self, want: int) -> tuple[_Arguments, list[VariableSymbol], int]:
        """Any arguments, and the parameters that would take them, with the number of those before a star."""
        block, section = self.block, self.section
        found, named, positional = _Arguments(), dict[str, VariableSymbol](), 0
        values, options = list[VariableSymbol](), list[VariableSymbol]()
        for argument in self.arguments:
            tree, is_star = _value_of(argument), argument.symbol == "star_argument"
            if argument.symbol == "double_star_argument":
                found.append(("**", expression(block, tree, v.DICTS)))
                options = [VariableSymbol("**options", v.DICT)]
            elif is_star or (argument.symbol == "expression" and values):
                found.append(("*" * is_star, expression(block, tree, v.ITERABLES if is_star else v.INTS)))
                values = [VariableSymbol("*extra", v.TUPLE)]
            else:
                value = expression(block, tree, v.ANYTHING if tree.route else want)
                hint = section.word_for(value.type) or value.name
                name = section.words.variable(value.type, lambda x: section.is_global(x) or x in named, hint)
                named[name] = VariableSymbol(name, v.stored(value.type))
                positional += not (values or options)
                found.append((f"{name}=" * (argument.symbol != "expression"), value))
        listed = list(named.values())
        return found, listed[:positional] + values + listed[positional:] + options, positional


def _value_of(argument: DerivationTree) -> DerivationTree:
    return argument if argument.symbol == "expression" else argument.children[-1]


def _accepts(parameter: tuple[str, int | str], argument: DerivationTree) -> bool:
    types = parameter[1] if isinstance(parameter[1], int) else v.SMALL
    return not argument.route or (not types & (v.SMALL | v.PLACE) and bool(possible(argument) & types))


def _listed(arguments: _Arguments) -> str:
    if len(arguments) == 1 and not arguments[0][0]:
        return arguments[0][1].at(Precedence.LAMBDA, Precedence.GENERATOR)
    return ", ".join(
        prefix + value.at(Precedence.BIT_OR if "*" in prefix else Precedence.LAMBDA)
        for prefix, value in arguments
    )


def _result(prefix: str, function: FunctionSymbol, arguments: _Arguments) -> Value:
    """`estimate_price` gives a `price`."""
    hint = function.name.partition("_")[2] if function.result & v.NUMBERS else ""
    return Value(f"{prefix}{function.name}({_listed(arguments)})", function.result, hint=hint)
