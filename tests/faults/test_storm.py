"""Kills at seeded moments, while three people write and the server does its heavy work.

The usual run kills once in each kind of work. `KILLS=1000` makes it the long run, of which a
fifth is with two servers on PostgreSQL.
"""

import asyncio
import os
import signal
import sys
from contextlib import asynccontextmanager, suppress

import pytest

from support.storm import PEOPLE, Storm, Unanswered

WORK = [Storm.scan, Storm.merge, Storm.import_playlist, Storm.write_tags, Storm.organise]
LONGEST_LIFE = 0.6  # seconds, from when the work begins to write
KILLS = int(os.environ.get("KILLS", 0))
ROUNDS = 25 if KILLS else len(WORK)  # on one library, so that its checks stay quick
SEEDS = range(KILLS // ROUNDS or 2)
FOR_PAIRS = SEEDS[1::5]

pytestmark = [pytest.mark.sqlite, pytest.mark.skipif(sys.platform != "linux", reason="SIGKILL")]


@pytest.fixture(autouse=True)
def _short_turns(sabotage):
    sabotage("short_turns")


@asynccontextmanager
async def under_way(storm, work, *servers):
    """The block ends the servers' answers. The first of them does the heavy work."""

    async def until_cut(job):
        with suppress(Unanswered):
            await job

    jobs = [work(storm, servers[0])] + [
        storm.listen(servers[n % len(servers)], person, storm.draw.random())
        for n, person in enumerate(PEOPLE)
    ]
    life = storm.draw.uniform(0, LONGEST_LIFE)
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(until_cut(job)) for job in jobs]
        if work is Storm.import_playlist:
            await storm.import_shows(servers[0])
        await asyncio.sleep(life)
        yield
        storm.is_over = True
        await asyncio.wait(tasks, timeout=60)
        assert all(task.done() for task in tasks)
    storm.is_over = False


async def check(storm, server):
    await storm.imports_are_whole(server)
    storm.ledger.writes["imports taken back"] += "The import is taken back" in server.err
    assert (await storm.scanned(server))["status"] == "completed"
    storm.ledger.settle(await storm.facts(server))
    # The database's own check, and each stored count against a recount.
    checks = (await storm.call(server, PEOPLE[0], "GET /doctor"))["checks"]
    assert [each for each in checks if each["level"] == "error"] == []


@pytest.mark.parametrize("seed", [seed for seed in SEEDS if seed not in FOR_PAIRS])
async def test_nothing_that_was_acknowledged_is_lost(cli, music, tmp_path, seed):
    (storm := Storm(music, tmp_path, seed)).make_music()
    await storm.move_in(server := await cli.serve(music))
    for round in range(ROUNDS):
        async with under_way(storm, WORK[round % len(WORK)], server):
            assert await server.stop(signal.SIGKILL) == -signal.SIGKILL
        assert "Traceback" not in server.err
        await check(storm, server := await cli.serve(sign_in=False))
    assert storm.ledger.writes["acknowledged"]
    print(ROUNDS, "kills:", dict(storm.ledger.writes))


@pytest.mark.parametrize("seed", FOR_PAIRS)
async def test_nor_with_two_servers_whose_database_crashes(postgres, cli, music, tmp_path, seed):
    async def serve(name, *folders):
        return await cli.serve(*folders, "--data-dir", tmp_path / name, sign_in=False)

    cli.env["SOUNDPOST_DATABASE"] = postgres.url_for(tmp_path)
    (storm := Storm(music, tmp_path, seed)).make_music()
    await storm.move_in(server := await serve("one", music))
    other = await serve("other")
    for round in range(ROUNDS):
        crashes = round % 3 == 1
        async with under_way(storm, WORK[round % len(WORK)], server, other):
            if crashes:
                await asyncio.to_thread(postgres.cluster.stop, "immediate")
                await asyncio.to_thread(postgres.cluster.start)
            assert await server.stop(signal.SIGKILL) == -signal.SIGKILL
        assert "Traceback" not in server.err + other.err
        await storm.no_import_is_left(server := await serve("one"))
        await check(storm, server)
        storm.ledger.settle(await storm.facts(other))
    assert storm.ledger.writes["acknowledged"]
    print(ROUNDS, "kills:", dict(storm.ledger.writes))
