"""The symbol table of a text: a scope for each block, with the names that its include members declare."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from branchline.languages.base import Members
from branchline.languages.pli.semantics import declarations, statements
from branchline.languages.pli.semantics.attributes import names_in
from branchline.languages.pli.semantics.declarations import SymbolGroup
from branchline.languages.pli.semantics.statements import Label
from branchline.languages.pli.semantics.symbols import BlockScope, LabelEntry, SymbolEntry
from branchline.languages.pli.syntax.groups import StatementGroup
from branchline.languages.pli.syntax.members import read_member
from branchline.languages.pli.syntax.reader import ParsedSource
from branchline.settings import SourceFormat

MAX_INCLUDED = 20_000
"""How many members one text may include, nested ones too. Members that include each other twice multiply."""
_BLOCKS = frozenset({"procedure", "package", "begin_block", "on_unit", "qualify_block", "macro_procedure"})

Content = SymbolGroup | LabelEntry | str
"""Something that a block holds: a declaration, a label, or the name of a member that it includes."""


class SymbolTable:
    def __init__(
        self, source: ParsedSource, members: Members | None = None, settings: SourceFormat | None = None
    ) -> None:
        """Without `members`, every member is missing. They are read with the margins of `settings`."""
        self.source = source
        self.meanings = statements.meanings(source)
        self.outermost = BlockScope(None, "program")
        self.scopes = [self.outermost] * len(self.meanings)
        """The scope of each statement. The statement that opens a block is outside it."""
        self.opened: dict[int, BlockScope] = {}
        """The scope that each such statement opens, the outer ones first."""
        self.includes: dict[str, bool] = {}
        self.contents: dict[int, list[Content]] = {}
        """What each scope holds, by its `first`."""
        self.entry_points: list[tuple[LabelEntry, Label, BlockScope]] = []
        self._members, self._settings = members, settings or SourceFormat()
        self._declaring: list[object] = []
        self._texts: list[str | None] = []
        self._open_scopes()
        self._collect()
        self._fill_scopes()

    @cached_property
    def loops(self) -> list[StatementGroup | None]:
        """For each statement, the innermost DO group around it that repeats."""
        loops: list[StatementGroup | None] = [None] * len(self.scopes)
        for group in reversed(self.source.blocks.closed):
            if group.rule == "do_group" and group.head.root.size > 2:
                loops[group.first + 1 : group.last + 1] = [group] * (group.last - group.first)
        return loops

    def signature(self) -> object:
        """Equal for two texts whose blocks, declarations and members are the same."""
        blocks = [(scope.rule, scope.parent and scope.parent.number) for scope in self.opened.values()]
        return blocks, self._declaring, self._texts

    def _open_scopes(self) -> None:
        scopes = self.scopes
        for group in reversed(self.source.blocks.closed):
            if group.rule in _BLOCKS and group.head.opens:
                scope = BlockScope(scopes[group.first], group.rule, group.first, len(self.opened) + 1)
                self.opened[group.first] = scope
                scopes[group.first + 1 : group.last + 1] = [scope] * (group.last - group.first)

    def _collect(self) -> None:
        for index, meaning in enumerate(self.meanings):
            if meaning.declares:
                scope = self.scopes[index]
                self._declaring.append((scope.number, meaning.group, meaning.includes, meaning.labels))
                contents = self.contents.setdefault(scope.first, [])
                if meaning.group:
                    contents.append(meaning.group)
                contents += meaning.includes
                for label in meaning.labels:
                    self._add_label(label, index, scope)

    def _add_label(self, label: Label, index: int, scope: BlockScope) -> None:
        entry = LabelEntry(label.name, label.attributes, label.kind, index)
        entry.rank = label.subscripts
        if label.kind == "ENTRY":
            body = self.opened.get(index, scope.procedure)
            if label.attributes.result:
                body.result = label.attributes.result.kind
            body.parameters.update(label.parameters)
            self.entry_points.append((entry, label, body))
            scope = scope if body.parent is None else body.parent
        self.contents.setdefault(scope.first, []).append(entry)

    def _fill_scopes(self) -> None:
        scopes = [self.outermost, *self.opened.values()]
        modelled = [(scope, self._fill(scope)) for scope in scopes if scope.first in self.contents]
        for scope in reversed(scopes):
            if scope.rule == "qualify_block" and scope.parent is not None:
                owner = declarations.qualifier(self.source.words_of(scope.first)[0])
                inner = tuple(each for each in scope.symbols() if not each.parent)
                owner.members = inner
                scope.parent.add({owner.name: (owner,)})
                scope.parent.add(declarations.copied_members(owner, inner))
        for scope, symbols in modelled:
            for symbol in symbols:
                if (model := model_of(symbol, scope)) and model not in symbol.lineage():
                    scope.add(declarations.copied_members(symbol, tuple(model.members)))
        for entry, label, body in self.entry_points:
            named = (body.names.get(name, ()) for name in label.parameters)
            entry.parameters = [next((each for each in found if not each.parent), None) for found in named]

    def _fill(self, scope: BlockScope) -> list[SymbolEntry]:
        """Enter a block's names, and return those that take their members from another name."""
        runs: list[list[SymbolGroup]] = []
        for content in self._expanded(self.contents[scope.first]):
            if isinstance(content, LabelEntry):
                if not (content.rank and content.name in scope.names):
                    scope.add({content.name: (content,)})
            elif runs and content.continues and runs[-1][0].symbols[0].kind in ("", "STRUCTURE"):
                runs[-1].append(content)
            else:
                runs.append([content])
        modelled = []
        for run in runs:
            group = declarations.joined(*run) if len(run) > 1 else run[0]
            scope.add(group.names)
            modelled += group.modelled
        return modelled

    def _expanded(self, contents: Sequence[Content]) -> Iterator[SymbolGroup | LabelEntry]:
        """With what each member declares in place of its name. A member does not include itself again."""
        open_members = {"": iter(contents)}
        while open_members:
            for content in next(reversed(open_members.values())):
                if not isinstance(content, str):
                    yield content
                    continue
                text = self._members(content) if self._members else None
                self.includes[content] = text is not None
                self._texts.append(text)
                if text is not None and content not in open_members and len(self._texts) <= MAX_INCLUDED:
                    open_members[content] = iter(_exports(text, self._settings))
                    break
            else:
                open_members.popitem()


@lru_cache(maxsize=4096)
def _exports(member: str, settings: SourceFormat) -> list[Content]:
    """What a member gives to the block that includes it. Its labels mean nothing outside their own file."""
    table = SymbolTable(read_member(member, settings))
    for entry, _, _ in table.entry_points:
        entry.statement = None
    contents = table.contents.get(table.outermost.first, [])
    return [each for each in contents if not isinstance(each, LabelEntry) or each.kind == "ENTRY"]


def model_of(symbol: SymbolEntry, scope: BlockScope) -> SymbolEntry | None:
    """The name after its LIKE or TYPE."""
    attribute = next(symbol.attributes[name] for name in declarations.MODELS if name in symbol.attributes)
    return next(iter(scope.find(names_in(attribute))), None)
