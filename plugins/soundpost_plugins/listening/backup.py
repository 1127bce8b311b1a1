"""The `listening` part of a backup. Everything here runs inside the backup's transaction."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from operator import attrgetter
from typing import Any, TypeVar

from attrs import Factory, asdict, evolve, fields_dict, frozen
from peewee import chunked

from soundpost import PIECE, BackupSongs, Invalid, library
from soundpost.library import Mark, MarkKind, Play, PlayKind, Where
from soundpost_plugins.backup.api import lazy_entries, long_list
from soundpost_plugins.listening.marks import BEST_RATING

LAST_TIME = 253_402_300_799
LATEST_POSITION = 2**63 - 1
MOST_TIMES = 10**9
PLAYS_AT_ONCE = 5000
T = TypeVar("T")
Entry = dict[str, Any]
_KIND_OF = attrgetter(*fields_dict(Play).keys() - {"song_id", "played_at"})


@frozen(kw_only=True)
class SavedMark:
    """It is on a `song`, on the `album` that a song is on, or on an `artist`.

    `other_songs` are the rest of that album. Older files lack them.
    """

    song: Entry | None = None
    album: Entry | None = None
    other_songs: list[Entry] | None = None
    artist: str = ""
    starred_at: float | None = None
    star_order: int = 0
    rating: int = 0
    rated_at: float | None = None


@frozen(kw_only=True)
class SavedBookmark:
    song: Entry
    position: int
    comment: str = ""
    created_at: float = 0
    changed_at: float = 0


@frozen(kw_only=True)
class SavedPlay:
    kind: PlayKind
    played_at: float
    client: str = ""
    context_type: str = ""
    context_key: str = ""
    times: int = 1


@frozen(kw_only=True)
class SongHistory:
    song: Entry
    plays: list[SavedPlay]


@frozen(kw_only=True)
class SavedQueue:
    songs: Iterable[Entry] = long_list()
    current: int = 0
    position: int = 0
    changed_by: str = ""
    changed_at: float = 0


@frozen(kw_only=True)
class Saved:
    """Positions are in milliseconds."""

    marks: Iterable[SavedMark] = long_list()
    bookmarks: Iterable[SavedBookmark] = long_list()
    history: Iterable[SongHistory] = long_list()
    queue: SavedQueue = Factory(SavedQueue)


def export(songs: BackupSongs, _with_secrets: bool) -> dict[str, Any]:
    queue = library.queue(songs.viewer)
    return {
        "marks": _marks(songs),
        "bookmarks": _bookmarks(songs),
        "history": _history(songs),
        "queue": {
            "songs": lazy_entries(songs, queue.song_ids),
            "current": queue.current,
            "position": queue.position_ms,
            "changed_by": queue.changed_by,
            "changed_at": queue.changed_at,
        },
    }


def _marks(songs: BackupSongs) -> Iterator[dict[str, Any]]:
    for kind in ("song", "album", "artist"):
        marks = library.marks(songs.viewer, kind)
        marks = {id: m for id, m in marks.items() if m.starred_at is not None or m.rating}
        for ids in chunked(sorted(marks, key=lambda id: (marks[id].star_order, id)), PIECE):
            for id, subject in _subjects(kind, ids, songs):
                mark = marks[id]
                stars = {"starred_at": mark.starred_at, "star_order": mark.star_order}
                rating = {"rating": mark.rating, "rated_at": mark.rated_at}
                yield {**subject, **stars, **rating}


def _subjects(kind: MarkKind, ids: list[int], songs: BackupSongs) -> Iterator[tuple[int, Entry]]:
    """What names each of those that still exist, in order: an artist's name, or else songs."""
    everything = library.songs().with_missing()
    if kind == "artist":
        for id, name in library.artists().with_missing().rows_of(ids, ["id", "name"]):
            yield id, {"artist": name}
    elif kind == "song":
        here = [id for (id,) in everything.rows_of(ids, ["id"])]
        yield from zip(here, ({"song": entry} for entry in songs.entries(here)), strict=True)
    else:
        on_album = defaultdict(list)
        rows = everything.rows_among("album_id", ids, ["missing", "id", "album_id"])
        for missing, song, id in sorted(rows):
            if not (missing and id in on_album):  # an import would only report it as not found
                on_album[id].append(song)
        for id in filter(on_album.__contains__, ids):
            first, *others = songs.entries(on_album[id])
            yield id, {"album": first, "other_songs": others}


