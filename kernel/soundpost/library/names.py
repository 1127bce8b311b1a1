"""Artists are known by name alone, so an id can be worked out and never changes."""

import hashlib
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from soundpost.library import revisions
from soundpost.library.schema import ArtistRow, PictureRow
from soundpost.library.search import search_columns
from soundpost.library.sorting import folded_key, indexable, sort_key
from soundpost.tables import raw_rows_in, sql_rows, sql_rows_in
from soundpost.text import fold

_FILED_UNDER = {
    "song": "id IN (SELECT song_id FROM song_credit "
    "WHERE artist_id = ? AND role = 'artist' AND position = 0)",
    "album": "id IN (SELECT album_id FROM album_credit JOIN album AS own ON own.id = album_id "
    "AND own.artist_id = album_credit.artist_id WHERE album_credit.artist_id = ?)",
    "seen_album": "(scope, id, artist_id) IN (SELECT scope, album_id, artist_id FROM "
    "seen_album_credit WHERE scope IN (SELECT key FROM scope) AND artist_id = ?)",
}


def name_digest(name: str) -> int:
    """A number for something that only has a name. It is exact in JavaScript too."""
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=6).digest())


@lru_cache(maxsize=4096)
def artist_id(name: str) -> int:
    """The id of the artist with this name, in any letter case."""
    return name_digest(unicodedata.normalize("NFKC", name).casefold().strip())


@lru_cache(maxsize=1024)
def tag_key(value: str) -> str:
    """The same for `Hip-Hop` and `hip hop`, which are one genre."""
    return folded_key(fold(indexable(value)).replace("-", " "))


def remember_artists(names: Iterable[str]) -> None:
    """Give each name a row, spelt as it was last seen."""
    spellings = {artist_id(name): name for name in names}
    query = ArtistRow.select(ArtistRow.id, ArtistRow.name)
    known = dict(raw_rows_in(query, ArtistRow.id, spellings))
    rows: list[tuple[Any, ...]] = [
        (name, folded_key(name), *search_columns(name).values(), id)
        for id, name in spellings.items()
        if known.get(id) != name
    ]
    columns = ["name", "sort_name", "search_name", "search_text"]
    new = [(*row, "", sort_key(str(row[0])), 0) for row in rows if row[-1] not in known]
    ArtistRow.insert_rows([*columns, "id", "sort_as", "order_name", "class_key"], new)
    ArtistRow.update_rows(columns, [row for row in rows if row[-1] in known])


def artist_keys(names: Iterable[str]) -> dict[str, str]:
    """The key that each name sorts by, which a sort name on any one song decides."""
    ids = {name: artist_id(name) for name in names}
    known = dict(sql_rows_in("SELECT id, order_name FROM artist WHERE id IN ({})", ids.values()))
    return {name: known.get(id) or sort_key(name) for name, id in ids.items()}


def refile_artists(ids: Collection[int]) -> None:
    """Give artists the sort name that most songs have for them. Their songs and albums follow."""
    votes = "SELECT COUNT(*), artist_id, name FROM song_sort_name WHERE artist_id IN ({}) "
    counted = sorted(sql_rows_in(votes + "GROUP BY artist_id, name", ids))
    chosen = {id: name for _, id, name in counted}
    for id, name, old in sql_rows_in("SELECT id, name, sort_as FROM artist WHERE id IN ({})", ids):
        if (new := chosen.get(id, "")) != old:
            key = sort_key(name, new)
            sql_rows("UPDATE artist SET sort_as = ?, order_name = ? WHERE id = ?", new, key, id)
            for table, theirs in _FILED_UNDER.items():
                sql = f"UPDATE {table} SET order_artist = ? WHERE order_artist <> ? AND {theirs}"
                sql_rows(sql, key, key, id)


def picture_artists(pictures: Mapping[int, Sequence[tuple[str, int]]]) -> None:
    """Give artists stored images, each with an album's id, and all other artists none.

    A viewer gets the first image whose album they see.
    """
    new = {(id, place, *each) for id, own in pictures.items() for place, each in enumerate(own)}
    old = set(sql_rows("SELECT artist_id, place, cover, album_id FROM artist_picture"))
    if changed := {row[0] for row in new ^ old}:
        sql_rows_in("DELETE FROM artist_picture WHERE artist_id IN ({})", changed)
        rows = (row for row in new if row[0] in changed)
        PictureRow.insert_rows(["artist_id", "place", "cover", "album_id"], rows)
        revisions.advance(revisions.SONGS)
