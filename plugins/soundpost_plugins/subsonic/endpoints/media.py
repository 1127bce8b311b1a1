"""Audio, covers and lyrics."""

import re
from contextlib import suppress

from aiohttp import web

from soundpost import Invalid, Profile, SourceError, fold, library
from soundpost.library import AllOf, Where
from soundpost_plugins.covers.api import COVERS
from soundpost_plugins.downloads.api import DOWNLOADS
from soundpost_plugins.lyrics.api import LYRICS, lines_of
from soundpost_plugins.playlists.api import PLAYLISTS
from soundpost_plugins.stream.api import PLAYER
from soundpost_plugins.subsonic import ids
from soundpost_plugins.subsonic.bundles import bundle_named, kind_of
from soundpost_plugins.subsonic.call import Call, endpoint
from soundpost_plugins.subsonic.documents import Document
from soundpost_plugins.subsonic.selections import albums_by
from soundpost_plugins.subsonic.structured_lyrics import structured

LOWEST_BIT_RATE, HIGHEST_BIT_RATE = 32, 100_000
SONGS_TRIED = 5  # of those with one name, for lyrics
_COVER = re.compile(r"cover-([0-9a-f]{64}\.[a-z]{3,4})")


@endpoint("stream", access="guest")
async def stream(call: Call) -> web.StreamResponse:
    format, limit = call.text("format").lower(), min(call.number("maxBitRate", 0), HIGHEST_BIT_RATE)
    if not re.fullmatch("[a-z0-9]{0,12}", format):
        raise Invalid("The parameter format must be an extension, such as mp3, or raw")
    offset = call.offset("timeOffset")
    if format == "raw":
        format, limit = "", 0
    profile = Profile(
        format=format, bit_rate=max(limit, LOWEST_BIT_RATE) if limit else None, offset=offset
    )
    wish = None if profile == Profile(format="") else profile
    id = ids.number_in(call.required("id"))
    return await call.ctx.services.get(PLAYER).respond(
        call.request,
        call.client,
        await call.ctx.songs.get(id, call.viewer, or_missing=True),  # another copy may stand in
        wish,
        with_size=call.flag("estimateContentLength", False),
    )


@endpoint("download", access="guest")
async def download(call: Call) -> web.StreamResponse:
    downloads, id = call.ctx.services.get(DOWNLOADS), call.required("id")
    if kind_of(id) == "song":
        return await downloads.song(call.request, call.client, await call.song())
    return await downloads.archive(call.request, call.user.id, await bundle_named(call, id))


@endpoint("getCoverArt", access="guest")
async def get_cover_art(call: Call) -> web.Response:
    name = await _cover_name(call, call.required("id"))
    return await call.ctx.services.get(COVERS).respond(call.request, name, call.number("size", 0))


async def _cover_name(call: Call, id: str) -> str:
    ctx, kind = call.ctx, id.partition("-")[0]
    if stored := _COVER.fullmatch(id):
        return "" if await ctx.songs.is_cover_hidden(stored[1], call.viewer) else stored[1]
    if kind == "playlist":
        return (await ctx.services.get(PLAYLISTS).get(call.viewer, ids.number_in(id, kind))).cover
    number = ids.number_in(id, kind if kind in ("album", "artist") else "song")
    if kind == "album" and (cover := (await ctx.songs.album(number, call.viewer)).cover):
        return cover
    if kind == "artist":
        artist = await ctx.songs.artist(number, call.viewer)
        if cover := await ctx.services.get(COVERS).of_artist(artist):
            return cover
    candidates = [number]
    if kind in ("album", "artist"):
        candidates = await call.read(lambda: _songs_to_picture(call, kind, number))
    songs = await ctx.songs.many(candidates, call.viewer)
    return await ctx.services.get(COVERS).of_song(songs[0]) if songs else ""


def _songs_to_picture(call: Call, kind: str, id: int) -> list[int]:
    """One with a stored cover or else an address for one. Through any, a provider may find one."""
    albums = [id] if kind == "album" else albums_by(call.viewer, id).ids(slice(100))
    songs = library.songs(call.viewer).where(Where("album_id", "in", albums))
    tests = Where("cover", "is_set"), Where("cover_url", "is_set"), AllOf()
    return next(filter(None, (songs.where(test).ids(slice(1)) for test in tests)), [])


@endpoint("getLyricsBySongId", access="guest")
async def get_lyrics_by_song_id(call: Call) -> Document:
    song = await call.song()
    lyrics = await call.ctx.services.get(LYRICS).of_song(song)
    about = {"displayArtist": song.artist, "displayTitle": song.title}
    enhanced = call.flag("enhanced", False)
    forms = structured(lyrics, song.language, enhanced=enhanced) if lyrics else []
    return {"lyricsList": {"structuredLyrics": [about | form for form in forms]}}


@endpoint("getLyrics", access="guest")
async def get_lyrics(call: Call) -> Document:
    named = library.songs(call.viewer).where(
        Where("sort_title", "is", fold(call.text("title"))),
        Where("artist", "has_words", call.text("artist")),
    )
    for song in await call.read(lambda: named.all(slice(SONGS_TRIED))):
        with suppress(SourceError):
            if lyrics := await call.ctx.services.get(LYRICS).of_song(song):
                text = "\n".join(line.text for line in lines_of(lyrics).lines)
                return {"lyrics": {"artist": song.artist, "title": song.title, "value": text}}
    return {"lyrics": {"value": ""}}