def _bookmarks(songs: BackupSongs) -> list[dict[str, Any]]:
    stored = sorted(library.marks(songs.viewer, "song").items())
    marks = {id: mark for id, mark in stored if mark.position_ms is not None}
    return [
        {
            "song": entry,
            "position": mark.position_ms,
            "comment": mark.comment,
            "created_at": mark.bookmarked_at or 0,
            "changed_at": mark.bookmark_changed_at or 0,
        }
        for entry, mark in zip(songs.entries(marks), marks.values(), strict=True)
    ]


def _history(songs: BackupSongs) -> Iterator[dict[str, Any]]:
    """Songs go by their first plays. Of a play only the time is held, as the rest repeats."""
    plays: dict[int, list[Any]] = {}
    kinds: dict[tuple[Any, ...], dict[str, Any]] = {}
    for play in library.every_play(songs.viewer):
        if (kind := _KIND_OF(play)) not in kinds:
            kinds[kind] = asdict(play, filter=lambda f, v: f.name != "song_id" and v != "")
        own = plays[play.song_id] = plays.pop(play.song_id, [])
        own += kinds[kind], play.played_at
    entries = lazy_entries(songs, reversed(plays))
    for song, own in zip(entries, reversed(plays.values()), strict=True):
        pairs = zip(own[-2::-2], own[::-2], strict=True)
        yield {"song": song, "plays": [said | {"played_at": at} for said, at in pairs]}


def restore(saved: Saved, songs: BackupSongs) -> dict[str, int]:
    _restore_queue(saved.queue, songs)
    history = _pieces(saved.history, lambda song: 5 + len(song.plays), PLAYS_AT_ONCE)
    return {
        "marks_restored": _restore_marks(saved.marks, songs),
        "bookmarks_restored": sum(
            _restore_bookmarks(piece, songs) for piece in chunked(saved.bookmarks, PIECE)
        ),
        "plays_restored": sum(_restore_history(piece, songs) for piece in history),
    }


def _check(what: str, most: int, *values: float) -> None:
    if not all(0 <= value <= most for value in values):
        raise Invalid(f"listening holds {what} that is not between 0 and {most}")


def _pieces(saved: Iterable[T], size: Callable[[T], int], most: int) -> Iterator[list[T]]:
    piece, total = [], 0
    for each in saved:
        piece.append(each)
        if (total := total + size(each)) >= most:
            yield piece
            piece, total = [], 0
    if piece:
        yield piece


def _restore_marks(saved: Iterable[SavedMark], songs: BackupSongs) -> int:
    """New stars go last, in their saved order. A saved rating replaces the one here."""
    found: dict[MarkKind, list[tuple[int | None, SavedMark]]] = defaultdict(list)
    for piece in _pieces(saved, lambda mark: 1 + len(mark.other_songs or ()), PIECE):
        _check("a time", LAST_TIME, *(at or 0 for m in piece for at in (m.starred_at, m.rated_at)))
        _check("a rating", BEST_RATING, *(mark.rating for mark in piece))
        for kind, id, mark in _find_marked(piece, songs):
            found[kind].append((id, evolve(mark, song=None, album=None, other_songs=None)))
    restored = 0
    for kind, pairs in found.items():
        if kind != "artist":  # a later piece may have merged what an earlier one found
            merged = library.merged_ids((id for id, _ in pairs if id), kind)
            pairs = [(merged.get(id or 0, id), mark) for id, mark in pairs]
        pairs.sort(key=lambda pair: (pair[1].star_order, pair[1].starred_at or 0))
        stars = {id: mark.starred_at for id, mark in pairs if id and mark.starred_at is not None}
        ratings = {
            id: {"rating": m.rating, "rated_at": m.rated_at} for id, m in pairs if id and m.rating
        }
        library.star(songs.viewer, kind, stars, stars)
        library.change_marks(songs.viewer, kind, ratings)
        restored += len(stars.keys() | ratings.keys())
    return restored


def _find_marked(
    saved: list[SavedMark], songs: BackupSongs
) -> Iterator[tuple[MarkKind, int | None, SavedMark]]:
    of_songs, of_albums = [m for m in saved if m.song], [m for m in saved if m.album]
    for id, mark in zip(_find_albums(of_albums, songs), of_albums, strict=True):
        yield "album", id, mark
    for ids, mark in zip(songs.find_all(mark.song for mark in of_songs), of_songs, strict=True):
        yield from (("song", id, mark) for id in ids)
    yield from (("artist", library.artist_id(mark.artist), mark) for mark in saved if mark.artist)


