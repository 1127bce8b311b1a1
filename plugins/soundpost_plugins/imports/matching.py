"""Which song each track is: by path, by id, and then by the same-recording test.

Everything here runs inside a store transaction.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from sys import intern

from attrs import Factory, define
from peewee import chunked

from soundpost import Candidate, Song, fold, library
from soundpost.library import Viewer, Where
from soundpost_plugins.imports.api import Track
from soundpost_plugins.imports.cleaning import clues_of, is_link
from soundpost_plugins.imports.paths import Files, Move, Moves
from soundpost_plugins.imports.turns import Steps
from soundpost_plugins.orchestrator.api import Judge

MOST_JUDGED = 8
_ADDITION = re.compile(r"(?<=\S)\s*[(\[（【]|\s[-/]\s|\s(?:feat|ft|featuring)\b")
_WORD = re.compile(r"[^\W_]+")
_IDS = ("isrc", "musicbrainz_recording_id")


@define
class Matches:
    """Songs by the keys of tracks. `judged` are the keys that no path has settled."""

    moves: Moves
    songs: dict[str, int] = Factory(dict)
    judged: set[str] = Factory(set)
    unsure: dict[str, int] = Factory(dict)
    moved: Counter[Move] = Factory(Counter)
    ambiguous: Counter[tuple[Move, Move]] = Factory(Counter)


def match(
    tracks: Mapping[str, Track],
    viewer: Viewer,
    judge: Judge,
    *,
    given: Mapping[str, str] = {},
    refused: Mapping[str, Collection[int]] = {},
    with_missing: bool = False,
) -> Steps[Matches]:
    """`given` says where folders have gone, and `refused` which songs a track is not."""
    found = Matches(Moves(given))
    if with_paths := [key for key, track in tracks.items() if track.path and not is_link(track)]:
        files = Files(viewer, found.moves, with_missing=with_missing)
        yield from files.load()
        for part in chunked(with_paths, 500):
            files.vote([tracks[key] for key in part])
            yield 0
        for part in chunked(with_paths, 500):
            pairs = zip(part, files.find([tracks[key] for key in part]), strict=True)
            new = {key: song for key, song in pairs if song and song not in refused.get(key, ())}
            found.songs |= new
            yield len(new)
        found.moved, found.ambiguous = files.used, files.ambiguous
    if others := [
        key for key, track in tracks.items() if key not in found.songs and not is_link(track)
    ]:
        names = _Names()
        yield from names.load(viewer)
        for part in chunked(others, 50):
            near = {key: names.near(tracks[key], refused.get(key, ())) for key in part}
            loaded = library.songs(viewer).load({id for ids in near.values() for id in ids})
            songs = {song.id: song for song in loaded}
            for key, ids in near.items():
                _judge(found, key, tracks[key], [songs[id] for id in ids if id in songs], judge)
            yield len(part)
    return found


def as_candidate(track: Track) -> Candidate:
    return Candidate(
        key="track",
        source_data=None,
        title=track.title,
        artist=track.artist,
        album=track.album,
        duration=track.duration,
        isrc=track.isrc,
        musicbrainz_recording_id=track.musicbrainz_id,
        file_name=track.path,
    )


def _judge(found: Matches, key: str, track: Track, songs: list[Song], judge: Judge) -> None:
    def distance(song: Song) -> tuple[bool, float, bool]:
        apart = abs(song.duration - track.duration) if track.duration else 0
        return fold(song.album) != fold(track.album), apart // 1, song.type != "local"

    if not songs:
        return
    track = Track(**clues_of(track))
    candidate = as_candidate(track)
    for song in sorted(songs, key=distance):
        if (verdict := judge(song, candidate)) == "same":
            found.songs[key] = song.id
            found.judged.add(key)
            found.unsure.pop(key, None)
            return
        if verdict == "unsure":
            found.unsure.setdefault(key, song.id)


def _core(title: str) -> str:
    """A title without what catalogues add to it, such as `(Remastered)`."""
    folded = _ADDITION.split(fold(title), 1)[0].replace("&", "and")
    return "".join(_WORD.findall(folded)) or folded


def _code(id: str) -> str:
    return id.replace("-", "").strip().upper()


class _Names:
    """The songs that are worth judging, since the test is too slow for all."""

    def __init__(self) -> None:
        self._by_title: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
        self._by_id: dict[str, list[int]] = defaultdict(list)

    def load(self, viewer: Viewer) -> Steps[None]:
        songs = library.songs(viewer).where(~Where("type", "is", "radio"))
        fields = ["id", "sort_title", "sort_artist", "sort_album", *_IDS]
        for ids in chunked(sorted(songs.ids()), 2000):
            for id, title, artist, album, *codes in songs.rows_among("id", ids, fields):
                self._by_title[_core(title)].append((id, intern(artist), intern(album)))
                for code in filter(None, codes):
                    self._by_id[_code(code)].append(id)
            yield 0

    def near(self, track: Track, refused: Collection[int]) -> list[int]:
        codes = filter(None, (track.isrc, track.musicbrainz_id))
        ids = [id for code in codes for id in self._by_id.get(_code(code), [])[:MOST_JUDGED]]
        namesakes = self._by_title.get(_core(track.title), []) if track.title else []
        if len(namesakes) > MOST_JUDGED:
            words, album = set(_WORD.findall(fold(track.artist))), fold(track.album)
            namesakes = sorted(
                namesakes,
                key=lambda row: (-len(words.intersection(_WORD.findall(row[1]))), row[2] != album),
            )
        ids += [id for id, _, _ in namesakes[:MOST_JUDGED]]
        return [id for id in dict.fromkeys(ids) if id not in refused]
