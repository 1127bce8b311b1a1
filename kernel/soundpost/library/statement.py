"""Turning criteria into SQL. It is put together as text, as hot lists cannot wait for peewee."""

import os
import random
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, get_args

import orjson
import peewee

from soundpost.errors import Invalid
from soundpost.library import audiences, dates
from soundpost.library.columns import BLANKS, Column, Subject, Test, among
from soundpost.library.criteria import (
    AllOf,
    AnyOf,
    Beyond,
    Criterion,
    DateOperator,
    Has,
    HasWords,
    InScope,
    Not,
    RowByRow,
    TextOperator,
    Viewer,
    Where,
    Within,
)
from soundpost.library.fields import is_one_value
from soundpost.library.indexes import SPARSE, SPARSE_TEXT
from soundpost.library.search import (
    Word,
    in_any_case,
    in_index,
    is_short,
    like_pattern,
    parse,
    phrases,
    words_of,
)
from soundpost.library.sorting import folded_key
from soundpost.library.viewing import in_scope, subject_for
from soundpost.tables import current, on_sqlite

_COMPARISONS = {"is": "=", "above": ">", "below": "<", "at_least": ">=", "at_most": "<="}
# With a bare `LIKE ?`, SQLite would compile the statement anew for each pattern.
_LIKE = "LIKE (? || '') ESCAPE '!'"
_OF_TEXT, _OF_DATES = get_args(TextOperator), get_args(DateOperator)
_MARKED = {"mark": "{}.id", "album_mark": "song.album_id"}
_PRIME = 2**31 - 1
LONGEST_CHAIN = 40
MOST_SLOTS = 1000


