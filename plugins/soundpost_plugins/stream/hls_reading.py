"""Following HLS playlists (RFC 8216) to the segments of their audio."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any, NamedTuple

from yarl import URL

from soundpost import SourceError, in_thread
from soundpost_plugins.stream.segments import KEY_SIZE, Segment, Site, require_few, resolve

MOST_VARIANTS = 3  # that are tried
MOST_KEYS = 5000  # the parser compares each with all before it
LIVE_EDGE = 3  # segments from the end, where the RFC has a player start
MOST_LOST = 3  # segments or reloads of a station in a row
SHORTEST_STALL = 30  # seconds
AUDIO_CODECS = ("mp4a", "ac-3", "ec-3", "opus", "flac", "alac", "mp3")


class Entry(NamedTuple):
    header: Segment | None
    """What an MP4 fragment cannot be read without."""
    segment: Segment | None
    """None is a gap."""


class Playlist(NamedTuple):
    """One names either `variants`, the best first, or segments."""

    url: URL
    variants: list[URL]
    entries: list[Entry]
    first_number: int
    target_seconds: float
    has_ended: bool


async def media_playlist(site: Site, url: URL, text: str) -> Playlist:
    """The playlist itself, or the best of its variants that answers."""
    playlist = await in_thread(_parse, url, text)
    failure = SourceError("The HLS playlist names no segments")
    if playlist.entries:
        return playlist
    for variant in playlist.variants[:MOST_VARIANTS]:
        try:
            if (playlist := await _load(site, variant)).entries:
                return playlist
        except SourceError as error:
            failure = error
    raise failure


def recording(playlist: Playlist) -> list[Segment]:
    """All that makes up a song."""
    if not playlist.has_ended:
        raise SourceError("It is a live stream; add it as a radio")
    headers = {entry.header for entry in playlist.entries}
    if len(headers) > 1:
        raise SourceError("The HLS playlist joins several MP4 streams, which is not supported")
    segments = [entry.segment for entry in playlist.entries]
    if None in segments:
        raise SourceError("The HLS playlist has a gap")
    return [segment for segment in (*headers, *segments) if segment]


async def broadcast(site: Site, playlist: Playlist) -> AsyncGenerator[bytes, None]:
    """A station's segments as they appear. Now and then one may be lost."""
    header, lost = None, 0
    async with aclosing(_as_they_appear(site, playlist)) as entries:
        async for entry in entries:
            wanted = (entry.header if entry.header != header else None, entry.segment)
            try:
                for segment in filter(None, wanted):
                    async with aclosing(site.chunks(segment)) as chunks:
                        async for chunk in chunks:
                            yield chunk
                header, lost = entry.header, 0
            except SourceError:
                if (lost := lost + 1) >= min(MOST_LOST, len(playlist.entries)):
                    raise


async def _as_they_appear(site: Site, playlist: Playlist) -> AsyncGenerator[Entry, None]:
    url, grew_at, lost = playlist.url, time.monotonic(), 0
    upcoming = 0 if playlist.has_ended else _end(playlist) - LIVE_EDGE
    while True:
        if _end(playlist) < upcoming - len(playlist.entries):  # it has begun to count anew
            upcoming = _end(playlist) - LIVE_EDGE
        for entry in playlist.entries[max(upcoming - playlist.first_number, 0) :]:
            yield entry
            upcoming, grew_at = _end(playlist), time.monotonic()
        if playlist.has_ended:
            return
        if time.monotonic() - grew_at > max(SHORTEST_STALL, 3 * playlist.target_seconds):
            raise SourceError("The radio has stopped adding to its playlist")
        await asyncio.sleep(playlist.target_seconds / 2)
        try:
            playlist, lost = await _load(site, url), 0
        except SourceError:
            if (lost := lost + 1) >= MOST_LOST:
                raise


def _end(playlist: Playlist) -> int:
    return playlist.first_number + len(playlist.entries)


async def _load(site: Site, url: URL) -> Playlist:
    playlist = await in_thread(_parse, *await site.playlist(url))
    if not playlist.entries:
        raise SourceError("The HLS playlist names no segments")
    return playlist._replace(url=url)  # a redirect's target may expire


def _parse(url: URL, text: str) -> Playlist:
    import m3u8

    require_few(text.count("#EXTINF"))
    if text.count("#EXT-X-KEY") > MOST_KEYS:
        raise SourceError(f"The HLS playlist has more than the limit of {MOST_KEYS:,} keys")
    try:
        parsed = m3u8.parse(text)
        first = parsed.get("media_sequence") or 0
        # A key covers a header that comes after it, which the parser does not tell.
        is_header_locked = "#EXT-X-KEY" in text.partition("#EXT-X-MAP")[0]
        return Playlist(
            url=url,
            variants=[resolve(url, uri) for uri in _variants(parsed)],
            entries=_entries(url, parsed["segments"], first, is_header_locked),
            first_number=first,
            target_seconds=min(max(parsed.get("targetduration") or 0, 1), 60),
            has_ended=parsed["is_endlist"] or parsed["playlist_type"] == "vod",
        )
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        raise SourceError("The HLS playlist is malformed") from None


def _variants(parsed: dict[str, Any]) -> list[str]:
    """Audio by itself at the highest bit rate, and else the smallest video."""

    def rank(variant: dict[str, Any]) -> tuple[bool, float]:
        info = variant["stream_info"]
        codecs = filter(None, (info.get("codecs") or "").strip('"').lower().split(","))
        is_video = "resolution" in info or not all(
            c.strip().startswith(AUDIO_CODECS) for c in codecs
        )
        return is_video, (info.get("bandwidth") or 0) * (1 if is_video else -1)

    sounds: dict[str, dict[str, Any]] = {}
    for media in sorted(parsed["media"], key=lambda media: media.get("default") != "YES"):
        if media.get("type") == "AUDIO":
            sounds.setdefault(media["group_id"], media)
    uris = (
        sounds.get(variant["stream_info"].get("audio"), {}).get("uri") or variant["uri"]
        for variant in sorted(parsed["playlists"], key=rank)
    )
    return list(dict.fromkeys(uris))


def _entries(
    url: URL, listed: list[dict[str, Any]], first: int, is_header_locked: bool
) -> list[Entry]:
    entries, end, init, header = [], 0, None, None
    for number, each in enumerate(listed, first):
        if "uri" not in each:  # the list was read while it was being written
            break
        key, iv = _encryption(url, each.get("key") or {}, number)
        span = _span(each.get("byterange"), end)
        segment, end = Segment(resolve(url, each["uri"]), span, key, iv), span.stop if span else 0
        if each.get("init_section", init) != init:
            init = each["init_section"]
            header = Segment(resolve(url, init["uri"]), _span(init.get("byterange"), 0))
            if is_header_locked:
                header = header._replace(key=key, iv=iv)
        entries.append(Entry(header, None if each.get("gap_tag") else segment))
    return entries


def _span(byte_range: str | None, after: int) -> range | None:
    if not byte_range:
        return None
    length, _, offset = byte_range.partition("@")
    return range(start := int(offset or after), start + int(length))


def _encryption(url: URL, key: dict[str, str], number: int) -> tuple[URL | None, bytes]:
    if key.get("method", "NONE") == "NONE":
        return None, b""
    if key["method"] != "AES-128" or key.get("keyformat", "identity") != "identity":
        raise SourceError("The stream is protected by DRM")
    return resolve(url, key["uri"]), (int(key["iv"], 16) if "iv" in key else number).to_bytes(
        KEY_SIZE
    )
