"""Songs without a copy. Everything here runs inside a store transaction.

A wanted song is one user's. Its only copy is missing, so it holds marks and places in playlists
and is in no list. When the real song is found, the two are merged.
"""

import secrets
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import orjson
from peewee import chunked

from soundpost import Conflict, NotFound, User, fold, library, raw_rows
from soundpost.library import Where, Writer
from soundpost_plugins.imports import cleaning, marks, old_ids
from soundpost_plugins.imports.api import WANTED, Track
from soundpost_plugins.imports.matching import Matches, match
from soundpost_plugins.imports.paths import MOST_NAMESAKES, SECONDS_APART, plain
from soundpost_plugins.imports.run import SONGS, Run, ids_now
from soundpost_plugins.imports.tables import MatchRow
from soundpost_plugins.imports.turns import Steps, Turns
from soundpost_plugins.orchestrator.api import Judge

MOST_WANTED = 200_000  # for each user
AT_ONCE, MERGED_AT_ONCE = 500, 20
BY_PATH = "/"  # before the digest of a track that its path has settled
COLUMNS = ["user_id", "digest", "song_id", "track", "old_id", "candidate_id", "refused", "sought"]
_BLANKS = library.copies().with_missing().where(Where("digest", "is_set"))
_BLANKS = _BLANKS.where(Where("plugin", "is", WANTED))


def digest_of(track: Track) -> str:
    if track.path:
        return cleaning.digest(plain(track.path), track.start)
    return cleaning.digest(
        *map(fold, (track.title, track.artist, track.album)), track.duration // 2
    )


def track_in(clues: str) -> Track:
    return Track(**orjson.loads(clues))


def waiting(user_id: int | None = None) -> Any:
    """The query for the songs that are still wanted."""
    rows = MatchRow.select().where(MatchRow.track.is_null(False), MatchRow.song.is_null(False))
    return rows if user_id is None else rows.where(MatchRow.user == user_id)


def row_of(user_id: int, song_id: int) -> MatchRow:
    row: MatchRow | None = waiting(user_id).where(MatchRow.song == song_id).first()
    if row is None:
        raise NotFound(f"You want no song {song_id}")
    return row


def change(song_id: int, **values: Any) -> None:
    is_its_row = (MatchRow.song == song_id) & MatchRow.track.is_null(False)
    MatchRow.update(**values).where(is_its_row).execute()


def songs_for(
    run: Run, user: User, keys: Iterable[str], found: Matches
) -> Steps[tuple[dict[str, int], set[str]]]:
    """The song of each of a person's tracks, and the keys of those that are only wanted.

    A track stays the song that it once became, so that a second import finds its own marks. That
    holds too once limits hide the song. Only a path that leads to another overrules a path.
    """
    own = MatchRow.select(MatchRow.digest, MatchRow.song).where(MatchRow.user == user.id)
    known: dict[str, int | None] = dict(raw_rows(own))
    blanks = dict(raw_rows(waiting(user.id).select(MatchRow.song, MatchRow.digest)))
    songs: dict[str, int] = {}
    judged: dict[str, int] = {}
    placed: dict[str, int] = {}
    arrived: dict[int, int] = {}
    new: dict[str, list[str]] = {}
    for part in chunked(keys, 10 * AT_ONCE):
        for key in part:
            song, track = found.songs.get(key), run.export.tracks[key]
            if cleaning.is_link(track):
                songs.update({key: song} if song else {})
            elif earlier := known.get(digest := digest_of(track)):
                songs[key] = earlier
                arrived.update({earlier: song} if song and earlier in blanks else {})
            elif song and key not in found.judged:
                songs[key] = song
                placed.update({} if BY_PATH + digest in known else {BY_PATH + digest: song})
            elif earlier := known.get(BY_PATH + digest):
                songs[key] = earlier
            elif song:
                songs[key] = song if digest in known else judged.setdefault(digest, song)
            elif digest in known or BY_PATH + digest in known:
                run.report.leave("songs that were deleted here, or taken off the wanted list")
            else:
                new.setdefault(digest, []).append(key)
        yield 0
    run.report.add("wanted songs that are here now", len(arrived))
    if not run.is_dry:
        yield from fulfil_all(run.turns, arrived)
        songs.update((key, arrived[id]) for key, id in songs.items() if id in arrived)
    blanks = {id: digest for id, digest in blanks.items() if id not in arrived}
    tracks = {d: run.export.tracks[same[0]] for d, same in new.items() if d not in judged}
    twins = (yield from _twins(tracks, blanks)) if tracks else {}
    if len(fresh := [d for d in tracks if d not in twins]) + len(blanks) > MOST_WANTED:
        raise Conflict(f"A user may want at most {MOST_WANTED} songs. Scan the music first.")
    ids = {digest: id for id, digest in blanks.items()}
    for digests in chunked(fresh, AT_ONCE):
        ids |= _add(run, user, {digest: new[digest][0] for digest in digests}, found)
        yield 0
    run.report.add("wanted songs", len(fresh))
    noted = placed | judged | {digest: ids[twin] for digest, twin in twins.items()}
    for pairs in chunked(noted.items(), AT_ONCE):
        now = ids_now(id for _, id in pairs)
        rows = ((user.id, digest, now.get(id), None, "", None, "", "") for digest, id in pairs)
        run.insert(MatchRow, COLUMNS, rows)
        yield 0
    songs.update((key, ids.get(d) or noted[d]) for d, same in new.items() for key in same)
    absent = set(ids.values())
    return songs, {key for key, id in songs.items() if id in absent}


