"""Playlists, apart from their songs. Everything here runs inside a store transaction."""

import functools
import itertools
import operator
import time
from collections.abc import Collection, Sequence
from typing import Any

from attrs import evolve, frozen
from peewee import SQL, chunked, fn

from soundpost import Conflict, Counter, NotFound, Song, fold, library, raw_rows, raw_rows_in
from soundpost.library import Criterion, Selection, Viewer, Where, has_words
from soundpost_plugins.playlists import access, preferences
from soundpost_plugins.playlists.api import Playlist
from soundpost_plugins.playlists.preferences import Preference
from soundpost_plugins.playlists.smart import evaluation
from soundpost_plugins.playlists.tables import BUILT_IN, EntryRow, PlaylistRow, PreferenceRow

_IS_STARRED, _IS_RADIO = Where("starred_at", "is_set"), Where("type", "is", "radio")
_LABELS: dict[str, Any] = {
    "built_in": PlaylistRow.id.in_(BUILT_IN),
    "auto_created": PlaylistRow.auto_created,
    "hidden": fn.COALESCE(PreferenceRow.hidden, False),
}


@frozen(kw_only=True)
class Details(Playlist):
    cover_url: str
    sort_by: str
    sort_order: str
    pinned_at: float | None
    last_played_at: float | None


def find(viewer: Viewer, id: int) -> PlaylistRow | None:
    row: PlaylistRow | None = PlaylistRow.get_or_none(PlaylistRow.id == id, access.seen_by(viewer))
    return None if row and evaluation.is_withheld(viewer, row) else row


def get(viewer: Viewer, id: int) -> PlaylistRow:
    if not (row := find(viewer, id)):
        raise NotFound(f"There is no playlist {id}")
    return row


def named(viewer: Viewer, name: str) -> PlaylistRow | None:
    """Among the viewer's own."""
    row: PlaylistRow | None = PlaylistRow.get_or_none(
        PlaylistRow.name == name, access.kept_by(viewer)
    )
    return row


def free_name(viewer: Viewer, *wishes: str) -> str:
    """The first wish that is not taken, or else the last with a number."""
    numbered = (f"{wishes[-1]} ({number})" for number in itertools.count(2))
    return next(name for name in itertools.chain(wishes, numbered) if not named(viewer, name))


def create(
    viewer: Viewer, name: str, type: str, *, id: int | None = None, **values: Any
) -> PlaylistRow:
    _require_free(viewer, name)
    now, is_ownerless = time.time(), id in BUILT_IN or values.get("auto_created")
    row: PlaylistRow = PlaylistRow.create(
        id=id or max(BUILT_IN) + Counter.advance("playlists.id"),
        user=None if is_ownerless else viewer.user_id,
        type=type,
        name=name,
        search_text=_search_text(name, values.get("description", "")),
        position=(PlaylistRow.select(fn.MAX(PlaylistRow.position)).scalar() or 0) + 1,
        created_at=now,
        updated_at=now,
        **values,
    )
    return row


def rename(viewer: Viewer, row: PlaylistRow, name: str) -> None:
    if name != row.name:
        _require_free(viewer, name)
        change(row, name=name)


def hand_over(row: PlaylistRow, to: Viewer | None) -> None:
    """Make one that a scan has made someone's own, or with None the administrators' again."""
    keeper = to or library.owner()
    name = row.name if named(keeper, row.name) in (None, row) else free_name(keeper, row.name)
    change(row, user_id=to and to.user_id, auto_created=not to, name=name)


def change(row: PlaylistRow, **values: Any) -> None:
    """Store those of the values that differ."""
    if values := {name: value for name, value in values.items() if value != getattr(row, name)}:
        for name, value in values.items():
            setattr(row, name, value)
        search_text = _search_text(row.name, row.description)
        note(row.id, search_text=search_text, updated_at=time.time(), **values)


def note(id: int, **values: Any) -> None:
    """Store values without counting that as an update."""
    PlaylistRow.update(**values).where(PlaylistRow.id == id).execute()


def _require_free(viewer: Viewer, name: str) -> None:
    if named(viewer, name):
        raise Conflict(f"There is already a playlist named {name}")


def _search_text(name: str, description: str) -> str:
    return f"{fold(name)}\n{fold(description)}"


def among(ids: Collection[int], condition: Any) -> list[int]:
    passing = PlaylistRow.select(PlaylistRow.id).where(condition)
    return [id for (id,) in raw_rows_in(passing, PlaylistRow.id, ids)]


def seen_among(viewer: Viewer, ids: Collection[int]) -> list[int]:
    return _not_withheld(viewer, among(ids, access.seen_by(viewer)))


def _not_withheld(viewer: Viewer, ids: list[int]) -> list[int]:
    doubtful = smart_ids().intersection(ids) if viewer.sees else ()
    return [id for id in ids if id not in doubtful or find(viewer, id)]


def smart_ids() -> set[int]:
    smart = PlaylistRow.select(PlaylistRow.id).where(PlaylistRow.rules.is_null(False))
    return {id for (id,) in raw_rows(smart)}


def delete(ids: Collection[int]) -> None:
    for part in chunked(ids, 500):
        PlaylistRow.delete().where(PlaylistRow.id.in_(part)).execute()


