"""Which songs, albums and artists to show, as ids. Everything here runs inside a transaction."""

import os
from typing import Any

import attrs
from peewee import SQL

from soundpost import (
    AlbumRow,
    Invalid,
    SongFilter,
    SongRow,
    fold,
    raw_rows,
    songs_matching,
    sql_rows,
    word_patterns,
)

_PLAYED = """JOIN (SELECT album_id, SUM(play_count) AS plays, MAX(played_at) AS latest FROM song
    WHERE play_count > 0 GROUP BY album_id) AS played ON played.album_id = id"""
_MARKED = "JOIN subsonic_mark ON item = 'album-' || id AND"
# By list type: what to join, and the order.
_ALBUM_LISTS = {
    "random": ("", "RANDOM()"),
    "newest": ("", "added_at DESC, id DESC"),
    "alphabeticalByName": ("", "sort_name, id"),
    "alphabeticalByArtist": ("", "sort_artist, sort_name, id"),
    "byYear": ("", "year, id"),
    "byGenre": ("", "sort_name, id"),
    "frequent": (_PLAYED, "plays DESC, id"),
    "recent": (_PLAYED, "latest DESC, id"),
    "highest": (f"{_MARKED} rating > 0", "rating DESC, id"),
    "starred": (f"{_MARKED} starred_at IS NOT NULL", "starred_at DESC, id"),
}
_OF_GENRE = """id IN (SELECT album_id FROM song JOIN song_genre ON song_id = song.id
    WHERE song_genre.genre = ?)"""
_ALBUM_IN_ROOT = "EXISTS (SELECT 1 FROM song WHERE album_id = album.id AND root = ?)"
_ARTIST_IN_ROOT = """EXISTS (SELECT 1 FROM album_artist JOIN song USING (album_id)
    WHERE artist_id = artist.id AND root = ?)"""
_ON_AN_ALBUM = "EXISTS (SELECT 1 FROM album_artist WHERE artist_id = artist.id{})"
_ON_A_SONG = "EXISTS (SELECT 1 FROM song_artist WHERE artist_id = artist.id)"
EVERYTHING = range(2**31)


@attrs.define
class _Select:
    """A query for ids, put together from conditions and their values."""

    source: str
    conditions: list[str]
    values: list[Any] = attrs.Factory(list)

    def where(self, condition: str, *values: Any) -> "_Select":
        """Add a condition, unless one of its values is None."""
        if None not in values:
            self.conditions.append(condition)
            self.values += values
        return self

    def having_words(self, keyword: str, *columns: str) -> "_Select":
        """Each word has to be in one of the columns."""
        in_any = " OR ".join(f"{column} LIKE (? || '') ESCAPE '!'" for column in columns)
        for pattern in word_patterns(keyword):
            self.where(f"({in_any})", *[pattern] * len(columns))
        return self

    def ids(self, order: str, window: range) -> list[int]:
        if not window:
            return []
        sql = f"SELECT id FROM {self.source} WHERE {' AND '.join(self.conditions)} ORDER BY {order}"
        rows = sql_rows(f"{sql} LIMIT ? OFFSET ?", *self.values, len(window), window.start)
        return [id for (id,) in rows]


def _albums(root: bytes | None, join: str = "") -> _Select:
    return _Select(f"album {join}", ["song_count > 0"]).where(_ALBUM_IN_ROOT, root)


def album_list(
    kind: str, root: bytes | None, window: range, genre: str | None, years: tuple[int, int] | None
) -> list[int]:
    if kind not in _ALBUM_LISTS:
        raise Invalid(f"The parameter type must be one of {', '.join(_ALBUM_LISTS)}")
    join, order = _ALBUM_LISTS[kind]
    albums = _albums(root, join).where(_OF_GENRE, genre)
    if years:
        albums.where("year BETWEEN ? AND ?", *sorted(years))
        order = "year DESC, id DESC" if years[0] > years[1] else order
    return albums.ids(order, window)


def albums_of(artist_id: int) -> list[int]:
    credited = "id IN (SELECT album_id FROM album_artist WHERE artist_id = ?)"
    return _albums(None).where(credited, artist_id).ids("year, sort_name, id", EVERYTHING)


def search_albums(keyword: str, root: bytes | None, window: range) -> list[int]:
    return _albums(root).having_words(keyword, "sort_name", "sort_artist").ids("id", window)


def album_artists(root: bytes | None) -> list[int]:
    artists = _Select("artist", [_ON_AN_ALBUM.format(" AND NOT guest")])
    return artists.where(_ARTIST_IN_ROOT, root).ids("sort_name", EVERYTHING)


def search_artists(keyword: str, root: bytes | None, window: range) -> list[int]:
    artists = _Select("artist", []).having_words(keyword, "sort_name").where(_ARTIST_IN_ROOT, root)
    credited = f"({_ON_AN_ALBUM.format('')} OR {_ON_A_SONG})"
    return artists.where(credited).ids("sort_name, id", window)


