"""Importing from other servers and services, and looking out for the songs that were not found."""

import asyncio
import shutil
from collections.abc import Collection
from contextlib import suppress
from functools import partial

from soundpost import BackupPart, Context, SoundpostError, hookimpl, library, raw_rows
from soundpost_plugins.imports import backup, files, old_ids, undoing, wanted
from soundpost_plugins.imports.commands import ImportCommands
from soundpost_plugins.imports.importer import Importer
from soundpost_plugins.imports.routes import ImportRoutes
from soundpost_plugins.imports.searching import ImportSettings, Search
from soundpost_plugins.imports.tables import TABLES, MatchRow, RunRow
from soundpost_plugins.imports.turns import Turns
from soundpost_plugins.imports.wanted_routes import WantedRoutes
from soundpost_plugins.orchestrator.api import judge_by_text
from soundpost_plugins.subsonic.api import OLD_IDS

LOOK_INTERVAL = 60


class Imports(ImportRoutes, WantedRoutes, ImportCommands):
    """Bring plays, stars, playlists and accounts from another server or service."""

    api_version = 1
    Settings = ImportSettings
    tables = TABLES

    def __init__(self, ctx: Context[ImportSettings]) -> None:
        self.ctx = ctx
        self.importer = Importer(ctx)
        self.search = Search(ctx)
        self.drafts = {}
        self._looking = asyncio.Lock()
        self._looked_at: object = None
        ctx.offer(OLD_IDS, self)

    async def look_up(self, ids: Collection[str], user_id: int) -> dict[str, tuple[str, int]]:
        return await self.ctx.store.read(partial(old_ids.look_up, ids, user_id))

    async def music_folders(self) -> dict[int, list[bytes]]:
        return await self.ctx.store.read(old_ids.music_folders)

    @hookimpl
    async def on_started(self) -> None:
        await self._recover()

    async def _recover(self) -> None:
        with suppress(SoundpostError):  # the database is busy, or a plugin is off
            await self.importer.recover()
            if (self.ctx.server_dir / self.ctx.name / files.SCRATCH).exists():
                with files.scratch(self.ctx):  # which empties it, unless a command is reading
                    pass

    @hookimpl
    async def background(self) -> None:
        if not self.drafts:  # what a killed server left
            shutil.rmtree(self.ctx.server_dir / self.ctx.name / "uploads", ignore_errors=True)
        self.ctx.jobs.spawn(self._search_sources())
        while True:
            await self._recover()
            await asyncio.sleep(LOOK_INTERVAL)  # sources add songs without a scan
            self.drop_old_drafts()
            with suppress(SoundpostError):
                await self.look_for_wanted()

    async def _search_sources(self) -> None:
        while True:
            await asyncio.sleep(LOOK_INTERVAL)
            with suppress(SoundpostError):
                await self.search.round()

    @hookimpl
    async def stop(self) -> None:
        for draft in self.drafts.values():
            draft.let_go()

    @hookimpl
    async def on_scan_finished(self) -> None:
        await self.look_for_wanted()

    @hookimpl
    async def backup_part(self) -> BackupPart:
        return BackupPart(
            key="imports", export=backup.export, restore=backup.restore, shape=backup.Saved
        )

    async def look_for_wanted(self) -> None:
        """If the songs, the users or what they want have changed since the last look."""
        ctx, turns = self.ctx, Turns(self.ctx)
        async with self._looking:
            wanting, stamp = await ctx.store.read(_state, slow=True)
            if (stamp := stamp and (stamp, ctx.users.all())) in (None, self._looked_at):
                return
            if any(await ctx.store.read(wanted.strays, slow=True)):
                await turns.write(wanted.tidy(turns))
            for user in (user for user in ctx.users.all() if user.id in wanting):
                if any(found := await turns.read(wanted.look_for(user, judge_by_text(ctx)))):
                    await turns.write(wanted.settle(turns, *found))
            self._looked_at = stamp


def _state() -> tuple[set[int], object]:
    wanting = {id for (id,) in raw_rows(wanted.waiting().select(MatchRow.user).distinct())}
    if undoing.unfinished() or not (wanting or RunRow.select().exists()):
        return wanting, None
    songs = library.songs().totals(("count", "id"), ("max", "id"), ("max", "updated_at"))
    return wanting, (songs, wanted.waiting().count())
