"""The one way to read the library: a viewer, some criteria and an order."""

import random
import sys
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, Generic, TypeGuard, TypeVar

import attrs
import orjson
import peewee

from soundpost.library import audiences
from soundpost.library.columns import SUBJECTS, Subject
from soundpost.library.counts import ENDLESS, Total
from soundpost.library.criteria import OWNER, Criterion, RowByRow, Viewer, Where
from soundpost.library.planning import led_by, tests_in
from soundpost.library.ranking import CANDIDATES, ENOUGH_NAMES, by_score
from soundpost.library.reading import Reading
from soundpost.library.search import Keyword, parse
from soundpost.library.statement import Statement
from soundpost.library.values import Album, Artist, Copy, Page, Paging, Song
from soundpost.tables import sql_rows, sql_rows_in

T = TypeVar("T")
R = TypeVar("R")
VALUES_AT_ONCE = 500


@attrs.frozen
class _Loader(Generic[T]):
    """The fields that make up a value, and how."""

    fields: tuple[str, ...]
    make: Callable[..., T]


class _Slotted(peewee.SQL):
    """SQL with `?` for each value, however the query around it spells that."""

    def __sql__(self, ctx: Any) -> Any:
        return ctx.sql(peewee.SQL(self.sql.replace("?", ctx.state.param), self.params))


