"""What a link gives to someone without an account."""

import time
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from datetime import datetime

from aiohttp import web
from attrs import field, frozen

from soundpost import (
    Context,
    Forbidden,
    NoSettings,
    NotFound,
    Profile,
    SoundpostError,
    Unavailable,
    library,
    route,
    timestamp,
)
from soundpost_plugins.covers.api import COVERS
from soundpost_plugins.downloads.api import DOWNLOADS, Bundle, song_headers
from soundpost_plugins.shares import tickets
from soundpost_plugins.shares.api import Kind, Share
from soundpost_plugins.shares.service import ShareService, state_of
from soundpost_plugins.shares.tables import ShareRow
from soundpost_plugins.shares.visitors import Visitors
from soundpost_plugins.stream.api import Chosen, send

GONE = "This link has expired, or has been revoked."
# One of each, so that visitors cannot fill the disk with variants.
CONVERTED = Profile(format="mp3", bit_rate=192)
COVER_WIDTH = 640


@frozen
class Link:
    """`token` is what follows the #. Asking `again`, for a fresh ticket, counts as no visit."""

    token: str = field(repr=False)
    again: bool = False


@frozen
class SharedSongJson:
    key: str
    title: str
    artist: str
    duration: float


@frozen(kw_only=True)
class SharedJson:
    kind: Kind
    title: str
    artist: str
    description: str
    download: bool
    has_cover: bool
    expires_at: datetime | None
    ticket: str = field(repr=False)
    songs: Iterable[SharedSongJson]


class VisitorRoutes:
    ctx: Context[NoSettings]
    shares: ShareService
    visitors: Visitors

    async def is_in_force(self, row: ShareRow | None) -> bool:
        user = await self.ctx.users.find(row.user_id) if row else None
        return bool(row and user and not state_of(row, user))

    @asynccontextmanager
    async def _visit(self, request: web.Request, row: ShareRow | None) -> AsyncIterator[ShareRow]:
        """A wrong link and a dead one get the same answer."""
        if row is None or not await self.is_in_force(row):
            raise NotFound(GONE)
        with self.visitors.admitted(row.id, request):
            yield row

    async def _holder(self, ticket: str) -> ShareRow | None:
        return await self.ctx.store.read(lambda: tickets.share_of(ticket))

    async def _open_share(self, row: ShareRow) -> Share:
        if (share := await self.shares.share(row)).state != "open":
            raise NotFound(GONE)
        return share

    @asynccontextmanager
    async def _discreetly(self, row: ShareRow) -> AsyncIterator[None]:
        """The real reason may name a path or a source."""
        try:
            yield
        except SoundpostError as error:
            self.ctx.log.warning("A visitor of link %s was not served: %s", row.id, error)
            raise Unavailable("This is not available at the moment.") from None

    @route("POST /share/open", public=True, prefix="")
    async def open_link(self, body: Link, request: web.Request) -> SharedJson:
        """List a link's songs, with a ticket for its other routes."""
        store = self.ctx.store
        found = await store.read(lambda: ShareRow.get_or_none(token=body.token))
        async with self._visit(request, found) as row:
            share = await self._open_share(row)
            songs, fields = library.songs(share.user.viewer), ["id", "title", "artist", "duration"]

            def show(ids: Sequence[int]) -> list[SharedSongJson]:
                rows = songs.rows_of(ids, fields)
                return [SharedSongJson(tickets.song_key(row, id), *shown) for id, *shown in rows]

            listed = await store.read(lambda: store.in_pieces(share.song_ids, show))
            if not body.again:
                visit = ShareRow.update(
                    visit_count=ShareRow.visit_count + 1, visited_at=time.time()
                )
                await store.write(lambda: visit.where(ShareRow.id == row.id).execute())
            return SharedJson(
                kind=share.kind,
                title=share.title,
                artist=share.artist,
                description=share.description,
                download=share.download,
                has_cover=bool(share.cover and self.ctx.services.find(COVERS)),
                expires_at=timestamp(share.expires_at) if share.expires_at else None,
                ticket=tickets.issue(row),
                songs=listed,
            )

    @route("GET /share/play", public=True, prefix="")
    async def play_shared(
        self, ticket: str, song: str, request: web.Request, convert: bool = False
    ) -> web.StreamResponse:
        """Play the song with this key. `convert` makes it an MP3, for a browser that needs one."""
        async with self._visit(request, await self._holder(ticket)) as row:
            return await self._send(request, row, song, CONVERTED if convert else None)

    @route("GET /share/download", public=True, prefix="")
    async def download_shared(
        self, ticket: str, request: web.Request, song: str = ""
    ) -> web.StreamResponse:
        """Download the song with this key, or all of them as a ZIP file, if the link allows it."""
        async with self._visit(request, await self._holder(ticket)) as row:
            if not row.download:
                raise Forbidden("This link is for listening only.")
            if song:
                return await self._send(request, row, song, None, as_file=True)
            share = await self._open_share(row)
            name = " - ".join(filter(None, (share.artist, share.title)))
            bundle = Bundle(name, share.song_ids, is_album=share.kind == "album")
            async with self._discreetly(row):
                return await self.ctx.services.get(DOWNLOADS).archive(
                    request, share.user.id, bundle, self.visitors.audio
                )

    async def _send(
        self,
        request: web.Request,
        row: ShareRow,
        key: str,
        profile: Profile | None,
        *,
        as_file: bool = False,
    ) -> web.StreamResponse:
        song = await self.shares.song(row, key)
        async with self._discreetly(row), self.visitors.audio(song, profile) as (copy, audio):
            masked = int(tickets.sign(row, "copy", copy)[:12], 16)  # since it goes into the ETag
            headers = song_headers(song, audio.format) if as_file else None
            return await send(request, Chosen(masked, audio), has_changed=False, headers=headers)

    @route("GET /share/cover", public=True, prefix="")
    async def shared_cover(self, ticket: str, request: web.Request) -> web.Response:
        """The link's cover."""
        async with self._visit(request, await self._holder(ticket)) as row:
            if not (cover := (await self._open_share(row)).cover):
                raise NotFound("This link has no cover.")
            async with self._discreetly(row):
                covers = self.ctx.services.get(COVERS)
                return await covers.respond(request, cover, COVER_WIDTH)
