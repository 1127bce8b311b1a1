"""What an undo leaves alone, and what becomes of an import that is cut short."""

import asyncio
import threading

import pytest

from soundpost.testing import make_audio, run_cli, until
from soundpost_plugins.imports import lists, turns, undoing
from soundpost_plugins.imports.api import Export, Marks, Person, Track, TrackList
from support.copies import file
from support.importing import Handed, bring
from support.playlists import contents, playlists, upload

T = 1.6e9


def export_of(marks, lists=(), origin="Old", **values):
    titles = {*marks, *(key for each in lists for key in each.tracks)}
    tracks = {title: Track(title=title, artist="Mara") for title in sorted(titles)}
    person = Person(songs=marks, playlists=list(lists))
    return Export(origin=origin, tracks=tracks, people=[person], **values)


@pytest.fixture
async def server(start_server):
    return await start_server({"handed": Handed})


async def add(server, title):
    song = file(f"{title}.mp3", title=title, artist="Mara")
    return (await server.ctx.songs.change(lambda writer: writer.add([song])))[0]


async def marks_of(server, id):
    song = await server.call(f"GET /songs/{id}")
    return "starred_at" in song, song.get("rating", 0), song.get("play_count", 0)


async def test_marks_that_were_given_since_stay(server):
    ebb, theirs = await add(server, "Ebb"), Marks(starred=True, rating=4, position_ms=700)
    late = Marks(starred=True, rating=4, history=(T + 9000,))
    await bring(server, export_of({"Ebb": theirs, "Late": late, "Later": late}))
    for rating in (2, 4):
        await server.call(f"PUT /marks/song/{ebb}", {"rating": rating})
    await server.call(f"PUT /bookmarks/{ebb}", {"position": 700, "comment": "mine"}, status=204)
    own, untouched = await add(server, "Late"), await add(server, "Later")
    await server.call(f"PUT /marks/song/{own}", {"starred": True, "rating": 4})
    await server.call(f"POST /songs/{own}/played", at=int(T), status=204)
    await server.plugin("imports").look_for_wanted()
    assert await marks_of(server, own) == (True, 4, 2)

    await server.call("POST /imports/undo")
    found = [await marks_of(server, id) for id in (ebb, own, untouched)]
    assert found == [(False, 4, 0), (True, 4, 1), (False, 0, 0)]
    assert (await server.ctx.songs.get(own)).played_at == T
    assert len((await server.call("GET /bookmarks"))["bookmarks"]) == 1


async def test_playlists_and_links_that_were_worked_on_stay(server):
    await server.as_user("ann")
    ebb = await add(server, "Ebb")
    export = export_of({}, [TrackList(name=name, tracks=["Ebb"]) for name in ("Ours", "Plain")])
    for name in ("Merged", "Renamed", "Queued", "Bare"):
        export.tracks[name] = Track(title=name, url=f"http://music.invalid/{name}", added_at=T)
    await bring(server, export)
    ids = {song["title"]: song["id"] for song in (await server.call("GET /songs"))["songs"]}
    ours = (await playlists(server))["Ours"]["id"]
    await server.call(f"PUT /playlists/{ours}", {"contributors": ["ann"]})
    copy = await add(server, "Merged")
    await server.call("POST /songs/merge", {"keep": ids["Merged"], "ids": [copy]})
    await server.ctx.songs.edit(ids["Renamed"], {"title": "Mine"})
    await server.call("PUT /queue", {"song_ids": [ebb, ids["Queued"]], "current": 0}, status=204)

    await server.call("POST /imports/undo")
    songs = (await server.call("GET /songs"))["songs"]
    left = {song["title"] for song in songs}, await contents(server)
    assert left == ({"Ebb", "Merged", "Mine", "Queued"}, {"Ours": ["Ebb"]})


