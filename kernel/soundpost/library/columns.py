"""What can be asked about songs, copies, albums and artists, and the SQL that answers it."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import peewee
from attrs import frozen

from soundpost.errors import Invalid, suggest
from soundpost.library import song_extras
from soundpost.library.counting import HAS_COVER
from soundpost.library.criteria import Criterion, Has
from soundpost.library.dates import Clock
from soundpost.library.fields import FIELDS, Field
from soundpost.library.names import artist_id, tag_key
from soundpost.library.schema import AlbumRow, ArtistRow, CopyRow, CountRow, MarkRow, SongRow
from soundpost.library.sorting import folded_key
from soundpost.library.values import AUDIO_FIELDS, SOURCE_FIELDS

_TYPES: dict[str, type] = {"TEXT": str, "BLOB": bytes, "BOOL": bool, "DOUBLE": float}
_IN_SQL = {str: "TEXT", int: "BIGINT", float: "DOUBLE PRECISION", bool: "BOOLEAN"}
_CLOCKS: dict[str, Clock] = {"_at": "seconds", "_ns": "nanoseconds"}
BLANKS = {str: "''", int: "0", float: "0", bool: "FALSE"}


class Test(NamedTuple):
    """One condition in two forms: for a query to start from, and for testing a row."""

    leading: str
    of_row: str

    def each(self, change: Callable[[str], str]) -> "Test":
        return Test(change(self.leading), change(self.of_row))


def among(id: str, column: str, table: str, test: Test | str) -> Test:
    """That `id` is in a column of the rows that pass.

    `IS TRUE` hides their other indexes, and `OFFSET` keeps PostgreSQL from reading them all ahead.
    """
    leading, of_row = (test, test) if isinstance(test, str) else test
    return Test(
        f"{id} IN (SELECT {column} FROM {table} WHERE {leading})",
        f"EXISTS (SELECT 1 FROM {table} WHERE {column} = {id} AND ({of_row}) IS TRUE "
        "LIMIT 1 OFFSET 0)",
    )


class Values(NamedTuple):
    """The index of a field that has several values."""

    test: Test  # with {} for `= ?` or the like
    stored_as: Callable[[Any], Any] = lambda value: value
    join: str = ""  # gives a row for each value
    sql: str = ""
    shown: str = ""  # for a group of rows with the same `sql`, if not that itself
    text_test: Test | None = None  # with {} for a `LIKE` of the folded value
    folded_as: Callable[[str], str] = folded_key


class Column(NamedTuple):
    sql: str
    type: type = str
    nullable: bool = False
    join: str = ""
    folded: str = ""  # a column that holds it without case and accents
    values: Values | None = None
    by_id: bool = False  # a song's id tells it, so the search index needs no row for it
    order: str = ""  # a column that holds the key which it sorts by
    several: bool = False  # it joins its values with `; `
    clock: Clock | None = None


@frozen(kw_only=True, eq=False)
class Subject:
    name: str
    table: str
    is_present: str
    columns: Mapping[str, Column]
    joins: Mapping[str, str]
    relations: Mapping[str, str]  # how a row of another subject belongs to this one's
    is_seen: Criterion | None  # by a viewer who sees only some songs

    def column(self, name: str) -> Column:
        if name not in self.columns:
            raise Invalid(f"There is no {self.name} field {name!r}. {suggest(name, self.columns)}")
        return self.columns[name]


def _columns(table: Any, alias: str, *, joined: bool = False) -> dict[str, Column]:
    fields: list[peewee.Field] = table._meta.sorted_fields
    own = {field.name: f"{alias}.{field.name}" for field in fields}
    for name in ("search_name", "first_date"):  # they sort as they are, for their indexes
        own[f"order_{name}"] = f"{alias}.{name}"
    return {
        field.column_name: Column(
            f"{alias}.{field.column_name}",
            _TYPES.get(field.field_type, int),
            nullable=field.null,
            join=alias if joined else "",
            folded=own.get(f"sort_{field.name}", ""),
            order=own.get(f"order_{field.name}", ""),
            clock=_CLOCKS.get(field.name[-3:]),
        )
        for field in fields
    }


def _marks(alias: str = "mark") -> dict[str, Column]:
    """What the viewer has not marked has no row, and counts as blank."""
    return {
        name: each if each.nullable else each._replace(sql=_or_blank(each.sql, each.type))
        for name, each in _columns(MarkRow, alias, joined=True).items()
        if name not in ("user_id", "kind", "item", "name", "comment")
    }


def _or_blank(sql: str, kind: type) -> str:
    return f"COALESCE({sql}, {BLANKS[kind]})"


def _mark_join(kind: str) -> dict[str, str]:
    on = f"mark.user_id = {{user}} AND mark.kind = '{kind}' AND mark.item = {kind}.id"
    return {"mark": f"LEFT JOIN mark ON {on}"}


def _tagged(name: str) -> Test:
    return among("song.id", "song_id", "song_tag", f"name = '{name}' AND key {{}}")


def _credited(test: Test | str) -> Test:
    return among("song.id", "song_id", "song_credit", test)


def _song_fields(field: Field, own: Mapping[str, Column]) -> dict[str, Column]:
    name = field.name
    in_tags = f"CAST(json_extract(song.tags, '$.{name}') AS {_IN_SQL[field.type]})"
    column = own.get(name) or Column(
        in_tags if field.blank is None else _or_blank(in_tags, field.type),
        field.type,
        nullable=field.blank is None,
    )
    column = column._replace(
        several="several" in field.uses, clock="text" if "dated" in field.uses else None
    )
    if "listed" in field.uses:
        alias = f"tag_{name}"
        join = f"JOIN song_tag AS {alias} ON {alias}.song_id = song.id AND {alias}.name = '{name}'"
        commonest = (
            f"(SELECT value FROM song_tag WHERE name = '{name}' AND key = {alias}.key "
            "GROUP BY value ORDER BY COUNT(*) DESC, value LIMIT 1)"
        )
        test = _tagged(name)
        values = Values(test, tag_key, join, f"{alias}.key", commonest, test, tag_key)
        return {name: column._replace(values=values)}
    if "credited" in field.uses:
        credits = f"song_credit WHERE role = '{name}'"
        test = _credited(f"role = '{name}' AND artist_id {{}}")
        join = (
            f"JOIN song_credit ON song_credit.song_id = song.id AND role = '{name}' "
            "JOIN artist ON artist.id = song_credit.artist_id"
        )
        first = f"(SELECT artist_id FROM {credits} AND song_id = song.id AND position = 0)"
        is_named = among("song_credit.artist_id", "artist.id", "artist", "artist.sort_name {}")
        named = _credited(is_named.each(lambda sql: f"role = '{name}' AND {sql}"))
        values = Values(test, artist_id, join, "artist.name", text_test=named)
        return {
            name: column._replace(values=values),
            f"{name}_id": Column(first, int, nullable=True, values=Values(test)),
        }
    return {name: column}


_KINDS = {
    "is_book": "kind = 'audiobook'",
    "is_episode": "kind = 'episode'",
    "is_spoken": "kind IN ('audiobook', 'episode')",
}
CLASS_FIELDS = frozenset({"type", "kind", "has_cover", *_KINDS})
YEAR_FIELDS = frozenset({"year", "first_year", "decade"})


def _kinds(alias: str) -> dict[str, Column]:
    return {name: Column(f"({alias}.{test})", bool) for name, test in _KINDS.items()}


def _of_album_and_artist() -> dict[str, Column]:
    """A song's artist is its first."""

    def number(sql: str, kind: type = int) -> Column:
        return Column(_or_blank(sql, kind), kind, join=sql.partition(".")[0])

    def time(sql: str) -> Column:
        return Column(sql, float, True, sql.partition(".")[0], clock="seconds")

    album, artist = _marks("album_mark"), _marks("artist_mark")
    opinions = ("starred_at", "rating", "rated_at")
    return {
        **{f"album_{name}": album[name] for name in (*opinions, "play_count", "played_at")},
        **{f"artist_{name}": artist[name] for name in opinions},
        "artist_play_count": number("artist_plays.plays"),
        "artist_played_at": time("artist_plays.at"),
        "album_added_at": time("its_album.added_at"),
        "album_duration": number("its_album.duration", float),
        "album_song_count": number("its_album.song_count"),
        "album_size": number("album_sums.size"),
        "album_updated_at": time("album_sums.at"),
        "average_rating": number("all_marks.rating", float),
    }


