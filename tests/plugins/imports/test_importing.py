"""Matching and writing, with exports that are given as values."""

import asyncio
import sqlite3
import threading
import unicodedata
from contextlib import closing

import aiohttp
import pytest
from attrs import evolve

from soundpost import Lyrics, hookimpl, library
from soundpost.testing import make_audio, until
from soundpost_plugins.imports import files, lists, turns, undoing
from soundpost_plugins.imports.api import (
    Export,
    Marks,
    Person,
    Release,
    SavedQueue,
    Track,
    TrackList,
)
from support.copies import file
from support.importing import Handed, bring, finish, hand_in, phone
from support.playlists import contents, playlists, upload
from support.sources import SONG, song_bytes

T = 1.6e9
NAMES = {"ebb": "Ebb", "flood": "Flood", "ete": "Été"}


class Scrobbler:
    api_version = 1

    def __init__(self, ctx):
        self.heard = []

    @hookimpl
    async def on_play(self, play):
        self.heard.append(play)


def track(title, folder="D:\\Music\\MARA\\Tides", **values):
    path = unicodedata.normalize("NFD", f"{folder}\\{title}.mp3")
    return Track(title=title, artist="Mara", album="Tides", path=path, added_at=T, **values)


def household():
    ann = Person(
        name="ann",
        password="short",
        songs={
            "ebb": Marks(starred=True, rating=4, play_count=5, history=(T, T + 9), played_at=T + 9),
            "flood": Marks(position_ms=700, comment="here"),
            "lost": Marks(starred=True, play_count=2),
        },
        albums={"tides": Marks(starred=True)},
        artists={"mara": Marks(rating=3)},
        playlists=[
            TrackList(key="road", name="Road", tracks=["ete", "lost", "ebb", "ete"]),
            TrackList(key="top", name="Top", rules='{"all": [{"gt": {"rating": 3}}]}'),
            TrackList(key="odd", name="Odd", rules="{", tracks=["flood"]),
        ],
        queue=SavedQueue(tracks=["ebb", "flood"], current=1, position_ms=300, changed_at=T),
        settings={"listenbrainz.token": "secret"},
    )
    radio = Track(title="Sea FM", url="http://radio.invalid/sea", is_radio=True)
    return Export(
        origin="Old",
        ids_answer=True,
        tracks={key: track(title) for key, title in NAMES.items()}
        | {"lost": track("Lost"), "toy": track("Toy", "E:\\Kids"), "radio": radio},
        albums={"tides": Release(name="Other name", tracks=["ebb"])},
        artists={"mara": "Mara"},
        folders={"1": "D:\\Music", "2": "E:\\Kids"},
        people=[
            Person(name="admin", role="administrator", password="the old one"),
            ann,
            Person(name="kid", folders=["2"], songs={"toy": Marks(starred=True)}),
        ],
    )


@pytest.fixture
async def home(serve_music, music, tmp_path):
    for title in NAMES.values():
        make_audio(music / f"Mara/Tides/{title}.mp3", title=title, artist="Mara", album="Tides")
    make_audio(tmp_path / "young/Toy.mp3", seed=2, title="Toy", artist="Mara", album="Toys")
    folders = {"scanner.folders": [str(music), str(tmp_path / "young")]}
    return await serve_music({"handed": Handed, "scrobbler": Scrobbler}, settings=folders)


async def marks_of(server, name):
    viewer = (await server.ctx.users.named(name)).viewer
    songs = (await server.ctx.songs.find(library.songs(viewer))).items
    return {s.title: (s.starred_at is not None, s.rating, s.play_count) for s in songs}


async def everything(server):
    backup = await server.call("GET /playlists/export", with_secrets="true")
    dates = [song.added_at for song in (await server.ctx.songs.find(library.songs())).items]
    return backup | {"exported_at": dates}


