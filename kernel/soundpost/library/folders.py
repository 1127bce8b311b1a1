"""The folders that hold a viewer's files, from the stored counts. It runs inside a transaction."""

import os
from collections import Counter
from unicodedata import normalize

from soundpost.library.counting import SEPARATOR, folder_key
from soundpost.library.counts import ENDLESS, Counts
from soundpost.library.criteria import Viewer, Where
from soundpost.text import display_path


def subfolders(viewer: Viewer, folder: bytes, most: int = ENDLESS) -> dict[bytes, int]:
    """The name of each folder in one that has files at any depth, and their number."""
    return _below(viewer, folder.rstrip(SEPARATOR) + SEPARATOR, most)


def roots(viewer: Viewer) -> dict[bytes, int]:
    """Each music folder that has files, and their number."""
    counts = Counts("copy", viewer).amounts("root", ["value"])
    return {path.encode("latin-1"): files for path, files in counts}


def _below(viewer: Viewer, start: bytes, most: int = ENDLESS, *tests: Where) -> dict[bytes, int]:
    counts = Counts("copy", viewer, (Where("key", "is", folder_key(start)), *tests))
    return {name.encode("latin-1"): n for name, n in counts.amounts("folder", ["value"], most)}


class FolderTree:
    """Folders by the paths that a viewer is shown. Each path ends in a separator, or is blank."""

    def __init__(self, viewer: Viewer) -> None:
        self._viewer = viewer
        self._tops = [("", b"", 0)]  # as shown, as on disk, and the number of files
        if not viewer.is_administrator:
            bare = ((root.rstrip(SEPARATOR), files) for root, files in roots(viewer).items())
            self._tops = [(_short(root), root + SEPARATOR, files) for root, files in bare]

    def subfolders(self, path: str, most: int = ENDLESS) -> dict[str, int]:
        found = Counter[str]()
        for shown, _, files in self._tops:
            if shown.startswith(path) and shown != path:
                found[shown[len(path) :].partition(os.sep)[0]] += files
        for start in self._starts(path):
            for name, files in _below(self._viewer, start, most).items():
                found[display_path(name)] += files
        return found

    def on_disk(self, path: str) -> list[bytes]:
        """The folders that are shown as one. Their paths do not end in a separator."""
        return [start[:-1] or start for start in self._starts(path) if start]

    def _starts(self, path: str) -> list[bytes]:
        found = []
        for shown, top, _ in self._tops:
            if path.startswith(shown):
                starts = [top]
                for name in path[len(shown) :].split(os.sep)[:-1]:
                    starts = [deeper for start in starts for deeper in self._enter(start, name)]
                found += starts
        return found

    def _enter(self, start: bytes, name: str) -> list[bytes]:
        """A name is shown composed, and with its faulty bytes replaced."""
        if name.isascii():
            return [start + name.encode() + SEPARATOR]
        forms = (normalize(form, name).encode(errors="replace") for form in ("NFC", "NFD"))
        is_usual = Where("value", "in", [each.decode("latin-1") for each in forms])
        names = _below(self._viewer, start, ENDLESS, is_usual) or _below(self._viewer, start)
        return [start + each + SEPARATOR for each in names if display_path(each) == name]


def _short(root: bytes) -> str:
    return os.sep + (display_path(os.path.basename(root)) + os.sep if root else "")
