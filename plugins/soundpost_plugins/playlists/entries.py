"""The songs in playlists. Everything here runs inside a store transaction."""

import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from peewee import SQL, chunked, fn

from soundpost import Forbidden, Page, Paging, Song, User, library, raw_rows, raw_rows_in
from soundpost.library import Has, Selection, Viewer, Where
from soundpost_plugins.playlists import preferences, repository
from soundpost_plugins.playlists.ordering import Key, arranged, numbered
from soundpost_plugins.playlists.smart import evaluation
from soundpost_plugins.playlists.tables import BUILT_IN, EntryRow, PlaylistRow

ORDERS: dict[str, tuple[str, ...]] = {
    **{name: (name,) for name in ("title", "duration", "updated_at")},
    "artist": ("artist", *library.BY_ALBUM),
    "album": library.BY_ALBUM,
    "position": ("star_order",),
    "added_at": ("starred_at",),
    "file_modified_at": ("modified_ns",),
}
"""The orders of a playlist, each with the fields that sort starred songs in that way."""
_COLUMNS = ("song_id", "added_at", "position", "copy_id", "added_by")


class Entry(NamedTuple):
    song: int
    added_at: float
    position: int = 0
    copy: int | None = None
    added_by: int | None = None


class Entries(ABC):
    """One playlist's songs. Those that are missing, or that the viewer cannot see, stay put."""

    def __init__(self, viewer: Viewer, id: int, type: str, contributor: int | None = None) -> None:
        self.viewer, self.id, self.type, self.contributor = viewer, id, type, contributor

    def every(self) -> dict[Key, Entry]:
        """In order, the missing ones too."""
        rows = self._rows(None)
        return dict(zip(numbered(entry.song for entry in rows), rows, strict=True))

    def song_ids(self) -> list[int]:
        """In order, the missing ones too."""
        return [entry.song for entry in self._rows(None)]

    def seen(self) -> list[int]:
        """In order, those that the viewer sees, missing or not."""
        songs = library.songs(self.viewer).with_missing()
        return [id for (id,) in songs.rows_of(self.song_ids(), ["id"])]

    def present(self) -> list[int]:
        return self.page("", "position", False, None).items

    def titles(self) -> dict[Key, str]:
        """The folded titles of the songs that are present, in order."""
        songs = self.present()
        titles = dict(library.songs().rows_among("id", set(songs), ["id", "sort_title"]))
        return {key: titles[key.song] for key in numbered(songs)}

    def fitting(self, song_ids: Iterable[int], *, or_missing: bool = False) -> list[int]:
        """Today's ids of those of the songs that exist and suit this playlist."""
        songs = repository.songs_for(self.viewer, self.type)
        found = (songs.with_missing() if or_missing else songs).rows_of(song_ids, ["id"])
        return [id for (id,) in found]

    def add(self, song_ids: Iterable[int], *, repeats: bool, by: int | None = None) -> int:
        """Append those that fit, and count them. The owner may add them as a contributor's."""
        songs, now = self.fitting(song_ids), time.time()
        if not repeats:
            known = {entry.song for entry in self._rows(songs)}
            songs = [song for song in dict.fromkeys(songs) if song not in known]
        return self.append([Entry(song, now, added_by=self.contributor or by) for song in songs])

    def remove(self, named: Collection[tuple[int, int | None]]) -> list[Entry]:
        """Take out entries, by their song and occurrence. Without one, all of the song's go."""
        merged = library.merged_ids([song for song, _ in named])
        gone = {(merged.get(song, song), occurrence) for song, occurrence in named}
        seen = library.songs(self.viewer).with_missing().rows_of({key[0] for key in gone}, ["id"])
        rows = self._rows([id for (id,) in seen])
        found = zip(numbered(entry.song for entry in rows), rows, strict=True)
        removed = [entry for key, entry in found if gone & {key, (key.song, None)}]
        self._change(removed, [])
        return removed

    def replace(self, keys: Sequence[Key]) -> None:
        """Make these its songs, around the missing ones."""
        old = list(self.every())
        self.store(arranged(old, keys, kept=set(old).difference(numbered(self.present()))))

    def store(self, keys: Sequence[Key], copies: Mapping[Key, int | None] = {}) -> None:
        """Make exactly these its entries. Those that it had keep the time when they were added."""
        old, new, now, position = self.every(), [], time.time(), 0
        for key in keys:
            entry = old.get(key) or Entry(key.song, now, added_by=self.contributor)
            position = max(position + 1, entry.position)
            new.append(entry._replace(position=position, copy=copies.get(key, entry.copy)))
        same = set(new).intersection(old.values())
        self._change([e for e in old.values() if e not in same], [e for e in new if e not in same])

    def _change(self, gone: Sequence[Entry], new: Sequence[Entry]) -> None:
        if self.contributor and any(entry.added_by != self.contributor for entry in gone):
            raise Forbidden("Only its owner may move or take out songs that you did not add")
        if gone or new:
            self._write(gone, new)

    @abstractmethod
    def page(self, keyword: str, sort: str, descending: bool, paging: Paging | None) -> Page[int]:
        """The ids of the songs that are present."""

    @abstractmethod
    def append(self, new: Sequence[Entry]) -> int:
        """Put entries last, and count those that it took."""

    @abstractmethod
    def _rows(self, among: Collection[int] | None) -> list[Entry]: ...

    @abstractmethod
    def _write(self, gone: Sequence[Entry], new: Sequence[Entry]) -> None: ...


