"""Browsing by album and by artist."""

from collections.abc import Iterable
from functools import lru_cache, partial

from attrs import evolve, frozen

from soundpost import (
    PIECE,
    Album,
    Context,
    Identity,
    Invalid,
    NoSettings,
    Paging,
    Song,
    library,
    route,
)
from soundpost.library import Artist, Where
from soundpost_plugins.metadata.api import METADATA
from soundpost_plugins.songs.api import AlbumJson, ArtistJson, CreditJson, SongJson
from soundpost_plugins.songs.discography import grouper
from soundpost_plugins.songs.filters import ALBUM_ORDERS, SONG_ORDERS, AlbumFilter, Filter, Sort

ALL_ROLES = ("album_artist", *library.ROLES)
DESCRIPTION_WAIT = 0.5  # a player needs the album's songs before it can play them


@frozen
class AlbumPage:
    albums: Iterable[AlbumJson]
    total: int
    limit: int
    offset: int


@frozen
class ArtistPage:
    artists: Iterable[ArtistJson]
    total: int
    limit: int
    offset: int


class AlbumRoutes:
    ctx: Context[NoSettings]

    @route("GET /albums", access="guest")
    async def list_albums(
        self, identity: Identity, wanted: AlbumFilter, sort: Sort, paging: Paging
    ) -> AlbumPage:
        """List, filter and search albums."""
        selected = library.albums(identity.viewer).where(*wanted.criteria())
        show = partial(AlbumJson.all, services=self.ctx.services)
        albums = sort.applied_to(selected, ALBUM_ORDERS)
        shown, total = await self.ctx.songs.listed(albums, paging, show)
        return AlbumPage(shown, total, paging.limit, paging.offset)

    @route("GET /albums/{id}", access="guest")
    async def get_album(self, id: int, identity: Identity) -> AlbumJson:
        """An album with its songs, by disc and track, and any description."""
        album = await self.ctx.songs.album(id, identity.viewer)
        its_songs = library.songs(identity.viewer).where(Where("album_id", "is", album.id))
        store, services = self.ctx.store, self.ctx.services
        load = lru_cache(1)(its_songs.reload)  # an album of one piece is loaded only once

        def read() -> AlbumJson:
            ids = tuple(its_songs.order_by(*SONG_ORDERS["track"]).ids())
            return evolve(
                AlbumJson.of(album, services),
                credits=_credits(album, store.in_pieces(ids, load)),
                songs=store.in_pieces(ids, lambda some: SongJson.all(load(some), services)),
            )

        shown = await store.read(read, slow=album.song_count > PIECE)
        metadata = services.find(METADATA)
        description = metadata and await metadata.description(album, wait=DESCRIPTION_WAIT)
        return evolve(shown, description=description or None)

    @route("GET /artists", access="guest")
    async def list_artists(
        self,
        identity: Identity,
        wanted: Filter,
        paging: Paging,
        album_artists_only: bool = False,
        role: str = "",
    ) -> ArtistPage:
        """List artists by name. Those with only other roles need a `role`, a keyword or a mark."""
        artists = library.artists(identity.viewer).where(*wanted.criteria())
        artists = artists.order_by("relevance", "name")
        if role and role not in ALL_ROLES:
            raise Invalid(f"role must be one of {', '.join(ALL_ROLES)}")
        if album_artists_only:
            artists = artists.where(Where("is_album_artist", "is_set"))
        if role or not (wanted.keyword or wanted.starred or wanted.rating):
            artists = artists.where(Where("role", "in", [role] if role else ALL_ROLES[:2]))

        def show(some: list[Artist]) -> list[ArtistJson]:
            roles = library.roles_of(identity.viewer, [artist.id for artist in some])
            return [ArtistJson.of(artist, self.ctx.services, roles[artist.id]) for artist in some]

        shown, total = await self.ctx.songs.listed(artists, paging, show)
        return ArtistPage(shown, total, paging.limit, paging.offset)

    @route("GET /artists/{id}", access="guest")
    async def get_artist(self, id: int, identity: Identity) -> ArtistJson:
        """An artist with the albums that they are on, oldest first, each with its `group`."""
        artist = await self.ctx.songs.artist(id, identity.viewer)
        theirs = library.albums(identity.viewer).where(Where("artist_id", "is", id))
        group = grouper(identity.viewer, id)

        def show(albums: list[Album]) -> list[AlbumJson]:
            return [evolve(AlbumJson.of(a, self.ctx.services), group=group(a)) for a in albums]

        oldest_first = theirs.order_by("first_date", "name")
        shown, _ = await self.ctx.songs.listed(oldest_first, Paging(limit=0), show)
        roles = await self.ctx.store.read(lambda: library.roles_of(identity.viewer, [id]))
        return evolve(ArtistJson.of(artist, self.ctx.services, roles[id]), albums=shown)


def _credits(album: Album, songs: Iterable[Song]) -> list[CreditJson]:
    """The album's own artists, and then everyone on its songs, role by role."""
    owners = library.names_in({**album.tags, "artist": album.artist}, "artist")
    credits = [library.Credit("album_artist", name) for name in owners]
    credits += dict.fromkeys(credit for song in songs for credit in song.credits)
    return [CreditJson.of(each) for each in sorted(credits, key=lambda c: ALL_ROLES.index(c.role))]
