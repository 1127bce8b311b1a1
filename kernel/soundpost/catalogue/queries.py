"""Reading the catalogue. Everything here runs inside a store transaction."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import attrs
from peewee import SQL, fn

from soundpost.catalogue.artists import artist_id
from soundpost.catalogue.schema import (
    PRESENT,
    AlbumArtist,
    AlbumRow,
    ArtistRow,
    SongArtist,
    SongGenre,
    SongRow,
)
from soundpost.catalogue.search import SongHasWords, from_index_alone, has_words, words_of
from soundpost.catalogue.types import (
    Album,
    AlbumFilter,
    Artist,
    Page,
    Paging,
    Song,
    SongFilter,
    Sort,
)
from soundpost.tables import raw_rows, raw_rows_in, sql_rows_in
from soundpost.text import fold

T = TypeVar("T")
SONG_ORDERS: dict[str, list[Any]] = {
    "added_at": [],  # ids rise with it, even when the clock is set back
    "id": [],
    "title": [SongRow.sort_title],
    "artist": [SongRow.sort_artist],
    "album": [SongRow.sort_album],
    "duration": [SongRow.duration],
    "updated_at": [SongRow.updated_at],
    "file_modified_at": [SongRow.modified_ns],
    "year": [SongRow.year],
    "genre": [fn.LOWER(SongRow.genre)],
    "track": [SongRow.disc, SongRow.track, SongRow.file_path],
    "play_count": [SongRow.play_count],
    "random": [fn.RANDOM()],
}
ALBUM_ORDERS: dict[str, list[Any]] = {
    "added_at": [AlbumRow.added_at],
    "id": [],
    "name": [AlbumRow.sort_name],
    "artist": [AlbumRow.sort_artist, AlbumRow.year],
    "year": [AlbumRow.year],
    "random": [fn.RANDOM()],
}


def _loader(kind: type[T], table: Any) -> Callable[[Iterable[int]], list[T]]:
    """Make a function that loads values by id, in the order given, from plain rows."""
    fields = attrs.fields(kind)  # type: ignore[arg-type]
    names = [field.name for field in fields]
    flags = [field.name for field in fields if field.type is bool]
    columns = ", ".join(f'"{name}"' for name in names)
    sql = f"SELECT {columns} FROM {table._meta.table_name} WHERE id IN ({{}})"

    def load(ids: Iterable[int]) -> list[T]:
        wanted, found = list(ids), {}
        for row in sql_rows_in(sql, wanted):
            values = dict(zip(names, row, strict=True))
            for flag in flags:
                values[flag] = bool(values[flag])
            found[values["id"]] = kind(**values)
        return [found[id] for id in wanted if id in found]

    return load


load_songs = _loader(Song, SongRow)
load_albums = _loader(Album, AlbumRow)


def plain_search(wanted: SongFilter, sort: Sort) -> Any | None:
    """Select songs from the search index alone, if it can answer: that reads no song's row."""
    is_plain = wanted == SongFilter(keyword=wanted.keyword) and not SONG_ORDERS.get(sort.sort)
    return from_index_alone(wanted.keyword) if is_plain else None


def _credited(artist: int) -> Any:
    return SongRow.id.in_(SongArtist.select(SongArtist.song).where(SongArtist.artist_id == artist))


