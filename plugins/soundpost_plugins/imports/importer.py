"""An import from end to end: read, scan if need be, match, and write all of it or none.

It writes in many short transactions, between which listeners' changes go in. One that does not
reach the last is taken back: at once, or after a kill by the next server or command.
"""

import asyncio
import os
import shlex
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from attrs import Factory, frozen

from soundpost import (
    MUSIC_FOLDERS,
    Conflict,
    Context,
    Invalid,
    Job,
    SoundpostError,
    TooLarge,
    User,
    in_thread,
)
from soundpost_plugins.imports import cleaning, people, undoing, writing
from soundpost_plugins.imports.api import (
    Export,
    ExportFile,
    ServerAccount,
    read_export,
    read_server,
)
from soundpost_plugins.imports.folders import Folders
from soundpost_plugins.imports.matching import Matches, match
from soundpost_plugins.imports.paths import Move
from soundpost_plugins.imports.report import Report
from soundpost_plugins.imports.run import Run
from soundpost_plugins.imports.turns import Steps, Turns
from soundpost_plugins.orchestrator.api import judge_by_text
from soundpost_plugins.playlists.api import LABELS_CHANGED, PLAYLISTS
from soundpost_plugins.scanner.api import SCANNER
from soundpost_plugins.subsonic.api import APPS_CHANGED

T = TypeVar("T")
JOB = "import"
MOST_TRACKS = 1_000_000
MOST_PLAYLISTS = 20_000
MOST_MOVES = 5  # that a report shows
TAKEN_BACK = "An import that was cut short is taken back. Undo again for the one before it."


@frozen(kw_only=True)
class Options:
    """`only` is the one account to import into. `moves` says where old folders are now."""

    by: User
    only: User | None = None
    moves: Mapping[str, str] = Factory(dict)
    dry_run: bool = False


