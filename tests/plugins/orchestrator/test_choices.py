"""Undoing a substitution and pinning a source."""

import pytest

from support.sources import song_bytes


async def steer(world, id, action, body=None, status=200):
    line = (
        f"DELETE /songs/{id}/source/pin"
        if action == "unpin"
        else f"POST /songs/{id}/source/{action}"
    )
    return await world.server.call(line, body, status=status)


@pytest.fixture
async def healed(world):
    """A song of unknown length that plays from `mirror`, and that `spare` has too."""
    world.offer("mirror", song_bytes(seed=1))
    world.offer("spare", song_bytes(seed=2))
    id = await world.add(duration=0)
    assert await world.play(id) == song_bytes(seed=1)
    return id


async def test_an_undone_substitute_is_evicted_and_never_picked_again(world, healed):
    assert (await steer(world, healed, "undo"))["substitute"] is None
    assert world.on_disk() == []
    assert (await world.server.call(f"GET /songs/{healed}"))["duration"] == 0
    assert await world.play(healed) == song_bytes(seed=2)

    await steer(world, healed, "undo")
    assert (await world.refusal(healed)).count("was undone by the owner") == 2


async def test_a_pinned_substitute_stays_until_it_is_unpinned(world, healed):
    source = await steer(world, healed, "pin")
    assert source["pinned"] and "404" in source["substitute"]["reason"]
    world.origin.serve("/home", song_bytes())
    await world.server.call("POST /cache-manage/clean")
    assert await world.play(healed) == song_bytes(seed=1)

    assert not (await steer(world, healed, "unpin"))["pinned"]
    await world.server.call("POST /cache-manage/clean")
    assert await world.play(healed) == song_bytes()


async def test_a_song_pinned_to_its_origin_is_not_healed(world, healed):
    assert (await steer(world, healed, "pin", {"origin": True}))["substitute"] is None
    assert "pinned, so no other source was tried" in await world.refusal(healed)
    await steer(world, healed, "unpin")
    assert await world.play(healed) == song_bytes(seed=1)


async def test_any_search_result_can_be_pinned(world, healed):
    live = world.offer("spare", song_bytes(seconds=70), "/live", title="Paper Lanterns (Live)")
    results = (await world.server.call("GET /sources/search", keyword="lanterns"))["results"]
    source = await steer(world, healed, "pin", results[-1])
    assert source["substitute"]["dedup_key"] == "/live"
    assert source["substitute"]["title"] == "Paper Lanterns (Live)"
    assert await world.play(healed) == live


@pytest.mark.parametrize("pinned", [False, True])
async def test_a_length_that_a_substitute_gave_does_not_shut_out_the_origin(world, healed, pinned):
    world.origin.serve("/home", own := song_bytes(seconds=70))
    await world.server.call("POST /cache-manage/clean")
    if pinned:
        await steer(world, healed, "pin", {"origin": True})
    assert await world.play(healed) == own
    assert round((await world.server.call(f"GET /songs/{healed}"))["duration"]) == 70


async def test_undoing_a_second_substitute_forgets_the_length_that_the_first_gave(world, healed):
    await world.server.configure({"orchestrator.heal_cooldown": 0})
    world.origin.serve("/mirror", status=404)
    await world.server.call("POST /cache-manage/clean")
    assert await world.play(healed) == song_bytes(seed=2)
    await steer(world, healed, "undo")
    assert (await world.server.call(f"GET /songs/{healed}"))["duration"] == 0


async def test_what_cannot_be_steered_is_refused(world):
    id, radio = await world.add(), [{"title": "Waves", "url": world.origin.url}]
    radio_id = (await world.server.call("POST /songs/radio", radio, status=201))["songs"][0]["id"]
    unknown = {"plugin_entry_path": "nobody", "source_data": "1"}
    for song, action, body, status, words in [
        (id, "undo", None, 409, "has no substitute"),
        (id, "pin", unknown, 400, "no running source named 'nobody'"),
        (id, "pin", {"plugin_entry_path": "mirror"}, 400, "source_data is required"),
        (radio_id, "pin", None, 400, "only remote songs"),
        (999, "unpin", None, 404, "999"),
    ]:
        assert words in (await steer(world, song, action, body, status))["error"]


async def test_a_new_address_ends_the_pin_on_the_substitute_that_it_replaces(world, healed):
    await steer(world, healed, "pin")
    title = (await world.server.call(f"GET /songs/{healed}"))["title"]
    edit = {"title": title, "url": f"{world.origin.url}/gone"}
    assert not (await world.server.call(f"PUT /songs/{healed}", edit)).get("pinned")
    assert await world.play(healed) == song_bytes(seed=1)
