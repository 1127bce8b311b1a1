"""What is known about an artist, and songs that go with others."""

import html
from collections import Counter

from soundpost import Album, Song, library
from soundpost.library import Artist, artist_id
from soundpost_plugins.artists.api import ARTISTS, About
from soundpost_plugins.mixes.api import MIXES, Start
from soundpost_plugins.subsonic import ids, links
from soundpost_plugins.subsonic.bundles import bundle_named, kind_of
from soundpost_plugins.subsonic.call import Call, endpoint
from soundpost_plugins.subsonic.documents import Document, without_blanks

MOST_SONGS = 500
NOT_PRESENT = "-1"  # the id that Subsonic gives an artist who is not in the library
IMAGE_WIDTHS = {"smallImageUrl": 150, "mediumImageUrl": 300, "largeImageUrl": 600}
_PLAIN = ("id", "name", "coverArt", "starred", "userRating")


@endpoint("getSimilarSongs", "getSimilarSongs2", access="guest")
async def get_similar_songs(call: Call) -> Document:
    start, count = await _start(call), call.number("count", 50)
    mixes = call.ctx.services.find(MIXES)
    mix = await mixes.mix(call.viewer, start, count) if mixes else []
    return {
        call.name.replace("getS", "s"): {"song": await call.read(lambda: call.views.songs(mix))}
    }


@endpoint("getTopSongs", access="guest")
async def get_top_songs(call: Call) -> Document:
    count, pages = min(call.number("count", 50), MOST_SONGS), call.ctx.services.find(ARTISTS)
    if call.text("id"):
        artist = await _artist_meant(call)
    else:
        artist = await _first_of(call, [artist_id(call.required("artist"))])
    top = (await pages.top_songs(call.viewer, artist)).ids if pages and artist else []
    return {"topSongs": {"song": await call.read(lambda: call.views.songs(top[:count]))}}


@endpoint("getArtistInfo", "getArtistInfo2", access="guest")
async def get_artist_info(call: Call) -> Document:
    key, count = call.name.replace("getA", "a"), call.number("count", 20)
    artist, pages = await _artist_meant(call), call.ctx.services.find(ARTISTS)
    if not (artist and pages):
        return {key: {"similarArtist": []}}
    about = await pages.about(call.viewer, artist)
    similar = await call.read(lambda: call.views.artists(about.similar.ids[:count]))
    if key == "artistInfo":  # these have no counts or roles
        similar = [{name: each[name] for name in _PLAIN if name in each} for each in similar]
    if call.flag("includeNotPresent", False):
        more = {"albumCount": 0} if key == "artistInfo2" else {}
        similar += [{"id": NOT_PRESENT, "name": name, **more} for name in about.absent]
    info = without_blanks({"biography": _biography(about), "musicBrainzId": about.musicbrainz_id})
    if artist.cover or about.picture:
        address = await links.link(call, "picture", artist.id)
        info |= {name: f"{address}&w={width}" for name, width in IMAGE_WIDTHS.items()}
    return {key: info | {"similarArtist": similar[:count]}}


def _biography(about: About) -> str:
    """Apps show it as HTML, and have no other place for the credits."""
    if not (about.biography or about.picture):
        return ""
    parts = [html.escape(about.biography.text, quote=False)] if about.biography else []
    for label, part in (("Source", about.biography), ("Picture", about.picture)):
        if part and (credit := html.escape(part.source, quote=False)):
            if part.url.startswith(("https://", "http://")):
                credit = f'<a href="{html.escape(part.url)}">{credit}</a>'
            parts.append(f"({label}: {credit})")
    return " ".join(parts)


async def _start(call: Call) -> Start:
    id, songs = call.required("id"), call.ctx.songs
    match kind_of(id):
        case "song":
            return await call.song()
        case "album":
            return await songs.album(ids.number_in(id, "album"), call.viewer)
        case "artist":
            return await songs.artist(ids.number_in(id, "artist"), call.viewer)
    return (await bundle_named(call, id)).song_ids


async def _artist_meant(call: Call) -> Artist | None:
    """Apps may also name a song, an album or a folder."""
    match await _start(call):
        case Artist() as artist:
            return artist
        case Song() as song:
            return await _first_of(call, list(map(artist_id, song.artists)))
        case Album() as album:
            return await _first_of(call, [album.artist_id or 0])
        case song_ids:
            songs = library.songs(call.viewer)
            rows = await call.read(
                lambda: songs.rows_among("id", song_ids[:MOST_SONGS], ["artist_id"])
            )
            main = Counter(id for (id,) in rows).most_common(1)
            # A folder is an artist's if most of its songs are.
            return await _first_of(call, [id for id, n in main if id and 2 * n > len(rows)])


async def _first_of(call: Call, artist_ids: list[int]) -> Artist | None:
    return next(iter(await call.read(lambda: library.artists(call.viewer).load(artist_ids))), None)
