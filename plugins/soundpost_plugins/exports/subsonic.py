"""One account of a running Subsonic server."""

import asyncio
import re
from collections import Counter
from collections.abc import AsyncIterator
from sys import intern

from soundpost_plugins.exports import limits
from soundpost_plugins.exports.subsonic_client import Client, Record, number, record, records, text
from soundpost_plugins.exports.times import iso_time
from soundpost_plugins.imports.api import Export, Marks, Person, Release, Track, TrackList

PAGE = 500  # the most that the protocol allows
AT_ONCE = 4
_FROM_FILE = re.compile(r"Auto-imported from '(.+)'")  # Navidrome's comment


class Reading:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.tracks: dict[str, Track] = {}
        self.albums: dict[str, Release] = {}
        self.artists: dict[str, str] = {}
        self.person = Person()
        self.left: Counter[str] = Counter()

    async def export(self) -> Export:
        client = self.client
        await client.sign_in()
        # No call lists what has been played or rated, so every album is asked for.
        async for ids in self._album_ids():
            for start in range(0, len(ids), AT_ONCE):
                asked = (client.item("getAlbum", "album", id) for id in ids[start:][:AT_ONCE])
                for album in await asyncio.gather(*asked):
                    self._add_album(album)
        for index in records(record(await client.call("getArtists"), "artists"), "index"):
            for artist in records(index, "artist"):
                self._add_artist(artist)
        await self._read_stars()
        await self._read_playlists()
        return Export(
            origin="Subsonic",
            identity=f"{client.account.username} at {client.root}",
            tracks=self.tracks,
            albums=self.albums,
            artists=self.artists,
            people=[self.person],
            left=dict(self.left),
        )

    async def _album_ids(self) -> AsyncIterator[list[str]]:
        """A server may give fewer than were asked for, or the same page whatever the offset."""
        seen: set[str] = set()
        offset = 0
        while True:
            reply = await self.client.call(
                "getAlbumList2", type="alphabeticalByName", size=PAGE, offset=offset
            )
            page = [text(album, "id") for album in records(record(reply, "albumList2"), "album")]
            if not (new := [id for id in page if id not in seen]):
                return
            seen.update(new)
            offset += len(page)
            limits.check_count("albums", offset, limits.MOST_SONGS)
            yield new

    async def _read_stars(self) -> None:
        """Some servers show a star only here, and not all say when it was given."""
        starred = record(await self.client.call("getStarred2"), "starred2")
        for song in records(starred, "song"):
            self._add_song({"starred": True} | song)
        for album in records(starred, "album"):
            if not self.person.albums.get(id := text(album, "id"), Marks()).starred:
                whole = await self.client.item("getAlbum", "album", id)
                self._add_album({"starred": True} | whole | album)
        for artist in records(starred, "artist"):
            self._add_artist({"starred": True} | artist)

    async def _read_playlists(self) -> None:
        reply, user = await self.client.call("getPlaylists"), self.client.account.username
        listed = records(record(reply, "playlists"), "playlist")
        limits.check_count("playlists", len(listed), limits.MOST_PLAYLISTS)
        entry_count = 0
        for each in listed:
            if text(each, "owner").lower() not in ("", user.lower()):
                self.left["playlists of other users, who can import their own"] += 1
            elif whole := await self.client.item("getPlaylist", "playlist", text(each, "id")):
                keys = (self._add_song(song, is_needed=True) for song in records(whole, "entry"))
                file = _FROM_FILE.fullmatch(text(each, "comment"))
                playlist = TrackList(
                    key=text(each, "id"),
                    name=text(each, "name"),
                    description=text(each, "comment"),
                    public=each.get("public") in (True, "true"),
                    tracks=[key for key in keys if key],
                    path=file[1] if file else "",
                )
                self.person.playlists.append(playlist)
                entry_count += len(playlist.tracks)
                limits.check_count("playlist entries", entry_count, limits.MOST_ENTRIES)

    def _add_song(self, song: Record, is_needed: bool = False) -> str:
        """Give its key, unless it is of no interest."""
        id = intern(text(song, "id"))
        marks = _marks(song, self.person.songs.get(id, Marks()), with_plays=True)
        if not id or song.get("isVideo") is True or not (is_needed or marks != Marks()):
            return ""
        if marks != Marks():
            self.person.songs[id] = marks
        self.tracks[id] = self.tracks.get(id) or Track(
            title=text(song, "title"),
            artist=intern(text(song, "artist")),
            album=intern(text(song, "album")),
            duration=number(song, "duration"),
            path=text(song, "path"),
            size=int(number(song, "size")),
            isrc=text(song, "isrc"),
            musicbrainz_id=text(song, "musicBrainzId"),
        )
        limits.check_count("songs", len(self.tracks), limits.MOST_SONGS)
        return id

    def _add_album(self, album: Record) -> None:
        id = text(album, "id")
        marks = _marks(album, self.person.albums.get(id, Marks()))
        keys = [self._add_song(song, marks != Marks()) for song in records(album, "song")]
        if marks != Marks():
            name, artist = text(album, "name"), text(album, "artist")
            self.albums[id] = Release(name=name, artist=artist, tracks=[*filter(None, keys)])
            self.person.albums[id] = marks

    def _add_artist(self, artist: Record) -> None:
        id = text(artist, "id")
        if (marks := _marks(artist, self.person.artists.get(id, Marks()))) != Marks():
            self.artists[id] = text(artist, "name")
            self.person.artists[id] = marks


def _marks(item: Record, known: Marks, with_plays: bool = False) -> Marks:
    """An item shows more of them in one reply than in another."""
    plays = item if with_plays else {}
    return Marks(
        starred=known.starred or bool(item.get("starred")),
        starred_at=known.starred_at or iso_time(item.get("starred")),
        rating=known.rating or int(number(item, "userRating")),
        play_count=known.play_count or int(number(plays, "playCount")),
        played_at=known.played_at or iso_time(plays.get("played")),
    )
