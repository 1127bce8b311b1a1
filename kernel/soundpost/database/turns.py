"""Short reads, sent to their thread together.

SQLite lets go of the GIL for each row. So while the event loop answers one read and the thread
runs the next, the two pass the lock to and fro, which costs a quarter of a busy server's time.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any, TypeVar

from soundpost.database.lulls import Lulls

T = TypeVar("T")
Call = tuple[Callable[[], Any], asyncio.Future[Any]]
MOST_IN_A_TURN = 16  # the first of them waits for the last


class Turns:
    def __init__(self, thread: Executor, lulls: Lulls) -> None:
        self._lulls = lulls
        self._thread = thread
        self._waiting: deque[Call] = deque()
        self._task: asyncio.Task[None] | None = None

    def submit(self, function: Callable[[], T]) -> asyncio.Future[T]:
        answer = asyncio.get_running_loop().create_future()
        self._lulls._end()
        self._waiting.append((function, answer))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._take_turns())
        return answer

    async def _take_turns(self) -> None:
        loop = asyncio.get_running_loop()
        while count := min(len(self._waiting), MOST_IN_A_TURN):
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
        self._lulls._begin()


def _attempt(call: Call) -> tuple[Any, BaseException | None]:
    function, answer = call
    try:
        return None if answer.cancelled() else function(), None
    except BaseException as error:
        return None, error
