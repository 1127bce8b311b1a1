"""Addresses without their secrets."""

import re

from soundpost.settings import MASK

_PASSWORD = re.compile(r"^(\w+://(?:[^/?#:]*:(?!@))?)[^/?#]*@")  # a lone name is a key
_LOGIN = re.compile(r'(://(?:[^/?#:"]*:(?!@))?)[^/?#"]*@')
_SECRET_PARAMETER = re.compile(
    r'([?&](?:pass|passwd|password|pwd|secret|api_?key|[a-z_-]{0,20}token)=)[^&#"\\]+', re.I
)


def without_password(url: str) -> str:
    """An address for a player that fetches it itself, and so needs any token in its query."""
    return _PASSWORD.sub(rf"\1{MASK}@", url) if "@" in url else url


def without_secrets(text: str) -> str:
    """An address, or JSON with addresses in it, as it may be listed or written to a file."""
    if "://" not in text and "?" not in text:
        return text
    masked = _LOGIN.sub(rf"\1{MASK}@", without_password(text))
    return _SECRET_PARAMETER.sub(rf"\1{MASK}", masked)
