"""A file that was only away, while another took its song over."""

import shutil

import mutagen
import pytest

from plugins.cue import support as cue
from plugins.scanner.support import age, column, files_of
from soundpost.testing import make_audio
from support.belongings import CHERISHED, belongings, cherish

TAGS = {"artist": "Band", "album": "Album"}


@pytest.fixture(params=["disk", "music/disk"], ids=["a music folder", "inside one"])
def disk(request, music):
    return music.parent / request.param.replace("music", music.name)


@pytest.fixture
def serve(serve_music, music, disk):
    make_audio(music / "other.mp3", seed=9)
    folders = [music] if disk.is_relative_to(music) else [music, disk]
    return lambda: serve_music(settings={"scanner.folders": list(map(str, folders))})


def album(folder):
    for seed, title in enumerate(["Ebb", "Flow"]):
        make_audio(folder / f"{title}.flac", seed=seed, title=title, **TAGS)


async def unplug_while(server, disk, tmp_path, appear):
    away = disk.rename(tmp_path / "away")
    await server.scan()
    appear(away)
    await server.scan()
    away.rename(disk)
    await server.scan()


@pytest.mark.parametrize("is_copied", [False, True], ids=["an MP3", "the same file"])
async def test_a_file_on_an_unplugged_disk_comes_back_to_its_song(
    serve, music, disk, tmp_path, is_copied
):
    album(disk / "Album")
    ids = await column(server := await serve(), "id")
    albums, id = await column(server, "album_id"), ids["Ebb.flac"]
    await cherish(server, id)
    await server.call(f"PUT /marks/album/{albums['Ebb.flac']}", {"starred": True})
    lone = music / "Loose" / ("lone.flac" if is_copied else "lone.mp3")

    def appear(away):
        make_audio(lone, title="Ebb", **TAGS)
        if is_copied:
            shutil.copy2(away / "Album/Ebb.flac", lone)

    await unplug_while(server, disk, tmp_path, appear)
    for reimport in (False, True):
        assert set(await files_of(server, id)) == {"Ebb.flac", lone.name}
        assert set((await column(server, "id")).values()) == set(ids.values())
        assert await belongings(server, id) == CHERISHED
        whole = await server.call(f"GET /albums/{albums['Ebb.flac']}")
        assert (whole["song_count"], "starred_at" in whole) == (2, True)
        await server.scan(reimport=reimport)


async def test_it_comes_back_though_the_other_file_has_a_twin(serve, music, disk, tmp_path):
    album(disk / "Album")
    make_audio(music / "Twin/twin.ogg", title="Ebb", **TAGS)
    id = (await column(server := await serve(), "id"))["Ebb.flac"]
    away = disk.rename(tmp_path / "away")
    make_audio(music / "Loose/lone.mp3", title="Ebb", **TAGS)
    await server.scan()
    away.rename(disk)
    await server.scan()
    assert "Ebb.flac" in await files_of(server, id)


async def test_an_image_comes_back_to_its_tracks(serve, music, disk, tmp_path):
    cue.rip(disk / "Rip", title="Tides")
    ids = await cue.ids(server := await serve())
    await unplug_while(
        server, disk, tmp_path, lambda _: cue.rip(music / "Small", name="small.mp3", title="Tides")
    )
    assert await cue.ids(server) == ids
    for title in cue.TRACKS:
        assert set(await files_of(server, ids[title])) == {"image.flac", "small.mp3"}


async def test_another_file_in_the_old_place_is_a_new_song(serve, music, disk, tmp_path):
    album(disk / "Album")
    id = (await column(server := await serve(), "id"))["Ebb.flac"]

    def appear(away):
        make_audio(music / "Loose/lone.mp3", title="Ebb", **TAGS)
        make_audio(away / "Album/Ebb.flac", seed=5, title="Storm")

    await unplug_while(server, disk, tmp_path, appear)
    assert set(await files_of(server, id)) == {"lone.mp3"}
    assert (await column(server, "title"))["Ebb.flac"] == "Storm"


def retag(path, **tags):
    file = mutagen.File(path, easy=True)
    file.update(tags)
    file.save()
    age(path)


@pytest.mark.parametrize("is_seen_first", [True, False], ids=["then", "at once"])
async def test_a_moved_file_that_is_put_on_another_album_stays_there(
    serve_music, music, tmp_path, is_seen_first
):
    album(music / "Album")
    id = (await column(server := await serve_music(), "id"))["Ebb.flac"]
    spare = shutil.copy2(old := music / "Album/Ebb.flac", tmp_path)
    (music / "Hits").mkdir()
    moved = old.rename(music / "Hits/hit.flac")
    if is_seen_first:
        await server.scan()
    retag(moved, album="Hits")
    await server.scan()
    shutil.copy2(spare, old)
    await server.scan()
    albums = {"hit.flac": "Hits", "Ebb.flac": "Album", "Flow.flac": "Album"}
    assert await column(server, "album") == albums
    assert (await column(server, "id"))["hit.flac"] == id


async def test_it_does_not_join_another_recording_that_is_there_by_now(
    serve, music, disk, tmp_path
):
    album(disk / "Album")
    server = await serve()
    away = disk.rename(tmp_path / "away")
    lone = make_audio(music / "Loose/lone.mp3", title="Ebb", **TAGS)
    await server.scan()
    age(make_audio(lone, seed=5, title="Storm", artist="Others"))
    await server.scan()
    away.rename(disk)
    await server.scan()
    assert {"Ebb", "Storm"} <= set((await column(server, "title")).values())


async def test_a_recorders_next_file_is_not_taken_for_the_last(serve_music, music):
    """With no clock and a fixed length, each has the same name, size and time."""
    first = make_audio(music / "Inbox/REC001.wav", seed=1)
    server = await serve_music()
    first.rename(music / "Monday.wav")
    await server.scan()
    make_audio(first, seed=2)
    await server.scan()
    assert set(await column(server, "id")) == {"Monday.wav", "REC001.wav"}


async def test_a_file_that_was_moved_and_tagged_keeps_its_names(serve_music, music, tmp_path):
    spare = shutil.copy2(old := make_audio(music / "Inbox/download.flac"), tmp_path)
    server = await serve_music()
    moved = old.rename(music / "Ebb.flac")
    await server.scan()
    retag(moved, title="Ebb", **TAGS)
    await server.scan()
    shutil.copy2(spare, old)
    await server.scan()
    assert await column(server, "title") == {"Ebb.flac": "Ebb", "download.flac": "download"}
