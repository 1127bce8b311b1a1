"""A Subsonic server as the race sees it, and the 18 kinds of call that it has to answer."""

import json
import random
import re
import subprocess
import tempfile
import time
import urllib.request
from collections import defaultdict
from urllib.parse import urlencode

import peers
from make_library import GENRES, PLAIN

CONNECTIONS = 16
PAGE = 500
SCRIPT = """
local requests, turn = {}, 0
function init()
  if %s then wrk.headers["Range"] = "%s" end
  for place, path in ipairs({%s}) do requests[place] = wrk.format("GET", path) end
end
function request()
  turn = turn %% #requests + 1
  return requests[turn]
end
"""
RANGE = "bytes=0-65535"


def is_audio(path):
    return path.startswith("/rest/stream?")


class Contestant:
    """`pid` is None for a server that somebody else started."""

    def __init__(self, url, pid=None, user="admin", password=peers.PASSWORD):
        self.url, self.pid = url, pid
        self._login = {"u": user, "p": password, "v": "1.16.1", "c": "race", "f": "json"}

    def path(self, name, /, **parameters):
        return f"/rest/{name}?{urlencode(self._login | parameters, doseq=True)}"

    def fetch(self, path):
        """Subsonic sends errors with HTTP 200, so wrk would count them as answers."""
        headers = {"Range": RANGE} if is_audio(path) else {}
        with peers.DIRECT.open(urllib.request.Request(self.url + path, headers=headers)) as reply:
            body = reply.read()
        if re.search(rb'status\W+failed"', body[:400]):
            raise RuntimeError(f"{path.partition('?')[0]} failed: {body[:400]!r}")
        return body

    def call(self, name, /, **parameters):
        return json.loads(self.fetch(self.path(name, **parameters)))["subsonic-response"]

    def has_scanned(self, tracks):
        try:
            status = self.call("getScanStatus")["scanStatus"]
        except (OSError, RuntimeError):  # it is still starting
            return False
        if status.get("error") and not status["scanning"]:
            raise SystemExit(f"The scan of {self.url} failed: {status['error']}")
        return not status["scanning"] and status["count"] == tracks

    def load(self, paths, seconds):
        """Ask for the paths in turn on each connection, and return the number of answers."""
        with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
            listed = ", ".join(map(json.dumps, paths))
            script.write(SCRIPT % (json.dumps(is_audio(paths[0])), RANGE, listed))
            script.flush()
            options = ["-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout", "60s"]
            output = subprocess.check_output(
                ["wrk", *options, "-s", script.name, self.url]
            ).decode()
        self.fetch(paths[0])  # this waits out the backlog, which would slow the next turn
        refused = re.search(r"Non-2xx or 3xx responses: (\d+)", output)
        return int(re.search(r"(\d+) requests in", output)[1]) - int(refused[1] if refused else 0)


def calls(server, tracks):
    """The paths of each kind of call. They vary wherever the call has something to vary."""
    rng, words, found = random.Random(0), PLAIN.split(), defaultdict(list)

    def add(kind, name, /, **parameters):
        found[kind].append(server.path(name, **parameters))

    songs_only = {"query": "", "artistCount": 0, "albumCount": 0, "songCount": PAGE}
    songs = [song["id"] for song in server.call("search3", **songs_only)["searchResult3"]["song"]]
    listing = server.call("getAlbumList2", type="alphabeticalByName", size=200)
    albums = listing["albumList2"]["album"]

    add("ping", "ping")
    for word in words:
        add("search3, a word", "search3", query=word)
        add("search3, two letters", "search3", query=word[:2])
    for offset in rng.sample(range(0, tracks, PAGE), min(tracks // PAGE, 16) or 1):
        add("search3, sync of 500", "search3", **songs_only, songOffset=offset)
    for offset in range(0, 500, 50):
        for order in ("alphabeticalByName", "newest"):
            page = {"type": order, "size": 50, "offset": offset}
            add("getAlbumList2, 50", "getAlbumList2", **page)
            add("getAlbumList2, 50, as XML", "getAlbumList2", **page, f="xml")
    for album in albums:
        add("getAlbum", "getAlbum", id=album["id"])
        add("getArtist", "getArtist", id=album["artistId"])
    for name in ("getArtists", "getIndexes", "getGenres"):
        add(name, name)
    add("getRandomSongs, 50", "getRandomSongs", size=50)
    for genre in GENRES:
        for offset in (0, 50, 100):
            add("getSongsByGenre, 50", "getSongsByGenre", genre=genre, count=50, offset=offset)
    for _ in range(4):
        made = server.call("createPlaylist", name=f"Race {time.time_ns()}", songId=songs)
        add("getPlaylist, 500", "getPlaylist", id=made["playlist"]["id"])
        rng.shuffle(songs)
    for album in albums[:40]:
        add("getCoverArt, warm", "getCoverArt", id=album["coverArt"], size=300)
    for song in songs[:50]:
        add("stream, a range", "stream", id=song)
    for song in songs[:100]:
        add("scrobble", "scrobble", id=song)
    for name in ("star", "unstar"):  # far apart, so that each of them changes something
        for song in songs[:50]:
            add("star, unstar", name, id=song)
    return found
