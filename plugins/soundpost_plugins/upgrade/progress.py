"""How far an upgrade is. It is kept in a file, since the CLI may upgrade while a player watches."""

from collections.abc import Callable
from contextlib import suppress
from typing import Literal

import attrs
import orjson

from soundpost import atomic_path
from soundpost_launcher import Releases

Status = Literal["idle", "downloading", "testing", "replacing", "resetting", "restarting", "failed"]


@attrs.frozen(kw_only=True)
class Progress:
    status: Status
    progress: int
    current_step: str
    error: str = ""


class Tracker:
    def __init__(self, releases: Releases) -> None:
        self._releases = releases
        self._file = releases.folder / "progress.json"
        self._last: Progress | None = None
        self.on_change: Callable[[Progress], None] = lambda _progress: None

    def update(self, status: Status, percent: int, step: str) -> None:
        if (now := Progress(status=status, progress=percent, current_step=step)) != self._last:
            self._last = now
            self.on_change(now)
            with atomic_path(self._file) as draft:
                draft.write_bytes(orjson.dumps(attrs.asdict(now)))

    def clear(self) -> None:
        self._last = None
        self._file.unlink(missing_ok=True)

    def read(self) -> Progress:
        # In this order, so that an upgrade which ends meanwhile is not taken for a killed one.
        is_busy = self._file.exists() and self._releases.is_busy()
        working = self._working()
        state = self._releases.state()
        if state.wanted is not None:
            if len(state.wanted) > len(state.releases):
                return Progress(status="restarting", progress=95, current_step="Restarting")
            return Progress(status="resetting", progress=95, current_step="Restarting to go back")
        if working and (is_busy or self._releases.is_busy()):
            return working
        # After a kill in the last step, the state knows better how it ended.
        if working and working.status != "replacing" and self._file.exists():
            error = f"The upgrade was interrupted at: {working.current_step}"
            return Progress(status="failed", progress=0, current_step="", error=error)
        if state.failure:
            error = f"{state.failure}\n{state.notice}".strip()
            return Progress(status="failed", progress=0, current_step="", error=error)
        if state.unproven:
            step = "Waiting for the new release to pass its first start"
            return Progress(status="restarting", progress=98, current_step=step)
        return Progress(status="idle", progress=0, current_step=state.notice)

    def _working(self) -> Progress | None:
        with suppress(FileNotFoundError, ValueError, TypeError):
            return Progress(**orjson.loads(self._file.read_bytes()))
        return None
