"""Adding remote songs and radios."""

import pytest

LINK = {"title": "Link", "url": "https://music.example/a.mp3"}
SOURCED = {"title": "Sourced", "plugin_entry_path": "nas", "source_data": "[1]", "dedup_key": "k"}


async def add(server, *songs, kind="remote"):
    added = await server.call(f"POST /songs/{kind}", songs, status=201)
    assert added["count"] == len(songs)
    return added["songs"]


async def total(server):
    return (await server.call("GET /songs"))["total"]


async def test_a_batch_is_added_in_order_with_addresses_that_point_here(server):
    extras = {"artist": "Ann", "album": "Blue", "duration": 61.5}
    cover = "https://music.example/a.jpg"
    link, sourced = await add(server, LINK | extras | {"cover_url": cover}, SOURCED)
    assert extras.items() <= link.items()
    assert (link["type"], link["url"]) == ("remote", f"/api/v1/songs/{link['id']}/play")
    assert (link["source_url"], link["source_cover_url"]) == (LINK["url"], cover)
    assert SOURCED.items() <= sourced.items()
    assert await server.call(f"GET /songs/{link['id']}") == link
    assert [album["name"] for album in (await server.call("GET /albums"))["albums"]] == ["Blue"]


@pytest.mark.parametrize(
    ("first", "change", "is_same"),
    [
        (LINK, {}, True),
        (LINK, {"url": "https://music.example/b.mp3"}, False),
        (SOURCED, {"source_data": "[2]"}, True),
        (SOURCED, {"dedup_key": "other"}, False),
        (SOURCED, {"plugin_entry_path": "other"}, False),
        (SOURCED | {"dedup_key": ""}, {}, True),
        (SOURCED | {"dedup_key": ""}, {"source_data": "[2]"}, False),
    ],
)
async def test_a_song_with_the_same_origin_is_updated_in_place(server, first, change, is_same):
    [old] = await add(server, first | {"artist": "Ann"})
    [new] = await add(server, first | change | {"title": "New"})
    assert (new["id"] == old["id"]) == is_same
    assert (new["title"], new["artist"]) == ("New", "Ann" if is_same else "")
    assert new.get("source_data") == (first | change).get("source_data")


async def test_a_song_that_is_twice_in_a_batch_is_added_once(server):
    first, second = await add(server, LINK, LINK | {"title": "Later"})
    assert (first, first["title"], await total(server)) == (second, "Later", 1)


async def test_adding_again_keeps_what_the_owner_edited(server):
    [song] = await add(server, LINK)
    await server.call(f"PUT /songs/{song['id']}", {"title": "Mine"})
    [song] = await add(server, LINK | {"artist": "Ann"})
    assert (song["title"], song["artist"]) == ("Mine", "Ann")


@pytest.mark.parametrize(
    ("bad", "field"),
    [
        (LINK | {"title": " "}, "title"),
        (LINK | {"title": "x" * 1001}, "title"),
        ({"title": "Nowhere"}, "url"),
        (LINK | {"url": "file:///a.mp3"}, "url"),
        (LINK | {"url": "/api/v1/health"}, "url"),
        (LINK | {"url": "http://"}, "url"),
        (LINK | {"url": "http://music.example:port/"}, "url"),
        (LINK | {"url": "ht\ttp://me:hush@music.example/"}, "url"),
        (LINK | {"url": "https://music.example/" + "x" * 8000}, "url"),
        (LINK | {"cover_url": "//music.example/a.jpg"}, "cover_url"),
        (LINK | {"lyric_remote_url": "data:,a"}, "lyric_remote_url"),
        (LINK | {"duration": -1}, "duration"),
        (LINK | {"lyric": "x" * (5 * 2**20 + 1)}, "lyric"),
        (SOURCED | {"source_data": ""}, "source_data"),
        (SOURCED | {"source_data": "{broken"}, "source_data"),
        (SOURCED | {"source_data": {"id": 1}}, "source_data"),
        (SOURCED | {"source_data": "x" * 65537}, "source_data"),
    ],
)
async def test_one_bad_song_is_named_and_none_is_added(server, bad, field):
    refusal = await server.call("POST /songs/remote", [LINK, bad], status=400)
    assert f"[1].{field} " in refusal["error"]
    assert await total(server) == 0


@pytest.mark.parametrize("kind", ["remote", "radio"])
async def test_a_batch_may_be_neither_empty_nor_over_the_limit(server, kind):
    await server.call(f"POST /songs/{kind}", [], status=400)
    await server.call(f"POST /songs/{kind}", [LINK] * 10_001, status=413)


async def test_ten_thousand_songs_are_added_and_updated_at_once(server):
    songs = [
        SOURCED | {"dedup_key": str(n), "artist": f"Artist {n // 50}", "album": f"Album {n // 10}"}
        for n in range(10_000)
    ]
    added = await add(server, *songs)
    again = await add(server, *(song | {"title": "New"} for song in added))
    assert [(song["id"], song["title"]) for song in again] == [(s["id"], "New") for s in added]
    assert await total(server) == 10_000
    assert (await server.call("GET /albums"))["total"] == 1000


async def test_radios_are_live_and_known_by_their_address(server):
    hls = {"title": "HLS", "url": "https://radio.example/live.M3U8?key=1"}
    [song] = await add(server, LINK)
    plain, listed, again = await add(server, LINK, hls, LINK, kind="radio")
    assert (plain["type"], plain["is_live"]) == ("radio", True)
    assert again["id"] == plain["id"] != song["id"]
    assert listed["url"].endswith("/play.m3u8")


@pytest.mark.parametrize("url", ["http://[:]/", "http://[]@/"])
async def test_an_address_that_could_not_be_listed_is_not_stored(server, url):
    await server.call("POST /songs/radio", [{"title": "Odd", "url": url}], status=400)
    assert await total(server) == 0


async def test_a_new_address_leaves_nothing_of_the_plugin(server):
    song = await server.add(
        {"title": "a", "plugin_entry_path": "attic", "source_data": "1", "dedup_key": "one"}
    )
    edit = {"title": "a", "url": "https://music.example/a.mp3"}
    edited = await server.call(f"PUT /songs/{song['id']}", edit)
    assert not edited.keys() & {"plugin_entry_path", "source_data", "dedup_key"}
