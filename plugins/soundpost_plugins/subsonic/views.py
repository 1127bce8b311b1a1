"""Songs, albums and artists as Subsonic shows them.

Apps list whole libraries, so these are made straight from rows.
"""

import os
import re
import time
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import orjson

from soundpost import display_path, library
from soundpost.library import Selection, Viewer
from soundpost_plugins.stream.api import content_type
from soundpost_plugins.subsonic import ids
from soundpost_plugins.subsonic.details import album_details, artists_named, role_name, song_details
from soundpost_plugins.subsonic.documents import Document, without_blanks

Wanted = Selection[Any] | Iterable[int]
_ALL = slice(None)
_MARK = "starred_at rating play_count played_at"
_SHARED = "artist album album_id album_artist disc year genre sample_rate bit_depth channels kind"
_SONG = f"""
    id title track duration bit_rate file_size root seen_relative_path span_start cover_url
    added_at tags position_ms order_title {_MARK} format cover {_SHARED}
    """.split()
_FORMAT = _SONG.index("format")
_ALBUM = f"""
    id name artist artist_id year genre cover compilation song_count duration added_at folder
    order_name tags {_MARK}""".split()
_ARTIST = "id name order_name album_count cover starred_at rating".split()
_ONLY_OF_ALBUMS = "releaseTypes recordLabels originalReleaseDate releaseDate discTitles".split()
_TYPES = {"audiobook": "audiobook", "episode": "podcast"}
_SEPARATOR = os.fsencode(os.sep)
_EXTENSION = re.compile(r"\.(mp3|flac|m4a|m4b|aac|ogg|oga|opus|wav|aiff|wma)(?:$|[\"?#])", re.I)


