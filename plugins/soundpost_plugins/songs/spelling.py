"""One address may be spelled in several ways."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from soundpost import library
from soundpost.library import Where

DEFAULT_PORTS = {"http": "80", "https": "443"}
_PARTS = re.compile(r"(https?)://([^/?#]*@)?([^/?#]*?)(?::(\d*))?(?=[/?#]|$)/?(.*)", re.I | re.S)
_LINKS = library.copies().with_missing().where(Where("digest", "is_set"), Where("url", "is_set"))


def _meaning(url: str) -> object:
    """The letter case of a login, a path or a query matters."""
    if not (found := _PARTS.fullmatch(url)):
        return url
    scheme, login, host, port, rest = found.groups("")
    return scheme.lower(), login, host.lower(), port or DEFAULT_PORTS[scheme.lower()], rest


def spelled_as_stored(copies: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Spell each `url` as the library has it, so that it is known. Call it in a transaction."""
    stored = {url for (url,) in _LINKS.rows(["url"])} if any("url" in c for c in copies) else set()
    spellings = {_meaning(url): url for url in sorted(stored)}

    def spelled(url: str) -> str:
        return url if url in stored else spellings.setdefault(_meaning(url), url)

    return [{**copy, "url": spelled(copy["url"])} if "url" in copy else {**copy} for copy in copies]
