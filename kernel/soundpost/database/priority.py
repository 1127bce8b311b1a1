"""Somebody waits for each short read, so they go before long work such as a scan.

A read that shares the GIL with a scan takes four times as long.
"""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor
from typing import TypeVar

from soundpost.database.reads import end_snapshot
from soundpost.threads import Batch, ends_in_a_moment

T = TypeVar("T")
LONGEST_PAUSE = 0.05
SHARE_FOR_WORK = 0.5  # of the time that it has been paused, so that no load can starve it
AFTER_A_LOOKUP = 0.004  # in which a play opens its file and sends the first of it
LARGEST_BATCH = 16
LONGEST_HOLD = 0.02  # for which a call that has ended waits for the rest of its batch


class WorkGate:
    """Pauses long work while short reads are answered."""

    def __init__(self) -> None:
        self._for_threads, self._for_tasks = threading.Event(), asyncio.Event()
        self._timer: asyncio.TimerHandle | None = None
        self._closed_at = self._closed_until = self._open_until = 0.0
        self._for_threads.set()
        self._for_tasks.set()

    async def wait(self) -> None:
        """Wait until long work may go on. Other tasks always get a turn first."""
        await asyncio.sleep(0)
        await self._for_tasks.wait()

    def block(self) -> None:
        """The same, in any thread but the event loop's."""
        if not self._for_threads.is_set():
            self._for_threads.wait(LONGEST_PAUSE)

    def close(self) -> None:
        if self._timer is None and (now := time.monotonic()) >= self._open_until:
            self._closed_at = now
            self._timer = asyncio.get_running_loop().call_later(LONGEST_PAUSE, self.open)
            self._for_threads.clear()
            self._for_tasks.clear()

    def open(self, delay: float = 0) -> None:
        if self._timer is None:
            return
        self._timer.cancel()
        now, latest = time.monotonic(), self._closed_at + LONGEST_PAUSE
        self._closed_until = min(max(self._closed_until, now + delay), latest)
        if self._closed_until > now:
            self._timer = asyncio.get_running_loop().call_later(self._closed_until - now, self.open)
        else:
            self._timer = None
            self._open_until = now + min(now - self._closed_at, LONGEST_PAUSE) * SHARE_FOR_WORK
            self._for_threads.set()
            self._for_tasks.set()


class Batches:
    """Sends the waiting calls to one thread, a batch at a time. Any gate is closed meanwhile."""

    def __init__(self, thread: Executor, gate: WorkGate | None = None, linger: float = 0) -> None:
        self.thread = thread
        self._gate, self._linger = gate, linger
        self._next = Batch()
        self._task: asyncio.Task[None] | None = None

    def submit(self, function: Callable[[], T]) -> asyncio.Future[T]:
        if self._gate:
            self._gate.close()
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._run_batches())
        return self._next.add(function)

    async def _run_batches(self) -> None:
        loop = asyncio.get_running_loop()
        while (batch := self._next.take(LARGEST_BATCH)).waiting:
            try:
                running = self.thread.submit(_run, batch)
            except RuntimeError as error:  # the thread has been shut down
                batch.fail(error)
                continue
            if not ends_in_a_moment(running):
                loop.call_later(LONGEST_HOLD, _answer_meanwhile, batch)
                await asyncio.wrap_future(running)
            batch.answer()
            await asyncio.sleep(0)  # the callers go on before the thread does
        if self._gate:
            self._gate.open(self._linger)


def _run(batch: Batch) -> None:
    batch.run()
    end_snapshot()


def _answer_meanwhile(batch: Batch) -> None:
    """A star is not to wait for the scan's write that came after it."""
    if batch.waiting:
        asyncio.get_running_loop().call_later(LONGEST_HOLD, _answer_meanwhile, batch)
    batch.answer()
