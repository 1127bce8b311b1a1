"""What a provider's key and settings may be. No message here quotes a value."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from soundpost import MASK, Invalid, Provider, structure
from soundpost_plugins.providers.repository import LARGEST_COUNT

LONGEST_KEY = 4096


def checked_key(given: str | None) -> str | None:
    """The key without the space that pasting adds, or None for one that means "as it is"."""
    if given is None or (key := given.strip()) == MASK:
        return None
    if len(key) > LONGEST_KEY or not key.isprintable():
        raise Invalid(f"A key is one line of at most {LONGEST_KEY} printable characters")
    return key


def defaults(provider: Provider) -> dict[str, Any]:
    return {"daily_limit": provider.daily_limit, **provider.settings}


def checked_settings(provider: Provider, given: Mapping[str, Any]) -> dict[str, Any]:
    """None passes for any setting, and stands for its default."""
    return {name: _checked(provider, name, value) for name, value in given.items()}


def usable_settings(provider: Provider, stored: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out what was saved for a release of the plugin that declared other settings."""
    usable = {}
    for name, value in stored.items():
        with suppress(Invalid):
            if value is not None:
                usable[name] = _checked(provider, name, value)
    return usable


def _checked(provider: Provider, name: str, value: Any) -> Any:
    known = defaults(provider)
    if name not in known:
        raise Invalid(f"{provider.name} has only these settings: {', '.join(known)}")
    if value is None:
        return None
    value = structure(value, type(known[name]), name)
    if name == "daily_limit" and not 0 <= value <= LARGEST_COUNT:
        raise Invalid(f"daily_limit must be between 0, for no limit, and {LARGEST_COUNT}")
    return value
