"""Carrying out pending writes: at once, and again until they succeed."""

import asyncio
import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from soundpost import (
    Conflict,
    Context,
    FileWrite,
    Invalid,
    Lyrics,
    Song,
    TooLarge,
    Unavailable,
    in_thread,
    library,
)
from soundpost.library import FIELDS, Copy
from soundpost_plugins.covers.api import COVERS
from soundpost_plugins.scanner.api import SCANNER, has_changed, library_lock, tag_id_of
from soundpost_plugins.tags.api import on_file_retagged
from soundpost_plugins.tags.settings import TagSettings
from soundpost_plugins.tags.spellings import ALIASES
from soundpost_plugins.tags.writing.drafts import Drafts, remove_drafts
from soundpost_plugins.tags.writing.fields import tidy_lyrics, values_in
from soundpost_plugins.tags.writing.pending import PendingWrite

if TYPE_CHECKING:
    from soundpost_plugins.tags.writing.rewrite import Rewritten

SHORTEST_PAUSE = 30
BUSY = FileWrite("failed", "A scan or a move is running. The file is written when that ends.")
UNSCANNED = FileWrite("failed", "The file has changed. It is written after the next scan.")
MISSING = FileWrite("failed", "The file is missing. It is written when a scan finds it again.")
SHARED = FileWrite("skipped", "The file holds other tracks too, so the edit stays in the library.")
MERGED = FileWrite("skipped", "The song that was edited has been merged into another.")
BY_WEIGHT = ("failed", "skipped", "written", "unchanged")


