"""The indexes that lists are read from: one for each order, and one of trigrams for searching."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from soundpost.tables import current, on_sqlite, sql_rows

BY_ALBUM = ("album", "album_id", "place")
"""The fields that sort songs album by album. `place` alone sorts those of one."""
CLASS = ("audience", "seen_by", "type", "kind")
"""The columns that most lists of songs test. A library has few combinations of them."""

_Orders = Mapping[tuple[str, ...], str]  # the fields of each, and the columns that hold them
_BY_ALBUM = "order_album, COALESCE(album_id, 0), place"
_OF_SONGS: _Orders = {
    ("title",): "order_title",
    BY_ALBUM: _BY_ALBUM,
    ("artist", *BY_ALBUM): f"order_artist, {_BY_ALBUM}",
    ("genre", *BY_ALBUM): f"order_genre, {_BY_ALBUM}",
    ("year", *BY_ALBUM): f"year, {_BY_ALBUM}",
    **{(name,): name for name in "added_at duration updated_at modified_ns search_name".split()},
}
_OF_ALBUMS: _Orders = {
    ("name",): "order_name",
    ("artist", "name"): "order_artist, order_name",
    ("artist", "first_date"): "order_artist, first_date",
    ("year", "first_date"): "year, first_date",
    **{(name,): name for name in ("added_at", "first_date", "search_name")},
}
_OF_ARTISTS: _Orders = {("name",): "order_name", ("search_name",): "search_name"}
ORDERS = {
    subject: {("id",), *((*fields, "id") for fields in orders)}
    for subject, orders in {"song": _OF_SONGS, "album": _OF_ALBUMS, "artist": _OF_ARTISTS}.items()
}
"""The orders that an index holds, by subject."""

_BPM = "COALESCE(CAST(json_extract(tags, '$.bpm') AS BIGINT), 0)"
_COMPOSER = "COALESCE(CAST(json_extract(tags, '$.composer') AS TEXT), '')"
SPARSE_TEXT = "LOWER(SUBSTR({}, 1, 100))"  # PostgreSQL limits the size of an index's rows
SPARSE = {
    "bpm": (_BPM, f"{_BPM} <> 0"),
    "composer": (SPARSE_TEXT.format(_COMPOSER), f"{_COMPOSER} <> ''"),
}
"""The fields that most songs lack. Their indexes have only the songs in which they are set."""

SEARCH_KEYS = {"song": "id", "album": "id", "seen_album": "number", "artist": "id"}
"""The tables that are searched, and what their search indexes know a row by."""

# The first three are SQLite's, so that one query serves both databases.
_FUNCTIONS = [
    "json_extract(text, text) RETURNS text AS 'SELECT $1::json ->> substr($2, 3)'",
    "instr(text, text) RETURNS integer AS 'SELECT strpos($1, $2)'",
    "likely(boolean) RETURNS boolean AS 'SELECT $1'",
    # Unlike pg_trgm, this needs no extension, and knows all scripts in any locale.
    "trigrams(text) RETURNS tsvector COST 2000 AS 'SELECT array_to_tsvector(ARRAY("
    "SELECT substr($1, place, 3) FROM generate_series(1, length($1) - 2) AS place))'",
]


def create_indexes(table: str) -> None:
    """Those that a searched table lacks."""
    if not on_sqlite():
        for function in _FUNCTIONS:
            sql_rows(f"CREATE OR REPLACE FUNCTION {function} LANGUAGE sql IMMUTABLE")
    for name, definition in _definitions(table).items():
        sql_rows(f"CREATE INDEX IF NOT EXISTS {table}_by_{name} ON {table} {definition}")
    if table == "song" and not on_sqlite() and current.database.server_version >= 140000:
        # PostgreSQL has no statistics of a partial index, nor of columns that go together.
        studied = {"bpm": f"({_BPM})", "composer": f"({_COMPOSER})", "class": ", ".join(CLASS)}
        for name, what in studied.items():
            sql_rows(f"CREATE STATISTICS IF NOT EXISTS song_{name} ON {what} FROM song")
    if on_sqlite() and not current.database.table_exists(f"{table}_search"):
        for statement in _search_index(table):
            sql_rows(statement)


@contextmanager
def indexed_afterwards(table: str) -> Iterator[None]:
    """For filling a table at one go. Building an index is quicker than keeping it in step."""
    for name in _definitions(table):
        sql_rows(f"DROP INDEX {table}_by_{name}")
    if on_sqlite():
        for event in ("added", "deleted", "renamed"):
            sql_rows(f"DROP TRIGGER {table}_{event}")
        for name in ("search_terms", "search"):
            sql_rows(f"DROP TABLE {table}_{name}")
    yield
    create_indexes(table)


def _definitions(table: str) -> dict[str, str]:
    if table == "song":
        # With the class among its columns, SQLite skips in an index without opening the table.
        # PostgreSQL does so only if it also has the column that an order's expression reads.
        tested = CLASS if on_sqlite() else (*CLASS, "album_id")
        present = f"id, missing, {', '.join(tested)}) WHERE NOT missing"
        definitions = _named(_OF_SONGS, f"({{}}, {present}") | {
            "id": f"({present}",
            # A query picks one of these two by testing `missing` for equality, or not.
            "class": f"({', '.join(CLASS)}, missing, id)",
            "class_added": f"({', '.join(CLASS)}, added_at, id, missing) WHERE NOT missing",
            **{name: f"({name}) WHERE NOT missing" for name in ("sort_title", "sort_album")},
            **{n: f"(({key}), {_BY_ALBUM}, id) WHERE {test}" for n, (key, test) in SPARSE.items()},
        }
    else:
        scope = "scope, " * (table == "seen_album")  # each query of it is within one scope
        definitions = _named(_OF_ARTISTS if table == "artist" else _OF_ALBUMS, f"({scope}{{}}, id)")
    if not on_sqlite():
        definitions["trigrams"] = (
            "USING gin (trigrams(search_text)) WITH (gin_pending_list_limit = 256)"
        )
    return definitions


def _named(orders: _Orders, form: str) -> dict[str, str]:
    return {"_".join(fields[:2]): form.format(columns) for fields, columns in orders.items()}


def _search_index(table: str) -> list[str]:
    index, key = f"{table}_search", SEARCH_KEYS[table]
    add = f"INSERT INTO {index} (rowid, search_text) VALUES (new.{key}, new.search_text);"
    forget = (
        f"INSERT INTO {index} ({index}, rowid, search_text) "
        f"VALUES ('delete', old.{key}, old.search_text);"
    )
    return [
        f"CREATE VIRTUAL TABLE {index} USING fts5(search_text, content={table}, "
        f"content_rowid={key}, columnsize=0, tokenize='trigram case_sensitive 1')",
        f"CREATE VIRTUAL TABLE {index}_terms USING fts5vocab({index}, instance)",
        f"INSERT INTO {index} ({index}) VALUES ('rebuild')",
        f"CREATE TRIGGER {table}_added AFTER INSERT ON {table} BEGIN {add} END",
        f"CREATE TRIGGER {table}_deleted AFTER DELETE ON {table} BEGIN {forget} END",
        f"CREATE TRIGGER {table}_renamed AFTER UPDATE OF search_text ON {table} "
        f"WHEN old.search_text <> new.search_text BEGIN {forget} {add} END",
    ]