async def test_a_household_moves_in_and_its_phones_carry_on(home, music):
    before, export = await everything(home), household()
    preview = await bring(home, export, dry_run=True)
    assert await everything(home) == before
    report = await bring(home, export)
    assert (report["matched"], report["unsure"], report["wanted"]) == (5, 0, 1)
    assert report["added"] == preview["added"] and report["examples"] == ["Mara - Lost"]
    assert [what[:16] for what in report["left"]] == ["the rules of Odd"]
    assert not home.plugin("scrobbler").heard

    async def ann(endpoint, **query):
        return await phone(home, "ann", "short", endpoint, **query)

    song = (await ann("getSong", id="ebb"))["song"]
    assert (song["title"], song["userRating"], song["playCount"]) == ("Ebb", 4, 5)
    assert song["created"].startswith("2020-09-13") and song["played"].startswith("2020-09-13")
    album = (await ann("getAlbum", id="tides"))["album"]
    assert album["starred"] and album["songCount"] == 3 and album["created"].startswith("2020")
    assert (await ann("getArtist", id="mara"))["artist"]["userRating"] == 3
    for key, titles in {"road": ["Été", "Ebb", "Été"], "top": ["Ebb"], "odd": ["Flood"]}.items():
        entries = (await ann("getPlaylist", id=key))["playlist"]["entry"]
        assert [each["title"] for each in entries] == titles
    assert (await ann("getPlayQueue"))["playQueue"]["position"] == 300
    assert (await ann("getBookmarks"))["bookmarks"]["bookmark"][0]["position"] == 700
    assert (await ann("search3", query="Lost"))["searchResult3"].get("song", []) == []
    folders = (await ann("getMusicFolders"))["musicFolders"]["musicFolder"]
    assert [each["id"] for each in folders][:2] == [1, 2]
    for id, titles in {"1": ["Ebb", "Été", "Flood"], "2": ["Toy"]}.items():
        found = (await ann("search3", query="", musicFolderId=id))["searchResult3"]["song"]
        assert {each["title"] for each in found} == set(titles)
    assert (await ann("scrobble", id="flood"))["status"] == "ok"
    assert (await phone(home, "admin", "the old one", "ping"))["status"] == "ok"
    assert (await phone(home, "ann", "wrong", "ping"))["status"] == "failed"
    async with home.anonymous.get("/rest/ping?f=json&apiKey=short") as response:
        assert (await response.json())["subsonic-response"]["status"] == "failed"
    await home.call("POST /auth/login", {"username": "ann", "password": "short"})
    await home.call(
        "POST /auth/login", {"username": "admin", "password": "the old one"}, status=401
    )

    token = report["people"][2]["invitation"].rpartition("/")[2]
    assert (await home.call("POST /auth/invitation", {"token": token}))["username"] == "kid"
    joining = {"token": token, "username": "kid", "password": "mine"}
    await home.call("POST /auth/join", joining, status=201)
    await home.call("POST /auth/join", joining, status=404)
    assert await marks_of(home, "kid") == {"Toy": (True, 0, 0), "Sea FM": (False, 0, 0)}

    after = await everything(home)
    assert (await bring(home, export, dry_run=True))["added"] == {}
    assert (await bring(home, export))["added"] == {}
    assert await everything(home) == after

    unsent = "scrobble?u=ann&p=short&f=json&id=lost&id=forgotten&id=ete"
    async with home.anonymous.get(f"/rest/{unsent}") as response:
        assert (await response.json())["subsonic-response"]["status"] == "ok"
    assert (await ann("getSong", id="lost"))["status"] == "failed"
    hers = await home.as_user("ann")
    road = f"GET /playlists/{(await playlists(hers))['Road']['id']}/song-ids"
    [lost] = (await hers.call("GET /wanted"))["wanted"]
    assert (lost["song"]["title"], lost["play_count"]) == ("Lost", 3)
    listed = await hers.call(road, with_missing="true")
    assert (listed["ids"][1], listed["missing"]) == (lost["song"]["id"], [lost["song"]])
    assert (await home.call("GET /wanted"))["total"] == 0
    make_audio(music / "New/x.mp3", seed=7, title="Lost", artist="Mara", album="Tides")
    await home.scan()
    assert (await contents(hers))["Road"] == ["Été", "Lost", "Ebb", "Été"]
    assert (await marks_of(home, "ann"))["Lost"] == (True, 0, 3)
    found = (await ann("getSong", id="lost"))["song"]
    assert len(await home.ctx.store.read(lambda: library.copies_of(int(found["id"])))) == 1
    assert (await hers.call("GET /wanted"))["total"] == 0
    await bring(home, export)
    assert (await marks_of(home, "ann"))["Lost"] == (True, 0, 3)


