"""One song in a backup."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Literal

from attrs import evolve, frozen

from soundpost import MASK, Invalid, NewRadio, NewRemoteSong, Song, checked_url
from soundpost.library import FIELDS, Copy, FileClues
from soundpost_plugins.imports.api import WANTED

_SAID = ("title", "artist", "album", "isrc", "is_live", "is_video", "cover_url", "lyric_url")
_APART = (*_SAID, "home_page", "lyric_source", "tag_rating")
_MASKED_LOGIN = re.compile(rf"(?<=://)[^/?#]*{re.escape(MASK)}@")


def without_masks(text: str) -> str:
    """A masked login or token is of no use to a server."""
    return _MASKED_LOGIN.sub("", text).replace(f"={MASK}", "=")


def reference(id: int, added_at: float) -> str:
    """Tells a copy from all others, also from the one with its id on another server."""
    return f"{id}@{added_at:.3f}"


def describe(song: Song, own: Sequence[Copy], address: Callable[[str], str]) -> dict[str, Any]:
    """A song with its own copies, the lead first. A substitute is only this server's stopgap."""
    lead, *others = own
    extras = {
        "play_count": song.play_count,
        "played_at": song.played_at,
        "copies": [_described(_as_alone(song, copy), copy, address) for copy in others],
    }
    shown = song.playing_from(lead)
    if not lead.duration:
        shown = evolve(shown, duration=song.duration)
    return _described(shown, lead, address) | {key: value for key, value in extras.items() if value}


def _as_alone(song: Song, copy: Copy) -> Song:
    said = {name: copy.fields.get(name, FIELDS[name].blank) for name in _SAID}
    return evolve(song.playing_from(copy), **said)


def _described(song: Song, copy: Copy, address: Callable[[str], str]) -> dict[str, Any]:
    addresses = {
        "url": song.url,
        "cover_url": song.cover_url,
        "source_data": song.source_data,
        "dedup_key": song.dedup_key,
    } | ({"lyric_remote_url": song.lyric_url} if song.lyric_url else {})
    shown = {key: address(text) for key, text in addresses.items()}
    extras = {
        "ref": shown != addresses and reference(copy.id, copy.added_at),
        "isrc": song.isrc,
        "is_video": song.is_video,
        "home_page": song.tags.get("home_page"),
        "fields": song.type == "remote"
        and {n: v for n, v in copy.fields.items() if n not in _APART},
    }
    span = {} if song.span_start is None else {"span_start": song.span_start}
    return {
        "type": song.type,
        "title": song.title,
        "artist": song.artist,
        "album": song.album,
        "duration": float(song.duration),
        "file_path": song.file_path,
        "file_size": song.file_size,
        "format": song.format,
        "bit_rate": song.bit_rate,
        "sample_rate": song.sample_rate,
        "is_live": song.is_live,
        "plugin_entry_path": song.plugin,
        **span,
        **shown,
        **{key: value for key, value in extras.items() if value},
    }


@frozen(kw_only=True)
class CopyEntry:
    type: Literal["local", "remote", "radio"]
    title: str | None = None
    artist: str | None = None
    album: str | None = None
    duration: float | None = None
    file_path: str | None = None
    file_size: int | None = None
    span_start: float | None = None
    url: str | None = None
    cover_url: str | None = None
    lyric_remote_url: str | None = None
    plugin_entry_path: str | None = None
    source_data: str | None = None
    dedup_key: str | None = None
    ref: str | None = None
    isrc: str | None = None
    is_live: bool | None = None
    is_video: bool | None = None
    home_page: str | None = None
    fields: dict[str, Any] | None = None

    def clues(self) -> FileClues:
        names = (self.title or "", self.artist or "", self.album or "")
        place = self.file_size or 0, self.span_start
        return FileClues(self.file_path or "", self.duration or 0, *names, *place)

    def columns(self) -> dict[str, Any]:
        """A remote song's or radio's columns, and `ref`, or `Invalid`. Masks stay in."""
        common: dict[str, Any] = {
            "title": self.title or "",
            "artist": self.artist,
            "url": without_masks(self.url or ""),
            "cover_url": _if_usable(self.cover_url),
            "is_video": self.is_video,
            "home_page": self.home_page,
        }
        if self.type == "radio":
            columns = NewRadio(**common).columns()
        else:
            columns = NewRemoteSong(
                **common,
                album=self.album,
                duration=self.duration,
                isrc=self.isrc,
                fields=self.fields,
                lyric_remote_url=_if_usable(self.lyric_remote_url),
                plugin_entry_path=self.plugin_entry_path,
                source_data=self.source_data,
                dedup_key=self.dedup_key,
            ).columns() | {"is_live": bool(self.is_live)}
        if "url" in columns:
            columns["url"] = (self.url or "").strip()
        return columns | {"ref": self.ref or "", "missing": self.plugin_entry_path == WANTED}


@frozen(kw_only=True)
class SongEntry(CopyEntry):
    """It is its lead copy. A merged song has further `copies`.

    `kept_for` names the users of a song that is not everyone's.
    """

    play_count: int | None = None
    played_at: float | None = None
    copies: list[CopyEntry] | None = None
    kept_for: list[str] | None = None


def _if_usable(url: str | None) -> str | None:
    if url and MASK not in url:
        with suppress(Invalid):
            return checked_url(url, "url", or_route=True)
    return None
