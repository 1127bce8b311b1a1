"""Adding remote songs and radios."""

import re
from collections.abc import Sequence
from typing import Any

from attrs import evolve

from soundpost import (
    Forbidden,
    Invalid,
    NewRadio,
    NewRemoteSong,
    Song,
    TooLarge,
    User,
    check_unmasked,
    library,
    without_secrets,
)
from soundpost.library import Writer

LARGEST_BATCH = 10_000
_PLAY_ROUTE = re.compile(r"/api/v1/songs/([0-9]{1,18})/play")
_SOURCE_ROUTE = re.compile(r"/api/v1/(?:sources/)?([\w-]+)(?:/\w[\w.-]*)+(?:\?.*)?")


def add(writer: Writer, batch: Sequence[NewRadio], user: User, sources: list[str]) -> list[int]:
    """Add all of them, and return their ids. `sources` are the running ones."""
    if not batch:
        raise Invalid("The list of songs is empty")
    if len(batch) > LARGEST_BATCH:
        raise TooLarge(f"At most {LARGEST_BATCH} songs can be added at once")
    ids = set(map(_listed_id, batch))
    listed, merged = (
        {song.id: song for song in library.songs(user.viewer).load(ids)},
        library.merged_ids(ids),
    )
    copies = []
    for index, each in enumerate(batch):
        song = listed.get(merged.get(id := _listed_id(each), id))
        copies.append(copy := _as_stored(each, song).columns(f"body[{index}]."))
        check_unmasked(copy.get("source_data", "") + copy.get("dedup_key", ""), "source_data")
        if not user.may("administrator"):
            user.require_source(copy.get("plugin", ""))
            _check_routes(copy, sources)
    return writer.upsert(copies, update=user.may("administrator"))


def _check_routes(copy: dict[str, Any], sources: list[str]) -> None:
    """The server reads a route as an administrator, so others may name only a source's own."""
    for field in ("cover_url", "lyric_url"):
        if (address := copy.get(field, "")).startswith("/"):
            found = _SOURCE_ROUTE.fullmatch(address)
            if not (found and found[1] == copy.get("plugin") and found[1] in sources):
                raise Forbidden(f"Only an administrator may set {field} to this route")


def _listed_id(sent: NewRadio) -> int:
    return int(found[1]) if (found := _PLAY_ROUTE.match(sent.url or "")) else 0


def _as_stored(sent: NewRadio, song: Song | None) -> NewRadio:
    """Undo what listing did to a song that is posted back: the masks, and a substitute's fields."""
    if song is None:
        return sent
    # The fields are compared too, since the id may be another server's.
    if sent.source_url == without_secrets(song.url):
        sent = evolve(sent, source_url=song.url)
    if not isinstance(sent, NewRemoteSong):
        return sent
    if sent.lyric_remote_url == without_secrets(song.lyric_url):
        sent = evolve(sent, lyric_remote_url=song.lyric_url)
    in_use = song.substitute or song.origin
    if (sent.plugin_entry_path, sent.source_data) == (
        in_use.plugin,
        without_secrets(in_use.source_data),
    ):
        plugin, data, key = song.plugin, song.source_data, song.dedup_key
        sent = evolve(sent, plugin_entry_path=plugin, source_data=data, dedup_key=key)
    return sent
