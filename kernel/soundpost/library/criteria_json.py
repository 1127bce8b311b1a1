"""Criteria about songs as JSON, for those that people write and that are stored."""

import os
from collections.abc import Callable, Collection, Mapping
from typing import Any, Literal, get_args

from soundpost.convert import structure
from soundpost.errors import Invalid, suggest
from soundpost.library import dates
from soundpost.library.columns import SUBJECTS, Column, Subject
from soundpost.library.criteria import (
    AllOf,
    AnyOf,
    Criterion,
    DateOperator,
    Has,
    Not,
    NumberOperator,
    TextOperator,
    Where,
)
from soundpost.library.search import words_of

DEEPEST_NESTING = 10
DEEPEST_HAS = 2  # each one multiplies the rows that are looked at
MOST_CRITERIA = 1000
MOST_VALUES = 5000
LONGEST_TEXT = 1000
# A test of these could spell out a password in an address, one letter at a time.
PRIVATE = {*"url cover_url lyric_url source_data substitute_data edits tags fields".split()}
PRIVATE |= {"seen_by", "audience", "listed"}  # these would tell of other users
_ORDERED = get_args(NumberOperator)
_FITTING = {
    str: (*_ORDERED, "starts_with", "has_words", *get_args(TextOperator)),
    bytes: (*_ORDERED, "starts_with"),
    int: (*_ORDERED, "between"),
    float: (*_ORDERED, "between"),
    bool: (),
}
FieldKind = Literal["text", "number", "date", "flag"]
Form = Callable[[Any, str], Criterion]
_FORMS = '{"field", "operator", "value"}, {"all"}, {"any"}, {"not"} or {"has", "where"}'


def criterion_from_json(
    value: Any,
    name: str = "filter",
    *,
    fields: Collection[str] | None = None,
    forms: Mapping[str, Form] = {},
) -> Criterion:
    """Read a criterion about songs, or raise `Invalid`. `name` is what to call it in the error.

    With `fields`, it may test only those, and may not use `has`. Each of the `forms` reads an
    object whose one key is its name, and is given that key's value and its place.
    """
    return _Reader(name, fields=fields, forms=forms).read(value, name, (SUBJECTS["song"],), 1)


def kind_of_field(name: str) -> FieldKind:
    """What a person would test a song's field as."""
    column = SUBJECTS["song"].column(name)
    kinds: dict[type, FieldKind] = {bool: "flag", int: "number", float: "number"}
    return "date" if column.clock else kinds.get(column.type, "text")


def lasting_criterion_from_json(value: Any) -> Criterion:
    """The same for one whose answer is stored, and so may depend only on a song and its album."""
    return _Reader("filter", lasting=True).read(value, "filter", (SUBJECTS["song"],), 1)


def criterion_to_json(criterion: Criterion) -> dict[str, Any]:
    match criterion:
        case AllOf(criteria):
            return {"all": list(map(criterion_to_json, criteria))}
        case AnyOf(criteria):
            return {"any": list(map(criterion_to_json, criteria))}
        case Not(opposite):
            return {"not": criterion_to_json(opposite)}
        case Has(relation, wanted):
            return {"has": relation, "where": criterion_to_json(wanted)}
        case Where(field, "is_set"):
            return {"field": field, "operator": "is_set"}
        case Where(field, operator, value):
            return {"field": field, "operator": operator, "value": _plain(value)}
    raise TypeError(f"{criterion!r} is not a criterion")


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return os.fsdecode(value) if isinstance(value, bytes) else value


