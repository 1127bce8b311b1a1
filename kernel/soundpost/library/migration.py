"""From format 1, in which one row was a song, its file, its sources and its plays.

Stars, ratings, bookmarks, the queue, history and substitutes were in plugins' tables. They are
taken from there in the same transaction, whether or not those plugins are on.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import orjson

from soundpost.library import counting, rows, schema
from soundpost.library.audiences import EVERYONE
from soundpost.library.criteria import FIRST_USER, OWNER
from soundpost.library.derive import Row, complete_song
from soundpost.library.fields import FIELDS
from soundpost.library.grouping import UNKNOWN_ARTIST
from soundpost.library.indexes import indexed_afterwards
from soundpost.library.marking import MarkKind, change_marks
from soundpost.library.names import artist_id, name_digest, remember_artists
from soundpost.library.schema import AlbumCreditRow, AlbumRow, ArtistRow, CopyRow, SongRow, UserRow
from soundpost.library.search import search_columns
from soundpost.library.sorting import sort_key
from soundpost.tables import Counter, current, on_sqlite, sql_rows

SONGS_AT_ONCE = 5000
_FLAGS = ("compilation", "missing", "has_lyric_file", "pinned", "is_live", "is_video")
_OF_AUDIO = ("format", "codec", "bit_rate", "sample_rate", "file_size")
_OF_ORIGIN = """
    duration root relative_path modified_ns missing audio_id tag_id tag_title tag_warning
    embedded_cover folder_cover has_lyric_file url plugin source_data dedup_key""".split()
_OLD_TABLES = """
    old_song song_artist song_genre album_artist songs_play_history subsonic_mark subsonic_bookmark
    subsonic_queue orchestrator_substitution orchestrator_undone""".split()


def to_songs_and_copies(_migrator: object) -> None:
    keys = _set_old_songs_aside()
    _widen_albums_and_artists()
    current.database.create_tables(schema.TABLES)
    UserRow.create_first(*(account["username"] for account in _old("auth_account", "LIMIT 1")))
    with indexed_afterwards("song"):
        _move_songs()
    for table, name, definition in keys:
        sql_rows(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")
    _move_lyrics()
    _complete_albums_and_artists()
    sql_rows(
        "INSERT INTO album_credit (album_id, artist_id, role) SELECT album_id, artist_id, "
        "CASE WHEN guest THEN 'artist' ELSE 'album_artist' END FROM album_artist"
    )
    _list_albums_without_artists()
    for kind, marks in _old_marks().items():
        change_marks(OWNER, kind, marks)
    _move_listening()
    for table in _OLD_TABLES:
        sql_rows(f"DROP TABLE IF EXISTS {table}")
    counting.count_afresh()


def _complete_albums_and_artists() -> None:
    for table, query in ((AlbumRow, "name, artist FROM album"), (ArtistRow, "name FROM artist")):
        named = sql_rows(f"SELECT id, {query}")
        found_by = [(*search_columns(name, rest).values(), id) for id, name, *rest in named]
        table.update_rows(["search_name", "search_text"], found_by)
    sql_rows(
        "UPDATE album SET kind = CASE WHEN EXISTS (SELECT 1 FROM song "
        "WHERE album_id = album.id AND kind <> 'audiobook') THEN 'music' ELSE 'audiobook' END"
    )
    listed = defaultdict(list)
    values = "SELECT DISTINCT album_id, name, key FROM song_tag JOIN song ON song.id = song_id"
    for id, name, key in sql_rows(values):
        listed[id].append((name, key, EVERYONE))
    ids = (id for (id,) in sql_rows("SELECT id FROM album"))
    AlbumRow.update_rows(
        ["listed"], [(orjson.dumps(sorted(listed[id])).decode(), id) for id in ids]
    )


def _list_albums_without_artists() -> None:
    ids = [id for (id,) in sql_rows("SELECT id FROM album WHERE artist_id IS NULL")]
    remember_artists([UNKNOWN_ARTIST] if ids else [])
    unknown, tags = artist_id(UNKNOWN_ARTIST), orjson.dumps({"artist_names": UNKNOWN_ARTIST})
    albums = [(unknown, sort_key(UNKNOWN_ARTIST), tags.decode(), id) for id in ids]
    AlbumRow.update_rows(["artist_id", "order_artist", "tags"], albums)
    credits = [(id, unknown, "album_artist") for id in ids]
    AlbumCreditRow.insert_rows(["album_id", "artist_id", "role"], credits)


def _set_old_songs_aside() -> list[Any]:
    """Return the foreign keys to `song` that have to be made again. SQLite's go by name."""
    sql_rows("CREATE TABLE old_song AS SELECT * FROM song")
    sql_rows("CREATE INDEX old_song_id ON old_song (id)")
    if on_sqlite():
        sql_rows("DROP TABLE song_search")
        sql_rows("DROP TABLE song")
        return []
    keys = sql_rows(
        "SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid) "
        "FROM pg_constraint WHERE confrelid = 'song'::regclass"
    )
    sql_rows("DROP TABLE song CASCADE")
    return keys


