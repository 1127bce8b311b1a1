"""The one way to change songs, which keeps search, credits and albums in step."""

import os
import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Self

import attrs
from peewee import SQL, chunked

from soundpost.catalogue.albums import group_unsaved, regroup
from soundpost.catalogue.artists import artist_id, remember_artists
from soundpost.catalogue.grouping import lead_artist
from soundpost.catalogue.schema import LyricsRow, SongArtist, SongGenre, SongRow
from soundpost.catalogue.types import Lyrics, Source
from soundpost.tables import Counter, raw_rows_in, write_in_bulk
from soundpost.text import display_path, fold, split_names

Values = Mapping[str, Any]
_DEFAULTS = {field.name: field.default for field in SongRow._meta.sorted_fields}
_BLANK_IN_SQL = {str: "''", bool: "FALSE", int: "0", float: "0", type(None): "NULL"}
_LYRIC_COLUMNS = ["song_id", *attrs.fields_dict(Lyrics)]


class SongWriter:
    """Use it as a context manager inside `store.write`. Albums are regrouped when it ends.

    Values are `SongRow` columns (paths as bytes), and `lyrics`, which is a `Lyrics` or None.
    """

    def __init__(self) -> None:
        self.folders: set[bytes] = set()
        """The folders whose albums will be regrouped."""
        self.changed = False
        self._now = time.time()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_details: object) -> None:
        if failure is None:
            regroup(self.folders - {b""})

    def add(self, songs: Sequence[Values]) -> list[int]:
        """Insert songs and return their ids, which are never used twice."""
        if not songs:
            return []
        last = Counter.advance("song.id", len(songs))
        ids = list(range(last - len(songs) + 1, last + 1))
        blank = _DEFAULTS | {"added_at": self._now, "updated_at": self._now}
        rows = [_derive({**blank, **song, "id": id}) for id, song in zip(ids, songs, strict=True)]
        lyrics = {row["id"]: words for row in rows if (words := row.pop("lyrics", None))}
        _remember_performers(rows)  # before the albums, whose spelling of a name should win
        stale = self.folders | {b""}
        albums = group_unsaved([row for row in rows if row["folder"] not in stale])
        for row in rows:
            if row["id"] in albums:
                row["album_id"] = albums[row["id"]]
            else:
                self.folders.add(row["folder"])
        _insert_songs(rows)
        _insert_credits(rows)
        _insert_lyrics(lyrics)
        self.changed = True
        return ids

    def upsert(self, songs: Sequence[Values]) -> list[int]:
        """Add remote songs and radios, or update those with the same origin. Return their ids."""
        keys = [(song["type"], _origin_digest(_DEFAULTS | dict(song))) for song in songs]
        latest: dict[tuple[str, str], dict[str, Any]] = defaultdict(dict)
        for key, song in zip(keys, songs, strict=True):
            latest[key].update(song)
        stored = SongRow.select(SongRow.type, SongRow.origin_digest, SongRow.id)
        indexed = stored.where(SQL("origin_digest <> ''"))
        found = raw_rows_in(indexed, SongRow.origin_digest, {digest for _, digest in keys})
        ids = {(kind, digest): id for kind, digest, id in found}
        self.update({ids[key]: song for key, song in latest.items() if key in ids})
        new = [key for key in latest if key not in ids]
        ids.update(zip(new, self.add([latest[key] for key in new]), strict=True))
        return [ids[key] for key in keys]

    def update(self, changes: Mapping[int, Values], *, by_owner: bool = False) -> None:
        """Change songs by id. A column that the owner changed, only the owner changes again."""
        for part in chunked(changes, 500):
            by_columns: dict[tuple[str, ...], list[list[Any]]] = defaultdict(list)
            recredited, lyrics = [], {}
            for stored in raw_rows_in(SongRow.select(), SongRow.id, part):
                old = dict(zip(_DEFAULTS, stored, strict=True))
                new = old | _allowed(old, changes[old["id"]], by_owner)
                if new["cover_url"] != old["cover_url"]:
                    new["fetched_cover"] = ""
                _derive(new)
                if "lyrics" in new:
                    lyrics[old["id"]] = new.pop("lyrics")
                columns = [name for name in old if new[name] != old[name]]
                if not columns:
                    continue
                # Cover URLs carry this time in whole seconds, and must change with the cover.
                has_new_cover = not {"cover", "cover_url"}.isdisjoint(columns)
                new["updated_at"] = max(self._now, old["updated_at"] + has_new_cover)
                names = (*columns, "updated_at")
                by_columns[names].append([*(new[name] for name in names), new["id"]])
                if not {"artist", "genre", "missing"}.isdisjoint(columns):
                    recredited.append(new)
                self.folders.update((old["folder"], new["folder"]))
                self.changed = True
            for names, rows in by_columns.items():
                SongRow.update_rows(names, rows)
            for table in (SongArtist, SongGenre):
                table.delete().where(table.song.in_([row["id"] for row in recredited])).execute()
            _insert_credits(recredited)
            _remember_performers(recredited)
            LyricsRow.delete().where(LyricsRow.song.in_(list(lyrics))).execute()
            _insert_lyrics(lyrics)

    def _delete(self, ids: Collection[int]) -> None:
        """Not public: `Catalogue.delete` also tells the plugins."""
        folders = raw_rows_in(SongRow.select(SongRow.folder), SongRow.id, ids)
        self.folders.update(folder for (folder,) in folders)
        for part in chunked(ids, 500):
            SongRow.delete().where(SongRow.id.in_(part)).execute()


