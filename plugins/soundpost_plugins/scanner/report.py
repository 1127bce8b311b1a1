"""What a scan has done so far."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import attrs

from soundpost import Job, display_path, timestamp

Status = Literal[
    "idle",
    "scanning",
    "importing",
    "creating_playlists",
    "completed",
    "failed",
    "cancelling",
    "cancelled",
]
MOST_LISTED = 1000


@attrs.frozen
class Failure:
    path: str
    reason: str


@attrs.frozen(kw_only=True)
class ScanProgress:
    status: Status
    discovered_files: int
    total_files: int
    scanned_files: int
    imported_files: int
    skipped_files: int
    failed_files: int
    cleaned_files: int
    waiting_files: int
    local_song_count: int
    current_file: str
    start_time: datetime | None
    end_time: datetime | None
    error: str
    failures: list[Failure]
    warnings: list[str]


@attrs.define
class Report:
    discovered: int = 0
    imported: int = 0
    skipped: int = 0
    newly_missing: int = 0
    unannounced: bool = False  # songs have changed since plugins last heard of a scan's end
    current_file: str = ""
    failures: dict[str, str] = attrs.Factory(dict)
    waiting: dict[str, float] = attrs.Factory(dict)  # when each file was last written to
    warnings: dict[str, str] = attrs.Factory(dict)  # each with the path that it is about, if any
    unplayable: dict[str, str] = attrs.Factory(dict)  # files, each with its extension
    # What earlier scans found outside this one's folders.
    failures_elsewhere: dict[str, str] = attrs.Factory(dict)
    warnings_elsewhere: dict[str, str] = attrs.Factory(dict)

    @property
    def scanned(self) -> int:
        return self.imported + self.skipped + len(self.failures)

    def next(self, scope: Sequence[str]) -> "Report":
        """The report with which a scan of these folders, or of all, begins."""
        folders = set(map(Path, scope))

        def is_outside(path: str) -> bool:
            return bool(scope and path) and folders.isdisjoint([Path(path), *Path(path).parents])

        failures = (self.failures_elsewhere | self.failures).items()
        warnings = (self.warnings_elsewhere | self.warnings).items()
        return Report(
            unannounced=self.unannounced,
            unplayable={path: kind for path, kind in self.unplayable.items() if is_outside(path)},
            failures_elsewhere={path: why for path, why in failures if is_outside(path)},
            warnings_elsewhere={warning: path for warning, path in warnings if is_outside(path)},
        )

    def warn(self, warning: str, about: str = "") -> None:
        """One that is `about` a path stays until that is scanned again. Any other lasts a scan."""
        if len(self.warnings) < MOST_LISTED:
            self.warnings[warning] = about

    def progress(self, job: Job | None, local_songs: int) -> ScanProgress:
        status: Any = "idle" if job is None else job.state
        if job and job.state == "running":
            status = job.step or "scanning"
        unread = self.failures_elsewhere | self.failures
        listed = list(unread.items())[:MOST_LISTED]
        return ScanProgress(
            status=status,
            discovered_files=self.discovered,
            total_files=max(self.discovered, self.scanned),
            scanned_files=self.scanned,
            imported_files=self.imported,
            skipped_files=self.skipped,
            failed_files=len(unread),
            cleaned_files=self.newly_missing,
            waiting_files=len(self.waiting),
            local_song_count=local_songs,
            current_file=display_path(self.current_file) if job and job.active else "",
            start_time=timestamp(job.started_at) if job else None,
            end_time=timestamp(job.ended_at) if job and job.ended_at else None,
            error=job.error if job else "",
            failures=[Failure(display_path(path), reason) for path, reason in listed],
            warnings=list(self.warnings | self.warnings_elsewhere)[:MOST_LISTED],
        )

    def summary(self) -> str:
        counts = [
            f"{self.imported} imported",
            f"{self.skipped} unchanged",
            f"{len(self.failures)} failed",
            f"{self.newly_missing} newly missing",
        ]
        if self.waiting:
            counts.append(f"{len(self.waiting)} still being written")
        return ", ".join(counts)
