"""Finding a local song by what a playlist or backup from elsewhere says of its file."""

import posixpath
import re
from collections.abc import Iterator

from soundpost.library import query
from soundpost.library.clues import (
    SECONDS_APART,
    FileClues,
    best_track,
    fit_of,
    is_beyond_doubt,
    is_same_size,
    margin,
    telling_folders,
)
from soundpost.library.local_files import Ending, File, LocalFiles, steps_of, tidy
from soundpost.text import fold

MOST_NAMESAKES = 50
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


class SongPaths:
    """Every local song by its path, missing ones too. Make it inside a store transaction."""

    EXACT = 10_000

    def __init__(self) -> None:
        self._files = LocalFiles()

    def find(self, clues: FileClues, folder: str = "") -> tuple[int | None, int]:
        """Return the one song that the clues bear out, and how many names their paths share.

        A relative path starts at `folder`. The very same path counts as `EXACT`, unless the other
        clues show that another song has taken it. Clues to a whole CD image give its first track.
        """
        file, shared = self._find(clues, folder)
        return (file.song_id, shared) if file else (None, 0)

    def find_copy(self, clues: FileClues, folder: str = "") -> tuple[int | None, int]:
        """Like `find`, for the id of the copy."""
        file, shared = self._find(clues, folder)
        return (file.copy_id, shared) if file else (None, 0)

    def find_all(self, clues: FileClues) -> list[int]:
        """The song that `find` gives, or all the tracks of a whole CD image, in order."""
        file, _ = self._find(clues)
        return [each.song_id for each in file.tracks or [file]] if file else []

    def is_certain(self, clues: FileClues) -> bool:
        """Whether `find` gives the very recording, and not only what has taken its place."""
        file, _ = self._find(clues)
        if not file or file.tracks:  # no one song is the whole of an image
            return False
        fit, tags = fit_of(file, clues), file.tags
        # A title that only resembles the other may be that of the instrumental.
        is_named = (fold(tags.title), fold(tags.artist)) == (fold(clues.title), fold(clues.artist))
        return fit.length and (fit.size or (fit.title and is_named))

    def shared(self, copy_id: int, path: str, folder: str) -> int:
        """How many names at the end of a path are also those of a copy's."""
        file = self._files.by_copy.get(copy_id)
        return _shared(file, steps_of(_resolved(path, folder))) if file else 0

    def may_be(self, copy_id: int, clues: FileClues, folder: str) -> bool:
        """Whether a path has a copy's name and album folder, and no other clue speaks against it.

        That is too little for `find`, since the folder above may be another artist's.
        """
        shared, file = self.shared(copy_id, clues.path, folder), self._files.by_copy.get(copy_id)
        if not (file and telling_folders(file, shared)):
            return False
        file = self._part_of(file, clues) or file
        return margin(file, clues, [], shared) >= margin(file, FileClues(clues.path), [], shared)

    def _find(self, clues: FileClues, folder: str = "") -> tuple[File | None, int]:
        if not (there := self._files.by_path.get(_resolved(clues.path, folder))):
            renamed = self._renamed(clues)
            return (renamed, 0) if renamed else self._by_ending(clues, folder)
        part = self._part_of(there, clues)
        # Clues to a track fit a file that is not divided only if it is as long as the track.
        if part and (clues.start is None or best_track([part], clues)):
            return self._unless_replaced(part, clues), self.EXACT
        return self._renamed(clues), 0

    def _unless_replaced(self, file: File, clues: FileClues) -> File | None:
        """The file that is at the very path, or else the one that has left it."""
        if is_beyond_doubt(file, clues):
            return file
        if renamed := self._renamed(clues):  # perhaps only a duplicate that was not retagged
            return file if _have_same_audio(file, renamed) else renamed
        fit = fit_of(file, clues)
        if fit.title or fit.length:
            return file
        return self._namesake(clues) or (file if fit.size else None)

    def _by_ending(self, clues: FileClues, folder: str) -> tuple[File | None, int]:
        """Among the files that are likely enough, the best of those that share the most steps."""
        steps = told = steps_of(_resolved(clues.path, folder))
        # Where a playlist lies says something of its songs only if that is an album's folder.
        if tidy(folder) not in self._files.album_folders:
            told = [step for step in steps_of(clues.path) if step.strip(".")]
        for ending in self._files.endings_of(steps):
            if len(ending.files) > MOST_NAMESAKES:
                break
            shared = ending.length
            ranks = {
                file: (margin(file, clues, told, shared), file.depth <= shared, not file.missing)
                for file in self._meant(ending, steps, clues)
            }
            if ranks and (best := max(ranks.values()))[0] >= 0:
                return _sole([file for file in ranks if ranks[file] == best]), shared
        return None, 0

    def _meant(self, ending: Ending, steps: list[str], clues: FileClues) -> Iterator[File]:
        """What the clues may mean of each file whose path shares no more than this ending."""
        for file in ending.files:
            if _shared(file, steps) == ending.length:
                part = self._part_of(file, clues)
                if part and any(fit_of(part, clues)):
                    yield part

    def _part_of(self, file: File, clues: FileClues) -> File | None:
        """What the clues mean of a file: one of its tracks, or the whole of it."""
        if not (tracks := self._files.tracks_by_path.get(file.path)):
            return file
        copies = [self._files.by_path[file.path], *tracks]
        track = best_track(copies, clues)
        if clues.start is not None:
            return track
        wholes = self._files.wholes_by_path.get(file.path, [])
        is_whole = any(is_same_size(whole, clues) for whole in wholes) or all(
            clues.duration > each.duration + SECONDS_APART for each in tracks
        )
        if track and not is_whole:
            return track
        measured = clues.size, clues.duration
        return min(wholes or copies, key=lambda f: ((f.size, f.duration) != measured, f.missing))

    def _renamed(self, clues: FileClues) -> File | None:
        """Organising leaves nothing of a path, but the file is still the same."""
        if not clues.size:
            return None
        key = clues.title, clues.artist, clues.album, clues.size, clues.start
        if not (same := self._files.by_tags_and_size.get(key, [])) and clues.start is None:
            same = _on_album(self._files.images_by_size.get(clues.size, []), clues)
        return _sole_as_long(same, clues)

    def _namesake(self, clues: FileClues) -> File | None:
        """New tags may have changed the size too, and a playlist gives none."""
        same = self._files.by_title_and_artist.get((clues.title, clues.artist), [])
        return _sole_as_long(_on_album(same, clues), clues)


def _on_album(files: list[File], clues: FileClues) -> list[File]:
    return [file for file in files if clues.album in ("", file.tags.album)]


def _sole_as_long(files: list[File], clues: FileClues) -> File | None:
    as_long = [file for file in files if abs(file.duration - clues.duration) <= SECONDS_APART]
    return _sole(as_long or [file for file in files if is_same_size(file, clues)])


def _sole(files: list[File]) -> File | None:
    """One of the files, an image before others, if they are all of one song."""
    if len({file.song_id for file in files}) != 1:
        return None
    return min(files, key=lambda file: (not file.tracks, file.copy_id))


def _have_same_audio(one: File, other: File) -> bool:
    if one.tracks or other.tracks or one.start != other.start:
        return False
    rows = query.copies().with_missing().rows_of([one.copy_id, other.copy_id], ["id", "audio_id"])
    return bool(rows[0][1]) and rows[0][1] == rows[-1][1]


def _shared(file: File, steps: list[str]) -> int:
    return len(posixpath.commonprefix([file.steps[::-1], steps[::-1]]))


def _resolved(path: str, folder: str) -> str:
    path = tidy(path)
    return posixpath.normpath(path if _ABSOLUTE.match(path) else posixpath.join(tidy(folder), path))
