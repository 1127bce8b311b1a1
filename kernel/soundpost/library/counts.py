"""Answering from the stored counts, where they have the answer. It runs inside a transaction."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from attrs import frozen

from soundpost.library import audiences, counting
from soundpost.library.columns import CLASS_FIELDS, YEAR_FIELDS
from soundpost.library.criteria import (
    OWNER,
    Criterion,
    HasWords,
    InScope,
    Viewer,
    Where,
    fields_in,
)
from soundpost.library.fields import fields_that_are, is_one_value
from soundpost.library.indexes import CLASS
from soundpost.library.names import artist_id, tag_key
from soundpost.library.statement import Statement
from soundpost.library.viewing import in_scope
from soundpost.tables import sql_rows, sql_rows_in

Total = tuple[Literal["count", "distinct", "sum", "min", "max"], str]
ENDLESS = 2**62
COUNT: Total = ("count", "id")
_LISTED = frozenset(field.name for field in fields_that_are("listed"))
_ROLES = frozenset(field.name for field in fields_that_are("credited"))


@frozen
class Counts:
    """Those of the songs, albums or copies of a viewer that pass some tests of the counts' rows."""

    subject: str
    viewer: Viewer
    tests: tuple[Criterion, ...] = ()
    facet: str = ""

    def count(self) -> int:
        return int(self.amounts(self.facet, [])[0][0] or 0)

    def amounts(self, facet: str, by: Sequence[str], most: int = ENDLESS) -> list[Any]:
        """Rows of the values of `by`, and then the amount."""
        statement = self._statement(facet)
        groups = list(map(statement.field, by))
        sql = statement.select([*groups, "SUM(amount)"]) + self._seen()
        if groups:
            sql += " GROUP BY {0} ORDER BY {0}".format(", ".join(groups))
        return sql_rows(f"{sql} LIMIT ?", *statement.values, most)

    def classes(self) -> tuple[list[Any], int]:
        """The classes that pass, each with its amount, and the amount of the whole library."""
        whole = "SELECT SUM(amount) FROM stored_count WHERE subject = 'song' AND facet = ''"
        statement = self._statement("")
        sql = statement.select([*CLASS, "amount", f"({whole})"]) + self._seen()
        rows = sql_rows(sql, *statement.values)
        return [row[:-1] for row in rows], rows[0][-1] if rows else 0

    def blocks(self) -> dict[int, int]:
        """The first id of each block of ids that has songs, and how many it has."""
        return {int(first): amount for first, amount in self.amounts("blocks", ["key"])}

    def blocks_before(self, place: int, *, down: bool) -> tuple[int, int]:
        """How many songs are in the blocks of ids before a place, and those blocks' last id."""
        passed = last = 0
        for first, amount in sorted(self.blocks().items(), reverse=down):
            if passed + amount > place:
                break
            passed, last = passed + amount, first if down else first + counting.BLOCK - 1
        return passed, last

    def totals(self, totals: Sequence[Total], by: Sequence[str]) -> list[Any] | None:
        """As `Selection.totals` gives them, or None."""
        if self.subject != "song" or self.facet:
            return [(self.count(),)] if (tuple(totals), tuple(by)) == ((COUNT,), ()) else None
        if len(by) == 1 and by[0] in _LISTED | _ROLES:
            return self._by_value(totals, by[0])
        if by and set(by) <= YEAR_FIELDS and tuple(totals) == (COUNT,):
            return self.amounts("years", by)
        if not set(by) <= CLASS_FIELDS or not all(self._has(each, by) for each in totals):
            return None
        groups = self.amounts("", by)
        columns = [self._total(each, by, groups) for each in totals]
        return [(*row[:-1], *(column[at] for column in columns)) for at, row in enumerate(groups)]

    def _has(self, total: Total, by: Sequence[str]) -> bool:
        if total[0] == "distinct":
            return not by and total[1] in _LISTED | _ROLES
        return total in (COUNT, ("sum", "duration"), ("sum", "file_size"))

    def _total(self, total: Total, by: Sequence[str], groups: list[Any]) -> list[Any]:
        function, facet = total
        if total == COUNT:
            return [row[-1] or 0 for row in groups]
        if function == "distinct":
            statement = self._statement(facet)
            sql = statement.select(["COUNT(DISTINCT key)"]) + self._seen()
            return list(sql_rows(sql, *statement.values)[0])
        if facet == "file_size" and self.viewer.sees and not self.viewer.is_administrator:
            facet = "own_file_size"  # they are not told of substitutes
        sums = {row[:-1]: row[-1] or 0 for row in self.amounts(facet, by)}
        found = ((sums.get(row[:-1], 0), row[-1]) for row in groups)
        return [songs and (sum / 1e6 if facet == "duration" else sum) for sum, songs in found]

    def _by_value(self, totals: Sequence[Total], field: str) -> list[Any] | None:
        on_albums: Total = ("distinct", "album_id")
        albums = stored("album", self.viewer, self.tests) if field in _LISTED else None
        if not set(totals) <= ({COUNT, on_albums} if albums else {COUNT}):
            return None
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for key, value, amount in self.amounts(field, ["key", "value"]):
            spellings[key][value] = amount
        if field in _ROLES:
            names = sql_rows_in("SELECT id, name FROM artist WHERE id IN ({})", map(int, spellings))
            shown = {str(id): name for id, name in names}
        else:
            shown = {key: max(each, key=each.__getitem__) for key, each in spellings.items()}
        columns = {COUNT: {key: each.total() for key, each in spellings.items()}}
        if albums and on_albums in totals:  # so it is the length of that value's list of albums
            columns[on_albums] = dict(albums.amounts(field, ["key"]))
        return [(shown[key], *(columns[each].get(key, 0) for each in totals)) for key in shown]

    def _statement(self, facet: str) -> Statement:
        which = [Where("subject", "is", self.subject), Where("facet", "is", facet)]
        if facet in _ROLES:
            which[1:] = Where("facet", "is", "credits"), Where("value", "is", facet)
        return Statement("count", OWNER, (*which, *self.tests), with_missing=True)

    def _seen(self) -> str:
        key = self.viewer.sees.key if isinstance(self.viewer.sees, InScope) else 0
        sql = f" AND {in_scope('song', key)}" if key else ""
        if self.subject == "album":
            sql = f" AND seen_by = {key:d}"
        if self.viewer.in_person:
            sql += f" AND {audiences.includes('audience', self.viewer.user_id)}"
        return sql


