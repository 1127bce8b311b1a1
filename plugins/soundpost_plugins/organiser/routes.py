"""Organising over HTTP."""

from collections import Counter
from typing import Any

import attrs
from attrs import frozen

from soundpost import Invalid, Message, route
from soundpost_plugins.organiser.organiser import Organiser
from soundpost_plugins.organiser.pattern import Pattern
from soundpost_plugins.organiser.run import Result

MOST_TARGETS = 10_000


@frozen
class Target:
    id: int
    target_path: str


@frozen
class PatternRequest:
    pattern: str
    ids: list[int] | None = None
    as_previewed: bool = False
    dry_run: bool = False
    break_links: bool = False


@frozen(kw_only=True)
class OrganizeProgress:
    status: str
    pattern: str
    whole_library: bool
    dry_run: bool
    break_links: bool
    done: int
    total: int
    counts: dict[str, int]
    error: str
    results: list[dict[str, Any]]


IDLE = OrganizeProgress(
    status="idle",
    pattern="",
    whole_library=False,
    dry_run=False,
    break_links=False,
    done=0,
    total=0,
    counts={},
    error="",
    results=[],
)


class OrganizeRoutes:
    organiser: Organiser

    @route("POST /songs/organize")
    async def organize(self, body: list[Target], break_links: bool = False) -> list[dict[str, Any]]:
        """Move songs to paths within their music folders. Nothing is overwritten."""
        done = await self.organiser.place(_as_pairs(body), dry_run=False, break_links=break_links)
        return list(map(_as_moved, done))

    @route("POST /songs/organize/preview")
    async def preview_organize(
        self, body: list[Target], break_links: bool = False
    ) -> list[dict[str, Any]]:
        """Say what moving songs to these paths would do."""
        plan = await self.organiser.place(_as_pairs(body), dry_run=True, break_links=break_links)
        return list(map(_as_planned, plan))

    @route("POST /songs/organize/pattern")
    async def organize_by_pattern(self, body: PatternRequest) -> Message:
        """Start moving some songs, or all, to where a pattern puts them.

        `as_previewed` makes only the moves that the last preview showed.
        """
        if body.ids == []:
            raise Invalid("ids is empty; leave it out to organise every song")
        self.organiser.start(
            Pattern(body.pattern),
            body.ids,
            dry_run=body.dry_run,
            break_links=body.break_links,
            as_previewed=body.as_previewed,
        )
        return Message("The preview has started" if body.dry_run else "Organising has started")

    @route("GET /songs/organize/progress")
    async def organize_progress(self, limit: int = 100, offset: int = 0) -> OrganizeProgress:
        """How the current or last pattern stands, with a page of the files that stay or move."""
        if (run := self.organiser.latest) is None:
            return IDLE
        listed = [each for each in run.files if each.status != "skip"]
        listed = sorted(listed, key=lambda each: not each.error)[max(offset, 0) :]
        return OrganizeProgress(
            status=(run.job.step or "waiting") if run.job.state == "running" else run.job.state,
            pattern=run.pattern,
            whole_library=run.whole_library,
            dry_run=run.dry_run,
            break_links=run.break_links,
            done=run.job.done,
            total=run.job.total,
            counts=dict(Counter(str(each.status) for each in run.files)),
            error=run.job.error,
            results=list(map(_as_planned, listed[:limit] if limit > 0 else listed)),
        )

    @route("POST /songs/organize/cancel")
    async def cancel_organize(self) -> Message:
        """Stop after the file that is being moved. Those already moved stay moved."""
        if not ((run := self.organiser.latest) and run.job.active):
            raise Invalid("Nothing is being organised")
        run.job.cancel()
        return Message("Organising is being cancelled")


def _as_pairs(targets: list[Target]) -> list[tuple[int, str]]:
    if not 0 < len(targets) <= MOST_TARGETS:
        raise Invalid(f"The list must hold 1 to {MOST_TARGETS} songs")
    return [(target.id, target.target_path) for target in targets]


def _as_planned(result: Result) -> dict[str, Any]:
    return attrs.asdict(result, filter=lambda _field, value: value != "")


def _as_moved(result: Result) -> dict[str, Any]:
    fields = {
        "id": result.id,
        "status": "error" if result.error else result.status,
        "file_path": result.new_path,
        "error": result.error,
        "warning": result.warning,
    }
    return {name: value for name, value in fields.items() if value != ""}
