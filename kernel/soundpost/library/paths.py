"""Finding a local song by what a playlist or backup from elsewhere says of its file."""

import math
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from soundpost.library import query
from soundpost.library.criteria import Where
from soundpost.text import fold, split_names

MOST_NAMESAKES = 50
SECONDS_APART = 2
SECONDS_REMEASURED = 0.2  # between two programs' lengths of one file
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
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


class _File(NamedTuple):
    id: int  # of the copy; an image that is divided has its first track's, negated
    names: list[str]
    depth: int  # in its music folder
    missing: bool
    album_artist: str
    known: FileClues


class _Fit(NamedTuple):
    """Whether each of these clues allows a file. An unknown one does."""

    title: bool
    size: bool
    length: bool


class _Branch:
    """Files that share an ending. It is split on demand, as a library may have many `01.mp3`."""

    def __init__(self, files: list[_File], length: int) -> None:
        self.files = files
        self.length = length

    @cached_property
    def longer(self) -> "dict[str, _Branch]":
        groups = defaultdict(list)
        for file in self.files:
            if len(file.names) > self.length:
                groups[file.names[-1 - self.length]].append(file)
        return {name: _Branch(files, self.length + 1) for name, files in groups.items()}


class SongPaths:
    """Every local song by its path, missing ones too. Make it inside a store transaction."""

    EXACT = 10_000

    def __init__(self) -> None:
        files = query.copies().with_missing().where(Where("file_path", "is_set"))
        fields = ["id", "file_path", "relative_path", "missing", "duration", "file_size"]
        self._rows = files.order_by("-missing").rows([*fields, "span_start", "song_id"])
        self._songs: dict[int, int] = {row[0]: row[-1] for row in self._rows}
        self._lengths: dict[int, float] = {row[0]: row[4] for row in self._rows}
        self._exact: dict[str, int] = {_tidy(row[1]): row[0] for row in self._rows}
        self._tracks: dict[str, list[int]] = defaultdict(list)
        for row in self._rows:
            if row[-2] is not None:
                self._tracks[_tidy(row[1])].append(row[0])

    def find(self, clues: FileClues, folder: str = "") -> tuple[int | None, int]:
        """Return the one song that the clues bear out, and how many names their paths share.

        A relative path starts at `folder`. The very same path counts as `EXACT`, unless the other
        clues show that another song has taken it. Clues to a whole CD image give its first track.
        """
        copy, shared = self.find_copy(clues, folder)
        return copy and self._songs[copy], shared

    def find_copy(self, clues: FileClues, folder: str = "") -> tuple[int | None, int]:
        """Like `find`, for the id of the copy."""
        id, shared = self._find(clues, folder)
        return id and abs(id), shared

    def find_all(self, clues: FileClues) -> list[int]:
        """The song that `find` gives, or all the tracks of a whole CD image, in order."""
        if not (id := self._find(clues)[0]):
            return []
        return [self._songs[copy] for copy in (self._parts[id] if id < 0 else [id])]

    def _find(self, clues: FileClues, folder: str = "") -> tuple[int | None, int]:
        path = _resolved(clues.path, folder)
        if path in self._exact:
            return self._confirmed(self._part_of(path, clues), clues)
        if id := self._renamed(clues):
            return id, 0
        names, branches = _names(path), [self._all]
        for name in reversed(names):
            if name not in branches[-1].longer:
                break
            branches.append(branches[-1].longer[name])
        # Where a playlist lies says something of its songs only if that is an album's folder.
        is_on_album = _tidy(folder) in self._album_folders
        told = names if is_on_album else [name for name in _names(clues.path) if name.strip(".")]
        for branch in reversed(branches[1:]):
            if len(branch.files) > MOST_NAMESAKES:
                break
            ranked = sorted(
                (
                    _margin(file, clues, told, branch.length),
                    file.depth <= branch.length,
                    not file.missing,
                    file.id,
                )
                for file in self._meant(branch, names, clues)
            )
            if ranked and ranked[-1][0] >= 0:
                if id := self._sole([each[3] for each in ranked if each[:3] == ranked[-1][:3]]):
                    return id, branch.length
                break
        return None, 0

    def is_certain(self, clues: FileClues) -> bool:
        """Whether `find` gives the very recording, and not only what has taken its place."""
        if (id := self._find(clues)[0] or 0) <= 0:  # no one song is the whole of an image
            return False
        file = self._files[id]
        fit, song = self._fit(file, clues), file.known
        # A title that only resembles the other may be that of the instrumental.
        is_named = (fold(song.title), fold(song.artist)) == (fold(clues.title), fold(clues.artist))
        return fit.length and (fit.size or (fit.title and is_named))

    def shared(self, copy_id: int, path: str, folder: str) -> int:
        """How many names at the end of a path are also those of a copy's."""
        file = self._files.get(copy_id)
        return _shared(file.names, _names(_resolved(path, folder))) if file else 0

    def may_be(self, copy_id: int, clues: FileClues, folder: str) -> bool:
        """Whether a path has a copy's name and album folder, and no other clue speaks against it.

        That is too little for `find`, since the folder above may be another artist's.
        """
        shared, file = self.shared(copy_id, clues.path, folder), self._files.get(copy_id)
        if not (file and _telling_folders(file, shared)):
            return False
        if (path := _tidy(file.known.path)) in self._tracks:
            file = self._files[self._part_of(path, clues) or copy_id]
        bare = FileClues(clues.path)
        return _margin(file, clues, [], shared) >= _margin(file, bare, [], shared)

    def _meant(self, branch: _Branch, names: list[str], clues: FileClues) -> Iterator[_File]:
        """What the clues may mean of each file whose path shares just the branch's ending."""
        for each in branch.files:
            if _shared(each.names, names) != branch.length:
                continue
            path = _tidy(each.known.path)
            id = self._part_of(path, clues) if path in self._tracks else each.id
            if id and any(self._fit(self._files[id], clues)):
                yield self._files[id]

    def _confirmed(self, id: int | None, clues: FileClues) -> tuple[int | None, int]:
        """The copy that is at the very path, or else the one that has left it."""
        if id is None:
            return self._renamed(clues), 0
        # This spares most playlists the reading of every title.
        if id > 0 and not clues.size:
            apart = _seconds_apart(FileClues("", self._lengths[id]), clues)
            if (apart or 0) <= SECONDS_APART:
                return id, self.EXACT
        fit, song = self._fit(self._files[id], clues), self._files[id].known
        has_names = (song.title, song.artist, song.album) == (
            clues.title,
            clues.artist,
            clues.album,
        )
        if has_names and fit.length:
            return id, self.EXACT
        other = self._renamed(clues)
        if other and _have_same_audio(id, other):  # it was retagged, and its duplicate was not
            return id, self.EXACT
        if not (other or fit.title or fit.length):
            other = self._namesake(clues)
        return (other or id, self.EXACT) if other or any(fit) else (None, 0)

    def _fit(self, file: _File, clues: FileClues) -> _Fit:
        song, name = file.known, file.names[-1]
        label = f"{clues.artist} {clues.title}"
        is_named = _mentions(label, song.title) or _mentions(song.title, clues.title)
        # An untagged `01.mp3` has the title of any file that ever had its name.
        is_number = _COMMON_FILE.fullmatch(name) and _mentions(name, clues.title)
        title = not is_number and (is_named or fold(clues.title) in ("", fold(song.title)))
        # Whoever knows a file's size has measured it, while a playlist's length is rounded.
        within = SECONDS_APART if title or not clues.size else SECONDS_REMEASURED
        is_as_long = (_seconds_apart(song, clues) or 0) <= within
        return _Fit(title, clues.size in (0, song.size), is_as_long)

    def _part_of(self, path: str, clues: FileClues) -> int | None:
        """What the clues mean of the file at a path: one of its tracks, or the whole of it."""
        if path not in self._tracks and clues.start is None:
            return self._exact[path]
        files = [self._files[id] for id in {self._exact[path], *self._tracks.get(path, ())}]
        if clues.start is not None:
            return _best_track(files, clues)
        tracks = [file for file in files if file.known.start is not None]
        wholes = [self._files[id] for id in self._wholes[path]]
        is_whole = any(_is_same_size(file.known, clues) for file in wholes) or all(
            clues.duration > track.known.duration + SECONDS_APART for track in tracks
        )
        if not is_whole and (id := _best_track(files, clues)):
            return id

        def misfit(file: _File) -> tuple[bool, bool]:
            is_same = (file.known.size, file.known.duration) == (clues.size, clues.duration)
            return not is_same, file.missing

        return min(wholes or files, key=misfit).id

    def _sole(self, copies: list[int]) -> int | None:
        """One of the copies, if they are all of one song."""
        return min(copies) if len({self._songs[abs(id)] for id in copies}) == 1 else None

    def _renamed(self, clues: FileClues) -> int | None:
        """Organising leaves nothing of a path, but the file is still the same."""
        if not clues.size:
            return None
        if not (same := self._by_tags_and_size.get(clues[2:], [])) and clues.start is None:
            images = self._by_tags_and_size.get((clues.size,), [])
            same = [image for image in images if clues.album in ("", image.known.album)]
        return self._sole_as_long(same, clues)

    def _namesake(self, clues: FileClues) -> int | None:
        """New tags may have changed the size too, and a playlist gives none."""
        same = self._by_names.get((clues.title, clues.artist), [])
        on_album = [file for file in same if clues.album in ("", file.known.album)]
        return self._sole_as_long(on_album, clues)

    def _sole_as_long(self, files: list[_File], clues: FileClues) -> int | None:
        as_long = [f.id for f in files if abs(f.known.duration - clues.duration) <= SECONDS_APART]
        return self._sole(as_long or [f.id for f in files if _is_same_size(f.known, clues)])

    @cached_property
    def _files(self) -> dict[int, _File]:
        fields = ["album_artist", "title", "artist", "album"]
        songs = query.songs().with_missing().rows(["lead_id", *fields])
        names, files = {id: rest for id, *rest in songs}, {}
        # The other files of a merged song are known by their own tags.
        for copy in query.copies().with_missing().load(self._songs.keys() - names.keys()):
            names[copy.id] = [copy.fields.get(name, "") for name in fields]
        for id, path, relative, missing, duration, size, start, _ in self._rows:
            depth = bytes(relative).replace(b"\\", b"/").count(b"/") + 1
            album_artist, title, artist, album = names[id]
            known = FileClues(path, duration, title, artist, album, size, start)
            files[id] = _File(id, _names(path), depth, missing, album_artist, known)
        for id, parts in self._parts.items():
            first, tracks = files[-id], [files[part].known for part in parts]
            duration, size = sum(t.duration for t in tracks), sum(t.size for t in tracks)
            known = first.known._replace(duration=duration, size=size, title="", start=None)
            files[id] = first._replace(id=id, known=known)
        return files

    @cached_property
    def _parts(self) -> dict[int, list[int]]:
        """The tracks of each divided image, in order, by the image's id."""
        images = defaultdict(list)
        for id, path, _, missing, _, size, start, _ in self._rows:
            if start is not None and size:  # one that its sheet no longer has takes no space
                images[path, missing].append((start, id))
        ordered = ([id for _, id in sorted(tracks)] for tracks in images.values())
        return {-ids[0]: ids for ids in ordered}

    @cached_property
    def _wholes(self) -> dict[str, list[int]]:
        """By path, the files that are or were one song, and the images that are divided."""
        found = defaultdict(list)
        for file in self._files.values():
            if file.known.start is None:
                found[_tidy(file.known.path)].append(file.id)
        return found

    @cached_property
    def _all(self) -> _Branch:
        """A file with tracks is here once, however many it has."""
        files = {
            path if (path := _tidy(file.known.path)) in self._tracks else id: file
            for id, file in self._files.items()
        }
        return _Branch(list(files.values()), 0)

    @cached_property
    def _album_folders(self) -> set[str]:
        return {posixpath.dirname(_tidy(f.known.path)) for f in self._all.files if f.depth > 1}

    @cached_property
    def _by_tags_and_size(self) -> dict[tuple[object, ...], list[_File]]:
        found: dict[tuple[object, ...], list[_File]] = defaultdict(list)
        for file in self._files.values():
            # The tracks of an image do not say what tags the whole of it has.
            found[file.known[2:] if file.id > 0 else (file.known.size,)].append(file)
        return found

    @cached_property
    def _by_names(self) -> dict[tuple[str, str], list[_File]]:
        found: dict[tuple[str, str], list[_File]] = defaultdict(list)
        for file in self._files.values():
            found[file.known.title, file.known.artist].append(file)
        return found


