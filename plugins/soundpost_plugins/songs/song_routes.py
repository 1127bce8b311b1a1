"""Listing and searching songs."""

from collections.abc import Iterable, Sequence
from typing import Literal

from attrs import frozen

from soundpost import Context, Identity, Invalid, NoSettings, Paging, Song, library, route
from soundpost.library import Selection
from soundpost_plugins.playlists.api import PLAYLISTS
from soundpost_plugins.songs import folders, summaries
from soundpost_plugins.songs.api import SongJson, read_limit
from soundpost_plugins.songs.filters import SONG_ORDERS, SongFilter, Sort
from soundpost_plugins.songs.summaries import FacetField, Stats

USUAL_RANDOM, MOST_RANDOM = 50, 500
MOST_LOOKED_UP = 1000


@frozen
class Lookup:
    ids: list[int]


@frozen
class SongPage:
    songs: Iterable[SongJson]
    total: int
    limit: int
    offset: int


@frozen
class SongList:
    songs: Iterable[SongJson]
    total: int


@frozen
class LookedUp(SongList):
    """`merged` maps the ids of songs that were merged away to those of the songs that were kept."""

    merged: dict[str, int]


@frozen
class SongIds:
    ids: list[int]
    total: int


@frozen
class SongCount:
    count: int


@frozen
class Facet:
    value: str
    count: int
    cover_url: str


@frozen
class FacetPage:
    field: str
    facets: Iterable[Facet]
    total: int
    limit: int
    offset: int


@frozen
class Names:
    field: str
    names: list[str]
    total: int


@frozen(kw_only=True)
class ListFilter(SongFilter):
    """Songs in playlists with these labels are left out. It is a comma list, or `none`."""

    exclude_playlist_labels: str = "hidden"


class SongRoutes:
    ctx: Context[NoSettings]

    def _sorted(self, identity: Identity, wanted: ListFilter, sort: Sort) -> Selection[Song]:
        age = "id" if wanted.keyword else "added_at"  # the search index has its hits by id
        return sort.applied_to(self._selected(identity, wanted), SONG_ORDERS, age)

    def _selected(self, identity: Identity, wanted: ListFilter) -> Selection[Song]:
        songs = library.songs(identity.viewer).where(*wanted.criteria())
        playlists = self.ctx.services.find(PLAYLISTS)
        labels = [label.strip() for label in wanted.exclude_playlist_labels.split(",")]
        labelled = playlists.songs_labelled(identity.viewer, labels) if playlists else None
        return songs if labelled is None else songs.where(~labelled)

    def _shown(self, songs: list[Song]) -> list[SongJson]:
        return SongJson.all(songs, self.ctx.services)

    @route("GET /songs", access="guest")
    async def list_songs(
        self, identity: Identity, wanted: ListFilter, sort: Sort, paging: Paging
    ) -> SongPage:
        """List, filter and search songs."""
        songs = self._sorted(identity, wanted, sort)
        shown, total = await self.ctx.songs.listed(songs, paging, self._shown)
        return SongPage(shown, total, paging.limit, paging.offset)

    @route("GET /songs/ids", access="guest")
    async def song_ids(self, identity: Identity, wanted: ListFilter, sort: Sort) -> SongIds:
        """The ids of all the songs that pass a filter."""
        songs = self._sorted(identity, wanted, sort)
        ids = await self.ctx.store.read(songs.ids, slow=True)
        return SongIds(ids, len(ids))

    @route("GET /songs/count", access="guest")
    async def count_songs(self, identity: Identity, wanted: ListFilter) -> SongCount:
        """Count the songs that pass a filter."""
        return SongCount(await self.ctx.songs.count(self._selected(identity, wanted)))

    @route("GET /songs/random", access="guest")
    async def random_songs(
        self, identity: Identity, wanted: ListFilter, limit: str = ""
    ) -> SongList:
        """Draw `limit` songs: 50 unless given, and at most 500."""
        songs = self._selected(identity, wanted).order_by("random")
        some = slice(read_limit(limit, USUAL_RANDOM, MOST_RANDOM))
        drawn = await self.ctx.store.read(lambda: self._shown(songs.all(some)))
        return SongList(drawn, len(drawn))

    @route("POST /songs/lookup", access="guest")
    async def look_up_songs(self, identity: Identity, body: Lookup) -> LookedUp:
        """Give songs in the order asked for. Unknown and missing ones are left out."""
        if len(body.ids) > MOST_LOOKED_UP:
            raise Invalid(f"ids may hold at most {MOST_LOOKED_UP} ids")
        songs = library.songs(identity.viewer)
        found, merged = await self.ctx.store.read(
            lambda: (self._shown(songs.load(body.ids)), library.merged_ids(body.ids))
        )
        seen = {song.id for song in found}
        kept = {str(old): new for old, new in merged.items() if new in seen}
        return LookedUp(found, len(found), kept)

    @route("GET /songs/facets", access="guest")
    async def facets(
        self,
        identity: Identity,
        field: FacetField,
        paging: Paging,
        keyword: str = "",
        sort: str = "",
        order: str = "",
    ) -> FacetPage:
        """Count songs by the values of one field. `sort` is `count` or `name`."""
        by_name = sort.lower() == "name"
        descending = order.lower() == "desc" if by_name else order.lower() != "asc"
        if paging.limit <= 0:
            paging = Paging(offset=paging.offset)
        viewer, store = identity.viewer, self.ctx.store

        def show(some: Sequence[summaries.Tally]) -> list[Facet]:
            pictured = library.songs(viewer).load(filter(None, (t.song_with_cover for t in some)))
            covers = {song.id: song.cover_url for song in self._shown(pictured)}
            return [Facet(t.value, t.count, covers.get(t.song_with_cover or 0, "")) for t in some]

        def read() -> FacetPage:
            found = summaries.facets(viewer, field, keyword, by_name, descending, paging)
            shown = store.in_pieces(found.items, show)
            return FacetPage(field, shown, found.total, paging.limit, paging.offset)

        return await store.read(read, slow=True)

    @route("GET /songs/names", access="guest")
    async def names(self, identity: Identity, field: Literal["title", "artist"]) -> Names:
        """Every distinct title or artist, also those of audiobooks and episodes."""
        viewer = identity.viewer
        names = await self.ctx.store.read(lambda: summaries.names(viewer, field), slow=True)
        return Names(field, names, len(names))

    @route("GET /songs/stats", access="guest")
    async def stats(self, identity: Identity) -> Stats:
        """The library's totals, with its audiobooks and episodes."""
        return await self.ctx.store.read(lambda: summaries.stats(identity.viewer), slow=True)

    @route("GET /folders", access="guest")
    async def browse_folder(self, identity: Identity, path: str = "") -> folders.FolderContents:
        """A folder's sub-folders and songs, by name. By default, the one that holds all songs."""
        return await self.ctx.store.read(lambda: folders.contents(identity.viewer, path), slow=True)

    @route("GET /songs/{id}", access="guest")
    async def get_song(self, id: int, identity: Identity) -> SongJson:
        """One song."""
        return SongJson.of(await self.ctx.songs.get(id, identity.viewer), self.ctx.services)