def matching(
    viewer: Viewer, type: str | None, keyword: str, without_labels: Collection[str]
) -> list[int]:
    """Ids in the viewer's order: the latest pin first."""
    query = preferences.joined(viewer.user_id, PlaylistRow.id).where(access.seen_by(viewer))
    conditions = has_words(PlaylistRow.search_text, keyword)
    conditions += [~_LABELS[label] for label in _LABELS if label in without_labels]
    conditions += [PlaylistRow.type == type] if type else []
    for condition in conditions:
        query = query.where(condition)
    order = fn.COALESCE(PreferenceRow.pinned_at, 0).desc(), preferences.POSITION
    return _not_withheld(viewer, [id for (id,) in raw_rows(query.order_by(*order))])


def labels_in_use() -> set[tuple[str, int | None]]:
    """Each label, with the user if it is only theirs."""
    common = ("built_in", "auto_created")
    used = {
        (label, None) for label in common if PlaylistRow.select().where(_LABELS[label]).exists()
    }
    return {*used, *(("hidden", id) for id in preferences.users_who_hide())}


def songs_listed() -> Criterion:
    return Where("id", "in", EntryRow.select(EntryRow.song))


def songs_labelled(viewer: Viewer, labels: Collection[str]) -> Criterion:
    has_one = functools.reduce(operator.or_, (_LABELS[label] for label in labels))
    is_seen = access.seen_by(evolve(viewer, sees=None))  # hidden songs are left out anyway
    playlists = preferences.joined(viewer.user_id, PlaylistRow.id).where(has_one, is_seen)
    songs = EntryRow.select(EntryRow.song).where(EntryRow.playlist.in_(playlists))
    is_listed = Where("id", "in", songs)
    return is_listed | _IS_STARRED if "built_in" in labels else is_listed


def songs_for(viewer: Viewer, type: str) -> Selection[Song]:
    """The songs that a playlist of this type can hold."""
    return library.songs(viewer).where(_IS_RADIO if type == "radio" else ~_IS_RADIO)


def starred(viewer: Viewer, type: str) -> Selection[Song]:
    return songs_for(viewer, type).where(_IS_STARRED)


def details(viewer: Viewer, ids: Sequence[int]) -> list[Details]:
    """Describe playlists that were found for the viewer, in the order given."""
    songs = library.songs(viewer).subquery("id", "duration", "cover").alias("s")
    present = EntryRow.select().join(songs, on=songs.c.id == EntryRow.song)
    sums = present.select(EntryRow.playlist, fn.COUNT(SQL("*")), fn.SUM(songs.c.duration))
    summed = raw_rows_in(sums.group_by(EntryRow.playlist), EntryRow.playlist, ids)
    totals = {id: (count, seconds) for id, count, seconds in summed}
    pictured = present.where(EntryRow.playlist == PlaylistRow.id, songs.c.cover != "")
    first_cover = pictured.select(songs.c.cover).order_by(EntryRow.position).limit(1)
    every = PlaylistRow.select(PlaylistRow, first_cover.alias("song_cover"))
    rows: list[Any] = [
        r for part in chunked(ids, 500) for r in every.where(PlaylistRow.id.in_(part)).objects()
    ]
    contributors, arranged = access.contributors_of(ids), preferences.of(viewer.user_id, ids)
    hidden_covers, found = library.hidden_covers(viewer, (row.cover for row in rows)), {}
    for row in rows:
        row.cover = "" if row.cover in hidden_covers else row.cover
        row.song_count, row.duration = totals.get(row.id, (0, 0.0))
        if row.id in BUILT_IN:
            _fill_from_stars(viewer, row, arranged[row.id])
        elif row.rules:
            _fill_from_rules(viewer, row)
        found[row.id] = _described(viewer, row, arranged[row.id], contributors[row.id])
    return [found[id] for id in ids if id in found]


def details_of(viewer: Viewer, id: int) -> Details:
    return details(viewer, [get(viewer, id).id])[0]


def labels_of(row: PlaylistRow, preference: Preference) -> list[str]:
    flags = row.id in BUILT_IN, row.auto_created, preference.hidden
    return list(itertools.compress(_LABELS, flags))


def _fill_from_stars(viewer: Viewer, row: Any, preference: Preference) -> None:
    songs = starred(viewer, row.type)
    [(count, seconds, at)] = songs.totals(
        ("count", "id"), ("sum", "duration"), ("max", "starred_at")
    )
    pictured = songs.where(Where("cover", "is_set")).order_by("star_order")
    row.song_cover = next((cover for (cover,) in pictured.rows(["cover"], slice(1))), "")
    row.song_count, row.duration = count, seconds or 0.0
    row.updated_at = max(row.updated_at, preference.updated_at or 0, at or 0)
    if not viewer.is_administrator:
        row.cover = row.cover_url = ""


def _fill_from_rules(viewer: Viewer, row: Any) -> None:
    found = evaluation.contents(viewer, row)
    row.song_cover, row.song_count, row.duration = found.cover, len(found.ids), found.duration
    row.updated_at = max(row.updated_at, found.changed_at)


def _described(
    viewer: Viewer, row: Any, preference: Preference, contributors: list[int]
) -> Details:
    return Details(
        id=row.id,
        user_id=access.owner_of(viewer, row),
        public=row.public,
        contributor_ids=contributors,
        may=access.right_to(viewer, row, contributors),
        smart=bool(row.rules),
        type=row.type,
        name=row.name,
        description=row.description,
        labels=labels_of(row, preference),
        cover=row.cover or row.song_cover or "",
        cover_url="" if row.cover else row.cover_url,
        song_count=row.song_count,
        duration=row.duration,
        sort_by=preference.sort_by,
        sort_order=preference.sort_order,
        pinned_at=preference.pinned_at,
        last_played_at=preference.last_played_at,
        created_at=row.created_at,
        updated_at=row.updated_at,
    )
