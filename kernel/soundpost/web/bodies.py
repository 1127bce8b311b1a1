"""A request's JSON body, read within limits."""

import asyncio
from typing import Any

import orjson
from aiohttp import web

from soundpost.convert import structure
from soundpost.errors import Invalid, TooLarge
from soundpost.threads import in_thread

LARGEST_BODY = 16 * 2**20
LARGEST_PUBLIC_BODY = 64 * 2**10
LARGEST_ON_LOOP = 8 * 2**10
STEP, PAUSE = 64 * 2**10, 0.001  # bytes, and the seconds after so many
LONGEST_LIST = 100_000
MOST_MARKS = 1_000_000


async def received(request: web.Request, largest: int) -> bytearray:
    """Values are counted as they arrive, since an empty object grows 30 times when parsed."""
    refusal = TooLarge(f"The request body may be at most {largest // 1024} KiB")
    if (request.content_length or 0) > largest:
        raise refusal
    raw, escape, quotes, marks = bytearray(), b"", 0, 0
    try:
        async for chunk in request.content.iter_chunked(STEP):
            if len(raw) % STEP + len(chunk) >= STEP:  # or a quick sender leaves plays no turn
                await asyncio.sleep(PAUSE)
            raw += chunk
            if len(raw) > largest:
                raise refusal
            plain = (escape + chunk).replace(b"\\\\", b"").replace(b'\\"', b"")
            escape, parts = b"\\" * plain.endswith(b"\\"), plain.split(b'"')
            marks += sum(map(b"".join(parts[quotes % 2 :: 2]).count, b",[{"))
            quotes += len(parts) - 1
            if marks > MOST_MARKS:
                raise TooLarge(f"The request body may hold at most {MOST_MARKS} values")
    except web.RequestPayloadError as error:
        raise Invalid(f"The request body is not valid JSON: {error}") from None
    return raw


async def parsed(raw: bytearray, kind: Any) -> Any:
    return await in_thread(_parse, raw, kind) if len(raw) > LARGEST_ON_LOOP else _parse(raw, kind)


def _parse(raw: bytearray, kind: Any) -> Any:
    try:
        body = orjson.loads(raw)
    except orjson.JSONDecodeError as error:
        raise Invalid(f"The request body is not valid JSON: {error}") from None
    for name, value in body.items() if isinstance(body, dict) else [("body", body)]:
        if isinstance(value, list) and len(value) > LONGEST_LIST:
            raise Invalid(f"{name:.80} may hold at most {LONGEST_LIST} items")
    return structure(body, kind, "body")
