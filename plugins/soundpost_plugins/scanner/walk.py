"""Listing the library, one album folder at a time."""

import hashlib
import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from operator import attrgetter
from typing import NamedTuple

import attrs

from soundpost import display_path
from soundpost_plugins.scanner.layout import Layout, comparable, disc_number

AUDIO = frozenset(
    """aac ac3 aif aifc aiff amr ape au caf dff dsf dts eac3 flac m4a m4b mka mlp mov mp2 mp3 mp4
    mpc oga ogg oma opus shn spx tak thd tta w64 wav weba webm wma wv""".split()
)
# Copy-protected files, scores, disc images and rare codecs. A scan says that it left them out.
UNPLAYABLE = frozenset("aa aax aaxc aob iso it m4p mid midi mod ofr ra rm s3m sid xm".split())
PLAYLISTS = frozenset({"m3u", "m3u8", "pls", "xspf", "nsp"})
IMAGES = frozenset({"jpg", "jpeg", "png", "webp", "gif", "bmp"})
COVER_NAMES = ("cover", "folder", "front", "album", "albumart")
LATEST = 2**63 - 1  # of the times that a database holds
NOT_COVER_NAMES = ("artist", "back", "disc", "cd", "fanart", "logo", "banner", "spectrogram")
_ARTWORK = re.compile(r"[\W_]*(scan|(album ?|cover ?)?art(work)?|cover|image|picture)s?\W*", re.I)


class File(NamedTuple):
    path: str
    size: int
    modified_ns: int
    is_link: bool


@attrs.define(eq=False)
class Folder:
    """A folder together with its `CD1`, `CD2`… sub-folders."""

    root: str
    path: str
    audio: list[File] = attrs.Factory(list)
    covers: dict[str, File] = attrs.Factory(dict)  # by the directory that each is in
    sheets: list[File] = attrs.Factory(list)
    lyric_stems: set[str] = attrs.Factory(set)

    def signature(self, rules: str) -> str:
        """Changes whenever anything that a scan would store does."""
        listed = (*self.audio, *self.covers.values(), *self.sheets)
        files = [f"{path}\0{size} {at}{'@' if link else ''}" for path, size, at, link in listed]
        content = "\0".join([rules, self.root, *files, *sorted(self.lyric_stems)])
        return hashlib.blake2b(content.encode(errors="surrogatepass"), digest_size=12).hexdigest()

    def has_lyrics(self, path: str) -> bool:
        return bool(self.lyric_stems) and comparable(path.rpartition(".")[0]) in self.lyric_stems


class Directory(NamedTuple):
    root: str
    path: str
    real_path: str
    name: str
    cover_above: File | None = None
    device_above: int | None = None