@attrs.frozen
class Selection(Generic[T]):
    """Build one anywhere, and run it inside a store transaction. What is missing is left out."""

    _subject: Subject
    _loader: _Loader[T]
    viewer: Viewer
    _criteria: tuple[Criterion, ...] = ()
    _order: tuple[str, ...] = ()
    _with_missing: bool = False

    def where(self, *criteria: Criterion) -> "Selection[T]":
        return self._but(self._criteria + criteria, self._order, self._with_missing)

    def order_by(self, *fields: str) -> "Selection[T]":
        """`-year` descends, and `random` shuffles. Ties go by id, so that pages never overlap.

        `random:SEED` shuffles in the same way for as long as the seed is the same.
        `relevance` may come first. It puts the best matches of a keyword before the others.
        """
        return self._but(self._criteria, fields, self._with_missing)

    def with_missing(self) -> "Selection[T]":
        return self._but(self._criteria, self._order, True)

    def count(self) -> int:
        return self._reading().count()

    def ids(self, window: slice = slice(None)) -> list[int]:
        return [id for (id,) in self.rows(["id"], window)]

    def all(self, window: slice = slice(None)) -> list[T]:
        return self.reload(self.ids(window))

    def reload(self, ids: Sequence[int]) -> list[T]:
        """Load ids that it gave earlier, without those that have been deleted or merged since."""
        found = self._but((), (), self._with_missing).rows_among("id", ids, self._loader.fields)
        rows = {row[0]: row for row in found}
        return self._values(rows[id] for id in ids if id in rows)

    def page(self, paging: Paging) -> Page[T]:
        ids = self.page_of_ids(paging)
        return Page(items=self.reload(ids.items), total=ids.total)

    def page_of_ids(self, paging: Paging) -> Page[int]:
        total = self.count()
        start, stop, _ = paging.window.indices(total)
        if self._keyword() or self._is_shuffled():
            return Page(items=self.ids(slice(start, stop)), total=total)
        rows = self._reading().rows_of_total(["id"], start, stop, total)
        return Page(items=[id for (id,) in rows], total=total)

    def rows(self, fields: Sequence[str], window: slice = slice(None)) -> list[Any]:
        """These fields as plain tuples, for lists that are too hot or too long for values."""
        start, stop = _ends(window)
        if stop <= start:
            return []
        reading, ids = self._reading(), None
        if keyword := self._keyword():
            ids = self._best_first(keyword, start, stop)
        elif self._is_shuffled() and (drawn := reading.draw(stop, random.Random())):
            ids = drawn[start:]
        if ids is None:
            return reading.rows(fields, start, stop)
        if list(fields) == ["id"]:
            return [(id,) for id in ids]
        every = self._but((), (), self._with_missing)
        if fields[0] == "id":
            return every.rows_of(ids, fields)
        return [row[1:] for row in every.rows_of(ids, ["id", *fields])]

    def draw(self, most: int, seed: int) -> list[int]:
        """Some of their ids, by chance. Until the library changes, one seed gives the same."""
        drawn = self._reading().draw(most, random.Random(seed))
        return drawn or self.order_by(f"random:{seed}").ids(slice(most))

    def stamp(self) -> Hashable:
        """For keeping what it gave: while this is the same, so are its songs and their order."""
        return self._reading().stamp()

    def keep(self, name: Hashable, function: Callable[[], R], *, with_marks: bool = False) -> R:
        """What a function gave under this name and `stamp`, or else gives now. Do not change it.

        `with_marks` is for a function that reads the viewer's marks.
        """
        return self._reading().keep((name, self.viewer), function, with_marks=with_marks)

    def rows_among(self, field: str, values: Iterable[Any], fields: Sequence[str]) -> list[Any]:
        """Like `rows` where a field has one of any number of values, in no order."""
        waiting, rows = iter(values), []
        while part := tuple(islice(waiting, VALUES_AT_ONCE)):
            among = Where(field, "in", part)
            # A test of a copy may name the condition of the index that is needed.
            is_copy = self._subject.name == "copy"
            criteria = (*self._criteria, among) if is_copy else led_by([among], self._criteria)
            statement = self._statement(criteria)
            rows += sql_rows(statement.select(statement.fields(fields)), *statement.values)
        return rows

    def rows_of(self, ids: Iterable[int], fields: Sequence[str]) -> list[Any]:
        """Like `load`, as tuples. The first field has to be `id`."""
        wanted = list(ids)
        found = {row[0]: row for row in self.rows_among("id", set(wanted), fields)}
        if merged := merged_ids(set(wanted) - found.keys(), self._subject.name):
            found |= {row[0]: row for row in self.rows_among("id", set(merged.values()), fields)}
            wanted = [merged.get(id, id) for id in wanted]
        return [found[id] for id in wanted if id in found]

    def load(self, ids: Iterable[int]) -> list[T]:
        """Those that pass, in the order given. A merged id gives the kept song or album."""
        return self._values(self.rows_of(ids, self._loader.fields))

    def _values(self, rows: Iterable[Sequence[Any]]) -> list[T]:
        further = {"sees": self.viewer.sees} if self._subject.name == "song" else {}
        return [self._loader.make(row, **further) for row in rows]

    def totals(self, *totals: Total, by: Sequence[str] = ()) -> list[Any]:
        """Rows of the values of `by`, and then totals such as `("sum", "duration")`."""
        reading = self._reading()
        if (stored := reading.stored()) and (rows := stored.totals(totals, by)) is not None:
            return rows
        statement = self._statement(reading.plan().criteria)
        groups = list(map(statement.each_value, by))
        sums = [
            f"COUNT(DISTINCT {statement.each_value(name)})"
            if function == "distinct"
            else f"{function.upper()}({statement.field(name)})"
            for function, name in totals
        ]
        grouping = f" GROUP BY {', '.join(groups)}" if groups else ""
        return sql_rows(
            statement.select([*map(statement.group_value, by), *sums]) + grouping, *statement.values
        )

    def subquery(self, *fields: str) -> Any:
        """A peewee query for these fields, to join or to compare with a plugin's own table.

        `sort:title` is the key that sorts by title, and comes as the column `sort_title`.
        """
        statement = self._statement(self._criteria)
        columns = [
            (statement.sort_key(name[5:]) if name.startswith("sort:") else statement.field(name))
            + f' AS "{name.replace(":", "_")}"'
            for name in fields
        ]
        source, conditions = statement.clauses()
        query = peewee.Select([peewee.SQL(source)], list(map(peewee.SQL, columns)))
        return query.where(_Slotted(conditions, statement.values))

    def _statement(self, criteria: Sequence[Criterion]) -> Statement:
        return Statement(self._subject.name, self.viewer, criteria, self._with_missing)

    def _reading(self) -> Reading:
        tests, order = list(tests_in(self._criteria)), self._order_with_ties()
        return Reading(self._subject.name, self.viewer, self._with_missing, tests, order)

    def _is_shuffled(self) -> bool:
        return self._order in (("random",), ("-random",))

    def _searches(self) -> list[Where]:
        return list(filter(_is_search, self._criteria))

    def _keyword(self) -> Keyword | None:
        """What to rank by, if anything."""
        if self._order[:1] != ("relevance",):
            return None
        keyword = parse(" ".join(each.value for each in self._searches()))
        return keyword if keyword.words else None

    def _best_first(self, keyword: Keyword, start: int, stop: int) -> list[int]:
        """Few hits are ever scored, so a common word costs no more than a rare one."""
        hits = self.order_by(*self._order[1:])
        is_named = Where("search_name", "at_least", keyword.start) & Where(
            "search_name", "below", keyword.start + chr(sys.maxunicode)
        )
        criteria = tuple(RowByRow(each) if _is_search(each) else each for each in self._criteria)
        named = self._but((*criteria, is_named), ("search_name",), self._with_missing)
        texts = dict(named.rows(["id", "text"], slice(max(stop, ENOUGH_NAMES))))
        if len(texts) >= ENOUGH_NAMES:
            best, others = list(texts), ~is_named
        else:
            texts.update(first := hits.rows(["id", "text"], slice(CANDIDATES)))
            best, others = by_score(keyword, texts), ~Where("id", "in", tuple(texts))
            if len(first) < CANDIDATES:
                return best[start:stop]
        later = slice(max(start - len(best), 0), stop - len(best))
        return best[start:stop] + hits.where(others).ids(later)

    def _order_with_ties(self) -> tuple[str, ...]:
        order = self._order[1:] if self._order[:1] == ("relevance",) else self._order
        last = order[-1] if order else ""
        if last.lstrip("-") == "id":
            return order
        return (*order, "-id" if last.startswith("-") else "id")

    def _but(
        self, criteria: tuple[Criterion, ...], order: tuple[str, ...], with_missing: bool
    ) -> "Selection[T]":
        return Selection(self._subject, self._loader, self.viewer, criteria, order, with_missing)


