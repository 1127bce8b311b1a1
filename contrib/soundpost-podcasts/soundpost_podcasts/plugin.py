"""The settings and the hooks."""

import asyncio
from typing import Any

from attrs import frozen

from soundpost import BackupPart, Context, Download, NotFound, Song, hookimpl, raw_rows, setting
from soundpost_plugins.books.api import Chapter
from soundpost_plugins.subsonic.api import PODCASTS
from soundpost_podcasts import chapters, subscriptions
from soundpost_podcasts.feeds import with_login
from soundpost_podcasts.routes import Routes
from soundpost_podcasts.service import Service
from soundpost_podcasts.tables import EpisodeRow, FeedRow, RemovedRow, SubscriptionRow

CHECK_SECONDS = 30


@frozen
class PodcastSettings:
    minutes: float = setting(60.0, "Minutes between checks of a feed.", minimum=5, maximum=10**6)
    keep: int = setting(
        20, "Episodes that a new subscription keeps.", minimum=1, maximum=subscriptions.MOST_KEPT
    )


class Podcasts(Routes):
    """Subscribe to podcasts, on the page and in Subsonic apps."""

    api_version = 1
    Settings = PodcastSettings
    tables = (FeedRow, EpisodeRow, SubscriptionRow, RemovedRow)

    def __init__(self, ctx: Context[PodcastSettings]) -> None:
        self.ctx = ctx
        self.service = Service(ctx)
        ctx.offer(PODCASTS, self.service)

    @hookimpl
    async def background(self) -> None:
        while True:
            await self.service.refresher.start_due()
            await asyncio.sleep(CHECK_SECONDS)

    @hookimpl
    async def fetch_url(self, source_data: Any) -> Download:
        key = str(source_data.get("episode")) if isinstance(source_data, dict) else ""
        found = EpisodeRow.select(EpisodeRow.url, FeedRow.address).join(FeedRow)
        for url, address in await self.ctx.store.read(
            lambda: raw_rows(found.where(EpisodeRow.key == key))
        ):
            return Download(url=with_login(url, address))
        raise NotFound("The episode is no longer kept")

    @hookimpl
    async def published_chapters(self, song: Song) -> list[Chapter] | None:
        return await chapters.of(self.ctx, song.id)

    @hookimpl
    async def backup_part(self) -> BackupPart:
        export, restore = subscriptions.export, subscriptions.restore
        return BackupPart(key="podcasts", export=export, restore=restore, personal=True)
