"""Routes that come and go with their plugins, behind one permanent aiohttp handler."""

import asyncio
import logging
import math
import re
from collections.abc import Awaitable, Callable, Iterable
from functools import lru_cache
from typing import Any

from aiohttp import HttpVersion11, hdrs, web
from aiohttp.http import HttpProcessingError

from soundpost.errors import Invalid, PluginOff, RateLimited, SoundpostError, Unauthorized
from soundpost.pieces import ReplyBody
from soundpost.values import Identity
from soundpost.web.connections import LONGEST_SILENCE, hang_up_if_body_stalls
from soundpost.web.kernel_routes import KernelRoutes
from soundpost.web.routes import Route, routes_of

log = logging.getLogger("soundpost.web")
KERNEL = "the kernel"
LONGEST_URL = 256 * 1024  # Subsonic apps put whole playlists in the query
MEDIA_ONLY = (
    "A media token, or any token in an address, opens only audio, covers and lyrics. "
    "Send the access token as `Authorization: Bearer …`"
)
# For what aiohttp itself refuses.
CODES = {400: "invalid", 404: "not_found", 405: "method_not_allowed", 413: "too_large"}
PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, HEAD, POST, PUT, PATCH, DELETE, OPTIONS",
    "Access-Control-Allow-Headers": (
        "Accept, Authorization, Content-Type, Range, X-Access-Token, X-Client-ID"
    ),
    "Access-Control-Max-Age": "86400",
}


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Only bugs are. Anyone can send a malformed request, and an outage cuts every long list."""
    error = record.exc_info and record.exc_info[1]
    return not isinstance(error, HttpProcessingError | SoundpostError)


log.addFilter(_is_worth_logging)


@lru_cache(maxsize=4)  # a switch seldom changes which routes there are
def _table(routes: tuple[Route, ...], base_path: str) -> tuple[web.UrlDispatcher, dict[Any, Route]]:
    dispatcher, targets = web.UrlDispatcher(), {}
    unused: Any = asyncio.sleep  # aiohttp wants a handler, but the router only has it match
    for each in routes:
        # A reverse proxy may strip the base path or leave it, so both forms are served.
        paths = {each.path, base_path + each.path}
        if each.path == "/" and base_path:
            paths.add(base_path)  # the address that `serve` prints
        for path in paths:
            for method in [each.method, "HEAD"] if each.method == "GET" else [each.method]:
                targets[dispatcher.add_route(method, path, unused)] = each
    return dispatcher, targets


class Router:
    def __init__(
        self,
        base_path: str,
        authenticate: Callable[[web.Request], Awaitable[Identity]],
        redact: Callable[[str], str],
    ) -> None:
        parts = [part for part in base_path.split("/") if part]
        if not all(re.fullmatch(r"[\w~-][\w.~-]*", part, re.ASCII) for part in parts):
            raise Invalid("The base path must look like /music: letters, digits, and . _ ~ - /")
        self.base_path = "".join(f"/{part}" for part in parts)
        self.own_routes = routes_of(KernelRoutes, KERNEL)
        self._authenticate = authenticate
        self._redact = redact
        self.serve(self.own_routes, lambda _name: None)

    def make_app(self) -> web.Application:
        limits = {"max_line_size": LONGEST_URL, "keepalive_timeout": LONGEST_SILENCE}
        app = web.Application(handler_args={"logger": log, **limits})
        app.router.add_route("*", "/{anything:(?s:.*)}", self._handle)
        app.on_response_prepare.extend([_add_browser_headers, _close_to_end])
        return app

    def serve(self, routes: Iterable[Route], running: Callable[[str], object]) -> None:
        """Swap the route table. Of two alike, the later counts. `running` finds their plugins."""
        chosen = {each.pattern: each for each in routes}
        self._dispatcher, self._targets = _table(tuple(chosen.values()), self.base_path)
        self._running = running

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        is_whole = request.content.is_eof()
        watchdog = None if is_whole else asyncio.create_task(hang_up_if_body_stalls(request))
        try:
            return await self._dispatch(request)
        except web.HTTPException as error:
            if error.status < 400:
                raise
            kept = {key: value for key, value in error.headers.items() if key != hdrs.CONTENT_TYPE}
            message = f"{error.reason}: {request.method} {request.rel_url.raw_path}"
            code = CODES.get(error.status, SoundpostError.code)
            return _json({"error": self._redact(message), "code": code}, error.status, kept)
        except (Exception, SystemExit) as error:
            return self._failure(request, error)
        finally:
            if watchdog:
                watchdog.cancel()

    async def _dispatch(self, request: web.Request) -> web.StreamResponse:
        if request.method == "OPTIONS":
            return web.Response(status=204, headers=PREFLIGHT)
        targets, match = self._targets, await self._dispatcher.resolve(request)
        if match.http_exception:
            raise match.http_exception
        owner = (route := targets[match.route]).plugin
        identity = None if route.public else await self._authenticate(request)
        if identity:
            if identity.media_only and not route.media:
                raise Unauthorized(MEDIA_ONLY)
            identity.user.require(route.access)
        plugin = KernelRoutes() if owner == KERNEL else self._running(owner)
        try:
            result = await route.function(plugin, **await route.arguments(request, match, identity))
        except SoundpostError as error:
            discreet = bool(identity and not identity.user.may("administrator"))
            return self._failure(request, error, discreet=discreet)
        if isinstance(result, web.StreamResponse):
            return result
        return web.Response(status=204) if result is None else _json(result, route.status)

    def _failure(
        self, request: web.Request, error: BaseException, *, discreet: bool = False
    ) -> web.StreamResponse:
        gone = request.transport is None or request.transport.is_closing()
        caller_left = gone and isinstance(error, ConnectionError)
        if not caller_left and not isinstance(error, SoundpostError):
            log.error("%s %s failed", request.method, request.rel_url.raw_path, exc_info=error)
        if request.writer.output_size and request.transport:
            request.transport.abort()  # the only way left to say that the body is incomplete
        if not isinstance(error, SoundpostError):
            error = SoundpostError("The server failed; its log has the details")
        headers = {}
        if isinstance(error, RateLimited):
            headers["Retry-After"] = str(math.ceil(error.retry_after))
        message = error.discreet_message if discreet else str(error)
        body = {"error": self._redact(message), "code": error.code}
        if isinstance(error, PluginOff):
            body["plugin"] = error.plugin
        return _json(body, error.status, headers)


def _json(value: Any, status: int, headers: dict[str, str] | None = None) -> web.Response:
    reply = ReplyBody()
    body = reply.filled(reply.json(value))
    return web.Response(body=body, status=status, headers=headers, content_type="application/json")


async def _close_to_end(request: web.Request, response: web.StreamResponse) -> None:
    """In HTTP/1.0 nothing else ends a reply of unknown length, yet aiohttp would keep it open."""
    if request.version < HttpVersion11 and response.content_length is None:
        response.force_close()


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
