"""What an export adds to the library itself: links, radios, dates and lyrics. And its albums."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from peewee import chunked

from soundpost import Invalid, Lyrics, NewRadio, NewRemoteSong, fold, library, same_name
from soundpost.library import Viewer, Where, Writer
from soundpost_plugins.imports import cleaning, old_ids
from soundpost_plugins.imports.api import Export, Track
from soundpost_plugins.imports.run import SONGS, Run, ids_now
from soundpost_plugins.imports.turns import Steps

AT_ONCE = 500
ROUNDING = 0.001  # seconds, by which a date may come back from an export


def take_links(run: Run) -> Steps[dict[str, int]]:
    """Return the songs of the tracks that are addresses. One that was deleted here stays so."""
    links = {key: track for key, track in run.export.tracks.items() if track.url}
    if not (run.by.may("add_remote_songs") and run.by.limits.allow_source("")):
        run.report.leave("links and radios, which your account may not add", len(links))
        return {}
    earlier, new = run.earlier("link", run.by), {}
    now = ids_now(facts["id"] for facts in earlier.values())
    ids: dict[str, int] = {}
    for key, track in links.items():
        if facts := earlier.get(digest := cleaning.digest(track.url, track.is_radio)):
            ids.update({key: now[facts["id"]]} if facts["id"] in now else {})
            continue
        try:
            new[key] = digest, _columns(track)
        except Invalid as error:
            run.report.leave(f"links and radios whose {error}")
    for part in chunked(new.items(), AT_ONCE):
        copies, newest = [columns for _, (_, columns) in part], SONGS.totals(("max", "id"))[0][0]
        added = _add_links(run, copies)
        made = {id for id in added if not 0 < id <= (newest or 0)}
        for (key, (digest, _)), id in zip(part, added, strict=True):
            ids[key] = id
            run.note("link", digest, {"id": id, "is_new": id in made}, run.by)
        run.report.add("links and radios", len(made))
        yield 0
    return ids


def _add_links(run: Run, copies: list[dict[str, Any]]) -> list[int]:
    if not run.is_dry:
        return run.turns.writer.upsert(copies, update=False)
    urls = [copy["url"] for copy in copies]
    here = library.copies().with_missing().rows_among("url", urls, ["url", "song_id"])
    ids = dict(zip(urls, run.made_up_ids, strict=False)) | dict(here)
    return [ids[url] for url in urls]


def find_radios(run: Run, viewer: Viewer) -> dict[str, int]:
    """A radio that comes without its address is known by its name."""
    named = {k: fold(t.title) for k, t in run.export.tracks.items() if t.is_radio and not t.url}
    radios = library.songs(viewer).where(Where("type", "is", "radio"))
    here = dict(radios.rows(["sort_title", "id"])) if named else {}
    found = {key: here[name] for key, name in named.items() if name in here}
    run.report.leave("radios that are not here, and have no address", len(named) - len(found))
    return found


def _columns(track: Track) -> dict[str, Any]:
    common: dict[str, Any] = {
        "title": cleaning.text(track.title) or "Untitled",
        "artist": cleaning.text(track.artist),
        "url": track.url,
    }
    if not track.is_radio:
        common |= {name: cleaning.clues_of(track)[name] for name in ("album", "duration")}
    kind = NewRadio if track.is_radio else NewRemoteSong
    try:
        return kind(**common, home_page=track.home_page, cover_url=track.cover_url).columns()
    except Invalid:  # a bad address of a picture or a page must not cost the song
        return kind(**common).columns()


def _in_parts(songs: Mapping[str, int]) -> Iterator[dict[str, int]]:
    """With today's ids."""
    for part in chunked(songs.items(), AT_ONCE):
        now = ids_now(id for _, id in part)
        yield {key: now[id] for key, id in part if id in now}


def take_details(run: Run, songs: Mapping[str, int]) -> Steps[None]:
    for part in _in_parts(songs):
        tracks = [(id, run.export.tracks[key]) for key, id in part.items()]
        _take_dates(run, tracks)
        _take_lyrics(run, {id: track.lyrics for id, track in tracks if track.lyrics})
        yield len(part)


def _take_dates(run: Run, tracks: list[tuple[int, Track]]) -> None:
    """The earlier date stands."""
    theirs: dict[int, float] = {}
    for id, track in tracks:
        if at := cleaning.moment(track.added_at):
            theirs[id] = min(at, theirs.get(id, at))
    here = dict(SONGS.rows_among("id", theirs, ["id", "added_at"]))
    changes = [
        (id, here.get(id), at)
        for id, at in theirs.items()
        if at + ROUNDING < here.get(id, math.inf)
    ]
    run.report.add("dates added", len(changes))
    if changes and not run.is_dry:
        run.turns.writer.date({id: at for id, _, at in changes})
        run.note("dates", "", changes)


def undo_dates(writer: Writer, changes: list[list[Any]]) -> None:
    now = dict(SONGS.rows_among("id", (id for id, _, _ in changes), ["id", "added_at"]))
    writer.date({id: before for id, before, after in changes if now.get(id) == after})


def _take_lyrics(run: Run, theirs: Mapping[int, Lyrics]) -> None:
    """Lyrics that the owner has set or removed here stand."""
    edited = {song.id for song in SONGS.load(theirs) if "lyric_source" in song.edited}
    new = {id: lyrics for id, lyrics in theirs.items() if id not in edited}
    run.report.add("lyrics", len(new))
    if new and not run.is_dry:
        run.turns.writer.edit({id: {"lyrics": new[id], "lyric_source": "manual"} for id in new})
        run.note("lyrics", "", [(id, cleaning.digest(library.lyrics_of(id))) for id in new])


def undo_lyrics(writer: Writer, taken: list[list[Any]]) -> None:
    writer.forget_lyrics([id for id, was in taken if cleaning.digest(library.lyrics_of(id)) == was])


def keep_ids(run: Run, kind: str, ids: Mapping[str, int]) -> Steps[None]:
    parts = _in_parts(ids) if kind == "song" else map(dict, chunked(ids.items(), AT_ONCE))
    for part in parts:
        new = len(old_ids.unknown(part)) if run.is_dry else old_ids.keep(kind, part, run.row.id)
        run.report.add("ids that apps hold", new)
        yield 0


def find_albums(export: Export, songs: Mapping[str, int], viewer: Viewer) -> Steps[dict[str, int]]:
    """An album is the one that has most of its files, or else the only one with its names."""
    found: dict[str, int] = {}
    for part in chunked(export.albums.items(), AT_ONCE):
        ids = {songs[key] for _, album in part for key in album.tracks if key in songs}
        on = dict(SONGS.rows_among("id", ids, ["id", "album_id"]))
        for key, album in part:
            votes = Counter(filter(None, (on.get(songs.get(track)) for track in album.tracks)))
            found.update((key, id) for id, _ in votes.most_common(1))
        yield 0
    if others := export.albums.keys() - found.keys():
        by_name = defaultdict(list)
        for id, name, artist in library.albums(viewer).rows(["id", "name", "artist"]):
            by_name[fold(name)].append((id, artist))
        for key in others:
            album = export.albums[key]
            same = [id for id, by in by_name[fold(album.name)] if same_name(by, album.artist)]
            if len(same) == 1:
                found[key] = same[0]
    return found
