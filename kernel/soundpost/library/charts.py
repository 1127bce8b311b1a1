"""What a user has played most, and when. It counts finished plays of music that they still see.

Everything here runs inside a transaction.
"""

from typing import Any, Literal, NamedTuple

from peewee import SQL, Select, fn

from soundpost.library import query
from soundpost.library.criteria import Viewer, Where
from soundpost.library.listening import Period, during
from soundpost.library.schema import CreditRow, MarkRow, PlayRow
from soundpost.library.values import Page, Paging
from soundpost.tables import raw_rows

ChartKind = Literal["song", "album", "artist"]


class Tally(NamedTuple):
    id: int
    plays: int
    duration: float


def most_played(
    viewer: Viewer, kind: ChartKind, period: Period, paging: Paging | None = None
) -> Page[Tally]:
    """Ties go to what was played last. A song counts for each of its artists."""
    heard, songs = _heard(viewer, period).alias("heard"), _music(viewer)
    joined = Select([heard]).join(songs, on=songs.c.id == heard.c.song)
    key = {"song": songs.c.id, "album": songs.c.album_id, "artist": SQL("artist_id")}[kind]
    if kind == "artist":
        credits = CreditRow.select(CreditRow.song, CreditRow.artist_id)
        people = credits.where(CreditRow.role == "artist").alias("people")
        joined = joined.join(people, on=people.c.song_id == songs.c.id)
    plays, duration = fn.SUM(heard.c.times), fn.SUM(heard.c.times * songs.c.duration)
    tallies = joined.columns(key, plays, duration).where(key.is_null(False)).group_by(key)
    latest = fn.COALESCE(fn.MAX(heard.c.at), 0)
    rows = raw_rows(tallies.order_by(plays.desc(), latest.desc(), key))
    return Page(
        items=list(map(Tally._make, rows[paging.window] if paging else rows)), total=len(rows)
    )


def play_times(viewer: Viewer, period: Period) -> list[tuple[float, float]]:
    """The time of each play that has one, with its song's length, the earliest first."""
    songs = _music(viewer)
    played = _finished(viewer, period).select(PlayRow.played_at, songs.c.duration)
    return raw_rows(played.join(songs, on=songs.c.id == PlayRow.song).order_by(PlayRow.played_at))


def _music(viewer: Viewer) -> Any:
    music = query.songs(viewer).where(~Where("is_spoken", "is_set"))
    return music.subquery("id", "album_id", "duration").alias("seen")


def _finished(viewer: Viewer, period: Period) -> Any:
    return during(
        period, PlayRow.select().where(PlayRow.user == viewer.user_id, PlayRow.kind == "finish")
    )


def _heard(viewer: Viewer, period: Period) -> Any:
    """Play counts also hold the plays with no time, which belong to no shorter period."""
    if period == Period():
        own = (MarkRow.user == viewer.user_id) & (MarkRow.kind == "song") & (MarkRow.play_count > 0)
        rows = MarkRow.select().where(own)
        return _as_heard(rows, MarkRow.item, MarkRow.play_count, MarkRow.played_at)
    return _as_heard(_finished(viewer, period), PlayRow.song, SQL("1"), PlayRow.played_at)


def _as_heard(rows: Any, song: Any, times: Any, at: Any) -> Any:
    return rows.select(song.alias("song"), times.alias("times"), at.alias("at"))
