import asyncio
import base64
import time
from datetime import datetime

import jwt
import pytest
from hypothesis import given
from hypothesis import strategies as st

from soundpost.testing import until
from soundpost_plugins.auth import jwts
from soundpost_plugins.auth.repository import AccountRow, TokenRow

DAY = 24 * 3600


def claims(token):
    return jwt.decode(token, options={"verify_signature": False})


@pytest.fixture
async def pair(server, sign_in):
    """The tokens of a second player."""
    return await (await sign_in(server, headers={"User-Agent": "Kitchen/1.0"})).json()


async def refresh(server, token, status=200):
    return await server.call("POST /auth/refresh", {"refresh_token": token}, status=status)


async def expiring(server, token, when):
    """The same token as the server would have issued it to expire at another time."""
    key = (await server.ctx.store.read(AccountRow.get)).signing_key
    change = TokenRow.update(expires_at=when).where(TokenRow.token_id == claims(token)["jti"])
    await server.ctx.store.write(lambda: change.execute())
    return jwt.encode(claims(token) | {"exp": when}, key, "HS256")


async def test_login_gives_jwts_for_7_and_30_days(server, pair, accepts):
    assert pair.keys() == {
        "access_token",
        "refresh_token",
        "media_token",
        "expires_in",
        "token_type",
    }
    assert (pair["expires_in"], pair["token_type"]) == (7 * DAY, "Bearer")
    assert type(pair["expires_in"]) is int
    for name, days in [("access_token", 7), ("refresh_token", 30)]:
        found = claims(pair[name])
        assert jwt.get_unverified_header(pair[name])["alg"] == "HS256"
        assert found.keys() == {"client_id", "exp", "iat", "jti"}
        assert found["exp"] - found["iat"] == days * DAY
    assert await accepts(server, pair["access_token"])


async def test_another_library_finds_their_signatures_right(server, pair):
    key = (await server.ctx.store.read(AccountRow.get)).signing_key
    assert jwt.decode(pair["access_token"], key, ["HS256"]) == claims(pair["access_token"])


@given(st.lists(st.text() | st.sampled_from(["e30", "W10", "bnVsbA", "=", "_w"]), max_size=4))
def test_any_text_is_read_as_claims_and_fits_no_key(parts):
    token = ".".join(parts)
    assert isinstance(jwts.unverified_claims(token), dict)
    assert not jwts.is_signed_with(token, "k" * 48)


async def test_neither_kind_of_token_passes_for_the_other(server, pair, accepts):
    assert not await accepts(server, pair["refresh_token"])
    await refresh(server, pair["access_token"], 401)


async def test_refresh_revokes_the_old_pair(server, pair, accepts):
    assert await accepts(server, pair["access_token"])
    new = await refresh(server, pair["refresh_token"])
    assert claims(new["access_token"])["client_id"] == claims(pair["access_token"])["client_id"]
    assert await accepts(server, new["access_token"])
    assert not await accepts(server, pair["access_token"])
    await refresh(server, pair["refresh_token"], 401)
    await refresh(server, new["refresh_token"])


async def test_of_racing_refreshes_one_wins(server, pair, accepts):
    body = {"refresh_token": pair["refresh_token"]}
    calls = [server.anonymous.post("/api/v1/auth/refresh", json=body) for _ in range(5)]
    responses = sorted(await asyncio.gather(*calls), key=lambda response: response.status)
    assert [response.status for response in responses] == [200, 401, 401, 401, 401]
    assert await accepts(server, (await responses[0].json())["access_token"])


async def test_logout_revokes_both_tokens_of_that_player_only(server, pair, token, accepts):
    headers = {"Authorization": f"Bearer {pair['access_token']}"}
    async with server.anonymous.post("/api/v1/auth/logout", headers=headers) as response:
        assert (await response.json()).keys() == {"message"}
    assert not await accepts(server, pair["access_token"])
    await refresh(server, pair["refresh_token"], 401)
    assert await accepts(server, token)


