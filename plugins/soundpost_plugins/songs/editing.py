"""The owner's changes to songs."""

import asyncio
from typing import Any

import attrs

from soundpost import (
    Catalogue,
    Conflict,
    Invalid,
    Song,
    checked_text,
    checked_url,
    without_secrets,
)

OWN_ROUTES = "/api/v1/songs/"
_OTHER_SOURCES = (
    "plugin",
    "source_data",
    "dedup_key",
    "substitute_plugin",
    "substitute_key",
    "substitute_data",
)


@attrs.frozen(kw_only=True)
class SongEdit:
    """A field that is left out keeps its value."""

    title: str
    artist: str | None = None
    album: str | None = None
    url: str | None = None
    cover_url: str | None = None
    is_live: bool | None = None
    is_video: bool | None = None


async def edit(songs: Catalogue, id: int, change: SongEdit) -> Song:
    song = await songs.get(id)
    values: dict[str, Any] = attrs.asdict(change, filter=lambda _, value: value is not None)
    for field in values.keys() & {"title", "artist", "album"}:
        values[field] = checked_text(values[field], field, required=field == "title")
    url, cover_url = values.pop("url", "").strip(), values.pop("cover_url", None)
    source: dict[str, Any] = {}
    if url and _is_new(url, song.url):
        if song.type == "local":
            raise Invalid("url cannot be set on a local song")
        # The address is now its origin, whatever plugin, substitute or length it had.
        source = dict.fromkeys(_OTHER_SOURCES, "") | {"url": checked_url(url, "url")}
        # A pin on the substitute goes with it.
        source |= {"duration": 0.0, "pinned": song.pinned and not song.substitute}
    if cover_url is not None and _is_new(cover_url := cover_url.strip(), song.cover_url):
        values["cover_url"] = cover_url and checked_url(cover_url, "cover_url", or_route=True)
    # Healing changes a song's source too, so that is not marked as the owner's for good.
    if source:
        await songs.update(id, source)
    return await songs.update(id, values, by_owner=True)


def _is_new(sent: str, stored: str) -> bool:
    """A player may send back a song as it got it: masked, and with addresses that point here."""
    return sent not in (stored, without_secrets(stored)) and not sent.startswith(OWN_ROUTES)


async def delete(songs: Catalogue, ids: list[int], *, with_files: bool) -> int:
    """Delete songs and return how many. One whose file cannot be deleted stays."""
    if not with_files:
        return len(await songs.delete(ids))

    async def delete_both() -> int:
        found = await songs.many(dict.fromkeys(ids))
        refused = await asyncio.to_thread(_delete_files, found)
        deleted = await songs.delete(song.id for song in found if song.id not in refused)
        if refused:
            kept = f"{len(deleted)} deleted and {len(refused)} kept"
            raise Conflict(f"Cannot delete {next(iter(refused.values()))} ({kept})")
        return len(deleted)

    return await asyncio.shield(delete_both())


def _delete_files(songs: list[Song]) -> dict[int, str]:
    refused = {}
    for song in songs:
        try:
            if song.path:
                song.path.unlink(missing_ok=True)
        except OSError as error:
            refused[song.id] = f"{song.file_path}: {error.strerror}"
    return refused
