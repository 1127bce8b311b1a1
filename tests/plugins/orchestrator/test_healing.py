"""Each way in which a source dies ends in the right audio or a clear 502, with nothing bad kept."""

import asyncio
import json

import aiohttp
import pytest

from soundpost import Candidate, Download
from soundpost.testing import until
from support.sources import SONG, song_bytes

PAGE = b"<!DOCTYPE html><title>Sign in</title>" + b" " * 100


async def hang(*_):
    await asyncio.Event().wait()


async def crash(*_):
    raise KeyError("track")


def stall(world):
    world.origin.serve("/home", song_bytes(), stop_at=10, resume=asyncio.Event())


DEATHS = {
    "404": (lambda w: None, "answered 404", "network_fail"),
    "page": (lambda w: w.origin.serve("/home", PAGE), "a web page", "probe_fail"),
    "noise": (lambda w: w.origin.serve("/home", bytes(5000)), "not audio", "probe_fail"),
    "empty": (lambda w: w.origin.serve("/home"), "after 0 bytes", "network_fail"),
    "preview": (
        lambda w: w.origin.serve("/home", song_bytes(seconds=30)),
        "30 s of audio, and 40 s were expected",
        "validation_fail",
    ),
    "cut file": (
        lambda w: w.origin.serve("/home", song_bytes()[: len(song_bytes()) * 9 // 10]),
        "cut off: 36 s of audio",
        "validation_fail",
    ),
    "cut connection": (
        lambda w: w.origin.serve("/home", song_bytes(), stop_at=9000),
        "connection broke",
        "network_fail",
    ),
    "stall": (stall, "stalled for 0.3 s", "network_fail"),
    "silence": (lambda w: w.origin.handle("/home", hang), "No audio came", "network_fail"),
    "hanging plugin": (
        lambda w: setattr(w.home, "on_fetch", hang),
        "home.fetch_url did not answer within 1 s",
        "plugin_invocation_fail",
    ),
    "raising plugin": (
        lambda w: setattr(w.home, "on_fetch", crash),
        "home.fetch_url raised KeyError",
        "plugin_invocation_fail",
    ),
}


async def test_a_dead_link_is_named_once(world):
    song = await world.server.add({"title": "Gone", "url": f"{world.origin.url}/absent"})
    assert "failed. 127.0.0.1 answered 404" in await world.refusal(song["id"])


@pytest.mark.parametrize("death", DEATHS)
async def test_a_dead_source_gives_a_clear_error_or_the_same_recording(world, death):
    kill, reason, result = DEATHS[death]
    kill(world)
    await world.server.configure(
        {
            "orchestrator.source_timeouts": {"home": 1},
            "orchestrator.stall_timeout": 0.3,
            "orchestrator.stream_after": 60,
            "orchestrator.heal_cooldown": 0,
        }
    )
    id = await world.add()

    error = await world.refusal(id)
    assert error.startswith("All sources failed. home: ") and reason in error
    assert world.on_disk() == []
    assert (await world.health("home"))["last_failures"][0]["result"] == result

    await world.server.configure({"orchestrator.source_timeouts": {"home": 1, "mirror": 60}})
    right = world.offer("mirror", song_bytes(seed=1))
    assert await world.play(id) == right
    assert world.on_disk() == [right]


async def test_a_healed_song_keeps_its_identity_and_says_what_happened(world):
    world.offer("mirror", song_bytes(seed=1), title="PAPER LANTERNS (2011 Remaster)")
    id = await world.add()
    await world.play(id)

    song = await world.server.call(f"GET /songs/{id}")
    assert (song["title"], song["plugin_entry_path"]) == ("Paper Lanterns", "mirror")
    assert song["origin"]["plugin_entry_path"] == "home"
    substitute = (await world.server.call(f"GET /songs/{id}/source"))["substitute"]
    assert substitute["title"] == "PAPER LANTERNS (2011 Remaster)"
    assert "404" in substitute["reason"]
    assert await world.add() == id
    assert [hint and hint.title for hint in world.home.hints] == ["Paper Lanterns"]
    assert (world.mirror.hints, world.home.queries) == ([None], [])


async def test_another_recording_is_never_downloaded(world):
    world.offer("mirror", song_bytes(seed=1), title="Paper Lanterns (Live)")
    world.offer("spare", song_bytes(seed=2), artist="Dana Whitlock")

    error = await world.refusal(await world.add())
    assert "another version: live" in error and "another artist" in error
    assert [request.path for request in world.origin.requests] == ["/home"]


async def test_a_candidate_is_judged_again_by_its_measured_length(world):
    world.offer("mirror", song_bytes(seed=1, seconds=52), duration=None)
    assert "it lasts 52 s instead of 40 s" in await world.refusal(await world.add())
    assert world.on_disk() == []


async def test_candidates_are_tried_in_rank_order_four_attempts_in_all(world):
    for number in range(5):
        world.offer("mirror", PAGE, f"/{number}", duration=44 - number)
    error = await world.refusal(await world.add())
    assert [request.path for request in world.origin.requests] == ["/home", "/4", "/3", "/2"]
    assert error.count("a web page") == 3


async def test_broken_searches_do_not_keep_a_good_one_from_healing(world):
    await world.server.configure({"orchestrator.search_timeout": 0.5})
    world.mirror.on_search = hang
    right = world.offer("spare", song_bytes(seed=2))
    assert await world.play(await world.add()) == right


async def test_a_song_is_searched_for_once_in_the_cooldown(world):
    id = await world.add()
    await world.refusal(id)
    right = world.offer("mirror", song_bytes(seed=1))
    assert "a short while ago" in await world.refusal(id)
    assert len(world.mirror.queries) == 1

    await world.server.configure({"orchestrator.heal_cooldown": 0})
    assert await world.play(id) == right


async def test_healing_goes_on_after_the_request_has_given_up(world):
    await world.server.configure({"orchestrator.heal_wait": 0.05})
    right, found = world.offer("mirror", song_bytes(seed=1)), asyncio.Event()

    async def slow_search(_query):
        await found.wait()

    world.mirror.on_search = slow_search
    id = await world.add()
    assert "is being sought" in await world.refusal(id)
    assert await world.work() == [(id, "reassign")]

    found.set()
    await until(world.is_idle)
    assert world.on_disk() == [right]


async def test_a_stream_that_fails_midway_is_aborted_and_healed_under_a_new_etag(world):
    bad, rest = song_bytes()[:100_000], asyncio.Event()
    world.origin.serve("/home", bad, stop_at=50_000, resume=rest)
    right = world.offer("mirror", song_bytes(seed=1))
    id = await world.add()

    async with world.open(id) as first:
        assert await first.content.readexactly(1000) == bad[:1000]
        rest.set()
        with pytest.raises(aiohttp.ClientPayloadError):
            await first.read()
    resuming = {"Range": "bytes=1000-", "If-Range": first.headers["ETag"]}
    async with world.open(id, resuming) as second:
        assert (second.status, await second.read()) == (200, right)
    assert world.on_disk() == [right]


async def test_a_slow_substitute_is_checked_before_a_byte_is_sent(world):
    await world.server.configure({"orchestrator.stream_after": 0})
    world.offer("mirror", b"")
    world.origin.serve("/mirror", song_bytes(seconds=30), seconds=0.3)
    assert "too short" in await world.refusal(await world.add())


async def test_the_origin_is_tried_again_when_the_audio_is_next_needed(world):
    world.offer("mirror", song_bytes(seed=1))
    id = await world.add()
    await world.play(id)
    world.origin.serve("/home", own := song_bytes(format="flac"))
    await world.server.call("POST /cache-manage/clean")

    assert await world.play(id) == own
    song = await world.server.call(f"GET /songs/{id}")
    assert (song["plugin_entry_path"], song["format"], "origin" in song) == ("home", "flac", False)


async def test_a_cached_substitute_gives_way_to_the_origin_but_not_in_mid_song(world):
    substitute = world.offer("mirror", song_bytes(seed=1))
    id = await world.add()
    await world.play(id)
    world.origin.serve("/home", own := song_bytes())
    await world.server.configure({"orchestrator.origin_retry": 0})

    assert await world.play(id) == substitute
    await until(lambda: list((world.server.data_dir / "cache").rglob("*.mp3"))[1:])
    async with world.open(id, {"Range": "bytes=5000-"}) as response:
        assert await response.read() == substitute[5000:]
    assert await world.play(id) == own
    assert (await world.server.call(f"GET /songs/{id}/source"))["substitute"] is None


async def test_a_saved_substitute_is_used_without_a_search(world):
    right = world.offer("mirror", song_bytes(seed=1))
    id = await world.add()
    await world.play(id)
    await world.server.call("POST /cache-manage/clean")
    world.mirror.catalogue.clear()
    assert await world.play(id) == right
    assert len(world.mirror.queries) == 1


async def test_what_a_plugin_finds_by_the_hint_is_saved_only_once_it_is_validated(world):
    moved = {"url": world.origin.serve("/moved", PAGE)}

    async def find_again(_source_data):
        return Download(url=moved["url"], source_data=moved)

    world.home.on_fetch = find_again
    id = await world.add()
    await world.refusal(id)
    assert "/home" in (await world.server.call(f"GET /songs/{id}"))["source_data"]

    world.origin.serve("/moved", song_bytes())
    assert await world.play(id) == song_bytes()
    assert json.loads((await world.server.call(f"GET /songs/{id}"))["source_data"]) == moved


async def test_a_plain_link_heals_too_and_gains_its_duration(world):
    right = world.offer("mirror", song_bytes(seed=1))
    id = await world.add(
        plugin_entry_path="", source_data="", url=f"{world.origin.url}/x", duration=0
    )
    assert await world.play(id) == right
    assert round((await world.server.call(f"GET /songs/{id}"))["duration"]) == 40


async def test_a_substitute_that_dies_too_is_replaced(world):
    await world.server.configure({"orchestrator.heal_cooldown": 0})
    world.offer("mirror", song_bytes(seed=1))
    await world.play(id := await world.add())
    world.origin.serve("/mirror", PAGE)
    await world.server.call("POST /cache-manage/clean")
    error = await world.refusal(id)
    assert "home: " in error and "mirror: It is a web page" in error

    right = world.offer("spare", song_bytes(seed=2))
    assert await world.play(id) == right
    source = await world.server.call(f"GET /songs/{id}/source")
    assert source["origin"]["plugin_entry_path"] == "home"
    assert source["substitute"]["plugin_entry_path"] == "spare"
    assert world.origin.hits("/mirror") == 3  # once for each play, and never again as a candidate


async def test_there_is_a_pause_between_candidates_but_none_before_the_first(world):
    await world.server.configure(
        {"orchestrator.min_pause": 600, "orchestrator.max_pause": 900, "orchestrator.heal_wait": 0}
    )
    world.offer("mirror", PAGE)
    world.offer("spare", song_bytes(seed=2), duration=41)
    id = await world.add()
    await world.refusal(id)

    async def first_has_failed():
        return (await world.health("mirror"))["samples"]

    await until(first_has_failed)
    assert (await world.work(), world.spare.hints) == ([(id, "reassign")], [])


@pytest.mark.parametrize(
    ("title", "seconds", "reason"),
    [("Paper Lanterns (Live)", 40, "another version: live"), (SONG["title"], 52, "it lasts 52 s")],
)
async def test_what_a_plugin_finds_by_the_hint_must_be_the_same_recording(
    world, title, seconds, reason
):
    moved = {"url": world.origin.serve("/moved", song_bytes(seconds=seconds))}

    async def find_again(_source_data):
        found = Candidate(key="new", source_data=moved, **SONG | {"title": title})
        return Download(url=moved["url"], found=found)

    world.home.on_fetch = find_again
    assert reason in await world.refusal(await world.add())


async def test_a_new_address_may_have_another_length(world):
    world.origin.serve("/home", song_bytes())
    await world.play(id := await world.add())
    url = world.origin.serve("/new", new := song_bytes(seconds=70))
    await world.server.call(f"PUT /songs/{id}", {"title": "Other", "url": url})
    assert await world.play(id) == new
