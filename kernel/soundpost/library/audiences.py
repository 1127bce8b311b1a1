"""Songs that are kept for certain users. Everything here runs inside a transaction.

A song's or an album's `audience` is the key of a set of users, or 0 for everyone.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from soundpost.library import counting
from soundpost.library.criteria import Viewer
from soundpost.library.names import name_digest
from soundpost.library.schema import AudienceRow, SongRow
from soundpost.tables import sql_rows_in, sql_value

EVERYONE = 0


def assign(users: Mapping[int, Collection[int] | None]) -> list[int]:
    """Give each song those users' ids, or with None everyone. Return the songs that changed."""
    sets = {id: None if ids is None else frozenset(ids) for id, ids in users.items()}
    keys = {each: EVERYONE if each is None else _key(each) for each in set(sets.values())}
    old = sql_rows_in("SELECT id, audience FROM song WHERE id IN ({})", users)
    changed = [id for id, key in old if key != keys[sets[id]]]
    counting.before_change("song", changed)
    SongRow.update_rows(["audience"], [(keys[sets[id]], id) for id in changed])
    return changed


def kept_for(song_ids: Iterable[int]) -> dict[int, set[int]]:
    """The users of those songs that are not everyone's."""
    kept = "SELECT id, audience FROM song WHERE id IN ({}) AND audience <> 0"
    keys = dict(sql_rows_in(kept, song_ids))
    users = _users(set(keys.values()))
    return {id: set(users[key]) for id, key in keys.items()}


def united(keys: Iterable[int]) -> int:
    """The audience of all who are in one of these."""
    distinct = set(keys)
    if EVERYONE in distinct or len(distinct) == 1:
        return min(distinct)
    return _key(frozenset[int]().union(*_users(distinct).values()))


def unite(song_ids: Sequence[int]) -> None:
    """Before a merge. Whoever had one of the songs has them all."""
    old = kept_for(song_ids)
    users = set[int]().union(*old.values()) if len(old) == len(song_ids) else None
    assign(dict.fromkeys(song_ids, users))


def outsider(viewer: Viewer) -> int | None:
    """The viewer's user, if there may be songs that are kept from them."""
    are_any_kept = viewer.in_person and sql_value("SELECT MAX(audience) FROM song")
    return viewer.user_id if are_any_kept else None


def sees_all(viewer: Viewer) -> bool:
    """Whether it is certain that every song exists for a viewer."""
    return not viewer.sees and outsider(viewer) is None


def includes(audience: str, user_id: int) -> str:
    """The test of a column. With `CASE`, no database starts from an index of that."""
    theirs = f"SELECT key FROM audience WHERE user_id = {user_id:d}"
    return f"CASE WHEN {audience} = {EVERYONE} THEN TRUE ELSE {audience} IN ({theirs}) END"


def has(table: str, id: str, user_id: int) -> str:
    """The same for the song or the album that another table's column names."""
    test = includes("own.audience", user_id)
    return f"(SELECT {test} FROM {table} AS own WHERE own.id = {id})"


def _key(users: frozenset[int]) -> int:
    key = name_digest(str(sorted(users)))
    AudienceRow.insert_rows(["key", "user_id"], ((key, id) for id in users - _users([key])[key]))
    return key


def _users(keys: Iterable[int]) -> dict[int, set[int]]:
    users = defaultdict(set)
    for key, id in sql_rows_in("SELECT key, user_id FROM audience WHERE key IN ({})", keys):
        users[key].add(id)
    return users
