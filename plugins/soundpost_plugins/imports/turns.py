"""Long work in short transactions, so that nobody's request waits for all of it."""

import asyncio
import time
from collections.abc import Generator
from typing import Any, TypeVar

from soundpost import Context, Job
from soundpost.library import Writer

T = TypeVar("T")
Steps = Generator[int, None, T]
"""Work that yields its progress wherever a transaction may end. No cursor may be open there."""

TURN = 0.5  # seconds
REST = 0.11  # another process that waits for SQLite's lock tries again every 0.1 s


class Turns:
    writer: Writer
    """That of the transaction in which a step of `write` runs."""

    def __init__(self, ctx: Context[Any], job: Job | None = None) -> None:
        self.ctx, self._job = ctx, job

    async def read(self, steps: Steps[T]) -> T:
        while not (ended := await self.ctx.store.read(lambda: self._take(steps), slow=True)):
            await self.ctx.store.lulls.wait()
        return ended[0]

    async def write(self, steps: Steps[T], *, adds_users: bool = False) -> T:
        """If it fails or is cancelled, the earlier turns stand. Users are added in the first."""

        def take(writer: Writer) -> list[T]:
            self.writer = writer
            return self._take(steps)

        while not (ended := await self.ctx.songs.change(take)):
            if adds_users:  # whoever sees their public playlists must know of them
                adds_users = await self.ctx.users.change(lambda _writer: False)
            await asyncio.sleep(REST)
        return ended[0]

    def _take(self, steps: Steps[T]) -> list[T]:
        """One turn. It gives the result if the work has ended."""
        end = time.monotonic() + TURN
        while True:
            try:
                count = next(steps)
            except StopIteration as stop:
                return [stop.value]
            if self._job:
                self._job.done += count
            if time.monotonic() >= end:
                return []
