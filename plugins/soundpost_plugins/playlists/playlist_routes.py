"""Playlists over HTTP."""

from collections.abc import Iterable

from aiohttp import web
from attrs import frozen

from soundpost import Context, Identity, Invalid, Message, Paging, read_upload, route
from soundpost_plugins.covers.api import COVERS
from soundpost_plugins.playlists import built_in, covers
from soundpost_plugins.playlists.covers import Cover
from soundpost_plugins.playlists.service import PlaylistService
from soundpost_plugins.playlists.settings import PlaylistSettings
from soundpost_plugins.playlists.smart.rules import Rules
from soundpost_plugins.playlists.tables import BUILT_IN
from soundpost_plugins.playlists.wire import PlaylistJson, PlaylistType, some_ids


@frozen
class PlaylistPage:
    playlists: Iterable[PlaylistJson]
    total: int
    limit: int
    offset: int


@frozen(kw_only=True)
class NewPlaylist:
    """Of `labels`, only `hidden` is the caller's to give. With `rules` it is a smart playlist."""

    name: str
    type: PlaylistType = "normal"
    description: str | None = None
    cover_url: str | None = None
    labels: list[str] | None = None
    public: bool = False
    contributors: list[str] | None = None
    rules: Rules | None = None


@frozen(kw_only=True)
class PlaylistEdit:
    """A field that is left out keeps its value. A blank `cover_url` or `cover_path` clears."""

    name: str | None = None
    description: str | None = None
    cover_url: str | None = None
    cover_path: str | None = None
    cover_song_id: int | None = None
    public: bool | None = None
    contributors: list[str] | None = None
    rules: Rules | None = None


@frozen
class People:
    names: list[str]


@frozen
class PlaylistDeleted:
    message: str
    deleted_songs: int


@frozen
class PlaylistBatch:
    ids: list[int]
    delete_songs: bool | None = None


@frozen
class PlaylistsDeleted:
    deleted: int
    deleted_songs: int


@frozen
class PlaylistOrder:
    playlist_ids: list[int]


@frozen
class View:
    sort_by: str | None = None
    sort_order: str | None = None


@frozen
class Visibility:
    hidden: bool


@frozen
class PlaylistPin:
    pinned: bool