class FileWriter:
    def __init__(self, ctx: Context[TagSettings]) -> None:
        self._ctx = ctx
        self._drafts = Drafts(ctx.data_dir / "drafts")
        self._writing = asyncio.Lock()  # with the scanner off there is no library lock
        self._retry_now = asyncio.Event()

    def remove_abandoned_drafts(self) -> None:
        if notes := self._drafts.notes():  # listed now, before any new write begins
            self._ctx.jobs.spawn(in_thread(remove_drafts, notes))

    async def write(self, pending: Sequence[PendingWrite]) -> FileWrite:
        """Try one song's writes, which the owner is waiting for. Return the weightiest outcome."""
        try:
            async with library_lock(self._ctx):
                writes = [await self._attempt(each) for each in pending]
        except Conflict:
            for each in pending:
                await self._ctx.store.write(partial(each.settle, BUSY.reason))
            self.retry_soon()
            return BUSY
        write, row = min(
            zip(writes, pending, strict=True), key=lambda pair: BY_WEIGHT.index(pair[0].status)
        )
        is_one_of_several = len(pending) > 1 and write.reason
        if is_one_of_several and (found := await self._ctx.store.read(lambda: _load(row))):
            name = os.path.basename(found[0].file_path)
            return FileWrite(write.status, f"{name}: {write.reason}")
        return write

    def retry_soon(self) -> None:
        self._retry_now.set()

    async def keep_trying(self) -> None:
        self.retry_soon()
        while True:
            is_asked = self._retry_now.is_set()
            self._retry_now.clear()
            with suppress(Unavailable):  # the database is away, and they are still in it
                for row in await self._ctx.store.read(lambda: list(PendingWrite.select())):
                    if is_asked or row.is_due:
                        await self._retry(row.copy_id)
            with suppress(TimeoutError):
                async with asyncio.timeout(SHORTEST_PAUSE):
                    await self._retry_now.wait()

    async def _retry(self, id: int) -> None:
        async with library_lock(self._ctx, patient=True):
            if pending := await self._ctx.store.read(lambda: PendingWrite.get_or_none(copy=id)):
                await self._attempt(pending)

    async def _attempt(self, pending: PendingWrite) -> FileWrite:
        async with self._writing:
            if not (found := await self._ctx.store.read(lambda: _load(pending))):
                return FileWrite("skipped", "The file is no longer in the library")
            (copy, song), names = found, pending.fields.split()
            try:
                is_dropped = pending.song != song.id
                outcome = MERGED if is_dropped else await self._rewrite(copy, song, names)
            except Exception as error:  # whatever a broken file provokes is that file's failure
                cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
                outcome = FileWrite("failed", f"The file cannot be written: {cause}")
                if outcome.reason != pending.reason:
                    self._ctx.log.warning("Cannot write tags to %s: %s", copy.file_path, cause)
            write = outcome if isinstance(outcome, FileWrite) else FileWrite("written")

            def save() -> list[Copy]:
                pending.settle(write.reason if write.status == "failed" else "")
                return (
                    [] if isinstance(outcome, FileWrite) else self._record(copy.id, outcome, names)
                )

            for after in await self._ctx.store.write(save):
                await self._ctx.hooks.each(on_file_retagged, copy, after)
            return write

    async def _rewrite(
        self, copy: Copy, song: Song, names: Collection[str]
    ) -> "Rewritten | FileWrite":
        if copy.span_start is not None:
            return SHARED
        if (path := copy.path) is None or copy.missing:
            return FileWrite("unchanged") if await self._is_left_out(copy, song) else MISSING
        values, image = {name: song.value_of(name) for name in _with_totals(names)}, None
        if "lyrics" in names and not song.lyric_url:
            stored = await self._ctx.songs.lyrics(song.id)
            values["lyrics"] = tidy_lyrics(stored.lyric if stored else "")
        if "cover" in names:
            image = (
                (await self._ctx.services.get(COVERS).read(song.cover))[0] if song.cover else b""
            )
        if await in_thread(has_changed, copy) and not await self._is_the_same_song(copy):
            return UNSCANNED
        legacy_encoding = self._ctx.settings.legacy_encoding

        def write() -> "Rewritten | FileWrite":
            from soundpost_plugins.tags.writing.rewrite import rewrite

            return rewrite(path, values, image, self._drafts, legacy_encoding)

        return await in_thread(write)

    async def _is_the_same_song(self, copy: Copy) -> bool:
        """Whether a changed file has the audio and the names that the last scan found there."""

        def read() -> tuple[str, str] | None:
            from soundpost_plugins.tags import reading

            tags = reading.read(str(copy.path), ALIASES, self._ctx.settings.legacy_encoding)
            return (tags["audio_id"], tag_id_of(self._ctx, tags["values"])) if tags else None

        known = await self._ctx.store.read(
            lambda: library.copies().rows_among("id", [copy.id], ["audio_id", "tag_id"])
        )
        return any(audio for audio, _ in known) and await in_thread(read) in known

    async def _is_left_out(self, copy: Copy, song: Song) -> bool:
        """Whether the song goes on without a file that is in no music folder any more."""
        if song.missing or not (scanner := self._ctx.services.find(SCANNER)):
            return False
        return not (await scanner.layout()).includes(str(copy.path))

    def _record(self, id: int, file: "Rewritten", names: Collection[str]) -> list[Copy]:
        """Store what a scan would. Return the copy, if the next one need not read its file."""
        values: dict[str, Any] = {"file_size": file.after.st_size}
        known = [(copy.file_size, copy.modified_ns) for copy in library.copies().load([id])]
        # If another program changed it since the last scan, the next one still has to read it.
        if known == [(file.before.st_size, file.before.st_mtime_ns)]:
            values["modified_ns"] = file.after.st_mtime_ns
            values["audio_id"] = file.tags["audio_id"]
            values["tag_id"] = tag_id_of(self._ctx, file.tags["values"])
            values["tag_warning"] = file.tags["warning"]
            said = values_in(file.tags["values"])
            values |= {name: said[name] for name in _with_totals(names)}
            values["tag_title"] = said["title"]
            if "lyrics" in names:
                values["lyrics"] = Lyrics(lyric=said["lyrics"]) if said["lyrics"] else None
                values["lyric_source"] = "embedded" if said["lyrics"] else ""
            if covers := self._ctx.services.find(COVERS):
                with suppress(Invalid, TooLarge):
                    image = file.tags["cover"]
                    values["embedded_cover"] = covers.save(image) if image else ""
        with library.Writer() as writer:
            writer.update_copies({id: values})
        return library.copies().load([id]) if "modified_ns" in values else []


def _load(pending: PendingWrite) -> tuple[Copy, Song] | None:
    copies = library.copies().with_missing().load([pending.copy_id])
    songs = library.songs().with_missing().load(copy.song_id for copy in copies)
    return (copies[0], songs[0]) if copies else None


def _with_totals(names: Collection[str]) -> list[str]:
    """Those of the names that are fields, and the totals that are written with them."""
    return [each for name in names if name in FIELDS for each in (name, FIELDS[name].total) if each]
