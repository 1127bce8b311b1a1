"""Reading a folder's sheets, and finding the files that they mean."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from soundpost import Invalid, display_path
from soundpost_plugins.scanner.cue.sheet import (
    LARGEST_SHEET,
    BrokenSheet,
    NamedFile,
    Sheet,
    parse,
    too_large,
)
from soundpost_plugins.scanner.layout import Layout, album_folder, comparable
from soundpost_plugins.scanner.walk import Folder, Walk
from soundpost_plugins.tags.api import decode_text

BY_CHANCE = 3  # the doubt about a file that is only the one beside its sheet
_DISC = re.compile(r"(?<![a-z])(?:cd|dis[ck])[ ._-]*(\d{1,2})(?!\d)", re.IGNORECASE)


class Part(NamedTuple):
    """What a sheet says of one file. `path` is the sheet's, and empty if it is embedded."""

    path: str
    sheet: Sheet
    file: NamedFile


def read_sheets(folder: Folder, code_page: str) -> tuple[dict[str, Part], list[str]]:
    """Return the parts by their files' paths, and warnings. It touches the disk."""
    names, problems = _Names(folder), {}
    best: dict[str, tuple[tuple[int, int], Part]] = {}
    for path in (file.path for file in folder.sheets):
        try:
            sheet = _read(path, code_page)
            found = list(_files_of(path, sheet, names))
        except Invalid as error:
            problems[path] = str(error)
            continue
        if len(folder.sheets) > 1 and (discs := _DISC.findall(os.path.basename(path))):
            sheet.tags.setdefault("discnumber", discs[-1:])
        for audio, doubt, file in found:
            rank = doubt, -len(file.tracks)
            if audio not in best or rank < best[audio][0]:
                best[audio] = rank, Part(path, sheet, file)
    parts = {audio: part for audio, (_, part) in best.items()}
    return parts, [warning(path, problem) for path, problem in problems.items()]


def sheets_of(layout: Layout, path: str, code_page: str) -> dict[str, bool]:
    """The sheets that describe a file, each with whether the two can move together. This blocks."""
    directory, sheets = os.path.dirname(path), {}
    album = album_folder(layout.root_of(path) or directory, directory)
    for folder in islice(Walk(layout, [album], warn=lambda _warning, _folder: None), 1):
        names = _Names(folder)
        for sheet in (file.path for file in folder.sheets):
            with suppress(Invalid):
                found = _files_of(sheet, _read(sheet, code_page), names)
                if path in (doubts := {audio: doubt for audio, doubt, _ in found}):
                    is_own = len(doubts) == 1 and doubts[path] < BY_CHANCE
                    sheets[sheet] = is_own and os.path.dirname(sheet) == directory
    return sheets


def warning(path: str, problem: str) -> str:
    return f"{display_path(path)} {problem}. The sheet is not used."


def _read(path: str, code_page: str) -> Sheet:
    try:
        with open(path, "rb") as file:
            content = file.read(LARGEST_SHEET + 1)
    except OSError as error:
        raise Invalid(f"cannot be read: {error.strerror}") from None
    if len(content) > LARGEST_SHEET:
        raise too_large()
    return parse(decode_text(content, code_page))


class _Names:
    """A folder's audio files, by their paths in any letter case and without their extensions."""

    def __init__(self, folder: Folder) -> None:
        self.by_stem: dict[str, list[str]] = defaultdict(list)
        self.by_directory: dict[str, list[str]] = defaultdict(list)
        for file in folder.audio:
            self.by_stem[_stem(display_path(file.path))].append(file.path)
            self.by_directory[os.path.dirname(file.path)].append(file.path)

    def meant_by(self, sheet_path: str, name: str, *, is_only: bool) -> list[tuple[str, int]]:
        """The files that a FILE line may mean, each with how doubtful that is."""
        directory, name = os.path.dirname(sheet_path), name.replace("\\", "/")
        for spelling in (name, posixpath.basename(name)) if name else ():
            path = os.path.normpath(os.path.join(display_path(directory), spelling))
            if found := self.by_stem.get(_stem(path)) or self.by_stem.get(comparable(path)):
                return [
                    (each, int(comparable(display_path(each)) != comparable(path)))
                    for each in found
                ]
        if not is_only:
            return []
        # The file was renamed, and its sheet is `Album.cue` or `Album.flac.cue`.
        stem = _stem(display_path(sheet_path))
        if found := self.by_stem.get(stem) or self.by_stem.get(_stem(stem)):
            return [(each, 2) for each in found]
        beside = self.by_directory[directory]
        return [(beside[0], BY_CHANCE)] if len(beside) == 1 else []


def _files_of(path: str, sheet: Sheet, names: _Names) -> Iterator[tuple[str, int, NamedFile]]:
    files = [file for file in sheet.files if file.tracks]
    # Beside a file for each of its tracks, a sheet is left over from an image that was split.
    is_left_over = len(names.by_directory[os.path.dirname(path)]) >= len(sheet.tracks)
    taken = set()
    for file in files:
        found = names.meant_by(path, file.name, is_only=len(files) == 1)
        if not found and len(file.tracks) > 1 and not is_left_over:
            raise BrokenSheet.at(file.line, f'there is no audio file "{file.name[:200]}"')
        for audio, doubt in found:
            if audio in taken:
                raise BrokenSheet.at(file.line, "an earlier FILE names the same file")
            taken.add(audio)
            yield audio, doubt, file


def _stem(path: str) -> str:
    return comparable(os.path.splitext(path)[0])
