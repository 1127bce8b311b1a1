"""From a file and its sheet to the span and the tags of each track."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import attrs

from soundpost import Tags, display_path
from soundpost.library import is_book_file
from soundpost_plugins.scanner.cue.finding import Part, warning
from soundpost_plugins.scanner.cue.sheet import BrokenSheet, Track, from_points, parse

SHORTEST_HIDDEN = 5  # seconds; less before track 1 is only a pause
HIDDEN = Track(0, tags={"title": ["Hidden track"]})
# An image's other tags, such as its title, lyrics or ISRC, would be wrong for a track.
_OF_ALBUM = re.compile(
    r"(musicbrainz_|replaygain_|r128_)?album.*|musicbrainz_releasegroupid|release.*|original.*"
    r"|disc.*|totaldiscs|artist|date|genre|style|mood|language|compilation|label|catalognumber"
    r"|composer|conductor|performer|orchestra|ensemble"
)
_OF_TRACK = re.compile(r"cue_track(\d{1,3})_(.+)")  # as foobar2000 tags an image

TagValues = Mapping[str, list[str]]


class Span(NamedTuple):
    """The last of a file has no `end`."""

    start: float
    end: float | None
    tags: Tags


class Division(NamedTuple):
    """The file's tags, and its spans unless it is one song. `problem` is of a sheet beside it."""

    tags: Tags
    spans: list[Span]
    problem: str = ""


def divide(path: str, tags: Tags, beside: Part | None) -> Division:
    """A sheet beside the file comes first, then one in its tags, then FLAC's own."""
    if is_book_file(path):  # a book has chapters of its own
        return Division(tags, [])
    problem = ""
    if beside:
        try:
            if len(beside.file.tracks) > 1 or _has_hidden_track(beside):
                return Division(tags, _spans(tags, beside))
            said = _said(beside, beside.file.tracks[0])
            return Division(attrs.evolve(tags, values={**said, **tags.values}), [])
        except BrokenSheet as error:
            problem = warning(beside.path, str(error))
    try:
        part = _embedded(tags.values)
        return Division(tags, _spans(tags, part) if part else [], problem)
    except BrokenSheet as error:
        note = f"with a CUE sheet that is not used: the one in {display_path(path)} {error}"
        return Division(attrs.evolve(tags, warning=note), [], problem)


def _embedded(values: TagValues) -> Part | None:
    if "cuesheet" in values:
        sheet = parse("\n".join(values["cuesheet"]))
    elif "cuepoints" in values:
        sheet = from_points(values["cuepoints"])
    else:
        return None
    files = [file for file in sheet.files if file.tracks]
    return Part("", sheet, files[0]) if len(files) == 1 and len(files[0].tracks) > 1 else None


def _has_hidden_track(part: Part) -> bool:
    first = part.file.tracks[0]
    return first.number == 1 and first.start >= SHORTEST_HIDDEN


def _spans(image: Tags, part: Part) -> list[Span]:
    """A track runs from its INDEX 01 to the next, as on a CD, so that no sample is left out."""
    tracks, length = part.file.tracks, image.audio.duration
    if late := next((track for track in tracks if not track.start < length), None):
        ending = f"{int(length) // 60}:{int(length) % 60:02}"
        raise BrokenSheet.at(late.line, f"track {late.number} starts after the end, at {ending}")
    if _has_hidden_track(part):
        tracks = [HIDDEN, *tracks]
    shared = {tag: values for tag, values in image.values.items() if _OF_ALBUM.fullmatch(tag)}
    own: dict[int, dict[str, list[str]]] = defaultdict(dict)
    for tag, values in image.values.items():
        if match := _OF_TRACK.fullmatch(tag):
            own[int(match[1])][match[2]] = values
    total = {"tracktotal": [str(max(track.number for track in part.sheet.tracks))]}
    starts = [0.0, *(track.start for track in tracks[1:])]
    spans = []
    for track, start, end in zip(tracks, starts, [*starts[1:], None], strict=True):
        name = {"title": [f"Track {track.number:02}"]}
        said = shared | name | total | own[track.number] | _said(part, track)
        audio = attrs.evolve(image.audio, duration=(end or length) - start)
        spans.append(Span(start, end, Tags(audio=audio, values=said)))
    return spans


def _said(part: Part, track: Track) -> dict[str, list[str]]:
    album = part.sheet.tags
    artist = {"artist": album["albumartist"]} if "albumartist" in album else {}
    return album | artist | {"tracknumber": [str(track.number)]} | track.tags