class Importer:
    def __init__(self, ctx: Context[Any]) -> None:
        self._ctx = ctx
        self.has_recovered = False

    async def read(self, source: ExportFile | ServerAccount) -> Export:
        hooks = self._ctx.hooks
        if isinstance(source, ServerAccount):
            export = await hooks.first(read_server, account=source)
            unknown = "No running plugin can read that server"
        else:
            export = await hooks.first(read_export, file=source)
            unknown = (
                f"{source.name} is of no kind that can be imported. Give Navidrome's or Songloft's "
                "database, an iTunes library as XML, Spotify's JSON or ZIP, or a CSV with title "
                "and artist columns."
            )
        if export is None:
            raise Invalid(unknown)
        lists = sum(len(person.playlists) for person in export.people)
        if len(export.tracks) > MOST_TRACKS or lists > MOST_PLAYLISTS:
            raise TooLarge(f"An import may have {MOST_TRACKS} songs and {MOST_PLAYLISTS} playlists")
        return export

    async def _roots(self) -> list[Path]:
        folders = self._ctx.services.find(MUSIC_FOLDERS)
        return await folders.roots() if folders else []

    async def needs_music(self, export: Export, options: Options) -> bool:
        """Each song would be wanted, and each limited user would see nothing."""
        is_for_all = options.by.role == "administrator"
        return is_for_all and bool(export.folders) and not await self._roots()

    async def offered_folders(self, export: Export, options: Options) -> list[Path]:
        """The old music folders that are on this machine, for a server that has none yet."""
        if not await self.needs_music(export, options):
            return []

        def place(folder: str) -> Path:
            moved = (old for old in options.moves if Path(folder).is_relative_to(old))
            if old := max(moved, key=len, default=None):
                return Path(options.moves[old], Path(folder).relative_to(old))
            return Path(folder)

        places = [place(folder) for folder in export.folders.values()]
        return await in_thread(lambda: [p for p in places if p.is_absolute() and os.path.isdir(p)])

    async def scan(self, folders: list[Path], job: Job) -> None:
        await self._ctx.services.get(MUSIC_FOLDERS).add(folders)
        scan = await self._ctx.services.get(SCANNER).start_when_free()
        await _follow(scan, job)
        if scan.state != "completed":
            raise SoundpostError(f"The scan did not finish. {scan.error}")

    async def run(self, export: Export, options: Options, job: Job) -> Report:
        """Call it in the job `JOB`, so that no other import or undo is under way."""
        ctx, by, turns = self._ctx, options.by, Turns(self._ctx, job)
        ctx.services.get(PLAYLISTS)
        only = options.only if by.role == "administrator" else by
        chosen = people.chosen(export, only)
        viewer, judge = (only or by).viewer, judge_by_text(ctx)
        report = Report(
            origin=cleaning.text(export.origin, 50),
            dry_run=options.dry_run,
            matched=0,
            unsure=0,
            wanted=0,
            examples=[],
            added={},
            moved={},
            people=[],
            needs_key=export.needs_key and not only,
            left={cleaning.text(what): count for what, count in export.left.items() if count},
            needs_music=await self.needs_music(export, options),
            folders=list(map(str, await self.offered_folders(export, options))),
        )
        await self._undo_unfinished(job)
        folders = ctx.services.find(MUSIC_FOLDERS)
        if scan := folders and folders.scanning():
            await _follow(scan, job)
        job.step, job.done, job.total = "matching", 0, len(export.tracks)
        matching = match(export.tracks, viewer, judge, given=options.moves, with_missing=True)
        found = await turns.read(matching)
        if by.role == "administrator":  # others learn no path of this machine
            _require_one_place(found)
            report.moved = _main_moves(found)
        plan = writing.Plan(
            people=chosen,
            only=only,
            viewer=viewer,
            found=found,
            hashed={} if only else await people.hashes(ctx, chosen),
            folders=Folders(export.folders, found, await self._roots()),
        )

        def steps() -> Steps[None]:
            for count in writing.write(run := Run(turns, export, by, report), plan):
                yield count
                run.require_unbroken()

        job.step, job.done = "checking" if options.dry_run else "writing", 0
        job.total = sum(len(each.songs) + len(each.playlists) for each in chosen)
        job.total += len(found.songs) if by.role == "administrator" else 0
        if options.dry_run:
            await turns.read(steps())
            return report
        try:
            await self._write(turns, steps())
        except BaseException:
            await self._undo_unfinished(job)
            raise
        return report

    async def undo(self, by: User, job: Job) -> list[str]:
        """Call it in the job `JOB`."""
        if await self._undo_unfinished(job):
            return [TAKEN_BACK]
        job.step, turns = "undoing", Turns(self._ctx, job)
        return await self._write(turns, undoing.undo_last(turns, by))

    async def recover(self) -> None:
        """Take back what a kill has left, unless another process is still writing it."""

        async def work(job: Job) -> None:
            self.has_recovered = True
            await self._undo_unfinished(job)

        if await self._ctx.store.read(undoing.unfinished):
            with suppress(Conflict):
                await self._ctx.jobs.start(JOB, work).wait()

    async def _undo_unfinished(self, job: Job) -> bool:
        # It asks as a write, to come after the last turn of an import that was cancelled.
        if runs := await self._ctx.store.write(undoing.unfinished):
            self._ctx.log.warning("An import or an undo was cut short. The import is taken back.")
            job.step, job.done, job.total = "undoing", 0, 0
            await self._write(turns := Turns(self._ctx, job), undoing.undo_unfinished(turns))
        return bool(runs)

    async def _write(self, turns: Turns, steps: Steps[T]) -> T:
        try:
            return await turns.write(steps, adds_users=True)
        finally:  # a cancelled turn may still commit, so its watchers must still hear of it
            await self._ctx.users.change(lambda _writer: None)
            for topic in (APPS_CHANGED, LABELS_CHANGED):
                await self._ctx.store.write(lambda: None, announce=topic)


async def _follow(scan: Job, job: Job) -> None:
    while scan.active:
        job.step, job.done, job.total = "scanning", scan.done, scan.total
        await asyncio.wait([scan.task], timeout=0.2)


def _shown(found: Matches, move: Move) -> Move:
    old, new = found.moves.spellings[move]
    return cleaning.text(old), cleaning.text(new)


def _main_moves(found: Matches) -> dict[str, str]:
    """A folder that was split up is said to be where most of its files are."""
    main: dict[str, Move] = {}
    for move, _ in found.moved.most_common(MOST_MOVES):
        main.setdefault(move[0], move)
    return dict(_shown(found, (old, new)) for old, new in main.values() if old != new)


def _require_one_place(found: Matches) -> None:
    """A few doubled folders are left to the same-recording test, but not a doubled library."""
    if found.ambiguous.total() > found.moved.total():
        [(rivals, _)] = found.ambiguous.most_common(1)
        (old, one), (_, other) = (_shown(found, move) for move in rivals)
        raise Invalid(
            f"The files of {old} are both in {one} and in {other}. "
            f"Say which is meant, as in --map {shlex.quote(f'{old}={one}')}"
        )
