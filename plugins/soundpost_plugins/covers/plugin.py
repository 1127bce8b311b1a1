"""Cover art: stored once, served at any width."""

import asyncio
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path

import click
from aiohttp import web

from soundpost import Context, Identity, Unavailable, command, display_path, hookimpl, route
from soundpost_plugins.covers.api import COVERS
from soundpost_plugins.covers.folder import CoverFolder, Hold, KnownImage, in_use, known_images
from soundpost_plugins.covers.service import CoverService
from soundpost_plugins.covers.settings import CoverSettings

SWEEP_PAUSE = 0.5


class Covers:
    """Store cover art and serve it, with thumbnails."""

    api_version = 1
    Settings = CoverSettings
    tables = (Hold, KnownImage)

    def __init__(self, ctx: Context[CoverSettings]) -> None:
        self.ctx = ctx
        default_folder = ctx.data_dir
        self.folder = CoverFolder(lambda: Path(ctx.settings.folder or default_folder).expanduser())
        self._untidy = asyncio.Event()
        self._warnings: list[str] = []
        self.covers = CoverService(ctx, self.folder)
        ctx.offer(COVERS, self.covers)

    @hookimpl
    async def on_scan_finished(self, changed: bool) -> list[str]:
        if changed or self._warnings:
            await self._sweep()
        return self._warnings

    @hookimpl
    async def on_copies_removed(self) -> None:
        self._untidy.set()

    @hookimpl
    async def background(self) -> None:
        while True:
            self._untidy.clear()
            with suppress(Unavailable, OSError):  # the next sweep takes what this one left
                await self._sweep()
            await asyncio.sleep(SWEEP_PAUSE)
            await self._untidy.wait()

    async def _sweep(self) -> None:
        store = self.ctx.store
        used, known = await store.read(lambda: (in_use(), known_images()), slow=True)
        foreign = await asyncio.to_thread(set, filterfalse(known.__contains__, self.folder.names()))
        if unrecorded := foreign & used:
            await store.write(lambda: self.folder.adopt(unrecorded))
        if unused := {name for name, ours in known.items() if ours is not None} - used:
            await store.write(lambda: self.folder.remove_unused(unused))
            self.covers.recent.clear()
        if unknown := foreign - used:
            # Behind any write that has saved them and is about to say so.
            unknown -= (await store.write(known_images)).keys()
        warnings = [_warning(len(unknown), self.folder.root, store.label)] if unknown else []
        if warnings and not self._warnings and self.ctx.serving:
            self.ctx.log.warning("%s", *warnings)
        self._warnings = warnings

    @command("covers clean")
    async def clean(self) -> None:
        """Delete every cover that this database does not use, even another database's uploads."""
        stored = await asyncio.to_thread(set, self.folder.names())
        removed = await self.ctx.store.write(
            lambda: self.folder.remove_unused(stored, whoever_wrote=True)
        )
        click.echo(f"Deleted {removed} of {len(stored)} covers")

    @route("GET /songs/{id}/cover", access="guest", media=True)
    async def song_cover(
        self, id: int, request: web.Request, identity: Identity, w: int = 0
    ) -> web.Response:
        """A song's cover. `w` scales it down to a JPEG of that width, at most 1024."""
        song = await self.ctx.songs.get(id, identity.viewer)
        # The server does not call itself in answer to its own call, which could go on for ever.
        is_loop = identity.is_plugin and song.cover_url.startswith("/")
        name = song.cover if is_loop else await self.covers.of_song(song)
        return await self.covers.respond(request, name, w)

    @route("GET /albums/{id}/cover", access="guest", media=True)
    async def album_cover(
        self, id: int, request: web.Request, identity: Identity, w: int = 0
    ) -> web.Response:
        """An album's cover. `w` is as for a song."""
        album = await self.ctx.songs.album(id, identity.viewer)
        name = await self.covers.of_album(album, identity.viewer)
        return await self.covers.respond(request, name, w)

    @route("GET /artists/{id}/cover", access="guest", media=True)
    async def artist_cover(
        self, id: int, request: web.Request, identity: Identity, w: int = 0
    ) -> web.Response:
        """An artist's picture. `w` is as for a song."""
        artist = await self.ctx.songs.artist(id, identity.viewer)
        return await self.covers.respond(request, await self.covers.of_artist(artist), w)


def _warning(count: int, folder: Path, database: str) -> str:
    return (
        f"The database {database} does not know {count} of the covers in {display_path(folder)}. "
        "Is it a new or an older one, or is --database missing? The covers are kept. If this is "
        "the right database, `soundpost covers clean` deletes them."
    )
