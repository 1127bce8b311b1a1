"""Downloads and transcodes, kept on disk for the next play."""

from attrs import frozen

from soundpost import (
    BackupPart,
    Context,
    Finding,
    Invalid,
    Message,
    display_path,
    hookimpl,
    library,
    on_disk,
    route,
)
from soundpost_plugins.cache import holds
from soundpost_plugins.cache.folders import FolderCheck, try_folder
from soundpost_plugins.cache.offline import Offline
from soundpost_plugins.cache.offline_routes import OfflineRoutes
from soundpost_plugins.cache.service import Cache
from soundpost_plugins.cache.settings import CacheSettings
from soundpost_plugins.stream.api import AUDIO_CACHE


@frozen
class CacheStats:
    total_size: int
    file_count: int
    max_size: int


@frozen
class CacheChange:
    max_size: int | None = None
    cache_dir: str | None = None


@frozen
class CacheConfig:
    max_size: int
    cache_dir: str
    default_cache_dir: str


@frozen
class FolderChoice:
    path: str


async def _tried(folder: str) -> FolderCheck:
    return await on_disk(folder, try_folder, folder)


class AudioCaching(OfflineRoutes):
    """Keep downloaded and transcoded audio, up to a size."""

    api_version = 1
    Settings = CacheSettings
    tables = (holds.HoldRow,)

    def __init__(self, ctx: Context[CacheSettings]) -> None:
        self.ctx = ctx
        self.cache = Cache(ctx)
        self.offline = Offline(ctx, self.cache)
        ctx.offer(AUDIO_CACHE, self.cache)

    @hookimpl
    async def start(self) -> None:
        await library.follow_divisions(self.ctx, holds.follow_with_tracks)

    @hookimpl
    async def background(self) -> None:
        await self.cache.sweep()
        await self.offline.run()

    @hookimpl
    async def backup_part(self) -> BackupPart:
        return BackupPart(
            key="offline",
            export=holds.export,
            restore=holds.restore,
            personal=True,
            shape=holds.SHAPE,
        )

    @hookimpl
    async def on_settings_changed(self, keys: frozenset[str]) -> None:
        if any(key.startswith(f"{self.ctx.name}.") for key in keys):
            self.ctx.jobs.spawn(self.cache.apply_settings())

    @hookimpl
    async def on_copies_removed(self, copy_ids: list[int]) -> None:
        await self.cache.forget(copy_ids)

    @hookimpl
    async def diagnose(self) -> list[Finding]:
        folder = self.cache.folder.root
        if error := (check := await _tried(str(folder))).error:
            return [Finding(level="error", message=error)]
        message = f"{display_path(folder)}, {check.free_size / 2**30:.1f} GiB free"
        return [Finding(level="ok", message=message)]

    @route("GET /cache-manage/stats")
    async def stats(self) -> CacheStats:
        """How much the cache holds."""
        size, count = await self.cache.folder.run(self.cache.folder.measure)
        return CacheStats(size, count, self.ctx.settings.max_size)

    @route("POST /cache-manage/clean")
    async def clean(self) -> Message:
        """Empty the cache. What is kept offline stays, and so do other files in its folder."""
        await self.cache.clean()
        return Message("The cache is empty")

    @route("GET /cache-manage/config")
    async def get_config(self) -> CacheConfig:
        """The cache's size limit and folder."""
        settings = self.ctx.settings
        return CacheConfig(
            settings.max_size, settings.folder, display_path(self.cache.default_folder)
        )

    @route("PUT /cache-manage/config")
    async def put_config(self, body: CacheChange) -> CacheConfig:
        """Change the size limit or the folder. What is left out stays."""
        if body.cache_dir and (error := (await _tried(body.cache_dir)).error):
            raise Invalid(f"cache_dir: {error}")
        given = {"max_size": body.max_size, "folder": body.cache_dir}
        values = {f"{self.ctx.name}.{name}": v for name, v in given.items() if v is not None}
        await self.ctx.config.set(values, from_api=True)
        await self.cache.apply_settings()
        return await self.get_config()

    @route("POST /cache-manage/validate-dir")
    async def validate_folder(self, body: FolderChoice) -> FolderCheck:
        """Create a folder, and say whether the cache could use it."""
        return await _tried(body.path)
