"""A song's copies: listing them, merging songs into one, and parting them again."""

from datetime import datetime

from attrs import frozen

from soundpost import Context, Identity, Invalid, Message, NoSettings, Song, route, timestamp
from soundpost.library import Copy, CopyStatus
from soundpost_plugins.songs import removal
from soundpost_plugins.songs.api import SongJson, SourceJson

MOST_MERGED = 100


@frozen(kw_only=True)
class CopyJson:
    """A file has a `file_path`, and anything else a `source`. The names are the copy's own."""

    id: int
    status: CopyStatus
    in_use: bool
    missing: bool
    title: str
    artist: str
    album: str
    duration: float
    format: str
    codec: str
    bit_rate: int
    sample_rate: int
    file_size: int
    added_at: datetime
    file_path: str = ""
    source: SourceJson | None = None
    pinned: bool = False
    damage: str = ""
    reason: str = ""

    @classmethod
    def of(cls, copy: Copy, song: Song) -> "CopyJson":
        return cls(
            **{name: getattr(copy, name) for name in _AS_STORED},
            **{name: copy.fields.get(name, "") for name in ("title", "artist", "album")},
            in_use=copy.id == song.copy_id,
            source=None if copy.path else SourceJson.of(copy.source),
            added_at=timestamp(copy.added_at),
        )


_AS_STORED = """
    id status missing duration format codec bit_rate sample_rate file_size file_path pinned damage
    reason""".split()


@frozen
class Copies:
    copies: list[CopyJson]


@frozen
class Merge:
    keep: int
    ids: list[int]
    delete_files: bool = False


class CopyRoutes:
    ctx: Context[NoSettings]

    @route("GET /songs/{id}/copies")
    async def list_copies(self, id: int, identity: Identity) -> Copies:
        """The ways to get a song's audio, in the order in which they are tried."""
        song = await self.ctx.songs.get(id, identity.viewer, or_missing=True)
        return Copies([CopyJson.of(copy, song) for copy in await self.ctx.songs.copies(song)])

    @route("POST /songs/merge")
    async def merge_songs(self, body: Merge, identity: Identity) -> SongJson:
        """Make several songs one. `delete_files` then deletes the files of all but `keep`."""
        if not 0 < len(body.ids) <= MOST_MERGED:
            raise Invalid(f"ids must hold between 1 and {MOST_MERGED} songs")
        if set(body.ids) == {body.keep}:
            raise Invalid(f"ids must name another song than {body.keep}, which is kept")
        for id in (body.keep, *body.ids):
            await self.ctx.songs.get(id, identity.viewer, or_missing=True)
        id = await removal.merge(self.ctx, body.keep, body.ids, delete_files=body.delete_files)
        return await self._song_json(id, identity)

    @route("POST /songs/{id}/copies/{copy_id}/split", status=201)
    async def split_copy(self, id: int, copy_id: int, identity: Identity) -> SongJson:
        """Make a copy a song of its own. Stars, plays and places in playlists stay behind."""
        song = await self.ctx.songs.get(id, identity.viewer, or_missing=True)
        removal.copy_among(await self.ctx.songs.copies(song), song.id, copy_id)
        new = await self.ctx.songs.change(lambda writer: writer.split(copy_id))
        return await self._song_json(new, identity)

    @route("DELETE /songs/{id}/copies/{copy_id}")
    async def delete_copy(
        self, id: int, copy_id: int, identity: Identity, delete_files: bool = False
    ) -> Message:
        """Remove one of a song's copies. A file that stays becomes a song at the next scan."""
        song = await self.ctx.songs.get(id, identity.viewer, or_missing=True)
        await removal.remove_copy(self.ctx, song.id, copy_id, with_file=delete_files)
        return Message("The copy is removed")

    async def _song_json(self, id: int, identity: Identity) -> SongJson:
        song = await self.ctx.songs.get(id, identity.viewer, or_missing=True)
        return SongJson.of(song, self.ctx.services)
