"""A CD image goes with its own album, wherever some of its tracks have gone."""

import pytest

from plugins.cue.support import ids, rip
from plugins.organiser.support import by_pattern, tree
from soundpost.testing import make_audio

PATTERN = "{album}/{artist} - {title}"


def image_in(folder):
    return {f"{folder}/image.cue", f"{folder}/image.flac"}


@pytest.fixture
async def hit(serve_music, music):
    """Track 1 is merged into a compilation, which the library had first."""
    tags = {"artist": "Ann", "album": "Hits", "albumartist": "Various Artists"}
    make_audio(music / "in/7.mp3", title="Hit", **tags)
    server = await serve_music()
    rip(music / "rip")
    await server.scan()
    found = await ids(server)
    await server.call("POST /songs/merge", {"keep": found["Hit"], "ids": [found["Ebb"]]})
    return server, found["Hit"]


async def test_a_merged_track_does_not_take_the_image_along(hit, music):
    server, _ = hit
    preview, done = (
        await by_pattern(server, PATTERN, dry_run=True),
        await by_pattern(server, PATTERN),
    )
    assert (done["results"], done["counts"]) == (preview["results"], {"ok": 2})
    assert set(tree(music)) == {"Hits/Ann - Hit.mp3", *image_in("Tides")}
    await server.scan()
    assert (await by_pattern(server, PATTERN))["counts"] == {"skip": 2}


async def test_nor_does_it_when_it_is_moved_alone(hit, music):
    server, id = hit
    await by_pattern(server, PATTERN, ids=[id])
    assert set(tree(music)) == {"Hits/Ann - Hit.mp3", *image_in("rip")}
    await server.call("POST /songs/organize", [{"id": id, "target_path": "new/x.mp3"}])
    assert set(tree(music)) == {"new/x.mp3", *image_in("rip")}


async def test_nor_does_a_track_that_was_edited_onto_another_album(serve_music, music):
    make_audio(music / "rip/7.mp3", title="Hit", artist="The Harbour", album="Hits")
    server = await serve_music()
    rip(music / "rip")
    await server.scan()
    await server.ctx.songs.edit((await ids(server))["Ebb"], {"album": "Hits"})
    assert (await by_pattern(server, PATTERN))["counts"] == {"ok": 2}
    assert set(tree(music)) == {"Hits/The Harbour - Hit.mp3", *image_in("Tides")}


async def test_an_image_whose_tracks_are_all_duplicates_joins_their_album(serve_music, music):
    rip(music / "rip", {"Ebb": "0:00:00", "Flow": "0:05:00"})
    for title in "ab":
        make_audio(music / f"in/{title}.mp3", title=title, artist="Ann", album="Tides")
    server = await serve_music()
    found = await ids(server)
    for keep, track in (("a", "Ebb"), ("b", "Flow")):
        await server.call("POST /songs/merge", {"keep": found[keep], "ids": [found[track]]})
    await by_pattern(server, PATTERN)
    assert set(tree(music)) == {"Tides/Ann - a.mp3", "Tides/Ann - b.mp3", *image_in("Tides")}
