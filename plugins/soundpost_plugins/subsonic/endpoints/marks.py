"""Stars and ratings. A starred song is one in Favorites."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from soundpost import Invalid, NotFound, library
from soundpost.library import MarkKind, Where
from soundpost_plugins.subsonic import directories, ids
from soundpost_plugins.subsonic.call import Answer, Call, endpoint
from soundpost_plugins.subsonic.documents import Document
from soundpost_plugins.subsonic.endpoints.folders import (
    chosen_scope,
    directory_named,
    music_folders,
)

SELECTIONS: dict[MarkKind, Any] = {
    "song": library.songs,
    "album": library.albums,
    "artist": library.artists,
}
Names = dict[int, str]  # by the id of a mark; only a directory has one
STARRED = Where("starred_at", "is_set")


async def _mark(call: Call, items: list[str], change: Callable[[MarkKind, Names], object]) -> None:
    """Change the marks on items, a kind at a time. One unknown item raises `NotFound`."""
    numbers: dict[MarkKind, list[int]] = defaultdict(list)
    for item in items:
        if not item.startswith("dir-"):
            kind: MarkKind = next((k for k in SELECTIONS if item.startswith(f"{k}-")), "song")
            numbers[kind].append(ids.number_in(item, kind))
    folders = await _directories(call, [item for item in items if item.startswith("dir-")])

    def save() -> None:
        for kind, wanted in numbers.items():
            found = {id: "" for (id,) in SELECTIONS[kind](call.viewer).rows_of(wanted, ["id"])}
            merged = library.merged_ids(set(wanted) - found.keys(), kind)
            if lost := [id for id in wanted if merged.get(id, id) not in found]:
                raise NotFound(f"There is no {kind} {lost[0]}")
            change(kind, found)
        if folders:
            change("folder", folders)
            names = {id: {"name": name} for id, name in folders.items()}
            library.change_marks(call.viewer, "folder", names)

    await call.ctx.store.write(save)


async def _directories(call: Call, items: list[str]) -> Names:
    if not items:
        return {}
    folders = await music_folders(call)
    names = await call.read(
        lambda: [directory_named(call, item, folders)["id"] for item in dict.fromkeys(items)],
        slow=len(items) > 100,
    )
    return {library.name_digest(name): name for name in names}


@endpoint("star", "unstar", access="guest")
async def star(call: Call) -> Document:
    named = call.each("id") + [
        f"{kind}-{ids.number_in(id, kind)}"
        for kind in ("album", "artist")
        for id in call.each(f"{kind}Id")
    ]
    change = library.star if call.name == "star" else library.unstar
    await _mark(call, named or [call.required("id")], partial(change, call.viewer))
    return {}


@endpoint("setRating", access="guest")
async def set_rating(call: Call) -> Document:
    id = call.required("id")
    if (rating := call.required("rating")) not in ("0", "1", "2", "3", "4", "5"):
        raise Invalid("The parameter rating must be 1 to 5, or 0 for none")

    def rate(kind: MarkKind, found: Names) -> None:
        library.change_marks(call.viewer, kind, {id: {"rating": int(rating)} for id in found})

    await _mark(call, [id], rate)
    return {}


@endpoint("getStarred", "getStarred2", access="guest")
async def get_starred(call: Call) -> Answer:
    by_tags, views, scope = call.name.endswith("2"), call.views, await chosen_scope(call)
    folders = {} if by_tags else await music_folders(call)

    def starred_directories() -> list[Document]:
        marks = [mark for mark in library.marks(call.viewer, "folder").values() if mark.starred_at]
        marks.sort(key=lambda mark: mark.starred_at or 0, reverse=True)
        return [
            views.directory(folders[folder], inside)
            for folder, inside in (ids.directory_in(mark.name) for mark in marks)
            if folder in folders and (not scope.roots or folders[folder] in scope.roots)
            if not inside or directories.has_songs(call.viewer, folders[folder], inside)
        ]

    def read() -> Document:
        artists = scope.artists.where(STARRED).order_by("-starred_at", "-star_order")
        albums = scope.albums.where(STARRED).order_by("-starred_at", "-star_order")
        found = {
            "artist": call.listed(views.artists, artists),
            "album": call.listed(views.albums, albums)
            if by_tags
            else views.albums_as_directories(albums) + starred_directories(),
            "song": call.listed(views.songs, scope.songs.where(STARRED).order_by("-star_order")),
        }
        return {"starred2" if by_tags else "starred": found}

    return await call.answer(read, slow=True)
