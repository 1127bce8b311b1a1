"""One plugin's life: imported, checked, started and stopped."""

import asyncio
import inspect
import logging
import time
from collections.abc import Callable, Collection
from contextlib import AsyncExitStack
from typing import Any

import attrs

from soundpost import hookspecs
from soundpost.errors import PluginError, PluginOff, SoundpostError, Unavailable, describe
from soundpost.hookspecs import Spec
from soundpost.host import contract
from soundpost.host.discovery import Installed
from soundpost.host.hooks import Registry
from soundpost.host.status import PluginInfo
from soundpost.jobs import Jobs
from soundpost.settings import Config
from soundpost.store import Store
from soundpost.tables import Table
from soundpost.users.service import Users
from soundpost.web.routes import Route, routes_of

log = logging.getLogger("soundpost.plugins")
FIRST_PAUSE, LONGEST_PAUSE = 1, 300


@attrs.frozen(kw_only=True)
class Host:
    """The parts of the kernel that it takes to run a plugin."""

    store: Store
    config: Config
    users: Users
    registry: Registry
    redact: Callable[[str], str]
    make_context: Callable[[str, AsyncExitStack], Any]


class HostedPlugin:
    """An installed plugin, or a further copy of one, under the name that it runs by."""

    def __init__(self, host: Host, name: str, installed: Installed) -> None:
        self._host = host
        self.name = name
        self.installed = installed
        self.enabled = installed.built_in
        self.plugin_class: Any = None
        self.routes: list[Route] = []
        self.instance: Any = None
        self.error = ""
        self.started_at = 0.0
        self._logged = ""
        self._hooks: dict[Spec, str] = {}
        self._jobs: Jobs | None = None
        self._undo = AsyncExitStack()
        self._in_background = False

    def info(self) -> PluginInfo:
        described = self.plugin_class and (self.installed.built_in or not self.installed.summary)
        docstring = inspect.cleandoc(self.plugin_class.__doc__ or "") if described else ""
        return PluginInfo(
            name=self.name,
            plugin=self.installed.name,
            version=self.installed.version,
            summary=docstring.partition("\n")[0] or self.installed.summary,
            built_in=self.installed.built_in,
            enabled=self.enabled,
            running=self.instance is not None,
            error=self.error if self.enabled else "",
            hooks=sorted(spec.__name__ for spec in self._hooks),
            routes=sorted(f"{route.method} {route.path}" for route in self.routes),
            calls=dict(self._host.registry.stats[self.name]),
        )

    def running(self) -> Any:
        """Return the plugin, or raise `Unavailable` with the reason."""
        if self.instance is None:
            why = self.error if self.enabled else f"Run: soundpost plugins enable {self.name}"
            raise PluginOff(f"The {self.name} plugin is off. {why}", self.name)
        return self.instance

    def load(self) -> bool:
        """Import and check the class, unless that is done. Say whether there is one now."""
        if self.plugin_class is None:
            try:
                contract.check_class(loaded := self.installed.load())
                hooks, routes = contract.hooks_of(loaded), routes_of(loaded, self.name)
                self._host.config.declare(self.name, contract.settings_of(loaded))
                self._host.users.declare(self.name, contract.settings_of(loaded, "UserSettings"))
                self.plugin_class, self._hooks, self.routes = loaded, hooks, routes
            except (Exception, SystemExit) as error:
                self._fail("load", error)
        return self.plugin_class is not None

    async def unload(self) -> None:
        """Stop it, and have `load` import it again. Meanwhile its routes say that it is off."""
        await self.stop()
        self.plugin_class, self.error = None, ""

    def uses(self, packages: Collection[str]) -> bool:
        """Whether its class, or a hook that it implements, is from one of these packages."""
        hooks = {spec.__module__.partition(".")[0] for spec in self._hooks}
        return not {self.installed.package, *hooks}.isdisjoint(packages)

    async def migrate(self) -> list[type[Table]]:
        """Bring its tables up to date, and return them."""
        if tables := list(getattr(self.plugin_class, "tables", ())):
            migrations = getattr(self.plugin_class, "migrations", ())
            await self._host.store.migrate(self.installed.name, tables, migrations)
        return tables

    async def start(self, served: list[Route]) -> None:
        """Start it beside the routes that are `served` already. A failure is left in `error`."""
        try:
            async with AsyncExitStack() as undo:
                self._check_routes(served)
                await self.migrate()
                context = self._host.make_context(self.name, undo)
                takes_context = contract.takes_context(self.plugin_class)
                instance = self.plugin_class(context) if takes_context else self.plugin_class()
                await self._call(instance, hookspecs.start)
                self._host.registry.add(self.name, instance, self._hooks, self.installed.built_in)
                self.instance, self._jobs, self._undo = instance, context.jobs, undo.pop_all()
                self.started_at, self._logged = time.time(), ""
        except (Exception, SystemExit) as error:
            self._fail("start", error)

    def begin_background(self) -> None:
        if self._jobs and not self._in_background:
            self._in_background = True
            self._jobs.spawn(self._background(self.instance))

    async def stop(self) -> str:
        """Take no new calls, then let go. Responses under way finish. Return what went wrong."""
        instance, jobs = self.instance, self._jobs
        if jobs is None:
            return ""
        self.instance, self._jobs, self._in_background = None, None, False
        self._host.registry.remove(self.name)
        async with self._undo:
            trouble = await jobs.stop()
            try:
                await self._call(instance, hookspecs.stop)
            except SoundpostError as error:
                trouble = str(error)
        if trouble:
            log.warning("%s did not stop cleanly: %s", self.name, trouble)
        return trouble

    def _check_routes(self, served: list[Route]) -> None:
        own = {each.pattern: each for each in self.routes}
        for other in served:
            if each := own.get(other.pattern):
                raise PluginError(f"{each.method} {each.path} is served by {other.plugin}")

    async def _background(self, instance: Any) -> None:
        """What is unavailable, such as the database, comes back, and the work must too."""
        pause = FIRST_PAUSE
        while True:
            try:
                return await self._call(instance, hookspecs.background)
            except Unavailable as error:
                log.warning("%s resumes its work in %s s: %s", self.name, pause, error)
            await asyncio.sleep(pause)
            pause = min(2 * pause, LONGEST_PAUSE)

    async def _call(self, instance: Any, spec: Spec) -> None:
        if method := self._hooks.get(spec):
            await self._host.registry.call(self.name, spec, getattr(instance, method), {})

    def _fail(self, step: str, error: BaseException) -> None:
        self.error = self._host.redact(f"It failed to {step}: {describe(error)}")
        if self.error != self._logged:  # each switch gives every failed plugin another go
            trace = None if isinstance(error, SoundpostError) else error
            log.error("%s is not running. %s", self.name, self.error, exc_info=trace)
        self._logged = self.error
