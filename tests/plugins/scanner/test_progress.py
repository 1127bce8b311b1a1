import asyncio
import threading
from hashlib import sha256

import pytest
from mutagen import id3

from plugins.scanner.support import Gate, add_id3, age, column, picture, songs_by_file, write
from soundpost import hookimpl
from soundpost.testing import make_audio, until
from soundpost_plugins.scanner import importer, pipeline


async def progress_with(server, **wanted):
    async def reached():
        progress = await server.call("GET /scan/progress")
        return wanted.items() <= progress.items() and progress

    return await until(reached)


@pytest.fixture
async def held_up(serve_music, music):
    """A server whose scan has written one album and is stuck on the next."""
    server = await serve_music({"gate": Gate})
    make_audio(music / "A/one.mp3")
    make_audio(music / "A/two.mp3")
    make_audio(music / "B/slow.mp3", seed=1)
    await server.call("POST /scan")
    await progress_with(server, imported_files=2)
    return server


async def test_without_a_music_folder_it_is_idle_and_says_what_to_do(server):
    progress = await server.call("GET /scan/progress")
    assert (progress["status"], progress["start_time"], progress["end_time"]) == (
        "idle",
        None,
        None,
    )
    assert "no music folder" in (await server.call("POST /scan", status=400))["error"]
    assert "No scan" in (await server.call("POST /scan/cancel", status=400))["error"]


async def test_a_scan_goes_through_its_states_in_order(serve_music, music):
    class SlowStart(Gate):
        begin = asyncio.Event()

        @hookimpl
        async def tag_reader_version(self):
            await self.begin.wait()
            return "1"

    SlowStart.begin.set()
    server = await serve_music({"gate": SlowStart})
    gate = server.plugin("gate")
    make_audio(music / "slow.mp3")
    gate.begin.clear()
    gate.end.clear()

    await server.call("POST /scan")
    await progress_with(server, status="scanning", end_time=None)
    gate.begin.set()
    await progress_with(server, status="importing", current_file=str(music / "slow.mp3"))
    gate.files.set()
    await progress_with(server, status="creating_playlists", imported_files=1)
    gate.end.set()

    ended = await server.scan_ended()
    assert (ended["status"], ended["current_file"], ended["error"]) == ("completed", "", "")
    assert ended["start_time"] <= ended["end_time"]


async def test_the_scan_at_start_does_not_hold_up_the_server(start_server, music):
    make_audio(music / "slow.mp3")
    server = await start_server({"gate": Gate}, settings={"scanner.folders": [str(music)]})
    await progress_with(server, status="importing", local_song_count=0)
    server.plugin("gate").files.set()
    assert (await server.scan_ended())["local_song_count"] == 1


async def test_songs_can_be_played_and_edited_while_the_scan_goes_on(held_up, music):
    song = (await songs_by_file(held_up))["one.mp3"]
    assert await held_up.call(f"GET {song['url']}") == (music / "A/one.mp3").read_bytes()
    await held_up.call(f"POST /songs/{song['id']}/played", status=204)
    await held_up.call(f"PUT /songs/{song['id']}", {"title": "Edited"})
    await progress_with(held_up, status="importing", total_files=3, scanned_files=2)


async def test_only_one_scan_runs_at_a_time(held_up, start_server):
    assert "already running" in (await held_up.call("POST /scan", status=409))["error"]
    await held_up.call("POST /songs/clean", status=409)
    other = await start_server(data_dir=held_up.data_dir)
    await other.call("POST /scan", status=409)


async def test_cancelling_keeps_the_work_and_the_next_scan_does_the_rest(held_up):
    await held_up.call("POST /scan/cancel")
    assert (await held_up.scan_ended())["status"] == "cancelled"
    assert set(await songs_by_file(held_up)) == {"one.mp3", "two.mp3"}

    held_up.plugin("gate").files.set()
    progress = await held_up.scan()
    assert (progress["imported_files"], progress["skipped_files"]) == (1, 2)