async def test_a_newer_export_adds_only_what_is_new_and_undo_takes_only_that(home):
    before, export = await everything(home), household()
    export.tracks["ebb"] = track("Ebb", lyrics=Lyrics(lyric="typed"))
    ebb = (await home.call("GET /songs", keyword="Ebb"))["songs"][0]["id"]
    await bring(home, export)
    assert (await home.ctx.songs.lyrics(ebb)).lyric == "typed"
    await home.call("POST /imports/undo")
    assert await everything(home) == before and not await home.ctx.songs.lyrics(ebb)
    await home.call("POST /imports/undo", status=404)

    await bring(home, export)
    for endpoint, query in {
        "unstar": {"id": "ebb"},
        "setRating": {"id": "ebb", "rating": "1"},
        "scrobble": {"id": "ebb"},
        "updatePlaylist": {"playlistId": "road", "songIndexToRemove": "0"},
        "deletePlaylist": {"id": "odd"},
    }.items():
        assert (await phone(home, "ann", "short", endpoint, **query))["status"] == "ok"
    hers = await home.as_user("ann")
    await hers.call("DELETE /apps/From Old")
    await home.call(f"DELETE /users/{(await home.ctx.users.named('kid')).id}")
    ann = export.people[1]
    ann.songs["ebb"] = Marks(starred=True, rating=5, play_count=7, history=(T, T + 9, T + 99))
    ann.songs["ete"] = Marks(starred=True)
    ann.playlists[0] = evolve(ann.playlists[0], key="renumbered")
    ann.playlists[0].tracks.append("flood")
    preview = await bring(home, export, dry_run=True)
    assert (await bring(home, export))["added"] == preview["added"]
    marks = await marks_of(home, "ann")
    assert (marks["Ebb"], marks["Été"]) == ((False, 1, 8), (True, 0, 0))
    assert await contents(hers) == {"Road": ["Ebb", "Été", "Flood"], "Top": []}
    assert (await hers.call("GET /apps"))["apps"] == [] and not await home.ctx.users.find("kid")

    await home.call("POST /imports/undo")
    marks = await marks_of(home, "ann")
    assert (marks["Ebb"], marks["Été"]) == ((False, 1, 6), (False, 0, 0))
    assert "account ann stays" in (await home.call("POST /imports/undo"))["message"]
    assert (await marks_of(home, "ann"))["Ebb"] == (False, 1, 1)
    assert await contents(hers) == {"Road": ["Ebb", "Été"]}


async def test_listeners_go_between_its_turns_and_it_leaves_all_or_none(home, monkeypatch):
    monkeypatch.setattr(turns, "TURN", 0)
    monkeypatch.setattr(turns, "REST", 0)
    before, export = await everything(home), household()
    nameless = evolve(export, people=[*export.people, Person(name="a\tb")])
    assert "cannot get an account" in await bring(home, nameless)
    assert await everything(home) == before

    loop, take, reached = asyncio.get_running_loop(), lists.Lists.take, threading.Event()

    def never_ending(self, person, songs):
        ids = yield from take(self, person, songs)
        while person.playlists:
            reached.set()
            yield 0
        return ids

    monkeypatch.setattr(lists.Lists, "take", never_ending)
    bringing = loop.create_task(bring(home, export))
    await until(reached.is_set)
    toy = (await home.call("GET /songs", keyword="Toy"))["songs"][0]["id"]
    await home.call(f"POST /songs/{toy}/played", status=204)
    assert (await phone(home, "ann", "short", "ping"))["status"] == "failed"
    await home.plugin("imports").importer.recover()  # it is not for one that is under way
    assert (await marks_of(home, "ann"))["Ebb"] == (True, 4, 5)

    # What a kill leaves is taken back by the next server.
    with monkeypatch.context() as killed:
        killed.setattr(undoing, "unfinished", list)
        await home.call("DELETE /imports")
        assert await bringing is None and await home.ctx.users.find("ann")
    await home.plugin("imports").importer.recover()
    assert [user.name for user in home.ctx.users.all()] == ["admin"]
    assert await home.ctx.songs.count(library.songs().with_missing()) == 4
    marks = await marks_of(home, "admin")
    assert marks.pop("Toy") == (False, 0, 1) and set(marks.values()) == {(False, 0, 0)}

    before = await everything(home)
    reached.clear()
    bringing = loop.create_task(bring(home, export))
    await until(reached.is_set)
    await home.call("DELETE /imports")
    assert await bringing is None and await everything(home) == before


