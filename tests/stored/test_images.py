"""The release 7da5020 took a CD image for one song."""

from plugins.cue.support import TRACKS, rip, sheet
from soundpost.testing import make_audio


async def test_an_image_keeps_its_playlist_place_and_its_star(home, cli, music, tmp_path):
    rip(music / "Beside")
    inside = sheet({"Anode": "0:00:00", "Cathode": "0:05:00"})
    make_audio(music / "Inside/whole.flac", 10, seed=1, cuesheet=inside)
    make_audio(music / "single.mp3")
    with home.on_last_release():
        await home.start_afresh(home.cli.data_dir)
    ids = {song["title"]: song["id"] for song in await home.songs()}
    mix = await home.server.call("POST /playlists", {"name": "Mix", "type": "normal"}, status=201)
    order = [ids["whole"], ids["single"], ids["image"]]
    await home.server.call(f"POST /playlists/{mix['id']}/songs", {"song_ids": order})
    await home.app("star", id=ids["image"])
    await home.app("setRating", id=ids["image"], rating=4)
    await home.app("createBookmark", id=ids["image"], position=9000)
    with home.on_last_release():
        await cli.run("backup", "export", tmp_path / "backup.json")
    await home.stop()

    await home.start()
    songs = (await home.server.call(f"GET /playlists/{mix['id']}/songs"))["songs"]
    assert [song["title"] for song in songs] == ["Anode", "Cathode", "single", *TRACKS]
    assert [songs[index]["id"] for index in (0, 2, 3)] == order
    starred = (await home.app("getStarred2"))["starred2"]["song"]
    assert sorted(song["title"] for song in starred) == list(TRACKS)

    async def kept():
        playlist = await home.server.call(f"GET /playlists/{mix['id']}/song-ids")
        return playlist, await home.app("getStarred2"), await home.app("getBookmarks")

    upgraded = await kept()
    await cli.run("backup", "import", tmp_path / "backup.json")
    assert await kept() == upgraded

    await home.stop()
    await home.start_afresh(tmp_path / "new")
    await cli.run("backup", "import", tmp_path / "backup.json")
    restored = (await home.server.call(f"GET /playlists/{mix['id']}/songs"))["songs"]
    assert [song["title"] for song in restored] == [song["title"] for song in songs]
    starred = (await home.app("getStarred2"))["starred2"]["song"]
    assert sorted(song["title"] for song in starred) == list(TRACKS)
