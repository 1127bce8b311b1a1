import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from soundpost.testing import make_audio, until
from soundpost_plugins.doctor import plugin as doctor
from soundpost_plugins.doctor.mounts import network_share_warning


async def test_doctor_passes_a_sound_installation(cli, music):
    make_audio(music / "song.mp3")
    await cli.run("config", "set", "scanner.folders", music)
    report = (await cli.run("doctor")).out
    for subject in ["data folder", "database", "library", "plugins", "ffmpeg", "scanner"]:
        assert re.search(rf"^ok +{subject}: ", report, re.M)


@pytest.mark.sqlite
async def test_doctor_finds_and_mends_a_wrong_count(cli, music):
    make_audio(music / "song.mp3")
    await cli.run("scan", music)
    with closing(sqlite3.connect(cli.data_dir / "soundpost.db")) as database, database:
        database.execute("UPDATE stored_count SET amount = 9 WHERE facet = ''")
    assert "9 is stored, and there are 1" in (await cli.run("doctor", status=1)).out
    assert "equal a recount" in (await cli.run("doctor", "--recount")).out


async def test_doctor_fails_on_a_broken_plugin_and_a_missing_folder(cli, site, start_server):
    site.install("broken", "import no_such_module")
    settings = {"scanner.folders": [str(cli.folder / "unplugged")]}
    await (await start_server(["broken"], settings=settings, data_dir=cli.data_dir)).close()
    report = (await cli.run("doctor", status=1)).out
    assert re.search(r"^error +broken: .*no_such_module", report, re.M)
    assert re.search(r"^error +scanner: .*unplugged", report, re.M)


@pytest.mark.sqlite
async def test_doctor_fails_on_a_damaged_database(cli):
    await cli.run("doctor")
    with closing(sqlite3.connect(cli.data_dir / "soundpost.db")) as database:
        database.executescript(
            """CREATE TABLE crate (label); INSERT INTO crate VALUES (NULL);
            PRAGMA writable_schema = ON;
            UPDATE sqlite_master SET sql = 'CREATE TABLE crate (label NOT NULL)'
            WHERE name = 'crate'"""
        )
    assert re.search(
        r"^error +database: .* is damaged", (await cli.run("doctor", status=1)).out, re.M
    )


@pytest.mark.sqlite
async def test_a_server_warns_of_a_database_on_a_share(start_server, tmp_path, monkeypatch, caplog):
    (table := tmp_path / "mounts").write_text("nas / nfs4 rw\n")
    monkeypatch.setattr(
        doctor, "network_share_warning", lambda path: network_share_warning(path, table)
    )
    await start_server()
    assert await until(lambda: "is on a network share (nfs4)" in caplog.text)


@pytest.mark.parametrize(
    ("folder", "warned"),
    [("/my nas/data", True), ("/my nas/disk/data", False), ("/my nas too", False)],
)
def test_the_nearest_mount_says_whether_a_database_is_on_a_share(tmp_path, folder, warned):
    table = tmp_path / "mounts"
    table.write_text("a / ext4 rw\nb /my\\040nas nfs4 rw\nc /my\\040nas/disk ext4 rw\n")
    assert bool(network_share_warning(Path(folder, "soundpost.db"), table)) is warned


async def test_the_page_shows_the_worst_first(start_server, tmp_path, browser):
    server = await start_server(settings={"scanner.folders": [str(tmp_path / "unplugged")]})
    page = await browser.open(server, "#/manage/health")
    rows = page.get_by_role("region", name="Something needs your attention").get_by_role("listitem")
    assert re.search("unplugged.*Broken", await rows.first.text_content())
    assert "Fine" in await rows.filter(has_text="data folder").first.text_content()
    await (await server.as_user("Mia")).call("GET /doctor", status=403)
