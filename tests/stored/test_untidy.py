"""What the release 7da5020 knew, and a scan could not find out again."""

import subprocess

import imageio_ffmpeg

from plugins.scanner.support import age
from soundpost.testing import make_audio
from support.sources import SONG, song_bytes


async def test_discs_that_it_put_into_one_folder_stay_apart(home, music):
    for disc in (1, 2):
        make_audio(music / f"Set/CD{disc}/1.mp3", seed=disc, title=f"D{disc}", tracknumber="1")
    with home.on_last_release():
        await home.start_afresh(home.cli.data_dir)
    moves = [{"id": s["id"], "target_path": f"New/{s['title']}.mp3"} for s in await home.songs()]
    await home.server.call("POST /songs/organize", moves)
    await home.stop()

    await home.start()
    assert {song["title"]: song["disc"] for song in await home.songs()} == {"D1": 1, "D2": 2}


async def test_a_moved_file_whose_length_it_measured_wrongly_keeps_its_id(home, music):
    (path := music / "Old/vbr.mp3").parent.mkdir()
    noise = "anoisesrc=d=20:seed=1,adelay=2000"  # its first frames have the lowest bit rate
    options = ["-v", "error", "-f", "lavfi", "-i", noise, "-q:a", "0", "-write_xing", "0"]
    subprocess.run([imageio_ffmpeg.get_ffmpeg_exe(), *options, path], check=True)
    age(path)
    with home.on_last_release():
        await home.start_afresh(home.cli.data_dir)
    [before] = await home.songs()
    await home.stop()
    path.parent.rename(music / "New")

    await home.start()
    [after] = await home.songs()
    assert (after["id"], round(after["duration"])) == (before["id"], 22)
    assert before["duration"] > 30


async def test_two_spellings_of_an_address_keep_their_songs_and_downloads(home, origin):
    url = origin.serve("/a.mp3", song_bytes(1))
    songs = [SONG | {"title": "Loud", "url": url.replace("http", "HTTP")}, SONG | {"url": url}]
    with home.on_last_release():
        await home.start_afresh(home.cli.data_dir)
    await home.server.call("PUT /plugins/network/settings", {"allow": [origin.url]})
    loud, _ = (await home.server.call("POST /songs/remote", songs, status=201))["songs"]
    audio = await home.server.call(f"GET /songs/{loud['id']}/play")
    await home.stop()
    origin.serve("/a.mp3", b"gone")

    await home.start()
    [again] = (await home.server.call("POST /songs/remote", songs[:1], status=201))["songs"]
    assert again["id"] == loud["id"]
    assert await home.server.call(f"GET /songs/{loud['id']}/play") == audio