class Listed(Entries):
    """An ordinary playlist, which has rows of its own."""

    def page(self, keyword: str, sort: str, descending: bool, paging: Paging | None) -> Page[int]:
        own = {"position": [], "added_at": [EntryRow.added_at]}.get(sort)
        fields = [f"sort:{field}" for field in ORDERS[sort]] if own is None else []
        songs = _matching(library.songs(self.viewer), keyword).subquery("id", *fields).alias("s")
        query = self._select(EntryRow.song).join(songs, on=songs.c.id == EntryRow.song)
        keys = [getattr(songs.c, f"sort_{field}") for field in ORDERS[sort]] if own is None else own
        order = [key.desc() if descending else key for key in (*keys, EntryRow.position)]
        if paging is None:
            ids = [song for (song,) in raw_rows(query.order_by(*order))]
            return Page(items=ids, total=len(ids))
        total = raw_rows(query.select(fn.COUNT(SQL("*"))))[0][0]
        start, stop, _ = paging.window.indices(total)
        rows = raw_rows(query.order_by(*order).limit(stop - start).offset(start))
        return Page(items=[song for (song,) in rows], total=total)

    def append(self, new: Sequence[Entry]) -> int:
        last = self._select(fn.MAX(EntryRow.position)).scalar() or 0
        self._change([], [entry._replace(position=at) for at, entry in enumerate(new, last + 1)])
        return len(new)

    def rewrite(self, new: Sequence[Entry]) -> None:
        self._change(self._rows(None), [e._replace(position=at) for at, e in enumerate(new, 1)])

    def _select(self, *columns: Any) -> Any:
        return EntryRow.select(*columns).where(EntryRow.playlist == self.id)

    def _rows(self, among: Collection[int] | None) -> list[Entry]:
        query = self._select(*(getattr(EntryRow, name) for name in _COLUMNS))
        rows = raw_rows(query) if among is None else raw_rows_in(query, EntryRow.song, set(among))
        return sorted(map(Entry._make, rows), key=lambda entry: entry.position)

    def _write(self, gone: Sequence[Entry], new: Sequence[Entry]) -> None:
        own = EntryRow.delete().where(EntryRow.playlist == self.id)
        for part in chunked((entry.position for entry in gone), 500):
            own.where(EntryRow.position.in_(part)).execute()
        EntryRow.insert_rows(["playlist_id", *_COLUMNS], ((self.id, *entry) for entry in new))
        repository.note(self.id, updated_at=time.time())