async def test_a_backup_keeps_the_old_ids_and_what_was_imported(home, start_server):
    export = household()
    await bring(home, export)
    await phone(home, "ann", "short", "unstar", id="ebb")
    await phone(home, "ann", "short", "deletePlaylist", id="odd")
    folders = {"scanner.folders": home.ctx.config.get("scanner.folders").value}
    other = await start_server({"handed": Handed}, settings=folders)
    await other.scan()
    backup = await backup_of(home, "?with_secrets=true")
    for _ in range(2):
        await upload(other, "/playlists/import", backup)

    async def ann(endpoint, **query):
        return await phone(other, "ann", "short", endpoint, **query)

    assert (await ann("getAlbum", id="tides"))["album"]["name"] == "Tides"
    assert (await ann("getPlaylist", id="road"))["playlist"]["songCount"] == 3
    assert len((await ann("getRandomSongs", musicFolderId="2"))["randomSongs"]["song"]) == 1
    assert (await bring(other, export))["added"].keys() <= {"dates added"}
    song = (await ann("getSong", id="ebb"))["song"]
    assert (song["playCount"], "starred" in song) == (5, False)


async def test_a_limited_person_gets_no_folder_that_also_holds_what_they_may_not_see(
    serve_music, music
):
    for folder, title in (("", "Toy"), ("Late", "Ebb")):
        make_audio(music / folder / f"Tides/{title}.mp3", title=title, artist="Mara")
    server = await serve_music({"handed": Handed})
    export = Export(
        origin="Old",
        tracks={"a": track("Toy", "/kids/Tides"), "b": track("Ebb", "/grown/Tides")},
        folders={"1": "/kids", "2": "/grown"},
        people=[Person(name="kid", folders=["1"])],
    )
    assert "the right of kid to see /kids" in str((await bring(server, export))["left"])
    assert await marks_of(server, "kid") == {}


async def test_a_listen_that_two_origins_tell_of_counts_once(start_server):
    server = await start_server({"handed": Handed})
    ebb = file("a.mp3", title="Ebb", artist="Mara", album="Tides", duration=200)
    await server.ctx.songs.change(lambda writer: writer.add([ebb]))

    async def counts(origin, album, *times):
        tracks = {name: Track(title=name, artist="Mara", album=album) for name in ("Ebb", "Gone")}
        person = Person(songs=dict.fromkeys(tracks, Marks(history=tuple(T + at for at in times))))
        await bring(server, Export(origin=origin, tracks=tracks, people=[person]))
        [gone] = (await server.call("GET /wanted"))["wanted"]
        return (await marks_of(server, "admin"))["Ebb"][2], gone["play_count"]

    assert await counts("Spotify", "", 240, 420) == (2, 2)  # to the minute
    assert await counts("Spotify", "Tides", 259, 459, 659) == (3, 3)
    assert await counts("Spotify", "Tides", 859) == (4, 4)  # on repeat, in the next file
    assert await counts("Scrobbles", "", 59, 259, 459, 659, 9000) == (5, 5)  # when they began


