"""The features of the language server and of the panel's requests, as round trips over stdio."""

import ast
import re
import time
import timeit
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterator
from functools import cached_property
from random import Random

from lsprotocol import types

from benchmarks.commands import PARSE, ROUND_TRIP, WARM, writing_limit
from benchmarks.editor import BARE, Editor, percentile, started, timed
from benchmarks.inputs import Case, statement_lines
from benchmarks.measuring import Figure

FEATURES = ("coverage", "report", "paths", "augment", "hover", "edits", "example")

_TYPED = {"python": "total = total + 1", "pli": "TOTAL = TOTAL + 1;"}
_NODE = re.compile(r'class="node heat(\d)[^"]*" data-node="(\d+)"')
_FILE = "`ast.parse` of the open file"
_PYGLS = "bare pygls"

Sample = Callable[[], Awaitable[float]]


class Session:
    """A server that has indexed the workspace. Each feature is the method of its name."""

    def __init__(self, editor: Editor, case: Case, bare_hover: float) -> None:
        self.editor, self.case, self.bare_hover = editor, case, bare_hover
        self.language = case.corpus.name
        self.rng = Random(0)
        self.statements = statement_lines(case.document)
        self._typing: Iterator[tuple[int, types.Position, types.Position, str]] = iter(())

    @cached_property
    def reparsing(self) -> float:
        """What the parser alone takes for a file of this length, in a server that keeps nothing."""
        text = self.case.python.document(self.case.size.open_lines)
        seconds = min(timeit.repeat(lambda: ast.parse(text), timer=time.process_time, number=1, repeat=3))
        return seconds * len(self.editor.lines) / text.count("\n")

    async def _often(self, feature: str, through: str, sample: Sample, against: str = _FILE) -> Figure:
        await self.editor.idle()
        seconds = await percentile(sample, self.case.once)
        while await self._key(begin=False) is not None:
            pass
        limit = self.bare_hover if against == _PYGLS else self.reparsing
        return Figure(feature, through, seconds, self.editor.tree.sample(), seconds / limit, against)

    def _keys(self, line: int) -> Iterator[tuple[int, types.Position, types.Position, str]]:
        """A new line, a statement key by key through every half-typed state, and the line's removal."""
        editor, start = self.editor, types.Position(line, 0)
        yield line, start, start, editor.lines[line][: editor.place(line).character] + "\n"
        for column, key in enumerate(_TYPED[self.language]):
            yield line, editor.place(line, column), editor.place(line, column), key
        yield line, start, types.Position(line + 1, 0), ""

    async def _key(self, begin: bool = True) -> int | None:
        """Make the next edit, and return its line."""
        key = next(self._typing, None)
        if key is None and begin:
            self._typing = self._keys(self._line())
            key = next(self._typing)
        if key:
            await self.editor.edit(*key[1:])
        return key and key[0]

    def _line(self) -> int:
        return self.rng.choice(self.statements)

    async def _panel(self, method: str, **params: object) -> object:
        return await self.editor.request(method, language=self.language, **params)

    async def _nodes(self, visited: bool) -> list[dict[str, object]]:
        """Those of the statement sequence in its busiest context, which is the largest diagram."""
        view = await self._panel("view", rule=self.case.corpus.language.sequence_rule)
        nodes = [int(node) for heat, node in _NODE.findall(view.html) if (heat != "0") == visited]
        return [{"rule": view.rule, "context": view.context, "node": node} for node in nodes]

    async def _long(self, method: str, **params: object) -> tuple[float, float]:
        """One request's seconds, and the CPU seconds of all processes."""
        await self.editor.idle()
        before = self.editor.tree.cpu()
        with self.editor.tree.watched():
            seconds = await timed(self.editor.request(method, **params))
        return seconds, self.editor.tree.cpu() - before

    async def coverage(self) -> AsyncIterator[Figure]:
        rule, nodes = self.case.corpus.language.sequence_rule, await self._nodes(visited=True)
        yield await self._often("a diagram", "panel", lambda: timed(self._panel("view", rule=rule)))

        def locations(first: bool) -> Sample:
            return lambda: timed(self._panel("locations", **self.rng.choice(nodes), first=first))

        yield await self._often("a node's first locations", "panel", locations(first=True))
        yield await self._often("a node's locations", "panel", locations(first=False))

    async def report(self) -> AsyncIterator[Figure]:
        limit = self.case.warm.cpu
        seconds, cpu = await self._long("report")
        yield Figure("HTML report", "panel", seconds, self.editor.tree.sample(), cpu / limit, WARM)

    async def paths(self) -> AsyncIterator[Figure]:
        """The first overview names and ranks the gaps."""
        limit = self.case.warm.cpu
        seconds, cpu = await self._long("view", language=self.language)
        yield Figure("ranked gaps", "panel", seconds, self.editor.tree.sample(), cpu / limit, WARM)

    async def hover(self) -> AsyncIterator[Figure]:
        async def anywhere() -> types.Hover | None:
            return await self.editor.hover(self.editor.place(self._line(), 1))

        async def after_an_edit() -> float:
            await self._key()
            return await timed(anywhere())

        for feature, tokens in (("coverage hover", False), ("token hover", True)):
            self.editor.configure(tokenHover=tokens, coverageHover=not tokens)
            assert any([await anywhere() for _ in range(5)])
            yield await self._often(feature, "LSP", lambda: timed(anywhere()), _PYGLS)
        self.editor.configure(tokenHover=True, coverageHover=True)
        yield await self._often("first hover after an edit", "LSP", after_an_edit)

    async def edits(self) -> AsyncIterator[Figure]:
        async def to_the_overview() -> None:
            await self._key()
            await self._panel("view")

        yield await self._often("edit to new coverage", "LSP", lambda: timed(self._key()))
        yield await self._often("edit to new coverage", "panel", lambda: timed(to_the_overview()))

    async def example(self) -> AsyncIterator[Figure]:
        client, document, gaps = self.editor.client, self.editor.document, await self._nodes(visited=False)
        inserted = []

        async def by_action() -> None:
            where = types.Range(*[self.editor.place(self._line())] * 2)
            params = types.CodeActionParams(document, where, types.CodeActionContext([]))
            action = (await client.text_document_code_action_async(params))[0]
            inserted.append((await client.code_action_resolve_async(action)).edit)

        async def for_a_node() -> None:
            await self._panel("example", **self.rng.choice(gaps), uri=document.uri, line=self._line())

        figure = await self._often("example at the cursor", "LSP", lambda: timed(by_action()))
        yield figure._replace(remark="" if all(inserted) else f"{inserted.count(None)} not written")
        yield await self._often("example at the cursor", "panel", lambda: timed(for_a_node()))

    async def augment(self) -> AsyncIterator[Figure]:
        out = self.case.scratch / "by-server"
        seconds, cpu = await self._long("augment", out=str(out), count=self.case.size.programs)
        ratio = cpu / writing_limit(self.case, out)
        yield Figure("augment", "LSP", seconds, self.editor.tree.peak, ratio, ROUND_TRIP)


