"""Reporting plays, and the history that they make."""

import time
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal

from attrs import frozen

from soundpost import (
    Context,
    Identity,
    NoSettings,
    NotFound,
    Paging,
    checked_text,
    library,
    route,
    timestamp,
)
from soundpost.library import PlayKind
from soundpost_plugins.listening.api import report_plays
from soundpost_plugins.listening.periods import Days
from soundpost_plugins.songs.api import Deleted, SongJson, read_limit

ContextType = Literal["playlist", "genre", "artist", "album", "language", "style", "year", "decade"]
LONGEST_HISTORY = 50


@frozen
class PlayContext:
    """A playlist's id, or a facet's value."""

    context_type: ContextType
    context_key: str

    @property
    def pair(self) -> tuple[str, str]:
        return self.context_type, self.context_key


@frozen
class PlayedSong:
    song: SongJson
    played_at: datetime
    play_count: int


@frozen
class History:
    items: list[PlayedSong]
    total: int


@frozen
class PlayJson:
    song: SongJson
    kind: PlayKind
    played_at: datetime
    client: str


@frozen
class PlayPage:
    plays: Iterable[PlayJson]
    total: int
    limit: int
    offset: int


class HistoryRoutes:
    ctx: Context[NoSettings]

    @route("POST /songs/{id}/played", access="guest")
    async def played(
        self,
        id: int,
        identity: Identity,
        type: Literal["play", "finish", "skip"] = "finish",
        context_type: ContextType | None = None,
        context_key: str = "",
        at: float | None = None,
    ) -> None:
        """Report a play. `finish` is counted, and `play` goes into the history of its context.

        `at` is for a play that is reported late, in seconds since the epoch.
        """
        checked_text(context_key, "context_key")
        play = library.Play(
            song_id=(await self.ctx.songs.get(id, identity.viewer)).id,
            kind="start" if type == "play" else type,
            played_at=time.time() if at is None else min(max(at, 0), time.time()),
            client=identity.client_id,
            context_type=context_type or "",
            context_key=context_key,
        )
        await report_plays(self.ctx, identity.user, [play])

    @route("GET /plays", access="guest")
    async def list_plays(
        self, identity: Identity, paging: Paging, days: Days, kind: PlayKind = "finish"
    ) -> PlayPage:
        """Each time that a song was finished, started or skipped, the newest first."""
        since, until = days.period()

        def show(plays: Sequence[library.Play]) -> list[PlayJson]:
            ids = {play.song_id for play in plays}
            songs, merged = {s.id: s for s in self._songs(identity, ids)}, library.merged_ids(ids)
            return [
                PlayJson(song, play.kind, timestamp(play.played_at), play.client)
                for play in plays
                if (song := songs.get(merged.get(play.song_id, play.song_id)))
            ]

        def read() -> PlayPage:
            page = library.plays(identity.viewer, paging, kind, since=since, until=until)
            plays = self.ctx.store.in_pieces(page.items, show)
            return PlayPage(plays, page.total, paging.limit, paging.offset)

        return await self.ctx.store.read(read, slow=True)

    @route("GET /play-history", access="guest")
    async def play_history(
        self, context: PlayContext, identity: Identity, limit: str = ""
    ) -> History:
        """The songs last played from a playlist or a facet, newest first."""
        most = read_limit(limit, LONGEST_HISTORY, LONGEST_HISTORY)

        def read() -> History:
            rows = library.played_from(identity.viewer, context.pair, most)
            songs = self._songs(identity, [id for id, _, _ in rows])
            items = [
                PlayedSong(song, timestamp(at), times)
                for song, (_, at, times) in zip(songs, rows, strict=True)
            ]
            return History(items, len(items))

        return await self.ctx.store.read(read)

    @route("DELETE /play-history", access="guest")
    async def clear_history(self, context: PlayContext, identity: Identity) -> Deleted:
        """Forget one context's history."""
        return Deleted(await self._forget(identity, context))

    @route("DELETE /play-history/entry", access="guest")
    async def forget_play(self, context: PlayContext, song_id: int, identity: Identity) -> None:
        """Forget one song in one context."""
        if not await self._forget(identity, context, song_id):
            raise NotFound(f"Song {song_id} is not in this history")

    async def _forget(self, identity: Identity, context: PlayContext, id: int | None = None) -> int:
        viewer = identity.viewer
        return await self.ctx.store.write(lambda: library.forget_plays(viewer, context.pair, id))

    def _songs(self, identity: Identity, ids: Iterable[int]) -> list[SongJson]:
        return SongJson.all(library.songs(identity.viewer).load(ids), self.ctx.services)
