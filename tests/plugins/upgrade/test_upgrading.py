"""Whole upgrades, of servers in processes of their own."""

import signal
import sqlite3
from contextlib import closing

import pytest

from soundpost.testing import until
from soundpost_launcher import Releases, running_build
from support.releases import (
    CANNOT_BE_IMPORTED,
    FIRST,
    MIGRATES,
    SECOND,
    add_playlist,
    outside_its_trial,
    playlists_of,
    serve,
    settled,
    together,
    version_of,
)

pytestmark = pytest.mark.sqlite
BASE = running_build().version
PLUGIN = """
import soundpost
import soundpost_launcher

class Greeter:
    api_version = 1

    def __init__(self):
        assert soundpost_launcher.running_build().version != "%s", "it needs the old release"

    @soundpost.route("GET /greeting")
    async def greet(self) -> str:
        return "hello"
"""


@pytest.fixture
async def running(cli, publisher):
    await cli.run("config", "set", "upgrade.manifest_url", publisher.url)
    server = await serve(cli, "--base-path", "/music")
    await add_playlist(server, "made first")
    return server


async def apply(cli, status=0):
    process = await cli.start("upgrade", "apply")
    assert await process.wait(timeout=300) == status, process.out + process.err
    return process.out + process.err


def leftovers(cli):
    return list((cli.data_dir / ".releases").glob("scratch-*"))


@pytest.mark.long
async def test_two_releases_are_applied_and_undone_under_one_pid(
    cli, running, publisher, built, slim
):
    publisher.publish(built)
    assert (await running.call("GET /upgrade/check"))["latest_version"] == FIRST
    await running.call("POST /upgrade/start", {"version_type": "stable"})
    await add_playlist(running, "made meanwhile")
    assert (await settled(running))["status"] == "idle"
    assert await version_of(running) == FIRST
    assert FIRST in (await cli.run("--version")).out
    assert list(cli.data_dir.glob(".releases/*/aiohttp/__init__.py"))

    publisher.offer(slim(SECOND, MIGRATES).read_bytes(), SECOND)
    assert f"{SECOND} is serving" in await apply(cli)
    assert await version_of(running) == SECOND
    assert await playlists_of(running) == {"made first", "made meanwhile"}
    assert "up to date" in await apply(cli)
    await add_playlist(running, "made last")

    refused = await running.call("POST /upgrade/rollback", status=409)
    assert "restores the snapshot of" in refused["error"]
    assert "Nothing was changed" in (await cli.run("upgrade", "rollback", status=1)).err
    said = (await cli.run("upgrade", "rollback", input="y\n")).out
    await settled(running)
    assert await version_of(running) == FIRST
    assert await playlists_of(running) == {"made first", "made meanwhile"}
    [newer] = cli.data_dir.glob("soundpost-newer-*.db")
    assert str(newer) in said
    with closing(sqlite3.connect(newer)) as database:
        assert "made last" in "".join(database.iterdump())

    await add_playlist(running, "made after the rollback")
    await running.call("POST /upgrade/reset")
    await settled(running)
    assert await version_of(running) == BASE
    assert await playlists_of(running) == {
        "made first",
        "made meanwhile",
        "made after the rollback",
    }
    assert list(cli.data_dir.glob(".releases/[0-9]*")) == []
    assert newer.exists()
    assert running.out.count(f"listening on {running.url} ") == 5
    assert await running.stop() == 0


async def test_a_release_that_fails_its_trial_leaves_the_server_untouched(
    cli, running, publisher, slim
):
    publisher.offer(slim(FIRST, CANNOT_BE_IMPORTED).read_bytes())
    assert "broken on import" in await apply(cli, status=1)
    assert "broken on import" in (await running.call("GET /upgrade/progress"))["error"]
    assert "broken on import" in (await cli.run("upgrade", "check")).out

    failing = {"soundpost/kernel.py": "MIGRATIONS.append(lambda migrator: 1 / 0)"}
    publisher.offer(slim(FIRST, failing).read_bytes())
    assert "ZeroDivisionError" in await apply(cli, status=1)
    assert await playlists_of(running) == {"made first"}
    assert running.out.count("listening on") == 1
    assert leftovers(cli) == []


async def test_a_release_that_migrates_and_then_crashes_is_dropped_and_no_write_is_lost(
    cli, running, publisher, slim
):
    crashing = together(MIGRATES, outside_its_trial("raise RuntimeError('only in earnest')"))
    publisher.offer(slim(FIRST, crashing).read_bytes())
    applying = await cli.start("upgrade", "apply")
    await until(lambda: Releases(cli.data_dir).state().wanted, timeout=300)
    await add_playlist(running, "made just before the restart")
    assert await applying.wait(timeout=300) == 1
    assert "only in earnest" in applying.err
    progress = await settled(running)
    assert "only in earnest" in progress["error"]
    assert "was restored" in progress["error"]
    assert (await running.call("GET /upgrade/check"))["last_failure"] == progress["error"]
    assert await version_of(running) == BASE
    assert await playlists_of(running) == {"made first", "made just before the restart"}


async def test_a_kill_in_mid_install_leaves_the_old_release_and_a_clean_next_attempt(
    cli, running, publisher, slim
):
    publisher.offer(slim(FIRST).read_bytes())
    await running.call("POST /upgrade/start", {"version_type": "stable"})
    await until(lambda: list(cli.data_dir.glob(".releases/scratch-*/pip-*")), timeout=120)
    await running.stop(signal.SIGKILL)

    server = await serve(cli)
    assert await version_of(server) == BASE
    assert "interrupted" in (await server.call("GET /upgrade/progress"))["error"]
    assert leftovers(cli)
    await apply(cli)
    assert await version_of(server) == FIRST
    assert await playlists_of(server) == {"made first"}
    assert (await settled(server))["status"] == "idle"
    assert leftovers(cli) == []


async def test_installed_plugins_come_along_and_one_that_would_break_stops_the_upgrade(
    cli, publisher, slim, tmp_path
):
    (project := tmp_path / "greeter").mkdir()
    (project / "greeter.py").write_text(PLUGIN % FIRST)
    (project / "pyproject.toml").write_text(
        '[build-system]\nrequires = ["flit_core"]\nbuild-backend = "flit_core.buildapi"\n'
        '[project]\nname = "greeter"\nversion = "1"\ndescription = "Greets"\n'
        '[project.entry-points."soundpost.plugins"]\ngreeter = "greeter:Greeter"\n'
    )
    await cli.run("plugins", "install", project)
    await cli.run("plugins", "enable", "greeter")
    await cli.run("config", "set", "upgrade.manifest_url", publisher.url)
    publisher.offer(slim(FIRST).read_bytes())
    assert "it needs the old release" in await apply(cli, status=1)

    publisher.offer(slim(SECOND).read_bytes(), SECOND)
    assert f"{SECOND} is selected" in await apply(cli)
    server = await serve(cli)
    assert (await settled(server))["status"] == "idle"
    assert await version_of(server) == SECOND
    assert await server.call("GET /greeting") == "hello"


async def test_the_trial_runs_no_jobs(cli, music):
    (music / "song.mp3").write_bytes(b"not audio")
    server = await cli.serve()
    await server.stop()
    trial = await cli.serve("--trial", music)
    assert (await trial.call("GET /scan/progress"))["status"] == "idle"
