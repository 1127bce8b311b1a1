"""Audiobooks: which folders hold them, their chapters, and where to go on listening."""

import asyncio
from collections.abc import Iterable
from datetime import datetime

from attrs import evolve, frozen

from soundpost import (
    API,
    MUSIC_FOLDERS,
    Album,
    Context,
    Identity,
    Invalid,
    NotFound,
    Paging,
    hookimpl,
    in_thread,
    library,
    route,
    setting,
    timestamp,
)
from soundpost.library import Selection, Viewer, Where
from soundpost_plugins.books import folders, progress
from soundpost_plugins.books.chapters import ChapterJson, Contents
from soundpost_plugins.books.progress import Progress

LATEST_POSITION = 10**7
DISK_SECONDS = 10  # for which a frozen share may hold up a command


def _check_not_blank(entries: list[str]) -> None:
    if not all(entry.strip() and "\0" not in entry for entry in entries):
        raise ValueError("an entry is blank, or is no path")


@frozen
class BookSettings:
    folders: list[str] = setting(
        [],
        "Folders that hold audiobooks: absolute, or relative to a music folder.",
        check=_check_not_blank,
    )


@frozen
class Place:
    """So many seconds into one of a book's files."""

    song_id: int
    position: float


@frozen(kw_only=True)
class BookJson:
    """`heard` is how many seconds of it lie before `place`."""

    id: int
    name: str
    author: str
    year: int
    cover_url: str
    duration: float
    heard: float
    finished: bool
    place: Place | None = None
    listened_at: datetime | None = None
    song_ids: list[int] | None = None
    chapters: list[ChapterJson] | None = None

    @classmethod
    def of(cls, book: Album, so_far: Progress | None) -> "BookJson":
        return cls(
            id=book.id,
            name=book.name,
            author=book.artist,
            year=book.year,
            cover_url=book.cover and f"{API}/albums/{book.id}/cover?v={book.cover[:12]}",
            duration=book.duration,
            heard=so_far.heard if so_far else 0.0,
            finished=bool(so_far and so_far.finished),
            place=Place(so_far.song_id, so_far.position) if so_far else None,
            listened_at=timestamp(so_far.changed_at) if so_far else None,
        )


@frozen
class BookPage:
    books: Iterable[BookJson]
    total: int
    limit: int
    offset: int


@frozen
class ChapterList:
    chapters: list[ChapterJson]


def _books(viewer: Viewer) -> Selection[Album]:
    return library.albums(viewer).where(Where("is_book", "is_set"))


class Books:
    """Keep audiobooks apart from music, with their chapters and each listener's place."""

    api_version = 1
    Settings = BookSettings

    def __init__(self, ctx: Context[BookSettings]) -> None:
        self.ctx = ctx
        self._contents = Contents(ctx)
        self._marking = asyncio.Lock()

    @hookimpl
    async def on_started(self) -> None:
        """No server may have seen the setting change, and a command has no `background`."""
        if not self.ctx.serving:
            await self._mark(patience=DISK_SECONDS)

    @hookimpl
    async def background(self) -> None:
        await self._mark()

    @hookimpl
    async def on_settings_changed(self, keys: frozenset[str]) -> None:
        if f"{self.ctx.name}.folders" in keys and self.ctx.serving:
            self.ctx.jobs.spawn(self._mark())

    @hookimpl(tryfirst=True)  # before the plugins that go through the new music
    async def on_scan_finished(self) -> None:
        await self._mark()

    async def _mark(self, patience: float | None = None) -> None:
        if not (scanner := self.ctx.services.find(MUSIC_FOLDERS)):
            return
        async with self._marking:
            async with asyncio.timeout(patience):
                roots = await scanner.roots() if self.ctx.settings.folders else []
                starts = await in_thread(folders.prefixes, self.ctx.settings.folders, roots)
            if changes := await self.ctx.store.read(lambda: folders.changes(starts), slow=True):
                await self.ctx.songs.change(lambda writer: writer.update_copies(changes))

    @route("GET /books", access="guest")
    async def list_books(self, identity: Identity, paging: Paging, keyword: str = "") -> BookPage:
        """List or search books. Those under way come first, the latest first."""
        books = _books(identity.viewer).where(Where("text", "has_words", keyword))

        def read() -> BookPage:
            ids, begun = books.order_by("relevance", "name").ids(), progress.begun(identity.viewer)
            if not keyword:
                open_at = {id: each.changed_at for id, each in begun.items() if not each.finished}
                ids.sort(key=lambda id: -open_at.get(id, 0))
            shown = self.ctx.store.in_pieces(
                ids[paging.window],
                lambda some: [BookJson.of(b, begun.get(b.id)) for b in books.reload(some)],
            )
            return BookPage(shown, len(ids), paging.limit, paging.offset)

        return await self.ctx.store.read(read, slow=True)

    @route("GET /books/{id}", access="guest")
    async def get_book(self, id: int, identity: Identity) -> BookJson:
        """A book with its files and chapters. Its id is that of its album."""
        viewer = identity.viewer
        if not (found := await self.ctx.store.read(lambda: _books(viewer).load([id]))):
            raise NotFound(f"There is no book {id}")
        id = found[0].id
        files, so_far = await self.ctx.store.read(
            lambda: (progress.files_of(viewer, id).all(), progress.progress_in(viewer, id))
        )
        chapters = await self._contents.of(files)
        song_ids = [file.id for file in files]
        return evolve(BookJson.of(found[0], so_far), song_ids=song_ids, chapters=chapters)

    @route("GET /songs/{id}/chapters", access="guest")
    async def song_chapters(self, id: int, identity: Identity) -> ChapterList:
        """The chapters of one file or episode. An episode's may wait for its download."""
        return ChapterList(await self._contents.of([await self.ctx.songs.get(id, identity.viewer)]))

    @route("PUT /books/{id}/place", access="guest")
    async def put_place(self, id: int, body: Place, identity: Identity) -> None:
        """Remember where to go on in a book."""
        if not 0 <= body.position <= LATEST_POSITION:
            raise Invalid(f"position must be between 0 and {LATEST_POSITION} seconds")
        if not await self.ctx.store.write(
            lambda: progress.move(identity.viewer, id, body.song_id, body.position)
        ):
            raise NotFound(f"Book {id} has no file {body.song_id}")
