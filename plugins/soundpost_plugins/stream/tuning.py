"""Finding a station's audio behind its address, by what each answer holds and not by its name."""

import asyncio
from contextlib import AsyncExitStack
from typing import NamedTuple

import aiohttp
from yarl import URL

from soundpost import SourceError, open_url, read_body
from soundpost_plugins.stream import hls, hls_reading, sniffing, station_lists
from soundpost_plugins.stream.formats import content_type
from soundpost_plugins.stream.segments import TIMEOUT, Site, resolve

# Anything else could be a page, which would run with this server's origin.
MEDIA_TYPES = ("audio/", "video/", "application/ogg", "application/octet-stream")
AS_IT_IS = {"Accept-Encoding": "identity"}
LARGEST_PLAYLIST = 2**20
MOST_ADDRESSES = 12  # of one station, lists and mirrors together
MIRROR_WAIT = 4  # seconds that a mirror has to answer, unless it is the last
SNIFFED = 8  # bytes
UNPLAYABLE = ("ts", "wma")  # in browsers and most apps


class Reply(NamedTuple):
    """A station's answer: the text of a `playlist`, or audio of which `head` has been read."""

    site: Site
    response: aiohttp.ClientResponse
    head: bytes
    playlist: str | None
    segments: hls_reading.Playlist | None = None

    @property
    def format(self) -> str | None:
        return sniffing.audio_format(self.head)

    @property
    def content_type(self) -> str:
        """What the station says, unless the audio itself shows that to be no use."""
        said = self.response.content_type
        is_fit = said.startswith(("audio/", "video/", "application/ogg"))
        is_fit = is_fit and not said.endswith(station_lists.TYPES)
        return content_type(self.format) if self.format and not is_fit else said

    def resolve(self, reference: str) -> URL:
        """An address in the playlist. It gets the station's login if it is on the same server."""
        return self.site.with_login(resolve(self.response.url, reference))


class Tuner:
    """For one request. The stream that it finds stays open until `stack` closes."""

    def __init__(self, http: aiohttp.ClientSession, stack: AsyncExitStack) -> None:
        self._http = http
        self._stack = stack
        self._tried: set[str] = set()

    async def tune_in(
        self, address: str, headers: dict[str, str], *, follow_hls: bool, wait: float | None = None
    ) -> Reply:
        """Audio or HLS: at the address or, if that is a list, in its first entry that has any."""
        self._tried.add(address)
        reply = await self.open(address, headers, wait)
        if reply.playlist is None:
            if reply.head and reply.content_type.startswith(MEDIA_TYPES):
                return reply
            reply.response.close()
            if reply.content_type.startswith(MEDIA_TYPES):
                raise SourceError("The radio sends nothing")
            raise SourceError(f"The radio sends {reply.content_type!a:.60}, which is not audio")
        if hls.is_hls(reply.playlist):
            return await _with_segments(reply, reply.playlist) if follow_hls else reply
        failure = SourceError("The radio's playlist names no stream")
        entries = station_lists.streams_in(reply.playlist)[:MOST_ADDRESSES]
        for entry in entries:
            try:
                mirror = str(reply.resolve(entry))
                if mirror not in self._tried and len(self._tried) < MOST_ADDRESSES:
                    patience = wait if entry == entries[-1] else MIRROR_WAIT
                    return await self.tune_in(mirror, headers, follow_hls=follow_hls, wait=patience)
            except SourceError as error:
                failure = error
        raise failure

    async def open(self, address: str, headers: dict[str, str], wait: float | None = None) -> Reply:
        site = Site(self._http, address, AS_IT_IS)
        try:
            async with asyncio.timeout(wait), AsyncExitStack() as attempt:
                opening = open_url(self._http, address, headers=headers | AS_IT_IS, timeout=TIMEOUT)
                response = await attempt.enter_async_context(opening)
                try:
                    head = await response.content.readexactly(SNIFFED)
                except asyncio.IncompleteReadError as end:
                    head = end.partial
                if station_lists.is_list(response, head):
                    import chardet

                    body = head + await read_body(response, LARGEST_PLAYLIST)
                    text = body.decode(chardet.detect(body)["encoding"] or "utf-8", "replace")
                    return Reply(site, response, b"", text)
                self._stack.push_async_exit(attempt.pop_all())
                return Reply(site, response, head, None)
        except TimeoutError:
            raise SourceError(f"The radio did not answer within {wait} s") from None
        except SourceError as error:  # its 404 is not ours
            raise SourceError(f"The radio cannot be reached: {error}") from None


async def _with_segments(reply: Reply, playlist: str) -> Reply:
    try:
        segments = await hls_reading.media_playlist(reply.site, reply.response.url, playlist)
    except SourceError as error:
        raise SourceError(f"The radio does not play: {error}") from None
    return reply._replace(segments=segments)
