import asyncio

import mutagen
import pytest

from plugins.scanner.support import age
from soundpost.testing import make_audio, until
from soundpost_plugins.scanner import lock
from soundpost_plugins.scanner.api import library_lock
from soundpost_plugins.tags.writing import files


@pytest.fixture
def path(music):
    make_audio(music / "other.flac", seed=1)
    return make_audio(music / "a.flac", title="Old", genre="Jazz")


@pytest.fixture
async def server(serve_music, path):
    return await serve_music(settings={"scanner.settle_seconds": 0})


async def pending(server, **query):
    return (await server.call("GET /tag-writes", **query))["writes"]


async def all_written(server):
    async def none_left():
        return not await pending(server)

    await until(none_left)


async def fail_to_write(server, path, **edit):
    path.chmod(0o444)
    assert (await server.call("PUT /songs/1/tags", edit))["file_write"] == "failed"


async def test_failed_edits_add_up_and_are_written_together(server, path):
    await fail_to_write(server, path, title="New")
    await fail_to_write(server, path, genre=None)
    await server.call("PUT /songs/1/lyrics", {"lyric_source": "manual", "lyric": "la"})
    [write] = await pending(server)
    assert (write["song_id"], write["fields"]) == (1, ["genre", "lyrics", "title"])
    assert "read-only" in write["reason"]
    assert await pending(server, song_id=2) == []
    assert (await server.call("POST /tag-writes/1/retry"))["file_write"] == "failed"

    path.chmod(0o644)
    assert (await server.call("POST /tag-writes/1/retry"))["file_write"] == "written"
    tags = mutagen.File(path)
    assert (tags["title"], tags["lyrics"], "genre" in tags) == (["New"], ["la"], False)
    await server.call("POST /tag-writes/1/retry", status=404)


async def test_it_is_tried_again_by_itself(serve_music, path, monkeypatch):
    monkeypatch.setattr(files, "SHORTEST_PAUSE", 0.02)
    await fail_to_write(server := await serve_music(), path, title="New")
    path.chmod(0o644)
    await all_written(server)
    assert mutagen.File(path)["title"] == ["New"]


async def test_it_waits_for_a_missing_file_and_follows_it(server, path, tmp_path):
    away = path.rename(tmp_path / "away")
    assert (await server.call("PUT /songs/1/tags", {"title": "New"}))["file_write"] == "failed"
    await server.scan()
    assert len(await pending(server)) == 1
    moved = away.rename(path.with_name("moved.flac"))
    await server.scan()
    await all_written(server)
    assert (mutagen.File(moved)["title"], path.exists()) == (["New"], False)


@pytest.mark.parametrize("seed", [2, 0], ids=["other audio", "the same audio"])
async def test_a_file_that_took_the_songs_place_is_not_written_unseen(
    serve_music, path, monkeypatch, seed
):
    monkeypatch.setattr(files, "SHORTEST_PAUSE", 0.02)
    await fail_to_write(server := await serve_music(), path, title="New")
    age(make_audio(path.with_name("b.flac"), seed=seed, title="Another")).replace(path)

    async def held_back():
        return "after the next scan" in (await pending(server))[0]["reason"]

    await until(held_back)
    assert mutagen.File(path)["title"] == ["Another"]


async def test_an_edit_during_a_move_reaches_the_file_in_its_new_place(server, path, monkeypatch):
    async with library_lock(server.ctx, patient=True):
        monkeypatch.setattr(lock, "BRIEF_WAIT", 0.05)
        saved = await server.call("PUT /songs/1/tags", {"title": "New"})
        assert "move is running" in saved["file_write_reason"]
        assert mutagen.File(path)["title"] == ["Old"]
        moved = await asyncio.to_thread(path.rename, path.with_name("moved.flac"))
        await server.ctx.songs.change(
            lambda writer: writer.update_copies({1: {"relative_path": b"moved.flac"}})
        )
    await all_written(server)
    assert (mutagen.File(moved)["title"], path.exists()) == (["New"], False)


async def test_giving_up_keeps_the_edit_and_deleting_the_song_ends_the_wait(server, path):
    await fail_to_write(server, path, title="New")
    await server.call("DELETE /tag-writes/1")
    assert (await pending(server), (await server.call("GET /songs/1"))["title"]) == ([], "New")
    await fail_to_write(server, path, title="Newer")
    await server.call("DELETE /songs/1")
    assert await pending(server) == []


async def test_an_edit_is_not_written_to_a_file_that_has_just_taken_the_name(server, path):
    age(make_audio(path.with_name("b.flac"), seed=2, title="Another")).replace(path)
    saved = await server.call("PUT /songs/1/tags", {"title": "New"})
    assert (saved["file_write"], mutagen.File(path)["title"]) == ("failed", ["Another"])


async def test_a_merge_drops_the_pending_write_of_the_song_that_goes(server, path):
    await fail_to_write(server, path, title="New")
    path.chmod(0o644)
    await server.call("POST /songs/merge", {"keep": 2, "ids": [1]})
    await all_written(server)
    assert mutagen.File(path)["title"] == ["Old"]