def _songs() -> dict[str, Column]:
    own, in_use = _columns(SongRow, "song"), _columns(CopyRow, "copy", joined=True)
    origin = _columns(CopyRow, "origin", joined=True)
    substitute = {"plugin": "plugin", "key": "dedup_key", "data": "source_data"}
    columns = {
        **{name: in_use[name] for name in AUDIO_FIELDS},
        **{name: origin[name] for name in SOURCE_FIELDS},
        **{
            f"substitute_{name}": Column(
                f"CASE WHEN copy.status = 'own' THEN '' ELSE copy.{column} END", join="copy"
            )
            for name, column in substitute.items()
        },
        **_marks(),
        **_of_album_and_artist(),
        **own,
        "lyrics": Column(song_extras.LYRICS),
        "path_in_folder": Column(song_extras.PATH_IN_FOLDER, join="copy"),
        "has_cover": Column(HAS_COVER, bool),
        "text": Column("song.search_text", folded="song.search_text"),
        **_kinds("song"),
        "seen_relative_path": in_use["relative_path"],
        "discreet": Column("FALSE", bool, by_id=True),
        "hides_origin": Column("FALSE", bool, by_id=True),
        "decade": Column("song.first_year / 10 * 10", int),
        "credited": Column("0", int, values=Values(_credited("artist_id {}"))),
    }
    for field in FIELDS.values():
        columns |= _song_fields(field, own)
    return columns


