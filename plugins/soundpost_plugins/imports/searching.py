"""Asking the sources for wanted songs, one song at a time."""

import asyncio
import time
from contextlib import suppress
from functools import partial

import orjson
from attrs import frozen

from soundpost import Context, NewRemoteSong, SoundpostError, User, library, raw_rows, setting
from soundpost.library import Criterion, Where, Writer
from soundpost_plugins.imports import matching, wanted
from soundpost_plugins.imports.run import SONGS, note, unlimited
from soundpost_plugins.imports.tables import MatchRow, RunRow
from soundpost_plugins.orchestrator.api import FINDER
from soundpost_plugins.playlists.api import PLAYLISTS

ASK_AGAIN_AFTER = 90 * 86_400
ROUND = 50  # songs of one user, before the next user's turn


@frozen
class ImportSettings:
    search_pause: float = setting(
        30.0,
        "Seconds between two searches of the sources for a wanted song. 0 is off.",
        minimum=0,
        maximum=86_400,
    )


def _due(sought: str, sources: list[str]) -> list[str]:
    asked, since = orjson.loads(sought or "{}"), time.time() - ASK_AGAIN_AFTER
    return [name for name in sources if asked.get(name, 0) < since]


class Search:
    def __init__(self, ctx: Context[ImportSettings]) -> None:
        self._ctx = ctx
        self._failed: set[int] = set()  # they wait until all others have had their turn

    async def round(self) -> None:
        """For each user who may add songs from sources, look for some of theirs."""
        ctx, has_asked = self._ctx, False
        for user in ctx.users.all():
            if not (sources := self._sources(user)):
                continue
            for id in await ctx.store.read(partial(self._next, user, sources), slow=True):
                has_asked = True
                with suppress(SoundpostError):  # a plugin is off, or the song has just gone
                    await self._ask(user.id, id)
                await asyncio.sleep(ctx.settings.search_pause)
        if not has_asked:
            self._failed.clear()

    def _sources(self, user: User) -> list[str]:
        finder = self._ctx.services.find(FINDER)
        return finder.sources(user) if finder and self._ctx.settings.search_pause else []

    def _next(self, user: User, sources: list[str]) -> list[int]:
        """Starred and listed songs first, then the most played. An unsure one may be here."""
        rows = wanted.waiting(user.id).where(MatchRow.candidate.is_null())
        pairs = raw_rows(rows.select(MatchRow.song, MatchRow.sought))
        if not (due := {id for id, sought in pairs if _due(sought, sources)} - self._failed):
            return []
        own = library.songs(unlimited(user)).with_missing()
        own = own.where(Where("id", "in", rows.select(MatchRow.song))).order_by("-play_count", "id")
        is_dear: Criterion = Where("starred_at", "is_set")
        if playlists := self._ctx.services.find(PLAYLISTS):
            is_dear |= playlists.songs_listed()
        ordered = dict.fromkeys([*own.where(is_dear).ids(), *own.ids()])
        return [id for id in ordered if id in due][:ROUND]

    async def _ask(self, user_id: int, id: int) -> None:
        ctx, user = self._ctx, await self._ctx.users.get(user_id)
        self._failed.add(id)
        row = await ctx.store.read(lambda: wanted.row_of(user.id, id))
        sources = _due(str(row.sought), self._sources(user))
        track = matching.as_candidate(wanted.track_in(str(row.track)))
        found, answered = await ctx.services.get(FINDER).find(track, sources)
        if found:
            song = await ctx.songs.change(partial(_add, user, id, found))
            is_seen = await ctx.songs.many([song], user.viewer)  # their filter may hide it
            if is_seen and str(song) not in str(row.refused).split():
                await ctx.songs.change(lambda writer: wanted.fulfil(writer, {id: song}))
        sought = orjson.loads(str(row.sought) or "{}") | dict.fromkeys(answered, time.time())
        await ctx.store.write(lambda: wanted.change(id, sought=orjson.dumps(sought).decode()))
        if len(answered) == len(sources):
            self._failed.discard(id)


def _add(user: User, wanted_id: int, found: NewRemoteSong, writer: Writer) -> int:
    """It counts as a link of the import, so that an undo takes it back."""
    run_id, newest = wanted.row_of(user.id, wanted_id).run_id, SONGS.totals(("max", "id"))[0][0]
    [id] = writer.upsert([found.columns()], update=False)
    if run := RunRow.get_or_none(id=run_id):
        note(run.id, "link", "", {"id": id, "is_new": id > newest}, user.id)
    return id
