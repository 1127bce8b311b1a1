"""From tags as they were typed to a copy's values. A bad field is dropped, never the file."""

import datetime
import hashlib
import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from soundpost import Lyrics, Tags, fold
from soundpost.library import FIELDS, Field
from soundpost_plugins.scanner.numbering import disc_in_name, track_label
from soundpost_plugins.scanner.ratings import stars_in

LONGEST_TEXT = 1000
LONGEST_LYRICS = 2**20
_UNPRINTABLE = re.compile("[\x01-\x1f\x7f\ud800-\udfff\ufeff]")
_LINE_BREAK = re.compile(r"\r\n?|\n")
_UNSTORABLE = re.compile("[\0\ud800-\udfff\ufeff]")
_NUMBER = re.compile(r"\s*(\d{1,9})(?!\d)(?:\s*(?:/|of)\s*(\d{1,9})(?!\d))?", re.IGNORECASE)
_YEAR = re.compile(r"(?<!\d)\d{4}")
_DATE = re.compile(r"(\d{4})(?:[-/.年] ?(\d\d?)(?:[-/.月] ?(\d\d?))?|(\d\d)(\d\d))(?!\d)")
_DECIMAL = re.compile(r"[-+]?\d{1,3}(?:[.,]\d+)?(?:e-\d{1,3})?(?!\d)")
_R128 = re.compile(r"[-+]?\d{1,5}")
_OPUS_GAINS = {"track_gain": "r128_track_gain", "album_gain": "r128_album_gain"}
_IN_FILES = [field for field in FIELDS.values() if field.tag]
_BY_TAG = {each.tag: [f for f in _IN_FILES if f.tag == each.tag] for each in _IN_FILES}
_WITH_LINES = {field.tag for field in _IN_FILES if "lines" in field.uses}
_FALLBACKS = [(field, FIELDS[name].tag) for field in _IN_FILES for name in field.fallback]
_NAME_LISTS = {"artist_names": "artist", "album_artist_names": "album_artist"}
_ALWAYS = {name: FIELDS[name].blank for name in "title artist album track track_total disc".split()}
BLANKS = {
    field.name: field.blank for field in (*_IN_FILES, FIELDS["tag_rating"], FIELDS["track_label"])
}
"""What a file says by having no tags."""
RULES = hashlib.blake2b(
    repr([(field.name, field.spellings) for field in _IN_FILES]).encode(), digest_size=8
).hexdigest()
"""Changes with the table of fields, so that the next scan fills in a new one."""

TagValues = Mapping[str, Sequence[str]]


def texts(values: Sequence[str], *, lines: bool = False) -> list[str]:
    """The values that are not blank, on one line unless `lines`. NUL separates values too."""
    if len(values) == 1 and (only := values[0]).isascii() and only.isprintable():  # nearly always
        return [only.strip()[:LONGEST_TEXT]] if only.strip() else []
    parts = (part[:LONGEST_TEXT] for value in values for part in value.split("\0"))
    broken = (_LINE_BREAK.split(part) if lines else [part] for part in parts)
    cleaned = ("\n".join(_UNPRINTABLE.sub(" ", line) for line in each).strip() for each in broken)
    return [unicodedata.normalize("NFC", text) for text in cleaned if text]


def fields_in(tags: TagValues, artist_separators: Sequence[str] = ()) -> dict[str, Any]:
    """Every field that a file can have, as its tags give it."""
    return BLANKS | _tagged(tags, artist_separators)


def _tagged(tags: TagValues, artist_separators: Sequence[str]) -> dict[str, Any]:
    """Only the fields that have a tag, so that a longer table makes no file slower to read."""
    said: dict[str, Any] = {}
    separators = tuple(artist_separators)
    for tag, typed in tags.items():
        if tag in _BY_TAG:
            for name, value, overrules in _said_by(tag, separators, *typed):
                if overrules or not said.get(name):
                    said[name] = value
    for field, tag in _FALLBACKS:
        if tag in tags and not said.get(field.name) and (values := texts(tags[tag])):
            said[field.name] = _parsed(field, values, separators)
    for name, credit in _NAME_LISTS.items():
        if "/" in said.get(name, "") and ";" not in said[name]:
            said[name] = _split_at_slashes(said[name], said.get(credit, ""))
    if stars := stars_in(tags):
        said["tag_rating"] = stars
    for name, tag in _OPUS_GAINS.items():
        if tag in tags and said.get(name) is None:
            said[name] = _opus_gain(texts(tags[tag]))
    return said


@lru_cache(maxsize=128)  # an album's tracks repeat most of their tags
def _said_by(tag: str, separators: tuple[str, ...], *typed: str) -> list[tuple[str, Any, bool]]:
    """Fields and their values. Only a total after a slash overrules what another tag says."""
    said = []
    if values := texts(typed, lines=tag in _WITH_LINES):
        for field in _BY_TAG[tag]:
            said.append((field.name, _parsed(field, values, separators), False))
            if field.total and (match := _NUMBER.match(values[0])) and match[2]:
                total = _parsed(FIELDS[field.total], [match[2]])
                said.append((field.total, total, bool(total)))
    return said


