"""Imported plays. A listen that two origins tell of is stored once."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from soundpost import library
from soundpost.library import Play, Viewer, Where
from soundpost_plugins.imports import cleaning
from soundpost_plugins.imports.run import PLAYS, SONGS, Run

ROUNDING = 60  # Spotify's account data gives only the minute
USUAL_LENGTH = 240
_NAMES = ["id", "sort_title", "sort_artist"]


class History:
    """One person's. Origins that know no album may have put a listen on a namesake of the song."""

    def __init__(self, run: Run, viewer: Viewer) -> None:
        self._run, self._viewer = run, viewer
        self._played: dict[int, list[int]] = defaultdict(list)
        played = library.songs(viewer).with_missing().where(Where("play_count", "above", 0))
        for id, title, artist in played.rows(_NAMES):
            self._played[hash((title, artist))].append(id)

    def add(self, offered: Mapping[int, Sequence[float]]) -> Counter[int]:
        """Count the new plays of each song. No plugin hears of them, so none is scrobbled."""
        run = self._run
        times = {id: list(filter(cleaning.moment, each)) for id, each in offered.items() if each}
        if self._played:
            self._drop_known(times)
        if not run.is_dry:
            client, token = str(run.row.origin), str(run.row.token)
            plays = [
                Play(
                    song_id=id,
                    kind="finish",
                    played_at=at,
                    client=client,
                    context_type=PLAYS,
                    context_key=token,
                )
                for id, each in times.items()
                for at in each
            ]
            library.record_plays(self._viewer, plays, count=False)
        heard = Counter({id: len(each) for id, each in times.items()})
        run.report.add("entries in the history", heard.total())
        return heard

    def _drop_known(self, times: dict[int, list[float]]) -> None:
        row, songs = self._run.row, SONGS.rows_among("id", times, [*_NAMES, "duration"])
        named = {id: hash((title, artist)) for id, title, artist, _ in songs}
        played = {id: key for key in set(named.values()) for id in self._played.get(key, ())}
        own: dict[int, list[float]] = defaultdict(list)
        others: dict[int, list[float]] = defaultdict(list)
        for id, at, client, context in library.finished_plays(self._viewer, played):
            if context != row.token:
                (own if client == row.origin else others)[played[id]].append(at)
        for id, key in named.items():
            times[id] = _unpaired(times[id], own[key], 0)
        for id, *_, length in songs:
            left = _unpaired(times[id], own[named[id]], ROUNDING)
            # One program notes when a song began, and another when it ended.
            times[id] = _unpaired(left, others[named[id]], (length or USUAL_LENGTH) + ROUNDING)


def _unpaired(times: Iterable[float], stored: list[float], apart: float) -> list[float]:
    """Each stored play accounts for one time near it, and is taken out of its list for that."""
    stored.sort()
    left = []
    for at in sorted(times):
        place = bisect_left(stored, at - apart)
        if place < len(stored) and stored[place] <= at + apart:
            del stored[place]
        else:
            left.append(at)
    return left
