"""A household's data, made by the last release's own code through its API."""

import json
from contextlib import contextmanager

import pytest

from soundpost.testing import Server, make_audio
from support import last_release
from support.playlists import picture
from support.sources import SONG, song_bytes

SOURCE = """
    import json, os
    from soundpost import Candidate, Download, hookimpl

    class Plugin:
        api_version = 1

        @hookimpl
        async def search(self, query):
            url = f"{os.environ['ORIGIN']}/mirror/{query.title}"
            names = {"title": query.title, "artist": query.artist, "duration": 40}
            return [Candidate(key=query.title, source_data={"url": url}, **names)]

        @hookimpl
        async def fetch_url(self, source_data):
            return Download(url=source_data["url"])
"""
NOTES = """
    import peewee
    from soundpost import SongRow, Table, route

    class Note(Table):
        song = peewee.ForeignKeyField(SongRow, on_delete="CASCADE")
        text = peewee.TextField()

    class Plugin:
        api_version = 1
        tables = (Note,)

        def __init__(self, ctx):
            self.store = ctx.store

        @route("POST /notes/{id}")
        async def add(self, id: int, text: str) -> None:
            await self.store.write(lambda: Note.create(song=id, text=text))

        @route("GET /notes")
        async def all(self) -> list:
            notes = Note.select(Note.song, Note.text).order_by(Note.id)
            return await self.store.read(lambda: list(notes.tuples()))
"""
FILES = {
    "Blue/1.flac": {"title": "Tide", "artist": ["Mara", "Ivo"], "album": "Blue", "isrc": "X1"},
    "Blue/2.flac": {"title": "Ebb", "artist": "Mara", "album": "Blue", "lyrics": "out it goes"},
    "Red/CD1/1.mp3": {"title": "Ember", "artist": "Zed", "album": "Red", "genre": ["Pop", "Ska"]},
    "Red/CD2/1.mp3": {"title": "Ash", "artist": "Zed", "album": "Red", "date": "1999"},
    "Loose/untagged.ogg": {},
    "Gone/1.mp3": {"title": "Lost", "artist": "Nobody", "album": "Gone"},
}


