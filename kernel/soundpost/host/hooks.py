"""The one path by which hooks are called. It owns the deadline, the log line and the counts."""

import asyncio
import inspect
import logging
import threading
import time
from collections import defaultdict
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable, Collection, Mapping
from functools import cache
from types import ModuleType
from typing import Any, Generic, ParamSpec, TypeVar

import aiohttp
import attrs
import pluggy

from soundpost import hookspecs
from soundpost.errors import PluginError, SoundpostError, Unavailable, describe
from soundpost.hookspecs import Spec
from soundpost.host.returns import mistake_in
from soundpost.network.requests import as_source_error
from soundpost.settings import Config
from soundpost.threads import in_thread
from soundpost.values import Rejection, Stream

P = ParamSpec("P")
T = TypeVar("T")
SOURCE_HOOKS = (hookspecs.search, hookspecs.browse, hookspecs.resolve_link, hookspecs.fetch_url)
_signature = cache(inspect.signature)


@attrs.define(kw_only=True)
class CallStats:
    """How one hook of one plugin has fared since the server started."""

    calls: int
    errors: int
    total_seconds: float
    slowest_seconds: float


@attrs.frozen(kw_only=True)
class Outcome(Generic[T]):
    """One plugin's answer, or its error."""

    plugin: str
    value: T | None = None
    error: SoundpostError | None = None


class Registry:
    """The implementations of running plugins. pluggy keeps them, but cannot await them."""

    def __init__(self, redact: Callable[[str], str], config: Config) -> None:
        self.config = config
        self._redact = redact
        self._manager = pluggy.PluginManager("soundpost")
        self._hooks: dict[str, Collection[Spec]] = {}
        self._built_in: dict[str, bool] = {}
        self._ordered: dict[Spec, dict[str, Callable[..., Any]]] = {}
        self._changing = threading.Lock()  # the store's threads ask too, as they make replies
        self.stats: dict[str, dict[str, CallStats]] = defaultdict(dict)

    def add(self, name: str, plugin: object, hooks: Mapping[Spec, str], built_in: bool) -> None:
        # pluggy is slow to examine an attribute, so it is shown none but the hooks.
        only_hooks = ModuleType(name)
        methods = {method: getattr(plugin, method) for method in hooks.values()}
        vars(only_hooks).update(methods, __dir__=lambda: list(methods))
        with self._changing:
            self._manager.register(only_hooks, name)
            self._hooks[name], self._built_in[name] = hooks, built_in
            self._ordered.clear()

    def remove(self, name: str) -> None:
        with self._changing:
            self._manager.unregister(name=name)
            del self._hooks[name]
            self._ordered.clear()

    def names(self) -> list[str]:
        return list(self._hooks)

    def implementations(self, spec: Spec) -> dict[str, Callable[..., Any]]:
        """By plugin, in the order of asking: third parties, then built-ins."""

        def place(each: pluggy.HookImpl) -> tuple[bool, int, str]:
            return self._built_in[each.plugin_name], each.trylast - each.tryfirst, each.plugin_name

        if (known := self._ordered.get(spec)) is not None:
            return known
        with self._changing:
            caller = getattr(self._manager.hook, spec.__name__, None)
            self._ordered[spec] = {
                each.plugin_name: each.function
                for each in sorted(caller.get_hookimpls() if caller else [], key=place)
                if spec in self._hooks[each.plugin_name]  # two plugins may pick one name for a hook
            }
            return self._ordered[spec]

    async def call(
        self,
        plugin: str,
        spec: Spec,
        function: Callable[..., Any],
        offered: Mapping[str, Any],
        deadline: float | None = None,
    ) -> Any:
        """Call one implementation. Whatever goes wrong is raised as a `SoundpostError`."""
        hook, deadline = spec.__name__, deadline or vars(spec)["deadline"]
        if spec in SOURCE_HOOKS:
            self.config.require(plugin)
        wanted = _signature(getattr(function, "__func__", function)).parameters
        arguments = {name: value for name, value in offered.items() if name in wanted}
        if (stats := self.stats[plugin].get(hook)) is None:
            stats = CallStats(calls=0, errors=0, total_seconds=0, slowest_seconds=0)
            self.stats[plugin][hook] = stats
        started, timer = time.perf_counter(), asyncio.timeout(deadline)
        try:
            async with timer:
                return self._checked(await _invoke(function, arguments), plugin, spec)
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            task = asyncio.current_task()
            if isinstance(error, asyncio.CancelledError) and task and task.cancelling():
                raise  # the caller left, which is not the plugin's doing
            stats.errors += 1
            late = deadline if timer.expired() else None
            raise self._attribute(error, plugin, hook, late) from None
        finally:
            elapsed = time.perf_counter() - started
            stats.calls += 1
            stats.total_seconds += elapsed
            stats.slowest_seconds = max(stats.slowest_seconds, elapsed)

    def _checked(self, result: Any, plugin: str, spec: Spec) -> Any:
        # Built-ins are held to the specs by the type checker, and some of their hooks are hot.
        hook, is_trusted = spec.__name__, self._built_in.get(plugin)
        if not is_trusted and (mistake := mistake_in(result, spec)):
            raise PluginError(f"{plugin}.{hook}: {mistake}")
        if isinstance(result, Rejection):
            return attrs.evolve(result, reason=self._redact(result.reason))
        if isinstance(result, Stream):
            return self._checked_stream(result, plugin, hook)
        if isinstance(result, AsyncIterable):
            return self._checked_chunks(result, plugin, hook)
        return result

    def _checked_stream(self, stream: Stream, plugin: str, hook: str) -> Stream:
        def from_offset(offset: int) -> AsyncIterable[bytes]:
            assert stream.from_offset
            try:
                return self._checked_chunks(stream.from_offset(offset), plugin, hook)
            except Exception as error:
                raise self._attribute(error, plugin, hook, None) from None

        chunks = self._checked_chunks(stream.chunks, plugin, hook)
        return attrs.evolve(stream, chunks=chunks, from_offset=stream.from_offset and from_offset)

    async def _checked_chunks(
        self, chunks: AsyncIterable[bytes], plugin: str, hook: str
    ) -> AsyncGenerator[bytes, None]:
        """The plugin's code runs on after the call, and its failures are still its own."""
        try:
            async for chunk in chunks:
                if not isinstance(chunk, bytes | bytearray):
                    kind = type(chunk).__name__
                    raise PluginError(f"{plugin}.{hook}: a chunk must be bytes, not {kind}")
                if chunk:
                    yield bytes(chunk)
        except Exception as error:
            self.stats[plugin][hook].errors += 1
            raise self._attribute(error, plugin, hook, None) from None
        finally:
            if isinstance(chunks, AsyncGenerator):
                await chunks.aclose()

    def _attribute(
        self, error: BaseException, plugin: str, hook: str, missed: float | None
    ) -> SoundpostError:
        if isinstance(error, aiohttp.ClientError):  # the service's failure, and not the plugin's
            error = as_source_error(error)
        if isinstance(error, SoundpostError):
            error.args = (self._redact(describe(error)),)
            return error
        problem = f"did not answer within {missed:g} s" if missed else f"raised {describe(error)}"
        message = self._redact(f"{plugin}.{hook} {problem}")
        log = logging.getLogger(f"soundpost.plugins.{plugin}")
        log.warning("%s", message, exc_info=None if missed else error)
        return PluginError(message)


