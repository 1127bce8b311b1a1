"""Whose a playlist is, and who else may see it or add to it."""

import pytest

from soundpost.testing import PASSWORD
from support.playlists import add_files, create, playlists, remote, song_ids, titles

NO_X = {"filter": {"not": {"field": "title", "operator": "starts_with", "value": "x"}}}


@pytest.fixture
async def mia(server):
    return await server.as_user("Mia")


async def test_a_playlist_is_private_and_two_people_may_use_one_name(server, mia):
    songs = await remote(server, "a")
    mine, hers = await create(server, "Mix", songs), await create(mia, "Mix", songs)
    assert (await playlists(mia))["Mix"]["id"] == hers
    assert (await playlists(server))["Mix"]["id"] == mine
    for person, id in ((mia, mine), (server, hers)):
        await person.call(f"GET /playlists/{id}", status=404)
        await person.call(f"DELETE /playlists/{id}", status=404)
        assert await titles(person, id) == []
        assert (await person.call("POST /playlists/batch-delete", {"ids": [id]}))["deleted"] == 0
    for name in ("Mix", "Favorites"):
        await mia.call("POST /playlists", {"name": name}, status=409)


async def test_a_public_playlist_is_only_listened_to(server, mia):
    a, b = await remote(server, "a", "b")
    id = await create(mia, "Mix", [a], public=True)
    for other in (server, await server.as_user("Gus", role="guest")):
        seen = await other.call(f"GET /playlists/{id}")
        assert (seen["owner"], seen["public"], seen["may"]) == ("Mia", True, "listen")
        await other.call(f"POST /playlists/{id}/songs", {"song_ids": [b]}, status=403)
        await other.call(f"DELETE /playlists/{id}/songs/{a}", status=403)
    await server.call(f"PUT /playlists/{id}", {"name": "Mine"}, status=403)
    await server.call(f"DELETE /playlists/{id}", status=403)
    assert await titles(server, id) == ["a"]


async def test_an_owner_who_is_made_a_guest_may_still_take_back(server, mia):
    songs = await remote(server, "a")
    await server.as_user("Leo")
    shared = {"public": True, "contributors": ["admin", "Leo"]}
    ids = [await create(mia, name, songs, **shared) for name in "ABCDE"]
    others = await create(server, "Other", songs, public=True)
    await server.call("PUT /users/2", {"role": "guest", "password": PASSWORD})
    mia = await server.as_user("Mia")
    path = f"/playlists/{ids[0]}"
    await mia.call(f"PUT {path}", {"name": "A", "public": False, "contributors": ["Leo"]})
    for more in ({"public": True}, {"name": "New"}, {"cover_url": ""}):
        await mia.call(f"PUT {path}", more, status=403)
    for name in ("admin", "Nobody"):  # and she does not learn who has an account
        await mia.call(f"PUT {path}", {"contributors": [name]}, status=403)
    await mia.call(f"PUT /playlists/{others}", {"public": False}, status=403)
    await mia.call(f"DELETE /playlists/{others}", status=403)
    await mia.call(f"DELETE /playlists/{ids[1]}")
    await mia.call("POST /playlists/batch-delete", {"ids": [ids[2], others]})
    for endpoint in (f"deletePlaylist?id={ids[3]}", f"updatePlaylist?playlistId={ids[4]}"):
        address = f"/rest/{endpoint}&public=false&u=Mia&p={PASSWORD}&f=json"
        async with server.anonymous.get(address) as response:
            assert (await response.json())["subsonic-response"]["status"] == "ok"
    left = {name: each["public"] for name, each in (await playlists(mia)).items() if each["id"] > 2}
    assert left == {"A": False, "E": False, "Other": True}


