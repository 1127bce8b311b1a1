"""What a list's query string asks for, as criteria and an order."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, TypeVar

from attrs import field, frozen, make_class

from soundpost import Invalid, SongType
from soundpost.library import BY_ALBUM, ROLES, Criterion, Has, Selection, Where, fields_that_are

T = TypeVar("T")
Orders = Mapping[str, tuple[str, ...]]

LONGEST_IDLE = 10_000
KINDS = {
    "music": ~Where("is_spoken", "is_set"),
    "audiobook": Where("is_book", "is_set"),
    "episode": Where("is_episode", "is_set"),
}
_BY_MARKS = {name: (name,) for name in ("starred_at", "rating", "play_count", "played_at")}
SONG_ORDERS: Orders = {
    **{field.name: (field.name, *BY_ALBUM) for field in fields_that_are("sorted")},
    "title": ("title",),
    "album": BY_ALBUM,
    **{name: (name,) for name in ("added_at", "id", "duration", "updated_at", "random")},
    **_BY_MARKS,
    "file_modified_at": ("modified_ns",),
    "track": ("place",),
}
ALBUM_ORDERS: Orders = {
    **{name: (name,) for name in ("added_at", "id", "name", "random")},
    **_BY_MARKS,
    "artist": ("artist", "first_date"),
    "year": ("year", "first_date"),
    "date": ("first_date",),
}
LISTED = [each.name for each in fields_that_are("listed")]


def _by_name(names: Iterable[str]) -> type:
    attributes = {name: field(default="", type=str) for name in names}
    return make_class("_ByName", attributes, frozen=True, kw_only=True)


@frozen(kw_only=True)
class Sort:
    """An order. With no known `sort`, a keyword's best matches come first, then the newest."""

    sort: str = ""
    order: str = ""

    def applied_to(
        self, selection: Selection[T], orders: Orders, age: str = "added_at"
    ) -> Selection[T]:
        sort = self.sort or ("added_at" if self.order else "relevance")
        if sort not in orders:
            ties = "" if (sort, self.order.lower()) == ("relevance", "asc") else "-"
            return selection.order_by("relevance", ties + age)
        sign = "" if self.order.lower() == "asc" else "-"
        return selection.order_by(*(sign + field for field in orders[sort]))


@frozen(kw_only=True)
class Filter:
    """Every word of `keyword` must occur in its names. `rating` is the lowest that passes.

    Unless `kind` says otherwise, all but an album's songs and the starred are only music.
    """

    keyword: str = ""
    kind: Literal["music", "audiobook", "episode", "any"] | None = None
    starred: bool | None = None
    rating: int | None = None

    def criteria(self) -> Iterator[Criterion]:
        if self.keyword:
            yield Where("text", "has_words", self.keyword)
        if (kind := self.kind or self._usual_kind()) != "any":
            yield KINDS[kind]
        if self.starred is not None:
            is_starred = Where("starred_at", "is_set")
            yield is_starred if self.starred else ~is_starred
        if self.rating:
            yield Where("rating", "at_least", self.rating)

    def _usual_kind(self) -> str:
        return "any" if self.starred else "music"

    def _exactly(self, *fields: str) -> Iterator[Criterion]:
        given = ((name, getattr(self, name)) for name in fields)
        return (Where(name, "is", value) for name, value in given if value not in (None, ""))


@frozen(kw_only=True)
class AlbumFilter(Filter, _by_name(LISTED)):  # type: ignore[misc]
    """It also takes each field that one can browse by, such as `genre`, `label` or `work`."""

    artist_id: int | None = None
    year: int | None = None

    def criteria(self) -> Iterator[Criterion]:
        yield from super().criteria()
        yield from self._exactly("artist_id", "year", *LISTED)


@frozen(kw_only=True)
class SongFilter(AlbumFilter, _by_name(ROLES)):  # type: ignore[misc]
    """It also takes a name for each role, such as `composer`. `credited` is an id in any role.

    `idle_days` leaves out the songs that were played or starred within so many days.
    """

    credited: int | None = None
    type: SongType | None = None
    path_prefix: str = ""
    album: str = ""
    decade: int | None = None
    album_id: int | None = None
    idle_days: int | None = None

    def criteria(self) -> Iterator[Criterion]:
        yield from super().criteria()
        yield from self._exactly("type", "album", "album_id", *ROLES)
        if self.credited is not None:
            yield Where("credited", "is", self.credited)
        if self.decade is not None:
            yield Where("first_year", "at_least", self.decade)
            yield Where("first_year", "at_most", min(self.decade, 10_000) + 9)
        if self.idle_days is not None:
            if not 1 <= self.idle_days <= LONGEST_IDLE:
                raise Invalid(f"idle_days must be between 1 and {LONGEST_IDLE}")
            for name in ("played_at", "starred_at"):
                yield ~Where(name, "in_the_last", self.idle_days)
        if self.path_prefix:
            yield Has("copy", Where("file_path", "starts_with", self.path_prefix))

    def _usual_kind(self) -> str:
        return "any" if self.starred or self.album_id else "music"
