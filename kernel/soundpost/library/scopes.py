"""What each set of limits lets through, worked out in the write that changes it.

A scope is a set of limits that some user has, and it has one bit of each song's and copy's
`seen_by`. It also has albums of its own, made of only its songs. So a limited user's lists are read
from indexes as an administrator's are, and count nothing that is hidden.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import orjson
from peewee import chunked

from soundpost.errors import Conflict, Invalid
from soundpost.library import counting, query, rows
from soundpost.library.criteria import AnyOf, Criterion, InScope, Viewer
from soundpost.library.grouping import Track
from soundpost.library.limits import Limits
from soundpost.library.regrouping import describe_parts, tracks_in
from soundpost.library.schema import (
    AlbumRow,
    CopyRow,
    ScopeRow,
    SeenAlbumCreditRow,
    SeenAlbumRow,
    SongRow,
)
from soundpost.tables import sql_rows, sql_rows_in

MOST_SCOPES = 60
_ALBUM_COLUMNS = ", ".join(field.column_name for field in AlbumRow._meta.sorted_fields)


def viewer_of(user_id: int) -> Viewer:
    """A user who is not the one asking, with their role and their limits."""
    [(role, limits)] = sql_rows("SELECT role, limits FROM users WHERE id = ?", user_id)
    return Viewer(user_id, Limits(**orjson.loads(limits)).sees, role, in_person=True)


def allows_source(sees: Criterion | None, plugin: str) -> bool:
    """Whether the limits behind a viewer's `sees` let them use a source."""
    if not isinstance(sees, InScope):
        return True
    stored = sql_rows("SELECT limits FROM scope WHERE key = ?", sees.key)
    return any(Limits(**orjson.loads(text)).allow_source(plugin) for (text,) in stored)


def follow_users() -> None:
    """Keep a scope for each set of limits that is in use, and no other."""
    stored = (Limits(**orjson.loads(text)) for (text,) in sql_rows("SELECT limits FROM users"))
    wanted = {limits.key: limits for limits in stored if limits != Limits()}
    if len(wanted) > MOST_SCOPES:
        raise Conflict(f"Users may have at most {MOST_SCOPES} different sets of limits")
    old = {scope.key: scope for scope in ScopeRow.select()}
    if old.keys() == wanted.keys():
        return
    for key in old.keys() - wanted.keys():
        _drop(old.pop(key))
    free = sorted({1 << place for place in range(MOST_SCOPES)} - {s.bit for s in old.values()})
    new = [
        ScopeRow.create(key=key, bit=bit, limits=wanted[key].text)
        for key, bit in zip(wanted.keys() - old.keys(), free, strict=False)
    ]
    if new:
        _sort_songs(new, [id for (id,) in sql_rows("SELECT id FROM song")])
        _describe_albums(new, [id for (id,) in sql_rows("SELECT id FROM album")])
    counting.count_afresh()


def follow_songs(ids: Collection[int], regrouped: Collection[int]) -> None:
    """After some songs changed, and some albums were worked out anew."""
    if not (ids or regrouped) or not (scopes := list(ScopeRow.select())):
        return
    theirs = sql_rows_in("SELECT album_id FROM song WHERE id IN ({})", ids)
    albums = {*regrouped, *(id for (id,) in theirs if id)}
    on_them = sql_rows_in("SELECT id FROM song WHERE album_id IN ({})", albums)
    _sort_songs(scopes, {*ids, *(id for (id,) in on_them)})
    counting.before_change("album", albums)
    rows.delete(SeenAlbumRow.id, albums)
    rows.delete(SeenAlbumCreditRow.album_id, albums)
    _describe_albums(scopes, albums)


def _drop(scope: ScopeRow) -> None:
    bit = f"{scope.bit:d}"
    for table in ("song", "song_copy"):
        sql_rows(f"UPDATE {table} SET seen_by = seen_by - {bit} WHERE seen_by & {bit} <> 0")
    for table in ("seen_album", "seen_album_credit"):
        sql_rows(f"DELETE FROM {table} WHERE scope = ?", scope.key)
    ScopeRow.discard(scope.key)


