"""Browsing by tags."""

import html

from soundpost import NotFound, library
from soundpost_plugins.metadata.api import METADATA
from soundpost_plugins.subsonic import ids
from soundpost_plugins.subsonic.call import Answer, Call, endpoint
from soundpost_plugins.subsonic.documents import Document
from soundpost_plugins.subsonic.endpoints.folders import chosen_scope
from soundpost_plugins.subsonic.indexing import by_initial
from soundpost_plugins.subsonic.selections import NO_RADIO, ONLY_MUSIC, albums_by, songs_on


def _only(found: list[Document], kind: str, id: int) -> Document:
    if not found:
        raise NotFound(f"There is no {kind} {id}")
    return found[0]


@endpoint("getArtists", access="guest")
async def get_artists(call: Call) -> Answer:
    scope = await chosen_scope(call)

    def index() -> Document:
        return {"index": by_initial(call.views.artists(scope.album_artists().order_by("name")))}

    def read() -> Document:
        lists, _ = call.kept(index, scope.roots)
        return {"artists": {"ignoredArticles": library.ARTICLES, **lists}}

    return await call.answer(read, slow=True)


@endpoint("getArtist", access="guest")
def get_artist(call: Call) -> Document:
    id = ids.number_in(call.required("id"), "artist")
    artist = _only(call.views.artists([id]), "artist", id)
    artist["album"] = call.shown(call.views.albums, albums_by(call.viewer, id).ids())
    return {"artist": artist}


@endpoint("getAlbum", access="guest")
def get_album(call: Call) -> Document:
    id = ids.number_in(call.required("id"), "album")
    album = _only(call.views.albums([id]), "album", id)
    album["song"] = call.listed(call.views.songs, songs_on(call.viewer, id))
    return {"album": album}


@endpoint("getSong", access="guest")
def get_song(call: Call) -> Document:
    id = ids.number_in(call.required("id"))
    return {"song": _only(call.views.songs([id]), "song", id)}


@endpoint("getGenres", access="guest")
def get_genres(call: Call) -> Document:
    def read() -> Document:
        music = library.songs(call.viewer).where(ONLY_MUSIC, NO_RADIO)
        found = music.totals(("count", "id"), ("distinct", "album_id"), by=["genre"])
        genres = [{"value": name, "songCount": n, "albumCount": m} for name, n, m in found]
        return {"genre": sorted(genres, key=lambda genre: library.sort_key(genre["value"]))}

    return {"genres": call.kept(read, with_marks=False)[0]}


@endpoint("getAlbumInfo", "getAlbumInfo2", access="guest")
async def get_album_info(call: Call) -> Document:
    id, metadata = call.required("id"), call.ctx.services.find(METADATA)
    album_id = await _album_meant(call, id) if metadata and metadata.finds_descriptions else None
    if not (metadata and album_id):
        return {"albumInfo": {}}
    if not (found := await metadata.description(await call.ctx.songs.album(album_id, call.viewer))):
        return {"albumInfo": {}}
    notes = f"{found.text} (Source: {found.source})" if found.source else found.text
    # Apps show notes as HTML.
    return {"albumInfo": {"notes": html.escape(notes, quote=False)}}


async def _album_meant(call: Call, id: str) -> int | None:
    """`getAlbumInfo` may also be given a song, or a directory, which has no description."""
    if id.startswith("album-"):
        return ids.number_in(id, "album")
    return (await call.song()).album_id if id.isdecimal() else None