def _find_albums(saved: list[SavedMark], songs: BackupSongs) -> list[int | None]:
    """For each, the album that most of its songs are on now."""
    groups = [[mark.album, *(mark.other_songs or ())] for mark in saved]
    ids = songs.find([entry for group in groups for entry in group])
    albums = dict(library.songs().with_missing().rows_of(filter(None, ids), ["id", "album_id"]))
    waiting, found = map(albums.get, ids), list[int | None]()
    for mark, group in zip(saved, groups, strict=True):
        if votes := Counter(filter(None, islice(waiting, len(group)))):
            found.append(votes.most_common(1)[0][0])
        else:
            found.append(_album_named(mark.album or {}) if mark.other_songs is None else None)
    return found


def _album_named(song: Entry) -> int | None:
    """The only album that has the name of a lost song's, and its folder or else its artist."""
    if not song.get("album"):
        return None
    namesakes = library.songs().where(Where("album", "is", song["album"]))
    rows = namesakes.rows(["album_id", "file_path", "artist"])
    folder = posixpath.dirname(song.get("file_path") or "")
    ids = {id for id, path, _ in rows if folder and posixpath.dirname(path) == folder}
    ids = ids or {id for id, _, artist in rows if artist and artist == song.get("artist")}
    return ids.pop() if len(ids) == 1 else None


def _restore_bookmarks(saved: list[SavedBookmark], songs: BackupSongs) -> int:
    """The later of two bookmarks stands."""
    for each in saved:
        _check("a time", LAST_TIME, each.created_at, each.changed_at)
        _check("a position", LATEST_POSITION, each.position)
    found = zip(songs.find_all([each.song for each in saved]), saved, strict=True)
    placed = [(*library.track_at(each.position, ids), each) for ids, each in found if ids]
    here = library.marks(songs.viewer, "song", [id for id, _, _ in placed])
    changes = {
        id: {
            "position_ms": position_ms,
            "comment": each.comment,
            "bookmarked_at": each.created_at,
            "bookmark_changed_at": each.changed_at,
        }
        for id, position_ms, each in placed
        if each.changed_at >= (here.get(id, Mark()).bookmark_changed_at or 0)
    }
    library.change_marks(songs.viewer, "song", changes)
    return len(changes)


def _restore_history(saved: list[SongHistory], songs: BackupSongs) -> int:
    """Add the plays that are not here. They are not counted, as songs bring their play counts."""
    _check("a time", LAST_TIME, *(play.played_at for each in saved for play in each.plays))
    _check("a number of plays", MOST_TIMES, *(play.times for each in saved for play in each.plays))
    ids = songs.find([each.song for each in saved])
    plays = [
        _in_context_here(Play(song_id=id, **asdict(play)), songs)
        for id, each in zip(ids, saved, strict=True)
        if id
        for play in each.plays
    ]
    new = library.new_plays(songs.viewer, plays)
    return len(library.record_plays(songs.viewer, new, count=False))


def _in_context_here(play: Play, songs: BackupSongs) -> Play:
    if play.context_type != "playlist":
        return play
    is_id = play.context_key.isdecimal() and len(play.context_key) < 19
    id = is_id and songs.playlist_ids.get(int(play.context_key))
    return evolve(play, context_type="playlist" if id else "", context_key=str(id or ""))


def _restore_queue(saved: SavedQueue, songs: BackupSongs) -> None:
    """The later of two queues stands."""
    found = songs.find_all(saved.songs)
    _check("a time", LAST_TIME, saved.changed_at)
    _check("a position", LATEST_POSITION, saved.position)
    _check("a place in the queue", max(len(found) - 1, 0), saved.current)
    if any(found) and saved.changed_at > library.queue(songs.viewer).changed_at:
        queue = library.Queue(
            song_ids=[],
            current=saved.current,
            position_ms=saved.position,
            changed_by=saved.changed_by,
            changed_at=saved.changed_at,
        )
        places = [ids or [0] for ids in found]  # those that are not here drop out when it is read
        library.save_queue(songs.viewer, library.queue_with_tracks(queue, places))
