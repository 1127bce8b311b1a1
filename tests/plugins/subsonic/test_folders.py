"""Browsing by real folders."""

import os

from plugins.subsonic.support import App, column
from soundpost.testing import make_audio


async def top(app, **parameters):
    index = (await app("getIndexes", **parameters))["index"]
    return {each["name"]: each["id"] for group in index for each in group["artist"]}


async def tree(app, id):
    """Sub-directories by name, and each song's title with None."""
    children = (await app("getMusicDirectory", id=id))["child"]
    assert set(column(children, "parent")) == {id}
    return {x["title"]: await tree(app, x["id"]) if x["isDir"] else None for x in children}


async def test_directories_are_the_real_ones_down_to_disc_folders(app):
    assert {name: await tree(app, id) for name, id in (await top(app)).items()} == {
        "Emile": {
            "Amps": {"Coil": None},
            "Volts": {"CD1": {"Anode": None}, "CD2": {"Cathode": None}},
        },
        "Harbour": {"Tides": {"Ebb": None, "Flow": None}},
    }


async def test_a_song_at_the_top_is_a_child_of_the_index(app, library):
    make_audio(library / "loose.mp3", title="Loose")
    await app.server.scan()
    assert column((await app("getIndexes"))["child"]) == ["Loose"]


async def test_folders_whose_names_differ_only_in_bytes_that_are_not_utf8_stay_apart(
    music, serve_music, connect
):
    for seed, name in enumerate((b"caf\xe9", b"caf\xe8")):
        make_audio(music / os.fsdecode(name) / "1.mp3", seed=seed, title=f"Song {seed}")
    app = await connect(await serve_music())
    [group] = (await app("getIndexes"))["index"]
    assert column(group["artist"], "name") == ["caf\ufffd"] * 2
    found = [title for each in group["artist"] for title in await tree(app, each["id"])]
    assert sorted(found) == ["Song 0", "Song 1"]
    assert (await app.xml("getMusicDirectory", id=group["artist"][0]["id"])).get("status") == "ok"


async def test_a_music_folder_limits_every_list(library, serve_music, connect):
    second = library.with_name("music2")  # its path starts like the first one's
    make_audio(
        second / "Kids/1.mp3", seed=9, title="Lull", album="Naps", artist="Nan", genre="Folk"
    )
    settings = {"scanner.folders": [str(library), str(second)]}
    app = await connect(await serve_music(settings=settings))
    folders = {each["name"]: each["id"] for each in (await app("getMusicFolders"))["musicFolder"]}
    assert (await app("getUser", username="admin"))["folder"] == list(folders.values())
    assert list(await top(app)) == ["Emile", "Harbour", "Kids"]
    assert list(await top(app, musicFolderId=folders["music"])) == ["Emile", "Harbour"]
    await app("star", id=list((await app.ids()).values()))
    only = {"musicFolderId": folders["music2"]}
    assert await app.albums("newest", **only) == ["Naps"]
    assert column((await app("getArtists", **only))["index"], "name") == ["N"]
    assert column((await app("getRandomSongs", **only))["song"]) == ["Lull"]
    assert column((await app("getSongsByGenre", genre="Folk", **only))["song"]) == ["Lull"]
    for found in (await app("search3", query="", **only), await app("getStarred2", **only)):
        assert list(map(len, found.values())) == [1, 1, 1]
    assert await app.code("getIndexes", musicFolderId=7) == 70


async def test_albums_and_artists_from_lists_open_as_directories(app, ids):
    [album] = (await app("getAlbumList", type="alphabeticalByName", size=1))["album"]
    assert (album["isDir"], album["title"]) == (True, "Amps")
    assert column((await app("getMusicDirectory", id=album["id"]))["child"]) == ["Coil"]
    assert column((await app("getMusicDirectory", id=ids["Émile"]))["child"]) == ["Amps", "Volts"]