class PlaylistRoutes:
    ctx: Context[PlaylistSettings]
    playlists: PlaylistService

    @route("GET /playlists", access="guest")
    async def list_playlists(
        self,
        identity: Identity,
        paging: Paging,
        type: PlaylistType | None = None,
        keyword: str = "",
        exclude_labels: str = "hidden",
    ) -> PlaylistPage:
        """List playlists, the pinned ones first. `exclude_labels` is a comma list, or `none`."""
        labels = [label.strip() for label in exclude_labels.split(",")]
        page = await self.playlists.find(identity.viewer, type, keyword, labels, paging)
        shown = self.ctx.store.in_pieces(
            page.items, lambda some: [PlaylistJson.of(each, self.ctx) for each in some]
        )
        return PlaylistPage(shown, page.total, paging.limit, paging.offset)

    @route("POST /playlists", access="guest", status=201)
    async def create_playlist(self, body: NewPlaylist, identity: Identity) -> PlaylistJson:
        """Make an empty or a smart playlist, as only members may.

        Songloft's player, when it makes one for its hearts, is given the caller's favourites.
        """
        if id := built_in.meant_by(body.type, body.name, body.description):
            return PlaylistJson.of(await self.playlists.get(identity.viewer, id), self.ctx)
        identity.user.require("member")
        made = await self.playlists.create(
            identity.viewer,
            body.name,
            type=body.type,
            description=body.description or "",
            cover_url=covers.address(identity.viewer, body.cover_url),
            hidden="hidden" in (body.labels or ()),
            public=body.public,
            contributor_ids=await self._user_ids(body.contributors, identity) or (),
            rules=body.rules,
        )
        return PlaylistJson.of(made, self.ctx)

    @route("GET /playlists/people", access="member")
    async def list_people(self) -> People:
        """Those to whom a playlist can be opened: everyone but the guests."""
        return People([user.name for user in self.ctx.users.all() if user.may("member")])

    @route("POST /playlists/batch-delete", access="guest")
    async def delete_playlists(self, body: PlaylistBatch, identity: Identity) -> PlaylistsDeleted:
        """Delete several playlists. Built-in and unknown ones, and those of others, are skipped."""
        ids, with_songs = some_ids(body.ids, "ids"), bool(body.delete_songs)
        counts = await self.playlists.delete_many(identity.viewer, ids, with_songs=with_songs)
        return PlaylistsDeleted(*counts)

    @route("PUT /playlists/reorder", access="guest")
    async def reorder_playlists(self, body: PlaylistOrder, identity: Identity) -> Message:
        """Reorder some playlists among themselves."""
        await self.playlists.reorder(identity.viewer, some_ids(body.playlist_ids, "playlist_ids"))
        return Message("The playlists are reordered")

    @route("GET /playlists/{id}", access="guest")
    async def get_playlist(self, id: int, identity: Identity) -> PlaylistJson:
        """One playlist."""
        return PlaylistJson.of(await self.playlists.get(identity.viewer, id), self.ctx)

    @route("PUT /playlists/{id}", access="guest")
    async def edit_playlist(self, id: int, body: PlaylistEdit, identity: Identity) -> PlaylistJson:
        """Edit a playlist. Of a built-in one, only the cover changes.

        An owner who is a guest may only make it private, and take contributors off.
        """
        name, description = (None, None) if id in BUILT_IN else (body.name, body.description)
        cover = await self._chosen_cover(body, identity)
        await self.playlists.edit(
            identity.viewer,
            id,
            name=name,
            description=description,
            cover=cover,
            public=body.public,
            contributor_ids=await self._user_ids(body.contributors, identity),
            rules=body.rules,
        )
        return await self.get_playlist(id, identity)

    async def _user_ids(self, names: list[str] | None, identity: Identity) -> list[int] | None:
        if names is None:
            return None
        ids = []
        for name in set(names):
            # To a guest, a name that nobody has is refused like any other that is new.
            if not (user := await self.ctx.users.find(name)) and identity.user.may("member"):
                raise Invalid(f"contributors: there is no user named {name!r:.80}")
            ids.append(user.id if user else 0)
        return ids

    async def _chosen_cover(self, body: PlaylistEdit, identity: Identity) -> Cover | None:
        if body.cover_song_id:
            return await covers.of_song(self.ctx, identity.viewer, body.cover_song_id)
        if url := covers.address(identity.viewer, body.cover_url):
            return Cover(url=url)
        return Cover() if "" in (body.cover_url, body.cover_path) else None

    @route("DELETE /playlists/{id}", access="guest")
    async def delete_playlist(
        self, id: int, identity: Identity, delete_songs: bool = False
    ) -> PlaylistDeleted:
        """`delete_songs` also deletes the remote songs and radios that are then in no playlist."""
        deleted_songs = await self.playlists.delete_one(
            identity.viewer, id, with_songs=delete_songs
        )
        return PlaylistDeleted("The playlist is deleted", deleted_songs)

    @route("PUT /playlists/{id}/sort", access="guest")
    async def set_view(self, id: int, body: View, identity: Identity) -> Message:
        """Remember the order that a player shows it in. The songs' positions do not change."""
        await self.playlists.set_view(
            identity.viewer, id, body.sort_by or "", body.sort_order or ""
        )
        return Message("The order is saved")

    @route("PUT /playlists/{id}/visibility", access="guest")
    async def set_visibility(self, id: int, body: Visibility, identity: Identity) -> PlaylistJson:
        """Hide a playlist and its songs from the caller's lists, or show them again."""
        await self.playlists.hide(identity.viewer, id, body.hidden)
        return await self.get_playlist(id, identity)

    @route("PUT /playlists/{id}/pin", access="guest")
    async def pin_playlist(self, id: int, body: PlaylistPin, identity: Identity) -> PlaylistJson:
        """Pin a playlist to the top of the list, or unpin it."""
        await self.playlists.pin(identity.viewer, id, body.pinned)
        return await self.get_playlist(id, identity)

    @route("POST /playlists/{id}/touch", access="guest")
    async def touch_playlist(self, id: int, identity: Identity) -> Message:
        """Note that a playlist is being played."""
        await self.playlists.touch(identity.viewer, id)
        return Message("The playlist is marked as played")

    @route("POST /playlists/{id}/cover", access="member")
    async def upload_cover(self, id: int, request: web.Request, identity: Identity) -> PlaylistJson:
        """Set the cover from the multipart field `file`."""
        image = await read_upload(request, covers.LARGEST_IMAGE)
        await self.playlists.edit(identity.viewer, id, cover=Cover(image=image))
        return await self.get_playlist(id, identity)

    @route("GET /playlists/{id}/cover", access="guest", media=True)
    async def playlist_cover(
        self, id: int, request: web.Request, identity: Identity, w: int = 0
    ) -> web.Response:
        """Its own cover, or else the first among its songs. `w` is as for a song."""
        playlist = await self.playlists.get(viewer := identity.viewer, id)
        # The server does not call itself in answer to its own call, which could go on for ever.
        is_loop = identity.is_plugin and playlist.cover_url.startswith("/")
        must_fetch = playlist.cover_url and not is_loop
        name = await covers.fetch(self.ctx, viewer, playlist) if must_fetch else playlist.cover
        return await self.ctx.services.get(COVERS).respond(request, name, w)
