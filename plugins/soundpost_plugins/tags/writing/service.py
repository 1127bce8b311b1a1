"""An edit from start to end: the catalogue first, then the files, then their names."""

import asyncio
from collections.abc import Collection, Mapping
from typing import Any
from weakref import WeakValueDictionary

from attrs import frozen

from soundpost import (
    MUSIC_FOLDERS,
    Conflict,
    Context,
    FileWrite,
    Invalid,
    Lyrics,
    NotFound,
    Song,
    SoundpostError,
    WriteStatus,
    library,
)
from soundpost.library import Where
from soundpost_plugins.covers.api import COVERS
from soundpost_plugins.lyrics.api import LYRICS
from soundpost_plugins.scanner.api import own_files
from soundpost_plugins.songs.api import SongJson
from soundpost_plugins.tags.settings import TagSettings
from soundpost_plugins.tags.writing.edit import (
    EDITED,
    FieldEdit,
    TagEdit,
    checked_fields,
    checked_lyrics,
    wanted_cover,
)
from soundpost_plugins.tags.writing.fields import tidy_lyrics
from soundpost_plugins.tags.writing.files import FileWriter
from soundpost_plugins.tags.writing.pending import PendingWrite

WRITTEN = [*(field.name for field in EDITED), "lyrics", "cover"]
NO_FILE = FileWrite("skipped", "The song has no file")
HIDDEN_BY_SIDECAR = "The lyrics are saved, but the .lrc file beside the song is shown instead"


@frozen
class TagsSaved:
    song: SongJson
    file_write: WriteStatus
    file_write_reason: str = ""
    warning: str = ""


@frozen
class AlbumSaved:
    """An edit of the album's name or artist may make it one with another, whose id it then has."""

    album_id: int | None
    song_count: int
    file_write: WriteStatus
    file_write_reason: str = ""


class WriteBack:
    """Edits of one song take turns. Each is shielded, since its thread cannot be cancelled."""

    def __init__(self, ctx: Context[TagSettings], files: FileWriter) -> None:
        self._ctx = ctx
        self._files = files
        self._turns: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    async def edit(self, id: int, edit: TagEdit) -> TagsSaved:
        id = (await self._ctx.songs.get(id)).id
        has_file = await self._ctx.store.read(lambda: own_files([id]))
        if edit.rename_file and not has_file:
            raise Invalid(f"Song {id} has no file to rename")
        values, lyrics = checked_fields(edit), checked_lyrics(edit)
        image = await wanted_cover(edit, self._ctx.network, self._ctx.name)
        if image == b"":
            raise Invalid("The cover is empty")
        if image is None and edit.clear_cover:
            image = b""

        if lyrics is not None:
            values |= await self._lyric_columns(id, lyrics)

        async def write_and_rename() -> FileWrite:
            write = await self._save(id, values, image=image)
            if edit.rename_file:
                await self._rename(await self._ctx.songs.get(id))
            return write if has_file else NO_FILE

        write = await asyncio.shield(write_and_rename())
        song = await self._ctx.songs.get(id)
        warning = (
            HIDDEN_BY_SIDECAR if lyrics is not None and await self._hides(song, lyrics) else ""
        )
        return TagsSaved(SongJson.of(song, self._ctx.services), write.status, write.reason, warning)

    async def edit_album(self, id: int, edit: FieldEdit) -> AlbumSaved:
        """Its songs change in one transaction, so that the album stays whole and keeps its id."""
        id = (await self._ctx.songs.album(id)).id
        if "title" in (values := checked_fields(edit)):
            raise Invalid("title cannot be given to a whole album; its name is the field album")
        songs = library.songs().with_missing()

        def store() -> tuple[list[int], list[PendingWrite]]:
            ids = songs.where(Where("album_id", "is", id)).ids()
            return ids, _store(dict.fromkeys(ids, values))

        async def save() -> AlbumSaved:
            ids, pending = await self._ctx.store.write(store)
            write = await self._files.write(pending) if pending else FileWrite("unchanged")
            rows = await self._ctx.store.read(lambda: songs.rows_of(ids, ["id", "album_id"]))
            album_id = max((album for _, album in rows if album), default=None)
            return AlbumSaved(album_id, len(ids), write.status, write.reason)

        return await asyncio.shield(save())

    async def retry(self, id: int) -> TagsSaved:
        if not await self._ctx.store.read(lambda: PendingWrite.of_song(id).exists()):
            raise NotFound(f"Song {id} has no pending write")
        write = await asyncio.shield(self._save(id, {}))
        [song] = await self._ctx.songs.many([id])
        return TagsSaved(SongJson.of(song, self._ctx.services), write.status, write.reason)

    async def write_lyrics(
        self, song_id: int, columns: Mapping[str, Any] | None = None
    ) -> FileWrite:
        song, values = await self._ctx.songs.get(song_id), dict(columns or {})
        if values.get("lyric_url", song.lyric_url):
            reason = "Only the address of the lyrics is stored"
        elif not await self._ctx.store.read(lambda: own_files([song.id])):
            reason = NO_FILE.reason
        else:
            return await asyncio.shield(self._save(song.id, values, ["lyrics"]))
        await self._ctx.songs.edit(song_id, values)
        return FileWrite("skipped", reason)

    async def _lyric_columns(self, id: int, text: str) -> dict[str, Any]:
        words = await self._ctx.songs.lyrics(id) if text else None
        if text and not (words and words.lyric.strip() == text):  # the same keep their translation
            words = Lyrics(lyric=text)
        return {"lyrics": words, "lyric_source": "manual" if text else "", "lyric_url": ""}

    async def _save(
        self,
        id: int,
        values: dict[str, Any],
        also: Collection[str] = (),
        image: bytes | None = None,
    ) -> FileWrite:
        """Store an edit, and write it to the song's files along with any that are still pending."""

        def store() -> list[PendingWrite]:
            if not (songs := library.songs().with_missing().load([id])):
                raise NotFound(f"There is no song {id}")
            if image is not None:
                cover = self._ctx.services.get(COVERS).save(image) if image else ""
                values.update(cover=cover, cover_url="")
            return _store({songs[0].id: values}, also)

        async with self._turns.setdefault(id, asyncio.Lock()):
            pending = await self._ctx.store.write(store)
            return await self._files.write(pending) if pending else FileWrite("unchanged")

    async def _rename(self, song: Song) -> None:
        try:
            await self._ctx.services.get(MUSIC_FOLDERS).rename(song.id, song.title)
        except SoundpostError as error:
            raise Invalid(f"The edit is saved, but the file keeps its name: {error}") from None

    async def _hides(self, song: Song, lyrics: str) -> bool:
        finder = self._ctx.services.find(LYRICS)
        try:
            served = await finder.of_song(song) if finder else None
        except Conflict:  # an .lrc file that cannot be decoded, and the edit is saved by now
            return True
        return served is not None and tidy_lyrics(served.lyric) != tidy_lyrics(lyrics)


def _store(
    edits: Mapping[int, Mapping[str, Any]], also: Collection[str] = ()
) -> list[PendingWrite]:
    """Make edits in the library, and return all that the songs' files are still waiting for."""
    with library.Writer() as writer:
        done = writer.edit(edits)
    for id, values in done.items():
        if names := [name for name in WRITTEN if name in values or name in also]:
            for file in own_files([id]):
                PendingWrite.add(file, names)
    return [pending for id in done for pending in PendingWrite.of_song(id)]
