"""Reading a manifest, and refusing what is wrong with it or with a download."""

import asyncio

import pytest
from yarl import URL

from soundpost import Invalid, SourceError
from soundpost.testing import until
from soundpost_launcher import running_build
from soundpost_plugins.upgrade.fetching import next_hop
from support.releases import FIRST, PLATFORM, SECOND, describe, entry

START = "POST /upgrade/start"
STABLE = {"version_type": "stable"}
WHEEL = describe("a-1-py3-none-any.whl", b"a")


@pytest.fixture
async def subscriber(server, publisher):
    await server.configure({"upgrade.manifest_url": publisher.url})
    return server


async def failure(server):
    await server.call(START, STABLE)

    async def failed():
        return (await server.call("GET /upgrade/progress")).get("error")

    error = await until(failed, timeout=120)
    assert server.plugin("upgrade").releases.state().wanted is None
    assert list(server.plugin("upgrade").releases.folder.glob("[0-9]*")) == []
    return error


async def test_without_an_address_there_is_no_update_and_the_answer_says_why(server):
    checked = await server.call("GET /upgrade/check")
    assert (checked["has_update"], checked["updates"]) == (False, {})
    assert "upgrade.manifest_url" in checked["error"]
    assert checked["current"] == vars(running_build())
    idle = {"status": "idle", "progress": 0, "current_step": ""}
    assert await server.call("GET /upgrade/progress") == idle
    await server.call(START, STABLE, status=409)
    await server.call("POST /upgrade/reset", status=409)


async def test_the_routes_need_a_token(server):
    for method, path in (("GET", "check"), ("POST", "start"), ("POST", "reset")):
        async with server.anonymous.request(method, f"/api/v1/upgrade/{path}") as response:
            assert response.status == 401


async def test_the_address_is_https_or_loopback_and_cannot_be_set_over_the_api(server, publisher):
    for wrong in ("http://releases.invalid/m.json", "http://localhost.invalid/", "file:///m.json"):
        with pytest.raises(Invalid):
            await server.configure({"upgrade.manifest_url": wrong})
    await server.configure({"upgrade.manifest_url": "https://releases.invalid/m.json"})
    await server.call("PUT /configs/upgrade.manifest_url", {"value": publisher.url}, status=403)


async def test_only_the_newest_of_the_running_channel_and_build_type_is_offered(
    subscriber, publisher
):
    others = [entry("900.0", channel="dev"), entry("901.0", build_type="lite")]
    publisher.list(entry(SECOND), entry(FIRST), *others)
    checked = await subscriber.call("GET /upgrade/check")
    assert (checked["has_update"], checked["latest_version"]) == (True, SECOND)
    assert checked["release_notes"] == f"Notes on {SECOND}"
    assert checked["updates"]["stable"]["download_url_prefix"] == f"{publisher.origin.url}/files/"
    versions = await subscriber.call("GET /upgrade/versions")
    assert {"stable": versions["stable"]} == checked["updates"]
    assert "stable channel" in versions["dev"]["error"]
    await subscriber.call(START, {"version_type": "dev"}, status=400)
    await subscriber.call(START, {"version_type": "nightly"}, status=400)
    publisher.list(*others)
    assert "no full build" in (await subscriber.call("GET /upgrade/check"))["error"]


@pytest.mark.parametrize("version", [running_build().version, "0.0.1"])
async def test_a_release_that_is_not_newer_is_not_taken(subscriber, publisher, version):
    publisher.list(entry(version))
    assert not (await subscriber.call("GET /upgrade/check"))["has_update"]
    await subscriber.call(START, STABLE, status=409)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"wheel": WHEEL | {"name": "../a.whl"}}, "malformed name"),
        ({"wheel": WHEEL | {"name": "--user.whl"}}, "malformed name"),
        ({"wheel": WHEEL | {"sha256": ""}}, "malformed sha256"),
        ({"wheel": WHEEL | {"size": -1}}, "size"),
        ({"wheel": WHEEL | {"size": 2**31}}, "larger than the limit"),
        ({"version": "9/../..", "wheel": WHEEL}, "malformed version"),
        ({"dependencies": {"another-python": []}}, f"not built for {PLATFORM}"),
        ({"download_url_prefix": "ftp://127.0.0.1/"}, "not HTTPS"),
    ],
)
async def test_an_unusable_release_is_not_offered(subscriber, publisher, changes, cause):
    publisher.list(entry(**changes))
    checked = await subscriber.call("GET /upgrade/check")
    assert not checked["has_update"]
    assert cause in checked["error"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [(b"<html>", "cannot be used"), (b'{"format": 2}', "format"), (b" " * 5 * 2**20, "limit")],
    ids=["html", "later format", "huge"],
)
async def test_an_unusable_manifest_is_explained(subscriber, origin, body, cause):
    origin.serve("/manifest.json", body)
    assert cause in (await subscriber.call("GET /upgrade/check"))["error"]


