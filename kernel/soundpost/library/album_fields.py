"""What an album takes from the fields of its songs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import orjson

from soundpost.library.audiences import united
from soundpost.library.credits import credits_in, names_in
from soundpost.library.fields import FIELDS, NAME_SEPARATOR, fields_that_are
from soundpost.library.grouping import UNKNOWN_ARTIST, Track, most_common
from soundpost.library.names import tag_key
from soundpost.library.sorting import sort_key
from soundpost.text import split_names

_LISTED = frozenset(field.name for field in fields_that_are("listed"))
_SHARED = frozenset(field.name for field in fields_that_are("shared"))


def album_columns(name: str, artist: str, year: int, tracks: Sequence[Track]) -> dict[str, Any]:
    said = [track.tags for track in tracks]
    present = set().union(*said)
    tags: dict[str, Any] = {
        n: most_common((each.get(n) for each in said), "") for n in sorted(present & _SHARED)
    }
    if "explicit" in present:  # one such song is enough
        tags["explicit"] = max(each.get("explicit", "") for each in said)
    if "disc_subtitle" in present:
        discs = ((str(track.disc or 1), track.tags.get("disc_subtitle")) for track in tracks)
        tags["disc_subtitles"] = {disc: subtitle for disc, subtitle in discs if subtitle}
    if any(track.cover_url and not track.cover for track in tracks):
        tags["has_cover_url"] = True
    if (owners := _owners(artist, tracks)) != split_names(artist):
        tags["artist_names"] = NAME_SEPARATOR.join(owners)
    if not tags.get("date", "").startswith(str(year)):  # its songs disagree, or one was edited
        tags.pop("date", None)
    first_date = tags.get("original_date") or tags.get("date") or str(year or "")
    first_date = first_date and first_date.zfill(4)  # so that it sorts as its year does
    return {
        "order_name": sort_key(name, tags.get("album_sort", "")),
        "first_date": first_date,
        "first_year": int(first_date[:4] or 0),
        "tags": orjson.dumps(tags).decode(),
        "audience": united(track.audience for track in tracks),
        "listed": orjson.dumps(_listed(tracks, present)).decode(),
    }


def _listed(tracks: Sequence[Track], present: set[str]) -> list[tuple[str, str, int]]:
    """The name and key of each value of a listed field, and who has a song with that value."""
    said = {("genre", track.genre, track.audience) for track in tracks}
    for name in present & _LISTED:
        said.update((name, track.tags.get(name, ""), track.audience) for track in tracks)
    audiences = defaultdict(set)
    for name, text, audience in said:
        for value in filter(None, FIELDS[name].split(text)):
            audiences[name, tag_key(value)].add(audience)
    return sorted((*value, united(keys)) for value, keys in audiences.items())


def _owners(artist: str, tracks: Sequence[Track]) -> list[str]:
    """The people behind the album's artist, as a song with that same credit lists them."""
    for role in ("album_artist", "artist"):
        for track in tracks:
            if f"{role}_names" in track.tags and getattr(track, role) == artist:
                return names_in(track.tags, role)
    return split_names(artist) or [UNKNOWN_ARTIST]  # or no list of artists would lead to it


def album_credits(artist: str, tracks: Sequence[Track]) -> list[tuple[str, str]]:
    """Roles and names, with the album's own artists first."""
    credits = [("album_artist", name) for name in _owners(artist, tracks)]
    for track in tracks:
        fields: Mapping[str, Any] = {**track.tags, "artist": track.artist}
        credits += [credit[:2] for credit in credits_in(fields)]
    return list(dict.fromkeys(credits))
