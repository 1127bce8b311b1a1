"""Images on disk, each stored once under its hash.

Saving and removing both happen inside a database write, so an image is never removed between
being saved and being recorded, even by another process.

The folder may also have served another database: a newer one, or one that is set aside. So a
database removes only the images that it wrote itself, and that no other has used since.
"""

import glob
import hashlib
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from peewee import BigIntegerField, TextField

from soundpost import Table, Unavailable, atomic_path, display_path, library, raw_rows, sql_rows
from soundpost_plugins.covers import images

_NAME = re.compile(r"[0-9a-f]{64}\.\w+")


class Hold(Table):
    """Kept here rather than asked of the holder, whose plugin may be off."""

    holder = TextField(primary_key=True)
    cover = TextField()

    class Meta:
        table_name = "covers_hold"


class KnownImage(Table):
    """An image that this database has used. Each use gives its file a later modification time."""

    name = TextField(primary_key=True)
    modified = BigIntegerField(null=True)  # as this database left it; None if another wrote it

    class Meta:
        table_name = "covers_image"


class CoverFolder:
    def __init__(self, where: Callable[[], Path]) -> None:
        self._where = where

    @property
    def root(self) -> Path:
        return self._where()

    def path(self, name: str) -> Path:
        return self.root.joinpath(name[:2], name[2:4], name)

    def save(self, image: bytes) -> str:
        name = f"{hashlib.sha256(image).hexdigest()}.{images.extension_of(image)}"
        path = self.path(name)
        with suppress(OSError):
            if path.stat().st_size == len(image):  # a power cut can leave it short
                self._use_again(name)
                return name
        try:
            with atomic_path(path) as draft:
                draft.write_bytes(image)
        except OSError as error:
            folder = display_path(path.parent)
            raise Unavailable(f"Cannot write to {folder}: {error.strerror}") from None
        _remember(name, self._modified(name))
        return name

    def hold(self, holder: str, name: str | None) -> None:
        Hold.discard(holder)
        if name:
            Hold.create(holder=holder, cover=name)
            self._use_again(name)

    def _use_again(self, name: str) -> None:
        was = self._modified(name)
        is_ours = sql_rows("SELECT 1 FROM covers_image WHERE name = ? AND modified = ?", name, was)
        with suppress(OSError):
            later = max(time.time(), (was or 0) + 2)  # FAT counts in twos
            os.utime(self.path(name), (later, later))
        _remember(name, self._modified(name) if is_ours else None)

    def _modified(self, name: str) -> int | None:
        try:
            return int(self.path(name).stat().st_mtime)
        except OSError:
            return None

    def thumbnail_path(self, name: str, width: int) -> str:
        return f"{self.root}/thumbnails/{name[:2]}/{name}.{width}.jpg"

    def names(self) -> Iterator[str]:
        """It reads the disk as it goes."""
        names = map(os.path.basename, glob.iglob("??/??/*", root_dir=self.root))
        return filter(_NAME.fullmatch, names)

    def adopt(self, names: set[str]) -> None:
        """Take over images that are in use, but were saved before there was a record of them."""
        for name in names:
            _remember(name, self._modified(name))

    def remove_unused(self, names: set[str], *, whoever_wrote: bool = False) -> int:
        """Remove those of these images that nothing refers to, and return how many."""
        known, removed = known_images(), 0
        for name in names - in_use():
            if whoever_wrote or self._modified(name) in (known.get(name), None):
                for scaled in (self.root / "thumbnails" / name[:2]).glob(f"{name}.*"):
                    scaled.unlink(missing_ok=True)
                self.path(name).unlink(missing_ok=True)
                KnownImage.discard(name)
                removed += 1
            else:
                _remember(name, None)
        return removed


def _remember(name: str, modified: int | None) -> None:
    replace = "ON CONFLICT (name) DO UPDATE SET modified = excluded.modified"
    sql_rows(f"INSERT INTO covers_image (name, modified) VALUES (?, ?) {replace}", name, modified)


def known_images() -> dict[str, int | None]:
    return dict(raw_rows(KnownImage.select()))


def in_use() -> set[str]:
    """Missing songs count, since they come back."""
    uses = (
        library.songs().with_missing().subquery("cover", "fetched_cover"),
        library.copies().with_missing().subquery("embedded_cover", "folder_cover"),
        Hold.select(Hold.cover),
    )
    # To group them, SQLite would sort a row for each song in memory.
    return {name for each in uses for row in raw_rows(each.distinct()) for name in row}
