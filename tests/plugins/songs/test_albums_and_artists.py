async def by_name(server, kind, **query):
    return {each["name"]: each for each in (await server.call(f"GET /{kind}", **query))[kind]}


async def test_an_album_sums_up_its_songs_and_lists_them_by_disc_and_track(server, library):
    listed = (await by_name(server, "albums"))["Blue"]
    assert listed == {
        "id": (await server.call(f"GET /songs/{library['Delta']}"))["album_id"],
        "name": "Blue",
        "artist": "Ann",
        "artist_id": (await by_name(server, "artists"))["Ann"]["id"],
        "year": 1990,
        "genre": "Rock",
        "cover_url": "",
        "compilation": False,
        "song_count": 3,
        "duration": 90.0,
        "added_at": "1970-01-01T00:16:40Z",
    }
    album = await server.call(f"GET /albums/{listed['id']}")
    assert [song["title"] for song in album.pop("songs")] == ["Écho", "alpha", "Delta"]
    assert [each["name"] for each in album.pop("credits")] == ["Ann", "Ann", "Bob"]
    assert album == listed
    assert await server.call("GET /songs/count", album_id=album["id"]) == {"count": 3}


async def test_an_album_with_a_cover_gives_its_address(server, library):
    album = (await by_name(server, "albums"))["amber"]
    assert album["cover_url"].startswith(f"/api/v1/albums/{album['id']}/cover?v=")


async def test_albums_are_filtered_sorted_and_paged(server, library):
    bob = (await by_name(server, "artists"))["Bob"]["id"]
    for query, wanted in [
        ({}, ["Coda", "amber", "Blue"]),
        ({"sort": "name", "order": "asc"}, ["amber", "Blue", "Coda"]),
        ({"sort": "artist", "order": "asc"}, ["Blue", "amber", "Coda"]),
        ({"sort": "year", "limit": 1, "offset": 1}, ["amber"]),
        ({"keyword": "ann blu"}, ["Blue"]),
        ({"keyword": "%"}, []),
        ({"genre": "Pop"}, ["Blue"]),
        ({"year": 2000}, ["Coda"]),
        ({"artist_id": bob}, ["amber", "Blue"]),
    ]:
        assert list(await by_name(server, "albums", **query)) == wanted, query
    page = await server.call("GET /albums", limit=1, offset=9)
    assert page == {"albums": [], "total": 3, "limit": 1, "offset": 9}


async def test_an_artist_has_the_albums_they_guest_on_too_oldest_first(server, library):
    listed = (await by_name(server, "artists"))["Bob"]
    assert (listed["album_count"], listed["song_count"]) == (2, 2)
    assert 0 < listed["id"] < 2**53
    artist = await server.call(f"GET /artists/{listed['id']}")
    assert [album["name"] for album in artist.pop("albums")] == ["Blue", "amber"]
    assert artist == listed
    assert await server.call("GET /songs/count", artist_id=listed["id"]) == {"count": 2}


async def test_artists_are_listed_by_name_with_or_without_guests(server, library, add_songs):
    await add_songs({"title": "Duet", "album": "Blue", "artist": "Ann; abe"})
    assert list(await by_name(server, "artists")) == ["abe", "Ann", "Bob", "Cy"]
    assert list(await by_name(server, "artists", album_artists_only=True)) == ["Ann", "Bob", "Cy"]
    assert list(await by_name(server, "artists", keyword="B")) == ["Bob", "abe"]  # the best first
    assert list(await by_name(server, "artists", keyword="B", offset=1)) == ["abe"]


async def test_an_album_and_its_artist_go_with_their_last_song(server, library):
    album, artist = (await by_name(server, "albums"))["Coda"], await by_name(server, "artists")
    await server.call(f"DELETE /songs/{library['Charlie']}")
    await server.call(f"GET /albums/{album['id']}", status=404)
    await server.call(f"GET /artists/{artist['Cy']['id']}", status=404)
    assert list(await by_name(server, "artists")) == ["Ann", "Bob"]


async def test_a_composer_is_listed_only_when_asked_for(server, add_songs):
    await add_songs({"title": "Air", "album": "Suites", "artist": "Ann", "composer": "Bach"})
    for query, names in [
        ({}, ["Ann"]),
        ({"kind": "any", "rating": 0, "starred": "false"}, ["Ann"]),
        ({"keyword": "bach"}, ["Bach"]),
        ({"role": "composer"}, ["Bach"]),
    ]:
        artists = (await server.call("GET /artists", **query))["artists"]
        assert [artist["name"] for artist in artists] == names, query


async def test_a_merged_albums_id_still_filters_songs(server, add_songs):
    there = {"artist": "Ann", "folder": b"/music/Ann"}
    _, b = await add_songs(*({"title": name, "album": name, **there} for name in ("One", "Two")))
    old = (await server.call(f"GET /songs/{b}"))["album_id"]
    await server.ctx.songs.edit(b, {"album": "One"})
    assert (await server.call(f"GET /songs/{b}"))["album_id"] != old
    assert (await server.call("GET /songs", album_id=old))["total"] == 2


async def test_an_artists_star_follows_once_all_their_songs_have_a_new_name(server, add_songs):
    ids = await add_songs(*({"title": title, "artist": "Bjork"} for title in "ab"))
    [artist] = (await server.call("GET /artists"))["artists"]
    await server.call(f"PUT /marks/artist/{artist['id']}", {"starred": True})
    for changed, name, starred in [
        (ids[:1], "Björk", ["Bjork"]),
        (ids[1:], "Björk", ["Björk"]),
        (ids, "Someone else", []),
        (ids, "Björk", ["Björk"]),
    ]:
        for id in changed:
            await server.ctx.songs.edit(id, {"artist": name})
        found = (await server.call("GET /artists", starred="true"))["artists"]
        assert [each["name"] for each in found] == starred
