"""Writing JSON of any size, in the same bytes as if it were encoded at once."""

from collections.abc import Iterable, Iterator
from typing import IO, Any

import orjson
from attrs import frozen

STYLE = orjson.OPT_INDENT_2 | orjson.OPT_UTC_Z


@frozen
class Fields:
    """An object, each of whose values is worked out once the one before it is written."""

    pairs: Iterable[tuple[str, Any]]


def write(file: IO[bytes], value: Any, line: bytes = b"\n") -> None:
    """An iterator is a list. `line` starts a new line at the depth of the value."""
    try:
        file.write(orjson.dumps(value, option=STYLE).replace(b"\n", line))
    except orjson.JSONEncodeError:  # it is or holds something lazy, which is still unread
        if isinstance(value, dict | Fields):
            pairs = value.items() if isinstance(value, dict) else value.pairs
            _write_all(file, b"{}", ((orjson.dumps(k) + b": ", v) for k, v in pairs), line)
        elif isinstance(value, list | Iterator):
            _write_all(file, b"[]", ((b"", each) for each in value), line)
        else:
            raise


def _write_all(
    file: IO[bytes], brackets: bytes, items: Iterable[tuple[bytes, Any]], line: bytes
) -> None:
    lead, inner = brackets[:1], line + b"  "
    for label, value in items:
        file.write(lead + inner + label)
        write(file, value, inner)
        lead = b","
    file.write(line + brackets[1:] if lead == b"," else brackets)