def _albums() -> dict[str, Column]:
    own = _columns(AlbumRow, "album")
    credited = among("album.id", "album_id", "album_credit", "artist_id {}")
    columns = {
        **_marks(),
        **own,
        "text": Column("album.search_text", folded="album.search_text"),
        **_kinds("album"),
        "artist_id": own["artist_id"]._replace(values=Values(credited)),
    }
    for field in FIELDS.values():
        if "listed" in field.uses:
            test = among("album.id", "song.album_id", "song", _tagged(field.name))
            shared = Column(_or_blank(f"json_extract(album.tags, '$.{field.name}')", str))
            columns[field.name] = own.get(field.name, shared)._replace(values=Values(test, tag_key))
    return columns


_ON_ALBUMS = "FROM album_credit WHERE artist_id = artist.id"
_ON_SONGS = "FROM song_credit WHERE artist_id = artist.id"
# An artist has few of these rows, however many songs are theirs.
_COUNTED = (
    "FROM stored_count WHERE subject = 'song' AND facet = 'credits' "
    "AND key = CAST(artist.id AS TEXT)"
)
# For two `EXISTS` with an `OR` between, PostgreSQL would read both tables whole.
_PARTS = f"SELECT role {_ON_ALBUMS} UNION ALL SELECT value {_COUNTED}"
_HAS_ROLE = f"EXISTS (SELECT 1 FROM ({_PARTS}) AS part WHERE role {{}})"


def artist_picture(test: str = "TRUE") -> Column:
    theirs = f"FROM artist_picture AS picture WHERE picture.artist_id = artist.id AND {test}"
    return Column(f"COALESCE((SELECT picture.cover {theirs} ORDER BY picture.place LIMIT 1), '')")


def _only_on(kind: str) -> Column:
    """Whether all of an artist's songs and albums pass one of `_KINDS`."""
    albums = f"SELECT id FROM album WHERE {kind}"
    others = (
        f"NOT EXISTS (SELECT 1 {credits} AND NOT (SELECT {kind} FROM {of} WHERE id = {of}_id))"
        for of, credits in {"album": _ON_ALBUMS, "song": _ON_SONGS}.items()
    )
    return Column(
        f"CASE WHEN artist.id IN (SELECT artist_id FROM album_credit WHERE album_id IN ({albums})) "
        f"THEN {' AND '.join(others)} ELSE FALSE END",
        bool,
    )


def _counts() -> dict[str, Column]:
    """The table goes by the name `song`, and answers the tests of a song's class and years."""
    year, first_year = (
        f"CASE WHEN song.facet = 'years' THEN CAST(song.{column} AS BIGINT) END"
        for column in ("key", "value")
    )
    years = {"year": year, "first_year": first_year, "decade": f"{first_year} / 10 * 10"}
    own = _columns(CountRow, "song")
    return own | _kinds("song") | {name: Column(sql, int) for name, sql in years.items()}


SUBJECTS = {
    "song": Subject(
        name="song",
        table="song",
        is_present="NOT song.missing",
        columns=_songs(),
        joins={
            "copy": "LEFT JOIN song_copy AS copy ON copy.id = song.copy_id",
            "origin": "LEFT JOIN song_copy AS origin ON origin.id = song.origin_id",
            **_mark_join("song"),
            **song_extras.JOINS,
        },
        relations={
            "copy": "copy.song_id = song.id",
            "album": "album.id = song.album_id",
            "artist": "artist.id IN (SELECT artist_id FROM song_credit WHERE song_id = song.id)",
        },
        is_seen=None,
    ),
    "copy": Subject(
        name="copy",
        table="song_copy AS copy",
        is_present="NOT copy.missing",
        columns=_columns(CopyRow, "copy"),
        joins={},
        relations={"song": "song.id = copy.song_id"},
        is_seen=Has("song"),
    ),
    "album": Subject(
        name="album",
        table="album",
        is_present="album.song_count > 0",
        columns=_albums(),
        joins=_mark_join("album"),
        relations={"song": "song.album_id = album.id"},
        is_seen=Has("song"),
    ),
    "artist": Subject(
        name="artist",
        table="artist",
        is_present=f"EXISTS ({_PARTS})",
        columns={
            **_marks(),
            **_columns(ArtistRow, "artist"),
            "cover": artist_picture(),
            "text": Column("artist.search_text", folded="artist.search_text"),
            **{name: _only_on(test) for name, test in _KINDS.items()},
            "album_count": Column(f"(SELECT COUNT(DISTINCT album_id) {_ON_ALBUMS})", int),
            "song_count": Column(f"(SELECT COUNT(DISTINCT song_id) {_ON_SONGS})", int),
            "role": Column("''", values=Values(Test(_HAS_ROLE, _HAS_ROLE))),
            "is_album_artist": Column(
                f"EXISTS (SELECT 1 {_ON_ALBUMS} AND role = 'album_artist')", bool
            ),
        },
        joins=_mark_join("artist"),
        relations={
            "song": f"song.id IN (SELECT song_id {_ON_SONGS})",
            "album": f"album.id IN (SELECT album_id {_ON_ALBUMS})",
        },
        is_seen=Has("song") | Has("album"),
    ),
    "count": Subject(
        name="count",
        table="stored_count AS song",
        is_present="TRUE",
        columns=_counts(),
        joins={},
        relations={},
        is_seen=None,
    ),
}
