"""Choosing the index that a query starts from. Everything here runs inside a transaction.

A page of what is common is found soonest by walking the index of its order, and testing each row.
What is rare is found soonest from an index of its own, and then sorted. SQLite cannot tell which
is which, and nor can PostgreSQL for a search, so the stored counts or a small sample decide.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from math import sqrt
from typing import Any, NamedTuple

from soundpost.library import audiences, counting, counts
from soundpost.library.columns import SUBJECTS, YEAR_FIELDS
from soundpost.library.criteria import (
    AllOf,
    AnyOf,
    Criterion,
    Has,
    HasWords,
    Not,
    RowByRow,
    Viewer,
    Where,
    Within,
    fields_in,
)
from soundpost.library.folders import FolderTree
from soundpost.library.indexes import CLASS, ORDERS, SPARSE
from soundpost.library.search import is_short, parse
from soundpost.library.statement import Statement, unmarked_may_pass
from soundpost.tables import on_sqlite, sql_rows, sql_value

SMALL_TABLE = 500  # any plan will do
LARGEST_SAMPLE = 400
MOST_SAMPLED = 8
USUAL_PAGE = 100
_IDS = ("id", "album_id")
_WITHIN_CLASS = {"id": ("id",), "added_at": ("added_at", "id")}  # the orders that are indexed so
_DOWNWARDS = {("album", "song"), ("song", "copy")}
_GOLDEN = 0.6180339887  # its multiples spread evenly, and follow no pattern of the library's


class Plan(NamedTuple):
    criteria: tuple[Criterion, ...]
    walks: bool = False
    """Whether it follows an index of its whole order, and so can go on from any row."""


def tests_in(criteria: Iterable[Criterion]) -> Iterator[Criterion]:
    """All that has to hold, one by one. Each short word of a keyword is a test of its own."""
    for criterion in criteria:
        match criterion:
            case AllOf(parts):
                yield from tests_in(parts)
            case Where("text", "has_words", keyword):
                words = parse(keyword).words
                if long := tuple(word for word in words if not is_short(word)):
                    yield HasWords(long)
                yield from (HasWords((word,)) for word in words if is_short(word))
            case _:
                yield criterion


def names_rows(test: Criterion) -> bool:
    return isinstance(test, Where) and test.field in _IDS and test.operator in ("is", "in")


def last_id(subject: str) -> int:
    return int(sql_value(f"SELECT MAX(id) FROM {subject}") or 0)


def led_by(leaders: Sequence[Criterion], tests: Iterable[Criterion]) -> tuple[Criterion, ...]:
    # By identity, since comparing a peewee query makes an expression.
    return (*leaders, *(RowByRow(t) for t in tests if not any(t is each for each in leaders)))


def _sample_size(share: float) -> int:
    """So many that two of them have what this share has."""
    return min(max(int(2 / share), 8), LARGEST_SAMPLE)


@lru_cache(maxsize=32)
def _spread_to(last: int, size: int) -> Where:
    return Where("id", "in", sorted(int(turn * _GOLDEN % 1 * last) + 1 for turn in range(size)))


def _one_of(field: str, values: set[Any]) -> Where:
    """Only `is` lets SQLite read on in the index's order."""
    return Where(field, "in", values) if len(values) > 1 else Where(field, "is", *values)