async def test_it_is_cancelling_until_the_work_has_stopped(serve_music, music):
    class SlowToStop(Gate):
        @hookimpl
        async def read_tags(self):
            try:
                await self.files.wait()
            finally:
                await self.end.wait()

    server = await serve_music({"gate": SlowToStop})
    server.plugin("gate").end.clear()
    await server.call("POST /scan", {"paths": [str(make_audio(music / "a.mp3"))]})
    await progress_with(server, current_file=str(music / "a.mp3"))
    await server.call("POST /scan/cancel")
    assert (await server.call("GET /scan/progress"))["status"] == "cancelling"
    server.plugin("gate").end.set()
    assert (await server.scan_ended())["status"] == "cancelled"


async def test_plugins_hear_of_a_cancelled_scans_changes_when_the_next_one_ends(held_up, music):
    await held_up.call("POST /scan/cancel")
    await held_up.scan_ended()
    (music / "B/slow.mp3").unlink()
    await held_up.scan()
    await held_up.scan()
    assert held_up.plugin("gate").told == [False, True, False]


async def test_a_scan_that_cannot_write_fails_with_the_reason_and_can_be_repeated(
    serve_music, music
):
    server = await serve_music()
    make_audio(music / "a.mp3")
    write(music / "cover.jpg", image := picture())
    obstacle = write(server.data_dir / "covers" / sha256(image).hexdigest()[:2], b"")

    progress = await server.scan()
    assert progress["status"] == "failed"
    assert "Not a directory" in progress["error"]
    obstacle.unlink()
    assert (await server.scan())["imported_files"] == 1


async def test_bad_files_are_named_with_a_reason_and_tried_again(serve_music, music):
    make_audio(music / "good.mp3")
    write(music / "empty.mp3", b"")
    write(music / "page.flac", b"<html>Not found</html>")
    server = await serve_music()

    for progress in (await server.scan_ended(), await server.scan()):
        reasons = {each["path"]: each["reason"] for each in progress["failures"]}
        assert "empty" in reasons[str(music / "empty.mp3")]
        assert reasons[str(music / "page.flac")]
        assert (progress["status"], progress["failed_files"]) == ("completed", 2)
        assert (progress["scanned_files"], progress["local_song_count"]) == (3, 1)


async def test_a_scan_of_one_folder_keeps_the_warnings_of_the_others(serve_music, music):
    for name in ("a", "b"):
        make_audio(music / name / "song.mp3")
        write(music / name / "tune.mid", b"MThd")
        write(music / name / "list.m3u", b"song.mp3\nabsent.mp3\n")
        write(music / name / "rip.cue", b'FILE "absent.flac" WAVE\nTRACK 01 AUDIO\n')
    server = await serve_music()
    before = (await server.scan_ended())["warnings"]
    assert len(before) == 5, before
    assert sorted((await server.scan(paths=[str(music / "a")]))["warnings"]) == sorted(before)

    for name in ("tune.mid", "list.m3u", "rip.cue"):
        (music / "a" / name).unlink()
    after = (await server.scan(paths=[str(music / "a")]))["warnings"]
    assert len(after) == 3 and all(str(music / "b") in each for each in after), after
    assert not any("1 more" in each for each in after)


async def test_a_plugin_that_crashes_at_the_end_is_a_warning(serve_music, music):
    class Crashing(Gate):
        @hookimpl
        async def on_scan_finished(self):
            raise RuntimeError("out of ink")

    make_audio(music / "a.mp3")
    progress = await (await serve_music({"crashing": Crashing})).scan_ended()
    assert progress["status"] == "completed"
    assert "out of ink" in progress["warnings"][0]


async def test_only_files_of_another_size_or_time_are_read_again(serve_music, music):
    for name in ("same", "touched", "grown"):
        make_audio(music / f"{name}.mp3", title=name)
    server = await serve_music({"gate": Gate})
    ids, read = await column(server, "id"), server.plugin("gate").read
    read.clear()
    age(music / "touched.mp3")
    make_audio(music / "grown.mp3", 2, title="longer")

    progress = await server.scan()
    # New audio is read twice, as its song is known only when all other files have been read.
    assert sorted(read) == ["grown.mp3", "grown.mp3", "touched.mp3"]
    assert (progress["imported_files"], progress["skipped_files"]) == (2, 1)
    assert (await column(server, "title"))["grown.mp3"] == "longer"
    assert (await server.scan())["skipped_files"] == 3
    assert (await server.scan(reimport=True))["imported_files"] == 3
    assert await column(server, "id") == ids