@pytest.mark.parametrize("target", ["http://releases.invalid/a", "http://127.0.0.1/a"])
def test_no_redirect_leaves_https(target):
    secure = URL("https://releases.invalid/manifest.json")
    assert next_hop(secure, "//cdn.invalid/a") == URL("https://cdn.invalid/a")
    with pytest.raises(SourceError, match="not HTTPS"):
        next_hop(secure, target)


async def test_redirects_are_followed_but_not_past_the_guard(subscriber, origin, start_origin):
    origin.serve("/manifest.json", status=302, headers={"Location": "/moved.json"})
    origin.serve("/moved.json", b'{"format": 1, "releases": []}')
    assert "no full build" in (await subscriber.call("GET /upgrade/check"))["error"]
    other = await start_origin()
    origin.serve("/moved.json", status=302, headers={"Location": other.url})
    assert "private address" in (await subscriber.call("GET /upgrade/check"))["error"]
    assert other.requests == []


async def test_a_manifest_that_cannot_be_fetched_is_named_by_its_setting(subscriber, origin):
    origin.serve("/manifest.json", status=500)
    error = (await subscriber.call("GET /upgrade/check"))["error"]
    assert "upgrade.manifest_url" in error and "answered 500" in error


async def test_the_manifest_is_fetched_through_the_proxy(subscriber, origin, start_origin):
    proxy = await start_origin()
    await subscriber.configure({"network.proxy": proxy.url})
    await subscriber.call("GET /upgrade/check")
    assert (proxy.hits("/manifest.json"), origin.requests) == (1, [])


@pytest.mark.sqlite
@pytest.mark.parametrize(
    ("sent", "cause"),
    [(b"tampered", "checksum"), (b"promised and more", "larger"), (b"promised", "pip could not")],
)
async def test_a_bad_download_is_refused_and_leaves_nothing(subscriber, publisher, sent, cause):
    publisher.origin.serve(publisher.offer(b"promised"), sent, chunked=True)
    assert cause in await failure(subscriber)
    await until(lambda: not list(subscriber.plugin("upgrade").releases.folder.glob("scratch-*")))


@pytest.mark.sqlite
@pytest.mark.parametrize("facts", [{"channel": "dev"}, {"build_type": "lite"}])
async def test_a_wheel_of_another_kind_than_listed_is_refused(subscriber, publisher, slim, facts):
    publisher.offer(slim(FIRST, **facts).read_bytes())
    assert "not the build that the manifest describes" in await failure(subscriber)


@pytest.mark.sqlite
async def test_one_upgrade_runs_at_a_time_and_shows_its_progress(subscriber, publisher, cli):
    path = publisher.offer(content := bytes(1000))
    publisher.origin.serve(path, content, stop_at=500, resume=(resume := asyncio.Event()))
    await subscriber.call(START, STABLE)
    halfway = {"status": "downloading", "progress": 25, "current_step": "Downloading"}

    async def is_halfway():
        return await subscriber.call("GET /upgrade/progress") == halfway

    await until(is_halfway)
    await subscriber.call(START, STABLE, status=409)
    for command in ("apply", "reset"):
        refused = await cli.run("upgrade", command, "--data-dir", subscriber.data_dir, status=1)
        assert "already under way" in refused.err
    resume.set()


async def test_on_postgresql_it_points_to_the_manual_steps(cli, postgres, publisher):
    cli.env["SOUNDPOST_DATABASE"] = postgres.url_for(cli.data_dir)
    publisher.list(entry())
    await cli.run("config", "set", "upgrade.manifest_url", publisher.url)
    assert f"{FIRST} is available" in (await cli.run("upgrade", "check")).out
    assert "docs/guides/postgresql.md" in (await cli.run("upgrade", "apply", status=1)).err
