"""Watching one music folder, through its comings and goings."""

import ast
import asyncio
import importlib.metadata
import os
import platform
import sys
from collections.abc import Callable
from pathlib import Path

from soundpost import Context, child_process, display_path, in_thread
from soundpost_plugins.scanner.changes import Changes, changes_in
from soundpost_plugins.scanner.scan import current_layout
from soundpost_plugins.scanner.settings import ScannerSettings

CHECK_SECONDS = 1.0  # how often to see whether the folder is still there, or is back
FIRST_RETRY_SECONDS = 30.0
LAST_RETRY_SECONDS = 3600.0
POLL_SECONDS = 60.0
LONGEST_REPORT = 2**23
# By its path, since importing this package would bring in the whole kernel.
WATCH_COMMAND = [sys.executable, "-P", "-S", str(Path(__file__).with_name("watch_process.py"))]
WATCHFILES_DIR = str(importlib.metadata.distribution("watchfiles").locate_file("watchfiles"))


class Watcher:
    def __init__(
        self, ctx: Context[ScannerSettings], root: str, on_changes: Callable[[Changes], None]
    ) -> None:
        self._ctx = ctx
        self._root = root
        self._on_changes = on_changes
        self._has_missed = False
        self._must_poll = "microsoft-standard" in platform.release().lower()  # WSL misses changes
        self._warning = ""

    async def run(self) -> None:
        retry = FIRST_RETRY_SECONDS
        while True:
            pause = CHECK_SECONDS
            try:
                if identity := await in_thread(_identity, self._root):
                    await self._watch(identity)
                else:
                    self._warn("it is absent")
            except (OSError, SyntaxError) as error:  # the second if its output is garbled
                if "Unable to decode path" in str(error) and not self._must_poll:
                    # Merely reading such a file breaks a watch, whereas a poll sees only changes.
                    self._must_poll = True
                    self._warn("a name in it is not UTF-8, so it is polled instead")
                else:
                    self._warn(_explain(error))
                    pause, retry = retry, min(2 * retry, LAST_RETRY_SECONDS)
            self._has_missed = True
            await asyncio.sleep(pause)

    async def _watch(self, identity: tuple[int, int]) -> None:
        """Return when the folder is no longer the same one."""
        polling = [str(POLL_SECONDS)] if self._must_poll else []
        command = [*WATCH_COMMAND, self._root, WATCHFILES_DIR, *polling]
        async with child_process(command, longest_line=LONGEST_REPORT) as (reports, _):
            has_begun = False
            while True:
                report = await _next_report(reports)
                is_deleted = isinstance(report, list) and ("deleted", self._root) in report
                if is_deleted or await in_thread(_identity, self._root) != identity:
                    self._on_changes(Changes({self._root}))
                    return
                if isinstance(report, str):
                    raise OSError(report)
                if report is not None and not has_begun:
                    has_begun = True
                    self._began()
                if report:
                    layout = await current_layout(self._ctx)
                    if changes := await in_thread(changes_in, layout, report):
                        self._on_changes(changes)

    def _began(self) -> None:
        self._warning = ""
        self._ctx.log.info("Watching %s", display_path(self._root))
        if self._has_missed:
            self._on_changes(Changes({self._root}))

    def _warn(self, reason: str) -> None:
        if reason != self._warning:
            self._ctx.log.warning("Cannot watch %s for now: %s", display_path(self._root), reason)
        self._warning = reason


async def _next_report(reports: asyncio.StreamReader) -> list[tuple[str, str]] | str | None:
    """Some changes, or why there will be no more, or None after a while without either."""
    try:
        async with asyncio.timeout(CHECK_SECONDS):
            line = await reports.readuntil()
    except TimeoutError:
        return None
    except asyncio.IncompleteReadError:
        return "its watcher was killed"
    report: list[tuple[str, str]] | str = ast.literal_eval(line.decode())
    return report


def _identity(folder: str) -> tuple[int, int] | None:
    """It changes when a disk is mounted or unmounted there."""
    try:
        status = os.stat(folder)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _explain(error: Exception) -> str:
    if "watch limit" in str(error) or "No space left" in str(error):
        return "the system has no watches left; raise fs.inotify.max_user_watches"
    if "Too many open files" in str(error):
        return "the system has no watchers left; raise fs.inotify.max_user_instances"
    return display_path(str(error))
