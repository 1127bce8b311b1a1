"""The ids that apps got from the other server. Everything here runs inside a store transaction."""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import islice

import orjson

from soundpost import raw_rows, raw_rows_in
from soundpost_plugins.imports import cleaning
from soundpost_plugins.imports.api import Track
from soundpost_plugins.imports.tables import MatchRow, OldIdRow, RunRow, StepRow

SAMPLE = 100
_ID = re.compile(r"[0-9A-Za-z-]{1,100}")
_COVER = re.compile(r"(?:mf|al|ar|pl)-([^_]+)(?:_\w*)?")  # Navidrome's id of a thing's picture


def unknown(keys: Iterable[str]) -> list[str]:
    sound = list(filter(_ID.fullmatch, keys))
    known = {key for (key,) in raw_rows_in(OldIdRow.select(OldIdRow.key), OldIdRow.key, sound)}
    return [key for key in sound if key not in known]


def keep(kind: str, ids: Mapping[str, int], run_id: int | None) -> int:
    """Count those that are new."""
    new = [(key, run_id, kind, ids[key]) for key in unknown(ids)]
    OldIdRow.insert_rows(["key", "run_id", "kind", "song_id" if kind == "song" else "item"], new)
    return len(new)


def look_up(ids: Collection[str], user_id: int) -> dict[str, tuple[str, int]]:
    """The id of a song that is only wanted answers for whoever wants it."""
    keys = {id: cover[1] if (cover := _COVER.fullmatch(id)) else id for id in ids}
    columns = OldIdRow.select(OldIdRow.key, OldIdRow.kind, OldIdRow.song, OldIdRow.item)
    rows = raw_rows_in(columns, OldIdRow.key, set(keys.values()))
    found = {key: (kind, song or item) for key, kind, song, item in rows}
    own = MatchRow.select(MatchRow.old_id, MatchRow.song).where(MatchRow.user == user_id)
    wanted = raw_rows_in(own, MatchRow.old_id, set(keys.values()) - found.keys())
    found |= {key: ("song", song) for key, song in wanted if song}
    return {id: found[key] for id, key in keys.items() if key in found}


def music_folders() -> dict[int, list[bytes]]:
    """Of two servers that had the same id, the later one's stands."""
    steps = StepRow.select(StepRow.key, StepRow.facts).where(StepRow.kind == "folder")
    return {
        int(key): list(map(bytes.fromhex, orjson.loads(facts)))
        for key, facts in raw_rows(steps.order_by(StepRow.id))
    }


def source_of(keys: Iterable[str]) -> str | None:
    """The library of an earlier import, if these are its ids."""
    sample = list(filter(_ID.fullmatch, islice(keys, SAMPLE)))
    runs = RunRow.select(RunRow.source).join(OldIdRow, on=OldIdRow.run_id == RunRow.id)
    found = raw_rows_in(runs, OldIdRow.key, sample)
    return found[0][0] if len(found) * 2 > len(sample) else None


def sample_of(tracks: Mapping[str, Track]) -> dict[str, str]:
    """By this, a later import of the server's database knows what its address has given."""
    keys = filter(_ID.fullmatch, islice(tracks, SAMPLE))
    return {key: cleaning.digest(tracks[key].title) for key in keys}


def runs_among(tracks: Mapping[str, Track]) -> list[int]:
    """The earlier imports that had some of these songs, under the same ids."""

    def agrees(sample: Mapping[str, str]) -> bool:
        same = [k for k in sample if k in tracks and cleaning.digest(tracks[k].title) == sample[k]]
        return len(same) * 2 > len(sample)

    samples = StepRow.select(StepRow.run, StepRow.facts).where(StepRow.kind == "sample")
    return [run for run, facts in raw_rows(samples) if agrees(orjson.loads(facts))]
