"""Edits that the library has and a file does not have yet."""

import time
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from attrs import frozen
from peewee import DoubleField, ForeignKeyField, IntegerField, TextField

from soundpost import Paging, Table, library
from soundpost.library import Copy, CopyRow
from soundpost_plugins.scanner.api import own_files

LONGEST_PAUSE = 3600
NOT_TRIED = "It is waiting to be written"


class PendingWrite(Table):
    """It names the fields only. Their values are taken from the library at each attempt."""

    copy = ForeignKeyField(CopyRow, on_delete="CASCADE", primary_key=True, backref="+")
    copy_id: int
    song = IntegerField()  # no foreign key, since a merge drops the edit
    fields = TextField()
    edited_at = DoubleField()
    tried_at = DoubleField(default=0.0)
    reason = TextField(default=NOT_TRIED)

    class Meta:
        table_name = "tags_pending_write"

    @classmethod
    def of_song(cls, song_id: int) -> Any:
        """A query for those of its files. A merged song's id gives the kept song's."""
        files = own_files([library.merged_ids([song_id]).get(song_id, song_id)])
        return cls.select().where(cls.copy.in_([file.id for file in files])).order_by(cls.copy)

    @classmethod
    def add(cls, file: Copy, fields: Iterable[str]) -> None:
        """Call it in the transaction that stores the edit, so that no crash comes between them."""
        names, now = set(fields), time.time()
        if old := cls.get_or_none(copy=file.id):
            names.update(old.fields.split() if old.song == file.song_id else ())
            now = max(now, old.edited_at + 0.001)  # it tells one edit from the next
            cls.discard(file.id)
        cls.create(copy=file.id, song=file.song_id, fields=" ".join(sorted(names)), edited_at=now)

    @classmethod
    def give_up(cls, song_id: int) -> None:
        for row in list(cls.of_song(song_id)):
            cls.discard(row.copy_id)

    @property
    def is_due(self) -> bool:
        """Each pause is as long as all those before it."""
        pause = min(self.tried_at - self.edited_at, LONGEST_PAUSE)
        return bool(time.time() >= self.tried_at + pause)

    def settle(self, failure: str) -> None:
        """Record an attempt. An edit that came during it stays pending."""
        this = (PendingWrite.copy == self.copy_id) & (PendingWrite.edited_at == self.edited_at)
        if failure:
            PendingWrite.update(reason=failure, tried_at=time.time()).where(this).execute()
        else:
            PendingWrite.delete().where(this).execute()


@frozen(kw_only=True)
class PendingWriteJson:
    song_id: int
    copy_id: int
    title: str
    file_path: str
    fields: list[str]
    reason: str
    edited_at: datetime


@frozen
class PendingWrites:
    writes: list[PendingWriteJson]
    total: int


def list_pending(song_id: int | None, paging: Paging) -> PendingWrites:
    query = PendingWrite.select() if song_id is None else PendingWrite.of_song(song_id)
    query = query.order_by(PendingWrite.edited_at.desc(), PendingWrite.copy)
    window = paging.window
    rows = list(query.offset(window.start).limit(window.stop - window.start))
    files = library.copies().with_missing().load(row.copy_id for row in rows)
    songs = library.songs().with_missing().load(file.song_id for file in files)
    writes = [
        PendingWriteJson(
            song_id=song.id,
            copy_id=file.id,
            title=song.title,
            file_path=file.file_path,
            fields=row.fields.split(),
            reason=row.reason,
            edited_at=datetime.fromtimestamp(int(row.edited_at), UTC),
        )
        for row, file, song in zip(rows, files, songs, strict=True)
    ]
    return PendingWrites(writes, query.count())
