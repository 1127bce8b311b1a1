"""What the caller has played most in some period, and how much."""

import time
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import pairwise
from typing import Any

from attrs import frozen

from soundpost import Context, Identity, NoSettings, Paging, library, route
from soundpost.library import ChartKind, Viewer
from soundpost_plugins.listening.periods import Days, Step
from soundpost_plugins.songs.api import AlbumJson, ArtistJson, SongJson


@frozen
class Placing:
    """It has one of a song, an album and an artist. `duration` is that of all its plays."""

    plays: int
    duration: float
    song: SongJson | None = None
    album: AlbumJson | None = None
    artist: ArtistJson | None = None


@frozen
class PlacingPage:
    items: Iterable[Placing]
    total: int
    limit: int
    offset: int


@frozen
class Bar:
    """`start` has the offset of the time zone that was asked for."""

    start: datetime
    plays: int
    duration: float


@frozen(kw_only=True)
class Summary:
    """`undated` counts those of the plays that are in no bar, as only their number is known."""

    plays: int
    duration: float
    songs: int
    albums: int
    artists: int
    undated: int
    step: Step
    chart: list[Bar]


class ChartRoutes:
    ctx: Context[NoSettings]

    @route("GET /plays/top/{kind}", access="guest")
    async def most_played(
        self, kind: ChartKind, days: Days, identity: Identity, paging: Paging
    ) -> PlacingPage:
        """The songs, albums or artists that the caller has played most."""
        viewer, period = identity.viewer, days.period()

        def show(places: Sequence[tuple[int, int, float]]) -> list[Placing]:
            shown = self._described(viewer, kind, [id for id, _, _ in places])
            return [
                Placing(plays, seconds, **{kind: shown[id]})
                for id, plays, seconds in places
                if id in shown
            ]

        def read() -> PlacingPage:
            page = library.most_played(viewer, kind, period, paging)
            items = self.ctx.store.in_pieces(page.items, show)
            return PlacingPage(items, page.total, paging.limit, paging.offset)

        return await self.ctx.store.read(read, slow=True)

    @route("GET /plays/summary", access="guest")
    async def summary(self, days: Days, identity: Identity) -> Summary:
        """How much the caller has played, in all and for each hour, day, month or year."""
        viewer, period = identity.viewer, days.period()

        def read() -> Summary:
            songs = library.most_played(viewer, "song", period).items
            played, now = library.play_times(viewer, period), time.time()
            step, edges = days.steps(played[0][0] if played else now, now)
            chart = []
            for start, end in pairwise(edges):
                own = played[bisect_left(played, (start,)) : bisect_left(played, (end,))]
                chart.append(Bar(days.local(start), len(own), sum(length for _, length in own)))
            plays = sum(song.plays for song in songs)
            return Summary(
                plays=plays,
                duration=sum(song.duration for song in songs),
                songs=len(songs),
                albums=library.most_played(viewer, "album", period).total,
                artists=library.most_played(viewer, "artist", period).total,
                undated=max(plays - len(played), 0),
                step=step,
                chart=chart,
            )

        return await self.ctx.store.read(read, slow=True)

    def _described(self, viewer: Viewer, kind: ChartKind, ids: list[int]) -> dict[int, Any]:
        services = self.ctx.services
        if kind == "song":
            return {s.id: s for s in SongJson.all(library.songs(viewer).load(ids), services)}
        if kind == "album":
            return {a.id: AlbumJson.of(a, services) for a in library.albums(viewer).load(ids)}
        return {a.id: ArtistJson.of(a, services) for a in library.artists(viewer).load(ids)}
