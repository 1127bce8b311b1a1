"""Each user's wanted songs, and their say on the unsure ones."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from attrs import frozen

from soundpost import (
    Context,
    Identity,
    Message,
    Paging,
    Song,
    library,
    raw_rows,
    route,
)
from soundpost.library import Viewer, Where, Writer
from soundpost_plugins.imports import wanted
from soundpost_plugins.imports.tables import MatchRow


@frozen(kw_only=True)
class Named:
    id: int
    title: str
    artist: str
    album: str
    duration: float

    @classmethod
    def of(cls, song: Song) -> "Named":
        names = {name: getattr(song, name) for name in ("id", "title", "artist", "album")}
        return cls(**names, duration=song.duration)


@frozen(kw_only=True)
class WantedSong:
    """`candidate` is a song that may be it."""

    song: Named
    starred: bool
    play_count: int
    candidate: Named | None


@frozen
class WantedPage:
    wanted: Iterable[WantedSong]
    total: int


@frozen
class Choice:
    song_id: int


class WantedRoutes:
    ctx: Context[Any]

    @route("GET /wanted", access="guest")
    async def list_wanted(
        self, identity: Identity, paging: Paging, unsure: bool = False
    ) -> WantedPage:
        """Your songs that are not here, the most played first. `unsure` ones have a candidate."""
        own = Viewer(identity.user_id, role=identity.viewer.role)
        blanks, seen = library.songs(own).with_missing(), library.songs(identity.viewer)

        def show(candidates: Mapping[int, int], ids: Sequence[int]) -> list[WantedSong]:
            others = {s.id: Named.of(s) for s in seen.load(filter(None, map(candidates.get, ids)))}
            return [
                WantedSong(
                    song=Named.of(song),
                    starred=song.starred_at is not None,
                    play_count=song.play_count,
                    candidate=others.get(candidates.get(song.id, 0)),
                )
                for song in blanks.reload(ids)
            ]

        def read() -> WantedPage:
            rows = wanted.waiting(own.user_id)
            pairs = raw_rows(rows.select(MatchRow.song, MatchRow.candidate))
            there = {id for (id,) in seen.rows_among("id", {c for _, c in pairs if c}, ["id"])}
            candidates = {id: candidate for id, candidate in pairs if candidate in there}
            ids = set(candidates) if unsure else {id for id, _ in pairs}
            mine = blanks.where(Where("id", "in", rows.select(MatchRow.song)))
            ordered = [id for id in mine.order_by("-play_count", "id").ids() if id in ids]
            listed = self.ctx.store.in_pieces(ordered[paging.window], partial(show, candidates))
            return WantedPage(listed, len(ordered))

        return await self.ctx.store.read(read, slow=True)

    @route("POST /wanted/{id}/confirm", access="guest")
    async def confirm_wanted(self, id: int, identity: Identity, body: Choice) -> Message:
        """Say which song it is. That one gets its marks and its places in playlists."""
        song = await self.ctx.songs.get(body.song_id, identity.viewer)

        def confirm(writer: Writer) -> None:
            wanted.fulfil(writer, {wanted.row_of(identity.user_id, id).song_id: song.id})

        await self.ctx.songs.change(confirm)
        return Message(f"{song.title} has taken its place")

    @route("POST /wanted/{id}/reject", access="guest")
    async def reject_wanted(self, id: int, identity: Identity) -> Message:
        """Its candidate is another recording, and is not offered for it again."""

        def reject() -> None:
            row = wanted.row_of(identity.user_id, id)
            refused = f"{row.refused} {row.candidate_id or ''}".strip()
            wanted.change(id, candidate=None, refused=refused)

        await self.ctx.store.write(reject)
        return Message("It is still wanted")

    @route("DELETE /wanted/{id}", access="guest")
    async def remove_wanted(self, id: int, identity: Identity) -> Message:
        """Stop wanting it. Its marks and its places in playlists go too."""

        def remove(writer: Writer) -> None:
            wanted.remove(writer, [wanted.row_of(identity.user_id, id).song_id])

        await self.ctx.songs.change(remove)
        return Message("It is no longer wanted")
