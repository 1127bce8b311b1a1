"""Reading JSON of any size. One pass notes where things are, and each is loaded when it is used.

Plugins read their lists in any order, and some twice, so a parser that only streams would go
through the whole file for each. `json` does the parsing here, a window at a time.
"""

import codecs
import json
import math
import re
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterator
from typing import IO, Any

from attrs import frozen

from soundpost import Invalid, TooLarge

WINDOW = 128 * 2**10  # bytes; a list or an object that is longer is taken apart
DEEPEST = 100
_SPACE = re.compile(r"[ \t\n\r]*")
_decode = json.JSONDecoder().raw_decode


@frozen(kw_only=True)
class Bounds:
    """`keys` counts those of all long objects. A `whole` is a value that is loaded at once."""

    items: float = math.inf
    keys: float = math.inf
    text_bytes: float = math.inf
    whole_bytes: float = math.inf
    whole_values: float = math.inf


async def as_utf8(content: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    """JSON in any of its encodings, a piece at a time."""
    pieces, head = aiter(content), b""
    while len(head) < 4 and (piece := await anext(pieces, None)) is not None:
        head += piece
    decoder = codecs.getincrementaldecoder(json.detect_encoding(head))()
    try:
        yield decoder.decode(head).encode()
        async for piece in pieces:
            yield decoder.decode(piece).encode()
        yield decoder.decode(b"", final=True).encode()
    except UnicodeDecodeError:
        raise Invalid("The backup is not UTF-8 text. Unpack it, or save it as UTF-8.") from None


@frozen
class Stored:
    """A value that is still in the file."""

    outline: "Outline"
    start: int
    end: int


@frozen
class StoredObject(Stored):
    members: dict[str, Stored | None]


@frozen
class StoredList(Stored):
    """A part is one long item, or where some short ones start and end."""

    parts: list[Stored | tuple[int, int]]


def loaded(value: Any, name: str) -> Any:
    """All of a value, as plain JSON."""
    return value.outline.load(value.start, value.end, name) if isinstance(value, Stored) else value


def members(value: Any, name: str) -> dict[str, Any] | None:
    """Those of an object, some of which may be `Stored`. None if it is no object."""
    if isinstance(value, StoredObject):
        return value.members
    value = None if isinstance(value, StoredList) else loaded(value, name)
    return value if isinstance(value, dict) else None


def items(value: Any, name: str) -> Iterator[Any]:
    """Those of a list, some of which may be `Stored`. A null is an empty list."""
    if isinstance(value, StoredList):
        return _stored_items(value, name)
    if not isinstance(value := loaded(value, name), list | None):
        raise Invalid(f"{name} must be a list")
    return iter(value or ())


def _stored_items(value: StoredList, name: str) -> Iterator[Any]:
    for part in value.parts:
        if isinstance(part, Stored):
            yield part
        else:
            yield from value.outline.load(*part, name, b"[%b]")


class Outline:
    """`pause` is called between the steps of the pass."""

    def __init__(self, file: IO[bytes], bounds: Bounds, pause: Callable[[], None]) -> None:
        self._file, self._bounds, self._pause = file, bounds, pause
        self._size = file.seek(0, 2)
        self._text, self._text_at, self._keys = "", 0, 0

    def read(self) -> Stored:
        """Check the syntax of the whole file, and return its value."""
        value = self._value(self._next(0)[0], 0)
        if (at := self._next(value.end)[0]) < self._size:
            raise _malformed("Extra data", at)
        return value

    def load(self, start: int, end: int, name: str, frame: bytes = b"%b") -> Any:
        bounds = self._bounds
        if end - start > bounds.whole_bytes:
            raise _too_large(f"{name} may be at most {bounds.whole_bytes / 2**20:g} MiB")
        text = frame % self._bytes(start, end - start)
        # They are counted first, since an empty object grows 30 times when parsed.
        if len(text) > bounds.whole_values < sum(map(text.count, b",[{")):
            raise _too_large(f"{name} may hold at most {bounds.whole_values:,} values")
        try:
            return json.loads(text)
        except RecursionError:
            raise _malformed("Nested too deeply", start) from None

    def _bytes(self, start: int, size: int) -> bytes:
        self._file.seek(start)
        return self._file.read(size)

    def _window(self, at: int, size: int) -> int:
        """Have so many bytes from `at` in `_text`, and return where they start in it."""
        if not self._text_at <= at <= min(at + size, self._size) <= self._text_at + len(self._text):
            self._pause()
            # As Latin-1 each byte is a character, so a place in the text is a place in the file.
            self._text, self._text_at = self._bytes(at, 2 * size).decode("latin-1"), at
        return at - self._text_at

    def _next(self, at: int) -> tuple[int, str]:
        """The next character that is no space, and its place. It is blank at the end."""
        while True:
            start = self._window(at, WINDOW)
            space = _SPACE.match(self._text, start)
            assert space
            at = self._text_at + (end := space.end())
            if end < len(self._text) or at >= self._size:
                return at, self._text[end : end + 1]

    def _skip(self, at: int, size: int, depth: int) -> tuple[Stored, bool]:
        """Pass a value, and say whether it was short enough to be parsed at once."""
        start = self._window(at, size)
        try:
            end = self._text_at + _decode(self._text, start)[1]
            return Stored(self, at, end), True
        except json.JSONDecodeError as error:
            problem, where = error.msg.removesuffix(" at"), self._text_at + error.pos
        except (ValueError, RecursionError):
            raise _malformed("Nested too deeply, or too long a number", at) from None
        # It is malformed or only longer than the window. Its parts will tell which.
        first, rest = self._text[start : start + 1], len(self._text) - start
        if first in ("[", "{") and depth < DEEPEST:
            return (self._list if first == "[" else self._object)(at, depth + 1), False
        if first != '"' or at + rest >= self._size or not _may_go_on(problem, where - at, rest):
            raise _malformed(problem, where)
        if rest > self._bounds.text_bytes:
            raise _too_large(f"A text may be at most {self._bounds.text_bytes / 2**20:g} MiB")
        value = self._skip(at, rest + 1, depth)[0]
        self._text = ""
        return value, False

    def _value(self, at: int, depth: int) -> Stored:
        return self._skip(at, WINDOW, depth)[0]

    def _after_part(self, end: int, closing: str) -> tuple[int, bool]:
        """Where the next part starts or else the whole ends, and whether there is a next."""
        at, mark = self._next(end)
        if mark not in (",", closing):
            raise _malformed("Expecting ',' delimiter", at)
        return (self._next(at + 1)[0], True) if mark == "," else (at + 1, False)

    def _list(self, start: int, depth: int) -> StoredList:
        parts: list[Stored | tuple[int, int]] = []
        (at, mark), count = self._next(start + 1), 0
        at, has_more = (at + 1, False) if mark == "]" else (at, True)
        while has_more:
            if (count := count + 1) > self._bounds.items:
                raise _too_large(f"A list may hold at most {self._bounds.items:,} items")
            item, is_short = self._skip(at, WINDOW, depth)
            if is_short and parts and isinstance(run := parts[-1], tuple) and at - run[0] < WINDOW:
                parts[-1] = run[0], item.end
            else:
                parts.append((at, item.end) if is_short else item)
            at, has_more = self._after_part(item.end, "]")
        return StoredList(self, start, at, parts)

    def _object(self, start: int, depth: int) -> StoredObject:
        found: dict[str, Stored | None] = {}
        at, mark = self._next(start + 1)
        at, has_more = (at + 1, False) if mark == "}" else (at, True)
        while has_more:
            if self._next(at)[1] != '"':
                raise _malformed("Expecting property name enclosed in double quotes", at)
            key = self._value(at, depth)
            self._keys += 1 + (key.end - at) // 100  # a long one takes the memory of several
            if self._keys > self._bounds.keys:
                raise _too_large(f"Long objects may hold at most {self._bounds.keys:,} keys")
            at, mark = self._next(key.end)
            if mark != ":":
                raise _malformed("Expecting ':' delimiter", at)
            at, mark = self._next(at + 1)
            value = self._value(at, depth)
            found[loaded(key, "A key")] = None if mark == "n" else value
            at, has_more = self._after_part(value.end, "}")
        return StoredObject(self, start, at, found)


def _may_go_on(problem: str, place: int, length: int) -> bool:
    """Whether a text may only be cut by the window, if need be within an escape."""
    return problem.startswith("Unterminated") or place >= length - len(r"\ud83c\udfb5")


def _malformed(problem: str, at: int) -> Invalid:
    reason = f"{problem} at byte {at}"
    return Invalid(f"The backup is not valid JSON, or is cut short: {reason}")


def _too_large(limit: str) -> TooLarge:
    return TooLarge(f"{limit} in an uploaded backup. `soundpost backup import` has no limit.")
