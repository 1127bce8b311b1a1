"""The scanner's service: when to scan, and looking after the music folders."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import attrs

from soundpost import (
    Conflict,
    Context,
    Job,
    Song,
    Unavailable,
    display_path,
    in_thread,
    library,
)
from soundpost.library import Where
from soundpost_plugins.scanner import relocation
from soundpost_plugins.scanner.api import FILE_MOVER
from soundpost_plugins.scanner.layout import Layout, existing_folders, outermost
from soundpost_plugins.scanner.lock import LibraryLock
from soundpost_plugins.scanner.report import Report, ScanProgress
from soundpost_plugins.scanner.scan import current_layout, current_readers, folders_of, scan
from soundpost_plugins.scanner.settings import ScannerSettings

RETRY_SECONDS = 0.25
FIRST_PAUSE, LONGEST_PAUSE = 1, 60
MOST_LOGGED = 20


class Library:
    def __init__(self, ctx: Context[ScannerSettings]) -> None:
        self._ctx = ctx
        self.lock = LibraryLock(ctx)
        self.job: Job | None = None
        self.report = Report()
        self.given: list[str] = []  # to `serve`, which adds them at each start
        self.last_full_scan = time.monotonic()
        self._scanned_by: object = None
        self._interrupted: Job | None = None
        self._unsettled: list[str] = []
        self._moved: list[str] = []
        self._wake = asyncio.Event()

    def start(self, scope: Sequence[str] = (), *, reimport: bool = False) -> Job:
        """Start a scan, or raise `Conflict` if one is running in any process."""
        report = self.report.next(scope)

        async def work(job: Job) -> None:
            try:
                async with self.lock(patient=True):
                    if not scope:
                        self._scanned_by = await self._rules()
                    await scan(self._ctx, job, report, scope, reimport)
            except Unavailable:
                self._interrupted = job
                raise
            if not scope:  # or a scan that outlasts the interval would never be left alone
                self.last_full_scan = time.monotonic()
            self._unsettled += folders_of(report)
            self._wake.set()
            if self._ctx.serving:
                self._log(report)

        self.job, self.report = self._ctx.jobs.start("scan", work), report
        if not scope:
            self.last_full_scan = time.monotonic()
        return self.job

    async def start_when_free(self, scope: Sequence[str] = (), *, reimport: bool = False) -> Job:
        while True:
            with suppress(Conflict):
                return self.start(scope, reimport=reimport)
            await asyncio.sleep(RETRY_SECONDS)

    async def scan_with_retries(self, scope: Sequence[str] = ()) -> None:
        """Scan, and again for as long as a disk or the database fails, as nobody will ask twice."""
        pause = FIRST_PAUSE
        while True:
            try:
                await (job := await self.start_when_free(scope)).wait()
                if job is not self._interrupted:
                    return
            except Unavailable as error:
                self._ctx.log.warning("Cannot scan for now: %s", error)
            await asyncio.sleep(pause)
            pause = min(2 * pause, LONGEST_PAUSE)

    async def progress(self) -> ScanProgress:
        # Taken before the count, so that `completed` never comes with a count from before the end.
        progress = self.report.progress(self.job, 0)
        count = await self._ctx.songs.count(library.songs().where(Where("type", "is", "local")))
        return attrs.evolve(progress, local_song_count=count)

    def settings_changed(self) -> None:
        self._wake.set()

    async def keep_current(self) -> None:
        """Scan now, when the rules change, after moves, and when copied files have settled."""
        if self._ctx.settings.folders:
            await self.scan_with_retries()
        else:
            self._ctx.log.warning("There is no music folder yet: soundpost serve MUSIC_DIR")
            self._scanned_by = await self._rules()
        while await self._wake.wait():
            self._wake.clear()
            if self.job:
                await self.job.wait()
            if await self._rules() != self._scanned_by:
                try:
                    await (job := self.start()).wait()
                    if job is self._interrupted:
                        await self.scan_with_retries()
                except Conflict:  # the scan that came first may follow the new rules already
                    await asyncio.sleep(RETRY_SECONDS)
                    self._wake.set()
                except Unavailable:
                    await self.scan_with_retries()
            elif self._moved:
                scope, self._moved = self._moved, []
                await self.scan_with_retries(scope)
            elif self._unsettled:
                await asyncio.sleep(self._ctx.settings.settle_seconds)
                scope, self._unsettled = self._unsettled, []
                await self.scan_with_retries(scope)

    async def _rules(self) -> object:
        """What decides a scan's outcome, as opposed to its timing."""
        settings = attrs.evolve(
            self._ctx.settings, settle_seconds=0, watch=False, auto_scan=False, auto_scan_seconds=0
        )
        return settings, await current_readers(self._ctx)

    async def add(self, folders: Sequence[Path]) -> None:
        known = self._ctx.settings.folders
        added = await in_thread(existing_folders, folders)
        if self._ctx.serving and self._ctx.network.own_address is None:  # it does not listen yet
            self.given += added
        wanted = await in_thread(outermost, [*known, *added])
        if wanted != known:
            await self._ctx.config.set({f"{self._ctx.name}.folders": wanted})

    async def roots(self) -> list[Path]:
        return list(map(Path, await in_thread(outermost, self._ctx.settings.folders)))

    async def start_scan(self) -> None:
        with suppress(Conflict):
            self.start()

    def scanning(self) -> Job | None:
        return self.job if self.job and self.job.active else None

    async def rename(self, song_id: int, stem: str) -> Song:
        return await self._ctx.services.get(FILE_MOVER).rename(song_id, stem)

    async def layout(self) -> Layout:
        return await current_layout(self._ctx)

    def record_moves(self, places: Mapping[int, tuple[str, str]]) -> None:
        relocation.record_moves(places, self._ctx.settings.title_source)
        self.report.unannounced = True

    def scan_soon(self, folders: Sequence[str]) -> None:
        if self._ctx.serving:
            self._moved += folders
            self._wake.set()

    def _log(self, report: Report) -> None:
        log = self._ctx.log
        for path, reason in list(report.failures.items())[:MOST_LOGGED]:
            log.warning("Cannot read %s: %s", display_path(path), reason)
        for warning in list(report.warnings)[:MOST_LOGGED]:
            log.warning("%s", warning)
        log.info("Scan completed: %s", report.summary())
