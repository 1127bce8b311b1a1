"""Playlists, which are the same ones as in the rest of the server."""

from collections import Counter

from soundpost import Invalid, in_thread
from soundpost_plugins.playlists.api import PLAYLISTS, Playlist
from soundpost_plugins.subsonic import ids
from soundpost_plugins.subsonic.call import Answer, Call, endpoint
from soundpost_plugins.subsonic.documents import Document, without_blanks
from soundpost_plugins.subsonic.views import cover_art, when


def _describe(call: Call, playlist: Playlist) -> Document:
    allowed = list(map(call.ctx.users.name_of, playlist.contributor_ids))
    return {
        "id": f"playlist-{playlist.id}",
        "name": playlist.name,
        "owner": call.ctx.users.name_of(playlist.user_id),
        "public": playlist.public,
        "readonly": playlist.may == "listen" or playlist.smart,
        "songCount": playlist.song_count,
        "duration": round(playlist.duration),
        "created": when(playlist.created_at),
        "changed": when(playlist.updated_at),
        **without_blanks({"comment": playlist.description, "coverArt": cover_art(playlist.cover)}),
        **without_blanks({"allowedUser": allowed}),
    }


async def _with_songs(call: Call, id: int) -> Answer:
    playlists = call.ctx.services.get(PLAYLISTS)
    playlist, songs = (
        await playlists.get(call.viewer, id),
        await playlists.song_ids(call.viewer, id),
    )
    described = _describe(call, playlist)
    return await call.answer(lambda: {"playlist": described | {"entry": call.entries(songs)}})


def _playlist_id(call: Call, name: str) -> int:
    return ids.number_in(call.required(name), "playlist")


def _song_ids(call: Call, name: str) -> list[int]:
    return [ids.number_in(id) for id in call.each(name)]


def _occurrences(songs: list[int], places: set[int]) -> list[tuple[int, int | None]]:
    """The songs in these places, each with how often the list has had it by then."""
    seen: Counter[int] = Counter()
    found: list[tuple[int, int | None]] = []
    for place, song in enumerate(songs[: max(places) + 1]):
        seen[song] += 1
        if place in places:
            found.append((song, seen[song]))
    return found


@endpoint("getPlaylists", access="guest")
async def get_playlists(call: Call) -> Document:
    found = await call.ctx.services.get(PLAYLISTS).all(call.viewer, "normal")
    if name := call.text("username"):
        user = await call.ctx.users.find(name)
        if not user or user.id != call.user.id:
            call.user.require("administrator")
            user = await call.ctx.users.named(name)
            found = [each for each in found if each.user_id == user.id]
    shown = call.ctx.store.in_pieces(found, lambda some: [_describe(call, each) for each in some])
    return {"playlists": {"playlist": shown}}


@endpoint("getPlaylist", access="guest")
async def get_playlist(call: Call) -> Answer:
    return await _with_songs(call, _playlist_id(call, "id"))


@endpoint("createPlaylist", access="guest")
async def create_playlist(call: Call) -> Answer:
    playlists, songs = call.ctx.services.get(PLAYLISTS), _song_ids(call, "songId")
    if not call.text("playlistId"):
        made = await playlists.create(call.viewer, call.required("name"), songs)
        return await _with_songs(call, made.id)
    id = _playlist_id(call, "playlistId")
    if name := call.text("name"):
        await playlists.edit(call.viewer, id, name=name)
    await playlists.replace(call.viewer, id, songs)
    return await _with_songs(call, id)


@endpoint("updatePlaylist", access="guest")
async def update_playlist(call: Call) -> Document:
    playlists, id = call.ctx.services.get(PLAYLISTS), _playlist_id(call, "playlistId")
    added, indexes = _song_ids(call, "songIdToAdd"), call.each("songIndexToRemove")
    present = await playlists.song_ids(call.viewer, id) if indexes else []
    removed = {int(text) if text.isdecimal() and len(text) < 10 else -1 for text in indexes}
    if not all(0 <= place < len(present) for place in removed):
        raise Invalid(f"songIndexToRemove must be below {len(present)}, the number of songs")
    await playlists.edit(
        call.viewer,
        id,
        name=call.text("name") or None,
        description=call.parameters.get("comment"),
        public=call.flag("public", False) if call.text("public") else None,
    )
    if removed and added:  # in one step, as apps reorder by removing songs and adding them again
        kept = [song for place, song in enumerate(present) if place not in removed]
        await playlists.replace(call.viewer, id, kept + added)
    elif removed:
        await playlists.remove(call.viewer, id, await in_thread(_occurrences, present, removed))
    elif added:
        await playlists.add(call.viewer, id, added, repeats=True)
    return {}


@endpoint("deletePlaylist", access="guest")
async def delete_playlist(call: Call) -> Document:
    await call.ctx.services.get(PLAYLISTS).delete(call.viewer, _playlist_id(call, "id"))
    return {}
