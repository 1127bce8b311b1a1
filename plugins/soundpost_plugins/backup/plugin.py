"""Backups: a file that moves everyone's work to any server, and snapshots of this one."""

import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, BinaryIO

import click
from aiohttp import web

from soundpost import (
    Context,
    Identity,
    NoSettings,
    Unauthorized,
    command,
    display_path,
    follow,
    route,
    upload_pieces,
)
from soundpost_plugins.backup import document, snapshot
from soundpost_plugins.backup.api import saving
from soundpost_plugins.backup.reading import Bounds

LARGEST_UPLOAD = 8 * 2**30  # a million songs with five million plays take 3 GiB
UPLOAD_BOUNDS = Bounds(
    items=5 * 10**6,
    keys=10**6,
    text_bytes=16 * 2**20,
    whole_bytes=256 * 2**20,
    whole_values=10**7,
)


class Backup:
    """Export and import playlists and other work, and take snapshots of the data folder."""

    api_version = 1

    def __init__(self, ctx: Context[NoSettings]) -> None:
        self.ctx = ctx

    @route("GET /playlists/export", media=True)
    async def download_backup(
        self, request: web.Request, identity: Identity, with_secrets: bool = False
    ) -> web.Response:
        """A backup file. Passwords and keys are left out unless `with_secrets` is true.

        The header `X-Masked-Addresses` counts the addresses that need `with_secrets`. A token
        in the address gets no backup, but a browser that brings one is sent to the page.
        """
        if identity.media_only:  # Songloft's player puts the same token in every song's address
            if "text/html" not in request.headers.get("Accept", ""):
                raise Unauthorized("A backup needs an access token in a header, not in the address")
            raise web.HTTPSeeOther(f"{self.ctx.base_path}/#/manage/backup")
        content, masked = await document.export(self.ctx, with_secrets=with_secrets)
        return web.Response(
            body=content,  # which aiohttp closes
            content_type="application/json",
            headers={
                "Content-Disposition": f'attachment; filename="{document.file_name()}"',
                "Cache-Control": "no-store",
                "X-Masked-Addresses": str(masked),
            },
        )

    @route("POST /playlists/import")
    async def upload_backup(self, request: web.Request) -> dict[str, Any]:
        """Merge in the backup in the multipart field `file`: all of it, or on an error nothing."""
        content = upload_pieces(request, LARGEST_UPLOAD)
        report = await document.restore(self.ctx, content, UPLOAD_BOUNDS)
        return report.counts | {"unmatched": report.unmatched, "ignored": report.ignored}

    @command("backup export")
    @click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
    @click.option("--with-secrets", is_flag=True, help="Include passwords and keys.")
    @click.option("--force", is_flag=True, help="Replace the file if it exists.")
    async def export_command(self, file: Path | None, with_secrets: bool, force: bool) -> None:
        """Write users, playlists, remote songs and listening to FILE, or with - print them."""
        file = file or Path(document.file_name())
        content, masked = await document.export(self.ctx, with_secrets=with_secrets)
        with content:
            pieces = iter(lambda: content.read(2**20), b"")
            if str(file) == "-":
                for piece in pieces:
                    click.echo(piece, nl=False)
            else:
                with saving(file, force=force, private=True) as saved:
                    saved.writelines(pieces)
                click.echo(f"Wrote {display_path(file)}.")
        if masked:
            click.echo(f"Masked addresses, which need --with-secrets to play: {masked}", err=True)

    @command("backup import")
    @click.argument("file", type=click.File("rb"))
    async def import_command(self, file: BinaryIO) -> None:
        """Merge a backup into the library. Scan first, so that its local songs are found."""

        async def content() -> AsyncIterator[bytes]:
            while piece := file.read(2**20):
                yield piece

        report = await document.restore(self.ctx, content(), Bounds())
        for song in report.unmatched:
            click.echo(f"Not found: {song}", err=True)
        for key in report.ignored:
            click.echo(f"Not imported, as no running plugin takes it: {key}", err=True)
        counts = report.counts | {"songs_not_found": len(report.unmatched)}
        had = counts.pop("songs_skipped") - counts.get("songs_of_wrong_type", 0)
        counts["songs_already_in_their_playlists"] = had
        said = [f"{name.replace('_', ' ')}: {count}" for name, count in counts.items() if count]
        click.echo(f"Imported. {', '.join(said).capitalize() or 'It was empty'}.")

    @command("backup snapshot", third_parties=False)
    @click.argument("folder", required=False, type=click.Path(path_type=Path))
    async def snapshot_command(self, folder: Path | None) -> None:
        """Copy the database, covers and plugins' data to a new folder, even while serving."""
        target = (folder or Path(time.strftime("soundpost-snapshot-%Y%m%d-%H%M%S"))).absolute()
        await follow(
            self.ctx.jobs.start("snapshot", lambda job: snapshot.take(self.ctx, target, job))
        )
        click.echo(f"Wrote {display_path(target)}.")