async def _invoke(function: Callable[..., Any], arguments: Mapping[str, Any]) -> Any:
    if inspect.iscoroutinefunction(function):
        return await function(**arguments)
    if inspect.isasyncgenfunction(function):
        return function(**arguments)
    # Blocking code on the event loop would defeat every deadline.
    result = await in_thread(function, **arguments)
    return await result if inspect.isawaitable(result) else result


class Hooks:
    """Calls hooks, named by their specs: `await ctx.hooks.first(hookspecs.probe, path=path)`."""

    def __init__(
        self,
        registry: Registry,
        plugins: Collection[str] | None = None,
        deadline: float | None = None,
    ) -> None:
        self._registry = registry
        self._plugins = plugins
        self._deadline = deadline

    def only(self, *plugins: str) -> "Hooks":
        """The same, asking only these plugins."""
        return Hooks(self._registry, plugins, self._deadline)

    def configured(self) -> "Hooks":
        """The same, without the plugins that now lack a required setting."""
        names = self._registry.names() if self._plugins is None else self._plugins
        return self.only(*(name for name in names if not self._registry.config.missing(name)))

    def within(self, seconds: float) -> "Hooks":
        """The same, with another deadline than the hook's own."""
        return Hooks(self._registry, self._plugins, seconds)

    def providers(self, spec: Spec) -> list[str]:
        """The running plugins that implement a hook, in the order in which they are asked."""
        names = self._registry.implementations(spec)
        return [name for name in names if self._plugins is None or name in self._plugins]

    async def one(
        self, plugin: str, spec: Callable[P, Awaitable[T]], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Ask one plugin."""
        if (function := self._registry.implementations(spec).get(plugin)) is None:
            raise Unavailable(f"The plugin {plugin} is not running, or has no {spec.__name__} hook")
        (offered := _signature(spec).bind(*args, **kwargs)).apply_defaults()
        result: T = await self._registry.call(
            plugin, spec, function, offered.arguments, self._deadline
        )
        return result

    async def first(
        self, spec: Callable[P, Awaitable[T | None]], /, *args: P.args, **kwargs: P.kwargs
    ) -> T | None:
        """Ask in turn until one answers. If none does and some failed, raise the first failure."""
        failures = []
        for plugin in self.providers(spec):
            try:
                if (answer := await self.one(plugin, spec, *args, **kwargs)) is not None:
                    return answer
            except SoundpostError as error:
                failures.append(error)
        if failures:
            raise failures[0]
        return None

    async def each(
        self, spec: Callable[P, Awaitable[T]], /, *args: P.args, **kwargs: P.kwargs
    ) -> list[Outcome[T]]:
        """Ask all at once. One plugin's failure does not touch another's answer."""

        async def ask(plugin: str) -> Outcome[T]:
            try:
                return Outcome(plugin=plugin, value=await self.one(plugin, spec, *args, **kwargs))
            except SoundpostError as error:
                return Outcome(plugin=plugin, error=error)

        return await asyncio.gather(*map(ask, self.providers(spec)))
