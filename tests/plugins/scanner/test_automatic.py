import logging
import os
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from plugins.scanner.support import Gate, column, picture, songs_by_file, write
from soundpost.testing import make_audio, until
from soundpost_plugins.scanner import library, watching

WATCH = {"scanner.watch": True, "scanner.settle_seconds": 0}
needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


@pytest.fixture
def scopes(monkeypatch):
    """The folders of each scan that has ended. A full scan has none."""
    ended, scan = [], library.scan

    async def noting(ctx, job, report, scope, reimport):
        await scan(ctx, job, report, scope, reimport)
        ended.append(list(scope))

    monkeypatch.setattr(library, "scan", noting)
    return ended


@pytest.fixture
def watch(serve_music, caplog, monkeypatch):
    caplog.set_level(logging.INFO)
    monkeypatch.setattr(watching, "CHECK_SECONDS", 0.05)

    async def start(plugins=(), settings=None, until_logged="Watching", **options):
        server = await serve_music(plugins, settings=WATCH | (settings or {}), **options)
        await until(lambda: until_logged in caplog.text)
        return server

    return start


async def lists(server, *names):
    async def is_so():
        return set(await songs_by_file(server)) == set(names)

    await until(is_so)


FULL_TABLE = """
import runpy, sys, types
def full(*_paths, **_options):
    raise OSError("OS file watch limit reached. (MaxFilesWatch)")
sys.modules["_rust_notify"] = types.SimpleNamespace(RustNotify=full)
runpy.run_path(sys.argv.pop(1), run_name="__main__")
"""


def watchers(folder):
    """The ids of the processes that watch this folder, or one inside it."""
    found = []
    for command in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if b"watch_process.py\0" + bytes(folder) in command.read_bytes():
                found.append(int(command.parent.name))
    return found


async def test_a_copied_album_costs_one_scan_of_its_folder(watch, music, tmp_path, scopes):
    make_audio(music / "Band/Old/old.mp3")
    names = [make_audio(tmp_path / f"New/{n}.mp3", seed=n).name for n in (1, 2, 3)]
    server = await watch()
    shutil.copytree(tmp_path / "New", music / "Band/New")
    await lists(server, "old.mp3", *names)
    await server.scan_ended()
    assert scopes == [[], [str(music / "Band/New")]]


async def test_moves_and_deletions_are_noticed(watch, music, tmp_path):
    make_audio(music / "A/a.mp3")
    make_audio(music / "Vol. 2/Deep/b.mp3", seed=1)
    make_audio(music / "C/CD1/c.mp3", seed=2)
    make_audio(music / "D/d.mp3", seed=3)
    server = await watch()
    id = (await column(server, "id"))["a.mp3"]
    (music / "A/a.mp3").rename(music / "D/moved.mp3")
    (music / "D/d.mp3").unlink()
    (music / "Vol. 2").rename(tmp_path / "away")
    (music / "C/CD1").rename(tmp_path / "disc")
    await lists(server, "moved.mp3")
    assert await column(server, "id") == {"moved.mp3": id}


@pytest.mark.parametrize("name", ["cover.jpg", "a.LRC", "list.m3u8"])
async def test_what_goes_with_songs_is_noticed(watch, music, scopes, name):
    make_audio(music / "A/a.mp3")
    await watch()
    write(music / "A" / name, picture())
    await until(lambda: scopes[1:] == [[str(music / "A")]])


async def test_what_scans_leave_out_starts_none(watch, music, scopes):
    make_audio(music / "A/a.mp3")
    make_audio(music / "B/b.mp3", seed=1)
    server = await watch(settings={"scanner.exclude_dirs": ["Demos"]}, data_dir=music / "data")
    write(server.data_dir / "cache/x.mp3", b"x")
    write(music / "A/Demos/x.mp3", b"x")
    write(music / "A/@eaDir/x.jpg", b"x")
    write(music / "A/._a.mp3", b"x")
    write(music / "A/.soundpost-00.part", b"x").unlink()
    write(music / "A/notes.txt", b"x").unlink()
    write(music / "B/b.lrc", b"x")
    assert await until(lambda: scopes[1:]) == [[str(music / "B")]]