def _widen_albums_and_artists() -> None:
    """Their rows stay, so that their ids do."""
    for table in (AlbumRow, ArtistRow):
        name = table._meta.table_name
        present = {column.name for column in current.database.get_columns(name)}
        for field in table._meta.sorted_fields:
            if field.column_name not in present:
                kind = current.database.get_context_options()["field_types"][field.field_type]
                blank = "''" if field.field_type == "TEXT" else "0"
                column = f"{field.column_name} {kind} NOT NULL DEFAULT {blank}"
                sql_rows(f"ALTER TABLE {name} ADD COLUMN {column}")
    keys = {id: sort_key(name) for id, name in sql_rows("SELECT id, name FROM artist")}
    ArtistRow.update_rows(["order_name"], [(key, id) for id, key in keys.items()])
    albums = [
        (sort_key(name), keys.get(artist, ""), str(year or ""), year, "{}", id)
        for id, name, artist, year in sql_rows("SELECT id, name, artist_id, year FROM album")
    ]
    AlbumRow.update_rows(["order_name", "order_artist", "first_date", "first_year", "tags"], albums)


def _old(table: str, rest: str = "") -> list[Row]:
    """A plugin that has never run has no tables."""
    if not current.database.table_exists(table):
        return []
    cursor = current.database.execute_sql(f"SELECT * FROM {table} {rest}")
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


def _move_songs() -> None:
    substitutions = {row["song_id"]: row for row in _old("orchestrator_substitution")}
    undone = defaultdict(list)
    for row in _old("orchestrator_undone"):
        undone[row["song_id"]].append(row["digest"])
    [(total,)], done, last = sql_rows("SELECT COUNT(*) FROM old_song"), 0, 0
    while batch := _old("old_song", f"WHERE id > {last:d} ORDER BY id LIMIT {SONGS_AT_ONCE}"):
        songs, copies = [], []
        for old in batch:
            old.update({name: bool(old[name]) for name in _FLAGS})
            own = list(_copies(old, substitutions.get(old["id"], {}), undone[old["id"]]))
            songs.append(complete_song(_song(old), own))
            copies += own
        rows.insert(SongRow, songs)
        rows.insert(CopyRow, copies)
        rows.index(songs)
        done, last = done + len(batch), batch[-1]["id"]
        print(f"Updating the library: {done:,} of {total:,} songs", file=sys.stderr, flush=True)


def _song(old: Row) -> Row:
    edited = [name for name in old["edited"].split() if name in FIELDS or name == "cover"]
    kept = {name: old[name] for name in ("album_id", "fetched_cover", "updated_at")}
    edits = {name: old[name] for name in edited}
    return rows.new_song(old["id"], old["added_at"]) | kept | {"edits": edits}


