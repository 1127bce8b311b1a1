"""Folder listings for a player's folder picker."""

import os

from attrs import frozen

from soundpost import Invalid, display_path, fold
from soundpost_plugins.scanner.layout import Layout
from soundpost_plugins.scanner.walk import Walk


@frozen
class DirectoryJson:
    name: str
    path: str
    has_children: bool


@frozen
class Directories:
    directories: list[DirectoryJson]
    root: str
    roots: list[str]


def _refuse(problem: str, _folder: str) -> None:
    raise Invalid(problem)


def list_directories(layout: Layout, typed: str) -> Directories:
    path = layout.locate(typed)
    root = layout.root_of(path) or path
    lenient = Walk(layout, [], warn=lambda _warning, _folder: None)
    found = [
        DirectoryJson(
            display_path(each.name),
            display_path(each.path),
            bool(lenient.subdirectories(root, each.path)),
        )
        for each in Walk(layout, [], warn=_refuse).subdirectories(root, path)
    ]
    found.sort(key=lambda each: fold(each.name))
    return Directories(found, display_path(root), list(map(display_path, layout.roots)))


def folder_names(layout: Layout) -> list[str]:
    """The name of every folder in the library, once."""
    walk, names, seen = Walk(layout, [], warn=lambda _warning, _folder: None), set(), set()
    waiting = [(root, root) for root in layout.roots]
    while waiting:
        for child in walk.subdirectories(*waiting.pop()):
            if child.real_path not in seen:
                seen.add(child.real_path)
                names.add(display_path(os.path.basename(child.path)))
                waiting.append((child.root, child.path))
    return sorted(names, key=fold)
