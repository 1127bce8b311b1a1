"""Deleting the files of copies, without taking the audio of any copy that stays."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from soundpost import Conflict, Context, in_thread, library
from soundpost.library import Copy, Where
from soundpost_plugins.scanner.api import has_changed
from soundpost_plugins.songs import damage

LONGEST_CHAIN = 40  # of links, as on Linux


async def refuse_if_needed(ctx: Context[Any], doomed: Sequence[Copy]) -> None:
    """Raise `Conflict` if another song is in one of these files, or reaches it by a link."""
    if not (files := [copy for copy in doomed if copy.path]):
        return
    _refuse_if_part(files)

    def suspects() -> list[Copy]:
        # A link has its file's size or length, which finds it before a scan has noted what it is.
        every, ids = library.copies(), set[int]()
        for name in ("file_size", "duration", "file_path"):
            values = {getattr(copy, name) for copy in files}
            ids.update(id for (id,) in every.rows_among(name, values, ["id"]))
        ids.update(every.where(Where("is_link", "is_set")).ids())
        return every.load(ids - {copy.id for copy in files})

    await in_thread(_refuse_if_needed, files, await ctx.store.read(suspects, slow=True))


def _refuse_if_part(files: Sequence[Copy]) -> None:
    """Tracks must add up to their whole file, since one that has left the library is in it too."""
    reached: dict[str, float] = {}
    for copy in sorted(files, key=lambda copy: copy.span_start or 0):
        if (copy.span_start or 0) <= (end := reached.setdefault(copy.file_path, 0)):
            reached[copy.file_path] = max(end, copy.span_end or math.inf)
    if shared := next((path for path, end in reached.items() if end < math.inf), None):
        raise Conflict(
            f"Nothing was deleted, because {shared} holds other tracks too. "
            "Delete all of them at once, or leave the file."
        )


def _refuse_if_needed(files: Sequence[Copy], others: Sequence[Copy]) -> None:
    places = {entry: copy for copy in files for entry in islice(_entries(copy.path), 1)}
    for other in others:
        for entry in _entries(other.path):
            if needed := places.get(entry):
                raise Conflict(
                    f"Nothing was deleted, because {other.file_path} (song {other.song_id}) has "
                    f"no other audio than {needed.file_path}. Delete that one first, or both."
                )


def _entries(path: Path | None) -> Iterator[object]:
    """The directory entries that lead to a file, the same by whatever mount or spelling."""
    with suppress(OSError):  # at the first that is no link
        for _ in range(LONGEST_CHAIN):
            if path is None:
                return
            folder = path.parent.stat()
            yield folder.st_dev, folder.st_ino, path.lstat().st_ino, path.name.casefold()
            path = path.parent / path.readlink()


def file_identity(copy: Copy) -> object:
    """The same for copies that are one file under several names, and None if there is no file."""
    with suppress(OSError):
        if copy.path:
            found = copy.path.stat()
            # Some network file systems number no files.
            return found.st_dev, found.st_ino or copy.path.resolve(), copy.span_start
    return None


def refuse_if_one_file(copies: Sequence[Copy]) -> None:
    seen: dict[object, Copy] = {}
    for copy in copies:
        if (file := file_identity(copy)) and (
            one := seen.setdefault(file, copy)
        ).song_id != copy.song_id:
            raise Conflict(f"{one.file_path} and {copy.file_path} are one file, not two copies")


def refuse_if_worse(staying: Sequence[Copy], doomed: Sequence[Copy]) -> None:
    """Raise `Conflict` if a song would lose its last sound audio, or its last of any kind."""
    kept = max(map(_health, staying), default=(False, False))
    if kept < max(map(_health, doomed), default=kept):
        state = "damaged" if kept[0] else "missing or cannot be read"
        raise Conflict(f"Nothing was deleted, because the copy that would be kept is {state}")


def _health(copy: Copy) -> tuple[bool, bool]:
    plays = file_identity(copy) if copy.path else not copy.failed
    is_there = copy.status == "own" and not copy.missing and bool(plays)
    return is_there, is_there and not copy.damage


async def refuse_if_changed(ctx: Context[Any], copies: Sequence[Copy]) -> None:
    """Raise `Conflict` if a file is not as the last scan saw it. It may be another song's now."""
    changed = await in_thread(list, filter(has_changed, copies))
    unreadable = await damage.check(ctx, changed)  # which no scan would ever record
    if unscanned := [copy for copy in changed if copy.id not in unreadable]:
        raise Conflict(
            f"Nothing was deleted, because {unscanned[0].file_path} has changed since it was last "
            "scanned. Scan, and try again."
        )


def unlink(copies: Sequence[Copy]) -> dict[int, str]:
    """Return why, for each copy whose file could not be deleted."""
    refused = {}
    for copy in copies:
        try:
            if copy.path and not copy.missing:  # what is there by now is not in the library
                copy.path.unlink(missing_ok=True)
        except OSError as error:
            refused[copy.id] = f"{copy.file_path}: {error.strerror}"
    return refused
