"""Handing the marks of a whole CD image, and its places in the queue, on to its tracks."""

from collections.abc import Sequence

from attrs import evolve

from soundpost import library
from soundpost.library import Viewer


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
        library.change_marks(viewer, "song", {id: {"rating": mark.rating} for id in others})
    if mark.position_ms is not None:
        id, position_ms = _track_at(mark.position_ms, song_ids)
        library.bookmark(viewer, first, None)
        library.bookmark(viewer, id, position_ms, mark.comment)


def _hand_on_queue(viewer: Viewer, song_ids: Sequence[int]) -> None:
    queue, first = library.queue(viewer, with_missing=True), song_ids[0]
    if first not in queue.song_ids:
        return
    places = [song_ids if id == first else [id] for id in queue.song_ids]
    current, position_ms = sum(map(len, places[: queue.current])), queue.position_ms
    if queue.song_ids[queue.current] == first:
        track, position_ms = _track_at(position_ms, song_ids)
        current += song_ids.index(track)
    ids = [id for place in places for id in place]
    library.save_queue(
        viewer, evolve(queue, song_ids=ids, current=current, position_ms=position_ms)
    )


def _track_at(position_ms: int, song_ids: Sequence[int]) -> tuple[int, int]:
    """The track that holds a position in the image, and the position in that track."""
    rows = library.songs().rows_of(song_ids, ["id", "span_start"])
    starts = [(round((start or 0) * 1000), id) for id, start in rows]
    start, id = max((each for each in starts if each[0] <= position_ms), default=(0, song_ids[0]))
    return id, position_ms - start
