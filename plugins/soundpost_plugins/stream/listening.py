"""Deciding what a listener gets: which copy, and its original or a transcode."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, aclosing, closing, suppress
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

import attrs

from soundpost import (
    Conflict,
    Context,
    NoSettings,
    NotFound,
    Profile,
    Song,
    SoundpostError,
    SourceError,
    Unavailable,
)
from soundpost_plugins.stream import cuts, transcodes
from soundpost_plugins.stream.activity import Activity, Work
from soundpost_plugins.stream.api import AUDIO_CACHE, FETCHER
from soundpost_plugins.stream.audio import AudioFile
from soundpost_plugins.stream.delivery import Delivery
from soundpost_plugins.stream.formats import needed_profile
from soundpost_plugins.stream.responses import Chosen

T = TypeVar("T")
START_WAIT = 0.5  # seconds, after which other transcodes make way
SIZE_WAIT = 10  # seconds that a range waits for a file whose size is not known yet
LONG_SONG = 20 * 60  # seconds of audio that will not be ready by then
FILE_WAIT = 3  # seconds, after which a file gives way to the song's next copy
WAKE_WAIT = 12  # further seconds for a sleeping disk, before other sources are searched


class Attempt(NamedTuple):
    """Without a `path`, it is the fetcher's turn."""

    version: Song
    path: Path | None
    patience: float | None