def _copies(old: Row, substitution: Mapping[str, Any], undone: list[str]) -> Iterator[Row]:
    def further(values: Mapping[str, Any]) -> Row:
        at = substitution.get("created_at", old["updated_at"])
        return rows.new_copy(Counter.advance("song.id"), old["id"], values, at)

    in_use = {name: old[name] for name in (*_OF_AUDIO, "pinned")}
    origin = {name: old[name] for name in (*_OF_ORIGIN, *FIELDS) if name in old}
    origin["kind"] = "radio" if old["type"] == "radio" else ""
    origin["folder"] = old["folder"] if old["type"] == "local" else b""
    if not old["substitute_plugin"]:
        origin |= in_use
    elif substitution.get("gave_duration"):
        origin["duration"] = 0.0
    yield rows.new_copy(old["id"], old["id"], origin, old["added_at"])
    if old["substitute_plugin"]:
        yield further(
            {
                "status": "confirmed" if old["pinned"] else "standing_in",
                "plugin": old["substitute_plugin"],
                "dedup_key": old["substitute_key"],
                "source_data": old["substitute_data"],
                "duration": old["duration"],
                **{name: substitution.get(name, "") for name in ("title", "artist", "reason")},
                **in_use,
            }
        )
    for digest in undone:
        yield further({"status": "rejected", "digest": digest})


def _move_lyrics() -> None:
    names = "lyric, tlyric, rlyric, lxlyric"
    unedited = "song_id IN (SELECT id FROM old_song WHERE edited NOT LIKE '%lyric_source%')"
    sql_rows(
        f"INSERT INTO copy_lyrics (copy_id, {names}) "
        f"SELECT song_id, {names} FROM song_lyrics WHERE {unedited}"
    )
    sql_rows(f"DELETE FROM song_lyrics WHERE {unedited}")


def _old_marks() -> dict[MarkKind, dict[int, Row]]:
    marks: dict[Any, dict[int, Row]] = defaultdict(lambda: defaultdict(dict))
    played = "SELECT id, play_count, played_at FROM old_song WHERE play_count > 0 OR played_at > 0"
    for id, count, at in sql_rows(played):
        marks["song"][id].update(play_count=count, played_at=at)
    for row in _old("playlists_entry", "WHERE playlist_id IN (1, 2)"):
        marks["song"][row["song_id"]].update(starred_at=row["added_at"], star_order=row["position"])
    for row in _old("subsonic_bookmark"):
        marks["song"][row["song_id"]].update(
            position_ms=row["position"],
            comment=row["comment"],
            bookmarked_at=row["created_at"],
            bookmark_changed_at=row["changed_at"],
        )
    for place, row in enumerate(_old("subsonic_mark", "ORDER BY starred_at"), 1):
        kind, _, number = row["item"].rpartition("-")
        if row["item"].startswith("dir-"):
            mark = marks["folder"][name_digest(row["item"])]
            mark["name"] = row["item"]
        else:
            mark = marks[kind or "song"][int(number)]
        mark["rating"] = row["rating"]
        if row["starred_at"] is not None:
            mark.update(starred_at=row["starred_at"], star_order=place)
    return marks


def _move_listening() -> None:
    if current.database.table_exists("playlists_entry"):
        sql_rows("DELETE FROM playlists_entry WHERE playlist_id IN (1, 2)")
    if current.database.table_exists("songs_play_history"):
        sql_rows(
            "INSERT INTO play (user_id, song_id, kind, played_at, client, context_type, "
            f"context_key, times) SELECT {FIRST_USER}, song_id, 'start', played_at, '', "
            "context_type, context_key, play_count FROM songs_play_history ORDER BY played_at"
        )
    for row in _old("subsonic_queue"):
        same = {name: row[name] for name in ("current", "changed_by", "changed_at")}
        schema.QueueRow.insert(
            user_id=FIRST_USER, song_ids=row["songs"], position_ms=row["position"], **same
        ).execute()
