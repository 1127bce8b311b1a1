"""Importing over HTTP: hand in a file or a server, see the report, and go ahead."""

import asyncio
import shutil
import tempfile
import time
from collections.abc import Awaitable, Callable
from datetime import datetime
from pathlib import Path
from typing import Any

from aiohttp import web
from attrs import Factory, asdict, define, evolve, field, frozen

from soundpost import (
    Conflict,
    Context,
    Identity,
    Invalid,
    Job,
    Message,
    NotFound,
    checked_url,
    in_thread,
    route,
    timestamp,
)
from soundpost_plugins.imports import cleaning, files, undoing
from soundpost_plugins.imports.api import ServerAccount
from soundpost_plugins.imports.importer import JOB, Importer, Options
from soundpost_plugins.imports.report import Report

KEPT_SECONDS = 3600
MOST_MOVES = 100


@frozen(kw_only=True)
class Choices:
    """What a report was made with, and so what its import has to use."""

    user: str = ""
    map: dict[str, str] = Factory(dict)
    key: str = field(default="", repr=False)


@define(kw_only=True)
class Draft:
    """What a user has handed in. A file is in `folder`, until it is imported or given up."""

    name: str
    folder: Path | None = None
    account: ServerAccount | None = None
    choices: Choices = Factory(Choices)
    job: Job | None = None
    report: Report | None = None
    touched: float = Factory(time.monotonic)

    @property
    def is_busy(self) -> bool:
        return bool(self.job and self.job.active)

    def let_go(self) -> None:
        if self.folder:
            shutil.rmtree(self.folder, ignore_errors=True)
        self.folder = self.account = None
        self.choices = Choices()


@frozen(kw_only=True)
class Start:
    """`user`, `map` and `scan` are for administrators. `key` unlocks stored passwords."""

    dry_run: bool = True
    user: str | None = None
    map: dict[str, str] | None = None
    scan: bool = False
    key: str | None = field(default=None, repr=False)

    def choices(self, earlier: Choices) -> Choices:
        given = {name: getattr(self, name) for name in asdict(earlier)}
        return evolve(earlier, **{name: each for name, each in given.items() if each is not None})


@frozen
class LastImport:
    origin: str
    at: datetime


@frozen(kw_only=True)
class ImportState:
    """`name` is what was handed in, and `last` the import that can be undone.

    Without one, `no_undo` says why an earlier import cannot be.
    """

    name: str
    user: str
    map: dict[str, str]
    running: bool
    step: str
    done: int
    total: int
    error: str
    report: Report | None
    last: LastImport | None
    no_undo: str


