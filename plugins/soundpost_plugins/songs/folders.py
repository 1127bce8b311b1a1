"""Browsing local songs by the folders that they are in. It runs inside a transaction."""

import os

from attrs import frozen

from soundpost import NotFound, library
from soundpost.library import FolderFile, Viewer, Where, in_folder_order, natural


@frozen
class Subfolder:
    path: str
    name: str
    song_count: int


@frozen
class FolderContents:
    """Each `path` ends in a separator, so it serves as a `path_prefix`."""

    path: str
    parent: str | None
    folders: list[Subfolder]
    song_ids: list[int]


def contents(viewer: Viewer, path: str) -> FolderContents:
    """A song with several files is in the folder of each."""
    tree = library.FolderTree(viewer)
    top = library.copies(viewer).keep("top folder", lambda: _top(tree))
    path = path.rstrip(os.sep) + os.sep if path else top
    counts, names = tree.subfolders(path), _files(viewer, tree, path)
    if path != top and not (counts or names):
        raise NotFound(f"The library has no songs in {path}")
    folders = [Subfolder(path + n + os.sep, n, counts[n]) for n in sorted(counts, key=natural)]
    parent = path[: path.rfind(os.sep, 0, -1) + 1] if len(path) > len(top) else None
    songs = library.songs(viewer).rows_of(names, ["id", "album_id", "place"])
    files = (FolderFile(id, names[id], album, place) for id, album, place in songs)
    return FolderContents(path, parent, folders, in_folder_order(files))


def _top(tree: library.FolderTree) -> str:
    """The deepest folder that holds all songs."""
    path, files = "", sum(tree.subfolders("").values())
    while list((below := tree.subfolders(path, most=2)).values()) == [files]:
        path += next(iter(below)) + os.sep
    return path


def _files(viewer: Viewer, tree: library.FolderTree, path: str) -> dict[int, str]:
    # The files of a `CD1` directory have its parent as their folder.
    near = {each for here in tree.on_disk(path) for each in (here, os.path.dirname(here))}
    below = library.copies(viewer).where(Where("file_path", "starts_with", path))
    rows = below.rows_among("folder", filter(None, near), ["id", "song_id", "file_path"])
    names = ((id, file_path[len(path) :]) for _, id, file_path in sorted(rows))
    return {id: name for id, name in names if os.sep not in name}
