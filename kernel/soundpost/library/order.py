"""The order of an album's songs, which every list follows."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from soundpost.text import display_path, fold

LONGEST_PLACE = 200  # bytes, since it is in indexes
_NUMBER = re.compile(r"0*([0-9]+)")


class FolderFile(NamedTuple):
    id: int
    name: str
    album: object  # whatever is the same for the files of one
    place: bytes


def natural(name: str) -> str:
    """A key that sorts `2 Part` before `10 Part`, as text, so that a database can hold it."""
    return _NUMBER.sub(lambda number: f"{len(number[1]):02}{number[1]}", fold(name))


def place_on_album(fields: Mapping[str, Any], path: str | bytes) -> bytes:
    """Sorts by disc, then track, then a label such as `B2`, then the path within the album."""
    name = display_path(path).rpartition(".")[0].replace(os.sep, "\1")
    numbers = f"{fields.get('disc') or 1:03}{fields.get('track', 0):04}"
    rest = natural(f"{fields.get('track_label', '')}\1{name}")
    return f"{numbers}{rest}".encode()[:LONGEST_PLACE]


def in_folder_order(files: Iterable[FolderFile]) -> list[int]:
    """A folder of one album goes in that album's order, and any other by file name."""
    ordered = sorted(files, key=lambda file: (natural(file.name.rpartition(".")[0]), file.id))
    if len({file.album for file in ordered}) == 1:
        ordered.sort(key=lambda file: file.place)
    return list(dict.fromkeys(file.id for file in ordered))