def _best_track(files: list[_File], clues: FileClues) -> int | None:
    """Of the copies at one path, the one that has the clues' title, start or length."""
    label, fitting = f"{clues.artist} {clues.title}", []
    for file in files:
        song = file.known
        is_named = song.start is not None and _mentions(label, song.title)
        if clues.start is not None and song.start is not None:
            apart = abs(song.start - clues.start)
        else:
            apart = abs(song.duration - clues.duration) if clues.duration > 0 else math.inf
        if is_named or apart <= SECONDS_APART:
            is_same = is_named and fold(song.title) == fold(clues.title)
            rank = not is_same, not is_named, file.missing, apart, song.start or 0
            fitting.append((rank, file.id))
    return min(fitting)[1] if fitting else None


def _is_same_size(song: FileClues, clues: FileClues) -> bool:
    return clues.size == song.size > 0


def _seconds_apart(song: FileClues, clues: FileClues) -> float | None:
    """None if either length is unknown. At the very same size, a difference is a wrong measure."""
    if clues.duration <= 0 or not song.duration:
        return None
    return 0 if _is_same_size(song, clues) else abs(song.duration - clues.duration)


def _have_same_audio(one: int, other: int) -> bool:
    rows = query.copies().with_missing().rows_of([one, other], ["id", "audio_id", "span_start"])
    return len(rows) == 2 and bool(rows[0][1]) and rows[0][1:] == rows[1][1:]


