"""The symbol table of the program that is being written. It declares whatever a shape turns out to need.

A program is a series of sections that share only imports and fixed definitions. Every change to a section
goes through its journal, so a shape that cannot be finished leaves no unused declaration behind.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any, TypeVar

from branchline.grammar.graph import Context
from branchline.languages.derivation import DerivationTree, Engine, Unwritable
from branchline.languages.python.syntax.clauses import SCOPES
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.vocabulary import PythonNamer

T = TypeVar("T")
STEP = "    "
DOCSTRING = '"""'
"""Stands for a docstring until the definition has a name."""
_STRING, _FLOAT = re.compile(r'"[^"\n]*"'), re.compile(r"\d+\.\d+")
_MOST_PARAMETERS = 4
_FAVOURITES = (
    *[v.INT, v.TEXT] * 4,
    *(v.FLOAT, v.ROW, v.KEY, v.BOOL, v.LIST, v.WORDS, v.TABLE, v.OPTIONAL, v.FIRST_CLASS),
)
_RARITIES = (v.KEY, v.INDEX, v.PAIR, v.TRIPLE, v.KEYS, v.DICT, v.SET, v.ITEMS, v.PAIRS, v.FUNCTION, v.STREAM)


@dataclass(slots=True, eq=False)
class VariableSymbol:
    name: str
    type: int
    """0 for a parameter whose first use will decide its name and type."""
    is_unread: bool = True
    is_assignable: bool = True
    is_constant: bool = False
    initial: str = ""
    """A parameter's default, or what the constructor assigns to a field that it does not take."""
    is_literal: bool = False
    """Whether it still holds a value that depends on no data."""
    is_alias: bool = False
    """Whether it names the value of a field, so that a change to that value outlives it."""


@dataclass(slots=True, eq=False)
class FunctionSymbol:
    name: str
    parameters: list[VariableSymbol]
    result: int
    """0 until its first `return` decides."""
    rank: int
    """It may call only functions of a higher rank, so that no call leads back to it."""
    owner: ClassSymbol | None = None
    is_async: bool = False
    positional: int = 0
    """How many parameters come before a `*`. The names of the others may start with stars."""
    yields: int = 0
    is_unread: bool = True
    is_open: bool = False
    """Whether it can still be given more parameters."""
    is_property: bool = False
    lines: list[str] = field(default_factory=list)

    @property
    def is_ordinary(self) -> bool:
        """Whether a call with only positional arguments can use it."""
        is_special = self.is_async or self.is_property or self.name.startswith("__")
        return len(self.parameters) == self.positional and not is_special


@dataclass(slots=True, eq=False)
class ClassSymbol:
    name: str
    word: str
    type: int
    is_helper: bool
    """Whether it was declared on demand, at the top of the file, so that anything can construct it."""
    is_sealed: bool = False
    """Whether its body is a planned path, and so can take no more members."""
    is_open: bool = False
    """Whether its constructor can still be given more parameters."""
    fields: list[VariableSymbol] = field(default_factory=list)
    methods: list[FunctionSymbol] = field(default_factory=list)

    @property
    def parameters(self) -> list[VariableSymbol]:
        return [each for each in self.fields if not each.initial]


