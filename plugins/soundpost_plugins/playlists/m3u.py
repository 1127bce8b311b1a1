"""Reading and writing M3U files."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from soundpost import Song, without_secrets

LONGEST_LINE = 8000
_COMMENT = re.compile(r"#(?!\d.*\.\w{2,4}$)")  # `#1 Crush.mp3` is a song
_START = re.compile(r"#\s*EXTVLCOPT\s*:\s*start-time\s*=\s*(\d{1,9}(?:\.\d+)?)", re.I)
_INFO = re.compile(r'#\s*EXTINF\s*:\s*(\d{1,9}(?:\.\d+)?)?(?:"[^"]*"|[^",])*+,?(.*)', re.I)


class Entry(NamedTuple):
    """A path or address, with the length and the `Artist - Title` that `#EXTINF` gives it.

    A track of a CD image has a `start` in it.
    """

    text: str
    seconds: float = 0
    label: str = ""
    start: float | None = None


class Export(NamedTuple):
    content: bytes
    masked: int  # addresses


def parse(text: str) -> list[Entry]:
    """What a playlist names, in order."""
    entries, seconds, label, start = [], 0.0, "", None
    for raw in re.split("[\r\n]+", text):
        line = raw.strip(" \t\ufeff\0\x1a")[:LONGEST_LINE]
        if line.startswith("#EXT-X-"):
            return []  # the pieces of one stream, not songs
        if info := _INFO.match(line):
            seconds, label = float(info[1] or 0), _one_line(info[2])
        elif option := _START.match(line):
            start = float(option[1])
        elif not _COMMENT.match(line) and (named := _unquoted(line)):
            entries.append(Entry(named, seconds, label, start))
            seconds, label, start = 0.0, "", None
    return entries


def _unquoted(line: str) -> str:
    """Windows puts quotes around a path that is copied."""
    return line[1:-1] if line.startswith('"') and line.endswith('"') else line


def render(
    name: str, songs: Iterable[Song], folder: Path | None = None, *, with_secrets: bool = False
) -> Export:
    """Write UTF-8. Paths are relative to `folder` if one is given."""
    lines, masked = ["#EXTM3U", f"#PLAYLIST:{_one_line(name)}"], set()
    for song in songs:
        label, location = label_of(song.artist, song.title), _location(song, folder)
        if song.path is None and not with_secrets and without_secrets(location) != location:
            masked.add(location)
            location = without_secrets(location)
        if location:
            lines += [f"#EXTINF:{round(song.duration) or -1},{label}", *_span(song), location]
        else:
            lines.append(f"# Left out, as only the plugin {song.plugin} can play it: {label}")
    return Export("".join(f"{line}\n" for line in lines).encode(), len(masked))


def _span(song: Song) -> list[str]:
    """M3U has no way to name a part of a file, but VLC has."""
    times = {"start": song.span_start, "stop": song.span_end}
    return [f"#EXTVLCOPT:{name}-time={at:.3f}" for name, at in times.items() if at is not None]


def label_of(artist: str, title: str) -> str:
    return _one_line(f"{artist} - {title}" if artist else title)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _location(song: Song, folder: Path | None) -> str:
    if song.path is None:
        return song.url
    path = os.path.relpath(song.path, folder) if folder else str(song.path)
    if re.search("[\r\n\ud800-\udfff]", path):  # a line of UTF-8 cannot hold this name
        return song.path.as_uri()
    return f"./{path}" if path.startswith(("#", " ", '"')) else path
