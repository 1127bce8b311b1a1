"""The kernel: its few parts, wired together. Nothing is global, so several can share a process."""

import asyncio
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

from soundpost import hookspecs, settings
from soundpost.catalogue import schema
from soundpost.catalogue.service import Catalogue
from soundpost.database import database_at
from soundpost.errors import Invalid, Unavailable
from soundpost.host import plugins
from soundpost.host.discovery import Installed
from soundpost.host.hooks import Hooks, Registry
from soundpost.host.status import ServerStatus
from soundpost.jobs import Jobs
from soundpost.migrations import Migration
from soundpost.network.service import Network
from soundpost.playback.activity import Activity
from soundpost.playback.audio import sweep_drafts
from soundpost.redact import redact
from soundpost.services import Services
from soundpost.store import Store
from soundpost.tables import Counter
from soundpost.web.router import Router

log = logging.getLogger("soundpost")
POLL_INTERVAL = 0.5
TABLES = [Counter, settings.SettingRow, plugins.Switch, *schema.TABLES]
MIGRATIONS: list[Migration] = []


class Kernel:
    """Entering it opens the database and reads the plugins; `run_plugins` starts them."""

    def __init__(
        self,
        data_dir: Path,
        *,
        database: str | None = None,
        serving: bool = False,
        base_path: str = "",
        discover: Callable[[], dict[str, Installed]] | None = None,
    ) -> None:
        self.data_dir = data_dir.absolute()
        self.drafts_dir = self.data_dir / ".drafts"
        self.serving = serving
        self.store = Store(database_at(database, self.data_dir))
        self.config = settings.Config(self.store, self._settings_changed)
        self.registry = Registry(self.redact, self.config)
        self.secrets: set[str] = set()  # besides those in settings
        self.hooks = Hooks(self.registry)
        self.services = Services()
        self.network = Network(self.config, self.services)
        self.activity = Activity()
        self.songs = Catalogue(
            self.store, lambda song: self.hooks.each(hookspecs.on_song_deleted, song=song)
        )
        self.plugins = plugins.Plugins(self, discover)
        self.server = ServerStatus(self.data_dir, self.store.label)
        self.router = Router(self, _tidy_base_path(base_path))
        self.jobs = Jobs(self.store, "kernel", log, self.redact)

    async def __aenter__(self) -> Self:
        try:
            # The database holds secrets, so it is for its owner's eyes only.
            self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            if self.store.path and not self.store.path.exists():
                self.store.path.touch(mode=0o600)
        except OSError as error:
            raise Unavailable(f"Cannot keep data in {error.filename}: {error.strerror}") from None
        try:
            await self.store._migrate("soundpost", TABLES, MIGRATIONS)
            await self.store._topics_changed_elsewhere()
            await self.config._reload()
            self.config._unknown_section = self.plugins._why_no_settings
            await self.plugins._reconcile()
        except BaseException:
            await self.__aexit__()
            raise
        self.store._watch(settings.TOPIC, self.config._reload)
        self.store._watch(plugins.TOPIC, self.plugins._reconcile)
        self.jobs.spawn(self._follow_other_processes())
        return self

    async def __aexit__(self, *_failure: object) -> None:
        await self.jobs._stop()
        await self.activity._stop()
        await self.plugins._stop_all()
        await self.network._close()
        await self.store._close()

    async def run_plugins(self, *, third_parties: bool = True) -> None:
        """Start the enabled plugins, and follow the switches from now on."""
        await self.plugins._run(lambda slot: third_parties or slot.installed.built_in)

    def begin_background(self, host: str, port: int) -> None:
        """Let the plugins' `background` hooks run, now that the server listens at this address."""
        self.network._listening(host, port)
        self.jobs.spawn(asyncio.to_thread(sweep_drafts, self.drafts_dir))
        self.plugins._begin_background()

    def redact(self, text: str) -> str:
        return redact(text, [*self.config._secrets(), *self.secrets])

    def _settings_changed(self, keys: frozenset[str]) -> None:
        async def tell_plugins() -> None:
            # A plugin that failed to start may only have been waiting for a setting.
            sections = {key.partition(".")[0] for key in keys}
            if any(each.error and each.name in sections for each in self.plugins.all()):
                await self.plugins._reconcile(retry=sections)
            await self.hooks.each(hookspecs.on_settings_changed, keys=keys)

        self.jobs.spawn(tell_plugins())

    async def _follow_other_processes(self) -> None:
        while True:
            await asyncio.sleep(POLL_INTERVAL)
            with suppress(Unavailable):  # requests report a broken database, and this must go on
                for topic in await self.store._topics_changed_elsewhere():
                    self.jobs.spawn(self.store._tell_watchers(topic))


def _tidy_base_path(base_path: str) -> str:
    parts = [part for part in base_path.split("/") if part]
    if not all(re.fullmatch(r"[\w~-][\w.~-]*", part, re.ASCII) for part in parts):
        raise Invalid("The base path must look like /music: letters, digits, and . _ ~ - /")
    return "".join(f"/{part}" for part in parts)
