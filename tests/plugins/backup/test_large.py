"""What grows with a person's listening is sent without being held whole."""

import csv
import io
import tracemalloc

import orjson
import pytest

from soundpost import PIECE, library
from soundpost.library import listening
from soundpost_plugins.imports.api import Export, Marks, Person, Track
from support.copies import file
from support.importing import Handed, bring
from support.playlists import create

SONGS = 8 * PIECE


@pytest.fixture
async def plays(server, monkeypatch):
    """The oldest first. Some share their time, and long pauses lie between others."""
    monkeypatch.setattr(listening, "PLAYS_AT_ONCE", PIECE)
    songs = [file(f"{n}.mp3", title=f"Song\n{n}", artist="Mara") for n in range(SONGS)]
    ids = await server.ctx.songs.change(lambda writer: writer.add(songs))
    times = [0.0, *[1e9] * (2 * PIECE), *(1.5e9 + n for n in range(SONGS)), 4e9]
    heard = [(ids[n * 7 % SONGS], at) for n, at in enumerate(times)]
    made = [library.Play(song_id=id, kind="finish", played_at=at) for id, at in heard]
    await server.ctx.store.write(lambda: library.record_plays(library.owner(), made))
    await server.call("PUT /marks/song", {"ids": ids, "starred": True})
    await create(server, "All", ids)
    return [(f"Song\n{ids.index(id)}", at) for id, at in heard]


async def test_a_backup_takes_less_memory_than_its_file(server, plays, tmp_path):
    tracemalloc.start()
    try:
        async with server.client.get("/api/v1/playlists/export") as response:
            with (tmp_path / "backup").open("wb") as saved:
                async for chunk in response.content.iter_any():
                    saved.write(chunk)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    content = (tmp_path / "backup").read_bytes()
    assert peak < len(content) == response.content_length
    backup = orjson.loads(content)
    assert content == orjson.dumps(backup, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    by_song = {}
    for title, at in plays:
        by_song.setdefault(title, []).append(at)
    assert list(by_song.items()) == [
        (each["song"]["title"], [play["played_at"] for play in each["plays"]])
        for each in backup["listening"]["history"]
    ]


async def test_the_csv_file_is_sent_in_pieces(server, plays):
    async with server.client.get("/api/v1/me/export") as response:
        text = (await response.read()).decode("utf-8-sig")
    assert response.content_length is None
    rows = list(csv.DictReader(io.StringIO(text, newline="")))
    kinds = ["Song"] * SONGS + ["Playlist"] * (SONGS + 1) + ["Play"] * len(plays)
    assert [row["Type"] for row in rows] == kinds
    assert [row["Title"] for row in rows[-len(plays) :]] == [title for title, _ in plays[::-1]]


async def test_the_wanted_list_is_sent_in_pieces(start_server):
    server, titles = await start_server({"handed": Handed}), list(map(str, range(PIECE + 7)))
    tracks = {title: Track(title=title, artist="Mara") for title in titles}
    person = Person(songs={title: Marks(play_count=int(title) + 1) for title in titles})
    await bring(server, Export(origin="Old", tracks=tracks, people=[person]))
    async with server.client.get("/api/v1/wanted?limit=0") as response:
        listed = [each["song"]["title"] for each in (await response.json())["wanted"]]
    assert (response.content_length, listed) == (None, titles[::-1])
