"""Browsing by tags, lists and search."""

import pytest

from plugins.subsonic.support import column
from soundpost.testing import make_audio


async def test_artists_are_indexed_without_articles_and_accents(app):
    index = (await app("getArtists"))["index"]
    found = {group["name"]: column(group["artist"], "name") for group in index}
    assert found == {"E": ["Émile"], "H": ["The Harbour"]}


async def test_an_artist_leads_to_albums_and_those_to_songs(app, ids):
    artist = await app("getArtist", id=ids["Émile"])
    assert (artist["albumCount"], column(artist["album"], "name")) == (2, ["Amps", "Volts"])
    songs = (await app("getAlbum", id=ids["Volts"]))["song"]
    assert (column(songs), column(songs, "discNumber")) == (["Anode", "Cathode"], [1, 2])
    assert (songs[0]["suffix"], songs[0]["contentType"]) == ("mp3", "audio/mpeg")
    assert songs[0]["path"] == "Emile/Volts/CD1/1.mp3"


async def test_genres_are_counted_and_paged(app):
    genre = (await app("getGenres"))["genre"][0]
    assert genre == {"value": "Electro", "songCount": 3, "albumCount": 2}
    pages = [await app("getSongsByGenre", genre="Electro", count=2, offset=n) for n in (0, 2)]
    assert sorted(column(pages[0]["song"] + pages[1]["song"])) == ["Anode", "Cathode", "Coil"]


async def test_every_album_list_type_has_its_order(app, ids):
    await app("scrobble", id=[ids["Ebb"], ids["Flow"], ids["Coil"]], time=[10**12] * 2)
    await app("setRating", id=ids["Volts"], rating=5)
    await app("setRating", id=ids["Amps"], rating=2)
    await app("star", albumId=ids["Tides"])
    assert await app.albums("alphabeticalByName") == ["Amps", "Tides", "Volts"]
    assert await app.albums("alphabeticalByArtist") == ["Amps", "Volts", "Tides"]
    assert await app.albums("frequent") == ["Tides", "Amps"]
    assert await app.albums("recent") == ["Amps", "Tides"]
    assert await app.albums("highest") == ["Volts", "Amps"]
    assert await app.albums("starred") == ["Tides"]
    assert await app.albums("byGenre", genre="Folk") == ["Tides"]
    assert await app.albums("byYear", fromYear=1990, toYear=2005) == ["Tides", "Amps"]
    assert await app.albums("byYear", fromYear=2020, toYear=2000) == ["Volts", "Amps"]
    assert sorted(await app.albums("random")) == ["Amps", "Tides", "Volts"]
    assert await app.code("getAlbumList2", type="byYear") == 10
    assert await app.code("getAlbumList2", type="loudest") == 0


async def test_the_newest_album_comes_first(app, library):
    make_audio(library / "Late/1.mp3", album="Late")
    await app.server.scan()
    assert await app.albums("newest", size=1) == ["Late"]


async def test_music_with_no_artist_is_reached_through_the_artists(app, library):
    make_audio(library / "Tapes/1.mp3", title="Hiss", artist="")
    await app.server.scan()
    [unknown] = (await app("getArtists"))["index"][-1]["artist"]
    [album] = (await app("getArtist", id=unknown["id"]))["album"]
    assert (unknown["name"], album["artist"]) == ("Unknown Artist", "Unknown Artist")
    assert column((await app("getAlbum", id=album["id"]))["song"]) == ["Hiss"]


async def test_an_album_list_has_pages_of_at_most_500_and_ends_with_an_empty_one(bare, server):
    songs = [{"title": "x", "album": f"{n}", "url": f"https://a.example/{n}"} for n in range(501)]
    for part in (songs[:300], songs[300:]):
        await server.call("POST /songs/remote", part, status=201)
    bare.schemas = None  # checking 500 albums takes seconds, and other tests check their shape
    pages = [await bare.albums("newest", size=9999, offset=offset) for offset in (0, 500, 501)]
    assert list(map(len, pages)) == [500, 1, 0]
    assert len({*pages[0], *pages[1]}) == 501


async def test_an_empty_search_pages_through_everything(app):
    for query in ("", '""'):
        only_songs = {"query": query, "artistCount": 0, "albumCount": 0, "songCount": 2}
        pages = [await app("search3", songOffset=n, **only_songs) for n in (0, 2, 4, 6)]
        titles = [title for page in pages for title in column(page["song"])]
        assert sorted(titles) == ["Anode", "Cathode", "Coil", "Ebb", "Flow"]
        assert pages[0]["artist"] == pages[0]["album"] == pages[-1]["song"] == []
    rest = await app("search3", query="", artistOffset=1, albumOffset=2, songCount=0)
    assert [len(rest[kind]) for kind in ("artist", "album", "song")] == [1, 1, 0]


@pytest.mark.parametrize("query", ["emile", "em", "emile o"])
async def test_a_search_pages_in_one_order_whatever_the_length_of_its_words(app, query):
    pages = [await app("search3", query=query, songCount=2, songOffset=n) for n in (0, 2, 4)]
    ids = [int(song["id"]) for page in pages for song in page["song"]]
    assert [len(page["song"]) for page in pages] == [2, 1, 0]
    assert ids == sorted(set(ids))


async def test_search_ignores_case_accents_and_a_trailing_star(app):
    for endpoint in ("search2", "search3"):
        found = await app(endpoint, query="EMIL*")
        assert [len(found[kind]) for kind in ("artist", "album", "song")] == [1, 2, 3]
    assert column((await app("search3", query='"emile cath"'))["song"]) == ["Cathode"]
    assert not any((await app("search3", query="%")).values())


async def test_random_songs_keep_to_their_filters(app):
    assert len((await app("getRandomSongs", size=2))["song"]) == 2
    assert column((await app("getRandomSongs", genre="Electro", toYear=2009))["song"]) == ["Coil"]


async def test_top_songs_are_the_artists_most_played(app, ids):
    await app("scrobble", id=[ids["Anode"], ids["Coil"], ids["Coil"], ids["Ebb"]])
    assert column((await app("getTopSongs", artist="Émile"))["song"]) == ["Coil", "Anode"]
