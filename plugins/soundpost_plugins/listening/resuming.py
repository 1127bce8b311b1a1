"""Where to take listening up again: bookmarks and the queue. Positions are in seconds."""

import time
from collections.abc import Iterable, Sequence
from datetime import datetime

from attrs import frozen

from soundpost import (
    Context,
    Identity,
    Invalid,
    NoSettings,
    NotFound,
    checked_text,
    library,
    route,
    timestamp,
)
from soundpost_plugins.listening.api import move_bookmark
from soundpost_plugins.songs.api import SongJson

LONGEST_QUEUE = 100_000
LATEST_POSITION = 10**7


@frozen
class BookmarkChange:
    position: float
    comment: str | None = None


@frozen(kw_only=True)
class BookmarkJson:
    song: SongJson
    position: float
    comment: str
    created_at: datetime
    changed_at: datetime


@frozen
class Bookmarks:
    bookmarks: Iterable[BookmarkJson]


@frozen
class QueueChange:
    """`current` is an index into `song_ids`, and `player` a name for whoever saves it."""

    song_ids: list[int]
    current: int = 0
    position: float = 0.0
    player: str = ""


@frozen(kw_only=True)
class QueueJson:
    song_ids: list[int]
    current: int
    position: float
    player: str
    changed_at: datetime | None


def _milliseconds(position: float) -> int:
    if not 0 <= position <= LATEST_POSITION:
        raise Invalid(f"position must be between 0 and {LATEST_POSITION} seconds")
    return round(position * 1000)


class ResumeRoutes:
    ctx: Context[NoSettings]

    @route("GET /bookmarks", access="guest")
    async def list_bookmarks(self, identity: Identity) -> Bookmarks:
        """The songs that have a position to resume at, the latest first."""

        def read() -> Bookmarks:
            found = library.bookmarks(identity.viewer)

            def show(ids: Sequence[int]) -> list[BookmarkJson]:
                return [
                    BookmarkJson(
                        song=SongJson.of(song, self.ctx.services),
                        position=(found[song.id].position_ms or 0) / 1000,
                        comment=found[song.id].comment,
                        created_at=timestamp(found[song.id].bookmarked_at or 0),
                        changed_at=timestamp(found[song.id].bookmark_changed_at or 0),
                    )
                    for song in library.songs(identity.viewer).reload(ids)
                ]

            return Bookmarks(self.ctx.store.in_pieces(list(found), show))

        return await self.ctx.store.read(read, slow=True)

    @route("PUT /bookmarks/{id}", access="guest")
    async def put_bookmark(self, id: int, body: BookmarkChange, identity: Identity) -> None:
        """Remember where to resume a song. Without a `comment`, it keeps the one that it has."""
        comment = body.comment and checked_text(body.comment, "comment")
        await self._bookmark(id, identity, _milliseconds(body.position), comment)

    @route("DELETE /bookmarks/{id}", access="guest")
    async def delete_bookmark(self, id: int, identity: Identity, keep_note: bool = False) -> None:
        """Forget where to resume a song. With `keep_note`, one with a comment goes to the start."""
        await self._bookmark(id, identity, None, None if keep_note else "")

    async def _bookmark(
        self, id: int, identity: Identity, ms: int | None, comment: str | None
    ) -> None:
        def write() -> bool:
            if comment is None:
                return move_bookmark(identity.viewer, id, ms)
            return library.bookmark(identity.viewer, id, ms, comment)

        if not await self.ctx.store.write(write):
            raise NotFound(f"There is no song {id}")

    @route("GET /queue", access="guest")
    async def get_queue(self, identity: Identity) -> QueueJson:
        """The queue that any of the user's players saved last."""
        queue = await self.ctx.store.read(lambda: library.queue(identity.viewer), slow=True)
        return QueueJson(
            song_ids=queue.song_ids,
            current=queue.current,
            position=queue.position_ms / 1000,
            player=queue.changed_by,
            changed_at=timestamp(queue.changed_at) if queue.changed_at else None,
        )

    @route("PUT /queue", access="guest")
    async def put_queue(self, body: QueueChange, identity: Identity) -> None:
        """Save the queue, for another player to take up."""
        if len(body.song_ids) > LONGEST_QUEUE:
            raise Invalid(f"song_ids may hold at most {LONGEST_QUEUE} ids")
        if not 0 <= body.current < max(len(body.song_ids), 1):
            raise Invalid(f"current must be below {len(body.song_ids)}, the number of songs")
        queue = library.Queue(
            song_ids=body.song_ids,
            current=body.current,
            position_ms=_milliseconds(body.position),
            changed_by=checked_text(body.player, "player"),
            changed_at=time.time(),
        )
        await self.ctx.store.write(lambda: library.save_queue(identity.viewer, queue))