def _allowed(old: Values, values: Values, by_owner: bool) -> dict[str, Any]:
    edited = set(old["edited"].split())
    if not by_owner:
        return {name: value for name, value in values.items() if name not in edited}
    edited.update(name for name, value in values.items() if name not in old or value != old[name])
    if "lyrics" in values:
        edited.update(("lyric_source", "lyric_url"))
    return {**values, "edited": " ".join(sorted(edited))}


def _origin_digest(song: Values) -> str:
    plugin, key, data = song["plugin"], song["dedup_key"], song["source_data"]
    return Source(plugin=plugin, key=key, source_data=data, url=song["url"]).digest


def _derive(song: dict[str, Any]) -> dict[str, Any]:
    for name in ("artist", "album_artist", "genre"):
        if ";" in song[name]:
            song[name] = "; ".join(split_names(song[name]))
    title, artist, album = fold(song["title"]), fold(song["artist"]), fold(song["album"])
    song.update(sort_title=title, sort_artist=artist, sort_album=album)
    song["search_text"] = "" if song["missing"] else f"{title}\n{artist}\n{album}"
    if "cover" not in song["edited"].split():
        song["cover"] = song["embedded_cover"] or song["folder_cover"] or song["fetched_cover"]
    if song["type"] != "local":
        song["origin_digest"] = _origin_digest(song)
    if song["type"] == "local":
        song["file_path"] = display_path(os.path.join(song["root"], song["relative_path"]))
    elif song["type"] == "remote" and album:  # it has no folder, so its tags stand in for one
        owner = fold(song["album_artist"] or lead_artist(song["artist"]))
        song["folder"] = f"remote:{owner[:200]}/{album[:200]}".encode()
    else:
        song.update(folder=b"", album_id=None)
    return song


def _insert_songs(songs: Sequence[Values]) -> None:
    """Half of the columns are blank in every song, and are quicker to spell out than to bind."""
    columns = zip(*(song.values() for song in songs), strict=True)
    slots, given = [], []
    for blank, values in zip(_DEFAULTS.values(), columns, strict=True):
        if type(blank) in _BLANK_IN_SQL and values.count(blank) == len(songs):
            slots.append(_BLANK_IN_SQL[type(blank)])
        else:
            slots.append("?")
            given.append(values)
    names = ", ".join(f'"{name}"' for name in _DEFAULTS)
    write_in_bulk(f"INSERT INTO song ({names}) VALUES {{}}", slots, zip(*given, strict=True))


def _insert_credits(songs: Sequence[Values]) -> None:
    present = [song for song in songs if not song["missing"]]
    names = [(song["id"], name) for song in present for name in split_names(song["artist"])]
    genres = [(song["id"], genre) for song in present for genre in split_names(song["genre"])]
    credits = dict.fromkeys((id, artist_id(name)) for id, name in names)
    SongArtist.insert_rows(["song_id", "artist_id"], credits)
    SongGenre.insert_rows(["song_id", "genre"], genres)


def _remember_performers(songs: Sequence[Values]) -> None:
    credits = (song["artist"] for song in songs if not song["missing"])
    remember_artists(name for credit in credits for name in split_names(credit))


def _insert_lyrics(lyrics: Mapping[int, Lyrics | None]) -> None:
    rows = [(id, *attrs.astuple(words)) for id, words in lyrics.items() if words]
    LyricsRow.insert_rows(_LYRIC_COLUMNS, rows)