def _twins(tracks: Mapping[str, Track], blanks: Mapping[int, str]) -> Steps[dict[str, str]]:
    """By digest, the wanted song that a track is too, as another file or origin has named it."""
    known: dict[tuple[str, str], list[tuple[str, float, str]]] = defaultdict(list)
    for ids in chunked(blanks, AT_ONCE):
        fields = ["id", "title", "artist", "album", "duration"]
        for id, title, artist, album, length in SONGS.rows_among("id", ids, fields):
            known[fold(title), fold(artist)].append((fold(album), length, blanks[id]))
        yield 0
    twins, earlier = {}, set(blanks.values())
    for part in chunked(sorted(tracks, key=lambda digest: not tracks[digest].album), AT_ONCE):
        for digest, track in ((digest, tracks[digest]) for digest in part):
            namesakes, album = known[fold(track.title), fold(track.artist)], fold(track.album)
            for theirs, length, twin in namesakes[:MOST_NAMESAKES]:
                if track.path and twin not in earlier:
                    continue  # two files of one library are two songs
                apart = abs(length - track.duration) if length and track.duration else 0
                if (theirs == album or not (theirs and album)) and apart <= SECONDS_APART:
                    twins[digest] = twin
                    break
            else:
                namesakes.append((album, track.duration, digest))
        yield 0
    return twins


def _add(run: Run, user: User, keys: Mapping[str, str], found: Matches) -> dict[str, int]:
    """Make a wanted song of each track. Both are by digest."""
    if run.is_dry:
        return dict(zip(keys, run.made_up_ids, strict=False))
    clues = [cleaning.clues_of(run.export.tracks[key]) for key in keys.values()]
    ids = run.turns.writer.add(
        [
            {name: each[name] for name in ("title", "artist", "album", "duration")}
            | {"plugin": WANTED, "source_data": "{}", "dedup_key": secrets.token_hex(8)}
            | {"missing": True}
            for each in clues
        ]
    )
    library.keep_for(dict.fromkeys(ids, (user.id,)))
    rows, candidates = [], ids_now(found.unsure.get(key, 0) for key in keys.values())
    for (digest, key), track, id in zip(keys.items(), clues, ids, strict=True):
        old_id = cleaning.text(key) if run.export.ids_answer and run.is_for_all else ""
        said, candidate = orjson.dumps(track).decode(), candidates.get(found.unsure.get(key, 0))
        rows.append((user.id, digest, id, said, old_id, candidate, "", ""))
    run.insert(MatchRow, COLUMNS, rows)
    return dict(zip(keys, ids, strict=True))


def fulfil(writer: Writer, songs: Mapping[int, int]) -> None:
    """Hand all that wanted songs hold to the real ones."""
    done, now = [], ids_now(songs.values())
    for row in list(waiting().where(MatchRow.song.in_(list(songs)))):
        if song := now.get(songs[row.song_id]):
            change(row.song_id, track=None, candidate=None)
            marks.prepare_merge(row.user_id, row.song_id, song)
            done.append(writer.merge(song, [row.song_id]))
            old_ids.keep("song", {row.old_id: song}, row.run_id)
    remove(writer, done)


def fulfil_all(turns: Turns, songs: Mapping[int, int]) -> Steps[None]:
    for part in chunked(songs.items(), MERGED_AT_ONCE):
        fulfil(turns.writer, dict(part))
        yield 0


def look_for(user: User, judge: Judge) -> Steps[tuple[dict[int, int], dict[int, int]]]:
    """The wanted songs that are here now, and those that have a new candidate."""
    columns = MatchRow.song, MatchRow.track, MatchRow.refused, MatchRow.candidate
    tracks, refused, offered = {}, {}, {}
    for part in chunked(raw_rows(waiting(user.id).select(*columns)), 10 * AT_ONCE):
        for id, clues, others, candidate in part:
            tracks[key := str(id)], offered[key] = track_in(clues), candidate
            refused[key] = tuple(map(int, others.split()))
        yield 0
    found = yield from match(tracks, user.viewer, judge, refused=refused)
    unsure = {int(key): id for key, id in found.unsure.items() if id != offered[key]}
    return {int(key): id for key, id in found.songs.items()}, unsure


def settle(turns: Turns, same: Mapping[int, int], unsure: Mapping[int, int]) -> Steps[None]:
    yield from fulfil_all(turns, same)
    for id, candidate in unsure.items():
        change(id, candidate=ids_now([candidate]).get(candidate))
        yield 0


def strays() -> tuple[list[int], list[int]]:
    """The wanted songs of removed users, and those that a source has given a copy of its own."""
    held = {id for (id,) in raw_rows(waiting().select(MatchRow.song))}
    blank = {id for (id,) in _BLANKS.rows(["song_id"])}
    alive = {id for (id,) in library.songs().rows_among("id", blank, ["id"])}
    return sorted(blank - held - alive), sorted(alive)


def tidy(turns: Turns) -> Steps[None]:
    ownerless, alive = strays()
    for part in chunked([*ownerless, *alive], AT_ONCE):
        library.keep_for(dict.fromkeys(set(part).intersection(alive)))
        MatchRow.update(track=None, candidate=None).where(MatchRow.song.in_(part)).execute()
        remove(turns.writer, part)
        yield 0


def remove(writer: Writer, song_ids: Collection[int]) -> None:
    """Delete wanted songs. One that has got a real copy meanwhile stays."""
    writer.remove_copies([id for (id,) in _BLANKS.rows_among("song_id", song_ids, ["id"])])
