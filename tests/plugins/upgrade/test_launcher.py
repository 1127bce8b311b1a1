"""What the base install does about the releases in a data folder."""

import json
import os
import shutil
import signal
import socket

import pytest

from soundpost.testing import until
from soundpost_launcher import Releases, running_build
from soundpost_launcher.arguments import Arguments
from support.releases import (
    CANNOT_BE_IMPORTED,
    FIRST,
    MIGRATES,
    SECOND,
    THIRD,
    add_playlist,
    build_of,
    entry,
    outside_its_trial,
    playlists_of,
    serve,
    settled,
    version_of,
)

pytestmark = pytest.mark.sqlite
BASE = running_build().version


@pytest.fixture
async def select(cli, plant):
    """Select a release, as `apply` does when no server runs."""
    await cli.run("config", "list")

    def select(*arguments, **options):
        releases = plant(*arguments, **options)
        assert releases.carry_out()
        return releases

    return select


async def version(cli, *arguments):
    return (await cli.run(*arguments, "--version")).out.split()[-1]


def edit_state(releases, /, **changes):
    state = json.loads(releases.state_file.read_text())
    releases.state_file.write_text(json.dumps(state | changes))


async def test_a_release_that_hangs_at_its_start_is_dropped(cli, select):
    select(FIRST, outside_its_trial("time.sleep(3600)"), patience=10)
    server = await serve(cli)
    assert "did not answer within 10 s" in (await settled(server))["error"]
    assert await version_of(server) == BASE
    assert list(cli.data_dir.glob("soundpost-newer-*")) == []


async def test_a_release_whose_plugin_fails_gives_way_to_the_previous_one(cli, select):
    select(FIRST)
    broken = {"soundpost_plugins/lyrics/plugin.py": "raise RuntimeError('no words')"}
    select(SECOND, broken, plugins=["lyrics"])
    server = await serve(cli)
    assert "no words" in (await settled(server))["error"]
    assert await version_of(server) == FIRST


async def test_a_port_in_use_or_a_mistyped_option_is_not_held_against_a_release(cli, select):
    select(FIRST)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = await cli.run("serve", "--port", taken.getsockname()[1], status=1)
    assert "Cannot listen" in refused.err
    await cli.run("serve", "--prot", "0", status=2)
    assert await version(cli) == FIRST


async def test_going_back_needs_nothing_of_a_release_that_cannot_start(cli, select):
    select(FIRST)
    select(SECOND, CANNOT_BE_IMPORTED)
    await cli.run("--version", status=1)
    assert FIRST in (await cli.run("upgrade", "rollback")).out
    assert await version(cli) == FIRST
    select(THIRD, CANNOT_BE_IMPORTED)
    await cli.run("upgrade", "reset")
    assert await version(cli) == BASE
    assert "nothing to go back to" in (await cli.run("upgrade", "reset", status=1)).err


async def test_going_back_ends_a_server_that_has_frozen(cli, select, tmp_path):
    pid = tmp_path / "pid"
    select(FIRST, outside_its_trial(f"open({str(pid)!r}, 'w').write(str(os.getpid()))"))
    server = await serve(cli)
    await settled(server)
    os.kill(int(pid.read_text()), signal.SIGSTOP)
    assert await (await cli.start("upgrade", "reset")).wait(timeout=300) == 0
    await settled(server)
    assert await version_of(server) == BASE


async def test_older_code_refuses_a_migrated_database_until_reset_restores_it(cli, select):
    releases = select(FIRST, MIGRATES)
    await cli.run("config", "list")
    [name] = releases.state().releases
    # As it looks after the base install has moved to another version of Python.
    (releases.folder / name).rename(releases.folder / f"{name}-other")
    edit_state(releases, releases=[f"{name}-other"])
    refused = (await cli.run("serve", "--port", 0, status=1)).err
    assert "installed for another Python" in refused
    assert "last used by a newer release" in refused
    assert "was restored" in (await cli.run("upgrade", "reset", "--yes")).out
    await cli.run("config", "list")


