"""Merging songs, and splitting off and removing their copies."""

import asyncio
import os
from functools import partial

import pytest
from mutagen.id3 import ID3, USLT

from plugins.scanner.support import age, column, merge, write
from soundpost.testing import make_audio, until
from support.belongings import CHERISHED, UNTOUCHED, belongings, cherish, copy_names, cut_flac
from support.melodies import melody_bytes
from support.playlists import create, radio, remote, titles


@pytest.fixture
async def pair(serve_music, music):
    """A server, and the ids of a FLAC and of an MP3 that has all that a listener can give."""
    make_audio(music / "Album/tide.flac", title="Tide", album="Tides")
    make_audio(music / "Old/tide.mp3", seed=1, title="tide (128k)")
    server = await serve_music()
    ids = await column(server, "id")
    await cherish(server, ids["tide.mp3"])
    return server, ids["tide.flac"], ids["tide.mp3"]


def merging(server, keep, *ids, status=200, **options):
    return server.call("POST /songs/merge", {"keep": keep, "ids": ids, **options}, status=status)


async def played(server, id):
    async with server.client.get(f"/api/v1/songs/{id}/play") as response:
        assert response.status == 200
        return await response.read()


async def test_a_merge_moves_everything_and_outlives_a_rescan(pair, music):
    server, flac, mp3 = pair
    await server.call(f"POST /songs/{flac}/played", status=204)
    await server.call("PUT /queue", {"song_ids": [mp3]}, status=204)
    mix = await create(server, "Mix", [mp3, *await remote(server, "Between"), flac])
    assert (await merging(server, flac, mp3))["id"] == flac
    await server.scan(reimport=True)

    found = await belongings(server, flac)
    assert sorted(found.pop("playlists")) == ["Mix", "Road"]
    assert found == {"starred": True, "rating": 4, "plays": 8, "position": 12.5}
    assert await titles(server, mix) == ["Tide", "Between", "Tide"]
    assert [play["song"]["id"] for play in (await server.call("GET /plays"))["plays"]] == [flac] * 8
    assert (await server.call("GET /queue"))["song_ids"] == [flac]
    assert await server.call("GET /songs/count", type="local") == {"count": 1}
    assert await server.call(f"GET /songs/{mp3}") == await server.call(f"GET /songs/{flac}")
    assert await played(server, mp3) == (music / "Album/tide.flac").read_bytes()
    copies = (await server.call(f"GET /songs/{mp3}/copies"))["copies"]
    assert [(c["format"], c["title"], c["in_use"]) for c in copies] == [
        ("flac", "Tide", True),
        ("mp3", "tide (128k)", False),
    ]


async def test_the_kept_song_keeps_its_names_and_plays_from_the_best_copy_there(pair, music):
    server, flac, mp3 = pair
    song = await merging(server, mp3, flac)
    assert (song["title"], song["format"]) == ("tide (128k)", "flac")
    (music / "Album/tide.flac").unlink()
    await server.scan()
    assert await copy_names(server, mp3) == ["tide.mp3", "tide.flac"]
    assert await played(server, flac) == (music / "Old/tide.mp3").read_bytes()


async def test_a_repeated_merge_changes_nothing_and_a_chain_of_ids_answers(pair):
    server, flac, mp3 = pair
    [far] = await remote(server, "Far")
    assert await merging(server, flac, mp3, mp3, flac) == await merging(server, flac, mp3)
    assert (await merging(server, far, mp3))["type"] == "local"
    assert {(await server.call(f"GET /songs/{id}"))["id"] for id in (flac, mp3)} == {far}
    assert await belongings(server, far) == CHERISHED


async def test_a_copy_that_is_split_off_has_its_id_and_names_back(pair):
    server, flac, mp3 = pair
    await merging(server, flac, mp3)
    song = await server.call(f"POST /songs/{flac}/copies/{mp3}/split", status=201)
    assert (song["id"], song["title"]) == (mp3, "tide (128k)")
    await server.scan(reimport=True)
    assert await column(server, "id") == {"tide.flac": flac, "tide.mp3": mp3}
    assert (await belongings(server, flac), await belongings(server, mp3)) == (CHERISHED, UNTOUCHED)


