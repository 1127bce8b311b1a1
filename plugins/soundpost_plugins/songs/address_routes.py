"""Trying a link's or a radio's address before it is stored."""

import asyncio
import re
from typing import Literal

from attrs import frozen

from soundpost import (
    Context,
    Identity,
    NoSettings,
    Source,
    SourceError,
    checked_url,
    library,
    open_url,
    route,
)
from soundpost.library import Has, Where
from soundpost_plugins.songs.api import SongJson

PATIENCE = 8
PEEKED = 256
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", re.IGNORECASE)


@frozen
class Address:
    url: str
    type: Literal["remote", "radio"] = "remote"


@frozen(kw_only=True)
class AddressVerdict:
    """`known` has this address already. `problem` says why it would not play."""

    known: SongJson | None = None
    problem: str = ""


class AddressRoutes:
    ctx: Context[NoSettings]

    @route("POST /songs/check-address", access="add_remote_songs")
    async def check_address(self, body: Address, identity: Identity) -> AddressVerdict:
        """Say whether an address is in the library, or else whether it answers. Nothing changes."""
        identity.user.require_source("")
        url = checked_url(body.url, "url")
        has_it = Has("copy", Where("digest", "is", Source(url=url).digest))
        same = library.songs(identity.viewer).where(Where("type", "is", body.type), has_it)
        if known := await self.ctx.store.read(lambda: same.all(slice(1))):
            return AddressVerdict(known=SongJson.of(known[0], self.ctx.services))
        try:
            async with asyncio.timeout(PATIENCE), open_url(self.ctx.http, url) as reply:
                head = await reply.content.readexactly(PEEKED)
        except asyncio.IncompleteReadError as short:
            head = short.partial
        except TimeoutError:
            return AddressVerdict(problem=f"It did not answer within {PATIENCE} s")
        except SourceError as error:
            told = str(error) if identity.user.may("administrator") else error.discreet_message
            return AddressVerdict(problem=self.ctx.redact(told))
        if not head or _WEB_PAGE.match(head):
            return AddressVerdict(problem="It is a web page, not audio" if head else "It is empty")
        return AddressVerdict()
