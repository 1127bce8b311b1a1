"""What a listed song hides, and what happens when a player sends it back."""

import logging

import pytest

from support.sources import song_bytes

SECRET = "https://me:hush@music.example/a"
SONG = {"title": "A", "url": SECRET, "cover_url": SECRET, "lyric_remote_url": SECRET}


async def add(server, song, kind="remote"):
    return (await server.call(f"POST /songs/{kind}", [song], status=201))["songs"][0]


@pytest.mark.parametrize("login", ["me:hush", "me:hu@sh:hush", "hush", "hush:", ":hush"])
async def test_a_password_is_in_no_listing_error_or_log(world, caplog, login):
    caplog.set_level(logging.DEBUG, "soundpost")
    url = f"{world.origin.url}/gone".replace("://", f"://{login}@")
    song = await add(world.server, dict.fromkeys(SONG, url) | {"title": "A"})
    seen = [song, await world.server.call("GET /songs")]
    for route, status in {"play": 502, "cover": 404, "lyric": 502}.items():
        seen.append(await world.server.call(f"GET /songs/{song['id']}/{route}", status=status))
    assert world.origin.hits("/gone") == 3
    assert all("Authorization" in request.headers for request in world.origin.requests)
    assert "hush" not in f"{seen} {caplog.text}"


@pytest.mark.parametrize("kind", ["remote", "radio"])
async def test_a_song_that_is_sent_back_as_listed_is_unchanged(server, kind):
    listed = await add(server, SONG, kind)
    stored = await server.ctx.songs.get(listed["id"])
    assert await add(server, listed, kind) == listed
    assert await server.call(f"PUT /songs/{listed['id']}", listed) == listed
    await server.call(f"PUT /songs/{listed['id']}", listed | {"url": listed["source_url"]})
    assert await server.ctx.songs.get(listed["id"]) == stored


async def test_a_healed_song_that_is_posted_back_is_not_doubled(world):
    id = await world.add()
    world.offer("mirror", song_bytes())
    await world.play(id)
    listed = await world.server.call(f"GET /songs/{id}")
    assert listed["plugin_entry_path"] == "mirror"
    assert await add(world.server, listed) == listed


async def test_a_song_listed_by_another_server_is_added_by_its_own_address(server, start_server):
    here = await add(server, SONG)
    there = await add(await start_server(), {"title": "B", "url": "https://music.example/b"})
    assert there["url"] == here["url"]
    copy = await add(server, there)
    assert (copy["id"], copy["source_url"]) == (here["id"] + 1, there["source_url"])


async def test_a_mask_is_never_stored_as_the_password(server):
    listed = await add(server, SONG)
    moved = {"title": "A", "url": listed["source_url"] + "/moved"}
    for line, body in [("POST /songs/remote", [moved]), (f"PUT /songs/{listed['id']}", moved)]:
        assert "masked password" in (await server.call(line, body, status=400))["error"]
    await server.call(f"PUT /songs/{listed['id']}/lyrics", listed | {"lyric_source": "url"})
    assert (await server.ctx.songs.get(listed["id"])).lyric_url == SECRET


async def test_a_token_in_the_query_is_masked_and_kept(server):
    url = "https://music.example/a.mp3?id=7&token=hush"
    listed = await add(server, {"title": "A", "url": url})
    assert listed["source_url"] == url.replace("hush", "********")
    line, masked = f"PUT /songs/{listed['id']}", listed["source_url"]
    await server.call(line, {"title": "B", "url": masked})
    await server.call(line, {"title": "B", "url": masked.replace("7", "8")}, status=400)
    assert (await server.ctx.songs.get(listed["id"])).url == url


async def test_a_new_address_replaces_the_source_and_its_cached_audio(world):
    id = await world.add()
    world.origin.serve("/home", song_bytes())
    await world.play(id)
    change = {"title": "A", "url": world.origin.serve("/new", song_bytes(1))}
    assert "plugin_entry_path" not in await world.server.call(f"PUT /songs/{id}", change)
    assert await world.play(id) == song_bytes(1)
