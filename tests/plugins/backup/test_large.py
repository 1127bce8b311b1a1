"""What grows with a person's listening is sent and taken in without being held whole."""

import asyncio
import csv
import io
import threading
import tracemalloc
from contextlib import contextmanager

import attrs
import orjson
import pytest

from soundpost import PIECE, BackupPart, hookimpl, library
from soundpost.library import listening
from soundpost.testing import until
from soundpost_plugins.backup import plugin, reading
from soundpost_plugins.imports.api import Export, Marks, Person, Track
from support.copies import file
from support.importing import Handed, bring
from support.playlists import contents, create, upload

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


@contextmanager
def memory():
    """Yield what tells its peak so far."""
    tracemalloc.start()
    try:
        yield lambda: tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


async def test_a_backup_takes_less_memory_than_its_file(server, plays, tmp_path):
    with memory() as most:
        async with server.client.get("/api/v1/playlists/export") as response:
            with (tmp_path / "backup").open("wb") as saved:
                async for chunk in response.content.iter_any():
                    saved.write(chunk)
        peak = most()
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


async def test_a_restore_takes_less_memory_than_its_file(server, tmp_path):
    """Five lists are each a fifth of the file, so none of them can have been held whole."""
    [id] = await server.ctx.songs.change(lambda writer: writer.add([file("a.mp3", title="Ebb")]))
    await create(server, "Mix", [id])
    [song] = (await server.call("GET /playlists/export"))["playlists"][-1]["songs"]
    song["unknown"], many = "x" * 10_000, range(1500)
    history = [{"song": song, "plays": [{"kind": "start", "played_at": n}] * 50} for n in range(40)]
    own = {"marks": [{"song": song, "rating": 3}] * len(many), "queue": {"songs": [song] * 1500}}
    lists = [{"name": "Long", "songs": [song] * len(many)}]
    lists += [{"name": f"Short {n}", "songs": [song] * 10} for n in range(150)]
    saved = {"version": 1, "playlists": lists, "songs": [song] * len(many)}
    saved["users"] = [
        {"name": "admin", "role": "administrator"},
        {"name": "ann", "role": "member", "listening": own | {"history": history}},
    ]
    (path := tmp_path / "backup").write_bytes(orjson.dumps(saved))
    with memory() as most, path.open("rb") as content:
        async with server.client.post("/api/v1/playlists/import", data={"file": content}) as reply:
            report, peak = await reply.json(), most()
    assert (report["songs_matched"], report["plays_restored"]) == (5 * len(many) + 40, 2000)
    assert peak < path.stat().st_size / 6


async def test_a_backup_is_restored_alike_in_pieces(server, plays, start_server, monkeypatch):
    async def backup(of):
        saved = await of.call("GET /playlists/export")
        lists = [(each["name"], each["songs"]) for each in saved["playlists"]]
        return saved, lists, saved["listening"]

    monkeypatch.setattr(reading, "WINDOW", 2000)
    (saved, *before), other = await backup(server), await start_server()
    songs = [file(f"{n}.mp3", title=f"Song\n{n}", artist="Mara") for n in range(SONGS)]
    await other.ctx.songs.change(lambda writer: writer.add(songs))
    report = await upload(other, "/playlists/import", orjson.dumps(saved))
    assert (report["plays_restored"], report["marks_restored"]) == (len(plays), SONGS)
    assert list((await backup(other))[1:]) == before


class Slow:
    """Its part of a backup waits to be let go, and then names the starred songs."""

    api_version = 1

    def __init__(self):
        self.has_begun, self.may_end = threading.Event(), threading.Event()

    @hookimpl
    async def backup_part(self):
        def export(songs, _with_secrets):
            self.has_begun.set()
            self.may_end.wait()
            return songs.entries(library.marks(songs.viewer, "song"))

        return BackupPart(key="slow", export=export, restore=lambda value, songs: {})


async def test_a_backup_holds_up_no_long_read_and_is_of_one_moment(start_server):
    server = await start_server({"slow": Slow})
    songs = [file(f"{title}.mp3", title=title) for title in ("Ebb", "Flood")]
    ebb, flood = await server.ctx.songs.change(lambda writer: writer.add(songs))
    await server.call(f"PUT /marks/song/{ebb}", {"starred": True})
    slow, backup = server.plugin("slow"), asyncio.create_task(server.call("GET /playlists/export"))
    try:
        await until(slow.has_begun.is_set)
        await server.call(f"PUT /marks/song/{flood}", {"starred": True})
        async with asyncio.timeout(60):
            assert (await server.call("GET /songs", limit=0, starred="true"))["total"] == 2
    finally:
        slow.may_end.set()
    assert [song["title"] for song in (await backup)["slow"]] == ["Ebb"]


@pytest.mark.parametrize(
    ("bound", "extra", "words"),
    [
        ({"items": 99}, {"songs": [{}] * 100}, "A list may hold at most 99 items"),
        ({"keys": 99}, {"x": dict.fromkeys(map(str, range(100)))}, "at most 99 keys"),
        ({"text_bytes": 2**20}, {"x": "x" * 2**22}, "A text may be at most 1 MiB"),
        ({"whole_bytes": 2**20}, {"auth": ["x" * 2**20]}, "auth may be at most 1 MiB"),
        ({"whole_values": 99}, {"auth": [{}] * 50}, "auth may hold at most 99 values"),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
async def test_an_upload_past_a_bound_changes_nothing(server, monkeypatch, bound, extra, words):
    monkeypatch.setattr(reading, "WINDOW", 16)
    monkeypatch.setattr(plugin, "UPLOAD_BOUNDS", attrs.evolve(plugin.UPLOAD_BOUNDS, **bound))
    content = orjson.dumps({"version": 1, "playlists": [{"name": "Mix"}], **extra})
    assert words in (await upload(server, "/playlists/import", content, 413))["error"]
    assert await contents(server) == {}


async def test_an_upload_is_refused_once_it_grows_too_large(server, monkeypatch):
    monkeypatch.setattr(plugin, "LARGEST_UPLOAD", 2**20)
    content = b" " * (2**20 + 1)  # which its Content-Length does not give away
    assert "at most 1 MiB" in (await upload(server, "/playlists/import", content, 413))["error"]


async def test_a_history_is_read_whole_and_only_of_what_the_viewer_sees(server, plays):
    def read(viewer, kind=None):
        return server.ctx.store.read(lambda: list(library.every_play(viewer, kind)))

    owner = server.ctx.users.first_administrator.viewer
    page = await server.ctx.store.read(lambda: library.plays(owner, None))
    assert await read(owner) == page.items and page.total == len(plays)
    assert await read(owner, "skip") == []
    await server.as_user("ann")
    ann, hidden = await server.ctx.users.named("ann"), page.items[0].song_id
    await server.ctx.store.write(lambda: library.keep_for({hidden: [ann.id]}))
    await server.ctx.store.write(lambda: library.record_plays(ann.viewer, page.items[:9]))
    await server.ctx.store.write(lambda: library.keep_for({hidden: [owner.user_id]}))
    assert await read(ann.viewer) == page.items[1:9]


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
