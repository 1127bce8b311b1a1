import re
import signal

import pytest

from soundpost import SongRow
from soundpost.settings import MASK
from soundpost.testing import PASSWORD, USERNAME, make_audio, until

VAULT = """
    from attrs import frozen
    from soundpost import setting

    class Plugin:
        api_version = 1

        @frozen
        class Settings:
            token: str = setting("", "The key.", secret=True)
"""


@pytest.mark.sqlite
async def test_help_lists_the_commands_of_plugins_and_creates_nothing(cli):
    commands = set(re.findall(r"^  (\w+) ", (await cli.run("--help")).out, re.M))
    assert commands >= {"serve", "scan", "plugins", "config", "password", "doctor"}
    assert not cli.data_dir.exists()


@pytest.mark.sqlite
async def test_the_location_may_be_given_before_or_after_the_command(cli):
    await cli.run("--data-dir", "here", "config", "set", "auth.login_attempts", 9)
    database = ["--database", "sqlite:///here/soundpost.db"]
    got = await cli.run("config", "get", "auth.login_attempts", *database, "--data-dir", "there")
    assert got.out == "9\n"
    assert not cli.data_dir.exists()
    assert not (cli.folder / "there" / "soundpost.db").exists()


async def test_a_data_folder_that_is_a_file_is_explained(cli):
    cli.data_dir.touch()
    assert (await cli.run("doctor", status=1)).err.startswith("Error: Cannot keep data in")


async def test_config_and_a_running_server_see_each_others_changes(cli, start_server):
    server = await start_server(data_dir=cli.data_dir)
    await server.call("PUT /configs/auth.login_attempts", {"value": "9"})
    assert re.search(r"auth\.login_attempts +9 ", (await cli.run("config", "list", "auth")).out)
    await cli.run("config", "reset", "auth.login_attempts")
    await until(lambda: server.ctx.config.get("auth.login_attempts").value == 5)


@pytest.mark.parametrize(
    ("key", "value", "right"),
    [("auth.login_atempts", "3", "auth.login_attempts?"), ("auth.login_attempts", "-3", "least 1")],
)
async def test_config_refuses_a_mistake_with_what_would_be_right(cli, key, value, right):
    assert right in (await cli.run("config", "set", key, value, status=1)).err


async def test_config_asks_for_a_secret_and_never_shows_it(cli, site, start_server):
    site.install("vault", VAULT)
    assert "plugins enable vault" in (await cli.run("config", "get", "vault.token", status=1)).err
    server = await start_server(["vault"], data_dir=cli.data_dir)
    saved = await cli.run("config", "set", "vault.token", input="opensesame\n")
    assert saved.out.strip() == f"vault.token = {MASK}"
    assert "opensesame" not in saved.err + (await cli.run("config", "list")).out
    await until(lambda: server.ctx.config.values("vault").token == "opensesame")


async def test_one_ctrl_c_leaves_a_prompt(cli):
    asking = await cli.start("config", "set", "auth.login_attempts")
    await asking.prints("auth.login_attempts:")
    assert await asking.stop(signal.SIGINT) != 0
    assert "Traceback" not in asking.err


async def test_password_changes_it_and_signs_players_out_of_a_running_server(cli, start_server):
    async def signed_out():
        return (await server.client.get("/api/v1/songs")).status == 401

    server = await start_server(data_dir=cli.data_dir)
    assert "blank" in (await cli.run("password", input="\n", status=1)).err
    assert not await signed_out()
    await cli.run("password", input="a new one\n")
    await until(signed_out)
    await server.call("POST /auth/login", {"username": USERNAME, "password": PASSWORD}, status=401)
    await server.call("POST /auth/login", {"username": USERNAME, "password": "a new one"})


async def test_scan_imports_a_folder_and_names_what_it_cannot_read(cli, music, open_kernel):
    make_audio(music / "good.flac", title="Good")
    await cli.run("config", "set", "scanner.settle_seconds", 0)
    (music / "bad.mp3").write_text("not audio")
    scanned = await cli.run("scan", music)
    assert "Scan completed" in scanned.out
    assert re.search(r"Cannot read .*bad\.mp3", scanned.err)
    kernel = await open_kernel(cli.data_dir)
    assert await kernel.store.read(lambda: [song.title for song in SongRow]) == ["Good"]
