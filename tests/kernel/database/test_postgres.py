"""What only PostgreSQL does. The rest of the suite runs on it too, with `--postgres`."""

import asyncio

import pytest

from plugins.scanner.support import picture, write
from soundpost import Conflict
from soundpost.testing import PASSWORD, USERNAME, make_audio, until

# These choose their databases themselves.
pytestmark = pytest.mark.sqlite


@pytest.fixture
async def two(cluster, postgres, cli, music, tmp_path):
    """Two server processes with their own data folders, started at once on one new database."""
    make_audio(music / "song.mp3", title="Shared")
    write(music / "cover.jpg", picture())
    cli.env["SOUNDPOST_DATABASE"] = postgres.url_for(cli.data_dir)
    await asyncio.gather(
        cli.run("config", "set", "covers.folder", tmp_path / "covers"), cli.run("plugins", "list")
    )
    return await asyncio.gather(
        *(cli.serve(music, "--data-dir", tmp_path / name) for name in ("one", "other"))
    )


def answers(server, line, status):
    async def does():
        method, _, path = line.partition(" ")
        async with server.client.request(method, f"/api/v1{path}") as response:
            return response.status == status

    return until(does)


async def test_what_is_done_on_one_server_holds_on_the_other(two):
    one, other = two
    other.client.headers["Authorization"] = one.client.headers["Authorization"]
    for server in two:
        await answers(server, "GET /songs/1/cover", 200)
        assert (await server.call("GET /songs"))["total"] == 1

    async def follows():
        return (await other.call("GET /configs/cache.max_size"))["value"] == "5"

    await one.call("PUT /configs/cache.max_size", {"value": "5"})
    await until(follows)
    await one.call("POST /plugins/songs/disable")
    await answers(other, "GET /songs", 503)
    await one.call("POST /auth/logout")
    await answers(other, "GET /plugins", 401)


async def test_a_lowered_role_and_a_removal_hold_on_the_other_server(two):
    one, other = two
    mia = {"name": "Mia", "password": "hers", "role": "administrator"}
    await one.call("POST /users", mia, status=201)
    await other.sign_in("hers", "Mia")  # before it has heard of her
    await other.call("GET /users")
    app = await other.call("POST /apps", {"name": "phone"}, status=201)

    async def subsonic_error(endpoint):
        query = {"u": "Mia", "p": app["password"], "f": "json"}
        answer = await (await other.client.get(f"/rest/{endpoint}", params=query)).json()
        return answer["subsonic-response"].get("error", {}).get("code")

    assert await subsonic_error("getUsers") is None
    await one.call("PUT /users/2", {"role": "guest"})
    await answers(other, "GET /users", 403)
    assert (await subsonic_error("getUsers"), await subsonic_error("ping")) == (50, None)
    await one.call("DELETE /users/2")
    await answers(other, "GET /me", 401)

    async def is_refused():
        return await subsonic_error("ping") == 40

    await until(is_refused)  # her token went with her row, and the list of users follows


async def test_only_one_server_scans_at_a_time(postgres, open_kernel):
    one, other = await open_kernel(), await open_kernel()
    job = one.jobs.start("scan", lambda _job: asyncio.Event().wait())
    with pytest.raises(Conflict, match="already running"):
        other.jobs.start("scan", lambda _job: asyncio.sleep(0))
    job.cancel()
    await job.wait()
    await other.jobs.start("scan", lambda _job: asyncio.sleep(0)).wait()


async def test_a_restart_gives_503_and_then_recovers(cluster, two, music):
    server = two[0]
    await answers(server, "GET /songs/1", 200)
    cluster.stop()
    try:
        refusal = (await server.call("GET /songs", status=503))["error"]
        assert f"on 127.0.0.1:{cluster.port} failed" in refusal
        await server.call("POST /songs/1/played", status=503)
        await server.call("POST /scan", status=503)
    finally:
        cluster.start()

    assert (await server.call("GET /songs"))["total"] == 1
    await server.call("POST /songs/1/played", status=204)
    make_audio(music / "new.mp3", seed=1)
    await answers(server, "POST /scan", 200)
    await answers(server, "GET /songs/2", 200)
    assert "for@logs" not in server.err and "for%40logs" not in server.err


async def test_a_copy_keeps_ids_sign_ins_and_search_results(postgres, cli, music):
    titles = ["Déjà Vu", "zebra", "Ångström", "晴天", "U2 100%", "a_b", "Zoo", "AC/DC"]
    for number, title in enumerate(titles):
        make_audio(music / f"{number}.mp3", seed=number, title=title, artist="Someone")
    await cli.run("scan", music)
    old = await cli.serve()
    await old.call("DELETE /songs/8")
    playlist = await old.call("POST /playlists", {"type": "normal", "name": "Mine"}, status=201)
    await old.call(f"POST /playlists/{playlist['id']}/songs", {"song_ids": [5, 2, 7]})

    async def seen(server):
        keywords = ["", "deja", "u2", "晴", "%", "_", "ST ONE", "ac/dc", "zo", "nothing"]
        found = [await server.call("GET /songs", keyword=word, sort="title") for word in keywords]
        return found, await server.call(f"GET /playlists/{playlist['id']}/song-ids")

    before, url = await seen(old), postgres.url_for(cli.data_dir)
    assert "Stop the server" in (await cli.run("database", "copy", url, status=1)).err
    token = old.client.headers["Authorization"]
    await old.stop()
    await cli.run("plugins", "disable", "scanner")
    await cli.run("database", "copy", url)
    assert "not empty" in (await cli.run("database", "copy", url, status=1)).err

    new = await cli.serve("--database", url, sign_in=False)
    new.client.headers["Authorization"] = token
    assert await seen(new) == before
    await new.call("POST /auth/login", {"username": USERNAME, "password": PASSWORD})
    radio = {"title": "New", "url": "https://radio.example/"}
    assert (await new.call("POST /songs/radio", [radio], status=201))["songs"][0]["id"] == 9

    assert (await cli.run("apps", "list")).err.count("but the last server") == 1
    assert (await cli.run("apps", "list", "--database", url)).err == ""


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        (":not%2F", "password authentication failed"),
        ("/postgres", "does not exist"),
        ("%40", "malformed"),
    ],
)
async def test_a_wrong_url_is_explained_without_its_password(cluster, cli, wrong, cause):
    url = cluster.url("postgres").replace(wrong, f"{wrong[:1]}x{wrong[1:]}x")
    error = (await cli.run("doctor", "--database", url, status=1)).err
    assert cause in error and "logs" not in error and "Traceback" not in error