async def test_remote_songs_have_a_music_folder_that_can_be_starred(bare, server):
    song = {"title": "Single", "url": "https://a.example/1.mp3"}
    await server.call("POST /songs/remote", [song], status=201)
    assert column((await bare("getMusicFolders"))["musicFolder"], "name") == ["Remote songs"]
    [song] = (await bare("getIndexes"))["child"]
    assert await tree(bare, song["parent"]) == {"Single": None}
    await bare("star", id=song["parent"])
    assert column((await bare("getStarred"))["album"]) == ["Remote songs"]
    assert await bare.code("getMusicDirectory", id=song["parent"] + "YWJj") == 70


async def by_folder(app, kind="song"):
    found = {}
    for folder in (await app("getMusicFolders"))["musicFolder"]:
        hits = (await app("search3", query="", musicFolderId=folder["id"]))[kind]
        found[folder["name"]] = column(hits, "title" if kind == "song" else "name")
    return found


async def add_remote(server, **fields):
    song = {"title": "Far", "url": "https://a.example/1.mp3", **fields}
    return (await server.call("POST /songs/remote", [song], status=201))["songs"][0]["id"]


async def test_music_folders_outlast_the_scanner(music, serve_music, connect):
    make_audio(music / "1.mp3", title="Near")
    app = await connect(server := await serve_music())
    await add_remote(server)
    await server.call("POST /plugins/scanner/disable")
    assert await by_folder(app) == {"music": ["Near"], "Remote songs": ["Far"]}


async def test_a_song_whose_only_file_is_hidden_is_among_the_remote_ones(
    music, serve_music, connect
):
    kids = music.with_name("kids")
    make_audio(music / "1.mp3", title="Near")
    make_audio(kids / "1.mp3", seed=1, title="Lull")
    server = await serve_music(settings={"scanner.folders": [str(music), str(kids)]})
    app = await connect(server)
    near = int((await app.ids())["Near"])
    await server.call("POST /songs/merge", {"keep": await add_remote(server), "ids": [near]})
    assert await by_folder(app) == {"music": ["Far"], "kids": ["Lull"]}
    kit = await server.as_user("Kit", limits={"folders": [str(kids)]})
    password = (await kit.call("POST /apps", {"name": "phone"}, status=201))["password"]
    hers = App(server, {"apiKey": password}, None)
    assert await by_folder(hers) == {"kids": ["Lull"], "Remote songs": ["Far"]}


async def test_a_music_folder_has_the_artists_of_its_own_albums_and_songs(
    music, serve_music, connect
):
    other = music.with_name("other")
    make_audio(music / "Solo/1.mp3", artist="Ann", album="Solo")
    make_audio(other / "Duo/1.mp3", seed=1, artist="Ann", albumartist="Bob", album="Duo")
    server = await serve_music(settings={"scanner.folders": [str(music), str(other)]})
    await add_remote(server, artist="Cy")
    app = await connect(server)
    credited = {"music": ["Ann"], "other": ["Ann", "Bob"], "Remote songs": ["Cy"]}
    assert await by_folder(app, "artist") == credited
    second = (await app("getMusicFolders"))["musicFolder"][1]["id"]
    [group] = (await app("getArtists", musicFolderId=second))["index"]
    assert column(group["artist"], "name") == ["Bob"]


async def test_the_index_counts_as_changed_by_a_change_at_any_depth(app, library, ids):
    since = (await app("getIndexes"))["lastModified"]
    (library / "Emile/Amps").rename(library / "Emile/Ohms")
    await app.server.scan()
    assert (renamed := await app("getIndexes", ifModifiedSince=since))["index"]
    await app.server.call(f"PUT /songs/{ids['Ebb']}", {"title": "Neap"})
    assert (await app("getIndexes", ifModifiedSince=renamed["lastModified"]))["index"]


async def test_a_radios_genre_is_not_listed(bare, server):
    radio = {"title": "FM", "url": "https://a.example/live"}
    [radio] = (await server.call("POST /songs/radio", [radio], status=201))["songs"]
    await server.call(f"PUT /songs/{radio['id']}/tags", {"genre": "Talk"})
    assert not (await bare("getGenres"))["genre"]
