"""Stars, ratings, plays and bookmarks. Only what an export has not offered before is taken."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import orjson
from attrs import evolve

from soundpost import User, library, raw_rows, raw_rows_in
from soundpost.library import Mark, MarkKind, Viewer
from soundpost_plugins.imports import cleaning
from soundpost_plugins.imports.api import Marks
from soundpost_plugins.imports.history import History
from soundpost_plugins.imports.run import PLAYS, Run, ids_now, unlimited
from soundpost_plugins.imports.tables import RunRow, TakenRow
from soundpost_plugins.imports.turns import Steps

MOST_PLAYS, LATEST_POSITION = 10**8, 10**10
AT_ONCE, PLAYS_AT_ONCE = 500, 5000
_BOOKMARK = ("position_ms", "comment", "bookmarked_at", "bookmark_changed_at")
# Each group is undone whole, and only while it is as the import left it.
_GROUPS = (("starred_at", "star_order"), ("rating", "rated_at"), ("played_at",), _BOOKMARK)


class Taken(NamedTuple):
    starred: bool = False
    rating: int = 0
    plays: int = 0
    position_ms: int | None = None

    def then(self, later: "Taken") -> "Taken":
        position = self.position_ms if later.position_ms is None else later.position_ms
        starred, rating = self.starred or later.starred, later.rating or self.rating
        return Taken(starred, rating, self.plays + later.plays, position)


NOTHING, UNMARKED = Taken(), Mark()
TAKEN_COLUMNS = ["user_id", "kind", "song_id", "item", *Taken._fields, "changes"]


def _joined(one: Marks, other: Marks) -> Marks:
    """Of two tracks that are one song here."""
    starred, rated = one if one.starred else other, one if one.rating else other
    resumed = one if one.position_ms is not None else other
    totals = (max(each.play_count, len(each.history)) for each in (one, other))
    return Marks(
        starred=starred.starred,
        starred_at=starred.starred_at,
        rating=rated.rating,
        rated_at=rated.rated_at,
        play_count=sum(totals) if one.play_count or other.play_count else 0,
        played_at=max(one.played_at or 0, other.played_at or 0),
        history=(*one.history, *other.history),
        position_ms=resumed.position_ms,
        comment=resumed.comment,
        bookmarked_at=resumed.bookmarked_at,
    )


def columns_of(kind: str, id: int) -> tuple[int | None, int | None]:
    """The `song` and the `item` of a row."""
    return (id, None) if kind == "song" else (None, id)


def _items(kind: MarkKind, rows: Sequence[Sequence[Any]]) -> list[int]:
    """Today's id for each row, which starts with its `song` and its `item`."""
    merged = library.merged_ids((row[1] for row in rows), kind) if kind == "album" else {}
    return [row[0] or merged.get(row[1], row[1]) for row in rows]


def _taken(run: Run, user: User, kind: MarkKind, songs: Collection[int] = ()) -> dict[int, Taken]:
    """That of some songs, or of all albums or artists."""
    columns = (getattr(TakenRow, name) for name in ("song", "item", *Taken._fields))
    own = TakenRow.select(*columns).where(TakenRow.user == user.id, TakenRow.kind == kind)
    # Adding 0 keeps SQLite from reading all the rows of those runs for each part.
    own = own.where((TakenRow.run + 0).in_(run.of_its_source)).order_by(TakenRow.id)
    rows = raw_rows_in(own, TakenRow.song, songs) if kind == "song" else raw_rows(own)
    taken: dict[int, Taken] = {}
    for id, row in zip(_items(kind, rows), rows, strict=True):
        taken[id] = taken.get(id, NOTHING).then(Taken(bool(row[2]), *row[3:]))
    return taken


def _by_id(pairs: Iterable[tuple[int | None, Marks]]) -> dict[int, Marks]:
    joined: dict[int, Marks] = {}
    for id, marks in pairs:
        if id:
            joined[id] = _joined(joined[id], marks) if id in joined else marks
    return joined


