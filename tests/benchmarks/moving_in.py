"""Import 100,000 songs with 500,000 plays beside their first scan, while someone listens."""

import os
import random
import sqlite3
import subprocess
import tempfile
import threading
import time
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import peers

TRACKS = 100_000
PLAYS_A_TRACK = 5
SHARES = {"admin": 0.7, "mia": 0.2, "leo": 0.1}  # of the plays
TEN_YEARS = range(1_450_000_000, 1_765_000_000)
TABLES = {
    "property": "id, value",
    "library": "id, path",
    "user": "id, user_name, is_admin, password",
    "user_library": "user_id, library_id",
    "album": "id, name, album_artist",
    "media_file": "id, library_id, path, title, artist, album, album_artist, album_id, duration, "
    "size, created_at, missing",
    "annotation": "user_id, item_id, item_type, play_count, play_date, starred, starred_at, rating",
    "scrobbles": "user_id, media_file_id, submission_time",
    "playlist": "id, name, owner_id",
    "playlist_tracks": "playlist_id, id, media_file_id",
}


def navidrome(file, scanned, music):
    """A database of Navidrome's shape, for the songs of a scan as they would be at /music."""
    draw, rows = random.Random(1), {name: [] for name in TABLES}

    def new_id():
        return f"{draw.getrandbits(88):022x}"

    def written(at):
        return str(datetime.fromtimestamp(at, UTC))

    albums = {}
    with closing(sqlite3.connect(f"file:{scanned}?mode=ro", uri=True)) as ours:
        columns = "file_path, title, artist, album, album_artist, song.duration, file_size"
        tables = "song JOIN song_copy ON song_copy.song_id = song.id"
        for path, *names, duration, size in ours.execute(f"SELECT {columns} FROM {tables}"):
            album = albums.setdefault(tuple(names[2:]), new_id())
            path, added = os.path.relpath(os.fsdecode(path), music), written(draw.choice(TEN_YEARS))
            rows["media_file"].append((new_id(), 1, path, *names, album, duration, size, added, 0))
    songs = [row[0] for row in rows["media_file"]]
    rows["property"], rows["library"] = [("InitialSetup", "once")], [(1, "/music")]
    rows["album"] = [(id, *names) for names, id in albums.items()]
    for name, share in SHARES.items():
        rows["user"].append((name, name, name == "admin", ""))
        rows["user_library"].append((name, 1))
        heard, own = {}, draw.sample(songs, round(len(songs) * share))
        for song in draw.choices(own, k=len(own) * PLAYS_A_TRACK):
            heard.setdefault(song, []).append(at := draw.choice(TEN_YEARS))
            rows["scrobbles"].append((name, song, at))
        for song, times in heard.items():
            star = written(min(times)) if draw.random() < 0.1 else None
            marks = len(times), written(max(times)), bool(star), star, draw.choice([0] * 9 + [4])
            rows["annotation"].append((name, song, "media_file", *marks))
        for number in range(50):
            rows["playlist"].append((id := new_id(), f"List {number}", name))
            rows["playlist_tracks"] += [(id, *each) for each in enumerate(draw.sample(own, 200))]
    with closing(sqlite3.connect(file)) as old, old:
        for name, columns in TABLES.items():
            old.execute(f"CREATE TABLE {name} ({columns})")
            slots = ", ".join("?" * len(columns.split(",")))
            old.executemany(f"INSERT INTO {name} VALUES ({slots})", rows[name])
    return len(rows["scrobbles"])


@contextmanager
def listening(server, work):
    """Someone starts a song and reports it, five times a second. No report may get lost."""
    songs, ended, waits = server.call("/songs/ids")["ids"][:1000], threading.Event(), []
    before = server.call("/plays?limit=1")["total"]

    def listen():
        while not ended.wait(0.2):
            song = songs[len(waits) % len(songs)]
            play = peers.first_byte(server.request(f"/songs/{song}/play"))
            waits.append((play, peers.first_byte(server.request(f"/songs/{song}/played", {}))))

    (listener := threading.Thread(target=listen)).start()
    try:
        yield
        assert listener.is_alive(), "a request of the listener failed"
    finally:
        ended.set()
        listener.join()
    assert server.call("/plays?limit=1")["total"] == before + len(waits)
    play, report = (max(column) for column in zip(*waits, strict=True))
    print(f"{work}: worst wait of a play {play:.2f} s, of its report {report:.2f} s", flush=True)


def peak_megabytes(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def by_command(scratch, *arguments):
    """Return the command's own peak of memory, which `wait4` would mix up with its parent's."""
    peak, command = 0, [peers.SOUNDPOST, "import", *arguments, "--data-dir", scratch]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(IndexError):  # it has just ended
                peak = peak_megabytes(process.pid)
            time.sleep(0.1)
    assert process.returncode == 0
    return peak


def on_the_page(server, file, dry_run):
    request = server.request("/imports/file?name=navidrome.db")
    request.data = file.read_bytes()
    peers.DIRECT.open(request).close()
    server.call("/imports", {"dry_run": dry_run})
    peers.wait_for(lambda: not server.call("/imports")["running"])
    assert not (error := server.call("/imports")["error"]), error
    return peak_megabytes(server.pid)


def run(folder, _runs, tracks=TRACKS):
    music = peers.library(folder, tracks)
    with tempfile.TemporaryDirectory() as scratch:
        began, file = time.perf_counter(), Path(scratch, "navidrome.db")
        with peers.soundpost(scratch, music) as server:
            assert server.scanned() == tracks
            scan = time.perf_counter() - began
            server.call("/users", {"name": "listener", "password": peers.PASSWORD})
            plays = navidrome(file, Path(scratch, "soundpost.db"), music)
            listener = peers.Soundpost(server.url, server.pid, "listener")
            for work, bring, admin_has in [
                ("Import by command", lambda: by_command(scratch, file), SHARES["admin"]),
                ("Undo by command", lambda: by_command(scratch, "--undo"), 0),
                ("Report on the page", lambda: on_the_page(server, file, True), 0),
                ("Import on the page", lambda: on_the_page(server, file, False), SHARES["admin"]),
                ("The same again", lambda: by_command(scratch, file), SHARES["admin"]),
            ]:
                with listening(listener, work):
                    began, peak = time.perf_counter(), bring()
                    peers.report(work, time.perf_counter() - began, scan, "s", "the first scan")
                print(f"{work}: at most {peak:.0f} MB", flush=True)
                assert server.call("/plays?limit=1")["total"] == round(plays * admin_has)
