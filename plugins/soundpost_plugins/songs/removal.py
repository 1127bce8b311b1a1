"""Merging songs, and deleting songs and copies with or without their files."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from typing import Any

from soundpost import Conflict, Context, Invalid, NotFound, Song, SoundpostError, in_thread, library
from soundpost.library import Copy, Writer
from soundpost_plugins.lyrics.api import LYRICS
from soundpost_plugins.scanner.api import library_lock
from soundpost_plugins.songs import damage, files
from soundpost_plugins.songs.api import DUPLICATES


async def delete_songs(ctx: Context[Any], ids: Collection[int], *, with_files: bool) -> int:
    """Return how many went. A merged song's id deletes nothing, as it now names the kept song.

    A song leaves all that it had to a duplicate, if one is known to stay.
    """
    duplicates = ctx.services.find(DUPLICATES)
    heirs = await duplicates.heirs(ids) if duplicates else {}

    def forget(writer: Writer) -> int:
        copies = _copies_of(heirs)
        merged = _bequeath(writer, heirs)
        writer.remove_copies([copy.id for copy in copies if copy.song_id in merged])
        writer.delete(ids)
        return len(merged) + len(writer.deleted)

    if not with_files:
        async with _keeping_lyrics(ctx, heirs):
            return await ctx.songs.change(forget)

    async def work() -> int:
        async with library_lock(ctx):
            doomed = await ctx.store.read(lambda: _copies_of(ids), slow=True)
            staying = await ctx.store.read(lambda: _copies_of(set(heirs.values())), slow=True)
            await files.refuse_if_needed(ctx, doomed)
            await in_thread(_refuse_if_heir_is_worse, staying, doomed, heirs)
            await files.refuse_if_changed(ctx, [*doomed, *staying])
            async with _keeping_lyrics(ctx, heirs):
                await _remove(ctx, doomed, heirs)
            return len({copy.song_id for copy in doomed})

    return await asyncio.shield(work())


async def merge(ctx: Context[Any], keep: int, ids: Collection[int], *, delete_files: bool) -> int:
    """Return the kept song's id. With `delete_files`, the others' files go once it has the rest."""

    def read() -> tuple[list[Copy], list[Copy]]:
        # A merged song's id leads to a song that nobody named, whose files therefore stay.
        merged = library.merged_ids([keep, *ids])
        named = set(ids) - {merged.get(keep, keep)} if delete_files else ()
        copies = _copies_of({merged.get(id, id) for id in (keep, *ids)})
        doomed = [copy for copy in copies if copy.path and copy.song_id in named]
        return [copy for copy in copies if copy not in doomed], doomed

    async def work() -> int:
        async with library_lock(ctx) if delete_files else nullcontext():
            staying, doomed = await ctx.store.read(read)
            await in_thread(files.refuse_if_one_file, staying)
            if doomed:
                await _refuse_if_last(ctx, doomed, staying)
            else:
                await damage.check(ctx, staying)  # so that a cut file is not the one that plays
            id = await ctx.songs.change(lambda writer: writer.merge(keep, ids))
            async with _keeping_lyrics(ctx, [id] if doomed else []):
                await _remove(ctx, doomed)
            return id

    return await asyncio.shield(work())


async def remove_copy(ctx: Context[Any], song_id: int, copy_id: int, *, with_file: bool) -> None:
    async def work() -> None:
        async with library_lock(ctx) if with_file else nullcontext():
            copies = await ctx.store.read(lambda: library.copies_of(song_id))
            doomed = [copy_among(copies, song_id, copy_id)]
            staying = [copy for copy in copies if copy not in doomed]
            if not any(copy.status == "own" for copy in staying):
                raise Invalid(f"It is the only copy of song {song_id}; delete the song instead")
            if with_file:
                await _refuse_if_last(ctx, doomed, staying)
                async with _keeping_lyrics(ctx, [song_id]):
                    await _remove(ctx, doomed)
            else:
                await ctx.songs.change(lambda writer: writer.remove_copies([copy_id]))

    await asyncio.shield(work())


def copy_among(copies: Sequence[Copy], song_id: int, copy_id: int) -> Copy:
    for copy in copies:
        if copy.id == copy_id:
            return copy
    raise NotFound(f"Song {song_id} has no copy {copy_id}")


def _copies_of(song_ids: Collection[int]) -> list[Copy]:
    every = library.copies().with_missing()
    return every.load(id for (id,) in every.rows_among("song_id", song_ids, ["id"]))


async def _refuse_if_last(ctx: Context[Any], doomed: list[Copy], staying: list[Copy]) -> None:
    await files.refuse_if_needed(ctx, doomed)
    unreadable = await damage.check(ctx, [*staying, *doomed])
    every = library.copies().with_missing()
    usable = await ctx.store.read(lambda: every.load({c.id for c in staying} - unreadable))
    going = await ctx.store.read(lambda: every.load(copy.id for copy in doomed))
    await in_thread(files.refuse_if_worse, usable, going)
    await files.refuse_if_changed(ctx, [*doomed, *staying])


def _refuse_if_heir_is_worse(
    staying: Sequence[Copy], doomed: Sequence[Copy], heirs: Mapping[int, int]
) -> None:
    by_song = defaultdict(list)
    for copy in (*staying, *doomed):
        by_song[copy.song_id].append(copy)
    for id, heir in heirs.items():
        files.refuse_if_worse(by_song[heir], by_song[id])


async def _remove(ctx: Context[Any], copies: Sequence[Copy], heirs: Mapping[int, int] = {}) -> None:
    """Delete copies with their files. One whose file cannot be deleted stays, and so its song."""
    refused = await in_thread(files.unlink, copies)
    gone = [copy.id for copy in copies if copy.id not in refused]
    ended = {copy.song_id for copy in copies} - {c.song_id for c in copies if c.id in refused}

    def write(writer: Writer) -> None:
        _bequeath(writer, {id: heir for id, heir in heirs.items() if id in ended})
        writer.remove_copies(gone)

    await ctx.songs.change(write)
    if refused:
        kept = f"{len(gone)} deleted and {len(refused)} kept"
        raise Conflict(f"Cannot delete {next(iter(refused.values()))} ({kept})")


@asynccontextmanager
async def _keeping_lyrics(ctx: Context[Any], song_ids: Collection[int]) -> AsyncIterator[None]:
    """A song whose only lyrics go with a copy keeps them as its own, or leaves them to its heir."""
    found = {}
    if finder := ctx.services.find(LYRICS):
        for song in filter(_has_lyrics, await ctx.songs.many(song_ids)):
            with suppress(SoundpostError):
                found[song.id] = await finder.of_song(song)

    def keep(writer: Writer) -> None:
        for id, lyrics in found.items():
            for song in library.songs().load([id]):
                if lyrics and not _has_lyrics(song):
                    writer.edit({song.id: {"lyrics": lyrics, "lyric_source": "manual"}})

    try:
        yield
    finally:  # some files may have gone before another was refused
        if found:
            await ctx.songs.change(keep)


def _has_lyrics(song: Song) -> bool:
    return song.has_lyric_file or bool(song.lyric_source)


def _bequeath(writer: Writer, heirs: Mapping[int, int]) -> set[int]:
    """Merge songs into their heirs, and return those for which that was still possible."""
    gone = library.merged_ids(heirs)
    merged = set()
    for id in heirs.keys() - gone.keys():
        with suppress(NotFound):  # one of the two has just been deleted
            if writer.merge(heirs[id], [id]) != id:
                merged.add(id)
    return merged
