"""Running a program, so that it neither holds up the event loop nor outlives its caller."""

import asyncio
import os
import signal
import subprocess
import sys
from collections.abc import (
    AsyncGenerator,
    AsyncIterable,
    AsyncIterator,
    Coroutine,
    Mapping,
    Sequence,
)
from concurrent.futures import Future
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import IO, Any

from soundpost.errors import Invalid
from soundpost.threads import in_own_thread, in_thread

if sys.platform == "win32":
    from asyncio.windows_utils import Popen  # whose pipes the loop can watch
else:
    from subprocess import Popen

CHUNK = 64 * 1024
LONGEST_LOG = 256 * 1024
NICEST = 19
KILL_WAIT = 1  # seconds; a process that is stuck on a frozen share may not die
# The folder of installed plugins is added as a site, since an editable one is a .pth file there.
_BOOTSTRAP = (
    "import os, runpy, site, sys; sys.path[:] = sys.argv.pop(1).split(os.pathsep); "
    "site.addsitedir(sys.argv.pop(1)); "
    "runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)"
)


def python_command(site_dir: Path, module: str, *arguments: str) -> list[str]:
    path = os.pathsep.join(map(str, sys.path))
    return [sys.executable, "-P", "-c", _BOOTSTRAP, path, str(site_dir), module, *arguments]


class _Process(AsyncExitStack):
    """A process, its pipes and the tasks that serve them, which end with the block."""

    def __init__(self) -> None:
        super().__init__()
        self._tasks: list[asyncio.Future[Any]] = []

    async def start(self, command: Sequence[str], **options: Any) -> Popen[bytes]:
        """Not asyncio's way, since a start hangs while a file on a frozen FUSE share is open."""
        starting = in_own_thread(lambda: Popen[bytes](command, 0, stdout=PIPE, **options))
        try:
            process: Popen[bytes] = await asyncio.wrap_future(starting)
        except asyncio.CancelledError:
            starting.add_done_callback(_abandon)
            raise
        self.push_async_callback(self._wait_for_end, process)
        for pipe in filter(None, (process.stdin, process.stdout, process.stderr)):
            self.callback(pipe.close)
        self.callback(_kill, process)
        return process

    async def _wait_for_end(self, process: Popen[bytes]) -> None:
        """Not sooner, since only until then does its id stand for its group of children."""
        ended = asyncio.wrap_future(in_own_thread(process.wait))
        try:
            await asyncio.wait([ended, *self._tasks], timeout=KILL_WAIT)
        finally:
            ended.cancel()

    async def reader(self, pipe: IO[bytes] | None, limit: int = CHUNK) -> asyncio.StreamReader:
        protocol = asyncio.StreamReaderProtocol(reader := asyncio.StreamReader(limit))
        transport, _ = await asyncio.get_running_loop().connect_read_pipe(lambda: protocol, pipe)
        self.callback(transport.close)
        return reader

    async def writer(self, pipe: IO[bytes] | None) -> asyncio.StreamWriter:
        loop = asyncio.get_running_loop()
        protocol = asyncio.StreamReaderProtocol(asyncio.StreamReader())
        transport, _ = await loop.connect_write_pipe(lambda: protocol, pipe)
        self.callback(_abort, transport)
        return asyncio.StreamWriter(transport, protocol, None, loop)

    def task(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self.callback((task := asyncio.create_task(work)).cancel)
        self._tasks.append(task)
        return task


def _abort(transport: asyncio.WriteTransport) -> None:
    if transport.get_write_buffer_size() or not transport.is_closing():
        transport.abort()


def _kill(process: Popen[bytes]) -> None:
    if process.returncode is None:
        with suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                process.kill()
            else:  # its children too, since it may be a script
                os.killpg(process.pid, signal.SIGKILL)


def _abandon(starting: Future[Popen[bytes]]) -> None:
    if not (starting.cancelled() or starting.exception()):
        _kill(starting.result())
        in_own_thread(starting.result().communicate)


@asynccontextmanager
async def child_process(
    command: Sequence[str], *, longest_line: int = CHUNK
) -> AsyncIterator[tuple[asyncio.StreamReader, asyncio.WriteTransport]]:
    """Run a program until the block ends, and give its standard output and input."""
    async with _Process() as child:
        # In a group of its own, Ctrl-C reaches only the server, which then ends it.
        process = await child.start(command, stdin=PIPE, process_group=0)
        writer = await child.writer(process.stdin)
        yield await child.reader(process.stdout, longest_line), writer.transport


class Program:
    """One run of a program. `log` holds the start of what it has said."""

    def __init__(
        self,
        command: Sequence[str],
        *,
        environment: Mapping[str, str] = {},
        low_priority: bool = False,
    ) -> None:
        self._command = command
        self._environment = environment
        self._low_priority = low_priority
        self._status: int | None = None
        self.log = ""

    @property
    def complaint(self) -> str:
        cause = self.log.strip().rpartition("\n")[2] or f"exit status {self._status}"
        return f"{Path(self._command[0]).name} failed: {cause}"

    async def output(self, feed: AsyncIterable[bytes] | None = None) -> AsyncGenerator[bytes, None]:
        """Yield standard output as it comes. Closing the generator kills the process.

        `feed` is its standard input. If that fails, so does the run, with the same error.
        """
        async with _Process() as child:
            process = await self._start(child, PIPE if feed else DEVNULL)
            output, log = await child.reader(process.stdout), await child.reader(process.stderr)
            listening = child.task(self._listen(log))
            feeding = feed and child.task(_feed(process, await child.writer(process.stdin), feed))
            while chunk := await output.read(CHUNK):
                yield chunk
            await listening
            self._status = await in_thread(process.wait)
            if feeding and feeding.done():
                feeding.result()
        if self._status:
            raise Invalid(self.complaint)

    async def read(self, feed: AsyncIterable[bytes] | None = None) -> bytes:
        """Run it to its end, and return its standard output."""
        return b"".join([chunk async for chunk in self.output(feed)])

    async def _start(self, child: _Process, stdin: int) -> Popen[bytes]:
        options = {"stdin": stdin, "stderr": PIPE, "env": {**os.environ, **self._environment}}
        if not self._low_priority:
            return await child.start(self._command, start_new_session=True, **options)
        if sys.platform == "win32":
            idle = subprocess.IDLE_PRIORITY_CLASS
            return await child.start(self._command, creationflags=idle, **options)
        # Only a group of its own: Linux may give each session an equal share, however nice it is.
        process = await child.start(self._command, process_group=0, **options)
        with suppress(OSError):
            os.setpriority(os.PRIO_PGRP, process.pid, NICEST)
        return process

    async def _listen(self, log: asyncio.StreamReader) -> None:
        while said := await log.read(CHUNK):
            if len(self.log) < LONGEST_LOG:
                self.log += said.decode(errors="replace")


async def _feed(
    process: Popen[bytes], stdin: asyncio.StreamWriter, chunks: AsyncIterable[bytes]
) -> None:
    try:
        async for chunk in chunks:
            if not stdin.is_closing():  # a program that has read enough takes no more
                stdin.write(chunk)
                with suppress(ConnectionError):
                    await stdin.drain()
    except Exception:  # an end of input would pass for the end of the audio
        _kill(process)
        raise
    stdin.close()
