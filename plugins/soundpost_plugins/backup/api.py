"""For plugins that have data to back up or export."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from attrs import field
from peewee import chunked

from soundpost import (
    PIECE,
    BackupPart,
    BackupSongs,
    Conflict,
    Invalid,
    atomic_path,
    display_path,
    hookspec,
)


@hookspec(deadline=10)
async def backup_part() -> BackupPart:
    """Say how the plugin's data is exported and imported."""


def lazy_entries(songs: BackupSongs, ids: Iterable[int]) -> Iterator[dict[str, Any]]:
    """`songs.entries` for any number of songs, which are described as the file is written."""
    for piece in chunked(ids, PIECE):
        yield from songs.entries(piece)


def long_list() -> Any:
    """The default of an `Iterable` field in a part's `shape`."""
    return field(default=(), converter=lambda items: items)  # cattrs then needs no hook for it


def save_file(target: Path, content: bytes, *, force: bool, private: bool = False) -> None:
    with saving(target, force=force, private=private) as file:
        file.write(content)


@contextmanager
def saving(target: Path, *, force: bool, private: bool = False) -> Iterator[BinaryIO]:
    """Write a file that a command was asked for. One that exists is replaced only with `force`."""
    if os.path.lexists(target) and not force:
        raise Conflict(f"{display_path(target)} exists; give another name, or --force")
    if target.exists() and not target.is_file():
        raise Invalid(f"{display_path(target)} is not an ordinary file; give - to print")
    try:
        with atomic_path(target.resolve()) as draft:
            draft.touch(0o600 if private else 0o666)
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
    except OSError as error:
        raise Invalid(f"Cannot write {display_path(target)}: {error.strerror}") from None
