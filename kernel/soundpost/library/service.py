"""`ctx.songs`: the library, for code on the event loop."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import attrs

from soundpost.errors import NotFound
from soundpost.library import query
from soundpost.library.audiences import sees_all
from soundpost.library.criteria import OWNER, Viewer, Where
from soundpost.library.derive import preference
from soundpost.library.lyrics import lyrics_of
from soundpost.library.query import Selection
from soundpost.library.values import Album, Artist, Copy, Lyrics, Page, Paging, Song
from soundpost.library.writer import Writer
from soundpost.pieces import PIECE
from soundpost.store import Store

T = TypeVar("T")
U = TypeVar("U")
MEMORY_SECONDS = 0.25
EVERYTHING = Paging(limit=0)


def copies_of(song_id: int) -> list[Copy]:
    """All the copies of a song, in the order in which they are tried. Call it in a transaction."""
    found = query.copies().with_missing().where(Where("song_id", "is", song_id)).all()
    return sorted(found, key=lambda copy: preference(attrs.asdict(copy, recurse=False)))


def _is_long(paging: Paging) -> bool:
    return not 0 < paging.limit <= PIECE


class Library:
    """Finds and changes songs. Without a viewer, it is the owner who asks."""

    def __init__(self, store: Store, on_changed: Callable[[Writer], Awaitable[None]]) -> None:
        self._store = store
        self._on_changed = on_changed
        self._recent: dict[Hashable, Any] = {}
        self._valid_at = (0, 0.0)

    async def get(self, id: int, viewer: Viewer = OWNER, *, or_missing: bool = False) -> Song:
        """Return a song, or raise `NotFound`. A merged song's id gives the song that was kept."""
        found = await self._remembered(
            (id, viewer), lambda: query.songs(viewer).with_missing().load([id])
        )
        if not found:
            raise NotFound(f"There is no song {id}")
        if (song := found[0]).missing and not or_missing:
            raise NotFound(f"The file of song {id} is missing: {song.file_path}")
        return song

    async def is_cover_hidden(self, name: str, viewer: Viewer) -> bool:
        """Whether a stored image belongs only to what the viewer does not see."""
        if not viewer.sees and await self._remembered(viewer, lambda: sees_all(viewer)):
            return False
        return bool(await self._store.read(lambda: query.hidden_covers(viewer, [name])))

    async def _remembered(self, key: Hashable, look_up: Callable[[], T]) -> T:
        """For what a playing song or a grid of covers asks again and again, if it is found.

        It holds until this process writes, and for a moment at most, since another may write too.
        """
        if (now := (self._store.writes, time.monotonic() // MEMORY_SECONDS)) != self._valid_at:
            self._valid_at, self._recent = now, {}
        recent = self._recent
        found: T = recent.get(key) or await self._store.look_up(look_up)
        recent[key] = found
        return found

    async def many(self, ids: Iterable[int], viewer: Viewer = OWNER) -> list[Song]:
        """Return those of the songs that exist, missing or not, in the order given."""
        return await self._store.read(lambda: query.songs(viewer).with_missing().load(ids))

    async def album(self, id: int, viewer: Viewer = OWNER) -> Album:
        if found := await self._store.read(lambda: query.albums(viewer).load([id])):
            return found[0]
        raise NotFound(f"There is no album {id}")

    async def artist(self, id: int, viewer: Viewer = OWNER) -> Artist:
        if found := await self._store.read(lambda: query.artists(viewer).load([id])):
            return found[0]
        raise NotFound(f"There is no artist {id}")

    async def find(self, selection: Selection[T], paging: Paging = EVERYTHING) -> Page[T]:
        """Return one page of a selection, or all of it."""
        return await self._store.read(lambda: selection.page(paging), slow=_is_long(paging))

    async def listed(
        self, selection: Selection[T], paging: Paging, show: Callable[[list[T]], list[U]]
    ) -> tuple[Iterable[U], int]:
        """Like `find`, for a reply: a page as `show` makes it, a piece at a time, and the total."""

        def load(ids: Sequence[int]) -> list[U]:
            return show(selection.reload(ids))

        def read() -> tuple[Iterable[U], int]:
            page = selection.page_of_ids(paging)
            return self._store.in_pieces(page.items, load), page.total

        return await self._store.read(read, slow=_is_long(paging))

    async def count(self, selection: Selection[Any]) -> int:
        return await self._store.read(selection.count)

    async def copies(self, song: Song) -> list[Copy]:
        """Return a song's copies in the order in which they are tried, missing and rejected too."""
        return await self._store.look_up(lambda: copies_of(song.id))

    async def plugin_behind(self, song: Song, field: str) -> str:
        """Name the source that gave an address, such as `cover_url`. Another may be in use."""
        remote = [copy for copy in await self.copies(song) if copy.plugin and copy.status == "own"]
        givers = [copy for copy in remote if copy.fields.get(field) == song.value_of(field)]
        return next((copy.plugin for copy in givers or remote), "")

    async def lyrics(self, id: int) -> Lyrics | None:
        """Return the lyrics that are stored with a song."""
        return await self._store.read(lambda: lyrics_of(query.merged_ids([id]).get(id, id)))

    async def change(self, work: Callable[[Writer], T]) -> T:
        """Do work with a writer in one transaction, and tell plugins what it merged or removed."""
        writer = Writer()

        def write() -> T:
            with writer:
                return work(writer)

        async def write_and_tell() -> T:
            result = await self._store.write(write)
            await self._on_changed(writer)
            return result

        # A cancelled write still commits, so what follows it must not be cancelled either.
        return await asyncio.shield(write_and_tell())

    async def edit(self, id: int, values: Mapping[str, Any]) -> Song:
        """Change a song as `Writer.edit` does, and return it."""
        song = await self.get(id)
        await self.change(lambda writer: writer.edit({song.id: values}))
        return await self.get(id)

    async def delete(self, ids: Iterable[int]) -> list[Song]:
        """Delete songs, but never their files, and return those that existed."""

        def work(writer: Writer) -> list[Song]:
            writer.delete(ids)
            return writer.deleted

        return await self.change(work)
