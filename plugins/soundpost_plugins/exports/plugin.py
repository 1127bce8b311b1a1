"""Other programs' data on its way in, and a person's own on its way out."""

import time
from pathlib import Path

import click
from aiohttp import web

from soundpost import (
    Context,
    Identity,
    NoSettings,
    command,
    display_path,
    hookimpl,
    in_thread,
    route,
)
from soundpost_plugins.backup.api import saving
from soundpost_plugins.exports import files, leaving, subsonic
from soundpost_plugins.exports.subsonic_client import Client
from soundpost_plugins.imports.api import Export, ExportFile, ServerAccount
from soundpost_plugins.tags.api import legacy_encoding

FILE_NAME = "soundpost-%Y%m%d.csv"


class Exports:
    """Read Navidrome, Songloft, iTunes, Spotify and CSV for an import, and export as CSV."""

    api_version = 1

    def __init__(self, ctx: Context[NoSettings]) -> None:
        self.ctx = ctx

    @hookimpl
    async def read_export(self, file: ExportFile) -> Export | None:
        return await in_thread(files.read, file, legacy_encoding(self.ctx))

    @hookimpl
    async def read_server(self, account: ServerAccount) -> Export | None:
        return await subsonic.Reading(Client(self.ctx.http, account)).export()

    @route("GET /me/export", access="guest")
    async def download_listening(self, identity: Identity) -> web.Response:
        """Your stars, ratings, plays and playlists as a CSV file."""
        return web.Response(
            body=await leaving.export(self.ctx, identity.viewer),
            content_type="text/csv",
            charset="utf-8",
            headers={
                "Content-Disposition": f'attachment; filename="{time.strftime(FILE_NAME)}"',
                "Cache-Control": "no-store",
            },
        )

    @command("export")
    @click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
    @click.option("--user", help="Whose. Without it, the first administrator's.")
    @click.option("--force", is_flag=True, help="Replace the file if it exists.")
    async def export_command(self, file: Path | None, user: str | None, force: bool) -> None:
        """Write a person's stars, ratings, plays and playlists to FILE, or with - print them."""
        users, file = self.ctx.users, file or Path(time.strftime(FILE_NAME))
        person = await users.named(user) if user else users.first_administrator
        pieces = await leaving.export(self.ctx, person.viewer)
        if str(file) == "-":
            async for piece in pieces:
                click.echo(piece, nl=False)
        else:
            with saving(file, force=force, private=True) as saved:
                async for piece in pieces:
                    saved.write(piece)
            click.echo(f"Wrote {display_path(file)}.")
