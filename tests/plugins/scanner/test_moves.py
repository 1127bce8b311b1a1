import shutil

import pytest

from plugins.scanner.support import column, songs_by_file
from soundpost.testing import make_audio

TAGS = {"title": "Song", "artist": "Band", "album": "Album"}


@pytest.mark.parametrize("tags", [TAGS, {}], ids=["tagged", "untagged"])
async def test_moved_and_renamed_files_keep_their_ids(serve_music, music, tags):
    formats = ["mp3", "flac", "m4a", "ogg"] + ([] if tags else ["wav", "aiff", "mka"])
    for seed, format in enumerate(formats):
        make_audio(music / f"Old/a.{format}", seed=seed, **tags)
    server = await serve_music()
    before = await column(server, "id")
    (music / "New").mkdir()
    for format in formats:
        (music / f"Old/a.{format}").rename(music / f"New/b.{format}")

    assert (await server.scan())["cleaned_files"] == 0
    assert await column(server, "id") == {f"b.{each}": before[f"a.{each}"] for each in formats}


@pytest.mark.parametrize("format", ["mp3", "flac", "m4a", "opus"])
async def test_a_file_retagged_while_moved_keeps_its_id_and_plays(serve_music, music, format):
    old = make_audio(music / f"Inbox/track01.{format}", title="Track 1")
    server = await serve_music()
    id = (await column(server, "id"))[old.name]
    await server.call(f"POST /songs/{id}/played", status=204)
    old.unlink()
    new = make_audio(music / f"Band/Song.{format}", **TAGS)

    await server.scan()
    song = (await songs_by_file(server))[new.name]
    assert (song["id"], song["title"], song["play_count"]) == (id, "Song", 1)
    assert await server.call(f"GET {song['url']}") == new.read_bytes()


@pytest.mark.parametrize(
    ("tags", "place"), [({}, "MP3/a.flac"), (TAGS, "FLAC/01 Song.flac")], ids=["name", "tags"]
)
async def test_a_flac_takes_over_from_the_mp3_it_replaces(serve_music, music, tags, place):
    old = make_audio(music / "MP3/a.mp3", **tags)
    server = await serve_music()
    id = (await column(server, "id"))["a.mp3"]
    old.unlink()
    make_audio(music / place, **tags)

    await server.scan()
    assert (await server.call(f"GET /songs/{id}"))["format"] == "flac"


async def test_a_new_library_root_keeps_song_and_album_ids(serve_music, music):
    make_audio(music / "A/a.mp3", **TAGS)
    make_audio(music / "B/b.aiff")
    server = await serve_music()
    before = await column(server, "id"), await column(server, "album_id")
    new = shutil.copytree(music, music.with_name("nas"))

    await server.call("PUT /settings/music-path", {"path": str(new)})
    await server.scan()
    assert (await column(server, "id"), await column(server, "album_id")) == before
    assert (await column(server, "file_path"))["a.mp3"] == str(new / "A/a.mp3")


async def test_a_folder_moved_with_a_link_left_behind_keeps_its_ids(serve_music, music):
    make_audio(music / "Old/a.mp3", **TAGS)
    server = await serve_music()
    before = await column(server, "id")
    (music / "Old").rename(music / "New")
    (music / "Old").symlink_to(music / "New")

    await server.scan()
    assert await column(server, "id") == before


async def test_a_file_that_turns_up_elsewhere_scans_later_is_the_same_song(serve_music, music):
    file = make_audio(music / "a.mp3", **TAGS)
    server = await serve_music()
    before = await column(server, "id")
    file.unlink()
    await server.scan()
    make_audio(music / "Found/a.mp3", **TAGS)

    await server.scan()
    assert await column(server, "id") == before


async def test_a_copy_is_a_new_song_while_the_original_is_there(serve_music, music):
    original = make_audio(music / "b.mp3", **TAGS)
    server = await serve_music()
    id = (await column(server, "id"))["b.mp3"]
    shutil.copy2(original, music / "a.mp3")

    await server.scan()
    ids = await column(server, "id")
    assert ids["b.mp3"] == id != ids["a.mp3"]


async def test_an_unrelated_file_does_not_inherit_a_missing_song(serve_music, music):
    old = make_audio(music / "old.mp3", **TAGS)
    server = await serve_music()
    id = (await column(server, "id"))["old.mp3"]
    old.unlink()
    make_audio(music / "other.mp3", seed=1, title="Other")
    make_audio(music / "extended mix.mp3", 6, seed=2, **TAGS)

    assert (await server.scan())["cleaned_files"] == 1
    await server.call(f"GET /songs/{id}", status=404)


@pytest.mark.parametrize("tags", [{"title": "Storm"}, {}, TAGS | {"album": "Sonata"}], ids=range(3))
async def test_another_recording_under_an_old_name_is_a_new_song(serve_music, music, tags):
    path = make_audio(music / "Inbox/track01.mp3", **TAGS)
    [id] = (await column(server := await serve_music(), "id")).values()
    kept = path.rename(music.with_name("kept.mp3"))
    make_audio(path, 12, seed=9, **tags)
    await server.scan()
    kept.rename(music / "back.mp3")
    await server.scan()
    assert await column(server, "id") == {"back.mp3": id, "track01.mp3": id + 1}


@pytest.mark.parametrize("tags", [TAGS, {}], ids=["tagged", "untagged"])
async def test_a_longer_rip_in_its_place_keeps_the_song(serve_music, music, tags):
    path = make_audio(music / "1.flac", **tags)
    before = await column(server := await serve_music(), "id")
    make_audio(path, 12, **tags)
    await server.scan()
    assert await column(server, "id") == before


async def test_a_flac_takes_over_from_an_mp3_whose_tags_were_edited_here(serve_music, music):
    path = make_audio(music / "MP3/1.mp3", **TAGS)
    [id] = (await column(server := await serve_music(), "id")).values()
    await server.call(f"PUT /songs/{id}/tags", {"title": "Mended"})
    path.unlink()
    make_audio(music / "FLAC/a.flac", **TAGS | {"title": "Mended"})
    await server.scan()
    assert await column(server, "id") == {"a.flac": id}
