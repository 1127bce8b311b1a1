"""Routes that come and go with their plugins, behind one permanent aiohttp handler."""

import logging
import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from aiohttp import hdrs, web
from aiohttp.http import HttpProcessingError

from soundpost import hookspecs
from soundpost.convert import to_json
from soundpost.errors import RateLimited, SoundpostError, Unauthorized
from soundpost.values import Identity
from soundpost.web.kernel_routes import KernelRoutes
from soundpost.web.routes import Route, routes_of

if TYPE_CHECKING:
    from soundpost.kernel import Kernel

log = logging.getLogger("soundpost.web")
KERNEL = "the kernel"
LONGEST_URL = 256 * 1024  # Subsonic apps put whole playlists in the query
PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, HEAD, POST, PUT, PATCH, DELETE, OPTIONS",
    "Access-Control-Allow-Headers": (
        "Accept, Authorization, Content-Type, Range, X-Access-Token, X-Client-ID"
    ),
    "Access-Control-Max-Age": "86400",
}


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """A malformed request is the caller's mistake, and anyone could fill the log with them."""
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))


log.addFilter(_is_worth_logging)


class Router:
    def __init__(self, kernel: "Kernel", base_path: str) -> None:
        self._kernel = kernel
        self.base_path = base_path
        self._own = KernelRoutes()
        self._own_routes = routes_of(KernelRoutes, KERNEL)
        self._dispatcher = web.UrlDispatcher()
        self._targets: dict[web.AbstractRoute, Route] = {}

    def make_app(self) -> web.Application:
        app = web.Application(handler_args={"max_line_size": LONGEST_URL, "logger": log})
        app.router.add_route("*", "/{anything:(?s:.*)}", self._handle)
        app.on_response_prepare.append(_add_browser_headers)
        return app

    def live_routes(self) -> list[Route]:
        slots = self._kernel.plugins._slots.values()
        running = [each for slot in slots if slot.instance is not None for each in slot.routes]
        return self._own_routes + running

    def conflict(self, plugin: str, routes: Iterable[Route]) -> str | None:
        owners = {r._pattern: r.plugin for r in self.live_routes() if r.plugin != plugin}
        for each in routes:
            if each._pattern in owners:
                return f"{each.method} {each.path} is served by {owners[each._pattern]}"
        return None

    def rebuild(self) -> None:
        """Swap the route table. Those of plugins that are off stay in it, to say so."""
        slots = self._kernel.plugins._slots.values()
        known = [each for slot in slots for each in slot.routes]
        chosen = {each._pattern: each for each in known + self.live_routes()}
        dispatcher, targets = web.UrlDispatcher(), {}
        for each in chosen.values():
            # A reverse proxy may strip the base path or leave it, so both forms are served.
            paths = {each.path, self.base_path + each.path}
            if each.path == "/" and self.base_path:
                paths.add(self.base_path)  # the address that `serve` prints
            for path in paths:
                for method in [each.method, "HEAD"] if each.method == "GET" else [each.method]:
                    targets[dispatcher.add_route(method, path, self._handle)] = each
        self._dispatcher, self._targets = dispatcher, targets

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        try:
            return await self._dispatch(request)
        except web.HTTPException as error:
            if error.status < 400:
                raise
            kept = {key: value for key, value in error.headers.items() if key != hdrs.CONTENT_TYPE}
            message = f"{error.reason}: {request.method} {request.rel_url.raw_path}"
            return _json({"error": self._kernel.redact(message)}, error.status, kept)
        except (Exception, SystemExit) as error:
            return self._failure(request, error)

    async def _dispatch(self, request: web.Request) -> web.StreamResponse:
        if request.method == "OPTIONS":
            return web.Response(status=204, headers=PREFLIGHT)
        targets, match = self._targets, await self._dispatcher.resolve(request)
        if match.http_exception:
            raise match.http_exception
        owner = (route := targets[match.route]).plugin
        identity = None if route.public else await self._authenticate(request)
        plugin = self._own if owner == KERNEL else self._kernel.plugins._slot(owner).running()
        result = await route.function(plugin, **await route._arguments(request, match, identity))
        if isinstance(result, web.StreamResponse):
            return result
        return web.Response(status=204) if result is None else _json(result, route.status)

    async def _authenticate(self, request: web.Request) -> Identity:
        hooks = self._kernel.hooks
        if identity := await hooks.first(hookspecs.authenticate, request=request):
            return identity
        if not hooks.providers(hookspecs.authenticate):
            raise Unauthorized("Nobody can sign in. Run: soundpost plugins enable auth")
        raise Unauthorized("Sign in, and send the access token as `Authorization: Bearer …`")

    def _failure(self, request: web.Request, error: BaseException) -> web.StreamResponse:
        gone = request.transport is None or request.transport.is_closing()
        caller_left = gone and isinstance(error, ConnectionError)
        if not caller_left and not isinstance(error, SoundpostError):
            log.error("%s %s failed", request.method, request.rel_url.raw_path, exc_info=error)
        if request.writer.output_size and request.transport:
            request.transport.abort()  # the only way left to say that the body is incomplete
        if not isinstance(error, SoundpostError):
            return _json({"error": "The server failed; its log has the details"}, 500)
        headers = {}
        if isinstance(error, RateLimited):
            headers["Retry-After"] = str(math.ceil(error.retry_after))
        return _json({"error": self._kernel.redact(str(error))}, error.status, headers)


def _json(value: Any, status: int, headers: dict[str, str] | None = None) -> web.Response:
    body = to_json(value)
    return web.Response(body=body, status=status, headers=headers, content_type="application/json")


async def _add_browser_headers(request: web.Request, response: web.StreamResponse) -> None:
    headers = response.headers
    headers["Cross-Origin-Resource-Policy"] = "cross-origin"
    headers["X-Content-Type-Options"] = "nosniff"
    headers.add("Vary", "Origin")
    # Any page may call: credentials are tokens, which a browser never attaches by itself.
    if (origin := request.headers.get("Origin", "")) and origin.isascii():
        headers["Access-Control-Allow-Origin"] = origin
        headers["Access-Control-Allow-Credentials"] = "true"
        headers["Access-Control-Expose-Headers"] = "Accept-Ranges, Content-Range, ETag, Retry-After"
