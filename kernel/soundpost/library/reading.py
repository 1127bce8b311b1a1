"""Counting a list and reading a window of it, in a time that does not grow with the library.

Everything here runs inside a transaction.
"""

import random
import re
from collections.abc import Callable, Hashable, Sequence
from hashlib import blake2b
from math import isqrt
from typing import Any, NamedTuple, TypeVar

from attrs import evolve, frozen

from soundpost.library import artist_classes, counting, counts, memory, revisions
from soundpost.library.counts import ENDLESS
from soundpost.library.criteria import (
    AnyOf,
    Beyond,
    Criterion,
    InScope,
    Not,
    Viewer,
    Where,
    fields_in,
)
from soundpost.library.indexes import SPARSE
from soundpost.library.planning import SMALL_TABLE, Plan, Planner, last_id, led_by, names_rows
from soundpost.library.statement import Statement
from soundpost.tables import sql_rows

T = TypeVar("T")
STRIDE = 500
"""The sort keys of every so many rows are kept, so that no page skips more than this."""
DRAWN_AT_ONCE = 500
_MOSTLY_BLANK = frozenset({"starred_at", "rating", "play_count", "played_at", *SPARSE})
_READS_MARKS = re.compile(r"(?:JOIN|FROM) mark\b")


class Stamp(NamedTuple):
    question: bytes  # a digest, since criteria may name any number of ids
    revision: Hashable  # of all that the answer is read from
    can_keep: bool  # not in the midst of a change, nor if a plugin's table decides the answer


