"""Songs as a backup names them. Everything here runs inside the backup's transaction."""

import collections
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from peewee import chunked

from soundpost import PIECE, Invalid, library, structure, without_secrets
from soundpost.library import OWNER, Copy, SongPaths, Viewer, Where, Writer
from soundpost_plugins.backup.entry import CopyEntry, SongEntry, describe
from soundpost_plugins.backup.remote import RemoteSongs

MOST_PLAYS = 10**9
_OWN_COPIES = library.copies().with_missing().where(Where("status", "is", "own"))


class Songs:
    """One export's or import's `BackupSongs`."""

    def __init__(self, user_names: Mapping[int, str], *, with_secrets: bool = False) -> None:
        self.user_names = user_names
        self._with_secrets = with_secrets
        self.counts = collections.Counter(songs_created=0, songs_matched=0)
        self.unmatched: dict[str, None] = {}
        self.masked: set[str] = set()
        self.playlist_ids: dict[int, int] = {}
        self.turn_to(OWNER)

    def turn_to(self, viewer: Viewer) -> None:
        """An entry has the play count of the user in whose part of the file it stands."""
        self.viewer, self._songs = viewer, library.songs(viewer).with_missing()
        self._named: set[int] = set()

    def address(self, text: str) -> str:
        if self._with_secrets or (shown := without_secrets(text)) == text:
            return text
        self.masked.add(text)
        return shown

    def entries(self, ids: Iterable[int]) -> list[dict[str, Any]]:
        found = self._songs.rows_of(ids, ["id", "lead_id"])
        self._named.update(leads := dict(found))
        copy_ids = sorted(id for (id,) in _OWN_COPIES.rows_among("song_id", leads, ["id"]))
        own: dict[int, list[Copy]] = collections.defaultdict(list)
        for copy in _OWN_COPIES.load(dict.fromkeys([*leads.values(), *copy_ids])):
            own[copy.song_id].append(copy)
        described = {s.id: describe(s, own[s.id], self.address) for s in self._songs.load(leads)}
        for id, users in library.kept_for(leads).items():
            described[id]["kept_for"] = [self.user_names[user] for user in sorted(users)]
        return [dict(described[id]) for id, _ in found]

    def others(self) -> list[int]:
        """The songs that no part has named, and that a scan could not bring back as they are."""
        ids = self._songs.where(
            ~Where("type", "is", "local") | Where("play_count", "above", 0)
        ).ids()
        counts = _OWN_COPIES.totals(("count", "id"), by=["song_id"])
        merged = (id for id, count in counts if count > 1)
        return sorted({*ids, *merged} - self._named)

    def played(self) -> list[int]:
        """The songs that have a play count, and that no part has named."""
        ids = self._songs.where(Where("play_count", "above", 0)).ids()
        return [id for id in ids if id not in self._named]

    @cached_property
    def _local(self) -> SongPaths:
        return SongPaths()

    @cached_property
    def _remote(self) -> RemoteSongs:
        return RemoteSongs()

    def find(self, entries: Iterable[Any]) -> list[int | None]:
        return _firsts(self.find_all(entries))

    def find_all(self, entries: Iterable[Any]) -> list[list[int]]:
        songs = (structure(each, SongEntry, f"songs[{n}]") for n, each in enumerate(entries))
        # A later piece may merge the songs of an earlier one.
        return _as_merged([ids for piece in chunked(songs, PIECE) for ids in self._find(piece)])

    def _find(self, songs: Sequence[SongEntry]) -> list[list[int]]:
        groups = [[song, *(song.copies or ())] for song in songs]
        with Writer() as writer:
            ids, created = self._find_copies(writer, [copy for each in groups for copy in each])
            waiting = iter(ids)
            kept = [self._merge(writer, each, list(islice(waiting, len(each)))) for each in groups]
        found = _as_merged(kept)
        self.counts.update(songs_created=created, songs_matched=sum(map(bool, ids)) - created)
        _raise_play_counts(self.viewer, songs, firsts := _firsts(found))
        self._keep_private(songs, firsts)
        return found

    def _merge(
        self, writer: Writer, copies: Sequence[CopyEntry], ids: Sequence[list[int]]
    ) -> list[int]:
        """Make one song of those of its copies that are here for certain."""
        found = [(copy, each) for copy, each in zip(copies, ids, strict=True) if each]
        if len({each[0] for _, each in found}) > 1:
            certain = dict.fromkeys(
                each[0]
                for copy, each in found
                if copy.type != "local" or self._local.is_certain(copy.clues())
            )
            if certain:
                keep, *others = certain
                return [writer.merge(keep, others) if others else keep]
        return found[0][1] if found else []

    def _keep_private(self, songs: Sequence[SongEntry], ids: Sequence[int | None]) -> None:
        """Whoever has a song here already keeps it."""
        pairs = zip(ids, songs, strict=True)
        names = {id: song.kept_for for id, song in pairs if id and song.kept_for is not None}
        users, here = self.user_names.items(), library.kept_for(names)
        named = {id: {user for user, name in users if name in names[id]} for id in names}
        library.keep_for({id: named[id].union(here.get(id, ())) for id in named})

    def _find_copies(
        self, writer: Writer, copies: Sequence[CopyEntry]
    ) -> tuple[list[list[int]], int]:
        """Return each one's songs, and how many of those are new."""
        remote = {
            i: c for i, s in enumerate(copies) if s.type != "local" and (c := self._columns(s))
        }
        ids, created = self._remote.upsert(writer, list(remote.values())) if remote else ([], 0)
        stored = {index: [id] for index, id in zip(remote, ids, strict=True) if id}
        return [
            self._find_local(copy) if copy.type == "local" else stored.get(index, [])
            for index, copy in enumerate(copies)
        ], created

    def _columns(self, song: CopyEntry) -> dict[str, Any] | None:
        try:
            return song.columns()
        except Invalid as error:  # such as an rtsp:// radio, which must not cost the whole import
            self.unmatched[f"{song.title or 'A song'}: {error}"] = None
            return None

    def _find_local(self, song: CopyEntry) -> list[int]:
        if not (ids := self._local.find_all(song.clues())):
            self.unmatched[song.file_path or song.title or "A song with no file_path"] = None
        return ids

    def without_password(self) -> int:
        """How many songs were added with an address that has lost its password."""
        return self._remote.without_password


def _as_merged(found: list[list[int]]) -> list[list[int]]:
    merged = library.merged_ids({id for ids in found for id in ids})
    return [[merged.get(id, id) for id in ids] for ids in found] if merged else found


def _firsts(found: Sequence[list[int]]) -> list[int | None]:
    return [ids[0] if ids else None for ids in found]


def _raise_play_counts(
    viewer: Viewer, songs: Sequence[SongEntry], ids: Sequence[int | None]
) -> None:
    """The higher count stands. A sum would grow with every import."""
    played = {id: song for id, song in zip(ids, songs, strict=True) if id and song.play_count}
    here = library.songs(viewer).with_missing()
    changes = {
        id: {
            "play_count": max(count, min(played[id].play_count or 0, MOST_PLAYS)),
            "played_at": max(at or 0, played[id].played_at or 0) or None,
        }
        for id, count, at in here.rows_of(played, ["id", "play_count", "played_at"])
    }
    library.change_marks(viewer, "song", changes)
