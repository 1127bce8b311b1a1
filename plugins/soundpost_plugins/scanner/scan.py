"""One scan, from start to end."""

import asyncio
import os
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from peewee import chunked

from soundpost import Context, Job, SoundpostError, display_path, hookspecs, in_thread
from soundpost_plugins.covers.api import COVERS
from soundpost_plugins.scanner import artist_pictures, fields, repository, successors
from soundpost_plugins.scanner.importer import Importer
from soundpost_plugins.scanner.layout import Layout
from soundpost_plugins.scanner.moves import Moves
from soundpost_plugins.scanner.pipeline import Pipeline
from soundpost_plugins.scanner.report import MOST_LISTED, Report
from soundpost_plugins.scanner.settings import ScannerSettings
from soundpost_plugins.scanner.walk import Walk
from soundpost_plugins.stream.api import AUDIO_CACHE

FOLDERS_PER_WRITE = 50


async def current_layout(ctx: Context[ScannerSettings]) -> Layout:
    cache = ctx.services.find(AUDIO_CACHE)
    return await in_thread(
        Layout, ctx.settings, ctx.server_dir, cache.drafts_dir if cache else None
    )


async def current_readers(ctx: Context[ScannerSettings]) -> frozenset[str]:
    """Everything that decides how a file is read. A folder read without one of them is reread."""
    versions = await ctx.hooks.each(hookspecs.tag_reader_version)
    readers = {f"{each.plugin} {each.value!r}" for each in versions if not each.error}
    readers |= {f"separators {ctx.settings.artist_separators!r}", f"fields {fields.RULES}"}
    return frozenset(readers | {"covers"} if ctx.services.find(COVERS) else readers)


async def scan(
    ctx: Context[ScannerSettings], job: Job, report: Report, scope: Sequence[str], reimport: bool
) -> None:
    job.step = "scanning"
    layout = await current_layout(ctx)
    moves = Moves(ctx.store, layout, await ctx.store.read(repository.last_copy_id))
    readers = await current_readers(ctx)
    importer = Importer(ctx, moves)
    playlist_files: set[str] = set()

    async def go_through(folders: Sequence[str], *, again: bool) -> Pipeline:
        walk = await in_thread(Walk, layout, folders, report.warn)
        pipeline = Pipeline(
            ctx, job, report, importer, readers, reimport=reimport and not again, recount=again
        )
        await pipeline.run(walk)
        if walk.mount_points:
            await ctx.store.write(lambda: repository.remember_mounts(walk.mount_points))
        playlist_files.update(walk.playlist_files)
        report.unplayable |= walk.unplayable
        for part in chunked(pipeline.vanished, FOLDERS_PER_WRITE):
            await importer.hide(part)
        await artist_pictures.update(ctx, walk, report, reimport and not again)
        return pipeline

    try:
        first = await go_through(scope, again=False)
        for warning in _unplayable_warnings(report.unplayable):
            report.warn(warning)
        for folder in layout.hidden_by_cache:
            report.warn(f"{display_path(folder)} is cache.folder, so any music in it is left out")
        for root in layout.roots:
            if root in first.roots_with_audio:
                report.warnings_elsewhere.pop(empty_root_warning(root), None)
            elif not scope or root in scope:
                report.warn(empty_root_warning(root), root)
        if report.waiting:
            # One wait covers a copy that has just ended. A longer one gets a scan of its own.
            settle = ctx.settings.settle_seconds
            await asyncio.sleep(min(max(report.waiting.values()) + settle - time.time(), settle))
            unsettled, report.waiting = folders_of(report), {}
            moves.forget_listings()
            await go_through(unsettled, again=True)
        if held_back := await importer.resolve_swaps():
            await go_through(held_back, again=True)
        if importer.newly_missing or not scope:
            report.unannounced |= await successors.hand_over(ctx, layout)
    finally:
        report.newly_missing = importer.newly_missing
        report.unannounced |= importer.changed
    for warning, count in await ctx.store.read(repository.tag_warnings):
        report.warn(f"1 file {warning}" if count == 1 else f"{count} files {warning}")
    job.step = "creating_playlists"
    await _tell_plugins(ctx, report, sorted(map(Path, playlist_files)))
    report.unannounced = False


async def _tell_plugins(
    ctx: Context[ScannerSettings], report: Report, playlist_files: list[Path]
) -> None:
    named = {display_path(file): str(file) for file in playlist_files}
    for plugin in ctx.hooks.providers(hookspecs.on_scan_finished):
        try:
            warnings = await ctx.hooks.one(
                plugin, hookspecs.on_scan_finished, report.unannounced, playlist_files
            )
        except SoundpostError as error:
            warnings = [str(error)]
        for warning in (warnings or [])[:MOST_LISTED]:
            report.warn(warning, next((named[name] for name in named if name in warning), ""))


def folders_of(report: Report) -> list[str]:
    """The folders of the files that were still being written."""
    return sorted({os.path.dirname(path) for path in report.waiting})


def _unplayable_warnings(extensions: Mapping[str, str]) -> Iterator[str]:
    for extension, count in Counter(extensions.values()).items():
        first = display_path(min(path for path in extensions if extensions[path] == extension))
        others = f" and {count - 1} more" * (count > 1)
        yield f"Left out, as .{extension} files cannot be played: {first}{others}"


def empty_root_warning(root: str) -> str:
    return (
        f"{display_path(root)} is absent or has no music. Any songs that it had are hidden until "
        "it is back. If it has gone for good, take it out of scanner.folders."
    )
