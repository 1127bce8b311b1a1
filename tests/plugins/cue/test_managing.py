"""Editing, deleting, moving and exporting songs that share a file."""

import json

from plugins.cue.support import TRACKS, ids, resheet, rip, sheet, songs
from plugins.organiser.support import by_pattern, tree
from plugins.scanner.support import write
from soundpost.testing import make_audio
from support.playlists import upload


async def playlist_of(server, song_ids):
    id = (await server.call("POST /playlists", {"name": "Mix", "type": "normal"}, status=201))["id"]
    await server.call(f"POST /playlists/{id}/songs", {"song_ids": song_ids})
    return id


async def titles_in(server, name):
    listed = (await server.call("GET /playlists"))["playlists"]
    [id] = [each["id"] for each in listed if each["name"] == name]
    return [song["title"] for song in (await server.call(f"GET /playlists/{id}/songs"))["songs"]]


async def test_an_edit_stays_in_the_library(serve_music, music):
    rip(music)
    server, before = await serve_music(), tree(music)
    flow = (await ids(server))["Flow"]
    saved = await server.call(f"PUT /songs/{flow}/tags", {"title": "Flood", "lyrics": "In"})
    assert saved["file_write"] == "skipped" and "other tracks" in saved["file_write_reason"]
    await server.call(f"PUT /songs/{flow}/tags", {"rename_file": True}, status=400)
    await server.scan(reimport=True)
    assert list(await songs(server)) == ["Ebb", "Flood", "Slack"] and tree(music) == before
    assert (await server.call(f"GET /songs/{flow}/lyric"))["lyric"] == "In"
    assert (await server.call("GET /tag-writes"))["total"] == 0


async def test_a_file_is_deleted_only_with_all_of_its_tracks(serve_music, music):
    image = rip(music)
    server = await serve_music()

    async def delete(song_ids, status):
        body = {"ids": song_ids, "delete_files": True}
        await server.call("POST /songs/batch-delete", body, status=status)

    ebb, flow, slack = (await ids(server)).values()
    await delete([ebb], 409)
    await server.call(f"DELETE /songs/{flow}")
    await delete([ebb, slack], 409)
    assert image.exists()
    await server.scan()
    await delete(list((await ids(server)).values()), 200)
    assert list(tree(music)) == ["image.cue"]


async def test_an_image_moves_once_and_with_its_sheet(serve_music, music):
    rip(music / "in")
    resheet(music / "in", sheet(file="IMAGE.wav").replace('"Ebb"', '"Ebb"\nPERFORMER Mara'))
    inside = sheet({"Anode": "0:00:00", "Cathode": "0:05:00"}).replace("Tides", "Volts")
    make_audio(music / "in/CD2/inside.flac", 10, seed=1, cuesheet=inside)
    for seed, name in enumerate("ab", 2):
        make_audio(music / f"set/{name}.flac", 10, seed=seed)
    sides = (sheet({f"{n}1": "0:00:00", f"{n}2": "0:05:00"}, f"{n}.wav") for n in "ab")
    resheet(music / "set", "".join(side[side.index("FILE") :] for side in sides))
    server = await serve_music()
    before = await ids(server)
    await by_pattern(server, "{artist}/{album}/{track} {title}")
    await server.scan()
    assert sorted(tree(music)) == [
        "The Harbour/Tides/image.cue",
        "The Harbour/Tides/image.flac",
        "The Harbour/Volts/inside.flac",
        *(f"set/{name}" for name in ("a.flac", "b.flac", "image.cue")),
    ]
    assert await ids(server) == before
    assert (await songs(server))["Cathode"].disc == 2


async def test_an_exported_m3u_names_the_same_tracks(serve_music, music):
    rip(music / "a")
    server = await serve_music()
    found = await ids(server)
    id = await playlist_of(server, [found["Slack"], found["Flow"]])
    exported = (await server.call(f"GET /playlists/{id}/m3u")).replace(b":Mix", b":Again")
    assert b"#EXTVLCOPT:start-time=3.173\n#EXTVLCOPT:stop-time=7.947\n" in exported
    write(music / "Again.m3u", exported)
    write(music / "Whole.m3u", b"a/image.flac\n")
    write(music / "Timed.m3u", b"#EXTINF:3,Renamed\n#EXTVLCOPT:start-time=3.173\na/image.flac\n")
    await server.scan()
    assert await titles_in(server, "Timed") == ["Flow"]
    assert await titles_in(server, "Again") == ["Slack", "Flow"]
    assert await titles_in(server, "Whole") == list(TRACKS)
    write(
        music / "Again.m3u", exported + b"#EXTINF:3,The Harbour - Ebb\n" + exported.splitlines()[-1]
    )
    await server.scan()
    assert await titles_in(server, "Again") == ["Slack", "Flow", "Ebb"]


async def test_a_backup_tells_alike_tracks_apart(serve_music, music):
    rip(music / "a")
    tracks = {"A": "0:00:00", "B": "0:03:00", "C": "0:06:00"}
    resheet(music / "a", sheet(tracks).replace('"A"', '"B"'))
    first = await serve_music()
    _, second, third = sorted((await first.call("GET /songs/ids"))["ids"])
    await playlist_of(first, [third, second])
    backup = await first.call("GET /playlists/export")
    for folder in ("a", "moved"):
        (music / "a").rename(music / folder)
        other = await serve_music()
        await upload(other, "/playlists/import", json.dumps(backup).encode())
        [mix] = [p for p in (await other.call("GET /playlists"))["playlists"] if p["name"] == "Mix"]
        listed = (await other.call(f"GET /playlists/{mix['id']}/songs"))["songs"]
        assert [song["track"] for song in listed] == ["3/3", "2/3"]


async def test_a_whole_image_hands_its_places_and_star_to_its_tracks(serve_music, music):
    make_audio(music / "a/image.flac", 10)
    make_audio(music / "before.mp3")
    make_audio(music / "later.mp3", seed=1)
    server = await serve_music()
    old = await ids(server)
    await playlist_of(server, [old["before"], old["image"], old["later"]])
    await server.call(f"PUT /marks/song/{old['image']}", {"starred": True})
    await server.call(f"PUT /bookmarks/{old['image']}", {"position": 9}, status=204)
    await server.ctx.songs.edit(old["image"], {"title": "The whole album"})
    resheet(music / "a", sheet())
    await server.scan()
    found = await songs(server)
    assert found["Ebb"].id == old["image"]
    assert await titles_in(server, "Mix") == ["before", *TRACKS, "later"]
    assert [title for title, song in found.items() if song.starred_at] == list(TRACKS)
    assert [found[title].position_ms for title in TRACKS] == [None, None, 1053]
