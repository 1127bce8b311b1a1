import io
import json

import pytest
from aiohttp import web
from PIL import Image

from soundpost import CHROMAPRINT, Unavailable
from soundpost.testing import make_audio, run_cli
from soundpost_musicbrainz import MusicBrainz

RELEASE, GROUP, OTHER = (f"{digit * 8}-1111-4111-8111-111111111111" for digit in "abc")
KEY = "an-application-key"
Image.new("RGB", (8, 8), "red").save(_encoded := io.BytesIO(), "JPEG")
FRONT = _encoded.getvalue()
TIDES = {"title": "Ebb", "artist": "Harbour", "album": "Tides", "date": "1999"}


def group(id=GROUP, title="Tides", artist="Harbour", date="1999-05-01", kind="Album"):
    credit = [{"name": artist, "artist": {"id": OTHER, "name": artist}}]
    about = {"primary-type": kind, "first-release-date": date, "artist-credit": credit}
    return {"id": id, "score": 100, "title": title, **about}


def list_groups(origin, *groups):
    reply = {"count": len(groups), "offset": 0, "release-groups": groups}
    origin.serve("/ws/2/release-group", json.dumps(reply).encode())


def archive(origin, entity, id):
    location = origin.serve(f"/download/{id}.jpg", FRONT)
    origin.serve(f"/{entity}/{id}/front-500", status=307, headers={"Location": location})


@pytest.fixture
def start(start_server, origin, tmp_path, monkeypatch):
    monkeypatch.delenv("ACOUSTID_API_KEY", raising=False)

    async def start(seconds=1, **tags):
        make_audio(tmp_path / "Tides/1.flac", seconds, **tags)
        settings = {
            **{f"musicbrainz.{name}": origin.url for name in ("url", "covers_url", "acoustid_url")},
            "musicbrainz.contact": "owner@example.com",
            "metadata.wait_seconds": 30,
            "metadata.retry_seconds": 0,
            "scanner.folders": [str(tmp_path)],
            "scanner.watch": False,
        }
        server = await start_server({"musicbrainz": MusicBrainz}, settings=settings)
        await server.scan_ended()
        return server

    return start


async def finder(server):
    return (await server.call("GET /metadata"))["providers"][0]


async def test_a_tagged_release_needs_no_search(start, origin):
    archive(origin, "release", RELEASE)
    server = await start(**TIDES, musicbrainz_albumid=RELEASE)
    assert await server.call("GET /albums/1/cover") == FRONT
    assert len(origin.requests) == 2


async def test_a_release_without_art_gets_its_groups(start, origin):
    release = {"id": RELEASE, "release-group": {"id": GROUP, "primary-type": None}}
    origin.serve(f"/ws/2/release/{RELEASE}", json.dumps(release).encode())
    archive(origin, "release-group", GROUP)
    server = await start(**TIDES, musicbrainz_albumid=RELEASE)
    assert await server.call("GET /albums/1/cover") == FRONT


async def test_an_album_is_searched_for_by_name_and_told_apart_by_year(start, origin):
    name = 'The "Tides"'
    list_groups(origin, group(OTHER, name, date="2008"), group(title=name))
    archive(origin, "release-group", GROUP)
    server = await start(**TIDES | {"album": f"{name} (Deluxe Edition)"})
    assert await server.call("GET /songs/1/cover") == FRONT
    search = origin.requests[0]
    assert search.query["query"].startswith(r'releasegroup:"The \"Tides\"" AND (artist:"Harbour"')
    assert search.query["fmt"] == "json"
    assert search.headers["User-Agent"].endswith(" ( owner@example.com )")


@pytest.mark.parametrize(
    "groups",
    [
        [],
        [group(title="Tides II"), group(artist="Harbour Lights")],
        [group(), group(OTHER)],
        [group(kind="Single")],
        [group(OTHER)],
    ],
    ids=["none", "others", "two alike", "its single", "no art"],
)
async def test_a_doubtful_match_is_a_miss(start, origin, groups):
    list_groups(origin, *groups)
    archive(origin, "release-group", GROUP)
    server = await start(**TIDES, tracknumber="9")
    await server.call("GET /albums/1/cover", status=404)
    assert (await finder(server))["missed"] == 1


async def test_a_folders_name_is_not_searched_for(start, origin):
    server = await start(artist="Harbour", musicbrainz_albumid="../not-an-id")
    await server.call("GET /albums/1/cover", status=404)
    assert origin.requests == []


