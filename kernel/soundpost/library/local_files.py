"""The library's files, missing ones too, arranged for `paths.py`. Use it inside a transaction."""

import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple, TypeVar

from attrs import define, evolve

from soundpost.library import query
from soundpost.library.criteria import Where

K = TypeVar("K", bound=Hashable)


class Names(NamedTuple):
    title: str
    artist: str
    album: str
    album_artist: str


class _Tags:
    """Those of all the files are read together, when the first are asked for."""

    def __init__(self, copy_ids: Iterable[int]) -> None:
        self._copy_ids = set(copy_ids)

    @cached_property
    def by_copy(self) -> dict[int, Names]:
        songs = query.songs().with_missing().rows(["lead_id", *Names._fields])
        names = {id: Names(*rest) for id, *rest in songs}
        # The other files of a merged song are known by their own tags.
        for copy in query.copies().with_missing().load(self._copy_ids - names.keys()):
            names[copy.id] = Names(*(copy.fields.get(name, "") for name in Names._fields))
        return names


@define(eq=False)
class File:
    """A copy, or a whole CD image. That has `tracks`, and the ids of the first of them."""

    _tags: _Tags
    copy_id: int
    song_id: int
    path: str
    relative_path: bytes
    missing: bool
    duration: float
    size: int
    start: float | None
    tracks: tuple["File", ...] = ()

    @cached_property
    def tags(self) -> Names:
        names = self._tags.by_copy[self.copy_id]
        return names._replace(title="") if self.tracks else names

    @cached_property
    def steps(self) -> list[str]:
        return steps_of(self.path)

    @property
    def depth(self) -> int:
        """In its music folder."""
        return bytes(self.relative_path).replace(b"\\", b"/").count(b"/") + 1


class Ending:
    """Files whose last steps are the same. It is split on demand, as there may be many `01.mp3`."""

    def __init__(self, files: list[File], length: int) -> None:
        self.files = files
        self.length = length

    @cached_property
    def longer(self) -> "dict[str, Ending]":
        deeper = (file for file in self.files if len(file.steps) > self.length)
        groups = _grouped(deeper, lambda file: file.steps[-1 - self.length])
        return {step: Ending(files, self.length + 1) for step, files in groups.items()}


class LocalFiles:
    """Only paths and lengths are read at first, since most playlists need nothing else."""

    def __init__(self) -> None:
        files = query.copies().with_missing().where(Where("file_path", "is_set"))
        fields = "id song_id file_path relative_path missing duration file_size span_start".split()
        rows = files.order_by("-missing").rows(fields)
        tags = _Tags(row[0] for row in rows)
        self.by_copy = {
            id: File(tags, id, song, tidy(path), *rest) for id, song, path, *rest in rows
        }
        self.by_path = {file.path: file for file in self.by_copy.values()}  # a present one wins
        tracks = (file for file in self.by_copy.values() if file.start is not None)
        self.tracks_by_path = _grouped(tracks, attrgetter("path"))

    @cached_property
    def images_by_size(self) -> dict[int, list[File]]:
        """Their tracks do not say what tags the whole of each has."""
        return _grouped(self._images, attrgetter("size"))

    @cached_property
    def by_tags_and_size(self) -> dict[tuple[str, str, str, int, float | None], list[File]]:
        return _grouped(
            self.by_copy.values(),
            lambda f: (f.tags.title, f.tags.artist, f.tags.album, f.size, f.start),
        )

    @cached_property
    def by_title_and_artist(self) -> dict[tuple[str, str], list[File]]:
        return _grouped(self._all, lambda file: (file.tags.title, file.tags.artist))

    @cached_property
    def wholes_by_path(self) -> dict[str, list[File]]:
        """The files that are or were one song, and the images that are divided."""
        return _grouped((file for file in self._all if file.start is None), attrgetter("path"))

    @cached_property
    def album_folders(self) -> set[str]:
        return {posixpath.dirname(file.path) for file in self._no_ending.files if file.depth > 1}

    def endings_of(self, steps: list[str]) -> list[Ending]:
        """Each ending of a path that some file has, the longest first."""
        endings = [self._no_ending]
        for step in reversed(steps):
            if step not in endings[0].longer:
                break
            endings.insert(0, endings[0].longer[step])
        return endings[:-1]

    @cached_property
    def _no_ending(self) -> Ending:
        """A file with tracks is here once, however many it has."""
        once = {file.path if file.path in self.tracks_by_path else file: file for file in self._all}
        return Ending(list(once.values()), 0)

    @cached_property
    def _all(self) -> list[File]:
        return [*self.by_copy.values(), *self._images]

    @cached_property
    def _images(self) -> list[File]:
        # A track that its sheet no longer has takes no space.
        tracks = (f for files in self.tracks_by_path.values() for f in files if f.size)
        return list(map(_joined, _grouped(tracks, attrgetter("path", "missing")).values()))


def _joined(tracks: list[File]) -> File:
    tracks.sort(key=attrgetter("start", "copy_id"))
    duration, size = sum(each.duration for each in tracks), sum(each.size for each in tracks)
    return evolve(tracks[0], duration=duration, size=size, start=None, tracks=tuple(tracks))


def _grouped(files: Iterable[File], key: Callable[[File], K]) -> dict[K, list[File]]:
    groups = defaultdict(list)
    for file in files:
        groups[key(file)].append(file)
    return dict(groups)


def tidy(path: str) -> str:
    return unicodedata.normalize("NFC", path).replace("\\", "/")


def steps_of(path: str) -> list[str]:
    """The names of a path's folders and of its file, as they are compared."""
    return [name for name in tidy(path).casefold().split("/") if name]
