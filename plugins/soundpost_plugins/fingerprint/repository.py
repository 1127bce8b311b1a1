"""The fingerprints of the library's files. Everything here runs inside a store transaction."""

import time
from collections.abc import Iterable
from typing import Any, NamedTuple

from peewee import (
    JOIN,
    BigIntegerField,
    BlobField,
    BooleanField,
    DoubleField,
    ForeignKeyField,
    Select,
    TextField,
    fn,
)

from soundpost import Table, library, raw_rows, raw_rows_in
from soundpost.library import Copy, CopyRow, Where


class Attempt(Table):
    """How the last try at a file went. It counts only while the file is as it was then."""

    copy = ForeignKeyField(CopyRow, on_delete="CASCADE", primary_key=True, backref="+")
    file_size = BigIntegerField()
    modified_ns = BigIntegerField()
    error = TextField()
    made_at = DoubleField()
    checked = BooleanField(default=False)  # for damage, which the copy itself records
    span_start = DoubleField(null=True)  # a span's size changes with its length

    class Meta:
        table_name = "fingerprint_copy_attempt"


class Print(Table):
    """Apart from `Attempt`, so that counting files does not read 4 KB for each."""

    copy = ForeignKeyField(CopyRow, on_delete="CASCADE", primary_key=True, backref="+")
    data = BlobField()

    class Meta:
        table_name = "fingerprint_copy_print"


class Known(NamedTuple):
    """A file that has a fingerprint, with all that its place in a group depends on."""

    id: int
    duration: float
    codec: str
    bit_rate: int
    sample_rate: int
    damage: str
    checked: bool
    made_at: float


MISSING, COMPUTED, FAILED = Attempt.error.is_null(), Attempt.error == "", Attempt.error != ""
UNCHECKED = COMPUTED & ~Attempt.checked
FILES = library.copies().where(Where("relative_path", "is_set"))
_STATE = ("file_size", "modified_ns", "span_start")


def _files(state: Any, names: Iterable[str], *of_attempt: Any) -> Any:
    """These fields of the files whose attempt is in that state, by id."""
    file = FILES.subquery(*{"id", *_STATE, *names}).alias("file")
    columns = [*(getattr(file.c, name) for name in names), *of_attempt]
    joined = Select([file], columns).join(Attempt, JOIN.LEFT_OUTER, on=_is_at(file.c))
    return joined.where(state).order_by(file.c.id)


def _is_at(copy: Any) -> Any:
    is_same_file = (Attempt.file_size == copy.file_size) & (Attempt.modified_ns == copy.modified_ns)
    is_same_span = fn.COALESCE(Attempt.span_start, -1) == fn.COALESCE(copy.span_start, -1)
    return (Attempt.copy == copy.id) & is_same_file & is_same_span


def count(state: Any) -> int:
    return int(raw_rows(_files(state, [], fn.COUNT(1)).order_by())[0][0])


def to_compute(*, recompute_all: bool = False, retry_failed: bool = False) -> list[int]:
    state = MISSING | (COMPUTED if recompute_all else UNCHECKED)
    if recompute_all or retry_failed:
        state |= FAILED
    return [id for (id,) in raw_rows(_files(state, ["id"]))]


def failures() -> list[tuple[str, str]]:
    """Each failed file's path, and why."""
    return raw_rows(_files(FAILED, ["file_path"], Attempt.error))


def damaged() -> list[tuple[str, str]]:
    """Each damaged file's path, and what is wrong with it."""
    return FILES.where(Where("damage", "is_set")).rows(["file_path", "damage"])


def best_first() -> list[Known]:
    """Whole files come first, then unchecked ones, and then damaged ones."""

    def rank(file: Known) -> tuple[object, ...]:
        return bool(file.damage), not file.checked, library.quality(file._asdict())

    rows = raw_rows(_files(COMPUTED, Known._fields[:-2], Attempt.checked, Attempt.made_at))
    return sorted(map(Known._make, rows), key=rank)


def has_any(song_ids: Iterable[int]) -> bool:
    """Whether one of these songs has a file that was ever fingerprinted."""
    ids = [id for (id,) in FILES.rows_among("song_id", song_ids, ["id"])]
    return bool(raw_rows_in(Print.select(Print.copy), Print.copy, ids))


def fingerprints(ids: Iterable[int]) -> list[tuple[int, float, bytes]]:
    """Each copy's id, duration and fingerprint."""
    seconds = dict(FILES.rows_among("id", ids, ["id", "duration"]))
    rows = raw_rows_in(Print.select(Print.copy, Print.data), Print.copy, seconds)
    return [(id, seconds[id], bytes(raw)) for id, raw in rows]


def stored(copy: Copy) -> bytes | None:
    joined = Print.select(Print.data).join(Attempt, on=Attempt.copy == Print.copy)
    found = raw_rows(joined.where(_is_at(copy), COMPUTED))
    return bytes(found[0][0]) if found else None


def save(copy: Copy, raw: bytes) -> None:
    if _record(copy, ""):
        Print.create(copy=copy.id, data=raw)


def carry_over(before: Copy, after: Copy) -> None:
    Attempt.update({name: getattr(after, name) for name in _STATE}).where(_is_at(before)).execute()


def save_damage(copy: Copy, damage: str) -> None:
    if _is_unchanged(copy):
        Attempt.update(checked=True).where(_is_at(copy)).execute()
        with library.Writer() as writer:
            writer.update_copies({copy.id: {"damage": damage}})


def save_failure(copy: Copy, error: str) -> None:
    """A good fingerprint of the same file stays, or a sleeping share would wipe them all."""
    if stored(copy) is None:
        _record(copy, error)


def _is_unchanged(copy: Copy) -> bool:
    now = FILES.rows_among("id", [copy.id], _STATE)
    return now == [tuple(getattr(copy, name) for name in _STATE)]


def _record(copy: Copy, error: str) -> bool:
    if not _is_unchanged(copy):
        return False
    Attempt.discard(copy.id)
    Print.discard(copy.id)
    file = {name: getattr(copy, name) for name in _STATE}
    Attempt.create(copy=copy.id, error=error, made_at=time.time(), **file)
    return True
