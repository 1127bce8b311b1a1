"""The table of contents of a book or an episode."""

import asyncio
import math
from collections.abc import Awaitable, Sequence
from typing import Any

from attrs import frozen
from cachetools import LRUCache

from soundpost import Context, Song, SoundpostError
from soundpost_plugins.books.api import Chapter, published_chapters, read_chapters
from soundpost_plugins.stream.api import PLAYER

MOST_FILES_READ = 30  # a book in more files than this is cut into its chapters already
MOST_CHAPTERS = 5000
LONGEST_TITLE = 1000


@frozen(kw_only=True)
class ChapterJson:
    """It starts at `position` in the file `song_id`, and at `start` in the whole book."""

    title: str
    song_id: int
    position: float
    start: float
    duration: float


class Contents:
    """Files are read when their book is opened, so that a scan pays nothing for chapters."""

    def __init__(self, ctx: Context[Any]) -> None:
        self._ctx = ctx
        self._known: LRUCache[str, list[Chapter]] = LRUCache(maxsize=1000)

    async def of(self, files: Sequence[Song]) -> list[ChapterJson]:
        read = files if len(files) <= MOST_FILES_READ else []
        marked = await asyncio.gather(*map(self._marked_in, read)) or [[] for _ in files]
        chapters: list[ChapterJson] = []
        before = 0.0
        for file, marks in zip(files, marked, strict=True):
            starts = _starts(file, marks)
            ends = [*list(starts)[1:], max(file.duration, *starts)]
            chapters += [
                ChapterJson(
                    title=title or f"Chapter {number}",
                    song_id=file.id,
                    position=start,
                    start=round(before + start, 3),
                    duration=round(end - start, 3),
                )
                for number, ((start, title), end) in enumerate(
                    zip(starts.items(), ends, strict=True), len(chapters) + 1
                )
            ]
            before += file.duration
        return chapters

    async def _marked_in(self, file: Song) -> list[Chapter]:
        if file.kind == "episode":
            published = await self._quietly(file, self._ctx.hooks.first(published_chapters, file))
            if published:
                return published[:MOST_CHAPTERS]
        if (found := self._known.get(file.audio_key)) is None:
            found = await self._quietly(file, self._in_audio(file))
            if found is not None:
                self._known[file.audio_key] = found = found[:MOST_CHAPTERS]
        return found or []

    async def _in_audio(self, file: Song) -> list[Chapter] | None:
        hooks = self._ctx.hooks
        if file.path:
            return await hooks.first(read_chapters, file.path) if file.span_start is None else []
        if file.kind != "episode":  # opening a book must not download all of it
            return None
        async with self._ctx.services.get(PLAYER).whole(file) as chosen:
            return await hooks.first(read_chapters, chosen.audio.path)

    async def _quietly(
        self, file: Song, reading: Awaitable[list[Chapter] | None]
    ) -> list[Chapter] | None:
        try:
            return await reading
        except SoundpostError as error:
            self._ctx.log.warning("Cannot read the chapters of %s: %s", file.title, error)
            return None


def _starts(file: Song, marks: list[Chapter]) -> dict[float, str]:
    """Titles by their starts, in order. What comes before the first mark is named by its file."""
    end = file.duration or math.inf
    inside = sorted((m for m in marks if 0 <= m.start < end), key=lambda m: m.start)
    starts = {mark.start: " ".join(mark.title.split())[:LONGEST_TITLE] for mark in inside}
    return starts if inside and inside[0].start < 1 else {0.0: file.title} | starts
