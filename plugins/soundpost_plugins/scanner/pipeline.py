"""One pass over the library. Listing, reading and writing all go on at the same time."""

import asyncio
import pickle
import time
import zlib
from collections.abc import Awaitable, Iterable, Iterator
from functools import partial
from typing import TypeVar

from peewee import chunked

from soundpost import Context, Job, Tags, in_thread
from soundpost_plugins.scanner import repository
from soundpost_plugins.scanner.cancellation import uninterrupted
from soundpost_plugins.scanner.cue.finding import read_sheets
from soundpost_plugins.scanner.importer import Batch, Importer, Visit, with_extra_songs
from soundpost_plugins.scanner.pictures import PictureBudget, read_pictures
from soundpost_plugins.scanner.readers import read_files
from soundpost_plugins.scanner.report import Report
from soundpost_plugins.scanner.repository import KnownFolder
from soundpost_plugins.scanner.settings import ScannerSettings
from soundpost_plugins.scanner.walk import File, Folder, Walk
from soundpost_plugins.tags.api import legacy_encoding

FOLDERS_AT_ONCE = 8  # whose pictures are read in one visit to a thread
FILES_AT_ONCE = 16
READ_AHEAD = 32  # such groups of files, or ends of folders
BATCH_FILES = 1000
EARLY_BATCH_FILES = 250  # enough for a writer that has nothing else to do
BATCH_SECONDS = 1.0
BATCH_PICTURE_BYTES = 16 * 2**20
LISTING_SECONDS = 0.005  # since Python keeps the memory of all that is listed at once
SHEETS = "sheets"  # among a folder's readers, if any were in use
UNKNOWN = KnownFolder("", None, 0)

T = TypeVar("T")
Reading = tuple[Visit, list[File], Awaitable[list[Tags | str]]]


