"""Race Navidrome through a scan and 18 kinds of Subsonic call. The two take turns."""

import os
import shutil
import socket
import statistics
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

import peers
from race_calls import CONNECTIONS, Contestant, calls

PEER = "the peer"
IDLE = 0.03  # of one core
REST = 10  # seconds, in which an idle server gives back what its start needed
NO_OUTSIDE_SERVICES = {
    "ND_ENABLEEXTERNALSERVICES": "false",
    "ND_ENABLEINSIGHTSCOLLECTOR": "false",
    "ND_DEEZER_ENABLED": "false",
    "ND_LASTFM_ENABLED": "false",
    "ND_LISTENBRAINZ_ENABLED": "false",
    "ND_PLUGINS_ENABLED": "false",
}


def add_options(parser):
    group = parser.add_argument_group("race")
    group.add_argument(
        "--peer",
        help="Navidrome's program, or http://USER:PASSWORD@127.0.0.1:PORT of a throwaway server "
        "that has scanned the same library",
    )
    group.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000], metavar="TRACKS")
    group.add_argument("--seconds", type=int, default=3, help="of each turn; --runs counts those")
    group.add_argument("--calls", nargs="+", default=[""], help="only those with such a word")


@contextmanager
def soundpost(data, music):
    with peers.soundpost(data, music) as server:
        yield Contestant(server.url, server.pid)


@contextmanager
def navidrome(program, data, music):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "ND_ADDRESS": "127.0.0.1",
        "ND_PORT": str(port),
        "ND_MUSICFOLDER": str(music),
        "ND_DATAFOLDER": str(data),
        "ND_DEVAUTOCREATEADMINPASSWORD": peers.PASSWORD,
    }
    environment = {"PATH": os.environ["PATH"], **NO_OUTSIDE_SERVICES, **settings}
    with peers.running([program], cwd=data, env=environment, stdout=subprocess.DEVNULL) as process:
        yield Contestant(f"http://127.0.0.1:{port}", process.pid)


def running_at(address):
    url = urlsplit(address)
    if (url.scheme, url.hostname) != ("http", "127.0.0.1") or not (url.port and url.password):
        raise SystemExit("The peer's address must be http://USER:PASSWORD@127.0.0.1:PORT")
    return Contestant(
        f"http://127.0.0.1:{url.port}", None, *map(unquote, (url.username, url.password))
    )


def each_process(pid, name):
    """The text of one file in /proc, for a process and all that it has started."""
    with suppress(FileNotFoundError, ProcessLookupError):
        yield Path(f"/proc/{pid}/{name}").read_text()
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with suppress(FileNotFoundError, ProcessLookupError):
                for child in (thread / "children").read_text().split():
                    yield from each_process(child, name)


def cpu_seconds(pid):
    times = (text.rpartition(")")[2].split()[11:15] for text in each_process(pid, "stat"))
    return sum(int(ticks) for each in times for ticks in each) / os.sysconf("SC_CLK_TCK")


def megabytes(pid):
    """The proportional set size, which counts a page that processes share once."""
    texts = each_process(pid, "smaps_rollup")
    return sum(int(text.partition("Pss:")[2].split()[0]) for text in texts if text) / 1024


def come_to_rest(server, tracks):
    """Navidrome goes on making thumbnails after its scan."""

    def is_idle():
        before = cpu_seconds(server.pid)
        time.sleep(1)
        return cpu_seconds(server.pid) - before < IDLE and server.has_scanned(tracks)

    peers.wait_for(is_idle)


def first_scan(start, data, music, tracks):
    """Seconds from the start of the process, or None if an earlier run has left `data`."""
    if data.exists():
        return None
    shutil.rmtree(draft := data.with_suffix(".part"), ignore_errors=True)
    draft.mkdir()
    began = time.perf_counter()
    with start(draft, music) as server:
        peers.wait_for(partial(server.has_scanned, tracks))
        seconds = time.perf_counter() - began
        come_to_rest(server, tracks)
    draft.rename(data)
    return seconds


def rescan(server, tracks):
    began = time.perf_counter()
    server.call("startScan")
    peers.wait_for(partial(server.has_scanned, tracks))
    return time.perf_counter() - began


def turn(server, paths, seconds):
    """Calls a second, and milliseconds of the server's CPU time for each."""
    before = server.pid and cpu_seconds(server.pid)
    answered = max(server.load(paths, seconds), 1)
    begun = answered + CONNECTIONS  # the server has also worked on those that wrk gave up
    return answered / seconds, server.pid and (cpu_seconds(server.pid) - before) / begun * 1000


def show(work, unit, ours, theirs=None):
    if theirs:
        peers.report(work, ours, theirs, unit, PEER)
    else:
        print(f"{work}: {ours:.4g} {unit}", flush=True)


def show_memory(work, servers):
    show(work, "MB", *(server.pid and megabytes(server.pid) for server in servers))


def race_calls(servers, tracks, runs, options):
    work, leads = [calls(server, tracks) for server in servers], {"rate": [], "CPU time": []}
    for kind in work[0]:
        if not any(word in kind for word in options.calls):
            continue
        entries = [(server, each[kind]) for server, each in zip(servers, work, strict=True)]
        for server, paths in entries:
            for path in paths:
                server.fetch(path)
        turns = [[turn(*entry, options.seconds) for entry in entries] for _ in range(runs)]
        rates, costs = (
            [statistics.median(each[who][what] or 0 for each in turns) for who in range(len(work))]
            for what in (0, 1)
        )
        show(kind, "a second", *rates)
        show("    CPU time", "ms", *costs)
        leads["rate"] += [rates[0] / theirs for theirs in rates[1:]]
        leads["CPU time"] += [theirs / costs[0] for theirs in costs[1:] if theirs]
    for measure, ratios in leads.items():
        if ratios:
            ahead, mean = sum(each > 1 for each in ratios), statistics.geometric_mean(ratios)
            print(f"By {measure}: ahead on {ahead} of {len(ratios)}; geometric mean {mean:.2f}")


def race(folder, tracks, runs, options):
    music, is_running = peers.library(folder, tracks), "://" in (options.peer or "")
    others = [running_at(options.peer)] if is_running else []
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        homes = {soundpost: scratch / "soundpost"}
        if options.peer and not is_running:
            program = Path(shutil.which(options.peer) or options.peer).absolute()
            homes[partial(navidrome, program)] = folder.absolute() / f"navidrome-{tracks}"
        scans = [first_scan(start, data, music, tracks) for start, data in homes.items()]
        show("First scan", "s", *scans)
        servers = []
        for start, data in homes.items():  # the race writes, so it gets a copy
            copy = shutil.copytree(data, scratch / f"raced-{data.name}")
            servers.append(stack.enter_context(start(copy, music)))
            come_to_rest(servers[-1], tracks)
        time.sleep(REST)
        servers += others
        show_memory("Memory at rest", servers)
        show("Rescan", "s", *peers.medians(runs, *(partial(rescan, s, tracks) for s in servers)))
        race_calls(servers, tracks, runs, options)
        show_memory("Memory after the race", servers)


def run(folder, runs, options):
    for tracks in options.sizes:
        print(f"At {tracks:,} tracks", flush=True)
        race(folder, tracks, runs, options)