class _Reader:
    def __init__(
        self,
        name: str,
        *,
        lasting: bool = False,
        fields: Collection[str] | None = None,
        forms: Mapping[str, Form] = {},
    ) -> None:
        self._lasting, self._fields, self._forms = lasting, fields, forms
        self._name, self._criteria, self._values = name, 0, 0

    def read(self, value: Any, at: str, subjects: tuple[Subject, ...], depth: int) -> Criterion:
        """`subjects` ends with the one that is tested, after those that `has` led there from."""
        self._criteria += 1
        if self._criteria > MOST_CRITERIA:
            raise Invalid(f"{self._name} may hold at most {MOST_CRITERIA} criteria")
        if depth > DEEPEST_NESTING:
            raise Invalid(f"{self._name} may be nested at most {DEEPEST_NESTING} deep")
        match sorted(value) if isinstance(value, dict) else None:
            case ["all" | "any" as word]:
                parts = enumerate(structure(value[word], list[Any], f"{at}.{word}"))
                read = [self.read(v, f"{at}.{word}[{n}]", subjects, depth + 1) for n, v in parts]
                return AllOf(*read) if word == "all" else AnyOf(*read)
            case ["not"]:
                return Not(self.read(value["not"], f"{at}.not", subjects, depth + 1))
            case [word] if word in self._forms:
                return self._forms[word](value[word], f"{at}.{word}")
            case ["has"] | ["has", "where"]:
                if self._fields is not None:
                    raise Invalid(f"{at} cannot use has here. Test a field such as album_rating.")
                if len(subjects) > DEEPEST_HAS:
                    raise Invalid(f"{self._name} may nest has at most {DEEPEST_HAS} deep")
                relation = _one_of(value["has"], subjects[-1].relations, f"{at}.has")
                if self._lasting and relation == "artist":
                    raise Invalid(f"{at}.has cannot be artist in a limit. Test the field artist.")
                wanted, inner = value.get("where", {"all": []}), (*subjects, SUBJECTS[relation])
                return Has(relation, self.read(wanted, f"{at}.where", inner, depth + 1))
            case ["field", "operator"] | ["field", "operator", "value"]:
                return self._test(value, at, subjects[-1])
        raise Invalid(f"{at} must be an object with the keys {_FORMS}")

    def _test(self, test: dict[str, Any], at: str, subject: Subject) -> Where:
        known = subject.columns.keys() - PRIVATE if self._fields is None else self._fields
        field = _one_of(test["field"], known, f"{at}.field")
        column = subject.columns[field]
        kind = column.type
        operator = _one_of(test["operator"], _operators(column), f"{at}.operator")
        if self._lasting and column.join not in ("", "copy", "origin"):
            why = (
                "the user can change that" if "mark" in column.join else "it is not the song's own"
            )
            raise Invalid(f"{at}.field cannot be {field} in a limit, as {why}")
        if self._lasting and operator == "in_the_last":
            raise Invalid(f"{at}.operator cannot be {operator} in a limit, as it changes daily")
        given, at = test.get("value"), f"{at}.value"
        if operator == "between" or operator in get_args(DateOperator):
            return Where(field, operator, _span(column, operator, given, at))
        if operator == "is_set":
            if given is not None:
                raise Invalid(f'{at} must be left out with is_set. For its opposite, use "not".')
            return Where(field, operator)
        if operator != "in":
            value = _value(given, kind, at)
            self._count(len(words_of(value)) if operator == "has_words" else 1)
            return Where(field, operator, value)
        self._count(len(structure(given, list[Any], at)))
        return Where(
            field, "in", [_value(v, kind, f"{at}[{n}]") for n, v in enumerate(given or ())]
        )

    def _count(self, values: int) -> None:
        self._values += values
        if self._values > MOST_VALUES:
            raise Invalid(f"{self._name} may hold at most {MOST_VALUES} words and values")


def _operators(column: Column) -> set[str]:
    of_dates = (*get_args(DateOperator), "between") if column.clock else ()
    return {"is", "in", "is_set", *_FITTING[column.type], *of_dates}


def _span(column: Column, operator: str, value: Any, at: str) -> Any:
    """The value of a test of dates, or of `between`."""
    if operator == "between":
        if len(structure(value, list[Any], at)) != 2:
            raise Invalid(f"{at} must be a pair: the first and the last")
        return [_span(column, "", end, f"{at}[{n}]") for n, end in enumerate(value)]
    if not column.clock:
        return _value(value, column.type, at)
    if operator != "in_the_last":
        dates.days_of(structure(value, str, at), at)
    elif not 0 <= structure(value, int, at) <= dates.MOST_DAYS:
        raise Invalid(f"{at} must be a number of days, from 0 to {dates.MOST_DAYS}")
    return value


def _value(value: Any, kind: type, at: str) -> Any:
    value = structure(value, str if kind is bytes else kind, at)
    if isinstance(value, str) and len(value) > LONGEST_TEXT:
        raise Invalid(f"{at} may have at most {LONGEST_TEXT} characters")
    return os.fsencode(value) if kind is bytes else value


def _one_of(word: Any, known: Any, at: str) -> Any:
    if structure(word, str, at) not in known:
        raise Invalid(f"{at} cannot be {word!r:.80}. {suggest(word[:80], known)}")
    return word
