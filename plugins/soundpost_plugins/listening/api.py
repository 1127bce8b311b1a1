"""Hearing what users play, and reporting it for a player."""

import asyncio
from collections.abc import Sequence
from typing import Any

from attrs import frozen

from soundpost import Context, NotFound, Song, SoundpostError, User, hookspec, library
from soundpost.library import Play, PlayKind, Viewer

PATIENCE = 3  # seconds for which a player's report waits for the plugins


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


def move_bookmark(viewer: Viewer, song_id: int, position_ms: int | None) -> bool:
    """Like `library.bookmark`, but a note stays. With None, a noted one goes to the start."""
    found = library.songs(viewer).with_missing().rows_of([song_id], ["id"])
    marks = library.marks(viewer, "song", [id for (id,) in found])
    note = "".join(mark.comment for mark in marks.values())
    return library.bookmark(viewer, song_id, (position_ms or 0) if note else position_ms, note)
