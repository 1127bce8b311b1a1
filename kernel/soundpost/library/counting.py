"""Keeping the stored counts in step. Everything here runs inside a transaction.

A write takes what it is about to change out of the counts, and puts it back in when it ends.
`counts.py` reads them.
"""

import os
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from operator import add
from typing import Any, Literal

import orjson

from soundpost.library import artist_classes, revisions
from soundpost.library.names import name_digest
from soundpost.tables import sql_rows, sql_rows_in, write_in_bulk

Counted = Literal["song", "album"]
Cell = tuple[Any, ...]
"""A row of `CountRow` without its amount."""

HAS_COVER = "(song.cover <> '' OR song.cover_url <> '')"
SEPARATOR = os.fsencode(os.sep)
ROWS_AT_ONCE = 5000
BLOCK = 1000
"""Songs are counted in blocks of so many ids, so that no page in their order skips more."""
_CELL = "subject, facet, key, value, audience, seen_by, type, kind, has_cover"
_CLASS = f"song.audience, song.seen_by, song.type, song.kind, {HAS_COVER}"
_SONGS = f"""
    SELECT {_CLASS}, song.id, song.search_text, song.year, song.first_year, song.duration,
        copy.file_size, CASE WHEN copy.status = 'own' THEN copy.file_size
        ELSE (SELECT file_size FROM song_copy WHERE id = song.origin_id) END
    FROM song LEFT JOIN song_copy AS copy ON copy.id = song.copy_id
    WHERE song.id IN ({{}}) AND NOT song.missing"""
_VALUES = [
    f"SELECT 'song', {value}, {_CLASS}, COUNT(*) FROM {table} CROSS JOIN song "
    "WHERE song_id IN ({}) AND song.id = song_id GROUP BY 2, 3, 4, 5, 6, 7, 8, 9"
    for table, value in {
        "song_tag": "name, key, value",
        "song_credit": "CAST('credits' AS TEXT), CAST(artist_id AS TEXT), role",
    }.items()
]
_FILES = """
    SELECT root, relative_path, audience, copy.seen_by FROM song_copy AS copy CROSS JOIN song
    WHERE song_id IN ({}) AND song.id = song_id AND NOT copy.missing
    AND relative_path IS NOT NULL"""
_ALBUMS = [
    f"SELECT audience, {scope}, kind, search_text, year, first_year, listed FROM {table} "
    "WHERE id IN ({}) AND song_count > 0"
    for table, scope in {"album": "0", "seen_album": "scope"}.items()
]
_ALBUM_CREDITS = [
    "SELECT credit.artist_id, role, audience, 0, kind FROM album "
    "CROSS JOIN album_credit AS credit WHERE id IN ({}) AND album_id = id",
    "SELECT credit.artist_id, role, audience, album.scope, kind FROM seen_album AS album "
    "CROSS JOIN seen_album_credit AS credit "
    "WHERE id IN ({}) AND album_id = id AND credit.scope = album.scope",
]


class _Write(threading.local):
    taken_out: dict[Counted, set[int]] | None = None
    change: Counter[Cell]


_write = _Write()


@contextmanager
def changing() -> Iterator[None]:
    """Around all changes to songs and albums. If these are nested, the outermost counts."""
    if _write.taken_out is not None:
        yield
        return
    taken_out: dict[Counted, set[int]] = {"song": set(), "album": set()}
    _write.taken_out, _write.change = taken_out, Counter()
    try:
        yield
        for subject, ids in taken_out.items():
            _write.change.update(_count(subject, sorted(ids)))
        _store(_write.change)
        credited = (cell[2] for cell, by in _write.change.items() if by and cell[1] == "credits")
        _store(_artist_cells(artist_classes.refile(set(map(int, credited)))))
    finally:
        _write.taken_out, _write.change = None, Counter()


def are_settled() -> bool:
    """Whether the counts and the revision are true, as they are except in the midst of a change."""
    return _write.taken_out is None


def before_change(subject: Counted, ids: Iterable[int], *, are_new: bool = False) -> None:
    """Call it before any change to albums, or to songs or their copies, tags or credits."""
    assert _write.taken_out is not None, "use the Writer as a context manager"
    further = set(ids) - _write.taken_out[subject]
    _write.taken_out[subject] |= further
    if not are_new:
        _write.change.subtract(_count(subject, further))


def count_afresh() -> None:
    """Store a recount. That holds whatever an open writer has done so far."""
    if _write.taken_out is not None:
        _write.change.clear()
        for ids in _write.taken_out.values():
            ids.clear()
    sql_rows("DELETE FROM stored_count")
    _store(_recount())
    _store(_artist_cells(artist_classes.refile()))
    revisions.advance(revisions.SONGS)


def miscounts() -> list[str]:
    """Compare every stored count with a recount, and describe those that differ."""
    true, wrong = _recount(), {}
    for subject, facet in sql_rows("SELECT DISTINCT subject, facet FROM stored_count"):
        stored = f"SELECT {_CELL}, amount FROM stored_count WHERE subject = ? AND facet = ?"
        for row in sql_rows(stored, subject, facet):
            if row[-1] != (amount := true.pop(row[:-1], 0)):
                wrong[row[:-1]] = row[-1], amount
    wrong |= {cell: (0, amount) for cell, amount in true.items() if amount}
    return [
        f"{' '.join(filter(None, cell[:4]))}: {stored} is stored, and there are {amount}"
        for cell, (stored, amount) in wrong.items()
    ] + [f"artist {id} is counted with the wrong class" for id in artist_classes.misfiled()]


