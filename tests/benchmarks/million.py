"""The server's CPU time for each bounded call at 10,000, 100,000 and 1,000,000 songs.

Run this file by itself to choose the sizes, or PostgreSQL, whose own time is then counted too.
"""

import argparse
import asyncio
import glob
import json
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import Request

import peers

from soundpost.kernel import Kernel

sys.path.append(str(Path(__file__).parents[1]))
from support import big_library

SIZES = (10_000, 100_000, 1_000_000)
CALLS_OF_A_KIND = 7
CALLS_AFTER_WRITES = 3
MOST_GROWTH = 3


def cpu_seconds(pids):
    nanoseconds = 0
    for stat in (each for pid in pids for each in Path(f"/proc/{pid}").glob("task/*/schedstat")):
        with suppress(OSError):  # the thread has ended
            nanoseconds += int(stat.read_text().split()[0])
    return nanoseconds / 1e9


def peak_megabytes(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


async def build(data, database, folders, songs):
    """In another process than the server's, whose memory is measured."""
    async with Kernel(data, database=database) as kernel:
        users = [(await kernel.users.named(name)).id for name in ("admin", "kit")]
        await kernel.store.write(partial(big_library.fill, SIZES[0], folders, users))
        await kernel.store.write(partial(big_library.multiply, songs // SIZES[0]))


class Caller:
    def __init__(self, server, user, pids):
        self.session, self.pids = peers.Soundpost(server.url, server.pid, user), pids
        self.login = urlencode(
            {"u": user, "p": peers.PASSWORD, "v": "1.16.1", "c": "b", "f": "json"}
        )
        self.total = self.session.call("/songs/count")["count"]

    def calls(self, dice):
        [song] = self.session.call("/songs/random?limit=1")["songs"]
        album = self.session.call(f"/albums/{song['album_id']}")
        folder = song["file_path"].rpartition("/")[0] + "/"
        return big_library.bounded_calls(dice, self.total, album, song["id"], folder)

    def milliseconds(self, path):
        address = self.session.url + path + f"&{self.login}" * path.startswith("/rest")
        request = Request(address, headers={"Authorization": f"Bearer {self.session.token}"})
        began = cpu_seconds(self.pids)
        with peers.DIRECT.open(request) as response:
            reply = response.read()
        spent = cpu_seconds(self.pids) - began
        assert json.loads(reply).get("subsonic-response", {}).get("status") != "failed", reply
        return spent * 1000


def time_calls(server, user, pids):
    """The median for each kind of call, and that straight after a song has changed."""
    caller, dice, times = Caller(server, user, pids), random.Random(0), defaultdict(list)
    for turn in range(CALLS_OF_A_KIND + CALLS_AFTER_WRITES):
        is_after_write = turn >= CALLS_OF_A_KIND
        growing = big_library.growing_calls() if turn in (0, CALLS_OF_A_KIND) else {}
        for name, path in (caller.calls(dice) | growing).items():
            if is_after_write:
                server.send("PUT", "/songs/1", {"title": f"Edit {dice.random()}"})
            times[name, is_after_write].append(caller.milliseconds(path))
    return {key: statistics.median(each) for key, each in times.items()}


def measure(songs, cluster):
    with tempfile.TemporaryDirectory() as scratch:
        data, folders = Path(scratch, "data"), [f"{scratch}/{name}" for name in ("first", "second")]
        for folder in folders:
            Path(folder).mkdir()
        if cluster:
            cluster.execute(f"CREATE DATABASE songs_{songs}")
        database = cluster.url(f"songs_{songs}") if cluster else None
        # The library comes after the first scan, which would find its files missing.
        with peers.soundpost(
            data, *folders, *(["--database", database] if cluster else [])
        ) as server:
            server.scanned()
            limits = {"folders": folders[:1], "filter": big_library.NO_METAL}
            server.call("/users", {"name": "kit", "password": peers.PASSWORD, "limits": limits})
            began, pids = time.monotonic(), [server.pid]
            asyncio.run(build(data, database, folders, songs))
            print(f"{songs:,} songs were made in {time.monotonic() - began:.0f} s", flush=True)
            if cluster:
                cluster.execute("VACUUM", f"songs_{songs}")  # as the server would by itself
                server.call("/songs/stats")  # so that every thread has its connection
                server.call("/songs/1")
                pids += [
                    pid
                    for (pid,) in cluster.execute(
                        "SELECT pid FROM pg_stat_activity WHERE application_name = 'soundpost'"
                    )
                ]
            times = {user: time_calls(server, user, pids) for user in ("admin", "kit")}
            print(f"The server's peak memory: {peak_megabytes(server.pid):.0f} MB", flush=True)
            return times


def report(sizes, results):
    for user, title in {"admin": "An administrator", "kit": "A user with limits"}.items():
        print(
            f"\n{title}: CPU ms at {', '.join(f'{size:,}' for size in sizes)} songs, and the ratio"
        )
        print(f"{'':36}{'varied calls':<{8 * len(sizes) + 11}}straight after a write")
        for name in dict.fromkeys(name for name, _ in results[0][user]):
            line = f"{name:34}"
            for is_after_write in (False, True):
                row = [each[user][name, is_after_write] for each in results]
                is_over = row[-1] > MOST_GROWTH * row[0] and name not in big_library.growing_calls()
                line += "".join(f"{ms:8.1f}" for ms in row)
                line += f"{row[-1] / row[0]:7.1f}x{'!' if is_over else ' '}  "
            print(line.rstrip())


def run(_folder, _runs, sizes=SIZES, postgres=False):
    with ExitStack() as stack:
        cluster = None
        if postgres:
            from support.postgres import Cluster

            initdb = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"))
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            (cluster := Cluster(Path(initdb).parent, Path(folder))).start()
            stack.callback(cluster.stop)
        report(sizes, [measure(size, cluster) for size in sizes])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES, help="multiples of 10,000")
    parser.add_argument("--postgres", action="store_true", help="in a cluster of its own")
    run(None, None, **vars(parser.parse_args()))
