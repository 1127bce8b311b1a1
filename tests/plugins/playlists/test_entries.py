"""Repeats, Favorites and merged songs."""

from soundpost.library import OWNER, Viewer
from soundpost_plugins.playlists.api import FAVORITES, PLAYLISTS
from support.playlists import add_files, contents, create, radio, remote, song_ids, titles


async def test_a_song_is_repeated_only_when_asked(server):
    a, b = await remote(server, "a", "b")
    id = await create(server, "Mix", [a, b, a])
    assert await titles(server, id) == ["a", "b"]
    again = await server.call(f"POST /playlists/{id}/songs", {"song_ids": [a, a], "repeats": True})
    assert (again["added"], again["skipped"]) == (2, 0)
    assert await titles(server, id) == ["a", "b", "a", "a"]
    assert await titles(server, id, sort="title", limit=2, offset=2) == ["a", "b"]
    assert (await server.call(f"GET /playlists/{id}"))["song_count"] == 4


async def test_one_of_a_songs_places_is_moved_or_removed(server):
    a, b, c = await remote(server, "a", "b", "c")
    id = await create(server, "Mix")
    songs = f"/playlists/{id}/songs"
    await server.call(f"POST {songs}", {"song_ids": [a, b, a, c, a], "repeats": True})
    await server.call(f"PUT {songs}/move", {"song_id": a, "occurrence": 3})
    await server.call(
        f"PUT {songs}/move", {"song_id": c, "after_song_id": a, "after_occurrence": 2}
    )
    assert await titles(server, id) == ["a", "a", "c", "b", "a"]
    refused = await server.call(f"PUT {songs}/move", {"song_id": b, "occurrence": 2}, status=400)
    assert refused["error"] == f"Song {b} is not in the playlist 2 times"
    await server.call(f"DELETE {songs}/{a}", occurrence=2)
    assert await titles(server, id) == ["a", "c", "b", "a"]
    await server.call(f"PUT {songs}/reorder", {"song_ids": [a, b, c]}, status=400)
    await server.call(f"PUT {songs}/reorder", {"song_ids": [b, a, a, c]})
    assert await titles(server, id) == ["b", "a", "a", "c"]
    await server.call(f"DELETE {songs}/{a}")
    assert await titles(server, id) == ["b", "c"]


async def test_favorites_is_the_starred_songs_in_an_order_of_ones_own(server):
    (a, b, c), station = await remote(server, "a", "b", "c"), await radio(server, "fm")
    for id in (b, station):
        await server.call(f"PUT /marks/song/{id}", {"starred": True})
    await server.call("POST /playlists/1/songs", {"song_ids": [a, b, c, a], "repeats": True})
    assert (await titles(server, 1), await titles(server, 2)) == (["b", "a", "c"], ["fm"])
    starred_at = (await server.call(f"GET /songs/{c}"))["starred_at"]
    await server.call("PUT /playlists/1/songs/move", {"song_id": c})
    assert await titles(server, 1) == ["c", "b", "a"]
    await server.call("POST /playlists/1/songs/sort", {"action": "name_asc"})
    assert await titles(server, 1) == ["a", "b", "c"]
    await server.call("PUT /playlists/1/songs/reorder", {"song_ids": [b, c, a]})
    await server.call(f"DELETE /playlists/1/songs/{b}")
    assert (await titles(server, 1), await titles(server, 2)) == (["c", "a"], ["fm"])
    assert "starred_at" not in await server.call(f"GET /songs/{b}")
    assert (await server.call(f"GET /songs/{c}"))["starred_at"] == starred_at


async def test_one_viewers_stars_are_not_in_anothers_favorites(server):
    service, guest = server.ctx.services.get(PLAYLISTS), Viewer(OWNER.user_id + 1)
    await service.add(OWNER, FAVORITES, await remote(server, "a"))
    assert await titles(server, FAVORITES) == ["a"]
    assert await service.song_ids(guest, FAVORITES) == []
    assert (await service.get(guest, FAVORITES)).song_count == 0


async def test_the_id_of_a_merged_song_stands_for_the_kept_one(server):
    kept, old, b = await remote(server, "kept", "old", "b")
    id = await create(server, "Mix", [old, b])
    songs = f"/playlists/{id}/songs"
    await server.call("POST /songs/merge", {"keep": kept, "ids": [old]})
    assert await titles(server, id) == ["kept", "b"]
    assert (await server.call(f"POST {songs}", {"song_ids": [old]}))["skipped"] == 1
    await server.call(f"PUT {songs}/reorder", {"song_ids": [b, old]})
    assert await titles(server, id) == ["b", "kept"]
    await server.call(f"PUT {songs}/move", {"song_id": b, "after_song_id": old})
    assert await titles(server, id) == ["kept", "b"]
    await server.call(f"DELETE {songs}/{old}")
    assert await titles(server, id) == ["b"]
    assert await titles(server, await create(server, "New", [old, kept])) == ["kept"]


async def test_an_m3u_file_keeps_its_repeats_and_an_export_has_them(serve_music, music):
    add_files(music, "a.mp3", "b.mp3")
    (music / "Mix.m3u").write_text("a.mp3\nb.mp3\na.mp3\n")
    server = await serve_music()
    assert await contents(server) == {"Mix": ["a", "b", "a"]}
    (music / "Copy.m3u").write_bytes(await server.call("GET /playlists/3/m3u"))
    (music / "Mix.m3u").write_text("b.mp3\na.mp3\nb.mp3\nb.mp3\n")
    await server.scan()
    assert await contents(server) == {"Mix": ["b", "a", "b", "b"], "Mix (Copy)": ["a", "b", "a"]}


async def test_scanned_playlists_follow_a_merge_and_a_split(serve_music, music):
    add_files(music, "A/a.flac", "A/b.mp3", "A/c.mp3")
    (music / "Mix.m3u").write_text("A/b.mp3\nA/c.mp3\n")
    server = await serve_music(settings={"playlists.from_folders": True})
    a, b = await song_ids(server, "a", "b")
    await server.call("POST /songs/merge", {"keep": a, "ids": [b]})
    await server.scan()
    assert await contents(server) == {"Mix": ["a", "c"], "A": ["a", "c"]}
    await server.call(f"POST /songs/{a}/copies/{b}/split", status=201)
    await server.scan()
    assert await contents(server) == {"Mix": ["b", "c"], "A": ["a", "b", "c"]}


async def test_many_entries_are_removed_at_once(server):
    a, b, c = await remote(server, "a", "b", "c")
    id = await create(server, "Mix")
    songs = f"/playlists/{id}/songs"
    await server.call(f"POST {songs}", {"song_ids": [a, b, a, c, a, b], "repeats": True})
    entries = [{"song_id": a, "occurrence": 1}, {"song_id": a, "occurrence": 2}, {"song_id": b}]
    wrong = {"song_id": c, "occurrence": 0}
    await server.call(f"POST {songs}/remove", {"entries": [*entries, wrong]}, status=400)
    assert len(await titles(server, id)) == 6
    await server.call(f"POST {songs}/remove", {"entries": entries})
    assert await titles(server, id) == ["c", "a"]
