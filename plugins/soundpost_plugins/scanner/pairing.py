"""Pairing files with old copies by what they have in common, the surest key first."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from soundpost import display_path
from soundpost_plugins.orchestrator.api import version_marks
from soundpost_plugins.scanner.repository import Stored

MatchKey = tuple[object, ...]
Values = Mapping[str, Any]
SAME_LENGTH = 3  # seconds by which two rips of one track may differ
_marks = lru_cache(maxsize=256)(version_marks)  # an album's tracks repeat most of their names


def has_content_id(copy: Values) -> bool:
    return bool(copy["audio_id"] or copy["tag_id"])


def identity(copy: Values) -> MatchKey:
    """What stays the same when a file is only renamed."""
    if has_content_id(copy):
        return copy["audio_id"], copy["tag_id"]
    return copy["file_size"], copy["modified_ns"]


def version(path: str, copy: Values) -> frozenset[str]:
    """What tells a karaoke file, say, from a namesake: a word of its path, or a further tag."""
    folder, name = os.path.split(display_path(path))
    title, artist, album, *further = (
        _marks(copy.get(field, ""))
        for field in ("tag_title", "artist", "album", "subtitle", "album_version")
    )
    of_path = (_marks(folder) | _marks(name) - title) - artist - album
    return frozenset(of_path.union(*further))


def is_another_recording(old: Stored, new: Values, *, is_whole_song: bool) -> bool:
    """Of a file that is at an old copy's path."""
    is_alike = any(new[mark] and new[mark] == getattr(old, mark) for mark in ("audio_id", "tag_id"))
    # Without tags, its name is all that says what it is. It may have been repaired or trimmed.
    goes_by_name = is_whole_song and not (old.missing or old.tag_id or new["tag_id"])
    return not (is_alike or goes_by_name or _is_as_long(old.duration, old.file_size, new))


def _is_as_long(duration: float, size: int, new: Values) -> bool:
    """An earlier release may have measured the same file otherwise."""
    return bool(abs(duration - new["duration"]) <= SAME_LENGTH or size == new["file_size"])


class Pairing:
    def __init__(self, keys: Callable[[str, Values], list[MatchKey | None]]) -> None:
        self._keys = keys
        self._waiting: dict[int, deque[tuple[int, float, int]]] = defaultdict(deque)
        self.offered: set[int] = set()
        self.claimed: set[int] = set()

    def offer(self, old: Stored) -> None:
        self.offered.add(old.id)
        for rank, key in enumerate(self._keys(old.path, old._asdict())):
            if key:
                self._waiting[hash((rank, key))].append((old.id, old.duration, old.file_size))

    def match(self, files: Mapping[str, Values]) -> dict[str, int]:
        """Return the ids that files take over, by path. No id is given out twice."""
        matched: dict[str, int] = {}
        keys = {p: self._keys(p, copy) for p, copy in files.items()} if self.offered else {}
        for rank, column in enumerate(zip(*keys.values(), strict=True)):
            for path, key in zip(keys, column, strict=True):
                if key and path not in matched and (id := self._claim(rank, key, files[path])):
                    matched[path] = id
        return matched

    def _claim(self, rank: int, key: MatchKey, copy: Values) -> int | None:
        waiting = self._waiting.get(hash((rank, key)), deque())
        while waiting and waiting[0][0] in self.claimed:
            waiting.popleft()
        for id, duration, size in waiting:
            if id not in self.claimed and _is_as_long(duration, size, copy):
                self.claimed.add(id)
                return id
        return None