def _ends(window: slice) -> tuple[int, int]:
    return window.start or 0, ENDLESS if window.stop is None else window.stop


def _is_search(criterion: Criterion) -> TypeGuard[Where]:
    match criterion:
        case Where("text", "has_words"):
            return True
    return False


def merged_ids(ids: Iterable[int], kind: str = "song") -> dict[int, int]:
    """For those of the ids whose songs or albums were merged into others, the ids of the kept."""
    if kind not in ("song", "album"):
        return {}
    return dict(sql_rows_in(f"SELECT id, {kind}_id FROM {kind}_alias WHERE id IN ({{}})", ids))


def hidden_covers(viewer: Viewer, names: Iterable[str]) -> set[str]:
    """Those of the covers that belong only to what the viewer does not see."""

    def used(covers: set[str], by: Viewer) -> set[str]:
        found: set[str] = set()
        for each in (songs(by), albums(by)):
            rows = each.with_missing().rows_among("cover", covers - found, ["cover"])
            found.update(cover for (cover,) in rows)
        return found

    wanted = set() if audiences.sees_all(viewer) else set(names) - {""}
    unseen = wanted - used(wanted, viewer)
    pictures = sql_rows_in(
        "SELECT artist_id, cover FROM artist_picture WHERE cover IN ({})", unseen
    )
    shown = artists(viewer).rows_among("id", {id for id, _ in pictures}, ["cover"])
    return (used(unseen, OWNER) | {name for _, name in pictures}) - {name for (name,) in shown}


def _loader(
    kind: type[T],
    columns: Mapping[str, Any],
    finish: Callable[[dict[str, Any]], None] = lambda _values: None,
) -> _Loader[T]:
    names = ("id", *(name for name in columns if name != "id"))
    flags = [name for name in names if columns[name].type is bool]  # SQLite has 0 and 1

    def make(row: Sequence[Any], **further: Any) -> T:
        values = dict(zip(names, row, strict=True))
        for flag in flags:
            values[flag] = bool(values[flag])
        finish(values)
        return kind(**values, **further)

    return _Loader(names, make)


def _columns_of(kind: Any, subject: str) -> dict[str, Any]:
    columns = SUBJECTS[subject].columns
    return {name: columns[name] for name in attrs.fields_dict(kind) if name in columns}


_SONG_ATTRIBUTES = frozenset(attrs.fields_dict(Song))


def _decode(values: dict[str, Any]) -> None:
    values.update({name: orjson.loads(values[name]) for name in values.keys() & {"fields", "tags"}})


def _finish_song(values: dict[str, Any]) -> None:
    tags = values["tags"] = orjson.loads(values["tags"])
    values.update({name: tags.pop(name) for name in _SONG_ATTRIBUTES.intersection(tags)})
    values["edited"] = frozenset(orjson.loads(values.pop("edits")))


_SONG_COLUMNS = {
    name: column
    for name, column in _columns_of(Song, "song").items()
    if "json_extract" not in column.sql  # it is quicker to read all of `tags` once
}
_SONG = _loader(Song, _SONG_COLUMNS | {"edits": SUBJECTS["song"].columns["edits"]}, _finish_song)
_COPY = _loader(Copy, _columns_of(Copy, "copy"), _decode)
_ALBUM = _loader(Album, _columns_of(Album, "album"), _decode)
_ARTIST = _loader(Artist, _columns_of(Artist, "artist"))


def songs(viewer: Viewer = OWNER) -> Selection[Song]:
    return Selection(SUBJECTS["song"], _SONG, viewer)


def copies(viewer: Viewer = OWNER) -> Selection[Copy]:
    return Selection(SUBJECTS["copy"], _COPY, viewer)


def albums(viewer: Viewer = OWNER) -> Selection[Album]:
    return Selection(SUBJECTS["album"], _ALBUM, viewer)


def artists(viewer: Viewer = OWNER) -> Selection[Artist]:
    return Selection(SUBJECTS["artist"], _ARTIST, viewer)
