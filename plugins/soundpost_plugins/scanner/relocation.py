"""Files that the server itself has moved, and what only their old place said about them.

A disc folder, a file name, a folder's name and its picture all stand in for tags. A move notes
what they gave, and scans go on giving it until the owner supplies something newer.
"""

import os
import re
from collections.abc import Collection, Mapping
from typing import Any

from peewee import ForeignKeyField, IntegerField, TextField, chunked

from soundpost import Table, display_path, library, sql_rows_in
from soundpost.library import CopyRow, Where, Writer, is_book_file
from soundpost_plugins.scanner import repository
from soundpost_plugins.scanner.layout import album_folder, disc_number
from soundpost_plugins.scanner.repository import Stored
from soundpost_plugins.scanner.settings import TitleSource
from soundpost_plugins.scanner.swaps import displaced
from soundpost_plugins.scanner.titles import file_title

NOT_SCANNED = "?"
_NUMBERED = re.compile(r"(?:(\d{1,2})[-.])?(\d{1,3})(?!\w)")  # `07 Name` or `2-07 Name`

Values = dict[str, Any]


class OldPlaceRow(Table):
    copy = ForeignKeyField(CopyRow, on_delete="CASCADE", primary_key=True, backref="+")
    copy_id: int
    disc = IntegerField(default=0)
    track = IntegerField(default=0)
    title = TextField(default="")
    album = TextField(default="")
    # The title, the album and the song's cover hold for as long as these stay the same.
    file_name = TextField(default="")
    unused_tag_title = TextField(default="")
    folder_name = TextField(default="")
    unused_cover = TextField(null=True)

    class Meta:
        table_name = "scanner_old_place"


def keep_organised_discs(_migrator: Any) -> None:
    """The first release noted nothing when it put the discs of an album into one folder."""
    OldPlaceRow.create_table()
    later = library.songs().with_missing().where(Where("disc", "above", 1))
    folders = [folder for folder, _ in later.totals(("count", "id"), by=["folder"])]
    copies = repository.copies_with("folder", folders)
    moved = (c for c in copies if c.disc and os.fsencode(os.path.dirname(c.path)) == c.folder)
    for part in chunked(({"copy": copy.id, "disc": copy.disc} for copy in moved), 100):
        OldPlaceRow.insert_many(part).on_conflict_ignore().execute()


def record_moves(places: Mapping[int, tuple[str, str]], source: TitleSource) -> None:
    files = repository.files_by_id(places)
    moved = [part for file in files for part in file.parts or [file]]
    places = {part.id: places[file.id] for file in files for part in file.parts or [file]}
    changes = {id: _columns(root, path) for id, (root, path) in places.items()}
    for part in (part for file in files for part in file.parts):
        changes[part.id]["missing"] = part.missing
    paths = {id: path for id, (_, path) in places.items()}
    numbers = _numbers_at_risk(moved, paths)
    rows = {id: OldPlaceRow(copy=id) for id in {*numbers, *(old.id for old in moved)}}
    rows |= _old_places(rows)
    for old in moved:
        _note_title(rows[old.id], old, paths[old.id], source)
        _note_folder(rows[old.id], old, paths[old.id], changes[old.id])
    for id, (disc, track) in numbers.items():
        rows[id].disc, rows[id].track = rows[id].disc or disc, track
        changes.setdefault(id, {}).update(disc=disc, track=track)
    for id, row in rows.items():
        OldPlaceRow.discard(id)
        row.save(force_insert=True)
    taken = set(paths.values())
    for old in repository.files_in({os.fsdecode(changes[id]["folder"]) for id in places}):
        if old.path in taken and old.id not in places:  # a missing copy, whose name was free
            changes |= {part.id: displaced(old) for part in old.parts or [old]}
    with Writer() as writer:
        writer.update_copies(changes)


def restore(copies: Mapping[int, Values], source: TitleSource) -> None:
    """Put what old places gave into the values that a scan is about to write."""
    for id, row in _old_places(copies).items():
        copy = copies[id]
        copy |= {name: getattr(row, name) for name in ("disc", "track") if copy.get(name) == 0}
        has_no_tag = source == "filename" or copy["tag_title"] == row.unused_tag_title
        name = file_title(os.fsdecode(copy["relative_path"]))
        if row.title and has_no_tag and name == row.file_name:
            copy["title"] = row.title
        if copy.get("album") == "" and _name(copy["folder"]) == row.folder_name:
            copy["album"] = row.album
        if "folder_cover" in copy and row.unused_cover is not None:
            is_same = row.unused_cover in (NOT_SCANNED, copy["folder_cover"])
            row.unused_cover = copy.pop("folder_cover") if is_same else None
            row.save()


def _old_places(ids: Collection[int]) -> dict[int, Any]:
    moved = sql_rows_in("SELECT copy_id FROM scanner_old_place WHERE copy_id IN ({})", ids)
    parts = chunked((id for (id,) in moved), 500)  # they are few, and a model's query is slow
    queries = (OldPlaceRow.select().where(OldPlaceRow.copy.in_(part)) for part in parts)
    return {row.copy_id: row for query in queries for row in query}


def _columns(root: str, path: str) -> Values:
    return {
        "root": os.fsencode(root),
        "relative_path": os.fsencode(os.path.relpath(path, root)),
        "folder": os.fsencode(album_folder(root, os.path.dirname(path))),
        "missing": False,
    }


def _note_title(row: Any, old: Stored, path: str, source: TitleSource) -> None:
    is_tagged = source == "tag" and old.title == old.tag_title
    is_from_name = not is_tagged and old.title in (file_title(old.path), row.title)
    row.title, row.file_name = old.title if is_from_name else "", file_title(path)
    row.unused_tag_title = old.tag_title if source == "tag" else ""


def _note_folder(row: Any, old: Stored, path: str, new: Values) -> None:
    directory = os.path.dirname(old.path)
    if os.fsencode(directory) != old.folder:
        row.disc = disc_number(os.path.basename(directory)) or 0
    if directory != os.path.dirname(path):
        row.unused_cover = NOT_SCANNED if old.folder_cover else None
    row.folder_name = _name(new["folder"])
    if old.album in ("", row.album):
        # Loose files in a music folder are an album in name only, and a book has its title.
        is_alone = old.folder == old.root or is_book_file(old.path)
        name = old.album or ("" if is_alone else _name(old.folder))
        row.album = new["album"] = name if name != row.folder_name else ""


def _numbers_at_risk(moved: list[Stored], paths: Mapping[int, str]) -> dict[int, tuple[int, int]]:
    """The discs and tracks of folders that only the numbers in their file names put in order."""
    folders = {
        os.fsdecode(old.folder)
        for old in moved
        if not old.track
        and _number(old.path) not in (None, _number(paths[old.id]))
        and file_title(old.path) not in file_title(paths[old.id])
    }
    numbers: dict[int, tuple[int, int]] = {}
    for folder in folders:
        copies = [copy for copy in repository.files_in([folder]) if not copy.missing]
        found = {
            copy.id: (copy.disc or number[0], number[1])
            for copy in copies
            if not copy.track and (number := _number(copy.path))
        }
        if len(set(found.values())) == len(copies) > 1:  # or it may be the 50 of `50 Cent`
            numbers |= found
    return numbers


def _number(path: str) -> tuple[int, int] | None:
    match = _NUMBERED.match(file_title(path).replace("_", " "))
    return (int(match[1] or 0), int(match[2])) if match else None


def _name(folder: bytes) -> str:
    return display_path(os.path.basename(folder))
