"""Handing all that belongs to a whole CD image on to its tracks.

The first track has the image's id, and so all that was meant for the whole of it. Marks and queues
are handed on at once. Only a plugin knows how to make room in its own rows, and it may be off, so
each division is also stored, and each plugin goes through those that it has not seen.
"""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from attrs import evolve

from soundpost.library import listening, query
from soundpost.library.criteria import Viewer
from soundpost.library.listening import Queue
from soundpost.library.marking import bookmark, change_marks, marks, star
from soundpost.library.schema import DivisionRow, UserRow
from soundpost.store import Store
from soundpost.tables import Counter, raw_rows

DIVISIONS = "divisions"  # a topic, whose counter also numbers them


class _Plugin(Protocol):
    name: str
    store: Store

    def watch(self, topic: str, watcher: Callable[[], Awaitable[None]]) -> None: ...


def divide(song_ids: Sequence[int]) -> None:
    """Inside a write, say that the first of these songs was the whole of them until now."""
    number = Counter.advance(DIVISIONS)
    tracks = [(number, place, id) for place, id in enumerate(song_ids)]
    DivisionRow.insert_rows(["number", "place", "song_id"], tracks)
    for (user,) in raw_rows(UserRow.select(UserRow.id)):
        _hand_on_marks(Viewer(user), song_ids)
        _hand_on_queue(Viewer(user), song_ids)


async def follow_divisions(ctx: _Plugin, follow: Callable[[list[int]], object]) -> None:
    """Call `follow` in a write, just once for each division, whether missed or yet to come."""
    seen = f"{DIVISIONS} seen by {ctx.name}"

    def go_through() -> None:
        last = Counter.advance(seen, 0)
        for number, song_ids in _divisions_after(last).items():
            follow(song_ids)
            last = Counter.advance(seen, number - last)

    def has_news() -> bool:
        counter = Counter.get_or_none(name=seen)
        return bool(_divisions_after(counter.value if counter else 0))

    async def catch_up() -> None:
        if await ctx.store.read(has_news):
            await ctx.store.write(go_through)

    ctx.watch(DIVISIONS, catch_up)
    await catch_up()


def _divisions_after(last: int) -> dict[int, list[int]]:
    """Today's songs of each. One whose first has been deleted or merged is over."""
    later = DivisionRow.select(DivisionRow.number, DivisionRow.place, DivisionRow.song)
    places: dict[int, dict[int, int]] = defaultdict(dict)
    for number, place, id in sorted(raw_rows(later.where(DivisionRow.number > last))):
        places[number][place] = id
    return {n: list(dict.fromkeys(ids.values())) for n, ids in places.items() if 0 in ids}


def _hand_on_marks(viewer: Viewer, song_ids: Sequence[int]) -> None:
    first, *others = song_ids
    if not (mark := marks(viewer, "song", [first]).get(first)):
        return
    if mark.starred_at is not None:
        star(viewer, "song", others, dict.fromkeys(others, mark.starred_at))
    if mark.rating:
        rating = {"rating": mark.rating, "rated_at": mark.rated_at}
        change_marks(viewer, "song", dict.fromkeys(others, rating))
    if mark.position_ms is not None:
        id, position_ms = track_at(mark.position_ms, song_ids)
        bookmark(viewer, first, None)
        bookmark(viewer, id, position_ms, mark.comment)


def _hand_on_queue(viewer: Viewer, song_ids: Sequence[int]) -> None:
    queue, first = listening.queue(viewer, with_missing=True), song_ids[0]
    if first in queue.song_ids:
        places = [song_ids if id == first else [id] for id in queue.song_ids]
        listening.save_queue(viewer, queue_with_tracks(queue, places))


def queue_with_tracks(queue: Queue, places: Sequence[Sequence[int]]) -> Queue:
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
        rows = query.songs().with_missing().rows_of(song_ids, ["id", "span_start", "duration"])
        for id, span_start, duration in rows:
            start = span_start or end  # a merged track may play from a file of its own
            if (start_ms := round(start * 1000)) <= position_ms:
                found = id, position_ms - start_ms
            end = start + duration
    return found
