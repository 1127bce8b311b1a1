"""What each user has played, and is going to. Everything here runs inside a transaction."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from attrs import asdict, evolve, fields_dict, frozen
from peewee import fn

from soundpost.library import query
from soundpost.library.criteria import Viewer
from soundpost.library.marking import Mark, change_marks, marks
from soundpost.library.schema import PlayRow, QueueRow
from soundpost.library.values import Page, Paging
from soundpost.tables import give_way, raw_rows, sql_rows_in

PlayKind = Literal["start", "finish", "skip"]
Context = tuple[str, str]
PLAYS_AT_ONCE = 1000


class Period(NamedTuple):
    """From one time to just before another. None leaves that end open."""

    since: float | None = None
    until: float | None = None


def during(period: Period, plays: Any) -> Any:
    """Narrow a query of plays."""
    plays = plays if period.since is None else plays.where(PlayRow.played_at >= period.since)
    return plays if period.until is None else plays.where(PlayRow.played_at < period.until)


@frozen(kw_only=True)
class Play:
    """One listen, or as many as `times` where only the last one's time is known.

    The context says where it was played from: a playlist and its id, or a field and its value.
    """

    song_id: int
    kind: PlayKind
    played_at: float
    client: str = ""
    context_type: str = ""
    context_key: str = ""
    times: int = 1


@frozen(kw_only=True)
class Queue:
    """`current` is an index into `song_ids`."""

    song_ids: list[int]
    current: int = 0
    position_ms: int = 0
    changed_by: str = ""
    changed_at: float = 0.0


def record_plays(viewer: Viewer, new: Sequence[Play], *, count: bool = True) -> list[Play]:
    """Store and return those whose songs exist. With `count`, finished ones raise play counts."""
    ids = _ids_now(viewer, [play.song_id for play in new], with_missing=True)
    known = [
        play if id == play.song_id else evolve(play, song_id=id)
        for play in new
        if (id := ids.get(play.song_id))
    ]
    values = attrgetter(*fields_dict(Play))
    rows = ((viewer.user_id, *values(play)) for play in known)
    PlayRow.insert_rows(["user_id", *fields_dict(Play)], rows)
    finished = [play for play in known if count and play.kind == "finish"]
    counted = marks(viewer, "song", {play.song_id for play in finished})
    for play in finished:
        heard = Mark(play_count=play.times, played_at=play.played_at)
        counted[play.song_id] = counted.get(play.song_id, Mark()).plus(heard)
    sums = {id: {"play_count": m.play_count, "played_at": m.played_at} for id, m in counted.items()}
    change_marks(viewer, "song", sums)
    return known


def new_plays(viewer: Viewer, reported: Sequence[Play]) -> list[Play]:
    """Leave out the plays that are stored already, with the same song, kind and time."""
    own = f"SELECT song_id, kind, played_at FROM play WHERE user_id = {viewer.user_id:d}"
    times = {play.played_at for play in reported}
    if not (stored := Counter(sql_rows_in(own + " AND played_at IN ({})", times))):
        return list(reported)
    merged, new = query.merged_ids({play.song_id for play in reported}), []
    for play in reported:
        stored[key := (merged.get(play.song_id, play.song_id), play.kind, play.played_at)] -= 1
        if stored[key] < 0:
            new.append(play)
    return new


def plays(
    viewer: Viewer,
    paging: Paging | None,
    kind: PlayKind | None = None,
    with_missing: bool = False,
    since: float | None = None,
    until: float | None = None,
) -> Page[Play]:
    """One page of the viewer's plays or all of them, the newest first."""
    found = _of(viewer, with_missing, *(getattr(PlayRow, name) for name in fields_dict(Play)))
    found = found.where(PlayRow.kind == kind) if kind else found
    found = during(Period(since, until), found)
    total = found.count()
    start, stop, _ = (paging.window if paging else slice(None)).indices(total)
    newest = found.order_by(PlayRow.played_at.desc(), PlayRow.id.desc())
    rows = raw_rows(newest.limit(stop - start).offset(start))
    items = [Play(**dict(zip(fields_dict(Play), row, strict=True))) for row in rows]
    return Page(items=items, total=total)


def every_play(viewer: Viewer, kind: PlayKind | None = None) -> Iterator[Play]:
    """A whole history, the newest first and with missing songs, read a piece at a time."""
    names, songs = list(fields_dict(Play)), query.songs(viewer).with_missing()
    own = PlayRow.select(PlayRow.id, *(getattr(PlayRow, name) for name in names))
    own = own.where(PlayRow.user == viewer.user_id)
    own = own.where(PlayRow.kind == kind) if kind else own
    # It is not joined to the songs, or the database might sort all plays for each piece.
    rest = own = own.order_by(PlayRow.played_at.desc(), PlayRow.id.desc()).limit(PLAYS_AT_ONCE)
    while rows := raw_rows(rest):
        piece = [Play(**dict(zip(names, row[1:], strict=True))) for row in rows]
        seen = {id for (id,) in songs.rows_among("id", {play.song_id for play in piece}, ["id"])}
        yield from (play for play in piece if play.song_id in seen)
        at, id = piece[-1].played_at, rows[-1][0]
        rest = own.where(PlayRow.played_at <= at, (PlayRow.played_at < at) | (PlayRow.id < id))
        give_way()


