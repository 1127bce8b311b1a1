"""Counting artists without reading them all. Everything here runs inside a transaction.

One artist may have songs of several classes, so their number is no sum of stored counts. But
artists who have the same roles on the same classes of song and album pass the same tests, for
every viewer. Those have the same `class_key`, and one of them answers for all.
"""

from collections import defaultdict
from collections.abc import Iterable

from soundpost.library.names import name_digest
from soundpost.library.schema import ArtistRow
from soundpost.tables import sql_rows, sql_rows_in

FIELDS = frozenset({"role", "is_album_artist", "is_spoken", "is_book", "is_episode"})
"""What is the same for all the artists of a class."""

_CREDITS = """
    SELECT key, subject, value, audience, seen_by, kind FROM stored_count
    WHERE subject IN ('song', 'album') AND facet = 'credits' AND key IN ({})"""


def sizes() -> dict[int, int]:
    """The id of one artist of each class, and how many the class has."""
    return dict(sql_rows("SELECT MIN(id), COUNT(*) FROM artist GROUP BY class_key"))


def misfiled(ids: Iterable[int] | None = None) -> dict[int, int]:
    """Those of these artists, or of all, whose stored counts give them another key than theirs."""
    every = "SELECT id, class_key FROM artist"
    old = dict(sql_rows(every) if ids is None else sql_rows_in(every + " WHERE id IN ({})", ids))
    credits = defaultdict(set)
    for key, *credit in sql_rows_in(_CREDITS, map(str, old)):
        credits[int(key)].add(tuple(credit))
    new = {id: name_digest(str(sorted(credits[id]))) if id in credits else 0 for id in old}
    return {id: key for id, key in new.items() if key != old[id]}


def refile(ids: Iterable[int] | None = None) -> None:
    ArtistRow.update_rows(["class_key"], [(key, id) for id, key in misfiled(ids).items()])