@pytest.mark.parametrize("delete_files", [False, True])
async def test_a_removed_copy_takes_nothing_along(pair, delete_files):
    server, flac, mp3 = pair
    await merging(server, mp3, flac)
    await server.call(f"DELETE /songs/{mp3}/copies/{mp3}", delete_files=str(delete_files).lower())
    await server.scan()
    assert await copy_names(server, mp3) == ["tide.flac"]
    assert await belongings(server, mp3) == CHERISHED
    assert ("tide.mp3" in await column(server, "id")) is not delete_files


async def test_two_merges_that_each_delete_the_other_file_leave_one(pair, music):
    server, flac, mp3 = pair
    await asyncio.gather(
        merging(server, flac, mp3, delete_files=True), merging(server, mp3, flac, delete_files=True)
    )
    [file] = music.glob("*/tide.*")
    assert await played(server, mp3) == file.read_bytes()
    assert await belongings(server, flac) == CHERISHED


async def test_a_merged_id_deletes_nothing(pair):
    server, flac, mp3 = pair
    await merging(server, flac, mp3)
    await server.call(f"DELETE /songs/{mp3}", delete_files="true", status=404)
    assert await copy_names(server, flac) == ["tide.flac", "tide.mp3"]


@pytest.mark.parametrize("content", [None, b"no longer audio", cut_flac], ids=range(3))
async def test_the_last_sound_file_is_not_deleted_for_a_bad_one(pair, music, content):
    server, flac, mp3 = pair
    (file := music / "Album/tide.flac").unlink()
    if content:
        write(file, content() if callable(content) else content)
    refusal = await merging(server, flac, mp3, delete_files=True, status=409)
    assert ("is damaged" if callable(content) else "missing or cannot be read") in refusal["error"]
    assert await belongings(server, flac) == UNTOUCHED
    await merging(server, flac, mp3)
    await server.call(f"DELETE /songs/{flac}/copies/{mp3}", delete_files="true", status=409)
    assert (music / "Old/tide.mp3").exists()


async def test_a_cut_file_is_marked_by_a_merge_and_does_not_play(serve_music, music):
    write(music / "cut.flac", cut_flac())
    whole = write(music / "whole.mp3", melody_bytes(1, "mp3"))
    id = (await merge(server := await serve_music(), "cut.flac", "whole.mp3"))["cut.flac"]
    copies = (await server.call(f"GET /songs/{id}/copies"))["copies"]
    assert [copy.get("damage") for copy in copies] == [None, "It holds only 24 s of its 40 s."]
    assert await played(server, id) == whole.read_bytes()


async def test_a_scan_sees_a_copy_break_and_mend(serve_music, music):
    flac = write(music / "a.flac", melody_bytes(1, "flac"))
    write(music / "b.mp3", melody_bytes(1, "mp3"))
    id = (await merge(server := await serve_music(), "a.flac", "b.mp3"))["a.flac"]

    async def plays_from(name):
        return (await copy_names(server, id))[0] == name

    for content, best in [(cut_flac(), "b.mp3"), (melody_bytes(1, "flac"), "a.flac")]:
        write(flac, content)
        await server.scan()
        await until(partial(plays_from, best), timeout=60)


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
async def test_one_file_is_not_merged_with_itself(serve_music, music, link):
    getattr(music / "link.flac", link)(make_audio(music / "real.flac"))
    ids = await column(server := await serve_music(), "id")
    refusal = await merging(server, ids["real.flac"], ids["link.flac"], status=409)
    assert "one file, not two copies" in refusal["error"]


async def test_no_route_deletes_a_file_that_another_song_links_to(serve_music, music):
    real = make_audio(music / "Album/real.flac")
    make_audio(music / "other.flac", seed=1)
    (music / "step").symlink_to("Album/real.flac")
    (music / "link.flac").symlink_to("step")
    ids = await column(server := await serve_music(), "id")
    id, other, link = ids["real.flac"], ids["other.flac"], ids["link.flac"]
    batch = {"ids": [other, id], "delete_files": True}
    refusals = [
        await server.call(f"DELETE /songs/{id}", delete_files="true", status=409),
        await server.call("POST /songs/batch-delete", batch, status=409),
        await merging(server, link, id, delete_files=True, status=409),
        await merging(server, other, id, delete_files=True, status=409),
    ]
    await merging(server, other, id)
    path = f"/songs/{other}/copies/{id}"
    refusals.append(await server.call(f"DELETE {path}", delete_files="true", status=409))
    assert all("link.flac" in refusal["error"] for refusal in refusals)
    assert await copy_names(server, other) and real.exists() and (music / "other.flac").exists()

    await server.call(f"DELETE /songs/{link}", delete_files="true")
    assert real.exists()
    await server.call(f"DELETE {path}", delete_files="true")
    assert not real.exists()


