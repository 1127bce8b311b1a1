"""Searching and browsing the sources."""

from typing import Any

from attrs import frozen

from soundpost import (
    Context,
    Hooks,
    Identity,
    Invalid,
    NotFound,
    Query,
    SourceError,
    checked_url,
    hookspecs,
    route,
)
from soundpost_plugins.orchestrator.searching import USUAL_LIMIT, Hit, Searcher
from soundpost_plugins.orchestrator.settings import OrchestratorSettings

LONGEST_KEYWORD = 1000
MOST_RESULTS = 200
LONGEST_PAGE = 500


@frozen(kw_only=True)
class FoundSong:
    """Ready to be posted to `/songs/remote`."""

    title: str
    artist: str
    album: str
    duration: float
    cover_url: str
    plugin_entry_path: str
    source_data: str
    dedup_key: str
    isrc: str = ""
    musicbrainz_recording_id: str = ""
    lyric_remote_url: str = ""
    fields: dict[str, Any] | None = None

    @classmethod
    def of(cls, hit: Hit) -> "FoundSong":
        found = hit.candidate
        return cls(
            title=found.title,
            artist=found.artist,
            album=found.album,
            duration=float(found.duration or 0),
            cover_url=found.cover_url,
            plugin_entry_path=hit.plugin,
            source_data=hit.source.source_data,
            dedup_key=found.key,
            isrc=found.isrc,
            musicbrainz_recording_id=found.musicbrainz_recording_id,
            lyric_remote_url=found.lyric_url,
            fields=dict(found.fields) or None,
        )


@frozen
class SourceFailure:
    plugin_entry_path: str
    error: str


@frozen
class SearchResults:
    results: list[FoundSong]
    errors: list[SourceFailure]


@frozen(kw_only=True)
class SourceInfo:
    name: str
    summary: str
    can_search: bool
    can_browse: bool
    can_resolve: bool
    needs_settings: bool


@frozen
class SourceList:
    sources: list[SourceInfo]


@frozen
class FolderJson:
    path: str
    name: str
    cover_url: str


@frozen
class FolderPage:
    folders: list[FolderJson]
    results: list[FoundSong]
    next_cursor: str | None


class SourceRoutes:
    ctx: Context[OrchestratorSettings]
    searcher: Searcher

    def _allowed(self, identity: Identity) -> Hooks:
        """The hooks of the sources that the caller's limits allow."""
        names = (each.name for each in self.ctx.plugins.all())
        return self.ctx.hooks.only(*filter(identity.user.limits.allow_source, names))

    @route("GET /sources", access="add_remote_songs")
    async def list_sources(self, identity: Identity) -> SourceList:
        """The running sources, and what each can do."""
        providers = self._allowed(identity).providers
        sources = [
            SourceInfo(
                name=name,
                summary=self.ctx.plugins.info(name).summary,
                can_search=name in providers(hookspecs.search),
                can_browse=name in providers(hookspecs.browse),
                can_resolve=name in providers(hookspecs.resolve_link),
                needs_settings=bool(self.ctx.config.missing(name)),
            )
            for name in sorted(providers(hookspecs.fetch_url))
        ]
        return SourceList(sources)

    @route("GET /sources/{name}/browse", access="add_remote_songs")
    async def browse_source(
        self,
        identity: Identity,
        name: str,
        path: str = "",
        cursor: str | None = None,
        limit: int = 100,
    ) -> FolderPage:
        """One page of a source's folder, by default its top one. `cursor` turns the page."""
        identity.user.require_source(name)
        if self.ctx.plugins.info(name).running and name not in self.ctx.hooks.providers(
            hookspecs.browse
        ):
            raise NotFound(f"{name} cannot be browsed")
        limit = min(limit, LONGEST_PAGE) if limit > 0 else LONGEST_PAGE
        page = await self.ctx.hooks.one(
            name, hookspecs.browse, path=path, cursor=cursor, limit=limit
        )
        folders = [FolderJson(each.path, each.name, each.cover_url) for each in page.folders]
        return FolderPage(
            folders, [FoundSong.of(Hit(name, song)) for song in page.songs], page.next_cursor
        )

    @route("GET /sources/resolve", access="add_remote_songs")
    async def resolve_pasted_link(self, identity: Identity, url: str) -> SearchResults:
        """The songs behind a pasted link, from the sources that know it."""
        link = checked_url(url if "://" in url else f"https://{url.strip()}", "url")
        outcomes = await self._allowed(identity).configured().each(hookspecs.resolve_link, url=link)
        errors = [SourceFailure(each.plugin, str(each.error)) for each in outcomes if each.error]
        if all(each.value is None for each in outcomes):
            if not errors:
                raise NotFound(
                    "No source knows this link. A link to an audio file can be added as it is."
                )
            is_absent = all(isinstance(each.error, NotFound | None) for each in outcomes)
            why = " ".join(f"{each.plugin_entry_path}: {each.error}" for each in errors)
            raise (NotFound if is_absent else SourceError)(why)
        hits = [Hit(each.plugin, song) for each in outcomes for song in each.value or ()]
        return SearchResults(list(map(FoundSong.of, hits)), errors)

    @route("GET /sources/search", access="add_remote_songs")
    async def search_sources(
        self, identity: Identity, keyword: str, limit: int = USUAL_LIMIT
    ) -> SearchResults:
        """Search every source, for up to `limit` songs from each."""
        if not 0 < len(keyword.strip()) <= LONGEST_KEYWORD:
            raise Invalid(f"keyword must have between 1 and {LONGEST_KEYWORD} characters")
        query = Query(text=keyword.strip())
        plugins = self._allowed(identity).configured().providers(hookspecs.search)
        limit = min(limit, MOST_RESULTS) if limit > 0 else USUAL_LIMIT
        found = await self.searcher.search(query, plugins, limit)
        errors = [SourceFailure(*failure) for failure in found.errors.items()]
        return SearchResults(list(map(FoundSong.of, found.hits)), errors)
