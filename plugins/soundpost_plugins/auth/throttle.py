"""Slowing down whoever guesses passwords, without shutting out those who share the address.

An address's passwords are checked one at a time, with a pause after each wrong one once there have
been too many. A right password waits too: a quick answer would tell a guesser that it is right.
"""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web
from attrs import Factory, define
from cachetools import LRUCache

from soundpost import Context, RateLimited
from soundpost_plugins.auth.addresses import client_address
from soundpost_plugins.auth.settings import AuthSettings

PAUSES = (1, 2, 4, 8, 10)  # seconds; the last goes on
LONGEST_WAIT = 12  # players give up on an API call after 15
RETRY_DELAY = 2
MOST_ADDRESSES = 10_000
Sender = tuple[str, ...]


@define(eq=False)
class _Ticket:
    sender: Sender
    called: asyncio.Event = Factory(asyncio.Event)

    async def wait(self) -> None:
        try:
            async with asyncio.timeout(LONGEST_WAIT):
                await self.called.wait()
        except TimeoutError:
            message = f"Too many wrong passwords; try again in {PAUSES[-1]} s"
            raise RateLimited(PAUSES[-1], message) from None


@define
class _Queue:
    """The recent past of one address, and its passwords that wait to be checked."""

    guesses: list[tuple[float, Sender]] = Factory(list)
    retries: list[float] = Factory(list)
    waiting: list[_Ticket] = Factory(list)
    current: _Ticket | None = None
    timer: asyncio.TimerHandle | None = None

    def least_suspect(self) -> _Ticket:
        """The one that looks least like the guessers, and of equals the newest."""
        if not self.guesses:
            return self.waiting[-1]
        guessed = Counter(part for _, sender in self.guesses for part in enumerate(sender))
        return min(
            reversed(self.waiting),
            key=lambda ticket: [guessed[part] for part in enumerate(ticket.sender)],
        )


class Throttle:
    def __init__(self, ctx: Context[AuthSettings]) -> None:
        self._ctx = ctx
        self._queues: LRUCache[str, _Queue] = LRUCache(MOST_ADDRESSES)

    def is_clear(self, request: web.Request) -> bool:
        """Whether a password would have its turn at once."""
        _, queue = self._queue(request)
        return not (queue.guesses or queue.waiting)

    @asynccontextmanager
    async def turn(self, request: web.Request) -> AsyncIterator[Callable[[], None]]:
        """Wait until a password may be checked. Yields the function to call if it is wrong."""
        address, queue = self._queue(request)
        ticket = _Ticket(self._sender(request))

        def count() -> None:
            queue.guesses.append((time.monotonic(), ticket.sender))
            self._ctx.log.warning("A wrong user name or password came from %s", address)

        queue.waiting.append(ticket)
        try:
            self._call_next(queue)
            if queue.current is not ticket:
                await ticket.wait()
            yield count
        finally:
            queue.waiting.remove(ticket)
            if queue.current is ticket:
                queue.current = None
            self._call_next(queue)

    async def slow_retry(self, request: web.Request) -> None:
        """For a failure that tells nothing new about the password. It delays only its sender."""
        address, queue = self._queue(request)
        settings, now = self._ctx.settings, time.monotonic()
        queue.retries = [when for when in queue.retries if when > now - settings.login_window]
        if len(queue.retries) < settings.login_attempts:
            queue.retries.append(now)
            self._ctx.log.warning("A wrong or revoked password came from %s", address)
        else:
            await asyncio.sleep(RETRY_DELAY)

    def _call_next(self, queue: _Queue) -> None:
        if queue.timer:
            queue.timer.cancel()
        if queue.current or not queue.waiting:
            return
        if queue.guesses and (pause := self._pause_left(queue)) > 0:
            queue.timer = asyncio.get_running_loop().call_later(pause, self._call_next, queue)
            return
        queue.current = queue.least_suspect()
        queue.current.called.set()

    def _pause_left(self, queue: _Queue) -> float:
        settings, now = self._ctx.settings, time.monotonic()
        recent = [guess for guess in queue.guesses if guess[0] > now - settings.login_window]
        queue.guesses = recent[-(settings.login_attempts + len(PAUSES) - 1) :]
        excess = len(queue.guesses) - settings.login_attempts
        return queue.guesses[-1][0] + PAUSES[excess] - now if excess >= 0 else 0

    def _queue(self, request: web.Request) -> tuple[str, _Queue]:
        address = client_address(request, self._ctx.settings.trusted_proxies)
        return address, self._queues.get(address) or self._queues.setdefault(address, _Queue())

    def _sender(self, request: web.Request) -> Sender:
        """Who a request says it is from. That can be forged, so it sets the order, not the pace."""
        origin = request.headers.get("Origin", "")
        page = origin and ("own" if origin.endswith(f"//{request.host}") else "foreign")
        address = client_address(request, self._ctx.settings.trusted_proxies, trust_peer=True)
        return address, page, request.headers.get("User-Agent", "")[:200]