@attrs.frozen
class Listening:
    """One request for a song. What it opens stays open until `stack` closes.

    Without a `client` it is a prefetch, which waits for everything to finish.
    """

    ctx: Context[NoSettings]
    activity: Activity
    stack: AsyncExitStack
    client: str | None
    wanted: Profile | None
    asks_for_part: bool = False
    resumed_copy: int | None = None  # the one that the listener is in the middle of
    wants_size: bool = False

    async def audio(self, song: Song) -> Chosen:
        """The audio of the first copy that works."""
        failures: list[SoundpostError] = []
        if song.missing:
            failures.append(NotFound(f"The file of song {song.id} is missing: {song.file_path}"))
        slow: list[Song] = []
        attempts = await self._closed_later(self._attempts(song, slow))
        async for version, path, patience in attempts:
            if self.client and (self.wanted or not path or version.span_start is not None):
                await self.stack.enter_async_context(self.activity.responding(self.client, song.id))
            try:
                if not path:
                    return await self._remote(version)
                if file := await _opened_within(patience, path, version.format):
                    return await self._local(version, self._own(file))
                slow.append(version)
            except (SourceError, Unavailable) as error:
                failures.append(error)
        raise _summary(failures)

    async def _attempts(self, song: Song, slow: list[Song]) -> AsyncGenerator[Attempt, None]:
        """A file that was `slow` to open may be on a frozen share, or on a disk that was asleep."""

        def again(patience: float | None) -> list[Attempt]:
            versions, slow[:] = slow[:], []
            return [Attempt(version, version.path, patience) for version in versions]

        has_remote = False
        async for version in await self._closed_later(self._in_order(song)):
            has_remote |= not (path := version.path)
            yield Attempt(version, path, FILE_WAIT)
        fetcher = self.ctx.services.find(FETCHER)
        if fetcher and song.type == "local" and not has_remote:
            for attempt in again(WAKE_WAIT):
                yield attempt
            yield Attempt(song, None, None)
        for attempt in again(None):
            yield attempt

    async def _in_order(self, song: Song) -> AsyncGenerator[Song, None]:
        """The song, playing from each copy in turn. Most plays need only the first."""
        tried = None
        if self.resumed_copy in (None, song.copy_id) and not song.missing:
            tried = song.copy_id
            yield song
        copies = [copy for copy in await self.ctx.songs.copies(song) if copy.status != "rejected"]
        remote = [copy for copy in copies if not copy.path]
        origin = next((copy for copy in remote if copy.status == "own"), None)
        as_added = song.playing_from(origin) if origin else song
        # The fetcher goes through the remote copies by itself, and heals when all have failed.
        fetcher = self.ctx.services.find(FETCHER)
        if remote and (fetcher or remote[0].pinned):
            copies = [copy for copy in copies if copy.path or copy is remote[0]]
        resumed = {self.resumed_copy}
        if any(copy.id in resumed for copy in remote):
            resumed.add(remote[0].id)
        for copy in sorted(copies, key=lambda copy: copy.id not in resumed):
            if copy.id == tried or copy.missing:
                continue
            yield (song if copy.path else as_added).playing_from(copy)

    async def _local(self, song: Song, file: AudioFile) -> Chosen:
        if song.span_start is not None:
            return await self._span(attrs.evolve(song, modified_ns=file.modified_ns))
        if not self.wanted:
            return Chosen(song.copy_id, file)
        # The file may have changed since the last scan, and then its transcodes are stale.
        song = attrs.evolve(song, file_size=file.written, modified_ns=file.modified_ns)
        return await self._converted(song, file, None)

    async def _span(self, song: Song) -> Chosen:
        # The cut's bit rate is not known yet, but stays below that of its plain samples.
        most = song.sample_rate * song.channels * (song.bit_depth or 16) // 1000
        as_cut = attrs.evolve(song, format=cuts.CUT.format, codec=cuts.CUT.format, bit_rate=most)
        profile = needed_profile(as_cut, self.wanted)
        if profile and (cached := await transcodes.cached(self.ctx, song, profile)):
            return Chosen(song.copy_id, self._own(cached))
        variant = song.copy_id, song.audio_key, song.updated_at
        cut = self.activity.deliver(song.id, variant, partial(cuts.cut, self.ctx, song))
        self._hold(cut, song, "transcode")
        return await self._converted(as_cut, await cut.finished(), cut)

    async def _remote(self, song: Song) -> Chosen:
        # Only the fetcher knows whether a substitute comes from a song that the listener sees.
        is_known = not (song.path or (song.substitute and song.sees))
        profile = needed_profile(song, self.wanted) if is_known else None
        if profile and (cached := await transcodes.cached(self.ctx, song, profile)):
            return Chosen(song.copy_id, self._own(cached))
        services = self.ctx.services
        cache = services.find(AUDIO_CACHE) if is_known and not services.find(FETCHER) else None
        if cache and (cached := await cache.open(song)):  # it plays with the orchestrator off
            return await self._converted(song, self._own(cached), None)
        from_start = bool(self.client and not self.asks_for_part)
        fetch = partial(services.get(FETCHER).fetch, song, from_start=from_start)
        download = self.activity.deliver(song.id, (song.origin.digest, song.sees), fetch)
        self._hold(download, song, "play")
        arriving = await self._ready(download, song)
        # Audio that could not be saved belongs to no copy, so nothing made from it is cached.
        seen = attrs.evolve(song, format=arriving.format, codec=arriving.format, bit_rate=0)
        unsaved = attrs.evolve(seen, copy_id=0)
        if not needed_profile(seen, self.wanted):
            return Chosen((download.song or unsaved).copy_id, arriving)
        if early := await self._while_arriving(arriving, download):
            return early
        whole = await download.finished()
        return await self._converted(download.song or unsaved, whole, download)

    async def _while_arriving(self, arriving: AudioFile, download: Delivery) -> Chosen | None:
        """What the start of a download shows to be needed. None means waiting for all of it."""
        song = download.song
        if not song or not (start := await transcodes.foretaste(self.ctx, arriving)):
            return None
        # A quiet opening may have a lower bit rate than the rest.
        overall = round((arriving.size or 0) * 8 / song.duration / 1000) if song.duration else 0
        bit_rate = max(start.bit_rate, overall)
        song = attrs.evolve(song, format=start.format, codec=start.codec, bit_rate=bit_rate)
        if not (profile := needed_profile(song, self.wanted)):
            return None if arriving.failed else Chosen(song.copy_id, arriving)
        audio = await self._transcoded(song, profile, arriving, download)
        return None if audio is arriving else Chosen(song.copy_id, audio)

    async def _converted(
        self, song: Song, original: AudioFile, download: Delivery | None
    ) -> Chosen:
        if profile := needed_profile(song, self.wanted):
            return Chosen(song.copy_id, await self._transcoded(song, profile, original, download))
        return Chosen(song.copy_id, original)

    async def _transcoded(
        self, song: Song, profile: Profile, original: AudioFile, download: Delivery | None
    ) -> AudioFile:
        work = partial(transcodes.transcode, self.ctx, song, profile, original, download)
        transcode = self.activity.deliver(song.id, (song.copy_id, original.etag, profile), work)
        if profile.offset:  # nobody comes back for it, and each seek would leave one running
            self.stack.enter_context(transcode)
        else:
            self._hold(transcode, song, "transcode")
        try:
            if self.client:
                await self._attend(transcode)
            return await self._ready(transcode, song)
        except Conflict:
            raise
        except SoundpostError as error:
            if original.complete:  # else it is tried again with the whole file
                self.ctx.log.warning("Song %s is sent as it is: %s", song.id, error)
            return original

    async def _attend(self, transcode: Delivery) -> None:
        """Count as its listener, and see to it that it starts."""

        def leave() -> None:
            transcode.listeners -= 1

        transcode.listeners += 1
        self.stack.callback(leave)
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(START_WAIT):
                    await transcode.playable()
                return
            self.activity.make_way()

    async def _ready(self, delivery: Delivery, song: Song) -> AudioFile:
        if self.client is None:
            return await delivery.finished(patient=True)
        audio = await delivery.playable()
        # A range needs the exact size, since a guess would cut off the ending. If that takes too
        # long, the answer is the whole song, as HTTP allows.
        needs_size = self.asks_for_part or self.wants_size
        if needs_size and audio.size is None and song.duration < LONG_SONG:
            with suppress(TimeoutError):
                async with asyncio.timeout(SIZE_WAIT):
                    return await delivery.finished()
        return await delivery.playable()

    async def _closed_later(self, items: AsyncGenerator[T, None]) -> AsyncGenerator[T, None]:
        """Left to the collector, each costs a task."""
        return await self.stack.enter_async_context(aclosing(items))

    def _own(self, audio: AudioFile) -> AudioFile:
        return self.stack.enter_context(closing(audio))

    def _hold(self, delivery: Delivery, song: Song, kind: Literal["play", "transcode"]) -> None:
        """Players hang up and come back in mid-song, so the work goes on without them."""

        async def see_through(work: Work) -> None:
            with delivery:
                if await delivery.needs_healing():
                    work.kind = "reassign"
                await delivery.finished(patient=True)

        self.stack.enter_context(delivery)
        if self.client:
            self.activity.start(self.client, song.id, kind, see_through, key=delivery)


async def _opened_within(seconds: float | None, path: Path, format: str) -> AudioFile | None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            return await AudioFile.open_readable(path, format)
    return None


def _summary(failures: list[SoundpostError]) -> SoundpostError:
    if len(failures) == 1:
        return failures[0]
    if review := next((each for each in failures if each.code == "waiting_for_review"), None):
        return review
    reasons = " ".join(dict.fromkeys(f"{str(each).rstrip('.')}." for each in failures))
    kinds = (kind for kind in (NotFound, Unavailable) if all(isinstance(f, kind) for f in failures))
    return next(kinds, SourceError)(f"No copy of the song plays. {reasons}".strip())
