"""The plugin host: which plugins are on, and making it so."""

import asyncio
import inspect
import re
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import attrs
import peewee

from soundpost.errors import Conflict, Invalid, NotFound, PluginError, suggest
from soundpost.host.discovery import Installed, discover, site_dir_in
from soundpost.host.slot import Slot
from soundpost.host.status import PluginInfo, Status
from soundpost.tables import Table

if TYPE_CHECKING:
    from soundpost.kernel import Kernel

TOPIC = "plugins"
NAME = re.compile(r"[a-z][a-z0-9_-]{0,39}")
# A settings section, and words that stand where a plugin's name does in routes and commands.
RESERVED = (
    "network",
    "health",
    "kernel",
    "plugins",
    "config",
    "serve",
    "database",
    "soundpost",
)


class Switch(Table):
    """The owner's choice. Without one, a built-in is on and any other plugin is off."""

    name = peewee.TextField(primary_key=True)
    plugin = peewee.TextField()
    enabled = peewee.BooleanField()

    class Meta:
        table_name = "plugin_switch"


class Plugins:
    """Lists plugins, and switches them in every process that shares the database."""

    def __init__(self, kernel: "Kernel", find: Callable[[], dict[str, Installed]] | None) -> None:
        self.site_dir: Path = site_dir_in(kernel.data_dir)
        """The folder of the plugins that are installed into the data folder."""
        self._kernel = kernel
        self._discover = find or partial(discover, self.site_dir)
        self._slots: dict[str, Slot] = {}
        self._switching = asyncio.Lock()
        self._in_service = False
        self._revision = -1  # of the switches that are in effect
        self._may_run: Callable[[Slot], bool] = lambda _slot: False

    def all(self) -> list[PluginInfo]:
        return [self.info(name) for name in sorted(self._slots)]

    async def in_server(self) -> list[PluginInfo] | None:
        """For a command: the plugins as the running server has them. None if no server runs."""
        theirs = await self._kernel.server.plugins(self._kernel.store._revisions.get(TOPIC, 0))
        if theirs is None:
            return None
        enabled = (each for each in theirs if each.enabled)
        return list({each.name: each for each in (*self.all(), *enabled)}.values())

    def info(self, name: str) -> PluginInfo:
        slot = self._slot(name)
        described = slot.kind and (slot.installed.built_in or not slot.installed.summary)
        docstring = inspect.cleandoc(slot.kind.__doc__ or "") if described else ""
        return PluginInfo(
            name=name,
            plugin=slot.installed.name,
            version=slot.installed.version,
            summary=docstring.partition("\n")[0] or slot.installed.summary,
            built_in=slot.installed.built_in,
            enabled=slot.enabled,
            running=slot.instance is not None,
            error=slot.error if slot.enabled else "",
            hooks=sorted(slot.hooks),
            routes=sorted(f"{route.method} {route.path}" for route in slot.routes),
            calls=dict(self._kernel.registry.stats[name]),
        )

    async def enable(self, name: str, *, alias: str | None = None) -> PluginInfo:
        """Switch a plugin on, or try again to start one that failed.

        With `alias`, a further copy of it runs under that name, with settings of its own.
        """
        plugin = (await self._known(name)).plugin
        if alias is not None and (alias not in self._slots or self.info(alias).plugin != plugin):
            self.check_new_name(alias)
            if self.info(name).built_in:
                raise Invalid(f"{name} is built in, and can run only once")
        return await self._switch(alias or name, plugin, enabled=True)

    async def disable(self, name: str) -> PluginInfo:
        """Switch a plugin off. Its settings and data stay."""
        return await self._switch(name, (await self._known(name)).plugin, enabled=False)

    async def forget(self, *names: str) -> None:
        """Drop these switches, and so any copy of such a name, and look for plugins anew."""
        unswitch = Switch.delete().where(Switch.name.in_(names))
        await self._kernel.store.write(lambda: unswitch.execute(), announce=TOPIC)

    def check_new_name(self, name: str) -> None:
        """Raise unless a further plugin could have this name."""
        if not NAME.fullmatch(name):
            raise Invalid(
                "A plugin's name has up to 40 of a-z, 0-9, - and _, and starts with a letter"
            )
        if name in self._slots or name in RESERVED:
            raise Conflict(f"The name {name} is taken")

    @asynccontextmanager
    async def trial(self, name: str) -> AsyncIterator[PluginInfo]:
        """Run a plugin afresh in this process, on or off. A failed start or stop is raised."""
        slot = self._slot(name)
        async with self._switching:
            await slot.stop()
            slot.error = ""
            if not slot.kind:
                slot.load()
            if slot.kind:
                await slot.start()
            if slot.error:
                raise PluginError(slot.error)
            slot.begin_background()
            try:
                yield self.info(name)
            finally:
                trouble = await slot.stop()
        if trouble:
            raise PluginError(trouble)

    async def _known(self, name: str) -> PluginInfo:
        if name not in self._slots:  # it may have been installed a moment ago
            await self._reconcile()
        return self.info(name)

    async def _switch(self, name: str, plugin: str, *, enabled: bool) -> PluginInfo:
        before = self.info(name if name in self._slots else plugin)

        def save() -> None:
            Switch.discard(name)
            Switch.create(name=name, plugin=plugin, enabled=enabled)

        await self._kernel.store.write(save, announce=TOPIC)
        if name not in self._slots:  # it was no longer installed, and is now forgotten
            return attrs.evolve(before, enabled=False, running=False, error="")
        return self.info(name)

    def _slot(self, name: str) -> Slot:
        if name not in self._slots:
            raise NotFound(f"There is no plugin named {name!r}. {suggest(name, self._slots)}")
        return self._slots[name]

    # What follows is for the kernel alone.

    def _status(self) -> Status:
        return Status(revision=self._revision, plugins=self.all())

    async def _run(self, may_run: Callable[[Slot], bool]) -> None:
        self._may_run = may_run
        await self._reconcile()

    async def _stop_all(self) -> None:
        async with self._switching:
            self._may_run = lambda _slot: False
            for slot in sorted(self._slots.values(), key=lambda each: each.installed.built_in):
                await slot.stop()

    async def _reconcile(self, retry: Collection[str] | None = None) -> None:
        """Start and stop plugins to match the switches. Failed ones in `retry` get another go."""
        async with self._switching:
            revision = self._kernel.store._revisions.get(TOPIC, 0)
            await self._read_switches()
            for slot in sorted(self._slots.values(), key=lambda each: not each.installed.built_in):
                if retry is None or slot.name in retry:
                    slot.error = ""
                # Third-party code is not even imported until the owner has enabled it.
                if not slot.kind and not slot.error and (slot.enabled or slot.installed.built_in):
                    slot.load()
                if not (slot.enabled and self._may_run(slot)):
                    await slot.stop()
                elif slot.kind and slot.instance is None and not slot.error:
                    await slot.start()
            self._kernel.router.rebuild()
            self._revision = revision
            if self._in_service:  # only now, so that it finds the other plugins running
                self._begin_background()

    def _begin_background(self) -> None:
        self._in_service = True
        for slot in self._slots.values():
            slot.begin_background()

    async def _read_switches(self) -> None:
        installed = await asyncio.to_thread(self._discover)
        switches = await self._kernel.store.read(lambda: list(Switch.select()))
        wanted = {name: name for name in installed} | {row.name: row.plugin for row in switches}
        for name, plugin in wanted.items():
            found = installed.get(plugin) or _absent(plugin, name)
            slot = self._slots.setdefault(name, Slot(self._kernel, name, found))
            if slot.kind is None:
                slot.installed = found
        chosen = {row.name: row.enabled for row in switches}
        for name, slot in list(self._slots.items()):
            slot.enabled = chosen.get(name, slot.installed.built_in)
            if name not in wanted or (wanted[name] not in installed and not slot.enabled):
                await self._slots.pop(name).stop()

    def _why_no_settings(self, name: str) -> str | None:
        if slot := self._slots.get(name):
            return slot.error if slot.enabled else f"First run: soundpost plugins enable {name}"
        return None


def _absent(plugin: str, name: str) -> Installed:
    def load() -> None:
        raise PluginError(
            "It is not installed. After an upgrade of Python, run `soundpost plugins install`; "
            f"to do without it, `soundpost plugins disable {name}`"
        )

    return Installed(name=plugin, version="", summary="", built_in=False, load=load)
