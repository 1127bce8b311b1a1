import pytest


async def titles(server, **query):
    return [song["title"] for song in (await server.call("GET /songs", **query))["songs"]]


async def test_stars_and_ratings_show_filter_and_sort(server, library):
    await server.call(f"PUT /marks/song/{library['Bravo']}", {"starred": True, "rating": 2})
    await server.call(f"PUT /marks/song/{library['alpha']}", {"starred": True})
    marked = await server.call(f"PUT /marks/song/{library['alpha']}", {"rating": 5})
    assert marked == {"starred": True, "rating": 5}
    assert await titles(server, starred="true", sort="rating") == ["alpha", "Bravo"]
    assert await titles(server, rating=3) == ["alpha"]
    assert len(await titles(server, starred="false")) == 3

    await server.call(f"PUT /marks/song/{library['alpha']}", {"starred": False, "rating": 0})
    assert {"starred_at", "rating"}.isdisjoint(await server.call(f"GET /songs/{library['alpha']}"))


@pytest.mark.parametrize("kind", ["album", "artist"])
async def test_albums_and_artists_take_marks_too(server, library, kind):
    first = (await server.call(f"GET /{kind}s"))[f"{kind}s"][0]
    await server.call(f"PUT /marks/{kind}/{first['id']}", {"starred": True, "rating": 4})
    [found] = (await server.call(f"GET /{kind}s", starred="true"))[f"{kind}s"]
    assert (found["id"], found["rating"], "starred_at" in found) == (first["id"], 4, True)


async def test_a_bad_mark_names_its_cause(server, library):
    refused = await server.call(f"PUT /marks/song/{library['alpha']}", {"rating": 6}, status=400)
    assert "rating must be 1 to 5" in refused["error"]
    absent = await server.call("PUT /marks/album/999", {"starred": True}, status=404)
    assert absent["error"] == "There is no album 999"


async def test_bookmarks_are_listed_latest_first_until_deleted(server, library):
    for title, position in (("alpha", 1.5), ("Bravo", 0), ("alpha", 7.25)):
        await server.call(f"PUT /bookmarks/{library[title]}", {"position": position}, status=204)
    found = (await server.call("GET /bookmarks"))["bookmarks"]
    assert [(each["song"]["title"], each["position"]) for each in found] == [
        ("alpha", 7.25),
        ("Bravo", 0),
    ]
    assert (await server.call(f"GET /songs/{library['Bravo']}"))["position"] == 0
    await server.call(f"DELETE /bookmarks/{library['alpha']}", status=204)
    assert len((await server.call("GET /bookmarks"))["bookmarks"]) == 1
    await server.call("PUT /bookmarks/999", {"position": 1}, status=404)


async def test_the_queue_keeps_its_place_when_songs_go(server, library):
    alpha, bravo, delta = (library[title] for title in ("alpha", "Bravo", "Delta"))
    assert (await server.call("GET /queue"))["song_ids"] == []
    saved = {"song_ids": [alpha, bravo, alpha, delta], "current": 3, "position": 2.5}
    await server.call("PUT /queue", saved, status=204)
    await server.call(f"DELETE /songs/{alpha}")
    queue = await server.call("GET /queue")
    assert (queue["song_ids"], queue["current"], queue["position"]) == ([bravo, delta], 1, 2.5)
    await server.call("PUT /queue", saved | {"current": 4}, status=400)


async def test_every_play_is_listed_and_only_finished_ones_count(server, library):
    for title, kind in (("alpha", "finish"), ("Bravo", "skip"), ("Delta", "finish")):
        await server.call(f"POST /songs/{library[title]}/played", status=204, type=kind)
    finished, skipped = [await server.call("GET /plays", kind=k) for k in ("finish", "skip")]
    assert [play["song"]["title"] for play in finished["plays"]] == ["Delta", "alpha"]
    assert [
        (play["song"]["title"], play["song"].get("play_count")) for play in skipped["plays"]
    ] == [("Bravo", None)]
    [blue] = (await server.call("GET /albums", sort="play_count", limit=1))["albums"]
    assert (blue["name"], blue["play_count"]) == ("Blue", 2)


async def test_a_bookmarks_note_outlasts_the_place_that_a_player_keeps(server, library):
    async def saved():
        found = (await server.call("GET /bookmarks"))["bookmarks"]
        return [(each["position"], each["comment"]) for each in found]

    noted, plain = (f"/bookmarks/{library[title]}" for title in ("alpha", "Bravo"))
    await server.call(f"PUT {noted}", {"position": 1, "comment": "Here"}, status=204)
    await server.call(f"PUT {noted}", {"position": 2}, status=204)
    assert await saved() == [(2, "Here")]
    await server.call(f"PUT {plain}", {"position": 3}, status=204)
    for path in (noted, plain):
        await server.call(f"DELETE {path}", keep_note=True, status=204)
    assert await saved() == [(0, "Here")]
    await server.call(f"DELETE {noted}", status=204)
    assert await saved() == []