async def test_no_contact_and_throttling_are_no_misses(start, origin):
    origin.serve("/ws/2/release-group", status=503, headers={"Retry-After": "3600"})
    server = await start(**TIDES)
    await server.configure({"musicbrainz.contact": ""})
    await server.call("GET /albums/1/cover", status=404)
    assert "musicbrainz.contact" in (await finder(server))["last_error"]
    assert origin.requests == []
    await server.configure({"musicbrainz.contact": "owner@example.com"})
    for _ in range(2):
        await server.call("GET /albums/1/cover", status=404)
    assert len(origin.requests) == 1
    assert (await finder(server))["missed"] == 0


def recording(title, sources, duration=20, albums=()):
    about = {"artists": [{"id": OTHER, "name": "Harbour"}], "releasegroups": list(albums)}
    return {"id": RELEASE, "title": title, "duration": duration, "sources": sources, **about}


@pytest.fixture
def lookups(origin):
    albums = [
        {"title": "Hits", "type": "Album", "secondarytypes": ["Compilation"]},
        {"title": "Tides", "type": "Album"},
    ]
    heard = [recording("Ebbe", 1), recording("Ebb", 40, albums=albums), {"id": OTHER}]
    results = [
        {"id": GROUP, "score": 0.97, "recordings": [*heard, recording("Long mix", 90, 400)]},
        {"id": OTHER, "score": 0.4, "recordings": [recording("Faint", 99)]},
        {"id": RELEASE, "score": 0.9},
    ]
    forms = []

    async def lookup(request):
        forms.append(form := await request.post())
        if form["client"] != KEY:
            error = {"code": 4, "message": "invalid API key"}
            return web.json_response({"status": "error", "error": error}, status=400)
        return web.json_response({"status": "ok", "results": results})

    origin.handle("/v2/lookup", lookup)
    return forms


@pytest.fixture
async def untagged(start, lookups):
    server = await start(20)
    try:
        await server.ctx.services.get(CHROMAPRINT).require()
    except Unavailable as error:
        pytest.skip(str(error))
    await server.configure({"fingerprint.timeout": 600})
    await server.call("PUT /providers/acoustid", {"key": KEY})
    return server


@pytest.mark.sqlite
async def test_the_command_suggests_tags_for_untagged_files(untagged):
    assert "97% Harbour - Ebb [Tides]" in await run_cli(untagged.data_dir, "musicbrainz", "suggest")


async def test_an_untagged_file_gets_suggestions_that_can_be_accepted(untagged, lookups):
    server = untagged
    found = (await server.call("GET /musicbrainz/songs/1/suggestions"))["suggestions"]
    assert [(each["title"], each["album"]) for each in found] == [("Ebb", "Tides"), ("Ebbe", "")]
    assert lookups[0]["duration"] == "20" and lookups[0]["fingerprint"].startswith("AQ")
    assert await server.call("GET /musicbrainz/untagged") == {"ids": [1]}

    await server.call("PUT /songs/1/tags", found[0])
    assert await server.call("GET /musicbrainz/untagged") == {"ids": []}


async def test_a_suggestion_is_accepted_on_the_page(untagged, browser):
    browser.expect_status(404)  # no cover is found
    page = await browser.open(untagged, "#/manage/library")
    await page.get_by_role("link", name="See them").click()
    await page.get_by_role("button", name="More for").click()
    await page.get_by_role("menuitem", name="Edit").click()
    await page.get_by_role("button", name="Suggest tags").click()
    await page.get_by_role("button", name="Use Ebb · Harbour · Tides").click()
    await page.get_by_role("heading", name="Ebb").wait_for()
    assert await untagged.call("GET /musicbrainz/untagged") == {"ids": []}


async def test_a_missing_or_wrong_key_is_named_but_not_shown(start, lookups, origin, caplog):
    server = await start()
    refusal = await server.call("GET /musicbrainz/songs/1/suggestions", status=502)
    assert "providers set acoustid" in refusal["error"] and lookups == []
    wrong = await server.call("POST /providers/acoustid/test", {"key": "a-wrong-key"})
    assert not wrong["ok"] and "refuses the key" in wrong["message"]
    assert "a-wrong-key" not in f"{wrong} {caplog.text} {origin.requests[0].url}"
    assert (await server.call("POST /providers/acoustid/test", {"key": KEY}))["ok"]