class Household:
    def __init__(self, cli, music, origin, release):
        self.cli, self.music, self.origin, self._release = cli, music, origin, release
        self.server = self.ids = self._headers = self._app_password = None

    @contextmanager
    def on_last_release(self):
        self.cli.import_first(*self._release)
        yield
        del self.cli.env["PYTHONPATH"]

    async def start(self, *arguments):
        """Every start after the first uses the token of the first."""
        self.server = await self.cli.serve(*arguments, sign_in=not self._headers)
        self._headers = self._headers or dict(self.server.client.headers)
        self.server.client.headers.update(self._headers)
        assert (await Server.scan_ended(self.server))["status"] == "completed"

    async def start_afresh(self, data_dir):
        self.cli.data_dir, self._headers = data_dir, None
        await self.start(self.music)
        await self._pair_app()

    async def _pair_app(self):
        app = await self.server.call("POST /apps", {"name": "phone"}, status=201)
        self._app_password = app["password"]

    async def stop(self):
        assert await self.server.stop() == 0

    async def app(self, endpoint, **query):
        given = [(k, str(v)) for k, values in query.items() for v in _listed(values)]
        signed = [("u", "admin"), ("p", self._app_password), ("c", "phone"), ("f", "json"), *given]
        async with self.server.client.get(f"/rest/{endpoint}", params=signed) as response:
            answer = (await response.json())["subsonic-response"]
        assert answer["status"] == "ok", answer
        return answer

    async def move_in(self):
        for seed, (name, tags) in enumerate(FILES.items()):
            make_audio(self.music / name, seed=seed, **tags)
        (self.music / "Blue/cover.png").write_bytes(picture("blue"))
        (self.music / "Evening.m3u").write_text("Red/CD2/1.mp3\nBlue/1.flac\n")
        await self.start(self.music)
        call = self.server.call
        await call("PUT /plugins/network/settings", {"allow": [self.origin.url]})
        await call("PUT /plugins/orchestrator/settings", {"min_pause": 0, "max_pause": 0})
        for plugin in ("mirror", "notes"):
            await call(f"POST /plugins/{plugin}/enable", {})
        await self._pair_app()
        await self._add_remote_songs()
        self.ids = {song["title"]: song["id"] for song in await self.songs()}
        await self._heal()
        await self._edit()
        await self._listen()
        (self.music / "Gone/1.mp3").rename(self.music.parent / "away.mp3")
        await self.scan()

    async def scan(self):
        await self.server.call("POST /scan")
        await Server.scan_ended(self.server)

    async def songs(self):
        return (await self.server.call("GET /songs", limit=0))["songs"]

    async def _add_remote_songs(self):
        songs = []
        for seed, title in enumerate(("Healed", "Pinned", "Undone", "Unmeasured", "Fine")):
            self.origin.serve(f"/mirror/{title}", song_bytes(seed))
            length = {"duration": 0} if title == "Unmeasured" else {}
            names = {"title": title, "album": "Far", "url": f"{self.origin.url}/{title}"}
            songs.append(SONG | names | length)
        self.origin.serve("/Fine", song_bytes(9))
        own = {"plugin_entry_path": "mirror", "source_data": json.dumps({"url": "x"})}
        songs.append(SONG | own | {"dedup_key": "k", "lyric": "far away"})
        await self.server.call("POST /songs/remote", songs, status=201)
        radio = {"title": "FM", "url": f"{self.origin.url}/fm"}
        await self.server.call("POST /songs/radio", [radio], status=201)

    async def _heal(self):
        for title in ("Healed", "Pinned", "Undone", "Unmeasured", "Fine"):
            await self.server.call(f"GET /songs/{self.ids[title]}/play")
        await self.server.call(f"POST /songs/{self.ids['Pinned']}/source/pin", {})
        await self.server.call(f"POST /songs/{self.ids['Fine']}/source/pin", {})
        await self.server.call(f"POST /songs/{self.ids['Undone']}/source/undo")

    async def _edit(self):
        call, ids = self.server.call, self.ids
        await call(f"PUT /songs/{ids['untagged']}", {"title": "Named by hand", "artist": "Me"})
        await call(f"PUT /songs/{ids['Healed']}/lyrics", {"lyric_source": "manual", "lyric": "la"})
        for title in ("Tide", "Healed", "Lost"):
            await call(f"POST /notes/{ids[title]}", status=204, text=f"about {title}")

    async def _listen(self):
        call, ids = self.server.call, self.ids
        mine = (await call("POST /playlists", {"name": "Mine"}, status=201))["id"]
        listed = [ids[title] for title in ("Ash", "Lost", "Healed", "Tide")]
        await call(f"POST /playlists/{mine}/songs", {"song_ids": listed})
        for title in ("Ember", "Lost", "Healed", "Tide", "FM"):
            await self.app("star", id=ids[title])
        for title in ("Ebb", "Ebb", "Tide"):
            await call(f"POST /songs/{ids[title]}/played", status=204)
            context = {"context_type": "playlist", "context_key": mine}
            await call(f"POST /songs/{ids[title]}/played", status=204, type="play", **context)
        tide = (await self.app("getSong", id=ids["Tide"]))["song"]
        for id in (tide["albumId"], tide["artistId"], tide["parent"]):
            await self.app("star", id=id)
            await self.app("setRating", id=id, rating=3)
        await self.app("setRating", id=ids["Ebb"], rating=5)
        await self.app("createBookmark", id=ids["Ash"], position=700, comment="here")
        await self.app("savePlayQueue", id=listed, current=ids["Healed"], position=1234)

    async def answers(self):
        """All that the API and an app are told."""
        call, songs = self.server.call, await self.songs()
        lines = ["/songs", "/albums", "/artists", "/playlists", "/songs/stats", "/notes", "/apps"]
        lines += ["/auth/tokens", "/songs/facets?field=genre", "/songs?keyword=tide mara"]
        for each in (await call("GET /playlists"))["playlists"]:
            lines.append(f"/playlists/{each['id']}/song-ids")
            lines.append(f"/play-history?context_type=playlist&context_key={each['id']}")
        lines += [f"/songs/{song['id']}/source" for song in songs if song["type"] == "remote"]
        lines += [f"/songs/{self.ids[title]}/lyric" for title in ("Ebb", "Healed", SONG["title"])]
        found = {line: await call(f"GET {line}") for line in lines}
        for endpoint in ("getStarred", "getStarred2", "getBookmarks", "getPlayQueue", "getArtists"):
            found[endpoint] = await self.app(endpoint)
        for kind in ("frequent", "recent", "highest", "starred"):
            found[kind] = await self.app("getAlbumList2", type=kind)
        return found | {"search3": await self.app("search3", query="")}


def _listed(values):
    return values if isinstance(values, list) else [values]


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    return last_release.install(tmp_path_factory.mktemp("release"))


@pytest.fixture
def home(cli, music, origin, site, release):
    """A household that has not moved in yet."""
    return Household(cli, music, origin, release)


@pytest.fixture
async def household(home, cli, origin, site):
    """It has moved in on the last release, whose server is still running."""
    site.install("mirror", SOURCE)
    site.install("notes", NOTES)
    cli.env["ORIGIN"] = origin.url
    with home.on_last_release():
        await home.move_in()
    plugins = (await home.server.call("GET /plugins"))["plugins"]
    assert "listening" not in [each["name"] for each in plugins]  # so it is the old code
    return home