class Statement:
    """The `FROM` and `WHERE` of one query, which joins only what its fields need."""

    def __init__(
        self,
        name: str,
        viewer: Viewer,
        criteria: Iterable[Criterion],
        with_missing: bool,
        linked: Criterion | None = None,
    ) -> None:
        """`linked` tests the few rows that belong to a row of another statement."""
        outsider = audiences.outsider(viewer)
        subject = subject_for(viewer, name, outsider)
        self._subject, self._viewer, self._with_missing = subject, viewer, with_missing
        self._joins: dict[str, str] = {}
        self._phrases: list[str] = []
        self._needs_rows = with_missing
        self._leads = True  # whether the query may start from the test that is being written
        self.values: list[Any] = []
        self.reads_others = False
        """Whether a table that is not the library's decides its answer."""
        self._conditions = [each for c in criteria if (each := self._condition(c, required=True))]
        self._conditions += [self._of_row(linked)] if linked else []
        if outsider is not None and name == "song":
            self._needs_rows = True
            self._conditions.append(audiences.includes("song.audience", outsider))
        elif outsider is not None and name == "copy":
            self._conditions.append(audiences.has("song", "copy.song_id", outsider))
        elif outsider is not None and name == "artist" and with_missing:
            self._conditions.append(subject.is_present)
        if isinstance(viewer.sees, InScope):
            if name in ("song", "copy"):
                self._conditions.append(self._condition(viewer.sees))
            elif with_missing:  # an artist's row is everyone's, and only credits are a scope's
                self._conditions.append(subject.is_present)
        elif viewer.sees:
            # What a viewer sees is judged on the whole library, or it would depend on itself.
            self._viewer = viewer if subject.is_seen else Viewer(viewer.user_id)
            self._conditions.append(self._of_row(subject.is_seen or viewer.sees))
        if self._phrases:
            self.values.append(" AND ".join(self._phrases))

    def field(self, name: str) -> str:
        if name == "id" and self._phrases:  # in its order, the index can stop at a page's last hit
            return "song_search.rowid"
        return self._column(name).sql

    def fields(self, names: Sequence[str]) -> list[str]:
        if self._phrases:
            return list(map(self.field, names))
        columns, representatives = _projection(self._subject, tuple(names))
        for name in representatives:
            self._column(name)
        return columns

    def each_value(self, name: str) -> str:
        """Like `field`, with a row for each value of a field that has several."""
        if (values := self._column(name).values) and values.join:
            self._joins[name] = values.join
            return values.sql
        return self.field(name)

    def group_value(self, name: str) -> str:
        """What to show for the rows that have one `each_value`."""
        values = self._column(name).values
        return (values and values.shown) or self.each_value(name)

    def sort_key(self, name: str) -> str:
        if name in ("id", "random"):
            return self.field(name) if name == "id" else "RANDOM()"
        if name.startswith("random:"):
            return _shuffled(self.field("id"), name)
        column = self._column(name)
        if column.type is str:
            lowered = SPARSE_TEXT if name in SPARSE else "LOWER({})"
            return column.order or column.folded or lowered.format(column.sql)
        # The two databases put NULL at opposite ends.
        blank = "''" if column.type is bytes else BLANKS[column.type]
        return f"COALESCE({column.sql}, {blank})" if column.nullable else column.sql

    def clauses(self) -> tuple[str, str]:
        """What follows `FROM`, and what follows `WHERE`. Ask for it after all fields."""
        source, conditions = self._subject.table, self._conditions.copy()
        if self._phrases:
            conditions.append("song_search MATCH ?")
            if not self._needs_rows:
                by_id = " AND ".join(conditions).replace("song.id", "song_search.rowid")
                return "song_search", by_id
            source = "song_search CROSS JOIN song ON song.id = song_search.rowid"
        if not self._with_missing:
            conditions.append(self._subject.is_present)
        return " ".join([source, *self._joins.values()]), " AND ".join(conditions) or "TRUE"

    def select(self, columns: Iterable[str]) -> str:
        listed = ", ".join(columns)
        return "SELECT {} FROM {} WHERE {}".format(listed, *self.clauses())

    def _column(self, name: str) -> Column:
        column = self._subject.column(name)
        self._needs_rows |= not column.by_id
        if column.join and column.join not in self._joins:
            join = self._subject.joins[column.join]
            self._joins[column.join] = join.format(user=int(self._viewer.user_id))
        return column

    def _condition(self, criterion: Criterion, *, required: bool = False) -> str:
        """Only a `required` one may be left to the search index, and then give no SQL."""
        match criterion:
            case Where("text", "has_words", keyword):
                return self._search(parse(keyword).words, required=required)
            case HasWords(words):
                return self._search(words, required=required)
            case Where():
                return self._marked(criterion) or self._test(criterion)
            case AllOf(criteria):
                parts = [self._condition(each, required=required) for each in criteria]
                return _chained(" AND ", list(filter(None, parts)) or ["TRUE"])
            case AnyOf(criteria):
                return _chained(" OR ", [self._condition(each) for each in criteria] or ["FALSE"])
            case Not(opposite):  # a test of what is unknown gives NULL, and so would its NOT
                return f"({self._of_row(opposite)}) IS NOT TRUE"
            case RowByRow(inner):
                # Neither uses an index. The first nests less, which SQLite's parser needs, and the
                # second keeps PostgreSQL from guessing that few rows pass.
                sql = self._of_row(inner)
                return f"({sql}) IS TRUE" if on_sqlite() else f"COALESCE({sql}, FALSE)"
            case Beyond(order, keys):
                columns = ", ".join(self.sort_key(name.lstrip("-")) for name in order)
                later = "<" if order[0].startswith("-") else ">"
                return f"({columns}) {later} ({', '.join(map(self._slot, keys))})"
            case Within(folders):
                tests = " OR ".join(map(self._is_near, folders))
                self._needs_rows = True
                test = among("song.id", "song_id", "song_copy", tests)
                if self._subject.name == "album":
                    test = among("album.id", "song.album_id", "song", test)
                return self._form(test)
            case InScope(key):
                self._needs_rows = True
                return in_scope(self._subject.name, key)
            case Has(relation, wanted):
                return self._has(relation, wanted)
        raise TypeError(f"{criterion!r} is not a criterion")

    def _of_row(self, criterion: Criterion) -> str:
        could_lead, self._leads = self._leads, False
        sql, self._leads = self._condition(criterion), could_lead
        return sql

    def _search(self, words: Sequence[Word], *, required: bool) -> str:
        name, long = self._subject.name, [word for word in words if not is_short(word)]
        if not (required and words):
            return self._has_words(self._column("text"), words)
        if name == "song" and long and on_sqlite():
            self._phrases.append(phrases(long))
            rest = list(filter(is_short, words))
            return self._has_words(self._column("text"), rest) if rest else ""
        text = self._column("text")
        is_scoped = name == "album" and isinstance(self._viewer.sees, InScope)
        found, values = in_index(name, "seen_album" if is_scoped else name, words)
        self.values += values
        return f"({found} AND {self._has_words(text, words)})"

    def _marked(self, where: Where) -> str:
        """A test that nothing unmarked passes can start from the viewer's marks."""
        column = self._subject.column(where.field)
        if not (self._leads and column.join in _MARKED) or unmarked_may_pass(column, where):
            return ""
        kind = self._subject.name if column.join == "mark" else "album"
        own = f"user_id = {self._viewer.user_id:d} AND kind = '{kind}'"
        marks = f"SELECT item FROM mark AS {column.join} WHERE {own} AND {self._test(where)}"
        return f"{_MARKED[column.join].format(kind)} IN ({marks})"

    def _is_near(self, folder: bytes) -> str:
        if not folder:
            return "digest <> ''"
        start = os.path.join(folder, b"")
        self.values += [folder, os.path.dirname(folder), start, start[:-1] + bytes([start[-1] + 1])]
        return "folder = ? OR folder = ? OR (folder > ? AND folder < ?)"

    def _form(self, test: Test) -> str:
        return test.leading if self._leads else test.of_row

    def _has(self, relation: str, wanted: Criterion) -> str:
        if relation not in self._subject.relations:
            raise Invalid(f"A {self._subject.name} has no {relation} to test")
        related = Statement(relation, self._viewer, (), self._with_missing, linked=wanted)
        related.field("missing" if relation == "song" else "id")  # the link needs its row
        self._needs_rows = True
        self.values += related.values
        self.reads_others |= related.reads_others
        return f"EXISTS ({related.select(['1'])} AND {self._subject.relations[relation]})"

    def _test(self, where: Where) -> str:
        column, value = self._column(where.field), where.value
        if where.operator == "is_set":
            if column.nullable:
                return f"{column.sql} IS NOT NULL"
            if column.type is bytes:
                return f"{column.sql} <> {self._slot(b'')}"
            return column.sql if column.type is bool else f"{column.sql} <> {BLANKS[column.type]}"
        if where.operator == "has_words":
            return self._has_words(column, [(word,) for word in words_of(value)])
        if where.operator == "starts_with":
            return f"SUBSTR({column.sql}, 1, {len(value)}) = {self._slot(value)}"
        if where.operator == "in":
            return self._is_in(column, value)
        if where.operator in _OF_TEXT:
            return self._reads(column, where.operator, value)
        if column.clock and where.operator in (*_OF_DATES, "between"):
            return self._is_dated(column.sql, column.clock, where)
        if where.operator == "between":
            return f"{column.sql} BETWEEN {self._slot(value[0])} AND {self._slot(value[1])}"
        if where.operator not in _COMPARISONS:
            raise Invalid(f"There is no operator {where.operator!r} for {where.field}")
        if where.operator == "is" and column.values and is_one_value(where.field, value):
            slot = self._slot(column.values.stored_as(value))
            return self._form(column.values.test).format(f"= {slot}")
        if (where.field, where.operator) == ("album_id", "is"):  # it may have been merged
            kept = f"(SELECT album_id FROM album_alias WHERE id = {self._slot(value)})"
            return f"{column.sql} = COALESCE({kept}, {self._slot(value)})"
        test = f"{column.sql} {_COMPARISONS[where.operator]} {self._slot(value)}"
        if where.operator == "is" and column.folded:  # that is the one with an index
            return f"({test} AND {column.folded} = {self._slot(folded_key(value))})"
        return test

    def _is_in(self, column: Column, values: Any) -> str:
        if isinstance(values, peewee.Query):
            listed, bound = current.database.get_sql_context(param="?").sql(values).query()
            self.values += bound
            self.reads_others = True
        else:
            stored = list(map(column.values.stored_as, values) if column.values else values)
            if not stored:
                return "FALSE"
            if len(stored) > MOST_SLOTS and column.type is int:
                listed = self._numbers(stored)
            else:
                listed = ", ".join("?" * len(stored))
                self.values += stored
        test = self._form(column.values.test) if column.values else column.sql + " {}"
        return test.format(f"IN ({listed})")

    def _numbers(self, numbers: list[int]) -> str:
        """Any number of them, as one value."""
        slot = self._slot(orjson.dumps(numbers).decode())
        if on_sqlite():
            return f"SELECT value FROM json_each({slot})"
        return f"SELECT CAST(json_array_elements_text(CAST({slot} AS json)) AS BIGINT)"

    def _reads(self, column: Column, operator: str, text: str) -> str:
        """A field with several values passes if one of them does, or the whole."""
        ends = operator in ("matches", "begins_with"), operator in ("matches", "ends_with")
        index, tests = column.values, []
        if index and index.text_test:
            like = self._like(index.folded_as(text), *ends)
            tests.append(self._form(index.text_test).format(like))
        if column.folded:
            tests.append(f"{column.folded} {self._like(folded_key(text), *ends)}")
        if not tests or not text:  # an index has no row for a blank
            whole = column.sql
            if column.several:
                whole, text = f"'; ' || {whole} || ';'", "; " * ends[0] + text + ";" * ends[1]
                ends = False, False
            verb, pattern = in_any_case(text, *ends)
            tests.append(f"({whole}) {verb} ({self._slot(pattern)} || '')")
        return f"({' OR '.join(tests)})"

    def _like(self, text: str, at_start: bool, at_end: bool) -> str:
        if at_start and at_end:
            return f"= {self._slot(text)}"
        self.values.append(like_pattern(text)[at_start : -1 if at_end else None])
        return _LIKE

    def _is_dated(self, sql: str, clock: dates.Clock, where: Where) -> str:
        if clock == "text":  # a year or a month counts as its first day
            sql = f"SUBSTR(NULLIF({sql}, '') || '-01-01', 1, 10)"
        days = zip((">=", "<"), dates.bounds(where.operator, where.value), strict=True)
        tests = [f"{sql} {by} {self._slot(dates.as_stored(day, clock))}" for by, day in days if day]
        return f"({' AND '.join(tests)})"

    def _has_words(self, column: Column, words: Sequence[Word]) -> str:
        text = column.folded or f"LOWER({column.sql})"
        self.values += [like_pattern(spelling) for word in words for spelling in word]
        tests = [" OR ".join([f"{text} {_LIKE}"] * len(word)) for word in words]
        return f"(({') AND ('.join(tests) or 'TRUE'}))"

    def _slot(self, value: Any) -> str:
        self.values.append(value)
        return "?"