class Starred(Entries):
    """Favorites or Radio Favorites: the viewer's stars, of which a song has only one."""

    def fitting(self, song_ids: Iterable[int], *, or_missing: bool = False) -> list[int]:
        return list(dict.fromkeys(super().fitting(song_ids, or_missing=or_missing)))

    def page(self, keyword: str, sort: str, descending: bool, paging: Paging | None) -> Page[int]:
        order = ("-" * descending + field for field in (*ORDERS[sort], "star_order"))
        songs = _matching(repository.starred(self.viewer, self.type), keyword).order_by(*order)
        ids = songs.ids(paging.window if paging else slice(None))
        return Page(items=ids, total=songs.count() if paging else len(ids))

    def append(self, new: Sequence[Entry]) -> int:
        times = {entry.song: entry.added_at for entry in new}
        if count := library.star(self.viewer, "song", times, times):
            self._touch()
        return count

    def _rows(self, among: Collection[int] | None) -> list[Entry]:
        songs = repository.starred(Viewer(self.viewer.user_id), self.type).with_missing()
        fields = ["id", "starred_at", "star_order"]
        if among is None:
            return [Entry(*row) for row in songs.order_by("star_order").rows(fields)]
        return [Entry(*row) for row in songs.rows_among("id", among, fields)]

    def _write(self, gone: Sequence[Entry], new: Sequence[Entry]) -> None:
        stars = {e.song: {"starred_at": e.added_at, "star_order": e.position} for e in new}
        library.unstar(self.viewer, "song", [e.song for e in gone if e.song not in stars])
        library.change_marks(self.viewer, "song", stars)
        self._touch()

    def _touch(self) -> None:
        preferences.change(self.viewer.user_id, {self.id: {"updated_at": time.time()}})


def page_of(
    viewer: Viewer,
    playlist: PlaylistRow,
    keyword: str = "",
    sort: str = "position",
    descending: bool = False,
    paging: Paging | None = None,
) -> Page[int]:
    """The ids of the songs that are present in any playlist, a smart one too."""
    if not playlist.rules:
        return of(viewer, playlist).page(keyword, sort, descending, paging)
    ids = evaluation.contents(viewer, playlist).ids
    is_sorted = sort not in ("position", "added_at")
    if keyword or is_sorted:
        songs = _matching(library.songs(viewer), keyword).where(Where("id", "in", tuple(ids)))
        found = songs.order_by(*(ORDERS[sort] if is_sorted else ())).ids()
        ids = found if is_sorted else list(filter(set(found).__contains__, ids))
    ids = ids[::-1] if descending else ids
    return Page(items=list(ids[paging.window] if paging else ids), total=len(ids))


def of(viewer: Viewer, playlist: PlaylistRow, *, as_contributor: bool = False) -> Entries:
    """A contributor may change only the entries that they added. A smart playlist has none."""
    kind = Starred if playlist.id in BUILT_IN else Listed
    return kind(viewer, playlist.id, playlist.type, viewer.user_id if as_contributor else None)


def _matching(songs: Selection[Song], keyword: str) -> Selection[Song]:
    return songs.where(Where("text", "has_words", keyword)) if keyword else songs


def remote_songs(users: Iterable[User], ids: Collection[int]) -> set[int]:
    """The songs and radios in these playlists that have no file, and none of these users' stars."""
    songs = {id for (id,) in raw_rows_in(EntryRow.select(EntryRow.song), EntryRow.playlist, ids)}
    is_held = Has("copy", Where("file_path", "is_set")) | Where("starred_at", "is_set")
    for user in users:
        remote = library.songs(Viewer(user.id)).with_missing().where(~is_held)
        songs = {id for (id,) in remote.rows_among("id", songs, ["id"])}
    return songs


def places_of(song_ids: Collection[int]) -> list[tuple[int, int]]:
    """Each pair of one of these songs and a playlist that has it."""
    pairs = EntryRow.select(EntryRow.song, EntryRow.playlist)
    return sorted(set(raw_rows_in(pairs, EntryRow.song, song_ids)))


def follow_with_tracks(song_ids: Sequence[int]) -> None:
    """Put all of a divided song's tracks where it was added. A scan sees to its own entries."""
    for song, id in places_of(song_ids[:1]):
        playlist = Listed(library.OWNER, id, "")
        old, new = playlist.every().values(), []
        for entry in old:
            new.append(entry)
            if entry.song == song and entry.copy is None:
                new += [entry._replace(song=track) for track in song_ids[1:]]
        playlist.rewrite(new)


def in_no_playlist(song_ids: set[int]) -> set[int]:
    return song_ids - {song for song, _ in places_of(song_ids)}