def _parts(theirs: Mapping[int, Marks]) -> Iterator[list[int]]:
    """New stars go last, so the oldest are given first. The others go album by album."""
    part, plays, now = [], 0, time.time()
    stars = {id: cleaning.moment(m.starred_at) or now for id, m in theirs.items() if m.starred}
    for id in [*sorted(stars, key=stars.__getitem__), *sorted(theirs.keys() - stars.keys())]:
        part.append(id)
        plays += len(theirs[id].history)
        if len(part) == AT_ONCE or plays >= PLAYS_AT_ONCE:
            yield part
            part, plays = [], 0
    yield part


def take(
    run: Run, user: User, kind: MarkKind, offered: Mapping[str, Marks], ids: Mapping[str, int]
) -> Steps[None]:
    viewer, theirs = unlimited(user), _by_id((ids.get(key), each) for key, each in offered.items())
    history = History(run, viewer) if any(each.history for each in theirs.values()) else None
    taken = _taken(run, user, kind) if theirs else {}
    for part in _parts(theirs):
        now = ids_now(part) if kind == "song" else {id: id for id in part}
        some = _by_id((now.get(id), theirs[id]) for id in part)
        untimed = Counter[int]()
        if kind == "song":
            taken = _taken(run, user, kind, some)
            untimed = _untimed(viewer, some) if run.export.from_soundpost else untimed
        heard = history.add({id: each.history for id, each in some.items()}) if history else {}
        _take_some(run, viewer, kind, some, taken, heard, untimed)
        yield len(part) if kind == "song" else 0


def _untimed(viewer: Viewer, ids: Collection[int]) -> Counter[int]:
    """Each song's plays that have no time. Soundpost times its own, so these were imported."""
    counts = Counter({id: m.play_count for id, m in library.marks(viewer, "song", ids).items()})
    return counts - Counter(id for id, *_ in library.finished_plays(viewer, ids))


def _take_some(
    run: Run,
    viewer: Viewer,
    kind: MarkKind,
    theirs: Mapping[int, Marks],
    taken: Mapping[int, Taken],
    heard: Mapping[int, int],
    untimed: Counter[int],
) -> None:
    ours, rows, stars, changes = library.marks(viewer, kind, theirs), [], {}, {}
    for id, marks in theirs.items():
        mine, before = ours.get(id, UNMARKED), taken.get(id, NOTHING)
        new = _news(marks, before, is_song=kind == "song")
        values = _ratings(run, marks, mine, before, new) | _bookmark(run, marks, mine, before, new)
        if kind == "song":
            values |= _plays(run, marks, mine, new, heard.get(id, 0), untimed[id])
        if values:
            changes[id] = values
        if new.starred and mine.starred_at is None:
            stars[id] = cleaning.moment(marks.starred_at) or time.time()
            values = values | {"starred_at": stars[id], "star_order": 0}
        if values or new != NOTHING:
            undo = {name: (getattr(mine, name), value) for name, value in values.items()}
            item = columns_of(kind, id)
            rows.append((viewer.user_id, kind, *item, *new, orjson.dumps(undo).decode()))
    run.report.add("stars", len(stars))
    run.insert(TakenRow, TAKEN_COLUMNS, rows)
    if not run.is_dry:
        library.change_marks(viewer, kind, changes)
        if stars:
            library.star(viewer, kind, stars, stars)


def _news(marks: Marks, before: Taken, *, is_song: bool) -> Taken:
    rating = cleaning.within(marks.rating, 5)
    new = Taken(marks.starred and not before.starred, rating if rating != before.rating else 0)
    if not is_song:  # the plays of albums and artists are those of their songs
        return new
    position = marks.position_ms and cleaning.within(marks.position_ms, LATEST_POSITION)
    return new._replace(
        plays=max(_total(marks) - before.plays, 0),
        position_ms=position if position != before.position_ms else None,
    )


def _total(marks: Marks) -> int:
    count = cleaning.within(marks.play_count, MOST_PLAYS)
    return count and max(count, len(marks.history))


def _ratings(run: Run, marks: Marks, mine: Mark, before: Taken, new: Taken) -> dict[str, Any]:
    if new.rating in (0, mine.rating):
        return {}
    if mine.rating != before.rating:
        run.report.leave("ratings, as the ones given here stand")
        return {}
    run.report.add("ratings")
    return {"rating": new.rating, "rated_at": cleaning.moment(marks.rated_at)}


