"""Fetching what a manifest names. Every request goes through the guarded client."""

import re
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, aclosing
from typing import NamedTuple

import aiohttp
from attrs import field, frozen
from yarl import URL

from soundpost import SourceError, open_url, read_body
from soundpost_plugins.stream import sniffing

TIMEOUT = aiohttp.ClientTimeout(total=None, connect=10, sock_read=30)
LARGEST_MANIFEST = 4 * 2**20
MOST_SEGMENTS = 50_000
KEY_SIZE = 16
# Any other header may be a credential, which is only for the server that it was given for.
HARMLESS_HEADERS = {"accept-encoding", "accept-language", "origin", "referer", "user-agent"}
_PAGE = re.compile(rb'\s*(<!doctype|<html|<\?xml|\{\s*"\w+"\s*:)', re.IGNORECASE)


class Segment(NamedTuple):
    url: URL
    span: range | None = None
    key: URL | None = None  # for AES-128
    iv: bytes = b""


def resolve(base: URL, reference: str) -> URL:
    try:
        is_tidy = reference.isascii() and " " not in reference  # else a signature could break
        return base.join(URL(reference, encoded=is_tidy))
    except (ValueError, IndexError):
        raise SourceError("The playlist holds a malformed address") from None


async def head_of(chunks: AsyncIterator[bytes]) -> bytes:
    """Take enough from the start to tell what it is."""
    head = b""
    while len(head) < sniffing.ENOUGH and (chunk := await anext(chunks, None)) is not None:
        head += chunk
    return head


def require_few(segments: int) -> None:
    if segments > MOST_SEGMENTS:
        raise SourceError(f"The manifest has more than the limit of {MOST_SEGMENTS:,} segments")


@frozen
class Site:
    """Where a manifest was asked for, with the headers and any login that it took."""

    http: aiohttp.ClientSession
    address: str = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)

    def _is_home(self, url: URL) -> bool:
        try:
            return url.origin() == URL(self.address).origin()
        except ValueError:
            return False

    def with_login(self, url: URL) -> URL:
        if not self._is_home(url) or url.user:
            return url
        asked = URL(self.address)
        return url.with_user(asked.user).with_password(asked.password)

    def _open(
        self, url: URL, span: range | None = None
    ) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
        is_home = self._is_home(url)
        headers = {
            name: value
            for name, value in self.headers.items()
            if is_home or name.lower() in HARMLESS_HEADERS
        }
        if span is not None:
            headers["Range"] = f"bytes={span.start}-{span.stop - 1}"
        return open_url(self.http, self.with_login(url), headers=headers, timeout=TIMEOUT)

    async def playlist(self, url: URL) -> tuple[URL, str]:
        """Its address after any redirects, and its text."""
        async with self._open(url) as reply:
            body = await read_body(reply, LARGEST_MANIFEST)
            return reply.url, body.decode("utf-8-sig", "replace")

    async def chunks(self, segment: Segment) -> AsyncGenerator[bytes, None]:
        """A segment that is not there in full is an error, and never a gap."""
        arriving = self._decrypted(segment) if segment.key else self._sent(segment)
        async with aclosing(arriving):
            if not (head := await head_of(arriving)):
                raise SourceError("A segment is empty")
            if _PAGE.match(head):
                raise SourceError("A segment is a web page, not audio")
            yield head
            async for chunk in arriving:
                yield chunk

    async def _sent(self, segment: Segment) -> AsyncGenerator[bytes, None]:
        async with self._open(segment.url, span := segment.span) as reply:
            sent = reply.headers.get("Content-Range", "")
            if span is not None and not sent.startswith(f"bytes {span.start}-{span.stop - 1}/"):
                raise SourceError(f"{reply.url.host} did not send the byte range of a segment")
            async for chunk in reply.content.iter_any():
                yield chunk

    async def _decrypted(self, segment: Segment) -> AsyncGenerator[bytes, None]:
        from cryptography.hazmat.primitives import padding
        from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

        assert segment.key
        async with self._open(segment.key) as reply:
            key = await read_body(reply, LARGEST_MANIFEST)
        try:
            cipher = Cipher(algorithms.AES128(key), modes.CBC(segment.iv)).decryptor()
            unpadder = padding.PKCS7(8 * KEY_SIZE).unpadder()
            async with aclosing(self._sent(segment)) as chunks:
                async for chunk in chunks:
                    yield unpadder.update(cipher.update(chunk))
            yield unpadder.update(cipher.finalize()) + unpadder.finalize()
        except ValueError:
            raise SourceError("A segment cannot be decrypted with its key") from None
