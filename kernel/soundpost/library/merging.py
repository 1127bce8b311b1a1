"""Handing all that belongs to some songs to the one that is kept."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from soundpost.library import audiences, rows
from soundpost.library.derive import SAID_OF_LYRICS, Row, said_of
from soundpost.library.lyrics import lyrics_of
from soundpost.library.marking import (
    merge_marks,
    recount_albums,
    restore_album_marks,
    set_album_marks_aside,
)
from soundpost.library.names import artist_id
from soundpost.library.schema import (
    AlbumAliasRow,
    AlbumRow,
    AliasRow,
    CopyRow,
    CreditRow,
    EditedLyricsRow,
    FormerAlbumRow,
    SortNameRow,
    TagRow,
)
from soundpost.tables import current, on_sqlite, sql_rows, sql_rows_in

_SAID_BY_THE_SONG = {
    table._meta.table_name for table in (TagRow, CreditRow, SortNameRow, EditedLyricsRow)
}
_KEYS_IN_SQLITE = """
    SELECT '"' || each.name || '"', '"' || key."from" || '"'
    FROM sqlite_master AS each, pragma_foreign_key_list(each.name) AS key
    WHERE each.type = 'table' AND key."table" = 'song'"""
_KEYS_IN_POSTGRES = """
    SELECT conrelid::regclass::text, quote_ident(attname) FROM pg_constraint
    JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
    WHERE confrelid = 'song'::regclass"""


def absorb(kept: Row, others: Sequence[Row]) -> dict[str, Any]:
    """Delete the other songs, once the kept one has all of theirs. Return its new columns."""
    ids, edits = [song["id"] for song in others], _edits_after(kept, others)
    CopyRow.update(pinned=False).where(CopyRow.song.in_(ids)).execute()
    merge_marks("song", kept["id"], ids)
    albums = {song["lead_id"]: song["album_id"] for song in others if song["album_id"]}
    rows.delete(FormerAlbumRow.copy, albums)
    FormerAlbumRow.insert_rows(["copy_id", "album_id"], albums.items())
    # A plugin that has yet to follow a division could no longer tell which rows were the whole's.
    sql_rows_in("DELETE FROM song_division WHERE place = 0 AND song_id IN ({})", [kept["id"], *ids])
    audiences.unite([kept["id"], *ids])
    # Found by their foreign keys, so that the rows of any plugin move, even one that is off.
    for table, column in sql_rows(_KEYS_IN_SQLITE if on_sqlite() else _KEYS_IN_POSTGRES):
        for id in ids if table.strip('"') not in _SAID_BY_THE_SONG else ():
            _repoint(table, column, id, kept["id"])
    rows.delete_songs(ids)
    AliasRow.insert_rows(["id", "song_id"], [(id, kept["id"]) for id in ids])
    # The image that an address gave comes along, since the address may be dead by now.
    fetched = [song for song in (kept, *others) if song["fetched_cover"]]
    wanted = edits.get("cover_url", kept["cover_url"])
    pictured = next((song for song in fetched if wanted in ("", song["cover_url"])), kept)
    return {"edits": edits} | {name: pictured[name] for name in ("cover_url", "fetched_cover")}


def _edits_after(kept: Row, others: Sequence[Row]) -> dict[str, Any]:
    """Typed lyrics and a chosen cover are the owner's work, and outrank what no one chose."""
    edits = dict(kept["edits"])
    for song in others:
        if song["edits"].get("cover") and "cover" not in edits:
            edits["cover"] = song["cover"]
        if song["edits"].get("cover_url") and "cover_url" not in edits:
            edits["cover_url"] = song["cover_url"]
        if song["edits"].get("lyric_source") and "lyric_source" not in edits:
            edits |= {name: said_of(song).get(name, "") for name in SAID_OF_LYRICS}
            rows.save_lyrics(EditedLyricsRow.song, {kept["id"]: lyrics_of(song["id"])})
    return edits


def _repoint(table: str, column: str, old: int, new: int) -> None:
    """A row that the kept song has already stays behind, and goes with its song."""
    if on_sqlite():
        sql_rows(f"UPDATE OR IGNORE {table} SET {column} = ? WHERE {column} = ?", new, old)
        return
    for (place,) in sql_rows(f"SELECT ctid::text FROM {table} WHERE {column} = ?", old):
        with suppress(*current.database.mistakes), current.database.savepoint():
            sql_rows(f"UPDATE {table} SET {column} = ? WHERE ctid = ?::tid", new, place)


def hand_on_album_marks(albums: Mapping[int, int]) -> None:
    """An album whose last song was merged into another edition leaves that one its marks."""
    for old, new in albums.items():
        if not AlbumRow.select().where(AlbumRow.id == old).exists():
            set_album_marks_aside(old)
            succeed_album(old, new)
            recount_albums([new])


def former_albums(song_ids: Iterable[int]) -> dict[int, int]:
    """Of songs that have been split off, the albums that they had and that are gone."""
    sql = """
        SELECT song.id, former.album_id FROM song
        JOIN former_album AS former ON former.copy_id = song.lead_id
        WHERE song.id IN ({}) AND NOT EXISTS (SELECT 1 FROM album WHERE id = former.album_id)"""
    return dict(sql_rows_in(sql, song_ids))


def revive_album(id: int) -> None:
    """Have an album that was gone answer to its id again, with the marks that it had."""
    AlbumAliasRow.discard(id)
    restore_album_marks(id)


def heirs_of(moves: Iterable[tuple[int, int]]) -> dict[int, int]:
    """For each old id, the new one that most of its songs went to."""
    return dict(move for move, _ in reversed(Counter(moves).most_common()))


def hand_on_artist_marks(renamings: Sequence[tuple[str, str]]) -> None:
    """An artist who is on no song any more leaves their marks to the name that took their place."""
    heirs = heirs_of((artist_id(old), artist_id(new)) for old, new in renamings)
    for table in ("song_credit", "album_credit"):
        for (id,) in sql_rows_in(
            f"SELECT DISTINCT artist_id FROM {table} WHERE artist_id IN ({{}})", heirs
        ):
            del heirs[id]
    for old, new in heirs.items():
        merge_marks("artist", new, [old])


def succeed_album(old: int, new: int) -> None:
    """Give an album the marks of one that is gone, and have it answer to that one's ids."""
    merge_marks("album", new, [old])
    AlbumAliasRow.update(album_id=new).where(AlbumAliasRow.album_id == old).execute()
    AlbumAliasRow.insert(id=old, album_id=new).on_conflict_ignore().execute()
