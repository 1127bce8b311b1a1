"""Users' passwords: setting them, and checking them at a pace that makes guessing useless."""

import asyncio
import hashlib
import os
import secrets
from typing import Any

from aiohttp import web
from cachetools import LRUCache

from soundpost import Context, Invalid, Unauthorized, User, UserWriter
from soundpost.library import OWNER
from soundpost_plugins.auth import passwords, repository
from soundpost_plugins.auth.limits import checked_limits
from soundpost_plugins.auth.repository import AccountRow
from soundpost_plugins.auth.settings import AuthSettings
from soundpost_plugins.auth.throttle import Throttle

WRONG_PASSWORD = "The user name or the password is wrong"
MOST_VERDICTS = 1000


class Accounts:
    def __init__(self, ctx: Context[AuthSettings]) -> None:
        self._ctx = ctx
        self._throttle = Throttle(ctx)
        # Apps send their password with every request, so each is hashed only once.
        self._verdicts: LRUCache[bytes, bool] = LRUCache(MOST_VERDICTS)
        self._verdict_key = secrets.token_bytes(32)
        self._rows: dict[int, AccountRow] = {}
        self._hashing = asyncio.Lock()  # each hash takes 16 MiB
        self._starting = asyncio.Lock()
        ctx.watch("users", self._forget_rows)

    async def create_first(self, password: str) -> User | None:
        """Give a password to the user that a new server begins with, unless that is done."""

        def create(writer: UserWriter) -> User | None:
            if repository.account(first.id):
                return None
            repository.replace_account(first.id, hashed)
            return writer.change(first.id, name=name)

        async with self._starting:  # so that a login waits for it
            first = self._ctx.users.first_administrator
            if first.id != OWNER.user_id or await self._row(first.id):
                return None
            name = os.environ.get("SOUNDPOST_USERNAME") or first.name
            hashed = await self.hashed(password)
            self._verdicts[self._digest(name, password, hashed)] = True
            return await self._ctx.users.change(create)

    async def add(self, name: str, password: str | None, **values: Any) -> User:
        hashed = "" if password is None else await self.hashed(password)
        if "limits" in values:
            values["limits"] = await checked_limits(self._ctx, values["limits"])

        def add(writer: UserWriter) -> User:
            user = writer.add(name, **values)
            if hashed:
                repository.replace_account(user.id, hashed)
            return user

        return await self._ctx.users.change(add)

    async def change(self, user_id: int, password: str | None = None, **changes: Any) -> User:
        before = await self._ctx.users.get(user_id)
        hashed = "" if password is None else await self.hashed(password)
        if "limits" in changes:
            changes["limits"] = await checked_limits(self._ctx, changes["limits"], before.limits)

        def change(writer: UserWriter) -> User:
            user = writer.change(user_id, **changes)
            if hashed:
                repository.replace_account(user_id, hashed)
            return user

        return await self._ctx.users.change(change)

    async def hashed(self, password: str) -> str:
        if not password.strip():
            raise Invalid("The password must not be blank")
        async with self._hashing:
            return await asyncio.to_thread(passwords.hashed, password)

    async def check_password(self, request: web.Request, username: str, password: str) -> User:
        return (await self.checked(request, username, password))[0]

    async def checked(
        self, request: web.Request, username: str, password: str, *, afresh: bool = False
    ) -> tuple[User, str]:
        """The user, and the hash that fitted. Another process may have just changed that."""
        async with self._starting:
            user = await self._ctx.users.find(username)
        if user and afresh:
            self._rows.pop(user.id, None)
        account = await self._row(user.id) if user else None
        stored = account.password_hash if account else ""
        digest = self._digest(username, password, stored)
        if user and stored and self._verdicts.get(digest) and self._throttle.is_clear(request):
            return user, stored
        async with self._throttle.turn(request) as count_as_wrong:
            is_new = (is_right := self._verdicts.get(digest)) is None
            if is_new:
                try:
                    async with self._hashing:
                        is_right = await asyncio.to_thread(passwords.matches, password, stored)
                    self._verdicts[digest] = is_right
                finally:  # hanging up before the answer does not make a guess free
                    if not is_right:
                        count_as_wrong()
        if is_right and user and stored:
            return user, stored
        if not is_new:
            await self._throttle.slow_retry(request)
        raise Unauthorized(WRONG_PASSWORD)

    def _digest(self, *parts: str) -> bytes:
        """Not `hmac`, which hands the GIL to another thread even for so few bytes."""
        return hashlib.blake2s(ascii(parts).encode(), key=self._verdict_key).digest()

    def give_first_password(self, user_id: int, hashed: str) -> bool:
        if (account := repository.account(user_id)) and account.password_hash:
            return False
        repository.set_first_password(user_id, hashed)
        return True

    def is_unclaimed(self, user_id: int) -> bool:
        return user_id == OWNER.user_id and not repository.account(user_id)

    def has_signed_in(self, user_id: int) -> bool:
        has_changed_it = self.stored_password_changed_at(user_id)
        return bool(has_changed_it or repository.active_tokens(user_id).exists())

    async def pace_guess(self, request: web.Request, *, is_right: bool) -> None:
        async with self._throttle.turn(request) as count_as_wrong:
            if not is_right:
                count_as_wrong()

    async def report_wrong_key(self, request: web.Request) -> None:
        await self._throttle.slow_retry(request)

    async def sign(self, user_id: int, *parts: str) -> str:
        account = await self._row(user_id) or await self._ctx.store.write(
            lambda: repository.account_or_new(user_id)
        )
        return account.signature("link", *parts)

    async def has_password(self, user_id: int) -> bool:
        return bool((account := await self._row(user_id)) and account.password_hash)

    async def password_changed_at(self, user_id: int) -> float:
        return account.changed_at if (account := await self._row(user_id)) else 0

    def stored_password_changed_at(self, user_id: int) -> float:
        return account.changed_at if (account := repository.account(user_id)) else 0

    async def _row(self, user_id: int) -> AccountRow | None:
        rows = self._rows  # a change during the read swaps the dict, and drops this entry
        if user_id not in rows:
            if not (row := await self._ctx.store.read(lambda: repository.account(user_id))):
                return None
            rows[user_id] = row
        return rows[user_id]

    async def _forget_rows(self) -> None:
        self._rows = {}
