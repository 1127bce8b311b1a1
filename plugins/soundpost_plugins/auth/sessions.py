"""Signing in and out.

A client holds a pair of JWTs, each valid only while its row exists, and a media token that is valid
while either is.
"""

import hmac
import secrets
import time
from typing import Any, NamedTuple

from aiohttp import web

from soundpost import Context, Identity, NotFound, Unauthorized, User
from soundpost_plugins.auth import jwts, repository
from soundpost_plugins.auth.accounts import WRONG_PASSWORD
from soundpost_plugins.auth.api import Tokens
from soundpost_plugins.auth.repository import AccountRow, TokenRow
from soundpost_plugins.auth.settings import AuthSettings

TOPIC = "auth"
DAY = 24 * 3600
LIFETIMES = {"access": 7 * DAY, "refresh": 30 * DAY}
MEDIA = "media."


class _Holder(NamedTuple):
    token: TokenRow
    media_only: bool


class Sessions:
    def __init__(self, ctx: Context[AuthSettings]) -> None:
        self._ctx = ctx
        self._store = ctx.store
        self._valid: dict[str, _Holder] = {}
        ctx.watch(TOPIC, self._forget_validations)
        ctx.watch("users", self._forget_validations)

    async def sign_in(self, request: web.Request, user: User, checked_hash: str = "") -> Tokens:
        client_info = request.headers.get("User-Agent", "")[:200].encode(errors="replace").decode()

        def issue() -> Tokens:
            account = repository.account_or_new(user.id)
            if checked_hash and account.password_hash != checked_hash:
                raise Unauthorized(WRONG_PASSWORD)  # it was changed a moment ago
            return _issue(account, secrets.token_hex(16), client_info)

        return await self._store.write(issue)

    async def refresh(self, refresh_token: str) -> Tokens:
        """Swap a refresh token for a new pair. Of two racing calls, one wins."""
        await self._store.read(lambda: _verify(refresh_token, "refresh"))  # strangers get no lock

        def swap() -> Tokens:
            account, token = _verify(refresh_token, "refresh")
            repository.revoke(token.user_id, TokenRow.client_id == token.client_id)
            return _issue(account, token.client_id, token.client_info)

        return await self._store.write(swap, announce=TOPIC)

    async def identify(self, token: str) -> Identity:
        valid = self._valid  # a revocation during the read swaps the dict, and drops this entry
        if token not in valid or valid[token].token.expires_at <= time.time():
            valid.pop(token, None)
            valid[token] = await self._store.look_up(lambda: _holder(token))
        row, media_only = valid[token]
        if not (user := await self._ctx.users.find(row.user_id)):
            raise Unauthorized("This account has been removed")
        return Identity(client_id=row.client_id, user=user, media_only=media_only)

    async def tokens(self, user_id: int, token_type: str | None = None) -> list[TokenRow]:
        """The newest comes first."""
        return await self._store.read(lambda: list(repository.active_tokens(user_id, token_type)))

    async def sign_out(self, user_id: int, client_id: str) -> bool:
        return await self._revoke(user_id, TokenRow.client_id == client_id)

    async def revoke(self, user_id: int, token_id: str) -> None:
        if not await self._revoke(user_id, TokenRow.token_id == token_id):
            raise NotFound("There is no such token")

    async def _revoke(self, user_id: int, which: Any) -> bool:
        return await self._store.write(lambda: repository.revoke(user_id, which), announce=TOPIC)

    async def purge(self) -> None:
        await self._store.write(repository.purge_expired)
        for token, holder in list(self._valid.items()):
            if holder.token.expires_at <= time.time():
                del self._valid[token]

    async def _forget_validations(self) -> None:
        self._valid = {}


def _issue(account: AccountRow, client_id: str, client_info: str) -> Tokens:
    now, signed = int(time.time()), {}
    for kind, lifetime in LIFETIMES.items():
        row = TokenRow.create(
            user=account.user_id,
            token_id=secrets.token_hex(16),
            token_type=kind,
            client_id=client_id,
            client_info=client_info,
            created_at=now,
            expires_at=now + lifetime,
        )
        claims = {"client_id": client_id, "iat": now, "exp": now + lifetime, "jti": row.token_id}
        signed[kind] = jwts.signed(claims, account.signing_key)
    media = _media_token(account, client_id)
    return Tokens(signed["access"], signed["refresh"], media, LIFETIMES["access"], "Bearer")


def _media_token(account: AccountRow, client_id: str) -> str:
    """It stays the same for a whole sign-in, so that a browser's cached covers stay of use."""
    return f"{MEDIA}{client_id}.{account.signature('media', client_id)}"


def _holder(token: str) -> _Holder:
    """Who holds an access or media token."""
    if not (token.startswith(MEDIA) and token.isascii() and token.isprintable()):
        return _Holder(_verify(token, "access")[1], media_only=False)
    row = repository.last_token(token.split(".")[1])
    account = repository.account(row.user_id) if row and row.expires_at > time.time() else None
    if row and account and hmac.compare_digest(token, _media_token(account, row.client_id)):
        return _Holder(row, media_only=True)
    raise Unauthorized("This is not a valid media token, or its sign-in has ended")


def _verify(token: str, kind: str) -> tuple[AccountRow, TokenRow]:
    claims = jwts.unverified_claims(token) if token.isascii() else {}
    id = claims.get("jti")  # its row says whose key has to fit
    row = repository.token(id, kind) if isinstance(id, str) and id.isalnum() else None
    account = repository.account(row.user_id) if row else None
    if not (row and account and jwts.is_signed_with(token, account.signing_key)):
        raise Unauthorized(f"This is not a valid {kind} token, or it has expired or been revoked")
    # `iat` is not checked, since a NAS may boot with its clock behind.
    if claims.get("exp", 0) <= time.time():
        raise Unauthorized(f"The {kind} token has expired")
    return account, row