class Planner(NamedTuple):
    subject: str
    viewer: Viewer
    with_missing: bool

    def plan(self, tests: list[Criterion], order: Sequence[str], wanted: int | None) -> Plan:
        """For the first `wanted` rows in an order, or for all of them."""
        if self.subject not in ORDERS:
            return Plan(tuple(tests))
        if named := list(filter(names_rows, tests)):
            return Plan(led_by(named, tests))
        fields = tuple(name.lstrip("-") for name in order)
        first = fields[0] if wanted and self._has_index(fields[0]) else ""
        tests = [*tests, *self._implied(tests, first)]
        candidates = list(filter(self._may_lead, tests))
        # What passes a test of the order's own field lies together, perhaps far from the start.
        along = [test for test in candidates if first and first in fields_in(test)]
        others = [test for test in candidates if not (first and first in fields_in(test))]
        leaders = self._leaders(others, first, wanted)
        one_way = len({name.startswith("-") for name in order}) == 1
        if narrowed := self._by_class(tests, first, wanted, is_led=bool(leaders or along)):
            tests, of_class = narrowed
            if of_class:
                return Plan(
                    led_by(of_class, tests), walks=one_way and fields == _WITHIN_CLASS.get(first)
                )
        if not (leaders or first):
            leaders = [test for test in others if not isinstance(test, HasWords)]
        walks = bool(first) and not leaders and one_way and fields in ORDERS[self.subject]
        return Plan(led_by(leaders or along, tests), walks)

    def _implied(self, tests: list[Criterion], first: str) -> Iterator[Criterion]:
        """Tests that follow from these, and have an index where these have none."""
        for test in tests if not self.with_missing and counting.are_settled() else ():
            if folders := self._folders_of(test, self.subject):
                yield Within(tuple(folders))
            elif first == "first_date" and fields_in(test) & YEAR_FIELDS:
                stored = counts.stored(self.subject, self.viewer, [test])
                if years := stored and stored.amounts("years", ["first_year"]):
                    earliest, latest = years[0][0], years[-1][0]
                    start = f"{earliest:04}" if earliest else ""
                    yield Where(first, "between", (start, f"{latest:04}-99"))

    def _folders_of(self, test: Criterion, subject: str) -> list[bytes]:
        """Folders in one of which whatever passes has a copy, or none if it may be anywhere."""
        match test:
            case Where("file_path", "starts_with", start) if subject == "copy":
                return FolderTree(self.viewer).on_disk(start[: start.rfind(os.sep) + 1])
            case Where("root", "is", root) if subject == "copy":
                return [root]
            case Has(relation, inner) if (subject, relation) in _DOWNWARDS:
                return self._folders_of(inner, relation)
            case AllOf(parts):
                return next(filter(None, (self._folders_of(each, subject) for each in parts)), [])
            case AnyOf(parts) if all(each := [self._folders_of(part, subject) for part in parts]):
                return [folder for folders in each for folder in folders]
        return []

    def _has_index(self, field: str) -> bool:
        if self.subject == "song" and field in SPARSE:
            return True
        return any(order[0] == field for order in ORDERS[self.subject])

    def _may_lead(self, test: Criterion) -> bool:
        if self.subject == "song" and counts.is_of_class(test):
            return False
        if isinstance(test, Where):
            return not unmarked_may_pass(SUBJECTS[self.subject].column(test.field), test)
        return not isinstance(test, Not | Has | RowByRow)

    def _leaders(self, tests: list[Criterion], first: str, wanted: int | None) -> list[Criterion]:
        words = [test for test in tests if isinstance(test, HasWords)]
        # SQLite's index of songs gives hits in the order of their ids, and can stop at any.
        is_in_order = not first or (self.subject, first) == ("song", "id")
        if words and is_in_order and on_sqlite() and not is_short(words[0].words[0]):
            return [words[0]]
        if not (first or words or len(tests) > 1) or len(tests) > MOST_SAMPLED:
            return tests
        if not tests or (songs := last_id("song")) < SMALL_TABLE:
            return tests
        # At this share, walking to the wanted rows costs as much as sorting all that pass.
        share = sqrt((wanted if wanted and first else USUAL_PAGE) / songs) / 2
        return [test for test in tests if not self._is_common(test, share)]

    def _is_common(self, test: Criterion, share: float) -> bool:
        """In the whole library, since an index of its own holds what the viewer does not see."""
        columns = SUBJECTS[self.subject].columns
        if all(name in columns and columns[name].join == "mark" for name in fields_in(test)):
            return False  # a person's marks do not grow with the library, and may lie together
        viewer = Viewer(self.viewer.user_id, role=self.viewer.role)
        if self.subject == "artist":  # their ids are digests, so any will do
            first = f"SELECT id FROM artist ORDER BY id LIMIT {_sample_size(share)}"
            sample = Where("id", "at_most", sql_value(f"SELECT MAX(id) FROM ({first}) AS first"))
        else:
            last = last_id(self.subject)
            if stored := counts.stored(self.subject, viewer, [test]):
                return stored.count() > share * last
            sample = _spread_to(last, _sample_size(share))
        statement = Statement(self.subject, viewer, (sample, RowByRow(test)), self.with_missing)
        return len(sql_rows(statement.select(["1"]) + " LIMIT 2", *statement.values)) == 2

    def _by_class(
        self, tests: list[Criterion], first: str, wanted: int | None, *, is_led: bool
    ) -> tuple[list[Criterion], list[Criterion]] | None:
        """The tests that are still needed, and those that start from the index of classes."""
        if self.subject != "song" or self.with_missing or (is_led and first):
            return None
        of_class = list(filter(counts.is_of_class, tests))
        if not of_class and audiences.sees_all(self.viewer):
            return None
        if not (stored := counts.stored("song", self.viewer, of_class)):
            return None
        classes, whole = stored.classes()
        if not (passing := sum(row[-1] for row in classes)):
            return [], [AnyOf()]
        if passing == whole:
            return [test for test in tests if not counts.is_of_class(test)], []
        is_rare = passing**2 < (wanted if wanted and first else whole // 16) * whole
        columns = [_one_of(name, {row[at] for row in classes}) for at, name in enumerate(CLASS)]
        # A folder's or a podcast's songs may all lie far from where such a walk starts. But with
        # a join, SQLite reads several classes to their ends before it sorts them.
        is_one = all(each.operator == "is" for each in columns)
        can_stop = first in _WITHIN_CLASS and (is_one or not any(map(self._needs_join, tests)))
        if is_led or not (is_rare or can_stop):
            return None
        if first != "added_at":  # the index by date has no missing songs to pass over
            columns.append(Where("missing", "is", False))
        return tests, [*columns]

    def _needs_join(self, test: Criterion) -> bool:
        columns = SUBJECTS[self.subject].columns
        return any(name in columns and columns[name].join for name in fields_in(test))