async def test_a_source_that_has_the_recording_brings_a_wanted_song_alive(world):
    server = world.server
    await server.call("PUT /plugins/imports/settings", {"search_pause": 0.001})
    rows = f"Title,Artist,Duration\n{SONG['title']},{SONG['artist']},0:40\nGone,Zed,3:20\n"
    for each in (server, await server.as_user("ann")):  # who may not add songs from sources
        await hand_in(each, rows.encode(), "Road.csv")
        assert (await finish(each))["report"]["wanted"] == 2
    world.offer("home", b"", title="Paper Lanterns (Live)")
    world.offer("home", b"", "/longer", title="Gone", artist="Zed", duration=208)
    audio = world.offer("mirror", song_bytes())
    for _ in range(2):
        await server.plugin("imports").search.round()
    assert len(world.home.queries) == 2
    assert await contents(server) == {"Road": ["Paper Lanterns"]}
    [song] = (await server.call("GET /songs"))["songs"]
    assert await world.play(song["id"]) == audio
    await server.call("POST /imports/undo")
    assert (await server.call("GET /songs"))["total"] == 0


async def test_a_member_imports_only_their_own_and_matches_only_what_they_see(home, tmp_path):
    limits = {"folders": [str(tmp_path / "young")]}
    ann = await home.as_user("ann", limits=limits)
    (export := household()).people[1].songs["radio"] = Marks(starred=True)  # which is left out
    report = await bring(ann, export)
    assert (report["matched"], report["wanted"], report["moved"]) == (1, 4, {})
    assert [user.name for user in home.ctx.users.all()] == ["admin", "ann"]
    assert "links and radios, which your account may not add" in report["left"]
    assert {"dates added", "ids that apps hold", "app passwords"}.isdisjoint(report["added"])
    await home.scan()
    wanted = (await ann.call("GET /wanted"))["wanted"]
    assert [each["song"]["title"] for each in wanted] == ["Ebb", "Lost", "Flood", "Été"]
    hidden = (await home.call("GET /songs", keyword="Ebb"))["songs"][0]["id"]
    ebb = wanted[0]["song"]["id"]
    await ann.call(f"POST /wanted/{ebb}/confirm", {"song_id": hidden}, status=404)
    await home.call(f"DELETE /wanted/{ebb}", status=404)
    await home.call(f"GET /songs/{ebb}", status=404)
    await ann.call("POST /imports", {"user": "admin"}, status=403)
    await home.call("POST /imports/undo", status=404)
    assert "none is named bob" in await bring(await home.as_user("bob"), household())

    await home.call(f"DELETE /users/{(await home.ctx.users.named('ann')).id}")
    await home.plugin("imports").look_for_wanted()
    assert await home.ctx.songs.count(library.songs().with_missing()) == 4


@pytest.mark.parametrize("first_by", ["admin", "ann"])
async def test_importing_again_under_limits_adds_nothing_and_tells_of_no_song(
    home, tmp_path, first_by
):
    ann = await home.as_user("ann")
    await bring(home if first_by == "admin" else ann, household())
    limits = {"folders": [str(tmp_path / "young")]}
    await home.call(f"PUT /users/{(await home.ctx.users.named('ann')).id}", {"limits": limits})
    before = await everything(home)
    for dry_run in (True, False):
        report = await bring(ann, household(), dry_run=dry_run)
        # Three songs are hidden from her and one is not here, and they look alike.
        assert (report["added"], report["matched"], report["wanted"]) == ({}, 1, 4)
    assert await everything(home) == before


