"""Sending a list of any length, with only one piece of it in memory."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, Generic, TypeVar

import attrs
import orjson

from soundpost.convert import plain, to_json
from soundpost.tables import give_way

T = TypeVar("T")
Encoder = Callable[[list[Any]], bytes]
PIECE = 500
STEP = 25  # items, which take about as long as a play's first byte
GAP = "\0"  # which neither JSON nor XML can hold


@attrs.frozen
class LongList(Generic[T]):
    """What `store.in_pieces` gives for many keys. The keys are fixed, so nothing comes twice."""

    _keys: Sequence[Any]
    _load: Callable[[Any], list[T]]
    _read: Callable[[Callable[[], bytes]], Awaitable[bytes]]

    def __iter__(self) -> Iterator[T]:
        """Only inside a transaction."""
        return chain.from_iterable(self._steps(self._keys))

    def _steps(self, keys: Sequence[Any]) -> Iterator[list[T]]:
        for start in range(0, len(keys), STEP):
            give_way()
            yield self._load(keys[start : start + STEP])

    async def encoded(self, encode: Encoder, separator: bytes) -> AsyncIterator[bytes]:
        """Each piece is a read of its own, so a slow client holds no thread and no snapshot."""

        def piece(start: int) -> bytes:
            steps = self._steps(self._keys[start : start + PIECE])
            return separator.join(map(encode, filter(None, steps)))

        lead = b""
        for start in range(0, len(self._keys), PIECE):
            if text := await self._read(partial(piece, start)):
                yield lead + text
                lead = separator


class ReplyBody:
    """A reply is written with a gap for each `LongList`, which is filled as the reply is sent."""

    def __init__(self) -> None:
        self._fillings: list[AsyncIterator[bytes]] = []

    def gap(self, items: LongList[Any], encode: Encoder, separator: bytes = b"") -> str:
        self._fillings.append(items.encoded(encode, separator))
        return GAP

    def json(self, value: Any) -> bytes:
        return to_json(value, default=self._plain)

    def _plain(self, value: Any) -> Any:
        if not isinstance(value, LongList):
            return plain(value)
        gap = self.gap(value, lambda items: to_json(items)[1:-1], b",")
        return orjson.Fragment(f"[{gap}]")

    def filled(self, text: bytes) -> bytes | AsyncIterator[bytes]:
        """The `body` of a response. If a piece fails, aiohttp cuts the connection."""
        return self._stream(text) if self._fillings else text

    async def _stream(self, text: bytes) -> AsyncIterator[bytes]:
        first, *parts = text.split(GAP.encode())
        yield first
        for filling, part in zip(self._fillings, parts, strict=True):
            async for piece in filling:
                yield piece
            yield part