async def _indexing(editor: Editor) -> tuple[float, float, float]:
    """From the start of the process: seconds, CPU seconds and megabytes."""
    with editor.tree.watched():
        await editor.indexed()
    return editor.age, editor.tree.cpu(), editor.tree.sample()


async def measure(case: Case, features: Collection[str]) -> list[Figure]:
    figures, cache, bare_hover = [], case.cache, 0.0
    if "hover" in features:
        async with started(case.workspace, cache, BARE) as bare:
            bare_hover = await percentile(lambda: timed(bare.hover(types.Position(0, 0))), case.once)
    if "coverage" in features:
        limit, cache = case.parsing, case.scratch / "server-cache"
        async with started(case.workspace, cache) as editor:
            seconds, cold, megabytes = await _indexing(editor)
            await editor.idle()
        figures.append(Figure("coverage, cold", "LSP", seconds, megabytes, cold / limit, PARSE))
    async with started(case.workspace, cache) as editor:
        seconds, cpu, megabytes = await _indexing(editor)
        if "coverage" in features:
            figures.append(Figure("coverage, warm", "LSP", seconds, megabytes, cpu / cold, "cold coverage"))
        editor.open(case.corpus.name, case.document)
        session = Session(editor, case, bare_hover)
        # The gaps come before anything else has ranked them, and augment last, for its memory.
        for name in sorted(set(FEATURES) & set(features), key=lambda f: (f != "paths", f == "augment", f)):
            figures += [figure async for figure in getattr(session, name)()]
    return figures