def played_from(viewer: Viewer, context: Context, limit: int) -> list[tuple[int, float, int]]:
    """The songs last started from a context: each one's id, last time and number of times."""
    latest = fn.MAX(PlayRow.played_at)
    started = _of(viewer, False, PlayRow.song, latest, fn.SUM(PlayRow.times))
    by_song = started.where(_started_from(context)).group_by(PlayRow.song)
    return raw_rows(by_song.order_by(latest.desc()).limit(limit))


def forget_plays(viewer: Viewer, context: Context, song_id: int | None = None) -> int:
    """Forget what was started from a context, or only one song of it, and count the songs."""
    which = (PlayRow.user == viewer.user_id) & _started_from(context)
    if song_id is not None:
        which &= PlayRow.song == query.merged_ids([song_id]).get(song_id, song_id)
    count = PlayRow.select(PlayRow.song).where(which).distinct().count()
    PlayRow.delete().where(which).execute()
    return int(count)


def finished_plays(viewer: Viewer, song_ids: Iterable[int]) -> list[tuple[int, float, str, str]]:
    """The song, the time, the client and the `context_key` of each listen to these songs."""
    # The + has SQLite go by the songs, and not through all the user's plays.
    own = f"+user_id = {viewer.user_id:d} AND kind = 'finish' AND song_id IN ({{}})"
    columns = "song_id, played_at, client, context_key"
    return sql_rows_in(f"SELECT {columns} FROM play WHERE {own}", song_ids)


def drop_plays(viewer: Viewer, context: Context, limit: int) -> int:
    """Delete up to `limit` of the plays that have a context, and count them. Play counts stay."""
    is_there = (PlayRow.context_type == context[0]) & (PlayRow.context_key == context[1])
    some = PlayRow.select(PlayRow.id).where(PlayRow.user == viewer.user_id, is_there).limit(limit)
    return int(PlayRow.delete().where(PlayRow.id.in_(some)).execute())


def queue(viewer: Viewer, *, with_missing: bool = False) -> Queue:
    """The saved queue, without the songs that have gone since."""
    if not (row := QueueRow.get_or_none(user_id=viewer.user_id)):
        return Queue(song_ids=[])
    saved = list(map(int, row.song_ids.split()))
    ids = _ids_now(viewer, saved, with_missing=with_missing)
    present = [ids[id] for id in saved if id in ids]
    is_there = bool(saved) and saved[row.current] in ids
    return Queue(
        song_ids=present,
        current=max(min(sum(id in ids for id in saved[: row.current]), len(present) - 1), 0),
        position_ms=row.position_ms if is_there else 0,
        changed_by=row.changed_by,
        changed_at=row.changed_at,
    )


def save_queue(viewer: Viewer, new: Queue) -> None:
    QueueRow.discard(viewer.user_id)
    values = asdict(new) | {"song_ids": " ".join(map(str, new.song_ids))}
    QueueRow.insert(user_id=viewer.user_id, **values).execute()


def requeue(ids: Collection[int], song_id: int) -> None:
    """Before ids stop standing for a song, put its own in their places in each queue."""
    new = dict.fromkeys(map(str, ids), str(song_id))
    for user, saved in raw_rows(QueueRow.select(QueueRow.user, QueueRow.song_ids)):
        if (text := " ".join(new.get(id, id) for id in saved.split())) != saved:
            QueueRow.update(song_ids=text).where(QueueRow.user == user).execute()


def _ids_now(viewer: Viewer, ids: Sequence[int], *, with_missing: bool) -> dict[int, int]:
    """What each id of a song that the viewer sees stands for today."""
    songs = query.songs(viewer).with_missing() if with_missing else query.songs(viewer)
    seen = {id for (id,) in songs.rows_of(set(ids), ["id"])}
    merged = query.merged_ids(set(ids) - seen)
    return {id: merged.get(id, id) for id in ids if merged.get(id, id) in seen}


def _of(viewer: Viewer, with_missing: bool, *columns: Any) -> Any:
    songs = query.songs(viewer).with_missing() if with_missing else query.songs(viewer)
    seen = songs.subquery("id").alias("seen")
    joined = PlayRow.select(*columns).join(seen, on=seen.c.id == PlayRow.song)
    return joined.where(PlayRow.user == viewer.user_id)


def _started_from(context: Context) -> Any:
    is_there = (PlayRow.context_type == context[0]) & (PlayRow.context_key == context[1])
    return is_there & (PlayRow.kind == "start")
