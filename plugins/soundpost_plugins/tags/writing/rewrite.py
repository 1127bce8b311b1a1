"""Writing one file, if it differs from what is wanted."""

import os
from pathlib import Path
from typing import Any, BinaryIO

from attrs import frozen
from mutagen.mp4 import MP4

from soundpost import FileWrite
from soundpost.library import fields_that_are
from soundpost_plugins.tags import reading
from soundpost_plugins.tags.containers import mp4_atoms
from soundpost_plugins.tags.reading import KINDS
from soundpost_plugins.tags.sniffing import kind_of
from soundpost_plugins.tags.spellings import ALIASES, LYRICS
from soundpost_plugins.tags.writing.drafts import Drafts
from soundpost_plugins.tags.writing.fields import Values, changes_for
from soundpost_plugins.tags.writing.pictures import Cover
from soundpost_plugins.tags.writing.tagged_file import TaggedFile

EDITED = [field.tag for field in (*fields_that_are("edited"), LYRICS)]


@frozen
class Rewritten:
    before: os.stat_result
    after: os.stat_result
    tags: dict[str, Any]  # as a scan would now read them


def rewrite(
    path: Path, values: Values, image: bytes | None, drafts: Drafts, legacy_encoding: str
) -> Rewritten | FileWrite:
    """An `image` of None keeps the cover, and an empty one removes it."""

    def read(file: BinaryIO) -> dict[str, Any]:
        file.seek(0)
        if (tags := reading.read_file(file, KINDS[kind][0], ALIASES, legacy_encoding)) is None:
            raise ValueError("it is damaged")
        return tags

    with path.open("rb") as original:
        before = os.fstat(original.fileno())
        if (kind := kind_of(original, KINDS)) is None:
            return FileWrite("skipped", "Tags cannot be written to this kind of file")
        if kind is MP4 and b"moof" in dict(mp4_atoms(original)):
            # mutagen moves the audio, but tells only the first fragment.
            return FileWrite("skipped", "Tags cannot be written to a fragmented MP4")
        file, old = TaggedFile(original, kind), read(original)
        if file.has_new_tag and not old["warning"]:
            # Most players read one tag only, so a new one must say what the older ones did.
            file.main.set_fields(
                {tag: old["values"][tag] for tag in EDITED if tag in old["values"]}
            )
        file.set_fields(changes := changes_for(values, old["values"]))
        cover = Cover.of(image) if image else None
        cover_changed = image == b"" and file.remove_cover()
        if cover and cover.image != old["cover"]:
            file.set_cover(cover)
            cover_changed = True
        if not changes and not cover_changed:
            return FileWrite("unchanged")

        with drafts.replacing(path, original, before) as copy:
            file.save(copy)
            copy.flush()
            new = read(copy)
            if wrong := list(changes_for(values, new["values"])):
                raise ValueError(f"its format cannot hold this {wrong[0]}")
            if cover and cover.image != new["cover"]:
                raise ValueError("its format cannot hold this cover")
            after = os.fstat(copy.fileno())
    return Rewritten(before, after, new)
