"""Somebody waits for each short read, so they go before long work such as a scan.

Both classes are about the GIL. A read that shares it with a scan takes four times as long. And
SQLite lets go of it for each row, so reads cost a tenth less when the event loop does not answer
one while the thread runs the next.
"""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any, TypeVar

T = TypeVar("T")
Call = tuple[Callable[[], Any], asyncio.Future[Any]]
LONGEST_PAUSE = 0.05
SHARE_FOR_WORK = 0.5  # of the time that it has been paused, so that no load can starve it
AFTER_A_LOOKUP = 0.004  # in which a play opens its file and sends the first of it
LARGEST_BATCH = 16  # the first of them waits for the last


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


class ReadBatches:
    """Sends the waiting reads to their thread together, and keeps the gate closed meanwhile."""

    def __init__(self, thread: Executor, gate: WorkGate, linger: float = 0) -> None:
        self._gate, self._linger = gate, linger
        self._thread = thread
        self._waiting: deque[Call] = deque()
        self._task: asyncio.Task[None] | None = None

    def submit(self, function: Callable[[], T]) -> asyncio.Future[T]:
        answer = asyncio.get_running_loop().create_future()
        self._gate.close()
        self._waiting.append((function, answer))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._run_batches())
        return answer

    async def _run_batches(self) -> None:
        loop = asyncio.get_running_loop()
        while count := min(len(self._waiting), LARGEST_BATCH):
            calls = [self._waiting.popleft() for _ in range(count)]
            try:
                outcomes = await loop.run_in_executor(self._thread, list, map(_attempt, calls))
            except RuntimeError as error:  # the thread has been shut down
                outcomes = [(None, error)] * count
            for (_, answer), (result, failure) in zip(calls, outcomes, strict=True):
                if answer.cancelled():
                    continue
                if failure is None:
                    answer.set_result(result)
                else:
                    answer.set_exception(failure)
            await asyncio.sleep(0)  # the callers go on before the thread does
        self._gate.open(self._linger)


def _attempt(call: Call) -> tuple[Any, BaseException | None]:
    function, answer = call
    try:
        return None if answer.cancelled() else function(), None
    except BaseException as error:
        return None, error
