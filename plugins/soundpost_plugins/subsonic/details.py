"""OpenSubsonic's names and shapes for the fields that few songs and albums have."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from soundpost.library import FIELDS, ROLES, artist_id, credits_in
from soundpost_plugins.subsonic.documents import Document, without_blanks

Tags = Mapping[str, Any]
_OF_SONGS = {
    "musicbrainz_recording_id": "musicBrainzId",
    "composer": "displayComposer",
    "bpm": "bpm",
    "comment": "comment",
    "explicit": "explicitStatus",
}
_GAINS = {
    "track_gain": "trackGain",
    "track_peak": "trackPeak",
    "album_gain": "albumGain",
    "album_peak": "albumPeak",
}
_MOVEMENT = {"movement": "name", "movement_number": "number", "movement_total": "count"}
_OF_ALBUMS = {"musicbrainz_album_id": "musicBrainzId", "explicit": "explicitStatus"}
_NAME_LISTS = {"artist_names": "artists", "album_artist_names": "albumArtists"}
_IN_SONG_DETAILS = frozenset(
    [*_OF_SONGS, *_GAINS, *_MOVEMENT, *_NAME_LISTS, *ROLES, "isrc", "mood", "work"]
)
_IN_ALBUM_DETAILS = frozenset(
    [*_OF_ALBUMS, "artist_names", "release_type", "label", "mood", "disc_subtitles"]
)


def role_name(role: str) -> str:
    """Apps know them as `albumartist` and `djmixer`."""
    return role.replace("_", "")


@lru_cache(maxsize=1024)
def artists_named(names: str) -> list[Document]:
    return [_artist(name) for name in names.split("; ") if name]


def _artist(name: str) -> Document:
    return {"id": f"artist-{artist_id(name)}", "name": name}


def _renamed(tags: Tags, names: Mapping[str, str]) -> Document:
    return {theirs: tags[ours] for ours, theirs in names.items() if ours in tags}


def _values(tags: Tags, field: str) -> list[str]:
    return FIELDS[field].split(tags[field]) if field in tags else []


def song_details(tags: Tags) -> Document:
    """Artists that the tags list one by one take the place of those in the credit."""
    if _IN_SONG_DETAILS.isdisjoint(tags):
        return {}
    movement = _renamed(tags, _MOVEMENT)
    details: Document = {
        **_renamed(tags, _OF_SONGS),
        **{name: artists_named(names) for name, names in _renamed(tags, _NAME_LISTS).items()},
        "isrc": _values(tags, "isrc"),
        "moods": _values(tags, "mood"),
        "replayGain": _renamed(tags, _GAINS),
        "works": [{"name": name} for name in _values(tags, "work")],
        "movements": [movement] if "name" in movement else [],
        "contributors": [
            {"role": role_name(role), "artist": _artist(name)} | ({"subRole": part} if part else {})
            for role, name, part in credits_in(tags)
        ],
    }
    if details.get("artists"):
        details["artistId"] = details["artists"][0]["id"]
    return without_blanks(details)


def album_details(tags: Tags) -> Document:
    details: Document = {
        "originalReleaseDate": _date(tags.get("original_date", "")),
        "releaseDate": _date(tags.get("release_date") or tags.get("date", "")),
    }
    if not _IN_ALBUM_DETAILS.isdisjoint(tags):
        titles = tags.get("disc_subtitles", {})
        details |= {
            **_renamed(tags, _OF_ALBUMS),
            "artists": artists_named(tags.get("artist_names", "")),
            "releaseTypes": _values(tags, "release_type"),
            "recordLabels": [{"name": name} for name in _values(tags, "label")],
            "moods": _values(tags, "mood"),
            "discTitles": [{"disc": int(disc), "title": title} for disc, title in titles.items()],
        }
    return without_blanks(details)


@lru_cache(maxsize=1024)
def _date(text: str) -> Document:
    parts = map(int, filter(None, text.split("-")))
    return dict(zip(("year", "month", "day"), parts, strict=False))