async def test_a_music_folder_may_be_absent_come_and_go(watch, music, tmp_path):
    music.rmdir()
    server = await watch(until_logged="for now: it is absent")
    make_audio(tmp_path / "disk/a.mp3").parent.rename(music)
    await lists(server, "a.mp3")
    music.rename(tmp_path / "disk")
    make_audio(tmp_path / "other/b.mp3", seed=1).parent.rename(music)
    await lists(server, "b.mp3")
    make_audio(music / "C/c.mp3", seed=2)
    await lists(server, "b.mp3", "c.mp3")


async def test_a_full_watch_table_is_a_warning_until_there_is_room(watch, music, monkeypatch):
    monkeypatch.setattr(watching, "FIRST_RETRY_SECONDS", 0.05)
    with monkeypatch.context() as patch:
        patch.setattr(
            watching,
            "WATCH_COMMAND",
            [sys.executable, "-c", FULL_TABLE, watching.WATCH_COMMAND[-1]],
        )
        server = await watch(until_logged="fs.inotify.max_user_watches")
        make_audio(music / "a.mp3")
    await lists(server, "a.mp3")


async def test_names_that_are_not_utf8_do_not_end_watching(watch, music, monkeypatch):
    monkeypatch.setattr(watching, "POLL_SECONDS", 0.1)
    make_audio(music / os.fsdecode(b"caf\xe9/a.mp3"))
    server = await watch()
    await server.scan(reimport=True)
    make_audio(music / "B/b.mp3", seed=1)
    await lists(server, "a.mp3", "b.mp3")


async def test_under_wsl_it_polls_and_does_so_rarely(watch, music, monkeypatch, scopes):
    monkeypatch.setattr("platform.release", lambda: "5.15.167.4-microsoft-standard-WSL2")
    await watch()
    make_audio(music / "A/a.mp3")
    with pytest.raises(TimeoutError):
        await until(lambda: scopes[1:], timeout=2)


@needs_proc
async def test_what_a_killed_watcher_missed_is_found(watch, music, monkeypatch, caplog):
    monkeypatch.setattr(watching, "FIRST_RETRY_SECONDS", 0.05)
    server = await watch()
    os.kill(*watchers(music), signal.SIGKILL)
    make_audio(music / "A/a.mp3")
    await lists(server, "a.mp3")
    assert "its watcher was killed" in caplog.text


@needs_proc
async def test_a_watcher_does_not_outlive_a_killed_server(cli, music):
    server = await cli.serve(music)
    await server.prints("Watching")
    assert watchers(music)
    await server.stop(signal.SIGKILL)
    await until(lambda: not watchers(music))


@needs_proc
async def test_watching_follows_the_settings_and_leaves_no_process(watch, tmp_path, caplog):
    server = await watch()
    (other := tmp_path / "other").mkdir()
    await server.configure({"scanner.folders": [str(other)]})
    await until(lambda: f"Watching {other}" in caplog.text and len(watchers(tmp_path)) == 1)
    await server.configure({"scanner.watch": False})
    await until(lambda: not watchers(tmp_path))
    await server.configure({"scanner.watch": True})
    await until(lambda: watchers(tmp_path))
    await server.close()
    assert watchers(tmp_path) == []


async def test_a_shorter_interval_applies_at_once_unless_it_is_off(serve_music, music):
    server = await serve_music({"gate": Gate})
    make_audio(music / "a.mp3")
    server.plugin("scanner").library.last_full_scan -= 100
    await server.call("PUT /settings/auto-scan", {"enabled": False, "interval_seconds": 60})
    assert (await server.scan_ended())["local_song_count"] == 0
    await server.call("PUT /settings/auto-scan", {"enabled": True, "interval_seconds": 60})
    await lists(server, "a.mp3")


async def test_the_interval_is_hourly_and_clamped(server):
    assert await server.call("GET /settings/auto-scan") == {
        "enabled": True,
        "interval_seconds": 3600,
    }
    for asked, kept in [(-1, 60), (10**6, 86_400)]:
        body = {"enabled": True, "interval_seconds": asked}
        assert (await server.call("PUT /settings/auto-scan", body))["interval_seconds"] == kept
