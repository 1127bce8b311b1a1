"""Counting artists without reading them all. Everything here runs inside a transaction.

One artist may have songs of several classes, so their number is no sum of stored counts. But
artists who have the same roles on the same classes of song and album pass the same tests, for
every viewer. Those have the same `class_key`, and one of them answers for all.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from soundpost.library.names import name_digest
from soundpost.library.schema import ArtistRow
from soundpost.tables import sql_rows, sql_rows_in

UNCREDITED = 0  # the key of those who are on no song or album, and so are not counted
FIELDS = frozenset({"role", "is_album_artist", "is_spoken", "is_book", "is_episode"})
"""What is the same for all the artists of a class."""

_CREDITS = """
    SELECT key, subject, value, audience, seen_by, kind FROM stored_count
    WHERE subject IN ('song', 'album') AND facet = 'credits' AND key IN ({})"""


def sizes() -> dict[int, int]:
    """The id of one artist of each class, and how many the class has."""
    one = "SELECT MIN(id) FROM artist WHERE class_key = CAST(key AS BIGINT)"
    return dict(sql_rows(f"SELECT ({one}), amount FROM stored_count WHERE subject = 'artist'"))


def recount() -> dict[int, int]:
    """The size of each class, by its key."""
    return dict(sql_rows("SELECT class_key, COUNT(*) FROM artist GROUP BY class_key"))


def misfiled(ids: Iterable[int] | None = None) -> dict[int, tuple[int, int]]:
    """Those of these artists, or of all, whose credits call for another key, with both keys."""
    every = "SELECT id, class_key FROM artist"
    old = dict(sql_rows(every) if ids is None else sql_rows_in(every + " WHERE id IN ({})", ids))
    credits = defaultdict(set)
    for key, *credit in sql_rows_in(_CREDITS, map(str, old)):
        credits[int(key)].add(tuple(credit))
    new = {id: name_digest(str(sorted(own))) for id, own in credits.items()}
    keys = {id: (key, new.get(id, UNCREDITED)) for id, key in old.items()}
    return {id: both for id, both in keys.items() if both[0] != both[1]}


def refile(ids: Iterable[int] | None = None) -> Counter[int]:
    """Give artists the keys that their credits call for. Return by how much each class grows."""
    moves = misfiled(ids)
    ArtistRow.update_rows(["class_key"], [(new, id) for id, (_, new) in moves.items()])
    growth = Counter(new for _, new in moves.values())
    growth.subtract(old for old, _ in moves.values())
    return growth
