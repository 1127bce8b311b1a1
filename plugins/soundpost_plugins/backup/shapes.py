"""A backup's values as the types that plugins ask for, with the long lists left in the file."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, get_args, get_origin

import attrs

from soundpost import structure
from soundpost_plugins.backup import reading


@attrs.frozen
class _Items:
    """Each pass over it reads the file anew."""

    _value: Any
    _kind: Any
    _name: str

    def __iter__(self) -> Iterator[Any]:
        for index, item in enumerate(reading.items(self._value, self._name)):
            yield shaped(item, self._kind, f"{self._name}[{index}]")


def shaped(value: Any, kind: Any, name: str) -> Any:
    """Like `structure`, but the items of an `Iterable` are read and checked as they are used."""
    if get_origin(kind) is Iterable:
        reading.items(value, name)  # which refuses what is no list
        return _Items(value, get_args(kind)[0], name)
    types, long = _fields(kind)
    is_in_parts = long or (types and isinstance(value, reading.StoredObject))
    if not is_in_parts or (members := reading.members(value, name)) is None:
        return structure(reading.loaded(value, name), kind, name)
    given = {
        key: reading.loaded(each, f"{name}.{key}") if key in types else None
        for key, each in members.items()
        if key not in long
    }
    lists = {key: shaped(members[key], types[key], f"{name}.{key}") for key in long & set(members)}
    return attrs.evolve(structure(given, kind, name), **lists)


@cache
def _fields(kind: Any) -> tuple[dict[str, Any], set[str]]:
    """The types of a class's fields, and the names of those that are or hold long lists."""
    fields = attrs.fields(attrs.resolve_types(kind)) if attrs.has(kind) else ()
    types = {field.name: field.type for field in fields}
    return types, {name for name in types if _is_or_has_long_list(types[name])}


def _is_or_has_long_list(kind: Any) -> bool:
    return get_origin(kind) is Iterable or bool(_fields(kind)[1])
