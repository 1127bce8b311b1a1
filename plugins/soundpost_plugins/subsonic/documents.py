"""A response is described once, as nested dicts and lists, and sent as XML or JSON.

In XML a plain value is an attribute, `value` is the element's text, and a list repeats its element.
"""

import importlib.metadata
import re
from collections.abc import Mapping
from functools import cache, partial
from typing import Any

import orjson
from aiohttp import web

from soundpost import LongList, ReplyBody, SoundpostError

Document = dict[str, Any]
NAMESPACE = "http://subsonic.org/restapi"
GENERIC, MISSING_PARAMETER, WRONG_CREDENTIALS, TOKEN_REFUSED = 0, 10, 40, 41
CONFLICTING_CREDENTIALS, WRONG_KEY, NOT_ALLOWED, NOT_FOUND = 43, 44, 50, 70
_WITHOUT_ATTRIBUTES = {"albumInfo", "artistInfo", "artistInfo2"}  # each field is an element
_CALLBACK = re.compile(r"[\w$.]{1,100}", re.ASCII)
_SPECIAL = re.compile('[\x00-\x1f&<>"\ufffe\uffff]')
# Other control characters cannot be in XML at all, not even escaped.
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"} | {
    c: f"&#{ord(c)};" for c in "\t\n\r"
}


class Refusal(SoundpostError):
    """An error with a Subsonic code of its own."""

    def __init__(self, number: int, message: str) -> None:
        super().__init__(message)
        self.number = number
        self.status = 400 if number == MISSING_PARAMETER else 401


@cache
def _about() -> Document:
    release = importlib.metadata.version("soundpost")
    return {
        "version": "1.16.1",
        "type": "soundpost",
        "serverVersion": release,
        "openSubsonic": True,
    }


def without_blanks(fields: Document) -> Document:
    return {name: value for name, value in fields.items() if value}


def is_json(parameters: Mapping[str, str]) -> bool:
    return parameters.get("f", "").lower().startswith("json")


def written(name: str, children: list[Document], parameters: Mapping[str, str]) -> bytes:
    """A list in the format that is asked for. `as_part` puts it into a document."""
    return orjson.dumps(children) if is_json(parameters) else _piece(name, children)


def as_part(text: bytes, parameters: Mapping[str, str]) -> object:
    return orjson.Fragment(text) if is_json(parameters) else text


def render(content: Document, parameters: Mapping[str, str], *, ok: bool = True) -> web.Response:
    document = {"status": "ok" if ok else "failed", **_about(), **content}
    format, callback = parameters.get("f", "").lower(), parameters.get("callback", "")
    reply, charset = ReplyBody(), None
    if not is_json(parameters):
        xml = _element("subsonic-response", {"xmlns": NAMESPACE, **document}, reply)
        text = f'<?xml version="1.0" encoding="UTF-8"?>{xml}'.encode()
        kind, charset = "text/xml", "utf-8"
    else:
        text, kind = reply.json({"subsonic-response": document}), "application/json"
        if format == "jsonp" and _CALLBACK.fullmatch(callback):
            text, kind = b"%b(%b);" % (callback.encode(), text), "text/javascript"
    return web.Response(body=reply.filled(text), content_type=kind, charset=charset)


def _piece(name: str, children: list[Document]) -> bytes:
    reply = ReplyBody()  # which stays without gaps, as long lists do not nest
    return "".join([_element(name, child, reply) for child in children]).encode()


def _element(name: str, content: Any, reply: ReplyBody) -> str:
    if not isinstance(content, dict):
        return f"<{name}>{_text(content)}</{name}>"
    if name in _WITHOUT_ATTRIBUTES:
        content = {key: each if isinstance(each, list) else [each] for key, each in content.items()}
    attributes, inside = "", ""
    for key, value in content.items():
        if key == "value" and name != "cueLine":  # there, the protocol has it as an attribute
            inside = _text(value) + inside
        elif (kind := type(value)) is str:
            if (
                '"' in value
                or "&" in value
                or "<" in value
                or ">" in value
                or not value.isprintable()
            ):
                value = _text(value)  # the pattern takes several times as long as those tests
            attributes += f' {key}="{value}"'
        elif kind is int:
            attributes += f' {key}="{value}"'
        elif kind is list:
            for child in value:
                inside += _element(key, child, reply)
        elif kind is dict:
            inside += _element(key, value, reply)
        elif kind is bytes:  # `written` already
            inside += value.decode()
        elif kind is LongList:
            inside += reply.gap(value, partial(_piece, key))
        else:
            attributes += f' {key}="{_text(value)}"'
    return f"<{name}{attributes}>{inside}</{name}>"


def _text(value: object) -> str:
    if isinstance(value, str):
        return _SPECIAL.sub(_escaped, value)
    return str(value).lower()


def _escaped(found: re.Match[str]) -> str:
    return _ESCAPES.get(found[0], "")
