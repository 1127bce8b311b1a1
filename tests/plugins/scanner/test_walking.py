import os
import unicodedata

import pytest

from plugins.scanner.support import column, songs_by_file, write
from soundpost.testing import audio_bytes, make_audio, until


async def test_every_music_folder_is_scanned_once(serve_music, music, tmp_path):
    make_audio(music / "Inner/a.mp3")
    make_audio(tmp_path / "second/LOUD.MP3")
    write(music / "notes.txt", b"not music")
    (tmp_path / "alias").symlink_to(music)
    folders = [music, music / "Inner", tmp_path / "second", tmp_path / "alias"]
    server = await serve_music(settings={"scanner.folders": list(map(str, folders))})
    assert set(await songs_by_file(server)) == {"a.mp3", "LOUD.MP3"}
    assert (await server.scan_ended())["total_files"] == 2


async def test_system_folders_are_skipped_but_not_albums_with_a_dot(serve_music, music):
    junk = ["#recycle", "@eaDir", "$RECYCLE.BIN", "#snapshot", "@Recycle", "lost+found"]
    for number, name in enumerate(junk):
        make_audio(music / "Band" / name / f"{number}.mp3")
    make_audio(music / "...And Justice for All/One.mp3")
    write(music / "...And Justice for All/._One.mp3", b"\0\5\26\7")
    server = await serve_music()
    assert (await server.scan_ended())["total_files"] == 1
    assert set(await songs_by_file(server)) == {"One.mp3"}

    await server.configure({"scanner.skip_system_folders": False})
    assert (await server.scan())["local_song_count"] == 1 + len(junk)


async def test_a_cache_inside_a_music_folder_gives_no_songs(serve_music, music):
    make_audio(music / "a.flac")
    server = await serve_music(settings={"cache.folder": str(music / "cached")})
    await server.call("GET /songs/1/play", format="mp3")
    await until(lambda: list(music.glob("cached/*/*/*.mp3")))
    progress = await server.scan()
    assert progress["total_files"] == 1
    assert "is cache.folder" in progress["warnings"][0]


async def test_folders_are_excluded_by_name_pattern(serve_music, music):
    left_out = ["PODCASTS", "Band/Demos 1999/Deep", "[Bonus]", "Cafe\u0301", "Album/CD2"]
    for number, name in enumerate(left_out):
        make_audio(music / name / f"{number}.mp3")
    make_audio(music / "B/kept.mp3")
    make_audio(music / "Old Podcasts/demos.mp3")
    patterns = ["podcasts/", "demos*", "[Bonus]", "Café", "cd?", "music"]
    server = await serve_music(settings={"scanner.exclude_dirs": patterns})
    assert set(await songs_by_file(server)) == {"kept.mp3", "demos.mp3"}


async def test_folders_and_files_are_excluded_by_exact_path(serve_music, music):
    for name in ("Live/a", "Live 2/b", "Band/Live/c", "Band/d", "Other/e"):
        make_audio(music / f"{name}.mp3")
    paths = ["Live/", str(music / "Other"), "Band/d.mp3"]
    server = await serve_music(settings={"scanner.exclude_paths": paths})
    assert set(await songs_by_file(server)) == {"b.mp3", "c.mp3"}


async def test_a_new_exclusion_takes_effect_unasked_and_can_be_undone(serve_music, music):
    make_audio(music / "A/a.mp3")
    make_audio(music / "B/b.mp3", seed=1)
    server = await serve_music()
    before = await column(server, "id")

    async def lists(ids):
        return await column(server, "id") == ids

    await server.call("PUT /settings/music-path", {"path": str(music), "exclude_dirs": ["B"]})
    assert await until(lambda: lists({"a.mp3": before["a.mp3"]}))
    await server.call("PUT /settings/music-path", {"path": str(music)})
    assert await until(lambda: lists(before))


async def test_a_music_path_must_be_an_absolute_folder(server, tmp_path):
    for path in ("music", "", str(tmp_path / "absent"), "/a\0b"):
        await server.call("PUT /settings/music-path", {"path": path}, status=400)
    assert (await server.call("GET /settings/music-path"))["path"] == ""


async def test_links_lead_to_each_real_folder_once(serve_music, music, tmp_path):
    make_audio(music / "Real/a.mp3")
    make_audio(tmp_path / "outside/b.mp3")
    make_audio(tmp_path / "beside/stranger.mp3")
    links = {
        "Alias": music / "Real",
        "Real/loop": music,
        "up": tmp_path,
        "Out": tmp_path / "outside",
        "Out again": tmp_path / "outside",
        "Out/loop": tmp_path / "outside",
        "dangling.mp3": tmp_path / "nothing",
        "itself.mp3": music / "itself.mp3",
    }
    for name, target in links.items():
        (music / name).symlink_to(target)
    server = await serve_music()

    paths = await column(server, "file_path")
    assert paths == {"a.mp3": str(music / "Real/a.mp3"), "b.mp3": str(music / "Out/b.mp3")}
    assert (await server.scan_ended())["failures"] == []
    assert (await server.call("GET /scan/dir-names"))["names"] == ["Out", "Real"]


async def test_a_pipe_named_like_a_song_is_not_opened(serve_music, music):
    os.mkfifo(music / "pipe.mp3")
    assert (await (await serve_music()).scan_ended())["total_files"] == 0


@pytest.mark.parametrize(
    ("on_disk", "shown"),
    [(os.fsdecode(b"Caf\xe9"), "Caf\ufffd"), (unicodedata.normalize("NFD", "Café"), "Café")],
    ids=["latin-1", "decomposed"],
)
async def test_odd_names_are_shown_clean_and_play(serve_music, music, caplog, on_disk, shown):
    file = make_audio(music / on_disk / f"{on_disk}.mp3")
    write(music / on_disk / f"{on_disk}.flac", b"broken")
    server = await serve_music()

    song = (await songs_by_file(server))[f"{shown}.mp3"]
    assert song["title"] == (await server.call("GET /albums"))["albums"][0]["name"] == shown
    assert await server.call(f"GET {song['url']}") == file.read_bytes()
    [folder] = (await server.call("GET /scan/directories"))["directories"]
    progress = await server.scan(paths=[folder["path"]])
    assert progress["skipped_files"] == 1
    assert progress["failures"][0]["path"] == f"{music}/{shown}/{shown}.flac"
    assert shown in caplog.text
    assert "\udce9" not in caplog.text


async def test_names_that_are_shown_alike_are_two_songs(serve_music, music):
    for seed, name in enumerate([b"\xe8.mp3", b"\xe9.mp3"]):
        make_audio(music / os.fsdecode(name), seed=seed)
    server = await serve_music()
    songs = (await server.call("GET /songs"))["songs"]
    played = {await server.call(f"GET {song['url']}") for song in songs}
    assert played == {audio_bytes("mp3", 1.0, seed, ()) for seed in (0, 1)}
