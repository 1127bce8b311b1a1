"""One plugin's life: imported, checked, started and stopped."""

import asyncio
import inspect
import logging
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Any

from soundpost import hookspecs
from soundpost.errors import PluginError, SoundpostError, Unavailable, describe
from soundpost.host import contract
from soundpost.host.context import Context
from soundpost.host.discovery import Installed
from soundpost.web.routes import Route, routes_of

if TYPE_CHECKING:
    from soundpost.kernel import Kernel

log = logging.getLogger("soundpost.plugins")
FIRST_PAUSE, LONGEST_PAUSE = 1, 300


class Slot:
    def __init__(self, kernel: "Kernel", name: str, installed: Installed) -> None:
        self._kernel = kernel
        self.name = name
        self.installed = installed
        self.enabled = installed.built_in
        self.kind: Any = None
        self.routes: list[Route] = []
        self.hooks: dict[str, Any] = {}
        self.instance: Any = None
        self.error = ""
        self._context: Context[Any] | None = None
        self._undo = AsyncExitStack()
        self._in_background = False

    def running(self) -> Any:
        """Return the plugin, or raise `Unavailable` with the reason."""
        if self.instance is None:
            why = self.error if self.enabled else f"Run: soundpost plugins enable {self.name}"
            raise Unavailable(f"The {self.name} plugin is off. {why}")
        return self.instance

    def load(self) -> None:
        """Import and check the class, so that its settings, routes and commands are known."""
        try:
            kind = self.installed.load()
            contract.check_contract(kind)
            self.routes = routes_of(kind, self.name)
            self._kernel.config._declare(self.name, contract.settings_class(kind))
            self.kind, self.hooks = kind, contract.implementations(kind)
        except (Exception, SystemExit) as error:
            self._fail("load", error)

    async def start(self) -> None:
        try:
            async with AsyncExitStack() as undo:
                await self._start(undo)
                self._undo = undo.pop_all()
        except (Exception, SystemExit) as error:
            self._fail("start", error)

    async def _start(self, undo: AsyncExitStack) -> None:
        kernel, kind = self._kernel, self.kind
        if taken := kernel.router.conflict(self.name, self.routes):
            raise PluginError(taken)
        if tables := getattr(kind, "tables", ()):
            migrations = getattr(kind, "migrations", ())
            await kernel.store._migrate(self.installed.name, tables, migrations)
        context: Context[Any] = Context(kernel, self.name)
        undo.push_async_callback(context._close)
        instance = kind(context) if inspect.signature(kind).parameters else kind()
        await self._call(instance, hookspecs.start)
        kernel.registry.add(self.name, instance, built_in=self.installed.built_in)
        self.instance, self._context = instance, context

    def begin_background(self) -> None:
        if self._context and not self._in_background:
            self._in_background = True
            self._context.jobs.spawn(self._background(self.instance))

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

    async def stop(self) -> str:
        """Take no new calls, then let go. Responses under way finish. Return what went wrong."""
        instance, context = self.instance, self._context
        if context is None:
            return ""
        self.instance = self._context = None
        self._in_background = False
        self._kernel.registry.remove(self.name)
        async with self._undo:
            trouble = await context.jobs._stop()
            try:
                await self._call(instance, hookspecs.stop)
            except SoundpostError as error:
                trouble = str(error)
        if trouble:
            log.warning("%s did not stop cleanly: %s", self.name, trouble)
        return trouble

    async def _call(self, instance: Any, spec: Any) -> None:
        if method := self.hooks.get(spec.__name__):
            bound = getattr(instance, method.__name__)
            await self._kernel.registry.call(self.name, spec.__name__, bound, {}, spec.deadline)

    def _fail(self, step: str, error: BaseException) -> None:
        self.error = self._kernel.redact(f"It failed to {step}: {describe(error)}")
        trace = None if isinstance(error, SoundpostError) else error
        log.error("%s is not running. %s", self.name, self.error, exc_info=trace)
