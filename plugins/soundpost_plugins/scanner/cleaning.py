"""Forgetting the missing files that scans only hide, and the songs that have no other copy."""

import os
from collections import defaultdict
from collections.abc import Collection
from typing import Literal

from attrs import Factory, define, frozen

from soundpost import Conflict, Context, Paging, display_path, in_thread, library
from soundpost_plugins.scanner import repository
from soundpost_plugins.scanner.api import library_lock
from soundpost_plugins.scanner.layout import Layout
from soundpost_plugins.scanner.offline import Offline, OfflineCheck
from soundpost_plugins.scanner.scan import current_layout
from soundpost_plugins.scanner.settings import ScannerSettings
from soundpost_plugins.scanner.walk import has_music


@frozen
class MissingFile:
    """`id` is its song's. With `song_stays`, that has another copy, and only this one goes."""

    id: int
    title: str
    file_path: str
    reason: Literal["gone", "excluded"]
    song_stays: bool


@frozen
class OfflineFolder:
    path: str
    reason: str
    song_count: int


@frozen(kw_only=True)
class Cleaning:
    """The files that are forgotten, or would be. Those in `offline_folders` are not among them."""

    message: str
    total: int
    deleted_songs: int
    file_not_found: int
    in_excluded_dir: int
    songs: list[MissingFile]
    offline_folders: list[OfflineFolder]


@define
class _Missing:
    gone: list[int] = Factory(list)
    excluded: list[int] = Factory(list)
    offline: dict[Offline, list[int]] = Factory(lambda: defaultdict(list))


async def preview(ctx: Context[ScannerSettings], paging: Paging) -> Cleaning:
    return await _describe(ctx, await _find(ctx), "Would remove", paging)


async def clean(
    ctx: Context[ScannerSettings], gone_for_good: Collection[str], expected: int | None
) -> Cleaning:
    async with library_lock(ctx):  # a scan under way may be about to find a missing song again
        missing = await _find(ctx)
        given_up = [each for each in missing.offline if display_path(each.folder) in gone_for_good]
        for each in given_up:
            missing.gone += missing.offline.pop(each)
        done = await _describe(ctx, missing, "Removed", Paging(limit=100))
        if expected not in (None, done.total):
            raise Conflict(
                f"Nothing was removed, because the count of missing songs is now {done.total}, "
                f"not {expected}. Look at the list again."
            )
        await ctx.songs.change(lambda writer: writer.remove_copies(missing.gone + missing.excluded))
        await ctx.store.write(lambda: repository.forget_mounts(each.folder for each in given_up))
    return done


async def _find(ctx: Context[ScannerSettings]) -> _Missing:
    layout = await current_layout(ctx)
    files = await ctx.store.read(repository.local_files, slow=True)
    check = OfflineCheck(await ctx.store.read(repository.mount_points))
    dropped = set(await ctx.store.read(repository.dropped_parts, slow=True))
    return await in_thread(_sort_out, layout, files, dropped, check)


def _sort_out(
    layout: Layout, files: list[tuple[int, bytes, bytes]], dropped: set[int], check: OfflineCheck
) -> _Missing:
    _require_music(layout)
    missing, unreachable = _Missing(), []
    for id, root, relative_path in sorted(files, key=lambda file: file[1:]):
        if not layout.includes(path := os.fsdecode(os.path.join(root, relative_path))):
            missing.excluded.append(id)
            continue
        try:
            os.stat(path)
        except OSError as error:
            unreachable.append((id, path, error.with_traceback(None)))
        else:
            missing.gone += [id] if id in dropped else []
    # A share can come or go at any moment. Each file is looked for before and after its folder.
    for id, path, failure in unreachable:
        if offline := check.of_file(layout.root_of(path) or path, path, failure):
            missing.offline[offline].append(id)
        elif not os.path.exists(path):
            missing.gone.append(id)
    _require_music(layout)
    return missing


def _require_music(layout: Layout) -> None:
    if not layout.roots:
        raise Conflict("No song can be forgotten, because there is no music folder")
    for root in layout.roots:
        if not has_music(layout, root):
            raise Conflict(
                f"No song can be forgotten, because {display_path(root)} is absent or empty. "
                "If it has gone for good, take it out of scanner.folders first."
            )


async def _describe(
    ctx: Context[ScannerSettings], missing: _Missing, verb: str, paging: Paging
) -> Cleaning:
    ids = missing.gone + missing.excluded
    song_ids, staying = await ctx.store.read(lambda: _fates(ids), slow=True)
    deleted = len(set(song_ids) - staying)
    folders = [
        OfflineFolder(display_path(each.folder), each.reason, len(files))
        for each, files in missing.offline.items()
    ]
    message = f"{verb} {_songs(deleted)}"
    if spare := sum(id in staying for id in song_ids):
        message += f" and {spare} missing file{'s' * (spare != 1)} of songs that stay"
    if folders:
        kept = _songs(sum(each.song_count for each in folders))
        message += f", but not {kept} that may be offline: {folders[0].path} {folders[0].reason}"
    return Cleaning(
        message=message,
        total=len(ids),
        deleted_songs=deleted,
        file_not_found=len(missing.gone),
        in_excluded_dir=len(missing.excluded),
        songs=await ctx.store.read(lambda: _listed(ids[paging.window], missing, staying)),
        offline_folders=folders,
    )


def _fates(ids: list[int]) -> tuple[list[int], set[int]]:
    """The song of each of these copies, and those songs that have another of their own."""
    song_ids = [id for (id,) in repository.FILES.rows_among("id", ids, ["song_id"])]
    doomed = set(ids)
    return song_ids, {song for id, song in repository.own_copies(song_ids) if id not in doomed}


def _listed(ids: list[int], missing: _Missing, staying: set[int]) -> list[MissingFile]:
    copies, excluded = repository.FILES.load(ids), set(missing.excluded)
    songs = library.songs().with_missing().load(copy.song_id for copy in copies)
    return [
        MissingFile(
            song.id,
            song.title,
            copy.file_path,
            "excluded" if copy.id in excluded else "gone",
            song.id in staying,
        )
        for copy, song in zip(copies, songs, strict=True)
    ]


def _songs(count: int) -> str:
    return f"{count} song{'s' * (count != 1)}"
