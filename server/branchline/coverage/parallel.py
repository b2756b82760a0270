"""Reading many sources in batches: here if they are few, else in worker processes or on a cluster."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

from branchline import languages
from branchline.coverage.members import MemberLibrary
from branchline.coverage.reading import Entry, Source
from branchline.errors import BranchlineError
from branchline.processes import Workers
from branchline.settings import SourceFormat

_BATCH_BYTES = 200_000
_WORTH_A_PROCESS_BYTES = 1_500_000

Batch = list[tuple[str, Entry]]
"""Each source's name and entry."""


def read_sources(
    sources: Iterable[Source],
    workers: Workers,
    members: MemberLibrary | None = None,
    *,
    detailed: bool = False,
) -> Iterator[Batch]:
    """A little is read in this process, because others take time to start."""
    library = MemberLibrary() if members is None else members
    batches = _batches(sources)
    if workers.scheduler:
        yield from _on_cluster(batches, workers, library, detailed)
        return
    first: list[list[Source]] = []
    enough = _BATCH_BYTES if workers.background else _WORTH_A_PROCESS_BYTES
    for batch in batches:
        first.append(batch)
        if sum(source.size for batch in first for source in batch) >= enough:
            break
    else:
        yield from (_read_batch(library, detailed, batch) for batch in first)
        return

    for language in {source.language for batch in first for source in batch}:
        languages.load(language).read("", SourceFormat())  # builds its tables once, for all workers to load
    read = partial(_read_batch, library.snapshot(), detailed)

    def one_by_one(batch: list[Source]) -> Batch:
        return list(chain.from_iterable(workers.map(read, ([source] for source in batch), _crashed)))

    yield from workers.map(read, chain(first, batches), one_by_one)


_Job = tuple[MemberLibrary, bool, list[Source]]


def _on_cluster(
    batches: Iterable[list[Source]], workers: Workers, library: MemberLibrary, detailed: bool
) -> Iterator[Batch]:
    """A cluster need not see this machine's files, so each job carries its own.

    Only reading a file shows which members it includes. It is sent again with those, until it lacks none.
    """
    asked: dict[str, set[str]] = {}
    waiting: dict[str, Source] = {}

    def job(batch: list[Source]) -> _Job:
        waiting.update((source.name, source) for source in batch)
        names = set[str]().union(*(asked.get(source.name, ()) for source in batch))
        return library.carried(names), detailed, [source.carried() for source in batch]

    def one_by_one(lost: _Job) -> Batch:
        jobs = ((*lost[:2], [source]) for source in lost[2])
        return list(chain.from_iterable(workers.map(_read_job, jobs, lambda alone: _crashed(alone[2]))))

    while batches:
        again = []
        for results in workers.map(_read_job, map(job, batches), one_by_one):
            done = []
            for name, entry in results:
                source, known = waiting.pop(name), asked.pop(name, set())
                found = {member for member, stamp in library.stamps(name, entry.includes).items() if stamp}
                if source.can_include and not found <= known:
                    asked[name] = found | known
                    again.append(source)
                else:
                    done.append((name, entry))
            yield done
        batches = list(_batches(again))


def _batches(sources: Iterable[Source]) -> Iterator[list[Source]]:
    batch: list[Source] = []
    size = 0
    for source in sources:
        batch.append(source)
        size += source.size + 200
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _read_job(job: _Job) -> Batch:
    return _read_batch(*job)


def _read_batch(library: MemberLibrary, detailed: bool, batch: Sequence[Source]) -> Batch:
    return [(source.name, _read(source, library, detailed)) for source in batch]


def _read(source: Source, library: MemberLibrary, detailed: bool) -> Entry:
    try:
        entry = source.read(library.members_for(source.name), detailed)
    except BranchlineError:
        raise
    except MemoryError:
        return _lost(source, "needs more memory than there is")
    except Exception as error:  # whatever one source does to a reader, the others are still counted
        return _lost(source, f"failed with {type(error).__name__}")
    return (
        entry._replace(includes=library.stamps(source.name, entry.includes)) if source.can_include else entry
    )


def _crashed(alone: Sequence[Source]) -> Batch:
    return [(alone[0].name, _lost(alone[0], "ended a worker process; is memory short?"))]


def _lost(source: Source, how: str) -> Entry:
    """With no stamp, so that the next run tries again."""
    return source.failed(f"reading this {how}")._replace(stamp=None)
