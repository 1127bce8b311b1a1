"""Disks that are full, read-only or gone, and files that are poison."""

import errno
import os
import shutil
from contextlib import contextmanager

import aiohttp
import pytest

from soundpost.host.status import PATIENCE
from soundpost.testing import make_audio, until
from support import playlists
from support.sources import song_bytes
from support.transcoding import cached, decode, drafts, play

resource = pytest.importorskip("resource")


@pytest.fixture
def cli(cli):
    cli.env["PYTHONDONTWRITEBYTECODE"] = 1  # Python would keep a module that a size limit cut short
    return cli


@contextmanager
def full_disk(server, beyond=0):
    """Unlike a small file system, a limit on file sizes needs no privilege, and binds root."""
    before = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (beyond, before[1]))
    yield
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, before)


async def test_a_full_cache_disk_fails_only_the_plays_that_need_it(home, tmp_path):
    audio = song_bytes(seconds=100, format="wav")
    remote = await home.add_remote("/large", audio, duration=100)
    local = await home.add_long_song(100)
    before = cached(home.cli)
    with full_disk(home.server, beyond=3 * 2**20):  # which leaves room for the database
        assert "Cannot write to" in (await play(home.server, remote, status=503))["error"]
        with pytest.raises(aiohttp.ClientPayloadError):  # so no player takes a part for the whole
            await play(home.server, local, format="wav")
        await until(lambda: not drafts(home.cli))
        assert cached(home.cli) == before
        assert await play(home.server, local) == (home.music / "Long/long.flac").read_bytes()
        await playlists.create(home.server, "Made meanwhile", [remote])

    assert await play(home.server, remote) == audio
    heard = await decode(await play(home.server, local, format="wav"), tmp_path)
    assert heard.seconds == pytest.approx(100, abs=0.3)
    await home.check()


@pytest.mark.sqlite
async def test_a_full_database_disk_refuses_writes_and_goes_on_playing(home):
    server = home.server
    before = await playlists.contents(server)
    mine = (await playlists.playlists(server))["Mine"]["id"]
    local, remote = await playlists.song_ids(server, "a", "/kept")
    with full_disk(server):
        for line, body in [
            ("POST /playlists", {"name": "New"}),
            (f"DELETE /playlists/{mine}/songs/{local}", None),
            (f"DELETE /songs/{remote}", None),
            (f"PUT /songs/{local}", {"title": "New"}),
            ("PUT /plugins/cache/settings", {"max_size": 1}),
            ("POST /plugins/songs/disable", None),
        ]:
            assert "The database" in (await server.call(line, body, status=503))["error"]
        assert await playlists.contents(server) == before
        assert await play(server, local) == (home.music / "Dawn/a.mp3").read_bytes()
        assert await play(server, remote) == song_bytes()

    await playlists.create(server, "New", [local])
    await home.check()


async def test_a_full_disk_refuses_a_cover_with_the_reason(home):
    mine = (await playlists.playlists(home.server))["Mine"]["id"]
    with full_disk(home.server):
        image = playlists.picture("blue")
        refusal = await playlists.upload(home.server, f"/playlists/{mine}/cover", image, status=503)
        assert "Cannot write" in refusal["error"]
    await playlists.upload(home.server, f"/playlists/{mine}/cover", image)
    assert await home.server.call(f"GET /playlists/{mine}/cover") == image
    await home.check()


async def test_a_command_does_not_wait_for_a_server_that_has_no_room_to_answer(cli):
    with full_disk(await cli.serve()):
        listing = await cli.start("plugins", "list")
        assert await listing.wait(timeout=PATIENCE - 5) == 0
    assert "subsonic" in listing.out


@pytest.mark.sqlite
async def test_a_start_without_room_gives_the_systems_reason(cli):
    await cli.run("config", "list")
    cli.launcher = ["prlimit", "--fsize=4096"]
    refusal = (await cli.run("serve", "--port", 0, status=1)).err
    assert os.strerror(errno.EFBIG) in refusal and "I/O error" not in refusal


@pytest.mark.sqlite
async def test_music_that_came_while_the_disk_was_full_is_found_unasked(home):
    await home.server.prints("Watching")

    async def has_failed():
        return (await home.server.call("GET /scan/progress"))["status"] == "failed"

    with full_disk(home.server):
        home.add_albums("Meanwhile", 1)
        await until(has_failed)
    await until(lambda: home.has("Meanwhile"))
    await home.check()


async def test_a_read_only_music_folder_is_scanned_played_and_left_as_it_is(home):
    if os.geteuid() == 0:
        # Without its capabilities root is bound by modes, and can still read the checkout.
        if not shutil.which("setpriv"):
            pytest.skip("setpriv is not installed")
        home.cli.launcher = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
    await home.stop()
    home.add_albums("Fixed", 1)
    paths = [home.music, *home.music.rglob("*")]
    for path in paths:
        path.chmod(0o555 if path.is_dir() else 0o444)
    try:
        await home.start()
        server, [id] = home.server, await playlists.song_ids(home.server, "a")
        assert await home.has("Fixed") == 10
        assert await play(server, id, format="opus")
        await server.call(f"DELETE /songs/{id}", delete_files="true", status=409)
        edited = await server.call(f"PUT /songs/{id}/tags", {"genre": "Dub"})
        assert edited["file_write"] == "failed"
        await server.call(f"PUT /songs/{id}/lyrics", {"lyric": "New", "lyric_source": "manual"})
        target = {"id": id, "target_path": "New/a.mp3"}
        moved = await server.call("POST /songs/organize", [target], break_links="true")
        assert "Permission denied" in str(moved)
        await home.check()
    finally:
        for path in paths:
            path.chmod(0o755)


@pytest.mark.parametrize("trap", ["Dawn unmounts/song.mp3", "Dawn/unmounts.mp3"])
async def test_a_share_that_vanishes_in_mid_scan_loses_nothing(home, sabotage, trap):
    await home.configure("scanner", watch=False)
    await home.stop()
    home.add_albums("New", 3)
    make_audio(home.music / trap, 5, seed=2)
    home.note_files()
    sabotage("traps")
    await home.start()
    assert list(home.music.iterdir()) == []
    await home.server.call("POST /scan")
    await home.scan_ended()
    assert await home.count() == 0
    await home.server.call("POST /songs/clean", status=409)

    home.music.with_name("music-away").replace(home.music)
    await home.check()
    assert await home.count() == 35


async def test_files_that_hang_or_kill_a_tag_reader_cost_only_themselves(home, sabotage):
    await home.configure("tags", timeout=1.5)
    await home.stop()
    home.add_albums("Sound", 3)
    poison = [home.music / "Sound 0/hangs.mp3", home.music / "Sound 1/kills.mp3"]
    for path in poison:
        path.write_bytes(b"no audio")
    make_audio(home.music / "Sound 2/kills, though ffmpeg reads it.mp3", title="Rescued")
    home.note_files()
    sabotage("traps")
    await home.start()

    failures = str((await home.scan_ended())["failures"])
    assert "hangs.mp3" in failures and "more than 1.5 s" in failures
    assert "kills.mp3" in failures and "crashed" in failures
    assert (await home.count(), await home.has("Rescued")) == (35, 1)
    await home.check()
