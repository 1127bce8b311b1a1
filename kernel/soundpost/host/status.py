"""What plugins are doing, and how a command learns that of a server: by asking for a file."""

import asyncio
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import attrs
import orjson

from soundpost.convert import structure, to_json
from soundpost.files import atomic_path, try_lock
from soundpost.host.hooks import CallStats
from soundpost.threads import in_thread

POLL_INTERVAL = 0.25
PATIENCE = 35  # a plugin has 30 s to start


@attrs.frozen(kw_only=True)
class PluginInfo:
    """A plugin as listed. `error` says why it is not running although it is enabled."""

    name: str
    plugin: str
    version: str
    summary: str
    built_in: bool
    enabled: bool
    running: bool
    error: str
    hooks: list[str]
    routes: list[str]
    calls: dict[str, CallStats]


@attrs.frozen(kw_only=True)
class Status:
    revision: int  # of the switches that are in effect
    plugins: list[PluginInfo]


class ServerStatus:
    """The one server that may use a data folder."""

    def __init__(self, data_dir: Path, database: str) -> None:
        self._database = database.removeprefix(f"{data_dir}{os.sep}")  # the folder may be moved
        self._last_database = data_dir / ".server" / "database"
        self._lock = data_dir / ".server" / "lock"
        self._file = data_dir / ".server" / "status.json"

    def claim(self) -> Callable[[], None] | None:
        """Become that server. Return what ends the claim, or None if there is another."""
        if unlock := try_lock(self._lock, wait=1):
            self._file.unlink(missing_ok=True)
            _write(self._last_database, os.fsencode(self._database))
        return unlock

    def other_database(self) -> str | None:
        """The database that the latest server used, if it is not the one that is open here."""
        with suppress(OSError):
            if (last := os.fsdecode(self._last_database.read_bytes())) != self._database:
                return last
        return None

    async def publish(self, status: Callable[[], Status]) -> None:
        """Write the file whenever a command has deleted it. So an idle server's disk can sleep."""
        while True:
            if not await in_thread(os.path.exists, self._file):
                await in_thread(_write, self._file, to_json(status()))
            await asyncio.sleep(POLL_INTERVAL)

    def is_running(self) -> bool:
        if unlock := try_lock(self._lock):
            unlock()
        return unlock is None

    async def plugins(self, revision: int) -> list[PluginInfo] | None:
        """The server's plugins, once it has seen that revision. None if no server can say."""
        give_up = time.monotonic() + PATIENCE
        self._file.unlink(missing_ok=True)
        while self.is_running() and time.monotonic() < give_up:
            with suppress(FileNotFoundError):
                if not (text := self._file.read_bytes()):
                    return None
                status: Status = structure(orjson.loads(text), Status, "status")
                if status.revision >= revision:
                    return status.plugins
                self._file.unlink()
            await asyncio.sleep(0.05)
        return None


def _write(file: Path, content: bytes) -> None:
    try:
        with atomic_path(file) as draft:
            draft.write_bytes(content)
    except OSError:  # a full disk has room for an empty file, which tells a command not to wait
        with suppress(OSError):
            file.touch()
