from plugins.scanner.support import age, picture, write
from plugins.subsonic.conftest import connect as connect
from soundpost.library import OWNER, artist_id, hidden_covers
from soundpost.testing import make_audio

RED, BLUE = picture("red"), picture("blue")


async def pictures(server):
    artists = (await server.call("GET /artists"))["artists"]
    return {
        a["name"]: await server.call(f"GET {a['cover_url']}") for a in artists if a["cover_url"]
    }


async def test_a_picture_is_of_the_folders_artist(serve_music, music):
    folders = {"Ann/1": "Ann", "Ann/2": "Guest", "x/1": "Bo", "Pop/1": "Cy", "Pop/2": "Di"}
    for folder, artist in folders.items():
        make_audio(music / folder / "a.mp3", artist=artist, album=folder)
    for name in ("Ann/artist.jpg", "x/1/Artist.PNG", "Pop/artist.jpg"):
        write(music / name, RED)
    write(music / "Ann/1/artist.jpg", BLUE)
    write(music / "Pop/1/artist.jpg", b"no picture")
    server = await serve_music()
    assert await pictures(server) == {"Ann": RED, "Bo": RED}

    age(write(music / "Ann/artist.jpg", green := picture("green")), 5)
    await server.scan(paths=[str(music / "Ann")])
    assert await pictures(server) == {"Ann": green, "Bo": RED}
    (music / "Ann/artist.jpg").unlink()
    (music / "x/1/Artist.PNG").unlink()
    await server.scan()
    assert await pictures(server) == {"Ann": BLUE}


async def test_a_picture_in_a_hidden_folder_stays_hidden(serve_music, music):
    for artist in ("Ann", "Bo"):
        for folder in ("ours", "young"):
            make_audio(music / folder / artist / "1/a.mp3", artist=artist, album=folder)
        write(music / "ours" / artist / "artist.jpg", RED)
    write(music / "young/Bo/1/artist.jpg", BLUE)
    folders = [str(music / "ours"), str(music / "young")]
    server = await serve_music(settings={"scanner.folders": folders})
    kit = await server.as_user("kit", limits={"folders": folders[1:]})
    assert await pictures(server) == {"Ann": RED, "Bo": RED}
    assert await pictures(kit) == {"Bo": BLUE}

    viewer = (await server.ctx.users.named("kit")).viewer
    names = [(await server.ctx.songs.artist(artist_id("Bo"), v)).cover for v in (OWNER, viewer)]
    assert await server.ctx.store.read(lambda: hidden_covers(viewer, names)) == {names[0]}


async def test_apps_are_told_only_of_pictures_that_there_are(serve_music, music, connect):
    for name in ("Ann", "Bo"):
        make_audio(music / name / "a.mp3", artist=name)
    write(music / "Ann/artist.jpg", RED)
    app = await connect(await serve_music())
    [ann], [bo] = (index["artist"] for index in (await app("getArtists"))["index"])
    assert await app.media("getCoverArt", id=ann["coverArt"]) == RED
    assert "coverArt" not in bo
