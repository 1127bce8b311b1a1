import json
import shutil
from pathlib import Path

import pytest

from plugins.scanner.support import write
from soundpost import BackupPart, Invalid, hookimpl, library
from soundpost.testing import make_audio
from soundpost_plugins.playlists.api import PLAYLISTS
from support.playlists import (
    add_files,
    contents,
    create,
    playlists,
    radio,
    remote,
    song_ids,
    titles,
    upload,
)

SONGLOFT_FIELDS = {
    **dict.fromkeys("type title artist album file_path url cover_url format".split(), ""),
    **dict.fromkeys("plugin_entry_path source_data dedup_key".split(), ""),
    "duration": 0.0,
    "file_size": 0,
    "bit_rate": 0,
    "sample_rate": 0,
    "is_live": False,
}


def entry(type, title, **fields):
    return SONGLOFT_FIELDS | {"type": type, "title": title, **fields}


def link(title):
    return entry("remote", title, url=f"https://music.example/{title}.mp3")


def backup(*playlists, **parts):
    return {"version": 1, "exported_at": "2025-01-01T00:00:00Z", "playlists": playlists, **parts}


async def restore(server, document, status=200):
    content = document if isinstance(document, bytes) else json.dumps(document).encode()
    return await upload(server, "/playlists/import", content, status)


async def everything(server):
    songs = await server.ctx.store.read(lambda: (library.songs().all(), library.copies().all()))
    saved = (await server.call("GET /playlists/export", with_secrets=True))["playlists"]
    return songs, saved, await playlists(server)


async def test_a_library_that_moved_gets_the_same_playlists_in_order(
    serve_music, start_server, music, tmp_path
):
    add_files(music, "A/One/01.mp3", "A/Two/01.mp3", "A/Two/b.mp3", "c.mp3", "B/unlisted.mp3")
    (music / "Mix.m3u").write_text("c.mp3\nA/Two/b.mp3\nA/One/01.mp3\n")
    old = await serve_music()
    local = (await old.call("GET /songs/ids", sort="title"))["ids"]
    b, c, unlisted = await song_ids(old, "b", "c", "unlisted")
    mix = (await playlists(old))["Mix"]["id"]
    await old.ctx.services.get(PLAYLISTS).replace(library.OWNER, mix, [b, c])
    await old.call(f"PUT /playlists/{mix}", {"name": "Renamed"})
    own = await create(old, "Mix", [*await remote(old, "far"), *local[1:]], description="Mine")
    secret = await create(old, "Secret", [c], labels=["hidden"])
    await old.call("POST /playlists/1/songs", {"song_ids": [b]})
    await old.call("POST /playlists/2/songs", {"song_ids": [await radio(old, "fm")]})
    await old.call("PUT /playlists/reorder", {"playlist_ids": [own, 1, mix]})
    await old.call(f"PUT /playlists/{secret}/pin", {"pinned": True})
    await remote(old, "loose")
    await old.call(f"POST /songs/{unlisted}/played", status=204)
    saved = await old.call("GET /playlists/export")
    assert SONGLOFT_FIELDS.keys() <= saved["playlists"][0]["songs"][0].keys()

    shutil.copytree(music, moved := tmp_path / "elsewhere/tunes")
    new = await start_server(settings={"scanner.folders": [str(moved)]})
    await new.scan_ended()
    report = await restore(new, saved)
    assert (report["unmatched"], report["songs_created"]) == ([], 3)
    await new.scan(reimport=True)

    async def state(server):
        found = []
        for p in (await playlists(server)).values():
            songs = (await server.call(f"GET /playlists/{p['id']}/songs"))["songs"]
            names = [(song["title"], song["album"]) for song in songs]
            found.append((p["name"], p["description"], p["labels"], names))
        songs = (await server.call("GET /songs"))["songs"]
        return found, sorted((song["title"], song.get("play_count", 0)) for song in songs)

    assert await state(new) == await state(old)
    once = await everything(new)
    again = await restore(new, saved)
    assert (again["songs_created"], again["playlists_created"]) == (0, 0)
    assert await everything(new) == once


