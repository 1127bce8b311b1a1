import secrets
import time
from collections.abc import Sequence
from typing import Any

from peewee import (
    AutoField,
    BooleanField,
    DoubleField,
    ForeignKeyField,
    IntegerField,
    TextField,
)

from soundpost import Counter, SongRow, Table, UserRow, raw_rows
from soundpost_plugins.shares.api import MOST_SONGS


class ShareRow(Table):
    id = IntegerField(primary_key=True)
    token = TextField(unique=True)  # kept as it is, since Subsonic lists links with their address
    user = ForeignKeyField(UserRow, on_delete="CASCADE", backref="+")
    user_id: int
    kind = TextField()
    playlist_id = IntegerField(null=True)
    description = TextField()
    download = BooleanField()
    created_at = DoubleField()
    expires_at = DoubleField()
    visited_at = DoubleField(null=True)
    visit_count = IntegerField(default=0)

    class Meta:
        table_name = "shares_share"

    @property
    def has_expired(self) -> bool:
        return bool(0 < self.expires_at <= time.time())


class SharedSong(Table):
    """In the order of their ids. A playlist's link has none."""

    id = AutoField()
    share = ForeignKeyField(ShareRow, on_delete="CASCADE", backref="+")
    song = ForeignKeyField(SongRow, on_delete="CASCADE", backref="+")

    class Meta:
        table_name = "shares_song"


def add_share(song_ids: Sequence[int], token: str = "", **columns: Any) -> ShareRow:
    token = token or secrets.token_hex(16)  # no punctuation, at which a chat app would cut a link
    row: ShareRow = ShareRow.create(id=Counter.advance("shares.id"), token=token, **columns)
    _add_songs(row.id, song_ids)
    return row


def follow_with_tracks(song_ids: Sequence[int]) -> None:
    """Put a divided song's tracks in its place in each link."""
    first = song_ids[0]
    holding = SharedSong.select(SharedSong.share).where(SharedSong.song == first).distinct()
    for (share_id,) in list(raw_rows(holding)):
        new = with_tracks([song_ids if id == first else [id] for id in songs_of(share_id)])
        SharedSong.delete().where(SharedSong.share == share_id).execute()
        _add_songs(share_id, new)


def with_tracks(places: Sequence[Sequence[int]]) -> list[int]:
    """The first song of each place, and its further tracks as far as a link has room."""
    ids, room = list[int](), max(MOST_SONGS - sum(map(bool, places)), 0)
    for first, *others in filter(None, places):
        ids += [first, *others[:room]]
        room = max(room - len(others), 0)
    return ids


def _add_songs(share_id: int, song_ids: Sequence[int]) -> None:
    SharedSong.insert_rows(["share_id", "song_id"], [(share_id, id) for id in song_ids])


def songs_of(share_id: int) -> list[int]:
    rows = SharedSong.select(SharedSong.song).where(SharedSong.share == share_id)
    return [id for (id,) in raw_rows(rows.order_by(SharedSong.id))]
