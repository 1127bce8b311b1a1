"""How far a listener is in a book. Everything here runs inside a transaction.

A book is an album, and the place in it is a bookmark in one of its files. So an app that knows
only of songs and bookmarks moves it too.
"""

from collections.abc import Sequence

from attrs import frozen

from soundpost import Song, library
from soundpost.library import Selection, Viewer, Where
from soundpost_plugins.listening.api import move_bookmark

LAST_SECONDS = 1.5  # players do not report a file's very end


@frozen(kw_only=True)
class Progress:
    """`position` is in the file `song_id`, and `heard` counts from the start of the book."""

    song_id: int
    position: float = 0.0
    heard: float = 0.0
    finished: bool = False
    changed_at: float = 0.0


def files_of(viewer: Viewer, book_id: int) -> Selection[Song]:
    files = library.songs(viewer).where(Where("album_id", "is", book_id))
    return files.order_by("place")


def begun(viewer: Viewer) -> dict[int, Progress]:
    """The progress in each book that the viewer has begun."""
    is_marked = Where("position_ms", "is_set") | Where("play_count", "is_set")
    marked = library.songs(viewer).where(Where("is_book", "is_set"), is_marked)
    found = {id: progress_in(viewer, id) for (id,) in marked.totals(by=["album_id"]) if id}
    return {id: progress for id, progress in found.items() if progress}


def progress_in(viewer: Viewer, book_id: int) -> Progress | None:
    fields = ["id", "duration", "position_ms", "bookmark_changed_at", "play_count", "played_at"]
    files = files_of(viewer, book_id).rows(fields)
    # Apps drop the bookmark of a file that they have played through, and report the play.
    places = [
        (played_at or 0, index, duration) if ms is None else (changed_at or 0, index, ms / 1000)
        for index, (_, duration, ms, changed_at, plays, played_at) in enumerate(files)
        if ms is not None or plays
    ]
    return _at(files, *max(places)) if places else None


def _at(files: Sequence[tuple[int, float]], when: float, index: int, position: float) -> Progress:
    if position > 0 and position >= files[index][1] - LAST_SECONDS:
        index, position = index + 1, 0.0
    return Progress(
        song_id=files[index % len(files)][0],
        position=position,
        heard=round(sum(file[1] for file in files[:index]) + position, 3),
        finished=index == len(files),
        changed_at=when,
    )


def move(viewer: Viewer, book_id: int, song_id: int, position: float) -> bool:
    """Say whether the book has that file. Other files keep only the bookmarks with a note."""
    if song_id not in (ids := files_of(viewer, book_id).ids()):
        return False
    for id, mark in library.marks(viewer, "song", ids).items():
        if id != song_id and mark.position_ms is not None and not mark.comment:
            library.bookmark(viewer, id, None)
    return move_bookmark(viewer, song_id, round(position * 1000))
