"""Calling code that may block for ever."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any, ParamSpec, TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary

P = ParamSpec("P")
T = TypeVar("T")
Inbox = SimpleQueue[tuple[Future[Any], Callable[[], Any]]]
ENTRIES_AT_ONCE = 8  # of one folder
MOST_IDLE = 8  # threads, since starting one costs more than most calls do
PATIENCE = 0.003  # seconds after which calls no longer wait for the one before them
MOMENT = 0.001  # seconds in which most calls end
IN_VAIN = 0.2  # the most of its time that the loop waits for calls that then go on

_idle: list[Inbox] = []
_waits_again_at = 0.0


def in_own_thread(function: Callable[[], T]) -> Future[T]:
    """Start a function at once. The future is for any thread, and outlasts the event loop."""
    try:
        inbox = _idle.pop()
    except IndexError:
        threading.Thread(None, _work, "blocking", [inbox := Inbox()], daemon=True).start()
    outcome: Future[T] = Future()
    inbox.put((outcome, function))
    return outcome


def _work(inbox: Inbox) -> None:
    while True:
        _call(*inbox.get())
        if len(_idle) >= MOST_IDLE:
            return
        _idle.append(inbox)


def _call(outcome: Future[T], function: Callable[[], T]) -> None:
    if outcome.set_running_or_notify_cancel():
        try:
            outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)


def ends_in_a_moment(work: Future[Any]) -> bool:
    """Hold the event loop for that long. If it went on, the two would only fight over the GIL."""
    global _waits_again_at
    if (began := time.monotonic()) >= _waits_again_at:
        try:
            work.exception(MOMENT)
        except TimeoutError:  # as on a slow disk
            _waits_again_at = began + (time.monotonic() - began) / IN_VAIN
    return work.done()


class Batch:
    """Calls that go to a thread together, and are answered together.

    Each time that a thread and the event loop hand each other the GIL costs about as much as a
    short call. They do so at every system call and every row of SQLite, unless one of them rests.
    """

    def __init__(self) -> None:
        self.waiting: deque[tuple[Callable[[], Any], asyncio.Future[Any]]] = deque()
        self._ended: deque[tuple[asyncio.Future[Any], Any, BaseException | None]] = deque()

    def add(self, function: Callable[[], T]) -> asyncio.Future[T]:
        self.waiting.append((function, answer := asyncio.get_running_loop().create_future()))
        return answer

    def take(self, most: int) -> "Batch":
        """Move the first of the calls that have not begun to a batch of their own."""
        taken = Batch()
        with suppress(IndexError):
            for _ in range(most):
                taken.waiting.append(self.waiting.popleft())
        return taken

    def run(self) -> None:
        """In the thread."""
        while True:
            try:
                function, answer = self.waiting.popleft()
            except IndexError:
                return
            try:
                self._ended.append((answer, None if answer.cancelled() else function(), None))
            except StopIteration as error:  # a future cannot carry this one
                self._ended.append((answer, None, RuntimeError(repr(error))))
            except BaseException as error:
                self._ended.append((answer, None, error))

    def fail(self, error: Exception) -> None:
        """If it can have no thread."""
        self._ended += [(answer, None, error) for _, answer in self.waiting]
        self.waiting.clear()
        self.answer()

    def answer(self) -> None:
        """Give the calls that have ended their results."""
        while self._ended:
            answer, result, failure = self._ended.popleft()
            if answer.cancelled():
                continue
            if failure is None:
                answer.set_result(result)
            else:
                answer.set_exception(failure)


_gathering = WeakKeyDictionary[asyncio.AbstractEventLoop, Batch]()


def start_in_thread(
    function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
) -> asyncio.Future[T]:
    """Like `in_thread`, for a call that nobody need wait for."""
    if (loop := asyncio.get_running_loop()) not in _gathering:
        _gathering[loop] = Batch()
        loop.call_soon(lambda: _send(loop, _gathering.pop(loop)))
    return _gathering[loop].add(partial(function, *args, **kwargs))


def _send(loop: asyncio.AbstractEventLoop, batch: Batch, *, may_wait: bool = True) -> None:
    """The calls of one turn of the loop share a thread, unless one of them is slow."""

    def answer_on_loop(_running: Future[None]) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(batch.answer)

    def spread() -> None:
        while (one := batch.take(1)).waiting:
            _send(loop, one, may_wait=False)
        batch.answer()

    are_several = len(batch.waiting) > 1
    try:
        running = in_own_thread(batch.run)
    except RuntimeError as error:
        batch.fail(error)
        return
    if may_wait and ends_in_a_moment(running):
        batch.answer()
        return
    running.add_done_callback(answer_on_loop)
    if are_several:
        loop.call_later(PATIENCE, spread)


async def in_thread(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Run a function in a thread that does nothing else meanwhile.

    Unlike with `asyncio.to_thread`, a call that hangs neither uses up a pool that others need
    nor keeps the process from ending.
    """
    return await start_in_thread(function, *args, **kwargs)


class _Calls:
    """The calls of `on_disk` that one event loop has running."""

    def __init__(self) -> None:
        self.locks = WeakValueDictionary[tuple[str, ...], asyncio.Lock]()
        self._entries: dict[tuple[str, ...], dict[str, int]] = {}
        self._vacancies: dict[tuple[str, ...], asyncio.Event] = {}

    async def enter(self, way: dict[tuple[str, ...], str]) -> None:
        """`way` has each folder above a path, with the entry of it that leads there."""
        while full := [folder for folder, entry in way.items() if self._is_full(folder, entry)]:
            await self._vacancies.setdefault(full[-1], asyncio.Event()).wait()
        for folder, entry in way.items():
            entries = self._entries.setdefault(folder, {})
            entries[entry] = entries.get(entry, 0) + 1

    def leave(self, way: dict[tuple[str, ...], str]) -> None:
        for folder, entry in way.items():
            entries = self._entries[folder]
            entries[entry] -= 1
            if not entries[entry]:
                entries.pop(entry)
                if vacancy := self._vacancies.pop(folder, None):
                    vacancy.set()
            if not entries:
                del self._entries[folder]

    def _is_full(self, folder: tuple[str, ...], entry: str) -> bool:
        entries = self._entries.get(folder, ())
        return len(entries) >= ENTRIES_AT_ONCE and entry not in entries


_calls = WeakKeyDictionary[asyncio.AbstractEventLoop, _Calls]()


async def on_disk(
    path: Path | str, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
) -> T:
    """Like `in_thread`, for a function that touches `path`, which may be on a frozen share.

    One call runs for a path at a time, and calls run in only a few entries of each folder. The
    rest wait without a thread. So a share holds up only itself, wherever it is mounted, and
    asking again and again does not pile up threads.
    """
    loop, parts = asyncio.get_running_loop(), (Path(path) if isinstance(path, str) else path).parts
    calls = _calls.get(loop) or _calls.setdefault(loop, _Calls())
    way = {parts[:depth]: entry for depth, entry in enumerate(parts)}
    await (lock := calls.locks.setdefault(parts, asyncio.Lock())).acquire()
    try:
        await calls.enter(way)
    except BaseException:
        lock.release()
        raise

    def end(call: asyncio.Future[T]) -> None:
        """The path is taken until now, even if the caller has given up."""
        calls.leave(way)
        lock.release()
        if (error := call.exception()) and not answer.cancelled():
            answer.set_exception(error)
        elif not answer.cancelled():
            answer.set_result(call.result())

    answer: asyncio.Future[T] = loop.create_future()
    start_in_thread(function, *args, **kwargs).add_done_callback(end)
    return await answer
