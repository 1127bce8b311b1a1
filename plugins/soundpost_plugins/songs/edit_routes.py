"""Adding, editing and deleting songs."""

from collections.abc import Iterable, Sequence

from attrs import frozen

from soundpost import (
    Context,
    Identity,
    Invalid,
    Message,
    NewRadio,
    NewRemoteSong,
    NoSettings,
    NotFound,
    hookspecs,
    library,
    route,
)
from soundpost_plugins.songs import adding, editing, removal
from soundpost_plugins.songs.api import Deleted, SongJson
from soundpost_plugins.songs.editing import SongEdit

MOST_IDS = 100_000


@frozen
class Added:
    songs: Iterable[SongJson]
    count: int


@frozen
class BatchDelete:
    ids: list[int]
    delete_files: bool | None = None


class EditRoutes:
    ctx: Context[NoSettings]

    @route("POST /songs/remote", access="add_remote_songs", status=201)
    async def add_remote_songs(self, body: list[NewRemoteSong], identity: Identity) -> Added:
        """Add remote songs, all or none. An administrator also updates those that are known."""
        return await self._add(body, identity)

    @route("POST /songs/radio", access="add_remote_songs", status=201)
    async def add_radios(self, body: list[NewRadio], identity: Identity) -> Added:
        """Add radios, all or none. An administrator also updates those that are known."""
        return await self._add(body, identity)

    async def _add(self, batch: Sequence[NewRadio], identity: Identity) -> Added:
        user, sources = identity.user, self.ctx.hooks.providers(hookspecs.fetch_url)
        ids = await self.ctx.songs.change(lambda writer: adding.add(writer, batch, user, sources))
        every = library.songs(identity.viewer).with_missing()

        def load(some: Sequence[int]) -> list[SongJson]:
            return SongJson.all(every.load(some), self.ctx.services)

        def read() -> Added:
            seen = [id for (id,) in every.rows_of(ids, ["id"])]
            return Added(self.ctx.store.in_pieces(seen, load), len(seen))

        return await self.ctx.store.read(read)

    @route("PUT /songs/{id}")
    async def edit_song(self, id: int, body: SongEdit, identity: Identity) -> SongJson:
        """Edit a song. Its file is not touched, and the edit survives rescans."""
        song = await self.ctx.songs.get(id, identity.viewer)
        await self.ctx.songs.change(lambda writer: editing.edit(writer, song, body))
        return SongJson.of(await self.ctx.songs.get(id, identity.viewer), self.ctx.services)

    @route("DELETE /songs/{id}")
    async def delete_song(self, id: int, delete_files: bool = False) -> Message:
        """Delete a song. Unless its files are deleted too, the next scan adds them anew.

        A known duplicate that stays takes over its stars, plays and places in playlists.
        """
        if not await removal.delete_songs(self.ctx, [id], with_files=delete_files):
            raise NotFound(f"There is no song {id}")
        return Message("The song is deleted")

    @route("POST /songs/batch-delete")
    async def delete_songs(self, body: BatchDelete) -> Deleted:
        """Delete several songs. Unknown ids are skipped."""
        if not 0 < len(body.ids) <= MOST_IDS:
            raise Invalid(f"ids must hold between 1 and {MOST_IDS} songs")
        with_files = bool(body.delete_files)
        return Deleted(await removal.delete_songs(self.ctx, body.ids, with_files=with_files))
