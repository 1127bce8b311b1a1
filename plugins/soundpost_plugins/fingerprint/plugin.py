"""Knowing songs by their sound: duplicates in the library, and wrong substitutes."""

from pathlib import Path

from soundpost import FINGERPRINTS, Context, Finding, Song, hookimpl
from soundpost.library import Copy
from soundpost_plugins.fingerprint import migration, references, repository
from soundpost_plugins.fingerprint.commands import FingerprintCommands
from soundpost_plugins.fingerprint.duplicates import Duplicates
from soundpost_plugins.fingerprint.guard import Guard
from soundpost_plugins.fingerprint.routes import FingerprintRoutes
from soundpost_plugins.fingerprint.runs import Runs
from soundpost_plugins.fingerprint.service import SongFingerprints
from soundpost_plugins.fingerprint.settings import FingerprintSettings
from soundpost_plugins.songs.api import DUPLICATES


class Fingerprinting(FingerprintRoutes, FingerprintCommands):
    """Find duplicates by their sound, and refuse substitutes that sound different."""

    api_version = 1
    Settings = FingerprintSettings
    tables = (repository.Attempt, repository.Print, references.Reference)
    migrations = (migration.to_copies,)

    def __init__(self, ctx: Context[FingerprintSettings]) -> None:
        self.ctx = ctx
        self.runs = Runs(ctx)
        self.duplicates = Duplicates(ctx)
        self.guard = Guard(ctx)
        ctx.offer(FINGERPRINTS, SongFingerprints(ctx, self.guard))
        ctx.offer(DUPLICATES, self.duplicates)

    @hookimpl(trylast=True)
    async def on_scan_finished(self) -> list[str] | None:
        # A command would end before the run did.
        if not (self.ctx.settings.auto and self.ctx.serving):
            return None
        if reason := await self.why_unavailable():
            return [f"No fingerprints were computed. {reason}"]
        self.ctx.jobs.spawn(self.runs.catch_up())
        return None

    @hookimpl
    async def on_download_accepted(self, song: Song, previous: Song, path: Path) -> None:
        if self.ctx.settings.validate:
            self.guard.accepted(song, previous, path)

    @hookimpl
    async def on_file_retagged(self, before: Copy, after: Copy) -> None:
        await self.ctx.store.write(lambda: repository.carry_over(before, after))

    @hookimpl
    async def diagnose(self) -> list[Finding]:
        if reason := await self.why_unavailable():
            return [Finding(level="warning", message=reason)]
        return [Finding(level="ok", message="Chromaprint is available")]
