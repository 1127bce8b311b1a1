import asyncio
import os
import signal
from pathlib import Path

import pytest

from soundpost import Rejection, SoundpostError, hookspecs
from soundpost.testing import make_audio, until
from support.forking import children

needs_proc = pytest.mark.skipif(not Path("/proc/self/stat").exists(), reason="needs /proc")


def read(server, path):
    async def only_answer():
        [answer] = await server.ctx.hooks.one("tags", hookspecs.read_tags, paths=[path])
        if isinstance(answer, Rejection):
            raise SoundpostError(answer.reason)
        return answer

    return asyncio.ensure_future(only_answer())


@pytest.fixture
def endless(music):
    """Opening a pipe that nobody writes to hangs, as a dead share does."""
    os.mkfifo(music / "endless.mp3")
    return music / "endless.mp3"


async def test_a_file_that_hangs_times_out_and_the_next_is_read(server, music, endless):
    await server.configure({"tags.timeout": 0.2})
    with pytest.raises(SoundpostError, match=r"more than 0\.2 s"):
        await read(server, endless)
    await server.configure({"tags.timeout": 60})
    tags = await read(server, make_audio(music / "a.mp3", title="Next"))
    assert tags.values["title"] == ["Next"]


async def test_a_file_that_hangs_does_not_take_its_neighbours_with_it(server, music, endless):
    await server.configure({"tags.timeout": 2})
    paths = [
        make_audio(music / "a.mp3", title="a"),
        endless,
        make_audio(music / "b.mp3", title="b"),
    ]
    a, hung, b = await server.ctx.hooks.one("tags", hookspecs.read_tags, paths=paths)
    assert (a.values["title"], b.values["title"]) == (["a"], ["b"])
    assert "more than 2 s" in hung.reason


@pytest.mark.skipif(os.cpu_count() == 1, reason="needs a second core")
async def test_another_worker_steps_in_for_one_that_falls_behind(server, music, endless):
    file, stuck = make_audio(music / "a.mp3", title="a"), read(server, endless)
    await asyncio.sleep(0.2)
    assert (await read(server, file)).values["title"] == ["a"]
    assert not stuck.done()
    stuck.cancel()


@needs_proc
async def test_a_worker_that_dies_costs_only_the_file_it_was_on(server, music, endless):
    await server.configure({"tags.workers": 1})
    files = [make_audio(music / f"{title}.mp3", title=title) for title in "ab"]
    others = children()
    doomed, *behind = (read(server, path) for path in (endless, *files))
    [worker] = await until(lambda: children() - others)
    os.kill(worker, signal.SIGKILL)

    with pytest.raises(SoundpostError, match="crashed"):
        await doomed
    assert [(await each).values["title"] for each in behind] == [["a"], ["b"]]


@needs_proc
async def test_switching_the_plugin_off_ends_a_stuck_worker(server, endless):
    others = children()
    stuck = read(server, endless)
    workers = await until(lambda: children() - others)
    await server.call("POST /plugins/tags/disable")
    with pytest.raises(SoundpostError, match="stopped"):
        await stuck
    assert await until(lambda: not workers & children())


async def test_each_of_many_readers_gets_its_own_answer_though_one_leaves(server, music):
    files = [make_audio(music / f"{number}.mp3", title=str(number)) for number in range(40)]
    leaver, *readers = (read(server, file) for file in files)
    await asyncio.sleep(0)
    leaver.cancel()
    titles = [tags.values["title"] for tags in await asyncio.gather(*readers)]
    assert titles == [[str(number)] for number in range(1, 40)]


async def test_a_file_that_has_gone_is_refused_with_the_reason(server, music):
    with pytest.raises(SoundpostError, match="No such file"):
        await read(server, music / "gone.mp3")
