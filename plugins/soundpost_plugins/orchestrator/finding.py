"""Looking in the sources for a recording that the library lacks."""

import asyncio
from collections.abc import Collection

from attrs import asdict

from soundpost import Candidate, Context, NewRemoteSong, User, hookspecs
from soundpost_plugins.orchestrator import matching
from soundpost_plugins.orchestrator.searching import Hit, Searcher
from soundpost_plugins.orchestrator.settings import OrchestratorSettings
from soundpost_plugins.orchestrator.shortlist import query_for, recording
from soundpost_plugins.orchestrator.source_routes import FoundSong


class Finder:
    def __init__(self, ctx: Context[OrchestratorSettings], searcher: Searcher) -> None:
        self._ctx, self._searcher = ctx, searcher

    def sources(self, user: User) -> list[str]:
        names = self._ctx.hooks.configured().providers(hookspecs.search)
        return list(filter(user.limits.allow_source, names)) if user.may("add_remote_songs") else []

    async def find(
        self, wanted: Candidate, sources: Collection[str]
    ) -> tuple[NewRemoteSong | None, list[str]]:
        results = await self._searcher.search(query_for(wanted), sources)
        hit = await asyncio.to_thread(self._best, wanted, results.hits)
        found = NewRemoteSong(**asdict(FoundSong.of(hit))) if hit else None
        return found, [name for name in sources if name not in results.errors]

    def _best(self, wanted: Candidate, hits: list[Hit]) -> Hit | None:
        ours, settings = recording(wanted), self._ctx.settings
        ranked: dict[tuple[int, float], Hit] = {}
        for hit in hits:
            theirs = recording(hit.candidate)
            if matching.compare(ours, theirs, settings).verdict == "same":
                ranked.setdefault(matching.rank(ours, theirs, settings), hit)
        return ranked[max(ranked)] if ranked else None
