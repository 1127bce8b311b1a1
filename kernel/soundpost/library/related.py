"""Finding songs that go with others, in a time that hardly grows with the library.

Everything here runs inside a transaction.
"""

from collections.abc import Collection
from typing import Any

from soundpost.library import query
from soundpost.library.audiences import sees_all
from soundpost.library.criteria import Viewer, Where
from soundpost.library.listening import PlayKind
from soundpost.library.marking import MarkKind
from soundpost.library.schema import LOW_RATING
from soundpost.library.statement import Statement
from soundpost.tables import sql_rows


def sample(viewer: Viewer, field: str, values: Collection[Any], most: int, seed: int) -> list[int]:
    """The ids of some of the songs that have one of these values. One seed gives one sample.

    The field is a listed one such as `genre`, or `artist_id` or `credited` with artists' ids.
    With `id`, any song will do.
    """
    songs = query.songs(viewer)
    chosen = songs if field == "id" else songs.where(Where(field, "in", tuple(values)))
    return chosen.draw(most, seed)


def played_near(
    viewer: Viewer, song_ids: Collection[int], seconds: float, most: int
) -> list[tuple[int, int, float]]:
    """What the viewer finished within so many seconds of the `most` latest listens to these songs.

    Each row has the id of one of these songs, that of another, and the seconds between the two.
    """
    if not song_ids:
        return []
    # With `+ 0`, the index of songs leads, and not that of the user's whole history.
    listens = (
        f"SELECT song_id, played_at FROM play WHERE song_id IN ({_slots(song_ids)}) "
        "AND user_id + 0 = ? AND kind = 'finish' ORDER BY played_at DESC LIMIT ?"
    )
    seen, more = _is_seen(viewer, "other.song_id")
    # Imported plays may all have one time, which says nothing of what was heard together.
    return sql_rows(
        "SELECT own.song_id, other.song_id, ABS(other.played_at - own.played_at) "
        f"FROM ({listens}) AS own CROSS JOIN play AS other WHERE other.user_id = ? "
        "AND other.played_at BETWEEN own.played_at - ? AND own.played_at + ? "
        f"AND other.played_at <> own.played_at AND other.kind = 'finish' AND {seen}",
        *(*song_ids, viewer.user_id, most, viewer.user_id, seconds, seconds, *more),
    )


def last_plays(viewer: Viewer, since: float, kind: PlayKind | None = None) -> dict[int, float]:
    """When each song was last started, finished or skipped, if that was since a time."""
    seen, more = _is_seen(viewer, "play.song_id")
    sql = f"SELECT song_id, played_at FROM play WHERE user_id = ? AND played_at >= ? AND {seen}"
    sql += " AND kind = ?" * bool(kind) + " ORDER BY played_at"
    return dict(sql_rows(sql, viewer.user_id, since, *more, *filter(None, [kind])))


def rated_low(viewer: Viewer, kind: MarkKind) -> set[int]:
    """The ids of what the viewer has given one or two stars."""
    sql = f"SELECT item FROM mark WHERE user_id = ? AND kind = ? AND {LOW_RATING}"
    return {id for (id,) in sql_rows(sql, viewer.user_id, kind)}


def _slots(values: Collection[Any]) -> str:
    return ", ".join("?" * len(values))


def _is_seen(viewer: Viewer, id: str) -> tuple[str, list[Any]]:
    if sees_all(viewer):
        return "TRUE", []
    songs = Statement("song", viewer, [], with_missing=False)
    songs.field("missing")  # the link needs its row
    return f"EXISTS ({songs.select(['1'])} AND song.id = {id})", songs.values
