"""Recognising a new file as a copy whose old file has gone, so that it stays with its song."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain
from typing import Any

from soundpost import Store, in_thread
from soundpost_plugins.scanner import repository
from soundpost_plugins.scanner.layout import Layout, comparable, names_in
from soundpost_plugins.scanner.pairing import (
    MatchKey,
    Pairing,
    Values,
    has_content_id,
    identity,
    version,
)
from soundpost_plugins.scanner.repository import Stored


def _keys(path: str, copy: Values) -> list[MatchKey | None]:
    """What would tie two files together, the surest first."""
    audio, tags = copy["audio_id"], copy["tag_id"]
    stem = comparable(path.rpartition(".")[0])
    name = os.path.basename(stem)
    return [
        (audio, tags, copy["relative_path"]),
        (audio, tags, name) if audio or tags else None,
        (audio, tags) if audio and tags else None,
        (stem,),  # the same place and name in another format
        (tags, version(path, copy)) if tags else None,
        (audio, name) if audio else None,
        (copy["file_size"], copy["modified_ns"], audio),  # a plain rename
        (audio, round(copy["duration"])) if audio else None,  # moved and retagged
    ]


class Moves:
    """One scan's view. Each old copy's file is checked at most once, so the work stays linear."""

    def __init__(self, store: Store, layout: Layout, last_old_id: int) -> None:
        self._store = store
        self._layout = layout
        self.last_old_id = last_old_id
        self._asked: dict[str, set[Any]] = defaultdict(set)
        self._checked: set[int] = set()
        self._gone = Pairing(_keys)
        self._seen: set[MatchKey] = set()
        self._present: set[object] = set()
        self._listing = lru_cache(maxsize=64)(names_in)
        self.claimed = self._gone.claimed

    async def look_up(self, files: Mapping[str, Values], vanished: Iterable[Stored]) -> None:
        """Find the old copies that resemble these files. The other answers rest on it.

        `vanished` are the copies that the files' own folders have lost.
        """
        if self.last_old_id and files:
            similar = await self._store.read(lambda: self._similar(files), slow=True)
            nearby = (old for old in vanished if old.id <= self.last_old_id)
            await in_thread(self._check, chain(similar, nearby))

    async def match(self, new: Mapping[str, Values]) -> dict[str, int]:
        """Return the ids that new files take over, by path."""
        return await in_thread(self._gone.match, new) if new and self._gone.offered else {}

    def has_seen(self, file: Values) -> bool:
        """Whether an old copy had just this audio and these tags."""
        return identity(file) in self._seen

    def resembles_present_copy(self, file: Values) -> bool:
        """Whether an old copy had this audio or these tags, and there is a file at its path."""
        return bool(self._present) and not self._present.isdisjoint(_content_ids(file))

    def forget_listings(self) -> None:
        """Forget which files were still there, as time has passed."""
        self._asked.clear()
        self._checked = self._gone.offered | self.claimed
        self._listing.cache_clear()

    def _similar(self, new: Mapping[str, Values]) -> list[Stored]:
        found = []
        for column in ("audio_id", "tag_id", "modified_ns"):
            # Times have no index, and are worth a search only where nothing else identifies a file.
            copies = [c for c in new.values() if column != "modified_ns" or not has_content_id(c)]
            values = {copy[column] for copy in copies if copy[column]} - self._asked[column]
            self._asked[column] |= values
            found += repository.files_with(column, values, self.last_old_id)
        return found

    def _check(self, similar: Iterable[Stored]) -> None:
        for old in similar:
            if old.id not in self._checked:
                self._checked.add(old.id)
                self._seen.add(identity(copy := old._asdict()))
                if self.is_gone(old):
                    self._gone.offer(old)
                else:
                    self._present.update(_content_ids(copy))

    def is_gone(self, old: Stored) -> bool:
        if not self._layout.includes(old.path):
            return True
        # Asked by listing, since on macOS and SMB a renamed `a.mp3` still answers to `A.mp3`.
        path = old.path
        while path not in self._layout.roots:
            path, name = os.path.split(path)
            if name not in self._listing(path):
                return True
        return not os.path.exists(old.path)


def _content_ids(copy: Values) -> list[object]:
    return [mark for mark in (copy["audio_id"], copy["tag_id"]) if mark] or [identity(copy)]
