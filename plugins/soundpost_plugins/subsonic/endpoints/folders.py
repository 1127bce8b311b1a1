"""Browsing by real folders. Remote songs have a music folder of their own."""

import os
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from soundpost import MUSIC_FOLDERS, NotFound, User, display_path, library
from soundpost.library import ARTICLES, Where
from soundpost_plugins.subsonic import directories, ids
from soundpost_plugins.subsonic.call import Answer, Call, endpoint, remaining
from soundpost_plugins.subsonic.documents import Document
from soundpost_plugins.subsonic.indexing import by_initial
from soundpost_plugins.subsonic.old_ids import folders_as_known
from soundpost_plugins.subsonic.selections import Scope, albums_by, has_remote_songs, songs_on
from soundpost_plugins.subsonic.views import folder_name


class File(NamedTuple):
    """A song, with the directory and path under which it is listed if it is local."""

    song_id: int
    parent: str = ""
    path: bytes = b""


async def music_folders(call: Call, user: User | None = None) -> dict[int, bytes]:
    """Those that the caller sees, or another user."""
    user = user or call.user
    scanner = call.ctx.services.find(MUSIC_FOLDERS)
    chosen = list(map(os.fsencode, await scanner.roots())) if scanner else None

    def read() -> list[bytes]:
        local = list(library.roots(user.viewer)) if chosen is None else chosen
        return [*filter(user.limits.folders_in, local), *[b""] * has_remote_songs(user.viewer)]

    return {ids.music_folder_id(root): root for root in await call.read(read)}


async def chosen_scope(call: Call) -> Scope:
    """The music folders that a list is limited to, or all of them."""
    # Some apps send 0 or -1 for all of them.
    named = [id for id in call.each("musicFolderId") if id not in ("0", "-1")]
    if not (wanted := {ids.number_in(id, "music folder") for id in named}):
        return Scope(call.viewer)
    folders = await music_folders(call)
    # An app may still name a folder that has gone, beside those that are there.
    if not (roots := tuple(root for id, root in folders.items() if id in wanted)):
        raise NotFound(f"There is no music folder {min(wanted)}")
    return Scope(call.viewer, roots if len(roots) < len(folders) else ())


@endpoint("getMusicFolders", access="guest")
async def get_music_folders(call: Call) -> Document:
    roots = await music_folders(call)
    known = zip(await folders_as_known(call, roots), roots.values(), strict=True)
    folders = [{"id": id, "name": folder_name(root)} for id, root in known]
    return {"musicFolders": {"musicFolder": folders}}


@endpoint("getIndexes", access="guest")
async def get_indexes(call: Call) -> Answer:
    scope, since = await chosen_scope(call), call.number("ifModifiedSince", 0)
    roots = scope.roots or tuple((await music_folders(call)).values())

    def read() -> Document:
        children = [child for root in roots for child in _children(call, root, b"")]
        latest = scope.songs.order_by("-updated_at").rows(["updated_at"], slice(1))
        return {
            "index": by_initial([child for child in children if child["isDir"]]),
            "child": [child for child in children if not child["isDir"]],
            "deeper": (scope.songs.count(), latest),  # a new time has apps reload that too
        }

    lists, digest = await call.read(lambda: call.kept(read, roots), slow=True)
    changed_at = call.changes.last((call.user.id, roots), digest)
    about = {"ignoredArticles": ARTICLES, "lastModified": changed_at}
    return {"indexes": about | lists if changed_at > since else about}


@endpoint("getMusicDirectory", access="guest")
async def get_music_directory(call: Call) -> Answer:
    id, folders = call.required("id"), await music_folders(call)
    return await call.answer(lambda: {"directory": directory_named(call, id, folders)})


def directory_named(call: Call, id: str, folders: dict[int, bytes]) -> Document:
    """A directory with its children. Lists hand out albums and artists as directories too."""
    views = call.views
    if id.startswith("album-"):
        found = views.albums_as_directories([number := ids.number_in(id, "album")])
        children = call.listed(views.songs, songs_on(call.viewer, number))
    elif id.startswith("artist-"):
        found = views.artists([number := ids.number_in(id, "artist")])
        children = call.shown(views.albums_as_directories, albums_by(call.viewer, number).ids())
    elif id.isdecimal() and views.songs([ids.number_in(id)]):
        found, children = [], []  # it could be a music folder's number too
    else:
        folder, inside = ids.directory_in(id)
        found, children = [], []
        if folder in folders:
            children = _children(call, folders[folder], inside)
            found = [views.directory(folders[folder], inside)] if children or not inside else []
    if not found:
        raise NotFound(f"There is no directory {id!r:.80}")
    found[0]["child"] = children
    return found[0]


def _children(call: Call, root: bytes, inside: bytes) -> Iterable[Document]:
    return call.ctx.store.in_pieces(_contents(call, root, inside), partial(_described, call))


def _contents(call: Call, root: bytes, inside: bytes) -> list[Document | File]:
    views = call.views
    if not root:
        remote = Scope(call.viewer, (root,))
        albums = remote.albums.order_by("name")
        loose = remote.songs.where(~Where("album_id", "is_set")).order_by("title")
        return [] if inside else [*views.albums_as_directories(albums), *map(File, loose.ids())]
    covers, files = directories.contents(call.viewer, root, inside)
    below = [views.directory(root, os.path.join(inside, name), covers[name]) for name in covers]
    parent = ids.directory_id(root, inside)
    songs = (File(id, parent, os.path.join(inside, name)) for id, name in files.items())
    return [*sorted(below, key=lambda each: library.natural(each["name"])), *songs]


def _described(call: Call, children: Sequence[Document | File]) -> list[Document]:
    files = {child.song_id: child for child in children if isinstance(child, File)}
    for song in (songs := remaining(call.views.songs, list(files))):
        file = files[int(song["id"])]
        if file.parent not in ("", song["parent"]):  # the copy that plays is somewhere else
            song.update(parent=file.parent, path=display_path(file.path))
    return [child for child in children if not isinstance(child, File)] + songs