@frozen
class Reading:
    subject: str
    viewer: Viewer
    with_missing: bool
    tests: list[Criterion]
    order: tuple[str, ...]  # it ends in the id

    def statement(self, criteria: Sequence[Criterion]) -> Statement:
        return Statement(self.subject, self.viewer, criteria, self.with_missing)

    def plan(self, wanted: int | None = None) -> Plan:
        planner = Planner(self.subject, self.viewer, self.with_missing)
        return planner.plan(self.tests, self.order, wanted)

    def stored(self) -> counts.Counts | None:
        return None if self.with_missing else counts.stored(self.subject, self.viewer, self.tests)

    def count(self) -> int:
        if stored := self.stored():
            return stored.count()
        # What a list leaves out, such as the songs of hidden playlists, is usually little.
        left_out = [t for t in self.tests if isinstance(t, Not) and not counts.is_of_class(t)]
        rest = [test for test in self.tests if not any(test is each for each in left_out)]
        if left_out and (stored := evolve(self, tests=rest).stored()):
            either = AnyOf(*(test.criterion for test in left_out))
            return stored.count() - evolve(self, tests=[*rest, either]).count()
        is_quick = any(map(names_rows, self.tests))
        return self._count() if is_quick else self.keep("count", self._count)

    def _count(self) -> int:
        if self._goes_by_artists_classes():
            sizes = artist_classes.sizes()
            return sum(map(sizes.__getitem__, self._passing(list(sizes))))
        statement = self.statement(self.plan().criteria)
        return int(sql_rows(statement.select(["COUNT(*)"]), *statement.values)[0][0])

    def _goes_by_artists_classes(self) -> bool:
        is_stored = counting.are_settled() and isinstance(self.viewer.sees, InScope | None)
        is_of_class = all(fields_in(test) <= artist_classes.FIELDS for test in self.tests)
        return self.subject == "artist" and not self.with_missing and is_stored and is_of_class

    def _passing(self, ids: list[int]) -> set[int]:
        statement = self.statement(led_by([Where("id", "in", ids)], self.tests))
        rows = sql_rows(statement.select([statement.field("id")]), *statement.values)
        return {id for (id,) in rows}

    def rows(self, fields: Sequence[str], start: int, stop: int) -> list[Any]:
        if stop == ENDLESS:
            return self._fetch(self.plan().criteria, fields, start, stop)
        if start >= STRIDE and (stored := self.stored()):
            return self.rows_of_total(fields, start, stop, stored.count())
        return self._in_runs(fields, start, stop)

    def rows_of_total(self, fields: Sequence[str], start: int, stop: int, total: int) -> list[Any]:
        """A short list is sorted whole, and the late rows of a long one are read backwards."""
        if (stop := min(stop, total)) <= start:
            return []
        if total <= STRIDE and not self.stored():  # counting has just read them all
            return self._fetch(self.plan().criteria, fields, start, stop)
        if start > total - stop:
            backwards = evolve(self, order=tuple(map(_reversed, self.order)))
            return backwards.rows_of_total(fields, total - stop, total - start, total)[::-1]
        return self._in_runs(fields, start, stop)

    def _in_runs(self, fields: Sequence[str], start: int, stop: int) -> list[Any]:
        """Where most rows lack the order's first field, only the others need sorting by it."""
        is_set = Where(self.order[0].lstrip("-"), "is_set")
        is_narrow = any(test == is_set or names_rows(test) for test in self.tests)
        if is_narrow or is_set.field not in _MOSTLY_BLANK:
            return self._window(fields, start, stop)
        filled = evolve(self, tests=[*self.tests, is_set])
        blank = evolve(self, tests=[*self.tests, ~is_set], order=self.order[1:])
        first, second = (filled, blank) if self.order[0].startswith("-") else (blank, filled)
        if len(rows := first.rows(fields, start, stop)) == stop - start:
            return rows
        before = start + len(rows) if rows or not start else first.count()
        return rows + second.rows(fields, max(start - before, 0), stop - before)

    def _window(self, fields: Sequence[str], start: int, stop: int) -> list[Any]:
        """A late page goes on from the last landmark before it."""
        plan = self.plan(stop - start + min(start, STRIDE))
        passed, keys = self._landmark(plan, start) if start >= STRIDE and plan.walks else (0, ())
        later = [Beyond(self.order, keys)] if passed else []
        return self._fetch([*plan.criteria, *later], fields, start - passed, stop - passed)

    def _landmark(self, plan: Plan, start: int) -> tuple[int, tuple[Any, ...]]:
        """A number of rows that is not far below `start`, and the sort keys that end those."""
        is_by_id = self.subject == "song" and len(self.order) == 1
        if is_by_id and (stored := self.stored()) and not stored.facet:
            passed, id = stored.blocks_before(start, down=self.order == ("-id",))
            return passed, (id,)
        if not (stamp := self.stamp()).can_keep:
            return 0, ()
        key, strides = ("landmarks", stamp.question), start // STRIDE
        landmarks = list(memory.recall(key, stamp.revision) or ())
        while len(landmarks) < strides:
            later = [Beyond(self.order, keys) for keys in landmarks[-1:]]
            statement = self.statement([*plan.criteria, *later])
            sql = self._sorted(statement, [statement.sort_key(n.lstrip("-")) for n in self.order])
            if not (found := sql_rows(f"{sql} LIMIT 1 OFFSET {STRIDE - 1}", *statement.values)):
                break
            landmarks += found
        memory.keep(key, stamp.revision, landmarks)
        strides = min(strides, len(landmarks))
        return strides * STRIDE, landmarks[strides - 1] if strides else ()

    def _fetch(
        self, criteria: Sequence[Criterion], fields: Sequence[str], start: int, stop: int
    ) -> list[Any]:
        statement = self.statement(criteria)
        sql = self._sorted(statement, statement.fields(fields))
        return sql_rows(f"{sql} LIMIT ? OFFSET ?", *statement.values, stop - start, start)

    def _sorted(self, statement: Statement, columns: list[str]) -> str:
        order = ", ".join(
            statement.sort_key(name.lstrip("-")) + " DESC" * name.startswith("-")
            for name in self.order
        )
        return f"{statement.select(columns)} ORDER BY {order}"

    def draw(self, most: int, dice: random.Random) -> list[int] | None:
        """Try ids at random. None where so few would pass that it is quicker to shuffle those."""
        if self.subject not in ("song", "album") or any(map(names_rows, self.tests)):
            return None
        last, size = last_id(self.subject), min(most + most // 2 + 16, DRAWN_AT_ONCE)
        if last < max(SMALL_TABLE, 4 * most):
            return None
        found, tried = dict[int, None](), 0
        starts, width = [1], last
        while len(found) < most:
            if tried == size and self.subject == "song" and (blocks := self._few_blocks(last)):
                starts, width = blocks, counting.BLOCK  # the first try was too wide
            if tried * most > 3 * isqrt(most * width * len(starts)) * (len(found) + 1):
                return None
            places, tried = dice.choices(range(width * len(starts)), k=size), tried + size
            ids = [starts[place // width] + place % width for place in places]
            passing = self._passing(ids)
            found.update(dict.fromkeys(id for id in ids if id in passing))
        return list(found)[:most]

    def _few_blocks(self, last: int) -> list[int]:
        """The first id of each block that has a song of the right class, if most ids are none."""
        wider = evolve(self, tests=list(filter(counts.is_of_class, self.tests)), order=("id",))
        if not (stored := wider.stored()) or 2 * stored.count() > last:
            return []
        return wider.keep("blocks", lambda: list(stored.blocks()))

    def stamp(self, *, with_marks: bool = False) -> Stamp:
        statement, tokens = self.statement(self.tests), revisions.current()
        if "all_marks" not in (sql := self._sorted(statement, [statement.field("id")])):
            user = self.viewer.user_id if with_marks or _READS_MARKS.search(sql) else None
            tokens = {of: token for of, token in tokens.items() if of in (revisions.SONGS, user)}
        if not (is_settled := counting.are_settled()):  # the stored token is still the old one
            tokens[revisions.SONGS] = revisions.new_token()
        question = blake2b(repr((sql, statement.values)).encode(), digest_size=16).digest()
        return Stamp(question, frozenset(tokens.items()), is_settled and not statement.reads_others)

    def keep(self, name: Hashable, function: Callable[[], T], *, with_marks: bool = False) -> T:
        if not (stamp := self.stamp(with_marks=with_marks)).can_keep:
            return function()
        result: T | None = memory.recall(key := (name, stamp.question), stamp.revision)
        if result is None:
            memory.keep(key, stamp.revision, result := function())
        return result


def _reversed(field: str) -> str:
    return field[1:] if field.startswith("-") else f"-{field}"
