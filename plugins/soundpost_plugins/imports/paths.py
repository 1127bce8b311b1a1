"""Finding files that are now somewhere else. Everything here runs inside a store transaction."""

import os
import re
import unicodedata
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from peewee import chunked

from soundpost import fold, library, same_name
from soundpost.library import Viewer, Where
from soundpost_plugins.imports.api import Track
from soundpost_plugins.imports.turns import Steps

MOST_NAMESAKES = 20
SECONDS_APART = 2
SURE_VOTES = 3  # files that show a move, before it counts for one that was tagged anew
GIVEN, UNMOVED = 2**41, 2**40  # as votes
MOST_SPANS = 1000  # of one file
IDS = 2**36
Move = tuple[str, str]  # the old and the new folder
Place = tuple[int, str, str, str]  # the votes, the path now, and the old and the new folder


class _File(NamedTuple):
    path: str
    as_spelled: str
    song: int
    start: float | None
    duration: float
    size: int
    title: str
    artist: str


def plain(path: str) -> str:
    """The same for all spellings of a path: `D:\\Music\\` is `/d:/music`."""
    names = unicodedata.normalize("NFC", path.casefold()).replace("\\", "/").split("/")
    return "".join(f"/{name}" for name in names if name not in ("", "."))


def _spelled(folder: str, path: str) -> str:
    """A plain folder, as a path in it spells it."""
    ends = [0, *(name.end() for name in re.finditer(r"[^/\\]+", path) if name[0] != ".")]
    return path[: ends[folder.count("/")]] or "/"


def _splits(path: str) -> Iterator[tuple[str, str]]:
    """Each folder that a path is in, the nearest first, with the rest of the path."""
    cut = len(path)
    while cut >= 0:
        yield path[:cut], path[cut:]
        cut = path.rfind("/", 0, cut)


def _ending(path: str, names: int) -> str:
    return "/".join(path.rsplit("/", names)[1:])


