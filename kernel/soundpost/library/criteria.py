"""Saying which songs, albums, artists or copies are meant, and who is asking."""

from typing import Any, Literal

import attrs
from attrs import frozen

TextOperator = Literal["matches", "contains", "begins_with", "ends_with"]
"""They compare as people do: in any letter case, and with each of several values."""
DateOperator = Literal["during", "before", "after", "in_the_last"]
NumberOperator = Literal["above", "below", "at_least", "at_most"]
Operator = Literal[
    "is",
    "in",
    NumberOperator,
    "between",
    "starts_with",
    "has_words",
    "is_set",
    TextOperator,
    DateOperator,
]
Role = Literal["administrator", "member", "guest"]
FIRST_USER = 1


class Criterion:
    """Criteria combine with `&`, `|` and `~`."""

    def __and__(self, other: "Criterion") -> "Criterion":
        return AllOf(self, other)

    def __or__(self, other: "Criterion") -> "Criterion":
        return AnyOf(self, other)

    def __invert__(self) -> "Criterion":
        return Not(self)


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list | set | frozenset) else value


@frozen
class Where(Criterion):
    """A test of one field. `in` takes some values, or a peewee query that selects them."""

    field: str
    operator: Operator
    value: Any = attrs.field(default=None, converter=_frozen)


@frozen(init=False)
class AllOf(Criterion):
    criteria: tuple[Criterion, ...]

    def __init__(self, *criteria: Criterion) -> None:
        self.__attrs_init__(criteria)


@frozen(init=False)
class AnyOf(Criterion):
    criteria: tuple[Criterion, ...]

    def __init__(self, *criteria: Criterion) -> None:
        self.__attrs_init__(criteria)


@frozen
class Not(Criterion):
    criterion: Criterion


@frozen
class Has(Criterion):
    """It has a song, a copy, an album or an artist that passes a criterion."""

    relation: Literal["song", "copy", "album", "artist"]
    criterion: Criterion = AllOf()


@frozen
class InScope(Criterion):
    """A user's limits let it through. That is stored with each song, under the limits' `key`."""

    key: int


@frozen
class HasWords(Criterion):
    """Its text has each of these words, in one of the word's spellings."""

    words: tuple[tuple[str, ...], ...]


@frozen
class Within(Criterion):
    """It has a file whose album lives in one of these folders, below one, or just above.

    A blank one stands for remote copies.
    """

    folders: tuple[bytes, ...]


@frozen
class RowByRow(Criterion):
    """The same as its criterion, but the query does not start from an index of that."""

    criterion: Criterion


@frozen
class Beyond(Criterion):
    """It comes later in an order than the row with these sort keys. All run the same way."""

    order: tuple[str, ...]
    keys: tuple[Any, ...]


def fields_in(criterion: Criterion) -> frozenset[str]:
    """The fields that it tests. A blank one stands for anything else."""
    match criterion:
        case Where(field):
            return frozenset([field])
        case AllOf(criteria) | AnyOf(criteria):
            return frozenset[str]().union(*map(fields_in, criteria))
        case Not(inner):
            return fields_in(inner)
    return frozenset([""])


@frozen
class Viewer:
    """Whose marks count, and which songs exist for them. Without `sees`, all do.

    `in_person` is for a user who will be shown the answer: it leaves out what is kept for others.
    """

    user_id: int = FIRST_USER
    sees: Criterion | None = None
    role: Role = "administrator"
    in_person: bool = False

    @property
    def is_administrator(self) -> bool:
        return self.role == "administrator"


OWNER = Viewer()
