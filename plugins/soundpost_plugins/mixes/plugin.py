"""Mixes, and an endless queue."""

from collections.abc import Iterable

from attrs import frozen

from soundpost import Context, Identity, Invalid, NoSettings, route
from soundpost.library import Viewer
from soundpost_plugins.mixes.api import LONGEST_MIX, MIXES, Start
from soundpost_plugins.mixes.service import MixService
from soundpost_plugins.songs.api import SongJson


@frozen(kw_only=True)
class From:
    """What a mix starts from. Give one of these."""

    song_id: int | None = None
    album_id: int | None = None
    artist_id: int | None = None
    genre: str | None = None


@frozen
class EndingQueue:
    """The queue's songs in order, of which the last 500 count."""

    song_ids: list[int]
    count: int = 10


@frozen
class Mix:
    songs: Iterable[SongJson]


class Mixing:
    """Make mixes from a song, an album, an artist or a genre, and keep a queue going."""

    api_version = 1

    def __init__(self, ctx: Context[NoSettings]) -> None:
        self.ctx = ctx
        self.mixes = MixService(ctx)
        ctx.offer(MIXES, self.mixes)

    @route("GET /mix", access="guest")
    async def mix(
        self, identity: Identity, start: From, count: int = 50, seed: int | None = None
    ) -> Mix:
        """Songs that go with a song, an album, an artist or a genre. One `seed` gives one mix."""
        viewer = identity.viewer
        ids = await self.mixes.mix(viewer, await self._start(viewer, start), _checked(count), seed)
        return await self._shown(viewer, ids)

    @route("POST /mix/next", access="guest")
    async def next(self, identity: Identity, body: EndingQueue) -> Mix:
        """Songs to follow a queue that is running out. Nothing is stored."""
        ids = await self.mixes.after(identity.viewer, body.song_ids, _checked(body.count))
        return await self._shown(identity.viewer, ids)

    async def _start(self, viewer: Viewer, start: From) -> Start:
        match start.song_id, start.album_id, start.artist_id, start.genre:
            case int(id), None, None, None:
                return await self.ctx.songs.get(id, viewer)
            case None, int(id), None, None:
                return await self.ctx.songs.album(id, viewer)
            case None, None, int(id), None:
                return await self.ctx.songs.artist(id, viewer)
            case None, None, None, str(genre):
                return genre
        raise Invalid("Give one of song_id, album_id, artist_id and genre")

    async def _shown(self, viewer: Viewer, ids: list[int]) -> Mix:
        return Mix(await self.ctx.store.read(lambda: SongJson.listed(ids, viewer, self.ctx)))


def _checked(count: int) -> int:
    if not 1 <= count <= LONGEST_MIX:
        raise Invalid(f"count must be between 1 and {LONGEST_MIX}")
    return count
