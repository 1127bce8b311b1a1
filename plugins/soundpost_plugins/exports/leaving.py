"""A person's stars, ratings, plays and playlists as one CSV file, which `song_lists` reads."""

import codecs
import csv
import io
from array import array
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from itertools import chain
from typing import Any

from attrs import evolve

from soundpost import Context, LongList, Song, Store, library, without_secrets
from soundpost.library import Mark, Viewer, Where
from soundpost_plugins.exports.cells import guarded
from soundpost_plugins.playlists.api import PLAYLISTS, Playlist

Row = dict[str, Any]
Lists = Sequence[tuple[Playlist, list[int]]]
NAMES = {"Soundpost ID": "id", "Title": "title", "Artist": "artist", "Album": "album"}
COLUMNS = """Type,Title,Artist,Album,Playlist,Starred at,Rating,Play count,Last played,Played at,\
Added at,Album artist,Duration (s),ISRC,MusicBrainz ID,Path,Start (s),URL,Description,Public,\
Soundpost ID""".split(",")


async def export(ctx: Context[Any], viewer: Viewer) -> AsyncIterator[bytes]:
    """What the file has is settled first, and its rows are made as they are taken."""
    lists = await ctx.services.get(PLAYLISTS).owned(viewer)
    return _sent(await ctx.store.read(lambda: _sections(ctx.store, viewer, lists), slow=True))


async def _sent(sections: list[Iterable[Row]]) -> AsyncIterator[bytes]:
    # Without the byte order mark, Excel takes it for the system's code page.
    yield codecs.BOM_UTF8 + _as_csv([{name: name for name in COLUMNS}])
    for rows in sections:
        if isinstance(rows, LongList):
            async for piece in rows.encoded(_as_csv, b""):
                yield piece
        else:
            yield _as_csv(rows)


def _as_csv(rows: Iterable[Row]) -> bytes:
    csv.DictWriter(text := io.StringIO(), COLUMNS).writerows(
        {name: guarded(str(value)) for name, value in row.items() if value} for row in rows
    )
    return text.getvalue().encode(errors="replace")


def _sections(store: Store, viewer: Viewer, lists: Lists) -> list[Iterable[Row]]:
    """Each song is described once. Later rows repeat its names, for people, and its id."""
    songs = library.songs(viewer).with_missing()
    marks, album_marks = _marks(viewer, "song"), _marks(viewer, "album")
    albums = library.albums(viewer).with_missing().load(album_marks)
    # One of its songs tells an album from another of the same name.
    samples = {
        album.id: songs.where(Where("album_id", "is", album.id)).order_by("place").ids(slice(1))
        for album in albums
    }
    played, times = array("q"), array("d")
    for play in library.every_play(viewer, "finish"):
        played.append(play.song_id)
        times.append(play.played_at)
    wanted = dict.fromkeys(chain(marks, *(ids for _, ids in lists), *samples.values(), played))
    names = {row[0]: row for row in songs.rows_of(wanted, list(NAMES.values()))}

    def named(id: int) -> Row:
        return dict(zip(NAMES, names[id], strict=True))

    def song_rows(ids: Sequence[int]) -> list[Row]:
        found = songs.reload(ids)
        return [named(s.id) | _details(s) | _judged(marks.get(s.id, Mark())) for s in found]

    def entry_rows(row: Row, ids: Sequence[int]) -> list[Row]:
        return [row | named(id) for id in ids if id in names]

    def play_rows(places: Sequence[int]) -> list[Row]:
        return [{"Type": "Play", "Played at": _time(times[n])} | named(played[n]) for n in places]

    rows: list[Row] = []
    for album in albums:
        row: Row = {"Type": "Album", "Album": album.name, "Artist": album.artist}
        sample = next(iter(samples[album.id]), None)
        rows.append(row | {"Soundpost ID": sample} | _judged(album_marks.get(album.id, Mark())))
    artist_marks = _marks(viewer, "artist")
    for artist in library.artists(viewer).with_missing().load(artist_marks):
        rows.append({"Type": "Artist", "Artist": artist.name} | _judged(artist_marks[artist.id]))
    sections = [store.in_pieces(list(names), song_rows), store.in_pieces(rows, list)]
    for playlist, ids in lists:
        row = {"Type": "Playlist", "Playlist": playlist.name}
        about = {"Description": playlist.description, "Public": playlist.public and "yes"}
        sections += [[row | about], store.in_pieces(ids, partial(entry_rows, row))]
    return [*sections, store.in_pieces(range(len(played)), play_rows)]


def _marks(viewer: Viewer, kind: library.MarkKind) -> Mapping[int, Mark]:
    """In the order of the stars. The plays of an album or an artist are those of its songs."""
    found = sorted(library.marks(viewer, kind).items(), key=lambda item: item[1].star_order)
    if kind != "song":
        found = [(id, evolve(mark, play_count=0, played_at=None)) for id, mark in found]
    return {id: mark for id, mark in found if any(_judged(mark).values())}


def _details(song: Song) -> Row:
    is_open = not song.discreet and without_secrets(song.url) == song.url
    return {
        "Type": "Radio" if song.type == "radio" else "Song",
        "Added at": _time(song.added_at),
        "Album artist": song.album_artist,
        "Duration (s)": round(song.duration, 3),
        "ISRC": song.isrc,
        "MusicBrainz ID": song.musicbrainz_recording_id,
        "Path": song.file_path,
        "Start (s)": "" if song.span_start is None else str(song.span_start),
        "URL": song.url if is_open else "",
    }


def _judged(mark: Mark) -> Row:
    return {
        "Starred at": _time(mark.starred_at),
        "Rating": mark.rating,
        "Play count": mark.play_count,
        "Last played": _time(mark.played_at),
    }


def _time(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")