async def test_names_decide_where_paths_do_not(start_server):
    server = await start_server({"handed": Handed})
    said = {"artist": "Mara", "album": "Tides", "duration": 200}
    songs = [
        file("a/01.mp3", title="Ebb", **said),
        file("a/02.mp3", title="Flood (Live)", **said),
        file("a/03.mp3", title="Slack", **said),
        file("a/04.mp3", title="Neap", isrc="GBAAA0100001", **said),
        file("a/05.mp3", title="Spring", **said),
    ]
    ids = await server.ctx.songs.change(lambda writer: writer.add(songs))
    tracks = [
        Track(title="Ebb - 2011 Remaster", **said),
        Track(title="Flood", **said),
        Track(title="Slack", **said | {"duration": 208}),
        Track(title="Nippflut", isrc="GB-AAA-01-00001", **said),
        Track(title="Spring", **said | {"duration": 208}),
        Track(title="Other", artist="Zed", duration=90, path="/music/a/01.mp3"),
    ]
    keyed = {str(key): each for key, each in enumerate(tracks)}
    mix = Person(playlists=[TrackList(name="Mix", tracks=list(keyed))])
    export = Export(origin="Stream", tracks=keyed, people=[mix])
    report = await bring(server, export)
    assert (report["matched"], report["unsure"], report["wanted"]) == (2, 2, 2), report
    assert await contents(server) == {"Mix": ["Ebb", "Neap"]}

    other = await start_server()
    await upload(other, "/playlists/import", await backup_of(server))
    assert (await other.call("GET /wanted"))["total"] == 4
    assert (await other.call("GET /songs"))["total"] == 0

    slack, spring = (await server.call("GET /wanted", unsure="true"))["wanted"]
    await server.call(f"POST /wanted/{slack['song']['id']}/confirm", {"song_id": ids[2]})
    await server.call(f"POST /wanted/{spring['song']['id']}/reject")
    flood = (await server.call("GET /wanted"))["wanted"][0]
    await server.call(f"DELETE /wanted/{flood['song']['id']}")
    await server.plugin("imports").look_for_wanted()
    assert (await bring(server, export))["added"] == {}
    assert await contents(server) == {"Mix": ["Ebb", "Slack", "Neap"]}
    assert [each["candidate"] for each in (await server.call("GET /wanted"))["wanted"]] == [
        None
    ] * 2


async def backup_of(server, query=""):
    async with server.client.get(f"/api/v1/playlists/export{query}") as response:
        return await response.read()


async def test_a_folder_that_was_split_is_said_to_be_where_most_of_it_is(start_server):
    server, now = await start_server({"handed": Handed}), {"Ebb": "A", "Flood": "A", "Toy": "B"}
    songs = [file(f"{top}/{title}.mp3", title=title, artist="Mara") for title, top in now.items()]
    await server.ctx.songs.change(lambda writer: writer.add(songs))
    export = Export(origin="Old", tracks={title: track(title, "/Old") for title in now})
    report = await bring(server, export)
    assert (report["matched"], report["moved"]) == (3, {"/Old": "/music/A"})


async def test_a_doubled_library_needs_a_map(start_server):
    server = await start_server({"handed": Handed})
    songs = [file(f"{top}/Tides/Ebb.mp3", title="Ebb", artist="Mara") for top in ("One", "Two")]
    ids = await server.ctx.songs.change(lambda writer: writer.add(songs))
    fan = Person(songs={"ebb": Marks(rating=2)})
    export = Export(origin="Old", tracks={"ebb": track("Ebb", r"D:\Old\Tides")}, people=[fan])
    assert r"--map 'D:\Old=/music/Two'" in await bring(server, export)
    report = await bring(server, export, map={"d:/OLD/": "/music/one"})
    assert report["moved"] == {r"D:\Old": "/music/One"}
    assert [song.rating for song in await server.ctx.songs.many(ids)] == [2, 0]

    for content, cause in {
        b"": "is empty",
        b"words": "of no kind",
        files.SQLITE + b"x" * 200: "damaged or cut short",
    }.items():
        await hand_in(server, content)
        assert cause in (await finish(server))["error"]
    await server.call("DELETE /imports")
    assert list((server.data_dir / "imports/uploads").iterdir()) == []
    await server.call("POST /imports", {}, status=404)
    with pytest.raises(aiohttp.ClientResponseError, match="409"):
        await server.client.post("/api/v1/imports/file?name=a&wal=true", raise_for_status=True)


def test_a_database_in_use_is_read_whole_and_left_alone(tmp_path):
    (theirs := tmp_path / "theirs").mkdir()
    with closing(sqlite3.connect(theirs / "old.db")) as running:
        running.executescript("PRAGMA journal_mode=wal; CREATE TABLE t (n); INSERT INTO t SELECT 7")
        before = {path: path.read_bytes() for path in theirs.iterdir()}
        files.copy(theirs / "old.db", tmp_path)
        with closing(sqlite3.connect(files.opened(tmp_path, "old.db", "").path)) as copy:
            assert copy.execute("SELECT n FROM t").fetchall() == [(7,)]
        assert {path: path.read_bytes() for path in theirs.iterdir()} == before
