"""What imports have left, in a backup. Everything here runs inside a transaction.

That is the wanted songs, the ids that apps hold, and what each library has offered so far, so that
a second import adds nothing twice. A restored import cannot be undone.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any, Literal

import orjson
from attrs import Factory, frozen
from peewee import chunked

from soundpost import PIECE, BackupSongs, Conflict, Invalid, library, raw_rows, raw_rows_in
from soundpost.library import Where
from soundpost_plugins.backup.api import lazy_entries, long_list
from soundpost_plugins.imports import cleaning, marks, old_ids, undoing, wanted
from soundpost_plugins.imports.api import WANTED, Track
from soundpost_plugins.imports.run import SONGS, ids_now, note
from soundpost_plugins.imports.tables import MatchRow, OldIdRow, RunRow, StepRow, TakenRow

Kind = Literal["song", "album", "artist", "playlist"]
Thing = int  # a place in `songs`, for a song or its album, or else an artist's or a playlist's id
Convert = Callable[[str, int | None], int | None]
STEPS = ("account", "playlist", "link", "folder")
SECRET_STEPS = ("app", "setting")  # if those are not in the backup, an import may bring them again
_HEX = re.compile(r"([0-9a-f]{2})+")


@frozen(kw_only=True)
class SavedMatch:
    """It has a `track` while it is wanted."""

    user: str
    digest: str
    song: Thing | None
    track: Track | None = None
    old_id: str = ""


@frozen(kw_only=True)
class SavedStep:
    user: str
    kind: Literal["account", "playlist", "link", "folder", "app", "setting"]
    key: str
    id: Thing | None = None
    name: str = ""
    offered: list[Thing] | None = None
    roots: list[str] = Factory(list)


@frozen(kw_only=True)
class SavedSource:
    """A row of `taken` is a user, a kind and a thing, and then what `marks.Taken` has.

    One of `ids` is an id that apps hold, a kind and a thing.
    """

    origin: str
    source: str
    steps: Iterable[SavedStep] = long_list()
    taken: Iterable[tuple[str, Kind, Thing, bool, int, int, int | None]] = long_list()
    ids: Iterable[tuple[str, Kind, Thing]] = long_list()


@frozen(kw_only=True)
class Saved:
    songs: Iterable[dict[str, Any]] = long_list()
    matches: Iterable[SavedMatch] = long_list()
    sources: Iterable[SavedSource] = long_list()


class _Naming:
    """Gives each song that the part names its place in `songs`."""

    def __init__(self) -> None:
        self.places: dict[int, int] = {}
        self._on_album = dict(SONGS.totals(("min", "id"), by=["album_id"]))

    def __call__(self, kind: str, id: int | None) -> int | None:
        if kind == "album" and id:
            now = id if id in self._on_album else library.merged_ids([id], kind).get(id, 0)
            id = self._on_album.get(now)
        if id and kind in ("song", "album"):
            return self.places.setdefault(id, len(self.places))
        return id


def export(songs: BackupSongs, with_secrets: bool) -> dict[str, Any] | None:
    if undoing.unfinished():  # its half would be restored as if it were whole
        raise Conflict("An import is being written or undone. Try again when it has ended.")
    origins = dict(raw_rows(RunRow.select(RunRow.source, RunRow.origin).order_by(RunRow.id)))
    columns = MatchRow.user, MatchRow.digest, MatchRow.song, MatchRow.track, MatchRow.old_id
    rows = raw_rows(MatchRow.select(*columns).order_by(MatchRow.user, MatchRow.digest))
    if not (origins or rows):
        return None
    name, users = _Naming(), songs.user_names
    rows = [row for row in rows if row[0] in users]
    places = [name("song", row[2]) for row in rows]  # now, as the songs are written first
    matches = (
        {"user": users[user], "digest": digest, "song": place, "old_id": old_id}
        | {"track": orjson.loads(track) if track and song else None}
        for (user, digest, song, track, old_id), place in zip(rows, places, strict=True)
    )
    kinds = STEPS + SECRET_STEPS * with_secrets
    sources = [
        {"origin": origin, "source": source} | _record(source, kinds, songs, name)
        for source, origin in origins.items()
    ]
    return {"songs": lazy_entries(songs, name.places), "matches": matches, "sources": sources}


def _record(source: str, kinds: Iterable[str], songs: BackupSongs, name: Convert) -> dict[str, Any]:
    runs, users = RunRow.select(RunRow.id).where(RunRow.source == source), songs.user_names
    steps = {}
    own = StepRow.select().where(StepRow.run.in_(runs), StepRow.kind.in_(list(kinds)))
    for row in list(own.order_by(StepRow.id)):
        facts = orjson.loads(row.facts)
        step: dict[str, Any] = {"kind": row.kind, "key": row.key}
        user = facts["id"] if row.kind == "account" else row.user_id
        if row.kind == "playlist":
            step |= {"id": facts["id"], "name": facts["name"]}
            if "offered" in facts:
                now = ids_now(facts["offered"])
                step["offered"] = [name("song", now[id]) for id in facts["offered"] if id in now]
        elif row.kind == "link":
            step["id"] = name("song", ids_now([facts["id"]]).get(facts["id"]))
        elif row.kind == "folder":
            step["roots"] = facts
        steps[row.kind, row.user_id, row.key] = step | {"user": users.get(user or 0, "")}
    fields = (getattr(TakenRow, field) for field in ("user", "kind", "song", "item"))
    offered = TakenRow.select(*fields, *(getattr(TakenRow, each) for each in marks.Taken._fields))
    taken = [
        (users[user], kind, thing, bool(starred), *rest)
        for user, kind, song, item, starred, *rest in raw_rows(
            offered.where(TakenRow.run.in_(runs)).order_by(TakenRow.id)
        )
        if user in users and (thing := name(kind, song or item)) is not None
    ]
    held = OldIdRow.select(OldIdRow.key, OldIdRow.kind, OldIdRow.song, OldIdRow.item)
    its_own = OldIdRow.run_id.in_(runs) | OldIdRow.run_id.is_null()
    ids = [
        (key, kind, thing)
        for key, kind, song, item in raw_rows(held.where(its_own))
        if (thing := name(kind, song or item)) is not None
    ]
    return {"steps": list(steps.values()), "taken": iter(taken), "ids": iter(ids)}


def restore(saved: Saved, songs: BackupSongs) -> dict[str, int]:
    found = dict(enumerate(songs.find(saved.songs)))
    albums = dict(SONGS.rows_among("id", filter(None, found.values()), ["id", "album_id"]))
    users = {name: id for id, name in songs.user_names.items()}

    def here(kind: str, thing: int | None) -> int | None:
        if thing is None or kind == "artist":
            return thing
        if kind == "playlist":
            return songs.playlist_ids.get(thing)
        return albums.get(found.get(thing)) if kind == "album" else found.get(thing)

    held = sum(_restore_source(each, users, here) for each in saved.sources)
    blanks = set(SONGS.where(Where("plugin", "is", WANTED)).ids())
    blanks -= {id for (id,) in raw_rows(wanted.waiting().select(MatchRow.song))}
    count = 0
    for piece in chunked(saved.matches, PIECE):
        rows = {}
        for user, each in _unknown(piece, users):
            if (id := here("song", each.song)) or each.song is None:
                clues = each.track and id in blanks and orjson.dumps(cleaning.clues_of(each.track))
                track = clues.decode() if clues else None
                rows[user, each.digest] = (user, each.digest, id, track, each.old_id, None, "", "")
        MatchRow.insert_rows(wanted.COLUMNS, rows.values())
        count += sum(row[3] is not None for row in rows.values())
    return {"wanted_songs_restored": count, "old_ids_restored": held}


def _unknown(matches: list[SavedMatch], users: dict[str, int]) -> Iterator[tuple[int, SavedMatch]]:
    """Those that are not here yet, each with its user."""
    for name, group in groupby(matches, key=lambda each: each.user):
        if user := users.get(name):
            own, digests = list(group), MatchRow.select(MatchRow.digest)
            given = (each.digest for each in own)
            known = set(raw_rows_in(digests.where(MatchRow.user == user), MatchRow.digest, given))
            yield from ((user, each) for each in own if (each.digest,) not in known)


def _restore_source(saved: SavedSource, users: dict[str, int], here: Convert) -> int:
    """Count its ids. What this server knows of the same library stands."""
    run = RunRow.select().where(RunRow.source == saved.source).first()
    if run is None:
        run = RunRow.create(origin=saved.origin, source=saved.source, token="", at=0, is_whole=True)
        for step in saved.steps:
            user = None if step.kind in ("account", "folder") else users.get(step.user, 0)
            if user != 0:
                note(run.id, step.kind, step.key, _facts(step, users, here), user)
        rows = (
            (run.id, users[user], kind, *marks.columns_of(kind, id), *rest, "{}")
            for user, kind, thing, *rest in saved.taken
            if user in users and (id := here(kind, thing))
        )
        TakenRow.insert_rows(["run_id", *marks.TAKEN_COLUMNS], rows)
    count = 0
    for piece in chunked(saved.ids, PIECE):
        ids: dict[str, dict[str, int]] = {}
        for key, kind, thing in piece:
            if id := here(kind, thing):
                ids.setdefault(kind, {})[key] = id
        count += sum(old_ids.keep(kind, each, run.id) for kind, each in ids.items())
    return count


def _facts(step: SavedStep, users: dict[str, int], here: Convert) -> Any:
    """An id of 0 is that of something which was deleted."""
    if step.kind == "folder":
        if not (step.key.isdecimal() and all(map(_HEX.fullmatch, step.roots))):
            raise Invalid("imports holds a music folder that cannot be read")
        return step.roots
    if step.kind == "account":
        return {"id": users.get(step.user, 0), "is_new": False}
    if step.kind == "link":
        return {"id": here("song", step.id) or 0, "is_new": False}
    facts: dict[str, Any] = {"id": here("playlist", step.id) or 0, "name": step.name}
    if step.offered is not None:
        facts["offered"] = list(filter(None, (here("song", each) for each in step.offered)))
    return facts