def _slot(key: str) -> int:
    return hash(key) % (2**64 // IDS) * IDS


class Moves:
    """Where old folders are now, each with the number of files that show it."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self.votes: dict[str, Counter[str]] = defaultdict(Counter)
        self.votes[""][""] = UNMOVED
        self.spellings: dict[Move, Move] = {}
        """How to show an old and a new folder to people."""
        for old, new in given.items():
            self.votes[plain(old)][plain(new)] = GIVEN + len(old)

    def places(self, path: str) -> list[Place]:
        """The likeliest comes first."""
        found = [
            (votes, new + rest, old, new)
            for old, rest in _splits(plain(path))
            if old in self.votes
            for new, votes in self.votes[old].items()
        ]
        found.sort(reverse=True)
        return found[:1] if found[0][0] >= GIVEN else found


class Files:
    """The files that a viewer sees, by their paths and by the last one or two names in those.

    To save memory, the index is one sorted array. Each number is a key's hash and a copy's id.
    """

    def __init__(self, viewer: Viewer, moves: Moves, *, with_missing: bool) -> None:
        self._moves = moves
        self.used: Counter[Move] = Counter()
        self.ambiguous: Counter[tuple[Move, Move]] = Counter()
        songs, copies = library.songs(viewer), library.copies(viewer)
        if with_missing:
            songs, copies = songs.with_missing(), copies.with_missing()
        self._songs = songs
        self._copies = copies.where(Where("root", "is_set"), Where("status", "is", "own"))
        self._index = array("Q")

    def load(self) -> Steps[None]:
        for ids in chunked(sorted(self._copies.ids()), 2000):
            for id, path in self._copies.rows_among("id", ids, ["id", "file_path"]):
                keys = (path := plain(path)), _ending(path, 1), _ending(path, 2)
                self._index.extend(_slot(key) + id for key in keys)
            yield 0
        self._index = array("Q", sorted(self._index))

    def _ids(self, key: str) -> list[int]:
        """Rarely, another key has the same hash. A name that too many files have gives none."""
        start = bisect_left(self._index, slot := _slot(key))
        end = bisect_left(self._index, slot + IDS, start)
        return [each - slot for each in self._index[start:end]] if end - start <= MOST_SPANS else []

    def _read(self, ids: Iterable[int]) -> dict[int, _File]:
        fields = ["id", "file_path", "song_id", "span_start", "duration", "file_size"]
        rows = self._copies.rows_among("id", set(ids), fields)
        names = ["id", "sort_title", "sort_artist"]
        said = {id: rest for id, *rest in self._songs.rows_among("id", {r[2] for r in rows}, names)}
        return {
            id: _File(plain(path), path, song, start, duration, size, *said[song])
            for id, path, song, start, duration, size in rows
            if song in said
        }

    def vote(self, tracks: Sequence[Track]) -> None:
        """Each file that is plainly one of these shows where its folder has gone."""
        paths, near = [plain(track.path) for track in tracks], []
        for path in paths:
            crowds = (self._ids(_ending(path, names)) for names in (1, 2))
            near.append(next((each for each in crowds if 0 < len(each) <= MOST_NAMESAKES), []))
        files = self._read(id for ids in near for id in ids)
        for track, path, ids in zip(tracks, paths, near, strict=True):
            for file in (files[id] for id in ids if id in files):
                old, new, shared = path.split("/"), file.path.split("/"), 0
                while len(old) > 1 and len(new) > 1 and old[-1] == new[-1]:
                    del old[-1], new[-1]
                    shared += 1
                is_it = shared >= 3 or (shared and _is_known(track, file))
                if is_it and _is_in_place(track, file):
                    self._moves.votes["/".join(old)]["/".join(new)] += 1

    def find(self, tracks: Sequence[Track]) -> Iterator[int | None]:
        """Each one's song."""
        near = [
            [(place, id) for place in self._moves.places(track.path) for id in self._ids(place[1])]
            for track in tracks
        ]
        files = self._read(id for each in near for _, id in each)
        for track, each in zip(tracks, near, strict=True):
            yield self._best(track, [(place, files[id]) for place, id in each if id in files])

    def _best(self, track: Track, near: list[tuple[Place, _File]]) -> int | None:
        found = [
            (votes, file, old, new)
            for (votes, path, old, new), file in near
            if file.path == path
            and _is_in_place(track, file)
            and (_is_known(track, file) or (votes >= SURE_VOTES and _may_be(track, file)))
        ]
        if not found:
            return None
        spellings = self._moves.spellings
        for _, file, old, new in found:
            if (old, new) not in spellings:
                spellings[old, new] = _spelled(old, track.path), _spelled(new, file.as_spelled)
        votes, file, old, new = found[0]
        for rival_votes, rival, rival_old, other in found[1:]:
            if rival.song != file.song and rival_votes > 0.9 * votes:
                if other != new:
                    self.ambiguous[(old, new), (rival_old, other)] += 1
                return None
        self.used[old, new] += 1
        return file.song


def _is_in_place(track: Track, file: _File) -> bool:
    """Whether both are the whole file or the same span of it, and are as long."""
    if (track.start is None) != (file.start is None):
        return False
    if track.start is not None and file.start is not None:
        return abs(track.start - file.start) < 0.5
    if not (track.duration and file.duration) or track.size == file.size > 0:
        return True
    return abs(track.duration - file.duration) <= max(SECONDS_APART, file.duration / 50)


def _agrees(theirs: str, ours: str) -> bool:
    return bool(ours) and (fold(theirs) == ours or same_name(theirs, ours))


def _is_known(track: Track, file: _File) -> bool:
    """Whether more than its path says that the file is this track."""
    return _agrees(track.title, file.title) and (
        track.size == file.size > 0 or _agrees(track.artist, file.artist)
    )


def _may_be(track: Track, file: _File) -> bool:
    """Programs read tags differently. But another title, size and length make another song."""
    stem = fold(os.path.splitext(_ending(file.path, 1))[0])
    title = fold(track.title)
    if title in stem or title in file.title or file.title in title or file.title == stem:
        return True
    return track.size == file.size > 0 or 0 < track.duration == round(file.duration, 3)
