"""The releases in a data folder, and moving from one to another."""

import os
import re
import shutil
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from soundpost_launcher import snapshots
from soundpost_launcher.build import Build, platform_tag, running_build
from soundpost_launcher.disk import flush_disk_of, locked
from soundpost_launcher.process import RELEASE
from soundpost_launcher.state import NAME, ReleaseState

BASE = "base"
UNDER_WAY = "An upgrade is already under way"


class ReleaseError(Exception):
    """A change of release was refused, or failed. The message says why."""


class Releases:
    """A change is asked for at any time, and carried out only while no server runs.

    That is why a snapshot misses no write: the server has stopped before it is taken.
    """

    def __init__(
        self, data_dir: Path, *, is_postgres: bool = False, database: Path | None = None
    ) -> None:
        self.folder = data_dir / ".releases"
        self.state_file = self.folder / "state.json"
        self.platform = platform_tag()
        self.data_dir = data_dir
        self._is_postgres = is_postgres
        self._database = database or data_dir / "soundpost.db"

    def state(self) -> ReleaseState:
        return ReleaseState.read(self.state_file)

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Be the only process that prepares a change."""
        if self._is_postgres:
            raise ReleaseError(
                "The database is PostgreSQL, which other servers may share, so the release has to "
                'be changed by hand. See "Upgrading" in docs/guides/postgresql.md.'
            )
        with locked(self.folder / "upgrade.lock", wait=0.2) as is_had:
            if not is_had:
                raise ReleaseError(UNDER_WAY)
            yield

    def is_busy(self) -> bool:
        """Whether some process is inside `alone`."""
        return _is_held(self.folder / "upgrade.lock")

    def is_serving(self) -> bool:
        return _is_held(self.launcher_lock) or _is_held(self._server_lock)

    def ask_for(self, packages: Path, *, plugins: Sequence[str], patience: float) -> None:
        """Take in a folder of installed packages, as the release to run next.

        It is dropped again unless it starts within `patience` seconds, with those plugins.
        """
        build = Build.installed_in(packages)
        name = f"{build.version}-{re.sub(r'[-:]', '', build.build_time)}-{self.platform}"
        flush_disk_of(packages)  # or a power cut could leave a selected release of empty files
        with self.changing() as state:
            in_use = state.releases if self.to_run() else []
            kept = [each for each in in_use if each != name and self._fits(each)]
            shutil.rmtree(self.folder / name, ignore_errors=True)
            packages.rename(self.folder / name)
            state.releases, state.wanted = kept, [*kept, name]
            state.plugins, state.patience = list(plugins), patience
            inside = self._database.is_relative_to(self.data_dir)
            database = self._database.relative_to(self.data_dir) if inside else self._database
            state.database = str(database)

    def previous(self) -> str:
        """Name what a rollback would return to, or nothing while the base install is selected."""
        state = self.state()
        try:
            return self.label(_top(self._way_back(state, to_base=False)))
        except ReleaseError:
            return ""

    def cost_of_going_back(self, *, to_base: bool) -> str:
        """Say what would be restored, or nothing if the database can stay as it is."""
        state = self.state()
        target = _top(self._way_back(state, to_base))
        try:
            if not self._needs_restoring(state, target):
                return ""
        except sqlite3.Error as error:
            raise ReleaseError(f"The database or its snapshot cannot be read: {error}") from None
        return (
            f"The database has been migrated beyond what {self.label(target)} can read. Going "
            f"back restores the snapshot of {_time_of(self._snapshot(target))}, without the "
            "changes made since. The newer database is kept beside it."
        )

    def ask_to_go_back(self, *, to_base: bool) -> str:
        """Ask for the previous release, or the base install, and name it."""
        with self.changing() as state:
            state.wanted = self._way_back(state, to_base)
            state.failure = state.notice = ""
            return self.label(_top(state.wanted))

    def record_failure(self, failure: str) -> None:
        """Say how the latest attempt went, in place of what was said of the one before."""
        with self.changing() as state:
            state.failure, state.notice = failure, ""

    def carry_out(self) -> bool:
        """Make the change that was asked for. If a server runs, leave it to that, and say False."""
        with locked(self.launcher_lock, wait=0) as is_had:
            return is_had and self.switch()

    def wait_for_server(self) -> Iterator[float]:
        """Yield seconds to sleep, until the server has made the change or has gone away."""
        absences = 0
        while (state := self.state()).wanted is not None or state.unproven:
            absences = 0 if self.is_serving() else absences + 1
            if absences > 50 and self.carry_out():  # a restart leaves a much shorter gap
                return
            yield 0.2

    # The launcher calls these.

    @property
    def launcher_lock(self) -> Path:
        return self.folder / "launcher.lock"

    @property
    def _server_lock(self) -> Path:
        return self.data_dir / ".server" / "lock"

    @contextmanager
    def changing(self) -> Iterator[ReleaseState]:
        with locked(self.folder / "state.lock", wait=600) as is_had:
            if not is_had:
                raise ReleaseError(UNDER_WAY)
            yield (state := self.state())
            state.write(self.state_file)
            self._prune(state)

    def to_run(self) -> Path | None:
        """The selected release, unless it is for the base install to run."""
        name = _top(self.state().releases)
        return self.folder / name if self._fits(name) else None

    def _fits(self, name: str) -> bool:
        return not self.why_unfit(name)

    def why_unfit(self, name: str) -> str:
        if not self._build(name):
            return "its files are missing"
        if not name.endswith(self.platform):
            return "it was installed for another Python or platform"
        return "the base install has caught up with it" if self._is_overtaken(name) else ""

    def _is_overtaken(self, name: str) -> bool:
        if RELEASE in os.environ:  # only the base install knows its own build
            return False
        build = self._build(name)
        return build is not None and not build.is_newer_than(running_build())

    def forget_overtaken(self) -> None:
        """Let go of the releases that a new base install has made pointless."""
        if old := list(filter(self._is_overtaken, self.state().releases)):
            with self.changing() as state:
                state.releases = [name for name in state.releases if name not in old]
                # The new base can read this one too, and it is the more recent.
                with suppress(FileNotFoundError):
                    self._snapshot(old[-1]).replace(self._snapshot(BASE))

    def _way_back(self, state: ReleaseState, to_base: bool) -> list[str]:
        if not state.wanted and all(map(self._is_overtaken, state.releases)):
            raise ReleaseError("The base install is selected, so there is nothing to go back to")
        earlier = max(state.releases, state.wanted or [], key=len)[:-1]
        return [] if to_base else [name for name in earlier if self._fits(name)]

    def switch(self) -> bool:
        with locked(self._server_lock, wait=1) as is_had:
            if not is_had:
                return False
            with self.changing() as state:
                if state.wanted is not None:
                    try:
                        self._prepare_database(state, state.wanted)
                    except (OSError, sqlite3.Error) as error:
                        cause = f"The database could not be copied, so the release stays: {error}"
                        state.failure = f"{state.failure}\n{cause}".strip()
                    else:
                        state.unproven = len(state.wanted) > len(state.releases)
                        state.releases = state.wanted
                    state.wanted = None
        return True

    def _prepare_database(self, state: ReleaseState, wanted: list[str]) -> None:
        """Safe to repeat, which is what happens after a kill."""
        database, target = self.data_dir / state.database, _top(wanted)
        if len(wanted) > len(state.releases):
            snapshots.copy(database, self._snapshot(_top(state.releases)))
            state.notice = ""
        elif self._needs_restoring(state, target):
            kept = _unused(database, time.strftime("newer-%Y%m%d-%H%M%S"))
            snapshots.copy(database, kept)
            state.notice = (
                f"The database was restored to its snapshot of {_time_of(self._snapshot(target))}."
                f" Changes made since then are only in {kept}."
            )
            state.write(self.state_file)  # first, so that no kill can keep this from being said
            try:
                snapshots.restore(self._snapshot(target), database)
            except sqlite3.Error:
                state.notice = ""
                raise

    def _needs_restoring(self, state: ReleaseState, target: str) -> bool:
        database, snapshot = self.data_dir / state.database, self._snapshot(target)
        if target == _top(state.releases) or not (database.exists() and snapshot.exists()):
            return False
        return snapshots.is_migrated(database, snapshot, self._built_in_owners(state))

    def _built_in_owners(self, state: ReleaseState) -> set[str]:
        """Other plugins do not change with the release, so their migrations are no obstacle."""
        import importlib.metadata

        path = [str(self.folder / name) for name in state.releases]
        found = [
            importlib.metadata.distribution("soundpost"),
            *importlib.metadata.distributions(name="soundpost", path=path),
        ]
        return {"soundpost"}.union(*(each.entry_points.names for each in found))

    def _prune(self, state: ReleaseState) -> None:
        needed = {*state.releases, *(state.wanted or [])}
        for path in self.folder.iterdir():
            name = path.name.removesuffix(".part").removesuffix(".db")
            if (NAME.fullmatch(name) and name not in needed) or (name == BASE and not needed):
                if path.is_dir():
                    shutil.rmtree(path, ignore_errors=True)
                else:
                    path.unlink()

    def _snapshot(self, name: str) -> Path:
        """The database as that release last had it."""
        return self.folder / f"{name}.db"

    def _build(self, name: str) -> Build | None:
        try:
            return Build.installed_in(self.folder / name)
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def label(self, name: str) -> str:
        return "the base install" if name == BASE else f"Soundpost {self._build(name) or name}"


def _top(releases: list[str]) -> str:
    return releases[-1] if releases else BASE


def _is_held(lock: Path) -> bool:
    with locked(lock, wait=0) as is_had:
        return not is_had


def _time_of(file: Path) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S %Z", time.localtime(file.stat().st_mtime))


def _unused(database: Path, label: str) -> Path:
    while (path := database.with_name(f"{database.stem}-{label}.db")).exists():
        label += "+"
    return path
