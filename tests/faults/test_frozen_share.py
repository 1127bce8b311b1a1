"""A share inside the music folder stops answering."""

import asyncio
import os
import subprocess
import threading
from contextlib import suppress

import pytest

from soundpost.testing import make_audio, until
from soundpost.threads import MOST_IDLE
from support import playlists
from support.transcoding import listen, play


@pytest.fixture
async def frozen(home, sabotage):
    """The file that freezes the share, on which is the song `far`."""
    await home.configure("scanner", watch=False)
    await home.stop()
    make_audio(home.music / "share/Album/far.flac", 3, seed=5, title="far")
    home.note_files()
    sabotage("freezing")
    await home.start()
    yield (switch := home.music.with_name("music-frozen"))
    switch.unlink(missing_ok=True)


async def abandon(server, *lines):
    async def give_up(line):
        with suppress(TimeoutError):
            await asyncio.wait_for(server.call(line), 0.5)
            pytest.fail(f"{line} did not wait for the share")

    await asyncio.gather(*map(give_up, lines))


def threads(server):
    return len(os.listdir(f"/proc/{server.pid}/task"))


async def the_rest_goes_on(home):
    server = home.server
    near, remote = await playlists.song_ids(server, "a", "/kept")
    async with asyncio.timeout(30):
        assert await play(server, near) == (home.music / "Dawn/a.mp3").read_bytes()
        assert (await play(server, near, format="opus")).startswith(b"OggS")
        assert await play(server, remote)
        assert await server.call(f"GET /songs/{near}/cover", w=20)
        assert "Morning" in (await server.call(f"GET /songs/{near}/lyric"))["lyric"]
        await server.sign_in()
        await playlists.create(server, "Meanwhile", [near])


async def test_only_its_own_songs_wait_and_threads_do_not_pile_up(home, frozen):
    server = home.server
    [far] = await playlists.song_ids(server, "far")
    before = threads(server)
    frozen.touch()
    asked = [f"GET /songs/{far}/{what}" for what in ("play", "lyric")]
    await abandon(server, *asked * 40)
    await until(lambda: threads(server) <= before + 3 + MOST_IDLE, timeout=10)
    await the_rest_goes_on(home)

    waiting = asyncio.ensure_future(play(server, far))
    frozen.unlink()
    assert await waiting == (home.music / "share/Album/far.flac").read_bytes()


async def test_a_freeze_in_mid_song_mid_scan_and_mid_deletion_holds_up_no_stop(home, frozen):
    server = home.server
    [far] = await playlists.song_ids(server, "far")
    os.truncate(home.music / "share/Album/far.flac", 64 * 2**20)  # more than the sockets hold
    reading, paused = await listen(server, far), await listen(server, far)
    frozen.touch()
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(reading.read(), 0.5)
    paused.close()
    await server.call("POST /scan")
    await abandon(server, f"DELETE /songs/{far}?delete_files=true")

    await the_rest_goes_on(home)
    assert await server.stop() == 0
    assert "ignored its cancellation" not in server.err


@pytest.mark.sqlite
async def test_a_scan_that_cannot_start_its_reader_holds_up_no_request(
    music, serve_music, monkeypatch
):
    """No program can start while a file on a frozen FUSE share is open."""
    server = await serve_music()
    stuck, thaw, usual = threading.Event(), threading.Event(), subprocess.Popen.__init__

    def start(*arguments, **options):
        stuck.set()
        thaw.wait(20)
        stuck.clear()
        usual(*arguments, **options)

    make_audio(music / "a.flac", 1)
    os.utime(music / "a.flac", (10**9, 10**9))  # old enough for a scan to take it
    monkeypatch.setattr(subprocess.Popen, "__init__", start)
    await server.call("POST /scan")
    await until(stuck.is_set)
    assert (await server.call("GET /songs"))["songs"] == []
    thaw.set()
    await server.scan_ended()
    assert len((await server.call("GET /songs"))["songs"]) == 1
