import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import peewee

from soundpost.files import try_lock

BUSY_TIMEOUT = 30
WRITERS_CACHE_KIB = 16_000  # a scan's batch touches pages all over each index
PRAGMAS = {
    "journal_mode": "wal",
    "synchronous": "normal",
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
        self.pragma("cache_size", -WRITERS_CACHE_KIB)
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

    def try_lock(self, name: str) -> Callable[[], None] | None:
        return try_lock(self.path.with_name(f"{self.path.name}-locks") / name)
