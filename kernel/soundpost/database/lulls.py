"""Long work, such as a scan, stands aside while short reads are answered.

A thread that shares the GIL with a scan takes four times as long, and somebody waits for a read.
"""

import asyncio
import threading
import time

LONGEST_HOLD = 0.05
SHARE_FOR_WORK = 0.5  # of the time that it has been held up, so that no load can starve it


class Lulls:
    """The times in which long work may go on."""

    def __init__(self) -> None:
        self._for_threads, self._for_tasks = threading.Event(), asyncio.Event()
        self._timer: asyncio.TimerHandle | None = None
        self._held_at = self._free_until = 0.0
        self._for_threads.set()
        self._for_tasks.set()

    async def wait(self) -> None:
        """Wait for one. Even in a lull, other tasks get a turn first."""
        await asyncio.sleep(0)
        await self._for_tasks.wait()

    def block(self) -> None:
        """Wait for one, in any thread but the event loop's."""
        if not self._for_threads.is_set():
            self._for_threads.wait(LONGEST_HOLD)

    # What follows is for the kernel alone.

    def _end(self) -> None:
        if self._timer is None and (now := time.monotonic()) >= self._free_until:
            self._held_at = now
            self._timer = asyncio.get_running_loop().call_later(LONGEST_HOLD, self._begin)
            self._for_threads.clear()
            self._for_tasks.clear()

    def _begin(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer, now = None, time.monotonic()
            self._free_until = now + min(now - self._held_at, LONGEST_HOLD) * SHARE_FOR_WORK
            self._for_threads.set()
            self._for_tasks.set()
