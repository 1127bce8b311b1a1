"""SIGKILL at seeded random moments."""

import asyncio
import os
import random
import signal
import subprocess
from contextlib import suppress

import pytest

from soundpost.testing import until
from soundpost_plugins.scanner.watching import WATCH_COMMAND
from support.sources import song_bytes
from support.transcoding import decode, drafts, listen, play

KILLS = 3
CRATE = """
    import peewee
    from soundpost import Table, hookimpl

    class Record(Table):
        upgrades = peewee.IntegerField()

    def upgrade(migrator):
        migrator.add_column("record", "spare", peewee.TextField(null=True)).run()
        Record.update(upgrades=Record.upgrades + 1).execute()
        if isinstance(migrator.database, peewee.SqliteDatabase):
            migrator.drop_column("record", "spare", legacy=True).run()  # rebuilds the table
        else:
            migrator.drop_column("record", "spare").run()

    class Plugin:
        api_version = 1
        tables = (Record,)
        migrations = (upgrade,) * {release}

        def __init__(self, ctx):
            self.ctx = ctx

        @hookimpl
        async def start(self):
            fill = Record.insert_many([(0,)] * 500, [Record.upgrades]).execute
            await self.ctx.store.write(lambda: Record.select().exists() or fill())
"""


def moments(seed, last):
    """One in each equal part of the work, so that none is left out by chance."""
    draw = random.Random(seed)
    return [1 + int(last * (part + draw.random()) / KILLS) for part in range(KILLS)]


@pytest.fixture
def fused(cli, sabotage):
    """Run a command that is killed at a write to the database. Count those of one that lives."""
    sabotage("fuse")

    async def run(*command, at=0):
        cli.env["FUSE"] = at
        process = await cli.start(*command)
        del cli.env["FUSE"]
        if await process.wait() == -signal.SIGKILL:
            return None
        assert process.status == 0, process.err
        return int((await process.prints(r"(\d+) writes"))[1])

    return run


def drafted(cli):
    with suppress(FileNotFoundError):
        return max((path.stat().st_size for path in drafts(cli)), default=0)
    return 0


async def test_a_killed_scan_is_finished_by_the_next_start(home, fused):
    await home.stop()
    home.add_albums("Whole", 4)
    writes, sets = await fused("scan"), 1
    for kill in range(KILLS):
        await home.stop()
        while True:  # a busy machine makes more batches, so a later scan may end before its moment
            home.add_albums(name := f"Cut{(sets := sets + 1):02}", 4)
            if not (fewer := await fused("scan", at=moments(1, writes)[kill])):
                break
            writes = fewer
        await home.check()
        assert await home.count() == 4 + 40 * sets
        assert await home.has(name) == 40
        for album in (await home.server.call("GET /albums", keyword=name))["albums"]:
            await home.server.call(f"GET /albums/{album['id']}/cover")


async def test_a_killed_download_is_never_taken_for_the_song(home):
    audio = song_bytes(seed=1)
    for moment in moments(2, len(audio) - 1):
        id = await home.add_remote(f"/{moment}", audio, stop_at=moment, resume=asyncio.Event())
        await play(home.server, id, prefetch=1, status=202)
        await until(lambda moment=moment: drafted(home.cli) == moment)
        await home.server.stop(signal.SIGKILL)
        home.origin.serve(f"/{moment}", audio)
        await home.check()
        assert await play(home.server, id) == audio


async def test_a_killed_transcode_is_never_taken_for_the_song(home, tmp_path):
    id, cut_short = await home.add_long_song(120), 0
    for quality, moment in zip((128, 192, 320), moments(3, 1_000_000), strict=True):
        async with listen(home.server, id, quality=quality) as response:
            await response.content.readexactly(moment)
            await home.server.stop(signal.SIGKILL)
        cut_short += bool(drafts(home.cli))
        await home.check()
        heard = await decode(await play(home.server, id, quality=quality), tmp_path)
        assert heard.seconds == pytest.approx(120, abs=0.3)
    assert cut_short


async def test_a_killed_migration_is_applied_once_by_the_next_start(home, fused, site):
    await home.stop()
    site.install("crate", CRATE.format(release=0))
    await home.cli.run("plugins", "enable", "crate")
    site.install("crate", CRATE.format(release=1))
    writes = await fused("plugins", "list")
    for release, moment in enumerate(moments(4, writes), start=2):
        await home.stop()
        site.install("crate", CRATE.format(release=release))
        assert await fused("plugins", "list", at=moment) is None
        await home.check()
        assert sorted(home.rows("SELECT * FROM record")) == [(id, release) for id in range(1, 501)]


async def test_a_first_start_that_is_killed_while_it_makes_its_tables_can_be_repeated(cli, fused):
    for moment in moments(5, await fused("plugins", "list")):
        cli.data_dir = cli.folder / f"killed at {moment}"
        assert await fused("plugins", "list", at=moment) is None
        server = await cli.serve()
        plugins = (await server.call("GET /plugins"))["plugins"]
        assert [each for each in plugins if each["enabled"] and not each["running"]] == []
        assert (await server.call("GET /playlists"))["total"] == 2
        assert await server.stop() == 0


def test_the_watcher_of_a_killed_server_ends_quietly(tmp_path):
    gone, output = os.pipe()
    os.close(gone)
    streams = {"stdin": subprocess.PIPE, "stdout": output, "stderr": subprocess.PIPE}
    with subprocess.Popen([*WATCH_COMMAND, tmp_path, "60"], **streams) as watcher:
        os.close(output)
        assert (watcher.stderr.read(), watcher.wait()) == (b"", 0)
