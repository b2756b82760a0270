"""Enters the names of a program into its blocks."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from branchline.languages.pli.semantics.symbols import (
    BlockScope,
    Report,
    SymbolEntry,
    integer,
    name_of,
    names_in,
)
from branchline.languages.pli.syntax.tree import SyntaxNode

_HOLDERS = frozenset({
    "program", "external", "package_item", "qualify_item", "block", "do_group", "if_stmt", "then_clause",
    "else_clause", "select_group", "when_clause", "otherwise_clause", "on_stmt",
})  # fmt: skip
"""The rules that hold statements and are no block."""
_MACRO_NAMES = ("macro_declaration", "macro_replace", "macro_procedure_stmt")


class Declarations:
    def __init__(self, root: SyntaxNode, report: Report) -> None:
        self.report = report
        self.outermost = BlockScope(None, root)
        self.blocks = {root: self.outermost}
        self.home: dict[SyntaxNode, BlockScope] = {}
        """The block of each PROCEDURE and ENTRY statement, which declares its parameters."""
        self.declared: list[tuple[SymbolEntry, BlockScope]] = []
        """What DECLARE and DEFINE statements name."""
        self.macro_names: set[str] = set()
        self.openings: list[tuple[SyntaxNode, BlockScope]] = []
        self.has_defaults = False
        self._parameters: list[tuple[SyntaxNode, BlockScope]] = []
        self._enter(root, self.outermost, ())
        for symbol, block in list(self.declared):
            self._copy_members(symbol, block)
        for token, block in self._parameters:
            self._parameter(token, block)

    def _enter(self, node: SyntaxNode, block: BlockScope, loops: tuple[SyntaxNode, ...]) -> None:
        for child in node.children:
            match child.symbol:
                case "procedure" | "package" | "begin_block" | "on_unit":
                    inner = self.blocks[child] = BlockScope(block, child)
                    self._enter(child, inner, ())
                case "procedure_stmt" | "entry_stmt":
                    self._entry_point(child, block)
                case "declare_stmt":
                    self._declare(child.all("declaration"), block)
                case "define_stmt":
                    self._define(child.children[1], block)
                case "qualify_block":
                    self._qualify(child, block)
                case "default_stmt":
                    self.has_defaults = True
                case "open_stmt":
                    self.openings += [(opening, block) for opening in child.all("opening")]
                case "prefix" | "end_stmt" | "format_stmt":
                    kind = "FORMAT" if child.symbol == "format_stmt" else "LABEL"
                    for label in child.all("label"):
                        self._label(label, kind, block, loops)
                case "macro_stmt":
                    self._macro(child)
                case symbol if symbol in _HOLDERS:
                    self._enter(child, block, (*loops, child) if is_loop(child) else loops)

    def _add(self, symbol: SymbolEntry, block: BlockScope) -> None:
        if symbol.name and any(other.parent is symbol.parent for other in block.names.get(symbol.name, ())):
            self.report(symbol.node, f"{symbol.name} is declared twice in one block")
        block.add(symbol)

    def _label(self, label: SyntaxNode, kind: str, block: BlockScope, loops: tuple[SyntaxNode, ...]) -> None:
        subscripts = label.child("arguments")
        if not (subscripts and name_of(label) in block.names):
            bounds = subscripts.all("argument") if subscripts else ()
            self._add(
                SymbolEntry(name_of(label), label, {kind: label}, bounds, constant=True, loops=loops), block
            )

    def _entry_point(self, head: SyntaxNode, block: BlockScope) -> None:
        listed = head.child("parameters")
        parameters = listed.all("NAME") if listed else []
        self._parameters += [(token, block) for token in parameters]
        options = {each.children[0].symbol: each for each in head.children if each.symbol.endswith("_option")}
        block.returns.add("returns" in options)
        self.home[head] = block
        for label in head.all("label"):
            symbol = SymbolEntry(name_of(label), label, {"ENTRY": head, **options}, constant=True)
            self._add(symbol, block.parent or block)

    def _parameter(self, token: SyntaxNode, block: BlockScope) -> None:
        found = [symbol for symbol in block.names.get(token.text.upper(), ()) if not symbol.parent]
        if found:
            found[0].attributes["PARAMETER"] = token
        else:
            self.report(token, f"the parameter {token.text.upper()} is not declared")

    def _declare(self, declarations: list[SyntaxNode], block: BlockScope) -> list[SymbolEntry]:
        symbols: list[SymbolEntry] = []
        for symbol in _unfactored(declarations):
            above = symbols[-1].lineage() if symbols else ()
            symbol.parent = next((outer for outer in above if outer.level < symbol.level), None)
            if symbol.parent:
                symbol.parent.members.append(symbol)
            elif symbol.level > 1:
                self.report(symbol.node, f"{symbol.name} is at level {symbol.level}, but in no structure")
            symbols.append(symbol)
            self._add(symbol, block)
            self.declared.append((symbol, block))
        return symbols

    def _define(self, definition: SyntaxNode, block: BlockScope) -> None:
        if definition.symbol == "structure_definition":
            # Its members are known only through a variable of the type.
            structure = self._declare(definition.all("declaration"), BlockScope(block, definition))[0]
            structure.constant = True
            self._add(structure, block)
        elif definition.symbol == "alias_definition":
            alias = SymbolEntry(name_of(definition), definition, attributes_of(definition), constant=True)
            self._add(alias, block)
            self.declared.append((alias, block))
        else:
            for named in (definition, *definition.all("ordinal_value")):
                self._add(SymbolEntry(name_of(named), named, {"ORDINAL": named}, constant=True), block)

    def _qualify(self, node: SyntaxNode, block: BlockScope) -> None:
        """Its names are known outside it, as the members of a structure are."""
        inner = BlockScope(block, node)
        self._enter(node, inner, ())
        qualifier = SymbolEntry(names_in(node.children[0])[0], node, constant=True)
        self._add(qualifier, block)
        for symbol in (symbol for symbols in inner.names.values() for symbol in symbols):
            symbol.parent = symbol.parent or qualifier
            block.add(symbol)

    def _macro(self, statement: SyntaxNode) -> None:
        for node in statement.walk():
            if node.symbol in _MACRO_NAMES:
                self.macro_names.update(
                    token.text.upper() for token in (node.child("label") or node).all("NAME")
                )

    def _copy_members(self, symbol: SymbolEntry, block: BlockScope) -> None:
        """LIKE and TYPE give a variable the members, or the attributes, of another name."""
        for attribute in ("LIKE", "INDFOR", "TYPE", "HANDLE", "ORDINAL"):
            if attribute in symbol.attributes:
                names = names_in(symbol.attributes[attribute])
                model = next(iter(block.find(names)), None)
                if model is None or (attribute in ("LIKE", "INDFOR") and model.kind != "structure"):
                    wanted = "structure" if attribute in ("LIKE", "INDFOR") else "defined type"
                    self.report(symbol.node, f"{'.'.join(names)} is no {wanted}")
                elif attribute != "HANDLE" and model not in symbol.lineage():
                    _adopt(symbol, model, block)


def _adopt(symbol: SymbolEntry, model: SymbolEntry, block: BlockScope) -> None:
    for member in model.members:
        copy = replace(member, parent=symbol, members=[])
        symbol.members.append(copy)
        block.add(copy)
        _adopt(copy, member, block)


def _unfactored(declarations: list[SyntaxNode], outer: SymbolEntry | None = None) -> Iterator[SymbolEntry]:
    for node in declarations:
        attributes = attributes_of(node)
        level, dimensions = node.child("level"), node.child("dimensions")
        for holder in (attributes[name] for name in ("DIMENSION", "DIMACROSS") if name in attributes):
            dimensions = dimensions or holder.child("dimensions")
        symbol = SymbolEntry(name_of(node), node, attributes, dimensions.all("bounds") if dimensions else ())
        symbol.level = (integer(level) if level else outer and outer.level) or 1
        if outer:
            symbol.attributes, symbol.bounds = outer.attributes | attributes, symbol.bounds or outer.bounds
        factored = node.child("factored")
        yield from _unfactored(factored.all("declaration"), symbol) if factored else [symbol]


def attributes_of(node: SyntaxNode) -> dict[str, SyntaxNode]:
    attributes = node.child("attributes")
    families = (attribute.children[0] for attribute in attributes.children) if attributes else ()
    return {family.children[0].symbol: family for family in families}


def is_loop(node: SyntaxNode) -> bool:
    return node.symbol == "do_group" and len(node.children[0].children) > 2