def _parsed(field: Field, values: list[str], artist_separators: Sequence[str] = ()) -> Any:
    if "dated" in field.uses:
        return date_in(values)
    if field.choices:
        return field.choices.get(values[0], "")
    if field.type is str:
        return _joined(field, values, artist_separators) if "several" in field.uses else values[0]
    if field.type is bool:
        return values[0].lower() in ("1", "true", "yes")
    if field.type is float:
        match = _DECIMAL.match(values[0].replace("−", "-"))
        return float(match[0].replace(",", ".")) if match else None
    if field.year_of:
        return int(date_in(values)[:4] or 0)
    match = _NUMBER.match(values[0])
    return number if match and (number := int(match[1])) in field.within else 0


def date_in(values: Sequence[str]) -> str:
    """As much of a date as is certain. Of `03/04/1997`, that is the year."""
    text, years = " ".join(values), FIELDS["year"].within
    if not (year := next((y for y in _YEAR.finditer(text) if int(y[0]) in years), None)):
        return ""
    match = _DATE.match(text, year.start())
    parts = [int(part) for part in match.groups() if part] if match else [int(year[0])]
    for count in range(len(parts), 1, -1):
        with suppress(ValueError):
            day = datetime.date(parts[0], parts[1], parts[2] if count == 3 else 1)
            return day.isoformat()[: 1 + 3 * count]
    return str(parts[0])


def _split_at_slashes(names: str, credit: str) -> str:
    """ID3v2.3 joins values with slashes. One that the credit has too, as in AC/DC, stays."""
    found: list[str] = []
    for part in names.split("/"):
        if found and fold(joined := f"{found[-1]}/{part}") in fold(credit):
            found[-1] = joined
        else:
            found.append(part)
    is_a_list = all(fold(name) in fold(credit) for name in found)
    return "; ".join(filter(None, map(str.strip, found))) if is_a_list else names


def _joined(field: Field, values: list[str], artist_separators: Sequence[str]) -> str:
    text = "; ".join(values)
    if "credited" in field.uses or field.name == "album_artist":
        for separator in artist_separators:
            text = text.replace(separator, ";")
    elif field.name == "release_type":  # ID3v2.3 has `album/live`
        text = text.replace("/", ";")
    return ("; ".join(field.split(text)) if ";" in text else text)[:LONGEST_TEXT]


def _opus_gain(values: list[str]) -> float | None:
    """Opus counts in 256ths of a dB, towards a level 5 dB below ReplayGain's."""
    return int(values[0]) / 256 + 5 if values and _R128.fullmatch(values[0]) else None


def _lyrics(tags: TagValues) -> Lyrics | None:
    for text in [*tags.get("syncedlyrics", ()), *tags.get("lyrics", ())]:
        text = "\n".join(_UNSTORABLE.sub("", text).splitlines()).strip()
        if 0 < len(text) <= LONGEST_LYRICS:
            return Lyrics(lyric=text)
    return None


def columns(tags: Tags, artist_separators: Sequence[str]) -> dict[str, Any]:
    """What a new copy is given. One that is there already needs `BLANKS` beneath it.

    The tagged title comes as `tag_title`, since the file's name may be used instead.
    """
    copy, audio = _ALWAYS | _tagged(tags.values, artist_separators), tags.audio
    copy |= disc_in_name(copy)
    if not copy["track"] and (label := track_label(texts(tags.values.get("tracknumber", ())))):
        copy["track_label"] = label
    copy.update(
        tag_title=copy.pop("title"),
        lyrics=(lyrics := _lyrics(tags.values)),
        lyric_source="embedded" if lyrics else "",
        duration=round(audio.duration, 3) if 0 < audio.duration < math.inf else 0.0,
        format=audio.format,
        codec=audio.codec,
        audio_id=tags.audio_id,
        tag_warning=tags.warning,
    )
    for name in ("bit_rate", "sample_rate", "bit_depth", "channels"):
        copy[name] = number if 0 < (number := getattr(audio, name)) < 2**31 else 0
    copy["tag_id"] = tag_id(copy)
    return copy


def tag_id(copy: Mapping[str, Any]) -> str:
    """The same for two files with the same tags, such as an MP3 and the FLAC that replaces it."""
    if not copy["tag_title"]:
        return ""
    names = f"{fold(copy['tag_title'])}|{fold(copy['artist'])}|{fold(copy['album'])}"
    described = f"{names}|{copy['disc'] or 1}|{copy['track']}"
    return hashlib.blake2b(described.encode(), digest_size=10).hexdigest()