async def test_a_scan_of_one_folder_leaves_the_others_alone(serve_music, music):
    make_audio(music / "A/old.mp3", seed=1)
    make_audio(music / "AB/gone.mp3", seed=2)
    server = await serve_music()
    (music / "AB/gone.mp3").unlink()
    make_audio(music / "A/Deep/new.mp3")
    make_audio(music / "C/unseen.mp3")

    await server.scan(paths=[str(music / "A")])
    assert set(await songs_by_file(server)) == {"old.mp3", "gone.mp3", "new.mp3"}
    await server.call("POST /scan", {"paths": [str(music.parent)]}, status=400)


async def test_a_picture_that_hangs_does_not_hold_up_a_cancel(serve_music, music, monkeypatch):
    server = await serve_music({"gate": Gate})
    make_audio(music / "A/a.mp3")
    make_audio(music / "B/slow.mp3", seed=1)  # so that the scan is not at its end
    write(music / "A/cover.jpg", picture())
    stuck, free = threading.Event(), threading.Event()

    def hang(_folder):
        stuck.set()
        free.wait(60)

    monkeypatch.setattr(pipeline, "read_pictures", hang)
    await server.call("POST /scan")
    await until(stuck.is_set)
    await server.call("POST /scan/cancel")
    try:
        assert (await asyncio.wait_for(server.scan_ended(), 30))["status"] == "cancelled"
    finally:
        free.set()


async def test_folders_already_read_do_not_wait_for_a_slow_picture(serve_music, music, monkeypatch):
    server, free = await serve_music(), threading.Event()
    make_audio(music / "A/a.mp3")
    make_audio(music / "B/b.mp3", seed=1)
    write(music / "B/cover.jpg", picture())
    monkeypatch.setattr(pipeline, "FOLDERS_AT_ONCE", 1)
    monkeypatch.setattr(pipeline, "read_pictures", lambda _visits: free.wait(60) and [])
    await server.call("POST /scan")
    try:
        await progress_with(server, imported_files=1)
    finally:
        free.set()
    assert (await server.scan_ended())["imported_files"] == 2


async def test_switching_covers_off_in_mid_scan_costs_no_song_its_cover(serve_music, music):
    server = await serve_music({"gate": Gate})
    gate = server.plugin("gate")
    make_audio(music / "slow.mp3")
    write(music / "cover.jpg", picture())
    gate.end.clear()  # the switch brings on a second scan, whose counts replace these
    await server.call("POST /scan")
    await until(lambda: gate.read)
    await server.call("POST /plugins/covers/disable")
    gate.files.set()
    await progress_with(server, status="creating_playlists", imported_files=1)
    gate.end.set()
    await progress_with(server, status="completed", skipped_files=1)
    await server.call("POST /plugins/covers/enable")
    await server.scan()
    assert (await column(server, "cover_url"))["slow.mp3"]


async def test_switching_covers_off_and_on_in_mid_scan_costs_no_song_its_cover(serve_music, music):
    server = await serve_music({"gate": Gate})
    gate = server.plugin("gate")
    add_id3(make_audio(music / "slow.mp3"), id3.APIC(data=picture()))
    gate.end.clear()  # on again before the end, so that no second scan makes up for it
    await server.call("POST /scan")
    await until(lambda: gate.read)
    await server.call("POST /plugins/covers/disable")
    gate.files.set()
    await progress_with(server, status="creating_playlists", imported_files=1)
    await server.call("POST /plugins/covers/enable")
    gate.end.set()
    await server.scan_ended()
    assert (await column(server, "cover_url"))["slow.mp3"]


async def test_a_cancel_during_the_last_write_waits_for_it(serve_music, music, monkeypatch):
    server, writing, free = await serve_music(), asyncio.Event(), asyncio.Event()
    make_audio(music / "a.mp3")
    real_write = importer.Importer.write

    async def held_write(self, batch):
        writing.set()
        await free.wait()
        await real_write(self, batch)

    monkeypatch.setattr(importer.Importer, "write", held_write)
    await server.call("POST /scan")
    await until(writing.is_set)
    await server.call("POST /scan/cancel")
    try:
        assert (await server.call("GET /scan/progress"))["status"] == "cancelling"
    finally:
        free.set()
    progress = await server.scan_ended()
    assert (progress["status"], progress["imported_files"]) == ("cancelled", 1)
