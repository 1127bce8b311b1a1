"""PostgreSQL, set up to give the answers that SQLite gives."""

import importlib.util
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

import peewee

from soundpost.errors import Invalid, Unavailable

# Advisory locks belong to a database, which several installations may share by schema.
LOCK_KEY = "hashtextextended(current_schema() || ' soundpost ' || %s, 0)"
# Byte order, whatever the server's locale, and SQLite's 64-bit integers.
FIELD_TYPES = {"TEXT": 'TEXT COLLATE "C"', "INT": "BIGINT", "AUTO": "BIGSERIAL"}
# A server that vanishes without a word is noticed in half a minute, and frees its locks.
CONNECTION = {
    "application_name": "soundpost",
    "connect_timeout": 3,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 25_000,
}
KEEPALIVE = (
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"
)


class Postgres(peewee.PostgresqlDatabase):
    path = None

    def __init__(self, url: str) -> None:
        if not importlib.util.find_spec("psycopg"):
            raise Unavailable("PostgreSQL needs the postgres extra: pip install '.[postgres]'")
        import psycopg

        try:
            given = psycopg.conninfo.conninfo_to_dict(url)
        except psycopg.Error:  # its message would quote the password
            raise Invalid("The database URL is malformed; escape @ : / % in its password") from None
        options: dict[str, Any] = {**CONNECTION, **given, "client_encoding": "utf8"}
        super().__init__("", field_types=FIELD_TYPES, prefer_psycopg3=True)
        self.init(options.pop("dbname", None) or "soundpost", prefer_psycopg3=True, **options)
        port = f":{given['port']}" if given.get("port", "5432") != "5432" else ""
        self.label = f"{self.database} on {given.get('host', 'this machine')}{port}"
        self.mistakes = (peewee.IntegrityError, psycopg.IntegrityError)
        self.failures = (peewee.DatabaseError, peewee.InterfaceError, psycopg.Error)

    def _initialize_connection(self, conn: Any) -> None:
        from psycopg.types.numeric import IntLoader

        conn.adapters.register_loader("numeric", IntLoader)  # a sum of integers is an integer
        conn.execute(KEEPALIVE)
        conn.execute("SET jit = off")  # compiling a query of many rules takes minutes
        if conn.info.parameter_status("server_encoding") != "UTF8":
            raise Unavailable(f"The database {self.label} must have the encoding UTF8")

    def begin(self, isolation_level: Any = None) -> None:
        """A connection from before a restart fails here, while it is still safe to try again."""
        try:
            super().begin(isolation_level)
        except self.failures:
            self.close()
            super().begin(isolation_level)

    def reading(self) -> AbstractContextManager[Any]:
        return self.atomic("REPEATABLE READ")

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self.atomic("READ COMMITTED"):  # so that it sees all that was written before its turn
            self.execute_sql(f"SELECT pg_advisory_xact_lock({LOCK_KEY})", ["write"])
            yield

    migrating = writing

    def drop_cached_pages(self) -> None:
        """They are in PostgreSQL's own processes."""

    def try_lock(self, name: str) -> Callable[[], None] | None:
        """The lock has a connection of its own, and ends with that."""
        try:
            connection = self._connect()  # type: ignore[attr-defined]
            connection.execute(KEEPALIVE)
            taken = connection.execute(
                f"SELECT pg_try_advisory_lock({LOCK_KEY})", [name]
            ).fetchone()
        except self.failures as error:
            raise Unavailable(f"The database {self.label} failed: {error}") from None

        def unlock() -> None:
            # Closing alone would free it too, but only a moment later.
            with connection, suppress(*self.failures):
                connection.execute("SELECT pg_advisory_unlock_all()")

        if taken[0]:
            return unlock
        connection.close()
        return None
