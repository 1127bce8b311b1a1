"""The base of every table. Models are shared, and each thread brings its own database."""

import os
import threading
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

import peewee

ROWS_PER_STATEMENT = 128
MANY_VALUES = 500


class _Current(threading.local):
    database: Any = None
    gates: Sequence[Any] = ()  # only the threads for writes and long reads have them
    snapshot: Any = None  # the transaction of the reads that are under way
    answers: dict[str, Any] | None = None  # of `sql_value`, in that snapshot


current = _Current()


class _ThreadDatabase(peewee.DatabaseProxy):
    """Stands for the database of the store that owns this thread, so kernels can coexist."""

    @property
    def obj(self) -> Any:
        return current.database

    @obj.setter
    def obj(self, _database: Any) -> None:
        """peewee assigns None when it makes the proxy."""

    def __getattr__(self, name: str) -> Any:
        if self.obj is None:
            raise AttributeError("Queries run inside store.read() or store.write()")
        return getattr(self.obj, name)


class Table(peewee.Model):
    """A peewee model in Soundpost's database. Query it inside `store.read` or `store.write`."""

    class Meta:
        database = _ThreadDatabase()
        legacy_table_names = False

    @classmethod
    def lock(cls) -> None:
        """Keep every other writer out of the table, even an empty one, until this write ends."""
        if isinstance(current.database, peewee.PostgresqlDatabase):
            sql_rows(f'LOCK TABLE "{cls._meta.table_name}" IN SHARE ROW EXCLUSIVE MODE')

    @classmethod
    def discard(cls, key: object) -> None:
        """Delete the row with this primary key, if there is one."""
        cls.delete().where(cls._meta.primary_key == key).execute()

    @classmethod
    def rebuild(cls, **new_columns: Any) -> None:
        """In a migration, make the table anew as it is declared, and keep its rows.

        Give each new column's value. No other table may have a foreign key to this one.
        """
        name, fields = cls._meta.table_name, cls._meta.sorted_fields
        kept = [field.column_name for field in fields if field.column_name not in new_columns]
        rows = raw_rows(cls.select(*map(peewee.Entity, kept)))
        sql_rows(f'DROP TABLE "{name}"')
        cls.create_table()
        cls.insert_rows([*kept, *new_columns], [(*row, *new_columns.values()) for row in rows])
        cls.count_on()

    @classmethod
    def count_on(cls) -> None:
        """After rows were inserted with their ids, number new ones from the highest."""
        if cls._meta.auto_increment and not on_sqlite():
            name, key = f'"{cls._meta.table_name}"', cls._meta.sorted_fields[0].column_name
            sql = f'SELECT setval(pg_get_serial_sequence(?, ?), MAX("{key}")) FROM {name}'
            sql_rows(sql, name, key)

    @classmethod
    def insert_rows(cls, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        """Insert raw rows, several times faster than `insert_many`."""
        names = ", ".join(f'"{column}"' for column in columns)
        sql = f'INSERT INTO "{cls._meta.table_name}" ({names}) VALUES {{}}'
        write_in_bulk(sql, ["?"] * len(columns), rows)

    @classmethod
    def update_rows(cls, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        """Update raw rows, each given as the columns' values and then its id."""
        slot = current.database.param
        changes = ", ".join(f'"{column}" = {slot}' for column in columns)
        sql = f'UPDATE "{cls._meta.table_name}" SET {changes} WHERE id = {slot}'
        current.database.cursor().executemany(sql, rows)


def write_in_bulk(sql: str, slots: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Run SQL that has `VALUES {}`. `slots` is the SQL of one row, with `?` for each value.

    A statement has many rows, since each statement flushes the search index and yields the GIL.
    Their number is a power of two, since compiling a statement costs more than running it.
    """
    row, waiting = f"({', '.join(slots)})", iter(rows)
    while part := list(islice(waiting, ROWS_PER_STATEMENT)):
        if len(part) == ROWS_PER_STATEMENT:  # it is a long write
            give_way()
        while part:
            size = 1 << len(part).bit_length() - 1
            sql_rows(sql.format(", ".join([row] * size)), *chain.from_iterable(part[:size]))
            del part[:size]


def give_way() -> None:
    """Between the steps of a long read or write, pause while a request is being answered."""
    for gate in current.gates:
        gate.block()


def on_sqlite() -> bool:
    return isinstance(current.database, peewee.SqliteDatabase)


def raw_rows(query: Any) -> list[Any]:
    """Run a query for plain tuples, without the cost of model objects or field conversion."""
    return list(current.database.execute(query).fetchall())


def raw_rows_in(query: Any, column: Any, values: Iterable[Any]) -> list[Any]:
    """Like `raw_rows`, where `column` is among `values`, of which there may be any number."""
    stored, rows = map(getattr(column, "db_value", lambda value: value), values), []
    while part := list(islice(stored, 500)):  # as one node, which is much quicker to build
        slots = peewee.SQL(f"({','.join([current.database.param] * len(part))})", part)
        rows += raw_rows(query.where(column.in_(slots)))
    return rows


def sql_rows(sql: str, *values: Any) -> list[Any]:
    """Run SQL with `?` for each value. For hot queries, which cost more to build than to run."""
    if len(values) >= MANY_VALUES:  # it is one step of many
        give_way()
    if not on_sqlite():
        sql = sql.replace("%", "%%").replace("?", "%s")
    cursor = current.database.execute_sql(sql, values)
    return list(cursor.fetchall()) if cursor.description else []


def sql_value(sql: str) -> Any:
    """The one value that some SQL gives. It is asked only once in a snapshot."""
    answers = {} if current.answers is None else current.answers
    if sql not in answers:
        answers[sql] = sql_rows(sql)[0][0]
    return answers[sql]


def sql_rows_in(sql: str, values: Iterable[Any]) -> list[Any]:
    """Like `sql_rows`, for SQL that has `IN ({})` and any number of values."""
    listed = list(values)
    parts = (listed[start : start + 500] for start in range(0, len(listed), 500))
    return [row for part in parts for row in sql_rows(sql.format(",".join("?" * len(part))), *part)]


class PathField(peewee.Field):
    """A path as the bytes that it has on disk, which need not be valid UTF-8."""

    field_type = "BLOB"

    def db_value(self, value: Any) -> bytes | None:
        return None if value is None else os.fsencode(value)

    def python_value(self, value: Any) -> str | None:
        return None if value is None else os.fsdecode(value)


class Counter(Table):
    """Named numbers that only grow: revisions of topics, and ids that are never reused."""

    name = peewee.TextField(primary_key=True)
    value = peewee.BigIntegerField()

    @classmethod
    def advance(cls, name: str, by: int = 1) -> int:
        """Add to a counter inside a write, and return its new value."""
        grow = "ON CONFLICT (name) DO UPDATE SET value = counter.value + excluded.value"
        sql_rows(f"INSERT INTO counter (name, value) VALUES (?, ?) {grow}", name, by)
        return int(sql_rows("SELECT value FROM counter WHERE name = ?", name)[0][0])
