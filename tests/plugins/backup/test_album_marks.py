"""An album's star finds the album while any of its songs is there."""

import json

import pytest

from soundpost.testing import make_audio
from support.playlists import upload


@pytest.fixture
async def saved(serve_music, music):
    for n in (1, 2, 3):
        make_audio(music / f"A/{n}.mp3", seed=n, title=f"T{n}", artist="Ann", album="Best")
    old = await serve_music()
    [album] = (await old.call("GET /albums"))["albums"]
    await old.call(f"PUT /marks/album/{album['id']}", {"starred": True, "rating": 5})
    make_audio(music / "B/1.mp3", title="Other", artist="Bob", album="Best")
    return await old.call("GET /playlists/export")


async def restored(server, saved):
    await upload(server, "/playlists/import", json.dumps(saved).encode())
    albums = (await server.call("GET /albums", starred="true"))["albums"]
    return [(album["artist"], album["name"], album["rating"]) for album in albums]


async def test_the_first_file_is_gone_and_the_album_was_renamed(saved, serve_music, music):
    (music / "A/1.mp3").unlink()
    for n in (2, 3):
        make_audio(music / f"A/{n}.mp3", seed=n, title=f"T{n}", artist="Ann", album="Gold")
    assert await restored(await serve_music(), saved) == [("Ann", "Gold", 5)]


async def test_the_first_song_is_on_another_album_now(saved, serve_music, music):
    make_audio(music / "A/1.mp3", seed=1, title="T1", artist="Ann", album="Single")
    assert await restored(await serve_music(), saved) == [("Ann", "Best", 5)]


@pytest.mark.parametrize("gone", ["", "1", "123"])
async def test_an_older_backup_names_only_the_first_song(saved, serve_music, music, gone):
    saved["listening"]["marks"][0].pop("other_songs", None)
    for n in gone:
        (music / f"A/{n}.mp3").unlink()
    expected = [] if gone == "123" else [("Ann", "Best", 5)]
    assert await restored(await serve_music(), saved) == expected
