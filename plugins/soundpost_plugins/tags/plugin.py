import asyncio
from contextlib import suppress
from pathlib import Path

import attrs

from soundpost import (
    TAG_WRITER,
    AudioInfo,
    Context,
    Message,
    Paging,
    Rejection,
    Song,
    SoundpostError,
    Tags,
    hookimpl,
    hookspecs,
    route,
)
from soundpost_plugins.tags.downloads import fill_blanks
from soundpost_plugins.tags.pool import Pool
from soundpost_plugins.tags.settings import TagSettings
from soundpost_plugins.tags.writing.edit import FieldEdit, TagEdit
from soundpost_plugins.tags.writing.files import FileWriter
from soundpost_plugins.tags.writing.pending import PendingWrite, PendingWrites, list_pending
from soundpost_plugins.tags.writing.service import AlbumSaved, TagsSaved, WriteBack

RULES = 2  # raise it when the same file would be read differently, and scans read all again


class TagReader:
    """Read and write the tags, covers and lyrics in audio files."""

    api_version = 1
    Settings = TagSettings
    tables = (PendingWrite,)

    def __init__(self, ctx: Context[TagSettings]) -> None:
        self.ctx = ctx
        self.pool = Pool(ctx)
        self.files = FileWriter(ctx)
        self.write_back = WriteBack(ctx, self.files)
        ctx.offer(TAG_WRITER, self.write_back)

    @hookimpl
    async def start(self) -> None:
        if self.ctx.serving:  # a command may run beside a server that is writing
            self.files.remove_abandoned_drafts()

    @hookimpl
    async def background(self) -> None:
        await self.files.keep_trying()

    @hookimpl
    async def on_scan_finished(self) -> None:
        self.files.retry_soon()

    @hookimpl
    async def on_songs_merged(self) -> None:
        self.files.retry_soon()  # which drops the writes of edits that the merge has dropped

    @hookimpl
    async def read_tags(self, paths: list[Path]) -> list[Tags | Rejection | None]:
        answers = await self.pool.read(list(map(str, paths)))
        for index, tags in enumerate(answers):
            if isinstance(tags, Tags) and not tags.audio.duration:  # its header is no guide
                with suppress(SoundpostError):
                    if measured := await self.ctx.hooks.first(hookspecs.probe, path=paths[index]):
                        answers[index] = attrs.evolve(tags, audio=measured)
        return answers

    @hookimpl
    async def on_download_accepted(self, song: Song, path: Path, info: AudioInfo) -> None:
        # On a busy server it goes on after the deadline, while the song plays.
        await asyncio.shield(self.ctx.jobs.spawn(fill_blanks(self.ctx, song, path, info.format)))

    @hookimpl
    async def tag_reader_version(self) -> str:
        return f"{RULES}:{self.ctx.settings.legacy_encoding}"

    @route("PUT /songs/{id}/tags")
    async def put_tags(self, id: int, body: TagEdit) -> TagsSaved:
        """Edit a song and its files. The edit stands even if a file cannot be written."""
        return await self.write_back.edit(id, body)

    @route("PUT /albums/{id}/tags")
    async def put_album_tags(self, id: int, body: FieldEdit) -> AlbumSaved:
        """Give the same fields to every song of an album, and to their files."""
        return await self.write_back.edit_album(id, body)

    @route("GET /tag-writes")
    async def pending_writes(self, paging: Paging, song_id: int | None = None) -> PendingWrites:
        """The edits that are in the library but not yet in their songs' files, newest first."""
        return await self.ctx.store.read(lambda: list_pending(song_id, paging))

    @route("POST /tag-writes/{id}/retry")
    async def retry_write(self, id: int) -> TagsSaved:
        """Try the pending writes of a song's files now."""
        return await self.write_back.retry(id)

    @route("DELETE /tag-writes/{id}")
    async def give_up_write(self, id: int) -> Message:
        """Stop trying to write a song's files. The edit stays in the library."""
        await self.ctx.store.write(lambda: PendingWrite.give_up(id))
        return Message("The edit stays in the library only")
