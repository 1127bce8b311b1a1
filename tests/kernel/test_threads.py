import asyncio
import threading
from functools import partial

import pytest

from soundpost import on_disk, start_in_thread, threads
from soundpost.testing import until
from soundpost.threads import ENTRIES_AT_ONCE


@pytest.fixture
def thaw():
    yield (event := threading.Event())
    event.set()


async def test_frozen_shares_hold_a_bounded_number_of_threads_and_nobody_else(thaw):
    stuck = []

    def hang(path):
        stuck.append(path)
        thaw.wait()
        return path

    shares = ["/music/nas", "/mnt/books"]
    paths = [f"{s}/{album}/{track}" for s in shares for album in range(12) for track in range(12)]
    calls = [asyncio.create_task(on_disk(path, hang, path)) for path in paths * 2]
    most = len(shares) * ENTRIES_AT_ONCE**2
    await until(lambda: len(stuck) >= most)
    for call in calls[: len(paths)]:
        call.cancel()

    for near in ("/music/local/a", "/music/a", "/mnt/disk/a", "/data/a"):
        assert await on_disk(near, str, near) == near
    assert len(stuck) == len(set(stuck)) == most
    thaw.set()
    assert await asyncio.gather(*calls[len(paths) :]) == paths


async def test_a_failure_reaches_the_caller_and_frees_the_path(tmp_path):
    with pytest.raises(FileNotFoundError):
        await on_disk(path := tmp_path / "a", path.read_text)
    assert await on_disk(path, path.write_text, "abc") == 3


async def test_a_call_that_gets_no_thread_frees_its_folder(tmp_path, monkeypatch):
    def refuse(_thread):
        raise RuntimeError("can't start new thread")

    with monkeypatch.context() as patch:
        patch.setattr(threads, "_idle", [])
        patch.setattr(threading.Thread, "start", refuse)
        for name in range(ENTRIES_AT_ONCE):
            with pytest.raises(RuntimeError):
                await on_disk(tmp_path / str(name), str)
    assert await asyncio.wait_for(on_disk(tmp_path / "other", str, 1), 10) == "1"


async def test_calls_that_hang_hold_up_none_that_were_made_with_them(thaw):
    calls = [start_in_thread(thaw.wait if n % 2 else partial(abs, -n)) for n in range(7)]
    assert await asyncio.wait_for(asyncio.gather(*calls[::2]), 30) == [0, 2, 4, 6]
    assert not any(call.done() for call in calls[1::2])
    thaw.set()
    assert await asyncio.gather(*calls[1::2]) == [True] * 3