async def test_a_songloft_file_merges_and_lists_what_it_cannot_find(serve_music, music):
    add_files(music, "Band/Album/a.mp3")
    make_audio(music / "Band/Album/01.mp3", title="Ours", artist="Band")
    server = await serve_music()
    mix = await create(server, "Mix", await remote(server, "x"))
    a = entry("local", "a", file_path="music\\Band\\Album\\a.mp3")
    other = entry("local", "Theirs", artist="Others", file_path="music/Others/Hits/01.mp3")
    hosted = entry("remote", "h", plugin_entry_path="attic", source_data="{}", dedup_key="1")
    stations = [entry("radio", name, url=f"{name}://radio.example/") for name in ("http", "rtsp")]
    report = await restore(
        server,
        backup(
            {"name": "收藏", "type": "normal", "labels": ["built_in"], "songs": [a, hosted]},
            {
                "name": "Mix",
                "type": "normal",
                "labels": None,
                "songs": [other, a, link("x"), hosted],
            },
            {"name": "Mix", "type": "radio", "songs": stations},
            {"name": "Empty", "type": "normal", "songs": None},
        ),
    )
    assert await contents(server) == {"Mix": ["x", "a", "h"], "Mix (radio)": ["http"], "Empty": []}
    assert (await titles(server, 1), (await playlists(server))["Mix"]["id"]) == (["a", "h"], mix)
    assert [report[f"playlists_{what}"] for what in ("created", "merged")] == [2, 2]
    assert [report[f"songs_{what}"] for what in ("created", "matched", "skipped")] == [2, 4, 1]
    assert report["unmatched"][0] == other["file_path"]
    assert report["unmatched"][1].startswith("rtsp: url must be an http")


