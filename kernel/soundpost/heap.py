"""Giving freed memory back to the system, which glibc does not do by itself."""

import asyncio
import ctypes
import sys
import time
from contextlib import suppress

from soundpost.errors import Unavailable
from soundpost.store import Store
from soundpost.threads import in_thread

QUIET_SECONDS = 2.0
IDLE = 0.02  # of one core
WORK_SECONDS = 0.5  # of processor time, less than which leaves little behind
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8


def keep_heap_small() -> None:
    """Or each thread would have a heap of its own, and keep blocks of up to 32 MiB in it."""
    _in_glibc("mallopt", M_ARENA_MAX, 1)
    _in_glibc("mallopt", M_MMAP_THRESHOLD, 2 * 2**20)
    _in_glibc("mallopt", M_TRIM_THRESHOLD, 4 * 2**20)


async def shrink_when_quiet(store: Store) -> None:
    """After each spell of work, let go of the database's pages and of the gaps in the heap."""
    shrunk_at = 0.0
    while True:
        before = time.process_time()
        await asyncio.sleep(QUIET_SECONDS)
        now = time.process_time()
        if now - before < IDLE * QUIET_SECONDS and now - shrunk_at > WORK_SECONDS:
            with suppress(Unavailable):
                await store.drop_cached_pages()
            await in_thread(_in_glibc, "malloc_trim", 0)
            shrunk_at = time.process_time()


def _in_glibc(name: str, *arguments: int) -> None:
    """Other C libraries have no such functions, and no need of them."""
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
