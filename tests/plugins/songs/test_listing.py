from datetime import datetime

import pytest

from soundpost.testing import make_audio

NEWEST_FIRST = ["Charlie", "Bravo", "Écho", "alpha", "Delta"]
ALWAYS = {
    **dict.fromkeys(["id", "year", "file_size", "bit_rate", "sample_rate"], int),
    **dict.fromkeys("type title artist album genre file_path url cover_url format".split(), str),
    **dict.fromkeys(["added_at", "updated_at"], str),
    **dict.fromkeys(["is_live", "is_video"], bool),
    "duration": float,
}


async def titles(server, **query):
    return [song["title"] for song in (await server.call("GET /songs", **query))["songs"]]


async def test_a_scanned_song_has_the_fields_and_types_that_players_cast_to(music, serve_music):
    tags = {"title": "One", "artist": ["Ann", "Bob"], "date": "1999-05-01", "tracknumber": "3/12"}
    path = make_audio(music / "tagged.mp3", isrc="GBAAA9900001", **tags)
    make_audio(music / "bare.mp3")
    server = await serve_music()
    bare, tagged = (await server.call("GET /songs", sort="title", order="asc"))["songs"]
    for song in (bare, tagged):
        assert {name: type(song[name]) for name in ALWAYS} == ALWAYS
        assert song["url"] == f"/api/v1/songs/{song['id']}/play"
        assert datetime.fromisoformat(song["added_at"]).tzinfo
        assert await server.call(f"GET /songs/{song['id']}") == song
    assert [bare[name] for name in ("artist", "album", "year", "cover_url")] == ["", "", 0, ""]
    assert not bare.keys() & {"track", "isrc", "language", "style", "lyric_url", "source_url"}
    expected = {
        "type": "local",
        "artist": "Ann; Bob",
        "artists": ["Ann", "Bob"],
        "year": 1999,
        "track": "3/12",
        "isrc": "GBAAA9900001",
        "format": "mp3",
        "sample_rate": 24000,
        "file_path": str(path),
        "file_size": path.stat().st_size,
        "file_modified_at": "2020-09-13T12:26:40Z",
    }
    assert {name: tagged[name] for name in expected} == expected
    assert 8 <= tagged["bit_rate"] <= 320


async def test_an_empty_library_gives_empty_lists(server):
    assert await server.call("GET /songs") == {"songs": [], "total": 0, "limit": 20, "offset": 0}
    assert await server.call("GET /songs/ids") == {"ids": [], "total": 0}
    assert await server.call("GET /songs/random") == {"songs": [], "total": 0}


async def test_every_filter_agrees_across_list_ids_count_and_random(server, library):
    for query, wanted in [
        ({}, "Delta alpha Écho Bravo Charlie"),
        ({"type": "local", "genre": "", "year": ""}, "Delta alpha Écho Bravo Charlie"),
        ({"exclude_playlist_labels": "none"}, "Delta alpha Écho Bravo Charlie"),
        ({"type": "radio"}, ""),
        ({"keyword": "harl"}, "Charlie"),
        ({"keyword": "bob"}, "Écho Bravo"),
        ({"keyword": "blue bob"}, "Écho"),
        ({"keyword": "gone"}, ""),
        ({"path_prefix": "/music/Blue/"}, "Delta alpha Écho"),
        ({"path_prefix": "/music/%"}, ""),
        ({"genre": "Rock"}, "Delta alpha Écho"),
        ({"genre": "Rock; Pop"}, "alpha"),
        ({"genre": "Roc"}, ""),
        ({"artist": "Bob"}, "Écho Bravo"),
        ({"artist": "Ann; Bob"}, "Écho"),
        ({"album": "amber"}, "Bravo"),
        ({"album": "amb"}, ""),
        ({"language": "eng"}, "Delta alpha Écho"),
        ({"style": "Bebop"}, "Bravo"),
        ({"year": 1999}, "Bravo"),
        ({"decade": 1990}, "Delta alpha Écho Bravo"),
        ({"decade": 1990, "artist": "Bob", "genre": "Rock"}, "Écho"),
    ]:
        ids = [library[title] for title in reversed(wanted.split())]
        page = await server.call("GET /songs", **query)
        assert ([song["id"] for song in page["songs"]], page["total"]) == (ids, len(ids)), query
        assert await server.call("GET /songs/ids", **query) == {"ids": ids, "total": len(ids)}
        assert await server.call("GET /songs/count", **query) == {"count": len(ids)}
        drawn = (await server.call("GET /songs/random", **query))["songs"]
        assert sorted(song["id"] for song in drawn) == sorted(ids)


