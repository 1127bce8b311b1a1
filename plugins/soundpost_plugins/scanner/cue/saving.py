"""Saving a file that has tracks, or had them, so that each song stays with its audio."""

import math
from collections.abc import Sequence
from typing import Any

from soundpost import library
from soundpost.library import FIELDS, SAID_OF_LYRICS, Writer
from soundpost_plugins.scanner import comebacks, fields, relocation, repository
from soundpost_plugins.scanner.cue.dividing import Span
from soundpost_plugins.scanner.repository import Stored
from soundpost_plugins.scanner.settings import TitleSource

Values = dict[str, Any]
WHOLE = {"span_start": None, "span_end": None}
# What all copies of a file agree on, even the hidden ones.
_OF_FILE = ("root", "relative_path", "folder", "modified_ns", "audio_id", "tag_id")
_INHERITED = (*_OF_FILE, "embedded_cover", "folder_cover", "damage", "failed")


def track_values(span: Span, said: Values, file: Values) -> Values:
    """A track's `file_size` is its share of the file's, so that sizes add up."""
    size, length = file["file_size"], file["duration"]
    first = round(size * span.start / length)
    last = size if span.end is None else round(size * span.end / length)
    return said | {
        "title": said["tag_title"] or said["title"],
        "span_start": span.start,
        "span_end": span.end,
        "file_size": last - first,
        "format": "flac",  # as it is sent; its codec stays that of the file
        "has_lyric_file": False,
    }


def save(
    writer: Writer, old: Stored | None, file: Values, tracks: list[Values], source: TitleSource
) -> list[int]:
    """Save `tracks`, or else the whole file. Copies that the sheet no longer has are hidden.

    If the file was one song until now, its first track takes that over, and the ids of all the
    tracks' songs are returned.
    """
    inherited = {name: file[name] for name in _INHERITED if name in file}
    copies = [fields.BLANKS | each for each in [t | inherited for t in tracks] or [file | WHOLE]]
    # A song with other copies of the whole album has to stay the whole album.
    heir = old if old and not old.parts and len(repository.own_copies([old.song_id])) == 1 else None
    olds = (old.parts or (old,)) if old else ()
    ids = {0: heir.id} if heir else _paired(olds, copies)
    known = {id: copies[index] for index, id in ids.items()}
    relocation.restore(known, source)
    hidden = {name: file[name] for name in _OF_FILE} | {"missing": True, "file_size": 0}
    writer.update_copies({each.id: hidden for each in olds} | known)
    new = [copy for index, copy in enumerate(copies) if index not in ids]
    if not heir:
        comebacks.add(writer, new)
        return []
    added = writer.add(new)
    [song] = library.songs().load([heir.song_id])
    # What the sheet says of each track stands, and the owner's other edits are for all of them.
    differing = {n for n in FIELDS if any(each.get(n) != copies[0].get(n) for each in copies)}
    own = song.edited & {"title", "track", *differing}
    shown = {"cover": song.cover} | {name: song.value_of(name) for name in FIELDS}
    shared = {name: shown[name] for name in song.edited.difference(own, SAID_OF_LYRICS)}
    writer.edit({song.id: {name: copies[0][name] for name in own}} | dict.fromkeys(added, shared))
    writer.keep_for(dict.fromkeys(added, library.kept_for([song.id]).get(song.id)))
    return [song.id, *added]


def _paired(olds: Sequence[Stored], copies: list[Values]) -> dict[int, int]:
    """The id that each copy takes over, by its index."""
    spans = {(old.span_start, old.span_end): old.id for old in _hidden_first(olds)}
    keys = ((copy["span_start"], copy["span_end"]) for copy in copies)
    ids = {index: spans[key] for index, key in enumerate(keys) if key in spans}
    taken = set(ids.values())
    left = [old for old in olds if old.id not in taken and old.span_start is not None]
    pairs = [
        (likeness, not old.missing, old.id, index)
        for index, copy in enumerate(copies)
        if index not in ids and copy["span_start"] is not None
        for old in left
        if (likeness := _likeness(old, copy))
    ]
    for _, _, id, index in sorted(pairs, reverse=True):
        if index not in ids and id not in taken:
            ids[index] = id
            taken.add(id)
    return ids


def _hidden_first(olds: Sequence[Stored]) -> list[Stored]:
    return sorted(olds, key=lambda old: not old.missing)


def _likeness(old: Stored, copy: Values) -> float:
    """The share of their audio that two tracks have in common, and more for the same title."""
    starts = old.span_start or 0, copy["span_start"]
    ends = starts[0] + old.duration, starts[1] + copy["duration"]
    shared = max(min(ends) - max(starts), 0) / max(old.duration, copy["duration"], math.ulp(1))
    if old.tag_title == copy["tag_title"]:
        return float(1 + shared if shared else 0.25)
    return float(shared if shared > 0.5 else 0)
