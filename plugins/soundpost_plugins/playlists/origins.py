"""Playlists that follow a file or a folder. Everything here runs inside a store transaction.

What a file or folder holds is kept as the ids of copies, since merging and splitting change none.
"""

import collections
import json
import operator
import os
import time
from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile
from pathlib import Path, PureWindowsPath
from typing import Any

import attrs

from soundpost import display_path, fold, library, raw_rows
from soundpost.library import owner
from soundpost_plugins.playlists import access, entries, preferences, repository
from soundpost_plugins.playlists.ordering import merged, numbered
from soundpost_plugins.playlists.tables import EntryRow, OriginRow, PlaylistRow, StampRow

LONGEST_NAME = 900  # leaves room for a number
AWAITED = "awaited "  # and the playlist's id, since two may await one path


@attrs.frozen(kw_only=True)
class Offer:
    """What a file or folder holds now. `names` are wishes, and `notes` go in its `OriginRow`."""

    kind: str
    path: str
    names: Sequence[str]
    renames: bool = False  # the playlist that it has, unless the owner named that
    copies: list[int]
    notes: dict[str, str] = attrs.Factory(dict)


def names_for(file: str | Path, given: str) -> list[str]:
    """The wishes of a file that gives itself this name, or none."""
    shown = Path(display_path(file))
    name = given or shown.stem
    return [name, f"{name} ({shown.parent.name if name == shown.stem else shown.stem})"]


def library_stamp() -> str:
    """Changes with the songs, even if that happens while this plugin is off."""
    songs = library.songs().with_missing()
    return repr(songs.totals(("count", "id"), ("max", "id"), ("max", "updated_at"))[0])


def is_current(kind: str, stamp: str) -> bool:
    return bool(StampRow.select().where(StampRow.kind == kind, StampRow.stamp == stamp).exists())


def mark_current(kind: str, stamp: str) -> None:
    StampRow.discard(kind)
    StampRow.create(kind=kind, stamp=stamp)


def by_path(kind: str, *columns: Any) -> dict[str, Any]:
    rows = raw_rows(OriginRow.select(OriginRow.path, *columns).where(OriginRow.kind == kind))
    return {os.fsdecode(bytes(path)): values for path, *values in rows}


def at(kind: str, path: str) -> OriginRow | None:
    origin: OriginRow | None = OriginRow.get_or_none(kind=kind, path=path)
    return origin


def of(playlist_id: int) -> OriginRow | None:
    origin: OriginRow | None = OriginRow.get_or_none(playlist=playlist_id)
    return origin


def playlist_of(origin: OriginRow) -> PlaylistRow | None:
    playlist: Any = origin.playlist
    return playlist if isinstance(playlist, PlaylistRow) else None


def songs_by_copy(copies: Collection[int]) -> dict[int, int]:
    """The songs of copies. One that was deleted after a merge still stands for the kept song."""
    wanted = set(copies)
    found = dict(library.copies().with_missing().rows_among("id", wanted, ["id", "song_id"]))
    gone = wanted - found.keys()  # a song's first copy has the song's id
    found |= {id: id for (id,) in library.songs().with_missing().rows_among("id", gone, ["id"])}
    return found | library.merged_ids(wanted - found.keys())


def songs_of(copies: Sequence[int]) -> list[int]:
    songs = songs_by_copy(copies)
    return [songs[copy] for copy in copies if copy in songs]


def offered(origin: OriginRow) -> list[int]:
    """The songs that it held when last read, less those that have been deleted since."""
    return songs_of(json.loads(origin.offered))


def is_untouched(origin: OriginRow) -> bool:
    """Whether its playlist is as scans left it, so that no work of the owner's is in it."""
    if (row := playlist_of(origin)) is None or row.name != origin.given_name:
        return False
    said = json.loads(origin.said) if origin.said else {"description": "", "public": True}
    is_dressed = row.cover or row.cover_url or any(getattr(row, k) != v for k, v in said.items())
    if is_dressed or preferences.is_pinned_or_hidden(row.id) or access.contributors_of([row.id]):
        return False
    return entries.of(owner(), row).song_ids() == offered(origin)


def split_off() -> list[tuple[int, int]]:
    """The copies that have left the songs under which playlists list them, with their new songs."""
    copies = library.copies().with_missing().subquery("id", "song_id").alias("c")
    named = EntryRow.select(copies.c.id, copies.c.song_id).distinct()
    joined = named.join(copies, on=copies.c.id == EntryRow.copy_id)
    return raw_rows(joined.where(copies.c.song_id != EntryRow.song))


def follow_splits() -> None:
    for copy, song in split_off():
        listed = EntryRow.select(EntryRow.playlist).where(EntryRow.copy_id == copy)
        PlaylistRow.update(updated_at=time.time()).where(PlaylistRow.id.in_(listed)).execute()
        EntryRow.update(song=song).where(EntryRow.copy_id == copy).execute()


def apply(offers: Iterable[Offer]) -> None:
    for offer in offers:
        origin = at(offer.kind, offer.path) or OriginRow(kind=offer.kind, path=offer.path)
        songs = songs_by_copy(offer.copies)
        before = offered(origin) if origin.given_name else []
        if not origin.given_name and library.songs().rows_of(songs.values(), ["id"]):
            origin.playlist = made = make_playlist(offer)
            origin.given_name = made.name
        elif offer.renames:
            rename(origin, offer)
        if playlist := playlist_of(origin):
            _update(playlist, before, [copy for copy in offer.copies if copy in songs], songs)
        for name, value in {"offered": json.dumps(offer.copies), **offer.notes}.items():
            setattr(origin, name, value)
        origin.save()


