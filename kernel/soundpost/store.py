"""The database, kept off the event loop."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from soundpost.database import Database
from soundpost.database.copying import copy_tables
from soundpost.database.priority import AFTER_A_LOOKUP, Batches, WorkGate
from soundpost.database.reads import in_snapshot, outside_snapshot
from soundpost.errors import Invalid, Unavailable
from soundpost.files import explain
from soundpost.migrations import Migration, migrate
from soundpost.pieces import PIECE, LongList
from soundpost.tables import Counter, Table, current, raw_rows
from soundpost.threads import in_thread

K = TypeVar("K")
T = TypeVar("T")
Watcher = Callable[[], Awaitable[None]]

log = logging.getLogger("soundpost.store")


class Store:
    """Runs functions that query tables. Each call is one transaction."""

    def __init__(self, database: Database) -> None:
        self.path: Path | None = database.path
        """The SQLite file, or None on PostgreSQL."""
        self.label: str = database.label
        """What to call the database in a message. It holds no password."""
        self.lulls = WorkGate()
        """Long work waits here between its steps, so that requests are not slowed."""
        self._database = database
        # One thread answers short reads faster than several do, as they would fight for the GIL.
        self._reader = Batches(self._thread("read"), self.lulls)
        self._finder = Batches(self._thread("find"), self.lulls, AFTER_A_LOOKUP)
        between_long_reads = WorkGate()
        self._slow_reader = Batches(self._thread("slow", self.lulls), between_long_reads)
        self._copier = Batches(self._thread("copy", between_long_reads, self.lulls))
        self._writer = Batches(self._thread("write", self.lulls))
        self._threads = self._finder, self._reader, self._slow_reader, self._copier, self._writer
        self._watchers: dict[str, list[Watcher]] = defaultdict(list)
        self._revisions: dict[str, int] = {}
        self._untold: set[str] = set()
        self.writes = 0

    async def read(self, function: Callable[[], T], *, slow: bool = False) -> T:
        """Read from one snapshot. Pass `slow` for a long read, so that short ones need not wait."""
        reader = self._slow_reader if slow else self._reader
        return await self._run(reader, in_snapshot, function)

    async def read_all(self, function: Callable[[], T]) -> T:
        """Read from one snapshot for minutes, as a backup does. No other kind of read waits."""
        return await self._run(self._copier, in_snapshot, function)

    async def look_up(self, function: Callable[[], T]) -> T:
        """Read a few rows by their keys, on a thread where no search or list can come first."""
        return await self._run(self._finder, in_snapshot, function)

    def in_pieces(self, keys: Sequence[K], load: Callable[[Sequence[K]], list[T]]) -> Iterable[T]:
        """Inside a read, make a list for a reply. A long one is loaded as the reply is sent."""
        return (
            load(keys)
            if len(keys) <= PIECE
            else LongList(keys, load, partial(self.read, slow=True))
        )

    async def write(self, function: Callable[[], T], *, announce: str | None = None) -> T:
        """Write while holding the database's one write lock, which is taken before any read.

        With `announce`, whoever watches that topic hears of it: in this process before the call
        returns, and in others within a second.
        """
        if announce is None:
            return await self._run(self._writer, self._counted_write, function)
        # A cancelled write still commits, so what follows it must not be cancelled either.
        return await asyncio.shield(self._write_and_announce(function, announce))

    async def snapshot(self, target: Path) -> None:
        """Copy the database as it is at one moment to a new file. Writes go on meanwhile."""
        if self.path is None:
            raise Invalid("The database is PostgreSQL, so copy it with pg_dump")
        target.touch(mode=0o600, exist_ok=False)
        vacuum = partial(self._database.execute_sql, "VACUUM INTO ?", [str(target)])
        await self._run(self._copier, outside_snapshot, vacuum)

    def try_lock(self, name: str) -> Callable[[], None] | None:
        """Take a lock that all users of this database share. Return what releases it, or None."""
        return self._database.try_lock(name)

    async def _write_and_announce(self, function: Callable[[], T], topic: str) -> T:
        result, revision = await self.write(lambda: (function(), Counter.advance(topic)))
        self._revisions[topic] = revision
        await self.tell_watchers(topic)
        return result

    def _thread(self, name: str, *gives_way_at: WorkGate) -> ThreadPoolExecutor:
        def enter() -> None:
            current.database, current.gates = self._database, gives_way_at

        return ThreadPoolExecutor(1, f"store-{name}", enter)

    def _counted_write(self, function: Callable[[], T]) -> T:
        try:
            with self._database.writing():
                return function()
        finally:
            self.writes += 1

    async def _run(self, calls: Batches, function: Callable[..., T], *args: Any) -> T:
        try:
            return await calls.submit(partial(function, *args))
        except self._database.mistakes:
            raise
        except self._database.failures as error:
            cause = str(error).partition("\n")[0]  # further lines may quote a row
            raise Unavailable(
                f"The database {self.label} failed: {explain(self.path, cause)}"
            ) from None

    # The kernel calls these.

    async def migrate(
        self, owner: str, tables: Sequence[type[Table]], migrations: Sequence[Migration]
    ) -> None:
        await self._run(self._writer, migrate, owner, tables, migrations)

    async def copy(
        self, target: Database, tables: Sequence[type[Table]], tell: Callable[[str], object]
    ) -> int:
        try:
            return await in_thread(copy_tables, self._database, target, tables, tell)
        except (*self._database.failures, *target.failures) as error:
            raise Unavailable(f"Nothing was copied to {target.label}: {error}") from None

    def revision(self, topic: str) -> int:
        return self._revisions.get(topic, 0)

    def watch(self, topic: str, watcher: Watcher) -> Callable[[], None]:
        self._watchers[topic].append(watcher)
        return lambda: self._watchers[topic].remove(watcher)

    async def tell_watchers(self, topic: str) -> None:
        for watcher in list(self._watchers[topic]):
            try:
                await watcher()
            except Unavailable:  # it is told again when the database is back
                self._untold.add(topic)
            except Exception:  # the write is committed, and the others must still hear of it
                log.exception("A watcher of %s failed", topic)

    async def topics_changed_elsewhere(self) -> list[str]:
        """With those that a watcher could not read."""
        revisions = dict(await self.read(lambda: raw_rows(Counter.select())))
        changed = [name for name, now in revisions.items() if now > self.revision(name)]
        self._revisions.update((name, revisions[name]) for name in changed)
        untold, self._untold = self._untold, set()
        return [*changed, *untold.difference(changed)]

    async def drop_cached_pages(self) -> None:
        for calls in self._threads:
            await self._run(calls, outside_snapshot, self._database.drop_cached_pages)

    async def close(self) -> None:
        for calls in self._threads:
            await self._run(calls, outside_snapshot, self._database.close)
            calls.thread.shutdown()