@lru_cache(maxsize=1024)
def when(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def cover_art(name: str) -> str:
    """Named after the image, so that apps keep it once, and fetch a new one when it changes."""
    return name and f"cover-{name}"


def folder_name(path: bytes) -> str:
    return display_path(os.path.basename(path) or path) or "Remote songs"


@lru_cache(maxsize=256)
def _genres(names: str) -> list[Document]:
    return [{"name": name} for name in names.split("; ") if name]


class Views:
    """Use it inside a transaction. Its lists take a selection and a window on it, or ids."""

    def __init__(self, viewer: Viewer, *, finds_covers: bool, finds_pictures: bool) -> None:
        self._viewer = viewer
        self._finds_covers = finds_covers  # then any song or album may turn out to have one
        self._finds_pictures = finds_pictures
        self.finds = finds_covers, finds_pictures

    def songs(self, wanted: Wanted, window: slice = _ALL) -> list[Document]:
        every = library.songs(self._viewer)
        rows = _rows(wanted, every, _SONG, window)
        # Until a song has been fetched, only its address can tell its format.
        unfetched = {row[0]: "" for row in rows if not row[_FORMAT]}
        for id, url, data in every.rows_among("id", unfetched, ["id", "url", "source_data"]):
            unfetched[id] = "".join(_EXTENSION.findall(url or data)[-1:]).lower()
        return [_song(row, unfetched.get(row[0], ""), self._finds_covers) for row in rows]

    def albums(self, wanted: Wanted, window: slice = _ALL) -> list[Document]:
        rows = _rows(wanted, library.albums(self._viewer), _ALBUM, window)
        return [_album(row, self._finds_covers) for row in rows]

    def albums_as_directories(self, wanted: Wanted, window: slice = _ALL) -> list[Document]:
        for album in (albums := self.albums(wanted, window)):
            album.update(isDir=True, title=album["name"], album=album["name"])
            for name in _ONLY_OF_ALBUMS:
                album.pop(name, None)
            album.update(without_blanks({"parent": album.get("artistId")}))
        return albums

    def artists(self, wanted: Wanted, window: slice = _ALL) -> list[Document]:
        rows = _rows(wanted, library.artists(self._viewer), _ARTIST, window)
        roles = library.roles_of(self._viewer, [row[0] for row in rows])
        return [_artist(row, roles[row[0]], self._finds_pictures) for row in rows]

    def directory(self, root: bytes, inside: bytes, cover: str = "") -> Document:
        id, name = ids.directory_id(root, inside), folder_name(inside or root)
        directory = {"id": id, "isDir": True, "name": name, "title": name}
        if inside:
            directory["parent"] = ids.directory_id(root, inside.rpartition(_SEPARATOR)[0])
        if cover:
            directory["coverArt"] = cover_art(cover)
        mark = self._directory_marks.get(id)
        return _marked(directory, mark.starred_at, mark.rating) if mark else directory

    @cached_property
    def _directory_marks(self) -> dict[str, library.Mark]:
        return {mark.name: mark for mark in library.marks(self._viewer, "folder").values()}


def _rows(wanted: Wanted, every: Selection[Any], fields: list[str], window: slice) -> list[Any]:
    if not isinstance(wanted, Selection):
        return every.rows_of(wanted, fields)
    if window.start:  # rows are cheaper to skip without their joins
        return every.rows_of(wanted.ids(window), fields)
    return wanted.rows(fields, window)


def _song(row: Sequence[Any], likely_format: str, finds_covers: bool) -> Document:
    id, title, track, duration, bit_rate, size, root, relative_path, span_start = row[:9]
    cover_url, added_at, tags, position, sort_name = row[9:14]
    starred_at, rating, plays, played_at = row[14:_FORMAT]
    format, cover, shared = row[_FORMAT] or likely_format, row[_FORMAT + 1], row[_FORMAT + 2 :]
    if relative_path is not None:
        path = display_path(relative_path)
        parent = ids.directory_id(root, relative_path.rpartition(_SEPARATOR)[0])
        if span_start is not None:  # apps save it under this path, and check it by this size
            name = f"{track:02} {title[:60].replace('/', '_')} [{id}]"
            path, size = f"{path.rpartition('.')[0]} - {name}.{format}", 0
    else:
        artist, album, album_id = shared[:3]
        names = (name.replace("/", "_") or "Unknown" for name in (artist, album, f"{title} [{id}]"))
        path = f"{'/'.join(names)}.{format}".removesuffix(".")
        parent = f"album-{album_id}" if album_id else ids.directory_id(b"", b"")
    song = _shared(shared, format, cover).copy()
    song["id"], song["parent"], song["title"], song["path"] = str(id), parent, title, path
    song["duration"], song["created"] = round(duration), when(added_at)
    if track:
        song["track"] = track
    if size:
        song["size"] = size
    if bit_rate:
        song["bitRate"] = bit_rate
    if sort_name:
        song["sortName"] = sort_name
    if position is not None:
        song["bookmarkPosition"] = position
    if not cover and (cover_url or finds_covers):
        song["coverArt"] = str(id)
    song.update(song_details(orjson.loads(tags)))
    return _marked(song, starred_at, rating, plays, played_at)


@lru_cache(maxsize=256)
def _shared(row: Sequence[Any], format: str, cover: str) -> Document:
    """What the songs of an album mostly have in common. They mostly come together too."""
    artist, album, album_id, album_artist, disc, year, genre, rate, bit_depth, channels, kind = row
    artists, genres = artists_named(artist), _genres(genre)
    known = {
        "album": album,
        "artist": artist,
        "albumId": album_id and f"album-{album_id}",
        "artistId": artists and artists[0]["id"],
        "discNumber": disc,
        "year": year,
        "genre": genres and genres[0]["name"],
        "coverArt": cover_art(cover),
        "suffix": format,
        "contentType": format and content_type(format),
        "samplingRate": rate,
        "bitDepth": bit_depth,
        "channelCount": channels,
        "genres": genres,
        "artists": artists,
        "displayArtist": artist,
        "albumArtists": artists_named(album_artist),
        "displayAlbumArtist": album_artist,
    }
    song = {"id": "", "isDir": False, "type": _TYPES.get(kind, "music"), "mediaType": "song"}
    return {**song, "isVideo": False, **without_blanks(known)}


def _album(row: Sequence[Any], finds_covers: bool) -> Document:
    id, name, artist, lead_id, year, genre, cover, compilation = row[:8]
    song_count, duration, added_at, folder, sort_name, tags = row[8:14]
    artist = artist or library.UNKNOWN_ARTIST
    album = {
        "id": f"album-{id}",
        "name": name,
        "artist": artist,
        "artistId": f"artist-{lead_id}",
        "artists": artists_named(artist),
        "displayArtist": artist,
        "songCount": song_count,
        "duration": round(duration),
        "created": when(added_at),
        "isCompilation": bool(compilation),
    }
    # A remote album gets its cover when that is first asked for.
    if cover or finds_covers or folder.startswith(b"remote:"):
        album["coverArt"] = cover_art(cover) or album["id"]
    if year:
        album["year"] = year
    if genres := _genres(genre):
        album["genre"], album["genres"] = genres[0]["name"], genres
    if sort_name:
        album["sortName"] = sort_name
    album.update(album_details(orjson.loads(tags)))
    return _marked(album, *row[14:])


def _artist(row: Sequence[Any], roles: list[str], finds_pictures: bool) -> Document:
    number, name, sort_name, albums, cover, starred_at, rating = row
    id = f"artist-{number}"
    artist = {"id": id, "name": name, "albumCount": albums}
    if cover or finds_pictures:
        artist["coverArt"] = cover_art(cover) or id
    artist.update(sortName=sort_name, roles=list(map(role_name, roles)))
    return _marked(artist, starred_at, rating)


def _marked(
    item: Document, starred_at: float | None, rating: int, plays: int = 0, played_at: float = 0
) -> Document:
    if starred_at:
        item["starred"] = when(starred_at)
    if rating:
        item["userRating"] = rating
    if plays:
        item["playCount"] = plays
    if played_at:
        item["played"] = when(played_at)
    return item
