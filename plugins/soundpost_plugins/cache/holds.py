"""What administrators keep offline. Everything here runs inside a store transaction."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from attrs import frozen
from peewee import AutoField, BigIntegerField, ForeignKeyField, TextField, fn

from soundpost import BackupSongs, SongRow, Table, UserRow, library, raw_rows
from soundpost.library import Where
from soundpost_plugins.playlists.api import FAVORITES

Kind = Literal["song", "album", "playlist"]


class HoldRow(Table):
    """A song is named by `song`, so that the row follows a merge, and the others by `item`."""

    id = AutoField()
    user = ForeignKeyField(UserRow, on_delete="CASCADE", backref="+")
    kind = TextField()
    song = ForeignKeyField(SongRow, null=True, on_delete="CASCADE", backref="+")
    item = BigIntegerField(null=True)

    class Meta:
        table_name = "cache_hold"


@frozen
class Hold:
    user_id: int
    kind: Kind
    id: int


def _by_row() -> dict[int, Hold]:
    named = fn.COALESCE(HoldRow.song, HoldRow.item)
    stored = HoldRow.select(HoldRow.id, HoldRow.user, HoldRow.kind, named).order_by(HoldRow.id)
    rows = raw_rows(stored)
    albums = library.merged_ids((id for *_, kind, id in rows if kind == "album"), "album")
    return {
        row: Hold(user_id, kind, albums.get(id, id) if kind == "album" else id)
        for row, user_id, kind, id in rows
    }


def every() -> list[Hold]:
    return list(dict.fromkeys(_by_row().values()))


def add(*holds: Hold) -> int:
    """Count those that are new."""
    known = set(every())
    new = [hold for hold in dict.fromkeys(holds) if hold not in known]
    for hold in new:
        place = {"song" if hold.kind == "song" else "item": hold.id}
        HoldRow.create(user=hold.user_id, kind=hold.kind, **place)
    return len(new)


def remove(hold: Hold) -> None:
    ids = [id for id, each in _by_row().items() if each == hold]
    HoldRow.delete().where(HoldRow.id.in_(ids)).execute()


def follow_with_tracks(song_ids: Sequence[int]) -> None:
    """Whoever keeps a divided song keeps all of its tracks."""
    keepers = raw_rows(HoldRow.select(HoldRow.user).where(HoldRow.song == song_ids[0]))
    if keepers:
        add(*(Hold(user_id, "song", id) for (user_id,) in keepers for id in song_ids))


def songs_on(album_id: int) -> list[int]:
    return library.songs().with_missing().where(Where("album_id", "is", album_id)).ids()


@frozen
class Saved:
    """In a backup. An album is named by one of its songs."""

    kind: Kind
    song: Any = None
    playlist_id: int = 0


SHAPE = Iterable[Saved]


def export(songs: BackupSongs, _with_secrets: bool) -> list[dict[str, Any]] | None:
    saved: list[dict[str, Any]] = []
    for hold in (hold for hold in every() if hold.user_id == songs.viewer.user_id):
        if hold.kind == "playlist":
            saved.append({"kind": hold.kind, "playlist_id": hold.id})
        else:
            ids = [hold.id] if hold.kind == "song" else songs_on(hold.id)[:1]
            saved += [{"kind": hold.kind, "song": entry} for entry in songs.entries(ids)]
    return saved or None


def restore(data: Iterable[Saved], songs: BackupSongs) -> dict[str, int]:
    def ids_here(saved: Saved) -> list[int]:
        if saved.kind == "playlist":
            id = (songs.playlist_ids | {FAVORITES: FAVORITES}).get(saved.playlist_id)
            return [id] if id else []
        [ids] = songs.find_all([saved.song])
        if saved.kind == "song":
            return ids
        found = library.songs().with_missing().load(ids[:1])
        return [song.album_id for song in found if song.album_id]

    listed = [(saved.kind, ids_here(saved)) for saved in data]
    holds = [Hold(songs.viewer.user_id, kind, id) for kind, ids in listed for id in ids]
    return +Counter(offline_restored=add(*holds), offline_skipped=sum(not ids for _, ids in listed))
