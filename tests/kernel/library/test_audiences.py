"""Songs that are kept for certain users, and what limits hide of a song that is seen."""

from soundpost import library
from support.playlists import remote

NO_METAL = {"filter": {"not": {"field": "genre", "operator": "is", "value": "Metal"}}}


async def test_whose_a_song_is_follows_merges_and_splits(server):
    ann, bob = [await server.as_user(name) for name in ("Ann", "Bob")]
    hers, his = [(await server.ctx.users.named(name)).id for name in ("Ann", "Bob")]
    a, b, c = await remote(server, "a", "b", "c")
    await server.ctx.store.write(lambda: library.keep_for({a: [hers], b: [his]}))

    async def seen():
        return [sorted((await each.call("GET /songs/ids"))["ids"]) for each in (server, ann, bob)]

    assert await seen() == [[c], [a, c], [b, c]]
    await server.ctx.songs.change(lambda writer: writer.merge(a, [b]))
    assert await seen() == [[c], [a, c], [a, c]]
    await server.ctx.songs.change(lambda writer: writer.split(b))
    assert await seen() == [[c], [a, b, c], [a, b, c]]
    await server.ctx.songs.change(lambda writer: writer.merge(a, [c]))
    assert await seen() == [[a], [a, b], [a, b]]
    await server.ctx.store.write(lambda: library.keep_for({b: None}))
    assert await seen() == [[a, b]] * 3


async def test_a_merged_song_does_not_name_a_hidden_source(server):
    origins = {"plugin": "hidden", "source_data": "1"}, {"url": "https://music.example/a"}
    copies = [{"title": "a", **origin} for origin in origins]
    first, second = await server.ctx.songs.change(lambda writer: writer.add(copies))
    await server.ctx.songs.change(lambda writer: writer.merge(first, [second]))
    kit = await server.as_user("Kit", limits={"sources": ["url"]})
    pat = await server.as_user("Pat", limits=NO_METAL)
    assert "hidden" not in str(await kit.call(f"GET /songs/{first}"))
    assert (await pat.call(f"GET /songs/{first}"))["plugin_entry_path"] == "hidden"


async def test_an_album_counts_only_the_songs_that_are_kept_for_its_viewer(server):
    ann, bob = [await server.as_user(name) for name in ("Ann", "Bob")]
    hers, his = [(await server.ctx.users.named(name)).id for name in ("Ann", "Bob")]
    talks = [{"title": n, "album": "Talks", "url": f"https://a.example/{n}"} for n in "abc"]
    a, b, c = await server.ctx.songs.change(lambda w: w.add([t | {"duration": 60} for t in talks]))
    await server.ctx.store.write(lambda: library.keep_for({a: [hers, his], b: [hers], c: [hers]}))
    albums = [(await each.call("GET /albums"))["albums"][0] for each in (ann, bob)]
    assert [(album["song_count"], album["duration"]) for album in albums] == [(3, 180), (1, 60)]