def _margin(file: _File, clues: FileClues, told: list[str], shared: int) -> int:
    """The evidence for a file, less what is needed. Below zero, it may be another song."""
    song, artists = file.known, [*split_names(file.known.artist), file.album_artist]
    label = f"{clues.artist} {clues.title}"
    if _mentions(file.names[-1], label):  # a player that reads no tags gives the file's name
        clues, label = clues._replace(artist="", title=""), ""
    same_title = _mentions(label, song.title) or _mentions(song.title, clues.title)
    same_artist = any(_mentions(label, name) or _mentions(name, clues.artist) for name in artists)
    other_title = bool(clues.title and song.title) and not same_title
    other_artist = bool(clues.artist and song.artist) and not (
        same_artist or _mentions(song.title, clues.artist)  # a title with a dash in it
    )
    apart = _seconds_apart(song, clues)
    folders = _telling_folders(file, shared)
    differing = told[-1 - shared] if shared < len(told) and shared <= file.depth else ""

    points = int(same_title or not _COMMON_FILE.fullmatch(file.names[-1]))
    points += min(folders, 2) or _mentions(clues.album or differing, song.album)
    points += same_artist or any(_mentions(" ".join(told), name) for name in artists)
    points += 2 * _is_same_size(song, clues)
    if clues.start is not None and song.start is not None:  # two tracks of one image
        points += 2 if abs(song.start - clues.start) <= SECONDS_APART else -2
    points -= min(2 * other_title + 2 * other_artist, 3)
    points -= bool(clues.album and song.album) and fold(clues.album) != fold(song.album)
    if apart is not None:
        points += 1 if apart <= SECONDS_APART else -1 if apart <= 10 else -4

    if not differing or _TOP_FOLDER.fullmatch(differing):
        return points - 1
    # The path goes on with a folder that the song's lacks, or with another in its place.
    return points - (2 if shared == file.depth else 3)


def _telling_folders(file: _File, shared: int) -> int:
    """How many of the folders among the last names of a file's path say something."""
    folders = file.names[len(file.names) - min(shared, file.depth) : -1]
    return sum(not (_COMMON_FOLDER.fullmatch(f) or _TOP_FOLDER.fullmatch(f)) for f in folders)


def _mentions(text: str, name: str) -> bool:
    words, wanted = (" ".join(re.findall(r"[^\W_]+", fold(each))) for each in (text, name))
    return bool(wanted) and f" {wanted} " in f" {words} "


def _shared(one: list[str], other: list[str]) -> int:
    return len(posixpath.commonprefix([one[::-1], other[::-1]]))


def _resolved(path: str, folder: str) -> str:
    path = _tidy(path)
    return posixpath.normpath(
        path if _ABSOLUTE.match(path) else posixpath.join(_tidy(folder), path)
    )


def _tidy(path: str) -> str:
    return unicodedata.normalize("NFC", path).replace("\\", "/")


def _names(path: str) -> list[str]:
    return [name for name in _tidy(path).casefold().split("/") if name]
