"""Where each of a song's files is to go, as a path within its music folder."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from soundpost import Context, Invalid, Song, library, same_name
from soundpost.library import Copy, Where
from soundpost_plugins.organiser.names import safe_name
from soundpost_plugins.organiser.pattern import Pattern
from soundpost_plugins.scanner.api import comparable, file_title, own_files

Rule = Callable[[Song, Sequence[Copy]], list[str]]
"""Gives a path for each of a song's files, or raises `Invalid`."""


def files_of(songs: Sequence[Song]) -> list[list[Copy]]:
    """Each song's files, with the one that plays first. A missing one counts only if all are."""
    found = defaultdict(list)
    for file in own_files(song.id for song in songs):
        found[file.song_id].append(file)
    playing = {song.copy_id for song in songs}
    present = ([f for f in found[song.id] if not f.missing] or found[song.id] for song in songs)
    return [sorted(files, key=lambda file: file.id not in playing) for files in present]


def strays_among(files: Iterable[Copy]) -> set[int]:
    """The tracks that were merged or edited onto another album than their image's.

    That is the album which most of its tracks give their names to, or else which bears their
    album's name. It runs in the store.
    """
    tracks = library.copies().where(Where("span_start", "is_set"), Where("status", "is", "own"))
    paths = {file.file_path for file in files if file.span_start is not None}
    found = tracks.load(sorted(id for (id,) in tracks.rows_among("file_path", paths, ["id"])))
    fields = ["id", "lead_id", "album_id", "album"]
    rows = library.songs().with_missing().rows_of({track.song_id for track in found}, fields)
    songs = {id: rest for id, *rest in rows}
    votes: dict[str, dict[int, tuple[int, int]]] = defaultdict(dict)
    for track in found:
        lead, album_id, album = songs[track.song_id]
        is_lead, is_named = lead == track.id, same_name(album, track.fields.get("album", ""))
        if is_lead or is_named:
            leads, named = votes[track.file_path].get(album_id, (0, 0))
            votes[track.file_path][album_id] = leads + is_lead, named + is_named
    homes = {path: max(albums, key=albums.__getitem__) for path, albums in votes.items()}
    return {track.id for track in found if songs[track.song_id][1] != homes.get(track.file_path)}


def targets_of(song: Song, files: Sequence[Copy], rule: Rule) -> list[tuple[Copy, str]]:
    """Where a song's files would share a name, the second gains ` (2)`, and so on."""
    if not files:
        raise Invalid(f"Song {song.id} is not a local file")
    targets, seen = [], Counter[tuple[bytes, str]]()
    for file, path in zip(files, rule(song, files), strict=True):
        seen[key := (file.root, comparable(path))] += 1
        stem, extension = os.path.splitext(path)
        targets.append((file, f"{stem} ({seen[key]}){extension}" if seen[key] > 1 else path))
    return targets


def given(paths: Mapping[int, str]) -> Rule:
    """A path may have the extension of any of the song's files. The others keep their own."""

    def rule(song: Song, files: Sequence[Copy]) -> list[str]:
        stem, _, wanted = (path := paths[song.id]).rpartition(".")
        differing = [file for file in files if _extension(file).lower() != wanted.lower()]
        others = differing if len(differing) < len(files) else []
        return [f"{stem}.{_extension(file)}" if file in others else path for file in files]

    return rule


def renamed(stem: str) -> Rule:
    def path_of(file: Copy) -> str:
        folder = os.path.dirname(os.fsdecode(file.relative_path or b""))
        return os.path.join(folder, f"{stem}.{_extension(file)}")

    return lambda _song, files: list(map(path_of, files))


async def by_pattern(ctx: Context[Any], pattern: Pattern) -> Rule:
    listed = library.albums().with_missing()
    rows = await ctx.store.read(lambda: listed.rows(["id", "name", "artist"]), slow=True)
    albums = {id: (name, artist) for id, name, artist in rows}

    def rule(song: Song, files: Sequence[Copy]) -> list[str]:
        if any(file.fields.get("kind") == "audiobook" for file in files):
            # It is a book by its folder, and would be music anywhere else.
            return [os.fsdecode(file.relative_path or b"") for file in files]
        # The album's name and artist are the library's, which keeps a compilation together.
        album, album_artist = albums.get(song.album_id, (song.album, song.album_artist))
        if not song.album and not any(os.path.dirname(f.relative_path or b"") for f in files):
            album, album_artist = "", song.artist  # loose files are an album in name only
        values: dict[str, str | int] = {
            "title": song.title,
            "artist": song.artist or library.UNKNOWN_ARTIST,
            "album": album or "Unknown Album",
            "album_artist": album_artist or library.UNKNOWN_ARTIST,
            "genre": song.genre or "Unknown Genre",
            "format": _extension(files[0]).lower(),
            "track": song.track or song.value_of("track_label"),
            "disc": song.disc,
            "year": song.year,
        }
        if any(file.span_start is not None for file in files):  # its tracks go to one folder
            values["artist"] = values["album_artist"]
        if {file_title(file.file_path) for file in files} & {song.title, safe_name(song.title)}:
            values["title"] = pattern.title_in(song.title, values)
        extensions = map(_extension, files)
        return [f"{pattern.path(values | {'format': each.lower()})}.{each}" for each in extensions]

    return rule


def _extension(file: Copy) -> str:
    return file.file_path.rpartition(".")[2]
