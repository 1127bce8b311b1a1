"""The directories of local music folders, as the library's files show them."""

import os
from typing import NamedTuple

from soundpost import display_path, library
from soundpost.library import FolderFile, Viewer, Where, in_folder_order
from soundpost_plugins.subsonic.selections import OWN

SLASH = os.fsencode(os.sep)


class Contents(NamedTuple):
    covers: dict[bytes, str]  # by the name of each sub-directory; only an album's has one
    files: dict[int, bytes]  # the name of each song's file, in order


def contents(viewer: Viewer, root: bytes, inside: bytes) -> Contents:
    """Call it inside a transaction. A song with several files is in the directory of each."""
    here, copies = os.path.join(root, inside).rstrip(SLASH) or root, library.copies(viewer)
    start = here.rstrip(SLASH) + SLASH
    covers = dict.fromkeys(library.subfolders(viewer, here), "")
    leaves = [start + name for name in covers]
    for folder, cover in library.albums(viewer).rows_among("folder", leaves, ["folder", "cover"]):
        covers[folder[len(start) :]] = cover

    # The files of a `CD1` directory have its parent as their folder.
    nearby = copies.where(OWN, Where("folder", "in", [here, os.path.dirname(here)]))
    files: dict[int, bytes] = {}
    discs: dict[bytes, int] = {}
    for id, its_root, path in nearby.order_by("relative_path").rows(
        ["song_id", "root", "relative_path"]
    ):
        if (whole := os.path.join(its_root, path)).startswith(start):
            name, deeper, _ = whole[len(start) :].partition(SLASH)
            if deeper:
                discs.setdefault(name, id)
            else:
                files.setdefault(id, name)
    pictures = dict(library.songs(viewer).rows_of(discs.values(), ["id", "cover"]))
    songs = library.songs(viewer).rows_of(files, ["id", "album_id", "place"])
    order = in_folder_order(FolderFile(id, display_path(files[id]), *rest) for id, *rest in songs)
    covers |= {name: pictures.get(id, "") for name, id in discs.items() if not covers.get(name)}
    return Contents(covers, {id: files[id] for id in order})


def has_songs(viewer: Viewer, root: bytes, inside: bytes) -> bool:
    """Whether a directory has a song, at any depth."""
    return bool(root) and any(contents(viewer, root, inside))
