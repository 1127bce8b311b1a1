"""Reading a feed, if it has changed."""

import asyncio
import json
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from aiohttp import ClientTimeout
from attrs import evolve, frozen
from yarl import URL

from soundpost import (
    Context,
    Invalid,
    Program,
    SourceError,
    checked_url,
    in_thread,
    open_url,
    read_body,
    structure,
)
from soundpost_plugins.books.api import Chapter

LARGEST_FEED = 64 * 2**20
TIMEOUT, PARSE_SECONDS = ClientTimeout(total=120, connect=15, sock_read=30), 60
ACCEPT = "application/rss+xml, application/atom+xml, application/xml, text/xml, */*;q=0.5"


@frozen(kw_only=True)
class Item:
    guid: str
    url: str
    title: str
    description: str
    published_at: float
    duration: float
    explicit: bool
    chapters: list[Chapter]
    chapters_url: str


@frozen(kw_only=True)
class Feed:
    """Its episodes are the newest first. `address` is where to ask next time."""

    title: str
    author: str
    description: str
    cover_url: str
    new_url: str
    episodes: list[Item]
    address: str = ""
    etag: str = ""
    modified: str = ""


def feed_url(text: str) -> str:
    """Take an address as people paste it, also from a "subscribe" link, or raise `Invalid`."""
    text = re.sub(r"(?i)^(feed|itpc|pcast|podcast):(//)?", "", text.strip())
    lacks_scheme = re.match(r"[\w-]+(\.[\w-]+)+(:\d+)?([/?]|$)", text)
    return checked_url(f"https://{text}" if lacks_scheme else text, "The feed")


def web_url(text: str) -> str:
    """An address from a feed, or blank for one that is not http or https."""
    with suppress(Invalid):
        return checked_url(text, "url")
    return ""


def with_login(url: str, feed_address: str) -> str:
    """A feed's login also opens the files on its own server."""
    file, feed = URL(url), URL(feed_address)
    if feed.user and not file.user and file.origin() == feed.origin():
        return str(file.with_user(feed.user).with_password(feed.password))
    return url


async def read(
    ctx: Context[Any], url: str, address: str, etag: str = "", modified: str = ""
) -> Feed | None:
    """Read the feed `url` at its present `address`. None means that it has not changed."""
    feed = await _read(ctx, url, address, {"If-None-Match": etag, "If-Modified-Since": modified})
    if feed and (new := web_url(feed.new_url)) and new != feed.address:
        with suppress(SourceError):  # it moves only to where there is a feed
            moved = await _read(ctx, url, new, {})
            return moved if moved and moved.episodes else feed
    return feed


async def _read(
    ctx: Context[Any], url: str, address: str, conditions: dict[str, str]
) -> Feed | None:
    headers = {name: value for name, value in conditions.items() if value}
    async with open_url(
        ctx.http, address, headers=headers | {"Accept": ACCEPT}, timeout=TIMEOUT
    ) as reply:
        if reply.status == 304 and headers:
            return None
        content = await read_body(reply, LARGEST_FEED)
    is_permanent = {step.status for step in reply.history} <= {301, 308}
    if reply.history and is_permanent and not URL(address).user:  # a redirect drops the login
        address = str(reply.url)
    etag, modified = (reply.headers.get(name, "") for name in ("ETag", "Last-Modified"))
    etag, modified = (text if text.isascii() else "" for text in (etag, modified))
    return evolve(await _parse(ctx, url, content), address=address, etag=etag, modified=modified)


async def _parse(ctx: Context[Any], url: str, content: bytes) -> Feed:
    async def chunks() -> AsyncIterator[bytes]:
        yield f"{url}\n".encode()  # not as an argument, where other users could see its token
        yield content

    try:
        async with asyncio.timeout(PARSE_SECONDS):
            output = await Program(ctx.python_command("soundpost_podcasts.parsing")).read(chunks())
    except TimeoutError:
        raise SourceError(f"The feed could not be read within {PARSE_SECONDS} s") from None
    except Invalid as error:
        if re.match(rb"(?i)\W*(doctype )?html", content[:200]):
            raise SourceError("That is a web page. Look on it for a link to its RSS feed") from None
        raise SourceError(f"That is not a well-formed RSS or Atom feed ({error})") from None
    feed: Feed = await in_thread(lambda: structure(json.loads(output), Feed, "feed"))
    return feed