def songs_of(album_id: int) -> list[int]:
    songs = _Select("song", ["NOT missing"]).where("album_id = ?", album_id)
    return songs.ids("disc, track, file_path, id", EVERYTHING)


def find_songs(
    wanted: SongFilter, root: bytes | None, window: range, order: str = "id", *conditions: Any
) -> list[int]:
    if not window:
        return []
    songs = songs_matching(wanted).where(SQL("type <> 'radio'"), *conditions)
    songs = songs if root is None else songs.where(SongRow.root == root)
    page = songs.order_by(SQL(order)).limit(len(window)).offset(window.start)
    return [id for (id,) in raw_rows(page)]


def random_songs(genre: str, years: tuple[int, int], root: bytes | None, count: int) -> list[int]:
    in_years = SongRow.year.between(*years)
    return find_songs(SongFilter(genre=genre), root, range(count), "RANDOM()", in_years)


def top_songs(artist: str, count: int) -> list[int]:
    played = SongRow.play_count > 0
    return find_songs(SongFilter(artist=artist), None, range(count), "play_count DESC, id", played)


def genres() -> list[tuple[str, int, int]]:
    """Each genre with its number of songs and of albums."""
    return sql_rows(
        "SELECT song_genre.genre, COUNT(*), COUNT(DISTINCT album_id) FROM song_genre "
        "JOIN song ON song.id = song_id GROUP BY song_genre.genre ORDER BY song_genre.genre"
    )


def starred(kind: str) -> list[str]:
    sql = "SELECT item FROM subsonic_mark WHERE starred_at IS NOT NULL AND item LIKE ?"
    return [item for (item,) in sql_rows(f"{sql} ORDER BY starred_at DESC", f"{kind}-%")]


def has_remote_songs() -> bool:
    return bool(sql_rows("SELECT 1 FROM song WHERE type = 'remote' AND NOT missing LIMIT 1"))


def within(root: bytes | None, kind: str, wanted: list[int]) -> list[int]:
    """Those of some songs, albums or artists that are in a music folder."""
    if root is None:
        return wanted
    condition = {"song": "root = ?", "album": _ALBUM_IN_ROOT, "artist": _ARTIST_IN_ROOT}[kind]
    inside = set(_Select(kind, []).where(condition, root).ids("id", EVERYTHING))
    return [id for id in wanted if id in inside]


def pictured_songs(kind: str, id: int) -> list[int]:
    """A song of an album or artist that has a cover, if possible one that is stored."""
    albums = [id] if kind == "album" else albums_of(id)[:100]
    has_cover = (SongRow.cover != "") | (SongRow.cover_url != "")
    conditions = has_cover, SongRow.album_id.in_(albums)
    return find_songs(SongFilter(), None, range(1), "cover = '', id", *conditions)


def songs_named(title: str, artist: str, count: int) -> list[int]:
    songs = _Select("song", ["NOT missing"]).where("sort_title = ?", fold(title))
    return songs.having_words(artist, "sort_artist").ids("id", range(count))


def contents(root: bytes, inside: bytes) -> tuple[dict[bytes, str], list[int]]:
    """A directory's sub-directories, each with a cover's name if it is an album, and its songs."""
    here, slash = os.path.join(root, inside).rstrip(b"/") or root, os.fsencode(os.sep)
    start = here.rstrip(slash) + slash
    below = (AlbumRow.folder > start) & (AlbumRow.folder < start[:-1] + bytes([slash[0] + 1]))
    albums = AlbumRow.select(AlbumRow.folder, AlbumRow.cover).where(below, AlbumRow.song_count > 0)
    folders: dict[bytes, str] = {}
    for folder, cover in raw_rows(albums):
        name, deeper, _ = folder[len(start) :].partition(slash)
        folders[name] = folders.get(name, "") if deeper else cover
    # The songs of a `CD1` folder are filed under its parent.
    nearby = (
        "SELECT id, root, relative_path, cover FROM song WHERE folder IN (?, ?) AND NOT missing"
    )
    songs = []
    for id, its_root, path, cover in sql_rows(
        f"{nearby} ORDER BY relative_path", here, os.path.dirname(here)
    ):
        if (whole := os.path.join(its_root, path)).startswith(start):
            name, deeper, _ = whole[len(start) :].partition(slash)
            if deeper:
                folders.setdefault(name, cover)
            else:
                songs.append(id)
    return folders, songs


def has_songs(root: bytes, inside: bytes) -> bool:
    """Whether a directory of a local music folder has a song, at any depth."""
    return bool(root) and any(contents(root, inside))


def remote_contents() -> tuple[list[int], list[int]]:
    """The remote albums, and the remote songs that are on none."""
    loose = _Select("song", ["type = 'remote'", "NOT missing", "album_id IS NULL"])
    return _albums(b"").ids("sort_name, id", EVERYTHING), loose.ids("sort_title, id", EVERYTHING)
