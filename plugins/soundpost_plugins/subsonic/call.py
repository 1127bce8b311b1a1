"""One request to an endpoint, and the table of endpoints."""

import inspect
import math
from collections.abc import Awaitable, Callable, Hashable, Iterable, Sequence
from functools import cached_property, partial
from typing import Any, TypeVar

import attrs
from aiohttp import web
from multidict import MultiDict

from soundpost import PIECE, Access, Context, Invalid, NoSettings, Song, User, library
from soundpost.library import Selection, Viewer
from soundpost_plugins.metadata.api import METADATA
from soundpost_plugins.subsonic import ids
from soundpost_plugins.subsonic.changes import Changes, digest_of
from soundpost_plugins.subsonic.documents import (
    MISSING_PARAMETER,
    Document,
    Refusal,
    as_part,
    is_json,
    render,
    written,
)
from soundpost_plugins.subsonic.playbacks import Playbacks
from soundpost_plugins.subsonic.tables import AppRow
from soundpost_plugins.subsonic.views import Views

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
View = Callable[..., list[Document]]
Answer = Document | web.StreamResponse
ENDPOINTS: dict[str, "Endpoint"] = {}
LARGEST_NUMBER = 2**53
LATEST_START = 10**7
BYTES_TO_AN_ITEM = 80
_ALL = slice(None)


@attrs.frozen
class _Written:
    texts: dict[str, bytes]
    digest: bytes

    def __len__(self) -> int:
        """The library limits what it keeps by a number of items."""
        return sum(map(len, self.texts.values())) // BYTES_TO_AN_ITEM


@attrs.define(kw_only=True, slots=False)
class Call:
    ctx: Context[NoSettings]
    name: str
    request: web.Request
    parameters: MultiDict[str]
    playbacks: Playbacks
    changes: Changes
    body: bytes = b""
    user: User = attrs.field(init=False)  # once the credentials are checked
    app: AppRow | None = None  # None with the account's own password
    client: str = ""

    @property
    def username(self) -> str:
        return self.user.name

    @property
    def viewer(self) -> Viewer:
        return self.user.viewer

    @cached_property
    def views(self) -> Views:
        metadata = self.ctx.services.find(METADATA)
        return Views(
            self.viewer,
            finds_covers=bool(metadata and metadata.finds_covers),
            finds_pictures=bool(metadata and metadata.finds_pictures),
        )

    def required(self, name: str) -> str:
        if not (value := self.parameters.get(name)):
            raise Refusal(MISSING_PARAMETER, f"The parameter {name} is required")
        return value

    def text(self, name: str) -> str:
        return self.parameters.get(name, "")

    def each(self, name: str) -> list[str]:
        """A parameter that may be repeated, in order."""
        return [value for value in self.parameters.getall(name, []) if value]

    def number(self, name: str, default: int | None = None) -> int:
        """A whole number that is not negative. Without a default it is required."""
        if default is not None and not self.text(name):
            return default
        return int(as_number(self.required(name), name))

    def offset(self, name: str) -> float:
        """Where to start a song, in seconds."""
        return min(as_number(self.text(name) or "0", name), LATEST_START)

    def flag(self, name: str, default: bool) -> bool:
        return self.text(name).lower() in ("true", "1") if self.text(name) else default

    async def song(self) -> Song:
        """The song that `id` names. If that was merged into another, its own id differs."""
        return await self.ctx.songs.get(ids.number_in(self.required("id")), self.viewer)

    async def media(self) -> Song:
        """The song or episode that `mediaId` names. Both have the ids of songs."""
        if self.required("mediaType").lower() not in ("song", "podcast"):
            raise Invalid("The parameter mediaType must be song or podcast")
        return await self.ctx.songs.get(ids.number_in(self.required("mediaId")), self.viewer)

    async def read(self, function: Callable[[], T], *, slow: bool = False) -> T:
        return await self.ctx.store.read(function, slow=slow)

    def entries(self, song_ids: Sequence[int]) -> Iterable[Document]:
        """Any number of songs, for an answer. Call it inside a read."""
        return self.ctx.store.in_pieces(song_ids, self.views.songs)

    def listed(
        self, view: View, selection: Selection[Any], window: slice = _ALL
    ) -> Iterable[Document]:
        """The same for a selection, as one of the `views` shows it."""
        start, stop, _ = window.indices(2 * LARGEST_NUMBER)
        if len(first := view(selection, slice(start, min(stop, start + PIECE + 1)))) <= PIECE:
            return first  # which has spared a query for the ids
        return self.shown(view, selection.ids(window))

    def shown(self, view: View, numbers: Sequence[int]) -> Iterable[Document]:
        """The same for the ids that a selection has just given."""
        return self.ctx.store.in_pieces(numbers, partial(remaining, view))

    def kept(
        self, read: Callable[[], Document], *about: Hashable, with_marks: bool = True
    ) -> tuple[Document, bytes]:
        """The lists in what `read` gives, and a digest of all of it. Call it inside a read.

        They are written once, and anew when the library, the user's marks or `about` changes.
        """

        def write() -> _Written:
            found = read()
            lists = {name: items for name, items in found.items() if isinstance(items, list)}
            texts = {name: written(name, items, self.parameters) for name, items in lists.items()}
            return _Written(texts, digest_of(found))

        question = "subsonic", self.name, is_json(self.parameters), self.views.finds, about
        kept = library.songs(self.viewer).keep(question, write, with_marks=with_marks)
        return {n: as_part(text, self.parameters) for n, text in kept.texts.items()}, kept.digest

    async def answer(self, function: Callable[[], Document], *, slow: bool = False) -> web.Response:
        """Like `read`, and render there too, so that a long list stays off the event loop."""
        return await self.read(lambda: render(function(), self.parameters), slow=slow)


@attrs.frozen
class Endpoint:
    answer: Callable[[Call], Awaitable[Answer]]
    access: Access


def remaining(view: View, numbers: Sequence[int]) -> list[Document]:
    """Leave out what has been merged since it was listed, or what it went into would come twice."""
    found = {item["id"].rpartition("-")[2]: item for item in view(numbers)}
    return [found[number] for number in map(str, numbers) if number in found]


def as_number(text: str, name: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return min(max(number, 0), LARGEST_NUMBER)
    except ValueError:
        pass
    raise Invalid(f"The parameter {name} must be a number")


def endpoint(*names: str, access: Access = "administrator", slow: bool = False) -> Callable[[F], F]:
    """Serve a function. A plain one only reads, and runs inside one transaction.

    `access` is as for a route.
    """

    def register(function: F) -> F:
        async def reading(call: Call) -> Answer:
            return await call.answer(lambda: function(call), slow=slow)

        handler = function if inspect.iscoroutinefunction(function) else reading
        ENDPOINTS.update(dict.fromkeys(names, Endpoint(handler, access)))
        return function

    return register