def is_of_class(test: Criterion) -> bool:
    return fields_in(test) <= CLASS_FIELDS


def stored(subject: str, viewer: Viewer, tests: Iterable[Criterion]) -> Counts | None:
    """The counts of what passes all the tests: any of its class, and those of one facet."""
    if subject not in ("song", "album") or not counting.are_settled():
        return None
    if viewer.sees and not isinstance(viewer.sees, InScope):
        return None
    of_class = CLASS_FIELDS - ({"type", "has_cover"} if subject == "album" else set())
    facet, rewritten = "", []
    for test in tests:
        if (fields := fields_in(test)) <= of_class:
            rewritten.append(test)
        elif fields <= of_class | _years_of(subject) and facet in ("", "years"):
            facet = "years"
            rewritten.append(test)
        elif not facet and (found := _facet_and_key(subject, test)):
            facet = found[0]
            rewritten.append(Where("key", "is", found[1]))
        else:
            return None
    return Counts(subject, viewer, tuple(rewritten), facet)


def _years_of(subject: str) -> frozenset[str]:
    return YEAR_FIELDS - {"decade"} if subject == "album" else YEAR_FIELDS


def _facet_and_key(subject: str, test: Criterion) -> tuple[str, str] | None:
    match test:
        case HasWords([[letters]]) if len(letters) <= 2:
            return "letters", letters
        case Where(field, "is", value) if is_one_value(field, value):
            if field in _LISTED:
                return field, tag_key(value)
            if subject == "song" and field in _ROLES:
                return field, str(artist_id(value))
            if subject == "song" and field.endswith("_id") and field[:-3] in _ROLES:
                return field[:-3], str(value)
    return None
