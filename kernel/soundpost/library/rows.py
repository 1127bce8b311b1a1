"""Songs and copies as dicts, on their way to and from their tables."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any

import attrs
import orjson
from peewee import chunked

from soundpost.library.audiences import EVERYONE
from soundpost.library.credits import NAMING, ROLES, credits_in, names_in, sort_names_in
from soundpost.library.derive import Row, complete_copy, known, said_of, tidied
from soundpost.library.fields import FIELDS, fields_that_are
from soundpost.library.names import (
    artist_id,
    artist_keys,
    refile_artists,
    remember_artists,
    tag_key,
)
from soundpost.library.schema import CopyRow, CreditRow, SongRow, SortNameRow, TagRow
from soundpost.library.sorting import indexable
from soundpost.library.values import Lyrics
from soundpost.tables import Table, sql_rows_in

_JSON: dict[type[Table], tuple[str, ...]] = {SongRow: ("edits", "tags"), CopyRow: ("fields",)}
_BLANK_COPY = {field.column_name: field.default for field in CopyRow._meta.sorted_fields}
_LISTED = frozenset(field.name for field in fields_that_are("listed"))
INDEXED = (*_LISTED, *ROLES, *NAMING)


def _names(table: type[Table]) -> list[str]:
    return [field.column_name for field in table._meta.sorted_fields]


def new_song(id: int, now: float) -> Row:
    blank: Row = {"edits": {}, "fetched_cover": "", "album_id": None, "seen_by": 0}
    blank["audience"] = EVERYONE
    return {"id": id, "lead_id": id, "added_at": now, "updated_at": now, **blank}


def new_copy(id: int, song_id: int, values: Mapping[str, Any], now: float) -> Row:
    blank = _BLANK_COPY | {"id": id, "song_id": song_id, "added_at": now, "fields": {}}
    return changed_copy(blank, values)


def changed_copy(copy: Row, values: Mapping[str, Any]) -> Row:
    """`values` are a copy's columns, the fields that it says, and `lyrics`, which go elsewhere."""
    new, said = copy.copy(), copy["fields"].copy()
    for name, value in values.items():
        if name in FIELDS:
            said[name] = value
        elif name in copy:
            new[name] = value
        elif name != "lyrics":
            raise TypeError(f"A copy has no {name}")
    new["fields"] = tidied(known(said))
    return complete_copy(new)


def read(table: type[Table], column: str, values: Iterable[int]) -> list[Row]:
    names = _names(table)
    listed = ", ".join(f'"{name}"' for name in names)
    sql = f"SELECT {listed} FROM {table._meta.table_name} WHERE {column} IN ({{}})"
    rows = [dict(zip(names, row, strict=True)) for row in sql_rows_in(sql, values)]
    flags = [field.name for field in table._meta.sorted_fields if field.field_type == "BOOL"]
    for row in rows:
        row.update({name: orjson.loads(row[name]) for name in _JSON[table]})
        row.update({name: bool(row[name]) for name in flags})
    return rows


def insert(table: type[Table], rows: Iterable[Row]) -> None:
    plain = [name for name in _names(table) if name not in _JSON[table]]
    get, coded = itemgetter(*plain), _JSON[table]
    table.insert_rows(
        [*plain, *coded],
        ((*get(row), *[orjson.dumps(row[name]).decode() for name in coded]) for row in rows),
    )


def update(table: type[Table], changes: Iterable[tuple[Row, Row]]) -> None:
    """Write only the columns in which each old row and its new one differ."""
    by_columns: dict[tuple[str, ...], list[list[Any]]] = defaultdict(list)
    for old, new in changes:
        names = tuple(name for name in old if old[name] != new[name])
        values = [orjson.dumps(new[n]).decode() if n in _JSON[table] else new[n] for n in names]
        by_columns[names].append([*values, new["id"]])
    for names, rows in by_columns.items():
        table.update_rows(names, rows)


def delete(column: Any, values: Collection[int]) -> None:
    for part in chunked(values, 500):
        column.model.delete().where(column.in_(part)).execute()


def index(songs: Sequence[Row]) -> None:
    """Give songs that have none their tags and credits, and file them under their artists."""
    tags: dict[tuple[int, str, str], str] = {}
    credits: dict[tuple[int, str, int], int] = {}
    sort_names: dict[tuple[int, int], str] = {}
    sorted_names, leads = set(), {}
    for song in songs:
        said, id = {} if song["missing"] else said_of(song), song["id"]
        for name in _LISTED.intersection(said):
            for value in filter(None, FIELDS[name].split(said[name])):
                tags.setdefault((id, name, tag_key(value)), indexable(value))
        for role, people in groupby(credits_in(said), attrgetter("role")):
            for position, credit in enumerate(people):
                credits.setdefault((id, role, artist_id(credit.name)), position)
        for name, sort_as in sort_names_in(said):
            sort_names.setdefault((id, artist_id(name)), indexable(sort_as))
            sorted_names.add(name)
        leads[id] = next(iter(names_in(said, "artist")), "")
    TagRow.insert_rows(["song_id", "name", "key", "value"], _flat(tags))
    CreditRow.insert_rows(["song_id", "role", "artist_id", "position"], _flat(credits))
    remember_artists(sorted_names)
    _replace_sort_names(leads, sort_names)
    keys = artist_keys(set(leads.values()))
    filed = ((keys[leads[song["id"]]], song) for song in songs if not song["missing"])
    moved = [(key, song["id"]) for key, song in filed if key != song["order_artist"]]
    SongRow.update_rows(["order_artist"], moved)


def delete_songs(ids: Collection[int]) -> None:
    """Their artists lose the sort names that only these gave them."""
    _replace_sort_names(ids, {})
    delete(SongRow.id, ids)


def _replace_sort_names(song_ids: Collection[int], new: Mapping[tuple[int, int], str]) -> None:
    old = sql_rows_in(
        "SELECT song_id, artist_id FROM song_sort_name WHERE song_id IN ({})", song_ids
    )
    delete(SortNameRow.song, {song for song, _ in old})
    SortNameRow.insert_rows(["song_id", "artist_id", "name"], _flat(new))
    refile_artists({artist for _, artist in (*old, *new)})


def _flat(rows: Mapping[Any, Any]) -> Iterable[Sequence[Any]]:
    return ((*key, value) for key, value in rows.items())


def remember_credited(songs: Sequence[Row]) -> None:
    said = [said_of(song) for song in songs if not song["missing"]]
    remember_artists(credit.name for each in said for credit in credits_in(each))


def save_lyrics(key: Any, lyrics: Mapping[int, Lyrics | None], *, are_new: bool = False) -> None:
    """`key` is the primary key of a table of lyrics."""
    if not are_new:
        delete(key, lyrics)
    rows = [(id, *attrs.astuple(words)) for id, words in lyrics.items() if words]
    key.model.insert_rows([key.column_name, *attrs.fields_dict(Lyrics)], rows)
