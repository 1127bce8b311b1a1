import json
import signal
import sqlite3
from contextlib import closing

import pytest

from soundpost.testing import until
from support.playlists import contents, create, picture, remote, upload


def write_backup(file, name, count):
    songs = [
        {"type": "remote", "title": f"{name} {n}", "url": f"https://music.example/{name}/{n}"}
        for n in range(count)
    ]
    file.write_text(json.dumps({"version": 1, "playlists": [{"name": name, "songs": songs}]}))
    return file


async def test_export_is_private_and_overwrites_only_when_forced(cli):
    await cli.run("backup", "export")
    [file] = cli.folder.glob("soundpost-backup-*.json")
    assert file.stat().st_mode & 0o077 == 0
    file.write_text("precious")
    assert "--force" in (await cli.run("backup", "export", status=1)).err
    assert file.read_text() == "precious"
    await cli.run("backup", "export", file, "--force")
    assert json.loads(file.read_text())["version"] == 1


@pytest.mark.sqlite
async def test_a_kill_during_an_import_loses_nothing(cli):
    await cli.run("backup", "import", write_backup(cli.folder / "old.json", "Old", 2))
    importing = await cli.start(
        "backup", "import", write_backup(cli.folder / "new.json", "New", 20_000)
    )
    # The log grows once the transaction no longer fits in memory, long before it commits.
    log = cli.data_dir / "soundpost.db-wal"
    await until(lambda: log.exists() and log.stat().st_size > 2**20, timeout=120)
    assert await importing.stop(signal.SIGKILL) == -signal.SIGKILL
    saved = json.loads((await cli.run("backup", "export", "-")).out)
    assert [(p["name"], len(p["songs"])) for p in saved["playlists"][2:]] == [("Old", 2)]
    assert saved["songs"] == []
    with closing(sqlite3.connect(cli.data_dir / "soundpost.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.sqlite
async def test_a_snapshot_of_a_running_server_is_a_data_folder(cli, server, start_server):
    id = await create(server, "Mix", await remote(server, "a"))
    await upload(server, f"/playlists/{id}/cover", picture("red"))
    for folder in ("attic", "cache", "imports/uploads"):
        (server.data_dir / folder).mkdir(parents=True, exist_ok=True)
        (server.data_dir / folder / "file").write_text("data")
    cli.data_dir, copy = server.data_dir, cli.folder / "copy"
    await cli.run("backup", "snapshot", copy)
    assert sorted(path.name for path in copy.iterdir()) == ["attic", "covers", "soundpost.db"]
    assert "exists" in (await cli.run("backup", "snapshot", copy, status=1)).err
    inside = await cli.run("backup", "snapshot", server.data_dir / "copy", status=1)
    assert "outside the data folder" in inside.err
    restored = await start_server(data_dir=copy)
    assert await contents(restored) == {"Mix": ["a"]}
    assert (await restored.call("GET /songs", keyword="a"))["total"] == 1
    assert await restored.call(f"GET /playlists/{id}/cover") == picture("red")


@pytest.mark.sqlite
async def test_a_second_import_says_that_its_songs_were_there(cli):
    saved = json.loads((file := write_backup(cli.folder / "old.json", "Old", 4)).read_text())
    station = {"type": "radio", "title": "Night", "url": "https://radio.example/night"}
    saved["playlists"][0]["songs"].append(station)
    file.write_text(json.dumps(saved))
    assert "already" not in (await cli.run("backup", "import", file)).out
    said = (await cli.run("backup", "import", file)).out
    assert "songs already in their playlists: 4" in said and "songs of wrong type: 1" in said
    assert "skipped" not in said
