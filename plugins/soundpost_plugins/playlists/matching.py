"""Which song a line of an M3U file means."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from soundpost import MASK, display_path, fold, library, without_secrets
from soundpost.library import Copy, FileClues, SongPaths, Where
from soundpost_plugins.playlists.m3u import Entry, label_of
from soundpost_plugins.playlists.origins import songs_by_copy

EXACT = SongPaths.EXACT
SECONDS_APART = 2
TRACKS = library.copies().where(Where("span_start", "is_set"))
_WEB = re.compile(r"(?!file:)[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_FILE_URL = re.compile(r"^file:(//[^/]*)?", re.IGNORECASE)


class Line(NamedTuple):
    """It names a copy, so it stays right when songs are merged or split.

    `strength` is how many names of its path fit the copy's, or `EXACT`.
    """

    text: str
    copy: int | None = None
    strength: int = 0
    seconds: float = -1  # in a line that was stored without its `#EXTINF`
    label: str = ""
    start: float | None = None

    @classmethod
    def of(cls, entry: Entry, copy: int | None = None, strength: int = 0) -> "Line":
        return cls(entry.text, copy, strength, *entry[1:])

    @property
    def entry(self) -> Entry:
        return Entry(self.text, self.seconds, self.label, self.start)


def copies_in(lines: Sequence[Line]) -> list[int]:
    """A line that names a whole CD image gives all of its tracks. It runs in the store."""
    named = {line.copy for line in lines if line.copy}
    firsts = TRACKS.where(Where("span_start", "at_most", 0)).rows_among("id", named, ["id"])
    images = {copy.id: copy for copy in TRACKS.load(id for (id,) in firsts)}
    return [id for line in lines if line.copy for id in _meant(line, line.copy, images)]


def _meant(line: Line, id: int, images: dict[int, Copy]) -> list[int]:
    if not (first := images.get(id)) or line.start is not None:
        return [id]
    is_named = fold(first.fields.get("title", "")) in fold(line.label)
    if line.seconds <= first.duration + SECONDS_APART if line.seconds > 0 else is_named:
        return [id]
    return TRACKS.where(Where("file_path", "is", first.file_path)).order_by("span_start").ids()


def unmatched(lines: Sequence[Line]) -> list[str]:
    return [without_secrets(line.text) for line in lines if not line.copy]


class Matcher:
    """Use it inside one store transaction."""

    @cached_property
    def _paths(self) -> SongPaths:
        return SongPaths()

    @cached_property
    def _addresses(self) -> dict[tuple[str, str], dict[int, int]]:
        """Songs and their copies by address, and by what an export makes of address and names."""
        links = library.copies().where(Where("url", "is_set"), Where("status", "is", "own"))
        copies = links.rows(["id", "song_id", "url"])
        songs = library.songs().where(~Where("type", "is", "radio"))
        names = songs.rows_of({song for _, song, _ in copies}, ["id", "artist", "title"])
        labels = {song: label_of(artist, title) for song, artist, title in names}
        found: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
        for copy, song, url in (each for each in copies if each[1] in labels):
            masked = without_secrets(url)
            for key in [(url, ""), (masked, ""), (masked, labels[song])]:
                found[key].setdefault(song, copy)
        return found

    def match(
        self, file: Path, entries: Sequence[Entry], earlier: Sequence[Line] = ()
    ) -> list[Line]:
        """A line keeps its earlier song until a better one comes, so it follows a moved file."""
        folder = display_path(file.parent)
        existing = songs_by_copy({line.copy for line in earlier if line.copy})
        kept = [line for line in earlier if line.copy in existing]
        known = {line.entry: line for line in kept}
        by_text = {line.text: line for line in kept}
        for entry in dict.fromkeys(entries):
            line = known.get(entry) or self._carried_over(folder, entry, by_text.get(entry.text))
            if line.strength < EXACT and (now := self._find(folder, entry))[1] > line.strength:
                line = Line.of(entry, *now)
            known[entry] = line
        return [known[entry] for entry in entries]

    def _carried_over(self, folder: str, entry: Entry, old: Line | None) -> Line:
        """A line with a new `#EXTINF` is judged anew, but it takes less to keep a song than to
        find one: the song may have moved out of reach, or still be where the path suggests.
        """
        new = Line.of(entry)
        if not (old and old.copy):
            return new
        found, strength = self._find(folder, entry)
        if strength == EXACT or (found and MASK in old.text):  # a file may have many tracks
            return new
        spellings = _clues(entry)
        shared = max(self._paths.shared(old.copy, each.path, folder) for each in spellings)
        has_moved = old.strength == EXACT or shared < old.strength
        fits = not found and any(self._paths.may_be(old.copy, each, folder) for each in spellings)
        return new._replace(copy=old.copy, strength=old.strength) if has_moved or fits else new

    def _find(self, folder: str, entry: Entry) -> tuple[int | None, int]:
        if _WEB.match(entry.text):
            key = (without_secrets(entry.text), entry.label) if MASK in entry.text else None
            songs = self._addresses.get(key or (entry.text, ""), {})
            return (min(songs.values()), EXACT) if len(songs) == 1 else (None, 0)
        found = (self._paths.find_copy(clues, folder) for clues in _clues(entry))
        return max(found, key=lambda each: each[1])


def _clues(entry: Entry) -> list[FileClues]:
    """One for each spelling of its path."""
    artist, _, title = entry.label.partition(" - ") if " - " in entry.label else ("", "", "")
    clues = FileClues("", entry.seconds, title or entry.label, artist, start=entry.start)
    return [clues._replace(path=path) for path in _spellings(entry.text)]


def _spellings(text: str) -> list[str]:
    """Some players write paths as in a URL, with or without `file://`."""
    decoded = unquote(_FILE_URL.sub("", text))
    return [decoded] if decoded == text or _FILE_URL.match(text) else [text, decoded]
