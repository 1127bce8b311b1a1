"""Handing the marks of a whole CD image, and its places in the queue, on to its tracks."""

from collections.abc import Sequence

from attrs import evolve

from soundpost import library
from soundpost.library import Queue, Viewer


def hand_on(viewer: Viewer, song_ids: Sequence[int]) -> None:
    """The first track has the image's id, and so all that was meant for the whole of it."""
    _hand_on_marks(viewer, song_ids)
    _hand_on_queue(viewer, song_ids)


def _hand_on_marks(viewer: Viewer, song_ids: Sequence[int]) -> None:
    first, *others = song_ids
    if not (mark := library.marks(viewer, "song", [first]).get(first)):
        return
    if mark.starred_at is not None:
        library.star(viewer, "song", others, dict.fromkeys(others, mark.starred_at))
    if mark.rating:
        rating = {"rating": mark.rating, "rated_at": mark.rated_at}
        library.change_marks(viewer, "song", dict.fromkeys(others, rating))
    if mark.position_ms is not None:
        id, position_ms = track_at(mark.position_ms, song_ids)
        library.bookmark(viewer, first, None)
        library.bookmark(viewer, id, position_ms, mark.comment)


def _hand_on_queue(viewer: Viewer, song_ids: Sequence[int]) -> None:
    queue, first = library.queue(viewer, with_missing=True), song_ids[0]
    if first in queue.song_ids:
        places = [song_ids if id == first else [id] for id in queue.song_ids]
        library.save_queue(viewer, with_tracks(queue, places))


def with_tracks(queue: Queue, places: Sequence[Sequence[int]]) -> Queue:
    """The queue at the same moment, with these songs in each of its places."""
    playing = places[queue.current]
    track, position_ms = track_at(queue.position_ms, playing)
    current = sum(map(len, places[: queue.current])) + playing.index(track)
    ids = [id for place in places for id in place]
    return evolve(queue, song_ids=ids, current=current, position_ms=position_ms)


def track_at(position_ms: int, song_ids: Sequence[int]) -> tuple[int, int]:
    """The track that holds a position in the image, and the position in that track."""
    found, end = (song_ids[0], position_ms), 0.0
    if len(song_ids) > 1:
        rows = library.songs().with_missing().rows_of(song_ids, ["id", "span_start", "duration"])
        for id, span_start, duration in rows:
            start = span_start or end  # a merged track may play from a file of its own
            if (start_ms := round(start * 1000)) <= position_ms:
                found = id, position_ms - start_ms
            end = start + duration
    return found
