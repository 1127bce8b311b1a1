"""Deleting a duplicate loses nothing, and one file is never its own duplicate."""

import pytest

from plugins.scanner.support import column, write
from support.belongings import CHERISHED, belongings, cherish, copy_names, cut_flac
from support.melodies import melody_bytes
from support.playlists import contents

WAYS = {
    "merge": lambda server, flac, mp3: server.call(
        "POST /songs/merge", {"keep": flac, "ids": [mp3], "delete_files": True}
    ),
    "delete": lambda server, _, mp3: server.call(f"DELETE /songs/{mp3}", delete_files="true"),
    "batch": lambda server, _, mp3: server.call(
        "POST /songs/batch-delete", {"ids": [mp3], "delete_files": True}
    ),
}


@pytest.fixture
def duplicates(put, serve_music, compute):
    async def find(flac=None):
        put("best.flac", flac or melody_bytes(1, "flac"))
        put("loved.mp3", melody_bytes(1, "mp3"))
        await compute(server := await serve_music())
        ids = await column(server, "id")
        await cherish(server, ids["loved.mp3"])
        return server, ids["best.flac"], ids["loved.mp3"]

    return find


async def test_the_list_says_which_copy_has_what(duplicates):
    server, _, _ = await duplicates()
    [group] = (await server.call("GET /songs/duplicates"))["groups"]
    assert [
        ([p["name"] for p in s["playlists"]], bool(s["starred_at"]), s["rating"], s["play_count"])
        for s in group["songs"]
    ] == [([], False, 0, 0), (["Road"], True, 4, 7)]


@pytest.mark.parametrize("way", WAYS)
async def test_a_loved_mp3_is_deleted_for_a_flac_and_nothing_is_lost(duplicates, music, way):
    write(music / "Tape.m3u", b"loved.mp3\n")
    server, flac, mp3 = await duplicates()
    await WAYS[way](server, flac, mp3)
    await server.scan(reimport=True)
    assert not (music / "loved.mp3").exists()
    assert await belongings(server, flac) == CHERISHED
    assert await copy_names(server, mp3) == ["best.flac"]
    assert (await contents(server))["Tape"] == ["best"]


async def test_a_duplicate_whose_file_stays_also_hands_everything_on(duplicates, music):
    server, flac, mp3 = await duplicates()
    assert await server.call("POST /songs/batch-delete", {"ids": [mp3, mp3]}) == {"deleted": 1}
    await server.call(f"DELETE /songs/{mp3}", status=404)
    assert await belongings(server, flac) == CHERISHED
    assert await copy_names(server, flac) == ["best.flac"]
    assert (music / "loved.mp3").exists()


async def test_a_damaged_duplicate_inherits_but_no_whole_file_goes_for_it(duplicates, music):
    server, flac, mp3 = await duplicates(cut_flac())
    refusal = await server.call(f"DELETE /songs/{mp3}", delete_files="true", status=409)
    assert "is damaged" in refusal["error"] and (music / "loved.mp3").exists()
    await server.call(f"DELETE /songs/{mp3}")
    assert await belongings(server, flac) == CHERISHED


async def test_duplicates_that_are_deleted_together_both_go(duplicates):
    server, *ids = await duplicates()
    assert await server.call("POST /songs/batch-delete", {"ids": ids}) == {"deleted": 2}
    assert await server.call("GET /songs/count") == {"count": 0}


async def test_links_are_never_offered_as_duplicates(put, music, serve_music, compute):
    put("real.flac", melody_bytes(1, "flac"))
    (music / "a soft.flac").symlink_to("real.flac")
    (music / "z hard.flac").hardlink_to(music / "real.flac")
    await compute(server := await serve_music())
    assert (await server.call("GET /songs/duplicates"))["groups"] == []

    put("other.mp3", melody_bytes(1, "mp3"))
    await server.scan()
    await compute(server)
    [group] = (await server.call("GET /songs/duplicates"))["groups"]
    flac, mp3 = (song["file_path"].rpartition("/")[2] for song in group["songs"])
    assert flac in ("real.flac", "z hard.flac") and mp3 == "other.mp3"
