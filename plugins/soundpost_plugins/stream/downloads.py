"""Opening a `Download`, whether it is the audio itself or an HLS or DASH manifest of it."""

import re
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from typing import Any, NamedTuple

import aiohttp

from soundpost import (
    Context,
    Download,
    Invalid,
    SourceError,
    hookspecs,
    in_thread,
    open_url,
    read_body,
)
from soundpost_plugins.stream import hls, hls_reading, sniffing
from soundpost_plugins.stream.segments import LARGEST_MANIFEST, Segment, Site, head_of

NO_TIMEOUT = aiohttp.ClientTimeout(total=None)  # the caller's deadlines apply to any kind of source
PEEKED = 2048  # bytes of text, which leaves room for a comment before the first element
_MAY_BE_TEXT = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:[#<]|\Z)")
_M3U = re.compile(rb"(?:\xef\xbb\xbf)?\s*#EXTM3U")
_MPD = re.compile(rb"<(?:\w+:)?MPD[\s>]")


class Opened(NamedTuple):
    chunks: AsyncIterable[bytes]
    headers: dict[str, str]
    """Those that were sent."""
    reply: aiohttp.ClientResponse | None
    """The one whose body the chunks are, unless they come from a manifest's segments."""


@asynccontextmanager
async def open_download(
    ctx: Context[Any], plugin: str, download: Download, largest: int
) -> AsyncIterator[Opened]:
    """Open it with the plugin's client. A manifest's segments may come to `largest` bytes."""
    headers = {"Accept-Encoding": "identity"} | {k.title(): v for k, v in download.headers.items()}
    site = Site(ctx.network.session(plugin), download.url, headers)
    async with AsyncExitStack() as stack:
        opening = open_url(site.http, download.url, headers=headers, timeout=NO_TIMEOUT)
        reply = await stack.enter_async_context(opening)
        head = b"" if (reply.content_length or 0) > largest else await _peek(reply.content)
        if segments := await _listed(site, reply, head):
            joined = await stack.enter_async_context(aclosing(_joined(site, segments, largest)))
            audio = await stack.enter_async_context(aclosing(_unpacked(ctx, joined)))
            yield Opened(audio, headers, None)
        else:
            yield Opened(chained(head, reply.content.iter_any()), headers, reply)


async def chained(head: bytes, rest: AsyncIterable[bytes]) -> AsyncGenerator[bytes, None]:
    if head:
        yield head
    async for chunk in rest:
        yield chunk


async def _peek(body: aiohttp.StreamReader) -> bytes:
    head = b""
    while len(head) < PEEKED and _MAY_BE_TEXT.match(head) and (chunk := await body.readany()):
        head += chunk
    return head


async def _listed(site: Site, reply: aiohttp.ClientResponse, head: bytes) -> list[Segment] | None:
    is_m3u = _M3U.match(head)
    if not (is_m3u or (_MAY_BE_TEXT.match(head) and _MPD.search(head, 0, PEEKED))):
        return None
    manifest = head + await read_body(reply, LARGEST_MANIFEST)
    if not is_m3u:
        from soundpost_plugins.stream import dash

        if segments := await in_thread(dash.recording, reply.url, manifest):
            return segments
        raise SourceError("The DASH manifest names no segments")
    if not hls.is_hls(text := manifest.decode("utf-8-sig", "replace")):
        raise SourceError("It is a list of other files or streams, not audio")
    return hls_reading.recording(await hls_reading.media_playlist(site, reply.url, text))


async def _joined(site: Site, segments: list[Segment], largest: int) -> AsyncGenerator[bytes, None]:
    size = 0
    for segment in segments:
        async with aclosing(site.chunks(segment)) as chunks:
            async for chunk in chunks:
                if (size := size + len(chunk)) > largest:
                    raise SourceError(
                        f"Its segments come to more than the limit of {largest} bytes"
                    )
                yield chunk


async def _unpacked(ctx: Context[Any], joined: AsyncIterator[bytes]) -> AsyncGenerator[bytes, None]:
    """Few players take MPEG-TS, or a tag before every segment. Other segments add up to a file."""
    head = await head_of(joined)
    audio: AsyncIterator[bytes] = chained(head, joined)
    if sniffing.audio_format(head) in ("ts", "aac", "mp3"):
        audio = await ctx.hooks.first(hookspecs.transcode_stream, audio, None, live=False) or audio
    assert isinstance(audio, AsyncGenerator)  # the host wraps any answer in one
    try:
        async with aclosing(audio):
            async for chunk in audio:
                yield chunk
    except Invalid as error:
        raise SourceError(f"Its segments are not audio: {error}") from None