@lru_cache(maxsize=256)  # a song has dozens, and most lists ask for the same
def _projection(subject: Subject, names: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """The SQL of some fields, and one of them for each join that they need."""
    columns = list(map(subject.column, names))
    needs = {(each.join, each.by_id): name for name, each in zip(names, columns, strict=True)}
    return [each.sql for each in columns], list(needs.values())


def unmarked_may_pass(column: Column, where: Where) -> bool:
    """Whether it is a test of a mark, such as a rating below 3, that needs no mark to hold."""
    needs_mark = column.nullable or where.operator == "is_set"
    return column.join in _MARKED and not (needs_mark or _excludes_zero(where))


def _excludes_zero(where: Where) -> bool:
    if where.operator == "above":
        return bool(where.value >= 0)
    return where.operator in ("is", "at_least") and where.value > 0


def _chained(word: str, tests: list[str]) -> str:
    """SQLite counts a chain as nesting, and refuses a long one."""
    if len(tests) > LONGEST_CHAIN:
        tests = [f"({word.join(part)})" for part in peewee.chunked(tests, LONGEST_CHAIN)]
    return f"({word.join(tests)})"


def _shuffled(id: str, seed: str) -> str:
    """A key that scatters ids, the same way for one seed. Without the square it has a pattern."""
    factor, shift = random.Random(seed).sample(range(1, _PRIME), 2)
    scattered = f"(({id} % {_PRIME} * {factor} + {shift}) % {_PRIME})"
    return f"({scattered} * {scattered} % {_PRIME})"