async def test_wrong_requests_name_their_fault_and_change_nothing(pair):
    server, flac, mp3 = pair
    for body, status, words in [
        ({"ids": [mp3]}, 400, "keep"),
        ({"keep": flac}, 400, "ids"),
        ({"keep": str(flac), "ids": [mp3]}, 400, "keep"),
        ({"keep": flac, "ids": []}, 400, "between 1 and 100"),
        ({"keep": flac, "ids": [mp3] * 101}, 400, "between 1 and 100"),
        ({"keep": flac, "ids": [2**70]}, 400, "ids"),
        ({"keep": flac, "ids": [flac]}, 400, "another song"),
        ({"keep": flac, "ids": [mp3, 999], "delete_files": True}, 404, "no song 999"),
        ({"keep": 999, "ids": [mp3], "delete_files": True}, 404, "no song 999"),
        ({"keep": await radio(server, "FM"), "ids": [mp3], "delete_files": True}, 400, "radio"),
    ]:
        assert words in (await server.call("POST /songs/merge", body, status=status))["error"]
    for request, status, words in [
        ("GET /songs/999/copies", 404, "no song 999"),
        (f"POST /songs/{flac}/copies/{flac}/split", 400, "only one"),
        (f"POST /songs/{flac}/copies/{mp3}/split", 404, "has no copy"),
        (f"DELETE /songs/{flac}/copies/{flac}", 400, "delete the song instead"),
        (f"DELETE /songs/{flac}/copies/{mp3}", 404, "has no copy"),
    ]:
        assert words in (await server.call(request, status=status))["error"]
    await server.scan()
    assert await column(server, "id") == {"tide.flac": flac, "tide.mp3": mp3, "": mp3 + 1}
    assert await belongings(server, mp3) == CHERISHED


@pytest.mark.parametrize("place", ["beside it", "in it"])
async def test_the_only_lyrics_outlast_their_copy(pair, music, place):
    server, flac, mp3 = pair
    if place == "in it":
        tags = ID3(music / "Old/tide.mp3")
        tags.add(USLT(text="The tide"))
        tags.save()
        os.utime(music / "Old/tide.mp3", (1e9, 1e9))
    else:
        write(music / "Old/tide.lrc", b"The tide")
    await server.scan()
    await merging(server, flac, mp3, delete_files=True)
    await server.scan()
    assert (await server.call(f"GET /songs/{flac}/lyric"))["lyric"] == "The tide"


@pytest.mark.parametrize("changed", ["Old/tide.mp3", "Album/tide.flac"])
async def test_no_route_deletes_while_a_file_may_be_another_songs(pair, music, changed):
    server, flac, mp3 = pair
    age(make_audio(music / changed, seed=5, title="Another"))
    refusals = [await merging(server, flac, mp3, delete_files=True, status=409)]
    id = mp3 if changed.endswith("mp3") else flac
    refusals.append(await server.call(f"DELETE /songs/{id}", delete_files="true", status=409))
    await merging(server, flac, mp3)
    path = f"/songs/{flac}/copies/{mp3}"
    refusals.append(await server.call(f"DELETE {path}", delete_files="true", status=409))
    assert all(f"{changed} has changed" in each["error"] for each in refusals)
    assert (music / "Old/tide.mp3").exists() and (music / "Album/tide.flac").exists()


async def test_a_file_that_scans_leave_out_does_not_count_as_kept(pair, music):
    server, flac, mp3 = pair
    await merging(server, flac, mp3)
    await server.configure({"scanner.exclude_dirs": ["Album"]})
    await server.scan()
    await server.call(f"DELETE /songs/{flac}/copies/{mp3}", delete_files="true", status=409)
    assert (music / "Old/tide.mp3").exists()


async def test_a_file_that_has_become_unreadable_can_be_deleted(pair, music):
    server, _, mp3 = pair
    path = write(music / "Old/tide.mp3", b"no longer audio")
    await server.call(f"DELETE /songs/{mp3}", delete_files="true")
    assert not path.exists()