def folder_key(path: bytes) -> str:
    """What the counts of a folder's sub-folders are under. The path ends in a separator."""
    return str(name_digest(path.decode("latin-1")))


def _artist_cells(by_class: Mapping[int, int]) -> Counter[Cell]:
    counted = by_class.keys() - {artist_classes.UNCREDITED}
    return Counter({("artist", "", str(k), "", 0, 0, "", "", False): by_class[k] for k in counted})


def _recount() -> Counter[Cell]:
    cells = _artist_cells(artist_classes.recount())
    for subject in _COUNTERS:
        after = f"SELECT id FROM {subject} WHERE id > ? ORDER BY id LIMIT {ROWS_AT_ONCE}"
        ids = [0]
        while ids := [id for (id,) in sql_rows(after, ids[-1])]:
            _COUNTERS[subject](ids, cells)
    return cells


def _count(subject: Counted, ids: Collection[int]) -> Counter[Cell]:
    cells = Counter[Cell]()
    waiting = iter(ids)  # peewee's `chunked` would pad even one id to the full size
    while part := list(islice(waiting, ROWS_AT_ONCE)):
        _COUNTERS[subject](part, cells)
    return cells


def _count_songs(ids: list[int], cells: Counter[Cell]) -> None:
    classes = defaultdict(list)
    for row in sql_rows_in(_SONGS, ids):
        classes[row[:5]].append(row[5:])
    for of, songs in classes.items():
        alike, texts, years, first_years, durations, sizes, own_sizes = zip(*songs, strict=True)
        for first, amount in Counter(id - id % BLOCK for id in alike).items():
            cells["song", "blocks", str(first), "", *of] += amount
        _count_alike("song", of, texts, zip(years, first_years, strict=True), cells)
        # In whole microseconds, since a sum of floats depends on its order.
        cells["song", "duration", "", "", *of] += sum(round(each * 1e6) for each in durations)
        cells["song", "file_size", "", "", *of] += sum(filter(None, sizes))
        cells["song", "own_file_size", "", "", *of] += sum(filter(None, own_sizes))
    for sql in _VALUES:
        for row in sql_rows_in(sql, ids):
            cells[row[:-1]] += row[-1]
    _count_files(ids, cells)


def _count_files(song_ids: list[int], cells: Counter[Cell]) -> None:
    """A file counts in its music folder, and in every folder above it."""
    folders = Counter(
        (root, path.rpartition(SEPARATOR)[0], (audience, seen_by, "", "", False))
        for root, path, audience, seen_by in sql_rows_in(_FILES, song_ids)
    )
    below = Counter[tuple[bytes, bytes, Cell]]()
    for (root, inside, of), amount in folders.items():
        cells["copy", "root", "", root.decode("latin-1"), *of] += amount
        parent = b""
        for name in os.path.join(root, inside).rstrip(SEPARATOR).split(SEPARATOR):
            below[parent, name, of] += amount
            parent += name + SEPARATOR
    for (parent, name, of), amount in below.items():
        cells["copy", "folder", folder_key(parent), name.decode("latin-1"), *of] += amount


def _count_albums(ids: list[int], cells: Counter[Cell]) -> None:
    """Each scope has albums of its own, so here `seen_by` is the key of one, or 0."""
    classes = defaultdict(list)
    for sql in _ALBUMS:
        for audience, scope, kind, text, year, first_year, listed in sql_rows_in(sql, ids):
            classes[audience, scope, "", kind, False].append((text, (year, first_year)))
            for name, key, its_audience in orjson.loads(listed):
                cells["album", name, key, "", its_audience, scope, "", kind, False] += 1
    for sql in _ALBUM_CREDITS:
        for artist, role, audience, scope, kind in sql_rows_in(sql, ids):
            cells["album", "credits", str(artist), role, audience, scope, "", kind, False] += 1
    for of, albums in classes.items():
        texts, years = zip(*albums, strict=True)
        _count_alike("album", of, texts, years, cells)


def _count_alike(
    subject: Counted,
    of: tuple[Any, ...],
    texts: Collection[str],
    years: Iterable[tuple[int, int]],
    cells: Counter[Cell],
) -> None:
    """Count some songs or albums of one class: in all, by year, and by each one or two letters."""
    cells[subject, "", "", "", *of] += len(texts)
    for (year, first_year), amount in Counter(years).items():
        cells[subject, "years", str(year), str(first_year), *of] += amount
    letters = Counter[str]()
    for text in texts:
        letters.update({*text, *map(add, text, text[1:])})
    for key, amount in letters.items():
        if key == key.strip():
            cells[subject, "letters", key, "", *of] += amount


def _store(change: Counter[Cell]) -> None:
    rows = sorted((*cell[:-1], bool(cell[-1]), by) for cell, by in change.items() if by)
    grow = f"ON CONFLICT ({_CELL}) DO UPDATE SET amount = stored_count.amount + excluded.amount"
    write_in_bulk(
        f"INSERT INTO stored_count ({_CELL}, amount) VALUES {{}} {grow}", ["?"] * 10, rows
    )
    if any(row[-1] < 0 for row in rows):
        sql_rows("DELETE FROM stored_count WHERE amount = 0")


_COUNTERS: dict[Counted, Callable[[list[int], Counter[Cell]], None]] = {
    "song": _count_songs,
    "album": _count_albums,
}
