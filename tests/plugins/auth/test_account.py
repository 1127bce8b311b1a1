import re

import pytest

from soundpost.testing import PASSWORD
from soundpost_plugins.auth.repository import AccountRow


def empty_data_dir(tmp_path):
    (tmp_path / "soundpost.db").touch()  # keeps the test kit from copying its account in
    return tmp_path


async def test_the_first_start_prints_a_random_password_once(
    start_server, tmp_path, monkeypatch, capsys, sign_in
):
    monkeypatch.delenv("SOUNDPOST_PASSWORD")
    monkeypatch.delenv("SOUNDPOST_USERNAME")
    first = await start_server(data_dir=empty_data_dir(tmp_path))
    assert (await sign_in(first, "a guess")).status == 401  # it waits for the account
    [password] = re.findall(r"as admin with this password: (\S{16,})", capsys.readouterr().out)
    await first.close()
    again = await start_server(data_dir=tmp_path)
    assert "password" not in capsys.readouterr().out
    assert (await sign_in(again, password)).status == 200


async def test_the_environment_names_the_first_account_and_nothing_is_printed(
    start_server, tmp_path, monkeypatch, capsys, sign_in
):
    monkeypatch.setenv("SOUNDPOST_USERNAME", "主人")
    monkeypatch.setenv("SOUNDPOST_PASSWORD", "caf\u00e9 noir")
    server = await start_server(data_dir=empty_data_dir(tmp_path))
    assert capsys.readouterr().out == ""
    assert (await sign_in(server, "cafe\u0301 noir", username="主人")).status == 200


async def test_the_environment_does_not_replace_an_account(start_server, monkeypatch, sign_in):
    monkeypatch.setenv("SOUNDPOST_PASSWORD", "another")
    assert (await sign_in(await start_server())).status == 200


@pytest.mark.sqlite
async def test_the_password_is_stored_only_as_a_slow_hash(
    slow_hashes, start_server, tmp_path, sign_in
):
    server = await start_server(data_dir=empty_data_dir(tmp_path))
    assert (await sign_in(server)).status == 200
    assert (await server.ctx.store.read(AccountRow.get)).password_hash.startswith("scrypt$16384$")
    await server.close()
    assert PASSWORD.encode() not in (server.data_dir / "soundpost.db").read_bytes()


async def test_a_wrong_name_and_a_wrong_password_get_the_same_answer(server, sign_in):
    name, password = await sign_in(server, username="nobody"), await sign_in(server, "wrong")
    assert name.status == password.status == 401
    assert await name.json() == await password.json()


async def test_a_new_password_signs_every_player_out(server, token, accepts, sign_in):
    assert await accepts(server, token)
    await server.call("PUT /users/1", {"password": "new"})
    assert not await accepts(server, token)
    assert (await sign_in(server)).status == 401
    assert (await sign_in(server, "new")).status == 200


async def test_a_malformed_login_is_refused_naming_the_field(server):
    for body, field in [
        ({"username": "admin"}, "password"),
        ({"username": 1, "password": "x"}, "username"),
        ({"username": "admin", "password": None}, "password"),
        ({"username": "admin", "password": "a\0b"}, "password"),
        ([], "body"),
        (None, "JSON"),
    ]:
        assert field in (await server.call("POST /auth/login", body, status=400))["error"]
    assert "refresh_token" in (await server.call("POST /auth/refresh", {}, status=400))["error"]


async def test_a_huge_login_is_refused(server, sign_in):
    assert (await sign_in(server, "x" * 70_000)).status == 413
