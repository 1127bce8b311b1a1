"""What each user thinks of songs, albums and more. Everything here runs inside a transaction."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import reduce
from operator import attrgetter
from typing import Any, Literal

from attrs import evolve, fields_dict, frozen

from soundpost.library import query, revisions
from soundpost.library.criteria import Viewer, Where
from soundpost.library.schema import STARRED, MarkRow
from soundpost.tables import sql_rows, sql_rows_in, write_in_bulk

MarkKind = Literal["song", "album", "artist", "playlist", "folder"]


@frozen(kw_only=True)
class Mark:
    """Stars are listed by `star_order`. A bookmark is a `position_ms`, with its comment and times.

    `name` says what a mark is on where its id is only a digest, as a folder's is.
    """

    name: str = ""
    starred_at: float | None = None
    star_order: int = 0
    rating: int = 0
    rated_at: float | None = None
    play_count: int = 0
    played_at: float | None = None
    position_ms: int | None = None
    comment: str = ""
    bookmarked_at: float | None = None
    bookmark_changed_at: float | None = None

    def plus(self, other: "Mark") -> "Mark":
        """Add up the plays, and keep the first star, the later bookmark and this one's rating."""
        starred = min(self, other, key=lambda mark: (mark.starred_at is None, mark.star_order))
        latest = max(
            self, other, key=lambda m: (m.position_ms is not None, m.bookmark_changed_at or 0)
        )
        return evolve(
            latest,
            name=self.name or other.name,
            starred_at=starred.starred_at,
            star_order=starred.star_order,
            rating=self.rating or other.rating,
            rated_at=self.rated_at if self.rating else other.rated_at,
            play_count=self.play_count + other.play_count,
            played_at=max(self.played_at or 0, other.played_at or 0) or None,
        )


_NAMES = list(fields_dict(Mark))
_SET_ASIDE = "merged album"
_BLANK, _values_of = Mark(), attrgetter(*_NAMES)
_SELECT = f"SELECT user_id, item, {', '.join(_NAMES)} FROM mark"
_BLANK_ROW = _values_of(_BLANK)
_STORE = (
    f"INSERT INTO mark (user_id, kind, item, {', '.join(_NAMES)}) VALUES {{}} "
    "ON CONFLICT (user_id, kind, item) DO UPDATE SET "
    + ", ".join(f"{name} = excluded.{name}" for name in _NAMES)
)


def _marks(rows: Iterable[Sequence[Any]]) -> Iterable[tuple[int, int, Mark]]:
    return ((user, id, Mark(**dict(zip(_NAMES, rest, strict=True)))) for user, id, *rest in rows)


def owner() -> Viewer:
    """The first administrator, for whom to store what no user asked for."""
    return Viewer(sql_rows("SELECT MIN(id) FROM users WHERE role = 'administrator'")[0][0])


def marks(viewer: Viewer, kind: MarkKind, ids: Iterable[int] | None = None) -> dict[int, Mark]:
    """The viewer's marks of one kind by id: all of them, or those on some ids."""
    sql = f"{_SELECT} WHERE user_id = {viewer.user_id:d} AND kind = '{kind}'"
    rows = sql_rows(sql) if ids is None else sql_rows_in(sql + " AND item IN ({})", ids)
    return {id: mark for _, id, mark in _marks(rows)}


def change_marks(viewer: Viewer, kind: MarkKind, changes: Mapping[int, Mapping[str, Any]]) -> None:
    """Set some of the values of each id's mark. Pass the ids of songs as they were loaded."""
    old = marks(viewer, kind, changes)
    new = {id: _changed(old.get(id, _BLANK), values) for id, values in changes.items()}
    _save(viewer.user_id, kind, {id: mark for id, mark in new.items() if mark != old.get(id)})
    if kind == "song":
        played = [id for id in new if not {"play_count", "played_at"}.isdisjoint(changes[id])]
        albums = sql_rows_in("SELECT album_id FROM song WHERE id IN ({})", played)
        recount_albums({id for (id,) in albums if id})


def _changed(mark: Mark, values: Mapping[str, Any]) -> Mark:
    if values.get("rating", mark.rating) != mark.rating:
        mark = evolve(mark, rated_at=time.time() if values["rating"] else None)
    return evolve(mark, **values)


def star(viewer: Viewer, kind: MarkKind, ids: Iterable[int], at: Mapping[int, float] = {}) -> int:
    """Put those that have no star yet last among the stars, now or `at` a time, and count them."""
    wanted = dict.fromkeys(ids)
    starred = {
        id for id, mark in marks(viewer, kind, wanted).items() if mark.starred_at is not None
    }
    highest = f"SELECT MAX(star_order) FROM mark WHERE user_id = ? AND kind = ? AND {STARRED}"
    last, now = sql_rows(highest, viewer.user_id, kind)[0][0] or 0, time.time()
    new = enumerate((id for id in wanted if id not in starred), last + 1)
    changes = {id: {"starred_at": at.get(id, now), "star_order": place} for place, id in new}
    change_marks(viewer, kind, changes)
    return len(changes)


