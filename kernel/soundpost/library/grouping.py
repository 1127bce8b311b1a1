"""Which songs make an album, and whose album it is."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from soundpost.text import fold, split_names

T = TypeVar("T")
VARIOUS_ARTISTS, UNKNOWN_ARTIST = "Various Artists", "Unknown Artist"
_GUEST = re.compile(r" [(\[]?(?:feat\.?|ft\.?|featuring) ", re.IGNORECASE)
_JOINER = r"(?:[;,/&+、] ?| (?:[&/+x]|and|with|vs\.?|[(\[]?(?:feat\.?|ft\.?|featuring)) )"


class Track(NamedTuple):
    """The columns of a song that its album depends on."""

    id: int
    album_id: int | None
    folder: bytes
    album: str
    sort_album: str
    album_artist: str
    artist: str
    compilation: bool
    disc: int
    track: int
    year: int
    genre: str
    duration: float
    cover: str
    folder_cover: str
    cover_url: str
    added_at: float
    kind: str
    audience: int
    tags: dict[str, Any]

    @property
    def release(self) -> str:
        return str(self.tags.get("musicbrainz_album_id", "")).lower()

    @property
    def position(self) -> tuple[int, int]:
        return self.disc or 1, self.track


def lead_artist(artist: str) -> str:
    """The first name of a credit, without its guests."""
    return _GUEST.split(artist.partition(";")[0], maxsplit=1)[0].strip()


def most_common(values: Iterable[T], otherwise: T) -> T:
    """The commonest value that is not blank."""
    given = list(filter(None, values))
    if given and given.count(given[0]) * 2 >= len(given):  # nearly always, and much the quicker
        return given[0]
    return Counter(given).most_common(1)[0][0] if given else otherwise


def albums_in(folder: list[Track]) -> list[list[Track]]:
    """Split a folder into albums. Dates, formats and discs never split one."""
    namesakes = _group(folder, lambda track: track.sort_album)
    albums = [album for tracks in namesakes for album in _tell_apart(tracks)]
    return [release for album in albums for release in _releases_in(album)]


def joined(albums: list[list[Track]]) -> list[list[Track]]:
    """Make one album of namesakes in sibling folders, if each has other discs of it."""
    found = []
    for parts in _group(albums, lambda part: (os.path.dirname(part[0].folder), part[0].sort_album)):
        if len(parts) == 1 or not parts[0][0].sort_album:
            found += parts
        else:
            for theirs in _group(parts, lambda part: fold(album_artist(part))):
                found += _sets_in(theirs, [_release_of, _folder_pattern])
    return found


def _sets_in(
    parts: list[list[Track]], clues: Sequence[Callable[[list[Track]], str]]
) -> list[list[Track]]:
    """Where parts cannot all be one set, as with two rips of it, each clue in turn sorts them."""
    discs = [disc for part in parts for disc in {track.disc or 1 for track in part}]
    if len(set(discs)) == len(discs) and len({*map(_release_of, parts)} - {""}) < 2:
        return [sorted((track for part in parts for track in part), key=lambda t: t.position)]
    if not clues:
        return parts
    return [album for some in _group(parts, clues[0]) for album in _sets_in(some, clues[1:])]


def _release_of(tracks: list[Track]) -> str:
    return most_common((track.release for track in tracks), "")


def _folder_pattern(tracks: list[Track]) -> str:
    return re.sub(r"\d+", "", os.fsdecode(os.path.basename(tracks[0].folder)))


def _releases_in(tracks: list[Track]) -> list[list[Track]]:
    """Split by MusicBrainz id, unless the ids are those of discs, or left over in a mix."""
    releases = _group([track for track in tracks if track.release], lambda track: track.release)
    if len(releases) < 2 or not tracks[0].album:
        return [tracks]
    if not _overlap([{track.disc or 1 for track in release} for release in releases]):
        return [tracks]
    releases.sort(key=len, reverse=True)
    positions = [{track.position for track in release} for release in releases]
    if len(releases[-1]) == 1 and (len(releases) > 2 or not _overlap(positions)):
        return [tracks]
    for track in (each for each in tracks if not each.release):  # it fills the first gap for it
        gaps = (index for index, taken in enumerate(positions) if track.position not in taken)
        releases[next(gaps, 0)].append(track)
    return releases


def _overlap(sets: list[set[T]]) -> bool:
    return sum(map(len, sets)) > len(set().union(*sets))


def _tell_apart(tracks: list[Track]) -> list[list[Track]]:
    if len({fold(track.album_artist) for track in tracks} - {""}) > 1:
        return _group(tracks, lambda track: fold(track.album_artist or lead_artist(track.artist)))
    if not tracks[0].album or any(track.album_artist or track.compilation for track in tracks):
        return [tracks]
    # Two artists' "Greatest Hits" in one folder: each has several tracks, numbered alike.
    by_artist = _group(tracks, lambda track: fold(lead_artist(track.artist)))
    numbers = [{(each.disc, each.track) for each in group if each.track} for group in by_artist]
    return by_artist if _overlap(numbers) and min(map(len, numbers)) > 1 else [tracks]


def album_artist(tracks: list[Track]) -> str:
    """The tagged album artist, else the one who is on every track, else Various Artists."""
    if tagged := most_common((track.album_artist for track in tracks), ""):
        return tagged
    credits = list(dict.fromkeys(track.artist for track in tracks if track.artist))
    if not credits:
        return ""
    if len(credits) == 1 and len(tracks) > 1:
        return credits[0]
    if any(track.compilation for track in tracks):
        return VARIOUS_ARTISTS
    shortest = min(credits, key=len)
    for name in map(lead_artist, split_names(shortest)):
        credited = re.compile(rf"(?:^|{_JOINER}){re.escape(fold(name))}(?:$|{_JOINER})")
        if all(credited.search(fold(credit)) for credit in credits):
            return name
    return VARIOUS_ARTISTS


def _group(items: list[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())
