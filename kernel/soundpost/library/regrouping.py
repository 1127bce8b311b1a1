"""Keeping the album table in step with the songs, without changing an album's id."""

import os
from collections import Counter as Tally
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import orjson
from peewee import chunked, fn

from soundpost.library import counting, grouping
from soundpost.library.album_fields import album_columns, album_credits
from soundpost.library.grouping import Track, most_common
from soundpost.library.marking import recount_albums
from soundpost.library.merging import former_albums, heirs_of, revive_album, succeed_album
from soundpost.library.names import artist_id, artist_keys, remember_artists
from soundpost.library.schema import AlbumCreditRow, AlbumRow, SongRow
from soundpost.library.search import search_columns
from soundpost.library.siblings import Place, beside_namesakes, with_siblings
from soundpost.library.sorting import folded_key
from soundpost.tables import Counter, raw_rows_in, write_in_bulk
from soundpost.text import display_path


def regroup(places: Collection[Place], album_ids: Collection[int]) -> set[int]:
    """Work out afresh the albums in these places, and these albums. Return all their ids."""
    places, album_ids, crowded = with_siblings(places, album_ids)
    tracks = tracks_in(SongRow.folder, {folder for folder, _ in places} - crowded)
    for folder, some in groupby(
        sorted(each for each in places if each[0] in crowded), itemgetter(0)
    ):
        tracks += tracks_in(SongRow.sort_album, map(itemgetter(1), some), SongRow.folder == folder)
    groups, albums = _group(tracks, crowded)
    before = dict(
        raw_rows_in(AlbumRow.select(AlbumRow.id, AlbumRow.sort_name), AlbumRow.id, album_ids)
    )
    inherited = _inherit_ids(groups, before)
    counting.before_change("album", {*before, *inherited.values()})
    for part in chunked(before, 500):
        AlbumRow.update(song_count=0).where(AlbumRow.id.in_(part)).execute()
        AlbumCreditRow.delete().where(AlbumCreditRow.album.in_(part)).execute()
    join_albums = "UPDATE song SET album_id = column2 FROM (VALUES {}) AS new WHERE id = column1"
    joined = _save(groups, albums, inherited, _revive_ids(groups, inherited))
    write_in_bulk(join_albums, ["?", "?"], joined.items())
    in_use = fn.EXISTS(SongRow.select(SongRow.id).where(SongRow.album_id == AlbumRow.id))
    for part in chunked(set(before) - set(inherited.values()), 500):
        AlbumRow.delete().where(AlbumRow.id.in_(part) & ~in_use).execute()
    _hand_on_marks(groups, joined)
    recount_albums({*before, *joined.values()})
    return {*before, *inherited.values(), *joined.values()}


def _hand_on_marks(groups: list[list[Track]], joined: Mapping[int, int]) -> None:
    """An album that is gone leaves its id and its marks to the one that got most of its songs."""
    moved = (track for tracks in groups for track in tracks if track.id in joined)
    heirs = heirs_of((track.album_id, joined[track.id]) for track in moved if track.album_id)
    staying = {id for (id,) in raw_rows_in(AlbumRow.select(AlbumRow.id), AlbumRow.id, heirs)}
    for old in heirs.keys() - staying:
        succeed_album(old, heirs[old])


def tracks_in(column: Any, values: Iterable[Any], *further: Any) -> list[Track]:
    """The songs that are present, and have one of some values in a column."""
    songs = SongRow.select(*(getattr(SongRow, name) for name in Track._fields))
    stored = raw_rows_in(songs.where(~SongRow.missing, *further), column, values)
    return [Track._make((*row[:-1], orjson.loads(row[-1]))) for row in stored]  # `tags` is last


def describe_parts(
    parts: Sequence[tuple[list[Track], str]],
) -> Iterable[tuple[dict[str, Any], set[tuple[int, str]]]]:
    """The columns and credits of albums, each given as some of its tracks and its whole's cover."""
    groups = [sorted(tracks, key=_place) for tracks, _ in parts]
    albums = [
        _describe(tracks, alone=any(track.folder_cover == cover for track in tracks))
        for tracks, (_, cover) in zip(groups, parts, strict=True)
    ]
    return zip(albums, _credit(groups, albums), strict=True)


def _place(track: Track) -> tuple[int, int, int]:
    return track.disc, track.track, track.id


def group_unsaved(songs: Sequence[Mapping[str, Any]]) -> dict[int, int]:
    """Make the albums of folders that have none yet, and return them by song id.

    That spares a first scan reading back and rewriting each row that it has just inserted.
    """
    folders = {song["folder"] for song in songs}
    taken = {f for (f,) in raw_rows_in(AlbumRow.select(AlbumRow.folder), AlbumRow.folder, folders)}
    taken |= beside_namesakes({(song["folder"], song["sort_album"]) for song in songs})
    # The later discs of an album have no album row in their folders.
    stored = SongRow.select(SongRow.folder).distinct()
    taken.update(f for (f,) in raw_rows_in(stored, SongRow.folder, folders - taken))
    firsts = [song for song in songs if song["folder"] not in taken and not song["missing"]]
    return _save(*_group(map(itemgetter(*Track._fields), firsts)), {}, {})


