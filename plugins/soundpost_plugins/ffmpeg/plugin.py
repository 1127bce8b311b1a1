"""Everything that takes ffmpeg."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Sequence
from contextlib import aclosing
from functools import partial
from pathlib import Path

from soundpost import (
    CHROMAPRINT,
    AudioInfo,
    Context,
    Finding,
    Profile,
    Rejection,
    Song,
    SoundpostError,
    Tags,
    hookimpl,
    on_disk,
)
from soundpost_plugins.books.api import Chapter
from soundpost_plugins.ffmpeg import cutting, encoding, inspection
from soundpost_plugins.ffmpeg.api import FFMPEG
from soundpost_plugins.ffmpeg.chapters import chapters_in
from soundpost_plugins.ffmpeg.chromaprint import Chromaprinter
from soundpost_plugins.ffmpeg.process import Run, find_binary, reading
from soundpost_plugins.ffmpeg.settings import FfmpegSettings

INSPECTIONS_AT_ONCE = 4
CUTS_AT_ONCE = 4
READ_TIMEOUT = 60
SILENT_SECONDS = 5  # after which a transcode waits for its disk, and no longer counts as running
FULL_CHUNK, GATHER_SECONDS = 32 * 1024, 0.02
RULES = 1  # raise it when the same file would measure differently, and scans read all again


class Ffmpeg:
    """Measure and transcode audio, and read the files that mutagen cannot."""

    api_version = 1
    Settings = FfmpegSettings

    def __init__(self, ctx: Context[FfmpegSettings]) -> None:
        self.ctx = ctx
        self._inspecting = asyncio.Semaphore(INSPECTIONS_AT_ONCE)
        self._reading = asyncio.Semaphore(INSPECTIONS_AT_ONCE)  # apart, as a share may freeze
        self._cutting = asyncio.Semaphore(CUTS_AT_ONCE)
        self._transcodes: set[Run] = set()
        self._vacancy = asyncio.Event()
        ctx.offer(CHROMAPRINT, Chromaprinter(ctx))
        ctx.offer(FFMPEG, self)

    async def path(self) -> str:
        return await asyncio.to_thread(find_binary, self.ctx.settings.path)

    async def program(
        self, source: Path | None, arguments: Sequence[str], *, low_priority: bool = False
    ) -> Run:
        return Run(await self.path(), [*reading(source), *arguments], low_priority=low_priority)

    @hookimpl
    async def probe(self, path: Path) -> AudioInfo:
        async with self._inspecting:
            return await inspection.measure(await self.path(), path)

    @hookimpl
    async def transcode(self, source: Path, profile: Profile) -> AsyncIterator[bytes] | None:
        if profile.format not in encoding.ENCODINGS:
            return None
        return self._in_turn(Run(await self.path(), encoding.transcoding(source, profile)))

    @hookimpl
    async def transcode_stream(
        self, chunks: AsyncIterable[bytes], profile: Profile | None, live: bool
    ) -> AsyncIterator[bytes] | None:
        if profile is None:
            return Run(await self.path(), encoding.UNPACKING).output(chunks)
        if profile.format not in encoding.ENCODINGS:
            return None
        run = Run(await self.path(), encoding.transcoding(None, profile))
        return run.output(chunks) if live else self._in_turn(run, chunks)  # a radio's never ends

    async def _in_turn(
        self, run: Run, feed: AsyncIterable[bytes] | None = None
    ) -> AsyncIterator[bytes]:
        def leave() -> None:
            self._transcodes.discard(run)
            self._vacancy.set()

        while len(self._transcodes) >= self.ctx.settings.max_transcodes:
            self._vacancy.clear()
            await self._vacancy.wait()
        self._transcodes.add(run)
        watch = partial(asyncio.get_running_loop().call_later, SILENT_SECONDS, leave)
        silence = watch()
        try:
            async with aclosing(run.output(feed)) as output:
                async for chunk in output:
                    self._transcodes.add(run)
                    silence.cancel()
                    silence = watch()
                    yield chunk
                    if len(chunk) < FULL_CHUNK:  # let packets gather, as each chunk has its cost
                        await asyncio.sleep(GATHER_SECONDS)
        finally:
            silence.cancel()
            leave()

    @hookimpl
    async def on_settings_changed(self) -> None:
        self._vacancy.set()  # the limit may have been raised

    @hookimpl
    async def remux(self, source: Path, target: Path, format: str) -> bool | None:
        if (arguments := encoding.remuxing(source, target, format)) is None:
            return None
        async with self._inspecting:
            await Run(await self.path(), arguments).read()
        return True

    @hookimpl
    async def cut(self, song: Song, target: Path) -> bool:
        async with self._cutting:
            await Run(await self.path(), cutting.arguments(song, target)).read()
        await on_disk(target, cutting.require_audio, target)
        return True

    @hookimpl(trylast=True)
    async def read_tags(self, paths: list[Path]) -> list[Tags | Rejection]:
        return await asyncio.gather(*map(self._read_one, paths))

    @hookimpl
    async def read_chapters(self, path: Path) -> list[Chapter]:
        async with self._reading:
            return await chapters_in(await self.path(), path)

    @hookimpl
    async def tag_reader_version(self) -> str:
        return str(RULES)

    async def _read_one(self, path: Path) -> Tags | Rejection:
        try:
            async with self._reading, asyncio.timeout(READ_TIMEOUT):
                return await inspection.read_tags(await self.path(), path)
        except TimeoutError:
            return Rejection(reason=f"ffmpeg took more than {READ_TIMEOUT} s to read it")
        except SoundpostError as error:
            return Rejection(reason=str(error))

    @hookimpl
    async def diagnose(self) -> list[Finding]:
        binary = await self.path()
        banner = (await Run(binary, ["-version"]).read()).decode(errors="replace")
        if not banner.startswith("ffmpeg version"):
            return [Finding(level="error", message=f"{binary} is not ffmpeg; see ffmpeg.path")]
        return [Finding(level="ok", message=f"version {banner.split()[2]} at {binary}")]
