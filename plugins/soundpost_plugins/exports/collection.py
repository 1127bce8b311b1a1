"""What lists of songs add up to, whether they come in one file or in a ZIP of many."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable
from sys import intern
from typing import IO, Any

from attrs import evolve, frozen

from soundpost_plugins.exports import limits
from soundpost_plugins.exports.headers import SOUNDPOST
from soundpost_plugins.imports.api import Export, Marks, Person, Release, Track, TrackList


@frozen
class Document:
    """A file, on the disk or in a ZIP."""

    name: str
    size: int
    head: bytes
    open: Callable[[], IO[bytes]]


class Collection:
    def __init__(self) -> None:
        self.origin = ""
        self.tracks: dict[str, Track] = {}
        self.albums: dict[str, Release] = {}
        self.artists: dict[str, str] = {}
        self.person = Person()
        self.left: Counter[str] = Counter()
        self._plays: dict[str, list[float]] = defaultdict(list)
        self._names: Counter[str] = Counter()
        self._row_count = 0

    def track(self, track: Track, id: str = "") -> str:
        """The key of a song. It is made of what tells it from others, and so means one song."""
        key = intern(_digest(track.title, track.artist, track.album, track.isrc, track.path, id))
        if key not in self.tracks:
            self.tracks[key] = track
            limits.check_count("songs", len(self.tracks), limits.MOST_SONGS)
        return key

    def count_row(self) -> None:
        self._row_count += 1
        limits.check_count("plays and playlist entries", self._row_count, limits.MOST_ENTRIES)

    def mark(self, key: str, **values: Any) -> None:
        self.person.songs[key] = evolve(self.person.songs.get(key, Marks()), **values)

    def mark_album(self, name: str, artist: str, marks: Marks, tracks: list[str]) -> None:
        key = _digest(name, artist, *tracks)
        self.albums[key] = Release(name=name, artist=artist, tracks=tracks)
        self.person.albums[key] = marks
        limits.check_count("albums", len(self.albums), limits.MOST_SONGS)

    def mark_artist(self, name: str, marks: Marks) -> None:
        self.artists[name] = name
        self.person.artists[name] = marks
        limits.check_count("artists", len(self.artists), limits.MOST_SONGS)

    def play(self, key: str, time: float) -> None:
        self._plays[key].append(time)

    def playlist(self, name: str, description: str = "", public: bool = False) -> list[str]:
        """Start a playlist, and give the list for its songs' keys. Two may have one name."""
        self._names[name] += 1
        key = name if self._names[name] == 1 else f"{name} #{self._names[name]}"
        playlist = TrackList(key=key, name=name, description=description, public=public)
        self.person.playlists.append(playlist)
        limits.check_count("playlists", len(self.person.playlists), limits.MOST_PLAYLISTS)
        return playlist.tracks

    def export(self) -> Export:
        while self._plays:
            key, times = self._plays.popitem()
            self.mark(key, history=tuple(sorted(times)))
        return Export(
            origin=self.origin,
            tracks=self.tracks,
            albums=self.albums,
            artists=self.artists,
            people=[self.person],
            from_soundpost=self.origin == SOUNDPOST,
            left=dict(+self.left),
        )


def _digest(*texts: str) -> str:
    return hashlib.blake2b(ascii(texts).encode(), digest_size=10).hexdigest()
