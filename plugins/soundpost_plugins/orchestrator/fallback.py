"""Fallback mode: finding a song's recording in the library or the other sources."""

import asyncio
import random
from functools import partial

from soundpost import Context
from soundpost_plugins.orchestrator import keeping, repository, waiting
from soundpost_plugins.orchestrator.fetch import Doubted, Failed, Fetch
from soundpost_plugins.orchestrator.health import Health
from soundpost_plugins.orchestrator.lending import LIBRARY
from soundpost_plugins.orchestrator.recent import Recent
from soundpost_plugins.orchestrator.repository import Sources
from soundpost_plugins.orchestrator.searching import Searcher
from soundpost_plugins.orchestrator.settings import OrchestratorSettings
from soundpost_plugins.orchestrator.shortlist import shortlist
from soundpost_plugins.stream.api import Delivery

NO_FILE = "Its file could not be read"


def listed(attempts: list[str]) -> str:
    return " ".join(f"{attempt.rstrip('.')}." for attempt in attempts)


class Fallback:
    def __init__(
        self, ctx: Context[OrchestratorSettings], health: Health, searcher: Searcher
    ) -> None:
        self._ctx = ctx
        self._health = health
        self._searcher = searcher
        self.searched = Recent()

    async def heal(
        self, sources: Sources, delivery: Delivery, attempts: list[str], *, caching: bool
    ) -> bool:
        """Deliver a substitute, or add to the song's own failed `attempts` why there is none."""
        settings, song = self._ctx.settings, sources.song
        if song.pinned:
            attempts.append("The song is pinned, so no other source was tried")
            return False
        if (
            earlier := self.searched.within(song.id, settings.heal_cooldown, song.sees)
        ) is not None:
            attempts += [*earlier, "The last search for another source was a short while ago"]
            return False
        excuse = f"{listed(attempts)} Another source is being sought; try again shortly.".lstrip()
        delivery.start_healing(settings.heal_wait, excuse)
        own_attempts = len(attempts)
        healed = await self._search_and_try(sources, delivery, attempts, caching)
        # Only now, so that a search which a skip called off can be made again.
        self.searched.mark(song.id, [] if healed else attempts[own_attempts:], song.sees)
        return healed

    async def _search_and_try(
        self, sources: Sources, delivery: Delivery, attempts: list[str], caching: bool
    ) -> bool:
        ctx, song, wanted = self._ctx, sources.song, sources.wanted
        reason = attempts[0] if sources.own else NO_FILE
        barred = {copy.digest: "has just failed" for copy in sources.copies}
        barred |= {copy.digest: "was undone by the owner" for copy in sources.rejected}
        unsure = await ctx.store.read(partial(waiting.rows, song.id))
        barred |= {row.digest: f"waits for review: {row.doubt}" for row in unsure}
        # However many copies a merge has brought, they leave a search its attempts.
        left = max(ctx.settings.max_attempts - 1 - bool(sources.substitutes), 0)
        found = await shortlist(
            ctx, self._health, self._searcher, wanted, sources.origin, barred, left
        )
        for index, hit in enumerate(found.hits):
            if index and LIBRARY not in (hit.plugin, found.hits[index - 1].plugin):
                await self._pause()
            fetch = Fetch(ctx, self._health, delivery, wanted, hit.source, found=hit.candidate)
            try:
                fetched = await fetch.run()
            except Failed as failure:
                attempts.append(f"{hit.plugin}: {failure}")
                if isinstance(failure, Doubted):
                    await ctx.store.write(
                        partial(waiting.add, sources.origin, failure.doubt, reason)
                    )
                continue
            delivery.song = None  # no copy has this audio until it is saved
            save = partial(repository.add_substitute, sources, fetched, hit.candidate, reason)
            await keeping.accept(ctx, delivery, song, fetched, save, caching=caching)
            ctx.log.info("Song %s now plays from %s. %s", song.id, hit.plugin, reason)
            return True
        attempts += [f"{plugin}: {note}" for plugin, note in found.notes.items()]
        return False

    async def _pause(self) -> None:
        longest = self._ctx.settings.max_pause
        await asyncio.sleep(random.uniform(min(self._ctx.settings.min_pause, longest), longest))
