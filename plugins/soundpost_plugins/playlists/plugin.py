"""Playlists: each user's, the two of favourites, and those that scans make."""

from pathlib import Path

from soundpost import MUSIC_FOLDERS, BackupPart, Context, hookimpl, library
from soundpost_plugins.playlists import (
    backing_up,
    entries,
    from_files,
    from_folders,
    from_nsp_files,
    origins,
    repository,
)
from soundpost_plugins.playlists.api import LABELS_CHANGED, PLAYLISTS
from soundpost_plugins.playlists.commands import PlaylistCommands
from soundpost_plugins.playlists.entry_routes import EntryRoutes
from soundpost_plugins.playlists.file_routes import FileRoutes
from soundpost_plugins.playlists.migrations import allow_repeats_and_add_owners
from soundpost_plugins.playlists.playlist_routes import PlaylistRoutes
from soundpost_plugins.playlists.rule_routes import RuleRoutes
from soundpost_plugins.playlists.service import PlaylistService
from soundpost_plugins.playlists.settings import PlaylistSettings
from soundpost_plugins.playlists.smart.nsp import is_nsp
from soundpost_plugins.playlists.tables import (
    ContributorRow,
    EntryRow,
    OriginRow,
    PlaylistRow,
    PreferenceRow,
    StampRow,
)
from soundpost_plugins.tags.api import legacy_encoding


class PlaylistKeeper(PlaylistRoutes, EntryRoutes, RuleRoutes, FileRoutes, PlaylistCommands):
    """Keep playlists and favourites, and make playlists of playlist files and folders."""

    api_version = 1
    Settings = PlaylistSettings
    tables = (PlaylistRow, ContributorRow, PreferenceRow, EntryRow, OriginRow, StampRow)
    migrations = (allow_repeats_and_add_owners,)

    def __init__(self, ctx: Context[PlaylistSettings]) -> None:
        self.ctx = ctx
        self.playlists = PlaylistService(ctx)
        ctx.offer(PLAYLISTS, self.playlists)
        ctx.watch(LABELS_CHANGED, self.playlists.recall_labels)

    @hookimpl
    async def start(self) -> None:
        await self.playlists.name_built_ins()
        await self.playlists.recall_labels()
        await library.follow_divisions(self.ctx, entries.follow_with_tracks)

    @hookimpl
    async def on_settings_changed(self, keys: frozenset[str]) -> None:
        if f"{self.ctx.name}.favorites_names" in keys:
            await self.playlists.name_built_ins()

    @hookimpl
    async def on_scan_finished(self, changed: bool, playlist_files: list[Path]) -> list[str]:
        store, settings, warnings = self.ctx.store, self.ctx.settings, []
        stamp = await store.read(origins.library_stamp, slow=True)
        if await store.read(origins.split_off, slow=True):
            await store.write(origins.follow_splits)
        if settings.from_m3u:
            lists, code_page = (
                [f for f in playlist_files if not is_nsp(f)],
                legacy_encoding(self.ctx),
            )
            warnings = await from_files.update(store, lists, code_page, stamp, changed)
            if smart := list(filter(is_nsp, playlist_files)):
                roots = await self.ctx.services.get(MUSIC_FOLDERS).roots()
                warnings += await from_nsp_files.update(store, smart, code_page, roots)
        if settings.from_folders:
            excluded = self.ctx.config.get("scanner.auto_create_exclude_dirs").value
            await from_folders.update(store, settings.folder_mode, excluded, stamp, changed)
        if await store.read(repository.labels_in_use) != self.playlists.labels_in_use:
            await store.write(lambda: None, announce=LABELS_CHANGED)
        return warnings

    @hookimpl
    async def backup_part(self) -> BackupPart:
        return BackupPart(
            key="playlists",
            export=backing_up.export,
            restore=backing_up.restore,
            announce=LABELS_CHANGED,
            personal=True,
            shape=backing_up.SHAPE,
        )