class Walk:
    """Yields the folders that hold audio, within `scope` if one is given."""

    def __init__(
        self, layout: Layout, scope: Sequence[str], warn: Callable[[str, str], None]
    ) -> None:
        self._layout = layout
        self._warn = warn
        self._seen: set[str] = set()
        self.playlist_files: list[str] = []
        self.artist_pictures: dict[str, File] = {}  # by directory
        self.unplayable: dict[str, str] = {}  # files, each with its extension
        self.mount_points: list[str] = []
        self.scope = {self._album_folder(path) for path in scope}
        self._on_the_way = {parent for path in self.scope for parent in _parents(path)}

    def _album_folder(self, path: str) -> str:
        parent, name = os.path.split(path)
        is_part = disc_number(name) is not None or holds_artwork(name) or os.path.isfile(path)
        return parent if is_part and path not in self._layout.roots else path

    def covers(self, path: str) -> bool:
        return not self.scope or not self.scope.isdisjoint([path, *_parents(path)])

    def __iter__(self) -> Iterator[Folder]:
        roots = zip(self._layout.roots, self._layout.real_roots, strict=True)
        waiting = deque(Directory(root, root, real, "") for root, real in roots)
        while waiting:
            directory = waiting.popleft()
            wanted = self.covers(directory.path)
            if not (wanted or directory.path in self._on_the_way):
                continue
            folder = Folder(directory.root, directory.path)
            children = []
            for child in self._enter(directory, folder if wanted else None):
                if disc_number(child.name) is None:
                    children.append(child)
                else:
                    children += self._enter(child, folder if wanted else None)
            waiting.extendleft(reversed(children))
            if directory.cover_above and not folder.covers:
                folder.covers[os.path.dirname(directory.path)] = directory.cover_above
            if folder.audio:
                yield folder

    def subdirectories(self, root: str, path: str) -> list[Directory]:
        """The sub-folders that a scan would enter."""
        return self._list(Directory(root, path, os.path.realpath(path), ""), None)

    def _enter(self, directory: Directory, folder: Folder | None) -> list[Directory]:
        if directory.real_path in self._seen or self._layout.skips_path(directory.path):
            return []
        self._seen.add(directory.real_path)
        device = None
        with suppress(OSError):  # listing it says why
            device = os.stat(directory.path).st_dev
            if directory.device_above not in (None, device):
                self.mount_points.append(directory.path)
        return [child._replace(device_above=device) for child in self._list(directory, folder)]

    def _list(self, directory: Directory, folder: Folder | None) -> list[Directory]:
        try:
            with os.scandir(directory.path) as listing:
                entries = sorted(listing, key=attrgetter("name"))
        except OSError as error:
            self._warn(
                f"Cannot read {display_path(directory.path)}: {error.strerror}", directory.path
            )
            return []
        children, images = [], {}
        for entry in entries:
            try:
                if entry.is_dir():
                    children += self._child(directory, entry)
                elif not entry.name.startswith("._") and entry.is_file():
                    if (extension := extension_of(entry.path)) in IMAGES:
                        images[entry.name] = entry
                    elif folder:
                        self._take(entry, extension, folder)
            except OSError:  # a link that loops, or a file that went a moment ago
                continue
        portrait = next(filter(shows_artist, images), "")
        if (picture := _file_if_there(images.pop(portrait, None))) and folder:
            self.artist_pictures[directory.path] = picture
        artwork = (cover_in(child.path) for child in children if holds_artwork(child.name))
        if not (cover := _pick_cover(images) or next(filter(None, artwork), None)):
            return children
        if folder:
            folder.covers[directory.path] = cover
        return [child._replace(cover_above=cover) for child in children]

    def _take(self, entry: os.DirEntry[str], extension: str, folder: Folder) -> None:
        if extension == "lrc":
            folder.lyric_stems.add(comparable(entry.path.rpartition(".")[0]))
        elif self._layout.skips_path(entry.path):
            return
        elif extension in AUDIO:
            folder.audio.append(_file(entry))
        elif extension in PLAYLISTS:
            self.playlist_files.append(entry.path)
        elif extension == "cue":
            folder.sheets.append(_file(entry))
        elif extension in UNPLAYABLE:
            self.unplayable[entry.path] = extension

    def _child(self, parent: Directory, entry: os.DirEntry[str]) -> list[Directory]:
        is_link = entry.is_symlink()
        real = os.path.realpath(entry) if is_link else os.path.join(parent.real_path, entry.name)
        if is_link and self._layout.skips_link(real):
            return []
        if self._layout.is_own(real) or self._layout.skips_folder(entry.path, entry.name):
            return []
        return [Directory(parent.root, entry.path, real, entry.name)]


def _parents(path: str) -> Iterator[str]:
    while (parent := os.path.dirname(path)) != path:
        yield (path := parent)


def _file(entry: os.DirEntry[str]) -> File:
    status = entry.stat()
    if not 0 <= (modified_ns := status.st_mtime_ns) <= LATEST:
        modified_ns = min(max(modified_ns, 0), LATEST)
    return File(entry.path, status.st_size, modified_ns, entry.is_symlink())


def extension_of(name: str) -> str:
    return name.rpartition(".")[2].lower()


def cover_among(images: Iterable[str]) -> str | None:
    """`cover.jpg` and its kin, else the folder's only picture."""
    stems = {name.rpartition(".")[0].lower(): name for name in sorted(images, reverse=True)}
    if usual := next((stems[name] for name in COVER_NAMES if name in stems), None):
        return usual
    # The role comes last in a name, after a title that may be `Frontiers` or `Back in Black`.
    fronts = [stem for stem in sorted(stems) if stem.rfind("front") > stem.rfind("back")]
    ranked = [stems[stem] for stem in sorted(fronts, key=lambda stem: -stem.count("front"))]
    ranked += [stems[stem] for stem in sorted(stems) if "cover" in stem and "back" not in stem]
    if len(stems) == 1 and next(iter(stems)) not in NOT_COVER_NAMES:
        ranked += stems.values()
    return ranked[0] if ranked else None


def shows_artist(image_name: str) -> bool:
    return image_name.lower().startswith("artist.")


def holds_artwork(folder_name: str) -> bool:
    """Whether it is named like `Scans` or `Artwork`."""
    return bool(_ARTWORK.fullmatch(folder_name))


def cover_in(artwork: str) -> File | None:
    """A folder with audio is an album that happens to be called `Covers`, and keeps its own."""
    try:
        with os.scandir(artwork) as listing:
            files = {e.name: e for e in listing if not e.name.startswith("._") and e.is_file()}
    except OSError:
        return None
    if any(extension_of(name) in AUDIO for name in files):
        return None
    return _pick_cover({name: files[name] for name in files if extension_of(name) in IMAGES})


def _pick_cover(images: dict[str, os.DirEntry[str]]) -> File | None:
    return _file_if_there(images.get(cover_among(images) or "")) if images else None


def _file_if_there(entry: os.DirEntry[str] | None) -> File | None:
    try:
        return _file(entry) if entry else None
    except OSError:
        return None


def has_music(layout: Layout, root: str) -> bool:
    return any(True for _ in Walk(layout, [root], warn=lambda _warning, _folder: None))
