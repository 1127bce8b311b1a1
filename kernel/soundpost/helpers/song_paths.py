"""Finding local songs by paths that were written elsewhere, or long ago."""

import unicodedata
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from attrs import frozen

from soundpost.catalogue.schema import SongRow
from soundpost.tables import raw_rows


@frozen(kw_only=True)
class PathEnding:
    """The songs whose paths end most like another, and how many names they share with it."""

    ids: list[int]
    length: int


class _File(NamedTuple):
    id: int
    names: list[str]
    depth: int  # in its music folder
    missing: bool


class _Branch:
    """Files that share an ending. It is split on demand, as a library may have many `01.mp3`."""

    def __init__(self, files: list[_File], length: int) -> None:
        self.files = files
        self.length = length

    @cached_property
    def longer(self) -> "dict[str, _Branch]":
        groups = defaultdict(list)
        for file in self.files:
            if len(file.names) > self.length:
                groups[file.names[-1 - self.length]].append(file)
        return {name: _Branch(files, self.length + 1) for name, files in groups.items()}

    @cached_property
    def ending(self) -> PathEnding:
        files = [file for file in self.files if file.depth <= self.length] or self.files
        files = [file for file in files if not file.missing] or files
        return PathEnding(ids=[file.id for file in files], length=self.length)


class SongPaths:
    """Every local song by its path, missing ones too. Make it inside a store transaction."""

    def __init__(self) -> None:
        songs = SongRow.select(
            SongRow.id, SongRow.file_path, SongRow.relative_path, SongRow.missing
        )
        self._rows = raw_rows(songs.where(SongRow.type == "local").order_by(SongRow.missing.desc()))
        self._exact = {_tidy(path): id for id, path, _, _ in self._rows}

    def exactly(self, path: str) -> int | None:
        """The song at a path, whichever slashes and Unicode form it is written with."""
        return self._exact.get(_tidy(path))

    def by_ending(self, path: str) -> PathEnding:
        """Letter case is ignored. A song whose whole path in its music folder fits is preferred."""
        branch = self._all
        for name in reversed(_names(path)):
            if name not in branch.longer:
                break
            branch = branch.longer[name]
        return branch.ending if branch.length else PathEnding(ids=[], length=0)

    @cached_property
    def _all(self) -> _Branch:
        files = [
            _File(id, _names(path), bytes(relative).replace(b"\\", b"/").count(b"/") + 1, missing)
            for id, path, relative, missing in self._rows
        ]
        return _Branch(files, 0)


def _tidy(path: str) -> str:
    return unicodedata.normalize("NFC", path).replace("\\", "/")


def _names(path: str) -> list[str]:
    return [name for name in _tidy(path).casefold().split("/") if name]
