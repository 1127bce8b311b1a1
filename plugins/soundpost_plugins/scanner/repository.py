"""The scanner's queries."""

import os
import sys
from collections.abc import Collection, Iterable, Mapping
from operator import itemgetter
from typing import Any, NamedTuple

import orjson
from peewee import TextField, chunked

from soundpost import PathField, Table, library, raw_rows_in
from soundpost.library import FIELDS, Copy, Selection, Where

FILES = library.copies().with_missing().where(Where("folder", "is_set"))
TRACKS = FILES.where(Where("span_start", "is_set"))


class FolderRow(Table):
    """A folder as it was last scanned, so that an unchanged one costs no query."""

    path = PathField(primary_key=True)
    signature = TextField()
    readers = TextField()  # the rules by which its files were read, one to a line

    class Meta:
        table_name = "scanner_folder"


class MountRow(Table):
    """A folder at which a scan has found another disk."""

    path = PathField(primary_key=True)

    class Meta:
        table_name = "scanner_mount"


class KnownFolder(NamedTuple):
    signature: str
    readers: str | None
    present: int


class Stored(NamedTuple):
    """What the scanner needs to know of a file. `id` is its copy's.

    A file that has tracks, or had them, is still one file: its copies are its `parts`.
    """

    id: int
    song_id: int
    root: bytes
    relative_path: bytes
    folder: bytes
    file_size: int
    modified_ns: int
    missing: bool
    is_link: bool
    title: str
    tag_title: str
    artist: str
    album: str
    disc: int
    track: int
    explicit: str
    subtitle: str
    album_version: str
    folder_cover: str
    has_lyric_file: bool
    audio_id: str
    tag_id: str
    duration: float
    span_start: float | None
    span_end: float | None
    parts: tuple["Stored", ...] = ()

    @property
    def path(self) -> str:
        return os.fsdecode(os.path.join(self.root, self.relative_path))


def _stored(column: str, values: Iterable[Any]) -> list[Stored]:
    """By any column in which all copies of a file agree."""
    copies = copies_with(column, values)
    parts: dict[str, list[Stored]] = {c.path: [] for c in copies if c.span_start is not None}
    if not parts:
        return copies
    files: list[Stored] = []
    for copy in sorted(copies):
        parts.get(copy.path, files).append(copy)
    return files + [_joined(each) for each in parts.values()]


def _joined(parts: list[Stored]) -> Stored:
    return parts[0]._replace(
        file_size=sum(part.file_size for part in parts),
        duration=round(max((part.span_start or 0) + part.duration for part in parts), 3),
        missing=all(part.missing for part in parts),
        parts=tuple(parts),
    )


def copies_with(column: str, values: Iterable[Any], among: Selection[Copy] = FILES) -> list[Stored]:
    """Each track of a file comes by itself."""
    names = [name for name in Stored._fields if name not in FIELDS and name != "parts"]
    said = [name for name in Stored._fields if name in FIELDS]
    blanks = [FIELDS[name].blank for name in said]
    in_order = itemgetter(*map([*names, "fields", *said].index, Stored._fields[:-1]))
    return [
        Stored(*in_order((*row, *map(orjson.loads(row[-1]).get, said, blanks))))
        for row in among.rows_among(column, values, [*names, "fields"])
    ]


def present_with(column: str, values: Iterable[Any]) -> list[Stored]:
    """The songs' own copies that are there. A blank value matches none."""
    own = library.copies().where(Where("status", "is", "own"))
    return copies_with(column, set(filter(None, values)), own)


def _files_below(path: str) -> Selection[Copy]:
    """Those of a folder, at any depth."""
    start = os.fsencode(os.path.join(path, ""))
    past_last = start[:-1] + bytes([start[-1] + 1])
    below = Where("folder", "at_least", start) & Where("folder", "below", past_last)
    return FILES.where(Where("folder", "is", os.fsencode(path)) | below)


def known_folders(scope: Collection[str]) -> dict[str, KnownFolder]:
    """Every folder that has files, missing ones included, within `scope` if there is one."""
    present: dict[bytes, int] = {}
    for files in list(map(_files_below, scope)) or [FILES]:
        for folder, missing, count in files.totals(("count", "id"), by=["folder", "missing"]):
            present[folder] = present.get(folder, 0) if missing else count
    rows = raw_rows_in(FolderRow.select(), FolderRow.path, present)
    # Nearly all were read by the same rules.
    scanned = {path: (signature, sys.intern(readers)) for path, signature, readers in rows}
    known = {}
    for folder, count in present.items():
        signature, readers = scanned.get(folder, ("", None))
        known[os.fsdecode(folder)] = KnownFolder(signature, readers, count)
    return known


