"""The kernel: its few parts, wired together. Nothing is global, so several can share a process."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any, Self

import attrs
from aiohttp import web

from soundpost import hookspecs, settings
from soundpost.database import database_at
from soundpost.errors import Unauthorized, Unavailable
from soundpost.files import private_folder
from soundpost.host import plugins
from soundpost.host.context import Context
from soundpost.host.discovery import Installed
from soundpost.host.hooks import Hooks, Registry
from soundpost.host.lifecycle import Host
from soundpost.host.status import ServerStatus
from soundpost.jobs import Jobs
from soundpost.library import migration, schema
from soundpost.library.service import Library
from soundpost.library.writer import Writer
from soundpost.migrations import Migration
from soundpost.network.service import Network
from soundpost.redact import redact
from soundpost.services import Services
from soundpost.store import Store
from soundpost.tables import Counter, Table
from soundpost.users.service import Users
from soundpost.users.settings import UserSettingRow
from soundpost.users.values import UNNAMED
from soundpost.values import Identity
from soundpost.web.router import Router

log = logging.getLogger("soundpost")
POLL_INTERVAL = 0.5
TABLES: list[type[Table]] = [
    Counter,
    settings.SettingRow,
    plugins.Switch,
    *schema.TABLES,
    UserSettingRow,
]
MIGRATIONS: list[Migration] = [migration.to_songs_and_copies]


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
        self.serving = serving
        self.store = Store(database_at(database, self.data_dir))
        self.config = settings.Config(
            self.store, self._settings_changed, lambda name: self.plugins.why_no_settings(name)
        )
        self.users = Users(self.store)
        registry = Registry(self.redact, self.config)
        self._secrets: set[str] = set()  # besides those in settings
        self.hooks = Hooks(registry)
        self.services = Services()
        self.network = Network(self.config)
        self.songs = Library(self.store, self._library_changed)
        self.server = ServerStatus(self.data_dir, self.store.label)
        self.router = Router(base_path, self._authenticate, self.redact)
        host = Host(
            store=self.store,
            config=self.config,
            users=self.users,
            registry=registry,
            redact=self.redact,
            make_context=self.make_context,
        )
        self.plugins: plugins.Plugins = plugins.Plugins(
            host, self.router, self.server, self.data_dir, discover
        )
        self.jobs = Jobs(self.store, "kernel", log, self.redact)

    async def __aenter__(self) -> Self:
        try:
            private_folder(self.data_dir)
            if self.store.path and not self.store.path.exists():
                self.store.path.touch(mode=0o600)
        except OSError as error:
            raise Unavailable(f"Cannot keep data in {error.filename}: {error.strerror}") from None
        try:
            await self.store.migrate("soundpost", TABLES, MIGRATIONS)
            await self.store.topics_changed_elsewhere()
            await self.config.reload()
            await self.users.open()
            await self.plugins.reconcile()
        except BaseException:
            await self.__aexit__()
            raise
        self.store.watch(settings.TOPIC, self.config.reload)
        self.store.watch(plugins.TOPIC, self.plugins.reconcile)
        self.jobs.spawn(self._follow_other_processes())
        return self

    async def __aexit__(self, *_failure: object) -> None:
        await self.jobs.stop()
        await self.plugins.stop_all()
        await self.network.close()
        await self.store.close()

    async def run_plugins(self, *, third_parties: bool = True) -> None:
        """Start the enabled plugins, and follow the switches from now on."""
        await self.plugins.run(third_parties=third_parties)
        await self.hooks.each(hookspecs.on_started)

    def begin_background(self, host: str, port: int) -> None:
        """Let the plugins' `background` hooks run, now that the server listens at this address."""
        self.network.listening(host, port)
        self.plugins.begin_background()

    def redact(self, text: str) -> str:
        return redact(text, [*self.config.secrets(), *self.users.secrets(), *self._secrets])

    def make_context(self, name: str, undo: AsyncExitStack) -> Context[Any]:
        """Closing `undo` ends the jobs, services and watches that were begun through it."""
        plugin_log = logging.getLogger(f"soundpost.plugins.{name}")
        jobs = Jobs(self.store, name, plugin_log, self.redact)
        undo.push_async_callback(jobs.stop)
        return Context(
            name=name,
            log=plugin_log,
            serving=self.serving,
            store=self.store,
            songs=self.songs,
            users=self.users,
            hooks=self.hooks,
            services=self.services,
            config=self.config,
            plugins=self.plugins,
            network=self.network,
            jobs=jobs,
            server_dir=self.data_dir,
            base_path=self.router.base_path,
            routes=self.plugins.routes,
            redact=self.redact,
            secrets=self._secrets,
            undo=undo,
        )

    async def _authenticate(self, request: web.Request) -> Identity:
        """The caller with the role and limits that they have now, whatever a plugin remembers."""
        identity = await self._caller(request)
        if identity.user is UNNAMED:
            return attrs.evolve(identity, user=self.users.first_administrator)
        if not (user := await self.users.find(identity.user_id)):
            raise Unauthorized("This account has been removed")
        return identity if user is identity.user else attrs.evolve(identity, user=user)

    async def _caller(self, request: web.Request) -> Identity:
        if self.network.is_own_call(request.headers):
            return Identity(client_id="plugin:network")
        if identity := await self.hooks.first(hookspecs.authenticate, request=request):
            return identity
        if not self.hooks.providers(hookspecs.authenticate):
            raise Unauthorized("Nobody can sign in. Run: soundpost plugins enable auth")
        raise Unauthorized("Sign in, and send the access token as `Authorization: Bearer …`")

    async def _library_changed(self, writer: Writer) -> None:
        for songs in writer.merged:
            await self.hooks.each(hookspecs.on_songs_merged, songs)
        for song in writer.deleted:
            await self.hooks.each(hookspecs.on_song_deleted, song)
        if writer.removed_copies:
            await self.hooks.each(hookspecs.on_copies_removed, sorted(writer.removed_copies))

    def _settings_changed(self, keys: frozenset[str]) -> None:
        async def tell_plugins() -> None:
            # A plugin that failed to start may only have been waiting for a setting.
            sections = {key.partition(".")[0] for key in keys}
            if any(each.error and each.name in sections for each in self.plugins.all()):
                await self.plugins.reconcile(retry=sections)
            await self.hooks.each(hookspecs.on_settings_changed, keys=keys)

        self.jobs.spawn(tell_plugins())

    async def _follow_other_processes(self) -> None:
        while True:
            await asyncio.sleep(POLL_INTERVAL)
            with suppress(Unavailable):  # requests report a broken database, and this must go on
                for topic in await self.store.topics_changed_elsewhere():
                    self.jobs.spawn(self.store.tell_watchers(topic))
