import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import peewee

from soundpost.files import try_lock

BUSY_TIMEOUT = 30
PRAGMAS = {
    "journal_mode": "wal",
    "synchronous": "normal",
    "cache_size": -16_000,  # KiB, since a scan or a list touches pages all over each index
    "foreign_keys": 1,
    "temp_store": "memory",
    "wal_autocheckpoint": 4000,
}


class Sqlite(peewee.SqliteDatabase):
    mistakes = (peewee.IntegrityError, sqlite3.IntegrityError)
    failures = (peewee.DatabaseError, sqlite3.DatabaseError)

    def __init__(self, path: Path) -> None:
        super().__init__(str(path), pragmas=PRAGMAS, timeout=BUSY_TIMEOUT)
        self.path = path
        self.label = str(path)

    def reading(self) -> AbstractContextManager[Any]:
        return self.atomic("DEFERRED")

    def writing(self) -> AbstractContextManager[Any]:
        return self.atomic("IMMEDIATE")

    @contextmanager
    def migrating(self) -> Iterator[None]:
        # Altering a table rebuilds it, which would cascade-delete the rows that refer to it.
        self.pragma("foreign_keys", 0)
        try:
            with self.writing():
                yield
        finally:
            self.pragma("foreign_keys", 1)

    def drop_cached_pages(self) -> None:
        if not self.is_closed():
            self.pragma("shrink_memory")

    def try_lock(self, name: str) -> Callable[[], None] | None:
        return try_lock(self.path.with_name(f"{self.path.name}-locks") / name)
