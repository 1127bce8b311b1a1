"""Pairing files with old copies by what they have in common, the surest key first."""

from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from typing import Any

from soundpost import fold
from soundpost_plugins.scanner.repository import Stored

MatchKey = tuple[object, ...]
Values = Mapping[str, Any]
SAME_LENGTH = 3  # seconds by which two rips of one track may differ


def has_content_id(copy: Values) -> bool:
    return bool(copy["audio_id"] or copy["tag_id"])


def identity(copy: Values) -> MatchKey:
    """What stays the same when a file is only renamed."""
    if has_content_id(copy):
        return copy["audio_id"], copy["tag_id"]
    return copy["file_size"], copy["modified_ns"], copy["duration"]


def is_another_recording(old: Stored, new: Values) -> bool:
    """A new rip or a repaired file may have another length, but keeps its audio or its names."""
    if not old.duration or abs(old.duration - new["duration"]) <= SAME_LENGTH:
        return False
    has_same_audio = old.audio_id and old.audio_id == new["audio_id"]
    names = fold(old.tag_title), fold(old.artist)
    return not (has_same_audio or (old.tag_title and names == _names(new)))


def _names(copy: Values) -> tuple[str, str]:
    return fold(copy["tag_title"]), fold(copy["artist"])


class Pairing:
    def __init__(self, keys: Callable[[str, Values], list[MatchKey | None]]) -> None:
        self._keys = keys
        self._waiting: dict[int, deque[tuple[int, float]]] = defaultdict(deque)
        self.offered: set[int] = set()
        self.claimed: set[int] = set()

    def offer(self, old: Stored) -> None:
        self.offered.add(old.id)
        for rank, key in enumerate(self._keys(old.path, old._asdict())):
            if key:
                self._waiting[hash((rank, key))].append((old.id, old.duration))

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
        for id, duration in waiting:
            if id not in self.claimed and abs(duration - copy["duration"]) <= SAME_LENGTH:
                self.claimed.add(id)
                return id
        return None
