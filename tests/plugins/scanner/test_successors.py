"""A song whose file goes after a scan has already found the file that was made from it."""

import shutil

import pytest

from plugins.cue import support as cue
from plugins.scanner.support import column, files_of
from soundpost.testing import make_audio
from support.belongings import CHERISHED, belongings, cherish

TITLES = ("Ebb", "Flow", "Slack", "Surge")


def album(folder, format="mp3", tracks=3, seed=0, **tags):
    for n in range(1, tracks + 1):
        said = {"title": TITLES[n - 1], "artist": "Band", "album": "Album", "tracknumber": str(n)}
        make_audio(folder / f"{n}.{format}", seed=seed + n, **said | tags)


async def paths(server):
    songs = (await server.call("GET /songs", limit=0))["songs"]
    return {song["id"]: song["file_path"] for song in songs}


async def test_music_that_is_copied_to_a_new_disk_before_the_old_goes(serve_music, music):
    album(music / "Album", tracks=2)
    make_audio(music / "loose.mp3", seed=7)
    server = await serve_music()
    ids, albums = await column(server, "id"), await column(server, "album_id")
    await cherish(server, ids["1.mp3"])
    new = shutil.copytree(music, music.with_name("new"))
    for folders in ([music, new], [new]):
        await server.configure({"scanner.folders": list(map(str, folders))})
        await server.scan()
    assert (await column(server, "id"), await column(server, "album_id")) == (ids, albums)
    assert all(path.startswith(f"{new}/") for path in (await paths(server)).values())
    assert await belongings(server, ids["1.mp3"]) == CHERISHED
    assert (await server.call("GET /albums"))["total"] == 2


async def test_an_unplugged_disks_songs_are_not_merged_with_their_twins(serve_music, music):
    album(music / "Album")
    other = shutil.copytree(music, music.with_name("other"))
    server = await serve_music(settings={"scanner.folders": [str(music), str(other)]})
    before, away = await paths(server), other.rename(music.with_name("away"))
    await server.scan()
    away.rename(other)
    await server.scan()
    assert await paths(server) == before


@pytest.mark.parametrize(
    ("tracks", "tags", "follows"),
    [(3, {}, True), (2, {}, True), (3, {"album": "Hits"}, False)],
    ids=["an album", "two songs", "another album"],
)
async def test_files_that_are_converted_before_the_old_go(
    serve_music, music, tracks, tags, follows
):
    album(music / "MP3", tracks=tracks)
    ids = set((await column(server := await serve_music(), "id")).values())
    album(music / "FLAC", "flac", tracks, **tags)
    await server.scan()
    shutil.rmtree(music / "MP3")
    await server.scan()
    now = set((await column(server, "id")).values())
    assert now == ids if follows else now.isdisjoint(ids)


@pytest.mark.parametrize(
    ("folder", "tags", "follows"),
    [
        ("Band/Album/converted", {}, True),
        ("Band/Album (FLAC version, stereo)", {}, True),
        ("Band/Album (Instrumental)", {}, False),
        ("Karaoke/Album", {}, False),
        ("Band/伴奏", {}, False),
        ("FLAC", {"albumversion": "Mono"}, False),
    ],
    ids=range(6),
)
@pytest.mark.parametrize("is_seen_first", [True, False], ids=["then", "at once"])
async def test_an_album_does_not_follow_another_version_with_its_names(
    serve_music, music, folder, tags, follows, is_seen_first
):
    album(old := music / "Band/Album")
    ids = set((await column(server := await serve_music(), "id")).values())
    album(music / folder, "flac", seed=4, **tags)
    if is_seen_first:
        await server.scan()
    for path in old.glob("*.mp3"):
        path.unlink()
    await server.scan()
    now = set((await column(server, "id")).values())
    assert now == ids if follows else now.isdisjoint(ids)


async def test_a_folder_that_is_left_empty_holds_nothing_up(serve_music, music, tmp_path):
    album(music / "Band/Album")
    ids = await column(server := await serve_music(), "id")
    album(music / "FLAC", "flac")
    await server.scan()
    away = (music / "Band/Album").rename(tmp_path / "away")
    await server.scan()
    assert set((await column(server, "id")).values()) == set(ids.values())
    away.rename(music / "Band/Album")  # it was a share after all
    await server.scan()
    assert set(await files_of(server, ids["1.mp3"])) == {"1.mp3", "1.flac"}


SINGLE = {"title": "Ebb", "artist": "Band", "album": "Album", "isrc": "GBAAA9900001"}
NAMELESS = {"title": "Track 01", "artist": "Unknown Artist", "album": "Unknown Album"}


async def after_converting(serve_music, music, old, tags, new, changes):
    """Whether the old file's song, and all that it had, has gone on with the new file."""
    make_audio(music / "Old/other.mp3", seed=9)
    path = make_audio(music / old, 4, **tags)
    id = (await column(server := await serve_music(), "id"))[path.name]
    await cherish(server, id)
    make_audio(music / new, **{"seconds": 4} | tags | changes)
    await server.scan()
    path.unlink()
    await server.scan()
    now = {path: id for id, path in (await paths(server)).items()}
    assert len(now) == 2
    return now[str(music / new)] == id and await belongings(server, id) == CHERISHED