GOOD = {"name": "Good", "songs": [link("a")]}


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        (json.dumps(backup(GOOD)).encode()[:-9], "cut short"),
        (b"\x1f\x8b\x08\xff", "not UTF-8"),
        (b"[" * 100_000, "not valid JSON"),
        ([], "not a backup"),
        (backup(GOOD) | {"version": 2}, "version 2"),
        (backup(GOOD, {"name": " "}), "playlists[1].name must not be blank"),
        (backup(GOOD, {"name": "x", "songs": [{"type": "tape"}]}), "playlists[1].songs[0].type"),
        (backup(GOOD, songs={"a": 1}), "songs must be a list"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_bad_file_changes_nothing_and_says_why(server, document, reason):
    before = await everything(server)
    assert reason in (await restore(server, document, status=400))["error"]
    assert await everything(server) == before


async def test_secrets_stay_out_unless_asked_for(server, start_server):
    url = "https://me:hunter2@music.example/1.mp3?id=7&access_token=hunter2"
    data = json.dumps({"url": url})
    songs = [
        await server.add({"title": "link", "url": url, "cover_url": url, "lyric_remote_url": url}),
        await server.add({"title": "hosted", "plugin_entry_path": "attic", "source_data": data}),
    ]
    await create(server, "Mix", [song["id"] for song in songs], cover_url=url)
    masked, before = await server.call("GET /playlists/export"), await everything(server)
    assert "hunter2" not in json.dumps(masked)
    await restore(server, masked)
    assert await everything(server) == before

    other = await start_server()
    assert (await restore(other, masked))["songs_without_password"] == 2
    assert (await restore(other, masked))["songs_created"] == 0
    whole = await start_server()
    await restore(whole, await server.call("GET /playlists/export", with_secrets=True))
    assert (await whole.ctx.songs.get((await song_ids(whole, "link"))[0])).url == url


async def test_a_healed_song_is_exported_as_its_origin(server):
    origin = {"plugin_entry_path": "attic", "source_data": "1", "dedup_key": "one"}
    song = await server.add({"title": "a", **origin})
    substitute = {"status": "confirmed", "plugin": "loft", "dedup_key": "two", "source_data": "2"}
    await server.ctx.songs.change(lambda writer: writer.add_copy(song["id"], substitute))
    assert (await server.call(f"GET /songs/{song['id']}"))["plugin_entry_path"] == "loft"
    [saved] = (await server.call("GET /playlists/export"))["songs"]
    assert origin.items() <= saved.items() and "copies" not in saved


async def test_a_missing_song_is_exported_in_its_place(serve_music, music):
    add_files(music, "a.mp3", "b.mp3")
    server = await serve_music()
    await create(server, "Mix", await song_ids(server, "b", "a"))
    (music / "b.mp3").unlink()
    await server.scan()
    saved = (await server.call("GET /playlists/export"))["playlists"][-1]
    assert [song["title"] for song in saved["songs"]] == ["b", "a"]


class Keys:
    api_version = 1

    @hookimpl
    async def backup_part(self):
        def restore(value, songs):
            if value == "bad":
                raise Invalid("keys is bad")
            return {"keys_restored": 1}

        return BackupPart(key="keys", export=lambda songs, secrets: secrets, restore=restore)


async def test_other_plugins_add_parts_and_unclaimed_parts_are_reported(start_server):
    server = await start_server({"zkeys": Keys})
    assert (await server.call("GET /playlists/export"))["keys"] is False
    assert (await server.call("GET /playlists/export", with_secrets=True))["keys"] is True
    await restore(server, backup(GOOD, keys="bad"), status=400)
    assert await contents(server) == {}
    report = await restore(server, backup(GOOD, keys="good", stars=[]))
    assert (report["keys_restored"], report["ignored"]) == (1, ["stars"])


async def test_there_is_no_export_while_playlists_is_off(server):
    await server.ctx.plugins.disable("playlists")
    refusal = await server.call("GET /playlists/export", status=503)
    assert "plugins enable playlists" in refusal["error"]
    assert (await restore(server, backup(GOOD)))["ignored"] == ["playlists"]


async def test_a_playlist_imported_before_the_scan_is_not_made_twice(serve_music, music):
    server = await serve_music()
    await restore(server, backup({"name": "Mix", "labels": ["auto_created"]}))
    add_files(music, "a.mp3")
    (music / "Mix.m3u").write_text("a.mp3")
    await server.scan()
    assert await contents(server) == {"Mix": ["a"]}


async def test_playlists_of_files_are_known_by_their_paths_and_take_no_private_one(
    serve_music, music
):
    add_files(music, "a.mp3", "b.mp3", "c.mp3", "d.mp3")
    old = await serve_music()
    await create(old, "Party", await song_ids(old, "a"))
    for folder, song in [("y", "b"), ("x", "c")]:  # which a new server scans in the other order
        write(music / folder / "Party.m3u", f"../{song}.mp3".encode())
        await old.scan()
    await create(old, "Later", await song_ids(old, "a"))
    saved, before = await old.call("GET /playlists/export"), await contents(old)
    write(music / "Later.m3u", b"d.mp3")

    new = await serve_music()
    for _ in range(2):
        await restore(new, saved)
        await new.scan()
        assert await contents(new) == before | {"Later": ["d"], "Later (songs)": ["a"]}
    public = {name for name, each in (await playlists(new)).items() if each["public"]}
    assert public == {"Later", "Party (x)", "Party (y)"}


async def test_a_file_that_has_gone_does_not_take_the_playlist_of_its_namesake(serve_music, music):
    add_files(music, "a.mp3", "b.mp3")
    for folder, song in [("x", "a"), ("y", "b")]:
        write(music / folder / "Party.m3u", f"../{song}.mp3".encode())
    saved = await (await serve_music()).call("GET /playlists/export")
    (music / "x/Party.m3u").unlink()
    await restore(new := await serve_music(), saved)
    assert await contents(new) == {"Party": ["a"], "Party (y)": ["b"]}


async def test_an_older_backup_knows_a_playlist_by_its_files_name(serve_music, music):
    add_files(music, "a.mp3")
    write(music / "mix.m3u", b"#PLAYLIST:Fancy\na.mp3")
    server = await serve_music()
    saved = backup({"name": "mix", "made_as": "mix", "labels": ["auto_created"]})
    assert (await restore(server, saved))["playlists_created"] == 0
    assert list((await contents(server)).values()) == [["a"]]


async def test_a_backup_without_the_listening_is_refused(server):
    await server.call("POST /plugins/listening/disable")
    assert "listening" in (await server.call("GET /playlists/export", status=503))["error"]


async def test_a_backup_from_before_organising_finds_the_renamed_files(serve_music, music):
    make_audio(music / "in/x.mp3", title="Tide", artist="Band", album="Sea")
    make_audio(music / "in/CD1/a.mp3", title="Intro", artist="Band", album="Sea", genre="Longer")
    make_audio(music / "in/CD2/a.mp3", title="Intro", artist="Band", album="Sea")
    make_audio(music / "in/lost.mp3", title="Ebb", artist="Band", album="Sea")
    make_audio(music / "in/other.mp3", title="Ebb", artist="Band", album="Sky")
    server = await serve_music()
    songs = (await server.call("GET /songs"))["songs"]
    ids = {Path(song["file_path"]).relative_to(music).as_posix(): song["id"] for song in songs}
    kept = [ids["in/x.mp3"], ids["in/CD1/a.mp3"]]
    mix = await create(server, "Mix", [*kept, ids["in/lost.mp3"]])
    saved = await server.call("GET /playlists/export")
    await server.call(f"DELETE /playlists/{mix}")
    await server.call(f"DELETE /songs/{ids['in/lost.mp3']}", delete_files=True)
    await server.call(
        "POST /songs/organize", [{"id": id, "target_path": f"{id}.mp3"} for id in kept]
    )

    assert (await restore(server, saved))["unmatched"] == [str(music / "in/lost.mp3")]
    mix = (await playlists(server))["Mix"]["id"]
    assert (await server.call(f"GET /playlists/{mix}/song-ids"))["ids"] == kept


@pytest.mark.parametrize("row", [None, 7, "abc", {"a": 1}, [], ["a", "song"] * 4])
@pytest.mark.parametrize(("key", "size"), [("taken", 7), ("ids", 3)])
async def test_a_damaged_row_is_named_and_nothing_is_restored(server, key, size, row):
    imports = {"sources": [{"origin": "Old", "source": "old", key: [row]}]}
    saved = {"version": 1, "playlists": [{"name": "Mix"}], "imports": imports}
    refusal = await upload(server, "/playlists/import", json.dumps(saved).encode(), 400)
    assert refusal["error"] == f"imports.sources[0].{key}[0] must be a list of {size} values"
    assert await contents(server) == {}
