"""What the release 7da5020 stored opens whole."""

import re
import shutil
import signal
from pathlib import Path

import pytest

from soundpost.testing import make_audio
from support.sources import song_bytes

# The first scan reads every file again for its length, bit depth and channels.
RESTAMPED = ("updated_at", "serverVersion")


def lost(old, new, where=""):
    """What an old answer has that the new one lacks or gives otherwise. It may have gained."""
    if isinstance(old, dict) and isinstance(new, dict):
        kept = (key for key in old if key not in RESTAMPED)
        return [each for key in kept for each in lost(old[key], new.get(key), f"{where}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [each for n, item in enumerate(old) for each in lost(item, new[n], f"{where}[{n}]")]
    if where.endswith("coverArt") and old.startswith("artist-"):  # it promised what was not there
        return []
    if where.endswith("cover_url"):
        old, new = (re.sub(r"\?v=\d+$", "", each or "") for each in (old, new))
    if where.endswith("total_duration"):  # a sum of floats depends on its order
        old, new = round(old, 5), round(new, 5)
    return [] if old == new else [(where, old, new)]


async def test_a_data_folder_answers_as_it_did_and_goes_on_working(household):
    before, ids = await household.answers(), household.ids
    await household.stop()
    await household.start()
    assert "Updating the library: 13 of 13 songs" in household.server.err
    assert lost(before, await household.answers()) == []

    call = household.server.call
    # No scan writes remote songs again, so it is the migration that makes them searchable.
    assert [each["name"] for each in (await call("GET /albums", keyword="f.a.r"))["albums"]] == [
        "Far"
    ]
    assert (await call("GET /songs", keyword="pin-ned"))["songs"][0]["id"] == ids["Pinned"]
    assert (await call("GET /artists", keyword="z.e.d"))["total"] == 1
    household.origin.requests.clear()
    assert await call(f"GET /songs/{ids['Pinned']}/play") == song_bytes(1)
    assert not household.origin.requests  # so it was still in the cache
    assert "undone" in (await call(f"GET /songs/{ids['Undone']}/play", status=502))["error"]

    (household.music.parent / "away.mp3").rename(household.music / "Gone/1.mp3")
    await household.scan()
    assert ids["Lost"] == (await call("GET /playlists/1/song-ids"))["ids"][1]
    assert (await call(f"GET /songs/{ids['untagged']}"))["title"] == "Named by hand"

    await call(f"DELETE /songs/{ids['Healed']}")
    await call("POST /songs/merge", {"keep": ids["Ebb"], "ids": [ids["Tide"]]})
    assert await call("GET /notes") == [[ids["Ebb"], "about Tide"], [ids["Lost"], "about Lost"]]
    new = {"title": "New", "url": "https://songs.example/new"}
    [added] = (await call("POST /songs/remote", [new], status=201))["songs"]
    assert added["id"] > max(ids.values())


@pytest.mark.sqlite
async def test_a_snapshot_answers_as_its_server_did(household, cli, tmp_path):
    before = await household.answers()
    with household.on_last_release():
        await cli.run("backup", "snapshot", tmp_path / "snapshot")
    await household.stop()
    shutil.rmtree(cli.data_dir)
    shutil.copytree(tmp_path / "snapshot", cli.data_dir)
    await household.start()
    assert lost(before, await household.answers()) == []


async def test_a_backup_brings_its_work_to_a_new_server(household, cli, tmp_path):
    async def by_title():
        songs = {song["id"]: song for song in await household.songs()}
        found = {"plays": {song["title"]: song.get("play_count") for song in songs.values()}}
        for each in (await household.server.call("GET /playlists"))["playlists"]:
            listed = await household.server.call(f"GET /playlists/{each['id']}/song-ids")
            found[each["name"]] = [songs[id]["title"] for id in listed["ids"]]
        starred = (await household.app("getStarred"))["starred"]
        for kind in ("album", "artist"):
            found[kind] = sorted((each["name"], each["userRating"]) for each in starred[kind])
        rated = (await household.app("search3", query="ebb"))["searchResult3"]["song"]
        [bookmark] = (await household.app("getBookmarks"))["bookmarks"]["bookmark"]
        mark = bookmark["entry"]["title"], bookmark["position"], bookmark["comment"]
        return found | {"rating": rated[0]["userRating"], "bookmark": mark}

    before = await by_title()
    before["plays"]["untagged"] = before["plays"].pop("Named by hand")  # a backup has no edits
    with household.on_last_release():
        await cli.run("backup", "export", tmp_path / "backup.json")
    await household.stop()
    await household.start_afresh(tmp_path / "new")
    await cli.run("backup", "import", tmp_path / "backup.json")
    assert await by_title() == before


async def test_a_kill_at_any_point_of_the_migration_loses_nothing(household, cli):
    before = await household.answers()
    await household.stop()
    sabotage = Path(__file__).parents[1] / "faults/sabotage/fuse.py"
    (cli.folder / "sitecustomize.py").write_text(sabotage.read_text())
    cli.import_first(cli.folder)
    # Each start dies later in a migration than the one before, until one gets through them all.
    kills, cli.env["FUSE"] = [], 5
    while True:
        process = await cli.start("plugins", "list")
        if await process.wait() != -signal.SIGKILL:
            break
        kills.append(has_moved_on := "Killed after a migration" in process.err)
        cli.env["FUSE"] = 5 if has_moved_on else cli.env["FUSE"] + 13
    assert process.status == 0
    assert kills.count(False) > 5 and kills.count(True) > 1  # so the plugins' were hit too
    del cli.env["FUSE"]
    await household.start()
    assert lost(before, await household.answers()) == []


async def test_the_first_scan_gives_an_m3u_file_its_repeats(home, cli, music):
    for title in "ab":
        make_audio(music / f"{title}.mp3", title=title)
    (music / "Mix.m3u").write_text("a.mp3\nb.mp3\na.mp3\n")
    with home.on_last_release():
        await cli.run("scan", music)
    for expected in ("ab", "aba"):
        lines = (await cli.run("playlists", "export", "Mix")).out.splitlines()
        assert "".join(Path(line).stem for line in lines if line[0] != "#") == expected
        await cli.run("scan")
