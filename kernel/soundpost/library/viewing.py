"""Songs, copies, albums and artists as one viewer has them."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache, partial

from attrs import evolve

from soundpost.library import audiences
from soundpost.library.columns import SUBJECTS, Column, Subject, artist_picture
from soundpost.library.criteria import InScope, Viewer
from soundpost.tables import sql_rows_in

_SHARED_TABLE = re.compile(
    r"\b(FROM|JOIN) (album|album_credit|song|song_credit|stored_count)\b(?! AS)"
)
_ITEM_IDS = {"album_credit": "album_id", "song_credit": "song_id"}
_SUMS = {"song_count": "COUNT(*)", "duration": "COALESCE(SUM(song.duration), 0)"}
_OF_AUDIO = "format codec bit_rate bit_depth sample_rate channels file_size".split()


def subject_for(viewer: Viewer, name: str, outsider: int | None) -> Subject:
    return _subject(name, _key_of(viewer), outsider, viewer.is_administrator)


def _key_of(viewer: Viewer) -> int | None:
    return viewer.sees.key if isinstance(viewer.sees, InScope) else None


def in_scope(alias: str, key: int) -> str:
    """A scope that has gone has no bit, so a server that is a moment behind shows nothing."""
    return f"({alias}.seen_by & (SELECT bit FROM scope WHERE key = {key:d}) <> 0)"


def roles_of(viewer: Viewer, ids: Iterable[int]) -> dict[int, list[str]]:
    """The roles that artists have on albums. One who is on no album is an `artist`."""
    roles: dict[int, list[str]] = {id: [] for id in ids}
    sql = "SELECT DISTINCT artist_id, role FROM album_credit WHERE artist_id IN ({})"
    sql = _narrowed(sql, _key_of(viewer), audiences.outsider(viewer))
    for id, role in sorted(sql_rows_in(sql, roles)):
        roles[id].append(role)
    return {id: theirs or ["artist"] for id, theirs in roles.items()}


def album_artists(viewer: Viewer, album_ids: Iterable[int]) -> set[int]:
    """The ids of the artists whose albums these are."""
    sql = "SELECT artist_id FROM album_credit WHERE album_id IN ({}) AND role = 'album_artist'"
    return {id for (id,) in sql_rows_in(_narrowed(sql, _key_of(viewer)), album_ids)}


def _narrowed(sql: str, key: int | None, outsider: int | None = None) -> str:
    """Make SQL read only the albums, credits and songs of a scope, and of a user."""

    def narrow(found: re.Match[str]) -> str:
        table, tests = found[2], []
        id, is_of_albums = _ITEM_IDS.get(table), table.startswith("album")
        source = f"seen_{table}" if is_of_albums and key is not None else table
        if key is not None:
            # Without `likely`, SQLite takes a scope to have few rows, and reads them all.
            tests.append(f"likely(scope = {key:d})" if is_of_albums else _song_in_scope(table, key))
        if outsider is not None:
            items = table.removesuffix("_credit")
            if source != table:
                items = f"(SELECT * FROM seen_album WHERE scope = {key})"
            tests.append(
                audiences.has(items, f"{source}.{id}", outsider)
                if id
                else audiences.includes("audience", outsider)
            )
        return f"{found[1]} (SELECT * FROM {source} WHERE {' AND '.join(tests)}) AS {table}"

    return sql if key is None and outsider is None else _SHARED_TABLE.sub(narrow, sql)


def _song_in_scope(table: str, key: int) -> str:
    if table != "song_credit":
        return in_scope(table, key)
    test = in_scope("song", key)
    return f"EXISTS (SELECT 1 FROM song WHERE song.id = song_id AND {test})"


@lru_cache(maxsize=512)
def _subject(name: str, key: int | None, outsider: int | None, is_administrator: bool) -> Subject:
    subject = SUBJECTS[name]
    if name == "artist" and key is not None:  # a picture may be in a hidden folder
        cover = artist_picture("EXISTS (SELECT 1 FROM album WHERE album.id = picture.album_id)")
        subject = evolve(subject, columns={**subject.columns, "cover": cover})
    if name == "album" and outsider is not None:  # its row counts the songs of all who have some
        own = {field: _of_own_songs(subject.columns[field], of) for field, of in _SUMS.items()}
        subject = evolve(subject, columns={**subject.columns, **own})
    if name in ("album", "artist"):
        return _with_tables(subject, partial(_narrowed, key=key, outsider=outsider))
    if is_administrator or name == "count":
        return subject
    columns = dict(subject.columns)
    columns["file_path"] = columns["file_path"]._replace(sql="copy.short_path")
    if name == "song":
        columns["discreet"] = columns["discreet"]._replace(sql="TRUE")
        columns["average_rating"] = columns["rating"]._replace(type=float)  # others' are private
    if name == "song" and key is not None:  # the copy that plays may be in a hidden folder
        blanks = {"file_path": "''", "path_in_folder": "''", "seen_relative_path": "NULL"}
        for field, blank in blanks.items():
            sql = f"CASE WHEN {in_scope('copy', key)} THEN {columns[field].sql} ELSE {blank} END"
            columns[field] = columns[field]._replace(sql=sql)
        for field in _OF_AUDIO:  # a substitute may be one that they never hear
            origin = f"(SELECT {field} FROM song_copy WHERE id = song.origin_id)"
            sql = f"CASE WHEN copy.status = 'own' THEN copy.{field} ELSE {origin} END"
            columns[field] = columns[field]._replace(sql=sql)
        hidden = f"NOT {in_scope('origin', key)}"
        columns["hides_origin"] = Column(f"({hidden})", bool, join="origin")
        subject = evolve(subject, joins={n: _narrowed(s, key) for n, s in subject.joins.items()})
    return evolve(subject, columns=columns)


def _of_own_songs(column: Column, total: str) -> Column:
    anew = f"(SELECT {total} FROM song WHERE album_id = album.id AND NOT missing)"
    is_shared = f"album.audience = {audiences.EVERYONE}"
    return column._replace(sql=f"CASE WHEN {is_shared} THEN {column.sql} ELSE {anew} END")


def _with_tables(subject: Subject, narrowed: Callable[[str], str]) -> Subject:
    def narrow(column: Column) -> Column:
        values = column.values and column.values._replace(test=column.values.test.each(narrowed))
        return column._replace(sql=narrowed(column.sql), values=values)

    return evolve(
        subject,
        table=narrowed(f"FROM {subject.table}").removeprefix("FROM "),
        is_present=narrowed(subject.is_present),
        columns={name: narrow(column) for name, column in subject.columns.items()},
        relations={name: narrowed(sql) for name, sql in subject.relations.items()},
    )