def songs_matching(wanted: SongFilter) -> Any:
    """Select the ids of the songs that pass a filter and are not missing."""
    conditions: list[Any] = [PRESENT]
    if words := words_of(wanted.keyword):
        conditions.append(SongHasWords(words))
    for name in ("type", "language", "style", "year", "album_id"):
        if (value := getattr(wanted, name)) not in (None, ""):
            conditions.append(getattr(SongRow, name) == value)
    if wanted.album:
        conditions += [SongRow.sort_album == fold(wanted.album), SongRow.album == wanted.album]
    if wanted.decade is not None:
        conditions += [SongRow.year >= wanted.decade, SongRow.year - 9 <= wanted.decade]
    if prefix := wanted.path_prefix:
        conditions.append(fn.SUBSTR(SongRow.file_path, 1, len(prefix)) == prefix)
    if wanted.artist_id is not None:
        conditions.append(_credited(wanted.artist_id))
    if ";" in wanted.artist:
        conditions.append(SongRow.artist == wanted.artist)
    elif wanted.artist:
        conditions.append(_credited(artist_id(wanted.artist)))
    if ";" in wanted.genre:
        conditions.append(SongRow.genre == wanted.genre)
    elif wanted.genre:
        tagged = SongGenre.select(SongGenre.song).where(SongGenre.genre == wanted.genre)
        conditions.append(SongRow.id.in_(tagged))
    return SongRow.select(SongRow.id).where(*conditions)


def albums_matching(wanted: AlbumFilter) -> Any:
    text = AlbumRow.sort_name.concat("\n").concat(AlbumRow.sort_artist)
    conditions = [AlbumRow.song_count > 0, *has_words(text, wanted.keyword)]
    if wanted.artist_id is not None:
        credited = AlbumArtist.artist_id == wanted.artist_id
        conditions.append(AlbumRow.id.in_(AlbumArtist.select(AlbumArtist.album).where(credited)))
    if wanted.genre:
        songs = songs_matching(SongFilter(genre=wanted.genre))
        conditions.append(AlbumRow.id.in_(songs.select(SongRow.album_id)))
    if wanted.year is not None:
        conditions.append(AlbumRow.year == wanted.year)
    return AlbumRow.select(AlbumRow.id).where(*conditions)


def artists_matching(keyword: str, album_artists_only: bool) -> Any:
    albums = AlbumArtist.select(SQL("1")).where(AlbumArtist.artist_id == ArtistRow.id)
    songs = SongArtist.select(SQL("1")).where(SongArtist.artist_id == ArtistRow.id)
    credited: Any = fn.EXISTS(albums) | fn.EXISTS(songs)
    if album_artists_only:
        credited = fn.EXISTS(albums.where(~AlbumArtist.guest))
    return ArtistRow.select(ArtistRow.id).where(credited, *has_words(ArtistRow.sort_name, keyword))


def load_artists(ids: Sequence[int]) -> list[Artist]:
    albums, songs = (
        table.select(fn.COUNT(SQL("*"))).where(table.artist_id == ArtistRow.id)
        for table in (AlbumArtist, SongArtist)
    )
    query = ArtistRow.select(ArtistRow.id, ArtistRow.name, albums, songs)
    found = {
        id: Artist(id=id, name=name, album_count=album_count, song_count=song_count)
        for id, name, album_count, song_count in raw_rows_in(query, ArtistRow.id, ids)
        if album_count or song_count
    }
    return [found[id] for id in ids if id in found]


def count(query: Any) -> int:
    return int(raw_rows(query.select(fn.COUNT(SQL("*"))))[0][0])


def sorted_ids(
    query: Any, orders: dict[str, list[Any]], sort: Sort, paging: Paging | None
) -> Page[int]:
    """One page of ids, or all of them. Ties go by id, so that pages never overlap."""
    if sort.sort not in orders:
        sort = Sort()
    total = count(query)
    start, stop, _ = (paging.window if paging else slice(None)).indices(total)
    if start >= stop:
        return Page(items=[], total=total)
    # Skipping rows costs as much as reading them, so late pages are read from the other end.
    backwards = start > total - stop
    columns = [*orders[sort.sort], query.model.id]
    order = [each.desc() if sort.descending != backwards else each.asc() for each in columns]
    window = query.order_by(*order).limit(stop - start).offset(total - stop if backwards else start)
    ids = [id for (id,) in raw_rows(window)]
    return Page(items=ids[::-1] if backwards else ids, total=total)
