"""An audio file that can be read while it is still being written."""

import asyncio
import os
import secrets
import shutil
import threading
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import ExitStack, aclosing, closing, suppress
from pathlib import Path
from typing import BinaryIO, Self

from soundpost import (
    NotFound,
    SoundpostError,
    SourceError,
    Unavailable,
    display_path,
    on_disk,
    start_in_thread,
)
from soundpost_plugins.stream import deleting

DRAFT = ".soundpost-draft"
STUCK_SECONDS = 1
CHUNK = 128 * 1024
NEAR = 64 * 1024  # bytes ahead of a download that are sooner waited for than asked for
AHEAD_AT_ONCE = 4
AHEAD_WAIT = 5  # seconds
_THIS_START = secrets.token_hex(4)  # in a container, every start has the same pid

Reader = Callable[[range], AsyncGenerator[bytes, None]]


class Changes:
    """Lets any number of tasks wait for the next change."""

    def __init__(self) -> None:
        self._next = asyncio.Event()

    def announce(self) -> None:
        self._next.set()
        self._next = asyncio.Event()

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._next.wait()


class AudioFile:
    """Its work is done in threads, so that a slow disk holds up only its own listeners.

    `size` is None while a draft's is unknown. A draft is deleted when it is closed.
    """

    def __init__(
        self, path: Path, file: BinaryIO, format: str, size: int | None, modified_ns: int
    ) -> None:
        self.path = path
        self.format = format
        self.size = size
        self.modified_ns = modified_ns
        self.complete = True
        self.written = size or 0
        self.read_ahead: Reader | None = None
        """For a download: gets bytes that have not arrived yet from its source."""
        self._reading_ahead = 0
        self._file = file
        self._failure = ""
        self._using = threading.Lock()
        self._changes = Changes()

    @classmethod
    async def open(cls, path: Path, format: str) -> "AudioFile":
        """Open a whole file, or raise `NotFound`."""
        opened: list[AudioFile] = []
        is_wanted = True

        def open_file() -> AudioFile:
            status = os.fstat((file := path.open("rb", buffering=0)).fileno())
            opened.append(audio := cls(path, file, format, status.st_size, status.st_mtime_ns))
            if not is_wanted:
                file.close()
            return audio

        try:
            return await on_disk(path, open_file)
        except asyncio.CancelledError:  # the thread goes on, and may have opened it already
            is_wanted = False
            for audio in opened:
                audio.close()
            raise
        except OSError as error:
            kind = NotFound if isinstance(error, FileNotFoundError) else SourceError
            raise kind(f"Cannot read {display_path(path)}: {error.strerror}") from None

    @classmethod
    async def open_readable(cls, path: Path, format: str) -> "AudioFile":
        """Like `open`, and reads a byte too: a failing disk may open a file that it cannot read."""
        with ExitStack() as undo:
            file = undo.enter_context(closing(await cls.open(path, format)))
            try:
                if not await file.read(0, 1):
                    raise SourceError(f"{display_path(path)} is empty")
            except OSError as error:
                raise SourceError(f"Cannot read {display_path(path)}: {error.strerror}") from None
            undo.pop_all()
        return file

    @classmethod
    def draft(cls, folder: Path, format: str = "") -> Self:
        """Start an empty file."""
        path = folder / f"{_own_prefix()}{secrets.token_hex(8)}"
        try:  # not in a thread, where a cancellation would leave the file behind
            folder.mkdir(parents=True, exist_ok=True)
            draft = cls(path, path.open("x+b", buffering=0), format, None, time.time_ns())
        except OSError as error:
            raise _cannot_write(folder, error) from None
        draft.complete = False
        return draft

    @property
    def is_draft(self) -> bool:
        return self.path.name.startswith(DRAFT)

    @property
    def failed(self) -> bool:
        return bool(self._failure)

    @property
    def etag(self) -> str:
        """Differs between any two files that a song has had, and lasts when a draft is kept."""
        return f"{self.modified_ns:x}-{self.size or 0:x}"

    async def chunks(self, wanted: range = range(2**62)) -> AsyncGenerator[bytes, None]:
        """Yield these bytes, or as many of them as there turn out to be."""
        offset = wanted.start
        if wanted and offset > self.written + NEAR:
            async with aclosing(self._from_source(wanted)) as ahead:
                async for chunk in ahead:
                    yield chunk
                    offset += len(chunk)
        while offset < wanted.stop and (
            chunk := await self.read(offset, min(wanted.stop - offset, CHUNK))
        ):
            yield chunk
            offset += len(chunk)
            if offset < wanted.stop:  # no step need have waited, and others want their turn
                await asyncio.sleep(0)

    async def _from_source(self, wanted: range) -> AsyncGenerator[bytes, None]:
        """End early once the download has caught up, or if the source does not oblige."""
        if not self.read_ahead or self._reading_ahead >= AHEAD_AT_ONCE:
            return
        offset = wanted.start
        self._reading_ahead += 1
        try:
            async with aclosing(self.read_ahead(wanted)) as chunks:
                while self.written <= offset < wanted.stop:
                    async with asyncio.timeout(AHEAD_WAIT):
                        chunk = (await anext(chunks, b""))[: wanted.stop - offset]
                    if not chunk or self.failed:
                        return
                    yield chunk
                    offset += len(chunk)
        except (SoundpostError, TimeoutError):
            return
        finally:
            self._reading_ahead -= 1

    async def wait_for(self, size: int) -> None:
        """Wait until that much has been written, or no more will be."""
        await self._changes.until(lambda: self.complete or self.failed or self.written >= size)

    async def read(self, offset: int, length: int) -> bytes:
        """Return up to `length` bytes, waiting for them if need be. Nothing means the end."""
        # The last byte waits for `finish`, so that no listener gets all of a bad file.
        await self._changes.until(lambda: self.complete or self.failed or offset < self.written - 1)
        if self.failed:
            raise SourceError(self._failure)
        length = min(length, self.written - (not self.complete) - offset)
        if length <= 0:
            return b""

        def read_at() -> bytes:
            with self._using:
                if self._file.closed:
                    raise SourceError(self._failure)
                self._file.seek(offset)
                return self._file.read(length)

        chunk = self._read_if_in_memory(offset, length) or await on_disk(self.path, read_at)
        if not chunk:
            raise SourceError(f"{display_path(self.path)} shrank while it was being sent")
        return chunk

    def _read_if_in_memory(self, offset: int, length: int) -> bytes:
        """Linux can refuse to wait for the disk, which spares most reads a thread."""
        if not (hasattr(os, "RWF_NOWAIT") and self._using.acquire(blocking=False)):
            return b""
        try:
            chunk = bytearray(length)
            count = os.preadv(self._file.fileno(), [chunk], offset, os.RWF_NOWAIT)
            return bytes(memoryview(chunk)[:count])
        except OSError:
            return b""
        finally:
            self._using.release()

    async def write(self, chunk: bytes) -> None:
        def append() -> None:
            with self._using:
                self._file.seek(0, os.SEEK_END)
                left = memoryview(chunk)
                while left:
                    left = left[self._file.write(left) :]

        try:
            await on_disk(self.path, append)
        except OSError as error:
            raise _cannot_write(self.path.parent, error) from None
        self.written += len(chunk)
        self._changes.announce()

    def finish(self) -> None:
        """Say that the draft is whole and good. Another program may have filled it."""
        self.size = self.written = os.fstat(self._file.fileno()).st_size
        self.complete = True
        self._changes.announce()

    def move(self, path: Path) -> None:
        """Put a finished draft in its place, on the same device, while it is read. This blocks."""
        os.fsync(self._file.fileno())  # else a power cut could leave a hollow file
        with self._using:
            self._file.close()  # Windows renames no open file
            try:
                os.utime(self.path, ns=(time.time_ns(), self.modified_ns))
                path.parent.mkdir(parents=True, exist_ok=True)
                _move(self.path, path)
                self.path = path
            finally:
                self._file = self.path.open("rb", buffering=0)

    def close(self, why: str = "The audio is no longer wanted") -> None:
        """Whoever still reads it gets an error that says `why`."""
        if self.failed:
            return
        self._failure = why
        self._changes.announce()
        if self.is_draft:
            deleting.delete(self.path)
        if self.is_draft and not self._using.locked():
            self._close()
        else:  # on a frozen share even this hangs
            start_in_thread(self._close)

    def _close(self) -> None:
        # A thread that is using it must not find another file under its descriptor. One that
        # takes this long is inside its system call, and no longer needs the descriptor.
        is_free = self._using.acquire(timeout=STUCK_SECONDS)
        with suppress(OSError):
            self._file.close()
        if is_free:
            self._using.release()
        deleting.retry(self.path)


def _own_prefix() -> str:
    return f"{DRAFT}-{_THIS_START}-{os.getpid()}-"


def sweep_drafts(folder: Path) -> None:
    """Delete the drafts that an earlier process left behind."""
    for path in folder.glob(f"{DRAFT}-*"):
        if not path.name.startswith(_own_prefix()):
            deleting.delete(path)


def _move(draft: Path, target: Path) -> None:
    try:
        draft.replace(target)
    except PermissionError:  # on Windows, if a plugin or a virus scanner has it open
        copy = draft.with_name(f"{draft.name}-copy")
        try:
            shutil.copy2(draft, copy)
            with copy.open("r+b") as file:
                os.fsync(file.fileno())
            copy.replace(target)
        finally:
            deleting.delete(copy)
        deleting.delete(draft)
    deleting.doomed.discard(target)


def _cannot_write(folder: Path, error: OSError) -> Unavailable:
    return Unavailable(f"Cannot write to {display_path(folder)}: {error.strerror}")
