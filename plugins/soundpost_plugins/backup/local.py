"""Finding a backup's local songs in a library that may have moved."""

from collections import defaultdict
from functools import cached_property

from soundpost import Song, SongPaths, SongRow, fold, load_songs, raw_rows
from soundpost_plugins.backup.entry import SongEntry

TELLING_ENDING = 3  # as in artist, album and file
MOST_NAMESAKES = 20
SECONDS_APART = 2


class LocalSongs:
    def __init__(self) -> None:
        self._paths = SongPaths()

    def find(self, entry: SongEntry) -> int | None:
        """By path, then by ending. Failing a telling one, the song itself must bear it out."""
        if id := self._paths.exactly(entry.file_path or ""):
            return id
        ending = self._paths.by_ending(entry.file_path or "")
        if len(ending.ids) == 1 and ending.length >= TELLING_ENDING:
            return ending.ids[0]
        namesakes = load_songs(ending.ids) if len(ending.ids) <= MOST_NAMESAKES else []
        alike = [song for song in namesakes if _is_alike(song, entry)]
        same_size = [song for song in alike if song.file_size == entry.file_size]
        best = same_size or self._renamed(entry) or alike
        return best[0].id if len(best) == 1 else None

    def _renamed(self, entry: SongEntry) -> list[Song]:
        """Organising leaves nothing of a path, but the file is still the same."""
        ids = self._by_size_and_title.get((entry.file_size, entry.title), [])
        return [
            song
            for song in load_songs(ids if len(ids) <= MOST_NAMESAKES else [])
            if (song.artist, song.album) == (entry.artist, entry.album) and _is_alike(song, entry)
        ]

    @cached_property
    def _by_size_and_title(self) -> dict[tuple[int | None, str | None], list[int]]:
        songs = SongRow.select(SongRow.id, SongRow.file_size, SongRow.title)
        found = defaultdict(list)
        for id, size, title in raw_rows(songs.where(SongRow.type == "local")):
            found[size, title].append(id)
        return found


def _is_alike(song: Song, entry: SongEntry) -> bool:
    if entry.duration and abs(song.duration - entry.duration) > SECONDS_APART:
        return False
    same_title = not entry.title or fold(song.title) == fold(entry.title)
    same_artist = not (entry.artist and song.artist) or fold(song.artist) == fold(entry.artist)
    # A song may have been renamed here or there, but not given another artist and title both.
    return (same_title and same_artist) or (
        song.file_size == entry.file_size and (same_title or same_artist)
    )