async def test_a_database_outside_the_data_folder_is_the_one_restored(cli, slim, tmp_path):
    database = tmp_path / "else where?.db"
    cli.env["SOUNDPOST_DATABASE"] = f"sqlite:///{database}"
    await cli.run("config", "list")
    shutil.unpack_archive(slim(FIRST, MIGRATES), tmp_path / "packages", "zip")
    releases = Releases(cli.data_dir, database=database)
    releases.ask_for(tmp_path / "packages", plugins=[], patience=300)
    releases.carry_out()
    await cli.run("config", "list")
    await cli.run("upgrade", "rollback", "--yes")
    await cli.run("config", "list")
    assert len(list(tmp_path.glob("else where[?]-newer-*.db"))) == 1


async def test_a_newer_base_install_is_not_shadowed_by_an_older_release(cli, select):
    releases = select("0.0.1")
    assert releases.state().releases
    assert await version(cli) == BASE
    server = await serve(cli)
    assert await version_of(server) == BASE
    assert (await settled(server))["status"] == "idle"
    assert list(releases.folder.glob("0.0.1*")) == []


async def test_only_the_selected_and_the_previous_release_are_kept(cli, select):
    for each in (FIRST, SECOND, THIRD):
        releases = select(each)
    await settled(await serve(cli))
    await until(lambda: not list(releases.folder.glob(f"{FIRST}*")))
    kept = sorted((p.name.split("-")[0], p.is_dir()) for p in releases.folder.glob("[0-9]*"))
    assert kept == [(SECOND, False), (SECOND, True), (THIRD, True)]
    assert (releases.folder / "base.db").exists()


async def test_a_killed_launcher_takes_its_server_along_and_a_waiting_change_is_made_next_time(
    cli, select, plant
):
    releases = select(FIRST)
    server = await serve(cli)
    await add_playlist(server, "made first")
    assert "Another server" in (await cli.run("serve", "--port", 0, status=1)).err
    await server.stop(signal.SIGKILL)
    await until(lambda: not releases.is_serving())
    plant(SECOND)
    server = await serve(cli)
    assert await version_of(server) == SECOND
    assert await playlists_of(server) == {"made first"}
    assert await server.stop(signal.SIGINT) == 0
    assert not releases.is_serving()


async def test_a_snapshot_that_cannot_be_written_keeps_the_old_release(cli, plant):
    await cli.run("config", "list")
    releases = plant(FIRST)
    (releases.folder / "base.db.part").mkdir()
    server = await serve(cli)
    assert await version_of(server) == BASE
    assert "could not be copied" in (await settled(server))["error"]


async def test_the_data_folder_is_found_wherever_the_option_stands(cli, select, tmp_path):
    select(FIRST)
    assert await version(cli, "--data-dir", tmp_path / "other") == BASE
    cli.env["SOUNDPOST_DATA_DIR"] = tmp_path / "other"
    assert FIRST in (await cli.run("upgrade", "check", f"--data-dir={cli.data_dir}", status=1)).out
    assert Arguments(["scan", "--", "--data-dir=x"]).data_dir.name != "x"


async def test_fields_of_a_later_release_survive_and_a_damaged_state_means_the_base(cli, select):
    releases = select(FIRST)
    edit_state(releases, invented_later=7)
    releases.record_failure("anything")
    assert json.loads(releases.state_file.read_text())["invented_later"] == 7
    edit_state(releases, releases=["../elsewhere"])
    assert await version(cli) == BASE
    releases.state_file.write_text("{")
    assert "is damaged" in (await cli.run("upgrade", "check", status=1)).out


async def test_going_back_is_refused_on_postgresql(cli, select):
    select(FIRST)
    database = ["--database", "postgresql:///never-opened"]
    assert (
        "docs/guides/postgresql.md" in (await cli.run("upgrade", "reset", *database, status=1)).err
    )
    assert await version(cli) == FIRST


@pytest.mark.parametrize(
    ("newer", "older"),
    [("0.10.0", "0.9.9"), ("1.0.1", "1"), ("1.2", "1.2rc1"), ("1.2.0", "1.2.dev3")],
)
def test_stable_builds_go_by_version(newer, older):
    newer, older = build_of(entry(newer, build_time="2020-01-01T00:00:00Z")), build_of(entry(older))
    assert newer.is_newer_than(older)
    assert not older.is_newer_than(newer)


def test_dev_builds_go_by_build_time():
    late = build_of(entry("1.0", channel="dev", build_time="2031-01-01T00:00:00Z"))
    early = build_of(entry("2.0", channel="dev"))
    assert late.is_newer_than(early)
    assert not early.is_newer_than(late)
