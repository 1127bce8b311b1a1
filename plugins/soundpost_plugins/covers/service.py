"""Covers as routes and other plugins use them."""

import asyncio
from contextlib import suppress
from weakref import WeakValueDictionary

from aiohttp import web
from cachetools import TTLCache

from soundpost import Album, Context, NotFound, Paging, Song, in_thread, library
from soundpost.library import Artist, Viewer, Where
from soundpost_plugins.covers.folder import CoverFolder
from soundpost_plugins.covers.formats import CONTENT_TYPES
from soundpost_plugins.covers.remote import fetch_cover
from soundpost_plugins.covers.scaler import Scaler
from soundpost_plugins.covers.settings import CoverSettings
from soundpost_plugins.metadata.api import METADATA

WIDEST = 1024
RECENT_BYTES, RECENT_SECONDS = 8 * 2**20, 600  # not for ever, as another process may remove one


class CoverService:
    def __init__(self, ctx: Context[CoverSettings], folder: CoverFolder) -> None:
        self._ctx = ctx
        self._folder = folder
        self._scaler = Scaler(ctx)
        # Handing the read of a thumbnail to a thread costs a third of its request.
        self.recent: TTLCache[tuple[str, int], bytes] = TTLCache(
            RECENT_BYTES, RECENT_SECONDS, getsizeof=len
        )
        # A grid of albums asks for many at once, and streams need the same threads.
        self._reading = asyncio.Semaphore(2)
        self._fetching: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    def save(self, image: bytes) -> str:
        return self._folder.save(image)

    def hold(self, holder: str, name: str | None) -> None:
        self._folder.hold(holder, name)

    async def of_song(self, song: Song) -> str:
        if song.cover:
            return song.cover
        if not song.cover_url:
            metadata = self._ctx.services.find(METADATA)
            return await metadata.song_cover(song) if metadata else ""
        # A player asks for several widths at once, and all but the first find it stored.
        async with self._fetching.setdefault(song.id, asyncio.Lock()):
            song = await self._ctx.songs.get(song.id)
            return song.cover or await fetch_cover(self._ctx, self._folder, song)

    async def of_album(self, album: Album, viewer: Viewer) -> str:
        if not album.cover and "has_cover_url" in album.tags:
            songs = library.songs(viewer).where(
                Where("album_id", "is", album.id), Where("cover_url", "is_set")
            )
            for song in (
                await self._ctx.songs.find(songs.order_by("place"), Paging(limit=1))
            ).items:
                return await self.of_song(song)
        metadata = self._ctx.services.find(METADATA)
        return album.cover or (await metadata.album_cover(album) if metadata else "")

    async def of_artist(self, artist: Artist) -> str:
        metadata = self._ctx.services.find(METADATA)
        found = await metadata.picture(artist) if metadata else None
        return found.cover if found else artist.cover

    async def read(self, name: str) -> tuple[bytes, str]:
        try:
            async with self._reading:
                image = await asyncio.to_thread(self._folder.path(name).read_bytes)
        except FileNotFoundError:
            raise NotFound("The cover's file is gone; a scan with reimport restores it") from None
        return image, CONTENT_TYPES[name.rpartition(".")[2]]

    async def _thumbnail(self, name: str, width: int) -> bytes:
        if image := self.recent.get((name, width)):
            return image
        path = self._folder.thumbnail_path(name, width)
        if not (image := await in_thread(_content, path)):
            return await self._scaler.scale(self._folder.path(name), width, path)
        if len(image) <= RECENT_BYTES:
            self.recent[name, width] = image
        return image

    async def respond(self, request: web.Request, name: str, width: int = 0) -> web.Response:
        if not name:
            raise NotFound("It has no cover")
        width = min(max(width, 0), WIDEST)
        # An address with `v` changes when the cover does, so it can be kept for long.
        lifetime = "max-age=604800" if "v" in request.query else "no-cache"
        known = {each.value for each in request.if_none_match or ()}
        etag, scaled = f"{name[:32]}-{width or 'full'}", b""
        if width and etag not in known and not (scaled := await self._thumbnail(name, width)):
            # The whole image must not be kept as the thumbnail, which the next try may yield.
            etag, lifetime = f"{name[:32]}-full", "no-cache"
        headers = {"ETag": f'"{etag}"', "Cache-Control": f"private, {lifetime}"}
        if etag in known:
            return web.Response(status=304, headers=headers)
        image, content_type = (scaled, "image/jpeg") if scaled else await self.read(name)
        return web.Response(body=image, content_type=content_type, headers=headers)


def _content(path: str) -> bytes:
    with suppress(OSError), open(path, "rb", buffering=0) as file:
        return file.read()
    return b""
