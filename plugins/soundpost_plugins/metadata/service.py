"""Deciding what is missing, and so may be looked up."""

import asyncio
from typing import Any

import orjson

from soundpost import (
    Album,
    Context,
    Description,
    Lyrics,
    Paging,
    Song,
    library,
    same_name,
)
from soundpost.library import UNKNOWN_ARTIST, VARIOUS_ARTISTS, Artist, Has, Where
from soundpost_plugins.metadata import answers, questions
from soundpost_plugins.metadata.api import Ranking, StoredPicture
from soundpost_plugins.metadata.lookups import Lookups
from soundpost_plugins.metadata.questions import KINDS, Kind, Question
from soundpost_plugins.metadata.settings import MetadataSettings

SONGS_SHOWN = 200
ARTISTS_SONGS_SHOWN = 1000
NO_ONE = (VARIOUS_ARTISTS, UNKNOWN_ARTIST)  # a service would describe some band of that name


class MetadataService:
    def __init__(self, ctx: Context[MetadataSettings], lookups: Lookups) -> None:
        self._ctx = ctx
        self._lookups = lookups

    @property
    def finds_lyrics(self) -> bool:
        return bool(self._lookups.finders("lyrics"))

    @property
    def finds_covers(self) -> bool:
        return bool(self._lookups.finders("cover"))

    @property
    def finds_descriptions(self) -> bool:
        return bool(self._lookups.finders("description"))

    @property
    def finds_pictures(self) -> bool:
        return bool(self._lookups.finders("picture"))

    @property
    def finds_similar_artists(self) -> bool:
        return bool(self._lookups.finders("similar_artists"))

    async def lyrics(self, song: Song, *, refresh: bool = False) -> Lyrics | None:
        if not self.finds_lyrics or song.kind in ("radio", "episode"):
            return None
        if "lyric_source" in song.edited:  # what the owner has removed is not missing
            return None
        question = questions.lyrics_of(self._ctx.hooks, song)
        found = await self._lookups.answer(question, refresh=refresh)
        return Lyrics(**orjson.loads(found)) if found else None

    async def song_cover(self, song: Song) -> str:
        if not self.finds_covers or song.album_id is None or song.missing:
            return ""
        if "cover" in song.edited:
            return ""
        album = await self._ctx.songs.album(song.album_id)
        return album.cover or await self.album_cover(album)

    async def album_cover(self, album: Album) -> str:
        if not self.finds_covers or album.kind == "episode":
            return ""
        songs = await self._songs_of(album)
        if any(song.cover_url for song in songs) or all("cover" in s.edited for s in songs):
            return ""
        return await self._lookups.answer(questions.cover_of(self._ctx.hooks, album, songs))

    async def description(self, album: Album, *, wait: float | None = None) -> Description | None:
        if not self.finds_descriptions or album.kind == "episode":
            return None
        question = questions.description_of(self._ctx.hooks, album, await self._songs_of(album))
        found = await self._lookups.answer(question, wait=wait)
        return Description(**orjson.loads(found)) if found else None

    async def biography(self, artist: Artist, *, wait: float | None = None) -> Description | None:
        found = await self._about(artist, "biography", wait)
        return Description(**found) if found else None

    async def picture(self, artist: Artist, *, wait: float | None = None) -> StoredPicture | None:
        found = None if artist.cover else await self._about(artist, "picture", wait)
        return StoredPicture(**found) if found else None

    async def similar_artists(self, artist: Artist, *, wait: float | None = None) -> Ranking | None:
        found = await self._about(artist, "similar_artists", wait)
        return Ranking(**found) if found else None

    async def top_songs(self, artist: Artist, *, wait: float | None = None) -> Ranking | None:
        found = await self._about(artist, "top_songs", wait)
        return Ranking(**found) if found else None

    async def look_up(self, artist: Artist, *, wait: float | None = None) -> bool:
        asked = self.biography, self.picture, self.similar_artists, self.top_songs
        await asyncio.gather(*(ask(artist, wait=wait) for ask in asked))
        return any(self._lookups.is_running(kind, artist.id) for kind in KINDS["artist"])

    async def reject(self, kind: Kind, id: int) -> None:
        ctx = self._ctx
        if kind == "lyrics":
            question = questions.lyrics_of(ctx.hooks, await ctx.songs.get(id))
        elif kind in KINDS["artist"]:
            question = await self._question(await ctx.songs.artist(id), kind)
        else:
            album = await ctx.songs.album(id)
            about = questions.cover_of if kind == "cover" else questions.description_of
            question = about(ctx.hooks, album, await self._songs_of(album))
        await ctx.store.write(
            lambda: answers.record(ctx.services, question, answers.OWNER, "", None)
        )

    async def follow_merge(self, songs: list[Song]) -> None:
        """Hand the answers about merged songs, and about their albums, on to the kept ones."""
        ctx, hooks = self._ctx, self._ctx.hooks
        heirs: list[tuple[Question, int, str]] = []
        for kept in await ctx.songs.many([songs[0].id]):
            lyrics = questions.lyrics_of(hooks, kept)
            heirs += [(lyrics, song.id, questions.lyrics_of(hooks, song).names) for song in songs]
            others = {song.album_id for song in songs if song.album_id} - {kept.album_id}
            if others and kept.album_id and not kept.missing:
                album = await ctx.songs.album(kept.album_id)
                tracks = await self._songs_of(album)
                for about in (questions.cover_of, questions.description_of):
                    question = about(hooks, album, tracks)  # only a namesake's answers fit
                    heirs += [(question, id, question.names) for id in others]

        def hand_on() -> None:
            for heir in heirs:
                answers.inherit(ctx.services, *heir)

        await ctx.store.write(hand_on)

    async def _about(self, artist: Artist, kind: Kind, wait: float | None) -> Any:
        if not self._lookups.finders(kind) or any(same_name(artist.name, n) for n in NO_ONE):
            return None
        found = await self._lookups.answer(await self._question(artist, kind), wait=wait)
        return orjson.loads(found) if found else None

    async def _question(self, artist: Artist, kind: Kind) -> Question:
        store = self._ctx.store
        credited = library.songs().where(Where("credited", "is", artist.id))
        on_albums = library.songs().where(Has("album", Where("artist_id", "is", artist.id)))

        def known_by() -> object:
            rows = credited.totals(("count", "id"), by=["musicbrainz_artist_id"])
            # A finder may rank only the songs that it was shown.
            count = sum(songs for _, songs in rows) if kind == "top_songs" else 0
            return sorted(id for id, _ in rows if id), count

        def songs() -> list[Song]:
            first = slice(ARTISTS_SONGS_SHOWN)
            return credited.all(first) or on_albums.all(first)

        return questions.about_artist(
            self._ctx.hooks,
            kind,
            artist,
            await store.read(known_by),
            lambda: store.read(songs, slow=True),
        )

    async def _songs_of(self, album: Album) -> list[Song]:
        songs = library.songs().where(Where("album_id", "is", album.id))
        in_order = songs.order_by("place")
        return (await self._ctx.songs.find(in_order, Paging(limit=SONGS_SHOWN))).items
