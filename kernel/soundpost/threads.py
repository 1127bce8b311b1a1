"""Calling code that may block for ever."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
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

_idle: list[Inbox] = []


def start_in_thread(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
    """Like `in_thread`, for a call that nobody need wait for."""
    try:
        inbox = _idle.pop()
    except IndexError:
        threading.Thread(None, _work, "blocking", [inbox := Inbox()], daemon=True).start()
    outcome: Future[T] = Future()
    inbox.put((outcome, partial(function, *args, **kwargs)))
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
        except StopIteration as error:  # a future cannot carry this one
            outcome.set_exception(RuntimeError(repr(error)))
        except BaseException as error:
            outcome.set_exception(error)


async def in_thread(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Run a function in a thread that does nothing else meanwhile.

    Unlike with `asyncio.to_thread`, a call that hangs neither uses up a pool that others need
    nor keeps the process from ending.
    """
    return await asyncio.wrap_future(start_in_thread(function, *args, **kwargs))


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
    answer: asyncio.Future[T] = loop.create_future()

    def end(outcome: Future[T]) -> None:
        held.close()
        if answer.cancelled():
            return
        if error := outcome.exception():
            answer.set_exception(error)
        else:
            answer.set_result(outcome.result())

    def tell_loop(outcome: Future[T]) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(end, outcome)

    await (lock := calls.locks.setdefault(parts, asyncio.Lock())).acquire()
    with ExitStack() as undo:
        undo.callback(lock.release)
        await calls.enter(way)
        undo.callback(calls.leave, way)
        start_in_thread(function, *args, **kwargs).add_done_callback(tell_loop)
        held = undo.pop_all()
    return await answer