class ProgramSection:
    """One definition or run of statements, with the constants, functions and classes that it needs."""

    def __init__(self, engine: Engine, words: PythonNamer, taken: Container[str], size: int) -> None:
        self.engine, self.words, self.rng = engine, words, words.rng
        self.style, self.permits = engine.style, engine.choices.permits
        self.size = self.room = size
        """About how many more statements it should have."""
        self.spare = (size + 8) // 13
        """About how many more functions may be declared on demand. A class counts as three."""
        self.is_bare = False
        """Whether the file's own statements are planned, so that nothing can be declared beside them."""
        self.foreign_signs: re.Pattern[str] | None = None
        self.exits = False
        """Whether it ends the program."""
        self.planned: DerivationTree | None = None
        """The expression whose kind a path has fixed. It has no route of its own, but must be written."""
        self.further: list[Iterable[DerivationTree]] = []
        """For each path that is to follow the first in a function of its own, the trees to try."""
        self.padding = 0
        """How many lines a bare section should add, to be long enough."""
        self._foreign, self.names = taken, set[str]()
        self.local_names: set[str] = set()
        self.imports: list[str] = []
        self.constants: list[str] = []
        self.instances: list[str] = []
        """The constants that must come after the classes."""
        self.templates: list[tuple[str, str]] = []
        self.classes: list[ClassSymbol] = []
        self.helpers: list[FunctionSymbol] = []
        self.inputs: list[VariableSymbol] = []
        self.raised: list[str] = []
        self.ranks = self.reads = 0
        """How many functions there are, and how often anything but a constant has been read."""
        self.depth = self.effort = 0
        """How deep the present expression lies, and how many were attempted for the present statement."""
        self.mentioned: list[VariableSymbol] = []
        """The variables and fields that the present statement has read."""
        self.in_field = 0
        """How many f-strings are open."""
        self.journal: list[Callable[[], object]] = []
        self.top = Block(self, None, "module")
        """Holds the constants and the helpers, which every function sees."""
        self.top.is_exact = True
        self.module = Block(self, self.top, "module")

    def add(self, items: list[T], item: T) -> T:
        items.append(item)
        self.journal.append(items.pop)
        return item

    def set(self, owner: Any, **changes: object) -> None:
        for name, value in changes.items():
            self.journal.append(partial(setattr, owner, name, getattr(owner, name)))
            setattr(owner, name, value)

    def roll_back(self, mark: int) -> None:
        while len(self.journal) > mark:
            self.journal.pop()()

    def is_taken(self, name: str) -> bool:
        return name in self.names or name in self.local_names or name in self._foreign

    def is_global(self, name: str) -> bool:
        return name in self.names or name in self._foreign

    def claim(self, name: str) -> str:
        if name not in self.names:
            self.names.add(name)
            self.journal.append(partial(self.names.discard, name))
        return name

    def tree(self, symbol: str, *context: str) -> DerivationTree:
        return self.engine.tree(symbol, self.rng, context)

    def is_foreign(self, text: str) -> bool:
        """Whether it has a keyword or a sign that is excluded, or that the code to resemble lacks."""
        signs = self.foreign_signs
        return bool(signs and signs.search(_FLOAT.sub("FLOAT", _STRING.sub("", text))))

    def check(self, text: str) -> str:
        if self.is_foreign(text):
            raise Unwritable(text)
        return text

    def require(self, module: str, member: str = "") -> str:
        line = f"from {module} import {member}" if member else f"import {module}"
        self.check(line)
        is_rebound = member in self._foreign if member else module.partition(".")[0] in self.names
        if self.is_bare or is_rebound:
            raise Unwritable(module)
        if line not in self.imports:
            self.add(self.imports, line)
        return module

    def template(self, role: str, name: str, text: str) -> str:
        """The name of a fixed definition, which is made once. `$` in its text stands for that name."""
        if self.is_bare or not self.check(text):
            raise Unwritable(role)
        if known := next((each for each in self.templates if each[0].startswith(f"{role} ")), None):
            return known[0].split()[1]
        name = self.claim(next(new for n in count(1) if not self.is_taken(new := name + str(n) * (n > 1))))
        self.add(self.templates, (f"{role} {name}", text.replace("$", name)))
        return name

    def class_of(self, type_: int) -> ClassSymbol:
        return self.classes[(type_ // v.FIRST_CLASS).bit_length() - 1]

    def new_class(self, is_helper: bool) -> ClassSymbol:
        needed = ("class_def", "function_def", "attribute")
        if is_helper and (self.is_bare or not all(map(self.permits, needed))):
            raise Unwritable("class_def")
        name, word = self.words.class_name(self.is_taken)
        self.claim(name)
        self.spare -= 3 * is_helper
        return self.add(self.classes, ClassSymbol(name, word, v.FIRST_CLASS << len(self.classes), is_helper))

    def pick_type(self, want: int, after: int = 0) -> int:
        """A type in `want` that has literals. A class is newer than `after`, so instances nest finitely."""
        options = [type_ for type_ in _FAVOURITES if type_ & want]
        rarity = (type_ for type_ in _RARITIES if type_ & want)
        type_ = self.rng.choice(options) if options else next(rarity, want & v.OBJECTS)
        if not type_:
            raise Unwritable("no such type")
        if not type_ & v.OBJECTS:
            return type_
        helpers = [each.type for each in self.classes if each.is_helper]
        if known := [each for each in helpers if each & want and each > after]:
            return self.rng.choice(known)
        if want > 0 or (want & v.DATA and (self.spare < 3 or after)):
            return self.pick_type(want & ~v.OBJECTS)
        if helpers[1:]:
            raise Unwritable("enough classes")
        made = self.new_class(is_helper=True)
        self.new_field(made, v.INT, is_parameter=True)
        return made.type

    def literal(self, type_: int, name: str = "") -> str:
        if not type_ & v.OBJECTS:
            return self.check(self.words.literal(type_, name))
        made = self.class_of(type_)
        return f"{made.name}({', '.join(self.literal(each.type, each.name) for each in made.parameters)})"

    def new_constant(self, type_: int, text: str = "") -> VariableSymbol:
        if self.is_bare:
            raise Unwritable("no place for a constant")
        name = self.claim(self.words.constant(type_, self.is_taken))
        line = f"{name} = {text or self.literal(type_)}"
        self.add(self.instances if type_ & v.OBJECTS else self.constants, line)
        return self.add(self.top.variables, VariableSymbol(name, type_, True, False, True, text))

    def new_field(
        self, owner: ClassSymbol, type_: int, is_parameter: bool = False, hint: str = ""
    ) -> VariableSymbol:
        if owner.is_sealed:
            raise Unwritable(owner.name)
        name = self.words.variable(type_, self.members(owner).__contains__, hint or self.word_for(type_))
        if type_ in (v.LIST, v.WORDS, v.DICT, v.OPTIONAL):
            initial = v.EMPTY.get(type_, "None")
        else:
            is_parameter |= owner.is_open and len(owner.parameters) < (4 if type_ & ~v.SCALARS else 2)
            initial = "" if is_parameter else self.literal(type_, name)
        return self.add(owner.fields, VariableSymbol(name, type_, False, initial=initial))

    def members(self, owner: ClassSymbol) -> list[str]:
        return [each.name for each in owner.fields] + [each.name for each in owner.methods]

    def word_for(self, type_: int) -> str:
        return self.class_of(type_).word if type_ & v.OBJECTS else ""

    def new_helper(
        self, parameters: list[VariableSymbol], result: int, owner: ClassSymbol | None, name: str = ""
    ) -> FunctionSymbol:
        """A function whose body is written later."""
        if self.is_bare or not self.permits("function_def") or (owner and owner.is_sealed):
            raise Unwritable("function_def")
        if owner:
            name = name or self.words.function(result, self.members(owner).__contains__)
        else:
            name = name or self.claim(self.words.function(result, self.is_taken))
        self.ranks += 1
        self.local_names.update(each.name for each in parameters)
        self.spare -= 1
        function = FunctionSymbol(name, parameters, result, self.ranks, owner, positional=len(parameters))
        self.add(owner.methods if owner else self.top.functions, function)
        return self.add(self.helpers, function)


class Block:
    """A statement sequence that is being written, or the inside of a lambda or a comprehension."""

    def __init__(
        self,
        section: ProgramSection,
        parent: Block | None,
        clause: str,
        function: FunctionSymbol | None = None,
    ) -> None:
        self.section, self.parent, self.clause, self.rng = section, parent, clause, section.rng
        self.context: Context = (*parent.context, clause) if parent else (clause,)
        self.home: Block = self if clause in SCOPES or parent is None else parent.home
        """The module, function or class whose variables it assigns."""
        self.function: FunctionSymbol | None = function or (parent.function if parent else None)
        self.owner: ClassSymbol | None = None
        """The class whose body it is."""
        is_inner = parent and (parent.function or self.home is not self)
        self.names: set[str] = parent.names if parent and is_inner else set()
        self.variables: list[VariableSymbol] = []
        self.functions: list[FunctionSymbol] = []
        self.classes: list[ClassSymbol] = []
        self.lines: list[str] = []
        self.is_exact = clause in ("lambda", "comprehension")
        """Whether it can take no statement but those that are planned."""
        self.is_last = False
        """Whether the statement that is being written is its last."""
        self.has_ended = False
        self.deferred = 0
        """How many of its assignments wait for a later statement to need a variable."""
        self.open_set_ups = 0
        """How many such assignments are being written, each for the one before."""
        self.afterwards: list[str] = []
        """Lines that are to follow the statement that is being written."""
        self.last_start = 0
        """The index in `lines` of its latest statement."""
        around = parent.outward if parent else ()
        if self.home is self or clause in ("lambda", "comprehension"):
            around = tuple(each for each in around if each.home.clause != "class")
        self.outward: tuple[Block, ...] = (self, *around)
        """Itself and the blocks whose names it sees. Nothing nested sees into a class."""

    def visible(self, want: int) -> list[VariableSymbol]:
        return [each for block in self.outward for each in block.variables if each.type & want]

    def assignable(self, want: int) -> list[VariableSymbol]:
        own = [each for block in self.outward if block.home is self.home for each in block.variables]
        return [each for each in own if each.type & want and each.is_assignable]

    @property
    def unread(self) -> list[VariableSymbol]:
        return [each for each in self.variables if each.is_unread]

    def can_call(self, function: FunctionSymbol) -> bool:
        return self.function is None or function.rank > self.function.rank

    def fresh_name(self, type_: int, hint: str = "") -> str:
        section, names = self.section, self.names
        hint = hint or section.word_for(type_)
        if self.home.clause == "module" and self.clause not in ("lambda", "comprehension"):
            return section.claim(section.words.variable(type_, section.is_taken, hint))
        name = section.words.variable(type_, lambda name: name in names or section.is_global(name), hint)
        names.add(name)
        section.local_names.add(name)
        section.journal.append(partial(names.discard, name))
        return name

    def declare(self, type_: int, hint: str = "", is_assignable: bool = True) -> VariableSymbol:
        is_assignable = is_assignable and bool(type_ & v.DATA) and type_ != v.INDEX
        variable = VariableSymbol(self.fresh_name(type_, hint), type_, True, is_assignable)
        return self.section.add(self.variables, variable)

    def host(self) -> Block | None:
        """The nearest block of the same scope that can take a statement before the present one."""
        for each in self.outward:
            if each.home is self.home and not each.is_exact:
                return each
        return None

    def outer_host(self) -> Block | None:
        """The same, for a statement that goes before the one that holds this block."""
        return self.parent.host() if self.parent and self.home is not self else None

    def set_up(self, type_: int, text: str = "", hint: str = "") -> VariableSymbol:
        """A new variable of this scope that already has a value."""
        if host := self.host():
            variable = host.declare(type_, hint)
            variable.is_literal = not text
            text = text or self.section.literal(type_, variable.name)
            self.section.add(host.lines, f"{variable.name} = {text}")
            return variable
        if parameter := self.home.clause != "class" and self.parameter(type_, may_add=True):
            return parameter
        raise Unwritable("no place for a set-up")

    def parameter(self, want: int, may_add: bool) -> VariableSymbol | None:
        """A parameter that nothing has used yet takes one of the wanted types, and a name to suit it."""
        section, function = self.section, self.function
        body = next((each for each in self.outward if each.clause in ("def", "async def")), None)
        if function is None or body is None:
            return None
        found = next((each for each in function.parameters if not each.type), None)
        if found is None:
            if not (may_add and function.is_open and len(function.parameters) < _MOST_PARAMETERS):
                return None
            found = section.add(function.parameters, VariableSymbol("", 0))
        type_ = section.pick_type(want)
        section.set(found, type=type_, name=body.fresh_name(type_), is_assignable=bool(type_ & v.DATA))
        return section.add(body.variables, found)

    def assign(self, variable: VariableSymbol) -> str:
        """Its name. The new value has yet to be read."""
        self.section.set(variable, is_unread=True, is_literal=False)
        return variable.name

    def forget(self, variable: VariableSymbol) -> None:
        for block in self.outward:
            if variable in block.variables:
                self.section.set(block, variables=[each for each in block.variables if each is not variable])

    def read(self, variable: VariableSymbol) -> v.Value:
        if variable.is_unread:
            self.section.set(variable, is_unread=False)
        self.section.mentioned.append(variable)
        self.section.reads += not (variable.is_constant or (variable.is_literal and self.function))
        return v.Value(variable.name, variable.type)


def indented(header: str, lines: list[str]) -> list[str]:
    return [header, *[line and STEP + line for line in lines]]