async def test_an_import_that_came_with_a_backup_says_why_it_stays(server, start_server):
    await bring(server, export_of({"Ebb": Marks(starred=True)}))
    async with server.client.get("/api/v1/playlists/export") as response:
        await upload(other := await start_server(), "/playlists/import", await response.read())
    why = (await other.call("POST /imports/undo", status=409))["error"]
    assert why.startswith("The import from Old was restored from a backup, and cannot be undone")
    assert why in await run_cli(other.data_dir, "import", "--undo", status=1)
    assert (await other.call("GET /imports"))["no_undo"] == why
    assert (await (await other.as_user("ann")).call("GET /imports"))["no_undo"] == ""


async def test_a_database_adds_only_what_its_address_has_not_given(server):
    ebb = await add(server, "Ebb")

    def told(plays, road, rules="", **values):
        road = TrackList(key="road", name="Road", tracks=road)
        top = TrackList(key="top", name="Top", tracks=["Ebb"], rules=rules)
        marks = Marks(play_count=plays, played_at=T + plays)
        return export_of({"Ebb": marks, "Lost": marks}, [road, top], **values)

    by_address = told(5, ["Ebb", "Lost"], origin="Subsonic")
    await bring(server, by_address)
    await server.call(f"POST /songs/{ebb}/played", status=204)
    rules = '{"all": [{"gt": {"playcount": 3}}]}'
    database = told(7, ["Ebb", "Lost", "Ebb"], rules, ids_answer=True)
    await bring(server, database)
    assert await marks_of(server, ebb) == (False, 0, 8)
    assert await contents(server) == {"Road": ["Ebb", "Ebb"], "Top": ["Ebb"], "Top (Old)": ["Ebb"]}
    assert [each["play_count"] for each in (await server.call("GET /wanted"))["wanted"]] == [7]
    for export in (by_address, database):
        assert (await bring(server, export))["added"] == {}


@pytest.fixture
async def half_way(server, monkeypatch):
    """After a whole import, a second one that has starred a song, and waits to be let go."""
    ids = [await add(server, title) for title in ("Ebb", "Flood")]
    await bring(server, export_of({"Ebb": Marks(starred=True)}))
    take, reached, may_go_on = lists.Lists.take, threading.Event(), threading.Event()

    def waiting(self, person, songs):
        while not may_go_on.is_set():
            yield 0
            reached.set()
        return (yield from take(self, person, songs))

    monkeypatch.setattr(turns, "TURN", 0)
    monkeypatch.setattr(lists.Lists, "take", waiting)
    monkeypatch.setattr(turns, "REST", 0.01)
    second = export_of({"Flood": Marks(starred=True)}, origin="Other")
    bringing = asyncio.create_task(bring(server, second))
    await until(reached.is_set)

    async def stars():
        return [(await marks_of(server, id))[0] for id in ids]

    return bringing, may_go_on, stars


async def test_a_command_takes_back_a_dead_import_and_no_other(server, half_way, monkeypatch):
    bringing, _, stars = half_way
    await run_cli(server.data_dir, "import", "--undo", status=1)
    assert await stars() == [True, True]
    await server.call("GET /playlists/export", status=409)
    with monkeypatch.context() as killed:
        killed.setattr(undoing, "unfinished", list)
        await server.call("DELETE /imports")
        await bringing
    make_audio(left := server.data_dir / "imports/reading/export.mp3")

    said = await run_cli(server.data_dir, "import", "--undo")
    assert await stars() == [True, False]
    assert "cut short" in said and not left.exists()
    await server.call("POST /imports/undo")
    assert await stars() == [False, False]


async def test_an_import_that_has_lost_its_lock_does_not_pass_for_whole(server, half_way):
    bringing, may_go_on, stars = half_way
    others = turns.Turns(server.plugin("imports").ctx)
    steps = undoing.undo_unfinished(others)
    await server.ctx.store.write(lambda: next(steps))  # another server has begun to take it back
    may_go_on.set()
    assert "interrupted" in await bringing
    assert await stars() == [True, False]
