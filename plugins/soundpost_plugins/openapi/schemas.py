"""JSON Schemas of Python types."""

import types
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal, Union, get_args, get_origin

import attrs

Json = dict[str, Any]

_SCALARS: dict[Any, Json] = {
    bool: {"type": "boolean"},
    int: {"type": "integer", "format": "int64"},
    float: {"type": "number"},
    str: {"type": "string"},
    datetime: {"type": "string", "format": "date-time"},
    types.NoneType: {"type": "null"},
}


class Schemas:
    """Each attrs class is described once, by name."""

    def __init__(self) -> None:
        self.named: dict[str, Json] = {}
        self._names: dict[type, str] = {}

    def of(self, kind: Any) -> Json:
        origin, arguments = get_origin(kind), get_args(kind)
        if origin is Literal:
            return {**self.of(type(arguments[0])), "enum": list(arguments)}
        if origin in (Union, types.UnionType):
            return {"anyOf": [self.of(option) for option in arguments]}
        if origin in (list, Iterable):
            return {"type": "array", "items": self.of(arguments[0])}
        if origin is dict:
            return {"type": "object", "additionalProperties": self.of(arguments[1])}
        if attrs.has(kind):
            return {"$ref": f"#/components/schemas/{self._name(kind)}"}
        return _SCALARS.get(kind, {})

    def without_null(self, kind: Any) -> Json:
        """For a parameter or a body, whose None means that it was left out."""
        options = (schema := self.of(kind)).get("anyOf", [])
        others = [option for option in options if option != _SCALARS[types.NoneType]]
        return others[0] if len(others) == 1 else schema

    def _name(self, kind: type) -> str:
        if kind not in self._names:
            name = kind.__name__.removesuffix("Json")
            name += str(len(self._names)) if name in self._names.values() else ""
            self._names[kind] = name
            fields = attrs.fields(attrs.resolve_types(kind))
            self.named[name] = {
                "type": "object",
                "properties": {field.name: self.of(field.type) for field in fields},
                "required": [field.name for field in fields if field.default is attrs.NOTHING],
            }
        return self._names[kind]
