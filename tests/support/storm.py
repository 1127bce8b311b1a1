"""A household that never stops writing, and how to read back all that it wrote."""

import asyncio
import itertools
import random
import subprocess
from collections import Counter
from contextlib import ExitStack, suppress
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path

import aiohttp
import mutagen

from soundpost.testing import PASSWORD, USERNAME, make_audio, until
from support.ledger import Ledger
from support.transcoding import FFMPEG, files_in

PEOPLE = (USERNAME, "mia", "leo")
FORMATS = ("mp3", "flac", "m4a", "ogg")
PATTERNS = ("Shelf/{album}/{track:02}", "Crate/{artist} - {album}/{track}")
SONGS, ARRIVING, IMPORTED = 12, 6, 100
LONG_AGO = 10**9


class Unanswered(Exception):
    """The server, or its database, went away."""


class Storm:
    def __init__(self, music, scratch, seed):
        self.music, self._scratch = music, scratch
        self.draw, self.ledger = random.Random(seed), Ledger()
        self._numbers = itertools.count(1)
        self._tokens, self._lists, self._songs = {}, {}, []
        self._arrived = {}  # each file that came later, with its content
        self._merges = []
        self.is_over = False

    def make_music(self):
        for n in range(SONGS):
            tags = {"title": f"Song {n}", "artist": "Band", "album": f"Album {n // 4}"}
            path = self.music / f"Album {n // 4}/{n}.{FORMATS[n % 4]}"
            make_audio(path, 2, seed=n + 1, tracknumber=str(n % 4 + 1), **tags)

    async def move_in(self, server):
        await server.sign_in()
        for name in PEOPLE[1:]:
            await server.call("POST /users", {"name": name, "password": PASSWORD}, status=201)
        for name in PEOPLE:
            login = {"username": name, "password": PASSWORD}
            self._tokens[name] = (await server.call("POST /auth/login", login))["access_token"]
        await self.scanned(server)
        self._songs = [song["id"] for song in await self._all_songs(server, USERNAME)]
        assert len(self._songs) == SONGS
        self._lists = {
            name: (await self.call(server, name, "POST /playlists", {"name": name}))["id"]
            for name in PEOPLE
        }
        self.ledger.assume(await self.facts(server))

    async def call(self, server, person, line, body=None, *, data=None, **query):
        method, _, path = line.partition(" ")
        headers = {"Authorization": f"Bearer {self._tokens[person]}"}
        try:
            async with server.client.request(
                method, f"/api/v1{path}", json=body, data=data, params=query, headers=headers
            ) as reply:
                content = await reply.read()
                if reply.status in (409, 503):  # busy with a scan, or without its database
                    raise Unanswered(content)
                assert reply.ok, f"{line} gave {reply.status}: {content!r:.600}"
                return await reply.json() if content else None
        except aiohttp.ClientError as error:
            raise Unanswered(repr(error)) from None

    async def _until(self, server, line, is_over):
        async def over():
            return is_over(state := await self.call(server, USERNAME, line)) and state

        return await until(over, timeout=60)

    async def _ended(self, server, line):
        return await self._until(server, line, lambda now: now["status"] in ("completed", "failed"))

    async def scanned(self, server):
        return await self._ended(server, "GET /scan/progress")

    async def listen(self, server, person, seed):
        """Write for ever, as the apps of one person do."""
        draw, ledger = random.Random(seed), self.ledger

        async def write(fact, value, line, body=None, **query):
            with ledger.writing((*fact, person), value):
                await self.call(server, person, line, body, **query)

        while not self.is_over:
            id, number = draw.choice(self._songs), next(self._numbers)
            match draw.choice(["mark", "play", "playlist", "bookmark", "queue"]):
                case "mark":
                    mark = {"starred": draw.random() < 0.5, "rating": draw.randint(1, 5)}
                    await write(("mark", id), tuple(mark.values()), f"PUT /marks/song/{id}", mark)
                case "play":
                    at = LONG_AGO + 1000 * number
                    await write(("play", at), id, f"POST /songs/{id}/played", at=at)
                case "playlist":
                    line = f"POST /playlists/{self._lists[person]}/songs"
                    longer = [*ledger.known(("list", person)), id]
                    await write(("list",), longer, line, {"song_ids": [id], "repeats": True})
                case "bookmark":
                    await write(("place", id), number, f"PUT /bookmarks/{id}", {"position": number})
                case "queue":
                    ids = draw.sample(self._songs, 5)
                    await write(("queue",), ids, "PUT /queue", {"song_ids": ids, "current": 0})

    async def scan(self, server):
        self._arrive()
        while not self.is_over:
            await self.call(server, USERNAME, "POST /scan", {"reimport": True})
            await self.scanned(server)

    def _arrive(self):
        folder = self.music / f"Arrival {next(self._numbers)}"
        for n in range(ARRIVING):
            tags = {"title": f"{folder.name} {n}", "album": folder.name, "genre": f"Genre {n}"}
            path = make_audio(folder / f"{n}.mp3", 1, artist=f"Guest {n}", **tags)
            self._arrived[path] = path.read_bytes()

    async def merge(self, server):
        """Each song is played first, and its play must go where it goes."""
        arrivals = await self._all_songs(server, USERNAME, keyword="Arrival")
        ids = [song["id"] for song in arrivals]
        self.draw.shuffle(ids)
        for keep, other in zip(ids[::2], ids[1::2], strict=False):
            at = LONG_AGO + 1000 * next(self._numbers)
            with self.ledger.writing(("play", at, USERNAME), "an arrival"):
                await self.call(server, USERNAME, f"POST /songs/{other}/played", at=at)
            self._merges.append(other)
            with self.ledger.writing(("merged", other), True):
                await self.call(
                    server, USERNAME, "POST /songs/merge", {"keep": keep, "ids": [other]}
                )

    async def import_playlist(self, server):
        while not self.is_over:
            await self._import(server, f"Imported {next(self._numbers)}")

    async def import_shows(self, server):
        """Wait until an import has committed something."""
        before = (await self.call(server, USERNAME, "GET /wanted", limit=1))["total"]
        await self._until(server, "GET /wanted?limit=1", lambda now: now["total"] != before)

    async def imports_are_whole(self, server):
        """Ask it first, since a new server must show all of an import or none from the start."""
        assert (await self.call(server, USERNAME, "GET /wanted", limit=1))["total"] % IMPORTED == 0

    async def no_import_is_left(self, server):
        """Another server may be the one that takes it back. Until then there is no backup."""

        async def can_back_up():
            with suppress(Unanswered):
                return await self.call(server, USERNAME, "GET /playlists/export")

        await until(can_back_up, timeout=60)

    async def _import(self, server, name):
        wanted = (f"{name},Lost {name} {n},Nobody {n}" for n in range(IMPORTED))
        table = "\n".join(["Playlist name,Track name,Artist name", *wanted])
        await self.call(server, USERNAME, "POST /imports/file", data=table, name=f"{name}.csv")
        with self.ledger.writing(("imported", name, USERNAME), IMPORTED):
            await self.call(server, USERNAME, "POST /imports", {"dry_run": False})
            state = await self._until(server, "GET /imports", lambda now: not now["running"])
            if state["error"]:
                raise Unanswered(state["error"])

    async def write_tags(self, server):
        while not self.is_over:
            id, title = self.draw.choice(self._songs), f"Title {next(self._numbers)}"
            edit = {"title": title, "lyrics": f"{title}\n" * self.draw.randint(1, 5000)}
            with self.ledger.writing(("title", id), title):
                await self.call(server, USERNAME, f"PUT /songs/{id}/tags", edit)

    async def organise(self, server):
        while not self.is_over:
            pattern = self.draw.choice(PATTERNS)
            order = {"pattern": pattern, "ids": self._songs, "dry_run": False}
            with ExitStack() as moves:
                for id in self._songs:
                    moves.enter_context(self.ledger.writing(("shelf", id), pattern.split("/")[0]))
                await self.call(server, USERNAME, "POST /songs/organize/pattern", order)
                state = await self._ended(server, "GET /songs/organize/progress")
                if state["error"] or state["counts"].get("error"):
                    raise Unanswered(state)

    async def facts(self, server):
        """All that the ledger is about, once the server has finished what was cut short."""
        await self._until(server, "GET /tag-writes", lambda now: not now["total"])
        songs = await self._all_songs(server, USERNAME)
        facts = await self._facts_of_files(songs)
        for other in self._merges:
            if (await self.call(server, USERNAME, f"GET /songs/{other}"))["id"] != other:
                facts["merged", other] = True
        merged = sum(fact[0] == "merged" for fact in facts)
        assert len(songs) == SONGS + len(self._arrived) - merged
        for person in PEOPLE:
            own = await self._facts_of(server, person)
            facts |= {(*fact, person): value for fact, value in own.items()}
        return facts

    async def _facts_of_files(self, songs):
        facts, paths = {}, []
        for song in (each for each in songs if each["id"] in self._songs):
            id, path = song["id"], Path(song["file_path"])
            assert mutagen.File(path, easy=True)["title"] == [song["title"]]
            facts["title", id] = song["title"]
            facts["shelf", id] = path.relative_to(self.music).parts[0]
            facts["sound", id] = await asyncio.to_thread(_sound, path.read_bytes(), self._scratch)
            paths.append(path)
        assert files_in(self.music) == sorted([*paths, *self._arrived])
        assert all(path.read_bytes() == content for path, content in self._arrived.items())
        return facts

    async def _facts_of(self, server, person):
        ask, facts = partial(self.call, server, person), {}
        plays = (await ask("GET /plays", limit=0))["plays"]
        for play in plays:
            at, id = datetime.fromisoformat(play["played_at"]).timestamp(), play["song"]["id"]
            facts["play", int(at)] = id if id in self._songs else "an arrival"
        assert len(facts) == len(plays)
        counted = Counter(play["song"]["id"] for play in plays)
        for song in await self._all_songs(server, person):
            assert song.get("play_count", 0) == counted[song["id"]]
            if song.get("rating"):
                facts["mark", song["id"]] = ("starred_at" in song, song["rating"])
        for each in (await ask("GET /bookmarks"))["bookmarks"]:
            facts["place", each["song"]["id"]] = each["position"]
        facts["queue",] = (await ask("GET /queue"))["song_ids"]
        facts["list",] = (await ask(f"GET /playlists/{self._lists[person]}/song-ids"))["ids"]
        for each in (await ask("GET /playlists", keyword="Imported", limit=0))["playlists"]:
            facts["imported", each["name"]] = await self._wanted_in(ask, each["id"])
        imported = sum(count for fact, count in facts.items() if fact[0] == "imported")
        assert (await ask("GET /wanted", limit=1))["total"] == imported
        return facts

    async def _wanted_in(self, ask, playlist):
        entries = await ask(f"GET /playlists/{playlist}/song-ids", with_missing="true")
        return len(entries["missing"])

    async def _all_songs(self, server, person, **query):
        return (await self.call(server, person, "GET /songs", limit=0, **query))["songs"]


@lru_cache(maxsize=2 * SONGS)
def _sound(content, scratch):
    """A digest of the decoded audio, which no change of tags may touch."""
    (path := scratch / "sound").write_bytes(content)
    command = [FFMPEG, "-nostdin", "-v", "error", "-xerror", "-i", path, "-vn", "-f", "md5", "-"]
    return subprocess.run(command, capture_output=True, check=True).stdout
