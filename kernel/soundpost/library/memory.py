"""Results that are kept until the library changes."""

import threading
from collections.abc import Hashable, Sized
from typing import Any

from cachetools import LRUCache

MOST_ITEMS = 200_000
_OVERHEAD = 50  # what a key and its revision weigh, in items


def _weight(kept: tuple[Hashable, Any]) -> int:
    return min(_OVERHEAD + (len(kept[1]) if isinstance(kept[1], Sized) else 0), MOST_ITEMS)


# Revisions are random, so that the libraries of one process can share this.
_kept: LRUCache[Hashable, tuple[Hashable, Any]] = LRUCache(MOST_ITEMS, _weight)
_lock = threading.Lock()


def recall(key: Hashable, revision: Hashable) -> Any:
    """None unless something was kept at this revision."""
    with _lock:
        kept_at, value = _kept.get(key, (None, None))
    return value if kept_at == revision else None


def keep(key: Hashable, revision: Hashable, value: Any) -> None:
    with _lock:
        _kept[key] = revision, value