async def test_tokens_are_listed_newest_first_by_their_jti(server, pair):
    page = await server.call("GET /auth/tokens")
    assert (page["total"], page["limit"], page["offset"]) == (4, 20, 0)
    newest = page["tokens"][:2]
    assert [each["token_id"] for each in newest] == [
        claims(pair[name])["jti"] for name in ("refresh_token", "access_token")
    ]
    access = newest[1]
    assert type(access["id"]) is int
    assert (access["token_type"], access["client_info"]) == ("access", "Kitchen/1.0")
    assert access["revoked_at"] == "0001-01-01T00:00:00Z"
    for field, claim in [("created_at", "iat"), ("expires_at", "exp")]:
        stamp = datetime.fromisoformat(access[field]).timestamp()
        assert stamp == claims(pair["access_token"])[claim]
    assert pair["access_token"] not in str(page)


async def test_the_token_list_filters_and_its_total_counts_the_page(server):
    page = await server.call("GET /auth/tokens", type="refresh")
    assert [each["token_type"] for each in page["tokens"]] == ["refresh"]
    page = await server.call("GET /auth/tokens", limit=1, offset=1)
    assert [each["token_type"] for each in page["tokens"]] == ["access"]
    assert (page["total"], page["limit"], page["offset"]) == (1, 1, 1)
    assert "type" in (await server.call("GET /auth/tokens", type="other", status=400))["error"]


@pytest.mark.parametrize("body", [None, {"reason": "lost my phone"}])
async def test_a_revoked_token_stops_working_at_once(server, token, accepts, body):
    assert await accepts(server, token)
    answer = await server.call(f"DELETE /auth/tokens/{claims(token)['jti']}", body)
    assert answer.keys() == {"message"}
    assert not await accepts(server, token)


async def test_a_token_cannot_be_read_back_nor_an_unknown_one_revoked(server, token):
    assert "error" in await server.call(f"GET /auth/tokens/{claims(token)['jti']}", status=501)
    assert "error" in await server.call("DELETE /auth/tokens/unknown", status=404)


async def test_tokens_and_revocations_survive_a_restart(server, start_server, pair, accepts):
    new = await refresh(server, pair["refresh_token"])
    await server.close()
    again = await start_server(data_dir=server.data_dir)
    assert await accepts(again, new["access_token"])
    assert not await accepts(again, pair["access_token"])


async def test_a_validation_is_cached_and_outlasts_a_purge(server, token, accepts):
    assert await accepts(server, token)
    await server.ctx.store.write(lambda: TokenRow.delete().execute())  # and tell nobody
    await server.plugin("auth").sessions.purge()
    assert await accepts(server, token)


async def test_a_cached_token_still_expires(server, token, accepts):
    brief = await expiring(server, token, int(time.time()) + 2)

    async def refused():
        return not await accepts(server, brief)

    assert await until(refused)


async def test_an_expired_token_is_refused_unlisted_and_purged(server, start_server, pair):
    old = await expiring(server, pair["refresh_token"], int(time.time()) - 1)
    assert "expired" in (await refresh(server, old, 401))["error"]
    assert (await server.call("GET /auth/tokens"))["total"] == 3
    await server.close()
    again = await start_server(data_dir=server.data_dir)
    await until(lambda: again.ctx.store.read(lambda: TokenRow.select().count() == 3))


@pytest.mark.parametrize("tail", ["!!!!", "=", "====junk"])
async def test_a_token_has_only_one_spelling(server, token, accepts, tail):
    assert await accepts(server, token)
    assert not await accepts(server, token + tail)


async def test_a_token_whose_id_is_deeply_nested_is_refused(server):
    claims = base64.urlsafe_b64encode(b'{"jti": %b}' % (b"[" * 1000 + b"]" * 1000)).decode()
    assert "not a valid" in (await refresh(server, f"e30.{claims}.x", 401))["error"]
