"""The songs of a playlist over HTTP."""

from collections.abc import Iterable

from attrs import frozen

from soundpost import Context, Identity, Message, Paging, route
from soundpost_plugins.playlists.ordering import Key, SortAction
from soundpost_plugins.playlists.service import PlaylistService
from soundpost_plugins.playlists.settings import PlaylistSettings
from soundpost_plugins.playlists.wire import some_ids
from soundpost_plugins.songs.api import SongJson


@frozen
class EntryPage:
    songs: Iterable[SongJson]
    total: int
    limit: int
    offset: int


@frozen
class MissingSong:
    id: int
    title: str
    artist: str
    album: str
    duration: float


@frozen
class EntryIds:
    ids: list[int]
    total: int
    missing: list[MissingSong] | None = None


@frozen
class Entries:
    song_ids: list[int]


@frozen
class NewEntries:
    """With `added_by`, the owner puts back songs that a contributor had added."""

    song_ids: list[int]
    repeats: bool = False
    added_by: str = ""


@frozen
class EntriesAdded:
    message: str
    added: int
    skipped: int


@frozen
class EntryRemoved:
    """`added_by` is the contributor who had added it, and is blank for the owner."""

    message: str
    added_by: str


@frozen
class NamedEntry:
    """Without an `occurrence`, of which the first is 1, it means all of the song's entries."""

    song_id: int
    occurrence: int | None = None


@frozen
class Removal:
    entries: list[NamedEntry]


@frozen
class Sorting:
    action: SortAction


@frozen
class Move:
    """Where a song is in the playlist twice, an occurrence says which is meant. The first is 1."""

    song_id: int
    after_song_id: int | None = None
    occurrence: int = 1
    after_occurrence: int = 1


class EntryRoutes:
    """Open to guests for the sake of Favorites. The service says who may change which playlist."""

    ctx: Context[PlaylistSettings]
    playlists: PlaylistService

    @route("GET /playlists/{id}/songs", access="guest")
    async def list_entries(
        self,
        id: int,
        identity: Identity,
        paging: Paging,
        keyword: str = "",
        sort: str = "position",
        order: str = "asc",
    ) -> EntryPage:
        """List and search a playlist's songs. An unknown playlist has none."""
        songs, total = await self.playlists.songs(identity.viewer, id, keyword, sort, order, paging)
        return EntryPage(songs, total, paging.limit, paging.offset)

    @route("GET /playlists/{id}/song-ids", access="guest")
    async def entry_ids(
        self,
        id: int,
        identity: Identity,
        sort: str = "position",
        order: str = "asc",
        with_missing: bool = False,
    ) -> EntryIds:
        """The ids of all its songs.

        `with_missing` keeps its own order, and has missing and wanted songs in their places too.
        """
        if with_missing:
            ids, missing = await self.playlists.with_missing(identity.viewer, id)
            return EntryIds(ids, len(ids), [MissingSong(*row) for row in missing])
        ids = await self.playlists.sorted_ids(identity.viewer, id, sort, order)
        return EntryIds(ids, len(ids))

    @route("POST /playlists/{id}/songs", access="guest")
    async def add_entries(self, id: int, body: NewEntries, identity: Identity) -> EntriesAdded:
        """Append songs. Unknown and wrong-type ones are skipped, as are repeats unless asked."""
        songs = some_ids(body.song_ids, "song_ids")
        added = await self.playlists.add(
            identity.viewer, id, songs, repeats=body.repeats, by=body.added_by
        )
        return EntriesAdded("The songs are added", added, len(songs) - added)

    @route("PUT /playlists/{id}/songs/reorder", access="guest")
    async def reorder_entries(self, id: int, body: Entries, identity: Identity) -> Message:
        """Put all its songs in the order given."""
        await self.playlists.reorder_songs(identity.viewer, id, body.song_ids)
        return Message("The songs are reordered")

    @route("POST /playlists/{id}/songs/sort", access="guest")
    async def sort_entries(self, id: int, body: Sorting, identity: Identity) -> Message:
        """Reorder its songs by title, by the first number in the title, or at random."""
        await self.playlists.sort_songs(identity.viewer, id, body.action)
        return Message("The songs are sorted")

    @route("PUT /playlists/{id}/songs/move", access="guest")
    async def move_entry(self, id: int, body: Move, identity: Identity) -> Message:
        """Put one song after another, or first."""
        moved = Key(body.song_id, body.occurrence)
        after = (
            None if body.after_song_id is None else Key(body.after_song_id, body.after_occurrence)
        )
        await self.playlists.move_song(identity.viewer, id, moved, after)
        return Message("The song is moved")

    @route("DELETE /playlists/{id}/songs/{song_id}", access="guest")
    async def remove_entry(
        self, id: int, song_id: int, identity: Identity, occurrence: int | None = None
    ) -> EntryRemoved:
        """Take a song out of a playlist, or only one `occurrence` of it. The first is 1."""
        adders = await self.playlists.remove(identity.viewer, id, [(song_id, occurrence)])
        adder = adders[0] if adders else None
        return EntryRemoved("The song is removed", self.ctx.users.name_of(adder) if adder else "")

    @route("POST /playlists/{id}/songs/remove", access="guest")
    async def remove_entries(self, id: int, body: Removal, identity: Identity) -> Message:
        """Take many `entries` out of a playlist: all of them, or else none."""
        some_ids([each.song_id for each in body.entries], "entries")
        named = [(each.song_id, each.occurrence) for each in body.entries]
        await self.playlists.remove(identity.viewer, id, named)
        return Message("The songs are removed")