async def test_every_sort_works_in_both_directions(server, library):
    for sort, ascending in {
        "added_at": "Delta alpha Écho Bravo Charlie",
        "id": "Delta alpha Écho Bravo Charlie",
        "title": "alpha Bravo Charlie Delta Écho",
        "artist": "Écho alpha Delta Bravo Charlie",
        "album": "Bravo Écho alpha Delta Charlie",
        "duration": "alpha Bravo Delta Charlie Écho",
        "updated_at": "Charlie Bravo Écho alpha Delta",
        "file_modified_at": "Bravo Charlie Delta alpha Écho",
        "year": "Écho alpha Delta Bravo Charlie",
        "genre": "Charlie Bravo Écho Delta alpha",
    }.items():
        wanted = ascending.split()
        assert await titles(server, sort=sort, order="ASC") == wanted, sort
        assert await titles(server, sort=sort) == wanted[::-1], sort
        ids = (await server.call("GET /songs/ids", sort=sort, order="asc"))["ids"]
        assert ids == [library[title] for title in wanted]


async def test_genres_sort_without_regard_to_case(server, add_songs):
    await add_songs(*({"title": genre, "genre": genre} for genre in ("Rock", "jazz", "Blues")))
    assert await titles(server, sort="genre", order="asc") == ["Blues", "jazz", "Rock"]


async def test_the_newest_are_so_by_their_dates_which_an_import_may_set(server, library):
    await server.ctx.songs.change(lambda writer: writer.date({library["Charlie"]: 1.0}))
    assert await titles(server) == [*NEWEST_FIRST[1:], "Charlie"]
    assert await titles(server, sort="added_at", order="asc", limit=1) == ["Charlie"]


async def test_an_unknown_sort_gives_the_newest_first(server, library):
    assert await titles(server, sort="colour", order="asc") == NEWEST_FIRST


@pytest.mark.parametrize("order", ["asc", "desc"])
async def test_any_page_is_a_slice_of_the_whole_even_among_ties(server, library, order):
    whole = await titles(server, sort="year", order=order)
    for limit in (1, 2, 5, 6):
        for offset in range(7):
            page = await titles(server, sort="year", order=order, limit=limit, offset=offset)
            assert page == whole[offset : offset + limit]


async def test_paging_has_defaults_and_no_limit_means_everything(server, add_songs):
    await add_songs(*({"title": str(number)} for number in range(25)))
    for query, shown, limit, offset in [
        ({}, 20, 20, 0),
        ({"limit": "many", "offset": "1.5"}, 20, 20, 0),
        ({"limit": "9" * 30}, 20, 20, 0),
        ({"limit": 0}, 25, 0, 0),
        ({"limit": -1, "offset": 1}, 24, -1, 1),
        ({"offset": 2**63 - 1}, 0, 20, 2**63 - 1),
    ]:
        page = await server.call("GET /songs", **query)
        assert (len(page["songs"]), page["limit"], page["offset"]) == (shown, limit, offset)
        assert page["total"] == 25
    assert await titles(server, offset=-3) == await titles(server)
    assert len((await server.call("GET /songs/ids", limit=1))["ids"]) == 25


async def test_random_draws_50_distinct_songs_and_at_most_500(server, add_songs):
    await add_songs(*({"title": str(number)} for number in range(510)))
    for limit, count in [("", 50), (3, 3), (0, 50), ("many", 50), (9999, 500)]:
        drawn = await server.call("GET /songs/random", limit=limit)
        assert len({song["id"] for song in drawn["songs"]}) == drawn["total"] == count
    assert await server.call("GET /songs/random") != await server.call("GET /songs/random")


async def test_an_unknown_or_missing_song_is_404(server, library):
    await server.call("GET /songs/999", status=404)
    assert "missing" in (await server.call(f"GET /songs/{library['Gone']}", status=404))["error"]


async def test_a_wrong_filter_is_refused_by_name(server):
    for name, value in [("type", "tape"), ("year", "soon"), ("decade", "90s"), ("keyword", "\0")]:
        assert name in (await server.call("GET /songs", status=400, **{name: value}))["error"]
