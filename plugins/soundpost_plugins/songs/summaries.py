"""Summing up the library: facets, names and totals. Everything here runs inside a transaction."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

from attrs import frozen

from soundpost import Page, Paging, Song, library
from soundpost.library import ROLES, Selection, Viewer, Where, sort_key
from soundpost_plugins.songs.filters import KINDS, LISTED

if TYPE_CHECKING:
    FacetField = str
else:
    FacetField = Literal[(*LISTED, *ROLES, "album", "year", "decade")]


@frozen
class Tally:
    value: str
    count: int
    song_with_cover: int | None


@frozen(kw_only=True)
class Stats:
    total_songs: int
    local_songs: int
    remote_songs: int
    radio_songs: int
    total_duration: float
    total_file_size: int
    artist_count: int
    album_count: int
    genre_count: int


def facets(
    viewer: Viewer, field: str, keyword: str, by_name: bool, down: bool, paging: Paging
) -> Page[Tally]:
    music = library.songs(viewer).where(KINDS["music"])
    counts = music.keep((field, by_name, down), lambda: _counts(music, field, by_name, down))
    if keyword:
        is_wanted = library.matcher(keyword)
        counts = [each for each in counts if is_wanted(str(each[0]))]
    pictured = music.where(Where("has_cover", "is_set")).order_by("id")

    def with_cover(value: object) -> int | None:
        theirs = pictured.where(Where(field, "is", value))
        return theirs.ids(slice(1))[0] if theirs.count() else None  # a count reads no songs

    def tallies() -> list[Tally]:
        return [
            Tally(str(value), count, with_cover(value)) for value, count in counts[paging.window]
        ]

    shown = music.keep((field, keyword, by_name, down, paging), tallies)
    return Page(items=shown, total=len(counts))


def _counts(songs: Selection[Song], field: str, by_name: bool, down: bool) -> list[tuple[Any, int]]:
    found = [(value, count) for value, count in songs.totals(("count", "id"), by=[field]) if value]
    keys = _sort_keys(songs.viewer, field, (str(value) for value, _ in found))
    found.sort(key=lambda each: (keys[str(each[0])], str(each[0])), reverse=by_name and down)
    return found if by_name else sorted(found, key=lambda each: each[1], reverse=down)


def names(viewer: Viewer, field: str) -> list[str]:
    found = [name for (name,) in library.songs(viewer).totals(by=[field]) if name]
    return sorted(found, key=_sort_keys(viewer, field, found).__getitem__)


def _sort_keys(viewer: Viewer, field: str, values: Iterable[str]) -> dict[str, str]:
    if field in ROLES:
        return library.artist_keys(values)
    if field in ("title", "album"):
        return dict(library.songs(viewer).totals(("min", f"order_{field}"), by=[field]))
    return {value: sort_key(value) for value in values}


def stats(viewer: Viewer) -> Stats:
    songs = library.songs(viewer)
    rows = songs.totals(("count", "id"), ("sum", "duration"), ("sum", "file_size"), by=["type"])
    counts = {kind: count for kind, count, _, _ in rows}
    return Stats(
        total_songs=sum(counts.values()),
        local_songs=counts.get("local", 0),
        remote_songs=counts.get("remote", 0),
        radio_songs=counts.get("radio", 0),
        total_duration=float(sum(duration for _, _, duration, _ in rows)),
        total_file_size=int(sum(size for *_, size in rows)),
        artist_count=library.artists(viewer).where(Where("role", "is", "artist")).count(),
        album_count=library.albums(viewer).count(),
        genre_count=songs.totals(("distinct", "genre"))[0][0],
    )
