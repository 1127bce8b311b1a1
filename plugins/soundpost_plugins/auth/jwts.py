"""JWTs that are signed with HS256. PyJWT would load `cryptography`, a tenth of a server's memory.

A token's header is never read, so it cannot choose how it is checked.
"""

import hmac
from hashlib import sha256
from typing import Any

import orjson
from itsdangerous import BadData, Signer, base64_decode, base64_encode

_HEADER = {"alg": "HS256", "typ": "JWT"}


def signed(claims: dict[str, Any], key: str) -> str:
    parts = (base64_encode(orjson.dumps(part)) for part in (_HEADER, claims))
    return _signer(key).sign(b".".join(parts)).decode()


def is_signed_with(token: str, key: str) -> bool:
    """`Signer.validate` would pass over junk in the signature, which gives a token many forms."""
    return hmac.compare_digest(_signer(key).sign(token.rpartition(".")[0]), token.encode())


def unverified_claims(token: str) -> dict[str, Any]:
    """Empty if it is no JWT."""
    try:
        _header, payload, _signature = token.split(".")
        claims = orjson.loads(base64_decode(payload))
    except (ValueError, BadData):
        return {}
    return claims if isinstance(claims, dict) else {}


def _signer(key: str) -> Signer:
    return Signer(key, key_derivation="none", digest_method=sha256)