async def test_a_contributor_adds_and_takes_back_only_their_own(server, mia):
    a, b = await remote(server, "a", "b")
    await server.call("POST /playlists", {"name": "M", "contributors": ["Nobody"]}, status=400)
    id = await create(server, "Mix", [a], contributors=["mia"])
    assert (await mia.call(f"GET /playlists/{id}"))["may"] == "add"
    await mia.call(f"POST /playlists/{id}/songs", {"song_ids": [b]})
    await mia.call(f"DELETE /playlists/{id}/songs/{a}", status=403)
    await mia.call(f"PUT /playlists/{id}/songs/reorder", {"song_ids": [b, a]}, status=403)
    await mia.call(f"PUT /playlists/{id}", {"public": True}, status=403)
    assert await titles(server, id) == ["a", "b"]
    await mia.call(f"DELETE /playlists/{id}/songs/{b}")
    assert await titles(server, id) == ["a"]
    await server.call(f"PUT /playlists/{id}", {"contributors": []})
    await mia.call(f"GET /playlists/{id}", status=404)


async def test_pins_and_hiding_are_each_persons_own(server, mia):
    id = await create(server, "Mix", await remote(server, "a"), public=True)
    await mia.call(f"PUT /playlists/{id}/pin", {"pinned": True})
    await mia.call(f"PUT /playlists/{id}/visibility", {"hidden": True})
    assert next(iter(await playlists(mia))) == "Mix"
    assert (await mia.call("GET /songs"))["total"] == 0
    mine = await server.call(f"GET /playlists/{id}")
    assert (mine["labels"], mine.get("pinned_at")) == ([], None)
    assert (await server.call("GET /songs"))["total"] == 1


async def test_an_edit_keeps_the_songs_that_its_maker_cannot_see(server, mia):
    a, x, b = await remote(server, "a", "x", "b")
    id, user = await create(mia, "Mix", [a, x, b]), await server.ctx.users.named("Mia")
    await server.call(f"PUT /users/{user.id}", {"limits": NO_X})
    assert (await mia.call(f"GET /playlists/{id}"))["song_count"] == 2
    await mia.call(f"PUT /playlists/{id}/songs/reorder", {"song_ids": [b, a]})
    await mia.call(f"PUT /playlists/{id}/songs/move", {"song_id": x}, status=400)
    await mia.call(f"DELETE /playlists/{id}/songs/{x}")
    await server.call(f"PUT /users/{user.id}", {"limits": {}})
    assert await titles(mia, id) == ["b", "x", "a"]


async def test_playlists_of_folders_are_for_those_who_see_their_songs(serve_music, music):
    add_files(music, "Songs/a.mp3", "Secret/x.mp3")
    server = await serve_music(settings={"playlists.from_folders": True})
    kit, ada = (
        await server.as_user("Kit", limits=NO_X),
        await server.as_user("Ada", role="administrator"),
    )
    assert list(await playlists(kit)) == ["Favorites", "Radio Favorites", "Songs"]
    id = (await playlists(kit))["Songs"]["id"]
    await kit.call(
        f"POST /playlists/{id}/songs", {"song_ids": await song_ids(kit, "a")}, status=403
    )
    async with kit.client.get(f"/api/v1/playlists/{id}/m3u") as response:
        assert (await response.text()).splitlines()[-1] == "Songs/a.mp3"
    await ada.call(f"DELETE /users/{server.ctx.users.first_administrator.id}")
    await ada.call(f"PUT /playlists/{id}", {"public": False})
    assert "Songs" not in await playlists(kit)


async def test_deleting_songs_with_a_playlist_spares_what_others_starred(server, mia):
    a, b = await remote(server, "a", "b")
    await mia.call("POST /playlists/1/songs", {"song_ids": [a]})
    await mia.call(
        f"DELETE /playlists/{await create(mia, 'M', [b])}", delete_songs="true", status=403
    )
    id = await create(server, "Mix", [a, b])
    assert (await server.call(f"DELETE /playlists/{id}", delete_songs="true"))["deleted_songs"] == 0
    assert await titles(mia, 1) == ["a"]
