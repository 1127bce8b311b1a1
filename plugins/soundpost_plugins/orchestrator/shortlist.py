"""Picking, from all that the library and the sources offer, what could stand in for a song."""

import asyncio
from collections.abc import Mapping
from functools import partial

from attrs import frozen
from yarl import URL

from soundpost import Candidate, Context, Query, Song, hookspecs, library
from soundpost.library import Copy
from soundpost_plugins.orchestrator import lending, matching
from soundpost_plugins.orchestrator.health import Health
from soundpost_plugins.orchestrator.matching import Recording
from soundpost_plugins.orchestrator.searching import Hit, Searcher
from soundpost_plugins.orchestrator.settings import OrchestratorSettings


@frozen
class Shortlist:
    """The candidates in the order of trying, and a line on each source that gave none."""

    hits: list[Hit]
    notes: dict[str, str]


@frozen
class _Judged:
    hit: Hit
    is_unsure: bool
    shared: int
    similarity: float
    refusal: str


def recording(of: Song | Candidate) -> Recording:
    return Recording(
        title=of.title,
        artist=of.artist,
        album=of.album,
        file_name=of.file_name if isinstance(of, Candidate) else of.file_path or URL(of.url).name,
        duration=of.duration,
        isrc=of.isrc,
        musicbrainz_recording_id=of.musicbrainz_recording_id,
        explicit=str((of.fields if isinstance(of, Candidate) else of.tags).get("explicit", "")),
    )


def query_for(song: Song | Candidate) -> Query:
    return Query(
        text=matching.search_text(recording(song)),
        title=song.title,
        artist=song.artist,
        album=song.album or None,
        duration=song.duration or None,
        isrc=song.isrc or None,
    )


async def shortlist(
    ctx: Context[OrchestratorSettings],
    health: Health,
    searcher: Searcher,
    song: Song,
    origin: Copy,
    barred: Mapping[str, str],
    attempts: int,
) -> Shortlist:
    """`barred` gives the reason for each source that will not do, by its digest."""
    sources = ctx.hooks.configured().providers(hookspecs.search)
    others = await ctx.store.read(
        lambda: [n for n in sources if n != song.plugin and library.allows_source(song.sees, n)]
    )
    query = query_for(song)
    near = await ctx.store.read(partial(lending.hits, song, origin, query), slow=True)
    results = await searcher.search(query, others)
    judged = await asyncio.to_thread(_judge, song, near + results.hits, barred, ctx.settings)

    def order(each: _Judged) -> tuple[bool, int, bool, float]:
        rank = each.similarity * health.trust(plugin := each.hit.plugin)
        return each.is_unsure, -each.shared, plugin != lending.LIBRARY, -rank

    judged.sort(key=order)
    hits = list({each.hit.source.digest: each.hit for each in judged if not each.refusal}.values())
    # Ranked by its record, a source on trial would never be reached, and never recover.
    if trial := next((hit for hit in hits if health.is_on_trial(hit.plugin)), None):
        hits.insert(0, hits.pop(hits.index(trial)))
    nearest = {
        each.hit.plugin: f"{each.hit.candidate.title!r:.80} {each.refusal}"
        for each in sorted(judged, key=lambda each: each.similarity)
    }
    notes = {
        name: results.errors.get(name) or nearest.get(name, "It does not have the song")
        for name in dict.fromkeys([*others, *nearest])
        if all(hit.plugin != name for hit in hits)
    }
    # Copies on a disk that is away must not use up the places of the sources.
    borrowed = [hit for hit in hits if hit.plugin == lending.LIBRARY][: ctx.settings.max_candidates]
    places = min(attempts, ctx.settings.max_candidates)
    elsewhere = [hit for hit in hits if hit.plugin != lending.LIBRARY][:places]
    return Shortlist([hit for hit in hits if hit in borrowed or hit in elsewhere], notes)


def _judge(
    song: Song, hits: list[Hit], barred: Mapping[str, str], settings: OrchestratorSettings
) -> list[_Judged]:
    wanted, judged = recording(song), []
    for hit in hits:
        compared = matching.compare(wanted, found := recording(hit.candidate), settings)
        refusal = barred.get(hit.source.digest, "")
        if compared.verdict == "different":
            refusal = f"is not the same recording: {compared.reason}"
        rank = matching.rank(wanted, found, settings)
        judged.append(_Judged(hit, compared.verdict != "same", *rank, refusal))
    return judged