def _criteria(scope: ScopeRow) -> tuple[Criterion, Criterion]:
    limits = Limits(**orjson.loads(scope.limits))
    try:
        return limits.of_songs(), limits.of_copies()
    except Invalid:  # stored by a release with other fields; to show all would be a leak
        return AnyOf(), AnyOf()


def _sort_songs(scopes: Sequence[ScopeRow], ids: Collection[int]) -> None:
    """A missing song is in no index of tags, so it cannot be judged, and keeps its bits."""
    songs, copies = query.songs(), query.copies().with_missing()
    criteria = {scope.bit: _criteria(scope) for scope in scopes}
    others = ~sum(criteria)
    for part in chunked(ids, query.VALUES_AT_ONCE):
        old = dict(songs.rows_among("id", part, ["id", "seen_by"]))
        stored = copies.rows_among("song_id", old, ["id", "song_id", "seen_by"])
        old_copies = {id: bits for id, _, bits in stored}
        new, new_copies = ({id: b & others for id, b in each.items()} for each in (old, old_copies))
        for bit, (of_songs, of_copies) in criteria.items():
            seen = [id for (id,) in songs.where(of_songs).rows_among("id", old, ["id"])]
            for id in seen:
                new[id] |= bit
            for (id,) in copies.where(of_copies).rows_among("song_id", seen, ["id"]):
                new_copies[id] |= bit
        moved = {song for id, song, bits in stored if bits != new_copies[id]}
        if not counting.are_settled():  # a new scope has everything counted afresh
            counting.before_change("song", moved | {id for id in old if old[id] != new[id]})
        _store_bits(SongRow, old, new)
        _store_bits(CopyRow, old_copies, new_copies)


def _store_bits(table: Any, old: Mapping[int, int], new: Mapping[int, int]) -> None:
    table.update_rows(["seen_by"], [(bits, id) for id, bits in new.items() if bits != old[id]])


def _describe_albums(scopes: Sequence[ScopeRow], ids: Collection[int]) -> None:
    for part in chunked(ids, 500):
        bits = dict(query.songs().rows_among("album_id", part, ["id", "seen_by"]))
        covers = dict(sql_rows_in("SELECT id, cover FROM album WHERE id IN ({})", part))
        tracks: dict[Any, list[Track]] = defaultdict(list)
        for track in tracks_in(SongRow.album_id, part):
            tracks[track.album_id].append(track)
        for scope in scopes:
            seen = {id: [t for t in own if bits[t.id] & scope.bit] for id, own in tracks.items()}
            whole = {id for id in seen if len(seen[id]) == len(tracks[id])}
            _copy_albums(scope.key, whole)
            parts = {id: (own, covers[id]) for id, own in seen.items() if own and id not in whole}
            _add_parts(scope.key, parts)


def _copy_albums(key: int, ids: Collection[int]) -> None:
    for table, columns, column in (
        ("album", _ALBUM_COLUMNS, "id"),
        ("album_credit", "album_id, artist_id, role", "album_id"),
    ):
        whole = f"SELECT {key:d}, {columns} FROM {table} WHERE {column} IN ({{}})"
        sql_rows_in(f"INSERT INTO seen_{table} (scope, {columns}) {whole}", ids)


def _add_parts(key: int, parts: Mapping[int, tuple[list[Track], str]]) -> None:
    """Add the albums of which a scope has only some songs."""
    if not parts:
        return
    described = list(zip(parts, describe_parts(list(parts.values())), strict=True))
    albums = [{"scope": key, "id": id, **album} for id, (album, _) in described]
    SeenAlbumRow.insert_rows(list(albums[0]), (list(album.values()) for album in albums))
    credits = ((key, id, *credit) for id, (_, people) in described for credit in people)
    SeenAlbumCreditRow.insert_rows(["scope", "album_id", "artist_id", "role"], credits)
