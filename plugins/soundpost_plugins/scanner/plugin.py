"""Turning music folders into songs, and keeping up with them."""

import os
from pathlib import Path

import click

from soundpost import (
    MUSIC_FOLDERS,
    Conflict,
    Context,
    Finding,
    command,
    display_path,
    follow,
    hookimpl,
    in_thread,
)
from soundpost_plugins.scanner.api import SCANNER
from soundpost_plugins.scanner.artist_pictures import ArtistPictureRow
from soundpost_plugins.scanner.automatic import AutomaticScans
from soundpost_plugins.scanner.comebacks import FormerFileRow
from soundpost_plugins.scanner.layout import Layout
from soundpost_plugins.scanner.library import Library
from soundpost_plugins.scanner.relocation import OldPlaceRow, keep_organised_discs
from soundpost_plugins.scanner.repository import FolderRow, MountRow
from soundpost_plugins.scanner.routes import ScanRoutes
from soundpost_plugins.scanner.scan import current_layout, empty_root_warning
from soundpost_plugins.scanner.settings import ScannerSettings
from soundpost_plugins.scanner.walk import has_music


class Scanner(ScanRoutes):
    """Find the songs in the music folders."""

    api_version = 1
    Settings = ScannerSettings
    tables = (ArtistPictureRow, FolderRow, FormerFileRow, MountRow, OldPlaceRow)
    migrations = (keep_organised_discs,)

    def __init__(self, ctx: Context[ScannerSettings]) -> None:
        self.ctx = ctx
        self.library = Library(ctx)
        self.automatic = AutomaticScans(ctx, self.library)
        ctx.offer(MUSIC_FOLDERS, self.library)
        ctx.offer(SCANNER, self.library)

    @hookimpl
    async def background(self) -> None:
        self.automatic.start()
        await self.library.keep_current()

    @hookimpl
    async def on_settings_changed(self) -> None:
        self.library.settings_changed()
        self.automatic.settings_changed()

    @hookimpl
    async def diagnose(self) -> list[Finding]:
        layout = await current_layout(self.ctx)
        if not layout.roots:
            return [Finding(level="warning", message="no music folder: soundpost serve MUSIC_DIR")]
        return [await in_thread(_examine, layout, root) for root in layout.roots]

    @command("scan")
    @click.argument("music_dirs", nargs=-1, type=click.Path(True, file_okay=False, path_type=Path))
    @click.option("--reimport", is_flag=True, help="Read unchanged files too.")
    async def scan_command(self, music_dirs: tuple[Path, ...], reimport: bool) -> None:
        """Scan the music folders, or only those given. New ones are remembered."""
        await self.library.add(music_dirs)
        layout = await current_layout(self.ctx)
        layout.require_roots()
        scope = [layout.as_in_library(str(folder)) for folder in music_dirs]
        if set(scope) == set(layout.roots):
            scope = []
        try:
            job = self.library.start(scope, reimport=reimport)
        except Conflict:
            click.echo("Waiting for another scan to end ...", err=True)
            job = await self.library.start_when_free(scope, reimport=reimport)
        await follow(job)
        report = self.library.report
        for path, reason in report.failures.items():
            click.echo(f"Cannot read {display_path(path)}: {reason}", err=True)
        for warning in report.warnings:
            click.echo(f"Warning: {warning}", err=True)
        click.echo(f"Scan completed: {report.summary()}.")


def _examine(layout: Layout, root: str) -> Finding:
    if has_music(layout, root):
        return Finding(level="ok", message=f"{display_path(root)} has music")
    is_readable = os.path.isdir(root) and os.access(root, os.R_OK | os.X_OK)
    return Finding(level="warning" if is_readable else "error", message=empty_root_warning(root))
