"""Watching one music folder, through its comings and goings."""

import asyncio
import os
import threading
from collections.abc import Callable
from contextlib import closing, suppress

from soundpost import Context, display_path, in_thread
from soundpost_plugins.scanner.changes import Changes, changes_in
from soundpost_plugins.scanner.layout import Layout
from soundpost_plugins.scanner.settings import ScannerSettings

CHECK_SECONDS = 1.0  # how often to see whether the folder is still there, or is back
FIRST_RETRY_SECONDS = 30.0
LAST_RETRY_SECONDS = 3600.0
POLL_SECONDS = 60.0
STOP_SECONDS = 1.0


class Watcher:
    """It has a thread of its own, since any call on a share may hang."""

    def __init__(
        self, ctx: Context[ScannerSettings], root: str, on_changes: Callable[[Changes], None]
    ) -> None:
        self._ctx = ctx
        self._root = root
        self._on_changes = on_changes
        self._loop = asyncio.get_running_loop()
        self._stopping = threading.Event()
        self._has_missed = False
        self._must_poll = False
        self._warning = ""
        self._thread = threading.Thread(target=self._run, name="scanner-watch", daemon=True)
        self._thread.start()

    async def stop(self) -> None:
        self._stopping.set()
        await in_thread(self._thread.join, STOP_SECONDS)

    def _run(self) -> None:
        retry = FIRST_RETRY_SECONDS
        while not self._stopping.is_set():
            pause = CHECK_SECONDS
            try:
                if identity := _identity(self._root):
                    self._watch(identity)
                else:
                    self._warn("it is absent")
            except Exception as error:  # the watcher's own failures have no common class
                if "Unable to decode path" in str(error) and not self._must_poll:
                    # Merely reading such a file breaks a watch, whereas a poll sees only changes.
                    self._must_poll = True
                    self._warn("a name in it is not UTF-8, so it is polled instead")
                else:
                    self._warn(_explain(error))
                    pause, retry = retry, min(2 * retry, LAST_RETRY_SECONDS)
            self._has_missed = True
            self._stopping.wait(pause)

    def _watch(self, identity: tuple[int, int]) -> None:
        """Return when told to stop, or when the folder is no longer the same one."""
        import watchfiles  # slow to import, and commands never need it

        self._read_ahead()
        if self._stopping.is_set():
            return
        batches = watchfiles.watch(
            self._root,
            watch_filter=None,
            stop_event=self._stopping,
            rust_timeout=int(CHECK_SECONDS * 1000),
            yield_on_timeout=True,
            ignore_permission_denied=True,
            force_polling=self._must_poll or None,
            poll_delay_ms=int(POLL_SECONDS * 1000),
        )
        with closing(batches):
            for count, batch in enumerate(batches):
                events = [(change.name, path) for change, path in batch]
                if _identity(self._root) != identity or ("deleted", self._root) in events:
                    self._tell(Changes({self._root}))
                    return
                if count == 0:
                    self._began()
                if events:
                    layout = Layout(self._ctx.settings, self._ctx.server_dir)
                    self._tell(changes_in(layout, events))

    def _read_ahead(self) -> None:
        """Setting up a watch holds the interpreter's lock, so get the slow reads cached first."""
        for folder, _, files in os.walk(self._root):
            if self._stopping.is_set():
                return
            for name in files if self._must_poll else ():
                os.path.lexists(os.path.join(folder, name))

    def _began(self) -> None:
        self._warning = ""
        self._ctx.log.info("Watching %s", display_path(self._root))
        if self._has_missed:
            self._tell(Changes({self._root}))

    def _tell(self, changes: Changes) -> None:
        if changes and not self._stopping.is_set():
            with suppress(RuntimeError):  # the server has just ended
                self._loop.call_soon_threadsafe(self._on_changes, changes)

    def _warn(self, reason: str) -> None:
        if reason != self._warning:
            self._ctx.log.warning("Cannot watch %s for now: %s", display_path(self._root), reason)
        self._warning = reason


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
