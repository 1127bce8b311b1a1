"""JSON to typed values and back, strictly, with errors that name the field."""

import sys
import types
from collections.abc import Callable
from functools import cache
from typing import Any, Literal, Union, get_args, get_origin

import attrs
import cattrs
import orjson

from soundpost.errors import Invalid, suggest

LARGEST_INTEGER = 2**63 - 1
_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def optional_type(kind: Any) -> Any:
    """Return `X` for `X | None`, and any other type as it is."""
    if get_origin(kind) in (Union, types.UnionType):
        others = [option for option in get_args(kind) if option is not types.NoneType]
        if len(others) == 1:
            return others[0]
    return kind


def in_words(kind: Any) -> str:
    """Describe the values of a type to a person."""
    kind = optional_type(kind)
    if get_origin(kind) is Literal:
        return "one of " + ", ".join(map(str, get_args(kind)))
    if get_origin(kind) is list:
        return 'a list, such as ["a", "b"]' if get_args(kind) == (str,) else "a list"
    return _WORDS.get(kind, "an object")


def _is_exactly(value: Any, kind: Any) -> bool:
    if get_origin(kind) is Literal:
        return any(type(value) is type(option) and value == option for option in get_args(kind))
    if kind is float:
        return type(value) in (int, float) and abs(value) <= sys.float_info.max
    if kind is int:
        return type(value) is int and abs(value) <= LARGEST_INTEGER
    return type(value) is kind


def _scalar(value: Any, kind: Any) -> Any:
    if not _is_exactly(value, kind):
        raise ValueError(f"must be {in_words(kind)}")
    if kind is str and (value.encode(errors="replace").decode() != value or "\0" in value):
        raise ValueError("must be valid Unicode without NUL characters")
    return float(value) if kind is float else value


def _only_from(shape: type, hook: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def checked(value: Any, kind: Any) -> Any:
        if not isinstance(value, shape):
            raise ValueError(f"must be {in_words(kind)}")
        return hook(value, kind)

    return checked


def _of(origin: object) -> Callable[[object], bool]:
    return lambda kind: get_origin(kind) is origin


@cache
def _converter() -> cattrs.Converter:
    # By default cattrs reads "false" as True and "12" as [1, 2].
    strict = cattrs.Converter(omit_if_default=True)
    for scalar in _WORDS:
        strict.register_structure_hook(scalar, _scalar)
    strict.register_structure_hook_func(_of(Literal), _scalar)
    # Going through 100,000 ids would only hold up the event loop.
    strict.register_unstructure_hook_func([list[int], list[str]].__contains__, lambda same: same)
    strict.register_structure_hook_factory(
        _of(list),
        lambda kind: _only_from(list, cattrs.cols.list_structure_factory(kind, strict)),
    )
    strict.register_structure_hook_func(_is_row, _row)
    strict.register_structure_hook_factory(
        _of(dict),
        lambda kind: _only_from(dict, cattrs.cols.mapping_structure_factory(kind, strict)),
    )
    strict.register_structure_hook_factory(
        attrs.has,
        lambda kind: _only_from(dict, _known_keys(strict.gen_structure_attrs_fromdict(kind))),
    )
    return strict


def _is_row(kind: Any) -> bool:
    return get_origin(kind) is tuple and ... not in get_args(kind)


def _row(value: Any, kind: Any) -> tuple[Any, ...]:
    if not isinstance(value, list) or len(value) != len(get_args(kind)):
        raise ValueError(f"must be a list of {len(get_args(kind))} values")
    return tuple(map(_converter().structure, value, get_args(kind)))


def _known_keys(hook: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """A class sets `refuses_unknown_keys` if to skip a misspelt one would do harm."""

    def checked(value: Any, kind: Any) -> Any:
        if getattr(kind, "refuses_unknown_keys", False):
            for key in value.keys() - (known := attrs.fields_dict(kind)).keys():
                raise ValueError(f"has no field {key!r:.80}. {suggest(key[:80], known)}")
        return hook(value, kind)

    return checked


def structure(value: Any, kind: Any, name: str) -> Any:
    """Turn a JSON value into `kind`, or raise `Invalid`. `name` is what to call the whole."""
    try:
        return _converter().structure(value, kind)
    except (cattrs.BaseValidationError, ValueError) as error:
        problem = cattrs.transform_error(error, name, _explain)[0]
        message, _, where = problem.partition(f" @ {name}")
        raise Invalid(f"{(name + where).removeprefix('body.')} {message}") from None


def _explain(error: BaseException, _kind: object) -> str:
    return "is required" if isinstance(error, KeyError) else str(error)


def from_text(text: str, kind: Any) -> Any:
    """Read a typed word as the JSON value that `kind` wants, if it can be read so."""
    kind = optional_type(kind)
    if get_origin(kind) is Literal:
        return next((each for each in get_args(kind) if str(each).lower() == text.lower()), text)
    if kind is bool:
        yes, no = ("true", "1", "yes", "on"), ("false", "0", "no", "off")
        return text.lower() in yes if text.lower() in yes + no else text
    try:
        return kind(text) if kind in (int, float) else text
    except ValueError:
        return text


def plain(value: Any) -> Any:
    """A value as JSON has it. A field of an attrs class is left out while it has its default."""
    return _converter().unstructure(value)


def to_json(value: Any, *, indent: bool = False, default: Callable[[Any], Any] = plain) -> bytes:
    option = orjson.OPT_UTC_Z | (orjson.OPT_INDENT_2 if indent else 0)
    return orjson.dumps(value, default=default, option=option)
