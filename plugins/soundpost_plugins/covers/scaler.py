"""Has images scaled one at a time, by a process that lasts only while there is work.

In a thread, Pillow would take the GIL and a core from plays, and its memory would be the server's.
"""

import asyncio
import pickle
import sys
from pathlib import Path
from typing import Any

from soundpost import Context, Unavailable, child_process

IDLE_SECONDS = 5
COMMAND = [sys.executable, "-P", "-m", "soundpost_plugins.covers.worker"]
Answer = asyncio.Future[bytes]


class Scaler:
    def __init__(self, ctx: Context[Any]) -> None:
        self._ctx = ctx
        self._waiting = asyncio.Queue[tuple[bytes, Answer]]()
        self._task: asyncio.Task[None] | None = None

    async def scale(self, original: Path, width: int, target: str) -> bytes:
        """Return a JPEG, which is also stored at `target`. It is empty if there can be none."""
        answer: Answer = asyncio.get_running_loop().create_future()
        self._waiting.put_nowait((pickle.dumps((str(original), width, target)), answer))
        if not self._task or self._task.done():
            self._task = self._ctx.jobs.spawn(self._work())
        either: list[asyncio.Future[Any]] = [answer, self._task]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        finally:
            answer.cancel()  # unless it has come, so that no work is done for nobody
        if answer.cancelled():
            raise Unavailable("The cover cannot be scaled just now")
        return answer.result()

    async def _work(self) -> None:
        while not self._waiting.empty():
            async with child_process(COMMAND) as (output, input):
                await self._converse(output, input)

    async def _converse(self, output: asyncio.StreamReader, input: asyncio.WriteTransport) -> None:
        while not output.at_eof():
            try:
                async with asyncio.timeout(IDLE_SECONDS):
                    request, answer = await self._waiting.get()
            except TimeoutError:
                return
            if answer.cancelled():
                continue
            input.write(request)
            try:
                image = await output.readexactly(int.from_bytes(await output.readexactly(4)))
            except asyncio.IncompleteReadError:
                self._ctx.log.warning("The process that scales covers died, so one is sent whole.")
                image = b""
            if not answer.cancelled():
                answer.set_result(image)
