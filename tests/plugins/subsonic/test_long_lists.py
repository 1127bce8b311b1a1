import json

from soundpost import PIECE
from soundpost_plugins.subsonic.ids import directory_id


async def test_lists_in_pieces_are_those_that_are_sent_whole(server, connect, monkeypatch):
    app, count = await connect(server), PIECE + 20
    new = [
        {"title": f"<{n}>", "album": "All", "artist": "Ann", "url": f"https://example.org/{n}"}
        for n in range(count)
    ]
    songs = (await server.call("POST /songs/remote", new, status=201))["songs"]
    loose = [{"title": f"{n}", "url": f"https://example.org/loose/{n}"} for n in range(count)]
    await server.call("POST /songs/remote", loose, status=201)
    ids, album = [song["id"] for song in songs], songs[0]["album_id"]
    playlist = (await server.call("POST /playlists", {"name": "Twice"}, status=201))["id"]
    await server.call(f"POST /playlists/{playlist}/songs", {"song_ids": ids * 2, "repeats": True})
    await app("star", id=ids)
    await app("savePlayQueue", id=ids, current=ids[-1])
    calls = {
        "search3": {"query": "", "songCount": count - 3, "songOffset": 3},
        "getPlaylist": {"id": playlist},
        "getAlbum": {"id": f"album-{album}"},
        "getMusicDirectory": {"id": f"album-{album}"},
        "getMusicDirectory.view": {"id": directory_id(b"", b"")},
        "getStarred2": {},
        "getPlayQueue": {},
    }
    paths = ["songs?limit=0", f"albums/{album}", f"playlists/{playlist}/songs?limit=0"]

    async def replies():
        found = [
            await app.send(name, f=format, callback="take", **query)
            for name, query in calls.items()
            for format in ("xml", "json", "jsonp")
        ]
        bodies = [response.body for response in found]
        for path in paths:
            found.append(await server.client.get(f"/api/v1/{path}"))
            bodies.append(await found[-1].read())
        return bodies, {response.content_length is None for response in found}

    in_pieces, streamed = await replies()
    assert streamed == {True}
    for module in ("soundpost.store", "soundpost_plugins.subsonic.call"):
        monkeypatch.setattr(f"{module}.PIECE", 10 * count)
    assert await replies() == (in_pieces, {False})
    found = json.loads(in_pieces[1])["subsonic-response"]["searchResult3"]["song"]
    assert [int(song["id"]) for song in found] == ids[3:]

    await app("updatePlaylist", playlistId=playlist, songIndexToRemove=[1, count, count + 1])
    left = (await server.call(f"GET /playlists/{playlist}/song-ids"))["ids"]
    assert left == [ids[0], *ids[2:], *ids[2:]]
