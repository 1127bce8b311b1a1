"""The chat, and the pictures that apps show beside users' names."""

import colorsys
import hashlib
import io
import time

from aiohttp import web

from soundpost import NotFound
from soundpost_plugins.subsonic import chat
from soundpost_plugins.subsonic.call import Call, endpoint
from soundpost_plugins.subsonic.documents import Document

CELLS, AVATAR_SIZE = 5, 140


@endpoint("addChatMessage", access="member")
async def add_chat_message(call: Call) -> Document:
    text = call.required("message")
    # Timed inside the write, so that an app which asks for later ones misses none.
    await call.ctx.store.write(
        lambda: chat.add(call.user.id, [chat.Message(text, int(time.time() * 1000))])
    )
    return {}


@endpoint("getChatMessages", access="guest")
def get_chat_messages(call: Call) -> Document:
    found = chat.since(call.number("since", 0)) if call.user.may("member") else []
    messages = [
        {"username": call.ctx.users.name_of(id), "time": each.sent_at, "message": each.text}
        for id, each in found
    ]
    return {"chatMessages": {"chatMessage": messages}}


@endpoint("getAvatar", access="guest")
async def get_avatar(call: Call) -> web.Response:
    user = await call.ctx.users.find(call.required("username"))
    if not user or not (user.id == call.user.id or call.user.may("member")):
        raise NotFound("There is no such user")
    return web.Response(body=_pattern(user.name), content_type="image/png")


def _pattern(name: str) -> bytes:
    """A mirrored pattern of squares, whose shape and colour follow from the name."""
    from PIL import Image, ImageOps

    hue, *noise = hashlib.sha256(name.encode()).digest()
    colour = bytes(round(255 * part) for part in colorsys.hls_to_rgb(hue / 256, 0.45, 0.55))
    cells = (noise[y * CELLS + min(x, CELLS - 1 - x)] for y in range(CELLS) for x in range(CELLS))
    pixels = b"".join(colour if cell % 2 else b"\xff\xff\xff" for cell in cells)
    small = ImageOps.expand(Image.frombytes("RGB", (CELLS, CELLS), pixels), 1, "white")
    small.resize((AVATAR_SIZE, AVATAR_SIZE), Image.Resampling.NEAREST).save(
        png := io.BytesIO(), "PNG"
    )
    return png.getvalue()
