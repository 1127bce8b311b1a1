"""Weighing what a playlist or backup from elsewhere says of a file against one of the library's."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from soundpost.library.local_files import File
from soundpost.text import fold, split_names

SECONDS_APART = 2
SECONDS_REMEASURED = 0.2  # between two programs' lengths of one file
# Names that say nothing: of a file on many albums, of many artists' folders, of a library's top.
_COMMON_FILE = re.compile(r"[\d\W_]*((audio ?)?track|intro|outro|untitled)?[\d\W_]*\.\w+")
_COMMON_FOLDER = re.compile(
    r"(cd|dis[ck])\W*\d+|(the )?(greatest hits|(very )?best of)|live|singles|unknown.*|various.*"
)
_TOP_FOLDER = re.compile(r"[a-z]:|(my |itunes )?(music|media)|mp3s?|flac|songs|audio|音乐|музыка")


class FileClues(NamedTuple):
    """What is known of a song's file. Blank fields are unknown. `start` is that of its span."""

    path: str
    duration: float = 0
    title: str = ""
    artist: str = ""
    album: str = ""
    size: int = 0
    start: float | None = None

    @property
    def label(self) -> str:
        """Both names, since a playlist's line may have been cut at the wrong dash."""
        return f"{self.artist} {self.title}"


class Fit(NamedTuple):
    """Whether each of these clues allows a file. An unknown one does."""

    title: bool
    size: bool
    length: bool


def fit_of(file: File, clues: FileClues) -> Fit:
    name = file.steps[-1]
    # An untagged `01.mp3` has the title of any file that ever had its name.
    is_number = _COMMON_FILE.fullmatch(name) and _mentions(name, clues.title)
    is_allowed = _has_title(file, clues) or fold(clues.title) in ("", fold(file.tags.title))
    title = is_allowed and not is_number
    # Whoever knows a file's size has measured it, while a playlist's length is rounded.
    within = SECONDS_APART if title or not clues.size else SECONDS_REMEASURED
    return Fit(title, clues.size in (0, file.size), _is_as_long(file, clues, within))


def is_beyond_doubt(file: File, clues: FileClues) -> bool:
    """Whether the file at the clues' very path is theirs, with no need to look at any other."""
    if not (file.tracks or clues.size) and _is_as_long(file, clues, SECONDS_APART):
        return True  # which spares most playlists the reading of every title
    has_names = file.tags[:3] == (clues.title, clues.artist, clues.album)
    return has_names and fit_of(file, clues).length


def margin(file: File, clues: FileClues, told: list[str], shared: int) -> int:
    """The evidence for a file, less what is needed. Below zero, it may be another song.

    `told` are the steps of the clues' path, whose last `shared` are also the file's.
    """
    tags, artists = file.tags, [*split_names(file.tags.artist), file.tags.album_artist]
    if _mentions(file.steps[-1], clues.label):  # a player that reads no tags gives the file's name
        clues = clues._replace(artist="", title="")
    same_title = _has_title(file, clues)
    same_artist = any(_mentions(clues.label, n) or _mentions(n, clues.artist) for n in artists)
    other_title = bool(clues.title and tags.title) and not same_title
    other_artist = bool(clues.artist and tags.artist) and not (
        same_artist or _mentions(tags.title, clues.artist)  # a title with a dash in it
    )
    apart = _seconds_apart(file, clues)
    differing = told[-1 - shared] if shared < len(told) and shared <= file.depth else ""

    points = int(same_title or not _COMMON_FILE.fullmatch(file.steps[-1]))
    points += min(telling_folders(file, shared), 2) or _mentions(
        clues.album or differing, tags.album
    )
    points += same_artist or any(_mentions(" ".join(told), name) for name in artists)
    points += 2 * is_same_size(file, clues)
    if clues.start is not None and file.start is not None:  # two tracks of one image
        points += 2 if abs(file.start - clues.start) <= SECONDS_APART else -2
    points -= min(2 * other_title + 2 * other_artist, 3)
    points -= bool(clues.album and tags.album) and fold(clues.album) != fold(tags.album)
    if apart is not None:
        points += 1 if apart <= SECONDS_APART else -1 if apart <= 10 else -4

    if not differing or _TOP_FOLDER.fullmatch(differing):
        return points - 1
    # The path goes on with a folder that the song's lacks, or with another in its place.
    return points - (2 if shared == file.depth else 3)


def best_track(files: Iterable[File], clues: FileClues) -> File | None:
    """Of the copies at one path, the one that has the clues' title, start or length."""
    ranks = {}
    for file in files:
        is_named = file.start is not None and _mentions(clues.label, file.tags.title)
        if clues.start is not None and file.start is not None:
            apart = abs(file.start - clues.start)
        else:
            apart = abs(file.duration - clues.duration) if clues.duration > 0 else math.inf
        if is_named or apart <= SECONDS_APART:
            is_same = is_named and fold(file.tags.title) == fold(clues.title)
            ranks[file] = not is_same, not is_named, file.missing, apart, file.start or 0
    return min(ranks, key=lambda file: (ranks[file], file.copy_id), default=None)


def telling_folders(file: File, shared: int) -> int:
    """How many of the folders among the last steps of a file's path say something."""
    folders = file.steps[len(file.steps) - min(shared, file.depth) : -1]
    return sum(not (_COMMON_FOLDER.fullmatch(f) or _TOP_FOLDER.fullmatch(f)) for f in folders)


def is_same_size(file: File, clues: FileClues) -> bool:
    return clues.size == file.size > 0


def _has_title(file: File, clues: FileClues) -> bool:
    return _mentions(clues.label, file.tags.title) or _mentions(file.tags.title, clues.title)


def _is_as_long(file: File, clues: FileClues, within: float) -> bool:
    return (_seconds_apart(file, clues) or 0) <= within


def _seconds_apart(file: File, clues: FileClues) -> float | None:
    """None if either length is unknown. At the very same size, a difference is a wrong measure."""
    if clues.duration <= 0 or not file.duration:
        return None
    return 0 if is_same_size(file, clues) else abs(file.duration - clues.duration)


def _mentions(text: str, name: str) -> bool:
    words, wanted = (" ".join(re.findall(r"[^\W_]+", fold(each))) for each in (text, name))
    return bool(wanted) and f" {wanted} " in f" {words} "