class Pipeline:
    def __init__(
        self,
        ctx: Context[ScannerSettings],
        job: Job,
        report: Report,
        importer: Importer,
        readers: frozenset[str],
        *,
        reimport: bool,
        recount: bool,
    ) -> None:
        self._ctx = ctx
        self._job = job
        self._report = report
        self._importer = importer
        self._readers = readers
        self._rules = f"{ctx.settings.title_source} {sorted(readers)}"
        self._reimport = reimport
        self._recount = recount
        self._known: dict[str, KnownFolder] = {}
        # Packed, since a first scan has listed the whole library long before it has read it.
        self._changed: asyncio.Queue[bytes | None] = asyncio.Queue()
        # Files in the order listed, with the bytes reserved. A folder follows its last file.
        self._readings: asyncio.Queue[tuple[Reading | Visit, int] | None] = asyncio.Queue(
            READ_AHEAD
        )
        self._budget = PictureBudget()
        self._batch = Batch()
        self._writing: asyncio.Task[None] | None = None
        self.vanished: list[str] = []
        self.roots_with_audio: set[str] = set()

    async def run(self, walk: Walk) -> None:
        self._known = await self._ctx.store.read(
            partial(repository.known_folders, walk.scope), slow=True
        )
        try:
            async with asyncio.TaskGroup() as stages:
                stages.create_task(self._list(walk))
                stages.create_task(self._read(stages))
                stages.create_task(self._collect())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        finally:  # also when cancelled, which keeps what has been read
            await uninterrupted(self._write_the_rest())

    async def _write_the_rest(self) -> None:
        await self._flush()
        await self._written()

    async def _list(self, walk: Walk) -> None:
        folders, unseen = iter(walk), {path for path, k in self._known.items() if k.present}
        while listed := await in_thread(self._list_some, folders):
            changed = []
            for folder, signature in listed:
                unseen.discard(folder.path)
                self.roots_with_audio.add(folder.root)
                self._count(discovered=len(folder.audio))
                known = self._known.get(folder.path, UNKNOWN)
                extra = known.present - len(folder.audio)
                same = known.signature == with_extra_songs(signature, extra)
                if same and not self._reimport:
                    self._count(skipped=len(folder.audio))
                else:
                    changed.append((folder, signature))
            for some in _in_groups(changed):
                self._changed.put_nowait(await in_thread(_packed, some))
        self.vanished = await in_thread(sorted, filter(walk.covers, unseen))
        self._job.step = "importing"
        self._changed.put_nowait(None)

    def _list_some(self, folders: Iterator[Folder]) -> list[tuple[Folder, str]]:
        listed, until = [], time.monotonic() + LISTING_SECONDS
        for folder in folders:
            listed.append((folder, folder.signature(self._rules)))
            self._ctx.store.lulls.block()
            if time.monotonic() > until:
                break
        return listed

    async def _read(self, tasks: asyncio.TaskGroup) -> None:
        while packed := await self._changed.get():
            plans = [await self._plan(*each) for each in await in_thread(_unpacked, packed)]
            if pictured := [visit for visit, _ in plans if visit.folder.covers]:
                for visit, problem in await in_thread(read_pictures, pictured):
                    self._warn(visit, problem)
            for visit, files in plans:
                for group in chunked(files, FILES_AT_ONCE):
                    await self._budget.reserve(size := self._budget.estimate(group))
                    reading = tasks.create_task(read_files(self._ctx.hooks, group))
                    await self._readings.put(((visit, group, reading), size))
                await self._budget.reserve(size := sum(map(len, visit.pictures.values())))
                await self._readings.put((visit, size))
        await self._readings.put(None)

    async def _plan(self, folder: Folder, signature: str) -> tuple[Visit, list[File]]:
        """Work out which of a changed folder's files have to be read."""
        known = self._known.get(folder.path, UNKNOWN)
        visit, files = Visit(folder, signature, "\n".join(sorted(self._readers))), folder.audio
        if known is not UNKNOWN:
            files = await self._ctx.store.read(visit.compare, slow=True)
        # Switching a reader off is no reason to read again, and lose what it found.
        earlier = set((known.readers or "").split("\n"))
        outdated = known.readers is not None and not self._readers <= earlier
        if folder.sheets:
            await self._read_sheets(visit)
        if outdated or self._reimport or visit.sheets or SHEETS in earlier:
            visit.unread, files = {}, folder.audio
        self._count(skipped=len(visit.unread))
        settled = []
        for file in files:
            if self._is_unsettled(file) and not visit.is_unchanged(file):
                self._report.waiting[file.path] = file.modified_ns / 1e9
                visit.signature = ""
            else:
                settled.append(file)
        return visit, settled

    async def _read_sheets(self, visit: Visit) -> None:
        code_page = legacy_encoding(self._ctx)
        visit.sheets, problems = await in_thread(read_sheets, visit.folder, code_page)
        visit.readers += f"\n{SHEETS}" * bool(visit.sheets)
        for problem in problems:
            self._warn(visit, problem)

    def _warn(self, visit: Visit, problem: str) -> None:
        self._report.warn(problem, visit.folder.path)
        visit.signature = ""  # so that each scan says it again

    def _is_unsettled(self, file: File) -> bool:
        return abs(time.time() - file.modified_ns / 1e9) < self._ctx.settings.settle_seconds

    async def _collect(self) -> None:
        due = time.monotonic() + BATCH_SECONDS
        while queued := await self._wait_for(self._readings.get()):
            item, reserved = queued
            if isinstance(item, Visit):
                self._batch.finished.append(item)
                await self._weigh(item.pictures.values())
            else:
                await self._ctx.store.lulls.wait()
                await self._take(*item)
            self._budget.release(reserved)
            # A batch ends with a folder where it can, so that an album appears whole.
            slack = 1 if isinstance(item, Visit) else 2
            size = len(self._batch.files) + len(self._batch.finished)
            late = time.monotonic() > due + (slack - 1) * 4 * BATCH_SECONDS
            is_idle = slack == 1 and (self._writing is None or self._writing.done())
            enough = EARLY_BATCH_FILES if is_idle else slack * BATCH_FILES
            if late or size >= enough:
                await self._flush()
                due = time.monotonic() + BATCH_SECONDS

    async def _take(
        self, visit: Visit, files: list[File], reading: Awaitable[list[Tags | str]]
    ) -> None:
        """Put a group of files into the batch, asking again for those that a reader left."""
        while True:
            self._report.current_file = files[0].path
            for file, tags in zip(files, answers := await self._wait_for(reading), strict=False):
                if isinstance(tags, str):
                    self._report.failures[file.path] = tags
                    visit.signature = ""  # so that the next scan tries it again
                    self._count()
                else:
                    self._report.failures.pop(file.path, None)
                    if problem := self._importer.add(self._batch, visit, file, tags):
                        self._warn(visit, problem)
            covers = (tags.cover for tags in answers if isinstance(tags, Tags) and tags.cover)
            self._budget.observe(await self._weigh(covers))
            if not (files := files[len(answers) :]):
                return
            answers.clear()  # or the first reading would keep its pictures to the group's end
            reading = read_files(self._ctx.hooks, files)

    async def _weigh(self, pictures: Iterable[bytes]) -> int:
        """Return the size of pictures that have joined the batch, and write it if it is heavy."""
        sizes = {id(image): len(image) for image in pictures}  # an album's tracks share one
        self._batch.picture_bytes += (size := sum(sizes.values()))
        if self._batch.picture_bytes > BATCH_PICTURE_BYTES:
            await self._flush()
        return size

    async def _wait_for(self, next_step: Awaitable[T]) -> T:
        """While a file, picture or listing is slow, write the folders that are ready."""
        if not self._batch.finished:
            return await next_step
        timer = asyncio.get_running_loop().call_later(BATCH_SECONDS, self._flush_if_idle)
        try:
            return await next_step
        finally:
            timer.cancel()

    async def _flush(self) -> None:
        await self._written()
        self._flush_if_idle()

    def _flush_if_idle(self) -> None:
        previous = self._writing
        if previous and not (previous.done() and previous.exception() is None):
            return
        if self._batch.files or self._batch.finished:
            self._writing, self._batch = asyncio.create_task(self._write(self._batch)), Batch()

    async def _written(self) -> None:
        if self._writing:
            await asyncio.shield(self._writing)

    async def _write(self, batch: Batch) -> None:
        await self._importer.write(batch)
        self._report.imported += len(batch.files)
        self._count()

    def _count(self, discovered: int = 0, skipped: int = 0) -> None:
        if not self._recount:
            self._report.discovered += discovered
            self._report.skipped += skipped
        self._job.done, self._job.total = self._report.scanned, self._report.discovered


def _in_groups(folders: list[tuple[Folder, str]]) -> Iterator[list[tuple[Folder, str]]]:
    for some in chunked(folders, FOLDERS_AT_ONCE):
        size = sum(file.size for folder, _ in some for file in folder.covers.values())
        yield from chunked(some, 1 if size > BATCH_PICTURE_BYTES else len(some))


def _packed(folders: list[tuple[Folder, str]]) -> bytes:
    return zlib.compress(pickle.dumps(folders), 1)


def _unpacked(packed: bytes) -> list[tuple[Folder, str]]:
    return list(pickle.loads(zlib.decompress(packed)))
