"""A play's first byte while the server does something big, beside the same when it is quiet."""

import http.client
import itertools
import json
import multiprocessing
import os
import random
import re
import statistics
import tempfile
import time
import urllib.error
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import peers
from make_library import render, tagged

SONGS, PLAYLIST, CROWD, FEW, COVERS = 100_000, 50_000, 20_000, 10, 2000
SHORTEST = 3  # seconds for which quick work is repeated, so that enough plays meet it
PAUSE = 0.02  # between plays


def keep_playing(url, token, pipe):
    """Play other songs each time, so that no lookup is remembered, until the pipe says stop."""
    connection, times = http.client.HTTPConnection(urlsplit(url).netloc), []
    headers = {"Authorization": f"Bearer {token}", "Range": "bytes=0-"}
    while not pipe.poll(PAUSE):
        began = time.perf_counter()
        connection.request("GET", f"/api/v1/songs/{random.randint(1, SONGS)}/play", None, headers)
        (response := connection.getresponse()).read(1)
        times.append(1000 * (time.perf_counter() - began))
        assert response.status in (200, 206), response.status
        response.read()
    pipe.send(times)


@contextmanager
def plays(server):
    """Yield a list that gets their median and 95th percentile. They run in another process."""
    (ours, theirs), figures = multiprocessing.Pipe(), []
    player = multiprocessing.Process(target=keep_playing, args=(server.url, server.token, theirs))
    player.start()
    theirs.close()
    try:
        yield figures
    finally:
        ours.send("stop")
        cuts = statistics.quantiles(ours.recv() * 2, n=20, method="inclusive")
        figures += cuts[9], cuts[18]
        player.join()


def cpu_seconds(server):
    fields = Path(f"/proc/{server.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure(server, name, work):
    with plays(server) as quiet:
        time.sleep(1)
    Path(f"/proc/{server.pid}/clear_refs").write_text("5")  # forgets the peak so far
    with plays(server) as busy:
        began, cpu, rounds = time.monotonic(), cpu_seconds(server), 0
        while (took := time.monotonic() - began) < SHORTEST:
            work()
            rounds += 1
        cpu = cpu_seconds(server) - cpu
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]
    print(f"{name}: {took / rounds:.3g} s, {cpu / rounds:.3g} s of CPU, {int(peak) >> 10} MB")
    for which, ours, usual in zip(("median", "p95"), busy, quiet, strict=True):
        peers.report(f"  a play's first byte, {which}", ours, usual, "ms", "quiet")


def fetch(request, at_least=1):
    with peers.DIRECT.open(request) as response:
        assert sum(map(len, iter(lambda: response.read(2**20), b""))) >= at_least


def add_file(folder, audio, number):
    """Ten of them make an album. It is dated in the past, or a scan would wait for it to settle."""
    artist, album, track = f"Artist {number // 30}", f"Album {number // 10}", str(number % 10 + 1)
    path = folder / f"{number:06}.mp3"
    audio = audio[:4600] + number.to_bytes(4) + audio[4604:]  # or all would be one recording
    path.write_bytes(tagged(audio, "mp3", [f"Title {number}", artist, artist, album, track], None))
    os.utime(path, (1e9, 1e9))


def make_folders(root):
    """Return the audio of their files."""
    for size in (CROWD, FEW):
        (root / str(size)).mkdir(parents=True)
    audio = render("sine=440:d=1", root.with_suffix(".mp3"))
    for size in (CROWD, FEW):
        for number in range(size):
            add_file(root / str(size), audio, number)
    return audio


def lists(server):
    login = {"u": "admin", "p": peers.PASSWORD, "c": "benchmark", "v": "1.16.1"}

    def subsonic(name, songs, **query):
        return lambda: fetch(f"{server.url}/rest/{name}?{urlencode(login | query)}", 200 * songs)

    def api(path, songs):
        return lambda: fetch(server.request(path), 200 * songs)

    yield "All songs", api("/songs?limit=0", SONGS)
    for format in ("xml", "json"):
        search = subsonic("search3", SONGS, query="", songCount=SONGS, f=format)
        yield f"search3 of all songs as {format.upper()}", search
    words = itertools.cycle(["o", "ri", "e", "st", "a n"])
    yield "Broad searches", lambda: api(f"/songs?{urlencode({'keyword': next(words)})}", 1)()

    id, taken = server.call("/playlists", {"name": f"Long {time.time()}"})["id"], itertools.count(1)
    server.call(f"/playlists/{id}/songs", {"song_ids": list(range(1, PLAYLIST + 1))})
    yield "Read a long playlist", api(f"/playlists/{id}/songs?limit=0", PLAYLIST)
    yield "getPlaylist of it", subsonic("getPlaylist", PLAYLIST, id=id)
    yield "Remove a song", lambda: server.send("DELETE", f"/playlists/{id}/songs/{next(taken)}")
    yield (
        "The same by updatePlaylist",
        subsonic("updatePlaylist", 0, playlistId=id, songIndexToRemove=7),
    )


def folders(server, root, audio):
    numbers = itertools.count(CROWD)
    for size in (FEW, CROWD):
        folder = root / str(size)
        [song] = server.call(f"/songs?{urlencode({'path_prefix': f'{folder}/', 'limit': 1})}")[
            "songs"
        ]

        def edit(id=song["id"]):
            server.send("PUT", f"/songs/{id}", {"title": f"Title {random.random()}"})

        def rescan(folder=folder):
            add_file(folder, audio, next(numbers))
            server.call("/scan", {"paths": [str(folder)]})
            peers.wait_for(lambda: server.call("/scan/progress")["status"] == "completed")

        yield f"Edit a title among {size:,} files", edit
        yield f"Rescan {size:,} files for a new one", rescan


def others(server):
    albums = server.call(f"/albums?limit={COVERS}&sort=id&order=asc")["albums"]
    widths = itertools.count(random.randint(250, 350))

    def covers():
        width = next(widths)
        requests = [server.request(f"/albums/{each['id']}/cover?w={width}") for each in albums]
        with ThreadPoolExecutor(6) as browser:
            list(browser.map(fetch, requests))

    body = server.request("/songs/remote")
    body.data = b"[%b{}]" % (b"{}," * (2**24 // 3 - 2))

    def refused():
        with suppress(urllib.error.HTTPError):
            fetch(body)

    yield f"{COVERS:,} cold covers", covers
    yield "16 MiB of empty objects", refused


def run(folder, _runs):
    music = peers.library(folder, SONGS)
    with (
        tempfile.TemporaryDirectory() as scratch,
        peers.soundpost(f"{scratch}/data", music) as server,
    ):
        audio = make_folders(root := Path(scratch, "folders"))
        server.scanned()
        server.call("/configs", {"key": "scanner.watch", "value": "false"})
        server.call(
            "/configs", {"key": "scanner.folders", "value": json.dumps([str(music), str(root)])}
        )
        peers.wait_for(lambda: server.call("/songs/count")["count"] == SONGS + CROWD + FEW)
        server.scanned()
        for name, work in itertools.chain(
            lists(server), folders(server, root, audio), others(server)
        ):
            measure(server, name, work)
