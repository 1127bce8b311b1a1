"""Telling a disk or share that is away from files that the owner has deleted."""

import os
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from soundpost_plugins.scanner.walk import AUDIO, IMAGES, extension_of

ABSENT = (FileNotFoundError, NotADirectoryError)
MEDIA = AUDIO | IMAGES


class Offline(NamedTuple):
    folder: str
    reason: str


class OfflineCheck:
    """It looks at each folder once. `mount_points` are where scans have found another disk.

    Any other folder that is empty may be a share too, unless `wary` is off.
    """

    def __init__(self, mount_points: Collection[str], *, wary: bool = True) -> None:
        self._wary = wary
        self._mount_points = mount_points
        self._check_folder = cache(self._folder)

    def of_file(self, root: str, path: str, error: OSError) -> Offline | None:
        """Why a file that cannot be reached may still exist. None if it has been deleted."""
        folder = os.path.dirname(path)
        if offline := self._check_folder(root, folder, is_last=True):
            return offline
        if not isinstance(error, ABSENT):
            return Offline(folder, f"has files that cannot be read: {error.strerror}")
        return Offline(folder, "has links that lead nowhere") if os.path.islink(path) else None

    def _folder(self, root: str, folder: str, *, is_last: bool) -> Offline | None:
        """`is_last` says that nothing below it, on the way to the file, exists."""
        if folder == root:
            return None
        parent = os.path.dirname(folder)
        if offline := self._check_folder(root, parent, is_last=False):
            return offline
        try:
            os.listdir(folder)
            is_mounted = os.stat(folder).st_dev != os.stat(parent).st_dev
        except ABSENT:
            if os.path.islink(folder):
                return Offline(folder, "is a link that leads nowhere")
            if folder not in self._mount_points:
                return self._check_folder(root, parent, is_last=is_last)
            is_mounted = False
        except OSError as error:
            return Offline(folder, f"cannot be read: {error.strerror}")
        if folder in self._mount_points and not is_mounted:
            return Offline(folder, "is a disk or share that is not mounted")
        if self._wary and is_last and not _has_media(folder):
            return Offline(folder, "is empty, as a share is when it is offline")
        return None


def _has_media(folder: str) -> bool:
    """A deleted album may leave its cover behind. A mount point has a stray file at most."""
    return any(extension_of(name) in MEDIA for _, _, names in os.walk(folder) for name in names)
