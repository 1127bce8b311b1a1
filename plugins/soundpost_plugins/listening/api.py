"""Hearing what users play, and reporting it for a player."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from typing import Any

from attrs import frozen

from soundpost import Context, NotFound, Paging, Song, SoundpostError, User, hookspec, library
from soundpost.library import Play, PlayKind, Viewer

PATIENCE = 3  # seconds for which a player's report waits for the plugins
PLAYS_AT_ONCE = 20_000


@frozen(kw_only=True)
class PlayEvent:
    """A play as it was reported. `at` is in seconds since the epoch, and may be long ago."""

    song: Song
    user: User
    kind: PlayKind
    at: float
    client: str


@hookspec(deadline=10)
async def on_play(play: PlayEvent) -> None:
    """A user has started, finished or skipped a song, and that is stored."""


async def report_plays(ctx: Context[Any], user: User, plays: Sequence[Play]) -> None:
    """Store and count what a player reports, and call `on_play` for each play that is new.

    Raises `NotFound` only if none of the songs exists, since an app sends its offline plays at
    once. `library.record_plays` stores plays without any plugin hearing of them.
    """

    listeners = ctx.hooks.providers(on_play)

    def store() -> list[PlayEvent]:
        songs = library.songs(user.viewer).with_missing()
        new = library.record_plays(user.viewer, library.new_plays(user.viewer, plays))
        if plays and not new and not songs.load({play.song_id for play in plays}):
            raise NotFound(f"There is no song {plays[0].song_id}")
        if not listeners:
            return []
        by_id = {song.id: song for song in songs.load({play.song_id for play in new})}
        return [
            PlayEvent(
                song=by_id[p.song_id], user=user, kind=p.kind, at=p.played_at, client=p.client
            )
            for p in sorted(new, key=lambda play: play.played_at)
        ]

    async def tell(plugin: str, events: list[PlayEvent]) -> None:
        for event in events:
            try:
                await ctx.hooks.one(plugin, on_play, play=event)
            except SoundpostError as error:
                ctx.log.warning("%s missed a play: %s", plugin, error)

    async def store_and_tell() -> None:
        events = await ctx.store.write(store)
        if telling := [ctx.jobs.spawn(tell(name, events)) for name in listeners]:
            await asyncio.wait(telling, timeout=PATIENCE)

    # A cancelled write still commits, so what follows it must not be cancelled either.
    await asyncio.shield(store_and_tell())


def every_play(viewer: Viewer, kind: PlayKind | None = None) -> Iterator[Play]:
    """All of a history, the newest first, with only a piece in memory. Use it in a transaction."""
    # By periods that suit how densely the plays lie, since each page at an offset reads them all.
    until, start, span = None, time.time(), 2.0**22
    while True:
        since = start - span if start > span else None
        paging = Paging(limit=PLAYS_AT_ONCE) if span > 1 else None
        page = library.plays(viewer, paging, kind, with_missing=True, since=since, until=until)
        if page.total > len(page.items):
            span *= PLAYS_AT_ONCE / page.total / 2
            continue
        yield from page.items
        if since is None:
            return
        until = start = since
        span *= 2 if page.total < PLAYS_AT_ONCE / 2 else 1


def move_bookmark(viewer: Viewer, song_id: int, position_ms: int | None) -> bool:
    """Like `library.bookmark`, but a note stays. With None, a noted one goes to the start."""
    found = library.songs(viewer).with_missing().rows_of([song_id], ["id"])
    marks = library.marks(viewer, "song", [id for (id,) in found])
    note = "".join(mark.comment for mark in marks.values())
    return library.bookmark(viewer, song_id, (position_ms or 0) if note else position_ms, note)