def _bookmark(run: Run, marks: Marks, mine: Mark, before: Taken, new: Taken) -> dict[str, Any]:
    if new.position_ms in (None, mine.position_ms):
        return {}
    if mine.position_ms != before.position_ms:
        run.report.leave("bookmarks, as the ones set here stand")
        return {}
    run.report.add("bookmarks")
    at = cleaning.moment(marks.bookmarked_at) or time.time()
    values = new.position_ms, cleaning.text(marks.comment), at, at
    return dict(zip(_BOOKMARK, values, strict=True))


def _plays(
    run: Run, marks: Marks, mine: Mark, new: Taken, heard: int, untimed: int
) -> dict[str, Any]:
    """`heard` counts the plays of its history that were not here, and `untimed` others that are."""
    times = list(filter(None, map(cleaning.moment, (marks.played_at, *marks.history))))
    last, count = max(times, default=0), heard
    if total := _total(marks):
        count = min(new.plays, heard + max(total - len(marks.history) - untimed, 0))
        # If they know of the last play here, then both tell of the same listening.
        if mine.played_at and any(abs(at - mine.played_at) < 1 for at in times):
            count = min(count, max(total - mine.play_count, 0))
    run.report.add("plays", count)
    values: dict[str, Any] = {"play_count": mine.play_count + count} if count else {}
    return values | ({"played_at": last} if last > (mine.played_at or 0) else {})


def undo(row: RunRow, users: Iterable[User]) -> Steps[None]:
    """What someone has changed since then stays, and so do their later plays."""
    viewers = {user.id: unlimited(user) for user in users}
    for viewer in viewers.values():
        while library.drop_plays(viewer, (PLAYS, str(row.token)), PLAYS_AT_ONCE):
            yield 0
    columns = TakenRow.song, TakenRow.item, TakenRow.changes, TakenRow.user, TakenRow.kind
    own = TakenRow.select(*columns, TakenRow.id).where(TakenRow.run == row.id)
    while part := raw_rows(own.order_by(TakenRow.id).limit(AT_ONCE)):
        for (user_id, kind), group in groupby(part, key=lambda taken: taken[3:5]):
            ids = _items(kind, rows := list(group))
            ours, changes = library.marks(viewers[user_id], kind, ids), defaultdict[int, Any](dict)
            for id, taken in zip(ids, rows, strict=True):
                _revert(ours.get(id, UNMARKED), orjson.loads(taken[2]), changes[id])
            library.change_marks(viewers[user_id], kind, changes)
        TakenRow.delete().where(TakenRow.id.in_([taken[-1] for taken in part])).execute()
        yield len(part)


def prepare_merge(user_id: int, wanted_id: int, song_id: int) -> None:
    """A wanted song is about to join the real one, whose own marks an undo must then restore."""
    if not (real := library.marks(Viewer(user_id), "song", [song_id]).get(song_id)):
        return
    both = TakenRow.select(TakenRow.id, TakenRow.song, TakenRow.run, TakenRow.changes)
    both = both.where(TakenRow.song.in_([wanted_id, song_id]), TakenRow.user == user_id)
    rows = raw_rows(both.order_by(TakenRow.id.desc()))
    for id, _, run, changes in (row for row in rows if row[1] == wanted_id):
        own, made = real, orjson.loads(changes)
        for later in (row[3] for row in rows if row[1] == song_id and row[2] >= run):
            _revert(own, orjson.loads(later), values := dict[str, Any]())
            own = evolve(own, **values)
        for group in _GROUPS:
            if group[0] in made and made[group[0]][0] == getattr(UNMARKED, group[0]):
                made |= {name: (getattr(own, name), made[name][1]) for name in group}
        TakenRow.update(changes=orjson.dumps(made).decode()).where(TakenRow.id == id).execute()


def _revert(mine: Mark, made: Mapping[str, list[Any]], values: dict[str, Any]) -> None:
    for group in (group for group in _GROUPS if group[0] in made):
        if all(getattr(mine, name) == made[name][1] for name in group if name != "star_order"):
            values |= {name: made[name][0] for name in group}
    if "play_count" in made:
        before, after = made["play_count"]
        values["play_count"] = max(values.get("play_count", mine.play_count) - after + before, 0)
