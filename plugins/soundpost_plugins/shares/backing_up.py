"""One user's links in a backup."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from attrs import Factory, field, frozen

from soundpost import BackupSongs, Invalid, checked_text
from soundpost_plugins.shares.api import MOST_SONGS, Kind
from soundpost_plugins.shares.service import checked_time
from soundpost_plugins.shares.tables import ShareRow, add_share, songs_of, with_tracks

MOST_VISITS = 10**9
_PLAIN = ("description", "download", "created_at", "expires_at", "visited_at", "visit_count")


@frozen(kw_only=True)
class Saved:
    kind: Kind
    token: str = field(default="", repr=False)
    playlist_id: int | None = None
    songs: list[Any] = Factory(list)
    description: str = ""
    download: bool = False
    created_at: float
    expires_at: float
    visited_at: float | None = None
    visit_count: int = 0


SHAPE = Iterable[Saved]


def export(songs: BackupSongs, with_secrets: bool) -> list[dict[str, Any]] | None:
    rows = ShareRow.select().where(ShareRow.user == songs.viewer.user_id)
    return [
        {
            **{name: getattr(row, name) for name in ("kind", "playlist_id", *_PLAIN)},
            **({"token": row.token} if with_secrets else {}),
            "songs": songs.entries(songs_of(row.id)),
        }
        for row in rows.order_by(ShareRow.id)
    ] or None


def restore(links: Iterable[Saved], songs: BackupSongs) -> dict[str, int]:
    """A link that is here stays as it is. One without its token gets a new address."""
    user_id = songs.viewer.user_id
    counts: Counter[str] = Counter()
    for index, saved in enumerate(links):
        _check(saved, f"shares[{index}].")
        if saved.token and ShareRow.get_or_none(token=saved.token):
            continue
        if twin := ShareRow.get_or_none(user=user_id, created_at=saved.created_at):
            twin.token = saved.token or twin.token  # it came from a backup without secrets
            twin.save()
            continue
        is_playlist = saved.kind == "playlist"
        playlist_id = songs.playlist_ids.get(saved.playlist_id or 0) if is_playlist else None
        ids = [] if is_playlist else with_tracks(songs.find_all(saved.songs))
        if not (ids or playlist_id):
            counts["shares_skipped"] += 1
            continue
        plain = {name: getattr(saved, name) for name in _PLAIN}
        add_share(ids, saved.token, user=user_id, kind=saved.kind, playlist_id=playlist_id, **plain)
        counts["shares_restored"] += 1
    return counts


def _check(saved: Saved, where: str) -> None:
    if not re.fullmatch("|[0-9a-f]{32}", saved.token):
        raise Invalid(f"{where}token must be 32 hexadecimal digits, or left out")
    if len(saved.songs) > MOST_SONGS:
        raise Invalid(f"{where}songs may have at most {MOST_SONGS:,} items")
    if not 0 <= saved.visit_count <= MOST_VISITS:
        raise Invalid(f"{where}visit_count is out of range")
    checked_text(saved.description, f"{where}description")
    for name in ("created_at", "expires_at", "visited_at"):
        checked_time(getattr(saved, name) or 0, where + name)
