import pytest

from soundpost.testing import PASSWORD

KNOWN = "http://Ann:Key@radio.example/Live?Q=1"


async def add(server, *urls):
    radios = [{"title": "Jazz", "url": url} for url in urls]
    added = await server.call("POST /songs/radio", radios, status=201)
    return [song["id"] for song in added["songs"]]


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        (KNOWN, "HTTP://Ann:Key@RADIO.example:80/Live?Q=1"),
        ("HTTPS://Radio.Example:443", "https://radio.example/"),
        ("http://[2001:DB8::1]/a", "http://[2001:db8::1]:80/a"),
    ],
)
async def test_an_address_is_known_in_any_spelling(start_server, stored, typed):
    [id] = await add(server := await start_server(), stored)
    assert await add(server, typed) == [id]
    verdict = await server.call("POST /songs/check-address", {"url": typed, "type": "radio"})
    assert verdict["known"]["id"] == id
    query = {"u": "admin", "p": PASSWORD, "f": "json", "name": "Jazz", "streamUrl": typed}
    async with server.anonymous.get("/rest/createInternetRadioStation", params=query) as response:
        assert (await response.json())["subsonic-response"]["status"] == "ok"
    assert (await server.call("GET /songs", type="radio"))["total"] == 1


async def test_what_a_server_may_tell_apart_stays_apart(start_server):
    changes = [("Live", "live"), ("Q", "q"), ("Key", "key"), ("http", "https"), ("e/L", "e:443/L")]
    others = [KNOWN.replace(old, new) for old, new in changes]
    assert len(set(await add(await start_server(), KNOWN, *others))) == 1 + len(others)
