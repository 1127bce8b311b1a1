"""Who may see and change a playlist. Everything here runs inside a store transaction."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from peewee import SQL, Select, fn

from soundpost import Forbidden, library, raw_rows_in
from soundpost.library import Viewer
from soundpost_plugins.playlists.api import Right
from soundpost_plugins.playlists.tables import BUILT_IN, ContributorRow, EntryRow, PlaylistRow


def kept_by(viewer: Viewer) -> Any:
    """The condition for a viewer's own playlists. Those that scans make are the administrators'."""
    own = PlaylistRow.user == viewer.user_id
    if viewer.is_administrator:
        return own | PlaylistRow.user.is_null()
    return own | PlaylistRow.id.in_(BUILT_IN)


def seen_by(viewer: Viewer) -> Any:
    """The condition for the playlists that exist for a viewer, unless `evaluation.is_withheld`."""
    named = ContributorRow.user == viewer.user_id
    is_open = PlaylistRow.id.in_(ContributorRow.select(ContributorRow.playlist).where(named))
    is_public: Any = PlaylistRow.public
    if viewer.sees:  # the name of a playlist of hidden songs would tell of them
        songs = library.songs(viewer).subquery("id").alias("seen")
        seen = EntryRow.select(SQL("1")).join(songs, on=songs.c.id == EntryRow.song)
        # A hidden folder may hold a further copy of a song that is seen.
        copies = library.copies(viewer).subquery("id").alias("named")
        its_copy = Select([copies], [SQL("1")]).where(copies.c.id == EntryRow.copy_id)
        is_here = EntryRow.copy_id.is_null() | fn.EXISTS(its_copy)
        has_one = fn.EXISTS(seen.where(EntryRow.playlist == PlaylistRow.id, is_here))
        is_public &= PlaylistRow.rules.is_null(False) | has_one
    return kept_by(viewer) | is_open | is_public


def must_see_a_song(viewer: Viewer, row: PlaylistRow) -> bool:
    """Whether it is one that exists for the viewer only if they do."""
    if not viewer.sees or owner_of(viewer, row) == viewer.user_id:
        return False
    return viewer.user_id not in contributors_of([row.id])[row.id]


def owner_of(viewer: Viewer, row: PlaylistRow) -> int:
    is_theirs = viewer.is_administrator or row.id in BUILT_IN
    return row.user_id or (viewer if is_theirs else library.owner()).user_id


def right_to(viewer: Viewer, row: PlaylistRow, contributors: Collection[int]) -> Right:
    if row.id in BUILT_IN:
        return "edit"
    if viewer.role == "guest":
        return "listen"
    if owner_of(viewer, row) == viewer.user_id:
        return "edit"
    return "add" if viewer.user_id in contributors and not row.rules else "listen"


def require(viewer: Viewer, row: PlaylistRow, needed: Right) -> Right:
    """Return what the viewer may do, or raise `Forbidden` if that is less than is needed."""
    right = right_to(viewer, row, contributors_of([row.id])[row.id])
    if right not in ("edit", needed):
        who = "a member" if viewer.role == "guest" else "its owner"
        raise Forbidden(f"Only {who} may change the playlist {row.name}")
    return right


def require_to_withdraw(viewer: Viewer, row: PlaylistRow) -> None:
    """An owner may take back what they shared, also one who is only a guest by now."""
    if owner_of(viewer, row) != viewer.user_id:
        require(viewer, row, "edit")


def contributors_of(ids: Collection[int]) -> dict[int, list[int]]:
    pairs = ContributorRow.select(ContributorRow.playlist, ContributorRow.user)
    found = defaultdict(list)
    for id, user_id in sorted(raw_rows_in(pairs, ContributorRow.playlist, ids)):
        found[id].append(user_id)
    return found


def open_to(row: PlaylistRow, user_ids: Collection[int]) -> None:
    ContributorRow.delete().where(ContributorRow.playlist == row.id).execute()
    others = set(user_ids) - {row.user_id}
    ContributorRow.insert_rows(["playlist_id", "user_id"], [(row.id, id) for id in others])
