"""Knowing a file again that was only away while another took its song over.

No scan can be sure that a file has gone for good, since an unplugged disk may look like a deleted
folder. So the file's place is noted, and if that very file is there again, it rejoins its song.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from peewee import AutoField, BigIntegerField, DoubleField, ForeignKeyField, TextField

from soundpost import PathField, Table, library, raw_rows_in
from soundpost.library import CopyRow, Writer
from soundpost_plugins.scanner import fields, repository
from soundpost_plugins.scanner.pairing import SAME_LENGTH, Values
from soundpost_plugins.scanner.repository import Stored

_STATE = ("file_size", "modified_ns", "audio_id", "span_start")


class FormerFileRow(Table):
    """A file, or a track of one, whose place `copy` has taken."""

    id = AutoField()
    copy = ForeignKeyField(CopyRow, on_delete="CASCADE", backref="+")
    path = PathField(index=True)
    file_size = BigIntegerField()
    modified_ns = BigIntegerField()
    audio_id = TextField()
    span_start = DoubleField(null=True)

    class Meta:
        table_name = "scanner_former_file"


def remember(replaced: Iterable[tuple[Stored, int]]) -> None:
    """Note old copies, each with the id of the copy that stands for it from now on."""
    rows = ((id, os.fsencode(old.path), *_state(old._asdict())) for old, id in replaced)
    FormerFileRow.insert_rows(["copy_id", "path", *_STATE], rows)


def remember_moved(olds: Iterable[Stored], changes: Mapping[int, Values]) -> None:
    """Note those of the files whose copies are about to be given other paths."""
    moved = (old for old in olds if _path(changes[old.id]) != os.fsencode(old.path))
    remember((part, part.id) for old in moved for part in old.parts or [old])


def add(writer: Writer, copies: Sequence[Values]) -> None:
    """Make a song of each copy, but for those that are back and so rejoin theirs."""
    former = _former_files(copies)
    writer.add([copy for copy in copies if not (former and _rejoin(writer, copy, former))])


def _former_files(copies: Sequence[Values]) -> dict[tuple[Any, ...], int]:
    """The copy that stands for each file that was at one of these paths, by its path and state."""
    if not FormerFileRow.select().exists():  # as in a first scan
        return {}
    columns = (getattr(FormerFileRow, name) for name in ("copy", "path", *_STATE))
    noted = FormerFileRow.select(*columns).order_by(FormerFileRow.id)
    rows = raw_rows_in(noted, FormerFileRow.path, set(map(_path, copies)))
    return {(bytes(path), *state): id for id, path, *state in rows}


def _rejoin(writer: Writer, copy: Values, former: Mapping[tuple[Any, ...], int]) -> bool:
    if not (id := former.get((_path(copy), *_state(copy)))):
        return False
    [stand_in] = repository.copies_with("id", [id])
    if not _still_stands_for(stand_in, copy):
        return False
    [(_, lead)] = library.songs().with_missing().rows_of([stand_in.song_id], ["id", "lead_id"])
    back = writer.add_copy(stand_in.song_id, copy)
    if lead == id:  # so that the song is on its own album again
        writer.lead_with(back)
    is_noted = (FormerFileRow.copy == id) & (FormerFileRow.path == _path(copy))
    FormerFileRow.delete().where(is_noted).execute()
    return True


def _still_stands_for(stand_in: Stored, copy: Values) -> bool:
    """Since then, it may have been divided, retagged or overwritten."""
    has_its_names = fields.tag_id(stand_in._asdict()) in ("", fields.tag_id(copy))
    return has_its_names and bool(abs(stand_in.duration - copy["duration"]) <= SAME_LENGTH)


def _path(copy: Values) -> bytes:
    return os.path.join(bytes(copy["root"]), copy["relative_path"])


def _state(copy: Values) -> list[Any]:
    return [copy.get(name) for name in _STATE]
