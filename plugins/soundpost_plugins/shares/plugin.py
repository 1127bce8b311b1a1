"""Links that play some songs without an account."""

import asyncio
from contextlib import suppress
from functools import partial

from soundpost import BackupPart, Context, NoSettings, Unavailable, hookimpl, library
from soundpost_plugins.shares import backing_up
from soundpost_plugins.shares.api import SHARES
from soundpost_plugins.shares.page import PageRoutes
from soundpost_plugins.shares.routes import ShareRoutes
from soundpost_plugins.shares.service import ShareService
from soundpost_plugins.shares.tables import SharedSong, ShareRow, follow_with_tracks
from soundpost_plugins.shares.visiting import VisitorRoutes
from soundpost_plugins.shares.visitors import Visitors

CHECK_SECONDS = 1


class Sharing(ShareRoutes, VisitorRoutes, PageRoutes):
    """Share songs, albums and playlists by links that need no account."""

    api_version = 1
    tables = (ShareRow, SharedSong)

    def __init__(self, ctx: Context[NoSettings]) -> None:
        self.ctx = ctx
        self.shares = ShareService(ctx)
        self.visitors = Visitors(ctx)
        ctx.offer(SHARES, self.shares)

    @hookimpl
    async def start(self) -> None:
        await self.load_page()
        await library.follow_divisions(self.ctx, follow_with_tracks)

    @hookimpl
    async def background(self) -> None:
        """A download may take hours, and must not outlive its link."""
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            for id in self.visitors.share_ids:
                with suppress(Unavailable):  # the database may be back for the next round
                    row = await self.ctx.store.read(partial(ShareRow.get_or_none, id=id))
                    if not await self.is_in_force(row):
                        self.visitors.hang_up(id)

    @hookimpl
    async def stop(self) -> None:
        for id in self.visitors.share_ids:
            self.visitors.hang_up(id)

    @hookimpl
    async def backup_part(self) -> BackupPart:
        return BackupPart(
            key="shares",
            export=backing_up.export,
            restore=backing_up.restore,
            personal=True,
            shape=backing_up.SHAPE,
        )
