"""Telling a file that was cut short from a whole one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cachetools import LRUCache
from peewee import SQL

from soundpost import (
    AudioInfo,
    Context,
    Invalid,
    SoundpostError,
    hookspecs,
    library,
    on_disk,
)
from soundpost.library import Copy, Where

SLACK = 1.0  # seconds: encoders pad, and not every container says how long its last packet is
_IMAGES: LRUCache[object, AudioInfo | None] = LRUCache(16)


async def damage_of(ctx: Context[Any], copy: Copy) -> str | None:
    """Read a file to its end, and say what is wrong with it: "" if nothing, None if unknown.

    Raises `SoundpostError` if the file cannot be read.
    """
    if not (copy.path and (info := await _measured(ctx, copy, copy.path))):
        return None
    if copy.span_end is not None and copy.span_end <= info.duration:  # any harm lies beyond it
        return ""
    if info.duration < (info.stated_duration or 0) - SLACK:
        return f"It holds only {info.duration:.0f} s of its {info.stated_duration:.0f} s."
    return f"It breaks off after {info.duration:.0f} s." if info.truncated else ""


async def _measured(ctx: Context[Any], copy: Copy, path: Path) -> AudioInfo | None:
    """A file with tracks is read once for all of them."""
    if copy.span_start is None:
        return await ctx.hooks.first(hookspecs.probe, path=path)
    try:
        status = await on_disk(path, path.stat)
    except OSError as error:
        raise Invalid(f"it cannot be read: {error.strerror}") from None
    key = path, status.st_size, status.st_mtime_ns
    info = _IMAGES[key] = _IMAGES.get(key) or await ctx.hooks.first(hookspecs.probe, path=path)
    return info


async def check(ctx: Context[Any], copies: Sequence[Copy]) -> set[int]:
    """Record the damage that files have now, and return the copies that cannot be read."""
    found, unreadable = {}, set()
    for copy in copies:
        try:
            if not copy.missing and (damage := await damage_of(ctx, copy)) is not None:
                found[copy.id] = {"damage": damage}
        except SoundpostError:
            unreadable.add(copy.id)
    if found:
        await ctx.songs.change(lambda writer: writer.update_copies(found))
    return unreadable


async def check_changed(ctx: Context[Any], since: float) -> None:
    """Check the files of the changed songs that have another copy to play from."""

    def read() -> list[Copy]:
        changed = library.songs().where(Where("updated_at", "at_least", since)).subquery("id")
        copies = library.copies().where(Where("song_id", "in", changed))
        several = copies.subquery("song_id").group_by(SQL("1")).having(SQL("COUNT(*) > 1"))
        return library.copies().where(Where("song_id", "in", several)).all()

    await check(ctx, await ctx.store.read(read, slow=True))
