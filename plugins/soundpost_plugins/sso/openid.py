"""OpenID Connect: OAuth, with an ID token that says who signed in."""

from typing import Any

import aiohttp
from attrs import Factory, frozen
from cachetools import TTLCache

from soundpost import Context, Forbidden, SourceError, open_url, read_json, read_reply
from soundpost_plugins.panels.api import Callback, OAuth
from soundpost_plugins.sso.people import Person
from soundpost_plugins.sso.settings import SsoSettings

DISCOVERY = "/.well-known/openid-configuration"
LARGEST_REPLY = 2**20
TIMEOUT = aiohttp.ClientTimeout(total=15)
REMEMBERED_FOR = 300  # seconds
CLOCK_LEEWAY = 60


@frozen(kw_only=True)
class Endpoints:
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    userinfo_endpoint: str = ""
    scopes_supported: list[str] = Factory(list)
    token_endpoint_auth_methods_supported: list[str] = Factory(lambda: ["client_secret_basic"])


def _bare(issuer: str) -> str:
    return issuer.removesuffix(DISCOVERY).rstrip("/")


class OpenId:
    def __init__(self, ctx: Context[SsoSettings]) -> None:
        self._ctx = ctx
        self._endpoints: TTLCache[str, Endpoints] = TTLCache(1, REMEMBERED_FOR)

    async def address(self, callback: Callback) -> str:
        """Where the person signs in."""
        oauth = self._oauth(await self._discover())
        return oauth.address(callback, nonce=callback.digest("nonce"))

    async def person(self, callback: Callback) -> Person:
        """Who came back."""
        endpoints = await self._discover()
        if not (grant := await self._oauth(endpoints).redeem(callback)).id_token:
            raise Forbidden("The provider refused the sign-in: it sent no ID token.")
        claims = await self._claims(endpoints, grant.id_token)
        if claims.get("nonce") != callback.digest("nonce"):
            raise Forbidden("The provider's ID token is for another sign-in")
        if endpoints.userinfo_endpoint:  # many give names and groups only there
            bearer = {"Authorization": f"Bearer {grant.access_token}"}
            further = await self._json(endpoints.userinfo_endpoint, headers=bearer)
            if further.get("sub") != claims["sub"]:
                raise Forbidden("The provider described another person than it signed in")
            claims = further | claims
        groups = claims.get(self._ctx.settings.groups_claim) or []
        return Person(
            issuer=endpoints.issuer,
            subject=claims["sub"],
            name=str(claims.get("preferred_username") or claims.get("email") or claims["sub"]),
            groups=frozenset(map(str, groups if isinstance(groups, list) else [groups])),
        )

    async def _discover(self) -> Endpoints:
        if not (issuer := _bare(self._ctx.settings.issuer)):
            raise Forbidden("Single sign-on is not set up. It needs sso.issuer.")
        if not (endpoints := self._endpoints.get(issuer)):
            async with open_url(self._ctx.http, issuer + DISCOVERY, timeout=TIMEOUT) as reply:
                endpoints = await read_reply(reply, Endpoints)
            if _bare(endpoints.issuer) != issuer:
                raise SourceError(f"The provider calls itself {endpoints.issuer}; see sso.issuer")
            self._endpoints[issuer] = endpoints
        return endpoints

    def _oauth(self, endpoints: Endpoints) -> OAuth:
        # Some providers refuse a scope that they do not know.
        scopes = ["openid", "profile", *{"email", "groups"} & {*endpoints.scopes_supported}]
        methods = endpoints.token_endpoint_auth_methods_supported
        return OAuth(
            self._ctx,
            authorize_url=endpoints.authorization_endpoint,
            token_url=endpoints.token_endpoint,
            client_id=self._ctx.settings.client_id,
            client_secret=self._ctx.settings.client_secret,
            scope=" ".join(scopes),
            secret_in_body="client_secret_basic" not in methods,
        )

    async def _claims(self, endpoints: Endpoints, token: str) -> dict[str, Any]:
        import jwt

        client_id = self._ctx.settings.client_id
        try:
            keys = jwt.PyJWKSet.from_dict(await self._json(endpoints.jwks_uri))
            key_id = jwt.get_unverified_header(token).get("kid")
            claims = jwt.decode(
                token,
                keys[key_id] if key_id else keys.keys[0],  # the key says which algorithm counts
                audience=client_id,
                issuer=endpoints.issuer,
                leeway=CLOCK_LEEWAY,
                options={"require": ["exp", "iat", "sub"]},
            )
        except (jwt.PyJWTError, KeyError) as error:
            raise Forbidden(f"The provider's ID token is not valid: {error}") from None
        if claims.get("azp", client_id) != client_id:
            raise Forbidden("The provider's ID token is for another client")
        return claims

    async def _json(self, url: str, **options: Any) -> dict[str, Any]:
        async with open_url(self._ctx.http, url, timeout=TIMEOUT, **options) as reply:
            if isinstance(value := await read_json(reply, LARGEST_REPLY), dict):
                return value
            raise SourceError(f"{reply.url.host} did not answer with a JSON object")
