"""Who took part in a song, by the fields that it has."""

import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any, NamedTuple

from soundpost.library.fields import FIELDS, fields_that_are
from soundpost.text import fold, split_names

ROLES = tuple(field.name for field in fields_that_are("credited"))
_ROLES = frozenset(ROLES)
_SORT_NAMES = {name: FIELDS[name].describes for name in FIELDS if name.endswith("_sort")}
_SORTED_PEOPLE = {name: of for name, of in _SORT_NAMES.items() if "several" in FIELDS[of].uses}
# Beside the roles themselves, these decide a song's credits and their sort names.
NAMING = ("artist_names", "album_artist", "album_artist_names", *_SORTED_PEOPLE)


class Credit(NamedTuple):
    role: str
    name: str
    part: str = ""  # a performer's instrument or voice


def names_in(fields: Mapping[str, Any], role: str) -> list[str]:
    """The people in a field. `A feat. B` is two only where a tag lists them."""
    return split_names(_naming(fields, role))


def credits_in(fields: Mapping[str, Any]) -> list[Credit]:
    """The artists first, and then the other roles in the order of the table of fields."""
    roles = sorted(_ROLES.intersection(fields), key=ROLES.index)
    return [credit for role in roles for credit in _credits(role, _naming(fields, role))]


def renamings(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each name that has been corrected, in a role whose further names have stayed."""
    for role in ("album_artist", *ROLES):
        before, after = ({c.name for c in _credits(role, _naming(of, role))} for of in (old, new))
        if len(gone := before - after) == len(come := after - before) == 1 and _alike(*gone, *come):
            yield gone.pop(), come.pop()


@lru_cache(maxsize=1024)
def _alike(one: str, other: str) -> bool:
    """One has all the words of the other, or nearly its letters."""
    few, many = sorted((fold(one).split(), fold(other).split()), key=len)
    return set(few) <= set(many) or SequenceMatcher(None, fold(one), fold(other)).ratio() >= 0.8


@lru_cache(maxsize=1024)  # an album's tracks repeat most of their credits
def _credits(role: str, names: str) -> tuple[Credit, ...]:
    return tuple(Credit(role, *FIELDS[role].name_and_part(name)) for name in split_names(names))


def _naming(fields: Mapping[str, Any], role: str) -> str:
    names: str = fields.get(f"{role}_names") or fields.get(role, "")
    return names


def sort_names_in(fields: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Names with their sort names, where it is certain which is whose."""
    for field, role in _SORTED_PEOPLE.items():
        if field in fields and (names := names_in(fields, role)):
            sorts = split_names(fields[field])
            if len(sorts) == 1 and (joiners := _joiners(fields.get(role, ""), names)):
                sorts = split_names(re.sub(joiners, ";", sorts[0]))
            if len(sorts) == len(names):
                yield from zip(names, sorts, strict=True)


def _joiners(credit: str, names: list[str]) -> str:
    """A pattern for what stands between the names. The sort name repeats it: `B, A feat. D, C`."""
    if names == [credit] or not all(name in credit for name in names):
        return ""
    between = re.split("|".join(map(re.escape, sorted(names, key=len, reverse=True))), credit)
    return "|".join(map(re.escape, filter(None, between)))