def _update(
    playlist: PlaylistRow, before: list[int], copies: list[int], songs: dict[int, int]
) -> None:
    own = entries.of(owner(), playlist)
    old, now = own.every(), numbered(songs[copy] for copy in copies)
    keys = merged(numbered(before), now, list(old))
    # Each entry goes on naming its copy for as long as the file or folder does.
    named = dict(zip(now, copies, strict=True)) | {
        key: entry.copy for key, entry in old.items() if entry.copy in songs
    }
    own.store(keys, {key: named.get(key) for key in keys})


def make_playlist(offer: Offer, **values: Any) -> PlaylistRow:
    for name in _wishes(offer):
        # One that came from a backup before the first scan is this very playlist.
        row = repository.named(owner(), name)
        is_alike = row and row.type == "normal" and bool(row.rules) == ("rules" in values)
        if row and is_alike and row.auto_created and not of(row.id):
            return row
    name = repository.free_name(owner(), *_wishes(offer))
    return repository.create(
        owner(), name, "normal", auto_created=True, **{"public": True} | values
    )


def _wishes(offer: Offer) -> list[str]:
    return [name[-LONGEST_NAME:].strip() or "Playlist" for name in offer.names]


def follow_moves(new: Iterable[Offer], gone: Iterable[OriginRow]) -> None:
    """A new file or folder with most of the songs of one that has gone is that one, moved."""
    left = {origin.path: (origin, set(offered(origin))) for origin in gone}
    holders = collections.defaultdict(list)
    for path, (_, songs) in left.items():
        for song in songs:
            holders[song].append(path)
    for offer in (each for each in new if left and not at(each.kind, each.path)):
        songs = set(songs_of(offer.copies))
        shared = collections.Counter(p for song in songs for p in holders[song] if p in left)
        likeness = {
            path: (count / max(len(songs), len(left[path][1])), _kinship(path, offer.path))
            for path, count in shared.items()
        }
        if likeness and likeness[best := max(likeness, key=likeness.__getitem__)][0] > 0.5:
            _move(left.pop(best)[0], offer)


def _kinship(old: str, new: str) -> tuple[bool, bool]:
    return os.path.basename(old) == os.path.basename(new), old.count(os.sep) == new.count(os.sep)


def await_file(playlist: PlaylistRow, path: str, songs: Sequence[int]) -> None:
    """It was made of a file on another server, when that held these songs."""
    said = "{}" if playlist.rules else None
    values = {"given_name": playlist.name, "offered": json.dumps(songs), "said": said}
    OriginRow.create(kind=f"{AWAITED}{playlist.id}", path=path, playlist=playlist, **values)


def follow_arrivals(offers: Iterable[Offer]) -> None:
    """A file with the name and most of the songs of one that is awaited is that one."""
    awaited, pairs = collections.defaultdict(list), []
    for origin in list(OriginRow.select().where(OriginRow.kind.startswith(AWAITED))):
        awaited[_names_in(origin.path)[:1]].append(origin)
    for offer in offers if awaited else ():
        names = _names_in(offer.path)
        for origin in (each for each in awaited[names[:1]] if _is_like(each, offer)):
            shared = sum(takewhile(bool, map(operator.eq, names, _names_in(origin.path))))
            pairs.append((shared, origin.id, origin, offer))
    for *_, origin, offer in sorted(pairs, key=lambda pair: pair[:2], reverse=True):
        known = at(offer.kind, offer.path)
        if origin.kind.startswith(AWAITED) and not (known and known.given_name):
            if known:
                known.delete_instance()
            origin.kind, origin.path, origin.said = offer.kind, offer.path, offer.notes.get("said")
            origin.given_name = _wishes(offer)[0]  # so any other name is the owner's, and stays
            origin.save()


def _names_in(path: Any) -> tuple[str, ...]:
    """From the file's upwards, as any system may spell them."""
    return tuple(map(fold, reversed(PureWindowsPath(display_path(path)).parts)))


def _is_like(origin: OriginRow, offer: Offer) -> bool:
    """By titles, since the playlist may still have a wanted song in place of the file's."""
    is_in_place = _names_in(origin.path)[:2] == _names_in(offer.path)[:2]
    if origin.said or "said" in offer.notes:
        if not (origin.said and "said" in offer.notes):
            return False
        playlist, rules = playlist_of(origin), json.loads(offer.notes["said"])["rules"]
        return is_in_place or bool(playlist and playlist.rules == rules)
    songs = library.songs().with_missing()
    ours, theirs = (
        set(songs.rows_among("id", ids, ["sort_title"]))
        for ids in (offered(origin), songs_of(offer.copies))
    )
    if not ours:
        return is_in_place
    return bool(theirs) and len(ours & theirs) * 2 >= min(len(ours), len(theirs))


def _move(origin: OriginRow, offer: Offer) -> None:
    rename(origin, offer)
    origin.path = offer.path
    origin.save()


def rename(origin: OriginRow, offer: Offer) -> None:
    playlist, wishes = playlist_of(origin), _wishes(offer)
    if not playlist or playlist.name != origin.given_name:
        return
    if playlist.name not in wishes and not playlist.name.startswith(f"{wishes[-1]} ("):
        keeper = library.viewer_of(playlist.user_id) if playlist.user_id else owner()
        origin.given_name = repository.free_name(keeper, *wishes)
        repository.change(playlist, name=origin.given_name)


def retire(origin: OriginRow) -> None:
    """Delete a playlist that is no longer called for, unless the owner has worked on it."""
    if (playlist := playlist_of(origin)) and is_untouched(origin):
        repository.delete([playlist.id])
        origin.delete_instance()
