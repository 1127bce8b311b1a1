"""Giving the files in the folders of books their kind, and taking it from the others."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from soundpost import display_path, library
from soundpost.library import AnyOf, Where


def prefixes(folders: Iterable[str], roots: Sequence[Path]) -> set[str]:
    """What the paths of the books start with. It touches the disk."""
    found = set()
    for root in roots:
        for folder in folders:
            path = Path(os.path.normpath(root / os.path.expanduser(folder.strip())))
            found.add(path)
            # The music folder may be known by another name, through a link.
            real, real_root = Path(os.path.realpath(path)), Path(os.path.realpath(root))
            if real.is_relative_to(real_root):
                found.add(root / real.relative_to(real_root))
    return {os.path.join(display_path(path), "") for path in found}


def changes(starts: Iterable[str]) -> dict[int, dict[str, str]]:
    """For each copy that has the wrong kind, the right one. It runs in the store."""
    copies = library.copies().with_missing()
    inside = [Where("file_path", "starts_with", start) for start in starts]
    wanted = set(copies.where(AnyOf(*inside)).ids()) if inside else set()
    books = library.songs().with_missing().where(Where("is_book", "is_set")).ids()
    files = copies.where(Where("folder", "is_set"), Where("song_id", "in", books))
    marked = {copy.id for copy in files.all() if copy.fields.get("kind") == "audiobook"}
    return {id: {"kind": "audiobook" if id in wanted else ""} for id in wanted ^ marked}