@pytest.mark.parametrize(
    ("old", "tags", "new"),
    [
        ("Old/a.flac", SINGLE, "Old/a.mp3"),
        ("Old/a.flac", SINGLE, "New/a.opus"),
        ("Old/01 Ebb.mp3", SINGLE, "New/Band - Ebb.flac"),
        ("Old/a.flac", SINGLE, "Old/Band/Album (MP3 320)/a.mp3"),
        ("Old/a.flac", SINGLE | {"album": "Live"}, "New/Live/a.mp3"),
        ("Old/a.wav", {}, "Old/a.m4a"),
        ("Old/track01.flac", NAMELESS, "Old/track01.mp3"),
    ],
)
async def test_a_single_song_follows_its_conversion(serve_music, music, old, tags, new):
    assert await after_converting(serve_music, music, old, tags, new, {})


@pytest.mark.parametrize(
    ("old", "tags", "new", "changes"),
    [
        ("Old/a.flac", SINGLE, "Old/a.mp3", {"seconds": 5}),
        ("Old/a.flac", SINGLE, "Old/a.mp3", {"title": "Flow"}),
        ("Old/a.flac", SINGLE, "Old/a.mp3", {"isrc": "GBAAA9900002"}),
        ("Old/Ebb.flac", SINGLE, "Old/Ebb (instrumental).mp3", {}),
        ("Old/Ebb take 1.flac", SINGLE, "Old/Ebb take 2.mp3", {}),
        ("Old/Ebb.flac", SINGLE, "Karaoke/Ebb.mp3", {"version": "Karaoke"}),
        ("Old/Ebb.flac", SINGLE, "Old/Instrumental/Ebb.mp3", {}),
        ("Old/Album (mono)/Ebb.flac", SINGLE, "Old/Album/Ebb.mp3", {}),
        ("Old/Ebb.flac", SINGLE, "Demos/Ebb.mp3", {}),
        ("Old/a.flac", SINGLE | {"title": "Karaoke Queen"}, "Karaoke/a.mp3", {}),
        ("Old/a.flac", SINGLE, "New/a.flac", {}),
        ("Old/a.wav", {}, "New/a.mp3", {}),
        ("Old/track01.flac", NAMELESS, "New/track01.mp3", {}),
    ],
)
async def test_a_single_song_does_not_follow_what_may_be_another_recording(
    serve_music, music, old, tags, new, changes
):
    assert not await after_converting(serve_music, music, old, tags, new, changes | {"seed": 3})


async def test_the_same_audio_on_another_album_is_another_song(serve_music, music):
    album(music / "Album", tracks=1)
    album(music / "Hits", tracks=1, album="Hits")
    server = await serve_music()
    [old] = [id for id, path in (await paths(server)).items() if "Album" in path]
    shutil.rmtree(music / "Album")
    await server.scan()
    await server.call(f"GET /songs/{old}", status=404)


async def test_a_cd_image_that_is_cut_into_tracks(serve_music, music):
    image = cue.rip(music / "Rip")
    songs = await cue.songs(server := await serve_music())
    await cherish(server, songs["Flow"].id)
    for title, song in songs.items():
        tags = {"artist": song.artist, "album": song.album, "tracknumber": str(song.track)}
        make_audio(image.with_name(f"{title}.flac"), song.duration, title=title, **tags)
    image.unlink()
    image.with_suffix(".cue").unlink()
    await server.scan()
    assert await column(server, "id") == {f"{title}.flac": song.id for title, song in songs.items()}
    assert await belongings(server, songs["Flow"].id) == CHERISHED


@pytest.mark.parametrize("titles", [["Book"] * 4, [f"Track 0{n}" for n in range(4)]], ids=range(2))
async def test_names_that_say_nothing_hand_nothing_over(serve_music, music, titles):
    for seed, (book, n) in enumerate((book, n) for book in "AB" for n in range(4)):
        make_audio(music / f"{book}/{book}{n}.mp3", seed=seed, title=titles[n], album="Unknown")
    ids = await column(server := await serve_music(), "id")
    (music / "B/B3.mp3").unlink()
    shutil.rmtree(music / "A")
    await server.scan()
    for name in ("A0.mp3", "A1.mp3", "B3.mp3"):
        await server.call(f"GET /songs/{ids[name]}", status=404)


@pytest.mark.parametrize("is_deleted", [True, False], ids=["deleted", "left out"])
async def test_the_song_goes_on_with_the_new_file_alone(serve_music, music, is_deleted):
    album(music / "Old", tracks=1)
    [id] = await paths(server := await serve_music())
    shutil.copytree(music / "Old", music / "New")
    await server.scan()
    await server.call(f"PUT /songs/{id + 1}", {"title": "Mended"})
    if is_deleted:
        shutil.rmtree(music / "Old")
    else:
        await server.configure({"scanner.exclude_dirs": ["Old"]})
    await server.scan()
    saved = await server.call(f"PUT /songs/{id}/tags", {"genre": "Folk"})
    assert (saved["song"]["title"], saved["file_write"]) == ("Mended", "written")
    assert (await server.call("GET /tag-writes"))["total"] == 0
    await server.call(f"DELETE /songs/{id}", delete_files="true")
    assert [path.parent.name for path in music.rglob("*.mp3")] == ["Old"] * (not is_deleted)
