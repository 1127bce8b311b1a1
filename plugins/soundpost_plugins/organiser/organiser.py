"""Organising by explicit targets and by patterns."""

from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any

from soundpost import Conflict, Context, Invalid, Job, Song, library
from soundpost.library import Where
from soundpost_plugins.organiser.journal import Journal
from soundpost_plugins.organiser.mover import Mover, moving, rename
from soundpost_plugins.organiser.pattern import Pattern
from soundpost_plugins.organiser.run import Result, Run
from soundpost_plugins.organiser.targets import Rule, by_pattern, given
from soundpost_plugins.scanner.api import SCANNER


class Organiser:
    def __init__(self, ctx: Context[Any]) -> None:
        self._ctx = ctx
        self.latest: Run | None = None

    async def place(
        self, targets: Sequence[tuple[int, str]], *, dry_run: bool, break_links: bool
    ) -> list[Result]:
        """Move songs to paths within their music folders. Results are in the order given."""
        ids = await self._kept_ids([id for id, _ in targets])
        [(commonest, count)] = Counter(ids).most_common(1)
        if count > 1:
            raise Invalid(f"Song {commonest} is listed more than once")
        rule = given({id: path for id, (_, path) in zip(ids, targets, strict=True)})
        run = Run(ctx=self._ctx, dry_run=dry_run, break_links=break_links)
        async with self._mover(dry_run, patient=False) as mover:
            await self._go(run, ids, rule, mover)
        places = {id: place for place, id in enumerate(ids)}
        return sorted(run.results.values(), key=lambda result: places[result.id])

    def start(
        self,
        pattern: Pattern,
        ids: Sequence[int] | None,
        *,
        dry_run: bool,
        break_links: bool,
        as_previewed: bool = False,
    ) -> Run:
        """Start a job for these songs, or for all. Raises `Conflict` if one is running."""
        self._ctx.services.get(SCANNER)  # with the scanner off, refuse at once
        if preview := self._preview_of(pattern) if as_previewed else None:
            shown = {each.id: None for each in preview.results.values() if each.status == "ok"}
            ids = [id for id in ids or shown if id in shown]
        run = Run(
            ctx=self._ctx,
            preview=preview,
            dry_run=dry_run,
            break_links=break_links,
            pattern=pattern.text,
            whole_library=ids is None,
        )

        async def work(job: Job) -> None:
            job.step = "waiting"
            async with self._mover(dry_run, patient=True) as mover:
                job.step = "planning" if dry_run else "moving"
                wanted = await (self._all_ids() if ids is None else self._kept_ids(ids))
                rule = await by_pattern(self._ctx, pattern)
                await self._go(run, list(dict.fromkeys(wanted)), rule, mover)

        run.job = self._ctx.jobs.start("file move", work)
        self.latest = run
        return run

    def _preview_of(self, pattern: Pattern) -> Run:
        run = self.latest
        if not (
            run and run.dry_run and (run.pattern, run.job.state) == (pattern.text, "completed")
        ):
            raise Conflict("That preview is no longer the latest. Preview again.")
        return run

    async def rename(self, song_id: int, stem: str) -> Song:
        return await rename(self._ctx, song_id, stem)

    async def finish_moves(self) -> None:
        await Journal(self._ctx).recover()

    def _mover(self, dry_run: bool, patient: bool) -> AbstractAsyncContextManager[Mover | None]:
        return nullcontext() if dry_run else moving(self._ctx, patient=patient)

    async def _all_ids(self) -> list[int]:
        return await self._ctx.store.read(library.songs().where(Where("type", "is", "local")).ids)

    async def _kept_ids(self, ids: Sequence[int]) -> list[int]:
        merged = await self._ctx.store.read(lambda: library.merged_ids(ids))
        return [merged.get(id, id) for id in ids]

    async def _go(self, run: Run, ids: list[int], rule: Rule, mover: Mover | None) -> None:
        scanner = self._ctx.services.get(SCANNER)
        try:
            await run.go(ids, rule, mover)
        finally:
            if run.moves:  # covers, titles and playlists depend on where a song is
                scanner.scan_soon(run.folders)
