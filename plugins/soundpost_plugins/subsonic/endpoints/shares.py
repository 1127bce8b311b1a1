"""Share links, which are the same ones as in the rest of the server."""

import time

from soundpost import Invalid
from soundpost_plugins.shares.api import DAY, MOST_SONGS, SHARES, USUAL_DAYS, Kind, Share
from soundpost_plugins.subsonic import ids
from soundpost_plugins.subsonic.bundles import bundle_named, kind_of
from soundpost_plugins.subsonic.call import Answer, Call, endpoint
from soundpost_plugins.subsonic.documents import Document, without_blanks
from soundpost_plugins.subsonic.links import origin
from soundpost_plugins.subsonic.views import when

WHOLE: dict[str, Kind] = {"album": "album", "playlist": "playlist"}


async def _listing(call: Call, shares: list[Share]) -> Answer:
    def describe(share: Share) -> Document:
        optional = {
            "description": share.description,
            "expires": share.expires_at and when(share.expires_at),
            "lastVisited": share.visited_at and when(share.visited_at),
        }
        return {
            "id": f"share-{share.id}",
            "url": origin(call.request) + share.path,
            "username": share.user.name,
            "created": when(share.created_at),
            "visitCount": share.visit_count,
            **without_blanks(optional),
            "entry": call.entries(share.song_ids),
        }

    return await call.answer(lambda: {"shares": {"share": list(map(describe, shares))}}, slow=True)


def _expiry(call: Call) -> float | None:
    return call.number("expires") / 1000 if call.text("expires") else None


@endpoint("getShares", access="guest")
async def get_shares(call: Call) -> Answer:
    shares = call.ctx.services.find(SHARES)  # apps ask at every sync
    return await _listing(call, await shares.all(call.user) if shares else [])


@endpoint("createShare", access="share")
async def create_share(call: Call) -> Answer:
    shares, expiry = call.ctx.services.get(SHARES), _expiry(call)
    named = list(dict.fromkeys(call.each("id"))) or [call.required("id")]
    origin(call.request)  # which may refuse, and must then do so before there is a link
    kind: Kind = WHOLE.get(kind_of(named[0]), "songs") if len(named) == 1 else "songs"
    share = await shares.create(
        call.user,
        kind,
        await _songs_in(call, named) if kind == "songs" else [ids.number_in(named[0], kind)],
        expires_at=time.time() + USUAL_DAYS * DAY if expiry is None else expiry,
        description=call.text("description"),
    )
    return await _listing(call, [share])


async def _songs_in(call: Call, named: list[str]) -> list[int]:
    songs: list[int] = []
    for id in named:
        songs += (await bundle_named(call, id)).song_ids
        if len(songs) > MOST_SONGS:
            raise Invalid(f"A link may have at most {MOST_SONGS:,} songs")
    return list(dict.fromkeys(songs))


@endpoint("updateShare", access="share")
async def update_share(call: Call) -> Document:
    await call.ctx.services.get(SHARES).change(
        call.user,
        ids.number_in(call.required("id"), "share"),
        expires_at=_expiry(call),
        description=call.parameters.get("description"),
    )
    return {}


@endpoint("deleteShare", access="guest")
async def delete_share(call: Call) -> Document:
    id = ids.number_in(call.required("id"), "share")
    await call.ctx.services.get(SHARES).revoke(call.user, id)
    return {}