def unstar(viewer: Viewer, kind: MarkKind, ids: Iterable[int]) -> None:
    change_marks(viewer, kind, {id: {"starred_at": None, "star_order": 0} for id in ids})


def bookmark(viewer: Viewer, song_id: int, position_ms: int | None, comment: str = "") -> bool:
    """Set where to resume a song, or with None forget it. Say whether there is such a song."""
    found = query.songs(viewer).with_missing().rows_of([song_id], ["id", "bookmarked_at"])
    now = None if position_ms is None else time.time()
    for id, first in found:
        times = {"bookmarked_at": now and (first or now), "bookmark_changed_at": now}
        change_marks(
            viewer, "song", {id: {"position_ms": position_ms, "comment": comment, **times}}
        )
    return bool(found)


def bookmarks(viewer: Viewer) -> dict[int, Mark]:
    """The marks of the songs that have a position, the latest first."""
    resumable = query.songs(viewer).where(Where("position_ms", "is_set"))
    found = marks(viewer, "song", ids := resumable.order_by("-bookmark_changed_at").ids())
    return {id: found[id] for id in ids}


# What follows keeps marks in step with the songs.


def drop_marks(kind: MarkKind, ids: Collection[int]) -> None:
    sql_rows_in(f"DELETE FROM mark WHERE kind = '{kind}' AND item IN ({{}})", ids)


def merge_marks(kind: MarkKind, keep: int, ids: Sequence[int]) -> None:
    by_user: dict[int, dict[int, Mark]] = defaultdict(dict)
    sql = f"{_SELECT} WHERE kind = '{kind}' AND item IN ({{}})"
    for user, id, mark in _marks(sql_rows_in(sql, [keep, *ids])):
        by_user[user][id] = mark
    drop_marks(kind, ids)
    for user, found in by_user.items():
        _save(user, kind, {keep: reduce(Mark.plus, (found[i] for i in (keep, *ids) if i in found))})


def set_album_marks_aside(id: int) -> None:
    """Keep a copy of an album's marks, where no list finds it, before they go to another album."""
    sql_rows("DELETE FROM mark WHERE kind = ? AND item = ?", _SET_ASIDE, id)
    own = sql_rows(f"{_SELECT} WHERE kind = 'album' AND item = ?", id)
    MarkRow.insert_rows(["kind", "user_id", "item", *_NAMES], [(_SET_ASIDE, *row) for row in own])


def restore_album_marks(id: int) -> None:
    for user, _, mark in _marks(sql_rows(f"{_SELECT} WHERE kind = ? AND item = ?", _SET_ASIDE, id)):
        _save(user, "album", {id: mark})
    sql_rows("DELETE FROM mark WHERE kind = ? AND item = ?", _SET_ASIDE, id)


def recount_albums(ids: Collection[int]) -> None:
    """An album's plays are those of its songs, and are stored so that lists can sort by them."""
    sums = """
        SELECT user_id, album_id, SUM(play_count), MAX(played_at) FROM song CROSS JOIN mark
        WHERE item = song.id AND mark.kind = 'song' AND play_count > 0 AND album_id IN ({})
        GROUP BY user_id, album_id"""
    plays = {(user, id): rest for user, id, *rest in sql_rows_in(sums, ids)}
    stored = sql_rows_in(f"{_SELECT} WHERE kind = 'album' AND item IN ({{}})", ids)
    old = dict.fromkeys(plays, _BLANK) | {(user, id): mark for user, id, mark in _marks(stored)}
    changed: dict[int, dict[int, Mark]] = defaultdict(dict)
    for (user, id), mark in old.items():
        count, latest = plays.get((user, id), (0, None))
        if (count, latest) != (mark.play_count, mark.played_at):
            changed[user][id] = evolve(mark, play_count=count, played_at=latest)
    for user, albums in changed.items():
        _save(user, "album", albums)


def _save(user: int, kind: MarkKind, new: Mapping[int, Mark]) -> None:
    """A mark that says nothing but its name has no row."""
    rows = {id: _values_of(mark) for id, mark in new.items()}
    blank = {id for id, row in rows.items() if row[1:] == _BLANK_ROW[1:]}
    own = f"user_id = {user:d} AND kind = '{kind}'"
    sql_rows_in(f"DELETE FROM mark WHERE {own} AND item IN ({{}})", blank)
    kept = ((user, kind, id, *row) for id, row in rows.items() if id not in blank)
    write_in_bulk(_STORE, ["?"] * (3 + len(_NAMES)), kept)
    if new:
        revisions.advance(user)