def _group(
    rows: Iterable[Sequence[Any]], crowded: Collection[bytes] = ()
) -> tuple[list[list[Track]], list[dict[str, Any]]]:
    """The tracks of each album, and its columns. The `crowded` folders have further albums."""
    by_folder = defaultdict(list)
    for track in map(Track._make, rows):
        by_folder[track.folder].append(track)
    parts = []
    for tracks in by_folder.values():
        tracks.sort(key=_place)
        parts += grouping.albums_in(tracks)
    groups, counts = grouping.joined(parts), Tally([*crowded, *(part[0].folder for part in parts)])
    return groups, [_describe(group, alone=counts[group[0].folder] == 1) for group in groups]


def _describe(tracks: list[Track], *, alone: bool) -> dict[str, Any]:
    folder = tracks[0].folder
    folder_name = display_path(os.fsdecode(os.path.basename(folder)))
    name = most_common((track.album for track in tracks), folder_name)
    artist = grouping.album_artist(tracks)
    year = most_common((track.year for track in tracks), 0)
    # A picture in a folder of many albums belongs to none of them in particular.
    folder_cover = most_common((track.folder_cover for track in tracks), "") if alone else ""
    return {
        "name": name,
        "artist": artist,
        "year": year,
        "genre": most_common((track.genre for track in tracks), ""),
        "cover": folder_cover or most_common((track.cover for track in tracks), ""),
        "compilation": artist == grouping.VARIOUS_ARTISTS or any(t.compilation for t in tracks),
        "song_count": len(tracks),
        "duration": sum(track.duration for track in tracks),
        "added_at": min(track.added_at for track in tracks),
        "folder": folder,
        "sort_name": folded_key(name),
        "sort_artist": folded_key(artist),
        "kind": tracks[0].kind if len({track.kind for track in tracks}) == 1 else "music",
        **search_columns(name, [artist]),
        **album_columns(name, artist, year, tracks),
    }


def _inherit_ids(groups: list[list[Track]], names: Mapping[int, str]) -> dict[int, int]:
    """Give each old id to the group with most of that album's songs, or else with its name.

    `names` are those of the old albums, and the result is by group index.
    """
    votes = Tally(
        (index, track.album_id)
        for index, tracks in enumerate(groups)
        for track in tracks
        if track.album_id
    )

    def claim(vote: tuple[int, int]) -> tuple[int, bool]:
        index, album_id = vote
        return votes[vote], groups[index][0].sort_album == names.get(album_id)

    free = set(names)
    inherited: dict[int, int] = {}
    for index, album_id in sorted(votes, key=claim, reverse=True):
        if index not in inherited and album_id in free:
            inherited[index] = album_id
            free.remove(album_id)
    return inherited


def _revive_ids(groups: list[list[Track]], inherited: Collection[int]) -> dict[int, int]:
    """Give a group the album that went when one of its songs was merged away, by group index."""
    new = (index for index in range(len(groups)) if index not in inherited)
    group_of = {track.id: index for index in new for track in groups[index] if not track.album_id}
    revived: dict[int, int] = {}
    for song_id, album_id in sorted(former_albums(group_of).items()):
        if group_of[song_id] not in revived and album_id not in revived.values():
            revived[group_of[song_id]] = album_id
            revive_album(album_id)
    return revived


def _save(
    groups: list[list[Track]],
    albums: list[dict[str, Any]],
    ids: dict[int, int],
    revived: dict[int, int],
) -> dict[int, int]:
    """Write the albums, and return the new album id of each song that gets one."""
    if not albums:
        return {}
    next_id = Counter.advance("album.id", len(albums) - len(ids) - len(revived))
    added, changed, credits = list[Any](), list[Any](), []
    people = _credit(groups, albums)
    members: dict[int, int] = {}
    for index in reversed(range(len(albums))):
        tracks, album = groups[index], albums[index]
        if (album_id := ids.get(index) or revived.get(index)) is None:
            album_id, next_id = next_id, next_id - 1
        (changed if index in ids else added).append((*album.values(), album_id))
        members |= {track.id: album_id for track in tracks if track.album_id != album_id}
        credits += [(album_id, *credit) for credit in people[index]]
    counting.before_change("album", (row[-1] for row in added), are_new=True)
    AlbumRow.insert_rows([*albums[0], "id"], added)
    AlbumRow.update_rows(list(albums[0]), changed)
    AlbumCreditRow.insert_rows(["album_id", "artist_id", "role"], credits)
    return members


def _credit(groups: list[list[Track]], albums: list[dict[str, Any]]) -> list[set[tuple[int, str]]]:
    """File each album under its first artist, and return everyone's id and role on each."""
    credits = [album_credits(a["artist"], tracks) for tracks, a in zip(groups, albums, strict=True)]
    owners = [[name for role, name in each if role == "album_artist"] for each in credits]
    remember_artists(name for names in owners for name in names)
    keys = artist_keys(names[0] for names in owners)
    for album, (first, *_) in zip(albums, owners, strict=True):
        album["artist_id"], album["order_artist"] = artist_id(first), keys[first]
    return [{(artist_id(name), role) for role, name in each} for each in credits]
