"""For plugins that change the files in the music folders: the lock, and the rules of a scan."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from typing import Any, Protocol

from soundpost import AudioInfo, Context, Job, Service, Song, Tags, library
from soundpost.library import FIELDS, Copy, Where
from soundpost_plugins.scanner.artist_pictures import picture_folders
from soundpost_plugins.scanner.cancellation import uninterrupted
from soundpost_plugins.scanner.cue.finding import sheets_of
from soundpost_plugins.scanner.fields import columns, fields_in
from soundpost_plugins.scanner.layout import (
    Layout,
    album_folder,
    comparable,
    disc_number,
    existing_folders,
    is_within,
    is_within_album,
    names_in,
)
from soundpost_plugins.scanner.numbering import disc_in_name
from soundpost_plugins.scanner.settings import LONGEST_INTERVAL, SHORTEST_INTERVAL
from soundpost_plugins.scanner.titles import file_title
from soundpost_plugins.scanner.walk import (
    AUDIO,
    IMAGES,
    cover_among,
    cover_in,
    extension_of,
    holds_artwork,
    shows_artist,
)

__all__ = [
    "AUDIO",
    "FILE_MOVER",
    "IMAGES",
    "LONGEST_INTERVAL",
    "SCANNER",
    "SHORTEST_INTERVAL",
    "FileMover",
    "Layout",
    "Scanner",
    "album_folder",
    "comparable",
    "cover_among",
    "cover_in",
    "disc_in_name",
    "disc_number",
    "existing_folders",
    "extension_of",
    "fields_in",
    "file_title",
    "has_changed",
    "holds_artwork",
    "is_within",
    "is_within_album",
    "library_lock",
    "names_in",
    "own_files",
    "picture_folders",
    "sheets_of",
    "shows_artist",
    "song_fields",
    "tag_id_of",
    "uninterrupted",
]


class Scanner(Protocol):
    def lock(self, *, patient: bool = False) -> AbstractAsyncContextManager[None]:
        """What `library_lock` takes."""

    async def layout(self) -> Layout:
        """The music folders as they are now, and what scans leave out of them."""

    def record_moves(self, places: Mapping[int, tuple[str, str]]) -> None:
        """Point copies at a music folder and a file in it. Call it inside `store.write`."""

    def scan_soon(self, folders: Sequence[str]) -> None:
        """Have a server scan these folders. A command has to call `start_when_free`."""

    async def start_when_free(self, scope: Sequence[str] = ()) -> Job:
        """Start a scan of some folders, or of all, once no other is running."""


class FileMover(Protocol):
    """What the scanner asks of the plugin that moves files."""

    async def rename(self, song_id: int, stem: str) -> Song:
        """Does the work of `MUSIC_FOLDERS.rename`."""

    async def finish_moves(self) -> None:
        """Finish what a killed process left. It is called whenever the library lock is taken."""


SCANNER = Service[Scanner]("scanner")
FILE_MOVER = Service[FileMover]("file_mover", "organiser")


def own_files(song_ids: Iterable[int]) -> list[Copy]:
    """The songs' own copies that are files, missing or not, oldest first. It runs in the store."""
    files = library.copies().with_missing().where(Where("folder", "is_set"))
    found = files.where(Where("status", "is", "own")).rows_among("song_id", song_ids, ["id"])
    return files.load(sorted(id for (id,) in found))


def has_changed(copy: Copy) -> bool:
    """Whether another file is at a copy's path than the last scan saw. It touches the disk.

    Even the same audio is no proof that it is the song's own, as that may be on two albums.
    """
    with suppress(OSError):
        if copy.path and not copy.missing:
            now, is_whole = copy.path.stat(), copy.span_start is None  # a track has only its share
            return now.st_mtime_ns != copy.modified_ns or (
                is_whole and now.st_size != copy.file_size
            )
    return False


def _scanned(ctx: Context[Any], values: Mapping[str, list[str]]) -> dict[str, Any]:
    tags = Tags(audio=AudioInfo(duration=0, format=""), values=values)
    return columns(tags, ctx.config.get("scanner.artist_separators").value)


def tag_id_of(ctx: Context[Any], values: Mapping[str, list[str]]) -> str:
    """The `tag_id` by which a scan would know a file with these `Tags.values` again."""
    return str(_scanned(ctx, values)["tag_id"])


def song_fields(ctx: Context[Any], values: Mapping[str, list[str]]) -> dict[str, Any]:
    """What a scan would make of these `Tags.values`, fit to be a `Candidate`'s fields."""
    copy = _scanned(ctx, values)
    copy.update(title=copy["tag_title"], lyric_source="", tag_rating=0)
    return {n: value for n, value in copy.items() if n in FIELDS and value != FIELDS[n].blank}


def library_lock(ctx: Context[Any], *, patient: bool = False) -> AbstractAsyncContextManager[None]:
    """Keep scans and other changes to music files out, in every process. Read paths inside it.

    Unless `patient`, it raises `Conflict` after 10 seconds. The task that holds it may take it
    again, but a task that this one starts has to wait. With the scanner off it does nothing.
    """
    scanner = ctx.services.find(SCANNER)
    return scanner.lock(patient=patient) if scanner else nullcontext()