def remember_folders(rows: list[tuple[bytes, str, str]]) -> None:
    for part in chunked(rows, 500):
        FolderRow.delete().where(FolderRow.path.in_([path for path, _, _ in part])).execute()
    FolderRow.insert_rows(["path", "signature", "readers"], rows)


def mark_unfinished(folders: Iterable[bytes]) -> None:
    for folder in folders:
        FolderRow.update(signature="").where(FolderRow.path == folder).execute()


def unfinished(folders: Collection[bytes]) -> set[bytes]:
    """Those of the folders that no scan has ended since one last began to change them."""
    ended = FolderRow.select(FolderRow.path).where(FolderRow.signature != "")
    return set(folders) - {path for (path,) in raw_rows_in(ended, FolderRow.path, folders)}


def mount_points() -> set[str]:
    return {row.path for row in MountRow.select()}


def remember_mounts(paths: Iterable[str]) -> None:
    MountRow.insert_rows(["path"], [[os.fsencode(path)] for path in set(paths) - mount_points()])


def forget_mounts(paths: Iterable[str]) -> None:
    for path in paths:
        MountRow.discard(path)


def files_in(folders: Iterable[str]) -> list[Stored]:
    return _stored("folder", map(os.fsencode, folders))


def other_files_in(folders: Iterable[bytes], known: set[int]) -> list[Stored]:
    """The files in these folders, but for those whose ids are known."""
    return _stored("id", {id for (id,) in FILES.rows_among("folder", folders, ["id"])} - known)


def files_by_id(ids: Iterable[int]) -> list[Stored]:
    """The file of each of these copies, under that copy's id."""
    copies = copies_with("id", ids)
    divided = _divided_files({copy.folder for copy in copies})
    return [divided[c.id]._replace(id=c.id) if c.id in divided else c for c in copies]


def _divided_files(folders: set[bytes]) -> dict[int, Stored]:
    """The files with parts in these folders, by each part's id."""
    with_tracks = {bytes(each) for (each,) in TRACKS.rows_among("folder", folders, ["folder"])}
    return {part.id: file for file in _stored("folder", with_tracks) for part in file.parts}


def for_all_parts(changes: Mapping[int, Mapping[str, Any]]) -> dict[int, Mapping[str, Any]]:
    """Make a change to a file one to each of its copies. Only its sheet brings a track back."""
    folders = {bytes(folder) for (folder,) in FILES.rows_among("id", changes, ["folder"])}
    spread = dict(changes)
    for id, file in _divided_files(folders).items():
        for part in file.parts if id in changes else ():
            spread[part.id] = {**changes[id], "missing": changes[id].get("missing") or part.missing}
    return spread


def dropped_parts() -> list[int]:
    """The hidden copies of files that are there, which their sheets no longer have."""
    files = _divided_files(
        {bytes(folder) for folder, _ in TRACKS.totals(("count", "id"), by=["folder"])}
    )
    present = {file.id: file for file in files.values() if not file.missing}
    return [part.id for file in present.values() for part in file.parts if part.missing]


def files_with(column: str, values: Iterable[Any], last_id: int) -> list[Stored]:
    return [file for file in _stored(column, values) if file.id <= last_id]


def with_songs(paths: Iterable[str]) -> list[str]:
    """Those of the paths that are folders with songs, at any depth."""
    return [path for path in paths if _files_below(path).count()]


def own_copies(song_ids: Iterable[int]) -> list[tuple[int, int]]:
    """The ids of these songs' own copies, files or not, each with its song's."""
    own = library.copies().with_missing().where(Where("status", "is", "own"))
    return own.rows_among("song_id", set(song_ids), ["id", "song_id"])


def local_files() -> list[tuple[int, bytes, bytes]]:
    return FILES.rows(["id", "root", "relative_path"])


def last_copy_id() -> int:
    return int(library.copies().with_missing().totals(("max", "id"))[0][0] or 0)


def tag_warnings() -> list[tuple[str, int]]:
    warned = library.copies().where(Where("tag_warning", "is_set"))
    return warned.totals(("count", "id"), by=["tag_warning"])
