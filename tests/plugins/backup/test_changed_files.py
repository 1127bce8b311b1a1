"""A backup meets files that were renamed, replaced or deleted since it was made."""

import json

import pytest

from plugins.cue.support import TRACKS, resheet, sheet
from plugins.organiser.support import by_pattern
from soundpost.testing import make_audio
from support.playlists import contents, create, song_ids, upload

ALBUM = {"artist": "Ann", "album": "A"}


async def restore(server, saved):
    return await upload(server, "/playlists/import", json.dumps(saved).encode())


async def library(server):
    """Each song's files, and whether it has a star."""
    songs = await server.ctx.songs.many((await server.call("GET /songs/ids"))["ids"])
    starred = await server.call("GET /songs/ids", starred="true")
    return {
        song.title: (
            sorted(copy.relative_path.decode() for copy in await server.ctx.songs.copies(song)),
            song.id in starred["ids"],
        )
        for song in songs
    }


@pytest.fixture
def merged(serve_music, music):
    async def merged(seconds):
        make_audio(music / "A/01.mp3", 2, title="Alpha", tracknumber="3", **ALBUM)
        make_audio(music / "A/02.mp3", seconds, seed=1, title="Beta", tracknumber="1", **ALBUM)
        make_audio(music / "F/alpha.flac", 2, title="Lossless", **ALBUM)
        server = await serve_music()
        alpha, lossless = await song_ids(server, "Alpha", "Lossless")
        await server.call("POST /songs/merge", {"keep": alpha, "ids": [lossless]})
        await server.call(f"PUT /marks/song/{alpha}", {"starred": True})
        return server, await server.call("GET /playlists/export")

    return merged


@pytest.mark.parametrize("seconds", [2, 3, 20])
async def test_renumbered_songs_stay_apart(merged, serve_music, seconds):
    server, saved = await merged(seconds)
    await by_pattern(server, "{album}/{track:02}")
    for each in (server, await serve_music()):
        assert (await restore(each, saved))["unmatched"] == []
        assert await library(each) == {
            "Alpha": (["A/03.flac", "A/03.mp3"], True),
            "Beta": (["A/01.mp3"], False),
        }


@pytest.mark.parametrize(("seconds", "folder"), [(3, "."), (20, "."), (3, "Moved")])
async def test_another_song_in_a_files_place_gets_nothing(
    merged, serve_music, music, seconds, folder
):
    _, saved = await merged(seconds)
    (music / "A/02.mp3").replace(music / "A/01.mp3")
    (music / folder).mkdir(exist_ok=True)
    (music / "A").rename(music / folder / "A")
    new = await serve_music()
    assert (await restore(new, saved))["unmatched"] == [f"{music}/A/01.mp3"]
    found = await library(new)
    assert found["Lossless"] == (["F/alpha.flac"], True) and not found["Beta"][1]


@pytest.mark.parametrize("seconds", [3, 20])
async def test_a_like_title_merges_nothing(merged, serve_music, music, seconds):
    _, saved = await merged(3)
    make_audio(music / "A/01.mp3", seconds, seed=2, title="Alpha (Live)", **ALBUM)
    new = await serve_music()
    await restore(new, saved)
    found = await library(new)
    assert found["Lossless"] == (["F/alpha.flac"], True)
    assert found["Alpha (Live)"] == (["A/01.mp3"], False)


async def test_a_number_is_no_title(serve_music, music):
    make_audio(music / "A/01.mp3", 2)
    old = await serve_music()
    await create(old, "Mix", await song_ids(old, "01"))
    saved = await old.call("GET /playlists/export")
    make_audio(music / "A/01.mp3", 20, seed=1)
    assert (await restore(await serve_music(), saved))["unmatched"] == [f"{music}/A/01.mp3"]


async def test_a_retagged_replaced_or_divided_file_is_still_found(serve_music, music):
    make_audio(music / "a.mp3", 2, title="Old name")
    make_audio(music / "b.mp3", 2, title="Cut short")
    make_audio(music / "rip/image.flac", 10, title="Whole")
    old = await serve_music()
    await create(old, "Mix", await song_ids(old, "Old name", "Cut short", "Whole"))
    saved = await old.call("GET /playlists/export")
    make_audio(music / "a.mp3", 2, title="Right", composer="Long " * 2000)
    make_audio(music / "b.mp3", 20, title="Cut short")
    resheet(music / "rip", sheet())
    new = await serve_music()
    await restore(new, saved)
    assert (await contents(new))["Mix"] == ["Right", "Cut short", *TRACKS]


@pytest.mark.parametrize("name", ["tagged.mp3", "renamed.mp3"])
async def test_a_wrong_length_does_not_hide_a_file_of_the_same_size(serve_music, music, name):
    """The release 7da5020 guessed the length of an MP3 file that has no Xing header."""
    make_audio(music / "A/tagged.mp3", 2, title="Alpha", **ALBUM)
    make_audio(music / "A/untagged.mp3", 3, seed=1)
    make_audio(music / "A/edited.mp3", 4, seed=2, title="Gamma", **ALBUM)
    make_audio(music / "A/replaced.mp3", 5, seed=3)
    old = await serve_music()
    await create(old, "Mix", await song_ids(old, "Alpha", "untagged", "Gamma", "replaced"))
    saved = await old.call("GET /playlists/export")
    [songs] = [each["songs"] for each in saved["playlists"] if each["name"] == "Mix"]
    for song in songs:
        song["duration"] += 200
    songs[2]["title"] = "My edit"
    make_audio(music / "A/replaced.mp3", 6, seed=4)
    (music / "A/tagged.mp3").rename(music / "A" / name)
    (music / "A").rename(music / "B")
    new = await serve_music()
    assert (await restore(new, saved))["unmatched"] == [f"{music}/A/replaced.mp3"]
    assert (await contents(new))["Mix"] == ["Alpha", "untagged", "Gamma"]


async def test_a_retagged_file_keeps_its_marks_from_its_duplicate(serve_music, music):
    for folder in "AB":
        make_audio(music / folder / "01.mp3", title="Teh Song", **ALBUM)
    old = await serve_music()
    [song] = (await old.call("GET /songs", path_prefix=f"{music}/A/"))["songs"]
    await old.call(f"PUT /marks/song/{song['id']}", {"starred": True})
    saved = await old.call("GET /playlists/export")
    make_audio(music / "A/01.mp3", title="The Song", **ALBUM)
    await restore(new := await serve_music(), saved)
    assert await library(new) == {
        "The Song": (["A/01.mp3"], True),
        "Teh Song": (["B/01.mp3"], False),
    }