class ImportRoutes:
    ctx: Context[Any]
    importer: Importer
    drafts: dict[int, Draft]

    @property
    def uploads(self) -> Path:
        return self.ctx.data_dir / "uploads"

    def _replace(self, user_id: int, draft: Draft | None) -> None:
        if (old := self.drafts.get(user_id)) and old.is_busy:
            raise Conflict("Your import is still running")
        if old := self.drafts.pop(user_id, None):
            old.let_go()
        if draft:
            self.drafts[user_id] = draft

    def _start(self, work: Callable[[Job], Awaitable[None]]) -> Job:
        try:
            job = self.ctx.jobs.start(JOB, work)
        except Conflict:
            raise Conflict("Another import is running. Try again when it has ended.") from None
        job.is_followed = True
        return job

    def drop_old_drafts(self) -> None:
        for user_id, draft in list(self.drafts.items()):
            if not draft.is_busy and time.monotonic() - draft.touched > KEPT_SECONDS:
                self._replace(user_id, None)

    @route("GET /imports", access="member")
    async def import_state(self, identity: Identity) -> ImportState:
        """How your import is going, and its report."""
        user = await self.ctx.users.get(identity.user_id)
        draft = self.drafts.get(user.id) or Draft(name="")
        job, is_busy, report = draft.job or Job(name=JOB), draft.is_busy, draft.report
        row = await self.ctx.store.read(lambda: undoing.last_run(user))
        return ImportState(
            name=draft.name,
            user=draft.choices.user,
            map=draft.choices.map,
            running=is_busy,
            step=job.step,
            done=job.done,
            total=job.total,
            error=job.error,
            report=report,
            last=LastImport(row.origin, timestamp(row.at)) if row else None,
            no_undo="" if row else await self.ctx.store.read(lambda: undoing.why_not(user)),
        )

    @route("POST /imports/file", access="member")
    async def upload_export(
        self, request: web.Request, identity: Identity, name: str, wal: bool = False
    ) -> Message:
        """Hand in a file, as the request's body. With `wal`, it is the database's `-wal` file."""
        if (request.content_length or 0) > files.LARGEST_FILE:
            raise files.too_large()
        if not wal:
            self.uploads.mkdir(exist_ok=True)
            self._replace(identity.user_id, new := Draft(name=cleaning.text(name, 255)))
            new.folder = Path(tempfile.mkdtemp(dir=self.uploads))
        draft = self.drafts.get(identity.user_id)
        if not (draft and draft.folder) or draft.job:
            raise Conflict("Hand in the database first, and then its -wal file")
        part = Path(tempfile.mkdtemp(dir=draft.folder), "part")
        try:
            with part.open("wb") as file:
                async for chunk in request.content.iter_chunked(2**20):
                    if file.tell() + len(chunk) > files.LARGEST_FILE:
                        raise files.too_large()
                    await asyncio.to_thread(file.write, chunk)
            part.replace(part.parent.with_name(files.COPY + files.WAL * wal))
        except BaseException as error:
            draft.let_go()
            if isinstance(error, OSError | web.RequestPayloadError):
                raise Invalid("The file did not arrive whole, or the disk is full") from None
            raise
        return Message("The file has arrived")

    @route("POST /imports/server")
    async def name_server(self, identity: Identity, body: ServerAccount) -> Message:
        """Hand in an account on a running server. Its password is kept only in memory."""
        checked_url(body.url, "url")
        self._replace(identity.user_id, Draft(name=body.username, account=body))
        return Message("The server is noted")

    @route("POST /imports", access="member", status=202)
    async def start_import(self, identity: Identity, body: Start) -> ImportState:
        """Start on what was handed in. It only reports, unless `dry_run` is false.

        A `user`, `map` or `key` that is left out stays as it was for the last report.
        """
        by = await self.ctx.users.get(identity.user_id)
        draft = self.drafts.get(by.id) or Draft(name="")
        choices = body.choices(draft.choices)
        if choices.user or choices.map or body.scan:
            by.require("administrator")
        if len(choices.map) > MOST_MOVES or not all((*choices.map, *choices.map.values())):
            raise Invalid(f"map may have up to {MOST_MOVES} folders, and none may be blank")
        only = await self.ctx.users.named(choices.user) if choices.user else None
        options = Options(by=by, only=only, moves=choices.map, dry_run=body.dry_run)
        folder = draft.folder if draft.folder and (draft.folder / files.COPY).exists() else None
        if not (given := draft.account or folder):
            raise NotFound("There is nothing to import. Hand in a file first.")

        async def work(job: Job) -> None:
            job.step = "reading"
            export = await self.importer.read(
                await in_thread(files.opened, given, draft.name, choices.key)
                if isinstance(given, Path)
                else given
            )
            if body.scan and (folders := await self.importer.offered_folders(export, options)):
                await self.importer.scan(folders, job)
            draft.report = await self.importer.run(export, options, job)
            draft.touched = time.monotonic()
            if not body.dry_run:
                draft.let_go()

        draft.job = self._start(work)
        draft.choices, draft.report, draft.touched = choices, None, time.monotonic()
        return await self.import_state(identity)

    @route("DELETE /imports", access="member")
    async def give_up_import(self, identity: Identity) -> Message:
        """Stop your import, and forget what you handed in."""
        if (draft := self.drafts.get(identity.user_id)) and draft.job:
            draft.job.cancel()
            await draft.job.wait()
        self._replace(identity.user_id, None)
        return Message("What you handed in is gone")

    @route("POST /imports/undo", access="member")
    async def undo_import(self, identity: Identity) -> Message:
        """Take back your last import."""
        self._replace(identity.user_id, None)
        by, notes = await self.ctx.users.get(identity.user_id), []

        async def work(job: Job) -> None:
            notes.extend(await self.importer.undo(by, job))

        await asyncio.shield(self._start(work).task)  # it goes on if the caller leaves
        return Message(" ".join(notes))
